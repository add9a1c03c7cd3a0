//! The XML in which agents read and write a document. A type goes by its HTML tag, or else by its name.

mod read;
mod write;

use std::rc::Rc;

use serde_json::Value;
use vtable_tools::{Code, Result, clip};

use super::adapter::{Attrs, Part, Schema, Type};
use super::attrs::without_bytes;
pub use read::{Content, Element, parse};
pub use write::Writer;

/// The first tag of a type is the one that is shown.
const TAGS: [(&str, &str); 21] = [
    ("paragraph", "p"),
    ("blockquote", "blockquote"),
    ("bulletList", "ul"),
    ("orderedList", "ol"),
    ("listItem", "li"),
    ("codeBlock", "pre"),
    ("horizontalRule", "hr"),
    ("hardBreak", "br"),
    ("table", "table"),
    ("tableRow", "tr"),
    ("tableHeader", "th"),
    ("tableCell", "td"),
    ("link", "a"),
    ("bold", "b"),
    ("bold", "strong"),
    ("italic", "i"),
    ("italic", "em"),
    ("underline", "u"),
    ("strike", "s"),
    ("strike", "del"),
    ("heading", "h1"),
];
/// These are shown by their names, and taken by their tags too.
const OTHER_TAGS: [(&str, &str); 4] =
    [("image", "img"), ("superscript", "sup"), ("subscript", "sub"), ("highlight", "mark")];
const NODE_ID: &str = "id";
/// Stands for a node's own attribute `id`, such as whom a mention means.
const OWN_ID: &str = "data-id";
/// Of a node's attribute. The node is kept by its id, so the rest need not be seen.
const ATTRIBUTE_CHARS: usize = 100;

pub fn tag_of(kind: &Type) -> &str {
    TAGS.iter().find(|(name, _)| *name == kind.name).map_or(&kind.name, |(_, tag)| tag)
}

/// Whether the XML may show less of it than there is.
pub fn is_placeholder(part: &Part) -> bool {
    !part.is_text() && TAGS.iter().all(|(name, _)| *name != part.kind.name)
}

/// By its name or its tag, with the attributes that the tag implies.
pub fn type_called<'a>(schema: &'a Schema, name: &str, is_mark: bool) -> Result<(&'a Rc<Type>, Attrs)> {
    find_type(schema, name)
        .filter(|(kind, _)| kind.is_mark == is_mark)
        .ok_or_else(|| unknown(schema, name, is_mark))
}

pub fn find_type<'a>(schema: &'a Schema, name: &str) -> Option<(&'a Rc<Type>, Attrs)> {
    if let Some(level @ 1..=6) = name.strip_prefix('h').and_then(|level| level.parse::<u8>().ok()) {
        return Some((schema.named("heading")?, Attrs::from_iter([("level".into(), level.into())])));
    }
    let by_tag = || schema.named(TAGS.iter().chain(&OTHER_TAGS).find(|(_, tag)| *tag == name)?.0);
    Some((schema.named(name).or_else(by_tag).filter(|kind| kind.name != "text")?, Attrs::new()))
}

pub fn unknown(schema: &Schema, name: &str, is_mark: bool) -> vtable_tools::Error {
    let known =
        schema.types.iter().filter(|kind| kind.is_mark == is_mark && !["doc", "text"].contains(&&*kind.name));
    let known: Vec<_> = known.map(|kind| if is_mark { &kind.name } else { tag_of(kind) }).collect();
    Code::InvalidValue.error(format!(
        "This editor has no `{}`. It has: {}. See doc_schema.",
        clip(name, 40),
        known.join(", ")
    ))
}

/// An attribute's value as text. Text that would be read back as something else is written as JSON.
fn to_text(value: &Value, default: &Value) -> String {
    match value {
        Value::String(text) if from_text(text, default) == *value => text.clone(),
        other => other.to_string(),
    }
}

/// The same as a node shows it.
fn brief_text(value: &Value, default: &Value) -> String {
    clip(&to_text(&without_bytes(value), default), ATTRIBUTE_CHARS).into()
}

fn from_text(text: &str, default: &Value) -> Value {
    serde_json::from_str(text).ok().filter(|_| !default.is_string()).unwrap_or_else(|| text.into())
}

/// The attributes that an element gives, less those that only repeat how `base` is shown.
pub fn attrs_of(element: &Element, kind: &Type, base: Option<&Part>) -> Attrs {
    let own = base.map(Part::attrs).unwrap_or_default();
    let given = element.attributes.iter().filter(|(name, _)| name != NODE_ID).filter_map(|(name, text)| {
        let name = if name == OWN_ID { NODE_ID } else { name };
        let default = kind.defaults.get(name).unwrap_or(&Value::Null);
        let is_as_shown = own.get(name).is_some_and(|own| brief_text(own, default) == *text);
        (!is_as_shown).then(|| (name.to_owned(), from_text(text, default)))
    });
    given.collect()
}

impl Element {
    pub fn node_id(&self) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == NODE_ID).map(|(_, id)| id.as_str())
    }
}
