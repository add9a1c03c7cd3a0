//! A table's columns in SQL: its fields, then the hidden ones, then each field's displayed text.

use vtable_tools::{Code, Error, Result};

use super::Table;
use crate::grid::{Field, Subset};
use crate::sql::{Column, ColumnDef, Names, POSITION, Source, TEXT_SUFFIX};
use crate::types::{ColumnType, Form};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Hidden {
    Row,
    Shown,
    Order,
    Parent,
    Depth,
}

const HIDDEN: [(Hidden, &str); 5] = [
    (Hidden::Row, POSITION),
    (Hidden::Shown, "_shown"),
    (Hidden::Order, "_order"),
    (Hidden::Parent, "_parent"),
    (Hidden::Depth, "_depth"),
];

pub fn reserved_names() -> Names {
    Names::besides(HIDDEN.map(|(_, name)| name))
}

/// What an SQL column stands for.
pub enum SqlColumn<'a> {
    Stored(&'a Field),
    Text(&'a Field),
    Hidden(Hidden),
}

impl Table {
    pub(crate) fn sql_column(&self, index: usize) -> Option<SqlColumn<'_>> {
        let after_fields = index.saturating_sub(self.fields.len());
        (self.fields.get(index).map(SqlColumn::Stored))
            .or_else(|| HIDDEN.get(after_fields).map(|(hidden, _)| SqlColumn::Hidden(*hidden)))
            .or_else(|| self.fields.get(after_fields - HIDDEN.len()).map(SqlColumn::Text))
    }
}

impl Source for Table {
    fn name(&self) -> &str {
        &self.name
    }

    fn columns(&self) -> Vec<ColumnDef> {
        let stored = self.fields.iter().map(|field| ColumnDef { name: field.name.clone(), hidden: false });
        let texts = self.fields.iter().map(|field| format!("{}{TEXT_SUFFIX}", field.name));
        let hidden = HIDDEN.iter().map(|(_, name)| name.to_string()).chain(texts);
        stored.chain(hidden.map(|name| ColumnDef { name, hidden: true })).collect()
    }

    fn column_type(&self, column: usize, _: &str, values: &Column) -> ColumnType {
        match self.sql_column(column) {
            Some(SqlColumn::Stored(field)) => self.type_of(field, values, &|row| row),
            _ => ColumnType::of(Form::Number),
        }
    }

    fn is_formatted(&self, column: usize) -> bool {
        self.fields.get(column).is_some_and(Field::is_formatted)
    }

    fn withheld(&self) -> Option<String> {
        self.mask_note()
    }

    fn write_refusal(&self) -> Option<Error> {
        self.writer().err()
    }

    fn present(&self) -> Vec<bool> {
        self.records.present.clone()
    }

    fn load_all(&self, columns: &[usize]) -> Result<Vec<Column>> {
        let plain =
            |&column: &usize| self.fields.get(column).and_then(|field| Some((field, field.plain_key()?)));
        let (fields, keys): (Vec<_>, Vec<_>) = columns.iter().map_while(plain).unzip();
        let read = (!keys.is_empty()).then(|| self.grid.columns_under(&self.records, &keys)).flatten();
        let read = read.transpose()?.unwrap_or_default();
        let others = columns.iter().skip(read.len()).map(|&column| self.load(column));
        read.into_iter()
            .zip(fields)
            .map(|(column, field)| Ok(self.noting_unloaded(field, column)))
            .chain(others)
            .collect()
    }

    fn load(&self, column: usize) -> Result<Column> {
        let (rows, all) = (0..self.records.rows(), Subset::All(&self.records));
        let numbers = match self.sql_column(column).ok_or_else(|| Code::SqlError.error("No such column."))? {
            SqlColumn::Stored(field) => return self.stored(field),
            SqlColumn::Text(field) => return self.texts(field, all),
            SqlColumn::Hidden(Hidden::Row) => rows.map(Some).collect(),
            SqlColumn::Hidden(Hidden::Shown) => {
                self.grid.shown(all)?.into_iter().map(|shown| Some(shown.into())).collect()
            }
            SqlColumn::Hidden(Hidden::Order) => self.grid.order(&self.records)?,
            SqlColumn::Hidden(Hidden::Parent) => self.grid.parent_rows(&self.records)?,
            SqlColumn::Hidden(Hidden::Depth) => {
                rows.map(|row| Some(self.records.ancestors(row).count())).collect()
            }
        };
        Ok(numbers
            .into_iter()
            .map(|number| number.map_or(Value::Null, |number| Value::Number(number as f64)))
            .collect())
    }
}
