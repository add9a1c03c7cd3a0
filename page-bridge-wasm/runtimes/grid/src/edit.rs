//! `vtable_edit`: the engine's edit, with the waits for the app and for the user.

use bridge_engine::edit::{Edit, Request};
use bridge_engine::reply::{Json, Reply};
use bridge_engine::run::Run;
use bridge_engine::table::FindTables;
use bridge_page::call::CallContext;
use bridge_page::consent;
use bridge_page::watch::Watch;
use serde::Serialize;
use vtable_tools::catalog::vtable::Edit as Args;
use vtable_tools::{Code, Result};

use crate::tables::PageTables;

#[derive(Serialize)]
struct Head {
    edit: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dry_run: bool,
    matched: usize,
}

pub async fn handle(
    args: &Args,
    tables: &PageTables,
    find: FindTables,
    watch: &Watch,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let expected = args.expect_records.map(|count| count.get());
    if expected.is_none() && !args.dry_run {
        return Err(Code::BadArguments
            .error("vtable_edit needs `expect_records`. A call with dry_run tells it, as `matched`."));
    }
    let request = Request { sql: &args.sql, expected, needs_approval: call.needs_consent() };
    let planning = async {
        let mut edit = Edit::plan(&request, &tables.catalog, tables.grids.clone(), find)?;
        if edit.is_validating() {
            call.wait(edit.await_validators()).await?;
        }
        Ok(edit)
    };
    let mut edit = quoting_app(watch, planning).await?;
    if call.needs_consent() && !edit.changes_nothing() {
        consent::ask(call, edit.preview()?.into()).await?;
        let checking = async {
            edit.check_after_approval()?;
            call.wait(edit.await_validators()).await
        };
        quoting_app(watch, checking).await?;
    }

    let mut head = Head { edit: None, dry_run: args.dry_run, matched: edit.matched };
    // Before the edit, which may leave the grid with other rows or none.
    let notes = [tables.notes().unwrap_or_default(), std::mem::take(&mut edit.notes)].concat();
    let mut report = if args.dry_run || edit.changes_nothing() {
        edit.dry_run()
    } else {
        let mut outcome = edit.commit(&Run::new(call, args.wait_ms, args.keep_going)).await?;
        head.edit = call.record_outcome("vtable_edit", &args.sql, &mut outcome);
        outcome.report
    };
    report.notes.splice(..0, notes);
    report.check_whole(head.edit.as_deref(), reply)?;
    report.reply(reply, &head)
}

/// Runs a check that asks the app's validators. The refusal of a value quotes what the app showed meanwhile.
async fn quoting_app<T>(watch: &Watch, check: impl Future<Output = Result<T>>) -> Result<T> {
    let messages = watch.messages()?;
    match check.await {
        Err(refusal) if refusal.code == Code::InvalidValue => Err(messages.add_to(refusal).await),
        outcome => outcome,
    }
}
