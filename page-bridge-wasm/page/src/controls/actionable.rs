//! Finds the point at which a pointer would meet an element, once there is one.

use vtable_tools::{Code, Error, Result};
use web_sys::Element;

use crate::clock::keep_alive;
use crate::dom::geometry::{Point, Rect, frames_around, hit, rect_of, viewport};
use crate::dom::tree::{self, ancestors_across_frames, is_within};
use crate::dom::{Animation, ancestors, control_of, describe, invoke, is_shown, labels_of, matches, wait};
use crate::js::{self, Js};
use crate::mask::regions;

/// Longer than a frame, so that whatever moves has moved.
const POLL_MS: f64 = 20.0;
/// Fractions of the way across and down, best first.
const CANDIDATE_POINTS: [(f64, f64); 7] =
    [(0.5, 0.5), (0.25, 0.5), (0.75, 0.5), (0.5, 0.2), (0.5, 0.8), (0.05, 0.5), (0.95, 0.5)];
const INNER_CONTROL: &str = "a[href], button, input, select, textarea, [role=button], [class*=-close], \
                             [class*=__close], [class*=-remove], [class*=-clear], [class*=__clear]";

pub struct Actionable {
    pub element: Element,
    pub point: Point,
}

pub fn is_disabled(element: &Element) -> bool {
    // VTable's menus say so only by a class.
    matches(element, ".vtable__menu-element__item-disabled")
        || ancestors(element).any(|around| matches(&around, ":disabled:not(fieldset), [aria-disabled=true]"))
}

/// What shows an element on the screen. Libraries hide the real checkbox and draw their own in its label.
pub fn visible_part(element: &Element) -> Element {
    let is_drawn = is_shown(element) && rect_of(element).width > 1.0;
    if is_drawn || !matches(element, "input:is([type=checkbox], [type=radio], [type=file])") {
        return element.clone();
    }
    let drawn_switch = || element.parent_element().filter(|_| matches(element, "[role=switch]"));
    let label = labels_of(element).find(|label| is_within(element, label) && is_shown(label));
    label
        .or_else(drawn_switch)
        .or_else(|| labels_of(element).find(is_shown))
        .unwrap_or_else(|| element.clone())
}

/// Waits until what `find` gives is there, shown, still and not covered, and scrolls it into view. `find` is asked
/// afresh each time, because frameworks replace elements. Only its `not_found` and `not_editable` are waited out.
pub async fn wait_until_actionable(
    timeout_ms: f64,
    mut find: impl FnMut() -> Result<Element>,
) -> Result<Actionable> {
    let end = js::now() + timeout_ms;
    let (mut last, mut is_overdue) = (None, false);
    loop {
        let found = find().and_then(|element| Ok((scroll_to_point(&visible_part(&element))?, element)));
        let obstacle = match found {
            Ok((point, element)) => {
                let is_still = last.replace((element.clone(), point)) == Some((element.clone(), point));
                if is_still && !is_in_motion(&element) {
                    return Ok(Actionable { element, point });
                }
                // It takes two checks to see that it is still, whatever the timeout.
                is_overdue.then(|| Code::Timeout.error(format!("{} keeps moving.", describe(&element))))
            }
            Err(error) if matches!(error.code, Code::NotFound | Code::NotEditable | Code::Covered) => {
                last = None;
                Some(error).filter(|_| keep_alive() >= end)
            }
            Err(error) => return Err(error),
        };
        if let Some(error) = obstacle {
            return Err(with_hidden_tab_hint(error));
        }
        is_overdue = keep_alive() >= end;
        wait::pause(POLL_MS).await;
    }
}

pub fn with_hidden_tab_hint(error: Error) -> Error {
    if !wait::is_hidden() {
        return error;
    }
    error.code.error(format!(
        "{} The tab is in the background, where dialogs and dropdowns may not finish opening or closing; ask the \
         user to bring it to the front.",
        error.message
    ))
}

/// An animation that is about to start has not moved anything yet. In a hidden tab it never will.
fn is_in_motion(element: &Element) -> bool {
    let moves = |animation: Animation| {
        animation.end_time().is_some_and(f64::is_finite) && animation.changes_transform()
    };
    !wait::is_hidden()
        && ancestors_across_frames(element).any(|around| Animation::running_in(&around).any(moves))
}

fn scroll_to_point(element: &Element) -> Result<Point> {
    if !is_shown(element) {
        return Err(Code::NotFound.error(format!("{} is hidden.", describe(element))));
    }
    // The middle also gets it out from under a sticky header.
    ["nearest", "center"].into_iter().fold(visible_point(element), |found, place| {
        found.or_else(|_| {
            let how = [("block", place.into()), ("inline", place.into()), ("behavior", "instant".into())];
            invoke(element, "scrollIntoView", (Js::object(how),))?;
            visible_point(element)
        })
    })
}

/// A point on the element as the page is scrolled now.
pub fn visible_point(element: &Element) -> Result<Point> {
    let bounds = frames_around(element).map(|frame| rect_of(&frame)).chain([viewport()]);
    let visible = bounds.into_iter().try_fold(rect_of(element), Rect::intersection);
    let points =
        visible.into_iter().flat_map(|rect| CANDIDATE_POINTS.map(|(across, down)| rect.at(across, down)));
    let (mut cover, mut on_inner_control) = (None, None);
    for (point, met) in points.filter_map(|point| Some((point, hit(point)?.element))) {
        let is_label = |label: Element| control_of(&label).as_ref() == Some(element);
        let is_own = is_within(&met, element) || tree::closest(&met, "label").is_some_and(is_label);
        if !is_own || regions::is_masked(&met) {
            cover.get_or_insert(met);
        } else if ancestors(&met)
            .take_while(|inner| inner != element)
            .any(|inner| matches(&inner, INNER_CONTROL))
        {
            on_inner_control.get_or_insert(point);
        } else {
            return Ok(point);
        }
    }
    on_inner_control.ok_or_else(|| {
        Code::Covered.error(match cover {
            Some(cover) if is_within(element, &cover) => {
                format!("{} is clipped, or takes no pointer events.", describe(element))
            }
            Some(cover) => format!("{} is covered by {}.", describe(element), describe(&cover)),
            None => format!("{} can't be scrolled into the viewport.", describe(element)),
        })
    })
}
