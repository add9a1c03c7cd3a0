//! The cells that show a masked field in a table that is plain HTML. They count as masked [`super::regions`], so the
//! page's text and pictures leave them out too. Which they are is for the tables' adapter to say.

use std::cell::Cell;

use web_sys::{Element, Node};

use crate::dom::scopes::Scope;

/// Neither may read text through the mask.
#[derive(Clone, Copy)]
pub struct CellRule {
    pub is_masked: fn(&Element) -> bool,
    /// Those in an element, a document or a shadow root.
    pub within: fn(&Node) -> Vec<Element>,
}

thread_local!(static RULE: Cell<Option<CellRule>> = const { Cell::new(None) });

pub fn follow(rule: CellRule) {
    RULE.set(Some(rule));
}

fn rule() -> Option<CellRule> {
    RULE.get().filter(|_| super::of_page().is_set())
}

pub(super) fn are_possible() -> bool {
    rule().is_some()
}

pub(super) fn is_masked(element: &Element) -> bool {
    rule().is_some_and(|rule| (rule.is_masked)(element))
}

pub(super) fn within(root: &Node) -> impl Iterator<Item = Element> + use<> {
    rule().map(|rule| (rule.within)(root)).into_iter().flatten()
}

pub(super) fn of_page() -> impl Iterator<Item = Element> {
    let scopes = are_possible().then(Scope::all).into_iter().flatten();
    scopes.filter_map(|scope| scope.root().map(within)).flatten()
}
