//! Places in the top viewport, in CSS pixels, whatever frames, zoom and scale lie between.

use serde::{Serialize, Serializer};
use vtable_tools::host::Area;
use wasm_bindgen::JsValue;
use web_sys::{Element, Node};

use super::{
    as_element, client_rect, content_document, document, html, invoke, is_badge, shadow_root, style, window,
    window_of,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Point {
    #[serde(serialize_with = "tenths")]
    pub x: f64,
    #[serde(serialize_with = "tenths")]
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rect {
    #[serde(serialize_with = "tenths")]
    pub x: f64,
    #[serde(serialize_with = "tenths")]
    pub y: f64,
    #[serde(serialize_with = "tenths")]
    pub width: f64,
    #[serde(serialize_with = "tenths")]
    pub height: f64,
}

fn tenths<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    bridge_engine::value::Value::Number((number * 10.0).round() / 10.0).serialize(serializer)
}

impl From<Point> for Area {
    fn from(Point { x, y }: Point) -> Self {
        Self { x, y, ..Self::default() }
    }
}

impl From<Rect> for Area {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { x, y, width, height }
    }
}

impl From<Area> for Rect {
    fn from(Area { x, y, width, height }: Area) -> Self {
        Self { x, y, width, height }
    }
}

impl Point {
    pub fn distance_to(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }
}

impl Rect {
    pub fn between(left: f64, top: f64, right: f64, bottom: f64) -> Self {
        Self { x: left, y: top, width: right - left, height: bottom - top }
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    /// The point that lies these fractions of the way across and down.
    pub fn at(self, across: f64, down: f64) -> Point {
        Point { x: self.x + self.width * across, y: self.y + self.height * down }
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let both = Self::between(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        );
        (both.width > 0.0 && both.height > 0.0).then_some(both)
    }
}

/// From an element's own pixels to those of something around it. Rotation is not followed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    origin: Point,
    scale: Point,
}

impl Mapping {
    /// From the element's border box to the top viewport.
    pub fn of(element: &Element) -> Self {
        Self::within_document(element).through_frames_around(element)
    }

    /// From a frame's viewport to the top one.
    pub fn out_of_frame(frame: &Element) -> Self {
        Self::of_content(frame).through_frames_around(frame)
    }

    fn through_frames_around(self, element: &Element) -> Self {
        let frames = frames_around(element).map(|frame| Self::of_content(&frame));
        frames.fold(self, |inner, outer| Self {
            origin: outer.point(inner.origin),
            scale: Point { x: inner.scale.x * outer.scale.x, y: inner.scale.y * outer.scale.y },
        })
    }

    fn within_document(element: &Element) -> Self {
        let shown = local_rect(element);
        // offsetWidth is rounded, so a difference of under a pixel is no scale.
        let scale = |shown: f64, own: i32| {
            Some(f64::from(own))
                .filter(|own| *own > 0.0 && (shown - own).abs() >= 1.0)
                .map_or(1.0, |own| shown / own)
        };
        let scale = Point {
            x: scale(shown.width, html(element).offset_width()),
            y: scale(shown.height, html(element).offset_height()),
        };
        Self { origin: Point { x: shown.x, y: shown.y }, scale }
    }

    /// From a frame's viewport to that of the document it is in.
    fn of_content(frame: &Element) -> Self {
        let own = Self::within_document(frame);
        let inset = |border: i32, padding| {
            f64::from(border) + style(frame, padding).trim_end_matches("px").parse().unwrap_or(0.0)
        };
        Self {
            origin: own.point(Point {
                x: inset(frame.client_left(), "padding-left"),
                y: inset(frame.client_top(), "padding-top"),
            }),
            ..own
        }
    }

    pub fn point(self, own: Point) -> Point {
        Point { x: self.origin.x + own.x * self.scale.x, y: self.origin.y + own.y * self.scale.y }
    }

    pub fn rect(self, own: Rect) -> Rect {
        let Point { x, y } = self.point(own.at(0.0, 0.0));
        Rect { x, y, width: own.width * self.scale.x, height: own.height * self.scale.y }
    }

    pub fn back(self, outer: Point) -> Point {
        Point { x: (outer.x - self.origin.x) / self.scale.x, y: (outer.y - self.origin.y) / self.scale.y }
    }
}

/// The frame elements that a node is inside, innermost first, up to the bridge's own window.
pub fn frames_around(node: &Node) -> impl Iterator<Item = Element> + use<> {
    let frame_of = |node: &Node| window_of(node).filter(|own| *own != window())?.frame_element().ok()?;
    std::iter::successors(frame_of(node), move |frame| frame_of(frame))
}

/// In the viewport of the element's own frame.
fn local_rect(element: &Element) -> Rect {
    client_rect(element).map_or_else(Rect::default, |rect| Rect {
        x: rect.left(),
        y: rect.top(),
        width: rect.width(),
        height: rect.height(),
    })
}

pub fn rect_of(element: &Element) -> Rect {
    frames_around(element).fold(local_rect(element), |rect, frame| Mapping::of_content(&frame).rect(rect))
}

pub fn viewport() -> Rect {
    let side =
        |length: Result<JsValue, JsValue>| length.ok().and_then(|length| length.as_f64()).unwrap_or(0.0);
    Rect { x: 0.0, y: 0.0, width: side(window().inner_width()), height: side(window().inner_height()) }
}

/// What a pointer would meet at a point.
#[derive(Clone)]
pub struct Hit {
    pub element: Element,
    /// The point in the element's own frame.
    pub client: Point,
}

/// Goes into same-origin frames and open shadow roots, and through the badge.
pub fn hit(point: Point) -> Option<Hit> {
    let mut hit = Hit { element: top_element(&document(), point)?, client: point };
    loop {
        let (root, client) = match content_document(&hit.element) {
            Some(document) => {
                (Some(Node::from(document)), Mapping::of_content(&hit.element).back(hit.client))
            }
            None => (shadow_root(&hit.element).map(Node::from), hit.client),
        };
        match root.and_then(|root| top_element(&root, client)).filter(|inner| *inner != hit.element) {
            Some(element) => hit = Hit { element, client },
            None => return Some(hit),
        }
    }
}

/// The browser throws for a point that is not finite.
fn top_element(root: &Node, at: Point) -> Option<Element> {
    let top = as_element(invoke(root, "elementFromPoint", (at.x, at.y)).ok()?)?;
    if !is_badge(&top) {
        return Some(top);
    }
    let all = invoke(root, "elementsFromPoint", (at.x, at.y)).ok()?;
    all.items().filter_map(as_element).find(|under| !is_badge(under))
}
