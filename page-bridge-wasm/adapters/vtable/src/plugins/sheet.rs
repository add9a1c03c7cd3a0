//! A sheet of a vtable-sheet workbook, and what can be changed in it soundly. Its records hold the results of its
//! formulas, and an engine beside the table holds the formulas, by position.

use std::collections::BTreeMap;

use bridge_engine::grid::Cell;
use bridge_page::js::Js;
use vtable_tools::{Code, Result};

use crate::VTable;

/// By address, as in `D2`.
pub type Formulas = BTreeMap<String, String>;

pub struct Sheet<'a> {
    pub grid: &'a VTable,
    pub manager: Js,
    workbook: Js,
    key: Js,
}

impl VTable {
    pub fn sheet(&self) -> Option<Sheet<'_>> {
        let workbook = self.table.get("__vtableSheet").present()?;
        let key = self.table.get("options.sheetKey");
        Some(Sheet { grid: self, manager: workbook.get("formulaManager"), workbook, key })
    }
}

pub fn formulas_from(object: &Js) -> Formulas {
    object.keys().into_iter().map(|address| (address.clone(), object.at(address).text())).collect()
}

/// Whether vtable-sheet takes this text for a formula when it is typed.
pub fn is_formula(text: &str) -> bool {
    text.len() > 1 && text.starts_with('=')
}

/// The parts of a formula that are not quoted text.
pub fn outside_quotes(formula: &str) -> impl Iterator<Item = &str> {
    formula.split('"').step_by(2)
}

/// The address of a formula with a reference such as `$B$2`, which vtable-sheet can neither work out nor shift.
fn with_absolute_reference(formulas: &Formulas) -> Option<&String> {
    let found = formulas.iter().find(|(_, text)| outside_quotes(text).any(|code| code.contains('$')));
    found.map(|(address, _)| address)
}

impl Sheet<'_> {
    pub fn key(&self) -> &Js {
        &self.key
    }

    /// How the engine names a cell.
    pub fn cell(&self, at: Cell) -> Js {
        Js::object([("sheet", (&self.key).into()), ("col", at.col.into()), ("row", at.row.into())])
    }

    /// Undefined if the cell has none.
    pub fn formula_at(&self, at: Cell) -> Result<Js> {
        self.manager.call("getCellFormula", (self.cell(at),))
    }

    /// As an object. They are by address.
    pub fn exported(&self) -> Result<Js> {
        self.manager.call("exportFormulas", (&self.key,))
    }

    pub fn formulas(&self) -> Result<Formulas> {
        self.exported().map(|exported| formulas_from(&exported))
    }

    fn definitions(&self) -> impl Iterator<Item = Js> + use<> {
        self.workbook.get("sheetManager").call("getAllSheets", ()).unwrap_or_default().items()
    }

    fn title(&self) -> String {
        let own = self.definitions().find(|sheet| sheet.get("sheetKey") == self.key);
        own.map_or_else(|| self.key.text(), |sheet| sheet.get("sheetTitle").text())
    }

    /// A sheet gets its table when it is first shown.
    fn has_table(&self, sheet: &Js) -> bool {
        self.workbook
            .get("workSheetInstances")
            .call("has", (sheet.get("sheetKey"),))
            .is_ok_and(|has| has.is_truthy())
    }

    /// The title of another sheet with a formula that refers to this one.
    fn referring_sheet(&self) -> Option<String> {
        let names = [self.title(), self.key.text()].map(|name| format!("{}!", name.to_lowercase()));
        let refers = |sheet: &Js| {
            let formulas = match self.has_table(sheet) {
                true => self.manager.call("exportFormulas", (sheet.get("sheetKey"),)).unwrap_or_default(),
                false => sheet.get("formulas"),
            };
            let mut texts = formulas_from(&formulas).into_values();
            texts.any(|text| {
                names
                    .iter()
                    .any(|name| text.to_lowercase().replace('！', "!").replace("'!", "!").contains(name))
            })
        };
        let mut others = self.definitions().filter(|sheet| sheet.get("sheetKey") != self.key);
        others.find(refers).map(|sheet| sheet.get("sheetTitle").text())
    }

    pub fn notes(&self, name: &str) -> Vec<String> {
        let unopened = self.definitions().filter(|sheet| !self.has_table(sheet));
        let unopened: Vec<_> =
            unopened.map(|sheet| format!("{:?}", sheet.get("sheetTitle").text())).collect();
        let formulas = self.formulas().unwrap_or_default();
        let notes = [
            Some(format!("{name} is the sheet {:?}.", self.title())),
            (!formulas.is_empty()).then(|| {
                format!(
                    "{} cell(s) hold the results of formulas, so a row may be a total of others; vtable_cell_info has a \
                     cell's formula.",
                    formulas.len()
                )
            }),
            with_absolute_reference(&formulas).map(|address| {
                format!("vtable-sheet can't work out a reference with $, as in {address}, so those results may be wrong.")
            }),
            formulas.values().any(|text| text.contains(['!', '！'])).then(|| {
                "vtable-sheet does not update a result when another sheet changes, so those may be out of date.".into()
            }),
            (!unopened.is_empty())
                .then(|| format!("These sheets become tables once their tabs are opened: {}.", unopened.join(", "))),
        ];
        vec![Vec::from_iter(notes.into_iter().flatten()).join(" ")]
    }

    /// Refuses where vtable-sheet would put a change in another place among its formulas.
    pub fn check_editable(&self) -> Result<()> {
        if self.workbook.call("getActiveSheet", ())?.get("tableInstance") != self.grid.table {
            return Err(Code::Unsupported.error(format!(
                "vtable-sheet would calculate the change in the sheet that is shown. Click the tab {:?} first.",
                self.title()
            )));
        }
        if self.manager.get("formulaWorkingOnCell").is_truthy() {
            return Err(Code::Busy.error("The user is writing a formula; try again when they are done."));
        }
        let is_rearranged = self.grid.is_sort_applied() || self.grid.filter_rules().len() > 0;
        if is_rearranged && (!self.formulas()?.is_empty() || self.referring_sheet().is_some()) {
            return Err(Code::Unsupported.error(
                "vtable-sheet's formulas don't follow a sort or a filter, so results would land in other records. Clear both \
                 with vtable_view first.",
            ));
        }
        Ok(())
    }

    pub fn check_rows_may_move(&self) -> Result<()> {
        self.check_editable()?;
        if let Some(address) = with_absolute_reference(&self.formulas()?) {
            return Err(Code::Unsupported.error(format!(
                "Records can't be added to or removed from this sheet: the formula in {address} has a reference with $, which \
                 vtable-sheet would not adjust. Write it without."
            )));
        }
        self.referring_sheet().map_or(Ok(()), |title| {
            Err(Code::Unsupported.error(format!(
                "Records can't be added to or removed from this sheet: formulas in {title:?} refer to it, and vtable-sheet \
                 would not adjust them."
            )))
        })
    }
}
