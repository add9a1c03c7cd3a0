//! What stands behind one of the page's grids, as its pager, its requests and its `sources` show it.

mod evidence;
mod source;

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

use bridge_engine::Task;
use bridge_engine::backend::{Backend, Fetched, Position};
use bridge_engine::grid::{Extent, GridStructure};
use bridge_engine::pages::Snapshot;
use bridge_engine::table::Table;
use bridge_page::js::Js;
use bridge_page::mask;
use bridge_page::recovery::persistent;
use bridge_page::watch::Watch;
use evidence::Evidence;
use source::Source;
use vtable_tools::{Code, Result};

use crate::listing::{Bound, Listing};

/// What is kept between calls of the tables that the page holds in part.
#[derive(Default)]
pub struct Backends {
    pub watch: OnceCell<Weak<Watch>>,
    collected: RefCell<Vec<Collected>>,
}

#[derive(Clone)]
pub struct Collected {
    pub snapshot: Rc<Snapshot>,
    /// Those of the live table.
    pub names: Vec<String>,
    /// The size of the mask when it was made. It may hold what has been masked since.
    mask: usize,
}

impl Backends {
    pub fn watch(&self) -> Result<Rc<Watch>> {
        self.watch
            .get()
            .and_then(Weak::upgrade)
            .ok_or_else(|| Code::TabGone.error("The page has detached the bridge."))
    }

    pub fn collected(&self) -> Vec<Collected> {
        self.collected.borrow_mut().retain(|collected| collected.mask == mask::of_page().size());
        self.collected.borrow().clone()
    }

    /// It replaces the table's last, also if the app has made the grid anew since.
    pub fn keep(&self, snapshot: Rc<Snapshot>, table: &Table, bound: &Bound, listing: &Listing) {
        let mut all = self.collected.borrow_mut();
        all.retain(|old| !is_of(&old.snapshot, table, listing));
        all.push(Collected {
            snapshot,
            names: bound.names().cloned().collect(),
            mask: mask::of_page().size(),
        });
    }
}

fn is_of(snapshot: &Snapshot, table: &Table, listing: &Listing) -> bool {
    let name = &snapshot.source.name;
    *name == table.name
        || (listing.grids.iter().all(|bound| bound.name != *name) && snapshot.source.fits(table))
}

pub struct PageBackend {
    backends: Rc<Backends>,
    listing: Rc<Listing>,
    bound: Bound,
    source: Source,
}

impl PageBackend {
    pub fn new(backends: &Rc<Backends>, listing: &Rc<Listing>, bound: &Bound, functions: Js) -> Self {
        let source = Source { functions, grid: bound.grid.clone(), backends: backends.clone() };
        Self { backends: backends.clone(), listing: listing.clone(), bound: bound.clone(), source }
    }

    fn evidence<'a>(&'a self, table: &'a Table) -> Option<Evidence<'a>> {
        let watch = self.backends.watch().ok()?;
        let monitor = watch.monitor().ok()?;
        Some(Evidence {
            table,
            bound: &self.bound,
            listing: &self.listing,
            profile: watch.profile(),
            traffic: monitor.traffic.clone(),
        })
    }

    fn saving_tables() -> Js {
        Js::of(persistent::weak_map("savingTables"))
    }
}

impl Backend for PageBackend {
    fn extent(&self, table: &Table) -> Extent {
        let seen = self.evidence(table).and_then(|evidence| evidence.extent());
        let collected = || {
            self.snapshot(table)
                .filter(|snapshot| snapshot.is_complete())
                .map(|snapshot| snapshot.row_count())
        };
        let declared = || self.source.has_pages().then(|| Extent::Part { total: collected() });
        seen.or_else(declared).unwrap_or(Extent::Whole)
    }

    fn has_server(&self, table: &Table) -> bool {
        let has_saved =
            Self::saving_tables().call("has", (self.bound.grid.instance(),)).is_ok_and(|has| has.is_truthy());
        has_saved
            || self.source.functions.is_object()
            || self.extent(table) != Extent::Whole
            || self
                .evidence(table)
                .and_then(|evidence| evidence.reply())
                .is_some_and(|reply| !reply.is_from_file())
    }

    fn note_save(&self) {
        Self::saving_tables().call("set", (self.bound.grid.instance(), true)).ok();
    }

    fn structure(&self) -> Option<&dyn GridStructure> {
        (self.source.has("insert") || self.source.has("remove")).then_some(&self.source)
    }

    fn position(&self, table: &Table) -> Option<Position> {
        if let Some(position) = self.bound.grid.server_position() {
            return Some(position);
        }
        if let Some(pager) = self.evidence(table).and_then(|evidence| evidence.pager()) {
            let can_jump = self.source.has("goTo");
            return Some(Position {
                page: pager.page.or_else(|| self.source.page()),
                pages: Some(pager.last).filter(|_| !(pager.may_have_more && can_jump)),
                may_have_more: pager.may_have_more,
                only_steps: pager.has_only_arrows() && !can_jump,
            });
        }
        self.source.has("goTo").then(|| Position { page: self.source.page(), ..Position::default() })
    }

    fn step_towards(&self, table: &Table, from: Option<usize>, page: usize) -> Result<Option<usize>> {
        if self.source.has("goTo") {
            return self.source.go_to(page).map(|()| Some(page));
        }
        if self.bound.grid.server_position().is_some() {
            let loading = self.bound.grid.load_server_page(page)?;
            return self.source.track("turnTo", None, loading).map(|()| Some(page));
        }
        self.evidence(table)
            .and_then(|evidence| evidence.pager())
            .map_or(Ok(None), |pager| pager.step_towards(from, page))
    }

    fn fetch(&self, page: usize) -> Option<Task<'_, Result<Fetched>>> {
        self.source.fetcher().map(|fetcher| Box::pin(self.source.fetch(fetcher, page)) as _)
    }

    fn snapshot(&self, table: &Table) -> Option<Rc<Snapshot>> {
        let mut snapshots = self.backends.collected().into_iter().map(|collected| collected.snapshot);
        snapshots.find(|snapshot| is_of(snapshot, table, &self.listing))
    }
}
