//! All the rows of a table that the page holds in part, as they were when they were collected. It is a grid of its own,
//! so every tool that reads a grid reads it too. It holds values, and none of the app's objects.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use vtable_tools::{Code, Result};

use crate::edit::TableChange;
use crate::grid::{
    Accessor, Batch, DataCell, Editability, Extent, Field, Grid, GridColumn, GridRead, GridStructure,
    GridWrite, Handle, Hold, Place, Purpose, Record, RecordList, Records, Stored, Subset, Values, Verdict,
};
use crate::sql::TEXT_SUFFIX;
use crate::table::{Identity, Table, TableRef};
use crate::types::values_of_texts;
use crate::value::Value;

pub fn snapshot_name(table: &str) -> String {
    format!("{table}_all")
}

struct SnapshotField {
    name: String,
    /// None for a field that the grid does not show.
    column: Option<GridColumn>,
    is_editable: bool,
    values: Vec<Value>,
    /// Empty unless the column is formatted.
    texts: Vec<Value>,
}

/// A record that looks like one of an earlier page: its page, its place there, and its signature.
pub(super) type Repeat = (Option<usize>, usize, Vec<String>);

pub struct Snapshot {
    pub source: TableRef,
    /// In ISO 8601.
    pub collected_at: String,
    pub(super) extent: Extent,
    fields: RefCell<Vec<SnapshotField>>,
    /// The page that each row was on. None where the app does not turn pages.
    pages: Vec<Option<usize>>,
    /// Where each row was in a grid that was scrolled through. Empty for any other.
    offsets: Vec<f64>,
    has_only_text: bool,
    identity: Identity,
    /// The rows that have each signature, unless the records have no key.
    rows: HashMap<Vec<String>, Vec<usize>>,
}

impl Snapshot {
    pub(super) fn new(table: &Table, collected_at: String) -> Result<Self> {
        Ok(Self {
            source: TableRef::of(table),
            collected_at,
            extent: Extent::Whole,
            fields: RefCell::default(),
            pages: Vec::new(),
            offsets: Vec::new(),
            has_only_text: table.grid.has_only_text(),
            identity: Identity::of(table, &[])?,
            rows: HashMap::new(),
        })
    }

    pub fn name(&self) -> String {
        snapshot_name(&self.source.name)
    }

    pub fn row_count(&self) -> usize {
        self.pages.len()
    }

    pub fn is_complete(&self) -> bool {
        self.extent == Extent::Whole
    }

    pub(super) fn has_key(&self) -> bool {
        self.identity.key().is_some()
    }

    pub fn note(&self) -> String {
        format!(
            "{} is a snapshot from {}. Only edits through these tools keep it up to date.",
            self.name(),
            self.collected_at
        )
    }

    pub fn page_of_row(&self, row: usize) -> Option<usize> {
        self.pages.get(row).copied().flatten()
    }

    pub fn offset_of_row(&self, row: usize) -> Option<f64> {
        self.offsets.get(row).copied()
    }

    fn signature(&self, table: &Table, record: &Record) -> Vec<String> {
        self.identity.signature(table, record, 0).values
    }

    /// Of several with the same signature, the only one that is on `page`.
    fn row_on(&self, signature: &[String], page: Option<usize>) -> Option<usize> {
        let rows = self.rows.get(signature)?;
        let mut alike = rows.iter().filter(|row| rows.len() == 1 || self.page_of_row(**row) == page);
        alike.next().filter(|_| alike.next().is_none()).copied()
    }

    pub(super) fn had_on_page(&self, table: &Table, record: &Record, page: usize) -> bool {
        let rows = self.rows.get(&self.signature(table, record));
        rows.into_iter().flatten().any(|row| self.page_of_row(*row) == Some(page))
    }

    /// The page that the live table's first record was on.
    pub fn page_shown(&self, table: &Table) -> Option<usize> {
        let first = table.records.has(0).then(|| table.records.get(0))?;
        self.page_of_row(self.row_on(&self.signature(table, &first), None)?)
    }

    /// Adds `records`, up to `max_rows` in all. It leaves out and returns those that it seems to have from another page,
    /// but for the `twins`, which are known to be records of their own.
    pub(super) fn add(
        &mut self,
        table: &Table,
        given: Vec<Record>,
        page: Option<usize>,
        twins: &HashSet<Repeat>,
        max_rows: usize,
    ) -> Result<Vec<Repeat>> {
        let (mut records, mut repeats) = (Vec::new(), Vec::new());
        for (place, record) in given.into_iter().enumerate() {
            let repeat = (page, place, self.signature(table, &record));
            if self.rows.contains_key(&repeat.2) && !twins.contains(&repeat) {
                repeats.push(repeat);
            } else {
                records.push(record);
            }
        }
        self.append(table, records, page, max_rows).map(|()| repeats)
    }

