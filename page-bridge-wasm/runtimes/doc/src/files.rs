//! `doc_export_docx` and `doc_import_docx`. The hub knows the file format, and this what the editor can hold.

use bridge_engine::reply::{Json, Reply};
use bridge_page::call::CallContext;
use bridge_page::clock::keep_alive;
use vtable_tools::document::{self, Imported, Statistics};
use vtable_tools::losses::Losses;
use vtable_tools::{Code, Result};

use super::adapter::{Attrs, Draft, Mark, Node, Part, Schema, Type};
use super::document::Document;
use super::edit::{Import, Plan};

pub fn export(document: &Document, call: &CallContext, reply: &Reply) -> Result<Json> {
    call.hub_transfer()?.save(&tree(&document.root), &[], reply)
}

/// Defaults are left out, so that the hub does not report them as lost.
fn tree(part: &Part) -> document::Node {
    let node = |kind: &Type, mut attrs: Attrs| {
        attrs.retain(|name, value| {
            ["level", "checked"].contains(&&**name) || kind.defaults.get(name) != Some(value)
        });
        document::Node { kind: kind.name.clone(), attrs, ..document::Node::default() }
    };
    keep_alive();
    document::Node {
        content: part.children.iter().map(tree).collect(),
        marks: part.marks.iter().map(|mark| node(&mark.kind, mark.attrs())).collect(),
        text: part.text.clone(),
        ..node(&part.kind, part.attrs())
    }
}

pub fn import(imported: &Imported, appends: bool, document: Document) -> Result<Plan> {
    let (draft, root) = (Draft::new(&document.known.editor)?, &document.root);
    let mut fitter = Fitter { schema: &document.schema, losses: imported.losses.clone() };
    let nodes = fitter.content(&imported.blocks, &root.kind)?;
    if nodes.is_empty() {
        return Err(
            Code::BadFile.error("The file has no content that the editor can hold. Nothing was changed.")
        );
    }
    let start = if appends { root.inner.end } else { 0 };
    draft.replace(&(start..root.inner.end), &nodes).map_err(|error| root.kind.refusal(&error))?;
    let added = draft.version().root(&document.schema)?.children;
    let added: Vec<_> = added.iter().filter(|part| part.outer.start >= start).map(tree).collect();
    let import = Import { statistics: Statistics::of(&added), warnings: fitter.losses.warnings() };
    let mut plan = Plan::new(document, draft);
    plan.import = Some(import);
    Ok(plan)
}

/// Makes nodes of what the editor has, and notes the rest.
struct Fitter<'a> {
    schema: &'a Schema,
    losses: Losses,
}

impl Fitter<'_> {
    fn content(&mut self, nodes: &[document::Node], parent: &Type) -> Result<Vec<Node>> {
        let mut all = Vec::new();
        for node in nodes {
            keep_alive();
            all.extend(self.node(node, parent)?);
        }
        Ok(all)
    }

    fn node(&mut self, node: &document::Node, parent: &Type) -> Result<Vec<Node>> {
        let marks = self.marks(&node.marks, parent)?;
        if node.kind == "text" {
            return self.schema.text(&node.text, &marks).map(|text| vec![text]);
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
        let is_line = node.content.iter().any(|child| child.kind == "text");
        match self.schema.text_block_in(parent).filter(|_| is_line) {
            Some(kind) => {
                Ok(kind.filled(&Attrs::new(), &self.content(&node.content, kind)?, &[]).into_iter().collect())
            }
            None if is_line => Ok(Vec::new()),
            None => self.content(&node.content, parent),
        }
    }

    fn attrs(&mut self, node: &document::Node, kind: &Type) -> Attrs {
        let mut attrs = node.attrs.clone();
        attrs.retain(|name, _| {
            let is_known = kind.defaults.contains_key(name);
            if !is_known {
                self.losses.note(&format!("The editor has no `{name}` for `{}`", kind.name));
            }
            is_known
        });
        attrs
    }

    fn marks(&mut self, wanted: &[document::Node], parent: &Type) -> Result<Vec<Mark>> {
        let mut marks = Vec::<Mark>::new();
        for mark in wanted {
            let fits = |kind: &&std::rc::Rc<Type>| {
                kind.is_mark
                    && parent.allows_mark(kind)
                    && marks.iter().all(|other| !other.kind.clashes_with(kind))
            };
            match self.schema.named(&mark.kind).filter(fits) {
                Some(kind) => marks.push(kind.mark(None, &self.attrs(mark, kind))?),
                None => self.losses.note(&format!("The editor has no place for `{}` marks", mark.kind)),
            }
        }
        Ok(marks)
    }
}
