//! Notes what the user sees of changed cells.

use std::collections::BTreeMap;

use super::change::{CellChange, records_of};
use crate::grid::{Simulation, Stored, Subset};
use crate::history::Displayed;
use crate::table::Table;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Before,
    After,
}

impl Side {
    fn of(self, cell: &CellChange) -> &Stored {
        if self == Self::Before { &cell.before } else { &cell.after }
    }
}

/// For cells that hold that side's value now. A formatter that throws only costs the text.
pub fn note(table: &Table, cells: &mut [CellChange], side: Side) {
    let mut by_field = BTreeMap::<_, Vec<_>>::new();
    cells.iter_mut().for_each(|cell| by_field.entry(cell.field.clone()).or_default().push(cell));
    for (name, cells) in by_field {
        let Some(field) = table.field(&name).ok().filter(|field| field.is_formatted()) else { continue };
        let records = records_of(cells.iter().map(|cell| &cell.target));
        let texts =
            table.texts(field, Subset::These(&records)).ok().filter(|_| !table.shows_masked(field, &records));
        for (index, cell) in cells.into_iter().enumerate() {
            let text = texts
                .as_ref()
                .and_then(|texts| Displayed::side(&side.of(cell).value, &texts.value(index).to_text()));
            *if side == Side::Before {
                &mut cell.displayed.before_text
            } else {
                &mut cell.displayed.after_text
            } = text;
        }
    }
}

/// For cells that hold the other side's.
pub fn note_simulated(table: &Table, cells: &mut [CellChange], side: Side) {
    let is_formatted = |cell: &CellChange| table.field(&cell.field).is_ok_and(|field| field.is_formatted());
    let mut simulation = Simulation::on(&*table.grid);
    let mut simulate = |cell: &CellChange| {
        table.keep_alive();
        table.field(&cell.field).is_ok_and(|field| simulation.set(&cell.target.record, field, side.of(cell)))
    };
    if cells.iter().any(is_formatted) && cells.iter().all(|cell| simulate(cell) || !is_formatted(cell)) {
        note(table, cells, side);
    }
}
