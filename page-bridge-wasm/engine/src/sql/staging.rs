//! A table as SQLite sees it during one call: the columns that the SQL uses, with its writes laid over them.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rusqlite::types::ValueRef;
use vtable_tools::limits::MAX_EDIT_CELLS;
use vtable_tools::{Code, Error, Result};

use super::conversion::literal;
use super::functions::{AS_TEXT, CLEARED};
use super::lookup::{Candidates, ExactLookup, Lookup, Search, as_number, scan};
use super::order::{Term, sorted_by};
use super::scan::{Bound, Rows, Scan};
use super::summary::{Share, Shares, Summary};
use super::texts::put;
use super::{Column, ColumnDef, LINE, POSITION, Source, TEXT_SUFFIX, always_quoted};
use crate::types::{ColumnType, Form, UtcOffset, decimal, is_blank};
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

#[derive(Clone, Copy, PartialEq)]
pub enum TextMatch {
    Exact,
    AnyCase,
    Part,
}

pub struct Staging {
    pub defs: Vec<ColumnDef>,
    /// Columns that the statements turned out to use.
    pub wanted: BTreeSet<usize>,
    /// Why a callback stopped the statement. SQLite would pass on only the message.
    pub refusal: Option<Error>,
    /// The SQL has `(a, b) IN …`, whose parts SQLite presents as plain equalities.
    pub in_row_value_sql: bool,
    /// It refuses writes, so a loaded column's texts stay where they are.
    is_read_only: bool,
    source: Rc<dyn Source>,
    utc_offset: UtcOffset,
    /// Of the columns as they were loaded, for those that were asked about.
    column_types: BTreeMap<usize, Rc<ColumnType>>,
    /// Those that are loaded.
    columns: Vec<Option<Column>>,
    /// None after a column's first search, which is quicker without one.
    lookups: BTreeMap<Search, Option<Lookup>>,
    /// Those that SQLite was offered, by the number that it knows them by.
    scans: Vec<Rc<Scan>>,
    /// What they have found, since the inner table of a join is asked again and again.
    scanned: BTreeMap<usize, Rows>,
    /// By row: false once deleted or hidden, or where the source has no record.
    present: Vec<bool>,
    source_rows: usize,
    written: BTreeMap<usize, Cells>,
    deleted: BTreeSet<usize>,
    writes: usize,
}

impl Staging {
    pub fn new(source: Rc<dyn Source>, utc_offset: UtcOffset, is_read_only: bool) -> Self {
        let (present, defs) = (source.present(), source.columns());
        Self {
            columns: defs.iter().map(|_| None).collect(),
            // A note may name a row by it.
            wanted: defs.iter().position(|def| def.hidden && def.name == LINE).into_iter().collect(),
            defs,
            refusal: None,
            in_row_value_sql: false,
            is_read_only,
            source,
            utc_offset,
            column_types: BTreeMap::new(),
            scans: Vec::new(),
            scanned: BTreeMap::new(),
            lookups: BTreeMap::new(),
            source_rows: present.len(),
            present,
            written: BTreeMap::new(),
            deleted: BTreeSet::new(),
            writes: 0,
        }
    }

    #[inline]
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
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

    /// A column that is loaded already stays.
    pub fn load(&mut self, index: usize, column: Column) {
        if let Some(slot) = self.columns.get_mut(index) {
            slot.get_or_insert(column);
        }
    }

    #[inline]
    pub fn column(&self, index: usize) -> Option<&Column> {
        self.columns.get(index)?.as_ref()
    }

    /// It may run the page's code, so the translator asks it of every column before SQLite does.
    pub fn column_type(&mut self, index: usize) -> Rc<ColumnType> {
        let loaded = self.columns.get(index).and_then(Option::as_ref).zip(self.defs.get(index));
        let infer = || match loaded {
            // Displayed text is text, whatever it looks like.
            Some((_, def)) if def.hidden && def.name.ends_with(TEXT_SUFFIX) => ColumnType::of(Form::Text),
            Some((column, def)) => self.source.column_type(index, &def.name, column),
            None => ColumnType::of(Form::Other),
        };
        self.column_types.entry(index).or_insert_with(|| infer().into()).clone()
    }

    pub fn types(&self, index: usize) -> Types {
        self.column(index).map(Column::types).unwrap_or_default()
    }

