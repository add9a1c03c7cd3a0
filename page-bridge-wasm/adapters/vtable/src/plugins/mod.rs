//! The plugins of a table, and the libraries that are built on one. Those that keep state of their own by row have a
//! module each.

mod details;
mod filter;
mod formulas;
mod history;
mod master;
mod sheet;

use bridge_engine::grid::Plugin;
use bridge_page::js::Js;
use bridge_records::loops::presence;
pub use details::AllDetails;
pub use formulas::Formula;
pub use sheet::is_formula;
use vtable_tools::{Code, Result};

use crate::VTable;

pub const COLUMN_SERIES: &str = "Column Series";
pub const HISTORY: &str = "History";
const CAROUSEL: &str = "Table Carousel Animation";
const FILTER: &str = "Filter";
const MASTER_DETAIL: &str = "Master Detail Plugin";
const ROW_SERIES: &str = "Row Series";
const SERIES_NUMBER: &str = "Table Series Number";

/// Those of `@visactor/vtable-plugins`, by `name`: an app may give one any `id`, and a minifier renames its class.
const KNOWN: [&str; 18] = [
    "Add Row Column",
    "Auto Fill",
    CAROUSEL,
    COLUMN_SERIES,
    "Context Menu",
    "Excel Edit Cell Keyboard",
    "ExcelImportPlugin",
    FILTER,
    "Focus Highlight",
    "Highlight Header When Select Cell",
    HISTORY,
    MASTER_DETAIL,
    "Paste Add row",
    "Rotate Table",
    ROW_SERIES,
    SERIES_NUMBER,
    "TableExport",
    "WPS Fill Handle",
];

fn is_known(plugin: &Js) -> bool {
    KNOWN.contains(&plugin.get("name").text().as_str())
}

/// The values of a `Map`, or none if it is missing.
fn values_of(map: &Js) -> Js {
    let values = map.call_if_present("values", ()).ok().and_then(Js::present);
    values.and_then(|values| Js::global().get("Array").call("from", (values,)).ok()).unwrap_or_default()
}

impl VTable {
    fn plugin_objects(&self) -> impl Iterator<Item = Js> + use<> {
        values_of(&self.table.get("pluginManager.plugins")).items()
    }

    pub fn plugin(&self, name: &str) -> Option<Js> {
        self.plugin_objects().find(|plugin| plugin.get("name").text() == name)
    }

    pub fn described_plugins(&self) -> Vec<Plugin> {
        let described = |plugin: Js| {
            let mut names =
                ["name", "id", "constructor.name"].into_iter().filter_map(|key| plugin.get(key).string());
            Plugin {
                name: names.find(|name| !name.is_empty()).unwrap_or_default(),
                is_known: is_known(&plugin),
            }
        };
        self.plugin_objects().map(described).collect()
    }

    /// Whether anyone listens but VTable's own plugins, which tell no server.
    pub fn app_listens_to(&self, event: &str) -> bool {
        if let Some(master) = self.master() {
            // The plugin listens to every event of an open row, and passes it on as this one.
            return self.count_listeners(event) > 1 || master.app_listens_to("plugin_event");
        }
        let listens = |plugin: &Js| plugin.get("runTime").items().any(|own| own.text() == event);
        self.count_listeners(event) > self.plugin_objects().filter(is_known).filter(listens).count()
    }

    fn count_listeners(&self, event: &str) -> usize {
        self.table.get("listenersData.listeners").at(event).len()
    }

    /// What a reader of a list must know of its plugins. `name` is the table's.
    pub fn plugin_notes(&self, name: &str) -> Vec<String> {
        let blank = self
            .plugin(ROW_SERIES)
            .map(|_| self.source().get("dataSourceObj.records"))
            .map(|records| records.items().filter(|record| record.is_object() && is_blank(record)).count());
        let notes = [
            blank.filter(|count| *count > 0).map(|count| {
                format!("{count} of the records of {name} are blank rows that fill the grid, and count(*) counts them.")
            }),
            self.is_calendar().then(|| {
                format!(
                    "{name} is a calendar: a record is a week, and `month` is its Sunday's, counted from 0. The calendar's \
                     events are not in it; vtable_cell_info reads those of a day in sight."
                )
            }),
        ];
        let notes = notes.into_iter().flatten().chain(self.master_note(name));
        notes.chain(self.sheet().into_iter().flat_map(|sheet| sheet.notes(name))).collect()
    }

    fn is_calendar(&self) -> bool {
        self.table.get("options._calendar").is_object()
    }

    pub fn check_not_calendar(&self) -> Result<()> {
        if self.is_calendar() {
            return Err(Code::Unsupported
                .error("A calendar places its events by `col` and `row`, so its days can't be moved."));
        }
        Ok(())
    }

    /// Where a new record goes, if that is before blank rows that a plugin has filled the grid with.
    pub fn first_spare_row(&self, records: &Js) -> Result<Option<usize>> {
        if self.plugin(ROW_SERIES).or_else(|| self.plugin(SERIES_NUMBER)).is_none() {
            return Ok(None);
        }
        let present = presence(records)?;
        let is_used = |row: &usize| present.get(*row) == Some(&true) && !is_blank(&records.item(*row));
        Ok(Some((0..present.len()).rev().find(is_used).map_or(0, |last| last + 1)))
    }

    pub fn check_upright(&self) -> Result<()> {
        if self.table.get("rotateDegree").is_truthy() {
            return Err(Code::Unsupported.error(
                "RotateTablePlugin has turned the grid on its side, where the bridge can't point at its cells. vtable_query \
                 and vtable_edit work.",
            ));
        }
        Ok(())
    }

    pub fn check_at_rest(&self) -> Result<()> {
        if self.plugin(CAROUSEL).is_some_and(|carousel| carousel.get("playing").is_truthy()) {
            return Err(Code::Unsupported.error(
                "TableCarouselAnimationPlugin keeps scrolling the grid, so a press could land on another record. Nothing \
                 was pressed. vtable_query and vtable_edit work.",
            ));
        }
        Ok(())
    }
}

fn is_blank(record: &Js) -> bool {
    record.keys().iter().map(|key| record.at(key)).all(|value| value.is_nullish() || value == Js::of(""))
}
