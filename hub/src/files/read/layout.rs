//! Finds the table in a sheet: its header under any titles, and its last row above any totals. Whatever is left
//! out is noted, with its line.

use std::collections::BTreeMap;

use vtable_tools::{Code, Result, clip};

use super::sheet::{Cell, RawColumn, RawTable, Row, Sheet, check_size};
use super::{lines, quote};
use vtable_tools::notation::date;
use vtable_tools::notation::number::{Numeral, is_placeholder};

/// How many rows show what a full row is.
const SAMPLE: usize = 50;
/// More rows than this under the table are part of it.
const MAX_FOOTNOTES: usize = 5;
const MAX_NAME_CHARS: usize = 200;
const TOTALS: &[&str] = &[
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "合计",
    "总计",
    "小计",
    "合計",
    "總計",
];

/// By column.
type Names = BTreeMap<usize, String>;

pub fn find(mut sheet: Sheet<'_>) -> Result<RawTable<'_>> {
    sheet.rows.retain(|row| !row.cells.is_empty());
    let Some(index) = header_index(&sheet.rows) else {
        sheet.notes.push("has no header, so its columns are named by position.".into());
        return under(Names::new(), sheet);
    };
    note(&mut sheet.notes, &sheet.rows[..index], "skips what is above the header");
    sheet.rows.drain(..index);
    let header = sheet.rows.remove(0);
    if let [first, second, ..] = &sheet.rows[..]
        && is_second_header(first, second)
    {
        note(&mut sheet.notes, [&sheet.rows.remove(0)], "skips a second header, or a row of units");
    }
    let repeats: Vec<_> = sheet.rows.extract_if(.., |row| row.cells == header.cells).collect();
    note(&mut sheet.notes, &repeats, "skips a repeat of the header");
    let footer = sheet.rows.split_off(footer_index(&sheet.rows, &header));
    note(&mut sheet.notes, &footer, "skips the totals or remarks at its end");
    note(&mut sheet.notes, sheet.rows.iter().filter(|row| is_total(row)), "includes what may be a total");
    if let Some(width) = header.fields {
        check_widths(&mut sheet, header.line, width)?;
    }
    under(names(&header), sheet)
}

/// For a sheet that is known to be a header and rows.
pub fn under_first_row(mut sheet: Sheet<'_>) -> Result<RawTable<'_>> {
    let header = sheet.rows.drain(..sheet.rows.len().min(1)).next();
    under(header.as_ref().map(names).unwrap_or_default(), sheet)
}

/// Takes every row of `sheet`. A column with neither a name nor a value is left out.
pub fn under(names: Names, sheet: Sheet<'_>) -> Result<RawTable<'_>> {
    let named = |(index, name): (usize, String)| {
        let name = clip(&name.split_whitespace().collect::<Vec<_>>().join(" "), MAX_NAME_CHARS).into_owned();
        (index, RawColumn { name, cells: Vec::new() })
    };
    let mut columns: BTreeMap<_, _> = names.into_iter().map(named).collect();
    let lines: Vec<_> = sheet.rows.iter().map(|row| row.line).collect();
    for (index, row) in sheet.rows.into_iter().enumerate() {
        for (column, cell) in row.cells {
            columns.entry(column).or_default().cells.push((index, cell));
        }
        check_size(lines.len(), columns.len())?;
    }
    if columns.is_empty() {
        return Err(Code::BadFile.error("is empty."));
    }
    let mut columns: Vec<_> = columns.into_values().collect();
    for (position, column) in (1..).zip(&mut columns).filter(|(_, column)| column.name.is_empty()) {
        column.name = format!("c{position}");
    }
    Ok(RawTable { lines, columns, typing: sheet.typing, notes: sheet.notes })
}

fn names(header: &Row<'_>) -> Names {
    header.cells.iter().map(|(column, cell)| (*column, cell.written().into_owned())).collect()
}

/// The header is the first full row, or the row above it when that is a header with a name missing.
fn header_index(rows: &[Row<'_>]) -> Option<usize> {
    let filled: Vec<_> = rows.iter().take(SAMPLE).map(|row| row.cells.len()).collect();
    let usual =
        *filled.iter().max_by_key(|&count| (filled.iter().filter(|other| *other == count).count(), count))?;
    // In a list of one column, a stray delimiter far down makes no header.
    let widest = *filled.iter().take(if usual == 1 { MAX_FOOTNOTES } else { SAMPLE }).max()?;
    let index = filled.iter().position(|&count| count >= usual.max(widest / 2 + 1))?;
    let (full, below) = (&rows[index], rows.get(index + 1));
    let above = index.checked_sub(1).filter(|&above| !holds_data(&rows[above], Some(full)));
    if holds_data(full, below) {
        return above;
    }
    // Where all is text, only its shape tells such a header from a title.
    let is_all_text = below.is_some_and(|below| !holds_data(below, None));
    let lacks_one_name = |&above: &usize| {
        filled[above] > 1 && filled[above] + 1 == filled[index] && rows[above].line + 1 == full.line
    };
    above.filter(|above| is_all_text && lacks_one_name(above)).or(Some(index))
}

/// No value, and words over numbers of the next row. One such word may be a slip in a real row, which has a key.
fn is_second_header(row: &Row<'_>, below: &Row<'_>) -> bool {
    let is_word = |column| {
        row.cell(column).is_some_and(|cell| matches!(cell, Cell::Text(text) if !is_placeholder(text.trim())))
    };
    let over_numbers =
        below.cells.iter().filter(|(column, cell)| is_number(cell) && is_word(*column)).count();
    let has_key = below.cells.first().is_some_and(|(column, _)| row.cell(*column).is_some());
    !holds_data(row, None) && over_numbers > usize::from(has_key)
}

/// Whether a row has a value that is no column's name. Years and dates name columns of other things.
fn holds_data(row: &Row<'_>, below: Option<&Row<'_>>) -> bool {
    let is_period =
        |text: &str| date::is_date(text) || text.parse().is_ok_and(|year: u16| (1900..=2100).contains(&year));
    row.cells.iter().any(|(column, cell)| {
        let text = cell.written();
        if !is_period(text.trim()) {
            return is_number(cell);
        }
        let under = below.and_then(|below| below.cell(*column));
        below.is_none() || under.is_some_and(|under| is_period(under.written().trim()))
    })
}

fn is_number(cell: &Cell<'_>) -> bool {
    Numeral::of(cell.written().trim()).is_some()
}

/// Where the totals and remarks under the table begin.
fn footer_index(rows: &[Row<'_>], header: &Row<'_>) -> usize {
    let is_remark = |row: &Row<'_>| header.cells.len() > 1 && row.cells.len() == 1;
    // A lone cell is a row with one value, unless a gap or a total sets it apart from the table.
    let is_apart = |index: usize| index > 0 && rows[index].line > rows[index - 1].line + 1;
    let tail =
        rows.iter().rev().take(MAX_FOOTNOTES).take_while(|row| is_remark(row) || is_total(row)).count();
    let is_spaced_out = rows.len() > 1 && is_apart(1) && rows[0].line > header.line + 1;
    let starts_footer = |&index: &usize| is_total(&rows[index]) || (is_apart(index) && !is_spaced_out);
    (rows.len() - tail..rows.len()).find(starts_footer).unwrap_or(rows.len())
}

/// A word such as "Total", then numbers alone.
fn is_total(row: &Row<'_>) -> bool {
    let [(_, Cell::Text(label)), figures @ ..] = &row.cells[..] else { return false };
    let label = label.trim().trim_end_matches([':', '：']);
    TOTALS.iter().any(|total| label.eq_ignore_ascii_case(total))
        && !figures.is_empty()
        && figures.iter().all(|(_, cell)| *cell == Cell::Uncalculated || is_number(cell))
}

/// A line with more fields than the header has had its values shifted; one with fewer may have been cut short.
fn check_widths(sheet: &mut Sheet<'_>, header_line: usize, width: usize) -> Result<()> {
    // An empty last field may be the one that was pushed out, unless every line ends so.
    let is_even = sheet.rows.windows(2).all(|pair| pair[0].fields == pair[1].fields);
    for row in &sheet.rows {
        if let Some((last, cell)) = row.cells.last()
            && (*last >= width || (!is_even && row.fields > Some(width)))
        {
            return Err(Code::BadFile.error(format!(
                "has more fields on line {}, which ends with {}, than the {width} of its header on line \
                 {header_line}. Put double quotes around a value that holds the delimiter, or name the column.",
                row.line,
                quote(&cell.written())
            )));
        }
    }
    let short = sheet.rows.iter().filter(|row| row.fields.is_some_and(|fields| fields < width));
    note(&mut sheet.notes, short, "reads NULL at the end of lines with fewer fields than the header");
    Ok(())
}

fn note<'r, 'a: 'r>(notes: &mut Vec<String>, rows: impl IntoIterator<Item = &'r Row<'a>>, what: &str) {
    let mut rows = rows.into_iter();
    if let Some(first) = rows.next() {
        let text = first.cells.iter().take(3).map(|(_, cell)| cell.written()).collect::<Vec<_>>().join(" ");
        notes.push(format!("{what}: {} ({}).", lines(first.line, rows.count() + 1), quote(&text)));
    }
}
