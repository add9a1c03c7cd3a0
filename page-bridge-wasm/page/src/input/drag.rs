//! Dragging: by pointer events, or by HTML's drag and drop where the pressed element is `draggable`.

use vtable_tools::Result;
use vtable_tools::host::Service;
use web_sys::{DataTransfer, DragEventInit};

use super::events::{bubbling, dispatch, set_point};
use super::{Button, Input};
use crate::dom::geometry::{Hit, Point, hit};
use crate::dom::{ancestors, html, wait, window_of};

const STEPS: u32 = 10;
/// Drag libraries follow the pointer once a frame.
const STEP_MS: f64 = 17.0;

/// Returns false if a listener prevented the default.
pub(super) fn fire(name: &str, at: &Hit, data: &DataTransfer) -> Result<bool> {
    let init: DragEventInit = bubbling();
    init.set_view(window_of(&at.element).as_ref());
    init.set_data_transfer(Some(data));
    set_point(&init, at.client)?;
    dispatch(&at.element, "DragEvent", name, &init)
}

async fn drag_and_drop(source: Hit, data: &DataTransfer, path: impl Iterator<Item = Point>) -> Result<()> {
    let (mut over, mut is_accepted) = (None::<Hit>, false);
    for at in path.filter_map(hit) {
        wait::pause(STEP_MS).await;
        fire("drag", &Hit { client: at.client, ..source.clone() }, data)?;
        let last = over.replace(at.clone());
        if last.as_ref().is_none_or(|last| last.element != at.element) {
            fire("dragenter", &at, data)?;
            last.map(|last| fire("dragleave", &last, data)).transpose()?;
        }
        is_accepted = !fire("dragover", &at, data)?;
    }
    let end = over.unwrap_or_else(|| source.clone());
    wait::pause(STEP_MS).await;
    fire(if is_accepted { "drop" } else { "dragleave" }, &end, data)?;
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
        let draggable = ancestors(&pressed).find(|element| html(element).draggable());
        if let Some((element, at)) = draggable.zip(hit(from)) {
            let data = super::files::data_transfer(&element, &[])?;
            let source = Hit { element, ..at };
            if fire("dragstart", &source, &data)? {
                return drag_and_drop(source, &data, path).await;
            }
        }
        for point in path {
            self.drag_to(point).await?;
            wait::pause(STEP_MS).await;
        }
        self.up(to, Button::Left, 1, &pressed).await
    }
}
