//! Gathers all the rows of a table into a snapshot: by the page's own `fetchPage`, by turning the app's pages, or by
//! scrolling until it loads no more.

use std::collections::HashSet;
use std::rc::Rc;

use vtable_tools::wire::Step;
use vtable_tools::{Code, Result};

use super::snapshot::Repeat;
use super::sweep::Sweep;
use super::{Snapshot, Walk};
use crate::backend::Fetched;
use crate::grid::{Extent, Record, Subset};
use crate::run::Run;
use crate::settle::Settling;
use crate::table::{FindTables, Table, TableRef};

/// Rows that moved during one pass are usually at rest by the next.
const PASSES: usize = 2;
/// How long a pass goes on to look at its pages again.
const RECHECK_MS: f64 = 4000.0;
/// How long an app that was scrolled to its end has to start on more rows.
const MORE_ROWS_WITHIN_MS: f64 = 1500.0;
const NO_WAY_ON: &str = "No pager was found, and scrolling to the end loads no more. If the app has a button for more rows, press it and collect again.";
const NO_PAGER: &str = "No pager was found that the bridge can work. Turn the pages or load more rows with ui_interact, and query or export what comes.";

pub struct Collected {
    pub snapshot: Snapshot,
    pub total: Option<usize>,
    pub is_complete: bool,
    pub notes: Vec<String>,
}

/// One go through the table.
struct Pass {
    snapshot: Snapshot,
    max_rows: usize,
    /// The latest that the app gave.
    total: Option<usize>,
    /// A row came twice, the total changed, or a page was not the same at a second look.
    has_moved: bool,
    /// The rows that came twice, and those that did so in the pass before. One that does in both has not moved.
    repeats: HashSet<Repeat>,
    twins: HashSet<Repeat>,
    /// Every page has had that second look.
    is_rechecked: bool,
    /// It read the rows as they were drawn, a screen at a time.
    has_swept: bool,
    /// Why it ended before the last row.
    stop: Option<String>,
}

pub async fn collect(
    table: Rc<Table>,
    find: FindTables,
    max_rows: usize,
    now: String,
    run: &Run<'_>,
) -> Result<Collected> {
    if table.grid.kind().is_pivot() || table.snapshot().is_some() {
        return Err(Code::Unsupported.error(format!("{} has no further rows to collect.", table.name)));
    }
    let (mut walk, mut notes) = (Walk::begin(find.clone(), TableRef::of(&table), run)?, Vec::new());
    let mut pass = Pass::new(&table, max_rows, &now)?;
    for number in 1..=PASSES {
        if let Err(error) = pass.run(&mut walk, &find, run).await {
            pass.stop = Some(error.message.replace(" Nothing was changed.", ""));
            if pass.snapshot.row_count() == 0 || run.caller.may_continue().is_err() {
                let note = walk.go_back().await.unwrap_or_default();
                return Err(error.code.error(format!("{} {note}", error.message).trim_end()));
            }
        }
        walk.home = walk.home.or_else(|| pass.snapshot.page_shown(&table));
        if !pass.has_moved || pass.stop.is_some() || number == PASSES {
            break;
        }
        pass = Pass { twins: pass.repeats, ..Pass::new(&table, max_rows, &now)? };
    }
    notes.extend(walk.go_back().await);
    let Pass { mut snapshot, total, has_moved, is_rechecked, has_swept, stop, .. } = pass;
    snapshot.type_by_all_rows();
    let (rows, name) = (snapshot.row_count(), &table.name);
    let doubt = stop.or_else(|| match total {
        _ if has_moved => Some("Rows moved between the pages meanwhile, so some may be missing or out of date. Collect again, or sort by a field that does not change.".into()),
        Some(total) if total > rows => Some(format!("The app counts {total} rows, but gave only {rows}.")),
        _ => None,
    });
    if doubt.is_some() {
        snapshot.extent = Extent::Part { total: total.filter(|total| *total > rows) };
    }
    if doubt.is_none() && !is_rechecked {
        notes.push("No row came twice and the total held, but not every page was read a second time: a row may be missed if others deleted and added rows meanwhile.".into());
    }
    if has_swept {
        notes.push(
            "It was read a screen at a time, so it lacks what changed meanwhile in rows already passed."
                .into(),
        );
    } else if !snapshot.has_key() && table.position().is_some() {
        notes.push(format!(
            "{name} has no key, so rows that moved between pages would not have been noticed."
        ));
    }
    Ok(Collected {
        snapshot,
        total,
        is_complete: doubt.is_none(),
        notes: doubt.into_iter().chain(notes).collect(),
    })
}

