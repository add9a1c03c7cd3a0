//! Finds what floats above the page.

use serde::Serialize;

use super::roots::{is_opaque, is_rendered};
use crate::dom::geometry::{frames_around, rect_of, viewport};
use crate::dom::{self, ancestors};
use crate::js::Js;
use crate::mask::GridGuard;
use crate::profile::{Profile, Selectors};

/// What a popup may hold besides its list, such as a search box.
const POPUP_TRIM_PX: f64 = 120.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Modal,
    Drawer,
    Dropdown,
    Popover,
    Tooltip,
    Toast,
    Notification,
    /// This and the next two are the browser's own dialogs, which have no element.
    Alert,
    Confirm,
    Prompt,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Modal => "modal",
            Self::Drawer => "drawer",
            Self::Dropdown => "dropdown",
            Self::Popover => "popover",
            Self::Tooltip => "tooltip",
            Self::Toast => "toast",
            Self::Notification => "notification",
            Self::Alert => "alert",
            Self::Confirm => "confirm",
            Self::Prompt => "prompt",
        }
    }

    /// Whether it only tells the user something, and goes away by itself.
    pub fn is_passing(self) -> bool {
        matches!(self, Self::Tooltip | Self::Toast | Self::Notification)
    }
}

#[derive(Clone)]
pub struct OpenOverlay {
    pub element: Js,
    pub kind: Kind,
}

/// The items of a dropdown that are drawn now. A virtual list draws only those near its scroll position.
pub fn options_of(overlay: &Js, profile: &Profile) -> Vec<Js> {
    let drawn = |selectors: &Selectors| -> Vec<Js> {
        selectors
            .within(overlay)
            .into_iter()
            .filter(|option| has_size(option) && is_rendered(option))
            .collect()
    };
    // Ant Design gives the option role to stand-ins for screen readers, which hold values and take no clicks.
    Some(drawn(&profile.option))
        .filter(|own| !own.is_empty())
        .unwrap_or_else(|| drawn(&Profile::aria().option))
}

/// Matches whatever may be an overlay, open or not.
pub fn candidates(profile: &Profile) -> Selectors {
    let aria = Profile::aria();
    Selectors::union(by_kind(profile).into_iter().chain(by_kind(&aria)).map(|(_, selectors)| selectors))
}

/// The first match decides.
fn by_kind(profile: &Profile) -> [(Kind, &Selectors); 7] {
    [
        (Kind::Drawer, &profile.drawer),
        (Kind::Modal, &profile.modal),
        (Kind::Dropdown, &profile.dropdown),
        (Kind::Notification, &profile.notification),
        (Kind::Toast, &profile.toast),
        (Kind::Popover, &profile.popover),
        (Kind::Tooltip, &profile.tooltip),
    ]
}

fn kind_in(profile: &Profile, element: &Js) -> Option<Kind> {
    by_kind(profile).into_iter().find(|(_, selectors)| selectors.matches(element)).map(|(kind, _)| kind)
}

/// The overlays that are open in these documents and shadow roots, topmost last.
pub fn open_in(roots: &[Js], profile: &Profile, grids: &dyn GridGuard) -> Vec<OpenOverlay> {
    let (candidates, aria) = (candidates(profile), Profile::aria());
    let mut open: Vec<OpenOverlay> = Vec::new();
    for element in roots.iter().flat_map(|root| candidates.within(root)) {
        if !is_rendered(&element) || !has_size(&element) || profile.ignore.closest(&element).is_some() {
            continue;
        }
        let is_open = |outer: &Js| open.iter().any(|overlay| overlay.element == *outer);
        let holder = ancestors(&element).find(|outer| is_open(outer) || is_out_of_flow(outer));
        if holder.as_ref().is_some_and(is_open) {
            continue;
        }
        // A library's overlay counts even while it is transparent: in a hidden tab it never gets to fade in.
        let kind = kind_in(profile, &element).or_else(|| {
            let holder = holder.filter(|_| !profile.form_error.matches(&element))?;
            kind_in(&aria, &element).filter(|kind| floats(&element, *kind, &holder) && is_in_sight(&element))
        });
        open.extend(kind.map(|kind| OpenOverlay { element, kind }));
    }
    open.retain(|overlay| !grids.hides_overlay(&overlay.element));
    open.sort_by_cached_key(|overlay| stacking(&overlay.element));
    open
}

/// Layout size, which an opening zoom does not change. Text for screen readers alone takes one pixel.
fn has_size(element: &Js) -> bool {
    ["offsetWidth", "offsetHeight"]
        .into_iter()
        .all(|side| element.get(side).number().is_some_and(|px| px > 1.0))
}

pub fn style(element: &Js, property: &'static str) -> String {
    dom::tree::style(element).get(property).text()
}

fn is_out_of_flow(element: &Js) -> bool {
    matches!(style(element, "position").as_str(), "fixed" | "absolute")
}

/// Tells a popup from a menu or a banner in a part of the layout that happens to be positioned, such as a sidebar.
fn floats(element: &Js, kind: Kind, holder: &Js) -> bool {
    let height = |element: &Js| element.get("offsetHeight").number().unwrap_or(0.0);
    kind == Kind::Modal
        || height(holder) <= height(element) + POPUP_TRIM_PX
        || style(holder, "pointerEvents") == "none"
        || kind == Kind::Toast && height(holder) < viewport().height / 2.0
}

/// Pages also close things by fading them out, or by sliding them off the screen.
fn is_in_sight(element: &Js) -> bool {
    let is_animated = |element: Js| {
        let animations = element.call("getAnimations", ()).unwrap_or_default();
        animations.items().any(|animation| animation.get("playState").text() == "running")
    };
    is_opaque(element) && rect_of(element).intersection(viewport()).is_some()
        || ancestors(element).any(is_animated)
}

/// The z-indexes that lead to an element, outermost first. These compare as the browser stacks them.
fn stacking(element: &Js) -> Vec<i32> {
    let level = |element: Js| match dom::matches(&element, ":is(:modal, :popover-open)") {
        true => Some(i32::MAX),
        false => style(&element, "zIndex").parse().ok(),
    };
    let in_frames = frames_around(element)
        .flat_map(|frame| std::iter::once(0).chain(ancestors(&frame).filter_map(level)));
    let mut levels: Vec<i32> = ancestors(element).filter_map(level).chain(in_frames).collect();
    levels.reverse();
    levels
}
