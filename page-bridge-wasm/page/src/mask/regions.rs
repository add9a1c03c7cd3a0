//! The parts of the page that it masks by selector, and its masked [`cells`]. The DOM's readers ask here, so no tool
//! has to.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::mask::{PLACEHOLDER, refusal};
use vtable_tools::Result;
use web_sys::{Element, Node};

use super::cells;
use crate::bad_option;
use crate::dom::scopes::{Scope, shadow_hosts};
use crate::dom::tree::ancestors_across_frames;
use crate::dom::{
    self, as_element, document, is_rendered, matches, nodes_in, select, shadow_root, style, text_property,
};
use crate::js::Js;
use crate::recovery::persistent;

thread_local! {
    static GIVEN: RefCell<Vec<String>> = RefCell::default();
    static OF_GRIDS: RefCell<Vec<String>> = RefCell::default();
    /// Both of those.
    static SELECTORS: RefCell<Rc<Vec<String>>> = RefCell::default();
}

/// Those that the page itself has given.
pub fn given() -> Vec<String> {
    GIVEN.with_borrow(Vec::clone)
}

/// Takes the selectors of the cells that show masked fields now.
pub fn set_of_grids(selectors: Vec<String>) {
    OF_GRIDS.set(selectors);
    join();
}

fn join() {
    SELECTORS.set(Rc::new([given(), OF_GRIDS.with_borrow(Vec::clone)].concat()));
}

pub fn selectors() -> Rc<Vec<String>> {
    SELECTORS.with_borrow(Rc::clone)
}

pub fn are_set() -> bool {
    !selectors().is_empty() || cells::of_page().next().is_some()
}

/// The same without a search, and so true more often.
pub fn are_possible() -> bool {
    !selectors().is_empty() || cells::are_possible()
}

/// Takes the `maskRegions` option. Its valid selectors hold even if another is refused.
pub fn extend(option: &Js) -> Result<()> {
    let (mut all, mut is_valid) = (given(), option.is_array() || option.is_nullish());
    for item in option.items() {
        match item.string().filter(|selector| document().query_selector(selector).is_ok()) {
            Some(selector) if !all.contains(&selector) => all.push(selector),
            Some(_) => {}
            None => is_valid = false,
        }
    }
    persistent::set("maskRegions", all.iter().collect::<Js>());
    GIVEN.set(all);
    join();
    is_valid.then_some(()).ok_or_else(|| {
        bad_option("takes `maskRegions` as an array of CSS selectors, such as [\"#totals\", \".salary\"]")
    })
}

/// For a reply whose search left them out.
pub fn note() -> Option<String> {
    are_set().then(|| "What is in the regions that the page masks is left out.".into())
}

/// Whether the element itself is one.
pub fn is_region(element: &Element) -> bool {
    selectors().iter().any(|selector| matches(element, selector)) || cells::is_masked(element)
}

/// Whether the element is a region, or lies in one.
pub fn is_masked(element: &Element) -> bool {
    are_possible() && ancestors_across_frames(element).any(|around| is_region(&around))
}

pub fn check(element: &Element) -> Result<()> {
    if is_masked(element) { Err(refusal("That part of the page")) } else { Ok(()) }
}

/// Whether there is a region in the element or in a shadow root within it.
pub fn holds_region(element: &Element) -> bool {
    let selectors = selectors();
    if !are_possible() {
        return false;
    }
    let mut waiting = vec![Node::from(element.clone())];
    waiting.extend(shadow_root(element).map(Node::from));
    while let Some(root) = waiting.pop() {
        if selectors.iter().any(|selector| select(&root, selector).next().is_some())
            || cells::within(&root).next().is_some()
        {
            return true;
        }
        waiting.extend(shadow_hosts(&root).filter_map(|host| shadow_root(&host)).map(Node::from));
    }
    false
}

/// The regions that the page has now.
pub fn all() -> Vec<Element> {
    let (selectors, mut regions) = (selectors(), Vec::new());
    for scope in Scope::all().take_while(|_| !selectors.is_empty()) {
        regions.extend(selectors.iter().flat_map(|selector| scope.select(selector)));
    }
    regions.extend(cells::of_page());
    regions
}

/// Whether copying or dragging the selected text would take some of a region along.
pub fn are_selected() -> bool {
    let is_selected = |part: Element| {
        let selection = dom::selection_of(&part).ok().flatten();
        selection.is_some_and(|selection| {
            !selection.is_collapsed()
                && selection.contains_node_with_allow_partial_containment(&part, true).unwrap_or(true)
        })
    };
    // A selection does not see into a shadow root, only its host.
    let hosts = |region| {
        std::iter::successors(Some(region), |inner| as_element(Js::of(dom::root_of(inner)).get("host")))
    };
    all().into_iter().flat_map(hosts).any(is_selected)
}

/// An element's text with a placeholder for each region. None if no region touches it.
pub(crate) fn masked_text(element: &Element) -> Option<String> {
    if !is_masked(element) && !holds_region(element) {
        return None;
    }
    let (mut text, mut waiting) = (String::new(), vec![Some(Node::from(element.clone()))]);
    // A `None` is the end of a block.
    while let Some(next) = waiting.pop() {
        crate::clock::keep_alive();
        let Some(node) = next else {
            text.push('\n');
            continue;
        };
        if node.node_type() == Node::TEXT_NODE {
            // What a slot shows is masked with the slot.
            if !as_element(Js::of(&node).get("assignedSlot")).is_some_and(|slot| is_masked(&slot)) {
                text.push_str(&node.node_value().unwrap_or_default().replace('\n', " "));
            }
            continue;
        }
        let Some(part) = as_element(node) else { continue };
        let display = style(&part, "display");
        if part != *element && display != "contents" && !is_rendered(&part) {
            continue;
        }
        if !display.starts_with("inline") && display != "contents" || matches(&part, "br") {
            text.push('\n');
            waiting.push(None);
        }
        if is_masked(&part) {
            text.push_str(PLACEHOLDER);
        } else if holds_region(&part) {
            waiting.extend(nodes_in(part.child_nodes()).rev().map(Some));
        } else {
            text.extend(text_property(&part, "innerText"));
        }
    }
    Some(text.trim().to_owned())
}
