//! The files of a call as the read-only SQL tables `f1`, `f2`, …

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use vtable_tools::files::{InputColumn, InputTable, input_name};
use vtable_tools::{Code, Error, Result, clip};

use super::Transfer;
use crate::sql::{Column, ColumnDef, LINE, Names, POSITION, Provider, Source, TEXT_SUFFIX, quoted};
use crate::types::{ColumnType, Hints};
use crate::value::Value;

/// A wide file's notes must leave a result room for its rows.
const LISTING_CHARS: usize = 1200;
const MAX_COLUMN_NOTES: usize = 12;

pub struct FileTables(Vec<Rc<FileTable>>);

struct FileTable {
    name: String,
    input: InputTable,
    /// Each column's name in SQL.
    names: Vec<String>,
    transfer: Rc<Transfer>,
    /// The columns whose values were read. Only their notes bear on the result.
    used: RefCell<BTreeSet<usize>>,
}

impl FileTables {
    pub fn of(transfer: &Rc<Transfer>) -> Self {
        let table = |(index, input): (usize, &InputTable)| {
            let mut taken = Names::besides([POSITION, LINE]);
            let names = input.columns.iter().map(|column| taken.claim(&column.name)).collect();
            let (name, input, transfer) = (input_name(index), input.clone(), transfer.clone());
            Rc::new(FileTable { name, input, names, transfer, used: RefCell::default() })
        };
        Self(transfer.tables.iter().enumerate().map(table).collect())
    }
}

impl Provider for FileTables {
    fn names(&self) -> Vec<String> {
        self.0.iter().map(|file| file.name.clone()).collect()
    }

    fn open(&self, name: &str) -> Result<Rc<dyn Source>> {
        let file = self.0.iter().find(|file| file.name == name).cloned();
        Ok(file.ok_or_else(|| Code::NotFound.error(format!("The call has no file {name}.")))?)
    }

    fn notes(&self) -> Result<Vec<String>> {
        Ok(self.0.iter().flat_map(|file| file.notes()).collect())
    }
}

impl FileTable {
    /// Its columns, which nothing else tells an agent, and what was skipped or reinterpreted.
    fn notes(&self) -> Vec<String> {
        let mut notes = vec![self.listing()];
        notes.extend(self.input.notes.iter().map(|note| format!("{} {note}", self.name)));
        if let Some((name, column)) = self.named_columns().find(|(name, column)| **name != column.name) {
            notes.push(format!(
                "{} numbers a name that is taken: {} is headed {}.",
                self.name,
                quoted(name),
                quoted(&column.name)
            ));
        }
        let used = self.used.borrow();
        let of_used = self.named_columns().enumerate().filter(|(index, _)| used.contains(index));
        let mut of_columns = of_used.flat_map(|(_, (name, column))| {
            column.notes.iter().map(move |note| format!("{}.{} {note}", self.name, quoted(name)))
        });
        notes.extend(of_columns.by_ref().take(MAX_COLUMN_NOTES));
        if let more @ 1.. = of_columns.count() {
            notes.push(format!(
                "{} has {more} more notes on columns; select fewer columns to see them.",
                self.name
            ));
        }
        notes
    }

    fn named_columns(&self) -> impl Iterator<Item = (&String, &InputColumn)> {
        self.names.iter().zip(&self.input.columns)
    }

    fn listing(&self) -> String {
        let columns: Vec<_> =
            self.named_columns().map(|(name, column)| format!("{} {}", quoted(name), column.kind)).collect();
        format!("{} has {} rows: {}.", self.name, self.input.rows, clip(&columns.join(", "), LISTING_CHARS))
    }

    fn values(&self, name: &str, column: &InputColumn) -> Result<Vec<Value>> {
        let series = column.values.as_ref().map_err(|doubt| {
            let text = quoted(&format!("{name}{TEXT_SUFFIX}"));
            let (table, name, listing) = (&self.name, quoted(name), self.listing());
            Code::BadFile.error(format!(
                "{table}.{name} {doubt} Or leave it out of the SQL: {text} has its cells as written. {listing}"
            ))
        })?;
        self.transfer.values(*series, self.input.rows)
    }

    fn texts(&self, column: &InputColumn) -> Result<Column> {
        let values = match column.written.or(column.values.clone().ok()) {
            Some(series) => self.transfer.values(series, self.input.rows)?,
            None => Vec::new(),
        };
        Ok(values.iter().map(|value| Value::Text(value.to_text())).collect())
    }
}

impl Source for FileTable {
    fn name(&self) -> &str {
        &self.name
    }

    /// The values, then the same as written, then the line and the position.
    fn columns(&self) -> Vec<ColumnDef> {
        let values = self.names.iter().map(|name| ColumnDef { name: name.clone(), hidden: false });
        let hidden = self
            .names
            .iter()
            .map(|name| format!("{name}{TEXT_SUFFIX}"))
            .chain([LINE.into(), POSITION.into()]);
        values.chain(hidden.map(|name| ColumnDef { name, hidden: true })).collect()
    }

    fn present(&self) -> Vec<bool> {
        vec![true; self.input.rows]
    }

    fn load(&self, index: usize) -> Result<Column> {
        if let Some((name, column)) = self.named_columns().nth(index) {
            self.used.borrow_mut().insert(index);
            return Ok(self.values(name, column)?.into_iter().collect());
        }
        match self.input.columns.get(index - self.names.len()) {
            Some(column) => self.texts(column),
            None => Ok(self.transfer.values(self.input.lines, self.input.rows)?.into_iter().collect()),
        }
    }

    fn column_type(&self, column: usize, name: &str, values: &Column) -> ColumnType {
        let declared = self.input.columns.get(column).and_then(|column| column.declared);
        ColumnType::infer(values, Hints { name, declared, shows_date: None })
    }

    fn write_refusal(&self) -> Option<Error> {
        Some(Code::NotEditable.error(format!(
            "{} is a file, and is only read. To make a changed copy, use vtable_export.",
            self.name
        )))
    }
}
