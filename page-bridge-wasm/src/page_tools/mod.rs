//! The tools that a page brings along, in `attachBridge`'s `tools`: `page_tools` and `page_call`.

mod declaration;
mod run;
mod schema;

use std::rc::Rc;

pub use declaration::PageTool;
pub use run::call;
use serde::Serialize;
use vtable_tools::catalog::page::{BridgeCall, CallTool, ListTools};
use vtable_tools::{Call, Code, Int, Result, clip};

use crate::bridge::Bridge;
use crate::consent::Proposal;
use crate::reply::{Json, Reply, first};

/// Of two with one name the later attachment's counts, since a component may mount again before it has unmounted.
pub fn current(bridge: &Bridge) -> Vec<Rc<PageTool>> {
    let mut tools: Vec<Rc<PageTool>> = Vec::new();
    for tool in bridge.attachments.all().iter().flat_map(|attachment| &attachment.tools) {
        tools.retain(|earlier| earlier.name != tool.name);
        tools.push(tool.clone());
    }
    tools
}

pub fn list(args: &ListTools, bridge: &Bridge, reply: &Reply) -> Result<Json> {
    #[derive(Serialize)]
    struct Listing<'a> {
        total: usize,
        tools: &'a [Rc<PageTool>],
    }
    let (all, offset) = (current(bridge), args.offset.map_or(0, Int::get));
    let rest = all.get(offset..).unwrap_or_default();
    reply.page((offset, rest.len(), false), |count| Listing { total: all.len(), tools: first(rest, count) })
}

/// Whether it is a call of a tool that the page has declared `readOnly`.
pub fn only_reads(call: &Call, bridge: &Bridge) -> bool {
    let Call::Page(BridgeCall::CallTool(args)) = call else { return false };
    find(&args.name, bridge).is_ok_and(|tool| tool.is_read_only)
}

pub fn proposal(args: &CallTool, bridge: &Bridge) -> Result<Proposal> {
    let tool = checked(args, bridge)?;
    Ok(Proposal {
        targets: vec![tool.name.clone(), tool.description.clone()],
        elements: vec![tool.execute.clone()],
        ..Proposal::default()
    })
}

/// The tool that is called, once it is known to take these arguments.
fn checked(args: &CallTool, bridge: &Bridge) -> Result<Rc<PageTool>> {
    let tool = find(&args.name, bridge)?;
    tool.schema.check_arguments(&args.arguments.0).map_err(|fault| {
        Code::BadArguments.error(format!("{} was not run: {fault}. page_tools gives its schema.", tool.name))
    })?;
    Ok(tool)
}

fn find(name: &str, bridge: &Bridge) -> Result<Rc<PageTool>> {
    let all = current(bridge);
    all.iter().find(|tool| tool.name == name).cloned().ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|tool| tool.name.as_str()).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        Code::NotFound.error(format!("The page has no tool `{}`. Its tools now: {names}.", clip(name, 64)))
    })
}
