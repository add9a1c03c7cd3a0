//! `vtable_query`.

use std::ops::ControlFlow;

use bridge_engine::reply::{Json, Reply, first, json_len};
use bridge_engine::value::Value;
use serde::Serialize;
use vtable_tools::Result;
use vtable_tools::catalog::vtable::Query;

use crate::tables::PageTables;

const DEFAULT_LIMIT: usize = 100;

#[derive(Serialize)]
struct Body<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    columns: &'a [String],
    rows: &'a [Vec<Value>],
}

pub fn handle(args: &Query, tables: &PageTables, reply: &Reply) -> Result<Json> {
    let offset = args.offset.map_or(0, |offset| offset.get());
    let limit = args.limit.map_or(DEFAULT_LIMIT, |limit| limit.get());
    let (mut rows, mut skipped, mut bytes, mut has_more) = (Vec::new(), 0, 0, false);
    let columns = tables.catalog.query(&args.sql, &mut |row| {
        if skipped < offset {
            skipped += 1;
        } else if rows.len() == limit || bytes > reply.max_bytes {
            has_more = true;
            return ControlFlow::Break(());
        } else {
            bytes += json_len(&row);
            rows.push(row);
        }
        ControlFlow::Continue(())
    })?;
    let notes = tables.notes()?;
    reply.page((offset, rows.len(), has_more), |count| Body {
        notes: &notes,
        columns: &columns,
        rows: first(&rows, count),
    })
}
