//! A translated expression, with what is known of its values.

use std::rc::Rc;

use sqlite3_parser::ast::Expr;
use vtable_tools::clip;

use crate::sql::vtab::Shared;
use crate::types::{ColumnType, Form, Zone};
use crate::value::Tag;

/// The most decimals that a number has, if that is known.
pub type Scale = Option<u8>;

/// A column of a table.
#[derive(Clone, PartialEq)]
pub struct Origin {
    pub table: Shared,
    pub column: usize,
}

#[derive(Clone, Default)]
pub enum Type {
    Null,
    Number(Scale),
    Text,
    /// ISO 8601 text with no zone. `zone` is the clock that it was read from.
    Date {
        zone: Option<Zone>,
        is_day: bool,
    },
    /// As that column stores it. Its type is only worked out if it is asked for.
    Column(Origin),
    /// Stored in this way, but not all from one column.
    Formed {
        column_type: Rc<ColumnType>,
        scale: Scale,
        origin: Option<Origin>,
    },
    #[default]
    Unknown,
}

impl Type {
    pub fn of_form(form: Form) -> Self {
        Self::Formed { column_type: Rc::new(ColumnType::of(form)), scale: Some(0), origin: None }
    }

    pub fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Column(origin) => Some(origin),
            Self::Formed { origin, .. } => origin.as_ref(),
            _ => None,
        }
    }

    pub fn column_type(&self) -> Rc<ColumnType> {
        match self {
            Self::Column(origin) => origin.table.lock().column_type(origin.column),
            Self::Formed { column_type, .. } => column_type.clone(),
            Self::Number(_) => Rc::new(ColumnType::of(Form::Number)),
            Self::Text | Self::Date { .. } => Rc::new(ColumnType::of(Form::Text)),
            Self::Null | Self::Unknown => Rc::new(ColumnType::of(Form::Other)),
        }
    }

    pub fn scale(&self) -> Scale {
        match self {
            Self::Null => Some(0),
            Self::Number(scale) | Self::Formed { scale, .. } => *scale,
            Self::Column(origin) => origin.table.lock().scale(origin.column),
            _ => None,
        }
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::Column(origin) if origin.table.lock().types(origin.column).only() == Some(Tag::Bool))
    }

    /// Whether SQLite can calculate with it as it is.
    pub fn is_plain_number(&self) -> bool {
        let column_type = self.column_type();
        matches!(self, Self::Null)
            || self.is_boolean()
            || (column_type.holds_numbers() && column_type.is_uniform())
    }

    pub fn is_date(&self) -> bool {
        matches!(self, Self::Date { .. }) || self.column_type().date().is_some()
    }

    /// The clock that its dates are read from, where they say nothing else.
    pub fn zone(&self) -> Option<Zone> {
        match self {
            Self::Date { zone, .. } => *zone,
            _ => self.column_type().date().map(|date| if date.is_moment { Zone::Utc } else { Zone::Local }),
        }
    }
}

#[derive(Clone, Default)]
pub struct Typed<'a> {
    pub sql: String,
    pub ty: Type,
    /// As it was written, for messages.
    pub source: Option<&'a Expr<'a>>,
    /// Its value, if it is a string literal.
    pub text: Option<String>,
    /// Whether it is the result of binary arithmetic, and may be a little off its decimal value.
    pub is_inexact: bool,
    /// Whether NULL means that a cell is to be cleared: it was written, or copied from an empty cell.
    pub null_clears: bool,
    /// The table's column that it is, or is a simple function of. That table can find its rows by it.
    pub key: Option<String>,
    pub is_collated: bool,
    /// The column whose values it passes on little changed, so that a mistake about that column is one here too.
    pub derived_from: Option<Origin>,
}

impl<'a> Typed<'a> {
    pub fn new(sql: String, ty: Type) -> Self {
        Self { sql, ty, ..Self::default() }
    }

    /// The result of a test or a count.
    pub fn whole(sql: String) -> Self {
        Self::new(sql, Type::Number(Some(0)))
    }

    /// The same expression after a conversion.
    pub fn converted(&self, sql: String, ty: Type) -> Self {
        Self {
            sql,
            ty,
            source: self.source,
            null_clears: self.null_clears,
            is_collated: self.is_collated,
            derived_from: self.column(),
            ..Self::default()
        }
    }

    /// The column that it is, or is derived from.
    pub fn column(&self) -> Option<Origin> {
        self.ty.origin().or(self.derived_from.as_ref()).cloned()
    }

    pub fn is_percent(&self) -> bool {
        self.column().is_some_and(|origin| matches!(&Type::Column(origin).column_type().form, Form::Decimal(form) if form.is_percent()))
    }

    pub fn label(&self) -> String {
        // The parser's printer puts a space after a function's name.
        let label =
            self.source.map_or_else(|| self.sql.clone(), |source| source.to_string().replace(" (", "("));
        clip(&label, 80).into_owned()
    }

    /// Whether it is a table's column and nothing more, so that SQLite gives it the column's affinity.
    pub fn is_column(&self) -> bool {
        self.key.as_ref() == Some(&self.sql)
    }

    /// Its value, if it is a number literal.
    pub fn constant(&self) -> Option<f64> {
        self.sql.parse().ok().filter(|_| matches!(self.ty, Type::Number(_)))
    }
}

impl AsRef<str> for Typed<'_> {
    fn as_ref(&self) -> &str {
        &self.sql
    }
}
