//! The page as a person sees it: one picture, made of frames and shadow roots.
//!
//! A web-sys call that throws ends the instance, unless it returns a `Result`. So on an element of unknown kind, use
//! web-sys only for such calls and for reading numbers, flags and nodes. The rest is in `guarded`.

mod animation;
mod casts;
pub mod frames;
pub mod geometry;
mod guarded;
pub mod plain_text;
pub mod roots;
pub mod scopes;
pub mod tree;
mod visibility;
pub mod wait;

use vtable_tools::clip;
use wasm_bindgen::JsCast;
use web_sys::{CssStyleDeclaration, Document, Element, Node, NodeList, Window};

use crate::js::{Js, thrown};
use crate::mask::regions;
pub use animation::Animation;
pub use casts::{as_document, as_element, cast, document, html, window};
pub use guarded::*;
pub use visibility::{is_on_page, is_opaque, is_rendered, is_shown, is_visible};

/// The tag of the bridge's own element in the page, which input and hit tests pass over.
pub const BADGE_TAG: &str = "vtable-bridge-badge";
/// That of its notices at grids, which they pass over too.
pub const NOTICE_TAG: &str = "vtable-bridge-notice";

pub fn is_badge(element: &Element) -> bool {
    [BADGE_TAG, NOTICE_TAG].contains(&&*tag_of(element))
}

/// The element's slot or parent, or the host of its shadow root. It stops at its document.
pub fn parent_of(element: &Element) -> Option<Element> {
    let host = || as_element(Js::of(element.parent_node()?).get("host"));
    element.assigned_slot().map(Into::into).or_else(|| element.parent_element()).or_else(host)
}

/// The element and those that it lies in, innermost first.
pub fn ancestors(element: &Element) -> impl Iterator<Item = Element> + use<> {
    std::iter::successors(Some(element.clone()), parent_of)
}

/// None once its frame has been removed or reloaded.
pub fn window_of(node: &Node) -> Option<Window> {
    node.owner_document()?.default_view()
}

/// The text selection in the element's window.
pub fn selection_of(element: &Element) -> vtable_tools::Result<Option<web_sys::Selection>> {
    window_of(element).map_or(Ok(None), |window| window.get_selection().map_err(thrown))
}

pub fn matches(element: &Element, selector: &str) -> bool {
    element.matches(selector).unwrap_or(false)
}

/// The matches inside an element, a document or a shadow root, which all have the same method.
pub fn select(root: &Node, selector: &str) -> impl DoubleEndedIterator<Item = Element> + use<> {
    let found = root.unchecked_ref::<Element>().query_selector_all(selector).ok();
    found.into_iter().flat_map(nodes_in).map(JsCast::unchecked_into)
}

pub fn nodes_in(list: NodeList) -> impl DoubleEndedIterator<Item = Node> {
    (0..list.length()).filter_map(move |index| list.get(index))
}

/// A `div` for the bridge's own drawing. A policy against inline styles does not stop this way of setting them.
pub fn create_styled(document: &Document, css: &str) -> vtable_tools::Result<Element> {
    let element = document.create_element("div").map_err(thrown)?;
    html(&element).style().set_css_text(css);
    Ok(element)
}

pub fn computed_style(element: &Element) -> Option<CssStyleDeclaration> {
    window_of(element)?.get_computed_style(element).ok()?
}

/// The computed value of a property, by its name in CSS. Empty if it has none.
pub fn style(element: &Element, property: &str) -> String {
    computed_style(element).and_then(|style| style.get_property_value(property).ok()).unwrap_or_default()
}

/// Names an element in a message, as `div#id.class "Its text"`.
pub fn describe(element: &Element) -> String {
    if regions::is_masked(element) {
        return "a masked region".into();
    }
    let id = text_property(element, "id")
        .filter(|id| !id.is_empty())
        .map(|id| format!("#{id}"))
        .unwrap_or_default();
    let classes: String =
        Js::of(element.class_list()).items().take(2).map(|class| format!(".{}", class.text())).collect();
    let text = inner_text(element).split_whitespace().collect::<Vec<_>>().join(" ");
    let text = if text.is_empty() { text } else { format!(" \"{}\"", clip(&text, 60)) };
    format!("{}{}{text}", tag_of(element), clip(&(id + &classes), 80))
}

/// Remembers an element without keeping it alive.
#[derive(Clone, Default)]
pub struct WeakElement(Js);

impl WeakElement {
    pub fn new(element: &Element) -> Self {
        Self(Js::global().get("WeakRef").construct((element,)).unwrap_or_default())
    }

    pub fn get(&self) -> Option<Element> {
        as_element(self.0.call_if_present("deref", ()).ok()?)
    }
}

/// Many a Chinese app keeps its template's `lang="en"`, so the browser's language counts too.
pub fn prefers_chinese() -> bool {
    let is_chinese = |path| Js::global().get(path).text().to_lowercase().starts_with("zh");
    ["document.documentElement.lang", "navigator.language"].into_iter().any(is_chinese)
}
