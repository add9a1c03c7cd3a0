//! `vtable_find`.

use std::rc::Rc;

use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use serde::Serialize;
use vtable_tools::catalog::vtable::Find;
use vtable_tools::{Code, Result};

use super::adapter::{sift, sift_records, value_of};
use super::catalog::Page;
use super::table::{Field, Table};

const DEFAULT_LIMIT: usize = 50;

#[derive(Serialize)]
struct Body<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    total: usize,
    matches: &'a [Match],
}

#[derive(Serialize)]
struct Match {
    table: String,
    #[serde(rename = "_row")]
    row: usize,
    key: Value,
    field: String,
    value: Value,
    /// As displayed, where that is not the value itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<Value>,
}

pub fn handle(args: &Find, page: &Page, reply: &Reply) -> Result<Json> {
    if args.text.is_empty() {
        return Err(Code::BadArguments.error("`text` is empty. For blank cells, query FIELD$text = ''."));
    }
    let tables = match &args.table {
        None if !page.listing.tables.is_empty() => {
            page.listing.tables.iter().map(|bound| page.table(Some(&bound.name))).collect()
        }
        name => vec![page.table(name.as_deref())],
    };
    let (offset, needle) = (args.offset.map_or(0, |offset| offset.get()), args.text.to_lowercase());
    // A match takes more than one byte, so this is a bound on what can be sent.
    let limit = args.limit.map_or(DEFAULT_LIMIT, |limit| limit.get()).min(reply.max_bytes / 10);
    let (mut total, mut matches) = (0, Vec::new());
    for table in tables {
        let search = Search::of(table?, &needle)?;
        let wanted = search.hits.iter().skip(offset.saturating_sub(total)).take(limit - matches.len());
        matches.extend(wanted.filter_map(|&(row, field)| search.describe(row, field)));
        total += search.hits.len();
    }
    let unseen = if args.table.is_none() { page.listing.notes.clone() } else { Vec::new() };
    let notes = [unseen, page.notes()?].concat();
    reply.page((offset, matches.len(), offset + matches.len() < total), |count| Body {
        notes: &notes,
        total,
        matches: first(&matches, count),
    })
}

struct Search {
    table: Rc<Table>,
    /// By field: its stored values unless it is a plain key, and its displayed ones if they may differ.
    columns: Vec<(Option<Js>, Option<Js>)>,
    /// Row and field, in that order.
    hits: Vec<(usize, usize)>,
}

impl Search {
    fn of(table: Rc<Table>, needle: &str) -> Result<Self> {
        let records = &table.records.nodes;
        let keys: Vec<_> = table.fields.iter().filter_map(Field::plain_key).collect();
        let (likely_records, likely_rows) = sift_records(records, &keys, needle)?;
        let (mut columns, mut hits) = (Vec::new(), Vec::new());
        for (index, field) in table.fields.iter().enumerate() {
            let rows_in = |values: &Js| -> Result<Vec<usize>> {
                let (likely, rows) = sift(values, needle)?;
                keep_alive();
                Ok(table
                    .encoded(field, &likely)?
                    .rows_containing(needle)
                    .filter_map(|at| rows.get(at).copied())
                    .collect())
            };
            let is_control = field.toggle().is_some();
            let is_formatted =
                is_control || field.columns.first().is_some_and(|column| column.format.is_some());
            let stored = field.plain_key().is_none().then(|| table.values(field, records)).transpose()?;
            let displayed = is_formatted.then(|| table.displayed(field, records)).transpose()?;
            if stored.is_none() {
                let found = rows_in(&table.values(field, &likely_records)?)?;
                hits.extend(found.into_iter().filter_map(|at| Some((*likely_rows.get(at)?, index))));
            }
            // A control's 1 or 0 is not text that anyone sees.
            for values in stored.iter().filter(|_| !is_control).chain(&displayed) {
                hits.extend(rows_in(values)?.into_iter().map(|row| (row, index)));
            }
            columns.push((stored, displayed));
        }
        hits.sort_unstable();
        hits.dedup();
        Ok(Self { table, columns, hits })
    }

    fn describe(&self, row: usize, field: usize) -> Option<Match> {
        let ((stored, displayed), field) = (self.columns.get(field)?, self.table.fields.get(field)?);
        let record = self.table.records.get(row);
        let value = value_of(
            &stored
                .as_ref()
                .map_or_else(|| field.accessor.get(&record).unwrap_or_default(), |all| all.item(row)),
        );
        let text = displayed.as_ref().map(|displayed| value_of(&displayed.item(row)).to_text());
        Some(Match {
            table: self.table.name.clone(),
            row,
            key: self.table.label(&record),
            field: field.name.clone(),
            text: text.filter(|text| *text != value.to_text()).map(|text| Value::Text(text).brief()),
            value: value.brief(),
        })
    }
}
