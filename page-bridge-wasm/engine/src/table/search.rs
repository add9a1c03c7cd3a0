//! Finds a text in a table's stored and displayed values.

use serde::Serialize;
use vtable_tools::Result;

use super::Table;
use crate::grid::{Field, Subset, Values};
use crate::value::Value;

#[derive(Serialize)]
pub struct Match {
    table: String,
    #[serde(rename = "_row")]
    row: usize,
    key: Value,
    field: String,
    value: Value,
    /// As displayed, where that is not the value itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<Value>,
}

/// What was read of one field.
struct Searched {
    /// None for a plain key, which is read only in the likely rows.
    stored: Option<Box<dyn Values>>,
    /// None where it can't differ from what is stored.
    displayed: Option<Box<dyn Values>>,
}

pub struct Search<'a> {
    table: &'a Table,
    fields: Vec<Searched>,
    /// Row and field, in that order.
    hits: Vec<(usize, usize)>,
}

impl<'a> Search<'a> {
    /// `needle` is in lower case.
    pub fn of(table: &'a Table, needle: &str) -> Result<Self> {
        let keys: Vec<_> = table.fields.iter().filter_map(Field::plain_key).collect();
        let likely_rows = table.grid.likely_rows(&table.records, &keys, needle)?;
        let (mut fields, mut hits) = (Vec::new(), Vec::new());
        for (index, field) in table.fields.iter().enumerate() {
            let found_in = |values: &dyn Values| -> Result<Vec<usize>> {
                let (likely, places) = values.likely(needle)?;
                table.keep_alive();
                let likely = table.noting_unloaded(field, likely);
                Ok(likely.rows_containing(needle).filter_map(|at| places.get(at).copied()).collect())
            };
            let is_control = field.toggle().is_some();
            let is_formatted =
                is_control || field.columns.first().is_some_and(|column| column.format.is_some());
            let stored = field.plain_key().is_none().then(|| table.values(field)).transpose()?;
            let displayed =
                is_formatted.then(|| table.grid.displayed(Subset::All(&table.records), field)).transpose()?;
            if stored.is_none() {
                let found =
                    found_in(&*table.grid.values(Subset::Rows(&table.records, &likely_rows), field)?)?;
                hits.extend(found.into_iter().filter_map(|at| Some((*likely_rows.get(at)?, index))));
            }
            // A control's 1 or 0 is not text that anyone sees.
            for values in stored.iter().filter(|_| !is_control).chain(&displayed) {
                hits.extend(found_in(&**values)?.into_iter().map(|row| (row, index)));
            }
            fields.push(Searched { stored, displayed });
        }
        hits.sort_unstable();
        hits.dedup();
        Ok(Self { table, fields, hits })
    }

    pub fn total(&self) -> usize {
        self.hits.len()
    }

    pub fn matches(&self, offset: usize, count: usize) -> impl Iterator<Item = Match> {
        self.hits.iter().skip(offset).take(count).filter_map(|&(row, field)| self.describe(row, field))
    }

    fn describe(&self, row: usize, field: usize) -> Option<Match> {
        let (searched, field) = (self.fields.get(field)?, self.table.fields.get(field)?);
        let record = self.table.records.get(row);
        let value = match &searched.stored {
            Some(values) => values.get(row).value,
            None => self.table.value(&record, field).unwrap_or_default().value,
        };
        let text = searched.displayed.as_ref().map(|displayed| displayed.get(row).value.to_text());
        Some(Match {
            table: self.table.name.clone(),
            row,
            key: self.table.label(&record),
            field: field.name.clone(),
            text: text.filter(|text| *text != value.to_text()).map(|text| Value::Text(text).brief()),
            value: value.brief(),
        })
    }
}
