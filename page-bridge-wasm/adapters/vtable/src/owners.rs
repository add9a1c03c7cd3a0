//! Versions before 1.26 leave no trace of the instance in the DOM, so it is looked for in the React or Vue
//! component that owns the canvas.

use std::iter::successors;

use bridge_page::js::Js;

use crate::VTable;

/// How many elements, fibers, hooks or virtual nodes are followed before giving up. Any of them may form a ring.
const SEARCH_LIMIT: usize = 5000;
/// How many of an object's values are looked at. It may be the app's records.
const VALUES_LIMIT: usize = 200;

pub fn find(canvas: &Js) -> Option<VTable> {
    let parent = |node: &Js| node.get("parentNode").or_else(|| node.get("host")).present();
    let ancestors: Vec<_> = successors(Some(canvas.clone()), parent).take(SEARCH_LIMIT).collect();
    through_react(canvas, &ancestors).or_else(|| through_vue(canvas, &ancestors))
}

/// Looks at `holder` and one step inside it, through React's and Vue's refs.
fn held_by(canvas: &Js, holder: &Js) -> Option<VTable> {
    let unwrap =
        |value: Js| value.get("current").or_else(|| value.get("_rawValue")).or_else(|| value.clone());
    let holder = unwrap(holder.clone());
    let values: Vec<_> = if !holder.is_object() || holder.has("nodeType") {
        Vec::new()
    } else if holder.len() > 0 {
        holder.items().take(VALUES_LIMIT).collect()
    } else {
        holder.keys().into_iter().take(VALUES_LIMIT).map(|key| holder.at(key)).collect()
    };
    [holder]
        .into_iter()
        .chain(values.into_iter().map(unwrap))
        .find_map(|value| VTable::drawing_on(canvas, &value))
}

fn linked(first: Js, link: &'static str) -> impl Iterator<Item = Js> {
    successors(first.present(), move |item| item.get(link).present()).take(SEARCH_LIMIT)
}

fn through_react(canvas: &Js, ancestors: &[Js]) -> Option<VTable> {
    let container = ancestors.iter().find_map(|node| {
        Some(node.at(node.keys().into_iter().find(|key| key.starts_with("__reactFiber$"))?))
    })?;
    // React keeps two copies of a fiber, and an element's link may lead to the outdated one.
    let both_copies = |fiber: Js| [fiber.get("alternate"), fiber];
    // The official wrapper keeps the table in a child of its container.
    let children =
        both_copies(container.clone()).into_iter().flat_map(|fiber| linked(fiber.get("child"), "sibling"));
    let holders = children.chain(linked(container, "return")).flat_map(both_copies).flat_map(|fiber| {
        let hooks = linked(fiber.get("memoizedState"), "next").map(|hook| hook.get("memoizedState"));
        hooks.chain([fiber.get("stateNode"), fiber.get("stateNode.state")])
    });
    holders.filter(Js::is_object).take(SEARCH_LIMIT).find_map(|holder| held_by(canvas, &holder))
}

/// A production build of Vue 3 links only the mount node to its components, so this goes down from there.
fn through_vue(canvas: &Js, ancestors: &[Js]) -> Option<VTable> {
    let mut pending: Vec<_> = ancestors.iter().filter_map(|node| node.get("_vnode").present()).collect();
    let leads_to_canvas = |node: &Js| {
        node.is_object() && (node.get("type").string().is_none() || ancestors.contains(&node.get("el")))
    };
    for _ in 0..SEARCH_LIMIT {
        let node = pending.pop()?;
        let component = node.get("component");
        let holders = ["exposed", "setupState", "data", "ctx"].map(|key| component.at(key));
        if let Some(grid) = holders.iter().find_map(|holder| held_by(canvas, holder)) {
            return Some(grid);
        }
        let children = node.get("children").items().take(SEARCH_LIMIT);
        let below = children.chain([component.get("subTree"), node.get("suspense.activeBranch")]);
        pending.extend(below.filter(leads_to_canvas));
    }
    None
}
