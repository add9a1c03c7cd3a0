//! Running animations. web-sys has `getAnimations` only among its unstable bindings.

use web_sys::{Element, Node};

use super::{as_element, invoke};
use crate::js::Js;

pub struct Animation {
    effect: Js,
}

impl Animation {
    /// Those of an element, or all in a document or a shadow root.
    pub fn running_in(node: &Node) -> impl Iterator<Item = Self> + use<> {
        let all = invoke(node, "getAnimations", ()).unwrap_or_default().items();
        all.filter(|animation| animation.get("playState").text() == "running")
            .map(|animation| Self { effect: animation.get("effect") })
    }

    /// In milliseconds from its start.
    pub fn end_time(&self) -> Option<f64> {
        self.effect.call("getComputedTiming", ()).ok()?.get("endTime").number()
    }

    pub fn changes_transform(&self) -> bool {
        self.effect.call("getKeyframes", ()).unwrap_or_default().items().any(|frame| frame.has("transform"))
    }

    /// None if it animates a pseudo-element.
    pub fn target(&self) -> Option<Element> {
        as_element(self.effect.get("target")).filter(|_| self.effect.get("pseudoElement").is_nullish())
    }
}
