//! `sheet_read`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::value::Value;
use serde::Serialize;
use vtable_tools::catalog::sheet::Read;
use vtable_tools::workbook::GENERAL;
use vtable_tools::{Result, clip};

use super::adapter::{Book, Sheet};
use super::address::{Area, Pos, letters};
use super::cell::{Cell, Cells};
use super::dates::looks_like_date;
use super::ranges::listed;
use super::table::SheetTable;
use super::{Workbooks, pick};

/// How many columns, and how many ranges of a kind, are listed.
const LISTED: usize = 40;

pub async fn handle(args: &Read, book: &Book, memory: &Workbooks, reply: &Reply) -> Result<Json> {
    let (name, offset) = (args.sheet.as_deref(), args.offset.map_or(0, |offset| offset.get()));
    let target = || match &args.range {
        Some(range) => pick::range(book, name, range),
        None => Ok((pick::sheet(book, name)?, Area::ALL)),
    };
    if name.is_none() && args.range.is_none() {
        book.note_read(None)?;
        return overview(book, memory, offset, reply);
    }
    let (mut sheet, area) = target()?;
    let mut cells = sheet.cells(area)?;
    if cells.values().any(Cell::awaits_result) {
        book.calculated().await;
        sheet = target()?.0;
        cells = sheet.cells(area)?;
    }
    book.note_read(Some(&sheet.id))?;
    let view = View::new(&sheet, &cells, area, args.displayed)?;
    // A row that is too long for a page by itself has its cells clipped.
    let page = |chars| view.page(offset, chars, reply);
    page(reply.max_bytes).or_else(|_| page(reply.max_bytes / 8)).or_else(|_| page(50)).or_else(|_| page(12))
}

#[derive(Serialize)]
struct Summary {
    sheet: String,
    rows: usize,
    cols: usize,
    used: Option<Area>,
    #[serde(skip_serializing_if = "Not::not")]
    hidden: bool,
    table: String,
    header_row: Option<usize>,
    columns: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_columns: Option<usize>,
    #[serde(flatten)]
    protected: Protected,
}

#[derive(Serialize)]
struct Protected {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    locked: Vec<Area>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    withheld: Vec<Area>,
}

impl Protected {
    fn of(sheet: &Sheet, area: Area) -> Self {
        Self {
            locked: intersecting(&sheet.protection.locked, area),
            withheld: intersecting(&sheet.protection.withheld, area),
        }
    }
}

fn intersecting(ranges: &[Area], area: Area) -> Vec<Area> {
    ranges.iter().copied().filter(|range| range.intersects(area)).take(LISTED).collect()
}

fn overview(book: &Book, memory: &Workbooks, offset: usize, reply: &Reply) -> Result<Json> {
    #[derive(Serialize)]
    struct Body<'a> {
        workbook: &'a str,
        active: &'a str,
        selection: Option<Area>,
        sheets: &'a [Summary],
    }
    let summary = |(name, sheet): (String, Sheet)| {
        let (table, (rows, cols)) = (SheetTable::open(name.clone(), sheet.clone())?, sheet.size()?);
        let names = table.column_names();
        Ok(Summary {
            rows,
            cols,
            used: table.used(),
            hidden: sheet.is_hidden()?,
            table: name,
            header_row: table.header_row.map(|row| row + 1),
            more_columns: names.len().checked_sub(LISTED).filter(|more| *more > 0),
            columns: first(&names, LISTED).iter().map(|name| clip(name, 80).into_owned()).collect(),
            protected: Protected::of(&sheet, Area::ALL),
            sheet: sheet.name,
        })
    };
    let sheets = memory.tables(book)?.into_iter().skip(offset).map(summary).collect::<Result<Vec<_>>>()?;
    let (workbook, active, selection) = (&book.name()?, &book.active_sheet()?.name, book.selection());
    reply.page((offset, sheets.len(), false), |count| Body {
        workbook,
        active,
        selection,
        sheets: first(&sheets, count),
    })
}

/// The rows and columns of a range that hold anything.
struct View<'a> {
    sheet: &'a Sheet,
    cells: &'a Cells,
    area: Area,
    displayed: bool,
    rows: BTreeSet<usize>,
    cols: BTreeSet<usize>,
    merges: Vec<Area>,
}

#[derive(Default)]
struct Line<'a> {
    row: usize,
    csv: String,
    formulas: Vec<(Pos, String)>,
    clipped: Vec<&'a Pos>,
    formats: Vec<(String, Pos)>,
    text_dates: Vec<Pos>,
}

