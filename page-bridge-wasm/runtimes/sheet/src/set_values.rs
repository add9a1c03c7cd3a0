//! `sheet_set_values`.

use std::collections::BTreeMap;
use std::rc::Rc;

use bridge_engine::history::{Change, Report};
use bridge_engine::reply::{Json, Reply, json_len};
use bridge_engine::value::{MAX_SAFE_INTEGER, Value};
use bridge_page::call::CallContext;
use bridge_page::consent::{self, Preview, Proposal};
use serde::Serialize;
use vtable_tools::catalog::sheet::SetValues;
use vtable_tools::{Code, Result};

use super::adapter::Sheet;
use super::address::{Area, Pos};
use super::cell::{Cell, Cells};
use super::formula_snapshot::FormulaSnapshot;
use super::values::CellEdit;
use super::{dates, open, pick};
use crate::Workbooks;

/// Univer writes without yielding, and the hub gives up on a page that is silent for long.
const MAX_CELLS: usize = 20_000;
/// How many rows and columns one call may add. More is a mistake, and would slow the sheet for good.
const MAX_GROWTH: (usize, usize) = (20_000, 1_000);
/// Excel's limit.
const MAX_CELL_UNITS: usize = 32_767;
/// What a result takes besides its lists.
const FIXED_BYTES: usize = 400;

#[derive(Serialize)]
struct Head {
    edit: Option<String>,
    sheet: String,
    range: Area,
    results: BTreeMap<Pos, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_results: Option<usize>,
}

struct Plan {
    sheet: Sheet,
    area: Area,
    snapshot: FormulaSnapshot,
    edit: CellEdit,
}

pub async fn handle(
    args: &SetValues,
    books: &Rc<Workbooks>,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    consent::obtain(call, async || Ok(plan(args, books)?.proposal())).await?;
    let Plan { sheet, area, snapshot, edit } = plan(args, books)?;
    let mut head = Head {
        edit: None,
        sheet: sheet.name.clone(),
        range: area,
        results: BTreeMap::new(),
        more_results: None,
    };
    let mut report = Report::default();
    if edit.counts().cells > 0 {
        call.may_commit()?;
        let (done, committed) = edit.commit()?;
        (head.edit, report) = (
            Some(call.record("sheet_set_values", &format!("{}!{area}", sheet.name), Rc::new(done))),
            committed,
        );
    }
    // The write stands, whatever becomes of reading its results.
    if let Err(error) = add_results(&sheet, &snapshot, &mut head, &mut report, reply).await {
        report.notes.push(format!("The results could not be read. {}", error.message));
    }
    report.reply(reply, &head)
}

async fn add_results(
    sheet: &Sheet,
    before: &FormulaSnapshot,
    head: &mut Head,
    report: &mut Report,
    reply: &Reply,
) -> Result<()> {
    let has_formulas = before.has_formulas() || !sheet.all_formulas()?.is_empty();
    if has_formulas && head.edit.is_some() && !sheet.book.calculated().await {
        return Err(Code::Timeout.error("Univer is still calculating: use sheet_read later."));
    }
    let sheet = pick::sheet(&sheet.book.again()?, Some(&sheet.name))?;
    report.side_effects = before.recalculated(&FormulaSnapshot::take(&sheet.book)?);
    report.side_effect_cells = report.side_effects.len();
    let formulas = sheet.cells(head.range)?.into_iter().filter(|(_, cell)| cell.formula.is_some());
    let mut results: Vec<_> =
        formulas.map(|(pos, cell)| (pos, sheet.typed_value(pos, &cell.value).brief())).collect();
    // Where not all fit, errors matter most.
    results.sort_by_cached_key(|(_, value)| !matches!(value, Value::Text(text) if text.starts_with('#')));
    let (total, mut room) = (results.len(), Some(reply.max_bytes.saturating_sub(FIXED_BYTES) * 2 / 3));
    let fits = |result: &(Pos, Value)| {
        room = room.and_then(|room| room.checked_sub(json_len(result)));
        room.is_some()
    };
    head.results = results.into_iter().take_while(fits).collect();
    head.more_results = Some(total - head.results.len()).filter(|more| *more > 0);
    Ok(())
}

fn plan(args: &SetValues, books: &Rc<Workbooks>) -> Result<Plan> {
    let (book, rows) = (open(books)?, &args.values.0);
    let (sheet, named) = pick::range(&book, args.sheet.as_deref(), &args.range)?;
    let size = (rows.len(), rows.first().map_or(0, Vec::len));
    let area = Area::sized(named.first, size);
    if named != area && named.size() != (1, 1) {
        return Err(Code::BadArguments.error(format!(
            "`values` has {} row(s) of {}, which is {area}, not {named}. Name only the top left cell, or mend the block.",
            size.0, size.1
        )));
    }
    if size.0 * size.1 > MAX_CELLS {
        return Err(Code::TooLarge
            .error(format!("One call writes at most {MAX_CELLS} cells. Send the block in parts.")));
    }
    let (height, width) = sheet.size()?;
    if !Area::ALL.holds(area.last)
        || area.last.row >= height + MAX_GROWTH.0
        || area.last.col >= width + MAX_GROWTH.1
    {
        return Err(Code::TooLarge.error(format!(
            "{area} lies too far beyond {}, which has {height} rows and {width} columns. One call adds at most {} and {}.",
            sheet.name, MAX_GROWTH.0, MAX_GROWTH.1
        )));
    }
    let mut cells = Cells::new();
    for (row, items) in (area.first.row..).zip(rows) {
        for (col, item) in (area.first.col..).zip(items) {
            let pos = Pos { row, col };
            let cell = cell(item, || sheet.has_date_format(pos));
            cells.insert(
                pos,
                cell.map_err(|why| Code::InvalidValue.error(format!("{pos}: {why}. Nothing was changed.")))?,
            );
        }
    }
    let snapshot = FormulaSnapshot::take(&book)?;
    Ok(Plan { edit: CellEdit::plan(sheet.clone(), cells, true, &snapshot, books)?, sheet, area, snapshot })
}

impl Plan {
    fn proposal(&self) -> Proposal {
        let preview = Preview::of(<dyn Change>::all_differences(&self.edit), &[]);
        Proposal { values: self.edit.replaced(), ..preview.into() }
    }
}

fn cell(
    item: &serde_json::Value,
    has_date_format: impl Fn() -> bool,
) -> std::result::Result<Cell, &'static str> {
    use serde_json::Value as Item;
    let value = match item {
        Item::Bool(flag) => Value::Bool(*flag),
        Item::Number(number) => match number.as_f64() {
            Some(near) if number.is_f64() || near.abs() <= MAX_SAFE_INTEGER => Value::Number(near),
            _ => return Err("a whole number this long would be rounded; send it as a string"),
        },
        Item::String(text) if text.encode_utf16().count() > MAX_CELL_UNITS => {
            return Err("a cell holds at most 32767 characters");
        }
        Item::String(text) if text.starts_with('=') && text.len() > 1 => {
            return Ok(Cell { formula: Some(text.clone()), ..Cell::default() });
        }
        Item::String(text) if text.starts_with("'=") => Value::Text(text.replacen('\'', "", 1)),
        Item::String(text) if !text.is_empty() => dates::from_iso(text)
            .filter(|_| has_date_format())
            .map_or_else(|| Value::Text(text.clone()), Value::Number),
        _ => Value::Null,
    };
    Ok(Cell { value, ..Cell::default() })
}
