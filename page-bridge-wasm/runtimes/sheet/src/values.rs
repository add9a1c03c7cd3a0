//! Writing cells, and taking that back.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use bridge_engine::Task;
use bridge_engine::history::{Change, Counts, Difference, Displayed, Outcome, Place, Report, SAMPLE, What};
use bridge_engine::run::Run;
use bridge_engine::value::Value;
use vtable_tools::workbook::GENERAL;
use vtable_tools::{Code, Error, Result};

use super::adapter::{Permission, Sheet, Step};
use super::address::{Area, Pos};
use super::cell::{Cell, Cells};
use super::dates::looks_like_date;
use super::formula_snapshot::FormulaSnapshot;
use super::inferred::{self, Inferred};
use super::shift_log::{ShiftLog, follow};
use super::widening::{self, Widening};
use crate::Workbooks;

/// Cells that are to be written, or have been.
pub struct CellEdit {
    sheet: Sheet,
    /// Both have the same positions.
    before: Cells,
    after: Cells,
    /// Only the sheet can format a number, so those after come with the write.
    shown_before: BTreeMap<Pos, Shown>,
    shown_after: BTreeMap<Pos, Shown>,
    /// Whether `after` is the agent's, and not what an undo puts back.
    is_agents: bool,
    /// How many rows and columns the write added.
    growth: (usize, usize),
    /// These two came once the write had been calculated.
    inferred: RefCell<Vec<Inferred>>,
    widened: RefCell<Vec<Widening>>,
    /// What formulas in `before` mean depends on these.
    names: Vec<(String, String)>,
    shift_log: Rc<ShiftLog>,
    mark: usize,
    books: Rc<Workbooks>,
}

/// A write whose formulas have yet to be calculated.
pub struct Written {
    pub edit: Rc<CellEdit>,
    pub report: Report,
    step: Step,
    formulas: FormulaSnapshot,
}

/// What an edit did besides its cells, for its undo to take back.
#[derive(Default)]
pub struct Leftovers {
    growth: (usize, usize),
    inferred: Vec<Inferred>,
    narrowing: Vec<Widening>,
}

/// A number that has a format: as a date if it is one, and as the user sees it.
struct Shown {
    value: Value,
    text: Option<String>,
}

pub fn contents(sheet: &Sheet, positions: impl Iterator<Item = Pos> + Clone) -> Result<Cells> {
    let mut stored = Area::around(positions.clone()).map_or(Ok(Cells::new()), |area| sheet.stored(area))?;
    Ok(positions.map(|pos| (pos, stored.remove(&pos).unwrap_or_default())).collect())
}

/// `cells` must be what the sheet holds now.
fn shown(sheet: &Sheet, cells: &Cells) -> BTreeMap<Pos, Shown> {
    let shown = |(pos, cell): (&Pos, &Cell)| {
        let number = Some(cell.input()).filter(|input| matches!(input, Value::Number(_)))?;
        let value = sheet.typed_value(*pos, &number);
        Some((*pos, Shown { text: Displayed::side(&value, &sheet.displayed(*pos, &number).ok()?), value }))
    };
    cells.iter().filter_map(shown).collect()
}

fn conflict(cause: &str) -> Error {
    Code::Conflict.error(format!("{cause} since that edit. Nothing was changed."))
}

fn check_merges(sheet: &Sheet, entered: &Cells, area: Area) -> Result<()> {
    for merge in sheet.merges()?.into_iter().filter(|merge| merge.intersects(area)) {
        let mut covered = entered
            .range(merge.first..=merge.last)
            .filter(|(pos, _)| merge.holds(**pos) && **pos != merge.first);
        if let Some((pos, _)) = covered.find(|(_, cell)| !cell.is_empty()) {
            return Err(Code::InvalidValue.error(format!(
                "{pos} is covered by the merged range {merge}, which shows only {}. Nothing was changed; send null for it.",
                merge.first
            )));
        }
    }
    Ok(())
}

/// Takes rows and columns off the end, down to `least` or to the last in use. `written` no longer spill.
fn shrink(sheet: &Sheet, least: (usize, usize), written: &Cells) -> Result<()> {
    let spills =
        sheet.spills()?.into_iter().filter(|(pos, _)| !written.contains_key(pos)).map(|(_, last)| last);
    let merges = sheet.merges()?.into_iter().map(|merge| merge.last);
    let used = Area::around(sheet.stored_positions()?.into_iter().chain(spills).chain(merges));
    let (last, size) = (used.map_or(Area::ALL.first, |used| used.last), sheet.size()?);
    sheet.resize((least.0.max(last.row + 1).min(size.0), least.1.max(last.col + 1).min(size.1)))
}

