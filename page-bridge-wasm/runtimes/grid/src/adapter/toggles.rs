//! Checkbox, switch and radio columns. Their state is not in the records: VTable files it under each record's
//! index key, fills it in as rows are drawn, and wipes it when the view changes.

use std::collections::HashMap;

use bridge_page::js::Js;
use js_sys::WeakMap;
use serde::Serialize;
use vtable_tools::{Code, Result};
use wasm_bindgen::JsCast;

use super::records::IndexKey;
use super::{Cell, DataCell, Grid, GridColumn, Place, is_group};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Toggle {
    Checkbox,
    Switch,
    Radio,
}

impl Toggle {
    pub(super) fn of(cell_type: &Js) -> Option<Self> {
        match cell_type.string()?.as_str() {
            "checkbox" => Some(Self::Checkbox),
            "switch" => Some(Self::Switch),
            "radio" => Some(Self::Radio),
            _ => None,
        }
    }
}

impl GridColumn {
    /// Whether choosing one record clears the others.
    pub fn is_exclusive(&self) -> bool {
        self.toggle == Some(Toggle::Radio)
            && self.define.get("radioCheckType").string().as_deref() != Some("cell")
    }

    fn state_name(&self) -> String {
        self.define.get("field").text()
    }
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
    static PARKED: WeakMap = bridge_page::recovery::persistent::weak_map("parkedTicks");
}

impl Grid {
    fn ticks(&self) -> Ticks {
        Ticks(self.0.get("stateManager.checkedState"))
    }

    fn radios(&self) -> Js {
        self.0.get("stateManager.radioState")
    }

    /// What a radio column's state says of one record: undefined if nothing has been chosen yet.
    fn radio_state(&self, column: &GridColumn, key: &str) -> Js {
        match self.radios().at(column.state_name()) {
            chosen if chosen.is_nullish() => chosen,
            chosen if chosen.is_array() || !chosen.is_object() => Js::of(chosen.text() == key),
            by_record => by_record
                .at(key)
                .or_else(|| if column.is_exclusive() { Js::of(false) } else { Js::UNDEFINED }),
        }
    }

