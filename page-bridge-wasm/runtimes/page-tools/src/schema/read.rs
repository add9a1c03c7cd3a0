//! Turns a schema's JSON into rules.

use bridge_page::js::Js;
use serde_json::{Map, Value};

use super::{Fault, Limit, Measure, Rule, Schema, Type};

/// Reached only by a `$ref` that leads back to itself, and well within the stack.
const MAX_DEPTH: usize = 40;

/// Keywords that constrain nothing.
const NOTES: [&str; 12] = [
    "$schema",
    "$id",
    "$comment",
    "$defs",
    "definitions",
    "title",
    "description",
    "default",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
];

const TYPES: [Type; 7] = [
    Type { name: "null", includes: Value::is_null },
    Type { name: "boolean", includes: Value::is_boolean },
    Type { name: "number", includes: Value::is_number },
    Type { name: "integer", includes: |value| value.as_f64().is_some_and(|number| number.fract() == 0.0) },
    Type { name: "string", includes: Value::is_string },
    Type { name: "array", includes: Value::is_array },
    Type { name: "object", includes: Value::is_object },
];

const BOUNDS: [(&str, Measure, Limit); 11] = [
    ("minimum", Measure::Number, Limit::AtLeast),
    ("maximum", Measure::Number, Limit::AtMost),
    ("exclusiveMinimum", Measure::Number, Limit::Above),
    ("exclusiveMaximum", Measure::Number, Limit::Below),
    ("multipleOf", Measure::Number, Limit::MultipleOf),
    ("minLength", Measure::Characters, Limit::AtLeast),
    ("maxLength", Measure::Characters, Limit::AtMost),
    ("minItems", Measure::Items, Limit::AtLeast),
    ("maxItems", Measure::Items, Limit::AtMost),
    ("minProperties", Measure::Properties, Limit::AtLeast),
    ("maxProperties", Measure::Properties, Limit::AtMost),
];

impl Schema {
    pub fn read(root: &Value) -> Result<Self, Fault> {
        Place { root, value: root, path: "inputSchema".into(), depth: 0 }.schema()
    }
}

/// A value somewhere in a schema.
struct Place<'a> {
    root: &'a Value,
    value: &'a Value,
    path: String,
    depth: usize,
}

impl<'a> Place<'a> {
    fn inner(&self, key: &str, value: &'a Value) -> Self {
        Self { root: self.root, value, path: format!("{}.{key}", self.path), depth: self.depth + 1 }
    }

    fn child(&self, key: &str) -> Option<Self> {
        Some(self.inner(key, self.value.get(key)?))
    }

    fn must_be(&self, what: &str) -> Fault {
        format!("`{}` must be {what}", self.path)
    }

    fn list(&self) -> Result<&'a Vec<Value>, Fault> {
        self.value.as_array().ok_or_else(|| self.must_be("a list"))
    }

    fn object(&self) -> Result<&'a Map<String, Value>, Fault> {
        self.value.as_object().ok_or_else(|| self.must_be("an object"))
    }

    fn schemas(&self) -> Result<Vec<Schema>, Fault> {
        self.list()?
            .iter()
            .enumerate()
            .map(|(index, one)| self.inner(&index.to_string(), one).schema())
            .collect()
    }

    fn schema_at(&self, key: &str) -> Result<Schema, Fault> {
        self.child(key).map_or(Ok(Schema::default()), |child| child.schema())
    }

    fn schema(&self) -> Result<Schema, Fault> {
        if self.depth > MAX_DEPTH {
            return Err("`inputSchema` refers to itself or is nested too deeply".into());
        }
        if let Some(allows) = self.value.as_bool() {
            return Ok(Schema(Vec::from_iter((!allows).then_some(Rule::Never))));
        }
        let mut rules = Vec::new();
        for (keyword, value) in self.object()? {
            let place = self.inner(keyword, value);
            match keyword.as_str() {
                "$ref" => rules.extend(place.referred()?.0),
                "allOf" => rules.extend(place.schemas()?.into_iter().flat_map(|schema| schema.0)),
                // These come in pairs, and each pair is one rule.
                "additionalProperties" if self.value.get("properties").is_some() => {}
                "properties" | "additionalProperties" => rules.push(self.properties()?),
                "items" if self.value.get("prefixItems").is_some() => {}
                "items" | "prefixItems" => {
                    let leading = self.child("prefixItems").map(|leading| leading.schemas()).transpose()?;
                    rules.push(Rule::Items {
                        leading: leading.unwrap_or_default(),
                        others: self.schema_at("items")?,
                    });
                }
                "format" if self.value.get("pattern").is_some() => {}
                "format" => return Err(format!("`{}` is not checked; give a `pattern` with it", place.path)),
                note if NOTES.contains(&note) || note.starts_with("x-") => {}
                _ => rules.extend(place.rule(keyword)?),
            }
        }
        Ok(Schema(rules))
    }

    fn referred(&self) -> Result<Schema, Fault> {
        let value = self.value.as_str().and_then(|address| self.root.pointer(address.strip_prefix('#')?));
        let value = value.ok_or_else(|| self.must_be("a place in this schema, such as #/$defs/name"))?;
        Self { root: self.root, value, path: self.path.clone(), depth: self.depth }.schema()
    }

    fn properties(&self) -> Result<Rule, Fault> {
        let mut named = Vec::new();
        if let Some(properties) = self.child("properties") {
            for (name, schema) in properties.object()? {
                named.push((name.clone(), properties.inner(name, schema).schema()?));
            }
        }
        Ok(Rule::Properties { named, others: self.schema_at("additionalProperties")? })
    }

    /// The rule of a keyword that stands alone.
    fn rule(&self, keyword: &str) -> Result<Option<Rule>, Fault> {
        Ok(Some(match keyword {
            "type" => {
                let names = self.value.as_array().map_or(std::slice::from_ref(self.value), Vec::as_slice);
                let types = names.iter().map(|name| TYPES.into_iter().find(|kind| name == kind.name));
                Rule::Types(types.collect::<Option<_>>().ok_or_else(|| self.must_be("one of JSON's types"))?)
            }
            "enum" => Rule::Among(self.list()?.clone()),
            "const" => Rule::Among(vec![self.value.clone()]),
            "required" => {
                let names = self.list()?.iter().map(|name| name.as_str().map(Into::into));
                Rule::Required(names.collect::<Option<_>>().ok_or_else(|| self.must_be("a list of names"))?)
            }
            "pattern" => {
                let source = self.value.as_str().ok_or_else(|| self.must_be("a string"))?;
                let regex = (Js::global().get("RegExp").construct((source, "u")))
                    .map_err(|_| self.must_be("a regular expression that is valid with the u flag"))?;
                Rule::Pattern { source: source.into(), regex }
            }
            "uniqueItems" => {
                let is_on = self.value.as_bool().ok_or_else(|| self.must_be("true or false"))?;
                return Ok(is_on.then_some(Rule::Unique));
            }
            "anyOf" | "oneOf" => Rule::AnyOf { choices: self.schemas()?, only_one: keyword == "oneOf" },
            "not" => Rule::Not(self.schema()?),
            "propertyNames" => Rule::PropertyNames(self.schema()?),
            _ => {
                let (_, measure, limit) =
                    BOUNDS.into_iter().find(|(name, ..)| *name == keyword).ok_or_else(|| {
                        format!(
                            "the bridge does not check `{}`; leave it out, and check that in `execute`",
                            self.path
                        )
                    })?;
                Rule::Bound(measure, limit, self.value.as_f64().ok_or_else(|| self.must_be("a number"))?)
            }
        }))
    }
}
