//! A table as SQLite sees it during one call: the columns that the SQL uses, with its writes laid over them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rusqlite::types::ValueRef;
use vtable_tools::limits::MAX_EDIT_CELLS;
use vtable_tools::{Code, Error, Result};

use super::lookup::{Candidates, Lookup, as_number, scan};
use super::order::{Term, sorted_by};
use super::{Column, ColumnDef, POSITION, Source, always_quoted};
use crate::value::{Types, Value};

/// Staged values by column.
pub type Cells = BTreeMap<usize, Value>;

/// The net effect of an edit's statements on one table.
#[derive(Debug, Default, PartialEq)]
pub struct Staged {
    /// By row. A row is here once a statement matches it, even if its values stay the same.
    pub updated: BTreeMap<usize, Cells>,
    pub deleted: BTreeSet<usize>,
    pub inserted: Vec<Cells>,
    /// Of each column that was loaded, which covers those written.
    pub types: BTreeMap<usize, Types>,
}

impl Staged {
    pub fn matched(&self) -> usize {
        self.updated.len() + self.deleted.len() + self.inserted.len()
    }
}

pub type Rows = Rc<[usize]>;

pub struct Staging {
    pub defs: Vec<ColumnDef>,
    /// Columns that the statements turned out to use.
    pub wanted: BTreeSet<usize>,
    /// Why a callback stopped the statement. SQLite would pass on only the message.
    pub refusal: Option<Error>,
    /// The SQL has `(a, b) IN …`, whose parts SQLite presents as plain equalities.
    pub in_row_value_sql: bool,
    /// Those that are loaded.
    columns: Vec<Option<Column>>,
    /// None after a column's first search, which is quicker without one.
    lookups: BTreeMap<usize, Option<Lookup>>,
    /// The last order that was asked for, since the inner table of a join is asked again and again.
    order: Option<(Vec<Term>, Rows)>,
    /// By row: false once deleted, or where the source has no record.
    present: Vec<bool>,
    source_rows: usize,
    written: BTreeMap<usize, Cells>,
    deleted: BTreeSet<usize>,
    writes: usize,
}

impl Staging {
    pub fn new(source: &dyn Source) -> Self {
        let (present, defs) = (source.present(), source.columns());
        Self {
            columns: defs.iter().map(|_| None).collect(),
            defs,
            wanted: BTreeSet::new(),
            refusal: None,
            in_row_value_sql: false,
            order: None,
            lookups: BTreeMap::new(),
            source_rows: present.len(),
            present,
            written: BTreeMap::new(),
            deleted: BTreeSet::new(),
            writes: 0,
        }
    }

    pub fn rows(&self) -> usize {
        self.present.len()
    }

    #[inline]
    pub fn is_present(&self, row: usize) -> bool {
        matches!(self.present.get(row), Some(true))
    }

    pub fn is_position(&self, column: usize) -> bool {
        self.defs.get(column).is_some_and(|def| def.name == POSITION)
    }

    /// The wanted columns that have yet to be loaded.
    pub fn missing(&self) -> Vec<usize> {
        let missing = |&column: &usize| self.column(column).is_none() && !self.is_position(column);
        self.wanted.range(..self.defs.len()).copied().filter(missing).collect()
    }

    pub fn load(&mut self, index: usize, column: Column) {
        if let Some(slot) = self.columns.get_mut(index) {
            *slot = Some(column);
        }
    }

    #[inline]
    fn column(&self, index: usize) -> Option<&Column> {
        self.columns.get(index)?.as_ref()
    }

    pub fn is_loaded(&self, column: usize) -> bool {
        self.column(column).is_some()
    }

    pub fn prefetch(&self, rows: &[usize]) {
        self.wanted.iter().filter_map(|column| self.column(*column)).for_each(|column| column.prefetch(rows));
    }

