//! The page's one [`Mask`] of fields, and its masked [`regions`]. They last for the page load, so that no later
//! attachment and no detach can lift them.

pub mod cells;
mod region_cover;
pub mod regions;

use bridge_engine::mask::Mask;
use js_sys::Symbol;
use vtable_tools::Result;
use web_sys::Element;

use crate::bad_option;
use crate::dom::geometry::Point;
use crate::input::Chord;
use crate::js::Js;
use crate::recovery::persistent;
pub use region_cover::RegionCover;

/// What a picture shows in place of something masked.
pub const COVER_COLOUR: &str = "#8a8f98";
/// A page can overwrite `length`, which counts its frames.
const MAX_WINDOWS: usize = 2000;
const SHARED_FIELDS: &str = "vtable-bridge.mask";
const SHARED_REGIONS: &str = "vtable-bridge.maskRegions";

/// The grids' part in input and watching. Above all, they keep masked values out of both.
pub trait GridGuard {
    /// Comes before anything reads the page's HTML, where a cell editor or a tooltip may have put a masked value.
    fn clear_page(&self) -> Result<()>;
    /// Comes after the agent's input, which may have moved an editor on to a masked cell.
    fn close_masked_editors(&self);
    /// Whether `element` is a part of a cell's open editor, which closes on losing the focus. None if none is open.
    fn is_in_open_editor(&self, element: &Element) -> Option<bool>;
    /// Whether an overlay may show a masked value.
    fn hides_overlay(&self, element: &Element) -> bool;
    /// Refuses a pointer on a masked cell.
    fn check_point(&self, point: Point) -> Result<()>;
    /// Refuses keys that could copy, clear or edit a masked cell.
    fn check_keys(&self, target: &Element, chord: &Chord) -> Result<()>;
    /// Whether a timer only serves a grid's library, and so is no part of the page's answer to an action.
    fn is_own_timer(&self, callback: &Js, delay: f64) -> bool;
}

pub fn of_page() -> Mask {
    thread_local!(static MASK: Mask = Mask::default());
    MASK.with(Mask::clone)
}

/// Takes the options `mask` and `maskRegions`. A mistake in one does not keep the other from holding.
pub fn extend(options: &Js) -> Result<()> {
    extend_fields(&options.get("mask")).and(regions::extend(&options.get("maskRegions")))
}

/// Takes over from an instance that has trapped.
pub fn restore() -> Result<()> {
    extend_fields(&persistent::get("mask")).and(regions::extend(&persistent::get("maskRegions")))
}

fn extend_fields(option: &Js) -> Result<()> {
    let (mask, given) = (of_page(), option.items().map(|name| name.string()).collect::<Option<Vec<_>>>());
    let before = mask.size();
    if !((option.is_array() || option.is_nullish()) && given.is_some_and(|names| mask.add(&names))) {
        return Err(bad_option(
            "takes `mask` as an array of field names, such as [\"salary\", \"bank.account\"]",
        ));
    }
    if mask.size() > before {
        persistent::set("mask", names());
    }
    Ok(())
}

fn names() -> Js {
    of_page().names().into_iter().collect()
}

/// Lets the other bridges of this origin know of the mask.
pub fn publish() -> Result<()> {
    adopt_others();
    Js::global().put(Symbol::for_(SHARED_REGIONS), regions::given().iter().collect::<Js>())?;
    Js::global().put(Symbol::for_(SHARED_FIELDS), names())
}

/// A frame that attached before the page around it has a bridge of its own, and both see the same tables.
pub fn adopt_others() {
    let mut windows = vec![Js::global().get("top"), Js::global()];
    for _ in 0..MAX_WINDOWS {
        let Some(window) = windows.pop() else { break };
        extend_fields(&window.at(Symbol::for_(SHARED_FIELDS))).ok();
        regions::extend(&window.at(Symbol::for_(SHARED_REGIONS))).ok();
        windows.extend(window.items().take(MAX_WINDOWS));
    }
}
