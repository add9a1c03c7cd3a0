//! Keeps the mask where a grid's values reach the rest of the page: its editors and tooltips, input aimed at its
//! canvas, and the pictures that the hub's own browser takes.

use std::cell::RefCell;

use vtable_tools::{Code, Error, Result};
use wasm_bindgen::prelude::*;

use super::adapter::{Discovery, Grid, Veil};
use crate::bridge::Bridge;
use crate::dom::geometry::{Mapping, Point, hit};
use crate::dom::tree::{is_shown, is_within};
use crate::dom::{matches, wait};
use crate::input::Chord;
use crate::js::Js;
use crate::mask;
use crate::recovery::Cleanup;
use crate::watch::roots::is_opaque;

const TOOLTIP: &str = ".vtable__bubble-tooltip-element";
const MOVING_KEYS: [&str; 6] = ["Arrow", "Page", "Home", "End", "Tab", "Escape"];
/// A frame in another process hands its drawing to the browser a little after it has made it.
const FRAMES_TO_SHOW: usize = 3;
/// Spent only on a frame that is out of sight, which the browser does not draw.
const DRAWN_WITHIN_MS: f64 = 700.0;

/// None unless the page has a mask.
fn grids() -> Vec<Grid> {
    let bridge = Bridge::of_page().ok().filter(|_| mask::of_page().is_set());
    bridge.into_iter().flat_map(|bridge| bridge.tables.list().tables).map(|bound| bound.found.grid).collect()
}

fn masked_editors() -> impl Iterator<Item = Grid> {
    let is_masked = |grid: &Grid| grid.veil_in_sight().map_or(true, |veil| veil.is_being_edited());
    grids().into_iter().filter(move |grid| grid.typing_in().is_some() && is_masked(grid))
}

/// Comes before anything reads the page's HTML. An editor may put its value anywhere in that.
pub fn clear_page() -> Result<()> {
    if masked_editors().next().is_some() {
        return Err(Code::Busy.error("The user is editing a masked cell. Try again when they are done."));
    }
    grids().iter().try_for_each(|grid| grid.veil_in_sight()?.empty_tooltips())
}

/// Comes after the agent's input, which may have moved an editor on to a masked cell.
pub fn close_masked_editors() {
    masked_editors().filter_map(|grid| grid.open_editor().ok()?).for_each(|editor| editor.cancel());
    clear_page().ok();
}

/// Whether an overlay may show a masked value.
pub fn hides_overlay(element: &Js) -> bool {
    let is_its_tooltip = |grid: &Grid| grid.veil_in_sight().map_or(true, |veil| veil.hides_tooltip(element));
    mask::of_page().is_set()
        && (masked_editors().next().is_some()
            || (matches(element, TOOLTIP) && grids().iter().any(is_its_tooltip)))
}

pub fn check_point(point: Point) -> Result<()> {
    for grid in grids().iter().filter(|grid| hit(point).is_some_and(|hit| hit.element == grid.canvas())) {
        let own = Mapping::of(&grid.canvas()).back(point);
        if grid.veil_in_sight()?.areas(true)?.iter().any(|area| area.contains(own)) {
            return Err(bridge_engine::mask::refusal("The cell at that point"));
        }
    }
    Ok(())
}

/// Keys can copy, clear or edit the selected cells.
pub fn check_keys(target: &Js, chord: &Chord) -> Result<()> {
    let only_moves = MOVING_KEYS.iter().any(|key| chord.key.key.starts_with(key));
    for grid in grids().iter().filter(|grid| !only_moves && is_within(target, &grid.element())) {
        if grid.veil_in_sight()?.is_selected() {
            return Err(bridge_engine::mask::refusal("A selected cell"));
        }
    }
    Ok(())
}

/// A still, masked copy in the place of a grid's canvas, so that no scroll can bring a value into a picture.
struct StandIn {
    canvas: Js,
    /// Gives the canvas its own settings for [`Self::HIDING`] again, and removes the copy.
    undoing: Vec<Cleanup>,
}

