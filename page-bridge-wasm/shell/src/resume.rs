//! Takes over from an instance that has trapped.

use bridge_page::recovery::persistent;
use bridge_page::{mask, watch};
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

use crate::attachment::Attachment;
use crate::bridge::Bridge;
use crate::link::{self, Hub};
use crate::view_notice;

/// What the loader calls first in each instance.
#[wasm_bindgen]
pub fn resume() {
    // Going on with only a part could leave the page less strict than it asked to be, so this counts as a trap.
    if persistent::get("tab").is_truthy()
        && let Err(error) = take_over()
    {
        wasm_bindgen::throw_str(&error.message);
    }
}

fn take_over() -> Result<()> {
    mask::restore()?;
    let attachments = persistent::get("attachments").items().map(|own| Attachment::from_persistent(&own));
    let attachments = attachments.collect::<Result<Vec<_>>>()?;
    let bridge = Bridge::of_page()?;
    let (hub, is_active) =
        (Hub::from_persistent(&persistent::get("hub")), persistent::get("isActive").is_truthy());
    bridge.grids.registry.recall_names();
    bridge.watch.profiles.restore();
    watch::note_events_lost();
    bridge.resume(attachments, is_active, persistent::get("isPaused").is_truthy());
    let hub = hub.filter(|hub| is_active || hub.is_hosted());
    if is_active || hub.is_some() {
        bridge.watch.start();
    }
    hub.into_iter().for_each(|hub| link::connect(&bridge, hub));
    bridge.show_attachments();
    view_notice::resume(&bridge);
    Ok(())
}