    /// The most decimals that the column's meanings have, if that is a few.
    pub fn scale(&mut self, index: usize) -> Option<u8> {
        let column_type = self.column_type(index);
        let of_texts = match &column_type.form {
            _ if column_type.has_misfits => None,
            Form::Decimal(form) if form.is_fixed || self.writes == 0 => Some(form.scale()),
            _ => column_type.holds_numbers().then_some(0),
        };
        Some(of_texts?.max(self.column(index)?.scale()?)).filter(|scale| *scale <= decimal::MAX_SCALE)
    }

    /// If the column displays `text` but stores it nowhere: the column's name, and a value that it is displayed for.
    pub fn code_shown_as(
        &mut self,
        index: usize,
        text: &str,
        text_match: TextMatch,
    ) -> Option<(String, String)> {
        let name = self
            .defs
            .get(index)
            .filter(|_| !text.is_empty() && self.source.is_formatted(index))?
            .name
            .clone();
        let find = |column: &Column, is_exact: bool| match text_match == TextMatch::Part {
            true => column.rows_containing(&text.to_lowercase()).next(),
            false => (0..column.len()).find(|row| {
                column
                    .sql_value(*row)
                    .as_str()
                    .is_ok_and(|own| own == text || (!is_exact && own.eq_ignore_ascii_case(text)))
            }),
        };
        if find(self.column(index)?, text_match == TextMatch::Exact).is_some() {
            return None;
        }
        let texts = self.defs.iter().position(|def| def.name == format!("{name}{TEXT_SUFFIX}"))?;
        if !self.is_loaded(texts) {
            self.load(texts, self.source.load(texts).ok()?);
        }
        Some((name, literal(self.value(find(self.column(texts)?, false)?, index)?)))
    }

    pub fn is_loaded(&self, column: usize) -> bool {
        self.column(column).is_some()
    }

    /// Leaves out the columns of `bounds`, which SQLite may have no need to look at.
    pub fn prefetch(&self, rows: &[usize], bounds: &[Bound]) {
        let wanted = self.wanted.iter().filter(|column| bounds.iter().all(|bound| bound.column != **column));
        wanted.filter_map(|column| self.column(*column)).for_each(|column| column.prefetch(rows));
    }

    /// The column, for as long as [`Column::types`] is true of it.
    pub fn unwritten_column(&self, index: usize) -> Option<&Column> {
        self.column(index).filter(|_| self.writes == 0)
    }

    /// None where a write could make it wrong.
    pub fn exact_lookup(&self, index: usize) -> Option<ExactLookup> {
        ExactLookup::of(index, self.column(index).filter(|_| self.is_read_only)?)
    }

    /// Returns its number.
    pub fn add_scan(&mut self, scan: Scan) -> usize {
        self.scans.push(scan.into());
        self.scans.len() - 1
    }

    pub fn scan(&self, number: usize) -> Option<Rc<Scan>> {
        self.scans.get(number).cloned()
    }

    /// The rows of the scan with this number, which has these `bounds` and this `order`, all of loaded columns.
    pub fn rows_within(&mut self, number: usize, bounds: &[Bound], order: &[Term]) -> Rows {
        if let Some(rows) = self.scanned.get(&number) {
            return rows.clone();
        }
        let rows = self.present_within(bounds);
        let columns =
            order.iter().rev().filter_map(|&(column, descends)| Some((self.column(column)?, descends)));
        let rows = columns.fold(rows, |rows, (column, descends)| sorted_by(&rows, column, descends));
        self.scanned.entry(number).or_insert(rows.into()).clone()
    }

    fn present_within(&self, bounds: &[Bound]) -> Vec<usize> {
        let mut rows = Vec::with_capacity(self.rows());
        rows.extend((0..).zip(&self.present).filter_map(|(row, is_present)| is_present.then_some(row)));
        for bound in bounds {
            self.column(bound.column).into_iter().for_each(|column| bound.retain(column, &mut rows));
        }
        rows
    }

