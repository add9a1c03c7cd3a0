//! The part of JSON Schema that tools use. A full validator would not fit in bridge.js, so [`Schema::read`]
//! refuses a keyword that is not checked here.

mod read;
#[cfg(test)]
mod tests;

use bridge_page::js::Js;
use serde_json::{Map, Value};
use vtable_tools::clip;
use vtable_tools::files::MAX_SAFE_INTEGER;

/// What is wrong, and where.
type Fault = String;

/// Rules, of which a value must keep all. A rule about one type of value lets the others pass.
#[derive(Default)]
pub struct Schema(Vec<Rule>);

enum Rule {
    Never,
    Types(Vec<Type>),
    Among(Vec<Value>),
    Bound(Measure, Limit, f64),
    Pattern { source: String, regex: Js },
    Required(Vec<String>),
    Properties { named: Vec<(String, Schema)>, others: Schema },
    PropertyNames(Schema),
    Items { leading: Vec<Schema>, others: Schema },
    Unique,
    AnyOf { choices: Vec<Schema>, only_one: bool },
    Not(Schema),
}

#[derive(Clone, Copy)]
struct Type {
    name: &'static str,
    includes: fn(&Value) -> bool,
}

#[derive(Clone, Copy)]
enum Measure {
    Number,
    Characters,
    Items,
    Properties,
}

#[derive(Clone, Copy)]
enum Limit {
    AtLeast,
    AtMost,
    Above,
    Below,
    MultipleOf,
}

impl Schema {
    pub fn check_arguments(&self, arguments: &Value) -> Result<(), Fault> {
        match inexact_number(arguments) {
            Some(number) => Err(format!("JavaScript would round {number}")),
            None => self.check(arguments, "arguments"),
        }
    }

    fn check(&self, value: &Value, path: &str) -> Result<(), Fault> {
        self.0.iter().try_for_each(|rule| rule.check(value, path))
    }

    fn allows_nothing(&self) -> bool {
        matches!(self.0[..], [Rule::Never])
    }
}

impl Rule {
    fn check(&self, value: &Value, path: &str) -> Result<(), Fault> {
        let must = |what: String| Err(format!("`{path}` must {what}, not {}", clip(&value.to_string(), 60)));
        match (self, value) {
            (Self::Never, _) => Err(format!("`{path}` is not allowed")),
            (Self::Types(types), _) if !types.iter().any(|kind| (kind.includes)(value)) => {
                must(format!("be of type {}", joined(types, " or ", |kind| kind.name.into())))
            }
            (Self::Among(allowed), _) if !allowed.iter().any(|one| is_same(one, value)) => {
                must(format!("be one of {}", clip(&joined(allowed, ", ", Value::to_string), 500)))
            }
            (&Self::Bound(measure, limit, bound), _) => match measure.of(value) {
                Some((size, _)) if limit.allows(size, bound) => Ok(()),
                Some((_, None)) => must(format!("be {} {bound}", limit.words())),
                Some((size, Some(unit))) => {
                    Err(format!("`{path}` must have {} {bound} {unit}, not {size}", limit.words()))
                }
                None => Ok(()),
            },
            (Self::Pattern { source, regex }, Value::String(text))
                if !regex.call("test", (text,)).is_ok_and(|found| found.is_truthy()) =>
            {
                must(format!("match /{source}/"))
            }
            (Self::Required(names), Value::Object(object)) => {
                let missing = names.iter().find(|name| !object.contains_key(*name));
                missing.map_or(Ok(()), |name| Err(format!("`{path}.{name}` is required")))
            }
            (Self::Properties { named, others }, Value::Object(object)) => {
                check_properties(named, others, object, path)
            }
            (Self::PropertyNames(schema), Value::Object(object)) => (object.keys())
                .try_for_each(|name| schema.check(&name.as_str().into(), &format!("{path} (a key)"))),
            (Self::Items { leading, others }, Value::Array(items)) => {
                items.iter().enumerate().try_for_each(|(index, item)| {
                    leading.get(index).unwrap_or(others).check(item, &format!("{path}[{index}]"))
                })
            }
            (Self::Unique, Value::Array(items)) => first_repeat(items)
                .map_or(Ok(()), |index| Err(format!("`{path}[{index}]` repeats an earlier item"))),
            (Self::AnyOf { choices, only_one }, _) => {
                let faults: Vec<_> = choices.iter().filter_map(|one| one.check(value, path).err()).collect();
                match choices.len() - faults.len() {
                    0 => Err(format!("`{path}` fits none of its forms ({})", faults.join("; or "))),
                    2.. if *only_one => {
                        Err(format!("`{path}` fits several of its forms, and may fit only one"))
                    }
                    _ => Ok(()),
                }
            }
            (Self::Not(schema), _) if schema.check(value, path).is_ok() => {
                Err(format!("`{path}` is what the schema's `not` rules out"))
            }
            _ => Ok(()),
        }
    }
}

