//! The number formats that Univer gives formulas as it calculates: `=MAX(A1:A9)` gets a date's once those are dates. They
//! come after a write and outside its undo step, and stay when their cause has gone.

use vtable_tools::Result;

use super::adapter::{Book, Mutations};
use super::address::Pos;
use super::shift_log::{Event, follow};

#[derive(Clone)]
pub struct Inferred {
    /// Its id.
    pub sheet: String,
    pub pos: Pos,
    pub format: String,
}

/// Those that their cells still have after `events`, at their new places.
pub fn remaining(all: &[Inferred], book: &Book, events: &[Event]) -> Result<Vec<Inferred>> {
    let sheets = book.sheets()?;
    let remains = |one: &Inferred| {
        let (sheet, pos) =
            (sheets.iter().find(|sheet| sheet.id == one.sheet)?, follow(events, &one.sheet, one.pos)?);
        (sheet.formula_format(pos)? == one.format).then(|| Inferred { pos, ..one.clone() })
    };
    Ok(all.iter().filter_map(remains).collect())
}

/// What takes them off, and what puts them back.
pub fn removal(all: &[Inferred], book: &Book) -> Result<Mutations> {
    let mut mutations = Mutations::default();
    for run in all.chunk_by(|one, next| one.sheet == next.sheet) {
        let Some(Inferred { sheet, .. }) = run.first() else { continue };
        mutations.redo.push(book.setting_formats(sheet, run.iter().map(|one| (one.pos, None)))?);
        mutations
            .undo
            .push(book.setting_formats(sheet, run.iter().map(|one| (one.pos, Some(&*one.format))))?);
    }
    Ok(mutations)
}
