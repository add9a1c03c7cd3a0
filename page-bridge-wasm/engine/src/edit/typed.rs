//! An edit that the app's own editor makes, as a change for the history.

use std::rc::Rc;

use vtable_tools::Result;

use super::FindTables;
use super::change::{CellChange, TableChange, Transaction, records_of};
use super::displayed::{self, Side};
use super::identity::{self, RecordRef};
use super::side_effects::SideEffects;
use crate::grid::{Field, Subset};
use crate::history::{Change, Report};
use crate::table::Table;
use crate::value::Value;

pub struct TypedEdit {
    table: Rc<Table>,
    side_effects: SideEffects,
    cell: CellChange,
}

pub struct TypedOutcome {
    /// What the cell stores and displays now.
    pub value: Value,
    pub text: Value,
    pub has_changed: bool,
    /// None if neither this cell nor any other changed.
    pub change: Option<Rc<dyn Change>>,
    pub report: Report,
}

impl TypedEdit {
    /// Comes before the editor is opened.
    pub fn start(table: &Rc<Table>, row: usize, field: &Field) -> Result<Self> {
        let target = RecordRef::new(table, row);
        let before = table.value(&target.record, field)?;
        let mut cell = CellChange::new(target, field.name.clone(), before.clone(), before);
        displayed::note(table, std::slice::from_mut(&mut cell), Side::Before);
        Ok(Self {
            table: table.clone(),
            side_effects: SideEffects::watch(table.clone(), &TableChange::default())?,
            cell,
        })
    }

    pub fn finish(self, find: FindTables) -> Result<TypedOutcome> {
        let (after, mut cell, mut report) = (self.table.reopen()?, self.cell.clone(), Report::default());
        cell.target.follow(&after, identity::find(&after, [&cell.target].into_iter())?.pop().flatten());
        let field = after.field(&cell.field)?;
        cell.after = after.value(&cell.target.record, field)?;
        let (value, text) =
            (cell.after.value.clone(), after.texts(field, Subset::one(&cell.target.record))?.value(0));
        displayed::note(&after, std::slice::from_mut(&mut cell), Side::After);
        let has_changed = value != cell.before.value;

        let part = |cell| TableChange { cells: vec![cell], ..TableChange::none_in(&after.name) };
        let (asked, mut done) = (part(CellChange { after: cell.after.clone(), ..self.cell }), part(cell));
        let others = self.side_effects.finish(&after, &asked, &done, &mut report)?;
        done.cells.retain(|_| has_changed);
        // The editor may have filled these in itself, and would not be there to do so again at an undo.
        let shown = after.grid.shown(Subset::These(&records_of(others.iter().map(|other| &other.target))))?;
        let has_cell = |other: &CellChange| {
            after.field(&other.field).is_ok_and(|field| field.is_in_grid()) && !after.grid.kind().is_pivot()
        };
        let writable = others.into_iter().zip(shown).filter(|(other, shown)| *shown && has_cell(other));
        done.cells.extend(writable.map(|(other, _)| other));

        let change = (!done.cells.is_empty()).then(|| Rc::new(Transaction { find, parts: vec![done] }) as _);
        Ok(TypedOutcome { value, text, has_changed, change, report })
    }
}
