//! A list with `MasterDetailPlugin`. An open row has a table of its own, on the same canvas, which the plugin files
//! under the row's position.

use bridge_engine::grid::{Cell, GridLayout};
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use bridge_records::loops::{self, positions};
use vtable_tools::Result;

use super::{MASTER_DETAIL, values_of};
use crate::folding::FirstStates;
use crate::{VTable, cell_args};

impl VTable {
    pub fn master_plugin(&self) -> Option<Js> {
        // The quicker test comes first, since every read asks.
        self.table.get("internalProps.subTableInstances").present().and_then(|_| self.plugin(MASTER_DETAIL))
    }

    /// The key under which a master's records have their details.
    pub fn details_key(&self) -> Option<Js> {
        Some(self.master_plugin()?.get("configManager.childrenKey").or_else(|| Js::of("children")))
    }

    /// The table in whose open row this one is.
    pub fn master(&self) -> Option<Self> {
        self.table.get("options.viewBox").present()?;
        let has_this = |other: &Self| other.detail_tables().any(|detail| detail.table == self.table);
        Self::all_on(&self.canvas).into_iter().find(has_this)
    }

    pub fn detail_tables(&self) -> impl Iterator<Item = Self> + use<> {
        values_of(&self.table.get("internalProps.subTableInstances"))
            .items()
            .filter_map(|table| Self::new(&table))
    }

    /// The table of each open row, with the row's record.
    pub fn open_details(&self) -> Vec<(Js, Self)> {
        let with_record =
            |(position, table): (usize, Js)| Some((self.record_in(position)?, Self::new(&table)?));
        by_position(&self.table.get("internalProps.subTableInstances")).filter_map(with_record).collect()
    }

    fn record_in(&self, position: usize) -> Option<Js> {
        self.object_at(Cell { col: 0, row: position + self.headers().0 })
    }

    /// A row's height without its details, if it is open.
    pub fn closed_height(&self, row: usize) -> Option<f64> {
        let heights = self.table.get("internalProps.originalRowHeights").present()?;
        heights.call("get", (row.checked_sub(self.headers().0)?,)).ok()?.number()
    }

    /// The first cell of the row in whose details the user is typing.
    pub fn typing_in_details(&self) -> Option<Cell> {
        let is_typing =
            |(_, table): &(usize, Js)| Self::new(table).is_some_and(|own| own.typing_in().is_some());
        let (position, _) =
            by_position(&self.table.get("internalProps.subTableInstances")).find(is_typing)?;
        Some(Cell { col: 0, row: position + self.headers().0 })
    }

    pub fn master_note(&self, name: &str) -> Option<String> {
        self.master_plugin().map(|_| {
            format!("The details of {name} are in {name}_details. Join them with {name}_details._parent = {name}._row.")
        })
    }

    /// Runs `move_rows` with every row closed, and then opens those of the same records again.
    pub fn keeping_details_open<T>(&self, move_rows: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(plugin) = self.master_plugin() else { return move_rows() };
        // Unlike the rows, these index keys include other pages.
        let keys = self.table.get("internalProps.expandedRecordIndices");
        let open = crate::loops::follow(&self.view_roots()?, &keys)?;
        for row in plugin.get("eventManager.expandedRows").items().collect::<Vec<_>>() {
            plugin.call("collapseRow", (row,))?;
        }
        keys.set("length", 0)?;
        let ticks = self.table.get("internalProps.subTableCheckboxStates");
        let (ticked, states): (Vec<_>, Vec<_>) = by_position(&ticks)
            .filter_map(|(position, state)| Some((self.record_in(position)?, state)))
            .unzip();

        let outcome = move_rows();

        ticks.call("clear", ())?;
        for (position, state) in self.on_page(&ticked.into_iter().collect())?.positions().iter().zip(states) {
            position.map_or(Ok(()), |position| ticks.call("set", (position, state)).map(drop))?;
        }
        let places = self.on_page(&open)?.positions().to_vec();
        for (position, key) in places.into_iter().zip(self.index_keys(&open)?) {
            match (position, key) {
                (Some(position), _) => drop(plugin.call("expandRow", (position + self.headers().0,))?),
                (None, Some(key)) => drop(keys.call("push", (key.to_js(),))?),
                (None, None) => {}
            }
        }
        outcome
    }

