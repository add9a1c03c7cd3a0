//! `vtable_collect`.

use std::rc::Rc;

use bridge_engine::pages::{Collected, collect};
use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::run::Run;
use bridge_page::call::CallContext;
use bridge_page::clock::time_of_day;
use serde::Serialize;
use vtable_tools::catalog::vtable::Collect;
use vtable_tools::limits::DEFAULT_COLLECTED_ROWS;
use vtable_tools::{Partial, Result};

use crate::Registry;
use crate::tables::{PageTables, finder};

#[derive(Serialize)]
struct Body<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    table: &'a str,
    rows: usize,
    total: Option<usize>,
    complete: bool,
    collected_at: &'a str,
}

pub async fn handle(
    args: &Collect,
    registry: &Rc<Registry>,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let tables = PageTables::new(registry);
    let bound = tables.listing.pick(args.table.as_deref())?;
    let (table, max_rows) = (
        tables.table(Some(&bound.name))?,
        args.max_rows.map_or(DEFAULT_COLLECTED_ROWS as usize, |rows| rows.get()),
    );
    call.may_commit()?;
    let run = Run::new(call, None, false);
    let Collected { snapshot, total, is_complete, mut notes } =
        collect(table.clone(), finder(registry), max_rows, time_of_day(), &run).await?;
    notes.extend(table.mask_note());
    let (name, rows, snapshot) = (snapshot.name(), snapshot.row_count(), Rc::new(snapshot));
    registry.backends.keep(snapshot.clone(), &table, bound, &tables.listing);
    let total = total.or(is_complete.then_some(rows));
    if !is_complete {
        reply.note_partial(Partial { table: name.clone(), loaded: rows, total });
    }
    let collected_at = &snapshot.collected_at;
    reply.sample(notes.len(), |count| Body {
        notes: first(&notes, count),
        table: &name,
        rows,
        total,
        complete: is_complete,
        collected_at,
    })
}
