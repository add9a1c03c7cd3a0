//! The `ui` runtime: the page around the tables.

pub mod controls;
mod entry;
pub mod frames;
mod interact;
mod layer;
pub mod locator;
mod naming;
pub mod portable;
mod proposal;
pub mod reach;
mod refs;
mod roles;
mod select;
mod snapshot;
mod upload;
pub mod wording;

pub use proposal::proposal;
pub use refs::Refs;
use vtable_tools::Result;
use vtable_tools::catalog::ui::UiCall;

use crate::bridge::Bridge;
use crate::reply::{Json, Reply};
use crate::turn::Turn;

pub async fn handle(call: UiCall, bridge: &Bridge, turn: &Turn, reply: &Reply) -> Result<Json> {
    match call {
        UiCall::Snapshot(args) => snapshot::handle(&args, bridge, reply),
        UiCall::Interact(args) => interact::handle(&args, bridge, turn, reply).await,
    }
}
