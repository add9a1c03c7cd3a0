//! What an adapter's `view` says of a grid's sort, filters and page.

use bridge_engine::grid::{Arrangement, FilterRule, Paging, SortKey};
use bridge_engine::value::Value;
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use vtable_tools::Result;

use crate::AdaptedGrid;

/// Fields, each with `asc` or `desc`.
pub type Sort = Vec<(String, String)>;

#[derive(Default)]
pub struct State {
    pub sort: Sort,
    pub filters: Vec<Js>,
    /// The grid's own pages, or its server's.
    pub paging: Option<Paging>,
}

/// A `WeakMap` from each test that the bridge has made to `{ condition, members, key, watcher }`.
pub fn own_filters() -> Js {
    Js::of(persistent::weak_map("adapterFilters"))
}

pub fn note_on(filter: &Js) -> Option<Js> {
    own_filters().call("get", (filter,)).ok()?.present()
}

impl State {
    pub fn own_filter(&self) -> Option<Js> {
        self.filters.iter().find(|filter| note_on(filter).is_some()).cloned()
    }

    fn parse(view: &Js) -> Option<Self> {
        let list = |name| Some(view.get(name)).filter(|list| list.is_array() || list.is_nullish());
        let sort_key = |key: Js| {
            let order = key.get("order").string().filter(|order| order == "asc" || order == "desc");
            key.get("field").string().zip(order)
        };
        let paging = |paging: Js| {
            let count = |name| paging.get(name).index();
            let (page, per_page) = (count("page").filter(|page| *page > 0)?, count("size")?);
            Some(Paging { page, pages: count("pages")?.max(1), per_page: per_page.max(1) })
        };
        (view.is_object() && !view.is_promise()).then_some(Self {
            sort: list("sort")?.items().map(sort_key).collect::<Option<_>>()?,
            filters: list("filters")?.items().collect(),
            paging: view.get("paging").present().map_or(Some(None), |own| paging(own).map(Some))?,
        })
    }
}

impl AdaptedGrid {
    pub fn state(&self) -> Result<State> {
        if !self.adapter.has("view") {
            return Ok(State::default());
        }
        let shape = "return { sort: [{ field, order }], filters: [], paging: { page, pages, size } }, with pages counted from 1";
        State::parse(&self.ask("view", ())?).ok_or_else(|| self.adapter.fault("view", shape))
    }

    /// None if it has no pages, or if they are its server's.
    pub fn own_paging(&self) -> Option<Paging> {
        self.state().ok()?.paging.filter(|_| !self.is_partial())
    }

    pub fn described_state(&self) -> Arrangement {
        let State { sort, filters, paging } = self.state().unwrap_or_default();
        let rule = |filter: &Js| match note_on(filter) {
            Some(note) => FilterRule::Condition { r#where: Value::Text(note.get("condition").text()) },
            None => FilterRule::Function { function: true },
        };
        Arrangement {
            sort: sort.into_iter().map(|(field, order)| SortKey { field, order }).collect(),
            filter: filters.iter().map(rule).collect(),
            paging: paging.filter(|_| !self.is_partial()),
            ..Arrangement::default()
        }
    }
}