impl<'a> View<'a> {
    fn new(sheet: &'a Sheet, cells: &'a Cells, area: Area, displayed: bool) -> Result<Self> {
        let (rows, cols) = cells.keys().map(|pos| (pos.row, pos.col)).unzip();
        Ok(Self { sheet, cells, area, displayed, rows, cols, merges: sheet.merges()? })
    }

    fn line(&self, row: usize, chars: usize) -> Result<Line<'a>> {
        let mut line = Line { row, csv: (row + 1).to_string(), ..Line::default() };
        for &col in &self.cols {
            line.csv.push(',');
            let Some((pos, cell)) = self.cells.get_key_value(&Pos { row, col }) else { continue };
            let format =
                matches!(cell.value, Value::Number(_)).then(|| self.sheet.shown_format(*pos)).flatten();
            let text = match &cell.value {
                Value::Number(_) if !self.displayed => {
                    self.sheet.typed_as(format.as_deref(), &cell.value).to_text()
                }
                value => self.sheet.displayed(*pos, value)?,
            };
            line.csv += &field(&clip(&text, chars), matches!(cell.value, Value::Text(_)));
            line.formats.extend(format.filter(|format| format != GENERAL).map(|format| (format, *pos)));
            line.text_dates
                .extend(matches!(&cell.value, Value::Text(text) if looks_like_date(text)).then_some(pos));
            line.formulas
                .extend(cell.formula.iter().map(|formula| (*pos, clip(formula, chars).into_owned())));
            let is_clipped = cell.formula.iter().chain([&text]).any(|whole| clip(whole, chars) != **whole);
            line.clipped.extend(is_clipped.then_some(pos));
        }
        Ok(line)
    }

    fn page(&self, offset: usize, chars: usize, reply: &Reply) -> Result<Json> {
        #[derive(Serialize)]
        struct Body<'a> {
            sheet: &'a str,
            used: Option<Area>,
            csv: String,
            formulas: BTreeMap<Pos, &'a str>,
            #[serde(skip_serializing_if = "BTreeMap::is_empty")]
            number_formats: BTreeMap<&'a str, String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            text_dates: Option<String>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            clipped: Vec<&'a Pos>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            merged: Vec<Area>,
            #[serde(flatten)]
            protected: Protected,
        }
        let (mut lines, mut bytes) = (Vec::new(), 0);
        for &row in self.rows.iter().skip(offset) {
            if bytes > reply.max_bytes {
                break;
            }
            let line = self.line(row, chars)?;
            bytes += line.csv.len();
            lines.push(line);
        }
        let head = self.cols.iter().fold("row".to_owned(), |head, col| format!("{head},{}", letters(*col)));
        let (used, has_more) =
            (Area::around(self.cells.keys().copied()), offset + lines.len() < self.rows.len());
        reply.page((offset, lines.len(), has_more), |count| {
            let lines = first(&lines, count);
            let mut shown = self.area;
            shown.first.row = lines.first().filter(|_| offset > 0).map_or(shown.first.row, |line| line.row);
            let is_last = offset + count >= self.rows.len();
            shown.last.row = lines.last().filter(|_| !is_last).map_or(shown.last.row, |line| line.row);
            Body {
                sheet: &self.sheet.name,
                used,
                csv: lines.iter().fold(head.clone(), |csv, line| csv + "\n" + &line.csv),
                formulas: lines
                    .iter()
                    .flat_map(|line| &line.formulas)
                    .map(|(pos, text)| (*pos, &**text))
                    .collect(),
                number_formats: formats(lines),
                text_dates: listed(lines.iter().flat_map(|line| &line.text_dates).copied().collect()),
                clipped: lines.iter().flat_map(|line| &line.clipped).copied().take(LISTED).collect(),
                merged: self.merges.iter().copied().filter(|range| range.intersects(shown)).collect(),
                protected: Protected::of(self.sheet, shown),
            }
        })
    }
}

/// The cells that have each number format.
fn formats<'a>(lines: &'a [Line<'_>]) -> BTreeMap<&'a str, String> {
    let mut cells = BTreeMap::<_, Vec<_>>::new();
    for (format, pos) in lines.iter().flat_map(|line| &line.formats) {
        cells.entry(&**format).or_default().push(*pos);
    }
    cells.into_iter().filter_map(|(format, cells)| Some((format, listed(cells)?))).collect()
}

/// Text that could pass for a number, a date, a boolean or an empty cell is quoted too.
fn field(text: &str, is_text: bool) -> String {
    let looks_otherwise = text.is_empty()
        || text.trim() != text
        || text.parse::<f64>().is_ok()
        || looks_like_date(text)
        || text.to_lowercase().parse::<bool>().is_ok();
    if text.contains([',', '"', '\n', '\r']) || (is_text && looks_otherwise) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.into()
    }
}