fn check_properties(
    named: &[(String, Schema)],
    others: &Schema,
    object: &Map<String, Value>,
    path: &str,
) -> Result<(), Fault> {
    object.iter().try_for_each(|(name, value)| {
        let inner = format!("{path}.{}", clip(name, 60));
        match named.iter().find(|(own, _)| own == name) {
            Some((_, schema)) => schema.check(value, &inner),
            None if others.allows_nothing() => {
                let names = joined(named, ", ", |(name, _)| name.clone());
                Err(format!(
                    "`{inner}` is unknown; it takes {}",
                    if names.is_empty() { "none" } else { &names }
                ))
            }
            None => others.check(value, &inner),
        }
    })
}

impl Measure {
    /// The size and its unit, if the value is of the type that this measures.
    fn of(self, value: &Value) -> Option<(f64, Option<&'static str>)> {
        Some(match self {
            Self::Number => (value.as_f64()?, None),
            Self::Characters => (value.as_str()?.chars().count() as f64, Some("character(s)")),
            Self::Items => (value.as_array()?.len() as f64, Some("item(s)")),
            Self::Properties => (value.as_object()?.len() as f64, Some("key(s)")),
        })
    }
}

impl Limit {
    fn allows(self, size: f64, bound: f64) -> bool {
        match self {
            Self::AtLeast => size >= bound,
            Self::AtMost => size <= bound,
            Self::Above => size > bound,
            Self::Below => size < bound,
            // 19.99 is a multiple of 0.01, though not in binary.
            Self::MultipleOf => {
                let times = size / bound;
                (times - times.round()).abs() <= times.abs() * 2.0 * f64::EPSILON
            }
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::AtLeast => "at least",
            Self::AtMost => "at most",
            Self::Above => "above",
            Self::Below => "below",
            Self::MultipleOf => "a multiple of",
        }
    }
}

fn joined<T>(items: &[T], separator: &str, text: fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(separator)
}

fn is_same(one: &Value, other: &Value) -> bool {
    canonical(one) == canonical(other)
}

fn first_repeat(items: &[Value]) -> Option<usize> {
    let mut seen = std::collections::HashSet::new();
    items.iter().position(|item| !seen.insert(canonical(item)))
}

/// The same text for 1 and 1.0, and for an object whatever the order of its keys.
fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) => (number.as_f64().unwrap_or_default() + 0.0).to_string(),
        Value::Array(items) => format!("[{}]", joined(items, ",", canonical)),
        Value::Object(object) => {
            let entry = |(key, value): (&String, _)| format!("{}:{key}{}", key.len(), canonical(value));
            let mut entries: Vec<_> = object.iter().map(entry).collect();
            entries.sort();
            format!("{{{}}}", entries.join(","))
        }
        other => other.to_string(),
    }
}

/// A long id, say, that would reach the tool as another.
fn inexact_number(value: &Value) -> Option<&Value> {
    match value {
        Value::Number(number) if !number.is_f64() => {
            (number.as_f64()?.abs() > MAX_SAFE_INTEGER).then_some(value)
        }
        Value::Array(items) => items.iter().find_map(inexact_number),
        Value::Object(object) => object.values().find_map(inexact_number),
        _ => None,
    }
}
