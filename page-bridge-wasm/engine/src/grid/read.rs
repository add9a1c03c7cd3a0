//! The first step of an adapter: fields, records, whole columns, and how much is loaded.

use std::any::Any;

use serde::Serialize;
use vtable_tools::Result;

use super::{Accessor, Arrangement, Field, GridColumn, Handle, Hold, Record, Records, Stored, Subset, Undo};
use crate::mask::Mask;
use crate::sql::Column;
use crate::value::{Types, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    List,
    Tree,
    Grouped,
    Pivot,
    PivotChart,
}

impl Kind {
    pub fn is_pivot(self) -> bool {
        matches!(self, Self::Pivot | Self::PivotChart)
    }
}

/// Enough for meta, query, find and export. The provided methods suit a flat list with no sort and no filter.
pub trait GridRead {
    /// The library's name, for messages.
    fn library(&self) -> &str;

    /// False once the app has destroyed it.
    fn is_live(&self) -> bool;

    /// The columns that show a field, in screen order, then the hidden ones.
    fn columns(&self) -> Vec<GridColumn>;

    /// Their names, for a hint at a table that is not opened.
    fn column_names(&self) -> Vec<String> {
        self.columns().iter().filter_map(|column| column.accessor.name()).collect()
    }

    /// Whether it has only what its cells show, from which [`crate::types::values_of_texts`] makes its values.
    fn has_only_text(&self) -> bool {
        false
    }

    fn records(&self, hold: Hold) -> Result<Records>;

    /// Stands for [`Records::source`], and does not keep it alive.
    fn source_id(&self, records: &Records) -> Handle {
        records.source.clone()
    }

    /// Up to `limit` keys that the records have, without those that the library adds to them.
    fn keys(&self, records: &Records, limit: usize) -> Result<Vec<String>>;

    /// What one record holds. A computed value is asked for without its cell.
    fn value(&self, record: &Record, accessor: &Accessor) -> Result<Stored>;

    /// The stored values of `field`, or the states of its toggle.
    fn values(&self, records: Subset<'_>, field: &Field) -> Result<Box<dyn Values>> {
        let values = records.to_vec().into_iter().map(|record| self.value(&record, &field.accessor));
        Ok(Box::new(values.collect::<Result<Vec<_>>>()?))
    }

    /// What all records hold under each of some plain keys, if the adapter can read that in one pass.
    fn columns_under(&self, _records: &Records, _keys: &[&str]) -> Option<Result<Vec<Column>>> {
        None
    }

    /// What the field's first column displays.
    fn displayed(&self, records: Subset<'_>, field: &Field) -> Result<Box<dyn Values>> {
        let format = field.columns.first().and_then(|column| column.format.clone());
        self.values(records, &Field { accessor: format.unwrap_or(field.accessor.clone()), ..field.clone() })
    }

    /// Makes `record` read as if it held `value`, for the app's validators and formatters. The app is told nothing.
    /// None where that can't be done.
    fn simulate(&self, _record: &Record, _accessor: &Accessor, _value: &Stored) -> Option<Undo> {
        None
    }

    /// The same for a record that is to be added.
    fn simulate_added(&self, _records: &Records, _record: &Record) -> Option<Undo> {
        None
    }

    /// `value` as the app would store it.
    fn to_stored(&self, value: &Value) -> Result<Stored>;

    /// The rows that may have `needle`, which is in lower case, under one of `keys`. It only speeds a search up.
    fn likely_rows(&self, records: &Records, _keys: &[&str], _needle: &str) -> Result<Vec<usize>> {
        Ok((0..records.rows()).collect())
    }

    fn kind(&self) -> Kind {
        Kind::List
    }

    fn arrangement(&self) -> Arrangement {
        Arrangement::default()
    }

    /// Whether each record passes the filter.
    fn shown(&self, records: Subset<'_>) -> Result<Vec<bool>> {
        Ok(vec![true; records.size()])
    }

    /// Each row's place among the records on screen, over all pages.
    fn order(&self, records: &Records) -> Result<Vec<Option<usize>>> {
        Ok((0..records.rows()).map(Some).collect())
    }

