//! `sheet_set_values`.

use std::collections::BTreeMap;
use std::rc::Rc;

use bridge_engine::history::{Change, Report};
use bridge_engine::reply::{Json, Reply, json_len};
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::consent::{self, Preview, Proposal};
use serde::Serialize;
use vtable_tools::catalog::sheet::SetValues;
use vtable_tools::workbook::GENERAL;
use vtable_tools::{Block, Code, Result, clip};

use super::adapter::{Book, Sheet};
use super::address::{Area, Pos};
use super::cell::Cells;
use super::dates::Epoch;
use super::formula_snapshot::FormulaSnapshot;
use super::input::Target;
use super::number_format::has_bare_word;
use super::values::{CellEdit, Leftovers, contents};
use super::{open, pick, unformatted_dates};
use crate::Workbooks;

/// Univer writes without yielding, and the hub gives up on a page that is silent for long.
const MAX_CELLS: usize = 20_000;
/// How many rows and columns one call may add. More is a mistake, and would slow the sheet for good.
const MAX_GROWTH: (usize, usize) = (20_000, 1_000);
/// Excel's limit.
const MAX_FORMAT_CHARS: usize = 255;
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
    notes: Option<String>,
}

pub async fn handle(
    args: &SetValues,
    books: &Rc<Workbooks>,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    consent::obtain(call, async || Ok(plan(args, books)?.proposal())).await?;
    let Plan { sheet, area, snapshot, edit, notes } = plan(args, books)?;
    let mut head = Head {
        edit: None,
        sheet: sheet.name.clone(),
        range: area,
        results: BTreeMap::new(),
        more_results: None,
    };
    let (mut report, mut now) = (Report::default(), None);
    if edit.counts().cells > 0 {
        call.may_commit()?;
        let written = edit.commit(&Leftovers::default())?;
        head.edit =
            Some(call.record("sheet_set_values", &format!("{}!{area}", sheet.name), written.edit.clone()));
        now = Some(written.calculated().await);
        report = written.report;
    }
    report.notes.extend(notes);
    // The write stands, whatever becomes of reading its results.
    let read = now.transpose().and_then(|now| {
        report.side_effects = now.map(|now| snapshot.recalculated(&now)).unwrap_or_default();
        report.side_effect_cells = report.side_effects.len();
        let sheet = pick::sheet(&sheet.book.again()?, Some(&sheet.name))?;
        let cells = sheet.cells(area)?;
        add_results(&sheet, &cells, &mut head, reply);
        report.notes.extend(unformatted_dates::note(&sheet, &cells));
        Ok(())
    });
    if let Err(error) = read {
        report.notes.push(format!("The results could not be read. {}", error.message));
    }
    report.reply(reply, &head)
}

fn add_results(sheet: &Sheet, cells: &Cells, head: &mut Head, reply: &Reply) {
    let formulas = cells.iter().filter(|(_, cell)| cell.formula.is_some());
    let mut results: Vec<_> =
        formulas.map(|(pos, cell)| (*pos, sheet.typed_value(*pos, &cell.value).brief())).collect();
    // Where not all fit, errors matter most.
    results.sort_by_cached_key(|(_, value)| !matches!(value, Value::Text(text) if text.starts_with('#')));
    let (total, mut room) = (results.len(), Some(reply.max_bytes.saturating_sub(FIXED_BYTES) * 2 / 3));
    let fits = |result: &(Pos, Value)| {
        room = room.and_then(|room| room.checked_sub(json_len(result)));
        room.is_some()
    };
    head.results = results.into_iter().take_while(fits).collect();
    head.more_results = Some(total - head.results.len()).filter(|more| *more > 0);
}

