//! Handing files to the page by dropping them.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::files::File;
use js_sys::Uint8Array;
use vtable_tools::host::{Carry, Service};
use vtable_tools::{Code, Result};
use web_sys::{DataTransfer, Element, Window};

use super::Input;
use crate::dom::geometry::{Hit, Point, hit};
use crate::dom::{wait, window_of};
use crate::host::Host;
use crate::js::{Js, Listener, thrown};

/// The browser says that it has sent a step of a drag, not that the page has had it.
const ARRIVES_WITHIN_MS: f64 = 1000.0;

/// Made in the receiver's own window, or its `instanceof File` would be false.
pub(super) fn data_transfer(receiver: &Element, files: &[File]) -> Result<DataTransfer> {
    let window = Js::of(window_of(receiver));
    let data: DataTransfer = window.get("DataTransfer").construct(())?.unchecked_into();
    for file in files {
        let content = Js::from_iter([Uint8Array::from(&file.bytes[..])]);
        let options = Js::object([("type", (&file.media_type).into())]);
        let file = window.get("File").construct((content, &file.name, options))?;
        data.items().add_with_file(&file.unchecked_into()).map_err(thrown)?;
    }
    Ok(data)
}

/// Returns whether a listener prevented the default, which is how a page says that it wants a drag.
fn is_wanted(name: &str, at: &Hit, data: &DataTransfer) -> Result<bool> {
    super::drag::fire(name, at, data).map(|is_ignored| !is_ignored)
}

async fn drop_for_real(
    host: &Host,
    window: &Window,
    point: Point,
    check: impl FnOnce() -> Result<()>,
) -> Result<bool> {
    let carry = |step| host.ask(Service::Carry(step, point.into()));
    let is_wanted = async |step, name| {
        let heard = Rc::<RefCell<Option<web_sys::Event>>>::default();
        let slot = heard.clone();
        let _listener = Listener::capturing(window, name, move |event| drop(slot.replace(Some(event))))?;
        carry(step).await?;
        wait::next_task().await;
        let event = wait::until(ARRIVES_WITHIN_MS, || heard.take()).await;
        Result::Ok(event.is_some_and(|event| event.default_prevented()))
    };
    carry(Carry::Enter).await?;
    // Many apps answer by laying a drop zone over the place, and this step enters that.
    wait::next_task().await;
    carry(Carry::Over).await?;
    // The browser would open files that the page does not want.
    match (is_wanted(Carry::Over, "dragover").await?, check()) {
        (true, Ok(())) => is_wanted(Carry::Drop, "drop").await,
        (_, checked) => carry(Carry::Leave).await.and(checked).map(|()| false),
    }
}

impl Input {
    /// Drags files in from outside the browser and lets go. Returns whether the page took the drop. `check` is
    /// asked just before, since the page has had time to move things, and calls the drop off with an error.
    pub async fn drop_files(
        &self,
        point: Point,
        files: &[File],
        check: impl FnOnce() -> Result<()>,
    ) -> Result<bool> {
        let under =
            || hit(point).ok_or_else(|| Code::Covered.error("The place to drop on is outside the viewport."));
        let entered = under()?;
        if let Some((host, window)) = self.host.as_ref().zip(window_of(&entered.element)) {
            return drop_for_real(host, &window, point, check).await;
        }
        let data = data_transfer(&entered.element, files)?;
        // A DataTransfer made by a script ignores writes to these, and an app may refuse a drop with `dropEffect`.
        for (name, value) in [("effectAllowed", "all"), ("dropEffect", "copy")] {
            let property = Js::object([("value", value.into()), ("writable", true.into())]);
            Js::global().get("Object").call("defineProperty", (&data, name, property))?;
        }
        is_wanted("dragenter", &entered, &data)?;
        // Many apps answer by laying a drop zone over the place.
        wait::next_task().await;
        let over = under()?;
        if over.element != entered.element {
            is_wanted("dragenter", &over, &data)?;
            is_wanted("dragleave", &entered, &data)?;
        }
        let is_accepted =
            is_wanted("dragover", &over, &data)? && Js::of(&data).get("dropEffect").text() != "none";
        let checked = check();
        if is_accepted && checked.is_ok() {
            is_wanted("drop", &over, &data)
        } else {
            is_wanted("dragleave", &over, &data).and(checked).map(|()| false)
        }
    }
}
