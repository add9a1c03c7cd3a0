//! Checks a tool's arguments against its JSON Schema, and words each fault for a model.

mod pattern;
#[cfg(test)]
mod tests;

use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::{Location, LocationSegment};
use jsonschema::{Draft, ValidationError, Validator};
use serde_json::Value;
use vtable_tools::clip;
use vtable_tools::files::MAX_SAFE_INTEGER;

/// What is wrong, and where.
type Fault = String;

const MESSAGE_CHARS: usize = 500;

pub struct Schema {
    validator: Validator,
    json: Value,
}

impl Schema {
    /// A schema whose `$schema` names no known draft is read as 2020-12, as MCP does.
    pub fn read(json: &Value) -> Result<Self, Fault> {
        let mut json = json.clone();
        prefer_patterns(&mut json);
        let draft = Some(Draft::default().detect(&json)).filter(|draft| *draft != Draft::Unknown);
        let options =
            jsonschema::options().with_draft(draft.unwrap_or_default()).should_validate_formats(true);
        match options.with_keyword("pattern", pattern::compile).build(&json) {
            Ok(validator) => Ok(Self { validator, json }),
            Err(error) => Err(fault(&path("inputSchema", error.instance_path()), &error)),
        }
    }

    pub fn check_arguments(&self, arguments: &Value) -> Result<(), Fault> {
        match inexact_number(arguments) {
            Some(number) => Err(format!("JavaScript would round {number}")),
            None => self.validator.validate(arguments).map_err(|error| self.explain(&error)),
        }
    }

    fn explain(&self, error: &ValidationError<'_>) -> Fault {
        let path = path("arguments", error.instance_path());
        match error.kind() {
            ValidationErrorKind::Required { property: Value::String(name) } => {
                format!("`{path}.{name}` is required")
            }
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                let holder = error.schema_path().as_str().rsplit_once('/').map_or("", |(holder, _)| holder);
                let known = self.json.pointer(&format!("{holder}/properties")).and_then(Value::as_object);
                let known = known.map(|known| match Vec::from_iter(known.keys().cloned()).join(", ") {
                    names if names.is_empty() => "; it takes none".into(),
                    names => format!("; it takes {names}"),
                });
                let name = unexpected.first().map(|name| clip(name, 60)).unwrap_or_default();
                format!("`{path}.{name}` is unknown{}", known.unwrap_or_default())
            }
            ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
                let faults: Vec<_> =
                    context.iter().filter_map(|form| Some(self.explain(form.first()?))).collect();
                format!("`{path}` fits none of its forms ({})", faults.join("; or "))
            }
            _ => fault(&path, error),
        }
    }
}

fn fault(path: &str, error: &ValidationError<'_>) -> Fault {
    let value = error.instance().to_string();
    match error.kind() {
        ValidationErrorKind::Custom { message, .. } => {
            format!("`{path}` {message}, not {}", clip(&value, 60))
        }
        _ => format!("`{path}`: {}", clip(&error.masked_with(clip(&value, 60)).to_string(), MESSAGE_CHARS)),
    }
}

/// As JavaScript would write it.
fn path(root: &str, location: &Location) -> String {
    let step = |segment| match segment {
        LocationSegment::Property(name) => format!(".{}", clip(&name, 60)),
        LocationSegment::Index(index) => format!("[{index}]"),
    };
    [root.to_owned()].into_iter().chain(location.segments().map(step)).collect()
}

/// Takes out each `format` that has a `pattern` beside it. That is the author's exact rule, and may allow more: Zod's
/// local times are a `date-time` with no zone.
fn prefer_patterns(schema: &mut Value) {
    match schema {
        Value::Object(keywords) => {
            if ["pattern", "format"].iter().all(|name| keywords.get(*name).is_some_and(Value::is_string)) {
                keywords.remove("format");
            }
            keywords.values_mut().for_each(prefer_patterns);
        }
        Value::Array(schemas) => schemas.iter_mut().for_each(prefer_patterns),
        _ => {}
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
