//! `sheet_find`.

use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use serde::Serialize;
use vtable_tools::catalog::sheet::Find;
use vtable_tools::{Code, Result, clip};

use super::adapter::Book;
use super::address::{Area, Pos};
use super::dates::looks_like_date;
use super::pick;

const DEFAULT_LIMIT: usize = 50;

#[derive(Serialize)]
struct Match<'a> {
    sheet: &'a str,
    r#ref: Pos,
    value: Value,
    /// Only where the value does not tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<String>,
}

#[derive(Serialize)]
struct Body<'a> {
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    matches: &'a [Match<'a>],
}

pub fn handle(args: &Find, book: &Book, reply: &Reply) -> Result<Json> {
    if args.text.is_empty() {
        return Err(Code::BadArguments.error("`text` is empty."));
    }
    let sheets = match &args.sheet {
        Some(name) => vec![pick::sheet(book, Some(name))?],
        None => book.sheets()?,
    };
    let offset = args.offset.map_or(0, |offset| offset.get());
    let limit = args.limit.map_or(DEFAULT_LIMIT, |limit| limit.get());
    let (needle, mut total, mut matches) = (args.text.to_lowercase(), 0, Vec::new());
    for sheet in &sheets {
        for (pos, cell) in sheet.cells(Area::ALL)? {
            keep_alive();
            let (value, text) = (sheet.typed_value(pos, &cell.value), sheet.displayed(pos, &cell.value)?);
            let stored = value.to_text();
            if !cell.formula.iter().chain([&stored, &text]).any(|own| own.to_lowercase().contains(&needle)) {
                continue;
            }
            total += 1;
            if total > offset && matches.len() < limit {
                let formula = cell.formula.map(|formula| clip(&formula, 200).into_owned());
                let text = Some(text).filter(|text| !text.eq_ignore_ascii_case(&stored));
                let r#type =
                    looks_like_date(&stored).then_some(if value == cell.value { "text" } else { "date" });
                matches.push(Match {
                    sheet: &sheet.name,
                    r#ref: pos,
                    value: value.brief(),
                    r#type,
                    text,
                    formula,
                });
            }
        }
    }
    let withholds = sheets.iter().any(|sheet| !sheet.protection.withheld.is_empty());
    let note = withholds.then_some("View-protected cells were not searched.");
    reply.page((offset, matches.len(), offset + matches.len() < total), |count| Body {
        total,
        note,
        matches: first(&matches, count),
    })
}
