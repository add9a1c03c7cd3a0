//! Finds the table in a sheet: its header under any titles, and its records among any totals. Whatever is assumed is
//! noted, with its line and the way to say otherwise.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use vtable_tools::{Code, Result, clip};

use super::header::{self, Names};
use super::hints::Header;
use super::sheet::{RawColumn, RawTable, Row, Sheet, Typing, check_size};
use super::totals::{self, MAX_FOOTNOTES, Verdict};
use super::{Hints, lines, quote};

const MAX_NAME_CHARS: usize = 200;
/// How many lines a condition in a note may list.
const LISTED_LINES: usize = 30;
const KEEP: &str = "To keep every row, pass `all_rows: true`.";

pub fn find<'a>(mut sheet: Sheet<'a>, hints: &Hints) -> Result<RawTable<'a>> {
    let is_exact = sheet.typing == Typing::Exact;
    sheet.rows.retain(|row| is_exact || !row.cells.is_empty());
    let header = match &hints.header {
        Some(Header::Missing) => Vec::new(),
        Some(Header::Lines(lines)) => take_named_header(&mut sheet, lines)?,
        None => take_likely_header(&mut sheet, hints),
    };
    note_merges(&mut sheet);
    if !hints.all_rows && !is_exact {
        drop_repeats(&mut sheet, &header);
        drop_totals(&mut sheet, header.last());
    }
    if let Some((width, line)) = header.iter().filter_map(|row| Some((row.fields?, row.line))).max() {
        check_widths(&mut sheet, line, width)?;
    }
    under(header::names(&header, &sheet.merges), sheet)
}

/// For a sheet that is known to be a header and rows, unless the call says otherwise.
pub fn under_first_row<'a>(mut sheet: Sheet<'a>, hints: &Hints) -> Result<RawTable<'a>> {
    if hints.header.is_some() {
        return find(sheet, hints);
    }
    let header: Vec<_> = sheet.rows.drain(..sheet.rows.len().min(1)).collect();
    under(header::names(&header, &[]), sheet)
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

fn take_named_header<'a>(sheet: &mut Sheet<'a>, lines: &RangeInclusive<usize>) -> Result<Vec<Row<'a>>> {
    let end = sheet.rows.partition_point(|row| row.line <= *lines.end());
    let header: Vec<_> = sheet.rows.drain(..end).filter(|row| lines.contains(&row.line)).collect();
    if header.is_empty() {
        let next = sheet
            .rows
            .first()
            .map_or("It ends before that".into(), |row| format!("The next is {}", cite([row])));
        return Err(
            Code::BadArguments.error(format!("has no row on line {} for `header`. {next}.", lines.start()))
        );
    }
    Ok(header)
}

fn take_likely_header<'a>(sheet: &mut Sheet<'a>, hints: &Hints) -> Vec<Row<'a>> {
    let Sheet { rows, notes, merges, .. } = sheet;
    let found = header::guess(rows, merges).unwrap_or_default();
    let (titles, header): (Vec<_>, Vec<_>) =
        (rows.drain(..found.start).collect(), rows.drain(..found.len()).collect());
    if let (Some(first), Some(last)) = (header.first(), header.last()) {
        let as_if = format!(
            "This is as with {}; change that if it is wrong",
            hints.naming_header(&(first.line..=last.line))
        );
        if let Some(title) = titles.last() {
            let joined =
                (title.line + 1 == first.line && title.cells.len() > 1).then_some(title.line..=last.line);
            let or_join = joined
                .map(|lines| format!(", or join both rows' names with {}", hints.naming_header(&lines)));
            notes.push(format!(
                "skips what is above the header: {}. {as_if}{}.",
                cite(&titles),
                or_join.unwrap_or_default()
            ));
        }
        if header.len() > 1 {
            notes.push(format!("names its columns from several rows: {}. {as_if}.", cite(&header)));
        }
        if let [units, below, ..] = &rows[..]
            && !hints.all_rows
            && header::is_units(units, below)
        {
            let (units, argument) = (cite([units]), hints.naming_header(&(units.line..=units.line)));
            notes.push(format!(
                "skips a second header, or a row of units: {units}. {KEEP} If it is the header, pass {argument}."
            ));
            rows.remove(0);
        }
    } else if let Some(first) = rows.first() {
        let argument = hints.naming_header(&(first.line..=first.line));
        notes.push(format!(
            "has no header, so its columns are named by position. If {} is one, pass {argument}.",
            cite([first])
        ));
    }
    if let Some(rival) = header::rival(rows).filter(|rival| header.iter().all(|row| row.cells != rival.cells))
    {
        let argument = hints.naming_header(&(rival.line..=rival.line));
        notes.push(format!("takes {} for a record. If it is the header, pass {argument}.", cite([rival])));
    }
    header
}

fn note_merges(sheet: &mut Sheet<'_>) {
    let Some(top) = sheet.rows.first().map(|row| row.line) else { return };
    let down =
        sheet.merges.iter().map(|merge| &merge.lines).filter(|lines| lines.end() > lines.start().max(&top));
    if let Some(first) = down.clone().map(|lines| *lines.start()).min() {
        sheet.notes.push(format!(
            "has cells merged over several rows ({}): text is repeated in each row, and a number is only in the first.",
            lines(first, down.count())
        ));
    }
}

