//! Walks the parts of a page that one selector can't see into: open shadow roots and frames.

use std::iter::from_fn;

use vtable_tools::clip;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

use super::{content_document, document, is_visible, shadow_root, text_property};
use crate::js::Js;

const LABEL_CHARS: usize = 60;

/// A document or a shadow root.
pub struct Scope {
    /// None for a frame of another origin.
    root: Option<Node>,
    /// The frame elements that it is in, outermost first.
    frames: Vec<Element>,
}

impl Scope {
    /// Depth first, with no recursion: the page chooses the depth.
    pub fn all() -> impl Iterator<Item = Self> {
        let mut pending = vec![Self { root: Some(document().into()), frames: Vec::new() }];
        let mut last = None;
        from_fn(move || {
            // Only now, so that a caller who stops early does not pay for it.
            pending.extend(last.take().iter().flat_map(Self::inner).rev());
            let scope = pending.pop()?;
            last = Some(Self { root: scope.root.clone(), frames: scope.frames.clone() });
            Some(scope)
        })
    }

    pub fn root(&self) -> Option<&Node> {
        self.root.as_ref()
    }

    pub fn is_cross_origin(&self) -> bool {
        self.root.is_none()
    }

    /// The innermost frame element that it is in.
    pub fn frame(&self) -> Option<&Element> {
        self.frames.last()
    }

    pub fn select(&self, selector: &str) -> impl Iterator<Item = Element> + use<> {
        self.root.as_ref().map(|root| super::select(root, selector)).into_iter().flatten()
    }

    /// Whether `element` takes up room, and so does each frame around it.
    pub fn shows(&self, element: &Element) -> bool {
        is_visible(element) && self.frames.iter().all(is_visible)
    }

    /// Such as `Purchasing > Lines`.
    pub fn frame_path(&self) -> Option<String> {
        let labels: Vec<_> = self.frames.iter().map(label).collect();
        (!labels.is_empty()).then(|| labels.join(" > "))
    }

    fn inner(&self) -> Vec<Self> {
        let shadows = self
            .root
            .iter()
            .flat_map(shadow_hosts)
            .map(|host| Self { root: shadow_root(&host).map(Into::into), frames: self.frames.clone() });
        let frames = self.select("iframe, frame").map(|frame| Self {
            root: content_document(&frame).map(Into::into),
            frames: self.frames.iter().cloned().chain([frame]).collect(),
        });
        shadows.filter(|shadow| !shadow.is_cross_origin()).chain(frames).collect()
    }
}

// In js/access.js.
#[wasm_bindgen(js_namespace = access)]
extern "C" {
    #[wasm_bindgen(catch, js_name = shadowHosts)]
    fn find_shadow_hosts(root: &Node) -> Result<JsValue, JsValue>;
}

/// A form with a field named `shadowRoot` is among them too, so read each one's with [`shadow_root`].
pub fn shadow_hosts(root: &Node) -> impl Iterator<Item = Element> + use<> {
    find_shadow_hosts(root).map(Js::of).unwrap_or_default().items().map(Js::unchecked_into)
}

/// A query or a fragment can hold a secret, so an address goes without them.
fn label(frame: &Element) -> String {
    let text = |path| text_property(frame, path).filter(|text| !text.is_empty());
    let address = || {
        let address = text("contentDocument.URL").or_else(|| text("src"))?;
        address.split(['?', '#']).next().map(String::from)
    };
    let label = ["title", "name", "id"].into_iter().find_map(text).or_else(address);
    clip(label.as_deref().unwrap_or("iframe"), LABEL_CHARS).into_owned()
}
