//! Places in the top viewport, in CSS pixels, whatever frames, zoom and scale lie between.

use serde::{Serialize, Serializer};
use vtable_tools::host::Area;

use super::window_of;
use crate::dom::is_badge;
use crate::js::Js;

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
    pub fn of(element: &Js) -> Self {
        Self::within_document(element).through_frames_around(element)
    }

    /// From a frame's viewport to the top one.
    pub fn out_of_frame(frame: &Js) -> Self {
        Self::of_content(frame).through_frames_around(frame)
    }

    fn through_frames_around(self, element: &Js) -> Self {
        let frames = frames_around(element).map(|frame| Self::of_content(&frame));
        frames.fold(self, |inner, outer| Self {
            origin: outer.point(inner.origin),
            scale: Point { x: inner.scale.x * outer.scale.x, y: inner.scale.y * outer.scale.y },
        })
    }

    fn within_document(element: &Js) -> Self {
        let shown = client_rect(element);
        // offsetWidth is rounded, so a difference of under a pixel is no scale.
        let scale = |shown: f64, own: Js| {
            own.number().filter(|own| *own > 0.0 && (shown - own).abs() >= 1.0).map_or(1.0, |own| shown / own)
        };
        let scale = Point {
            x: scale(shown.width, element.get("offsetWidth")),
            y: scale(shown.height, element.get("offsetHeight")),
        };
        Self { origin: Point { x: shown.x, y: shown.y }, scale }
    }

    /// From a frame's viewport to that of the document it is in.
    fn of_content(frame: &Js) -> Self {
        let (own, style) = (
            Self::within_document(frame),
            window_of(frame).call("getComputedStyle", (frame,)).unwrap_or_default(),
        );
        let inset = |border, padding| {
            frame.get(border).number().unwrap_or(0.0)
                + style.get(padding).text().trim_end_matches("px").parse().unwrap_or(0.0)
        };
        Self {
            origin: own
                .point(Point { x: inset("clientLeft", "paddingLeft"), y: inset("clientTop", "paddingTop") }),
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
pub fn frames_around(node: &Js) -> impl Iterator<Item = Js> + use<> {
    let frame_of = |node: &Js| {
        Some(window_of(node)).filter(|window| *window != Js::global())?.get("frameElement").present()
    };
    std::iter::successors(frame_of(node), frame_of)
}

fn client_rect(element: &Js) -> Rect {
    let rect = element.call("getBoundingClientRect", ()).unwrap_or_default();
    let side = |name| rect.get(name).number().unwrap_or(0.0);
    Rect { x: side("left"), y: side("top"), width: side("width"), height: side("height") }
}

pub fn rect_of(element: &Js) -> Rect {
    frames_around(element).fold(client_rect(element), |rect, frame| Mapping::of_content(&frame).rect(rect))
}

pub fn viewport() -> Rect {
    let side = |path| Js::global().get(path).number().unwrap_or(0.0);
    Rect { x: 0.0, y: 0.0, width: side("innerWidth"), height: side("innerHeight") }
}

/// What a pointer would meet at a point.
#[derive(Clone)]
pub struct Hit {
    pub element: Js,
    /// The point in the element's own frame.
    pub client: Point,
}

/// Goes into same-origin frames and open shadow roots, and through the badge.
pub fn hit(point: Point) -> Option<Hit> {
    let top_element =
        |root: &Js, at: Point| match root.call("elementFromPoint", (at.x, at.y)).ok()?.present()? {
            top if is_badge(&top) => {
                root.call("elementsFromPoint", (at.x, at.y)).ok()?.items().find(|under| !is_badge(under))
            }
            top => Some(top),
        };
    let mut hit = Hit { element: top_element(&Js::global().get("document"), point)?, client: point };
    loop {
        let (root, client) = match hit.element.get("contentDocument").present() {
            Some(document) => (document, Mapping::of_content(&hit.element).back(hit.client)),
            None => (hit.element.get("shadowRoot"), hit.client),
        };
        match top_element(&root, client).filter(|inner| *inner != hit.element) {
            Some(element) => hit = Hit { element, client },
            None => return Some(hit),
        }
    }
}
