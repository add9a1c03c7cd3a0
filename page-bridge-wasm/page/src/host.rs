//! The browser that the hub runs, as a page in it sees it: a source of trusted input and pictures, and the
//! relay for frames of other origins, each of which has a bridge and a tab id of its own.

use std::rc::Rc;

use js_sys::WeakMap;
use vtable_tools::host::{Area, FrameQuestion, Service};
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::call::HubCall;
use crate::dom::frames::{label, names};
use crate::dom::geometry::{Mapping, Point, Rect, frames_around, hit, rect_of, viewport};
use crate::dom::tree::ancestors_across_frames;
use crate::dom::{content_document, describe, invoke, is_shown, wait};
use crate::input::focus;
use crate::js::Js;
use crate::labels::{list, quoted};
use crate::mask::regions;
use crate::recovery::persistent;
use crate::user_focus::OwnInput;

/// A frame in another process tells its parent of the focus a moment later.
const FOCUS_WITHIN_MS: f64 = 500.0;

thread_local!(static TABS_OF_FRAMES: WeakMap = persistent::weak_map("tabsOfFrames"));

/// Serves one call.
#[derive(Clone)]
pub struct Host(pub Rc<dyn HubCall>);

impl Host {
    pub async fn ask(&self, service: Service) -> Result<()> {
        let _own_input = OwnInput::new(&service);
        self.0.request(service, None).await
    }

    pub async fn ask_for(&self, element: &Element, service: Service) -> Result<()> {
        self.0.request(service, Some(element)).await
    }
}

/// The tab id of a frame of another origin.
pub fn tab_of(frame: &Element) -> Option<String> {
    let tab = TABS_OF_FRAMES.with(|tabs| tabs.get(frame)).as_string();
    tab.filter(|_| content_document(frame).is_none())
}

/// Tells the caller where to look for what these frames hold.
pub fn note_on_frames(frames: &[Element]) -> Option<String> {
    let entry = |frame: &Element| Some(format!("{} is tab {}", quoted(&label(frame)), tab_of(frame)?));
    let entries: Vec<_> = frames
        .iter()
        .filter(|frame| is_shown(frame) && !regions::is_masked(frame))
        .filter_map(entry)
        .collect();
    (!entries.is_empty())
        .then(|| format!("Frames of another origin have their own `tab`: {}.", list(entries.into_iter())))
}

/// Takes note that a frame is now this tab, and returns the names that it goes by, its label first.
pub fn register_frame(frame: &Element, tab: &JsValue) -> Vec<String> {
    TABS_OF_FRAMES.with(|tabs| tabs.set(frame, tab));
    [vec![label(frame)], names(frame)].concat()
}

pub async fn answer_about_frame(frame: &Element, question: FrameQuestion) -> Result<Area> {
    match question {
        FrameQuestion::Reach(point) => {
            reveal_point(frame, Rect::from(point).at(0.0, 0.0)).await.map(Area::from)
        }
        FrameQuestion::Locate(area) => locate(frame, area.into()).map(Area::from),
        FrameQuestion::HasFocus => has_focus(frame).await.map(|()| Area::default()),
    }
}

fn locate(frame: &Element, inner: Rect) -> Result<Rect> {
    let mut bounds =
        frames_around(frame).chain([frame.clone()]).map(|frame| rect_of(&frame)).chain([viewport()]);
    let visible = bounds.try_fold(Mapping::out_of_frame(frame).rect(inner), Rect::intersection);
    visible
        .ok_or_else(|| Code::Covered.error(format!("The frame {} is out of sight.", quoted(&label(frame)))))
}

async fn reveal_point(frame: &Element, inner: Point) -> Result<Point> {
    let outer = || Mapping::out_of_frame(frame).point(inner);
    let met = || hit(outer()).map(|hit| hit.element);
    if met().as_ref() != Some(frame) && is_shown(frame) {
        // The frame may be larger than what shows it, so it is the point that goes to the middle.
        for around in ancestors_across_frames(frame).skip(1) {
            let is_root =
                around.owner_document().and_then(|owner| owner.scrolling_element()).as_ref() == Some(&around);
            let window = frames_around(&around).next().map_or_else(viewport, |frame| rect_of(&frame));
            let (point, middle) = (outer(), if is_root { window } else { rect_of(&around) }.at(0.5, 0.5));
            let (left, top) = ((point.x - middle.x).into(), (point.y - middle.y).into());
            invoke(
                &around,
                "scrollBy",
                (Js::object([("left", left), ("top", top), ("behavior", "instant".into())]),),
            )?;
            if met().as_ref() == Some(frame) {
                break;
            }
        }
        // The browser aims input by what it has drawn.
        for _ in 0..3 {
            wait::next_frame().await;
        }
    }
    match met() {
        Some(met) if met == *frame => Ok(outer()),
        cover => Err(Code::Covered.error(format!(
            "The frame {} is covered there by {}. Nothing was pressed.",
            quoted(&label(frame)),
            cover.as_ref().map_or("the edge of the viewport".into(), describe)
        ))),
    }
}

async fn has_focus(frame: &Element) -> Result<()> {
    wait::until(FOCUS_WITHIN_MS, || focus::has_focus(frame).then_some(())).await.ok_or_else(|| {
        Code::Covered.error(format!(
            "The focus is outside the frame {}, so no key was pressed. Name an element in it.",
            quoted(&label(frame))
        ))
    })
}
