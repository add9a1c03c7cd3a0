//! An edit as the user is shown it: in the grid's own titles and texts.

use vtable_tools::Result;

use super::cells::current_values;
use super::change::{RecordChange, TableChange, Transaction};
use super::identity;
use crate::grid::{Field, Record};
use crate::history::{Captions, Difference, Displayed, Preview, ROWS_SHOWN, Row, What};
use crate::table::{Table, Tables};
use crate::value::Value;

impl TableChange {
    pub fn captions(&self, table: &Table) -> Captions {
        Captions::of(table, self.cells.iter().map(|cell| cell.field.as_str()))
    }

    /// With what the first records hold that are removed or added.
    fn described<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = Difference> + 'a {
        let content = |records: &[RecordChange], index: usize, is_new| {
            let record = records.get(index).filter(|_| index < ROWS_SHOWN)?;
            Some(Value::Text(content_of(table, &record.target.record, is_new)))
        };
        self.differences(0).enumerate().map(move |(index, mut difference)| {
            table.keep_alive();
            let index = index.saturating_sub(self.cells.len());
            match &mut difference.what {
                What::Deleted { before, .. } => *before = content(&self.removed, index, false),
                What::Inserted { after, .. } => {
                    *after = content(&self.added, index - self.removed.len(), true)
                }
                What::Changed { .. } => {}
            }
            difference
        })
    }
}

impl Transaction {
    pub fn preview(&self, tables: &dyn Tables) -> Result<Preview> {
        let opened = self.parts.iter().map(|part| tables.table(&part.table)).collect::<Result<Vec<_>>>()?;
        let parts = || self.parts.iter().zip(&opened);
        let captions: Vec<_> = parts().map(|(part, table)| part.captions(table)).collect();
        Ok(Preview::of(parts().flat_map(|(part, table)| part.described(table)), &captions))
    }

    /// See [`crate::history::Change::changed_since`].
    pub fn first_changed_cell(&self) -> Option<Row> {
        let tables = (self.find)();
        self.parts.iter().find_map(|part| {
            let table = tables.table(&part.table).ok()?;
            let records = identity::current(&table, part.cell_targets()).ok()?;
            let values = current_values(&table, &part.cells, &records).ok()?;
            let mut cells = part.cells.iter().zip(records).zip(values);
            let ((cell, record), now) = cells.find(|((cell, _), now)| now.value != cell.after.value)?;
            let field = table.field(&cell.field).ok()?;
            let displayed = Displayed {
                before_text: cell.displayed.after_text.clone(),
                after_text: table.formatted(&record, field),
            };
            let [before, after] = displayed.for_user(&cell.after.value, &now.value).map(Some);
            Some(Row { place: table.place(&record), field: field.title(), before, after })
        })
    }
}

/// The columns that the user can see. A new record may have values for others, which they should know of too.
fn content_of(table: &Table, record: &Record, is_new: bool) -> String {
    let line = |field: &Field| {
        let value = table.value(record, field).ok()?.value;
        let text = Displayed::text_or(&value, table.formatted(record, field).as_deref());
        (!text.is_empty()).then(|| format!("{}: {text}", field.title()))
    };
    let fields = table.fields.iter().filter(|field| field.is_data() && (is_new || field.is_in_grid()));
    fields.filter_map(line).collect::<Vec<_>>().join(" · ")
}
