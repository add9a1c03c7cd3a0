//! Finds the page's tables by their canvases.

use bridge_page::dom::{scopes::Scope, is_visible};
use bridge_page::js::Js;
use js_sys::WeakMap;
use wasm_bindgen::JsCast;

use super::{Grid, owners, probe};

/// The input that VTable puts beside its canvas. Unlike the `vtable` class, it is there for an app's own canvas too.
const FOCUS_CONTROL: &str = ":scope > .input-container > .table-focus-control";

pub struct Found {
    pub grid: Grid,
    pub visible: bool,
    /// The frames that it is in.
    pub frame: Option<String>,
}

#[derive(Default)]
pub struct Discovery {
    pub found: Vec<Found>,
    /// Frames of another origin.
    pub frames_out_of_reach: Vec<String>,
    /// Frames of another origin that are tabs of their own.
    pub hosted_frames: Vec<Js>,
    /// Canvases that are VTable's, but whose instance could not be found.
    pub unbound: usize,
}

thread_local! {
    /// Canvas to instance, or to false: the search on old versions is too invasive to repeat.
    static OWNERS: WeakMap = WeakMap::new();
}

impl Discovery {
    /// `given` are the instances that the page handed over. They need no search, and count wherever they are.
    pub fn of_page(given: &[Grid]) -> Self {
        let mut discovery = Self::default();
        for scope in Scope::all() {
            if scope.is_cross_origin() {
                match scope.frame().filter(|frame| bridge_page::host::tab_of(frame).is_some()) {
                    Some(frame) => discovery.hosted_frames.push(bridge_page::js::Js::of((frame.clone()).clone())),
                    None => discovery.frames_out_of_reach.extend(scope.frame_path()),
                }
            }
            for canvas in scope.select("canvas").filter(|c| is_vtables(&Js::of(c))) {
                match given.iter().find(|grid| grid.canvas() == bridge_page::js::Js::of((canvas).clone())).cloned().or_else(|| owner(&bridge_page::js::Js::of((&canvas).clone()))) {
                    Some(grid) => {
                        discovery.add(Found {
                            grid,
                            visible: scope.shows(&canvas),
                            frame: scope.frame_path(),
                        });
                    }
                    None => discovery.unbound += 1,
                }
            }
        }
        for grid in given {
            discovery.add(Found { grid: grid.clone(), visible: is_visible(&bridge_page::js::Js::of((&grid.canvas()).clone()).unchecked_into::<web_sys::Element>()), frame: None });
        }
        discovery
    }

    /// Whether there is a table, without looking for its instance: the heartbeat must not disturb the page.
    pub fn glance(scopes: &[Scope]) -> bool {
        scopes.iter().any(|scope| scope.select("canvas").any(|canvas| is_vtables(&bridge_page::js::Js::of((&canvas).clone()))))
    }

    fn add(&mut self, found: Found) {
        if self.found.iter().all(|known| known.grid != found.grid) {
            self.found.push(found);
        }
    }
}

impl Grid {
    /// `value` if it is the table that draws on `canvas`.
    pub(super) fn drawing_on(canvas: &Js, value: &Js) -> Option<Self> {
        Self::new(value).filter(|grid| grid.canvas() == *canvas)
    }

    /// A copy of plain data that the table's own frame has made, so that the app's `instanceof Date` holds.
    pub fn adopt(&self, value: Js) -> Js {
        let frame = self.canvas().get("ownerDocument.defaultView");
        // A parent's script can also draw a table into a frame.
        let is_made_there = frame.get("Function") == self.0.get("constructor.constructor");
        if value.is_object() && is_made_there && frame != Js::global() {
            frame.call("structuredClone", (&value,)).unwrap_or(value)
        } else {
            value
        }
    }

    /// A frame that is removed or navigated takes its tables along without releasing them.
    pub(super) fn has_lost_its_frame(&self) -> bool {
        self.canvas().get("ownerDocument.defaultView") == Js::NULL
    }
}

fn is_vtables(canvas: &Js) -> bool {
    canvas.has("__vtable__")
        || canvas
            .get("parentNode")
            .call("querySelector", (FOCUS_CONTROL,))
            .is_ok_and(|input| input.is_object())
}

fn owner(canvas: &Js) -> Option<Grid> {
    // Set from version 1.26 on.
    if let Some(instance) = canvas.get("__vtable__").present() {
        return Grid::new(&instance);
    }
    let (searched, key) = (OWNERS.with(Clone::clone), canvas.raw().unchecked_ref());
    let known = Js::of(searched.get(key));
    if known == Js::of(false) {
        return None;
    }
    // An app's own canvas can outlive one table and be given to the next.
    let grid = Grid::new(&known).or_else(|| owners::find(canvas)).or_else(|| probe::find(canvas).ok()?);
    searched.set(key, grid.as_ref().map_or(&Js::of(false), Grid::identity).raw());
    grid
}
