//! What is drawn in a cell: the things in it that can be pressed, its text and its style.

use bridge_engine::value::Value;
use bridge_page::dom::geometry::{Point, Rect};
use bridge_page::js::Js;
use serde::Serialize;

use super::canvas::rect_from;
use super::{Cell, Grid, value_of};

/// A cell with a chart in it has thousands.
const MAX_SHAPES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MarkKind {
    Sort,
    Menu,
    Expand,
    Checkbox,
    Radio,
    Switch,
    Button,
    Link,
    Icon,
    /// A shape of the app's own layout.
    Custom,
}

impl MarkKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sort => "sort",
            Self::Menu => "menu",
            Self::Expand => "expand",
            Self::Checkbox => "checkbox",
            Self::Radio => "radio",
            Self::Switch => "switch",
            Self::Button => "button",
            Self::Link => "link",
            Self::Icon => "icon",
            Self::Custom => "custom",
        }
    }
}

/// Something in a cell that a person might press.
#[derive(Clone)]
pub struct Mark {
    pub kind: MarkKind,
    pub label: String,
    /// Why it can be pressed. With none it is only a candidate.
    pub evidence: Option<&'static str>,
    pub disabled: bool,
    pub area: Rect,
    pub(super) shape: Js,
}

#[derive(Serialize)]
pub struct Style {
    color: Value,
    background: Value,
    font_size: Value,
    font_weight: Value,
    align: Value,
}

fn children(shape: &Js) -> impl Iterator<Item = Js> + use<> {
    std::iter::successors(shape.get("firstChild").present(), |child| child.get("_next").present())
        .take(MAX_SHAPES)
        .filter(|child| child.get("attribute.visible") != Js::of(false))
}

/// The shape and all below it, in drawing order.
fn shapes(root: &Js) -> Vec<Js> {
    let (mut all, mut pending) = (Vec::new(), vec![root.clone()]);
    while let Some(shape) = pending.pop().filter(|_| all.len() < MAX_SHAPES) {
        pending.extend(children(&shape).collect::<Vec<_>>().into_iter().rev());
        all.push(shape);
    }
    all
}

fn own_text(shape: &Js) -> Option<String> {
    let lines = match shape.get("type").text().as_str() {
        "text" => super::settings::as_list(shape.get("attribute.text")),
        "richtext" => {
            shape.get("attribute.textConfig").items().filter_map(|part| part.get("text").present()).collect()
        }
        _ => return None,
    };
    Some(lines.items().map(|line| line.text()).collect::<Vec<_>>().join(" ").trim().to_owned())
        .filter(|text| !text.is_empty())
}

fn text_in(shape: &Js) -> String {
    shapes(shape).iter().filter_map(own_text).collect::<Vec<_>>().join(" ")
}

fn has_pointer(shape: &Js) -> bool {
    shape.get("attribute.cursor").string().as_deref() == Some("pointer")
}

/// The kind of a shape that is pressed as a whole, and why it can be.
fn classify(shape: &Js, is_custom: bool, is_link: bool) -> Option<(MarkKind, Option<&'static str>)> {
    let pointer = has_pointer(shape).then_some("pointer cursor");
    if shape.get("role").text().starts_with("icon") {
        let function = shape.get("attribute.funcType").string();
        let kind = match function.as_deref() {
            Some("sort") => MarkKind::Sort,
            Some("dropDown") => MarkKind::Menu,
            Some("expand" | "collapse") => MarkKind::Expand,
            _ => MarkKind::Icon,
        };
        return Some((kind, function.map(|_| "icon function").or(pointer)));
    }
    let controls = [MarkKind::Checkbox, MarkKind::Radio, MarkKind::Switch, MarkKind::Button];
    if let Some(kind) = controls.into_iter().find(|kind| shape.get("name").text() == kind.name()) {
        return Some((kind, Some("control")));
    }
    if is_link && own_text(shape).is_some() {
        return Some((MarkKind::Link, Some("control")));
    }
    // A row of buttons may itself have a pointer cursor; the buttons are the targets.
    let is_innermost = || !shapes(shape).iter().skip(1).any(has_pointer);
    let is_target = if pointer.is_some() {
        is_innermost()
    } else {
        own_text(shape).is_some() || shape.get("type").text() == "image"
    };
    (is_custom && is_target).then_some((MarkKind::Custom, pointer))
}

