//! Decides, change by change, whether the app has kept it, adjusted it or rejected it: by what the record holds now,
//! and by what became of the request that carried it.

use std::cell::OnceCell;

use vtable_tools::Result;

use super::apply::Written;
use super::change::{CellChange, RecordChange, TableChange, records_of};
use super::displayed::{self, Side};
use super::identity::{self, RecordRef};
use super::{cells, structure};
use crate::grid::{Stored, Subset};
use crate::history::{Adjustment, Item, Refusal, Report};
use crate::reply::first;
use crate::settle::{Fate, Settling};
use crate::table::Table;

pub struct Verified {
    /// With the values that the app stored, and with what it has yet to confirm.
    pub kept: TableChange,
    /// As it was asked for.
    pub lost: TableChange,
    /// Every cell that was asked for, with the value that it holds now.
    now: Vec<CellChange>,
    pub report: Report,
    /// The grid shows a change whose save failed, or the old value after a save that did not.
    pub is_in_doubt: bool,
}

pub fn item(table: &Table, target: &RecordRef, field: Option<&str>) -> Item {
    Item { table: None, key: target.key(table), field: field.map(Into::into) }
}

/// What the grid shows of one change.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Made,
    TakenBack,
    /// Its record can't be found.
    Nothing,
}

struct Judge<'a> {
    table: &'a Table,
    settling: &'a Settling,
    is_settled: bool,
    /// The app has taken some change back itself, so it deals with its server's refusals.
    takes_back: bool,
    messages: OnceCell<Vec<String>>,
    report: Report,
    unseen: usize,
    still_shown: usize,
    outdated: usize,
    saved_yet_back: usize,
    refused_together: usize,
}

impl Judge<'_> {
    /// Leaves in `cell` the value that was stored, or the one that was `asked` for if none was.
    fn decide_cell(
        &mut self,
        write: usize,
        cell: &mut CellChange,
        asked: &Stored,
        mut shown: Shown,
    ) -> Result<bool> {
        let answered = self.settling.saves.stored(write);
        let is_as_asked = answered.as_ref().is_some_and(|stored| stored.to_text() == asked.value.to_text());
        match (shown, &answered) {
            // The app has loaded its rows again too early.
            (Shown::TakenBack, _) if is_as_asked && self.is_settled => {
                (cell.after, shown) = (asked.clone(), Shown::Made);
                self.outdated += 1;
            }
            // What the cell holds now is a later change.
            (Shown::Made, _)
                if self.settling.saves.is_superseded(write) && (is_as_asked || answered.is_none()) =>
            {
                cell.after = asked.clone();
            }
            (Shown::Nothing, Some(stored)) if !is_as_asked => {
                cell.after = self.table.grid.to_stored(stored)?;
                shown = if *stored == cell.before.value { Shown::TakenBack } else { Shown::Made };
            }
            _ => {}
        }
        let is_made = self.decide(write, &cell.target, Some(&cell.field), shown);
        let in_grid = Some(cell.after.value.clone()).filter(|now| *now != asked.value);
        if !is_made || shown != Shown::Made {
            cell.after = asked.clone();
        } else if let Some(stored) = in_grid.or(answered.filter(|_| !is_as_asked)) {
            self.outdated += usize::from(stored != cell.after.value);
            let item = item(self.table, &cell.target, Some(&cell.field));
            self.report.adjusted.push(Adjustment {
                item,
                asked: asked.value.brief(),
                stored: stored.brief(),
            });
        }
        Ok(is_made)
    }

    /// Returns whether the change counts as made.
    fn decide(&mut self, write: usize, target: &RecordRef, field: Option<&str>, shown: Shown) -> bool {
        let (item, fate) = (item(self.table, target, field), self.settling.saves.fate(write));
        let is_refused = matches!(fate, Fate::Refused { is_shared, .. } if !(is_shared && self.takes_back));
        let is_open = match fate {
            Fate::InFlight => true,
            Fate::Unsent => !self.is_settled,
            Fate::Answered { .. } => !self.is_settled && shown == Shown::TakenBack,
            Fate::Refused { .. } => false,
        };
        if is_open {
            self.report.unconfirmed.push(item);
        } else if is_refused || shown == Shown::TakenBack {
            self.still_shown += usize::from(shown == Shown::Made);
            self.saved_yet_back += usize::from(matches!(fate, Fate::Answered { .. }));
            self.refused_together +=
                usize::from(is_refused && matches!(fate, Fate::Refused { is_shared: true, .. }));
            let message = self.reason(&item, target, fate);
            self.report.rejected.push(Refusal { item, message });
            return false;
        } else {
            let is_data = field.is_none_or(|name| self.table.field(name).is_ok_and(|field| field.is_data()));
            self.report.unsent += usize::from(is_data && matches!(fate, Fate::Unsent));
            self.unseen += usize::from(shown == Shown::Nothing);
            self.report.kept.push(item);
        }
        true
    }

    /// The app's own words, the more surely about this record the better.
    fn reason(&self, item: &Item, target: &RecordRef, fate: Fate) -> String {
        let messages = self.messages.get_or_init(|| self.settling.messages());
        let names = [item.key.to_text(), target.label.to_text()];
        let names_record = |message: &&String| names.iter().any(|name| has_word(message, name));
        // An answer's text was not written for the screen, and may quote a masked value.
        let quotable = |message: Option<String>| message.filter(|_| !self.table.environment.mask.is_set());
        let (refusal, answer, failure) = match fate {
            Fate::Refused { message, failure, .. } => (quotable(message), None, Some(failure)),
            Fate::Answered { message } => (None, quotable(message), None),
            Fate::Unsent | Fate::InFlight => (None, None, None),
        };
        let only = || messages.first().filter(|first| messages.iter().all(|other| other == *first));
        let told = || messages.iter().find(names_record).or_else(only).cloned();
        let taken_back = || match &messages[..] {
            [] => "The app took it back, and gave no reason.".into(),
            several => format!("The app took it back. It said: {}", first(several, 2).join(" | ")),
        };
        refusal.or_else(told).or(answer).or(failure).unwrap_or_else(taken_back)
    }

    fn finish(mut self) -> Report {
        let (name, saves) = (&self.table.name, &self.settling.saves);
        if self.report.unsent > 0 && saves.is_empty() && !self.table.has_server() {
            self.report.unsent = 0;
        }
        let may_retry = self.still_shown > 0 && self.settling.next_timer_due().is_some();
        let notes = [
            (self.unseen > 0).then(|| format!("The app took some of the changed records out of {name} in turn, so {} change(s) could not be read back.", self.unseen)),
            (self.outdated > 0).then(|| format!("For {} value(s), {name} does not show what the server says it stored.", self.outdated)),
            (self.still_shown > 0).then(|| format!("{name} still shows {} change(s) whose save failed; a reload would lose them.", self.still_shown)),
            may_retry.then(|| "A timer of the app's is still running, so it may yet try again.".into()),
            (self.saved_yet_back > 0).then(|| format!("{name} shows the old value for {} change(s) whose save named no failure. To be sure, have the app load its rows again, and read them.", self.saved_yet_back)),
            (self.refused_together > 0).then(|| format!("One refusal stood for {} changes, so the server may have kept some. Have the app load its rows again, and read them.", self.refused_together)),
            (self.report.unsent > 0).then(|| {
                format!("No request was seen to save {} change(s), so they may be in the page alone. Look for a Save button.", self.report.unsent)
            }),
            saves.stray_failure().filter(|_| self.report.rejected.is_empty()).map(|failure| format!("{failure} That may have been a save of this edit.")),
        ];
        self.report.notes.extend(notes.into_iter().flatten());
        self.report
    }
}

