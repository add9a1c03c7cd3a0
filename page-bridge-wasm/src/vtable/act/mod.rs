//! The tools that look at the canvas and act on it as a person does.

mod aim;
mod analysis;
mod click;
mod drop_files;
mod info;
pub mod portable;
pub mod proposal;
mod screenshot;
pub mod target;
mod typing;

use std::cell::RefCell;

pub use analysis::recheck_point;
use vtable_tools::Result;
use vtable_tools::catalog::cell::CellCall;

use super::adapter::Cell;
use super::catalog::Page;
use crate::bridge::Bridge;
use crate::reply::{Json, Reply};
use crate::turn::Turn;

/// What these tools remember between calls.
#[derive(Default)]
pub struct Memory {
    analyses: analysis::Analyses,
    /// The table and the cell where the agent's own click left an editor open. Any other is the user's.
    own_editor: RefCell<Option<(String, Cell)>>,
}

pub async fn handle(call: CellCall, bridge: &Bridge, turn: &Turn, reply: &Reply) -> Result<Json> {
    let page = Page::new(&bridge.tables);
    match call {
        CellCall::DropFiles(args) => drop_files::handle(&args, &page, bridge, turn, reply).await,
        CellCall::Screenshot(args) => screenshot::handle(&args, &page, bridge, turn, reply).await,
        CellCall::CellInfo(args) => info::handle(&args, &page, reply),
        CellCall::Analysis(args) => analysis::handle(&args, &page, bridge, reply),
        CellCall::CellClick(args) => click::handle(&args, &page, bridge, turn, reply).await,
        CellCall::CellType(args) => typing::handle(&args, &page, bridge, turn, reply).await,
    }
}