impl Grid {
    /// None for a cell that is not drawn.
    pub fn marks(&self, at: Cell) -> Vec<Mark> {
        let Some(cell) = self.drawn_cell(at) else { return Vec::new() };
        let is_link = self.0.call("getCellType", at.args()).is_ok_and(|kind| kind.text() == "link");
        let (mut marks, mut pending) = (Vec::new(), vec![(cell.clone(), false)]);
        for _ in 0..MAX_SHAPES {
            let Some((shape, is_custom)) = pending.pop() else { break };
            let is_custom = is_custom || shape.get("name").text() == "custom-container";
            let Some((kind, evidence)) = classify(&shape, is_custom, is_link).filter(|_| shape != cell)
            else {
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
                text if text.is_empty() && matches!(kind, MarkKind::Icon | MarkKind::Custom) => named(),
                text => text,
            };
            // A control's label is drawn with it but can't be pressed.
            let pressed = children(&shape)
                .next()
                .filter(|_| matches!(kind, MarkKind::Checkbox | MarkKind::Radio | MarkKind::Switch));
            let disabled =
                shape.get("attribute.disabled").or_else(|| shape.get("attribute.disable")).is_truthy();
            let area = rect_from(&pressed.unwrap_or_else(|| shape.clone()).get("globalAABBBounds"));
            marks.extend(area.map(|area| Mark { kind, label, evidence, disabled, area, shape }));
        }
        marks
    }

    /// Whether a press here would land on the mark, and not on a shape drawn over it.
    pub fn reaches(&self, mark: &Mark, point: Point) -> bool {
        let around = std::iter::successors(Some(mark.shape.clone()), |shape| shape.get("parent").present());
        let hit: Vec<_> = self.shapes_at(point).collect();
        // An icon that shows only under the pointer can't be found until then.
        if mark.shape.get("attribute.opacity") == Js::of(0)
            && mark.shape.get("role").text().starts_with("icon")
        {
            return !hit
                .iter()
                .any(|shape| *shape != mark.shape && shape.get("role").text().starts_with("icon"));
        }
        // A shape that takes no presses leaves them to what holds it.
        hit.contains(&mark.shape)
            || (matches!(mark.kind, MarkKind::Custom | MarkKind::Link)
                && around.take(MAX_SHAPES).any(|shape| hit.first() == Some(&shape)))
    }

    /// Whether the cell's text is cut off. Unknown for a cell that is not drawn.
    pub fn is_clipped(&self, at: Cell) -> Option<bool> {
        let cell = self.drawn_cell(at)?;
        Some(shapes(&cell).iter().any(|shape| own_text(shape).is_some() && shape.get("cliped").is_truthy()))
    }

    /// The text that is really drawn, which in a layout of the app's own is not the cell's value.
    pub fn custom_text(&self, at: Cell) -> Option<String> {
        let layout =
            children(&self.drawn_cell(at)?).find(|shape| shape.get("name").text() == "custom-container")?;
        Some(text_in(&layout)).filter(|text| !text.is_empty())
    }

    /// Changes when the cell's content does, and not when it is hovered or selected.
    pub fn look(&self, at: Cell) -> String {
        let describe = |shape: &Js| {
            format!("{} {}", own_text(shape).unwrap_or_default(), shape.get("attribute.checked").text())
        };
        self.drawn_cell(at).map(|cell| shapes(&cell).iter().map(describe).collect()).unwrap_or_default()
    }

    pub fn style(&self, at: Cell) -> Option<Style> {
        let style = self.0.call("getCellStyle", at.args()).ok()?;
        let get = |name| value_of(&style.get(name)).brief();
        Some(Style {
            color: get("color"),
            background: get("bgColor"),
            font_size: get("fontSize"),
            font_weight: get("fontWeight"),
            align: get("textAlign"),
        })
    }
}
