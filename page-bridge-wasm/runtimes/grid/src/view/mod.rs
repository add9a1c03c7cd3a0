//! `vtable_view`: changes what the user sees, never the data.

mod actions;
mod changes;
mod reapply;
mod status;
mod window;

use actions::Actor;
use bridge_engine::grid::{Arrangement, Cell, FilterRule, Paging, SortKey};
use bridge_engine::reply::{Json, Reply, first};
use bridge_page::call::CallContext;
pub use changes::{ViewHistory, settings};
use serde::Serialize;
pub use status::{ViewChange, ViewStatus};
use vtable_tools::catalog::vtable::{View, ViewAction};
use vtable_tools::{Code, Result};

use crate::GridTools;
use crate::tables::PageTables;

/// What an action did, beyond the state that it left.
#[derive(Default, Serialize)]
struct Outcome {
    /// Records that `where` matched.
    #[serde(skip_serializing_if = "Option::is_none")]
    matched: Option<usize>,
    /// Nodes opened or closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    changed: Option<usize>,
    #[serde(flatten)]
    at: Option<Cell>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restored: Option<Vec<&'static str>>,
    #[serde(skip)]
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    #[serde(flatten)]
    outcome: &'a Outcome,
    shown: usize,
    paging: &'a Option<Paging>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    sort: Option<&'a [SortKey]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    filter: Option<&'a [FilterRule]>,
}

pub async fn handle(
    args: &View,
    tables: &PageTables,
    tools: &GridTools,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    check_arguments(args)?;
    let history = &tools.view_history;
    let table = tables.table(args.table.as_deref())?;
    if args.action == ViewAction::Scroll && table.grid.view().is_none() && table.grid.row_window().is_some() {
        return window::scroll(args, &table, tables, call, reply).await;
    }
    let view = table.view()?;
    if let Some(at) = view.typing_in() {
        return Err(Code::Busy.error(format!(
            "The user is typing at col {}, row {}, and their text could end up in another record. Try again when they are done.",
            at.col, at.row
        )));
    }
    let matched =
        args.r#where.as_deref().map(|condition| tables.rows_where(&table, condition)).transpose()?;
    call.may_commit()?;

    let mut outcome = Outcome { matched: matched.as_ref().map(Vec::len), ..Outcome::default() };
    match args.action {
        ViewAction::Reset => history.reset(&table, &tables.listing, &mut outcome)?,
        _ => history.track(&table, &tables.listing, |changes| {
            Actor { args, table: &table, view, matched, changes, outcome: &mut outcome }.act()
        })?,
    }

    if let (ViewAction::Filter, Some(condition)) = (args.action, &args.r#where) {
        view.watch_filter(reapply::on_reload(&table, condition, &tools.registry))?;
    }

    outcome.notes.extend(tables.notes()?);
    let (shown, Arrangement { paging, sort, filter, .. }) = (table.shown_count()?, table.arrangement());
    // The view has changed by now, so a tight max_bytes costs detail and is no error.
    reply.sample(outcome.notes.len() + 1, |count| {
        let has_room = count > outcome.notes.len();
        let (sort, filter) = (has_room.then_some(&sort[..]), has_room.then_some(&filter[..]));
        Body {
            table: &table.name,
            outcome: &outcome,
            shown,
            paging: &paging,
            notes: first(&outcome.notes, count),
            sort,
            filter,
        }
    })
}

/// An argument that the action would ignore is a misunderstanding worth hearing of.
fn check_arguments(args: &View) -> Result<()> {
    let taken: &[&str] = match args.action {
        ViewAction::Sort => &["field", "order"],
        ViewAction::Filter | ViewAction::Expand | ViewAction::Collapse => &["where"],
        ViewAction::Page => &["page"],
        ViewAction::Scroll => &["where", "field", "col", "row"],
        ViewAction::Select => &["where", "field", "col", "row", "width", "height"],
        ViewAction::Highlight => &["where", "field"],
        ViewAction::Resize => &["field", "col", "width"],
        ViewAction::MoveColumn => &["field", "col"],
        ViewAction::Reset => &[],
    };
    let given = [
        ("where", args.r#where.is_some()),
        ("field", args.field.is_some()),
        ("order", args.order.is_some()),
        ("page", args.page.is_some()),
        ("col", args.col.is_some()),
        ("row", args.row.is_some()),
        ("width", args.width.is_some()),
        ("height", args.height.is_some()),
    ];
    match given.iter().find(|(name, is_given)| *is_given && !taken.contains(name)) {
        Some((name, _)) => Err(Code::BadArguments.error(format!(
            "This action has no use for `{name}`. It takes: {}.",
            [taken, &["table"]].concat().join(", ")
        ))),
        None => Ok(()),
    }
}
