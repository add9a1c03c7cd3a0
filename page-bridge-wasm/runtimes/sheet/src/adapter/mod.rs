//! The only code that calls Univer.

mod cells;
mod commands;
mod formats;
mod import;
mod layout;
mod names;
mod permissions;
mod steps;
mod widths;

use std::rc::Rc;

use bridge_page::dom::scopes::Scope;
use bridge_page::js::{self, Js};
use bridge_page::mask::regions;
use vtable_tools::{Code, Result};

use super::address::{Area, Axis, Pos};
use super::dates::Epoch;
pub use names::DefinedName;
pub use permissions::{Permission, Protection};
pub use steps::{Mutations, Step};
pub use widths::TextMeasurer;

const CALCULATION_MS: f64 = 10_000.0;

/// A workbook, through the page's facade.
#[derive(Clone)]
pub struct Book {
    api: Js,
    facade: Js,
    /// The styles that its cells name by id.
    styles: Js,
    pub id: String,
    pub epoch: Epoch,
}

#[derive(Clone)]
pub struct Sheet {
    pub book: Book,
    facade: Js,
    /// The model under the facade, which reads a cell without making objects for it.
    model: Js,
    pub id: String,
    pub name: String,
    pub protection: Rc<Protection>,
}

impl Book {
    pub fn active(api: Js) -> Result<Self> {
        let facade = api.call("getActiveWorkbook", ())?.present();
        let facade = facade.ok_or_else(|| Code::NotFound.error("Univer has no workbook open yet."))?;
        let model = facade.call("getWorkbook", ())?;
        let epoch = Epoch::new(model.call_if_present("getDateSystem", ())?.text() == "date1904");
        Ok(Self {
            id: facade.call("getId", ())?.text(),
            styles: model.call("getStyles", ())?,
            epoch,
            api,
            facade,
        })
    }

    /// The same workbook as it is now, unless the app has closed it or shows another.
    pub fn again(&self) -> Result<Self> {
        let now = Self::active(self.api.clone()).ok().filter(|now| now.is(self));
        now.ok_or_else(|| Code::Conflict.error("The app no longer shows that workbook."))
    }

    pub fn is(&self, other: &Self) -> bool {
        self.facade.call("getWorkbook", ()).ok() == other.facade.call("getWorkbook", ()).ok()
    }

    pub fn name(&self) -> Result<String> {
        Ok(self.facade.call("getName", ())?.text())
    }

    pub fn sheets(&self) -> Result<Vec<Sheet>> {
        self.facade.call("getSheets", ())?.items().map(|facade| self.sheet(facade)).collect()
    }

    pub fn active_sheet(&self) -> Result<Sheet> {
        self.sheet(self.facade.call("getActiveSheet", ())?)
    }

    fn sheet(&self, facade: Js) -> Result<Sheet> {
        let id = facade.call("getSheetId", ())?.text();
        Ok(Sheet {
            protection: Rc::new(Protection::read(self, &facade, &id)?),
            name: facade.call("getSheetName", ())?.text(),
            model: facade.call("getSheet", ())?,
            book: self.clone(),
            facade,
            id,
        })
    }

    pub fn selection(&self) -> Option<Area> {
        area(&self.facade.call("getActiveRange", ()).ok()?.call("getRange", ()).ok()?)
    }

    /// The plugins that keep something in the workbook, such as filters or protection, but for defined names.
    pub fn plugins_in_use(&self) -> Result<Vec<String>> {
        // Each has JSON, mostly with a list for each sheet.
        fn is_empty(data: &Js) -> bool {
            data.is_object()
                && data.keys().iter().all(|key| data.at(key).is_object() && data.at(key).keys().is_empty())
        }
        let resources = self.service("core.resource-manager.service")?.call("getResources", (&self.id,))?;
        let with_data = resources.items().filter(|one| one.get("data").is_truthy());
        let in_use =
            with_data.filter(|one| json("parse", one.get("data")).is_ok_and(|data| !is_empty(&data)));
        let names = in_use.map(|one| one.get("name").text());
        Ok(names
            .filter(|name| !["DEFINED_NAME", "AuthzIo", "RANGE_THEME"].iter().any(|own| name.contains(own)))
            .collect())
    }

    /// Waits until formulas have their results, and says whether they came in time.
    pub async fn calculated(&self) -> bool {
        let deadline = js::now() + CALCULATION_MS;
        loop {
            // Univer answers at the end of a calculation that is under way, though it may not know of the last change.
            let (was_calculating, left) = (self.is_calculating(), (deadline - js::now()).max(0.0));
            let ask = || self.api.call("getFormula", ())?.call("onCalculationResultApplied", (left,));
            let Ok(promise) = js::own_call(ask) else { return false };
            if promise.settled().await.is_err() {
                return false;
            } else if !was_calculating {
                return true;
            }
        }
    }

