//! A grid as a table of records and fields, at one moment.

use std::cell::RefCell;

use bridge_engine::sql::{Column, ColumnDef, POSITION, Source, quoted};
use bridge_engine::sql::{Names, TEXT_SUFFIX};
use bridge_engine::value::{Tag, Value};
use bridge_page::js::Js;
use bridge_page::mask;
use vtable_tools::{Code, Result};

use super::adapter::{Accessor, Grid, Hold, Place, Records, Veil, encode, value_of};
pub use super::field::Field;
use super::field::{grid_fields, name_fields};

/// Each field is two SQL columns, and SQLite allows 2000.
const MAX_FIELDS: usize = 990;

/// Fields that apps use for a record's identity.
const ID_FIELDS: [&str; 4] = ["id", "_id", "uuid", "key"];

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

/// What an SQL column stands for.
pub enum SqlColumn<'a> {
    Stored(&'a Field),
    Text(&'a Field),
    Hidden(Hidden),
}

pub struct Table {
    pub name: String,
    pub grid: Grid,
    pub records: Records,
    /// A masked field is not among them, so nothing that works with fields can come upon it.
    pub fields: Vec<Field>,
    pub veil: Veil,
    /// The records' keys that the mask has taken out.
    masked: Vec<String>,
    fields_left_out: bool,
    /// Fields that were read and had values still to be fetched.
    unloaded_fields: RefCell<Vec<String>>,
}

type Keys<'a> = &'a dyn Fn(&Records, &[Field]) -> Result<Vec<String>>;

impl Table {
    pub fn open(name: &str, grid: &Grid) -> Result<Self> {
        Self::open_with(name, grid, Hold::Copy, &|records, _| records.keys(MAX_FIELDS + 1))
    }

    /// For a glance that changes nothing. It may lack the fields that have no column, since finding those takes
    /// a look at every record.
    pub fn open_columns(name: &str, grid: &Grid) -> Result<Self> {
        Self::open_with(name, grid, Hold::InPlace, &|records, fields| {
            let is_named_last = |field: &Field| field.is_computed() || field.toggle().is_some();
            let needs_all = mask::of_page().is_set() || fields.iter().any(is_named_last);
            if needs_all { records.keys(MAX_FIELDS + 1) } else { Ok(Vec::new()) }
        })
    }

    fn open_with(name: &str, grid: &Grid, hold: Hold, keys: Keys<'_>) -> Result<Self> {
        if !grid.is_live() {
            return Err(Code::Conflict.error(format!("The app has released table {name}.")));
        }
        let records = grid.records_held(hold)?;
        let veil = grid.veil(&records.nodes)?;
        let mut fields = grid_fields(grid, &veil);
        let keys = keys(&records, &fields)?;
        let has_more_keys = keys.len() > MAX_FIELDS;
        let (masked, own_keys): (Vec<_>, Vec<_>) = keys.into_iter().partition(|key| veil.hides_field(key));
        let own_keys = own_keys.into_iter().map(Accessor::Key);
        let others: Vec<_> =
            own_keys.filter(|key| fields.iter().all(|field| field.accessor != *key)).collect();
        fields.extend(others.into_iter().map(|accessor| Field {
            name: String::new(),
            accessor,
            columns: Vec::new(),
        }));
        let fields_left_out = has_more_keys || fields.len() > MAX_FIELDS;
        fields.truncate(MAX_FIELDS);
        name_fields(&mut fields, Names::besides(HIDDEN.map(|(_, name)| name)));
        Ok(Self {
            name: name.into(),
            grid: grid.clone(),
            records,
            fields,
            veil,
            masked,
            fields_left_out,
            unloaded_fields: RefCell::default(),
        })
    }

    /// The same table as it is now.
    pub fn reopen(&self) -> Result<Self> {
        Self::open(&self.name, &self.grid)
    }

    /// The same after a write to cells, for looking at the fields that it had.
    pub fn reopen_known(&self) -> Result<Self> {
        let keys =
            self.fields.iter().filter_map(|field| field.key().map(String::from)).chain(self.masked.clone());
        let keys: Vec<_> = keys.collect();
        Self::open_with(&self.name, &self.grid, Hold::Copy, &|_, _| Ok(keys.clone()))
    }

    pub fn field(&self, name: &str) -> Result<&Field> {
        self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            if self.veil.hides_field(name) {
                return bridge_engine::mask::refusal(&format!("`{name}`"));
            }
            let names: Vec<_> = self.fields.iter().map(|field| field.name.as_str()).collect();
            Code::NotFound.error(format!(
                "{} has no field `{name}`. Fields: {}.",
                self.name,
                names.join(", ")
            ))
        })
    }

    /// The field shown in a `col`, or in a `row` of a transposed table.
    pub fn field_on(&self, line: usize) -> Option<&Field> {
        self.fields.iter().find(|field| field.columns.iter().any(|column| column.place == Place::Line(line)))
    }

    /// The stored values of `field` in an array of records.
    pub fn values(&self, field: &Field, records: &Js) -> Result<Js> {
        match field.toggle() {
            Some(column) => self.grid.toggle_states(records, column),
            None => self.grid.read(records, &field.accessor, field.columns.first()),
        }
    }

    /// The text displayed for `field` in each record.
    pub fn texts(&self, field: &Field) -> Result<Column> {
        self.texts_in(field, &self.records.nodes)
    }

    pub fn texts_in(&self, field: &Field, records: &Js) -> Result<Column> {
        let shown = self.encoded(field, &self.displayed(field, records)?)?;
        Ok((0..shown.len()).map(|row| Value::Text(shown.value(row).to_text())).collect())
    }

    /// What VTable is given to draw.
    pub fn displayed(&self, field: &Field, records: &Js) -> Result<Js> {
        let column = field.columns.first();
        let accessor = column.and_then(|column| column.format.as_ref()).unwrap_or(&field.accessor);
        let mut shown = self.grid.read(records, accessor, column)?;
        if field.toggle().is_some() {
            // Only a control's label is text.
            let label = |value: Js| {
                if value.string().is_some() || value.number().is_some() { value } else { value.get("text") }
            };
            shown = shown.items().map(label).collect();
        }
        Ok(shown)
    }

    pub fn stored(&self, field: &Field) -> Result<Column> {
        self.encoded(field, &self.values(field, &self.records.nodes)?)
    }

    pub fn encoded(&self, field: &Field, values: &Js) -> Result<Column> {
        let column = encode(values)?;
        if column.types().has(Tag::Unloaded) && !self.unloaded_fields.borrow().contains(&field.name) {
            self.unloaded_fields.borrow_mut().push(field.name.clone());
        }
        Ok(column)
    }

    pub fn sql_column(&self, index: usize) -> Option<SqlColumn<'_>> {
        let after_fields = index.saturating_sub(self.fields.len());
        (self.fields.get(index).map(SqlColumn::Stored))
            .or_else(|| HIDDEN.get(after_fields).map(|(hidden, _)| SqlColumn::Hidden(*hidden)))
            .or_else(|| self.fields.get(after_fields - HIDDEN.len()).map(SqlColumn::Text))
    }

    pub fn id_field(&self) -> Option<&Field> {
        ID_FIELDS
            .iter()
            .filter_map(|name| self.field(name).ok())
            .find(|field| field.toggle().is_none() && !field.is_computed())
    }

    /// How many records pass the filter.
    pub fn shown_count(&self) -> Result<usize> {
        Ok(self
            .grid
            .shown(&self.records.nodes)?
            .iter()
            .zip(&self.records.present)
            .filter(|(shown, present)| **shown && **present)
            .count())
    }

    /// The field that tells records apart for a reader: the first that holds data.
    pub fn label_field(&self) -> Option<&Field> {
        self.fields.iter().find(|field| field.toggle().is_none() && !field.is_computed())
    }

    pub fn label(&self, record: &Js) -> Value {
        let stored = self.label_field().and_then(|field| field.accessor.get(record).ok());
        stored.map(|stored| value_of(&stored).brief()).unwrap_or_default()
    }

    /// Names a record for the user.
    pub fn place(&self, record: &Js) -> String {
        format!("{} · {}", self.name, self.label(record).to_text())
    }

    /// Names a record in a message.
    pub fn describe(&self, record: &Js, row: Option<usize>) -> String {
        let label =
            self.label_field().map(|field| format!(" with {} = {}", quoted(&field.name), self.label(record)));
        match row {
            Some(row) => format!("the record{} ({}, _row {row})", label.unwrap_or_default(), self.name),
            None => format!("the record{} ({})", label.unwrap_or_default(), self.name),
        }
    }

    /// What a reading of this table could not see.
    pub fn notes(&self) -> Result<Vec<String>> {
        let (name, loaded) = (&self.name, self.records.count());
        let mut notes = Vec::from_iter(self.withheld());
        if let Some(promised) = self.grid.promised_records().filter(|promised| *promised > loaded) {
            notes.push(format!(
                "{name} loads records on demand. This covers only the {loaded} loaded rows of {promised}."
            ));
        }
        if self.records.has_unloaded_children()? {
            notes.push(format!(
                "Some nodes of {name} have children that are not loaded yet, and are not covered."
            ));
        }
        if self.fields_left_out {
            notes.push(format!("{name} has more than {MAX_FIELDS} fields; the rest are left out."));
        }
        let unloaded = self.unloaded_fields.borrow();
        notes.extend(unloaded.iter().map(|field| {
            format!("{name}.{field} has values that the app fetches on demand; they read as NULL.")
        }));
        Ok(notes)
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

    fn withheld(&self) -> Option<String> {
        self.veil.note(&self.name, &self.masked)
    }

    fn present(&self) -> Vec<bool> {
        self.records.present.clone()
    }

    fn load(&self, column: usize) -> Result<Column> {
        let rows = 0..self.records.len();
        let numbers = match self.sql_column(column).ok_or_else(|| Code::SqlError.error("No such column."))? {
            SqlColumn::Stored(field) => return self.stored(field),
            SqlColumn::Text(field) => return self.texts(field),
            SqlColumn::Hidden(Hidden::Row) => rows.map(Some).collect(),
            SqlColumn::Hidden(Hidden::Shown) => {
                self.grid.shown(&self.records.nodes)?.into_iter().map(|shown| Some(shown.into())).collect()
            }
            SqlColumn::Hidden(Hidden::Order) => self.grid.order(&self.records)?,
            SqlColumn::Hidden(Hidden::Parent) => rows.map(|row| self.records.parent(row)).collect(),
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
