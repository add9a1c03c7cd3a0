//! `doc_modify_nodes`. Ids mean the document as it was before the call, and each operation builds on the last.

use std::ops::Range;

use bridge_page::clock::keep_alive;
use vtable_tools::catalog::doc::Operation;
use vtable_tools::{Code, Error, Result};

use super::adapter::{Attrs, Draft, Part};
use super::assemble::Assembler;
use super::document::Document;
use super::edit::Plan;
use super::positions::Anchor;
use super::xml::Content;
use super::{attrs, xml};

pub fn first_id(operations: &[Operation]) -> Option<&str> {
    operations.iter().find_map(|operation| match operation {
        Operation::Insert { before, after, into, .. } => {
            before.as_deref().or(after.as_deref()).or(into.as_deref())
        }
        Operation::Remove { node_id } | Operation::Modify { node_id, .. } => Some(node_id),
    })
}

pub fn plan(operations: &[Operation], document: Document) -> Result<Plan> {
    let draft = Draft::new(&document.known.editor)?;
    let batch = Batch { document: &document, draft: &draft };
    for (number, operation) in (1..).zip(operations) {
        keep_alive();
        let outcome = match operation {
            Operation::Insert { xml, before, after, into } => {
                batch.insert(xml, [before, after, into].map(Option::as_deref))
            }
            Operation::Remove { node_id } => batch.remove(node_id),
            Operation::Modify { node_id, r#type, attrs, xml } => {
                batch.modify(node_id, r#type.as_deref(), attrs, xml.as_deref())
            }
        };
        outcome.map_err(|error| error.code.error(format!("Operation {number}: {}", error.message)))?;
    }
    Ok(Plan::new(document, draft))
}

struct Batch<'a> {
    document: &'a Document,
    draft: &'a Draft,
}

fn gone() -> Error {
    Code::NotFound.error("An earlier operation has removed or replaced that node.")
}

impl Batch<'_> {
    /// The node as the earlier operations have left it.
    fn now(&self, part: &Part) -> Result<Part> {
        let pos = Anchor::Node.follow(part.outer.start, &self.draft.splices()).ok_or_else(gone)?;
        self.draft.version().part_at(pos, &self.document.schema)
    }

    fn insert(&self, xml: &str, places: [Option<&str>; 3]) -> Result<()> {
        let root = &self.document.root;
        let beside = |id, side: fn(&Range<usize>) -> usize| {
            self.document.part(id).map(|part| (side(&part.outer), root.around(&part.outer)))
        };
        let (pos, parent) = match places {
            [None, None, None] => (root.inner.end, root),
            [Some(id), None, None] => beside(id, |node| node.start)?,
            [None, Some(id), None] => beside(id, |node| node.end)?,
            [None, None, Some(id)] => match self.document.part(id)? {
                leaf if leaf.kind.is_leaf => {
                    return Err(Code::InvalidValue.error(format!("{id} holds nothing.")));
                }
                part => (part.inner.end, part),
            },
            _ => return Err(Code::BadArguments.error("Pass only one of `before`, `after` and `into`.")),
        };
        let nodes = Assembler::new(self.document, 0..0).content(&xml::parse(xml)?, &parent.kind)?;
        if nodes.is_empty() {
            return Err(Code::BadArguments.error("`xml` is empty."));
        }
        let pos = Anchor::Start.follow(pos, &self.draft.splices()).ok_or_else(gone)?;
        self.draft.replace(&(pos..pos), &nodes).map_err(|error| parent.kind.refusal(&error))
    }

    fn remove(&self, node_id: &str) -> Result<()> {
        let part = self.document.part_as_seen(node_id)?;
        self.draft.replace(&self.now(part)?.outer, &[]).map_err(|_| {
            let parent = &self.document.root.around(&part.outer).kind.name;
            Code::InvalidValue.error(format!(
                "The {parent} around {node_id} can't do without it. Remove the {parent}, or first insert another node."
            ))
        })
    }

    fn modify(&self, node_id: &str, kind: Option<&str>, given: &Attrs, xml: Option<&str>) -> Result<()> {
        let (document, schema) = (self.document, &self.document.schema);
        if kind.is_none() && given.is_empty() && xml.is_none() {
            return Err(Code::BadArguments.error("modify needs `type`, `attrs` or `xml`."));
        }
        let part = if xml.is_some() { document.part_as_seen(node_id) } else { document.part(node_id) }?;
        let mut content = xml.map(xml::parse).transpose()?;
        // The node's own element, as doc_read gave it, stands for its type, attributes and content.
        let is_own =
            |item: &mut Content| matches!(item, Content::Element(own) if own.node_id() == Some(node_id));
        let own = content.as_mut().filter(|all| all.len() == 1).and_then(|all| all.pop_if(is_own));
        let own = if let Some(Content::Element(own)) = own { Some(own) } else { None };
        let now = self.now(part)?;
        let (kind, mut attrs) = match kind.or(own.as_ref().map(|own| own.tag.as_str())) {
            Some(name) => xml::type_called(schema, name, false)?,
            None => (&now.kind, Attrs::new()),
        };
        if let Some(own) = own {
            attrs.extend(xml::attrs_of(&own, kind, Some(part)));
            content = own.content;
        }
        attrs.extend(given.clone());
        attrs::check(kind, &attrs)?;
        let retype = || match kind.name == now.kind.name {
            true => self.draft.set_attrs(now.outer.start, &attrs),
            false => self.draft.set_type(&self.now(part)?, kind, &attrs),
        };
        let Some(content) = content else { return retype().map_err(|error| kind.refusal(&error)) };
        let mut assembler = Assembler::new(document, part.inner.clone());
        let nodes = assembler.content(&content, kind)?;
        assembler.check_keeps_placeholders(part)?;
        if now.kind.is_leaf {
            return Err(Code::InvalidValue.error(format!("{node_id} holds nothing.")));
        }
        // Either the old content fits the new type, or the new content must fit the old.
        let is_retyped = retype().is_ok();
        let outcome =
            self.draft.replace(&now.inner, &nodes).and_then(|()| if is_retyped { Ok(()) } else { retype() });
        outcome.map_err(|error| kind.refusal(&error))
    }
}
