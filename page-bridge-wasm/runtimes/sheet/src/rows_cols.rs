//! The arguments of `sheet_edit_rows_cols`. Univer checks none: it deletes the last rows in place of ones past the end.

use vtable_tools::catalog::sheet::{EditRowsCols, LineAction};
use vtable_tools::{Code, Result, clip};

use super::adapter::Book;
use super::address::{Axis, Lines, MAX_COLS, MAX_ROWS};
use super::pick;
use super::structure::{Action, Operation};

pub fn plan(args: &EditRowsCols, book: &Book) -> Result<Operation> {
    let (axis, inserts) = match args.action {
        LineAction::InsertRows => (Axis::Rows, true),
        LineAction::DeleteRows => (Axis::Rows, false),
        LineAction::InsertCols => (Axis::Cols, true),
        LineAction::DeleteCols => (Axis::Cols, false),
    };
    let refuse = |message: String| Err(Code::BadArguments.error(message));
    let Some(at) = axis.parse(args.at.trim()) else {
        let wanted = axis.of(("a row's number, from 1", "a column's letter, such as C"));
        return refuse(format!("`at` must be {wanted}, not `{}`.", clip(&args.at, 40)));
    };
    let sheet = pick::sheet(book, args.sheet.as_deref())?;
    let (count, length, noun) =
        (args.count.map_or(1, |count| count.get()), sheet.length(axis)?, axis.of(("row", "column")));
    let lines = Lines { axis, at, count };
    if at + if inserts { 0 } else { count } > length {
        let last = axis.label(length.saturating_sub(1));
        return refuse(format!(
            "{} is out of bounds: the last {noun} of {} is {last}.",
            lines.area(),
            sheet.name
        ));
    }
    let most = axis.of((MAX_ROWS, MAX_COLS));
    if if inserts { length + count > most } else { count == length } {
        return refuse(format!("A sheet has from 1 to {most} {noun}s."));
    }
    // Univer would skip those rows, and delete the others.
    if args.action == LineAction::DeleteRows {
        for row in at..at + count {
            if sheet.is_filtered_out(row)? {
                return Err(Code::HiddenByFilter.error(format!("The sheet's filter hides row {}.", row + 1)));
            }
        }
    }
    Ok(Operation {
        sheet: sheet.name,
        action: if inserts { Action::Insert(lines) } else { Action::Delete(lines) },
    })
}
