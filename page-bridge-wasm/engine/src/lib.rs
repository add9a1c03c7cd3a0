//! The bridge's lowest layer: values, SQL, edits and their history. It knows no JavaScript, so it is tested natively.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

pub mod backend;
pub mod edit;
pub mod files;
pub mod grid;
pub mod history;
pub mod mask;
pub mod pages;
pub mod reply;
pub mod run;
pub mod settle;
pub mod sql;
pub mod table;
pub mod types;
pub mod value;

/// Milliseconds on a monotonic clock. Long loops read it often, which lets the page tell the hub that it is at work.
pub type Clock = fn() -> f64;

/// A future that a trait's method can return.
pub type Task<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + 'a>>;
