//! Covers masked cells and regions while the hub's own browser takes a picture.

use std::cell::{Cell, RefCell};

use bridge_page::dom::{self, wait};
use bridge_page::js::{Js, thrown};
use bridge_page::mask::{self, GridGuard, RegionCover, regions};
use bridge_page::recovery::Cleanup;
use vtable_tools::{Code, Error, Result};
use web_sys::Element;

use super::{MaskedGrid, in_sight, masked_selectors};
use crate::Registry;
use crate::listing::Bound;

/// A frame in another process hands its drawing to the browser a little after it has made it.
const FRAMES_TO_SHOW: usize = 3;
/// Spent only on a frame that is out of sight, which the browser does not draw.
const DRAWN_WITHIN_MS: f64 = 700.0;
const HIDING: [(&str, &str); 3] = [("transition", "none"), ("opacity", "0"), ("pointer-events", "none")];

#[derive(Default)]
pub struct PictureCover {
    /// How many pictures are being taken.
    pictures: Cell<usize>,
    copies: RefCell<Vec<MaskedCopy>>,
    regions: RefCell<Vec<RegionCover>>,
}

fn unsafe_picture(why: &str) -> Error {
    Code::Denied.error(format!("No picture was taken, since it might show something masked: {why}."))
}

fn check_regions() -> Result<()> {
    RegionCover::is_whole()
        .then_some(())
        .ok_or_else(|| unsafe_picture("a masked region could not be covered"))
}

impl PictureCover {
    pub async fn start(&self, registry: &Registry) -> Result<()> {
        self.pictures.set(self.pictures.get() + 1);
        for bound in self.exposed(registry)? {
            let copy = MaskedCopy::new(&bound)?;
            self.copies.borrow_mut().push(copy);
        }
        if regions::are_set() {
            let cover = RegionCover::new()?;
            self.regions.borrow_mut().push(cover);
            check_regions()?;
        }
        let has_covered = !self.copies.borrow().is_empty() || !regions::all().is_empty();
        if !has_covered || Js::global().get("top") == Js::global() {
            return Ok(());
        }
        if wait::is_hidden() {
            return Err(unsafe_picture("a frame in a background tab is not redrawn"));
        }
        for _ in 0..FRAMES_TO_SHOW {
            wait::next_frame_within(DRAWN_WITHIN_MS).await;
        }
        Ok(())
    }

    pub fn end(&self, registry: &Registry) -> Result<()> {
        let uncovered = self.exposed(registry).and_then(|grids| check_regions().map(|()| grids));
        self.pictures.set(self.pictures.get().saturating_sub(1));
        if self.pictures.get() == 0 {
            self.copies.take();
            self.regions.take();
        }
        uncovered?
            .is_empty()
            .then_some(())
            .ok_or_else(|| unsafe_picture("a grid appeared meanwhile; try again"))
    }

    /// The grids that have something masked, and no copy in their place.
    fn exposed(&self, registry: &Registry) -> Result<Vec<Bound>> {
        mask::adopt_others();
        if !mask::of_page().is_set() {
            return Ok(Vec::new());
        }
        let (listing, mut exposed) = (registry.list(), Vec::new());
        if listing.unbound_class.is_some() {
            return Err(unsafe_picture("a grid could not be bound"));
        }
        registry.clear_page()?;
        // Cells that are elements are covered as regions.
        for bound in listing.of_libraries().filter(|bound| masked_selectors(bound).is_none()).cloned() {
            let is_covered = self.copies.borrow().iter().any(|copy| copy.surface == *bound.grid.surface());
            // Tables that share a surface get one copy, which shows nothing but the first of them.
            let is_shared = exposed.iter().any(|other: &Bound| other.grid.surface() == bound.grid.surface());
            if !is_covered && !is_shared && !in_sight(&bound)?.is_empty() {
                exposed.push(bound);
            }
        }
        Ok(exposed)
    }
}

/// A still, masked drawing in the place of a grid's surface, so that no scroll can bring a value into a picture.
struct MaskedCopy {
    surface: Element,
    /// Gives the surface its own settings for [`HIDING`] again, and removes the drawing.
    undoing: Vec<Cleanup>,
}

impl MaskedCopy {
    fn new(bound: &Bound) -> Result<Self> {
        let surface = dom::html(bound.grid.surface());
        let (left, top, style) = (surface.offset_left(), surface.offset_top(), surface.style());
        let place = format!("position:absolute;left:{left}px;top:{top}px;pointer-events:none");
        let holder = dom::create_styled(&surface.owner_document().unwrap_or_else(dom::document), &place)?;
        let restore = |(name, _)| {
            Cleanup::new(
                &Js::of(&style),
                "setProperty",
                (name, style.get_property_value(name).unwrap_or_default()),
            )
        };
        let undoing =
            HIDING.map(restore).into_iter().chain([Cleanup::new(&Js::of(&holder), "remove", ())]).collect();
        let copy = Self { surface: bound.grid.surface().clone(), undoing };
        if dom::is_shown(surface) {
            let (drawing, _) = MaskedGrid::of(bound)?.draw()?;
            let (width, height) = (surface.offset_width(), surface.offset_height());
            drawing.style().set_css_text(&format!("display:block;width:{width}px;height:{height}px"));
            holder.append_child(&drawing).and_then(|_| surface.after_with_node_1(&holder)).map_err(thrown)?;
        }
        HIDING.iter().try_for_each(|(name, value)| style.set_property(name, value)).map_err(thrown)?;
        if dom::is_opaque(surface) {
            return Err(unsafe_picture("the page's styles keep a grid from being covered"));
        }
        Ok(copy)
    }
}

impl Drop for MaskedCopy {
    fn drop(&mut self) {
        self.undoing.iter().for_each(|step| drop(step.run()));
    }
}