impl Written {
    /// Waits for the results, and makes the formats and widths that came with them part of the edit.
    pub async fn calculated(&self) -> Result<FormulaSnapshot> {
        let book = &self.edit.sheet.book;
        if self.formulas.has_formulas() && !book.calculated().await {
            return Err(Code::Timeout.error("Univer is still calculating: use sheet_read later."));
        }
        let now = FormulaSnapshot::take(&book.again()?)?;
        let inferred = self.formulas.inferred_formats(&now);
        self.step.also_undoes(inferred::removal(&inferred, book)?.redo)?;
        self.edit.inferred.replace(inferred);
        if self.edit.is_agents && self.edit.shift_log.since(self.edit.mark).is_empty() {
            // An app may refuse the widths and still have the values.
            self.edit.widened.replace(self.widen().unwrap_or_default());
        }
        Ok(now)
    }

    fn widen(&self) -> Result<Vec<Widening>> {
        let sheet = self.edit.sheet_now()?;
        let needed = widening::needed(&sheet, &self.edit.after)?;
        sheet.book.add_to(&self.step, widening::mutations(&needed, &sheet)?)?;
        Ok(needed)
    }
}

impl CellEdit {
    /// Checks all that can be checked beforehand, and leaves out the cells that already hold what is wanted.
    pub fn plan(
        sheet: Sheet,
        mut after: Cells,
        is_agents: bool,
        snapshot: &FormulaSnapshot,
        books: &Rc<Workbooks>,
    ) -> Result<Self> {
        let Some(area) = Area::around(after.keys().copied()) else {
            return Err(conflict("The cells are gone"));
        };
        sheet.check_may(Permission::SetValues, area)?;
        let mut before = contents(&sheet, after.keys().copied())?;
        before.retain(|pos, old| after.get(pos).is_some_and(|new| !new.has_input_and_format_of(old)));
        after.retain(|pos, _| before.contains_key(pos));
        let pairs = || after.iter().zip(before.values());
        if is_agents && pairs().any(|((_, new), old)| new.format.is_some() && new.format != old.format) {
            sheet.check_may(Permission::SetFormats, area)?;
        }
        let entered = pairs().filter(|((_, new), old)| !new.has_input_of(old));
        let entered: Cells = entered.map(|((pos, new), _)| (*pos, new.clone())).collect();
        check_merges(&sheet, &entered, area)?;
        if is_agents && !entered.is_empty() {
            snapshot.check(&sheet, &entered, books.options.allows_network_formulas())?;
        }
        let shift_log = books.shift_log(&sheet.book)?;
        Ok(Self {
            shown_before: shown(&sheet, &before),
            shown_after: BTreeMap::new(),
            growth: (0, 0),
            inferred: RefCell::default(),
            widened: RefCell::default(),
            sheet,
            before,
            after,
            is_agents,
            names: snapshot.names(),
            mark: shift_log.mark(),
            shift_log,
            books: books.clone(),
        })
    }

    /// Writes the cells and reads them back. The edit that it returns has what the sheet now holds.
    pub fn commit(mut self, undone: &Leftovers) -> Result<Written> {
        let (sheet, wanted) = (&self.sheet, &self.after);
        let size = sheet.size()?;
        let least = (size.0.saturating_sub(undone.growth.0), size.1.saturating_sub(undone.growth.1));
        let may_go = |pos: Pos| pos.row >= least.0 || pos.col >= least.1;
        sheet
            .book
            .check_not_typing(|id, pos| id == sheet.id && (wanted.contains_key(&pos) || may_go(pos)))?;
        let mut stored = Cells::new();
        let step = sheet.book.as_one_step(|| {
            sheet.book.apply(inferred::removal(&undone.inferred, &sheet.book)?)?;
            sheet.book.apply(widening::mutations(&undone.narrowing, sheet)?)?;
            sheet.write(&self.before, wanted)?;
            stored = contents(sheet, wanted.keys().copied())?;
            if stored.values().zip(self.before.values()).all(|(now, old)| now.has_input_and_format_of(old)) {
                return Err(Code::NotEditable.error("The app put the old values back. Nothing was changed."));
            }
            if least == size { Ok(()) } else { shrink(sheet, least, wanted) }
        })?;
        let mut altered =
            stored.iter().zip(wanted.values()).filter(|((_, now), wanted)| !now.has_input_of(wanted));
        let note = altered.next().map(|((pos, now), _)| {
            format!(
                "The app stored something else in {} cell(s): {pos} holds {}.",
                altered.count() + 1,
                now.input()
            )
        });
        let unknown = |error: Error| Code::OutcomeUnknown.error(format!("The change ran. {}", error.message));
        let (now, formulas) =
            (sheet.size().map_err(unknown)?, FormulaSnapshot::take(&sheet.book).map_err(unknown)?);
        self.growth = (now.0.saturating_sub(size.0), now.1.saturating_sub(size.1));
        (self.shown_after, self.after) = (shown(&self.sheet, &stored), stored);
        let (counts, changes) = (self.counts(), self.differences(0, SAMPLE));
        let report = Report { counts, changes, notes: note.into_iter().collect(), ..Report::default() };
        Ok(Written { edit: Rc::new(self), report, step, formulas })
    }

    /// All that it overwrites, in full.
    pub fn replaced(&self) -> Vec<(String, Value)> {
        self.before.iter().map(|(pos, cell)| (pos.to_string(), cell.input())).collect()
    }

