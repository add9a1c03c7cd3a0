//! `vtable_drop_files`.

use bridge_engine::files::Transfer;
use bridge_engine::grid::Cell;
use bridge_engine::reply::{Json, Reply};
use bridge_page::action::Action;
use bridge_page::call::CallContext;
use serde::Serialize;
use vtable_tools::Result;
use vtable_tools::catalog::cell::DropFiles;

use super::click_point::ClickPoint;
use super::target::{CellName, Target};
use crate::GridTools;
use crate::tables::PageTables;

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    #[serde(flatten)]
    at: Cell,
    accepted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

pub async fn handle(
    args: &DropFiles,
    tables: &PageTables,
    tools: &GridTools,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let files = Transfer::files(call.transfer.as_deref())?;
    let target = Target::resolve(tables, &CellName::of(&args.cell))?;
    call.may_commit()?;
    let click_point = ClickPoint::find(&target, None, tables, tools).await?;
    let action = Action::begin(&tools.watch, call, args.accept_dialog)?;
    call.may_commit()?;
    let accepted =
        action.input.drop_files(click_point.point, &files, || target.confirm(click_point.at)).await?;
    let note = (!accepted).then_some("The app does not take files on this cell.");
    action
        .finish()
        .await
        .reply(reply, &Body { table: &target.table.name, at: click_point.at, accepted, note })
}
