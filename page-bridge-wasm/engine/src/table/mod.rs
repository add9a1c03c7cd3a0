//! A grid as a table of records and fields, at one moment.

mod extent;
mod field_types;
mod fields;
mod grid_mask;
mod identity;
mod labels;
mod on_demand;
mod search;
mod source;
mod tables;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::cell::{Cell as Flag, OnceCell, RefCell};
use std::rc::Rc;

pub use grid_mask::{GridMask, values_of_cells};
pub use identity::{CopySearch, Identity, Signature};
pub use labels::Labels;
use on_demand::OnDemand;
pub use on_demand::{Appearance, Look};
pub use search::{Match, Search};
pub use source::hidden_column_names;
pub(crate) use source::{Hidden, SqlColumn};
pub use tables::{FindTables, TableRef, Tables};
use vtable_tools::notation::TypeName;
use vtable_tools::{Code, Result};

use crate::Clock;
use crate::backend::Backend;
use crate::grid::{
    Accessor, Arrangement, Cell, Extent, Field, Grid, GridLayout, GridView, GridWrite, Hold, Place, Record,
    Records, Stored, Subset, Values,
};
use crate::mask::{self, Mask};
use crate::pages::Snapshot;
use crate::sql::{Column, quoted};
use crate::value::{Tag, Value};

/// Each field is two SQL columns, and SQLite allows 2000.
const MAX_FIELDS: usize = 990;

/// Fields that apps use for a record's identity.
const ID_FIELDS: [&str; 4] = ["id", "_id", "uuid", "key"];

/// What the page lends the engine.
#[derive(Clone)]
pub struct Environment {
    pub mask: Mask,
    pub clock: Clock,
    /// The types that the page gives to fields of this table.
    pub declared: Vec<(String, TypeName)>,
    /// The fields that the page says tell its records apart, if it says.
    pub key: Vec<String>,
    pub backend: Option<Rc<dyn Backend>>,
    pub appearance: Option<Rc<dyn Appearance>>,
}

impl Environment {
    /// For a table of which the page says nothing.
    pub fn new(mask: Mask, clock: Clock) -> Self {
        Self { mask, clock, declared: Vec::new(), key: Vec::new(), backend: None, appearance: None }
    }
}

pub struct Table {
    pub name: String,
    pub grid: Rc<dyn Grid>,
    pub records: Records,
    /// A masked field is not among them, so nothing that works with fields can come upon it.
    pub fields: Vec<Field>,
    pub mask: GridMask,
    pub(crate) environment: Environment,
    extent: OnceCell<Extent>,
    /// The records' keys that the mask has taken out.
    masked_keys: Vec<String>,
    fields_left_out: bool,
    /// Fields that were read and had values still to be fetched.
    unloaded_fields: RefCell<Vec<String>>,
    /// Those that SQL has named so far.
    on_demand: RefCell<Vec<OnDemand>>,
    /// A sentence on each of them that was read and is not known for every record.
    gaps: RefCell<Vec<String>>,
    has_off_page_backgrounds: Flag<bool>,
}

/// Where the fields that have no column come from.
enum Keys {
    /// From a look at every record.
    All,
    /// The same, but only if the result would otherwise differ.
    IfNeeded,
    Known(Vec<String>),
}

impl Table {
    pub fn open(name: &str, grid: &Rc<dyn Grid>, environment: &Environment) -> Result<Self> {
        Self::open_with(name, grid, environment, Hold::Copy, Keys::All)
    }

    /// For a quick read that changes nothing. It may lack the fields that have no column.
    pub fn open_columns(name: &str, grid: &Rc<dyn Grid>, environment: &Environment) -> Result<Self> {
        Self::open_with(name, grid, environment, Hold::InPlace, Keys::IfNeeded)
    }

    /// The same table as it is now.
    pub fn reopen(&self) -> Result<Self> {
        Self::open(&self.name, &self.grid, &self.environment)
    }

    /// The same after a write to cells, for looking at the fields that it had.
    pub(crate) fn reopen_known(&self) -> Result<Self> {
        let keys = self.fields.iter().filter_map(|field| field.key().map(String::from));
        let keys = Keys::Known(keys.chain(self.masked_keys.clone()).collect());
        Self::open_with(&self.name, &self.grid, &self.environment, Hold::Copy, keys)
    }

