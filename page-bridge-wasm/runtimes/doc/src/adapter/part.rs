//! A document's tree. A position counts UTF-16 units of text, and one for each start and end of another node.

use std::ops::Range;
use std::rc::Rc;

use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use vtable_tools::limits::MAX_DOCUMENT_DEPTH;
use vtable_tools::{Code, Result};

use super::{Attrs, Schema, Slice, Type, to_json};

/// One of ProseMirror's nodes, which never change.
#[derive(Clone)]
pub struct Node(pub(super) Js);

/// Nodes by their identity. One stays the same object for as long as nothing in it is changed.
pub struct NodeSet(Js);

#[derive(Clone)]
pub struct Mark {
    pub kind: Rc<Type>,
    pub(super) live: Js,
}

/// The document at one moment.
#[derive(Clone, Default)]
pub struct Version(pub(super) Js);

/// A node in its place.
pub struct Part {
    pub kind: Rc<Type>,
    pub node: Node,
    pub marks: Vec<Mark>,
    pub text: String,
    /// For the root, which has no start and end of its own, the same as `inner`.
    pub outer: Range<usize>,
    pub inner: Range<usize>,
    pub children: Vec<Part>,
}

pub(super) fn is_equal(one: &Js, other: &Js) -> bool {
    one == other || (other.is_object() && one.call("eq", (other,)).is_ok_and(|is| is.is_truthy()))
}

fn attrs_of(live: &Js, kind: &Type) -> Attrs {
    let of = |name: &String| live.get("attrs").at(name).present().map(|own| to_json(&own));
    kind.defaults.keys().map(|name| (name.clone(), of(name).unwrap_or_default())).collect()
}

impl NodeSet {
    pub fn of(nodes: &[Node]) -> Self {
        Self::of_list(&Node::list(nodes))
    }

    pub(super) fn of_list(list: &Js) -> Self {
        Self(Js::global().get("Set").construct((list,)).unwrap_or_default())
    }

    pub fn has(&self, node: &Node) -> bool {
        self.holds(&node.0)
    }

    pub(super) fn holds(&self, live: &Js) -> bool {
        self.0.call("has", (live,)).is_ok_and(|has| has.is_truthy())
    }
}

impl Node {
    pub(super) fn list(nodes: &[Self]) -> Js {
        nodes.iter().map(|node| &node.0).collect()
    }

    /// Whether it differs from `part` in nothing but UniqueID's ids.
    pub fn is_like(&self, part: &Part, schema: &Schema) -> bool {
        self.0 == part.node.0 || read(self.0.clone(), 0, schema, 0).is_ok_and(|own| own.is_like(part))
    }

    pub fn is_empty_line(&self) -> bool {
        self.0.get("isTextblock").is_truthy() && !self.0.get("content.size").is_truthy()
    }

    pub fn has_content_of(&self, other: &Self) -> bool {
        is_equal(&self.0.get("content"), &other.0.get("content"))
    }
}

impl Mark {
    pub(super) fn list(marks: &[Self]) -> Js {
        marks.iter().map(|mark| &mark.live).collect()
    }

    pub fn attrs(&self) -> Attrs {
        attrs_of(&self.live, &self.kind)
    }
}

impl PartialEq for Mark {
    fn eq(&self, other: &Self) -> bool {
        is_equal(&self.live, &other.live)
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        is_equal(&self.0, &other.0)
    }
}

impl Version {
    pub fn size(&self) -> usize {
        self.0.get("content.size").index().unwrap_or(0)
    }

    /// The nodes at its top level.
    pub fn blocks(&self) -> Vec<Node> {
        self.0.get("content.content").items().map(Node).collect()
    }

    pub fn slice(&self, range: &Range<usize>) -> Result<Slice> {
        self.0.call("slice", (range.start, range.end)).map(Slice)
    }