    /// Opens or closes the rows of this page as `wanted` says of each record, and as a click would, so that the app
    /// can fetch details that are not loaded. Returns how many it changed.
    pub fn fold_details(&self, folds: &FirstStates, wanted: &dyn Fn(&Js) -> Option<bool>) -> Result<usize> {
        let (Some(plugin), Some(key)) = (self.master_plugin(), self.details_key()) else { return Ok(0) };
        let mut changed = 0;
        for at in (self.headers().0..self.size().1).map(|row| Cell { col: self.row_number_columns(), row }) {
            let Some(record) = self.object_at(at) else { continue };
            let has_details = record.at(&key).len() > 0 || record.at(&key) == Js::of(true);
            let is_open = plugin.get("eventManager").call("isRowExpanded", (at.row,))?.is_truthy();
            if has_details && wanted(&record) == Some(!is_open) {
                folds.note(&record, is_open)?;
                // VTable goes by this, which the plugin leaves unset in a record that was added since.
                record.set("hierarchyState", if is_open { "expand" } else { "collapse" })?;
                self.table.call("toggleHierarchyState", cell_args(at))?;
                changed += 1;
            }
        }
        Ok(changed)
    }

    /// The details of each of `records`: an array, or true if they are not loaded.
    pub fn details_of(&self, records: &Js) -> Result<Js> {
        loops::read(records, &self.details_key().unwrap_or_default())
    }

    /// The tables of the open rows, each with the end of its name.
    pub fn named_details(&self) -> Result<Vec<(String, Self)>> {
        let open = self.open_details();
        let records = open.iter().map(|(record, _)| record).collect();
        let rows = positions(&self.source().get("dataSourceObj.records"), &records)?;
        let mut open: Vec<_> =
            rows.into_iter().zip(open).filter_map(|(row, own)| Some((row?, own))).collect();
        open.sort_by_key(|(row, _)| *row);
        open.into_iter().map(|(row, (record, table))| Ok((self.name_for(row, &record)?, table))).collect()
    }

    /// The record's `_row`, and a version if another record was open there before: an edit that was meant for that one's
    /// details must not reach these.
    fn name_for(&self, row: usize, record: &Js) -> Result<String> {
        let tables = Js::of(persistent::weak_map("detailNames"));
        let rows = tables.call("get", (&self.table,))?.or_else(|| Js::object([]));
        let (ids, id) = (rows.at(row).or_else(|| Js::from_iter(None::<Js>)), id_of(record)?);
        let earlier = match ids.items().position(|own| own == id) {
            Some(earlier) => earlier,
            None => ids.call("push", (id,)).map(|_| ids.len() - 1)?,
        };
        rows.put(row, ids)?;
        tables.call("set", (&self.table, rows))?;
        Ok(if earlier == 0 { row.to_string() } else { format!("{row}_v{}", earlier + 1) })
    }

    /// That of the record in whose open row this table is.
    pub fn master_record_id(&self) -> Option<String> {
        let (record, _) =
            self.master()?.open_details().into_iter().find(|(_, own)| own.table == self.table)?;
        id_of(&record).ok()?.string()
    }
}

/// It is random, so that no record has it after a reload.
fn id_of(record: &Js) -> Result<Js> {
    let ids = Js::of(persistent::weak_map("masterIds"));
    let id = ids.call("get", (record,))?.or_else(|| Js::of(js_sys::Math::random().to_bits().to_string()));
    ids.call("set", (record, &id)).map(|_| id)
}

/// The entries of one of the plugin's maps, whose keys are positions in the body.
fn by_position(map: &Js) -> impl Iterator<Item = (usize, Js)> + use<> {
    let entries = map.clone().present().and_then(|map| Js::global().get("Array").call("from", (map,)).ok());
    entries.unwrap_or_default().items().filter_map(|entry| Some((entry.item(0).index()?, entry.item(1))))
}
