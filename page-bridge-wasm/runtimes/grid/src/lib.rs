//! The `vtable` runtime. Only `adapter` knows VTable's API.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod act;
mod adapter;
mod catalog;
mod edit;
mod export;
mod field;
mod find;
mod meta;
mod methods;
mod query;
mod read_cells;
mod shield;
mod table;
mod tables;
mod view;

use std::collections::BTreeMap;
use std::rc::Rc;

use bridge_engine::reply::{Json, Reply};
use bridge_engine::sql::Catalog;
use bridge_page::call::CallContext;
use bridge_page::consent::Proposal;
use bridge_page::dom::geometry::Point;
use bridge_page::js::Js;
use bridge_page::watch::Watch;
use vtable_tools::catalog::cell::{CellCall, Screenshot};
use vtable_tools::catalog::reflect::ReflectCall;
use vtable_tools::catalog::vtable::VtableCall;
use vtable_tools::remark::Remark;
use vtable_tools::{Call, Result};

use act::target::CellName;
use catalog::Page;
pub use tables::Tables;
use view::Trails;

/// The grid tools, and what they remember between calls.
pub struct GridTools {
    pub tables: Rc<Tables>,
    trails: Trails,
    cells: act::Memory,
    watch: Rc<Watch>,
}

impl GridTools {
    pub fn new(tables: Rc<Tables>, watch: Rc<Watch>) -> Self {
        Self { tables, trails: Trails::default(), cells: act::Memory::default(), watch }
    }

    pub async fn handle(&self, request: VtableCall, call: &CallContext, reply: &Reply) -> Result<Json> {
        let page = Page::with_files(&self.tables, call.transfer.as_ref());
        match request {
            VtableCall::Meta(args) => meta::handle(&args, &page, reply),
            VtableCall::ReadCells(args) => read_cells::handle(&args, &page, reply),
            VtableCall::Query(args) => query::handle(&args, &page, reply),
            VtableCall::Find(args) => find::handle(&args, &page, reply),
            VtableCall::View(args) => view::handle(&args, &page, &self.trails, call, reply),
            VtableCall::Edit(args) => edit::handle(&args, &page, self, call, reply).await,
            VtableCall::Export(args) => export::handle(&args, &page, call, reply),
        }
    }

    /// `find` gives the element that a screenshot names, if it names one.
    pub async fn handle_cell(
        &self,
        request: CellCall,
        find: impl FnOnce(&Screenshot) -> Result<Option<Js>>,
        call: &CallContext,
        reply: &Reply,
    ) -> Result<Json> {
        act::handle(request, self, find, call, reply).await
    }

    pub fn handle_reflect(&self, ReflectCall::Methods(args): ReflectCall, reply: &Reply) -> Result<Json> {
        methods::handle(&args, &self.tables, reply)
    }

    /// What the user is shown of a call, other than an edit, which asks for itself.
    pub fn proposal(&self, request: &Call) -> Result<Proposal> {
        use act::proposal::of_cell;
        match request {
            Call::Cell(CellCall::CellClick(args)) => of_cell(self, &CellName::of(&args.cell), None),
            Call::Cell(CellCall::CellType(args)) => {
                of_cell(self, &CellName::of(&args.cell), Some(&args.text))
            }
            Call::Cell(CellCall::DropFiles(args)) => of_cell(self, &CellName::of(&args.cell), None),
            Call::Vtable(VtableCall::View(args)) => {
                let table = Page::new(&self.tables).table(args.table.as_deref())?;
                Ok(Proposal { targets: vec![table.name.clone()], ..Proposal::default() })
            }
            _ => Ok(Proposal::default()),
        }
    }

    pub fn proposal_at(&self, analysis_id: &str, point: Point) -> Result<Proposal> {
        act::proposal::of_point(self, analysis_id, point)
    }

    /// How a replay would name the call's target.
    pub fn replay_remark(&self, request: &Call) -> Option<Remark> {
        use act::portable::{of_cell, of_view};
        match request {
            Call::Cell(CellCall::CellInfo(args)) => of_cell(self, &CellName::of(&args.cell)),
            Call::Cell(CellCall::CellClick(args)) => of_cell(self, &CellName::of(&args.cell)),
            Call::Cell(CellCall::CellType(args)) => of_cell(self, &CellName::of(&args.cell)),
            Call::Cell(CellCall::DropFiles(args)) => of_cell(self, &CellName::of(&args.cell)),
            Call::Cell(CellCall::Screenshot(args)) if args.path.is_saved => {
                of_cell(self, &CellName::of(&args.cell))
            }
            Call::Vtable(VtableCall::View(args)) => of_view(self, args),
            _ => None,
        }
    }

    pub fn replay_remark_at(&self, analysis_id: &str, point: Point) -> Option<Remark> {
        act::portable::of_point(self, analysis_id, point)
    }

    pub fn recheck_point(&self, analysis_id: &str, point: Point) -> Result<()> {
        act::recheck_point(self, analysis_id, point)
    }

    pub fn table_lines(&self, is_listed: &dyn Fn(&Js) -> bool) -> Vec<String> {
        meta::table_lines(&self.tables, is_listed)
    }

    /// The page's SQL catalog as it is now, with no files.
    pub fn catalog(&self) -> Catalog {
        Page::new(&self.tables).catalog
    }

    pub async fn cover_for_picture(&self, is_starting: bool) -> Result<()> {
        shield::veil_grids(&self.tables, is_starting).await
    }
}

/// The value under `name`, which is worked out when it is first needed.
fn cached(all: &mut BTreeMap<String, Js>, name: &str, make: &dyn Fn() -> Result<Js>) -> Result<Js> {
    match all.get(name) {
        Some(value) => Ok(value.clone()),
        None => make().inspect(|value| drop(all.insert(name.into(), value.clone()))),
    }
}
