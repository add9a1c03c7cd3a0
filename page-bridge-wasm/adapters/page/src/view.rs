//! The view step. The agent's filter stands beside the app's own, which the bridge never touches.

use bridge_engine::grid::{
    Aspect, Block, Direction, Grid, GridColumn, GridView, Handle, Record, RecordSet, Setting, Sorter, Subset,
    Width,
};
use bridge_page::dom;
use bridge_page::js::{Arguments, Js};
use bridge_page::recovery::permanent_listener;
use bridge_records::{array_of, js_of, loops};
use vtable_tools::{Code, Result};
use wasm_bindgen::closure::Closure;

use crate::AdaptedGrid;
use crate::layout::record_in;
use crate::state::{Sort, note_on, own_filters};

impl AdaptedGrid {
    /// Calls a method that may be missing, or may return false for this grid.
    pub fn change(&self, method: &'static str, args: impl Arguments, action: &str) -> Result<Js> {
        self.require(method, action)?;
        let answer = self.ask(method, args)?;
        if answer == Js::of(false) { Err(self.unsupported(action)) } else { Ok(answer) }
    }

    fn sort_by(&self, sort: &Sort) -> Result<Sorter> {
        let key = |(field, order): &(String, String)| {
            Js::object([("field", field.into()), ("order", order.into())])
        };
        let answer = self.change("sort", (sort.iter().map(key).collect::<Js>(),), "sort")?;
        let is_done = !answer.is_promise() && self.state()?.sort == *sort;
        Ok(if is_done { Sorter::Grid } else { Sorter::App })
    }

    fn set_own_filter(&self, test: Option<Js>) -> Result<()> {
        let old = self.state()?.own_filter();
        let changes = [(test.clone(), true), (old.clone(), false)];
        for (own, is_on) in changes.into_iter().filter(|_| old != test) {
            own.map(|own| self.change("filter", (own, is_on), "filter")).transpose()?;
        }
        if self.state()?.own_filter() != test {
            return Err(self
                .adapter
                .fault("filter", "take effect at once, and show in the `filters` of `view`"));
        }
        Ok(())
    }

    /// Scrolls a record's cell, or a column's header, into sight.
    pub fn bring_to_sight(&self, col: Option<usize>, row: Option<usize>) -> Result<()> {
        let (columns, page) = (self.lines(), self.page_records()?);
        let (record, column) =
            (row.and_then(|row| record_in(&page, row)), col.and_then(|col| columns.get(col)));
        let record = record.unwrap_or(Js::NULL);
        if self.adapter.has("scrollTo") {
            return self.ask("scrollTo", (record, column.map_or(&Js::NULL, |own| &own.object))).map(drop);
        }
        self.require("cell", "scroll")?;
        let cell = column.or(columns.first()).map(|column| self.element_of(&record, column)).transpose()?;
        let cell = cell.flatten().ok_or_else(|| self.unsupported("scroll to an undrawn cell of"))?;
        let options =
            [("block", "nearest".into()), ("inline", "nearest".into()), ("behavior", "instant".into())];
        dom::invoke(&cell, "scrollIntoView", (Js::object(options),)).map(drop)
    }
}

/// The records themselves, or their values under `key`.
fn members_of(records: Subset<'_>, key: &Js) -> Result<Js> {
    let records = array_of(records)?;
    if key.is_nullish() { Ok(records) } else { loops::read(&records, key) }
}

impl GridView for AdaptedGrid {
    fn settings(&self) -> Vec<Setting> {
        let state = self.state().unwrap_or_default();
        let all = [
            (Aspect::Filter, Handle::new(state.own_filter())),
            (Aspect::Sort, Handle::new(state.sort)),
            (Aspect::Page, Handle::new(self.own_paging().map_or(0, |paging| paging.page - 1))),
        ];
        all.into_iter().map(|(aspect, state)| Setting { aspect, state }).collect()
    }

    fn restore(&self, Setting { state, .. }: &Setting) -> Result<()> {
        if let Some(sort) = state.get::<Sort>() {
            self.sort_by(sort).map(drop)
        } else if let Some(page) = state.get::<usize>() {
            self.turn_to(*page)
        } else {
            self.set_own_filter(state.get::<Option<Js>>().cloned().flatten())
        }
    }

