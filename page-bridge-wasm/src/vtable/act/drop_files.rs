//! `vtable_drop_files`.

use serde::Serialize;
use vtable_tools::Result;
use vtable_tools::catalog::cell::DropFiles;

use super::aim::Aim;
use super::target::{CellName, Target};
use crate::action::Action;
use crate::bridge::Bridge;
use crate::reply::{Json, Reply};
use crate::turn::Turn;
use crate::vtable::adapter::Cell;
use crate::vtable::catalog::Page;
use bridge_engine::files::Transfer;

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
    bridge: &Bridge,
    turn: &Turn,
    reply: &Reply,
) -> Result<Json> {
    let files = Transfer::files(turn.transfer.as_deref())?;
    let target = Target::resolve(page, &CellName::of(&args.cell))?;
    turn.may_commit()?;
    let aim = Aim::take(&target, None, page, bridge).await?;
    let action = Action::begin(bridge, turn, args.accept_dialog)?;
    turn.may_commit()?;
    let accepted = action.input.drop_files(aim.point, &files, || target.confirm(aim.at)).await?;
    let note = (!accepted).then_some("The app does not take files on this cell.");
    action.finish().await.reply(reply, &Body { table: &target.table.name, at: aim.at, accepted, note })
}
