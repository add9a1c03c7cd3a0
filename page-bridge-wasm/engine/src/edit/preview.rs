//! An edit as the table that the user is asked to approve.

use vtable_tools::Result;

use super::change::{RecordChange, TableChange, Transaction};
use super::identity::contents;
use crate::history::{Preview, ROWS_SHOWN, Row};
use crate::table::{Table, Tables};
use crate::value::Value;

impl Transaction {
    pub fn preview(&self, tables: &dyn Tables) -> Result<Preview> {
        let mut preview = Preview::default();
        for part in &self.parts {
            let (table, room) = (tables.table(&part.table)?, ROWS_SHOWN - preview.rows.len());
            preview.rows.extend(rows(&table, part).take(room).collect::<Result<Vec<_>>>()?);
            preview.changes += part.len();
        }
        Ok(preview)
    }
}

/// Removals come first, so that many small changes can't push one out of sight.
fn rows<'a>(table: &'a Table, change: &'a TableChange) -> impl Iterator<Item = Result<Row>> + 'a {
    let cells = change.cells.iter().map(move |cell| {
        let (place, field) = (table.place(&cell.target.record), table.field(&cell.field)?.title());
        let [before, after] = cell.displayed.beside(&cell.before.value, &cell.after.value).map(Some);
        Ok(Row { place, field, before, after })
    });
    let removed = change.removed.iter().map(|gone| addition(table, gone).map(Row::reversed));
    removed.chain(change.added.iter().map(|new| addition(table, new))).chain(cells)
}

fn addition(table: &Table, RecordChange { target, size, .. }: &RecordChange) -> Result<Row> {
    let line =
        |(name, value): (String, Value)| Ok(format!("{}: {}", table.field(&name)?.title(), value.to_text()));
    let lines = contents(table, &target.record)?.into_iter().map(line).collect::<Result<Vec<_>>>()?;
    let descendants = if *size > 1 { format!(" (+{})", size - 1) } else { String::new() };
    let place = table.place(&target.record) + &descendants;
    Ok(Row { place, field: String::new(), before: None, after: Some(lines.join(" · ")) })
}
