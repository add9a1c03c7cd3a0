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

use serde::Serialize;
use vtable_tools::catalog::vtable::Edit;
use vtable_tools::{Code, Result};

use super::catalog::Page;
use crate::bridge::Bridge;
use crate::history::{Change, Report, SAMPLE};
use crate::reply::{Json, Reply};
use crate::turn::Turn;
use crate::{badge, consent};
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

pub async fn handle(args: &Edit, page: &Page, bridge: &Bridge, turn: &Turn, reply: &Reply) -> Result<Json> {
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

    let mut transaction = Transaction { tables: bridge.tables.clone(), parts: Vec::new() };
    let (mut pending, mut matched_records) = (check::Pending::default(), check::Matched::default());
    for (name, staged) in &staged {
        let table = page.table(Some(name))?;
        let part = plan::plan(&table, staged)?;
        check::check(&table, &part, Some(&mut pending))?;
        if pending.must_wait() || turn.owes_consent() {
            matched_records.remember(&table, staged.updated.keys().chain(&staged.deleted).copied())?;
        }
        transaction.parts.push(part);
    }
    let mut waited = pending.must_wait();
    if waited {
        turn.wait(pending.finish()).await?;
        matched_records.check_unchanged("the app's validator ran")?;
    }
    if turn.owes_consent() && transaction.counts().changes() > 0 {
        consent::ask(bridge, turn, transaction.proposal(&Page::new(&bridge.tables))?).await?;
        let checked = check_again(&transaction, &matched_records, bridge, turn).await;
        checked.map_err(|error| badge::report_refusal(bridge, error))?;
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
        let now = if waited { &Page::new(&bridge.tables) } else { page };
        if waited {
            transaction.check(now)?;
        }
        turn.may_commit()?;
        let (done, report) = transaction.commit(now)?;
        head.edit = Some(turn.record(&bridge.history, "vtable_edit", &args.sql, Rc::new(done)));
        report
    };
    report.notes.extend(page.notes().unwrap_or_default());
    report.reply(reply, &head)
}

/// The validators are asked again too, since what they allow may have changed.
async fn check_again(
    transaction: &Transaction,
    matched: &check::Matched,
    bridge: &Bridge,
    turn: &Turn,
) -> Result<()> {
    matched.check_unchanged("the user was asked")?;
    let (page, mut pending) = (Page::new(&bridge.tables), check::Pending::default());
    for part in &transaction.parts {
        check::check(&*page.table(Some(&part.table))?, part, Some(&mut pending))?;
    }
    turn.wait(pending.finish()).await?;
    matched.check_unchanged("the app's validator ran")
}