    /// Adds `records` that are known to be new, up to `max_rows` in all.
    pub(super) fn append(
        &mut self,
        table: &Table,
        mut records: Vec<Record>,
        page: Option<usize>,
        max_rows: usize,
    ) -> Result<()> {
        let start = self.row_count();
        records.truncate(max_rows.saturating_sub(start));
        if let Some(window) = table.grid.row_window() {
            self.offsets.resize(start, 0.0);
            self.offsets.extend(records.iter().map(|record| window.offset_of(record)));
        }
        if self.has_key() {
            for (record, row) in records.iter().zip(start..) {
                self.rows.entry(self.signature(table, record)).or_default().push(row);
            }
        }
        self.pages.resize(start + records.len(), page);
        let fields = self.fields.get_mut();
        // A tick belongs to the page that is shown.
        for field in table.fields.iter().filter(|field| field.toggle().is_none()) {
            if fields.iter().all(|own| own.name != field.name) {
                fields.push(SnapshotField::like(table, field, start));
            }
            let Some(own) = fields.iter_mut().find(|own| own.name == field.name) else { continue };
            let values = table.grid.values(Subset::These(&records), field)?.column()?;
            own.values.extend((0..values.len()).map(|row| values.value(row)));
            if field.is_formatted() || self.has_only_text {
                let texts = table.texts(field, Subset::These(&records))?;
                own.texts.resize(start, Value::Null);
                own.texts.extend((0..texts.len()).map(|row| texts.value(row)));
            }
        }
        fields.iter_mut().for_each(|own| own.values.resize(self.pages.len(), Value::Null));
        Ok(())
    }

    /// One page can't tell that `120` is a code like the next page's `007`, or which part of a date is the day.
    pub(super) fn type_by_all_rows(&mut self) {
        for own in self.fields.get_mut().iter_mut().filter(|_| self.has_only_text) {
            own.texts.resize(own.values.len(), Value::Null);
            let texts: Vec<_> = own.texts.iter().map(Value::to_text).collect();
            own.values = values_of_texts(&own.name, &texts.iter().map(String::as_str).collect::<Vec<_>>());
            let differs = own.values.iter().zip(&texts).any(|(value, text)| value.to_text() != *text);
            if let Some(column) = &mut own.column {
                column.format = differs.then(|| Accessor::Key(format!("{}{TEXT_SUFFIX}", own.name)));
            }
        }
    }

    /// Takes over the cells that an edit of the live `table` has changed.
    pub(crate) fn take_over(&self, table: &Table, kept: &TableChange) {
        let page = table.position().and_then(|position| position.page);
        for cell in &kept.cells {
            // The snapshot knows the record as it was.
            let now = self.signature(table, &cell.target.record);
            let mut signature = now.clone();
            let changed = kept.cells.iter().filter(|other| other.target.record == cell.target.record);
            for (name, value) in self.identity.fields().zip(&mut signature) {
                changed
                    .clone()
                    .filter(|other| other.field == *name)
                    .for_each(|other| *value = other.before.value.to_text());
            }
            let row = self.row_on(&signature, page).or_else(|| self.row_on(&now, page));
            let mut fields = self.fields.borrow_mut();
            let Some((row, own)) = row.zip(fields.iter_mut().find(|own| own.name == cell.field)) else {
                continue;
            };
            let text = cell.displayed.after_text.clone().unwrap_or_else(|| cell.after.value.to_text());
            own.values.get_mut(row).into_iter().for_each(|value| *value = cell.after.value.clone());
            own.texts.get_mut(row).into_iter().for_each(|value| *value = Value::Text(text.clone()));
        }
    }

    fn read(&self, rows: impl Iterator<Item = usize>, accessor: &Accessor) -> Vec<Stored> {
        let (fields, name) = (self.fields.borrow(), accessor.name().unwrap_or_default());
        let named = |name: &str| fields.iter().find(|own| own.name == name);
        let values = named(&name)
            .map(|own| &own.values)
            .or_else(|| Some(&named(name.strip_suffix(TEXT_SUFFIX)?)?.texts));
        rows.map(|row| stored(values.and_then(|values| values.get(row)).cloned().unwrap_or_default()))
            .collect()
    }
}

