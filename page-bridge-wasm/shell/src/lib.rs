//! The part of VTable Bridge that runs in the page: attaching, the link to the hub, dispatch and the badge.
//!
//! A panic costs the WASM instance and the history, so nothing here may panic on any input or on anything the page
//! throws. Page code can also call back into the bridge, so no `RefCell` is borrowed across a call into the page.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]

mod access;
mod attach;
mod attachment;
mod badge;
mod bridge;
mod call_listeners;
mod link;
mod popover;
mod port;
mod proposal;
mod replay;
mod resume;
mod session_storage;
mod steps;
mod view_notice;
mod webmcp;
mod wiring;
