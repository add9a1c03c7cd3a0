//! The hub: it accepts calls from agents, and passes each to a browser tab. It knows tabs, roles,
//! deadlines and files, and nothing of what is in a page.
//!
//! [`serve`] guards the routes and hands each call to `hub`, which answers it or forwards it to `tabs`. On the way,
//! `files` reads and writes what its arguments name, and `browser` gives it trusted input in the hub's own tabs.
//! A module uses only those of lower layers; `tests/layers.rs` states the order.

pub mod allowlist;
mod browser;
mod calls;
pub mod extension;
mod files;
mod http;
mod hub;
pub mod limits;
#[cfg(test)]
mod malformed;
mod origin;
mod progress;
mod recorder;
mod remarks;
mod replay;
pub mod runner;
mod site;
pub mod snippets;
mod tabs;

pub use browser::BrowserSettings;
pub use calls::AuditLog;
pub use files::Folder;
pub use http::{Exit, HubPage, serve};
pub use hub::Settings;
pub use origin::Origin;
pub use site::Site;

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use vtable_tools::wire::ResultJson;

/// The version of the hub and of the bridge that it serves.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// `bridge.js`, as the hub serves it.
pub static BRIDGE_SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/bridge.js"));

/// A panic in one task must not take the other tabs down with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn json(result: &impl Serialize) -> ResultJson {
    serde_json::value::to_raw_value(result).expect("the hub's results are plain structs")
}
