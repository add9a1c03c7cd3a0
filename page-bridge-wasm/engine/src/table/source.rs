//! A table's columns in SQL: its fields, then the hidden ones, each field's displayed text, and those added on demand.

use vtable_tools::{Code, Error, Result};

use super::Table;
use super::on_demand::{Look, OnDemand, SELECTED};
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

/// With `FIELD` for any field.
pub fn hidden_column_names() -> Vec<String> {
    let of_fields =
        [TEXT_SUFFIX].into_iter().chain(Look::ALL.map(Look::suffix)).map(|suffix| format!("FIELD{suffix}"));
    HIDDEN.iter().map(|(_, name)| *name).chain([SELECTED]).map(String::from).chain(of_fields).collect()
}

/// What an SQL column stands for.
pub enum SqlColumn<'a> {
    Stored(&'a Field),
    Text(&'a Field),
    Hidden(Hidden),
    OnDemand(OnDemand),
}

impl Table {
    pub(crate) fn sql_column(&self, index: usize) -> Option<SqlColumn<'_>> {
        let after_fields = index.saturating_sub(self.fields.len());
        (self.fields.get(index).map(SqlColumn::Stored))
            .or_else(|| HIDDEN.get(after_fields).map(|(hidden, _)| SqlColumn::Hidden(*hidden)))
            .or_else(|| self.fields.get(after_fields - HIDDEN.len()).map(SqlColumn::Text))
            .or_else(|| {
                let after_texts = after_fields - HIDDEN.len() - self.fields.len();
                self.on_demand.borrow().get(after_texts).copied().map(SqlColumn::OnDemand)
            })
    }
}

impl Source for Table {
    fn name(&self) -> &str {
        &self.name
    }

    fn prepare_for(&self, sql: &str) {
        self.add_on_demand(sql);
    }

    fn take_gaps(&self) -> Vec<String> {
        self.gaps.take()
    }

    fn columns(&self) -> Vec<ColumnDef> {
        let stored = self.fields.iter().map(|field| ColumnDef { name: field.name.clone(), hidden: false });
        let texts = self.fields.iter().map(|field| format!("{}{TEXT_SUFFIX}", field.name));
        let on_demand = self.on_demand.borrow().clone().into_iter().map(|column| self.on_demand_name(column));
        let hidden = HIDDEN.iter().map(|(_, name)| name.to_string()).chain(texts).chain(on_demand);
        stored.chain(hidden.map(|name| ColumnDef { name, hidden: true })).collect()
    }

    fn column_type(&self, column: usize, _: &str, values: &Column) -> ColumnType {
        match self.sql_column(column) {
            Some(SqlColumn::Stored(field)) => self.type_of(field, values, &|row| row),
            Some(SqlColumn::OnDemand(OnDemand::Look(_, Look::Color | Look::Background))) => {
                ColumnType::of(Form::Text)
            }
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
            SqlColumn::OnDemand(column) => return self.load_on_demand(column),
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
