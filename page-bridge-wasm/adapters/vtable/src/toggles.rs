//! Checkbox, switch and radio columns. Their state is not in the records: VTable files it under each record's
//! index key, fills it in as rows are drawn, and wipes it when the view changes.

use std::collections::HashMap;

use bridge_engine::grid::{Cell, GridColumn, GridRead, Hold, Place, Toggle};
use bridge_page::js::Js;
use bridge_records::JsRecords;
use js_sys::WeakMap;
use vtable_tools::{Code, Result};
use wasm_bindgen::JsCast;

use crate::cell::ConfirmedCell;
use crate::columns::define_of;
use crate::records::IndexKey;
use crate::{VTable, cell_args, is_group};

/// The key under which VTable files a column's state.
fn state_name(column: &GridColumn) -> String {
    define_of(column).get("field").text()
}

fn name_of(path: &[usize]) -> String {
    path.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

/// A `Map`, or in old versions an array, from index key to `{field: checked}`.
struct Ticks(Js);

impl Ticks {
    fn all(&self) -> HashMap<String, Js> {
        let entries = match self.0.is_array() {
            true => Js::global().get("Object").call("entries", (&self.0,)),
            false => Js::global().get("Array").call("from", (&self.0,)),
        };
        entries.unwrap_or_default().items().map(|entry| (entry.at(0).text(), entry.at(1))).collect()
    }

    fn get(&self, key: &str) -> Result<Js> {
        if self.0.is_array() { Ok(self.0.at(key)) } else { self.0.call("get", (key,)) }
    }

    fn set(&self, key: &str, state: &Js) -> Result<()> {
        if self.0.is_array() { self.0.put(key, state) } else { self.0.call("set", (key, state)).map(drop) }
    }
}

thread_local! {
    /// Table to record to state, for records that left the view while the bridge changed it.
    static HIDDEN_TICKS: WeakMap = bridge_page::recovery::persistent::weak_map("hiddenTicks");
}

impl VTable {
    fn ticks(&self) -> Ticks {
        Ticks(self.table.get("stateManager.checkedState"))
    }

    fn radios(&self) -> Js {
        self.table.get("stateManager.radioState")
    }

    /// What a radio column's state says of one record: undefined if nothing has been chosen yet.
    fn radio_state(&self, column: &GridColumn, key: &str) -> Js {
        match self.radios().at(state_name(column)) {
            chosen if chosen.is_nullish() => chosen,
            chosen if chosen.is_array() || !chosen.is_object() => Js::of(chosen.text() == key),
            by_record => {
                by_record.at(key).or_else(|| if column.is_exclusive { Js::of(false) } else { Js::UNDEFINED })
            }
        }
    }

    /// 1 or 0 for each of `records`: what VTable would draw if the record were on screen.
    pub fn toggle_states(&self, records: &Js, column: &GridColumn) -> Result<Js> {
        let values = self.read(records, column.format.as_ref().unwrap_or(&column.accessor), Some(column))?;
        let (ticks, name, default) =
            (self.ticks().all(), Js::of(state_name(column)), define_of(column).get("checked"));
        let cascades = self.table.get("internalProps.enableCheckboxCascade").is_truthy();
        let tick = |path: &[usize]| ticks.get(&name_of(path)).map(|state| state.at(&name));
        let state = |IndexKey(path): &IndexKey| match column.toggle {
            Some(Toggle::Radio) => Some(self.radio_state(column, &name_of(path))),
            _ => tick(path)
                .or_else(|| tick(path.split_last()?.1).filter(|parent| cascades && *parent == Js::of(true))),
        };
        let states = self.index_keys(records)?.into_iter().zip(values.items()).map(|(key, value)| {
            let own = || {
                if value.is_object() {
                    value.get("checked")
                } else {
                    value.raw().as_bool().map(Js::of).unwrap_or_default()
                }
            };
            key.as_ref().and_then(state).unwrap_or_default().or_else(own)
        });
        let mut states: Vec<_> = states.collect();
        if let (true, Place::Line(line)) = (default.is_function(), column.place) {
            let addresses = self.reveal(records)?;
            for (state, at) in states.iter_mut().zip(addresses.cells_along(line)) {
                if let Some(at) = at.filter(|_| state.is_nullish()) {
                    *state = self.ask(&default, at)?;
                }
            }
        }
        // A number is the chosen one of several radios in a cell.
        let is_on = |state: Js| state == Js::of(true) || state.number().is_some();
        Ok(states.into_iter().map(|state| u8::from(is_on(state.or_else(|| default.clone())))).collect())
    }

    /// The value of a column option that may be a function of the cell.
    fn ask(&self, option: &Js, at: Cell) -> Result<Js> {
        if !option.is_function() {
            return Ok(option.clone());
        }
        let (value, stored) = (
            self.table.call("getCellValue", cell_args(at))?,
            self.table.call("getCellOriginValue", cell_args(at))?,
        );
        let cell = [
            ("col", at.col.into()),
            ("row", at.row.into()),
            ("table", (&self.table).into()),
            ("value", value.into()),
            ("dataValue", stored.into()),
        ];
        option.apply(&Js::UNDEFINED, (Js::object(cell),))
    }

    /// Runs `change_view` and files each tick under its record's new key. Returns how many ticked records are
    /// then out of the view, where the app no longer counts them; theirs come back when the records do.
    pub fn keeping_ticks(&self, change_view: impl FnOnce() -> Result<()>) -> Result<usize> {
        let toggles: Vec<_> = self.columns().into_iter().filter(|column| column.toggle.is_some()).collect();
        if toggles.is_empty() {
            return change_view().map(|()| 0);
        }
        let radios = || toggles.iter().filter(|column| column.toggle == Some(Toggle::Radio));
        let (saved, ticks) = (self.hidden_ticks(), self.ticks().all());
        let mut ticked = Vec::new();
        for (record, key) in self.keyed_view()? {
            let (tick, chosen) = (ticks.get(&key).cloned().unwrap_or_default(), Js::object([]));
            let mut is_ticked = toggles.iter().any(|column| tick.at(state_name(column)) == Js::of(true));
            for column in radios() {
                let state = self.radio_state(column, &key);
                if !state.is_nullish() && state != Js::of(false) {
                    chosen.put(state_name(column), state)?;
                    is_ticked = true;
                }
            }
            saved.call("set", (&record, Js::object([("tick", tick.into()), ("chosen", chosen.into())])))?;
            ticked.extend((is_ticked && !is_group(&record)).then_some(record));
        }
        let header = self.table.get("stateManager.headerCheckedState");
        change_view()?;
        self.table.get("stateManager").call("initCheckedState", (self.table.get("records"),))?;
        self.table.get("stateManager").set("headerCheckedState", header)?;
        let ticks = self.ticks();
        for (record, key) in self.keyed_view()? {
            let state = saved.call("get", (&record,))?;
            // From here on VTable has it, and whatever happens to it there must not be overruled later.
            saved.call("delete", (&record,))?;
            state.get("tick").present().map_or(Ok(()), |tick| ticks.set(&key, &tick))?;
            for column in radios() {
                state
                    .get("chosen")
                    .at(state_name(column))
                    .present()
                    .map_or(Ok(()), |chosen| self.choose(column, &key, &chosen))?;
            }
        }
        toggles.iter().try_for_each(|column| self.update_header_checkbox(column))?;
        Ok(self.passing_filter(&ticked.into_iter().collect())?.into_iter().filter(|shown| !shown).count())
    }

    fn hidden_ticks(&self) -> Js {
        let (tables, key) = (HIDDEN_TICKS.with(Clone::clone), self.table.raw().unchecked_ref());
        if !tables.has(key) {
            tables.set(key, &WeakMap::new());
        }
        Js::of(tables.get(key))
    }

    fn keyed_view(&self) -> Result<impl Iterator<Item = (Js, String)> + use<>> {
        let nodes = self.view_records()?.nodes();
        let keys = self.index_keys(&nodes)?;
        Ok(nodes
            .items()
            .zip(keys)
            .filter_map(|(node, key)| Some((node, name_of(&key?.0))))
            .filter(|(node, _)| node.is_object()))
    }

    /// Sets a radio's state: true, false, or the index of one of several in the cell.
    fn choose(&self, column: &GridColumn, key: &str, state: &Js) -> Result<()> {
        let (radios, name) = (self.radios(), state_name(column));
        match (column.is_exclusive, state.raw().as_bool()) {
            (true, Some(false)) if self.radio_state(column, key).is_truthy() => radios.delete(name),
            (true, Some(false)) => Ok(()),
            (true, Some(true)) => {
                radios.put(name, IndexKey(key.split(',').flat_map(str::parse).collect()).to_js())
            }
            _ => {
                let by_record = radios.at(&name).or_else(|| Js::object([]));
                by_record.put(key, state).and_then(|()| radios.put(name, by_record))
            }
        }
    }

    /// Sets the state of a toggle, and not by VTable's setters, which tell the app.
    fn set_toggle(&self, column: &GridColumn, key: &str, on: bool) -> Result<()> {
        if column.toggle == Some(Toggle::Radio) {
            return self.choose(column, key, &Js::of(on));
        }
        let state = self.ticks().get(key)?.or_else(|| Js::object([]));
        state.put(state_name(column), on)?;
        self.ticks().set(key, &state)
    }

    pub fn tick_silently(&self, records: &Js, column: &GridColumn) -> Result<()> {
        let mut keys = self.index_keys(records)?.into_iter().flatten();
        keys.try_for_each(|IndexKey(path)| self.set_toggle(column, &name_of(&path), true))?;
        self.update_header_checkbox(column).map(|()| self.repaint())
    }

    /// Sets the header's checkbox from the records'. VTable's own way takes quadratic time.
    pub fn update_header_checkbox(&self, column: &GridColumn) -> Result<()> {
        let (Some(Toggle::Checkbox), Place::Line(line)) = (column.toggle, column.place) else {
            return Ok(());
        };
        let records = self.records(Hold::Copy)?.nodes();
        let states = self.toggle_states(&records, column)?.items().zip(self.passing_filter(&records)?);
        let states: Vec<_> = states.filter(|(_, shown)| *shown).map(|(state, _)| state.is_truthy()).collect();
        let all = if states.contains(&true) && states.contains(&false) {
            Js::of("indeterminate")
        } else {
            Js::of(states.contains(&true))
        };
        self.table.get("stateManager.headerCheckedState").put(state_name(column), all)?;
        (0..self.body_start()).try_for_each(|along| self.redraw(self.cell_at(line, along)))
    }
}

impl ConfirmedCell<'_> {
    pub fn check_toggle(&self) -> Result<()> {
        let value = self.grid.table.call("getCellValue", cell_args(self.at))?;
        if value.is_array() {
            return Err(Code::Unsupported
                .error("The cell holds several radios, and 1 or 0 can't say which is meant."));
        }
        let disabled = value
            .get("disable")
            .present()
            .map_or_else(|| self.grid.ask(&define_of(self.column).get("disable"), self.at), Ok)?;
        if disabled.is_truthy() { Err(Code::NotEditable.error("The control is disabled.")) } else { Ok(()) }
    }

    /// VTable's setters do nothing, or tell no one, for a row that is not drawn.
    pub fn write_toggle(&self, toggle: Toggle, on: bool) -> Result<()> {
        let (grid, table) = (self.grid, &self.grid.table);
        let key = grid
            .source()
            .call("getIndexKey", (table.call("getRecordShowIndexByCell", cell_args(self.at))?,))?
            .text();
        grid.set_toggle(self.column, &key, on)?;
        if toggle == Toggle::Radio {
            self.addresses.repaint_afterwards();
        }
        grid.redraw(self.at)?;
        let event = table.call("getCellInfo", cell_args(self.at))?;
        event.set("checked", on)?;
        let name = match toggle {
            Toggle::Checkbox => "checkbox_state_change",
            Toggle::Switch => "switch_state_change",
            Toggle::Radio if on => "radio_state_change",
            // The app hears only of the radio that is chosen.
            Toggle::Radio => return Ok(()),
        };
        table.call("fireListeners", (name, event)).map(drop)
    }
}
