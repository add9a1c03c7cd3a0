//! Dragging: by pointer events, or by HTML's drag and drop where the pressed element is `draggable`.

use vtable_tools::Result;
use vtable_tools::host::Service;

use super::{Button, Input};
use crate::dom::geometry::{Hit, Point, hit};
use crate::dom::{ancestors, wait, window_of};
use crate::js::Js;

const STEPS: u32 = 10;
/// Drag libraries follow the pointer once a frame.
const STEP_MS: f64 = 17.0;

/// Returns false if a listener prevented the default.
pub(super) fn fire(name: &str, at: &Hit, data: &Js) -> Result<bool> {
    let init = Js::object([
        ("view", window_of(&at.element).into()),
        ("clientX", at.client.x.into()),
        ("clientY", at.client.y.into()),
        ("dataTransfer", data.into()),
    ]);
    super::dispatch(&at.element, "DragEvent", name, &init)
}

async fn carry(source: Hit, data: &Js, path: impl Iterator<Item = Point>) -> Result<()> {
    let (mut over, mut is_welcome) = (None::<Hit>, false);
    for at in path.filter_map(hit) {
        wait::pause(STEP_MS).await;
        fire("drag", &Hit { client: at.client, ..source.clone() }, data)?;
        let last = over.replace(at.clone());
        if last.as_ref().is_none_or(|last| last.element != at.element) {
            fire("dragenter", &at, data)?;
            last.map(|last| fire("dragleave", &last, data)).transpose()?;
        }
        is_welcome = !fire("dragover", &at, data)?;
    }
    let end = over.unwrap_or_else(|| source.clone());
    wait::pause(STEP_MS).await;
    fire(if is_welcome { "drop" } else { "dragleave" }, &end, data)?;
    fire("dragend", &Hit { client: end.client, ..source }, data).map(drop)
}

impl Input {
    pub async fn drag(&self, from: Point, to: Point) -> Result<()> {
        if let Some(host) = &self.host {
            return host.ask(Service::Drag(from.into(), to.into())).await;
        }
        // The last point comes twice: a target learns that it was entered, and then where the pointer rests.
        let path = (1..=STEPS).chain([STEPS]).map(|step| {
            let part = f64::from(step) / f64::from(STEPS);
            Point { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part }
        });
        self.move_to(from).await?;
        let pressed = self.down(from, Button::Left, 1).await?;
        wait::next_task().await;
        let draggable = ancestors(&pressed).find(|element| element.get("draggable").is_truthy());
        if let Some((element, at)) = draggable.zip(hit(from)) {
            let data = window_of(&element).get("DataTransfer").construct(())?;
            let source = Hit { element, ..at };
            if fire("dragstart", &source, &data)? {
                return carry(source, &data, path).await;
            }
        }
        for point in path {
            self.drag_to(point).await?;
            wait::pause(STEP_MS).await;
        }
        self.up(to, Button::Left, 1, &pressed).await
    }
}
