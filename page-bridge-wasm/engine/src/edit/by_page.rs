//! Makes a [`Patch`]: on the page that is shown if that has all the records, and else page by page.

use std::collections::BTreeSet;
use std::rc::Rc;

use vtable_tools::{Code, Error, Result};

use super::Edit;
use super::change::{TableChange, Transaction};
use super::check::{cell_conflicts, first_difference};
use super::identity::{self, CONFLICT_ADVICE, RecordRef, conflict};
use super::patch::{KeyedChange, PagePatch, Patch, RecordPatch};
use crate::Task;
use crate::history::{Change, Outcome, Refusal, Report, SAMPLE};
use crate::pages::Walk;
use crate::run::Run;
use crate::table::{FindTables, TableRef};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The values are new, so the app's validators are asked.
    Edit,
    /// They were in the cells before.
    Revert,
}

struct Job<'a> {
    find: FindTables,
    purpose: Purpose,
    run: &'a Run<'a>,
    todo: Patch,
    done: Patch,
    /// What was tried and not made.
    lost: Patch,
    report: Report,
    /// The last page's, if the app has not finished with it: what it may keep, and the final word.
    unsettled: Option<(Patch, Task<'static, Outcome>)>,
    /// The page that is shown has changes that the app has not sent, and a page turn could lose them.
    has_drafts: bool,
}

/// A record of the patch in the grid as it is now.
struct Found {
    /// Where it is in [`Job::todo`].
    page: usize,
    record: RecordPatch,
    change: TableChange,
}

pub async fn apply(patch: Patch, find: FindTables, purpose: Purpose, run: &Run<'_>) -> Result<Outcome> {
    let (done, lost, report, unsettled) = Default::default();
    let mut job = Job { find, purpose, run, todo: patch, done, lost, report, unsettled, has_drafts: false };
    match job.work().await {
        Err(error)
            if job.report.kept.is_empty() && job.report.rejected.is_empty() && job.unsettled.is_none() =>
        {
            Err(error)
        }
        ending => Ok(job.outcome(ending.err())),
    }
}

