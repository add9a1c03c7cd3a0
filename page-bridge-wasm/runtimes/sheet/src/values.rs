//! Writing cells, and taking that back.

use std::collections::BTreeMap;
use std::rc::Rc;

use bridge_engine::Task;
use bridge_engine::history::{Change, Counts, Difference, Displayed, Outcome, Place, Report, SAMPLE, What};
use bridge_engine::run::Run;
use bridge_engine::value::Value;
use vtable_tools::{Code, Error, Result};

use super::adapter::{Permission, Sheet};
use super::address::{Area, Pos};
use super::cell::{Cell, Cells};
use super::formula_snapshot::FormulaSnapshot;
use super::shift_log::{ShiftLog, follow};
use crate::Workbooks;

/// Cells that are to be written, or have been.
pub struct CellEdit {
    sheet: Sheet,
    /// Both have the same positions.
    before: Cells,
    after: Cells,
    /// What formatted numbers were displayed as. Only the sheet can format one, so those after come with the write.
    texts_before: Texts,
    texts_after: Texts,
    /// Whether `after` is the agent's, and not what an undo puts back.
    is_agents: bool,
    /// What formulas in `before` mean depends on these.
    names: Vec<(String, String)>,
    shift_log: Rc<ShiftLog>,
    mark: usize,
    books: Rc<Workbooks>,
}

fn contents<'a>(sheet: &Sheet, positions: impl Iterator<Item = &'a Pos> + Clone) -> Result<Cells> {
    let mut entered =
        Area::around(positions.clone().copied()).map_or(Ok(Cells::new()), |area| sheet.entered(area))?;
    Ok(positions.map(|pos| (*pos, entered.remove(pos).unwrap_or_default())).collect())
}

type Texts = BTreeMap<Pos, String>;

/// `cells` must be what the sheet holds now.
fn texts_of(sheet: &Sheet, cells: &Cells) -> Texts {
    let text = |(pos, cell): (&Pos, &Cell)| {
        let shown =
            sheet.displayed(*pos, &cell.input()).ok().filter(|_| matches!(cell.input(), Value::Number(_)))?;
        Some((*pos, Displayed::side(&sheet.typed_value(*pos, &cell.input()), &shown)?))
    };
    cells.iter().filter_map(text).collect()
}

fn conflict(cause: &str) -> Error {
    Code::Conflict.error(format!("{cause} since that edit. Nothing was changed."))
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
        for merge in sheet.merges()?.into_iter().filter(|merge| merge.intersects(area)) {
            let covered = after
                .range(merge.first..=merge.last)
                .filter(|(pos, _)| merge.holds(**pos) && **pos != merge.first);
            if let Some((pos, _)) = covered.into_iter().find(|(_, cell)| !cell.is_empty()) {
                return Err(Code::InvalidValue.error(format!(
                    "{pos} is covered by the merged range {merge}, which shows only {}. Nothing was changed; send null for it.",
                    merge.first
                )));
            }
        }
        let mut before = contents(&sheet, after.keys())?;
        before.retain(|pos, old| after.get(pos).is_some_and(|new| !new.has_input_of(old)));
        after.retain(|pos, _| before.contains_key(pos));
        if is_agents && !after.is_empty() {
            snapshot.check(&sheet, &after, books.options.allows_network_formulas())?;
        }
        let shift_log = books.shift_log(&sheet.book)?;
        Ok(Self {
            texts_before: texts_of(&sheet, &before),
            texts_after: Texts::new(),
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
    pub fn commit(mut self) -> Result<(Self, Report)> {
        let (sheet, wanted) = (&self.sheet, &self.after);
        sheet.book.check_not_typing(|id, pos| id == sheet.id && wanted.contains_key(&pos))?;
        let mut stored = Cells::new();
        sheet.book.as_one_step(|| {
            sheet.write(wanted)?;
            stored = contents(sheet, wanted.keys())?;
            match stored.values().zip(self.before.values()).all(|(now, old)| now.has_input_of(old)) {
                true => Err(Code::NotEditable.error("The app put the old values back. Nothing was changed.")),
                false => Ok(()),
            }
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
        (self.texts_after, self.after) = (texts_of(&self.sheet, &stored), stored);
        let (counts, changes) = (self.counts(), self.differences(0, SAMPLE));
        Ok((self, Report { counts, changes, notes: note.into_iter().collect(), ..Report::default() }))
    }

    /// All that it overwrites, in full.
    pub fn replaced(&self) -> Vec<(String, Value)> {
        self.before.iter().map(|(pos, cell)| (pos.to_string(), cell.input())).collect()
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
            let place = follow(&events, &self.sheet.id, *pos);
            let showing = now.as_ref().filter(|now| {
                place.map_or(now.protection.withheld.is_empty(), |place| now.protection.shows(place))
            });
            let [before, after] = [before, after].map(|cell| match showing {
                Some(now) => now.typed_value(place.unwrap_or(*pos), &cell.input()).brief(),
                None => Value::Text("(withheld)".into()),
            });
            let place = Place::Cells { sheet: self.sheet.name.clone(), range: Some(pos.to_string()) };
            let [before_text, after_text] =
                [&self.texts_before, &self.texts_after].map(|texts| showing.and(texts.get(pos)).cloned());
            Difference {
                place,
                what: What::Changed {
                    field: None,
                    before,
                    after,
                    displayed: Displayed { before_text, after_text },
                },
            }
        };
        self.before.iter().zip(self.after.values()).skip(offset).take(count).map(difference).collect()
    }

    fn revert<'a>(&'a self, _: &'a Run<'a>) -> Task<'a, Result<Outcome>> {
        Outcome::at_once(self.take_back())
    }
}

impl CellEdit {
    fn take_back(&self) -> Result<(Rc<dyn Change>, Report)> {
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
        let (expected, wanted) = (moved(&self.after)?, moved(&self.before)?);
        Area::around(wanted.keys().copied())
            .map_or(Ok(()), |area| sheet.check_may(Permission::SetValues, area))?;
        let now = contents(&sheet, expected.keys())?;
        if let Some(((pos, _), _)) =
            now.iter().zip(expected.values()).find(|((_, now), then)| !now.has_input_of(then))
        {
            return Err(conflict(&format!("{}!{pos} has changed", sheet.name)));
        }
        let (done, report) = Self::plan(sheet, wanted, !self.is_agents, &snapshot, &self.books)?.commit()?;
        Ok((Rc::new(done), report))
    }
}
