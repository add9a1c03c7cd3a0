//! `vtable_view`'s scroll for a grid that has only the rows that it draws. Its snapshot knows where the others are.

use bridge_engine::pages::snapshot_name;
use bridge_engine::reply::{Json, Reply};
use bridge_engine::table::Table;
use bridge_page::call::CallContext;
use bridge_page::dom::wait;
use serde::Serialize;
use vtable_tools::catalog::vtable::View;
use vtable_tools::{Code, Result};

use crate::tables::PageTables;

/// A scroll is told to the app in one frame, and drawn in the next.
const FRAMES_TO_REDRAW: usize = 3;
/// Keeps the row clear of a header that sticks to the top.
const MARGIN_PX: f64 = 80.0;

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    matched: usize,
    notes: [&'static str; 1],
}

pub async fn scroll(
    args: &View,
    table: &Table,
    tables: &PageTables,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let (name, all) = (&table.name, snapshot_name(&table.name));
    let (Some(condition), Ok(collected), Some(window)) =
        (&args.r#where, tables.table(Some(&all)), table.grid.row_window())
    else {
        return Err(Code::Unsupported.error(format!(
            "{name} can only be scrolled to a record of {all}. Call vtable_collect first, and then pass `where`."
        )));
    };
    let rows = tables.rows_where(&collected, condition)?;
    let place = collected
        .snapshot()
        .zip(rows.first())
        .and_then(|(own, &row)| Some((own.page_of_row(row), own.offset_of_row(row)?)));
    let (page, offset) = place.ok_or_else(|| {
        Code::NotFound.error(format!("No record of {all} that was scrolled to matches `where`."))
    })?;
    if let Some(page) = page.filter(|page| table.position().and_then(|position| position.page) != Some(*page))
    {
        return Err(
            Code::NotFound.error(format!("The record is on page {page}. Turn to it with ui_interact first."))
        );
    }
    call.may_commit()?;
    window.scroll_to(offset - MARGIN_PX);
    for _ in 0..FRAMES_TO_REDRAW {
        wait::next_frame().await;
    }
    let notes =
        ["It is scrolled to where the first match was when it was collected. Reset does not scroll it back."];
    reply.sample(0, |_| Body { table: name, matched: rows.len(), notes })
}
