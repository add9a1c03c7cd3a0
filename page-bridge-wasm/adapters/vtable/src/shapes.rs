//! The shapes that VTable draws a cell with, and those among them that can be pressed.

use bridge_engine::grid::{Cell, Handle};
use bridge_grid::{Cue, Part, PartKind};
use bridge_page::dom::geometry::{Point, Rect};
use bridge_page::js::Js;
use bridge_records::js_of;

use crate::{VTable, as_list, cell_args};

/// A cell with a chart in it has thousands.
const MAX_SHAPES: usize = 300;

pub fn rect_from(bounds: &Js) -> Option<Rect> {
    let side = |name| bounds.get(name).number();
    Some(Rect::between(side("x1")?, side("y1")?, side("x2")?, side("y2")?))
        .filter(|rect| rect.width > 0.0 && rect.height > 0.0)
}

pub fn children(shape: &Js) -> impl Iterator<Item = Js> + use<> {
    std::iter::successors(shape.get("firstChild").present(), |child| child.get("_next").present())
        .take(MAX_SHAPES)
        .filter(|child| child.get("attribute.visible") != Js::of(false))
}

/// The shape and all below it, in drawing order.
pub fn shapes(root: &Js) -> Vec<Js> {
    let (mut all, mut pending) = (Vec::new(), vec![root.clone()]);
    while let Some(shape) = pending.pop().filter(|_| all.len() < MAX_SHAPES) {
        pending.extend(children(&shape).collect::<Vec<_>>().into_iter().rev());
        all.push(shape);
    }
    all
}

pub fn own_text(shape: &Js) -> Option<String> {
    let lines = match shape.get("type").text().as_str() {
        "text" => as_list(shape.get("attribute.text")),
        "richtext" => {
            shape.get("attribute.textConfig").items().filter_map(|part| part.get("text").present()).collect()
        }
        _ => return None,
    };
    Some(lines.items().map(|line| line.text()).collect::<Vec<_>>().join(" ").trim().to_owned())
        .filter(|text| !text.is_empty())
}

pub fn text_in(shape: &Js) -> String {
    shapes(shape).iter().filter_map(own_text).collect::<Vec<_>>().join(" ")
}

fn has_pointer(shape: &Js) -> bool {
    shape.get("attribute.cursor").string().as_deref() == Some("pointer")
}

/// Whether it, or a group of the cell's that holds it, has the cursor of a disabled control.
fn is_forbidden(shape: &Js) -> bool {
    within_cell(shape).any(|own| own.get("attribute.cursor").string().as_deref() == Some("not-allowed"))
}

/// Whether the app has given it, or a group of the cell's that holds it, a listener for a press.
pub fn hears_presses(shape: &Js) -> bool {
    const PRESSES: [&str; 8] =
        ["click", "dblclick", "pointertap", "tap", "pointerdown", "pointerup", "mousedown", "mouseup"];
    within_cell(shape).any(|own| PRESSES.iter().any(|name| own.get("_events").get(name).is_truthy()))
}

/// The shape and those that it lies in, below its cell.
fn within_cell(shape: &Js) -> impl Iterator<Item = Js> + use<> {
    let around = std::iter::successors(Some(shape.clone()), |shape| shape.get("parent").present());
    around.take(MAX_SHAPES).take_while(|own| own.get("role").text() != "cell")
}

/// The kind of a shape that is pressed as a whole, and why it can be.
fn classify(shape: &Js, is_custom: bool, is_link: bool) -> Option<(PartKind, Option<Cue>)> {
    let pointer = has_pointer(shape).then_some(Cue::PointerCursor);
    if shape.get("role").text().starts_with("icon") {
        let function = shape.get("attribute.funcType").string();
        let kind = match function.as_deref() {
            Some("sort") => PartKind::Sort,
            Some("dropDown") => PartKind::Menu,
            Some("expand" | "collapse") => PartKind::Expand,
            _ => PartKind::Icon,
        };
        return Some((kind, function.map(|_| Cue::IconFunction).or(pointer)));
    }
    let controls = [PartKind::Checkbox, PartKind::Radio, PartKind::Switch, PartKind::Button];
    if let Some(kind) = controls.into_iter().find(|kind| shape.get("name").text() == kind.name()) {
        return Some((kind, Some(Cue::Control)));
    }
    if is_link && own_text(shape).is_some() {
        return Some((PartKind::Link, Some(Cue::Control)));
    }
    // A row of buttons may itself have a pointer cursor; the buttons are the targets.
    let is_innermost = || !shapes(shape).iter().skip(1).any(has_pointer);
    let is_target = if pointer.is_some() {
        is_innermost()
    } else {
        own_text(shape).is_some() || shape.get("type").text() == "image"
    };
    (is_custom && is_target).then_some((PartKind::Custom, pointer))
}

