//! The part of VTable Bridge that runs in the page: the link to the hub, and one runtime per tool prefix.
//!
//! A panic costs the WASM instance and the history, so nothing here may panic on any input or on anything the page throws. Page
//! code can also call back into the bridge, so no `RefCell` is borrowed across a call into the page.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]

mod action;
mod attach;
mod attachment;
mod audit;
mod badge;
mod bridge;
mod consent;
mod doc;
mod dom;
mod host;
mod input;
mod js;
mod link;
mod mask;
mod page_tools;
mod picture;
mod portable;
mod profile;
mod recovery;
mod sheet;
mod turn;
mod ui;
mod vtable;
mod watch;
mod webmcp;

use bridge_engine::{history, reply, sql, value};
