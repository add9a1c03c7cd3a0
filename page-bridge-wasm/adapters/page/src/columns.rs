//! The columns that an adapter declares.

use bridge_engine::grid::{Accessor, GridColumn, Handle, Place};
use bridge_page::js::{Arguments, Js};
use vtable_tools::{Code, Error, Result};

use crate::AdaptedGrid;

#[derive(Clone)]
pub struct Column {
    /// The adapter's own, which its methods are handed back.
    pub object: Js,
    pub field: Option<String>,
    /// Its `text`, bound to it.
    pub text: Option<Js>,
    pub described: GridColumn,
}

/// Tells a column from the others, although the adapter may make its objects anew each time.
#[derive(PartialEq)]
struct ColumnId(usize, Option<String>);

/// A column's optional members, each with a test of its type and a name for that.
type Member = (&'static str, fn(&Js) -> bool, &'static str);
const MEMBERS: [Member; 6] = [
    ("field", |value| value.string().is_some_and(|field| !field.is_empty()), "a name"),
    ("title", |value| value.string().is_some(), "a string"),
    ("text", Js::is_function, "a function"),
    ("editable", |value| value.is_function() || value.raw().as_bool().is_some(), "a boolean or a function"),
    ("options", Js::is_array, "an array"),
    ("validate", Js::is_function, "a function"),
];

impl AdaptedGrid {
    /// In screen order, and then the hidden ones.
    pub fn declared_columns(&self) -> Result<Vec<Column>> {
        let mut objects: Vec<_> =
            self.adapter.objects("columns", &self.ask("columns", ())?)?.items().collect();
        objects.sort_by_cached_key(|object| object.get("hidden").is_truthy());
        objects.into_iter().enumerate().map(|(index, object)| self.column(index, object)).collect()
    }

    /// By `col`. A fault is left for `records` to report.
    pub fn lines(&self) -> Vec<Column> {
        let mut columns = self.declared_columns().unwrap_or_default();
        columns.retain(|column| column.described.place != Place::Hidden);
        columns
    }

    fn column(&self, index: usize, object: Js) -> Result<Column> {
        let is_wrong = |(name, fits, _): &&Member| object.get(name).present().is_some_and(|own| !fits(&own));
        if let Some((name, _, what)) = MEMBERS.iter().find(is_wrong) {
            return Err(self.adapter.fault("columns", &format!("give {what} as a column's `{name}`")));
        }
        let (field, text) = (object.get("field").string(), object.get("text").call("bind", (&object,)).ok());
        let format = text.clone().map(|text| Accessor::Computed(Handle::new(text)));
        let accessor = field.clone().map(Accessor::Key).or(format.clone());
        let accessor = accessor
            .ok_or_else(|| self.adapter.fault("columns", "give each column a `field` or a `text`"))?;
        let place = if object.get("hidden").is_truthy() { Place::Hidden } else { Place::Line(index) };
        let described = GridColumn {
            format,
            title: object.get("title").string().or(field.clone()).unwrap_or_default(),
            ..GridColumn::new(accessor, place, Handle::new(ColumnId(index, field.clone())))
        };
        Ok(Column { object, field, text, described })
    }

    /// Calls a function of a column's.
    pub fn ask_column(&self, column: &Column, method: &'static str, args: impl Arguments) -> Result<Js> {
        column.object.call(method, args).map_err(|error| self.adapter.failure(method, &error))
    }
}

pub fn find<'a>(columns: &'a [Column], wanted: &GridColumn) -> Result<&'a Column> {
    columns.iter().find(|own| own.described.definition == wanted.definition).ok_or_else(changed)
}

pub fn changed() -> Error {
    Code::Conflict.error("The grid's columns have changed; try again.")
}
