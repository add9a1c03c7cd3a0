//! An edit that the app's own editor makes. It settles like any other, and becomes a change for the history.

use std::rc::Rc;

use vtable_tools::Result;

use super::apply::Written;
use super::change::{CellChange, TableChange};
use super::commit::{Commit, field_names};
use super::displayed::{self, Side};
use super::identity::{self, RecordRef};
use crate::grid::{Field, Stored, Subset};
use crate::history::Outcome;
use crate::run::Run;
use crate::settle::{Fate, Settling, Write};
use crate::table::{FindTables, Identity, Table};
use crate::value::Value;

pub struct TypedEdit {
    written: Written,
    cell: CellChange,
    write: Write,
    find: FindTables,
}

/// The same once the editor is open, from when the app's timers and requests count.
pub struct Typing {
    commit: Commit,
    cell: CellChange,
}

pub struct TypedOutcome {
    /// What the cell stores and displays now.
    pub value: Value,
    pub text: Value,
    pub has_changed: bool,
    pub outcome: Outcome,
}

impl TypedEdit {
    /// Comes before the editor is opened.
    pub fn start(table: &Rc<Table>, row: usize, field: &Field, text: &str, find: FindTables) -> Result<Self> {
        let target = RecordRef::new(table, row, &Rc::new(Identity::of(table, &[&field.name])?));
        let (key, cell) = (target.key_in_requests(table), Some((field.name.clone(), text.into())));
        let write = Write { key, cell, fields: field_names(table) };
        let before = table.value(&target.record, field)?;
        let mut cell = CellChange::new(target, field.name.clone(), before.clone(), before);
        displayed::note(table, std::slice::from_mut(&mut cell), Side::Before);
        let asked = TableChange { cells: vec![cell.clone()], ..TableChange::none_in(&table.name) };
        Ok(Self { written: Written::prepare(table.clone(), asked, 0)?, cell, write, find })
    }

    pub fn observe(self) -> Result<Typing> {
        let Self { written, cell, write, find } = self;
        let settling = Settling::begin(find().observe()?, vec![write]);
        Ok(Typing {
            commit: Commit { find, written: vec![written], settling, left_out: Vec::new(), is_typed: true },
            cell,
        })
    }
}

impl Typing {
    /// What the cell stores and displays now.
    fn read(&self) -> Result<(Stored, Value)> {
        let Some(part) = self.commit.written.first() else { return Ok(Default::default()) };
        let (table, mut target) =
            (self.commit.table_now(part).unwrap_or(part.table.clone()), self.cell.target.clone());
        target.follow(&table, identity::find(&table, [&target].into_iter())?.pop().flatten());
        let field = table.field(&self.cell.field)?;
        Ok((table.value(&target.record, field)?, table.texts(field, Subset::one(&target.record))?.value(0)))
    }

    /// Comes once the editor has closed.
    pub async fn finish(mut self, run: &Run<'_>) -> Result<TypedOutcome> {
        let (handed_over, _) = self.read()?;
        let was_taken = handed_over.value != self.cell.before.value;
        let typed = CellChange { after: handed_over.clone(), ..self.cell.clone() };
        self.commit
            .written
            .iter_mut()
            .filter(|_| was_taken)
            .for_each(|part| part.done.cells = vec![typed.clone()]);
        self.commit.settle(run).await;
        let (stored, text) = self.read()?;
        let is_refused = matches!(self.commit.settling.saves.fate(0), Fate::Refused { .. });
        let cell = CellChange { after: if was_taken { handed_over } else { stored.clone() }, ..self.cell };
        let has_changed = stored.value != cell.before.value;
        self.commit.written.iter_mut().for_each(|part| part.done.cells = vec![cell.clone()]);
        let mut outcome = self.commit.conclude()?;
        // What the editor itself did not take was never the app's to reject.
        outcome.report.rejected.retain(|_| was_taken || is_refused);
        Ok(TypedOutcome { value: stored.value, text, has_changed, outcome })
    }
}
