//! The types that a tool's argument may have. Each knows its schema and how to read itself, so a schema is
//! flat by construction and can't disagree with the check.

use serde_json::{Value, json};

use crate::TabId;
use crate::files::FileRole;

/// One argument of a tool.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// What the model reads.
    pub description: &'static str,
    /// Its type.
    pub kind: Kind,
    /// Whether it must be given.
    pub required: bool,
    /// What it says about files, which the hub then handles.
    pub file_role: Option<FileRole>,
}

/// The type of a [`Parameter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A string.
    Text,
    /// A list of strings; empty when left out.
    TextList,
    /// True or false; false when left out.
    Flag,
    /// Any number.
    Number,
    /// A whole number within bounds.
    Integer {
        /// The least.
        min: u32,
        /// The most.
        max: u32,
    },
    /// One of these strings.
    Choice(&'static [&'static str]),
}

impl Parameter {
    pub(crate) const fn of<T: Argument>(name: &'static str, description: &'static str) -> Self {
        let description = description.trim_ascii();
        Self { name, description, kind: T::KIND, required: T::REQUIRED, file_role: T::FILE_ROLE }
    }

    /// Bounds stay out of the schema: some clients drop them, so the description states them.
    pub(crate) fn schema(&self) -> Value {
        let description = self.description;
        match self.kind {
            Kind::Text => json!({ "type": "string", "description": description }),
            Kind::TextList => {
                json!({ "type": "array", "items": { "type": "string" }, "description": description })
            }
            Kind::Flag => json!({ "type": "boolean", "description": description }),
            Kind::Number => json!({ "type": "number", "description": description }),
            Kind::Integer { .. } => json!({ "type": "integer", "description": description }),
            Kind::Choice(names) => json!({ "type": "string", "enum": names, "description": description }),
        }
    }
}

/// What an argument should have been, to follow "must be".
pub(crate) type Expected = String;

pub(crate) trait Argument: Sized {
    const KIND: Kind;
    const REQUIRED: bool = true;
    const FILE_ROLE: Option<FileRole> = None;

    /// Reads a value, which is null for an argument left out. Some clients send every value as a string, so
    /// each type also accepts its own JSON text.
    fn read(value: &Value) -> Result<Self, Expected>;
}

impl<T: Argument> Argument for Option<T> {
    const KIND: Kind = T::KIND;
    const REQUIRED: bool = false;

    fn read(value: &Value) -> Result<Self, Expected> {
        if value.is_null() { Ok(None) } else { T::read(value).map(Some) }
    }
}

impl Argument for String {
    const KIND: Kind = Kind::Text;

    fn read(value: &Value) -> Result<Self, Expected> {
        match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err("a string".into()),
        }
    }
}

impl Argument for Vec<String> {
    const KIND: Kind = Kind::TextList;
    const REQUIRED: bool = false;

    fn read(value: &Value) -> Result<Self, Expected> {
        match value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => items.iter().map(String::read).collect(),
            // A lone string may start with a bracket too, as in "[draft] counts.csv".
            Value::String(text) => match serde_json::from_str(text) {
                Ok(list @ Value::Array(_)) => Self::read(&list),
                _ => Ok(vec![text.clone()]),
            },
            lone => String::read(lone).map(|text| vec![text]),
        }
        .map_err(|_| "a list of strings".into())
    }
}

impl Argument for TabId {
    const KIND: Kind = Kind::Text;

    fn read(value: &Value) -> Result<Self, Expected> {
        Ok(String::read(value)?.try_into()?)
    }
}

impl Argument for bool {
    const KIND: Kind = Kind::Flag;
    const REQUIRED: bool = false;

    fn read(value: &Value) -> Result<Self, Expected> {
        match value {
            Value::Null => Some(false),
            Value::String(text) => text.parse().ok(),
            other => other.as_bool(),
        }
        .ok_or_else(|| "true or false".into())
    }
}

impl Argument for f64 {
    const KIND: Kind = Kind::Number;

    fn read(value: &Value) -> Result<Self, Expected> {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        number.filter(|number| number.is_finite()).ok_or_else(|| "a number".into())
    }
}

/// An object of any shape; empty when left out. It is declared as text, since some clients refuse an object
/// without properties.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonObject(pub Value);

impl Argument for JsonObject {
    const KIND: Kind = Kind::Text;
    const REQUIRED: bool = false;

    fn read(value: &Value) -> Result<Self, Expected> {
        let expected = "the JSON text of an object";
        let value = match value {
            Value::Null => json!({}),
            Value::String(text) if text.trim().is_empty() => json!({}),
            other => from_json(other).map_err(|why| format!("{expected} ({why})"))?,
        };
        if value.is_object() { Ok(Self(value)) } else { Err(expected.into()) }
    }
}

/// The value, or what its text stands for.
pub(crate) fn from_json(value: &Value) -> serde_json::Result<Value> {
    value.as_str().map_or_else(|| Ok(value.clone()), serde_json::from_str)
}

/// Rows of one length, whose items are strings, numbers, booleans and nulls. It is declared as text, since some
/// clients refuse items of several types, and others would send each number as a string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block(pub Vec<Vec<Value>>);

impl Argument for Block {
    const KIND: Kind = Kind::Text;

    fn read(value: &Value) -> Result<Self, Expected> {
        let expected = |detail: &str| format!(r#"a JSON array of rows, such as [["a",1],["b",2]]{detail}"#);
        let value = from_json(value).map_err(|why| expected(&format!(" ({why})")))?;
        let rows: Option<Vec<_>> =
            value.as_array().and_then(|rows| rows.iter().map(|row| row.as_array().cloned()).collect());
        let rows = rows.ok_or_else(|| expected(""))?;
        let width = rows.first().map(Vec::len).filter(|width| *width > 0).ok_or_else(|| expected(""))?;
        if let Some(odd) = rows.iter().position(|row| row.len() != width) {
            return Err(expected(&format!(", all of one length (row {} is not {width} long)", odd + 1)));
        }
        if rows.iter().flatten().any(|item| item.is_array() || item.is_object()) {
            return Err(expected(", of strings, numbers, booleans and nulls"));
        }
        Ok(Self(rows))
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int<const MIN: u32, const MAX: u32 = { i32::MAX as u32 }>(u32);

impl<const MIN: u32, const MAX: u32> Int<MIN, MAX> {
    /// The number.
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl<const MIN: u32, const MAX: u32> Argument for Int<MIN, MAX> {
    const KIND: Kind = Kind::Integer { min: MIN, max: MAX };

    fn read(value: &Value) -> Result<Self, Expected> {
        let number = match value {
            Value::String(text) => text.trim().parse().ok(),
            other => other.as_f64(),
        };
        number
            .filter(|number| number.fract() == 0.0 && (f64::from(MIN)..=f64::from(MAX)).contains(number))
            .map(|number| Self(number as u32))
            .ok_or_else(|| format!("a whole number from {MIN} to {MAX}"))
    }
}

/// Declares an enum that is passed as one of a few strings.
macro_rules! choice {
    ($(#[doc = $doc:literal])* $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)+
        }

        impl $crate::argument::Argument for $name {
            const KIND: $crate::Kind = $crate::Kind::Choice(&[$($text),+]);

            fn read(value: &serde_json::Value) -> Result<Self, $crate::argument::Expected> {
                match value.as_str() {
                    $(Some($text) => Ok(Self::$variant),)+
                    _ => Err(format!("one of {}", [$($text),+].join(", "))),
                }
            }
        }
    };
}
pub(crate) use choice;
