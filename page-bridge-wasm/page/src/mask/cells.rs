//! The cells that show a masked field in a table that is plain HTML. They count as masked [`super::regions`], so the
//! page's text and pictures leave them out too. Which they are is for the tables' adapter to say.

use std::cell::Cell;

use web_sys::{Element, Node};

use crate::dom::{matches, select};

#[derive(Clone, Copy)]
pub struct CellRule {
    /// Matches every element that may be one.
    pub selector: &'static str,
    /// It must not read text through the mask.
    pub is_masked: fn(&Element) -> bool,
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
    rule().is_some_and(|rule| matches(element, rule.selector) && (rule.is_masked)(element))
}

pub(super) fn within(root: &Node) -> impl Iterator<Item = Element> + use<> {
    rule().map(|rule| select(root, rule.selector).filter(rule.is_masked)).into_iter().flatten()
}

pub(super) fn of_page() -> impl Iterator<Item = Element> {
    let in_scopes = |rule: CellRule| {
        crate::dom::scopes::Scope::all()
            .flat_map(move |scope| scope.select(rule.selector).filter(rule.is_masked))
    };
    rule().map(in_scopes).into_iter().flatten()
}
