//! Coming back from a trap. `js/instance.js` notices one, runs the [`Cleanup`]s, and starts a new instance, which
//! takes over from what was [`kept`].
//!
//! The tab keeps its id, because every name that the agent was given either keeps its meaning or is never used again.

mod cleanup;
pub mod kept;

pub use cleanup::{Cleanup, listener_for_life, promise, until_trap};
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

use crate::attachment::Attachment;
use crate::bridge::Bridge;
use crate::js::Js;
use crate::link::{self, Hub};
use crate::{mask, watch};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = recovery)]
    static RECOVERY: JsValue;
}

fn shared() -> Js {
    RECOVERY.with(|recovery| Js::of(recovery))
}

/// What the loader calls first in each instance.
#[wasm_bindgen]
pub fn resume() {
    // Going on with only a part could leave the page less strict than it asked to be, so this counts as a trap.
    if kept::get("tab").is_truthy()
        && let Err(error) = take_over()
    {
        wasm_bindgen::throw_str(&error.message);
    }
}

fn take_over() -> Result<()> {
    mask::extend(&kept::get("mask"))?;
    let attachments = kept::get("attachments").items().map(|own| Attachment::from_kept(&own));
    let attachments = attachments.collect::<Result<Vec<_>>>()?;
    let bridge = Bridge::of_page()?;
    let (hub, is_active) = (Hub::from_kept(&kept::get("hub")), kept::get("isActive").is_truthy());
    bridge.tables.recall_names();
    bridge.profiles.recall();
    watch::note_events_lost();
    bridge.resume(attachments, is_active, kept::get("isPaused").is_truthy());
    let hub = hub.filter(|hub| is_active || hub.binding.is_some());
    if is_active || hub.is_some() {
        bridge.watch.start(&bridge.profiles);
    }
    hub.into_iter().for_each(|hub| link::connect(&bridge, hub));
    bridge.show_attachments();
    Ok(())
}
