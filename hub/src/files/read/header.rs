//! Tells a table's header from the titles above it and the records below, and names the columns by it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use vtable_tools::notation::date;
use vtable_tools::notation::number::is_placeholder;

use super::sheet::{Cell, Merge, Row};

/// How many rows show what a full row is.
const SAMPLE: usize = 50;
/// How many rows of a list of one column may be titles.
const MAX_TITLES: usize = 5;
/// The most rows that are taken for one header without being named.
const MAX_LEVELS: usize = 3;

/// By column.
pub type Names = BTreeMap<usize, String>;

/// Which of `rows` are the header.
pub fn guess(rows: &[Row<'_>], merges: &[Merge]) -> Option<Range<usize>> {
    let index = first_full(rows)?;
    let groups = |upper: usize| groups_next(&rows[upper..], merges);
    let Some(found) = (index.saturating_sub(2)..=index).find(|&upper| groups(upper)) else {
        return Some(index..index + 1);
    };
    let top = (found.saturating_sub(MAX_LEVELS - 2)..found).rfind(|&upper| groups(upper)).unwrap_or(found);
    let last =
        (found + 1..top + MAX_LEVELS - 1).find(|&upper| !groups(upper)).unwrap_or(top + MAX_LEVELS - 1);
    // A row that tells every column apart needs no more words.
    let is_enough = last == index && names_all(&rows[index], &rows[top]);
    Some(if is_enough { index..index + 1 } else { top..last + 1 })
}

/// The first full row, or the row above it when that is a header with a name missing.
fn first_full(rows: &[Row<'_>]) -> Option<usize> {
    let filled: Vec<_> = rows.iter().take(SAMPLE).map(|row| row.cells.len()).collect();
    let usual =
        *filled.iter().max_by_key(|&count| (filled.iter().filter(|other| *other == count).count(), count))?;
    // In a list of one column, a stray delimiter far down makes no header.
    let widest = *filled.iter().take(if usual == 1 { MAX_TITLES } else { SAMPLE }).max()?;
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

/// Whether the first of `rows` names groups of the second's columns, as Phone stands over home and work.
fn groups_next(rows: &[Row<'_>], merges: &[Merge]) -> bool {
    let [upper, lower, below @ ..] = rows else { return false };
    let is_own = |(column, cell): &(usize, Cell<'_>)| lower.cell(*column).is_none_or(|under| under == cell);
    let spans = spans(upper, merges);
    let is_merged = |cell: &(usize, Cell<'_>)| spans.contains_key(&cell.0);
    // A title is alone in its row, and a record fills the first column with a value of its own.
    let is_shaped = match &upper.cells[..] {
        [] => false,
        [only] => is_merged(only) && lower.cells.first().is_some_and(|(column, _)| *column < only.0),
        all @ [first, ..] => is_own(first) || all.iter().all(|cell| is_own(cell) || is_merged(cell)),
    };
    is_shaped
        && upper.line + 1 == lower.line
        && !upper.cells.iter().all(is_own)
        && lower.cells.iter().any(|(column, _)| upper.cell(*column).is_none())
        && !holds_data(upper, Some(lower))
        && !holds_data(lower, below.first())
}

fn names_all(row: &Row<'_>, upper: &Row<'_>) -> bool {
    let mut seen = HashSet::new();
    upper.cells.iter().all(|(column, _)| row.cell(*column).is_some())
        && row.cells.iter().all(|(_, cell)| seen.insert(cell.written()))
}

/// For each cell of the row that is merged with those to its right, the last of them.
fn spans(row: &Row<'_>, merges: &[Merge]) -> BTreeMap<usize, usize> {
    let across = merges.iter().filter(|merge| merge.lines.contains(&row.line));
    across
        .map(|merge| (*merge.columns.start(), *merge.columns.end()))
        .filter(|(first, last)| last > first)
        .collect()
}

/// Each column's words from the top down. Text has no merges, so there a group reaches to the next one.
pub fn names(header: &[Row<'_>], merges: &[Merge]) -> Names {
    let spans: Vec<_> = header.iter().map(|row| spans(row, merges)).collect();
    let name = |column: usize| {
        let word = |level: usize| {
            let cells = &header[level].cells;
            let (start, cell) = cells[..cells.partition_point(|(other, _)| *other <= column)].last()?;
            let heads_group = || {
                header[level + 1..].iter().any(|lower| lower.cell(*start).is_some())
                    && header[..level]
                        .iter()
                        .all(|upper| (start + 1..=column).all(|at| upper.cell(at).is_none()))
            };
            let is_grouped = || {
                spans[level]
                    .get(start)
                    .map_or_else(|| merges.is_empty() && heads_group(), |last| column <= *last)
            };
            (*start == column || is_grouped()).then(|| cell.written())
        };
        let mut words: Vec<_> = (0..header.len()).filter_map(word).collect();
        words.dedup();
        (column, words.join(" "))
    };
    header.iter().flat_map(|row| &row.cells).map(|(column, _)| name(*column)).collect()
}

/// No value, and words over numbers of the next row. One such word may be a slip in a real row, which has a key.
pub fn is_units(row: &Row<'_>, below: &Row<'_>) -> bool {
    let over_numbers =
        below.cells.iter().filter(|(column, cell)| cell.is_numeral() && has_word(row, *column)).count();
    let has_key = below.cells.first().is_some_and(|(column, _)| row.cell(*column).is_some());
    over_numbers > usize::from(has_key) && !holds_data(row, None)
}

/// An early row that may be the real header, under lines such as `Author,Li` that are as wide as the table.
pub fn rival<'r, 'a>(rows: &'r [Row<'a>]) -> Option<&'r Row<'a>> {
    let rows = &rows[..rows.len().min(SAMPLE)];
    let is_apart = |index: usize| index > 0 && rows[index].line > rows[index - 1].line + 1;
    let is_spaced_out = (1..rows.len()).filter(|&index| is_apart(index)).count() > 2;
    let is_rival = |&index: &usize| {
        let (above, row, below) = (&rows[..index], &rows[index], &rows[index + 1..]);
        let starts_values = |&(column, _): &(usize, Cell<'_>)| {
            let has_value = |row: &Row<'_>| row.cell(column).is_some_and(Cell::is_value);
            has_value(&below[0])
                && has_word(row, column)
                && below.iter().all(|row| has_value(row) || !has_word(row, column))
                && (above.iter().any(|row| has_word(row, column)) || below.len() > 2 * above.len())
        };
        row.cells.len() >= below[0].cells.len().max(2)
            && !holds_data(row, below.first())
            && ((is_apart(index) && !is_spaced_out) || row.cells.iter().any(starts_values))
    };
    (0..rows.len().saturating_sub(1)).rfind(is_rival).map(|index| &rows[index])
}

fn has_word(row: &Row<'_>, column: usize) -> bool {
    row.cell(column).is_some_and(|cell| {
        matches!(cell, Cell::Text(text) if !is_placeholder(text.trim()) && !text.starts_with('#'))
            && !cell.is_numeral()
    })
}

/// Whether a row has a value that is no column's name. Years and dates name columns of other things.
fn holds_data(row: &Row<'_>, below: Option<&Row<'_>>) -> bool {
    let is_period =
        |text: &str| date::is_date(text) || text.parse().is_ok_and(|year: u16| (1900..=2100).contains(&year));
    row.cells.iter().any(|(column, cell)| {
        let text = cell.written();
        if !is_period(text.trim()) {
            return cell.is_numeral();
        }
        let under = below.and_then(|below| below.cell(*column));
        below.is_none() || under.is_some_and(|under| is_period(under.written().trim()))
    })
}