fn total_of(table: &Table) -> Option<usize> {
    match table.extent() {
        Extent::Part { total } => total,
        Extent::Whole => None,
    }
}

fn loaded(table: &Table) -> Vec<Record> {
    let rows: Vec<_> = (0..table.records.rows()).filter(|row| table.records.has(*row)).collect();
    Subset::Rows(&table.records, &rows).to_vec()
}

impl Pass {
    fn new(table: &Table, max_rows: usize, now: &str) -> Result<Self> {
        Ok(Self {
            snapshot: Snapshot::new(table, now.into())?,
            max_rows,
            total: None,
            has_moved: false,
            repeats: HashSet::new(),
            twins: HashSet::new(),
            is_rechecked: true,
            has_swept: false,
            stop: None,
        })
    }

    /// Returns whether there is room for more.
    fn add(
        &mut self,
        table: &Table,
        records: Vec<Record>,
        page: Option<usize>,
        total: Option<usize>,
    ) -> Result<bool> {
        let (given, wanted) = (records.len(), self.snapshot.row_count() + records.len());
        let repeats = self.snapshot.add(table, records, page, &self.twins, self.max_rows)?;
        let repeated = repeats.len();
        // A whole page of them is the same page again.
        self.repeats.extend(repeats.into_iter().filter(|_| repeated < given));
        self.has_moved |= repeated > 0 || self.total.zip(total).is_some_and(|(before, now)| before != now);
        self.total = total.or(self.total);
        Ok(self.has_room(wanted - repeated))
    }

    /// `wanted` is how many rows it would have by now with no limit.
    fn has_room(&mut self, wanted: usize) -> bool {
        let is_full = self.snapshot.row_count() >= self.max_rows;
        if is_full && (wanted > self.max_rows || self.total != Some(self.max_rows)) {
            self.stop = Some(format!(
                "It stopped at max_rows, {}. Raise that, or narrow the app's own filter.",
                self.max_rows
            ));
        }
        !is_full
    }

    async fn run(&mut self, walk: &mut Walk<'_>, find: &FindTables, run: &Run<'_>) -> Result<()> {
        let table = walk.table()?;
        let can_fetch = table.backend().is_some_and(|backend| backend.fetch(1).is_some());
        if !can_fetch && table.position().is_none() {
            return self.scroll(table, walk, find, run).await;
        }
        let mut last = 0;
        while let Some((table, Fetched { records, total })) = read_page(last + 1, walk, run).await? {
            let before = self.snapshot.row_count();
            last += 1;
            let has_room =
                if !can_fetch && table.records.extent != Extent::Whole && table.grid.row_window().is_some() {
                    self.sweep(Some(last), walk, find, run).await?
                } else {
                    self.add(&table, records, Some(last), total)?
                };
            let rows = self.snapshot.row_count();
            if !has_room || rows == before || (can_fetch && total.is_some_and(|total| rows >= total)) {
                break;
            }
        }
        if last == 0 && table.records.count() > 0 && !can_fetch {
            return Err(Code::Unsupported
                .error(format!("The pager of {} does not lead to its first page.", table.name)));
        }
        if self.stop.is_none() && self.snapshot.has_key() && !self.has_swept {
            self.recheck(last, walk, run).await
        } else {
            Ok(())
        }
    }

    /// A row that left a page that was read shifts an unread one into it, though another's coming may keep the total.
    async fn recheck(&mut self, last: usize, walk: &mut Walk<'_>, run: &Run<'_>) -> Result<()> {
        let end = walk.now() + RECHECK_MS;
        for page in (1..last).rev() {
            self.is_rechecked = walk.now() < end;
            if self.has_moved || !self.is_rechecked {
                break;
            }
            let Some((table, Fetched { records, .. })) = read_page(page, walk, run).await? else { continue };
            self.has_moved = !records.iter().all(|record| self.snapshot.had_on_page(&table, record, page));
        }
        Ok(())
    }

