//! The separate trees that make up the page: its document, same-origin frames and open shadow roots.

use web_sys::{Element, Node, Window};

use super::{as_document, content_document, document, is_frame, is_rendered, select, shadow_root};
use crate::js::Js;

#[derive(Default)]
pub struct Roots {
    /// Documents and shadow roots, each before those inside it.
    pub all: Vec<Node>,
    /// Every frame element, of any origin.
    pub frames: Vec<Element>,
}

impl Roots {
    pub fn of_page() -> Self {
        let mut roots = Self::default();
        roots.enter(document().into());
        roots
    }

    /// Adds the trees that hang from an element or from anything in it.
    pub fn search(&mut self, element: &Element) {
        std::iter::once(element.clone()).chain(select(element, "*")).for_each(|element| self.visit(element));
    }

    fn enter(&mut self, root: Node) {
        self.all.push(root.clone());
        select(&root, "*").for_each(|element| self.visit(element));
    }

    fn visit(&mut self, element: Element) {
        let mut inner = shadow_root(&element).map(Node::from);
        if is_frame(&element) {
            inner = content_document(&element).map(Node::from);
            self.frames.push(element);
        }
        if let Some(inner) = inner.filter(|inner| !self.all.contains(inner)) {
            self.enter(inner);
        }
    }

    /// How many of the frames in sight are of another origin.
    pub fn frames_out_of_reach(&self) -> usize {
        self.frames.iter().filter(|frame| content_document(frame).is_none() && is_rendered(frame)).count()
    }
}

/// None for a shadow root, and for a document that its frame has left behind.
pub fn window_of_root(root: &Node) -> Option<Window> {
    // The window may be of another origin by now.
    as_document(root)?.default_view().filter(|window| Js::of(window).get("document") == Js::of(root))
}

pub fn is_in_page(root: &Node) -> bool {
    match as_document(root) {
        Some(_) => window_of_root(root).is_some(),
        None => {
            root.is_connected() && root.owner_document().is_some_and(|owner| window_of_root(&owner).is_some())
        }
    }
}
