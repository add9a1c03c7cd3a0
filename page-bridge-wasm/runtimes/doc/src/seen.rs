//! What agents know of a whole document, so that an import replaces nothing of the user's unseen.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use vtable_tools::{Code, Result};

use super::adapter::{Editor, Node, NodeSet, Part, Upcoming, Version};
use super::document::Document;

const BLOCKS_NAMED: usize = 10;

pub struct Seen {
    /// The top-level blocks as an agent has read or written them, or as the app loaded them. None if the user was at
    /// work before the first call, so that there is no telling which are theirs.
    blocks: RefCell<Option<Vec<Node>>>,
    has_read: Cell<bool>,
}

/// Plugins add an empty paragraph at the end by themselves.
fn without_empty_end<T>(blocks: &[T], node: impl Fn(&T) -> &Node) -> &[T] {
    let length = blocks.iter().rposition(|block| !node(block).is_empty_line()).map_or(0, |last| last + 1);
    blocks.get(..length).unwrap_or_default()
}

fn blocks_of(document: &Document) -> &[Part] {
    without_empty_end(&document.root.children, |part| &part.node)
}

fn shows(blocks: &[Node], document: &Document) -> bool {
    let (blocks, parts) = (without_empty_end(blocks, |node| node), blocks_of(document));
    blocks.len() == parts.len()
        && blocks.iter().zip(parts).all(|(node, part)| node.is_like(part, &document.schema))
}

impl Seen {
    pub fn new(editor: &Editor) -> Self {
        let blocks = (!editor.seems_edited()).then(|| editor.version().blocks());
        Self { blocks: blocks.into(), has_read: Cell::new(false) }
    }

    /// A program that never reads means to replace whatever the app has loaded.
    pub fn before(&self, upcoming: &Upcoming) {
        if !self.has_read.get() && upcoming.loads_content() {
            self.note_written(&upcoming.version());
        }
    }

    /// Such a program knows the document by its exports. To an agent that reads, an export shows nothing.
    pub fn note_exported(&self, version: &Version) {
        if !self.has_read.get() {
            self.note_written(version);
        }
    }

    pub fn is_all_of(&self, document: &Document) -> bool {
        self.blocks.borrow().as_ref().is_some_and(|blocks| shows(blocks, document))
    }

    /// For a write to a document that was all seen.
    pub fn note_written(&self, version: &Version) {
        self.blocks.replace(Some(version.blocks()));
    }

    /// A read of the positions in `window`, which was of the whole document or of one node.
    pub fn note_read(&self, document: &Document, window: &Range<usize>, is_of_whole: bool) {
        self.has_read.set(true);
        let earlier = self.blocks.borrow().as_deref().map(NodeSet::of);
        match earlier {
            None if !is_of_whole => {}
            Some(earlier) if !self.is_all_of(document) => {
                let is_shown = |part: &Part| window.start < part.outer.end && part.outer.end <= window.end;
                let known =
                    document.root.children.iter().filter(|part| earlier.has(&part.node) || is_shown(part));
                self.blocks.replace(Some(known.map(|part| part.node.clone()).collect()));
            }
            _ => self.note_written(&document.version),
        }
    }

    /// Refuses if replacing the document with `new` would lose a change that no agent has seen.
    pub fn check_replaceable(&self, document: &Document, new: &Version) -> Result<()> {
        if self.is_all_of(document) || blocks_of(document).is_empty() || shows(&new.blocks(), document) {
            return Ok(());
        }
        let known = self.blocks.borrow().as_deref().map(NodeSet::of);
        let is_unseen = |part: &&Part| known.as_ref().is_some_and(|known| !known.has(&part.node));
        let unseen: Vec<_> = blocks_of(document).iter().filter(is_unseen).collect();
        let ids: Vec<_> = unseen.iter().take(BLOCKS_NAMED).map(|part| document.id_of(part)).collect();
        let place = match unseen.len() {
            0 => String::new(),
            1..=BLOCKS_NAMED => format!(" (in {})", ids.join(", ")),
            count => format!(" (in {count} blocks, from {})", ids.join(", ")),
        };
        let since = if self.has_read.get() { "since it was read" } else { "and it has not been read" };
        Err(Code::Conflict.error(format!(
            "Someone has changed the document{place} {since}, so an import would overwrite their work. Nothing was \
             changed. Read what they changed with doc_read, and import again if it may go; or pass `append`."
        )))
    }
}