    /// 1 or 0 for each of `records`: what VTable would draw if the record were on screen.
    pub fn toggle_states(&self, records: &Js, column: &GridColumn) -> Result<Js> {
        let values = self.read(records, column.format.as_ref().unwrap_or(&column.accessor), Some(column))?;
        let (ticks, name, default) =
            (self.ticks().all(), Js::of(column.state_name()), column.define.get("checked"));
        let cascades = self.0.get("internalProps.enableCheckboxCascade").is_truthy();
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
            let reach = self.reveal(records)?;
            for (state, at) in states.iter_mut().zip(reach.cells_along(line)) {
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
        let (value, stored) =
            (self.0.call("getCellValue", at.args())?, self.0.call("getCellOriginValue", at.args())?);
        let cell = [
            ("col", at.col.into()),
            ("row", at.row.into()),
            ("table", (&self.0).into()),
            ("value", value.into()),
            ("dataValue", stored.into()),
        ];
        option.apply(&Js::UNDEFINED, (Js::object(cell),))
    }

    /// Runs `change_view` and files each tick under its record's new key. Returns how many ticked records are
    /// then out of the view, where the app no longer counts them; theirs come back when the records do.
    pub(super) fn keeping_ticks(&self, change_view: impl FnOnce() -> Result<()>) -> Result<usize> {
        let toggles: Vec<_> = self.columns().into_iter().filter(|column| column.toggle.is_some()).collect();
        if toggles.is_empty() {
            return change_view().map(|()| 0);
        }
        let radios = || toggles.iter().filter(|column| column.toggle == Some(Toggle::Radio));
        let (parked, ticks) = (self.parked(), self.ticks().all());
        let mut ticked = Vec::new();
        for (record, key) in self.keyed_view()? {
            let (tick, chosen) = (ticks.get(&key).cloned().unwrap_or_default(), Js::object([]));
            let mut is_ticked = toggles.iter().any(|column| tick.at(column.state_name()) == Js::of(true));
            for column in radios() {
                let state = self.radio_state(column, &key);
                if !state.is_nullish() && state != Js::of(false) {
                    chosen.put(column.state_name(), state)?;
                    is_ticked = true;
                }
            }
            parked.call("set", (&record, Js::object([("tick", tick.into()), ("chosen", chosen.into())])))?;
            ticked.extend((is_ticked && !is_group(&record)).then_some(record));
        }
        let header = self.0.get("stateManager.headerCheckedState");
        change_view()?;
        self.0.get("stateManager").call("initCheckedState", (self.0.get("records"),))?;
        self.0.get("stateManager").set("headerCheckedState", header)?;
        let ticks = self.ticks();
        for (record, key) in self.keyed_view()? {
            let state = parked.call("get", (&record,))?;
            // From here on VTable has it, and whatever happens to it there must not be overruled later.
            parked.call("delete", (&record,))?;
            state.get("tick").present().map_or(Ok(()), |tick| ticks.set(&key, &tick))?;
            for column in radios() {
                state
                    .get("chosen")
                    .at(column.state_name())
                    .present()
                    .map_or(Ok(()), |chosen| self.choose(column, &key, &chosen))?;
            }
        }
        toggles.iter().try_for_each(|column| self.sum_up_ticks(column))?;
        Ok(self.shown(&ticked.into_iter().collect())?.into_iter().filter(|shown| !shown).count())
    }

    fn parked(&self) -> Js {
        let (tables, key) = (PARKED.with(Clone::clone), self.0.raw().unchecked_ref());
        if !tables.has(key) {
            tables.set(key, &WeakMap::new());
        }
        Js::of(tables.get(key))
    }

    fn keyed_view(&self) -> Result<impl Iterator<Item = (Js, String)> + use<>> {
        let nodes = self.view()?.nodes;
        let keys = self.index_keys(&nodes)?;
        Ok(nodes
            .items()
            .zip(keys)
            .filter_map(|(node, key)| Some((node, name_of(&key?.0))))
            .filter(|(node, _)| node.is_object()))
    }

    /// Sets a radio's state: true, false, or the index of one of several in the cell.
    fn choose(&self, column: &GridColumn, key: &str, state: &Js) -> Result<()> {
        let (radios, name) = (self.radios(), column.state_name());
        match (column.is_exclusive(), state.raw().as_bool()) {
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

    /// Sets the header's checkbox from the records'. VTable's own way takes quadratic time.
    pub fn sum_up_ticks(&self, column: &GridColumn) -> Result<()> {
        let (Some(Toggle::Checkbox), Place::Line(line)) = (column.toggle, column.place) else {
            return Ok(());
        };
        let records = self.records()?.nodes;
        let states = self.toggle_states(&records, column)?.items().zip(self.shown(&records)?);
        let states: Vec<_> = states.filter(|(_, shown)| *shown).map(|(state, _)| state.is_truthy()).collect();
        let all = if states.contains(&true) && states.contains(&false) {
            Js::of("indeterminate")
        } else {
            Js::of(states.contains(&true))
        };
        self.0.get("stateManager.headerCheckedState").put(column.state_name(), all)?;
        (0..self.body_start()).try_for_each(|along| self.redraw(self.cell_at(line, along)))
    }
}

impl DataCell<'_> {
    pub(super) fn check_toggle(&self) -> Result<()> {
        let value = self.grid.0.call("getCellValue", self.at.args())?;
        if value.is_array() {
            return Err(Code::Unsupported
                .error("The cell holds several radios, and 1 or 0 can't say which is meant."));
        }
        let disabled = value
            .get("disable")
            .present()
            .map_or_else(|| self.grid.ask(&self.column.define.get("disable"), self.at), Ok)?;
        if disabled.is_truthy() { Err(Code::NotEditable.error("The control is disabled.")) } else { Ok(()) }
    }

    /// VTable's setters do nothing, or tell no one, for a row that is not drawn.
    pub(super) fn write_toggle(&self, toggle: Toggle, on: bool) -> Result<()> {
        let (grid, table) = (self.grid, &self.grid.0);
        let key = grid
            .source()
            .call("getIndexKey", (table.call("getRecordShowIndexByCell", self.at.args())?,))?
            .text();
        if toggle == Toggle::Radio {
            grid.choose(self.column, &key, &Js::of(on))?;
            self.reach.repaint_afterwards();
        } else {
            let state = grid.ticks().get(&key)?.or_else(|| Js::object([]));
            state.put(self.column.state_name(), on)?;
            grid.ticks().set(&key, &state)?;
        }
        grid.redraw(self.at)?;
        let event = table.call("getCellInfo", self.at.args())?;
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