fn drop_repeats(sheet: &mut Sheet<'_>, header: &[Row<'_>]) {
    let repeats: Vec<_> =
        sheet.rows.extract_if(.., |row| header.iter().any(|own| own.cells == row.cells)).collect();
    if !repeats.is_empty() {
        sheet.notes.push(format!("skips a repeat of the header: {}. {KEEP}", cite(&repeats)));
    }
}

fn drop_totals(sheet: &mut Sheet<'_>, header: Option<&Row<'_>>) {
    let Sheet { rows, notes, total_lines, .. } = sheet;
    let verdicts = totals::judge(rows, total_lines);
    let footer = rows.split_off(footer_index(rows, &verdicts, header));
    if !footer.is_empty() {
        notes.push(format!("skips the totals or remarks at its end: {}. {KEEP}", cite(&footer)));
    }
    let doubtful: Vec<_> = rows
        .iter()
        .zip(&verdicts)
        .filter(|(_, verdict)| **verdict == Verdict::Doubtful)
        .map(|(row, _)| row)
        .collect();
    if !doubtful.is_empty() {
        let listed: Vec<_> = doubtful.iter().take(LISTED_LINES).map(|row| row.line.to_string()).collect();
        let which =
            if listed.len() < doubtful.len() { format!("the first {LISTED_LINES}") } else { "that".into() };
        notes.push(format!(
            "includes what may be a total: {}. To leave {which} out, add `WHERE _line NOT IN ({})`.",
            cite(doubtful),
            listed.join(", ")
        ));
    }
    let mut verdicts = verdicts.into_iter();
    let subtotals: Vec<_> = rows.extract_if(.., |_| verdicts.next() == Some(Verdict::Total)).collect();
    if !subtotals.is_empty() {
        notes.push(format!("skips the subtotals among its rows: {}. {KEEP}", cite(&subtotals)));
    }
}

/// Where the totals and remarks under the table begin.
fn footer_index(rows: &[Row<'_>], verdicts: &[Verdict], header: Option<&Row<'_>>) -> usize {
    let is_total = |index: usize| verdicts[index] == Verdict::Total;
    let is_remark =
        |index: usize| header.is_some_and(|header| header.cells.len() > 1) && rows[index].cells.len() == 1;
    // A lone cell is a row with one value, unless a gap or a total sets it apart from the table.
    let is_apart = |index: usize| index > 0 && rows[index].line > rows[index - 1].line + 1;
    let tail = (0..rows.len())
        .rev()
        .take(MAX_FOOTNOTES)
        .take_while(|&index| is_remark(index) || is_total(index))
        .count();
    let is_spaced_out =
        rows.len() > 1 && is_apart(1) && header.is_some_and(|header| rows[0].line > header.line + 1);
    // Such as `-----`, or the end of a Markdown block.
    let is_rule = |index: usize| {
        let text = rows[index].cells[0].1.written();
        text.trim().len() > 2 && text.trim().chars().all(|c| "-=_*`~".contains(c))
    };
    let starts_footer =
        |&index: &usize| is_total(index) || is_rule(index) || (is_apart(index) && !is_spaced_out);
    (rows.len() - tail..rows.len()).find(starts_footer).unwrap_or(rows.len())
}

/// A line with more fields than the header has had its values shifted; one with fewer may have been cut short.
fn check_widths(sheet: &mut Sheet<'_>, header_line: usize, width: usize) -> Result<()> {
    // An empty last field may be the one that was pushed out, unless every line ends so.
    let is_even = sheet.rows.windows(2).all(|pair| pair[0].fields == pair[1].fields);
    let is_too_wide = |row: &Row<'_>, last: usize| last >= width || (!is_even && row.fields > Some(width));
    let mut ends = sheet.rows.iter().filter_map(|row| Some((row, row.cells.last()?)));
    if let Some((row, (_, cell))) = ends.find(|(row, (last, _))| is_too_wide(row, *last)) {
        return Err(Code::BadFile.error(format!(
            "has more fields on line {}, which ends with {}, than the {width} of its header on line {header_line}. \
             Put double quotes around a value that holds the delimiter, or name the column. If the header is on \
             another line, pass `header`.",
            row.line,
            quote(&cell.written())
        )));
    }
    let short = cite(sheet.rows.iter().filter(|row| row.fields.is_some_and(|fields| fields < width)));
    if !short.is_empty() {
        sheet
            .notes
            .push(format!("reads NULL at the end of lines with fewer fields than the header: {short}."));
    }
    Ok(())
}

/// The line of the first row and how it begins, and how many follow. Empty if there is none.
fn cite<'r, 'a: 'r>(rows: impl IntoIterator<Item = &'r Row<'a>>) -> String {
    let mut rows = rows.into_iter();
    let Some(first) = rows.next() else { return String::new() };
    let text = first.cells.iter().take(3).map(|(_, cell)| cell.written()).collect::<Vec<_>>().join(" ");
    format!("{} ({})", lines(first.line, rows.count() + 1), quote(&text))
}
