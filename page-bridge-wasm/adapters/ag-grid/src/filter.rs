//! The agent's filter and highlight, which stay with their records, and the user's column filters.
//!
//! The quick filter and the external filter mirror controls of the app's, so they are left alone.

use bridge_engine::grid::{Accessor, FilterRule, GridColumn, RecordSet};
use bridge_engine::value::Value;
use bridge_page::js::Js;
use bridge_page::recovery::{permanent_listener, persistent};
use bridge_records::loops::{member_test, read};
use bridge_records::{array_of, js_of};
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use crate::columns::id_of;
use crate::{AgGrid, attribute_selector, loops};

const HIGHLIGHT: &str = "#ffe58f";
/// By a grid's API: its filter as [`set_of`] makes it, and what removes its highlight.
const FILTERS: &str = "agGridFilters";
const HIGHLIGHTS: &str = "agGridHighlights";

pub struct FilterState {
    /// The column filters' model, and the same as JSON.
    model: Js,
    json: String,
    agents: Js,
}

impl PartialEq for FilterState {
    fn eq(&self, other: &Self) -> bool {
        self.json == other.json && self.agents == other.agents
    }
}

/// With a key, the members are its values, so that the set outlasts an app that copies its records.
fn set_of(RecordSet { records, key }: RecordSet<'_>) -> Result<Js> {
    let (records, key) = (array_of(records)?, key.and_then(Accessor::name));
    let set = Js::object([("key", key.as_deref().into())]);
    let members = Js::global().get("Set").construct((members_in(&set, records)?,))?;
    set.set("passes", member_test(&members, key.as_deref(), &set)?)?;
    set.set("members", members).map(|()| set)
}

fn members_in(set: &Js, records: Js) -> Result<Js> {
    set.get("key").present().map_or(Ok(records.clone()), |key| read(&records, &key))
}

impl AgGrid {
    fn kept(&self, name: &'static str) -> Js {
        Js::of(persistent::weak_map(name).get(self.api.raw().unchecked_ref()))
    }

    fn keep(&self, name: &'static str, value: &Js) {
        persistent::weak_map(name).set(self.api.raw().unchecked_ref(), value.raw());
    }

    fn has_column_filter(&self) -> bool {
        self.ask("filterManager", "isColumnFilterPresent").is_truthy()
    }

    fn has_apps_filter(&self) -> bool {
        self.ask("filterManager", "isQuickFilterPresent").is_truthy()
            || self.bean("filterManager.externalFilterPresent").is_truthy()
    }

    pub fn described_filter(&self) -> Vec<FilterRule> {
        let agents = self.kept(FILTERS).get("condition").string();
        let others = (self.has_column_filter() || self.has_apps_filter())
            .then_some(FilterRule::Function { function: true });
        agents
            .map(|sql| FilterRule::Condition { r#where: Value::Text(sql) })
            .into_iter()
            .chain(others)
            .collect()
    }

    pub fn filter_note(&self, name: &str) -> Option<String> {
        if self.is_infinite() {
            return self.has_column_filter().then(|| {
                format!("The server filters {name}, so it lacks the records that the grid's filter hides.")
            });
        }
        self.has_apps_filter().then(|| {
            format!("The app's own search or filter is on in {name}. Only the app's controls clear it; vtable_view does not.")
        })
    }

    pub fn filter_state(&self) -> FilterState {
        let model = self.ask("filterManager", "getFilterModel").or_else(|| Js::object([]));
        let json = Js::global().get("JSON").call("stringify", (&model,)).unwrap_or_default().text();
        FilterState { model, json, agents: self.kept(FILTERS) }
    }

    pub fn set_filter_state(&self, state: &FilterState) -> Result<()> {
        let (manager, now) = (self.bean("filterManager"), self.filter_state());
        if state.agents != now.agents {
            now.agents.call_if_present("remove", ())?;
            if state.agents.is_object() {
                state.agents.set("remove", loops::add_filter(&manager, &state.agents.get("passes"))?)?;
            }
            self.keep(FILTERS, &state.agents);
            self.filter_again()?;
        }
        if state.json != now.json {
            manager.call("setFilterModel", (&state.model, "columnFilter"))?;
        }
        Ok(())
    }

    fn filter_again(&self) -> Result<()> {
        self.bean("filterManager")
            .call("onFilterChanged", (Js::object([("source", "api".into())]),))
            .map(drop)
    }

    pub fn show_only(&self, only: Option<(RecordSet<'_>, &str)>) -> Result<()> {
        let agents = match only {
            None => Js::UNDEFINED,
            Some(_) if self.is_infinite() => {
                return Err(Code::Unsupported
                    .error("This grid's server does its filtering. Use its column filters, or vtable_collect and SQL."));
            }
            Some(_) if self.bean("filterManager").is_nullish() => {
                return Err(Code::Unsupported.error(
                    "The app has registered none of AG Grid's filter modules. Use highlight instead.",
                ));
            }
            Some((records, condition)) => {
                let set = set_of(records)?;
                set.set("condition", condition).map(|()| set)?
            }
        };
        self.set_filter_state(&FilterState { model: Js::NULL, json: "{}".into(), agents })
    }

    pub fn on_filter_miss(&self, listener: Box<dyn Fn()>) -> Result<()> {
        let listener = permanent_listener(Closure::wrap(listener).into_js_value());
        self.kept(FILTERS).present().map_or(Ok(()), |set| set.set("onMiss", listener))
    }

    pub fn add_to_filter(&self, records: Js) -> Result<()> {
        let Some(set) = self.kept(FILTERS).present() else { return Ok(()) };
        let (members, before) = (set.get("members"), set.get("members.size"));
        members_in(&set, records)?.items().try_for_each(|member| members.call("add", (member,)).map(drop))?;
        if members.get("size") == before { Ok(()) } else { self.filter_again() }
    }

    pub fn colour(&self, records: RecordSet<'_>, column: Option<&GridColumn>) -> Result<()> {
        let column = column.map(|column| attribute_selector("col-id", &id_of(&js_of(&column.definition))));
        let ending =
            format!(".ag-cell{}{{background-color:{HIGHLIGHT};color:#000}}", column.unwrap_or_default());
        let passes = set_of(records)?.get("passes");
        self.remove_colour()?;
        self.keep(HIGHLIGHTS, &loops::style_rows(&self.beans(), &self.surface, &passes, &ending)?);
        Ok(())
    }

    /// Returns whether there was one.
    pub fn remove_colour(&self) -> Result<bool> {
        let Some(remove) = self.kept(HIGHLIGHTS).present() else { return Ok(false) };
        self.keep(HIGHLIGHTS, &Js::UNDEFINED);
        remove.apply(&Js::UNDEFINED, ()).map(|_| true)
    }
}