    fn open_with(
        name: &str,
        grid: &Rc<dyn Grid>,
        environment: &Environment,
        hold: Hold,
        keys: Keys,
    ) -> Result<Self> {
        if !grid.is_live() {
            return Err(Code::Conflict.error(format!("The app has released table {name}.")));
        }
        let records = grid.records(hold)?;
        let mask = GridMask::over(grid, &environment.mask, Subset::All(&records))?;
        let mut fields =
            fields::of_columns(grid.columns().into_iter().filter(|column| !mask.hides_column(column)));
        let keys = match keys {
            Keys::Known(keys) => keys,
            // Other fields are named after those of the records, so their names depend on all the keys.
            Keys::IfNeeded if !environment.mask.is_set() && fields.iter().all(Field::is_data) => Vec::new(),
            Keys::All | Keys::IfNeeded => grid.keys(&records, MAX_FIELDS + 1)?,
        };
        let has_more_keys = keys.len() > MAX_FIELDS;
        let (masked_keys, keys): (Vec<_>, Vec<_>) = keys.into_iter().partition(|key| mask.hides_field(key));
        fields::add_without_columns(&mut fields, keys.into_iter().map(Accessor::Key));
        let fields_left_out = has_more_keys || fields.len() > MAX_FIELDS;
        fields.truncate(MAX_FIELDS);
        fields::name_all(&mut fields, source::reserved_names());
        Ok(Self {
            name: name.into(),
            grid: grid.clone(),
            records,
            fields,
            mask,
            environment: environment.clone(),
            extent: OnceCell::new(),
            masked_keys,
            fields_left_out,
            unloaded_fields: RefCell::default(),
            on_demand: RefCell::default(),
            gaps: RefCell::default(),
            has_off_page_backgrounds: Flag::default(),
        })
    }

    pub fn writer(&self) -> Result<&dyn GridWrite> {
        self.grid.writer().ok_or_else(|| self.grid.unsupported("edit"))
    }

    pub fn layout(&self) -> Result<&dyn GridLayout> {
        self.grid.layout().ok_or_else(|| self.grid.unsupported("address the cells of"))
    }

    pub fn view(&self) -> Result<&dyn GridView> {
        self.grid.view().ok_or_else(|| self.grid.unsupported("change the view of"))
    }

    /// Long loops call it.
    pub(crate) fn keep_alive(&self) {
        (self.environment.clock)();
    }

    pub fn field(&self, name: &str) -> Result<&Field> {
        self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            if self.mask.hides_field(name) {
                return mask::refusal(&format!("`{name}`"));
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

    pub fn id_field(&self) -> Option<&Field> {
        let named = |name: &&str| self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name));
        ID_FIELDS.iter().filter_map(named).find(|field| field.is_data())
    }

    /// None unless the table has every field of it.
    fn declared_key(&self) -> Option<Vec<&Field>> {
        let fields =
            self.environment.key.iter().map(|name| self.field(name).ok().filter(|field| field.is_data()));
        fields.collect::<Option<Vec<_>>>().filter(|fields| !fields.is_empty())
    }

