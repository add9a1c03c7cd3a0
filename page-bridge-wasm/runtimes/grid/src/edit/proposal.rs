//! An edit as the table that the user is asked to approve.

use bridge_page::consent::{Proposal, ROWS_SHOWN, Row};
use bridge_page::js::Js;
use vtable_tools::Result;

use super::change::{Placed, TableChange, Transaction};
use super::pin::contents;
use crate::adapter::value_of;
use crate::catalog::Page;
use crate::table::Table;

impl Transaction {
    pub fn proposal(&self, page: &Page) -> Result<Proposal> {
        let mut proposal = Proposal::default();
        for part in &self.parts {
            let (table, room) = (page.table(Some(&part.table))?, ROWS_SHOWN - proposal.rows.len());
            proposal.rows.extend(rows(&table, part).take(room).collect::<Result<Vec<_>>>()?);
            proposal.changes += part.len();
        }
        Ok(proposal)
    }
}

/// Removals come first, so that many small changes can't push one out of sight.
fn rows<'a>(table: &'a Table, change: &'a TableChange) -> impl Iterator<Item = Result<Row>> + 'a {
    let text = |value: &Js| Some(value_of(value).to_text());
    let cells = change.cells.iter().map(move |cell| {
        let (place, field) = (table.place(&cell.pin.record), table.field(&cell.field)?.title());
        Ok(Row { place, field, before: text(&cell.before), after: text(&cell.after) })
    });
    let removed = change.removed.iter().map(|placed| addition(table, placed).map(Row::reversed));
    removed.chain(change.added.iter().map(|placed| addition(table, placed))).chain(cells)
}

fn addition(table: &Table, Placed { pin, size, .. }: &Placed) -> Result<Row> {
    let line = |(name, value): (String, bridge_engine::value::Value)| {
        Ok(format!("{}: {}", table.field(&name)?.title(), value.to_text()))
    };
    let lines = contents(table, &pin.record)?.into_iter().map(line).collect::<Result<Vec<_>>>()?;
    let descendants = if *size > 1 { format!(" (+{})", size - 1) } else { String::new() };
    Ok(Row {
        place: table.place(&pin.record) + &descendants,
        field: String::new(),
        before: None,
        after: Some(lines.join(" · ")),
    })
}
