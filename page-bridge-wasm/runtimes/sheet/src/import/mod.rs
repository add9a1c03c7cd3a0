//! `sheet_import_xlsx`. The hub knows the file format, and this what the workbook can take.

mod change;
mod fit;
mod rename;
mod results;
mod widths;

use std::rc::Rc;

use bridge_engine::files::Transfer;
use bridge_engine::history::{Difference, Place, What};
use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::consent::{self, Proposal, ROWS_SHOWN, Row};
use serde::Serialize;
use vtable_tools::catalog::sheet::ImportXlsx;
use vtable_tools::workbook::{Imported, Statistics, Workbook};
use vtable_tools::{Code, Result};

use self::change::{Swap, check_may_swap};
use super::adapter::{Book, Sheet};
use super::formula_snapshot::FormulaSnapshot;
use super::open;
use crate::Workbooks;

#[derive(Serialize)]
struct Body<'a> {
    edit: &'a str,
    statistics: &'a Statistics,
    sheets: &'a [&'a str],
    warnings: Vec<String>,
}

pub async fn handle(args: &ImportXlsx, books: &Workbooks, call: &CallContext, reply: &Reply) -> Result<Json> {
    let (name, Imported { book: mut file, mut losses }) = Transfer::workbook(call.transfer.as_deref())?;
    consent::obtain(call, async || proposal(&file, &replaced(&open(books)?, args)?)).await?;
    let book = open(books)?;
    let old = replaced(&book, args)?;
    let allows_network = books.options.allows_network_formulas();
    let mut warnings = rename::apart_from(&mut file, Some(&book).filter(|_| args.append))?;
    if args.append && !allows_network {
        FormulaSnapshot::take(&book)?.check_new_sheets()?;
    }
    warnings.extend(fit::to(&book, &mut file, args.append, allows_network, &mut losses)?);
    widths::make_room(&book, &mut file, &mut losses)?;
    call.may_commit()?;
    let (swap, ids) = Swap::run(&book, &old, &file)?;
    let edit = call.record("sheet_import_xlsx", &name, Rc::new(swap));
    // The import stands, whatever becomes of reading its results.
    let differing = results::compare(&book, &ids, &file).await;
    let differing =
        differing.unwrap_or_else(|error| vec![format!("The results were not checked. {}", error.message)]);
    let warnings = [differing, warnings, losses.warnings()].concat();
    let (statistics, sheets) =
        (file.statistics(), file.sheets.iter().map(|sheet| &*sheet.name).collect::<Vec<_>>());
    reply.sample(warnings.len() + sheets.len(), |count| {
        let left_off = warnings.len().checked_sub(count).filter(|more| *more > 0);
        let left_off = left_off.map(|more| format!("{more} more did not fit in max_bytes."));
        Body {
            edit: &edit,
            statistics: &statistics,
            sheets: first(&sheets, count.saturating_sub(warnings.len())),
            warnings: first(&warnings, count).iter().cloned().chain(left_off).collect(),
        }
    })
}

/// The sheets that are to go, if the import may run.
fn replaced(book: &Book, args: &ImportXlsx) -> Result<Vec<Sheet>> {
    let old = if args.append { Vec::new() } else { book.sheets()? };
    check_may_swap(book, &old)?;
    let unread = if args.append { Vec::new() } else { book.unread_changes()? };
    if unread.is_empty() {
        return Ok(old);
    }
    let changed = old.iter().filter(|sheet| unread.iter().flatten().any(|id| *id == sheet.id));
    let changed = changed.map(|sheet| &*sheet.name).collect::<Vec<_>>().join(", ");
    Err(Code::Conflict.error(format!(
        "The user has changed {} since you last read it, and the import would discard that. Nothing was changed. \
         Look with sheet_read and call again, or pass `append`.",
        if changed.is_empty() { "the workbook" } else { &changed }
    )))
}

fn proposal(file: &Workbook, old: &[Sheet]) -> Result<Proposal> {
    let differences = change::Names::of(old, file).differences();
    let fingerprint = |sheet: &Sheet| Ok((sheet.id.clone(), Value::Text(sheet.fingerprint()?.to_string())));
    Ok(Proposal {
        changes: differences.len(),
        rows: differences.into_iter().take(ROWS_SHOWN).map(Row::from).collect(),
        values: old.iter().map(fingerprint).collect::<Result<_>>()?,
        ..Proposal::default()
    })
}

fn of_sheet(name: &str, what: What) -> Difference {
    Difference { place: Place::Cells { sheet: name.into(), range: None }, what }
}

/// The first few of `items`, for a warning.
fn listed(items: &[String]) -> String {
    const LISTED: usize = 5;
    let more = items.len().checked_sub(LISTED).filter(|more| *more > 0);
    first(items, LISTED).join(", ") + &more.map(|more| format!(" and {more} more")).unwrap_or_default()
}