    /// Every row, by loaded columns.
    pub fn in_order(&mut self, terms: Vec<Term>) -> Rows {
        if let Some((_, rows)) = self.order.as_ref().filter(|(known, _)| *known == terms) {
            return rows.clone();
        }
        let columns =
            terms.iter().rev().filter_map(|&(column, descends)| Some((self.column(column)?, descends)));
        let all: Vec<_> = (0..self.rows()).collect();
        let rows =
            Rows::from(columns.fold(all, |rows, (column, descends)| sorted_by(&rows, column, descends)));
        self.order = Some((terms, rows.clone()));
        rows
    }

    pub fn declaration(&self) -> String {
        let columns = self.defs.iter().enumerate().map(|(index, def)| {
            let declared = match self.column(index) {
                Some(column) => column.declared_type(),
                None => "INTEGER",
            };
            format!("{} {declared}{}", always_quoted(&def.name), if def.hidden { " HIDDEN" } else { "" })
        });
        format!("CREATE TABLE x({})", columns.collect::<Vec<_>>().join(","))
    }

    #[inline]
    pub fn value(&self, row: usize, column: usize) -> Option<ValueRef<'_>> {
        match self.column(column) {
            Some(loaded) => Some(loaded.sql_value(row)),
            None => self.is_position(column).then_some(ValueRef::Integer(row as i64)),
        }
    }

    /// The rows that may satisfy all of these equalities, going by the narrowest; `None` for every row.
    pub fn candidates(&mut self, equalities: &[(usize, ValueRef<'_>)]) -> Option<Vec<usize>> {
        if let Some((_, value)) = equalities.iter().find(|(column, _)| self.is_position(*column)) {
            return Some(as_number(*value).map(|row| row as usize).into_iter().collect());
        }
        if let [(column, value)] = equalities
            && !self.lookups.contains_key(column)
        {
            self.lookups.insert(*column, None);
            return scan(self.column(*column)?, *value);
        }
        for (column, _) in equalities {
            let loaded = self.columns.get(*column)?.as_ref()?;
            self.lookups.entry(*column).or_default().get_or_insert_with(|| Lookup::new(loaded));
        }
        let found = equalities
            .iter()
            .filter_map(|(column, value)| self.lookups.get(column)?.as_ref()?.candidates(*value));
        found.min_by_key(Candidates::count).map(Candidates::rows)
    }

    pub fn update(&mut self, row: usize, column: usize, value: ValueRef<'_>) -> Result<()> {
        self.count_write()?;
        let name = self.defs.get(column).map_or("", |def| &def.name);
        let Some(loaded) = self.columns.get_mut(column).and_then(Option::as_mut) else {
            return Err(Code::NotEditable.error(format!("`{name}` can't be written.")));
        };
        let value = loaded
            .interpret(row, value)
            .map_err(|why| Code::InvalidValue.error(format!("The value for `{name}` is refused: {why}.")))?;
        loaded.set(row, &value);
        self.lookups.remove(&column);
        self.written.entry(row).or_default().insert(column, value);
        Ok(())
    }

    /// Adds an empty row.
    pub fn insert(&mut self) -> Result<usize> {
        self.count_write()?;
        let row = self.rows();
        self.present.push(true);
        self.written.insert(row, Cells::new());
        Ok(row)
    }

    pub fn delete(&mut self, row: usize) -> Result<()> {
        self.count_write()?;
        if let Some(present) = self.present.get_mut(row) {
            *present = false;
        }
        self.written.remove(&row);
        if row < self.source_rows {
            self.deleted.insert(row);
        }
        Ok(())
    }

    fn count_write(&mut self) -> Result<()> {
        self.writes += 1;
        self.order = None;
        if self.writes > MAX_EDIT_CELLS {
            return Err(Code::TooLarge
                .error(format!("An edit may write at most {MAX_EDIT_CELLS} cells. Split it into several.")));
        }
        Ok(())
    }

    pub fn take_staged(&mut self) -> Staged {
        let inserted = self.written.split_off(&self.source_rows).into_values().collect();
        Staged {
            updated: std::mem::take(&mut self.written),
            deleted: std::mem::take(&mut self.deleted),
            inserted,
            types: (0..self.defs.len())
                .filter_map(|index| Some((index, self.column(index)?.types())))
                .collect(),
        }
    }
}