impl SnapshotField {
    fn like(table: &Table, field: &Field, rows: usize) -> Self {
        let column = field.columns.first().map(|live| GridColumn {
            format: field.is_formatted().then(|| Accessor::Key(format!("{}{TEXT_SUFFIX}", field.name))),
            title: live.title.clone(),
            group: live.group.clone(),
            ..GridColumn::new(Accessor::Key(field.name.clone()), live.place, Handle::new(field.name.clone()))
        });
        let is_editable = |column| table.writer().is_ok_and(|writer| writer.editability(column).editable);
        let is_editable = field.is_data() && field.columns.iter().any(is_editable);
        Self {
            name: field.name.clone(),
            column,
            is_editable,
            values: vec![Value::Null; rows],
            texts: Vec::new(),
        }
    }
}

fn stored(value: Value) -> Stored {
    Stored { value, original: Some(Handle::new(())) }
}

fn row_of(Record(handle): &Record) -> usize {
    handle.get().copied().unwrap_or(usize::MAX)
}

/// A record is its row.
struct Rows;

impl RecordList for Rows {
    fn get(&self, row: usize) -> Record {
        Record(Handle::new(row))
    }

    fn first_rows(&self, records: &[Record]) -> Result<Vec<Option<usize>>> {
        Ok(records.iter().map(|record| Some(row_of(record))).collect())
    }
}

impl Grid for Snapshot {
    fn writer(&self) -> Option<&dyn GridWrite> {
        (!self.has_only_text).then_some(self)
    }
}

impl GridRead for Snapshot {
    fn has_only_text(&self) -> bool {
        self.has_only_text
    }

    fn library(&self) -> &str {
        "collected rows"
    }

    fn is_live(&self) -> bool {
        true
    }

    fn columns(&self) -> Vec<GridColumn> {
        self.fields.borrow().iter().filter_map(|own| own.column.clone()).collect()
    }

    fn records(&self, _: Hold) -> Result<Records> {
        let (present, extent) = (vec![true; self.row_count()], self.extent);
        Ok(Records { list: Box::new(Rows), source: Handle::new(()), present, parents: Vec::new(), extent })
    }

    fn keys(&self, _: &Records, limit: usize) -> Result<Vec<String>> {
        Ok(self.fields.borrow().iter().map(|own| own.name.clone()).take(limit).collect())
    }

    fn value(&self, record: &Record, accessor: &Accessor) -> Result<Stored> {
        Ok(self.read([row_of(record)].into_iter(), accessor).pop().unwrap_or_default())
    }

    fn values(&self, records: Subset<'_>, field: &Field) -> Result<Box<dyn Values>> {
        Ok(Box::new(self.read(records.to_vec().iter().map(row_of), &field.accessor)))
    }

    fn to_stored(&self, value: &Value) -> Result<Stored> {
        Ok(stored(value.clone()))
    }
}

/// Enough to plan an edit. The edit itself is made in the live table, which checks each cell again.
impl GridWrite for Snapshot {
    fn editability(&self, column: &GridColumn) -> Editability {
        let is_own = |own: &SnapshotField| column.definition.get() == Some(&own.name);
        let editable = column.place != Place::Hidden
            && self.fields.borrow().iter().any(|own| own.is_editable && is_own(own));
        Editability { editable, ..Editability::default() }
    }

    fn batch(&self, _: &[Record], _: Purpose) -> Result<Box<dyn Batch + '_>> {
        Ok(Box::new(self))
    }

    fn structure(&self) -> Result<&dyn GridStructure> {
        let name = &self.source.name;
        Err(Code::Unsupported.error(format!(
            "{} takes only UPDATE. Add and remove records in {name}, a page at a time.",
            self.name()
        )))
    }
}

impl Batch for &Snapshot {
    fn cell<'a>(&'a self, _: usize, _: &'a Field, column: &'a GridColumn) -> Result<Box<dyn DataCell + 'a>> {
        Ok(Box::new(self.editability(column)))
    }
}

impl DataCell for Editability {
    fn check_editable(&self) -> Result<()> {
        if self.editable { Ok(()) } else { Err(Code::NotEditable.error("The cell has no editor.")) }
    }

    fn validate(&self, _: &Stored) -> Result<Verdict> {
        Ok(Verdict::Accepted)
    }

    fn write(&self, _: &Stored) -> Result<()> {
        Err(Code::Unsupported.error("A snapshot is changed only through its live table."))
    }
}
