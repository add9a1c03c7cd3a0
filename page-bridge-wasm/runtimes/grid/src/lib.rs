//! The `vtable_*` tools. They work over the grid traits, and know no grid library.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod appearance;
mod backend;
mod cell;
mod collect;
mod discovery;
mod edit;
mod export;
mod find;
mod listing;
mod mask;
mod meaning;
mod meta;
mod methods;
mod outline;
mod query;
mod read_cells;
mod registry;
mod table_options;
mod tables;
mod view;

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::grid::Cell;
use bridge_engine::reply::{Json, Reply};
use bridge_engine::sql::Catalog;
use bridge_engine::table::FindTables;
use bridge_page::call::CallContext;
use bridge_page::consent::Proposal;
use bridge_page::dom::geometry::Point;
use bridge_page::watch::Watch;
use cell::target::CellName;
use cell::{analysis, click, drop_files, info, proposal, replay_name, screenshot, typing};
pub use outline::Outline;
pub use registry::Registry;
pub use table_options::declare_tables;
use tables::{PageTables, finder};
pub use view::{ViewChange, ViewStatus};
use vtable_tools::catalog::cell::{CellCall, Screenshot};
use vtable_tools::catalog::reflect::ReflectCall;
use vtable_tools::catalog::vtable::{Collect, View, VtableCall};
use vtable_tools::remark::Remark;
use vtable_tools::{Call, Result};
use web_sys::Element;

/// The grid tools, and what they remember between calls.
pub struct GridTools {
    pub registry: Rc<Registry>,
    watch: Rc<Watch>,
    view_history: view::ViewHistory,
    analyses: analysis::Analyses,
    /// The table and the cell where the agent's own click left an editor open. Any other is the user's.
    own_editor: RefCell<Option<(String, Cell)>>,
    own_menu: RefCell<Option<cell::menu::OpenMenu>>,
    picture_cover: mask::PictureCover,
}

impl GridTools {
    pub fn new(registry: Rc<Registry>, watch: Rc<Watch>) -> Self {
        registry.backends.watch.get_or_init(|| Rc::downgrade(&watch));
        let (view_history, analyses, own_editor, own_menu, picture_cover) = Default::default();
        Self { registry, watch, view_history, analyses, own_editor, own_menu, picture_cover }
    }

    pub async fn handle(&self, request: VtableCall, call: &CallContext, reply: &Reply) -> Result<Json> {
        let tables = PageTables::for_call(&self.registry, call.transfer.as_ref(), reply);
        match request {
            VtableCall::Meta(args) => meta::handle(&args, tables, &self.registry, call, reply).await,
            VtableCall::ReadCells(args) => read_cells::handle(&args, &tables, reply),
            VtableCall::Query(args) => query::handle(&args, &tables, reply),
            VtableCall::Find(args) => find::handle(&args, &tables, reply),
            VtableCall::View(args) => view::handle(&args, &tables, self, call, reply).await,
            VtableCall::Collect(args) => collect::handle(&args, &self.registry, call, reply).await,
            VtableCall::Edit(args) => {
                edit::handle(&args, &tables, self.finder(), &self.watch, call, reply).await
            }
            VtableCall::Export(args) => export::handle(&args, &tables, call, reply),
        }
    }

    /// `find` gives the element that a screenshot names, if it names one.
    pub async fn handle_cell(
        &self,
        request: CellCall,
        find: impl FnOnce(&Screenshot) -> Result<Option<Element>>,
        call: &CallContext,
        reply: &Reply,
    ) -> Result<Json> {
        let tables = PageTables::for_call(&self.registry, None, reply);
        match request {
            CellCall::DropFiles(args) => drop_files::handle(&args, &tables, self, call, reply).await,
            CellCall::Screenshot(args) => screenshot::handle(&args, &tables, find(&args)?, call, reply).await,
            CellCall::CellInfo(args) => info::handle(&args, &tables, reply),
            CellCall::Analysis(args) => analysis::handle(&args, &tables, self, reply),
            CellCall::CellClick(args) => click::handle(&args, &tables, self, call, reply).await,
            CellCall::CellType(args) => typing::handle(&args, &tables, self, call, reply).await,
        }
    }

    /// What lets an edit from before a reload find its table.
    pub fn finder(&self) -> FindTables {
        finder(&self.registry)
    }

    pub fn handle_reflect(&self, ReflectCall::Methods(args): ReflectCall, reply: &Reply) -> Result<Json> {
        methods::handle(&args, &self.registry.list(), reply)
    }

    /// What the user is shown of a call, other than an edit, which asks for itself.
    pub fn proposal(&self, request: &Call) -> Result<Proposal> {
        use proposal::{of_cell, of_table};
        match request {
            Call::Cell(CellCall::CellClick(args)) => of_cell(self, &CellName::of(&args.cell), None),
            Call::Cell(CellCall::CellType(args)) => {
                of_cell(self, &CellName::of(&args.cell), Some(&args.text))
            }
            Call::Cell(CellCall::DropFiles(args)) => of_cell(self, &CellName::of(&args.cell), None),
            Call::Vtable(VtableCall::View(View { table, field, .. })) => {
                of_table(self, table.as_deref(), field.as_deref())
            }
            Call::Vtable(VtableCall::Collect(Collect { table, .. })) => {
                of_table(self, table.as_deref(), None)
            }
            _ => Ok(Proposal::default()),
        }
    }

    pub fn proposal_at(&self, analysis_id: &str, point: Point) -> Result<Proposal> {
        proposal::of_point(self, analysis_id, point)
    }

    /// How a replay would name the call's target.
    pub fn replay_remark(&self, request: &Call) -> Option<Remark> {
        use replay_name::{of_cell, of_view};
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
        replay_name::of_point(self, analysis_id, point)
    }

    pub fn recheck_point(&self, analysis_id: &str, point: Point) -> Result<()> {
        analysis::recheck_point(self, analysis_id, point)
    }

    pub fn table_lines(&self, is_listed: &dyn Fn(&Element) -> bool) -> Vec<String> {
        meta::table_lines(&PageTables::new(&self.registry), is_listed)
    }

    /// The name and the element of each grid that is no plain HTML.
    pub fn surfaces(&self) -> Vec<(String, Element)> {
        let listing = self.registry.list();
        listing.of_libraries().map(|bound| (bound.name.clone(), bound.grid.surface().clone())).collect()
    }

    pub fn outlines(&self) -> Vec<Outline> {
        outline::of_visible(&PageTables::new(&self.registry))
    }

    /// The page's SQL catalog as it is now, with no files.
    pub fn catalog(&self) -> Catalog {
        PageTables::new(&self.registry).catalog
    }

    pub async fn cover_for_picture(&self, is_starting: bool) -> Result<()> {
        if is_starting {
            self.picture_cover.start(&self.registry).await
        } else {
            self.picture_cover.end(&self.registry)
        }
    }
}