    fn sequence(&self, records: &Records) -> Result<Sequence> {
        Sequence::by_order(self, records)
    }

    /// Each row's `_parent`: a row of this table, or of the master whose details these are.
    fn parent_rows(&self, records: &Records) -> Result<Vec<Option<usize>>> {
        Ok((0..records.rows()).map(|row| records.parent(row)).collect())
    }

    /// Stands for the master's record, if these are the details of one. Another's may have the very same keys.
    fn owner_id(&self) -> Option<String> {
        None
    }

    /// What a reader must know so as not to mistake these records. `name` is the table's.
    fn notes(&self, _name: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn plugins(&self) -> Vec<Plugin> {
        Vec::new()
    }

    /// Whether any of these nodes of a tree has children that the app has yet to fetch.
    fn has_unloaded_children(&self, _records: Subset<'_>) -> Result<bool> {
        Ok(false)
    }

    /// Which parts show something that `mask` covers, in any of `records`. An adapter that can't tell what the app's
    /// functions read must take their columns for masked, as this does.
    fn masked_parts(&self, mask: &Mask, _records: Subset<'_>) -> Result<MaskedParts> {
        let may_be_masked = |accessor: &Accessor| accessor.name().is_none_or(|name| mask.covers(&name));
        let masked = self
            .columns()
            .into_iter()
            .filter(|own| own.format.iter().chain([&own.accessor]).any(may_be_masked));
        let columns = masked.map(|column| MaskedColumn {
            field: column.accessor.name(),
            title: column.title,
            line: column.place.line(),
            definition: column.definition,
        });
        Ok(MaskedParts { columns: columns.collect(), ..MaskedParts::default() })
    }
}

pub struct Plugin {
    pub name: String,
    /// Whether the adapter allows for what it does.
    pub is_known: bool,
}

/// One field of some records, as it was when it was read.
pub trait Values: Any {
    fn get(&self, index: usize) -> Stored;

    /// All of them, for SQL. What is masked is left out of any object.
    fn column(&self) -> Result<Column>;

    fn types(&self) -> Result<Types> {
        Ok(self.column()?.types())
    }

    /// Those that may contain `needle`, which is in lower case, and the index of each. It only speeds a search up.
    fn likely(&self, _needle: &str) -> Result<(Column, Vec<usize>)> {
        let column = self.column()?;
        let indexes = (0..column.len()).collect();
        Ok((column, indexes))
    }
}

impl Values for Vec<Stored> {
    fn get(&self, index: usize) -> Stored {
        self.as_slice().get(index).cloned().unwrap_or_default()
    }

    fn column(&self) -> Result<Column> {
        Ok(self.iter().map(|stored| stored.value.clone()).collect())
    }
}

/// The order in which a user would meet the records, turning every page and opening every row.
pub struct Sequence {
    /// The rows that pass the filter.
    pub rows: Vec<usize>,
    /// Whether some lie under a collapsed row.
    pub has_collapsed: bool,
}

impl Sequence {
    /// For a grid that collapses nothing.
    pub fn by_order(grid: &(impl GridRead + ?Sized), records: &Records) -> Result<Self> {
        let (shown, order) = (grid.shown(Subset::All(records))?, grid.order(records)?);
        let mut rows: Vec<_> =
            (0..records.rows()).filter(|&row| shown.get(row) == Some(&true) && records.has(row)).collect();
        rows.sort_by_key(|&row| order.get(row).copied().flatten());
        Ok(Self { rows, has_collapsed: false })
    }
}

#[derive(Default)]
pub struct MaskedParts {
    pub columns: Vec<MaskedColumn>,
    /// The fields that the grid derives from masked ones.
    pub derived_fields: Vec<String>,
    /// Whether the titles of groups are masked values.
    pub has_masked_groups: bool,
    /// Whether any cell may show one, as in a pivot table that uses a masked field.
    pub is_whole: bool,
}

pub struct MaskedColumn {
    pub definition: Handle,
    pub line: Option<usize>,
    pub field: Option<String>,
    pub title: String,
}
