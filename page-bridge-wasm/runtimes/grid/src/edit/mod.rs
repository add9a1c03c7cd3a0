//! `vtable_edit`: stage, check, apply, verify, record.

mod apply;
mod cells;
mod change;
mod check;
mod pin;
mod plan;
mod proposal;
mod structure;
mod watch;
mod witness;

use std::rc::Rc;

use bridge_engine::history::{Change, Report, SAMPLE};
use bridge_engine::reply::{Json, Reply};
use bridge_page::call::CallContext;
use bridge_page::consent;
use serde::Serialize;
use vtable_tools::catalog::vtable::Edit;
use vtable_tools::{Code, Result};

use super::catalog::Page;
use crate::GridTools;
use change::Transaction;
pub use check::check_editable;
pub use pin::contents;
pub use witness::Witness;

#[derive(Serialize)]
struct Head {
    edit: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dry_run: bool,
    matched: usize,
}

pub async fn handle(
    args: &Edit,
    page: &Page,
    tools: &GridTools,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let expected = args.expect_records.map(|count| count.get());
    if expected.is_none() && !args.dry_run {
        return Err(Code::BadArguments
            .error("vtable_edit needs `expect_records`. A call with dry_run tells it, as `matched`."));
    }
    let staged = page.catalog.stage(&args.sql)?;
    let matched = staged.iter().map(|(_, staged)| staged.matched()).sum();
    if let Some(expected) = expected.filter(|expected| *expected != matched) {
        return Err(Code::CountMismatch.error(format!(
            "The statements match {matched} record(s), not the {expected} expected. Nothing was changed; dry_run shows which. {}",
            page.notes()?.join(" ")
        ).trim_end()));
    }

    let mut transaction = Transaction { tables: tools.tables.clone(), parts: Vec::new() };
    let (mut pending, mut matched_records) = (check::Pending::default(), check::Matched::default());
    for (name, staged) in &staged {
        let table = page.table(Some(name))?;
        let part = plan::plan(&table, staged)?;
        check::check(&table, &part, Some(&mut pending))?;
        if pending.must_wait() || call.needs_consent() {
            matched_records.remember(&table, staged.updated.keys().chain(&staged.deleted).copied())?;
        }
        transaction.parts.push(part);
    }
    let mut waited = pending.must_wait();
    if waited {
        call.wait(pending.finish()).await?;
        matched_records.check_unchanged("the app's validator ran")?;
    }
    if call.needs_consent() && transaction.counts().changes() > 0 {
        consent::ask(call, transaction.proposal(&Page::new(&tools.tables))?).await?;
        let checked = check_again(&transaction, &matched_records, tools, call).await;
        checked.map_err(|error| call.consent.report_refusal(error))?;
        waited = true;
    }

    let mut head = Head { edit: None, dry_run: args.dry_run, matched };
    let mut report = if args.dry_run || transaction.counts().changes() == 0 {
        Report {
            counts: transaction.counts(),
            changes: transaction.differences(0, SAMPLE),
            ..Report::default()
        }
    } else {
        let now = if waited { &Page::new(&tools.tables) } else { page };
        if waited {
            transaction.check(now)?;
        }
        call.may_commit()?;
        let (done, report) = transaction.commit(now)?;
        head.edit = Some(call.record("vtable_edit", &args.sql, Rc::new(done)));
        report
    };
    report.notes.extend(page.notes().unwrap_or_default());
    report.reply(reply, &head)
}

/// The validators are asked again too, since what they allow may have changed.
async fn check_again(
    transaction: &Transaction,
    matched: &check::Matched,
    tools: &GridTools,
    call: &CallContext,
) -> Result<()> {
    matched.check_unchanged("the user was asked")?;
    let (page, mut pending) = (Page::new(&tools.tables), check::Pending::default());
    for part in &transaction.parts {
        check::check(&*page.table(Some(&part.table))?, part, Some(&mut pending))?;
    }
    call.wait(pending.finish()).await?;
    matched.check_unchanged("the app's validator ran")
}
