//! Makes a checked change: writes it, waits for the app to settle, and finds out what the app has kept.

use std::rc::Rc;

use vtable_tools::limits::SAVED_EDIT_CELLS;
use vtable_tools::{Code, Error, Result};

use super::apply::{Written, roll_back};
use super::change::{TableChange, Transaction};
use super::patch::{PagePatch, Patch};
use crate::history::{Change, Outcome, Report, SAMPLE};
use crate::run::Run;
use crate::settle::{Fate, Settling, Write};
use crate::table::{FindTables, Table, TableRef, Tables};

/// A change that the app has been handed.
pub struct Commit {
    pub find: FindTables,
    pub written: Vec<Written>,
    pub settling: Settling,
    /// What was left out beforehand.
    pub left_out: Vec<TableChange>,
    /// The app's own editor made it. So the cells that changed in turn are part of it, since an undo opens no editor.
    pub is_typed: bool,
}

impl Transaction {
    pub async fn commit(
        mut self,
        tables: Rc<dyn Tables>,
        left_out: Vec<TableChange>,
        run: &Run<'_>,
    ) -> Result<Outcome> {
        let opened = self.parts.iter().map(|part| tables.table(&part.table)).collect::<Result<Vec<_>>>()?;
        let (mut writes, mut first_writes) = (Vec::new(), Vec::new());
        for (part, table) in self.parts.iter_mut().zip(&opened) {
            first_writes.push(writes.len());
            list_writes(table, part, &mut writes);
        }
        let settling = Settling::begin(tables.observe()?, writes);
        let mut commit = Commit { find: self.find, written: Vec::new(), settling, left_out, is_typed: false };
        for ((part, table), first_write) in self.parts.into_iter().zip(opened).zip(first_writes) {
            if let Err(error) = commit.write(table, part, first_write, run).await {
                return Err(roll_back(&mut commit.written, error, &mut commit.settling, run).await);
            }
        }
        let is_settled = commit.settle(run).await;
        if let Some(error) = commit.unfound_record() {
            return Err(roll_back(&mut commit.written, error, &mut commit.settling, run).await);
        }
        // With no server in it, a listener's refusal is like a validator's, and the edit stays all or nothing.
        if is_settled
            && commit.settling.saves.is_empty()
            && let Some(error) = commit.refusal_at_once()?
        {
            return Err(roll_back(&mut commit.written, error, &mut commit.settling, run).await);
        }
        commit.conclude()
    }
}

pub fn list_writes(table: &Table, change: &mut TableChange, writes: &mut Vec<Write>) {
    let fields = field_names(table);
    for cells in change.cells.chunk_by(|one, next| one.target.record == next.target.record) {
        let Some(key) = cells.first().map(|cell| cell.target.key_in_requests(table)) else { continue };
        let cells = cells.iter().map(|cell| Some((cell.field.clone(), cell.after.value.to_text())));
        writes.extend(cells.map(|cell| Write { key: key.clone(), cell, fields: fields.clone() }));
    }
    for record in change.removed.iter_mut().chain(&mut change.added) {
        record.write = writes.len();
        writes.push(Write { key: record.target.key_in_requests(table), cell: None, fields: fields.clone() });
    }
}

pub fn field_names(table: &Table) -> Rc<[String]> {
    table.fields.iter().map(|field| field.name.clone()).collect()
}

impl Commit {
    async fn write(
        &mut self,
        table: Rc<Table>,
        part: TableChange,
        first_write: usize,
        run: &Run<'_>,
    ) -> Result<()> {
        // Listeners on an earlier table may have changed this one.
        let table = if self.written.is_empty() { table } else { Rc::new(table.reopen()?) };
        let mut written = Written::prepare(table, part, first_write)?;
        let outcome = written.write(&mut self.settling, run).await;
        self.written.push(written);
        outcome
    }

    /// Returns whether the app has finished. While the grid and the requests disagree, a timer that seemed too long
    /// may be a retry or a late refresh, and is waited for if there is time.
    pub async fn settle(&mut self, run: &Run<'_>) -> bool {
        let end = self.settling.now() + run.wait_ms;
        while self.settling.wait(&Run { wait_ms: end - self.settling.now(), ..*run }).await {
            match self.settling.next_timer_due().filter(|due| *due < end && self.is_in_doubt()) {
                Some(due) => self.settling.await_timers_until(due),
                None => return true,
            }
        }
        let has_finished = self.settling.has_only_late_timers() && !self.is_in_doubt();
        if has_finished {
            self.settling.set_timers_aside();
        }
        has_finished
    }

    fn is_in_doubt(&self) -> bool {
        let is_in_doubt = |part: &Written| {
            part.verify(self.table_now(part).as_deref(), &self.settling).is_ok_and(|own| own.is_in_doubt)
        };
        !self.settling.saves.is_empty() && self.written.iter().any(is_in_doubt)
    }

