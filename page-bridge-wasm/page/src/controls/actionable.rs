//! Finds the point at which a pointer would meet an element, once there is one.

use vtable_tools::{Code, Error, Result};

use crate::clock::keep_alive;
use crate::dom::geometry::{Point, Rect, frames_around, hit, rect_of, viewport};
use crate::dom::tree::{self, ancestors_across_frames, is_shown, is_within};
use crate::dom::{ancestors, describe, matches, wait};
use crate::js::{self, Js};

/// Longer than a frame, so that whatever moves has moved.
const LOOK_EVERY_MS: f64 = 20.0;
/// Fractions of the way across and down, best first.
const SPOTS: [(f64, f64); 7] =
    [(0.5, 0.5), (0.25, 0.5), (0.75, 0.5), (0.5, 0.2), (0.5, 0.8), (0.05, 0.5), (0.95, 0.5)];
const INNER_CONTROL: &str = "a[href], button, input, select, textarea, [role=button], [class*=-close], \
                             [class*=__close], [class*=-remove], [class*=-clear], [class*=__clear]";

pub struct Actionable {
    pub element: Js,
    pub point: Point,
}

pub fn is_disabled(element: &Js) -> bool {
    ancestors(element).any(|around| matches(&around, ":disabled:not(fieldset), [aria-disabled=true]"))
}

/// What stands for an element on the screen. Libraries hide the real checkbox and draw their own in its label.
pub fn surface(element: &Js) -> Js {
    let is_drawn = is_shown(element) && rect_of(element).width > 1.0;
    if is_drawn || !matches(element, "input:is([type=checkbox], [type=radio], [type=file])") {
        return element.clone();
    }
    let drawn_switch =
        || element.get("parentElement").present().filter(|_| matches(element, "[role=switch]"));
    let label = element.get("labels").items().find(|label| is_within(element, label) && is_shown(label));
    label
        .or_else(drawn_switch)
        .or_else(|| element.get("labels").items().find(is_shown))
        .unwrap_or_else(|| element.clone())
}

/// Waits until what `find` gives is there, shown, still and not covered, and scrolls it into sight. `find` is asked
/// afresh each time, because frameworks replace elements. Only its `not_found` and `not_editable` are waited out.
pub async fn wait_until_actionable(
    timeout_ms: f64,
    mut find: impl FnMut() -> Result<Js>,
) -> Result<Actionable> {
    let end = js::now() + timeout_ms;
    let (mut last, mut is_overdue) = (None, false);
    loop {
        let found = find().and_then(|element| Ok((spot(&surface(&element))?, element)));
        let obstacle = match found {
            Ok((point, element)) => {
                let is_still = last.replace((element.clone(), point)) == Some((element.clone(), point));
                if is_still && !is_in_motion(&element) {
                    return Ok(Actionable { element, point });
                }
                // Stillness takes two looks, whatever the timeout.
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
        wait::pause(LOOK_EVERY_MS).await;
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
fn is_in_motion(element: &Js) -> bool {
    let moves = |animation: Js| {
        let effect = animation.get("effect");
        let timing = effect.call("getComputedTiming", ()).unwrap_or_default();
        animation.get("playState").text() == "running"
            && timing.get("endTime").number().is_some_and(f64::is_finite)
            && effect.call("getKeyframes", ()).unwrap_or_default().items().any(|frame| frame.has("transform"))
    };
    !wait::is_hidden()
        && ancestors_across_frames(element)
            .any(|around| around.call("getAnimations", ()).unwrap_or_default().items().any(moves))
}

fn spot(element: &Js) -> Result<Point> {
    if !is_shown(element) {
        return Err(Code::NotFound.error(format!("{} is hidden.", describe(element))));
    }
    // The middle also gets it out from under a sticky header.
    ["nearest", "center"].into_iter().fold(spot_in_sight(element), |found, place| {
        found.or_else(|_| {
            let how = [("block", place.into()), ("inline", place.into()), ("behavior", "instant".into())];
            element.call("scrollIntoView", (Js::object(how),))?;
            spot_in_sight(element)
        })
    })
}

/// A point on the element as the page is scrolled now.
pub fn spot_in_sight(element: &Js) -> Result<Point> {
    let bounds = frames_around(element).map(|frame| rect_of(&frame)).chain([viewport()]);
    let in_sight = bounds.into_iter().try_fold(rect_of(element), Rect::intersection);
    let points = in_sight.into_iter().flat_map(|rect| SPOTS.map(|(across, down)| rect.at(across, down)));
    let (mut cover, mut on_inner_control) = (None, None);
    for (point, met) in points.filter_map(|point| Some((point, hit(point)?.element))) {
        let is_label = |label: Js| label.get("control") == *element;
        if !is_within(&met, element) && !tree::closest(&met, "label").is_some_and(is_label) {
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
