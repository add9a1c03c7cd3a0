//! The page as the runtimes meet it: foreign objects, the DOM, input, watching, and a call's deadline and consent.
//!
//! It knows no grid, editor or link. What it needs of those comes through [`call::HubCall`], [`consent::Prompt`] and
//! [`mask::GridGuard`].

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

pub mod action;
mod audit;
pub mod call;
pub mod clock;
pub mod consent;
pub mod controls;
pub mod dom;
pub mod host;
pub mod input;
pub mod js;
pub mod labels;
pub mod mask;
pub mod pager;
pub mod picture;
pub mod profile;
pub mod recovery;
pub mod time_zone;
pub mod user_focus;
pub mod watch;

use vtable_tools::{Code, Error};

/// The refusal of an option of `attachBridge`.
pub fn bad_option(complaint: &str) -> Error {
    Code::BadArguments.error(format!("attachBridge {complaint}."))
}
