//! Finds the instance behind a canvas in versions before 1.26, which leave no trace of it in the DOM.

use std::cell::RefCell;
use std::iter::successors;
use std::rc::Rc;

use js_sys::{Array, Function, Reflect};
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

use super::Grid;
use crate::js::Js;

/// How many fibers, hooks or virtual nodes are looked at before giving up.
const SEARCH_LIMIT: usize = 5000;

pub fn find(canvas: &Js) -> Option<Grid> {
    through_react(canvas).or_else(|| through_vue(canvas)).or_else(|| through_event(canvas).ok()?)
}

fn ancestors(canvas: &Js) -> impl Iterator<Item = Js> {
    successors(Some(canvas.clone()), |node| node.get("parentNode").or_else(|| node.get("host")).present())
}

fn drawing_on(canvas: &Js, candidate: &Js) -> Option<Grid> {
    Grid::new(candidate).filter(|grid| grid.0.get("internalProps.canvas") == *canvas)
}

/// Looks in `holder` and one step inside it, through React's and Vue's refs.
fn held_by(canvas: &Js, holder: &Js) -> Option<Grid> {
    let unwrap =
        |value: Js| value.get("current").or_else(|| value.get("_rawValue")).or_else(|| value.clone());
    let holder = unwrap(holder.clone());
    let inside =
        || holder.keys().into_iter().take(200).find_map(|key| drawing_on(canvas, &unwrap(holder.at(key))));
    drawing_on(canvas, &holder).or_else(|| (holder.is_object() && !holder.has("nodeType")).then(inside)?)
}

fn through_react(canvas: &Js) -> Option<Grid> {
    let fiber = ancestors(canvas).find_map(|node| {
        Some(node.at(node.keys().into_iter().find(|key| key.starts_with("__reactFiber$"))?))
    })?;
    // The official wrapper keeps the table in a child of its container.
    let children = successors(fiber.get("child").present(), |child| child.get("sibling").present());
    let fibers = children.chain(successors(Some(fiber.clone()), |fiber| fiber.get("return").present()));
    let holders = fibers.flat_map(|fiber| {
        let hooks = successors(fiber.get("memoizedState").present(), |hook| hook.get("next").present());
        hooks.map(|hook| hook.get("memoizedState")).chain([fiber.get("stateNode")])
    });
    holders.take(SEARCH_LIMIT).find_map(|holder| held_by(canvas, &holder))
}

/// A production build of Vue 3 links only the mount node to its components.
fn through_vue(canvas: &Js) -> Option<Grid> {
    let mut pending: Vec<_> = ancestors(canvas).filter_map(|node| node.get("_vnode").present()).collect();
    for _ in 0..SEARCH_LIMIT {
        let node = pending.pop()?;
        let component = node.get("component");
        let holders = ["exposed", "setupState", "data", "ctx"].map(|key| component.at(key));
        if let Some(grid) = holders.iter().find_map(|holder| held_by(canvas, holder)) {
            return Some(grid);
        }
        pending.extend(component.get("subTree").present());
        pending.extend(node.get("children").items().take(SEARCH_LIMIT).filter(Js::is_object));
    }
    None
}

/// The last resort. VTable's renderer runs its pointer listeners through `Function.prototype.call`, so that is
/// watched for the length of one made-up pointer move.
fn through_event(canvas: &Js) -> Result<Option<Grid>> {
    let window = canvas.get("ownerDocument.defaultView");
    let found = Rc::new(RefCell::new(None));
    let (watched, slot) = (canvas.clone(), found.clone());
    let watch = move |call: Function, callee: JsValue, args: Array| {
        let stages =
            args.iter().take(2).map(Js::of).flat_map(|value| [value.get("stage"), value.get("target.stage")]);
        if let Some(grid) = stages.into_iter().find_map(|stage| drawing_on(&watched, &stage.get("table"))) {
            slot.replace(Some(grid));
        }
        Reflect::apply(&call, &callee, &args)
    };
    let watch =
        Closure::<dyn Fn(Function, JsValue, Array) -> std::result::Result<JsValue, JsValue>>::new(watch);
    let functions = window.get("Function.prototype");
    let handler = Js::object([("apply", watch.as_ref().clone())]);
    let proxy = window.get("Proxy").construct((functions.get("call"), &handler))?;
    // Far outside the grid, so that no cell is hovered.
    let init = Js::object([
        ("pointerId", 1.into()),
        ("pointerType", "mouse".into()),
        ("clientX", (-1e6).into()),
        ("clientY", (-1e6).into()),
    ]);
    let event = window.get("PointerEvent").construct(("pointermove", init))?;
    let dispatched = functions.with_property("call", proxy, || canvas.call("dispatchEvent", (event,)));
    // In case the page kept the proxy: without a trap it is the plain function.
    handler.delete("apply")?;
    dispatched??;
    Ok(found.take())
}
