//! A column has a meaning and a stored form: money may be stored as `"1,234.50"`, and a date as a number. SQL works
//! with the meaning, and a write is put back in the form. Grids, sheets and files all get their types here.

mod currency;
mod date_form;
pub mod decimal;
mod infer;
mod number_form;
mod shown;
mod store;

pub use date_form::{DateForm, DateStorage, UtcOffset, Zone, read_date, to_utc};
pub use infer::Hints;
pub use number_form::{NumberForm, is_plain, read_number};
use rusqlite::types::ValueRef;
use serde::Serialize;
pub use shown::values_of_texts;
use vtable_tools::notation::duration;
use vtable_tools::notation::number::is_placeholder;

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// Booleans, objects, a mixture, or nothing at all.
    Other,
    Text,
    /// Text of which these two would be the same number, such as `1.1` and `1.10`.
    MergingCodes(String, String),
    Number,
    /// A number held as text.
    Decimal(NumberForm),
    Date(DateForm),
    /// Text such as `7:45`, which means hours.
    Duration {
        hour_digits: usize,
        with_seconds: bool,
    },
    /// Text such as this, which has either thousands or decimals.
    UnclearNumber(String),
    /// Text such as this, which starts with either the day or the month.
    UnclearDate(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnType {
    pub form: Form,
    /// Some cells hold `""` or the likes of `n/a`, which mean NULL.
    pub has_blanks: bool,
    /// Some hold other text, which does not fit the form.
    pub has_misfits: bool,
}

/// What `vtable_meta` calls a form.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    Number,
    Decimal,
    Date,
    Duration,
    Code,
    Text,
    Unclear,
}

/// What one value means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading<T> {
    Empty,
    Value(T),
    Misfit,
}

/// A number as SQLite has them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(number) => number as f64,
            Self::Real(number) => number,
        }
    }
}

impl ColumnType {
    pub const fn of(form: Form) -> Self {
        Self { form, has_blanks: false, has_misfits: false }
    }

    pub fn meaning(&self) -> Option<Meaning> {
        Some(match self.form {
            Form::Other => return None,
            Form::Text | Form::MergingCodes(..) => Meaning::Text,
            Form::Number => Meaning::Number,
            Form::Decimal(_) => Meaning::Decimal,
            Form::Date(_) => Meaning::Date,
            Form::Duration { .. } => Meaning::Duration,
            Form::UnclearNumber(_) | Form::UnclearDate(_) => Meaning::Unclear,
        })
    }

    /// How it is stored, where the meaning does not tell.
    pub fn stored_as(&self) -> Option<String> {
        let like = |example: &str| format!("text like {example}");
        Some(match &self.form {
            Form::Decimal(form) => like(&form.example()),
            Form::Date(form) => match &form.storage {
                DateStorage::Object => "Date".into(),
                DateStorage::Count { unit_ms: 1 } => "milliseconds".into(),
                DateStorage::Count { .. } => "seconds".into(),
                DateStorage::Text(text) => like(text.example()),
            },
            Form::Duration { hour_digits, with_seconds } => {
                like(&duration::text(27_900, *hour_digits, *with_seconds))
            }
            Form::UnclearNumber(example) | Form::UnclearDate(example) => like(example),
            _ => return None,
        })
    }

    pub fn date(&self) -> Option<&DateForm> {
        if let Form::Date(form) = &self.form { Some(form) } else { None }
    }

    /// Whether its values are numbers to SQLite as they are stored.
    pub fn holds_numbers(&self) -> bool {
        self.form == Form::Number
            || self.date().is_some_and(|date| matches!(date.storage, DateStorage::Count { .. }))
    }

    /// Whether every cell fits the form or is NULL.
    pub fn is_uniform(&self) -> bool {
        !self.has_blanks && !self.has_misfits
    }

    /// Whether SQLite sorts and groups its stored values as their meanings would be.
    pub fn sorts_as_stored(&self) -> bool {
        match &self.form {
            Form::Other | Form::Text | Form::MergingCodes(..) => true,
            Form::Number => self.is_uniform(),
            Form::Date(form) => self.is_uniform() && form.sorts_as_stored(),
            _ => false,
        }
    }
}

/// The text of a value, without spaces, or the quotes that an object's `toJSON` leaves.
fn text_of(value: ValueRef<'_>) -> Reading<&str> {
    let Ok(text) = value.as_str().map(str::trim) else {
        return if value == ValueRef::Null { Reading::Empty } else { Reading::Misfit };
    };
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text) {
        text if text.is_empty() || (text.len() <= 4 && is_placeholder(text)) => Reading::Empty,
        text => Reading::Value(text),
    }
}

/// Whether it is NULL, `""` or the likes of `n/a`.
pub fn is_blank(value: ValueRef<'_>) -> bool {
    text_of(value) == Reading::Empty
}

impl<T> Reading<T> {
    pub fn and_then<U>(self, read: impl FnOnce(T) -> Option<U>) -> Reading<U> {
        match self {
            Self::Empty => Reading::Empty,
            Self::Value(value) => read(value).map_or(Reading::Misfit, Reading::Value),
            Self::Misfit => Reading::Misfit,
        }
    }

    pub fn value(self) -> Option<T> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}
