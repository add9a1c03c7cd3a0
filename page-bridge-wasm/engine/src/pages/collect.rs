//! Gathers all the rows of a table into a snapshot: by the page's own `fetchPage`, by turning the app's pages, or by
//! scrolling until it loads no more.

use std::rc::Rc;

use vtable_tools::wire::Step;
use vtable_tools::{Code, Result};

use super::{Snapshot, Walk};
use crate::backend::Fetched;
use crate::grid::{Aspect, Extent, Record, Subset};
use crate::run::Run;
use crate::settle::Settling;
use crate::table::{FindTables, Table, TableRef};

/// Rows that moved during one pass are usually at rest by the next.
const PASSES: usize = 2;
/// How long an app that was scrolled to its end has to start on more rows.
const MORE_ROWS_WITHIN_MS: f64 = 1500.0;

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
        pass = Pass::new(&table, max_rows, &now)?;
    }
    notes.extend(walk.go_back().await);
    if walk.has_moved()
        && notes.is_empty()
        && let Ok(shown) = walk.table()
    {
        pass.compare(&shown, walk.home);
    }
    let Pass { mut snapshot, total, has_moved, stop, .. } = pass;
    let (rows, name) = (snapshot.row_count(), &table.name);
    let doubt = stop.or_else(|| match total {
        _ if has_moved => Some("Rows moved between the pages meanwhile, so some may be missing or out of date. Collect again, or sort by a field that does not change.".into()),
        Some(total) if total > rows => Some(format!("The app counts {total} rows, but gave only {rows}.")),
        _ => None,
    });
    if doubt.is_some() {
        snapshot.extent = Extent::Part { total: total.filter(|total| *total > rows) };
    }
    if !snapshot.has_key() && table.position().is_some() {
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
        let wanted = self.snapshot.row_count() + records.len();
        let repeated = self.snapshot.add(table, records, page, self.max_rows)?;
        self.has_moved |= repeated > 0 || self.total.zip(total).is_some_and(|(before, now)| before != now);
        self.total = total.or(self.total);
        let is_full = self.snapshot.row_count() >= self.max_rows;
        if is_full && (wanted - repeated > self.max_rows || self.total != Some(self.max_rows)) {
            self.stop = Some(format!(
                "It stopped at max_rows, {}. Raise that, or narrow the app's own filter.",
                self.max_rows
            ));
        }
        Ok(!is_full)
    }

    /// A row that left an earlier page shifts the later ones, though another's coming may keep the total the same.
    fn compare(&mut self, shown: &Table, page: Option<usize>) {
        let was_there = |record: &Record| {
            self.snapshot.row_of(shown, record).is_some_and(|row| self.snapshot.page_of_row(row) == page)
        };
        self.has_moved |=
            self.stop.is_none() && self.snapshot.has_key() && !loaded(shown).iter().all(was_there);
    }

    async fn run(&mut self, walk: &mut Walk<'_>, find: &FindTables, run: &Run<'_>) -> Result<()> {
        let table = walk.table()?;
        if self.fetch_pages(&table, walk, run).await? {
            return Ok(());
        }
        if table.position().is_none() {
            return self.scroll(table, walk, find, run).await;
        }
        for page in 1.. {
            if !walk.turn_to(page).await? {
                break;
            }
            let table = walk.table()?;
            if !self.add(&table, loaded(&table), Some(page), total_of(&table))? {
                break;
            }
        }
        Ok(())
    }

    /// Returns false if the page gave no function for it.
    async fn fetch_pages(&mut self, table: &Table, walk: &Walk<'_>, run: &Run<'_>) -> Result<bool> {
        for page in 1.. {
            walk.may_continue()?;
            let Some(fetching) = table.backend().and_then(|backend| backend.fetch(page)) else {
                return Ok(false);
            };
            run.caller
                .progress(Step::Paging { page, pages: table.position().and_then(|position| position.pages) });
            let mut fetched = None;
            run.caller.wait(Box::pin(async { fetching.await.map(|page| fetched = Some(page)) })).await?;
            let Some(Fetched { records, total }) = fetched.filter(|fetched| !fetched.records.is_empty())
            else {
                break;
            };
            let before = self.snapshot.row_count();
            let has_room = self.add(table, records, Some(page), total)?;
            let rows = self.snapshot.row_count();
            if !has_room || rows == before || total.is_some_and(|total| rows >= total) {
                break;
            }
        }
        Ok(true)
    }

    /// For an app that adds rows to those that it has. The grid then holds them all, and the user's place is put back.
    async fn scroll(
        &mut self,
        mut table: Rc<Table>,
        walk: &Walk<'_>,
        find: &FindTables,
        run: &Run<'_>,
    ) -> Result<()> {
        let place = table
            .grid
            .view()
            .and_then(|view| view.settings().into_iter().find(|own| own.aspect == Aspect::Scroll));
        let mut ending = Ok(true);
        for page in 1.. {
            if table.partial().is_none() || table.records.count() >= self.max_rows || ending != Ok(true) {
                break;
            }
            ending = load_more(&table, walk, find, run, page).await;
            table = walk.table()?;
        }
        place.map_or(Ok(()), |place| table.view()?.restore(&place))?;
        self.add(&table, loaded(&table), None, total_of(&table))?;
        match table.partial() {
            None if self.snapshot.row_count() == table.records.count() => self.stop = None,
            Some(_) if self.stop.is_none() => {
                self.stop = Some("No pager was found, and scrolling to the end loads no more. If the app has a button for more rows, press it and collect again.".into());
            }
            _ => {}
        }
        ending.map(drop)
    }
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