impl Job<'_> {
    async fn work(&mut self) -> Result<()> {
        let (mut paged, tables) = (Vec::new(), (self.find)());
        for page in &self.todo.pages {
            let table = page.table.find(&*tables)?;
            let search = page.identity.search(&table);
            let is_elsewhere = page.records.iter().any(|record| search.row_of(&record.signature).is_none());
            if is_elsewhere && table.position().is_some() && !paged.contains(&page.table) {
                paged.push(page.table.clone());
            }
        }
        drop(tables);
        if paged.is_empty() {
            if !self.run.keeps_going {
                self.check_all_are_here()?;
            }
            self.work_here().await?;
        }
        for table in paged {
            let mut walk = Walk::begin(self.find.clone(), table.clone(), self.run)?;
            let ending = self.visit_pages(&mut walk, &table).await;
            // The app may yet come back to the addresses of the page that it has not finished with.
            self.report.notes.extend(if self.unsettled.is_some() || self.has_drafts {
                walk.stay()
            } else {
                walk.go_back().await
            });
            ending?;
        }
        if self.may_go_on() {
            self.work_here().await?;
            self.give_up_on_the_rest()?;
        }
        Ok(())
    }

    fn may_go_on(&self) -> bool {
        self.todo.records().next().is_some()
            && self.unsettled.is_none()
            && !self.has_drafts
            && (self.run.keeps_going || self.report.rejected.is_empty())
    }

    /// First the pages where the records were last seen. Edits and other users move rows, so then all of them.
    async fn visit_pages(&mut self, walk: &mut Walk<'_>, table: &TableRef) -> Result<()> {
        let left = |job: &Self| job.todo.records().filter(|(page, _)| page.table == *table).count();
        let hints: BTreeSet<_> =
            self.todo.pages.iter().filter(|page| page.table == *table).filter_map(|page| page.page).collect();
        for hint in hints {
            let is_wanted =
                self.todo.records().any(|(page, _)| page.table == *table && page.page == Some(hint));
            if self.may_go_on() && is_wanted && walk.turn_to(hint).await? {
                self.work_here().await?;
            }
        }
        loop {
            let (before, mut page) = (left(self), 1);
            while self.may_go_on() && left(self) > 0 && walk.turn_to(page).await? {
                self.work_here().await?;
                page += 1;
            }
            if left(self) == before {
                return Ok(());
            }
        }
    }

    fn check_all_are_here(&self) -> Result<()> {
        let tables = (self.find)();
        self.todo.pages.iter().try_for_each(|page| {
            let table = page.table.find(&*tables)?;
            let search = page.identity.search(&table);
            let missing = page.records.iter().find(|record| search.row_of(&record.signature).is_none());
            missing.map_or(Ok(()), |record| Err(conflict(gone(page, record))))
        })
    }

    fn give_up_on_the_rest(&mut self) -> Result<()> {
        if let Some((page, record)) = self.todo.records().next().filter(|_| !self.run.keeps_going) {
            return Err(conflict(gone(page, record)));
        }
        for page in std::mem::take(&mut self.todo.pages) {
            page.records
                .iter()
                .for_each(|record| self.leave_out(&page, record.clone(), &gone(&page, record)));
        }
        Ok(())
    }

    fn leave_out(&mut self, page: &PagePatch, record: RecordPatch, why: &str) {
        let message = why.replace(CONFLICT_ADVICE, "").replace(" Nothing was changed.", "");
        let list =
            if self.purpose == Purpose::Edit { &mut self.report.rejected } else { &mut self.report.skipped };
        list.extend(record.items().map(|item| Refusal { item, message: message.clone() }));
        self.lost.pages.push(page.with(vec![record]));
    }

    /// Changes the records that the grids have now. The app may answer by loading others in their place.
    async fn work_here(&mut self) -> Result<()> {
        while self.may_go_on() {
            let mut found = self.take_found()?;
            let edit = self.prepare(&mut found).await;
            let outcome = match edit {
                Ok(Some(edit)) => edit.commit(self.run).await,
                Ok(None) => return Ok(()),
                Err(error) => Err(error),
            };
            match outcome {
                Ok(outcome) => self.note_outcome(found, outcome),
                Err(error) => {
                    found.into_iter().for_each(|own| {
                        self.todo
                            .pages
                            .get_mut(own.page)
                            .into_iter()
                            .for_each(|page| page.records.push(own.record.clone()))
                    });
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    fn take_found(&mut self) -> Result<Vec<Found>> {
        let (tables, mut found) = ((self.find)(), Vec::new());
        for (index, page) in self.todo.pages.iter().enumerate().filter(|(_, page)| !page.records.is_empty()) {
            let table = page.table.find(&*tables)?;
            let (search, identity) = (page.identity.search(&table), Rc::new(page.identity.clone()));
            for (place, record) in page.records.iter().enumerate() {
                let Some(row) = search.row_of(&record.signature) else { continue };
                let cells = record.in_table(&table, &RecordRef::new(&table, row, &identity))?;
                found.push((index, place, TableChange { cells, ..TableChange::none_in(&table.name) }));
            }
        }
        let take = |(page, place, change): (usize, usize, TableChange)| {
            Some(Found { page, record: self.todo.pages.get_mut(page)?.records.remove(place), change })
        };
        let mut found: Vec<_> = found.into_iter().rev().filter_map(take).collect();
        found.reverse();
        Ok(found)
    }

    /// None if nothing is left to change here. If the caller keeps going, what is refused is taken out of `found`.
    async fn prepare(&mut self, found: &mut Vec<Found>) -> Result<Option<Edit>> {
        let is_about_record = |error: &Error| {
            matches!(
                error.code,
                Code::Conflict | Code::InvalidValue | Code::NotEditable | Code::HiddenByFilter
            )
        };
        match self.check(found).await {
            Err(error) if self.run.keeps_going && is_about_record(&error) => {}
            checked => return checked,
        }
        if self.purpose == Purpose::Revert {
            *found = std::mem::take(found).into_iter().flat_map(Found::by_cell).collect();
        }
        let mut index = 0;
        while let Some(own) = found.get(index..=index) {
            match self.check(own).await {
                Err(error) if is_about_record(&error) => {
                    let Found { page, record, .. } = found.remove(index);
                    let page = self.todo.pages.get(page).map(|page| page.with(Vec::new()));
                    page.into_iter().for_each(|page| self.leave_out(&page, record.clone(), &error.message));
                }
                checked => index += checked.map(|_| 1)?,
            }
        }
        self.check(found).await
    }

    async fn check(&self, found: &[Found]) -> Result<Option<Edit>> {
        let mut parts = Vec::<TableChange>::new();
        for Found { change, .. } in found {
            match parts.iter_mut().find(|part| part.table == change.table) {
                Some(part) => part.cells.extend(change.cells.iter().cloned()),
                None => parts.push(change.clone()),
            }
        }
        if parts.is_empty() {
            return Ok(None);
        }
        self.check_premises(found)?;
        let mut edit = Edit::of(Transaction::new(self.find.clone(), parts), self.purpose == Purpose::Edit)?;
        if edit.is_validating() {
            self.run.caller.wait(Box::pin(edit.await_validators())).await?;
            self.check_premises(found)?;
        }
        Ok(Some(edit))
    }

    fn check_premises(&self, found: &[Found]) -> Result<()> {
        let tables = (self.find)();
        found.iter().try_for_each(|Found { record, change, .. }| {
            let table = tables.table(&change.table)?;
            let own_cell = cell_conflicts(&table, &change.cells)?.into_iter().flatten().next();
            let live = identity::current(&table, change.cell_targets().take(1))?;
            let premise = || first_difference(&table, live.first()?, &record.premises);
            own_cell.or_else(premise).map_or(Ok(()), |why| Err(conflict(why)))
        })
    }

    fn note_outcome(&mut self, found: Vec<Found>, Outcome { change, report, later, .. }: Outcome) {
        for Found { page, mut record, .. } in found {
            let key = record.key().to_text();
            let is_rejected = |field: &String| {
                report.rejected.iter().any(|Refusal { item, .. }| {
                    item.key.to_text() == key && item.field.as_ref() == Some(field)
                })
            };
            record.cells.retain(|cell| is_rejected(&cell.field));
            if !record.cells.is_empty() {
                self.lost.pages.extend(self.todo.pages.get(page).map(|page| page.with(vec![record])));
            }
        }
        self.has_drafts =
            report.unsent > 0 && (self.find)().observe().is_ok_and(|observation| observation.uses_network());
        self.report.absorb(report);
        let kept = patch_of(change);
        match later {
            Some(later) => self.unsettled = Some((kept, later)),
            None => self.done.pages.extend(kept.pages),
        }
    }

    fn outcome(mut self, error: Option<Error>) -> Outcome {
        self.report.not_tried = self.todo.records().flat_map(|(_, record)| record.items()).collect();
        if error.is_some() || !self.report.not_tried.is_empty() {
            self.report.stop = Some(self.explain_stop(error));
        }
        self.lost.pages.append(&mut self.todo.pages);
        let Self { find, done, lost, mut report, unsettled, .. } = self;
        let as_change = move |patch: Patch| {
            patch.records().next().is_some().then(|| {
                Rc::new(KeyedChange { patch: Rc::new(patch.clone()), find: find.clone() }) as Rc<dyn Change>
            })
        };
        let (unconfirmed, later) = unsettled.unzip();
        let with_last = move |last: Patch| Patch { pages: [done.pages.clone(), last.pages].concat() };
        let (change, unreverted) =
            (as_change(with_last(unconfirmed.unwrap_or_default())), as_change(lost.inverse()));
        if let Some(change) = &change {
            (report.counts, report.changes) = (change.counts(), change.differences(0, SAMPLE));
        }
        let rest = unreverted.clone();
        let later = later.map(|later| -> Task<'static, Outcome> {
            Box::pin(async move {
                let last = later.await;
                Outcome {
                    change: as_change(with_last(patch_of(last.change))),
                    unreverted: rest.or(last.unreverted),
                    report: last.report,
                    later: None,
                }
            })
        });
        Outcome { change, unreverted, report, later }
    }

    fn explain_stop(&self, error: Option<Error>) -> String {
        let cause = match error {
            Some(error) => format!(
                "It stopped early: {}",
                error.message.replace("Nothing was changed", "Nothing more was changed")
            ),
            None if self.unsettled.is_some() => {
                "It stopped at a page that the app has not finished saving; a longer wait_ms may help.".into()
            }
            None if self.has_drafts => {
                "It stopped at a page with changes that a page turn could lose. See that they are saved first.".into()
            }
            None => "It stopped at the first page with a rejection.".into(),
        };
        let tried = self.lost.records().map(|(_, record)| record.signature.row).max();
        let next = self
            .todo
            .records()
            .map(|(_, record)| record.signature.row)
            .min()
            .filter(|next| Some(*next) > tried);
        let is_tail =
            self.done.pages.iter().all(|done| {
                self.todo.records().all(|(page, _)| done.page.is_some() && page.page > done.page)
            });
        match (self.purpose, next.filter(|_| is_tail)) {
            (Purpose::Revert, _) if self.has_drafts => {
                format!("{cause} Then undo the edit that is left in page_history.")
            }
            (Purpose::Revert, _) => format!("{cause} skip_conflicts goes on past such records."),
            (Purpose::Edit, Some(row)) => {
                format!(
                    "{cause} For the rest, run it again with `AND _row >= {row}`, keep_going, and the expect_records that a dry run gives."
                )
            }
            (Purpose::Edit, None) => {
                format!("{cause} For the rest, run it on the keys in `not_tried`, with keep_going.")
            }
        }
    }
}

impl Found {
    fn by_cell(self) -> Vec<Self> {
        let one = |(patch, change)| {
            let mut record = self.record.clone();
            record.cells = vec![patch];
            Self {
                page: self.page,
                record,
                change: TableChange { cells: vec![change], ..TableChange::none_in(&self.change.table) },
            }
        };
        self.record.cells.iter().cloned().zip(self.change.cells.iter().cloned()).map(one).collect()
    }
}

fn patch_of(change: Option<Rc<dyn Change>>) -> Patch {
    change.and_then(|change| change.by_key()).map(Rc::unwrap_or_clone).unwrap_or_default()
}

fn gone(page: &PagePatch, record: &RecordPatch) -> String {
    format!(
        "The record {} is no longer in {}, or can't be told from another.",
        record.key().to_text(),
        page.table.name
    )
}