impl Written {
    /// `after` is the table now, unless it is gone.
    pub fn verify(&self, after: Option<&Table>, settling: &Settling) -> Result<Verified> {
        let table = after.unwrap_or(&self.table);
        let mut kept = TableChange { table: table.name.clone(), ..self.done.clone() };
        let (cells, removed, added) = match after {
            Some(after) => (
                read_cells(after, &mut kept.cells)?,
                read_removed(after, &kept.removed)?,
                read_added(after, &mut kept.added)?,
            ),
            None => [kept.cells.len(), kept.removed.len(), kept.added.len()]
                .map(|count| vec![Shown::Nothing; count])
                .into(),
        };
        let mut judge = Judge {
            table,
            settling,
            is_settled: settling.pending().is_empty(),
            takes_back: cells.iter().chain(&removed).any(|shown| *shown == Shown::TakenBack),
            messages: Default::default(),
            report: Report::default(),
            unseen: 0,
            still_shown: 0,
            outdated: 0,
            saved_yet_back: 0,
            refused_together: 0,
        };
        let (now, mut stays) = (kept.cells.clone(), Vec::new());
        for (index, ((cell, asked), shown)) in
            kept.cells.iter_mut().zip(&self.done.cells).zip(cells).enumerate()
        {
            let is_made = judge.decide_cell(self.first_write + index, cell, &asked.after, shown)?;
            stays.push(is_made);
        }
        let mut lost = TableChange { cells: kept.retain_cells(&stays), ..TableChange::none_in(&table.name) };
        let mut split = |records: &mut Vec<RecordChange>, shown: Vec<Shown>| {
            let mut shown = shown.into_iter();
            let is_lost = |record: &mut RecordChange| {
                // A server may have put the record on another page, or the app may not have loaded the page again.
                let is_saved = matches!(settling.saves.fate(record.write), Fate::Answered { .. });
                let shown = match shown.next().unwrap_or(Shown::Nothing) {
                    Shown::Nothing if after.is_some() && !is_saved => Shown::TakenBack,
                    shown => shown,
                };
                !judge.decide(record.write, &record.target, None, shown)
            };
            records.extract_if(.., is_lost).collect()
        };
        (lost.removed, lost.added) = (split(&mut kept.removed, removed), split(&mut kept.added, added));
        let is_in_doubt = judge.still_shown + judge.saved_yet_back > 0;
        Ok(Verified { kept, lost, now, report: judge.finish(), is_in_doubt })
    }

