//! The tools that a page brings along, in `attachBridge`'s `tools`: `page_tools` and `page_call`.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic))]
#![allow(missing_docs, reason = "only the bridge uses this crate")]

mod declaration;
mod run;
mod schema;

use std::rc::Rc;

use bridge_engine::reply::{Json, Reply, first};
use bridge_page::consent::Proposal;
use serde::Serialize;
use vtable_tools::catalog::page::{BridgeCall, CallTool, ListTools};
use vtable_tools::{Call, Code, Int, Result, clip};

pub use declaration::PageTool;
pub use run::call;

pub fn list(args: &ListTools, all: &[Rc<PageTool>], reply: &Reply) -> Result<Json> {
    #[derive(Serialize)]
    struct Listing<'a> {
        total: usize,
        tools: &'a [Rc<PageTool>],
    }
    let offset = args.offset.map_or(0, Int::get);
    let rest = all.get(offset..).unwrap_or_default();
    reply.page((offset, rest.len(), false), |count| Listing { total: all.len(), tools: first(rest, count) })
}

/// Whether it is a call of a tool that the page has declared `readOnly`.
pub fn only_reads(request: &Call, all: &[Rc<PageTool>]) -> bool {
    let Call::Page(BridgeCall::CallTool(args)) = request else { return false };
    find(&args.name, all).is_ok_and(|tool| tool.is_read_only)
}

pub fn proposal(args: &CallTool, all: &[Rc<PageTool>]) -> Result<Proposal> {
    let tool = checked(args, all)?;
    Ok(Proposal {
        targets: vec![tool.name.clone(), tool.description.clone()],
        elements: vec![tool.execute.clone()],
        ..Proposal::default()
    })
}

/// The tool that is called, once it is known to take these arguments.
fn checked(args: &CallTool, all: &[Rc<PageTool>]) -> Result<Rc<PageTool>> {
    let tool = find(&args.name, all)?;
    tool.schema.check_arguments(&args.arguments.0).map_err(|fault| {
        Code::BadArguments.error(format!("{} was not run: {fault}. page_tools gives its schema.", tool.name))
    })?;
    Ok(tool)
}

fn find(name: &str, all: &[Rc<PageTool>]) -> Result<Rc<PageTool>> {
    all.iter().find(|tool| tool.name == name).cloned().ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|tool| tool.name.as_str()).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        Code::NotFound.error(format!("The page has no tool `{}`. Its tools now: {names}.", clip(name, 64)))
    })
}
