//! Finds what floats above the page.

use serde::Serialize;
use web_sys::{Element, Node};

use crate::dom::geometry::{frames_around, rect_of, viewport};
use crate::dom::{self, Animation, ancestors, html, is_opaque, is_rendered, style};
use crate::mask::{GridGuard, regions};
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
    pub fn is_transient(self) -> bool {
        matches!(self, Self::Tooltip | Self::Toast | Self::Notification)
    }
}

#[derive(Clone)]
pub struct OpenOverlay {
    pub element: Element,
    pub kind: Kind,
}

/// The items of a dropdown that are drawn now. A virtual list draws only those near its scroll position.
pub fn options_of(overlay: &Element, profile: &Profile) -> Vec<Element> {
    let drawn = |selectors: &Selectors| -> Vec<Element> {
        selectors
            .within(overlay)
            .into_iter()
            .filter(|option| has_size(option) && is_rendered(option) && !regions::is_masked(option))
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

fn kind_in(profile: &Profile, element: &Element) -> Option<Kind> {
    by_kind(profile).into_iter().find(|(_, selectors)| selectors.matches(element)).map(|(kind, _)| kind)
}

/// The overlays that are open in these documents and shadow roots, topmost last.
pub fn open_in(roots: &[Node], profile: &Profile, grids: &dyn GridGuard) -> Vec<OpenOverlay> {
    let (candidates, aria) = (candidates(profile), Profile::aria());
    let mut open: Vec<OpenOverlay> = Vec::new();
    for element in roots.iter().flat_map(|root| candidates.within(root)) {
        if !is_rendered(&element) || !has_size(&element) || profile.ignore.closest(&element).is_some() {
            continue;
        }
        let is_open = |outer: &Element| open.iter().any(|overlay| overlay.element == *outer);
        let holder = ancestors(&element).find(|outer| is_open(outer) || is_out_of_flow(outer));
        if holder.as_ref().is_some_and(is_open) {
            continue;
        }
        // A library's overlay counts even while it is transparent: in a hidden tab it never gets to fade in.
        let kind = kind_in(profile, &element).or_else(|| {
            let holder = holder.filter(|_| !profile.form_error.matches(&element))?;
            kind_in(&aria, &element).filter(|kind| floats(&element, *kind, &holder) && is_on_screen(&element))
        });
        open.extend(kind.map(|kind| OpenOverlay { element, kind }));
    }
    open.retain(|overlay| !grids.hides_overlay(&overlay.element));
    open.sort_by_cached_key(|overlay| stacking(&overlay.element));
    open
}

/// Layout size, which an opening zoom does not change. Text for screen readers alone takes one pixel.
fn has_size(element: &Element) -> bool {
    html(element).offset_width() > 1 && html(element).offset_height() > 1
}

fn is_out_of_flow(element: &Element) -> bool {
    matches!(style(element, "position").as_str(), "fixed" | "absolute")
}

/// Tells a popup from a menu or a banner in a part of the layout that happens to be positioned, such as a sidebar.
fn floats(element: &Element, kind: Kind, holder: &Element) -> bool {
    let height = |element: &Element| f64::from(html(element).offset_height());
    kind == Kind::Modal
        || height(holder) <= height(element) + POPUP_TRIM_PX
        || style(holder, "pointer-events") == "none"
        || kind == Kind::Toast && height(holder) < viewport().height / 2.0
}

/// Pages also close things by fading them out, or by sliding them off the screen.
fn is_on_screen(element: &Element) -> bool {
    let is_animated = |element: Element| Animation::running_in(&element).next().is_some();
    is_opaque(element) && rect_of(element).intersection(viewport()).is_some()
        || ancestors(element).any(is_animated)
}

/// The z-indexes that lead to an element, outermost first. These compare as the browser stacks them.
fn stacking(element: &Element) -> Vec<i32> {
    let level = |element: Element| match dom::matches(&element, ":is(:modal, :popover-open)") {
        true => Some(i32::MAX),
        false => style(&element, "z-index").parse().ok(),
    };
    let in_frames = frames_around(element)
        .flat_map(|frame| std::iter::once(0).chain(ancestors(&frame).filter_map(level)));
    let mut levels: Vec<i32> = ancestors(element).filter_map(level).chain(in_frames).collect();
    levels.reverse();
    levels
}
