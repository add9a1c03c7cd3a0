//! Finds the page's tables: in the document, its open shadow roots and its same-origin frames.

use js_sys::WeakMap;
use wasm_bindgen::JsCast;

use super::{Grid, owners};
use crate::js::Js;

const CANVAS: &str = ".vtable > canvas";

pub struct Found {
    pub grid: Grid,
    pub visible: bool,
    /// The title, name or address of the frame that it is in.
    pub frame: Option<String>,
}

#[derive(Default)]
pub struct Discovery {
    pub found: Vec<Found>,
    /// Frames of another origin.
    pub frames_out_of_reach: usize,
    /// Canvases that are VTable's, but whose instance could not be found.
    pub unbound: usize,
}

thread_local! {
    /// Canvas to instance, or to false: the search on old versions is too invasive to repeat.
    static OWNERS: WeakMap = WeakMap::new();
}

impl Discovery {
    pub fn of_page() -> Self {
        let mut discovery = Self::default();
        discovery.search(&Js::global().get("document"), true, None);
        discovery
    }

    /// A glance that is cheap enough for the heartbeat. It does not enter shadow roots.
    pub fn glance() -> bool {
        fn glance_at(document: &Js) -> bool {
            select(document, CANVAS).len() > 0
                || select(document, "iframe").any(|frame| glance_at(&frame.get("contentDocument")))
        }
        glance_at(&Js::global().get("document"))
    }

    fn search(&mut self, root: &Js, visible: bool, frame: Option<&str>) {
        for canvas in select(root, "canvas") {
            match owner(&canvas) {
                Some(grid) => self.found.push(Found {
                    grid,
                    visible: visible && is_visible(&canvas),
                    frame: frame.map(Into::into),
                }),
                None => self.unbound += usize::from(is_vtables(&canvas) && !canvas.has("__vtable_id__")),
            }
        }
        for shadow in select(root, "*").filter_map(|element| element.get("shadowRoot").present()) {
            self.search(&shadow, visible, frame);
        }
        for element in select(root, "iframe, frame") {
            let label = ["title", "name", "id", "src"]
                .iter()
                .find_map(|key| element.at(*key).string().filter(|text| !text.is_empty()));
            match element.get("contentDocument").present() {
                Some(document) => self.search(
                    &document,
                    visible && is_visible(&element),
                    Some(label.as_deref().unwrap_or("iframe")),
                ),
                None => self.frames_out_of_reach += 1,
            }
        }
    }
}

impl Found {
    /// For an instance that the page handed over.
    pub fn named(grid: Grid) -> Self {
        Self { visible: is_visible(&grid.0.get("internalProps.canvas")), grid, frame: None }
    }
}

fn select(root: &Js, selector: &str) -> impl ExactSizeIterator<Item = Js> + use<> {
    root.call("querySelectorAll", (selector,)).unwrap_or_default().items()
}

fn is_vtables(canvas: &Js) -> bool {
    canvas.call("matches", (CANVAS,)).is_ok_and(|matches| matches.is_truthy())
}

fn owner(canvas: &Js) -> Option<Grid> {
    // Set from version 1.26 on.
    if let Some(instance) = canvas.get("__vtable__").present() {
        return Grid::new(&instance);
    }
    if !is_vtables(canvas) {
        return None;
    }
    let (owners, key) = (OWNERS.with(Clone::clone), canvas.raw().unchecked_ref());
    if !owners.has(key) {
        owners.set(key, owners::find(canvas).map_or(Js::of(false), |grid| grid.0).raw());
    }
    Grid::new(&Js::of(owners.get(key)))
}

fn is_visible(element: &Js) -> bool {
    let area = element.call("getBoundingClientRect", ()).unwrap_or_default();
    let is_styled_away = element
        .call("checkVisibility", (Js::object([("visibilityProperty", true.into())]),))
        .is_ok_and(|is| !is.is_truthy());
    area.get("width").is_truthy() && area.get("height").is_truthy() && !is_styled_away
}