fn plan(args: &SetValues, books: &Rc<Workbooks>) -> Result<Plan> {
    let book = open(books)?;
    let (sheet, named) = pick::range(&book, args.sheet.as_deref(), &args.range)?;
    let asked = args.number_format.as_deref().map(|format| checked_format(&book, format)).transpose()?;
    let area = match (&args.values, asked) {
        (Some(Block(rows)), _) => area_of_block(rows, named)?,
        (None, Some(_)) => within_sheet(&sheet, named)?,
        (None, None) => {
            return Err(Code::BadArguments.error("sheet_set_values needs `values`, `number_format` or both."));
        }
    };
    check_size(&sheet, area)?;
    let (mut cells, mut failed_dates) = (contents(&sheet, area.positions())?, Vec::new());
    let mut items = args.values.iter().flat_map(|Block(rows)| rows).flatten();
    for (pos, cell) in &mut cells {
        let Some(item) = items.next() else {
            cell.format = asked.map(str::to_owned);
            continue;
        };
        let target = Target { old: cell, asked, shown: &|| sheet.shown_format(*pos), epoch: book.epoch };
        let input = target.input(item);
        let input =
            input.map_err(|why| Code::InvalidValue.error(format!("{pos}: {why}. Nothing was changed.")))?;
        failed_dates.extend(input.is_failed_date.then_some(*pos));
        *cell = input.cell;
    }
    let note = |pos| {
        format!(
            "{} value(s) that look like dates were stored as text, the first in {pos}. A date must exist, be from \
             {} on, and have no time zone.",
            failed_dates.len(),
            if book.epoch == Epoch::Of1904 { "1904" } else { "March 1900" }
        )
    };
    let (notes, snapshot) = (failed_dates.first().map(note), FormulaSnapshot::take(&book)?);
    Ok(Plan {
        edit: CellEdit::plan(sheet.clone(), cells, true, &snapshot, books)?,
        sheet,
        area,
        snapshot,
        notes,
    })
}

fn checked_format<'a>(book: &Book, format: &'a str) -> Result<&'a str> {
    if format.is_empty() || format.eq_ignore_ascii_case(GENERAL) {
        return Ok(GENERAL);
    }
    match format.chars().count() <= MAX_FORMAT_CHARS && !has_bare_word(format) && book.is_valid_format(format)? {
        true => Ok(format),
        false => Err(Code::InvalidValue.error(format!(
            "`{}` is not a number format. Use Excel's codes, such as #,##0.00, 0%, yyyy-mm-dd or @, with other text \
             in double quotes. Nothing was changed.",
            clip(format, 60)
        ))),
    }
}

fn area_of_block<T>(rows: &[Vec<T>], named: Area) -> Result<Area> {
    let size = (rows.len(), rows.first().map_or(0, Vec::len));
    let area = Area::sized(named.first, size);
    if named != area && named.size() != (1, 1) {
        return Err(Code::BadArguments.error(format!(
            "`values` has {} row(s) of {}, which is {area}, not {named}. Name only the top left cell, or mend the block.",
            size.0, size.1
        )));
    }
    Ok(area)
}

/// Whole rows and columns end where the sheet does.
fn within_sheet(sheet: &Sheet, Area { first, last }: Area) -> Result<Area> {
    let (rows, cols) = sheet.size()?;
    let end = |first: usize, last, edge, length: usize| {
        if last == edge { first.max(length.saturating_sub(1)) } else { last }
    };
    let row = end(first.row, last.row, Area::ALL.last.row, rows);
    Ok(Area { first, last: Pos { row, col: end(first.col, last.col, Area::ALL.last.col, cols) } })
}

fn check_size(sheet: &Sheet, area: Area) -> Result<()> {
    if area.size().0.saturating_mul(area.size().1) > MAX_CELLS {
        return Err(
            Code::TooLarge.error(format!("One call writes at most {MAX_CELLS} cells. Send {area} in parts."))
        );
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
    Ok(())
}

impl Plan {
    fn proposal(&self) -> Proposal {
        let preview = Preview::of(<dyn Change>::all_differences(&self.edit), &[]);
        Proposal { values: self.edit.replaced(), ..preview.into() }
    }
}
