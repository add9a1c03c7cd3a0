//! Makes a file's content into nodes of the types that the editor has, and notes the rest.

use std::rc::Rc;

use bridge_page::clock::keep_alive;
use vtable_tools::Result;
use vtable_tools::document;
use vtable_tools::losses::{Losses, quoted};

use crate::adapter::{Attrs, Mark, Node, Schema, Type};

/// Without these a text says something else: 10⁶ becomes 106, and what was struck out stands.
const MEANINGFUL_MARKS: [&str; 3] = ["superscript", "subscript", "strike"];
/// On either side of such a text, where a warning quotes it.
const CONTEXT_CHARS: usize = 16;

pub struct Fitter<'a> {
    pub schema: &'a Schema,
    pub losses: Losses,
}

/// A node between its neighbours.
#[derive(Clone, Copy)]
struct Placed<'a> {
    previous: Option<&'a document::Node>,
    node: &'a document::Node,
    next: Option<&'a document::Node>,
}

impl Placed<'_> {
    /// As it reads without marks.
    fn in_context(&self) -> String {
        let [before, after] = [self.previous, self.next].map(|side| side.map_or("", |side| &side.text));
        let before = before.chars().skip(before.chars().count().saturating_sub(CONTEXT_CHARS));
        let all: String =
            before.chain(self.node.text.chars()).chain(after.chars().take(CONTEXT_CHARS)).collect();
        match all.trim() == self.node.text.trim() {
            true => quoted(&self.node.text),
            false => format!("{} in {}", quoted(&self.node.text), quoted(all.trim())),
        }
    }
}

fn is_image(node: &document::Node) -> bool {
    node.kind == "image"
}

impl Fitter<'_> {
    pub fn content(&mut self, nodes: &[document::Node], parent: &Type) -> Result<Vec<Node>> {
        let has_block_images = self.schema.image().is_some_and(|image| parent.allows_child(image));
        let mut all = Vec::new();
        for (at, node) in nodes.iter().enumerate() {
            keep_alive();
            let previous = at.checked_sub(1).and_then(|at| nodes.get(at));
            let placed = Placed { previous, node, next: nodes.get(at + 1) };
            all.extend(match has_block_images && node.content.iter().any(is_image) {
                true => self.split_at_images(node, parent)?,
                false => self.node(placed, parent)?,
            });
        }
        Ok(all)
    }

    /// Word's pictures lie in a line of text, and this editor's lie between blocks.
    fn split_at_images(&mut self, line: &document::Node, parent: &Type) -> Result<Vec<Node>> {
        let mut all = Vec::new();
        for run in line.content.chunk_by(|one, next| !is_image(one) && !is_image(next)) {
            match run {
                [image] if is_image(image) => all.extend(self.content(run, parent)?),
                _ if run.iter().all(|node| node.plain_text().trim().is_empty()) => {}
                _ => {
                    let rest = document::Node::new(&line.kind, run.to_vec());
                    all.extend(
                        self.content(&[document::Node { attrs: line.attrs.clone(), ..rest }], parent)?,
                    );
                }
            }
        }
        Ok(all)
    }

    fn node(&mut self, placed: Placed<'_>, parent: &Type) -> Result<Vec<Node>> {
        let (node, marks) = (placed.node, self.marks(placed, parent)?);
        if node.kind == "text" {
            return self.schema.text(&node.text, &marks).map(|text| vec![text]);
        } else if is_image(node) {
            return self.image(node, &marks, parent);
        }
        let own = self.schema.named(&node.kind).filter(|kind| !kind.is_mark);
        if let Some(kind) = own {
            let (attrs, content) = (self.attrs(node, kind), self.content(&node.content, kind)?);
            if let Some(made) = kind.filled(&attrs, &content, &marks) {
                return Ok(vec![made]);
            }
        }
        self.losses.note(&format!("The editor has no place for `{}`, so only its text was kept", node.kind));
        if parent.holds_text {
            return self.schema.text(" ", &marks).map(|space| vec![space]);
        }
        match node.content.iter().any(|child| child.kind == "text" || is_image(child)) {
            true => self.line(&node.content, parent),
            false => self.content(&node.content, parent),
        }
    }

    /// As the plainest block that `parent` has.
    fn line(&mut self, content: &[document::Node], parent: &Type) -> Result<Vec<Node>> {
        let Some(kind) = self.schema.text_block_in(parent) else { return Ok(Vec::new()) };
        Ok(kind.filled(&Attrs::new(), &self.content(content, kind)?, &[]).into_iter().collect())
    }

    fn image(&mut self, image: &document::Node, marks: &[Mark], parent: &Type) -> Result<Vec<Node>> {
        if let Some(kind) = self.schema.image().filter(|kind| parent.allows_child(kind))
            && let Some(made) = kind.filled(&self.attrs(image, kind), &[], marks)
        {
            if kind.drops_data_urls_from_html() {
                self.losses.note(
                    "Pictures are embedded, and this editor drops such pictures if the app loads the document from \
                     HTML, since it lacks `allowBase64`",
                );
            }
            return Ok(vec![made]);
        }
        let text = image.picture_placeholder();
        self.losses
            .note_quoting("The editor has no place for pictures, so they became placeholders", quoted(&text));
        match parent.holds_text {
            true => self.schema.text(&text, marks).map(|text| vec![text]),
            false => self.line(&[document::Node::of_text(&text, Vec::new())], parent),
        }
    }

    fn attrs(&mut self, node: &document::Node, kind: &Type) -> Attrs {
        let (known, unknown): (Vec<_>, Vec<_>) =
            node.attrs.iter().partition(|(name, _)| kind.defaults.contains_key(*name));
        for (name, _) in unknown {
            self.losses.note(&format!("The editor has no `{name}` for `{}`", kind.name));
        }
        known.into_iter().map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    fn marks(&mut self, placed: Placed<'_>, parent: &Type) -> Result<Vec<Mark>> {
        let mut marks = Vec::<Mark>::new();
        for mark in &placed.node.marks {
            // The mark is nothing but its colour, which another extension adds.
            let is_color = mark.kind == "textStyle";
            let fits = |kind: &&Rc<Type>| {
                kind.is_mark
                    && parent.allows_mark(kind)
                    && (!is_color || kind.defaults.contains_key("color"))
                    && marks.iter().all(|other| !other.kind.clashes_with(kind))
            };
            if let Some(kind) = self.schema.named(&mark.kind).filter(fits) {
                marks.push(kind.mark(None, &self.attrs(mark, kind))?);
                continue;
            }
            let lacking = match is_color {
                true => "The editor has no place for the `color` of text".into(),
                false => format!("The editor has no place for `{}` marks", mark.kind),
            };
            match placed.node.text.trim() {
                "" => self.losses.note(&lacking),
                _ if MEANINGFUL_MARKS.contains(&&*mark.kind) => {
                    self.losses.note_quoting(
                        &format!("{lacking}, which may change the meaning"),
                        placed.in_context(),
                    );
                }
                text if mark.kind == "link" => {
                    let address = mark.string("href").unwrap_or_default();
                    self.losses.note_quoting(&lacking, format!("{} to {}", quoted(text), quoted(address)));
                }
                // These may stand for something that the text does not say, as red does for overdue.
                text if is_color || mark.kind == "highlight" => {
                    self.losses.note_quoting(&lacking, quoted(text))
                }
                _ => self.losses.note(&lacking),
            }
        }
        Ok(marks)
    }
}
