//! `doc_read` and `doc_schema`.

use std::ops::{Not, Range};

use bridge_engine::reply::{Json, Reply};
use serde::Serialize;
use serde_json::Value;
use vtable_tools::catalog::doc::{Read, Schema, View};
use vtable_tools::{Int, Result, clip};

use super::adapter::{Attrs, Part, Type};
use super::attrs::without_bytes;
use super::document::Document;
use super::text::letters_of;
use super::xml::{Writer, tag_of};

/// A block longer than `LONG_BLOCK` may be cut after each `PIECE` of positions.
const LONG_BLOCK: usize = 1000;
const PIECE: usize = 100;
const ATTRIBUTE_CHARS: usize = 1000;

/// Where a page may start: between blocks, and within long ones.
fn breaks(part: &Part, all: &mut Vec<usize>) {
    if part.kind.holds_text {
        return all
            .extend(part.inner.clone().step_by(PIECE).skip(1).filter(|_| part.inner.len() > LONG_BLOCK));
    }
    for (index, child) in part.children.iter().enumerate() {
        all.extend((index > 0).then_some(child.outer.start));
        breaks(child, all);
    }
}

pub fn content(args: &Read, document: &Document, reply: &Reply) -> Result<Json> {
    #[derive(Serialize)]
    struct Body<'a> {
        doc: &'a str,
        editable: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        xml: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        json: Option<Shown<'a>>,
    }
    let top = args.node_id.as_ref().map_or(Ok(&document.root), |id| document.part(id))?;
    let parts = if args.node_id.is_some() { std::slice::from_ref(top) } else { &top.children };
    let (mut ends, offset) = (vec![top.outer.start], args.offset.map_or(0, Int::get));
    breaks(top, &mut ends);
    ends.push(top.outer.end);
    let ends = ends.get(offset..).unwrap_or_default();
    let window = |count: usize| ends.first().zip(ends.get(count)).map_or(0..0, |(start, end)| *start..*end);
    // A position takes a byte at least, so no more than these can fit.
    let pieces = ends.len().saturating_sub(1);
    let most = (1..pieces).find(|count| window(*count).len() > reply.max_bytes).unwrap_or(pieces);
    let (id_of, is_json) = (|part: &Part| document.id_of(part), args.format == Some(View::Json));
    let (json, count) = reply.counted_page((offset, most, most < pieces), |count| Body {
        doc: &document.known.name,
        editable: document.known.editor.is_editable(),
        xml: (!is_json).then(|| Writer::new(window(count), Some(&id_of)).finish(parts, top.kind.is_code)),
        json: is_json.then(|| Shown::of(top, &window(count), document)),
    })?;
    let shown = parts
        .iter()
        .flat_map(Part::all)
        .filter(|part| !part.is_text() && window(count).contains(&part.outer.start));
    shown.for_each(|part| document.note_seen(part));
    document.known.seen.note_read(document, &window(count), args.node_id.is_none());
    Ok(json)
}

/// ProseMirror's JSON of a node or a mark, with `node_id` and `partial`.
#[derive(Default, Serialize)]
struct Shown<'a> {
    r#type: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    node_id: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    partial: bool,
    #[serde(skip_serializing_if = "Attrs::is_empty")]
    attrs: Attrs,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    content: Vec<Shown<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<Shown<'a>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    text: String,
}

impl<'a> Shown<'a> {
    fn of(part: &'a Part, window: &Range<usize>, document: &Document) -> Self {
        let mut attrs: Attrs =
            part.kind.id_attribute.iter().map(|name| (name.clone(), part.unique_id().into())).collect();
        attrs.extend(part.attrs().into_iter().map(|(name, value)| match without_bytes(&value) {
            Value::String(text) => (name, clip(&text, ATTRIBUTE_CHARS).into()),
            other => (name, other),
        }));
        let inside = part
            .children
            .iter()
            .filter(|child| child.outer.start < window.end && window.start < child.outer.end);
        let letters = letters_of(part).filter(|letter| part.is_text() && window.contains(&letter.pos));
        let mut shown = Self {
            r#type: &part.kind.name,
            node_id: (!part.is_text() && !std::ptr::eq(part, &document.root)).then(|| document.id_of(part)),
            partial: part.outer.start < window.start || window.end < part.outer.end,
            attrs,
            content: inside.map(|child| Self::of(child, window, document)).collect(),
            marks: part
                .marks
                .iter()
                .map(|mark| Self { r#type: &mark.kind.name, attrs: mark.attrs(), ..Self::default() })
                .collect(),
            text: letters.map(|letter| letter.char).collect(),
        };
        shown.content.retain(|child| child.r#type != "text" || !child.text.is_empty());
        shown
    }
}

#[derive(Serialize)]
struct Described<'a> {
    r#type: &'a str,
    tag: &'a str,
    #[serde(flatten)]
    spec: Attrs,
    #[serde(skip_serializing_if = "Attrs::is_empty")]
    attrs: &'a Attrs,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    required: &'a [String],
}

impl<'a> Described<'a> {
    fn of(kind: &'a Type) -> Self {
        let spec = ["content", "group", "marks", "excludes"]
            .into_iter()
            .filter_map(|name| Some((name.into(), kind.spec(name)?.into())));
        let tag = if kind.name == "heading" { "h1 to h6" } else { tag_of(kind) };
        Self {
            r#type: &kind.name,
            tag,
            spec: spec.collect(),
            attrs: &kind.defaults,
            required: &kind.required,
        }
    }
}

pub fn schema(args: &Schema, document: &Document, reply: &Reply) -> Result<Json> {
    #[derive(Serialize)]
    struct Body<'a> {
        nodes: Vec<Described<'a>>,
        marks: Vec<Described<'a>>,
    }
    let offset = args.offset.map_or(0, Int::get);
    let types = document.schema.types.get(offset..).unwrap_or_default();
    reply.page((offset, types.len(), false), |count| {
        let those = |is_mark| {
            types
                .iter()
                .take(count)
                .filter(|kind| kind.is_mark == is_mark)
                .map(|kind| Described::of(kind))
                .collect()
        };
        Body { nodes: those(false), marks: those(true) }
    })
}