    /// The first row of each class of a [`Summary`], and the classes' `shares`.
    pub fn summarize(
        &self,
        bounds: &[Bound],
        keys: &[usize],
        shares: &[Share],
    ) -> Option<(Vec<usize>, Vec<Shares>)> {
        let keys = keys.iter().map(|&key| self.column(key)).collect::<Option<Vec<_>>>()?;
        let summary = Summary::of(self.present_within(bounds), &keys)?;
        let share = |share: &Share| match *share {
            Share::Rows => Some(summary.count(|_| true)),
            Share::Count(column) => self.column(column).map(|own| summary.count(|row| !own.is_null(row))),
            Share::Sum(column) => summary.sum(self.column(column).filter(|own| own.has_only_numbers())?),
        };
        let shares = shares.iter().map(share).collect::<Option<_>>()?;
        Some((summary.first_rows, shares))
    }

    /// Hides all other rows from SQLite.
    pub fn keep_only(&mut self, rows: &[usize]) {
        self.present.fill(false);
        rows.iter().for_each(|&row| put(&mut self.present, row, true, false));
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

    /// Fills `rows` with those that may satisfy all of these searches, going by the narrowest; `None` for every row.
    /// The inner table of a join is asked for each row of the outer, so it allocates nothing then.
    pub fn candidates<'v>(
        &mut self,
        searches: &[Search],
        value: impl Fn(usize) -> Option<ValueRef<'v>>,
        rows: &mut Vec<usize>,
    ) -> Option<()> {
        rows.clear();
        if let Some(index) = searches.iter().position(|search| self.is_position(search.column)) {
            return value(index).map(|row| rows.extend(as_number(row).map(|row| row as usize)));
        }
        for (index, search) in searches.iter().enumerate() {
            let loaded = self.columns.get(search.column)?.as_ref()?;
            let make = || match search.is_loose {
                true => Lookup::loose(loaded, self.column_types.get(&search.column), self.utc_offset),
                false => Lookup::new(loaded),
            };
            match self.lookups.entry(*search) {
                Entry::Vacant(first) if searches.len() == 1 && !search.is_loose => {
                    first.insert(None);
                    return scan(loaded, value(index)?).map(|found| *rows = found);
                }
                entry => _ = entry.or_default().get_or_insert_with(make),
            }
        }
        let found = (0..)
            .zip(searches)
            .filter_map(|(index, search)| self.lookups.get(search)?.as_ref()?.candidates(value(index)?));
        found.min_by_key(Candidates::count).map(|found| found.add_to(rows))
    }

    pub fn update(&mut self, row: usize, column: usize, value: ValueRef<'_>) -> Result<()> {
        self.count_write()?;
        let column_type = self.column_type(column);
        let name = self.defs.get(column).map_or("", |def| &def.name);
        let Some(loaded) = self.columns.get_mut(column).and_then(Option::as_mut) else {
            return Err(Code::NotEditable.error(format!("`{name}` can't be written.")));
        };
        let cast = value.as_blob().ok().and_then(|blob| blob.strip_prefix(AS_TEXT));
        let (before, value) = (loaded.value(row), cast.map_or(value, ValueRef::Text));
        let is_empty = || {
            before == Value::Null
                || before == Value::Text(String::new())
                || (column_type.has_blanks && is_blank(loaded.sql_value(row)))
        };
        let stored = match value {
            ValueRef::Blob(CLEARED) => Ok(Value::Null),
            ValueRef::Null if is_empty() => Ok(before.clone()),
            ValueRef::Null => Err(format!(
                "the expression gave nothing, which would empty the {before} there. That comes of a division by zero, an empty \
                 operand, no matching row or a CASE with no ELSE. Leave such records out with WHERE, or keep their values with \
                 coalesce(…, {}). To clear a cell, write NULL or NULLIF(…, NULL)",
                super::quoted(name)
            )),
            _ => loaded
                .interpret(row, value)
                .map_err(String::from)
                .and_then(|value| column_type.store(value, &before, cast.is_some(), self.utc_offset)),
        };
        let value = stored.map_err(|why| {
            let given = if value == ValueRef::Null { String::new() } else { format!(" {}", literal(value)) };
            let place = if row < self.source_rows { format!("_row {row}") } else { "a new record".into() };
            Code::InvalidValue.error(format!(
                "The value{given} for `{name}` in {place} is refused: {why}. Nothing was changed."
            ))
        })?;
        loaded.set(row, &value);
        self.lookups.retain(|search, _| search.column != column);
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
        if self.is_read_only {
            return Err(Code::SqlError.error("A query can't write."));
        }
        self.writes += 1;
        self.scanned.clear();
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