    /// Its service has no name, so it is known by a method.
    fn is_calculating(&self) -> bool {
        let state = || {
            let made = self.api.get("_injector.resolvedDependencyCollection.resolvedDependencies");
            let made = Js::global().get("Array").call("from", (made.call("values", ()).ok()?,)).ok()?;
            let mut services = made.items().flat_map(|instances| instances.items());
            Some(services.find(|service| service.get("waitForLatestApplied").is_function())?.get("state"))
        };
        state()
            .is_some_and(|state| state.get("started").is_truthy() && !state.get("resultApplied").is_truthy())
    }

    fn sheets_config(&self) -> Result<Js> {
        self.service("univer.config-service")?.call("getConfig", ("sheets.config",))
    }

    /// A service that the facade does not offer. Its identifier is a module's export, so it is found by name.
    fn service(&self, name: &str) -> Result<Js> {
        let injector = self.api.get("_injector");
        let made = injector.get("resolvedDependencyCollection.resolvedDependencies").call("keys", ())?;
        let made = Js::global().get("Array").call("from", (made,))?;
        let id = made.items().find(|id| id.get("decoratorName").string().as_deref() == Some(name));
        let id =
            id.ok_or_else(|| Code::Unsupported.error(format!("This version of Univer has no {name}.")))?;
        injector.call("get", (id,))
    }
}

impl Sheet {
    /// Its rows and columns, used or not.
    pub fn size(&self) -> Result<(usize, usize)> {
        let count = |method| Ok(self.model.call(method, ())?.index().unwrap_or(0));
        Ok((count("getRowCount")?, count("getColumnCount")?))
    }

    pub fn length(&self, axis: Axis) -> Result<usize> {
        Ok(axis.of(self.size()?))
    }

    /// Whether its tab is hidden.
    pub fn is_hidden(&self) -> Result<bool> {
        Ok(self.facade.call("isSheetHidden", ())?.is_truthy())
    }

    pub fn merges(&self) -> Result<Vec<Area>> {
        Ok(self.model.call("getMergeData", ())?.items().filter_map(|range| area(&range)).collect())
    }

    pub fn is_filtered_out(&self, row: usize) -> Result<bool> {
        Ok(self.model.call("getRowFiltered", (row,))?.is_truthy())
    }
}

/// A range of whole rows or columns may have no bounds the other way.
fn area(range: &Js) -> Option<Area> {
    let corner = |row, col, or: Pos| Pos {
        row: range.get(row).index().map_or(or.row, |row| row.min(Area::ALL.last.row)),
        col: range.get(col).index().map_or(or.col, |col| col.min(Area::ALL.last.col)),
    };
    let (first, last) =
        (corner("startRow", "startColumn", Area::ALL.first), corner("endRow", "endColumn", Area::ALL.last));
    Area::around([first, last]).filter(|_| range.is_object())
}

fn range(Area { first, last }: Area) -> Js {
    Js::object([
        ("startRow", first.row.into()),
        ("startColumn", first.col.into()),
        ("endRow", last.row.into()),
        ("endColumn", last.col.into()),
    ])
}

/// Cells by row, and then by column.
fn matrix(cells: impl Iterator<Item = Result<(Pos, Js)>>) -> Result<Js> {
    let matrix = Js::object([]);
    for cell in cells {
        let (pos, raw) = cell?;
        if !matrix.has(pos.row) {
            matrix.put(pos.row, Js::object([]))?;
        }
        matrix.at(pos.row).put(pos.col, raw)?;
    }
    Ok(matrix)
}

/// The entries of one of Univer's sparse lists, which is an object or an array.
fn sparse(list: &Js) -> impl Iterator<Item = (usize, Js)> + use<> {
    let list = list.clone();
    let indexes = list.keys().into_iter().filter_map(|key| key.parse::<usize>().ok());
    indexes.filter_map(move |index| Some((index, list.at(index).present()?)))
}

fn json(method: &'static str, value: impl Into<wasm_bindgen::JsValue>) -> Result<Js> {
    Js::global().get("JSON").call(method, (value,))
}

/// Whether Univer draws a sheet in a region that the page masks. Its facade does not tell which workbook that is.
pub fn is_masked() -> bool {
    const CANVAS: &str = "canvas[id^=univer-sheet-main-canvas]";
    regions::are_set()
        && Scope::all().any(|scope| scope.select(CANVAS).any(|canvas| regions::is_masked(&canvas)))
}