    pub fn root(&self, schema: &Schema) -> Result<Part> {
        let (kind, all) = (schema.type_of(&self.0)?, 0..self.size());
        let (node, children) = (Node(self.0.clone()), children(&self.0, 0, schema, 0)?);
        Ok(Part {
            kind,
            node,
            marks: Vec::new(),
            text: String::new(),
            outer: all.clone(),
            inner: all,
            children,
        })
    }

    /// The node that starts at `pos`.
    pub fn part_at(&self, pos: usize, schema: &Schema) -> Result<Part> {
        read(self.0.call("nodeAt", (pos,))?, pos, schema, 0)
    }
}

fn read(live: Js, pos: usize, schema: &Schema, depth: usize) -> Result<Part> {
    let (kind, end) = (schema.type_of(&live)?, pos + live.get("nodeSize").index().unwrap_or(1).max(1));
    let mark = |live: Js| Ok(Mark { kind: schema.type_of(&live)?, live });
    Ok(Part {
        marks: live.get("marks").items().map(mark).collect::<Result<_>>()?,
        text: if kind.is_leaf { live.get("text").string().unwrap_or_default() } else { String::new() },
        outer: pos..end,
        inner: if kind.is_leaf { pos..pos } else { pos + 1..end - 1 },
        children: if kind.is_leaf { Vec::new() } else { children(&live, pos + 1, schema, depth)? },
        node: Node(live),
        kind,
    })
}

fn children(parent: &Js, mut pos: usize, schema: &Schema, depth: usize) -> Result<Vec<Part>> {
    if depth > MAX_DOCUMENT_DEPTH {
        return Err(
            Code::TooLarge.error(format!("The document is nested over {MAX_DOCUMENT_DEPTH} levels deep."))
        );
    }
    keep_alive();
    let child = |live| read(live, pos, schema, depth + 1).inspect(|part| pos = part.outer.end);
    parent.get("content.content").items().map(child).collect()
}

impl Part {
    /// All but UniqueID's.
    pub fn attrs(&self) -> Attrs {
        attrs_of(&self.node.0, &self.kind)
    }

    pub fn count(&self, attribute: &'static str) -> Option<usize> {
        self.node.0.get("attrs").get(attribute).index()
    }

    /// Whether the two differ in nothing but UniqueID's ids.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same_mark =
            |(own, other): (&Mark, &Mark)| own.kind.name == other.kind.name && own.attrs() == other.attrs();
        (&self.kind.name, &self.text, self.attrs()) == (&other.kind.name, &other.text, other.attrs())
            && (self.marks.len(), self.children.len()) == (other.marks.len(), other.children.len())
            && self.marks.iter().zip(&other.marks).all(is_same_mark)
            && self.children.iter().zip(&other.children).all(|(own, other)| own.is_like(other))
    }

    /// The id that the UniqueID extension has given it.
    pub fn unique_id(&self) -> Option<String> {
        Some(self.node.0.get("attrs").at(self.kind.id_attribute.as_ref()?).present()?.text())
    }

    pub fn is_text(&self) -> bool {
        !self.text.is_empty()
    }

    /// Itself and all in it, in order.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || waiting.pop().inspect(|part| waiting.extend(part.children.iter().rev())))
    }

    /// The nodes in it that `pos` is in or at the start of, outermost first.
    pub fn path_to(&self, pos: usize) -> impl Iterator<Item = &Self> {
        std::iter::successors(self.child_at(pos), move |part| part.child_at(pos))
    }

    fn child_at(&self, pos: usize) -> Option<&Self> {
        let index = self.children.partition_point(|child| child.outer.end <= pos);
        self.children.get(index).filter(|child| child.outer.start <= pos)
    }

    pub fn at(&self, pos: usize) -> Option<&Self> {
        self.path_to(pos).find(|part| part.outer.start == pos && !part.is_text())
    }

    /// The innermost node whose content has all of `range`.
    pub fn around(&self, range: &Range<usize>) -> &Self {
        let holds = |part: &&Self| {
            !part.kind.is_leaf && part.inner.start <= range.start && range.end <= part.inner.end
        };
        self.path_to(range.start).filter(holds).last().unwrap_or(self)
    }
}