impl VTable {
    /// The cell's shapes, once VTable has made them.
    pub fn drawn_cell(&self, at: Cell) -> Option<Js> {
        let cell = self.table.get("scenegraph").call("getCell", cell_args(at)).ok()?;
        (cell.get("role").text() == "cell" && !cell.get("needUpdate").is_truthy()).then_some(cell)
    }

    /// The shape that VTable would find under a pointer, and those that it lies in.
    pub fn shapes_at(&self, point: Point) -> impl Iterator<Item = Js> + use<> {
        let origin = self.origin();
        let picked = self
            .table
            .get("scenegraph.stage")
            .call("pick", (point.x - origin.x, point.y - origin.y))
            .unwrap_or_default();
        std::iter::successors(picked.get("graphic").or_else(|| picked.get("group")).present(), |shape| {
            shape.get("parent").present()
        })
    }

    pub fn parts_in(&self, at: Cell) -> Vec<Part> {
        let Some(cell) = self.drawn_cell(at) else { return Vec::new() };
        let is_link = self.table.call("getCellType", cell_args(at)).is_ok_and(|kind| kind.text() == "link");
        let (mut parts, mut pending) = (Vec::new(), vec![(cell.clone(), false)]);
        for _ in 0..MAX_SHAPES {
            let Some((shape, is_custom)) = pending.pop() else { break };
            let is_custom = is_custom || shape.get("name").text() == "custom-container";
            let Some((kind, cue)) = classify(&shape, is_custom, is_link).filter(|_| shape != cell) else {
                pending.extend(
                    children(&shape).collect::<Vec<_>>().into_iter().rev().map(|child| (child, is_custom)),
                );
                continue;
            };
            let named = || {
                ["tooltip.title", "name", "attribute.id"]
                    .iter()
                    .find_map(|path| shape.get(path).string())
                    .unwrap_or_default()
            };
            let label = match text_in(&shape) {
                text if text.is_empty() && matches!(kind, PartKind::Icon | PartKind::Custom) => named(),
                text => text,
            };
            // A control's label is drawn with it but can't be pressed.
            let pressed = children(&shape)
                .next()
                .filter(|_| matches!(kind, PartKind::Checkbox | PartKind::Radio | PartKind::Switch));
            let disabled =
                shape.get("attribute.disabled").or_else(|| shape.get("attribute.disable")).is_truthy()
                    || is_forbidden(&shape);
            let area = rect_from(&pressed.unwrap_or_else(|| shape.clone()).get("globalAABBBounds"));
            parts.extend(area.map(|area| Part {
                kind,
                label,
                cue,
                disabled,
                area: self.on_canvas(area),
                shape: Handle::new(shape),
            }));
        }
        parts
    }

    /// Whether a press here would land on the part, and not on a shape drawn over it.
    pub fn press_lands_on(&self, part: &Part, point: Point) -> bool {
        let own = js_of(&part.shape);
        let around = std::iter::successors(Some(own.clone()), |shape| shape.get("parent").present());
        let hit: Vec<_> = self.shapes_at(point).collect();
        // An icon that shows only under the pointer can't be found until then.
        if own.get("attribute.opacity") == Js::of(0) && own.get("role").text().starts_with("icon") {
            return !hit.iter().any(|shape| *shape != own && shape.get("role").text().starts_with("icon"));
        }
        // A shape that takes no presses leaves them to what holds it.
        hit.contains(&own)
            || (matches!(part.kind, PartKind::Custom | PartKind::Link)
                && around.take(MAX_SHAPES).any(|shape| hit.first() == Some(&shape)))
    }
}
