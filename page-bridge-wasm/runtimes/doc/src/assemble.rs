//! Makes nodes of an agent's XML. An element with an id starts from that node, so nothing unseen is restated.

use std::ops::Range;

use serde_json::Value;
use vtable_tools::{Code, Result};

use super::adapter::{Attrs, Mark, Node, Part, Type};
use super::attrs;
use super::document::Document;
use super::xml::{self, Content, Element};

pub struct Assembler<'a> {
    document: &'a Document,
    /// What the nodes replace. A node from there is moved, and one from elsewhere is copied.
    replaced: Range<usize>,
    /// The nodes that were named, each with whether all in it was kept.
    used: Vec<(Range<usize>, bool)>,
}

/// What goes into one node.
struct Filling<'t> {
    parent: &'t Type,
    nodes: Vec<Node>,
    /// The marks at a line end, which is a space if more follows.
    gap: Option<Vec<Mark>>,
}

impl<'a> Assembler<'a> {
    pub fn new(document: &'a Document, replaced: Range<usize>) -> Self {
        Self { document, replaced, used: Vec::new() }
    }

    /// The content for a node of type `parent`.
    pub fn content(&mut self, content: &[Content], parent: &Type) -> Result<Vec<Node>> {
        if parent.holds_text {
            let mut filling = Filling { parent, nodes: Vec::new(), gap: None };
            self.inlines(content, &[], &mut filling)?;
            return Ok(filling.nodes);
        }
        let schema = &self.document.schema;
        let is_block = |item: &Content| match item {
            Content::Element(element) => {
                xml::find_type(schema, &element.tag).is_none_or(|(kind, _)| !kind.is_mark && !kind.is_inline)
            }
            _ => false,
        };
        let mut nodes = Vec::new();
        for run in content.chunk_by(|one, next| !is_block(one) && !is_block(next)) {
            match run {
                [Content::Text(text)] if text.trim().is_empty() => {}
                // As HTML groups a table's rows.
                [Content::Element(group)]
                    if parent.is_table() && ["thead", "tbody", "tfoot"].contains(&&*group.tag) =>
                {
                    nodes.extend(self.content(group.content.as_deref().unwrap_or_default(), parent)?);
                }
                [block @ Content::Element(element)] if is_block(block) => {
                    nodes.push(self.node(element, &[])?)
                }
                _ => {
                    let kind = schema
                        .text_block_in(parent)
                        .ok_or_else(|| xml::unknown(schema, "paragraph", false))?;
                    nodes.push(kind.node(None, &Attrs::new(), &self.content(run, kind)?, &[])?);
                }
            }
        }
        Ok(nodes)
    }

    fn inlines(&mut self, content: &[Content], marks: &[Mark], filling: &mut Filling<'_>) -> Result<()> {
        let schema = &self.document.schema;
        for item in content {
            match item {
                Content::Text(text) if !filling.parent.is_code => {
                    let last = text.matches('\n').count();
                    for (index, mut line) in text.split('\n').enumerate() {
                        filling.gap = filling.gap.take().or((index > 0).then(|| marks.to_vec()));
                        line = if index > 0 { line.trim_start_matches([' ', '\t']) } else { line };
                        self.text(
                            if index < last { line.trim_end_matches([' ', '\t']) } else { line },
                            marks,
                            filling,
                        )?;
                    }
                }
                Content::Text(text) | Content::Exact(text) => self.text(text, marks, filling)?,
                Content::Element(element) => match xml::find_type(schema, &element.tag) {
                    Some((kind, _)) if kind.is_mark => {
                        let marks = with_mark(kind, element, marks, filling.parent)?;
                        self.inlines(element.content.as_deref().unwrap_or_default(), &marks, filling)?;
                    }
                    _ => {
                        let node = self.node(element, marks)?;
                        self.add(node, filling)?;
                    }
                },
            }
        }
        Ok(())
    }

    fn text(&self, text: &str, marks: &[Mark], filling: &mut Filling<'_>) -> Result<()> {
        if text.is_empty() { Ok(()) } else { self.add(self.document.schema.text(text, marks)?, filling) }
    }