    fn restore_wiped(&self, setting: &Setting) -> Result<()> {
        match setting.state.get::<Option<Js>>() {
            Some(None) => Err(self.unsupported("put back the app's filter of")),
            _ => self.restore(setting),
        }
    }

    fn sort(&self, key: Option<(&GridColumn, Direction)>) -> Result<Sorter> {
        let named = |(column, direction): (&GridColumn, Direction)| {
            let field =
                column.accessor.name().ok_or_else(|| self.unsupported("sort by a computed column of"))?;
            Ok((field, if direction == Direction::Ascending { "asc" } else { "desc" }.to_owned()))
        };
        self.sort_by(&key.into_iter().map(named).collect::<Result<_>>()?)
    }

    fn filter(&self, only: Option<(RecordSet<'_>, &str)>) -> Result<()> {
        let Some((set, condition)) = only else {
            let state = self.state()?;
            if state.own_filter().is_none() && !state.filters.is_empty() {
                return Err(Code::Unsupported.error(
                    "The filter is the app's own. Clear it in the app's controls, with ui_interact.",
                ));
            }
            return self.set_own_filter(None);
        };
        let name = set.key.and_then(|key| key.name());
        let (key, watcher) = (Js::of(name.as_deref()), Js::object([]));
        let members = Js::global().get("Set").construct((members_of(set.records, &key)?,))?;
        let test = loops::member_test(&members, name.as_deref(), &watcher)?;
        let note = [
            ("condition", condition.into()),
            ("members", members.into()),
            ("key", key.into()),
            ("watcher", watcher.into()),
        ];
        own_filters().call("set", (&test, Js::object(note)))?;
        self.set_own_filter(Some(test))
    }

    fn watch_filter(&self, on_reload: Box<dyn Fn()>) -> Result<()> {
        let Some(note) = self.state()?.own_filter().as_ref().and_then(note_on) else { return Ok(()) };
        note.get("watcher").set("onMiss", permanent_listener(Closure::wrap(on_reload).into_js_value()))
    }

    fn extend_filter(&self, records: Subset<'_>) -> Result<()> {
        let Some((note, test)) = self.state()?.own_filter().and_then(|test| Some((note_on(&test)?, test)))
        else {
            return Ok(());
        };
        let members = note.get("members");
        let before = members.get("size");
        members_of(records, &note.get("key"))?
            .items()
            .try_for_each(|own| members.call("add", (own,)).map(drop))?;
        let mut again = [false, true].into_iter().filter(|_| members.get("size") != before);
        again.try_for_each(|is_on| self.change("filter", (&test, is_on), "filter").map(drop))
    }

    fn turn_to(&self, page: usize) -> Result<()> {
        let is_elsewhere = |page| self.own_paging().is_some_and(|now| now.page != page);
        let page = (page + 1).min(self.own_paging().map_or(1, |paging| paging.pages));
        if is_elsewhere(page) {
            self.change("turnTo", (page,), "turn the pages of")?;
        }
        if is_elsewhere(page) {
            return Err(self
                .adapter
                .fault("turnTo", "take effect at once, and show in the `paging` of `view`"));
        }
        Ok(())
    }

    fn page_of(&self, record: &Record) -> Result<usize> {
        let place = self.shown_records()?.call("indexOf", (js_of(&record.0),))?.index().unwrap_or(0);
        Ok(self.own_paging().map_or(0, |paging| place / paging.per_page))
    }

    fn can_select(&self) -> bool {
        false
    }

    fn select(&self, _: &[Block]) -> Result<()> {
        Err(self.unsupported("select cells in"))
    }

    fn scroll_to(&self, col: Option<usize>, row: Option<usize>) -> Result<()> {
        self.bring_to_sight(col, row)
    }

    fn highlight(&self, _: RecordSet<'_>, _: Option<&GridColumn>) -> Result<()> {
        Err(self.unsupported("highlight records in"))
    }

    fn clear_highlight(&self) -> Result<bool> {
        Ok(false)
    }

    fn column_id(&self, col: usize) -> Handle {
        Handle::new(col)
    }

    fn width(&self, _: usize) -> Result<Width> {
        Err(self.unsupported("resize the columns of"))
    }

    fn set_width(&self, col: usize, _: Width) -> Result<()> {
        self.width(col).map(drop)
    }

    fn move_line(&self, _: usize, _: usize) -> Result<()> {
        Err(self.unsupported("move the columns of"))
    }
}