    /// The snapshot that it is, if it is one.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        (&*self.grid as &dyn Any).downcast_ref()
    }

    /// The field that tells records apart for a reader: the first that holds data.
    pub fn label_field(&self) -> Option<&Field> {
        self.fields.iter().find(|field| field.is_data())
    }

    /// What one record itself holds for `field`, which for a toggle is not its state.
    pub fn value(&self, record: &Record, field: &Field) -> Result<Stored> {
        self.grid.value(record, &field.accessor)
    }

    /// The stored values of `field`, by row.
    pub fn values(&self, field: &Field) -> Result<Box<dyn Values>> {
        self.grid.values(Subset::All(&self.records), field)
    }

    /// The same, for SQL.
    pub fn stored(&self, field: &Field) -> Result<Column> {
        Ok(self.noting_unloaded(field, self.values(field)?.column()?))
    }

    /// The text displayed for `field` in each of `records`.
    pub fn texts(&self, field: &Field, records: Subset<'_>) -> Result<Column> {
        let shown = self.noting_unloaded(field, self.grid.displayed(records, field)?.column()?);
        Ok(shown.to_values().iter().map(|value| Value::Text(value.to_text())).collect())
    }

    fn noting_unloaded(&self, field: &Field, column: Column) -> Column {
        if column.types().has(Tag::Unloaded) && !self.unloaded_fields.borrow().contains(&field.name) {
            self.unloaded_fields.borrow_mut().push(field.name.clone());
        }
        column
    }

    /// Whether reading the cell would make the app fetch its record.
    pub fn is_unloaded(&self, at: Cell) -> bool {
        self.records.extent != Extent::Whole
            && self.grid.layout().is_some_and(|layout| layout.is_unloaded(at, &self.records))
    }

    /// How many records pass the filter.
    pub fn shown_count(&self) -> Result<usize> {
        let shown = self.grid.shown(Subset::All(&self.records))?;
        Ok(shown.iter().zip(&self.records.present).filter(|(shown, present)| **shown && **present).count())
    }

    /// The grid's, without what its filter would tell of masked fields.
    pub fn arrangement(&self) -> Arrangement {
        let mut arrangement = self.grid.arrangement();
        arrangement.filter = arrangement.filter.into_iter().map(|rule| self.mask.filter_rule(rule)).collect();
        arrangement
    }

    pub fn label(&self, record: &Record) -> Value {
        let stored = self.label_field().and_then(|field| self.value(record, field).ok());
        stored.map(|stored| stored.value.brief()).unwrap_or_default()
    }

    /// Names a record for the user.
    pub fn place(&self, record: &Record) -> String {
        self.label(record).to_text()
    }

    /// Names it for the user, who knows it by its first columns.
    pub fn title(&self) -> String {
        const COLUMNS: usize = 3;
        let columns =
            self.fields.iter().filter(|field| field.is_in_grid()).filter_map(|field| field.columns.first());
        let mut titles = columns.map(|column| column.title.as_str()).filter(|title| !title.is_empty());
        let first: Vec<_> = titles.by_ref().take(COLUMNS).collect();
        first.join(", ") + if titles.next().is_some() { ", …" } else { "" }
    }

    /// Names a record in a message.
    pub fn describe(&self, record: &Record, row: Option<usize>) -> String {
        let label =
            self.label_field().map(|field| format!(" with {} = {}", quoted(&field.name), self.label(record)));
        let row = row.map(|row| format!(", _row {row}"));
        format!("the record{} ({}{})", label.unwrap_or_default(), self.name, row.unwrap_or_default())
    }

    /// A sentence on what the mask keeps from the caller, if the page has one.
    pub fn mask_note(&self) -> Option<String> {
        self.mask.note(&self.name, &self.masked_keys)
    }

    /// A warning of the plugins that the adapter does not allow for, if there are any.
    pub fn plugin_note(&self) -> Option<String> {
        let unknown = self.grid.plugins().into_iter().filter(|plugin| !plugin.is_known);
        let names = Vec::from_iter(unknown.map(|plugin| format!("{:?}", plugin.name))).join(", ");
        (!names.is_empty()).then(|| {
            format!(
                "{} has a plugin that the bridge does not know: {}. What it keeps beside the records may not follow an edit \
                 or an undo, so check the result with vtable_read_cells.",
                self.name,
                vtable_tools::clip(&names, 300)
            )
        })
    }

    /// What a reading of this table could not see.
    pub fn notes(&self) -> Result<Vec<String>> {
        let name = &self.name;
        let notes = [
            self.partial_note(),
            self.snapshot().map(Snapshot::note),
            self.mask_note(),
            self.unknown_declarations(),
            self.stripe_note(),
        ];
        let mut notes = Vec::from_iter(notes.into_iter().flatten().chain(self.grid.notes(name)?));
        if !self.environment.key.is_empty() && self.records.count() > 0 && self.declared_key().is_none() {
            let key = self.environment.key.join(", ");
            notes.push(format!("The page declares the key ({key}), which can't be read in {name}."));
        }
        if self.records.is_nested() && self.grid.has_unloaded_children(Subset::All(&self.records))? {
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
