//! Turns an app's pages as its user would, and afterwards back to the user's own.

use std::cell::Cell;
use std::rc::Rc;

use vtable_tools::limits::{PAGE_TURN_TIME, PAGING_TIME};
use vtable_tools::wire::Step;
use vtable_tools::{Code, Result};

use crate::Clock;
use crate::backend::Position;
use crate::edit::{Contents, TableChange, UsersView, contents};
use crate::grid::{Aspect, Setting};
use crate::run::Run;
use crate::settle::Settling;
use crate::table::{FindTables, Identity, Table, TableRef};

/// Where the number of pages is not known, an app that stays this long without a word has no more.
const NO_MORE_AFTER_MS: f64 = 1000.0;
/// Rows that have moved may come again on the next page. They are taken for that this long after the turn.
const SAME_ROWS_AFTER_MS: f64 = 3000.0;
/// A scroll is told to the app in one frame, drawn in the next, and may be corrected for the rows' heights in a third.
const FRAMES_TO_REDRAW: usize = 4;

thread_local!(static IS_WALKING: Cell<bool> = const { Cell::new(false) });

pub struct Walk<'a> {
    find: FindTables,
    table: TableRef,
    run: &'a Run<'a>,
    /// The user's page, and the one that is shown. None while that is not known.
    pub home: Option<usize>,
    at: Option<usize>,
    has_moved: bool,
    /// The table as the user had it, with their filter and ticks, and their place in it.
    start: Option<(Rc<Table>, UsersView, Option<Setting>)>,
    /// How far the user had scrolled a grid that has only the rows that it draws.
    offset: Option<f64>,
    clock: Clock,
    deadline: f64,
}

/// Tells one page's rows from another's.
fn fingerprint(table: &Table) -> Result<Vec<Contents>> {
    let ends = [0, table.records.rows().saturating_sub(1)].into_iter().filter(|row| table.records.has(*row));
    ends.map(|row| contents(table, &table.records.get(row))).collect()
}

impl<'a> Walk<'a> {
    pub fn begin(find: FindTables, table: TableRef, run: &'a Run<'a>) -> Result<Self> {
        let live = table.find(&*find())?;
        check_nobody_is_typing(&live)?;
        let place = live
            .grid
            .view()
            .and_then(|view| view.settings().into_iter().find(|own| own.aspect == Aspect::Scroll));
        let start = Some((live.clone(), UsersView::of(&live, &TableChange::default())?, place));
        if IS_WALKING.replace(true) {
            return Err(
                Code::Busy.error("Another call is going through a table's pages. Nothing was changed.")
            );
        }
        let collected = || live.backend()?.snapshot(&live)?.page_shown(&live);
        let page_of =
            |position: Position| position.page.or_else(|| collected().filter(|_| !position.only_steps));
        let (home, clock) = (live.position().and_then(page_of), live.environment.clock);
        let deadline = clock() + PAGING_TIME.as_millis() as f64;
        let offset = live.grid.row_window().map(|window| window.offset());
        Ok(Self { find, table, run, home, at: home, has_moved: false, start, offset, clock, deadline })
    }

    /// As it is now. An app may make its grid anew for each page.
    pub fn table(&self) -> Result<Rc<Table>> {
        self.table.find(&*(self.find)())
    }

    pub fn now(&self) -> f64 {
        (self.clock)()
    }

    /// Refuses once the time is up, or the caller has gone.
    pub fn may_continue(&self) -> Result<()> {
        if (self.clock)() > self.deadline {
            let seconds = PAGING_TIME.as_secs();
            return Err(Code::Timeout.error(format!(
                "Going through the pages may take {seconds} s, and took longer. Nothing was changed."
            )));
        }
        self.run.caller.may_continue()
    }

    /// Returns false if there is no such page.
    pub async fn turn_to(&mut self, page: usize) -> Result<bool> {
        self.count_back().await?;
        self.go(page, true).await
    }

    /// With a pager of two arrows, only the way back to the first page tells which one the user had.
    async fn count_back(&mut self) -> Result<()> {
        let mut turns = 0;
        while self.at.is_none() {
            let table = self.table()?;
            let Some(position) = table.position().filter(|position| position.only_steps) else { break };
            if let Some(page) = position.page {
                (self.at, self.home) = (Some(page), Some(page + turns));
                break;
            }
            self.may_continue()?;
            check_nobody_is_typing(&table)?;
            let has_turned = self.step(table, Some(2), 1, position).await;
            (self.at, turns) = (None, turns + 1);
            if !has_turned? {
                break;
            }
        }
        Ok(())
    }

