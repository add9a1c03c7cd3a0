//! Keeps the mask where a grid's values reach the rest of the page: its editors and tooltips, input aimed at its
//! canvas, and the pictures that the hub's own browser takes.

use std::cell::RefCell;

use bridge_page::dom::geometry::{Mapping, Point, hit};
use bridge_page::dom::{is_shown, tree::is_within};
use bridge_page::dom::{matches, wait};
use bridge_page::input::Chord;
use bridge_page::js::Js;
use bridge_page::mask;
use bridge_page::mask::GridGuard;
use bridge_page::recovery::Cleanup;
use bridge_page::dom::is_opaque;
use vtable_tools::{Code, Error, Result};

use super::Tables;
use super::adapter::{Discovery, Grid, Veil};

const TOOLTIP: &str = ".vtable__bubble-tooltip-element";
const MOVING_KEYS: [&str; 6] = ["Arrow", "Page", "Home", "End", "Tab", "Escape"];
/// A frame in another process hands its drawing to the browser a little after it has made it.
const FRAMES_TO_SHOW: usize = 3;
/// Spent only on a frame that is out of sight, which the browser does not draw.
const DRAWN_WITHIN_MS: f64 = 700.0;

impl GridGuard for Tables {
    fn clear_page(&self) -> Result<()> {
        clear_page(self)
    }

    fn close_masked_editors(&self) {
        close_masked_editors(self);
    }

    fn hides_overlay(&self, element: &web_sys::Element) -> bool {
        hides_overlay(self, &bridge_page::js::Js::of((element).clone()))
    }

    fn check_point(&self, point: Point) -> Result<()> {
        check_point(self, point)
    }

    fn check_keys(&self, target: &web_sys::Element, chord: &Chord) -> Result<()> {
        check_keys(self, &bridge_page::js::Js::of((target).clone()), chord)
    }

    fn is_drawing_timer(&self, callback: &Js, delay: f64) -> bool {
        super::adapter::is_fill_in_timer(callback, delay)
    }
}

/// None unless the page has a mask.
fn grids(tables: &Tables) -> Vec<Grid> {
    if !mask::of_page().is_set() {
        return Vec::new();
    }
    tables.list().tables.into_iter().map(|bound| bound.found.grid).collect()
}

fn masked_editors(tables: &Tables) -> impl Iterator<Item = Grid> {
    let is_masked = |grid: &Grid| grid.veil_in_sight().map_or(true, |veil| veil.is_being_edited());
    grids(tables).into_iter().filter(move |grid| grid.typing_in().is_some() && is_masked(grid))
}

/// Comes before anything reads the page's HTML. An editor may put its value anywhere in that.
fn clear_page(tables: &Tables) -> Result<()> {
    if masked_editors(tables).next().is_some() {
        return Err(Code::Busy.error("The user is editing a masked cell. Try again when they are done."));
    }
    grids(tables).iter().try_for_each(|grid| grid.veil_in_sight()?.empty_tooltips())
}

/// Comes after the agent's input, which may have moved an editor on to a masked cell.
fn close_masked_editors(tables: &Tables) {
    masked_editors(tables).filter_map(|grid| grid.open_editor().ok()?).for_each(|editor| editor.cancel());
    clear_page(tables).ok();
}

/// Whether an overlay may show a masked value.
fn hides_overlay(tables: &Tables, element: &Js) -> bool {
    let is_its_tooltip = |grid: &Grid| grid.veil_in_sight().map_or(true, |veil| veil.hides_tooltip(element));
    mask::of_page().is_set()
        && (masked_editors(tables).next().is_some()
            || (matches(&bridge_page::js::Js::of((element).clone()).unchecked_into::<web_sys::Element>(), TOOLTIP) && grids(tables).iter().any(is_its_tooltip)))
}

fn check_point(tables: &Tables, point: Point) -> Result<()> {
    for grid in grids(tables).iter().filter(|grid| hit(point).is_some_and(|hit| hit.element == bridge_page::js::Js::of((grid.canvas()).clone()).unchecked_into::<web_sys::Element>()))
    {
        let own = Mapping::of(&bridge_page::js::Js::of((&grid.canvas()).clone()).unchecked_into::<web_sys::Element>()).back(point);
        if grid.veil_in_sight()?.areas(true)?.iter().any(|area| area.contains(own)) {
            return Err(bridge_engine::mask::refusal("The cell at that point"));
        }
    }
    Ok(())
}

/// Keys can copy, clear or edit the selected cells.
fn check_keys(tables: &Tables, target: &Js, chord: &Chord) -> Result<()> {
    let only_moves = MOVING_KEYS.iter().any(|key| chord.key.key.starts_with(key));
    for grid in grids(tables).iter().filter(|grid| !only_moves && is_within(&target.clone().unchecked_into(), &grid.element().unchecked_into())) {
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
        if is_shown(&bridge_page::js::Js::of((canvas).clone()).unchecked_into::<web_sys::Element>()) {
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
        if is_opaque(&bridge_page::js::Js::of((canvas).clone()).unchecked_into::<web_sys::Element>()) {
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

/// What the hub calls before and after it takes a picture. After an error either time
/// the hub keeps no picture.
pub async fn veil_grids(tables: &Tables, is_starting: bool) -> Result<()> {
    mask::adopt_others();
    if is_starting { start_sitting(tables).await } else { end_sitting(tables) }
}

fn unsafe_picture(why: &str) -> Error {
    Code::Denied.error(format!("No picture was taken, since it might show a masked field: {why}."))
}

/// The grids that have something masked, and no stand-in.
fn exposed(tables: &Tables) -> Result<Vec<(Grid, Veil)>> {
    let grids = grids(tables);
    if mask::of_page().is_set() && Discovery::of_page(&grids).unbound > 0 {
        return Err(unsafe_picture("a grid could not be bound"));
    }
    clear_page(tables)?;
    let covered: Vec<_> = SITTING.with_borrow(|(_, all)| all.iter().map(|own| own.canvas.clone()).collect());
    let bare = grids.into_iter().filter(|grid| !covered.contains(&grid.canvas()));
    let veiled = bare.map(|grid| grid.veil_in_sight().map(|veil| (grid, veil)));
    veiled.filter(|found| !found.as_ref().is_ok_and(|(_, veil)| veil.is_empty())).collect()
}

async fn start_sitting(tables: &Tables) -> Result<()> {
    SITTING.with_borrow_mut(|(count, _)| *count += 1);
    for (grid, veil) in exposed(tables)? {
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

fn end_sitting(tables: &Tables) -> Result<()> {
    let newcomers = exposed(tables);
    let finished = SITTING.with_borrow_mut(|(count, all)| {
        *count = count.saturating_sub(1);
        if *count == 0 { std::mem::take(all) } else { Vec::new() }
    });
    drop(finished);
    newcomers?.is_empty().then_some(()).ok_or_else(|| unsafe_picture("a grid appeared meanwhile; try again"))
}
