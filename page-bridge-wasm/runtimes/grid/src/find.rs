//! `vtable_find`.

use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::table::{Match, Search};
use serde::Serialize;
use vtable_tools::catalog::vtable::Find;
use vtable_tools::{Code, Result};

use crate::meta::LISTED_OTHERS;
use crate::tables::PageTables;

const DEFAULT_LIMIT: usize = 50;

#[derive(Serialize)]
struct Body<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    /// Those that are searched only by name.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tables_not_searched: &'a [&'a str],
    total: usize,
    matches: &'a [Match],
}

pub fn handle(args: &Find, tables: &PageTables, reply: &Reply) -> Result<Json> {
    if args.text.is_empty() {
        return Err(Code::BadArguments.error("`text` is empty. For blank cells, query FIELD$text = ''."));
    }
    let (meant, others) = tables.listing.meant_and_others();
    let names = match &args.table {
        None if !meant.is_empty() => {
            meant.iter().filter(|bound| !bound.is_open_row).map(|bound| Some(&*bound.name)).collect()
        }
        name => vec![name.as_deref()],
    };
    let (offset, needle) = (args.offset.map_or(0, |offset| offset.get()), args.text.to_lowercase());
    // A match takes more than one byte, so this is a bound on what can be sent.
    let limit = args.limit.map_or(DEFAULT_LIMIT, |limit| limit.get()).min(reply.max_bytes / 10);
    let (mut total, mut matches) = (0, Vec::new());
    for name in names {
        let table = tables.table(name)?;
        let search = Search::of(&table, &needle)?;
        matches.extend(search.matches(offset.saturating_sub(total), limit - matches.len()));
        total += search.total();
    }
    let unseen = if args.table.is_none() { tables.listing.notes.clone() } else { Vec::new() };
    let notes = [unseen, tables.notes()?].concat();
    let not_searched: Vec<_> =
        others.iter().filter(|_| args.table.is_none()).map(|bound| &*bound.name).collect();
    reply.page((offset, matches.len(), offset + matches.len() < total), |count| Body {
        notes: &notes,
        tables_not_searched: first(&not_searched, LISTED_OTHERS),
        total,
        matches: first(&matches, count),
    })
}
