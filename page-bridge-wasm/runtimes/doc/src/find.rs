//! `doc_find` and `doc_get_selection`.

use std::ops::Range;

use bridge_engine::reply::{Json, Reply, first};
use serde::Serialize;
use vtable_tools::catalog::doc::{Find, GetSelection};
use vtable_tools::{Code, Int, Result, clip};

use super::document::Document;
use super::text::Line;

const DEFAULT_LIMIT: usize = 50;

#[derive(Serialize)]
struct Match {
    node_id: String,
    r#type: String,
    text: String,
    /// Among the same texts in the node, as the writing tools count them.
    #[serde(skip_serializing_if = "Option::is_none")]
    occurrence: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<String>,
}

impl Match {
    fn new(document: &Document, line: &Line<'_>, range: &Range<usize>, chars: usize) -> Self {
        let text = line.text(range);
        Self {
            node_id: document.id_of(line.block),
            r#type: line.block.kind.name.clone(),
            occurrence: line.find(&text, false).iter().position(|own| own == range).map(|index| index + 1),
            context: (range.len() < line.letters.len()).then(|| line.context(range)),
            text: clip(&text, chars).into_owned(),
        }
    }
}

pub fn text(args: &Find, document: &Document, reply: &Reply) -> Result<Json> {
    #[derive(Serialize)]
    struct Body<'a> {
        total: usize,
        matches: &'a [Match],
    }
    if args.text.is_empty() {
        return Err(Code::BadArguments.error("`text` is empty."));
    }
    let (offset, limit) = (args.offset.map_or(0, Int::get), args.limit.map_or(DEFAULT_LIMIT, Int::get));
    let (mut total, mut matches) = (0, Vec::new());
    for line in Line::all_in(&document.root) {
        for range in line.find(&args.text, true) {
            total += 1;
            if total > offset && matches.len() < limit.min(reply.max_bytes / 50) {
                matches.push(Match::new(document, &line, &range, usize::MAX));
            }
        }
    }
    let has_more = offset + matches.len() < total;
    reply.page((offset, matches.len(), has_more), |count| Body { total, matches: first(&matches, count) })
}

pub fn selection(args: &GetSelection, document: &Document, reply: &Reply) -> Result<Json> {
    #[derive(Default, Serialize)]
    struct Body<'a> {
        selection: Option<&'a [Match]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cursor: Option<&'a Match>,
    }
    let (editor, offset) = (&document.known.editor, args.offset.map_or(0, Int::get));
    let mut ranges = editor.selection();
    ranges.sort_by_key(|range| range.start);
    let mut parts = Vec::new();
    for part in
        document.root.all().filter(|part| part.kind.holds_text || (part.kind.is_leaf && !part.is_text()))
    {
        let meets = |range: &&Range<usize>| range.start < part.outer.end && part.outer.start < range.end;
        let Some(range) = ranges.iter().find(meets) else { continue };
        if let Some(line) = Line::all_in(part).next() {
            let letters = line.between(range);
            if range.is_empty() || !letters.is_empty() || line.letters.is_empty() {
                parts.push(Match::new(document, &line, &letters, reply.max_bytes / 8));
            }
        } else if !part.kind.is_inline || *range == part.outer {
            let (node_id, r#type) = (document.id_of(part), part.kind.name.clone());
            parts.push(Match { node_id, r#type, text: String::new(), occurrence: None, context: None });
        }
    }
    if parts.is_empty() || ranges.iter().all(Range::is_empty) {
        let cursor = parts.first().filter(|_| editor.has_focus());
        return reply.sample(0, |_| Body { selection: None, note: Some("Nothing is selected."), cursor });
    }
    let parts = parts.get(offset..).unwrap_or_default();
    reply.page((offset, parts.len(), false), |count| Body {
        selection: Some(first(parts, count)),
        ..Body::default()
    })
}
