//! Coming back from a trap. `js/instance.js` notices one, runs the [`Cleanup`]s, and starts a new instance, which
//! takes over from what is [`persistent`].
//!
//! The tab keeps its id, because every name that the agent was given either keeps its meaning or is never used again.

mod cleanup;
pub mod persistent;

use wasm_bindgen::prelude::*;

use crate::js::Js;
pub use cleanup::{Cleanup, permanent_listener, promise, until_trap};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = recovery)]
    static RECOVERY: JsValue;
}

fn shared() -> Js {
    RECOVERY.with(|recovery| Js::of(recovery))
}
