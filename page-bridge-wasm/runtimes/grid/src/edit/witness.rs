//! Puts into the history an edit that the app's own editor made.

use std::rc::Rc;

use bridge_engine::history::Report;
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::js::Js;
use vtable_tools::Result;

use super::change::{CellChange, TableChange, Transaction};
use super::pin::{self, Pin};
use super::watch::Watch;
use crate::GridTools;
use crate::adapter::value_of;
use crate::table::{Field, Table};

pub struct Witness<'a> {
    table: &'a Table,
    watch: Watch<'a>,
    cell: CellChange,
}

pub struct Seen {
    pub value: Value,
    pub text: Value,
    pub has_changed: bool,
    /// Its id in the history, if anything changed.
    pub edit: Option<String>,
    pub report: Report,
}

impl<'a> Witness<'a> {
    pub fn start(table: &'a Table, row: usize, field: &Field) -> Result<Self> {
        let pin = Pin::new(table, row);
        let before = field.accessor.get(&pin.record)?;
        let cell =
            CellChange { pin, field: field.name.clone(), after: before.clone(), before, is_implied: false };
        Ok(Self { table, watch: Watch::start(table, &TableChange::default())?, cell })
    }

    pub fn finish(self, tools: &GridTools, call: &CallContext, typed: &str) -> Result<Seen> {
        let (after, mut cell, mut report) = (self.table.reopen()?, self.cell.clone(), Report::default());
        cell.pin.follow(&after, pin::find(&after, [&cell.pin].into_iter())?.pop().flatten());
        let field = after.field(&cell.field)?;
        cell.after = field.accessor.get(&cell.pin.record)?;
        let (value, text) =
            (value_of(&cell.after), after.texts_in(field, &Js::from_iter([&cell.pin.record]))?.value(0));
        let has_changed = value != value_of(&cell.before);

        let part = |cell| TableChange { cells: vec![cell], ..TableChange::none_in(&after.name) };
        let mut done = part(cell.clone());
        let others = self.watch.finish(
            &after,
            &part(CellChange { after: cell.after, ..self.cell }),
            &done,
            &mut report,
        )?;
        done.cells.retain(|_| has_changed);
        // The editor may have filled these in itself, and would not be there to do so again at an undo.
        let shown = after.grid.shown(&others.iter().map(|other| &other.pin.record).collect())?;
        let has_cell = |other: &CellChange| {
            after.field(&other.field).is_ok_and(|field| field.is_in_grid()) && !after.grid.kind().is_pivot()
        };
        done.cells.extend(
            others
                .into_iter()
                .zip(shown)
                .filter(|(other, shown)| *shown && has_cell(other))
                .map(|(other, _)| other),
        );

        let edit = (!done.cells.is_empty()).then(|| {
            let transaction = Transaction { tables: tools.tables.clone(), parts: vec![done] };
            call.record("vtable_cell_type", typed, Rc::new(transaction))
        });
        Ok(Seen { value, text, has_changed, edit, report })
    }
}
