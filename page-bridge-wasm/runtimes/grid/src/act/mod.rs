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

use bridge_engine::reply::{Json, Reply};
use bridge_page::call::CallContext;
use bridge_page::js::Js;
use vtable_tools::Result;
use vtable_tools::catalog::cell::{CellCall, Screenshot};

use super::adapter::Cell;
use super::catalog::Page;
use crate::GridTools;
pub use analysis::recheck_point;

/// What these tools remember between calls.
#[derive(Default)]
pub struct Memory {
    analyses: analysis::Analyses,
    /// The table and the cell where the agent's own click left an editor open. Any other is the user's.
    own_editor: RefCell<Option<(String, Cell)>>,
}

pub async fn handle(
    request: CellCall,
    tools: &GridTools,
    find: impl FnOnce(&Screenshot) -> Result<Option<Js>>,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let page = Page::new(&tools.tables);
    match request {
        CellCall::DropFiles(args) => drop_files::handle(&args, &page, tools, call, reply).await,
        CellCall::Screenshot(args) => screenshot::handle(&args, &page, find(&args)?, call, reply).await,
        CellCall::CellInfo(args) => info::handle(&args, &page, reply),
        CellCall::Analysis(args) => analysis::handle(&args, &page, tools, reply),
        CellCall::CellClick(args) => click::handle(&args, &page, tools, call, reply).await,
        CellCall::CellType(args) => typing::handle(&args, &page, tools, call, reply).await,
    }
}
