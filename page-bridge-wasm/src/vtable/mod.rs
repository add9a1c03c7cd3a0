//! The `vtable` runtime. Only `adapter` knows VTable's API.

pub mod act;
mod adapter;
pub mod catalog;
mod edit;
mod export;
mod field;
mod find;
mod meta;
pub mod methods;
mod query;
mod read_cells;
pub mod shield;
mod table;
mod tables;
mod view;

pub use act::recheck_point;
pub use adapter::is_fill_in_timer;
pub use meta::table_lines;
pub use tables::Tables;
pub use view::Trails;
use vtable_tools::Result;
use vtable_tools::catalog::vtable::VtableCall;

use crate::bridge::Bridge;
use crate::js::Js;
use crate::reply::{Json, Reply};
use crate::turn::Turn;
use catalog::Page;
use std::collections::BTreeMap;

pub async fn handle(call: VtableCall, bridge: &Bridge, turn: &Turn, reply: &Reply) -> Result<Json> {
    let page = Page::with_files(&bridge.tables, turn.transfer.as_ref());
    match call {
        VtableCall::Meta(args) => meta::handle(&args, &page, reply),
        VtableCall::ReadCells(args) => read_cells::handle(&args, &page, reply),
        VtableCall::Query(args) => query::handle(&args, &page, reply),
        VtableCall::Find(args) => find::handle(&args, &page, reply),
        VtableCall::View(args) => view::handle(&args, &page, &bridge.trails, turn, reply),
        VtableCall::Edit(args) => edit::handle(&args, &page, bridge, turn, reply).await,
        VtableCall::Export(args) => export::handle(&args, &page, turn, reply),
    }
}

/// The value under `name`, which is worked out when it is first needed.
fn cached(all: &mut BTreeMap<String, Js>, name: &str, make: &dyn Fn() -> Result<Js>) -> Result<Js> {
    match all.get(name) {
        Some(value) => Ok(value.clone()),
        None => make().inspect(|value| drop(all.insert(name.into(), value.clone()))),
    }
}