    /// Adds all rows of the page that is shown. Returns whether there is room for more.
    async fn sweep(
        &mut self,
        page: Option<usize>,
        walk: &Walk<'_>,
        find: &FindTables,
        run: &Run<'_>,
    ) -> Result<bool> {
        self.has_swept = true;
        let mut sweep = Sweep::begin(walk, find, run)?;
        while let Some((table, records)) = sweep.next().await? {
            let wanted = self.snapshot.row_count() + records.len();
            self.snapshot.append(&table, records, page, self.max_rows)?;
            self.total = total_of(&table).or(self.total);
            if wanted > self.max_rows {
                return Ok(self.has_room(wanted));
            }
        }
        Ok(true)
    }

    /// For an app that adds rows to those that it has. The grid then holds them all.
    async fn scroll(
        &mut self,
        mut table: Rc<Table>,
        walk: &Walk<'_>,
        find: &FindTables,
        run: &Run<'_>,
    ) -> Result<()> {
        if table.grid.row_window().is_some() && table.partial().is_some() {
            if self.sweep(None, walk, find, run).await? {
                let table = walk.table()?;
                // The app's server may have more than the grid has been given.
                if let Some(Extent::Part { total }) = table.backend().map(|backend| backend.extent(&table)) {
                    self.total = self.total.or(total);
                    self.stop = self
                        .total
                        .is_none_or(|all| all > self.snapshot.row_count())
                        .then(|| NO_WAY_ON.into());
                }
            }
            return Ok(());
        }
        let mut ending = Ok(table.grid.view().is_some());
        for page in 1.. {
            if table.partial().is_none() || table.records.count() >= self.max_rows || ending != Ok(true) {
                break;
            }
            ending = load_more(&table, walk, find, run, page).await;
            table = walk.table()?;
        }
        self.add(&table, loaded(&table), None, total_of(&table))?;
        match table.partial() {
            None if self.snapshot.row_count() == table.records.count() => self.stop = None,
            Some(_) if self.stop.is_none() => {
                self.stop = Some(if table.grid.view().is_some() { NO_WAY_ON } else { NO_PAGER }.into());
            }
            _ => {}
        }
        ending.map(drop)
    }
}

/// By the page's own function, or else by turning to it. None if there is no such page.
async fn read_page(page: usize, walk: &mut Walk<'_>, run: &Run<'_>) -> Result<Option<(Rc<Table>, Fetched)>> {
    let (table, mut fetched) = (walk.table()?, None);
    let Some(fetching) = table.backend().and_then(|backend| backend.fetch(page)) else {
        let shown = walk.turn_to(page).await?.then(|| walk.table()).transpose()?;
        return Ok(
            shown.map(|table| (table.clone(), Fetched { records: loaded(&table), total: total_of(&table) }))
        );
    };
    walk.may_continue()?;
    run.caller.progress(Step::Paging { page, pages: table.position().and_then(|position| position.pages) });
    run.caller.wait(Box::pin(async { fetching.await.map(|page| fetched = Some(page)) })).await?;
    Ok(fetched.filter(|fetched| !fetched.records.is_empty()).map(|fetched| (table.clone(), fetched)))
}

/// Scrolls to the first row that is not loaded. Returns whether more came.
async fn load_more(
    table: &Table,
    walk: &Walk<'_>,
    find: &FindTables,
    run: &Run<'_>,
    page: usize,
) -> Result<bool> {
    walk.may_continue()?;
    let (view, mut settling) = (table.view()?, Settling::begin(find().observe()?, Vec::new()));
    let dimensions = view.dimensions();
    let gap = table.records.present.iter().position(|present| !present).unwrap_or(table.records.rows());
    let last = dimensions.orient((dimensions.cols, dimensions.rows)).1.saturating_sub(1);
    let (col, row) = dimensions.orient((None, Some(last.min(dimensions.body_start + gap))));
    view.scroll_to(col, row)?;
    let start = settling.now();
    loop {
        run.caller.progress(Step::Paging { page, pages: None });
        let is_settled = settling.advance(true).await;
        if is_settled && walk.table()?.records.count() > table.records.count() {
            return Ok(true);
        }
        if is_settled && settling.now() - start > MORE_ROWS_WITHIN_MS {
            return Ok(false);
        }
        walk.may_continue()?;
    }
}
