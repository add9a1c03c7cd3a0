//! The separate trees that make up the page: its document, same-origin frames and open shadow roots.

use crate::dom::geometry::frames_around;
use crate::js::Js;

#[derive(Default)]
pub struct Roots {
    /// Documents and shadow roots, each before those inside it.
    pub all: Vec<Js>,
    /// Every frame element, of any origin.
    pub frames: Vec<Js>,
}

impl Roots {
    pub fn of_page() -> Self {
        let mut roots = Self::default();
        roots.enter(Js::global().get("document"));
        roots
    }

    /// Adds the trees that hang from an element or from anything in it.
    pub fn search(&mut self, element: &Js) {
        std::iter::once(element.clone()).chain(select(element, "*")).for_each(|element| self.visit(element));
    }

    fn enter(&mut self, root: Js) {
        self.all.push(root.clone());
        select(&root, "*").for_each(|element| self.visit(element));
    }

    fn visit(&mut self, element: Js) {
        let mut inner = element.get("shadowRoot");
        if !element.get("contentWindow").is_nullish() {
            inner = element.get("contentDocument");
            self.frames.push(element);
        }
        // A form's fields and a custom element's properties can have these names too.
        if matches!(inner.get("nodeType").index(), Some(DOCUMENT | FRAGMENT)) && !self.all.contains(&inner) {
            self.enter(inner);
        }
    }

    /// How many of the frames in sight are of another origin.
    pub fn frames_out_of_reach(&self) -> usize {
        self.frames
            .iter()
            .filter(|frame| frame.get("contentDocument").is_nullish() && is_rendered(frame))
            .count()
    }
}

pub const DOCUMENT: usize = 9;
const FRAGMENT: usize = 11;

pub fn select(root: &Js, selector: &str) -> impl Iterator<Item = Js> + use<> {
    root.call("querySelectorAll", (selector,)).unwrap_or_default().items()
}

/// Whether neither it nor a frame around it is hidden by `display` or `visibility`.
pub fn is_rendered(element: &Js) -> bool {
    passes_check(element, "visibilityProperty")
}

/// Whether neither it nor anything around it has an opacity of 0.
pub fn is_opaque(element: &Js) -> bool {
    passes_check(element, "opacityProperty")
}

fn passes_check(element: &Js, property: &'static str) -> bool {
    let options = Js::object([(property, true.into())]);
    std::iter::once(element.clone()).chain(frames_around(element)).all(|element| {
        match element.call("checkVisibility", (&options,)) {
            Ok(is_visible) => is_visible.is_truthy(),
            Err(_) => element.call("getClientRects", ()).is_ok_and(|boxes| boxes.len() > 0),
        }
    })
}