    async fn go(&mut self, page: usize, may_be_stopped: bool) -> Result<bool> {
        let mut nearest = usize::MAX;
        loop {
            let table = self.table()?;
            let position =
                table.position().unwrap_or(Position { page: Some(1), pages: Some(1), ..Position::default() });
            self.at = position.page.or(self.at);
            if self.at == Some(page)
                || position.pages.is_some_and(|pages| page > pages && !position.may_have_more)
            {
                return Ok(self.at == Some(page));
            }
            let distance = self.at.map_or(usize::MAX - 1, |at| at.abs_diff(page));
            if distance >= std::mem::replace(&mut nearest, distance) {
                return Err(Code::Conflict.error(format!(
                    "Someone else is turning the pages of {}. Nothing was changed.",
                    table.name
                )));
            }
            if may_be_stopped {
                self.may_continue()?;
            }
            check_nobody_is_typing(&table)?;
            if !self.step(table, self.at, page, position).await? {
                return Ok(false);
            }
        }
    }

    /// Returns false if the app had no further rows to show.
    async fn step(
        &mut self,
        table: Rc<Table>,
        at: Option<usize>,
        page: usize,
        from: Position,
    ) -> Result<bool> {
        let (before, mut settling) =
            (fingerprint(&table)?, Settling::begin((self.find)().observe()?, Vec::new()));
        let Some(next) =
            table.backend().map(|backend| backend.step_towards(&table, at, page)).transpose()?.flatten()
        else {
            return Ok(false);
        };
        self.has_moved = true;
        let start = settling.now();
        loop {
            self.run.caller.progress(Step::Paging { page: next, pages: from.pages });
            let (is_settled, waited) = (settling.advance(true).await, settling.now() - start);
            if is_settled && let Ok(now) = self.table() {
                let (rows, shown) = (fingerprint(&now)?, now.position().and_then(|position| position.page));
                let has_loaded_same = shown.is_some()
                    && settling.has_good_read()
                    && !settling.has_failed_read()
                    && waited > SAME_ROWS_AFTER_MS;
                let has_turned = !rows.is_empty()
                    && (rows != before || has_loaded_same)
                    && shown.is_none_or(|shown| shown == next);
                if settling.has_failed_read() && !has_turned {
                    return Err(Code::PageError.error(format!(
                        "The app's request for page {next} of {} failed. Nothing was changed.",
                        now.name
                    )));
                }
                let has_no_more = from.pages.is_none() && waited > NO_MORE_AFTER_MS;
                if has_turned || has_no_more {
                    // Where it was not known, the page that was asked for may be the one that was shown.
                    let is_there = has_turned || (self.at.is_none() && !rows.is_empty());
                    self.at = if is_there || rows.is_empty() { Some(next) } else { self.at };
                    return Ok(is_there);
                }
            }
            if waited > PAGE_TURN_TIME.as_millis() as f64 {
                let seconds = PAGE_TURN_TIME.as_secs();
                return Err(Code::Timeout.error(format!(
                    "The app did not show page {next} of {} within {seconds} s. Nothing was changed.",
                    self.table.name
                )));
            }
        }
    }

    /// Even for a caller that has gone. Returns a note if the user's page is not back as it was.
    pub async fn go_back(&mut self) -> Option<String> {
        let is_back = match self.home {
            Some(home) if self.has_moved => self.go(home, false).await.unwrap_or(false),
            _ => false,
        };
        if is_back || !self.has_moved {
            self.scroll_back().await.ok();
        }
        if is_back || !self.has_moved { self.restore_view().unwrap_or_default() } else { self.stay() }
    }

    /// The next call must find the user's rows drawn again.
    async fn scroll_back(&self) -> Result<()> {
        let Some(offset) = self.offset else { return Ok(()) };
        let observation = (self.find)().observe()?;
        for _ in 0..FRAMES_TO_REDRAW {
            self.table()?.grid.row_window().inspect(|window| window.scroll_to(offset));
            observation.next_frame(true).await;
        }
        Ok(())
    }

    /// Returns a note if the app has wiped something of it on the way.
    fn restore_view(&mut self) -> Result<Option<String>> {
        let Some((before, view, place)) = self.start.take() else { return Ok(None) };
        let now = self.table()?;
        let note = view.restore(&before, &now, &Rc::new(Identity::of(&before, &[])?))?;
        place.map_or(Ok(()), |place| now.view()?.restore(&place)).map(|()| note)
    }

    /// Returns a note if the user's page is not the one that is shown.
    pub fn stay(&self) -> Option<String> {
        let page = |page: Option<usize>| page.map_or("another page".into(), |page| format!("page {page}"));
        (self.has_moved && (self.home.is_none() || self.at != self.home)).then(|| {
            format!("{} was left on {}; the user had {}.", self.table.name, page(self.at), page(self.home))
        })
    }
}

impl Drop for Walk<'_> {
    fn drop(&mut self) {
        IS_WALKING.set(false);
    }
}

fn check_nobody_is_typing(table: &Table) -> Result<()> {
    match table.grid.layout().and_then(|layout| layout.typing_in()) {
        Some(_) => Err(Code::Busy.error(format!(
            "The user is typing in {}, and their text could end up in another record. Nothing was changed; try again when they are done.",
            table.name
        ))),
        None => Ok(()),
    }
}
