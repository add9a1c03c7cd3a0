//! Tables that the page holds in part: going through their pages, and the snapshot of all their rows.

mod collect;
mod snapshot;
mod sweep;
mod walk;

pub use collect::{Collected, collect};
pub use snapshot::{Snapshot, snapshot_name};
pub use walk::Walk;
