//! A stored value with its type, and the rules for which values a column takes.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use vtable_tools::clip;
pub use vtable_tools::files::MAX_SAFE_INTEGER;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// `null`, `undefined` or `NaN`.
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A `Date`, as ISO 8601 text.
    Date(String),
    /// An object or an array, as JSON text.
    Json(String),
}

/// How a [`Value`] is stored, with its type. A result leaves that out.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Value", rename_all = "snake_case")]
pub enum TypedValue {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    Date(String),
    Json(String),
}

/// The type of one value. `js/columns.js` writes these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Null = 0,
    Bool = 1,
    Number = 2,
    Text = 3,
    Date = 4,
    Json = 5,
    /// `""`, which grids leave in a column of any type when a user clears a cell.
    Blank = 6,
    /// A promise or a function: the grid would have to fetch it.
    Unloaded = 7,
}

impl Tag {
    #[inline]
    pub fn from_code(code: u8) -> Self {
        use Tag::*;
        static ALL: [Tag; 8] = [Null, Bool, Number, Text, Date, Json, Blank, Unloaded];
        ALL.get(usize::from(code)).map_or(Null, |tag| *tag)
    }
}

#[inline]
pub fn is_whole(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER
}

impl Value {
    pub fn tag(&self) -> Tag {
        match self {
            Self::Null => Tag::Null,
            Self::Bool(_) => Tag::Bool,
            Self::Number(_) => Tag::Number,
            Self::Text(text) if text.is_empty() => Tag::Blank,
            Self::Text(_) => Tag::Text,
            Self::Date(_) => Tag::Date,
            Self::Json(_) => Tag::Json,
        }
    }

    /// The value as a person would type it.
    pub fn to_text(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Bool(flag) => flag.to_string(),
            // The same, only quicker.
            Self::Number(number) if is_whole(*number) && *number != 0.0 => (*number as i64).to_string(),
            Self::Number(number) => number.to_string(),
            Self::Text(text) | Self::Date(text) | Self::Json(text) => text.clone(),
        }
    }

    /// Shortened for a sample, where one long cell must not crowd out the rest.
    pub fn brief(&self) -> Self {
        match self {
            Self::Text(text) | Self::Json(text) => Self::Text(clip(text, 200).into_owned()),
            other => other.clone(),
        }
    }
}

/// As an SQL literal, for messages.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Bool(_) | Self::Number(_) => f.write_str(&clip(&self.to_text(), 80)),
            _ => write!(f, "'{}'", clip(&self.to_text(), 80).replace('\'', "''")),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) if is_whole(*number) => serializer.serialize_i64(*number as i64),
            // JSON has no infinity, and null would pass for an empty cell.
            Self::Number(number) if number.is_infinite() => {
                serializer.serialize_str(if *number > 0.0 { "Infinity" } else { "-Infinity" })
            }
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::Text(text) | Self::Date(text) | Self::Json(text) => serializer.serialize_str(text),
        }
    }
}

/// The types found in a column. Grids declare none, so the data decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Types(u8);

const TYPE_NAMES: [(Tag, &str); 5] = [
    (Tag::Number, "number"),
    (Tag::Text, "text"),
    (Tag::Bool, "boolean"),
    (Tag::Date, "date"),
    (Tag::Json, "json"),
];

impl Types {
    pub fn of(tags: &[Tag]) -> Self {
        Self(tags.iter().fold(0, |set, tag| set | 1 << *tag as u8))
    }

    pub fn has(self, tag: Tag) -> bool {
        self.0 & 1 << tag as u8 != 0
    }

    fn present(self) -> impl Iterator<Item = (Tag, &'static str)> {
        TYPE_NAMES.into_iter().filter(move |(tag, _)| self.has(*tag))
    }

    /// The column's one type, blanks and nulls aside.
    pub fn only(self) -> Option<Tag> {
        let mut present = self.present();
        match (present.next(), present.next()) {
            (Some((tag, _)), None) => Some(tag),
            (None, _) if self.has(Tag::Blank) => Some(Tag::Text),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match TYPE_NAMES.iter().find(|(tag, _)| Some(*tag) == self.only()) {
            Some((_, name)) => name,
            None if self.present().next().is_some() => "mixed",
            None => "empty",
        }
    }

    /// Why `after` may not replace `before` in this column, if it may not.
    pub fn refusal(self, before: &Value, after: &Value) -> Option<String> {
        let names: Vec<_> = self.present().map(|(_, name)| name).collect();
        let fits = match after {
            Value::Null => true,
            Value::Text(text) if text.is_empty() => {
                names.is_empty() || self.has(Tag::Text) || self.has(Tag::Blank)
            }
            // A grid may store '007' as 7 here, and the caller may have meant either.
            Value::Text(text) if before.tag() == Tag::Number && text.trim().parse::<f64>().is_ok() => {
                return Some(
                    "the cell holds a number and this is text; leave the quotes out, or CAST it".into(),
                );
            }
            _ => names.is_empty() || self.has(after.tag()),
        };
        (!fits).then(|| {
            format!("the column holds {} values; CAST it, or use NULL to clear", names.join(" and "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> Value {
        Value::Text(text.into())
    }

    #[test]
    fn blanks_do_not_change_a_columns_type() {
        assert_eq!(Types::of(&[Tag::Number, Tag::Blank, Tag::Null]).name(), "number");
        assert_eq!(Types::of(&[Tag::Blank]).name(), "text");
        assert_eq!(Types::of(&[Tag::Null]).name(), "empty");
        assert_eq!(Types::of(&[Tag::Number, Tag::Bool]).name(), "mixed");
    }

    #[test]
    fn a_column_takes_only_the_types_it_has() {
        let one = Value::Number(1.0);
        for (tags, before, after, fits) in [
            (&[Tag::Number][..], &one, text("007"), false),
            (&[Tag::Number], &Value::Null, text("7"), false),
            (&[Tag::Number], &one, text(""), false),
            (&[Tag::Number], &one, Value::Null, true),
            (&[Tag::Text], &text("a"), one.clone(), false),
            (&[Tag::Text], &text("a"), text("007"), true),
            (&[Tag::Number, Tag::Text], &text("n/a"), one.clone(), true),
            (&[Tag::Number, Tag::Text], &one, text("n/a"), true),
            (&[Tag::Number, Tag::Text], &one, text("007"), false),
            (&[Tag::Null], &Value::Null, text("a"), true),
        ] {
            let refusal = Types::of(tags).refusal(before, &after);
            assert_eq!(refusal.is_none(), fits, "{before} to {after} among {tags:?}");
        }
    }
}
