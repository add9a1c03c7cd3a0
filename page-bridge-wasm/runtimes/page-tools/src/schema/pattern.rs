//! The `pattern` keyword, run by the browser's own `RegExp`. JSON Schema means that dialect, and pages write it.

use bridge_page::js::Js;
use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError};
use serde_json::{Map, Value};

struct Pattern(String);

impl Pattern {
    /// Without the `u` flag only if it must be, since some valid patterns, such as `\-`, are errors with it.
    fn regex(&self) -> Option<Js> {
        ["u", ""].into_iter().find_map(|flags| Js::global().get("RegExp").construct((&self.0, flags)).ok())
    }
}

pub fn compile<'a>(
    _: &'a Map<String, Value>,
    source: &'a Value,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    match source.as_str().map(|source| Pattern(source.into())).filter(|pattern| pattern.regex().is_some()) {
        Some(pattern) => Ok(Box::new(pattern)),
        None => Err(ValidationError::schema("must be a regular expression")),
    }
}

impl<'i> Keyword<'i> for Pattern {
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) {
            Ok(())
        } else {
            Err(ValidationError::custom(format!("must match /{}/", self.0)))
        }
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        let matches = |text| {
            self.regex().is_some_and(|regex| regex.call("test", (text,)).is_ok_and(|found| found.is_truthy()))
        };
        value.as_str().is_none_or(matches)
    }
}
