//! The grids' part in every tool's input and watching.

use bridge_engine::mask::refusal;
use bridge_grid::Tooltip;
use bridge_page::dom::geometry::{Mapping, Point, hit};
use bridge_page::dom::tree::is_within;
use bridge_page::input::Chord;
use bridge_page::js::Js;
use bridge_page::mask::{self, GridGuard};
use vtable_tools::{Code, Result};
use web_sys::Element;

use super::{MaskedGrid, in_sight, masked_selectors};
use crate::Registry;
use crate::listing::Bound;

const NAVIGATION_KEYS: [&str; 6] = ["Arrow", "Page", "Home", "End", "Tab", "Escape"];

impl Registry {
    /// None unless the page has a mask. It also brings the masked regions up to date with their cells. An HTML
    /// table's masked cells are always among those.
    fn guarded(&self) -> Vec<Bound> {
        let grids =
            if mask::of_page().is_set() { self.list().of_libraries().cloned().collect() } else { Vec::new() };
        mask::regions::set_of_grids(grids.iter().filter_map(masked_selectors).flatten().collect());
        grids
    }
}

fn has_masked_editor(bound: &Bound) -> bool {
    let is_typing = bound.grid.layout().is_some_and(|layout| layout.typing_in().is_some());
    is_typing && in_sight(bound).map_or(true, |mask| mask.is_being_edited())
}

fn tooltips(bound: &Bound) -> Vec<Tooltip> {
    bound.geometry().map(|grid| grid.tooltips()).unwrap_or_default()
}

/// Whether it is not known to be about a cell in the clear.
fn may_be_masked(bound: &Bound, tooltip: &Tooltip) -> bool {
    !in_sight(bound).is_ok_and(|mask| mask.is_empty() || tooltip.cell.is_some_and(|at| !mask.covers(at)))
}

impl GridGuard for Registry {
    fn clear_page(&self) -> Result<()> {
        let grids = self.guarded();
        if grids.iter().any(has_masked_editor) {
            return Err(Code::Busy.error("The user is editing a masked cell. Try again when they are done."));
        }
        for bound in &grids {
            // The grid fills one in again whenever it shows it.
            for tooltip in tooltips(bound)
                .iter()
                .filter(|own| own.message.has_child_nodes() && may_be_masked(bound, own))
            {
                tooltip.message.set_text_content(None);
            }
        }
        Ok(())
    }

    fn close_masked_editors(&self) {
        let masked = self.guarded().into_iter().filter(has_masked_editor);
        masked
            .filter_map(|bound| bound.geometry().ok()?.open_editor().ok()?)
            .for_each(|editor| editor.cancel());
        self.clear_page().ok();
    }

    fn is_in_open_editor(&self, element: &Element) -> Option<bool> {
        let editors =
            self.list().grids.into_iter().filter_map(|bound| bound.geometry().ok()?.open_editor().ok()?);
        editors.map(|editor| editor.owns(element)).max()
    }

    fn hides_overlay(&self, element: &Element) -> bool {
        let is_its_tooltip =
            |bound| tooltips(bound).iter().any(|own| own.root == *element && may_be_masked(bound, own));
        self.guarded().iter().any(|bound| has_masked_editor(bound) || is_its_tooltip(bound))
    }

    fn check_point(&self, point: Point) -> Result<()> {
        let is_hit =
            |bound: &&Bound| hit(point).is_some_and(|hit| is_within(&hit.element, bound.grid.surface()));
        for bound in self.guarded().iter().filter(is_hit) {
            let own = Mapping::of(bound.grid.surface()).back(point);
            let is_masked = match bound.geometry() {
                Ok(_) => MaskedGrid::of(bound)?.areas(true)?.iter().any(|area| area.contains(own)),
                // Without the geometry, any point may be on a masked cell.
                Err(_) => !in_sight(bound)?.is_empty(),
            };
            if is_masked {
                return Err(refusal("The cell at that point"));
            }
        }
        Ok(())
    }

    fn check_keys(&self, target: &Element, chord: &Chord) -> Result<()> {
        if NAVIGATION_KEYS.iter().any(|key| chord.key.key.starts_with(key)) {
            return Ok(());
        }
        for bound in self.guarded() {
            let container =
                bound.geometry().map_or_else(|_| bound.grid.surface().clone(), |grid| grid.container());
            if is_within(target, &container) && in_sight(&bound)?.is_selected() {
                return Err(refusal("A selected cell"));
            }
        }
        Ok(())
    }

    fn is_own_timer(&self, callback: &Js, delay: f64) -> bool {
        self.libraries.iter().any(|library| library.is_own_timer(callback, delay))
    }
}