impl StandIn {
    const HIDING: [(&str, &str); 3] = [("transition", "none"), ("opacity", "0"), ("pointerEvents", "none")];

    fn new(grid: &Grid, veil: &Veil) -> Result<Self> {
        let canvas = grid.canvas();
        let holder = canvas.get("ownerDocument").call("createElement", ("div",))?;
        let (style, reflect) = (canvas.get("style"), Js::global().get("Reflect"));
        let restore = |(name, _)| Cleanup::new(&reflect, "set", (&style, name, style.get(name)));
        let undoing =
            Self::HIDING.map(restore).into_iter().chain([Cleanup::new(&holder, "remove", ())]).collect();
        let stand_in = Self { canvas, undoing };
        let canvas = &stand_in.canvas;
        if is_shown(canvas) {
            let [left, top, width, height] = ["offsetLeft", "offsetTop", "offsetWidth", "offsetHeight"]
                .map(|side| canvas.get(side).text());
            let copy = veil.draw()?;
            copy.get("style").set("cssText", format!("display:block;width:{width}px;height:{height}px"))?;
            let place = format!("position:absolute;left:{left}px;top:{top}px;pointer-events:none");
            holder.get("style").set("cssText", place)?;
            holder.call("append", (copy,))?;
            canvas.call("after", (holder,))?;
        }
        Self::HIDING.iter().try_for_each(|(name, value)| canvas.get("style").set(name, *value))?;
        if is_opaque(canvas) {
            return Err(unsafe_picture("the page's styles keep a grid from being covered"));
        }
        Ok(stand_in)
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.undoing.iter().for_each(|step| drop(step.run()));
    }
}

thread_local! {
    /// How many pictures are being taken, and what stands in for the grids meanwhile.
    static SITTING: RefCell<(usize, Vec<StandIn>)> = RefCell::default();
}

/// What the hub calls before and after it takes a picture. Gives a `Result<()>` as JSON; after an error either time
/// the hub keeps no picture.
#[wasm_bindgen(js_name = veilGrids)]
pub async fn veil_grids(is_starting: bool) -> String {
    mask::adopt_others();
    let outcome = if is_starting { start_sitting().await } else { end_sitting() };
    serde_json::to_string(&outcome).unwrap_or_default()
}

fn unsafe_picture(why: &str) -> Error {
    Code::Denied.error(format!("No picture was taken, since it might show a masked field: {why}."))
}

/// The grids that have something masked, and no stand-in.
fn exposed() -> Result<Vec<(Grid, Veil)>> {
    let grids = grids();
    if mask::of_page().is_set() && Discovery::of_page(&grids).unbound > 0 {
        return Err(unsafe_picture("a grid could not be bound"));
    }
    clear_page()?;
    let covered: Vec<_> = SITTING.with_borrow(|(_, all)| all.iter().map(|own| own.canvas.clone()).collect());
    let bare = grids.into_iter().filter(|grid| !covered.contains(&grid.canvas()));
    let veiled = bare.map(|grid| grid.veil_in_sight().map(|veil| (grid, veil)));
    veiled.filter(|found| !found.as_ref().is_ok_and(|(_, veil)| veil.is_empty())).collect()
}

async fn start_sitting() -> Result<()> {
    SITTING.with_borrow_mut(|(count, _)| *count += 1);
    for (grid, veil) in exposed()? {
        let stand_in = StandIn::new(&grid, &veil)?;
        SITTING.with_borrow_mut(|(_, all)| all.push(stand_in));
    }
    if SITTING.with_borrow(|(_, all)| all.is_empty()) || Js::global().get("top") == Js::global() {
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

fn end_sitting() -> Result<()> {
    let newcomers = exposed();
    let finished = SITTING.with_borrow_mut(|(count, all)| {
        *count = count.saturating_sub(1);
        if *count == 0 { std::mem::take(all) } else { Vec::new() }
    });
    drop(finished);
    newcomers?.is_empty().then_some(()).ok_or_else(|| unsafe_picture("a grid appeared meanwhile; try again"))
}