    /// Completes what was kept for the history. The first time, it also sees to what else the app has done.
    pub fn look_around(&mut self, after: &Table, verified: &mut Verified, is_typed: bool) -> Result<()> {
        let Verified { kept, now, report, .. } = verified;
        let identity = self.done.targets_mut().next().map(|target| target.identity.clone());
        if let Some((view, identity)) = self.view.take().zip(identity) {
            report.notes.extend(view.restore(&self.table, after, &identity)?);
        }
        displayed::note(after, &mut kept.cells, Side::After);
        let shown = after.grid.shown(Subset::These(&records_of(kept.added.iter().map(|new| &new.target))))?;
        if let hidden @ 1.. = shown.iter().filter(|shown| !**shown).count()
            && !after.arrangement().filter.is_empty()
        {
            report
                .notes
                .push(format!("The grid's filter hides {hidden} of the records added to {}.", after.name));
        }
        structure::note_last_states(after, kept)?;
        let Some(side_effects) = self.side_effects.take() else { return Ok(()) };
        // A value that the app adjusted is one of the things that it changed in turn.
        for (cell, asked) in now.iter_mut().zip(&self.done.cells).filter(|_| !is_typed) {
            if cell.after.value != cell.before.value {
                cell.after = asked.after.clone();
            }
        }
        let expected = TableChange {
            cells: std::mem::take(now),
            removed: kept.removed.clone(),
            added: kept.added.clone(),
            ..TableChange::default()
        };
        let others = side_effects.finish(after, &self.asked, &expected, report)?;
        if !is_typed {
            cells::flash(after, &kept.cells).ok();
        } else if report.rejected.is_empty()
            || self.done.cells.iter().all(|cell| cell.before.value == cell.after.value)
        {
            let shown =
                after.grid.shown(Subset::These(&records_of(others.iter().map(|other| &other.target))))?;
            let has_cell = |other: &CellChange| {
                after.field(&other.field).is_ok_and(|field| field.is_in_grid())
                    && !after.grid.kind().is_pivot()
            };
            let writable = others.into_iter().zip(shown).filter(|(other, shown)| *shown && has_cell(other));
            kept.cells.extend(writable.map(|(other, _)| other));
        }
        Ok(())
    }
}

/// Leaves in each cell its record as it is now, and the value that it holds.
fn read_cells(table: &Table, cells: &mut [CellChange]) -> Result<Vec<Shown>> {
    let mut rows = identity::find(table, cells.iter().map(|cell| &cell.target))?;
    // A save may stamp all its records alike, which looks like other data. The new value shows that it is not.
    let holds_new_value = |cell: &CellChange, row: &usize| {
        let now = table.field(&cell.field).and_then(|field| table.value(&table.records.get(*row), field));
        now.is_ok_and(|now| now.value == cell.after.value)
    };
    if rows.contains(&None) {
        let alike = identity::find_in_any_scope(table, cells.iter().map(|cell| &cell.target))?;
        for ((row, alike), cell) in rows.iter_mut().zip(alike).zip(&*cells) {
            *row = row.or_else(|| alike.filter(|row| holds_new_value(cell, row)));
        }
    }
    cells.iter_mut().zip(&rows).for_each(|(cell, row)| cell.target.follow(table, *row));
    let values = cells::read_back(table, cells, &records_of(cells.iter().map(|cell| &cell.target)))?;
    let shown = cells.iter_mut().zip(rows).zip(values).map(|((cell, row), now)| {
        cell.after = now;
        match row {
            _ if cell.after.value == cell.before.value => Shown::TakenBack,
            Some(_) => Shown::Made,
            None => Shown::Nothing,
        }
    });
    Ok(shown.collect())
}

fn read_removed(table: &Table, removed: &[RecordChange]) -> Result<Vec<Shown>> {
    // The page's own `remove` need not touch the grid.
    let is_up_to_page = table.backend().is_some_and(|backend| backend.structure().is_some());
    let still_there = if is_up_to_page { Shown::Nothing } else { Shown::TakenBack };
    let rows = structure::find_again(table, removed.iter().map(|gone| &gone.target))?;
    Ok(rows.into_iter().map(|row| row.map_or(Shown::Made, |_| still_there)).collect())
}

fn read_added(table: &Table, added: &mut [RecordChange]) -> Result<Vec<Shown>> {
    let rows = structure::find_added(table, added)?;
    added.iter_mut().zip(&rows).for_each(|(new, row)| new.target.follow(table, *row));
    Ok(rows.into_iter().map(|row| row.map_or(Shown::Nothing, |_| Shown::Made)).collect())
}

/// So that R1 is not found in R12. Chinese has no spaces, so only Latin letters and digits continue a word.
fn has_word(text: &str, word: &str) -> bool {
    let continues = |letter: char| letter.is_ascii_alphanumeric();
    let mut around =
        text.match_indices(word).filter_map(|(at, _)| text.get(..at).zip(text.get(at + word.len()..)));
    !word.is_empty()
        && around.any(|(before, after)| !before.ends_with(continues) && !after.starts_with(continues))
}
