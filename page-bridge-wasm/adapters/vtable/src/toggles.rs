//! Checkbox, switch and radio columns. Their state is not in the records: VTable files it under each record's
//! index key, fills it in as rows are drawn, and wipes it when the view changes.

use std::collections::HashMap;

use bridge_engine::grid::{Cell, GridColumn, GridRead, Hold, Kind, Place, Toggle};
use bridge_engine::value::Value;
use bridge_grid::PartKind;
use bridge_page::js::Js;
use bridge_records::{JsRecords, js_of};
use js_sys::WeakMap;
use vtable_tools::{Code, Result};
use wasm_bindgen::JsCast;

use crate::cell::ConfirmedCell;
use crate::columns::define_of;
use crate::loops::cascade;
use crate::records::IndexKey;
use crate::{VTable, as_list, cell_args};

pub fn is_on_or_off(value: &Value) -> bool {
    [0.0, 1.0].map(Value::Number).contains(value)
}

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

    /// 1 or 0 for each of `records`: what VTable would draw if the record were on screen. One that has no control in
    /// the column gives its value.
    pub fn toggle_states(&self, records: &Js, column: &GridColumn) -> Result<Js> {
        let (toggles, stored) =
            (self.toggles_of(records, column)?, self.read(records, &column.accessor, Some(column))?);
        // A number is the chosen one of several radios in a cell.
        let is_on = |state: Js| state == Js::of(true) || state.number().is_some();
        let states =
            self.filed_states(records, column, &toggles)?.into_iter().zip(toggles).zip(stored.items());
        Ok(states
            .map(|((state, toggle), stored)| toggle.map_or(stored, |_| Js::of(u8::from(is_on(state)))))
            .collect())
    }

    /// The text beside each control, from the values that their cells are `shown`. Of several radios in a cell it is
    /// that of the chosen one, or else all of them.
    pub fn toggle_labels(&self, records: &Js, shown: &Js, column: &GridColumn) -> Result<Js> {
        let label = |value: Js| {
            if value.string().is_some() || value.number().is_some() { value } else { value.get("text") }
        };
        let chosen = match column.toggle == Some(Toggle::Radio) {
            true => self.filed_states(records, column, &vec![column.toggle; records.len()])?,
            false => Vec::new(),
        };
        let labels =
            shown.items().enumerate().map(|(row, value)| match chosen.get(row).and_then(Js::index) {
                _ if !value.is_array() => label(value),
                Some(index) => label(value.item(index)),
                None => Js::of(Vec::from_iter(value.items().map(|radio| label(radio).text())).join(" / ")),
            });
        Ok(labels.collect())
    }

    /// Each record's state as VTable has it, or would when it drew the record. `toggles` go with `records`.
    fn filed_states(&self, records: &Js, column: &GridColumn, toggles: &[Option<Toggle>]) -> Result<Vec<Js>> {
        let values = self.read(records, column.format.as_ref().unwrap_or(&column.accessor), Some(column))?;
        let (ticks, name, default) =
            (self.ticks().all(), Js::of(state_name(column)), define_of(column).get("checked"));
        let cascades = self.table.get("internalProps.enableCheckboxCascade").is_truthy();
        let tick = |path: &[usize]| ticks.get(&name_of(path)).map(|state| state.at(&name));
        let inherited = |path: &[usize]| (1..path.len()).rev().find_map(|depth| tick(path.get(..depth)?));
        let state = |IndexKey(path): &IndexKey, toggle| match toggle {
            Some(Toggle::Radio) => Some(self.radio_state(column, &name_of(path))),
            _ => tick(path).or_else(|| inherited(path).filter(|above| cascades && *above == Js::of(true))),
        };
        let cells = self.index_keys(records)?.into_iter().zip(values.items()).zip(toggles);
        let states = cells.map(|((key, value), toggle)| {
            let own = || {
                if value.is_array() {
                    value
                        .items()
                        .position(|radio| radio.get("checked").is_truthy())
                        .map(Js::of)
                        .unwrap_or_default()
                } else if value.is_object() {
                    value.get("checked")
                } else {
                    value.raw().as_bool().map(Js::of).unwrap_or_default()
                }
            };
            key.and_then(|key| state(&key, *toggle)).unwrap_or_default().or_else(own)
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
        Ok(states.into_iter().map(|state| state.or_else(|| default.clone())).collect())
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

    /// Runs `change_view` and files each tick under its record's new key. VTable keeps none for a record
    /// that is out of the view, so those are kept here until the record is back.
    pub fn keeping_ticks(&self, change_view: impl FnOnce() -> Result<()>) -> Result<()> {
        let toggles: Vec<_> = self.columns().into_iter().filter(|column| column.toggle.is_some()).collect();
        if toggles.is_empty() {
            return change_view();
        }
        let radios = || toggles.iter().filter(|column| column.toggle == Some(Toggle::Radio));
        let (saved, ticks) = (self.saved_ticks(), self.ticks().all());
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
            let state = [("tick", tick.into()), ("chosen", chosen.into()), ("isTicked", is_ticked.into())];
            saved.call("set", (&record, Js::object(state)))?;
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
        toggles.iter().try_for_each(|column| self.update_header_checkbox(column))
    }

    pub fn hidden_tick_count(&self) -> Result<usize> {
        if self.kind().is_pivot() || self.columns().iter().all(|column| column.toggle.is_none()) {
            return Ok(0);
        }
        let saved = self.saved_ticks();
        let is_ticked =
            |record: &Js| saved.call("get", (record,)).is_ok_and(|own| own.get("isTicked").is_truthy());
        let ticked = self.records(Hold::Copy)?.nodes().items().filter(is_ticked).collect();
        Ok(self.passing_filter(&ticked)?.into_iter().filter(|shown| !shown).count())
    }

    fn saved_ticks(&self) -> Js {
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
    fn set_toggle(&self, column: &GridColumn, toggle: Option<Toggle>, key: &str, on: bool) -> Result<()> {
        if toggle == Some(Toggle::Radio) {
            return self.choose(column, key, &Js::of(on));
        }
        let state = self.ticks().get(key)?.or_else(|| Js::object([]));
        state.put(state_name(column), on)?;
        self.ticks().set(key, &state)
    }

    /// Whether a tick in this column goes to a node's descendants, and is summed up in its ancestors.
    fn cascades(&self, column: &GridColumn) -> bool {
        let is_row_number = column.place.line().is_some_and(|line| line < self.row_number_columns());
        self.table.get("internalProps.enableCheckboxCascade") == Js::of(true)
            && !self.ticks().0.is_array()
            && (self.kind() == Kind::Tree || (self.kind() == Kind::Grouped && is_row_number))
    }

    pub fn tick_silently(&self, records: &Js, column: &GridColumn) -> Result<()> {
        let mut keys = self.index_keys(records)?.into_iter().flatten();
        keys.try_for_each(|IndexKey(path)| self.set_toggle(column, column.toggle, &name_of(&path), true))?;
        self.update_header_checkbox(column).map(|()| self.repaint())
    }

    /// Sets the header's checkbox from the records'. VTable's own way takes quadratic time.
    pub fn update_header_checkbox(&self, column: &GridColumn) -> Result<()> {
        let (Some(Toggle::Checkbox), Place::Line(line)) = (column.toggle, column.place) else {
            return Ok(());
        };
        let records = self.records(Hold::Copy)?.nodes();
        let counts = self.passing_filter(&records)?.into_iter().zip(self.toggles_of(&records, column)?);
        let states = self.toggle_states(&records, column)?.items().zip(counts);
        let states = states.filter(|(_, (shown, toggle))| *shown && toggle.is_some());
        let states: Vec<_> = states.map(|(state, _)| state.is_truthy()).collect();
        let all = if states.contains(&true) && states.contains(&false) {
            Js::of("indeterminate")
        } else {
            Js::of(states.contains(&true))
        };
        self.table.get("stateManager.headerCheckedState").put(state_name(column), &all)?;
        // Not by redrawing the header, for which VTable would ask the app's `cellType`, with no record.
        let mut headers = (0..self.body_start()).map(|along| self.cell_at(line, along));
        let is_checkbox = |at: &Cell| self.parts_in(*at).iter().any(|part| part.kind == PartKind::Checkbox);
        headers.find(is_checkbox).map_or(Ok(()), |at| self.redraw_header_checkbox(at, &all))
    }

    fn redraw_header_checkbox(&self, at: Cell, state: &Js) -> Result<()> {
        let scene = self.table.get("scenegraph");
        scene.call("updateHeaderCheckboxCellState", (at.col, at.row, state))?;
        scene.call("updateNextFrame", ()).map(drop)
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
            .call("getIndexKey", (table.call("getRecordShowIndexByCell", cell_args(self.at))?,))?;
        if toggle == Toggle::Checkbox && grid.cascades(self.column) {
            let path: Vec<_> = as_list(key).items().filter_map(|index| index.index()).collect();
            cascade(&grid.ticks().0, &grid.view_roots()?, &path, &state_name(self.column), on)?;
            self.addresses.repaint_afterwards();
        } else {
            grid.set_toggle(self.column, Some(toggle), &key.text(), on)?;
        }
        if toggle == Toggle::Radio {
            self.addresses.repaint_afterwards();
        }
        grid.redraw(self.at)?;
        let (name, detail) = match toggle {
            Toggle::Checkbox => ("checkbox_state_change", ("checked", Js::of(on))),
            Toggle::Switch => ("switch_state_change", ("checked", Js::of(on))),
            Toggle::Radio if on => ("radio_state_change", ("radioIndexInCell", Js::UNDEFINED)),
            // The app hears only of the radio that is chosen.
            Toggle::Radio => return Ok(()),
        };
        let event = self.press_event(detail)?;
        let fire = || table.call("fireListeners", (name, event)).map(drop);
        if !self.addresses.is_widened() && table.get("showHeader") != Js::of(false) {
            return fire();
        }
        // VTable's own listeners cascade by the rows around this one, which are not its neighbours in a widened grid.
        // With no header, they throw.
        let settings = table.get("internalProps");
        let without_header = || settings.with_property("enableHeaderCheckboxCascade", false, fire)?;
        settings.with_property("enableCheckboxCascade", false, without_header)?
    }

    /// What VTable sends when the control is pressed, with one more property.
    fn press_event(&self, (name, value): (&'static str, Js)) -> Result<Js> {
        let event = self.grid.table.call("getCellInfo", cell_args(self.at))?;
        let controls = [PartKind::Checkbox, PartKind::Switch, PartKind::Radio];
        let control = self.grid.parts_in(self.at).into_iter().find(|part| controls.contains(&part.kind));
        event.set("event", Js::UNDEFINED)?;
        event.set("target", control.map(|control| js_of(&control.shape)).unwrap_or_default())?;
        event.set("mergeCellInfo", Js::UNDEFINED)?;
        event.set(name, value).map(|()| event)
    }
}
