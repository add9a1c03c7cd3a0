//! `vtable_drop_files`.

use bridge_engine::files::Transfer;
use bridge_engine::reply::{Json, Reply};
use bridge_page::action::Action;
use bridge_page::call::CallContext;
use serde::Serialize;
use vtable_tools::Result;
use vtable_tools::catalog::cell::DropFiles;

use super::aim::Aim;
use super::target::{CellName, Target};
use crate::GridTools;
use crate::adapter::Cell;
use crate::catalog::Page;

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
    page: &Page,
    tools: &GridTools,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let files = Transfer::files(call.transfer.as_deref())?;
    let target = Target::resolve(page, &CellName::of(&args.cell))?;
    call.may_commit()?;
    let aim = Aim::take(&target, None, page, tools).await?;
    let action = Action::begin(&tools.watch, call, args.accept_dialog)?;
    call.may_commit()?;
    let accepted = action.input.drop_files(aim.point, &files, || target.confirm(aim.at)).await?;
    let note = (!accepted).then_some("The app does not take files on this cell.");
    action.finish().await.reply(reply, &Body { table: &target.table.name, at: aim.at, accepted, note })
}