    fn unfound_record(&self) -> Option<Error> {
        self.written.iter().find_map(|Written { table, done, first_write, .. }| {
            let record = table.grid.writer()?.take_unfound()?;
            let index = done.cells.iter().position(|cell| cell.target.record == record)?;
            matches!(self.settling.saves.fate(first_write + index), Fate::Unsent).then(|| {
                Code::Unsupported.error(format!(
                    "The app's listener works a record out from its row, and {} has none that it could use. Turn to its page with vtable_view, and edit it there.",
                    table.describe(&record, None)
                ))
            })
        })
    }

    fn refusal_at_once(&self) -> Result<Option<Error>> {
        for part in self.written.iter().filter(|part| part.is_refused_at_once) {
            let Some(after) = self.table_now(part) else { continue };
            if let Some(cell) = part.verify(Some(&after), &self.settling)?.lost.cells.first() {
                let (value, record) = (&cell.after.value, cell.target.describe(&after));
                let message = format!("The app did not keep {value} in `{}` of {record}.", cell.field);
                return Ok(Some(Code::InvalidValue.error(message)));
            }
        }
        Ok(None)
    }

    /// None if the app has taken the grid away.
    pub fn table_now(&self, part: &Written) -> Option<Rc<Table>> {
        let same = if part.asked.moves_records() || self.is_typed {
            part.table.reopen()
        } else {
            part.table.reopen_known()
        };
        same.map(Rc::new).or_else(|_| TableRef::of(&part.table).find(&*(self.find)())).ok()
    }

    /// The outcome as it stands. If the app has not finished, it holds the task that waits for the last word.
    pub fn conclude(mut self) -> Result<Outcome> {
        let mut outcome = self.outcome().map_err(|error| {
            Code::OutcomeUnknown
                .error(format!("The change was handed to the app, but can't be read back. {}", error.message))
        })?;
        if !outcome.report.pending.is_empty() {
            let as_last_seen = Outcome { change: outcome.change.clone(), ..Outcome::default() };
            outcome.later = Some(Box::pin(async move {
                self.settling.finish().await;
                self.outcome().unwrap_or(as_last_seen)
            }));
        }
        Ok(outcome)
    }

    fn outcome(&mut self) -> Result<Outcome> {
        let (mut kept, mut lost, mut tables) = (Vec::new(), self.left_out.clone(), Vec::new());
        let mut report = Report { pending: self.settling.pending(), ..Report::default() };
        self.settling.messages().into_iter().for_each(|message| report.quote(message));
        let has_several = self.written.len() > 1;
        let afters: Vec<_> = self.written.iter().map(|part| self.table_now(part)).collect();
        for (part, after) in self.written.iter_mut().zip(afters) {
            let mut verified = part.verify(after.as_deref(), &self.settling)?;
            if let Some(after) = &after {
                part.look_around(after, &mut verified, self.is_typed)?;
            }
            let table = after.unwrap_or_else(|| part.table.clone());
            tell_backend(&table, &verified.kept, &self.settling);
            if has_several {
                verified.report.name_table(&table.name);
            }
            report.partial.extend(table.partial());
            report.absorb(verified.report);
            kept.push(verified.kept);
            lost.push(verified.lost);
            tables.push(table);
        }
        if !report.pending.is_empty() {
            let open = match report.unconfirmed.len() {
                0 => "the changes".into(),
                count => format!("{count} change(s)"),
            };
            report.note(format!(
                "The app has not finished, and may still refuse or alter {open}. Don't repeat the call: page_history lists the edit as pending until that is known."
            ));
        }
        let (kept, lost) =
            (Transaction::new(self.find.clone(), kept), Transaction::new(self.find.clone(), lost));
        (report.counts, report.changes) = (kept.counts(), kept.differences(0, SAMPLE));
        Ok(Outcome {
            change: for_history(kept, &tables)?,
            unreverted: for_history(lost.inverse(), &tables)?,
            report,
            later: None,
        })
    }
}

fn tell_backend(table: &Table, kept: &TableChange, settling: &Settling) {
    let Some(backend) = table.backend() else { return };
    if !settling.saves.is_empty() {
        backend.note_save();
    }
    if let Some(snapshot) = backend.snapshot(table).filter(|_| settling.pending().is_empty()) {
        snapshot.take_over(table, kept);
    }
}

/// With its form by key, where it changes only cells and that form could be of use. None if it changes nothing.
fn for_history(change: Transaction, tables: &[Rc<Table>]) -> Result<Option<Rc<dyn Change>>> {
    if change.is_empty() {
        return Ok(None);
    }
    let by_key = |part: &TableChange| {
        let table = tables.iter().find(|table| table.name == part.table)?;
        let is_of_use = part.cells.len() <= SAVED_EDIT_CELLS || table.partial().is_some();
        (is_of_use && !part.moves_records()).then(|| PagePatch::of(table, part, &[]))
    };
    let pages = change.parts.iter().map(by_key).collect::<Option<Result<Vec<_>>>>().transpose()?;
    let captions =
        |part: &TableChange| Some(part.captions(tables.iter().find(|table| table.name == part.table)?));
    Ok(Some(Rc::new(Transaction {
        captions: change.parts.iter().filter_map(captions).collect(),
        patch: pages.map(|pages| Rc::new(Patch { pages: pages.concat() })),
        ..change
    })))
}
