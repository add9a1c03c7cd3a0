//! Where the user's keys belong.

use web_sys::Element;

use crate::dom::{self, WeakElement, html, is_on_page};
use crate::input::focus;
use crate::js::Js;

/// An element, and the caret in it.
#[derive(Clone)]
pub struct Place {
    element: WeakElement,
    /// A field keeps its own selection, but rich text shares the document's. The range follows later changes.
    range: Js,
}

impl Place {
    pub fn of(element: &Element) -> Self {
        let selection =
            dom::selection_of(element).ok().flatten().filter(|_| html(element).is_content_editable());
        let range = selection.and_then(|selection| {
            Js::of(selection).call("getRangeAt", (0,)).and_then(|range| range.call("cloneRange", ())).ok()
        });
        Self { element: WeakElement::new(element), range: range.unwrap_or_default() }
    }

    pub fn element(&self) -> Option<Element> {
        self.element.get().filter(is_on_page)
    }

    pub fn has_focus(&self) -> bool {
        self.element().is_some_and(|element| focus::has_focus(&element))
    }

    /// Returns whether it has the focus now. A modal dialog may not let it go.
    pub fn focus(&self) -> bool {
        let Some(element) = self.element().filter(|element| !focus::has_focus(element)) else {
            return self.has_focus();
        };
        focus::focus(&element).ok();
        let is_inside = dom::invoke(&element, "contains", (self.range.get("commonAncestorContainer"),));
        if self.has_focus()
            && is_inside.is_ok_and(|is_inside| is_inside.is_truthy())
            && let Ok(Some(selection)) = dom::selection_of(&element)
        {
            let selection = Js::of(selection);
            let range = selection.call("removeAllRanges", ()).and_then(|_| self.range.call("cloneRange", ()));
            range.and_then(|range| selection.call("addRange", (range,))).ok();
        }
        self.has_focus()
    }
}