    /// What an agent would send for it.
    fn as_sent(&self, cell: &Cell) -> Value {
        match cell.input() {
            Value::Text(text) if looks_like_date(&text) => Value::Text(format!("'{text}")),
            input => self.sheet.typed_as(cell.format.as_deref(), &input),
        }
    }

    fn sheet_now(&self) -> Result<Sheet> {
        let now = self.sheet.book.again()?.sheets()?.into_iter().find(|sheet| sheet.id == self.sheet.id);
        now.ok_or_else(|| conflict("The sheet has been deleted"))
    }
}

impl Change for CellEdit {
    fn counts(&self) -> Counts {
        Counts { cells: self.after.len(), ..Counts::default() }
    }

    /// A cell may have become view-protected since it was written.
    fn differences(&self, offset: usize, count: usize) -> Vec<Difference> {
        let (now, events) = (self.sheet_now().ok(), self.shift_log.since(self.mark));
        let difference = |((pos, before), after): ((&Pos, &Cell), &Cell)| {
            let is_shown = now.as_ref().is_some_and(|now| match follow(&events, &self.sheet.id, *pos) {
                Some(place) => now.protection.shows(place),
                None => now.protection.withheld.is_empty(),
            });
            let is_format = before.has_input_of(after) && before.format != after.format;
            let sides = [(before, &self.shown_before), (after, &self.shown_after)];
            let [(before, before_text), (after, after_text)] =
                sides.map(|(cell, shown)| match shown.get(pos) {
                    _ if !is_shown => (Value::Text("(withheld)".into()), None),
                    shown if is_format => {
                        let format = Value::Text(cell.format.as_deref().unwrap_or(GENERAL).into());
                        (
                            format,
                            shown.map(|shown| shown.text.clone().unwrap_or_else(|| shown.value.to_text())),
                        )
                    }
                    Some(Shown { value, text }) => (value.clone(), text.clone()),
                    None => (self.as_sent(cell).brief(), None),
                });
            Difference {
                place: Place::Cells { sheet: self.sheet.name.clone(), range: Some(pos.to_string()) },
                what: What::Changed {
                    field: is_format.then(|| "number_format".into()),
                    before,
                    after,
                    displayed: Displayed { before_text, after_text },
                },
            }
        };
        self.before.iter().zip(self.after.values()).skip(offset).take(count).map(difference).collect()
    }

    fn revert<'a>(&'a self, _: &'a Run<'a>) -> Task<'a, Result<Outcome>> {
        Box::pin(async move {
            let written = self.take_back()?;
            // The undo stands, even if its results are late.
            _ = written.calculated().await;
            Ok(Outcome { change: Some(written.edit), report: written.report, ..Outcome::default() })
        })
    }
}

impl CellEdit {
    fn take_back(&self) -> Result<Written> {
        let (sheet, events) = (self.sheet_now()?, self.shift_log.since(self.mark));
        let snapshot = FormulaSnapshot::take(&sheet.book)?;
        let names = snapshot.names();
        let has_moved = !events.is_empty() || self.names.iter().any(|name| !names.contains(name));
        if has_moved && self.before.values().any(|cell| cell.formula.is_some()) {
            return Err(conflict(
                "Its formulas would point at the wrong cells: rows, columns or sheets have changed",
            ));
        }
        let moved = |cells: &Cells| {
            let moved =
                cells.iter().map(|(pos, cell)| Some((follow(&events, &sheet.id, *pos)?, cell.clone())));
            moved
                .collect::<Option<Vec<_>>>()
                .map(|all| all.into_iter().collect::<Cells>())
                .ok_or_else(|| conflict("Its cells have been moved, sorted or deleted"))
        };
        let (expected, mut wanted) = (moved(&self.after)?, moved(&self.before)?);
        Area::around(wanted.keys().copied())
            .map_or(Ok(()), |area| sheet.check_may(Permission::SetValues, area))?;
        let mut inferred = inferred::remaining(&self.inferred.borrow(), &sheet.book, &events)?;
        let own: Vec<_> = inferred
            .extract_if(.., |one| one.sheet == sheet.id && wanted.contains_key(&one.pos))
            .map(|one| one.pos)
            .collect();
        let now = contents(&sheet, expected.keys().copied())?;
        for (((pos, now), then), wanted) in now.into_iter().zip(expected.values()).zip(wanted.values_mut()) {
            let (is_same, format) =
                (now.has_input_of(then), now.format.filter(|_| own.binary_search(&pos).is_err()));
            // A format that the edit left alone, and someone has set since, stays.
            if !is_same || (wanted.format != then.format && format != then.format) {
                return Err(conflict(&format!("{}!{pos} has changed", sheet.name)));
            } else if wanted.format == then.format {
                wanted.format = format;
            }
        }
        let narrowing = widening::inverse(&self.widened.borrow(), &sheet, &events);
        let undo = Self::plan(sheet, wanted, !self.is_agents, &snapshot, &self.books)?;
        undo.commit(&Leftovers { growth: self.growth, inferred, narrowing })
    }
}