    fn add(&self, node: Node, filling: &mut Filling<'_>) -> Result<()> {
        if let Some(marks) = filling.gap.take().filter(|_| !filling.nodes.is_empty()) {
            filling.nodes.push(self.document.schema.text(" ", &marks)?);
        }
        filling.nodes.push(node);
        Ok(())
    }

    fn node(&mut self, element: &Element, marks: &[Mark]) -> Result<Node> {
        let (kind, mut attrs) = xml::type_called(&self.document.schema, &element.tag, false)?;
        let base = element.node_id().map(|id| self.document.part(id)).transpose()?;
        attrs.extend(xml::attrs_of(element, kind, base));
        attrs::check(kind, &attrs)?;
        let is_moved = base.is_some_and(|base| {
            let is_first = self.used.iter().all(|(used, _)| *used != base.outer);
            self.used.push((base.outer.clone(), element.content.is_none()));
            is_first && self.replaced.contains(&base.outer.start)
        });
        let content = match (&element.content, base) {
            (None, Some(base)) => {
                base.children.iter().map(|child| kept(child, is_moved)).collect::<Result<_>>()?
            }
            (content, _) => self.content(content.as_deref().unwrap_or_default(), kind)?,
        };
        if !is_moved {
            attrs.extend(without_id(kind));
        }
        // An empty cell or item still needs its paragraph.
        let filled =
            (content.is_empty() && base.is_none()).then(|| kind.filled(&attrs, &[], marks)).flatten();
        let marks = base.filter(|_| !kind.is_inline).map_or(marks, |base| &base.marks);
        filled.map_or_else(|| kind.node(base.map(|base| &base.node), &attrs, &content, marks), Ok)
    }

    /// Refuses if the new content of `part` lacks a node that the agent can't have restated.
    pub fn check_keeps_placeholders(&self, part: &Part) -> Result<()> {
        let is_kept = |inner: &Part| {
            self.used.iter().any(|(used, is_whole)| {
                *used == inner.outer || (*is_whole && used.contains(&inner.outer.start))
            })
        };
        let Some(lost) = part.all().skip(1).find(|inner| xml::is_placeholder(inner) && !is_kept(inner))
        else {
            return Ok(());
        };
        let (tag, id) = (&lost.kind.name, self.document.id_of(lost));
        Err(Code::InvalidValue.error(format!(
            "The new content would lose {tag} {id}. Keep it as <{tag} id=\"{id}\"/>, or remove it in a call of its own."
        )))
    }
}

fn with_mark(
    kind: &std::rc::Rc<Type>,
    element: &Element,
    outer: &[Mark],
    parent: &Type,
) -> Result<Vec<Mark>> {
    // As HTML marks up a block of code.
    if parent.is_code && kind.is_code {
        return Ok(outer.to_vec());
    }
    let attrs = xml::attrs_of(element, kind, None);
    attrs::check(kind, &attrs)?;
    let mark = kind.mark(None, &attrs)?;
    attrs::check_complete(kind, &mark.attrs())?;
    match outer.iter().find(|other| other.kind.clashes_with(kind) || **other == mark) {
        Some(other) => Err(Code::InvalidValue
            .error(format!("Text that is {} can't also be {}.", other.kind.name, kind.name))),
        None => Ok([outer, &[mark]].concat()),
    }
}

/// UniqueID gives a node that has none a new id, and would let a copy keep the old.
fn without_id(kind: &Type) -> Attrs {
    kind.id_attribute.iter().map(|name| (name.clone(), Value::Null)).collect()
}

fn kept(part: &Part, is_moved: bool) -> Result<Node> {
    if is_moved || part.is_text() {
        return Ok(part.node.clone());
    }
    let content = part.children.iter().map(|child| kept(child, false)).collect::<Result<Vec<_>>>()?;
    part.kind.node(Some(&part.node), &without_id(&part.kind), &content, &part.marks)
}
