//! One sheet of an .xlsx file. Cells are streamed, because calamine's ranges are dense: one far cell would fill
//! the memory.

use std::io::Cursor;

use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Style, Xlsx, XlsxError};
use vtable_tools::{Code, Error, Result};
use zip::ZipArchive;

use super::sheet::{Cell, Sheet};
use super::{lines, quote};
use crate::limits::MAX_UNPACKED_BYTES;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Real workbooks unpack to 5 to 30 times their size.
const MAX_UNPACK_RATIO: u64 = 100;
/// What any file may unpack to, however small it is.
const FREE_UNPACKED_BYTES: u64 = 32 << 20;
const LISTED_SHEETS: usize = 20;

/// The sheet called `wanted`, or else the first visible one that is not empty.
pub fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet<'static>> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut all = workbook.sheets_metadata().to_vec();
    all.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let names_besides = |taken: &str| {
        let others = all.iter().filter(|sheet| sheet.name != taken).take(LISTED_SHEETS);
        others.map(|sheet| quote(&sheet.name)).collect::<Vec<_>>().join(", ")
    };
    if let Some(wanted) = wanted {
        let found = all.iter().find(|sheet| sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase());
        let missing =
            || Code::NotFound.error(format!("has no sheet {}. It has {}.", quote(wanted), names_besides("")));
        return read_sheet(&mut workbook, &found.ok_or_else(missing)?.name);
    }
    for name in all.iter().filter(|sheet| sheet.visible == SheetVisible::Visible).map(|sheet| &sheet.name) {
        let mut sheet = read_sheet(&mut workbook, name)?;
        if sheet.is_empty() {
            continue;
        }
        if all.len() > 1 {
            let (name, others) = (quote(name), names_besides(name));
            sheet
                .notes
                .push(format!("is sheet {name}. Passed over: {others}; add #NAME to the path to read one."));
        }
        return Ok(sheet);
    }
    Ok(Sheet::default())
}

/// The declared sizes can be trusted: the zip crate stops reading an entry that passes its own.
fn check_unpacked_size(bytes: &[u8]) -> Result<()> {
    // What is no archive is explained when it is opened as a workbook.
    let Ok(archive) = ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let entries = (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok());
    let unpacked = entries.map(|entry| entry.size()).fold(0, u64::saturating_add);
    let most = (bytes.len() as u64 * MAX_UNPACK_RATIO + FREE_UNPACKED_BYTES).min(MAX_UNPACKED_BYTES);
    if unpacked > most {
        return Err(Code::TooLarge.error(format!(
            "unpacks to {} MiB, and a workbook of its size may unpack to {}. Save the sheet as .csv.",
            unpacked >> 20,
            most >> 20
        )));
    }
    Ok(())
}

fn read_sheet(workbook: &mut Workbook<'_>, name: &str) -> Result<Sheet<'static>> {
    let mut sheet = Sheet::default();
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let widths: Vec<_> = reader.styles().iter().map(padded_width).collect();
    let mut last = None;
    while let Some(found) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
        let Some(cell) = cell(found.value, found.formula.is_some()) else { continue };
        let (row, column) = found.pos;
        if last >= Some(found.pos) {
            return Err(unreadable(XlsxError::Unexpected("its cells are out of order")));
        }
        if last.replace(found.pos).is_none_or(|(last_row, _)| last_row != row) {
            sheet.start_row(row as usize + 1, None)?;
        }
        sheet.push(column as usize, cell)?;
    }
    drop(reader);
    if widths.iter().any(Option::is_some) {
        pad_codes(&mut sheet, workbook, name, &widths).map_err(unreadable)?;
    }
    fill_merged(&mut sheet, workbook.merge_cells_by_sheet_name(name).map_err(unreadable)?)?;
    Ok(sheet)
}

fn cell(value: DataRef<'_>, is_formula: bool) -> Option<Cell<'static>> {
    Some(match value {
        DataRef::Empty => return is_formula.then_some(Cell::Uncalculated),
        DataRef::Int(number) => Cell::Number(number as f64),
        DataRef::Float(number) if number.is_finite() => Cell::Number(number),
        DataRef::Float(_) => Cell::Error("#NUM!".into()),
        DataRef::Bool(flag) => Cell::Bool(flag),
        DataRef::SharedString(text) => Cell::Text(text.to_owned().into()),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cell::Text(text.into())
        }
        DataRef::DateTime(moment) => Cell::Text(iso_text(&moment).into()),
        DataRef::Error(error) => Cell::Error(error.to_string().into()),
    })
}

/// In the forms that SQLite's date functions give.
fn iso_text(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}

/// The digits of a format such as `00000`, by which a spreadsheet shows a code's leading zeros.
fn padded_width(style: &Style) -> Option<usize> {
    let format = &style.number_format.as_ref()?.format_code;
    ((2..=32).contains(&format.len()) && format.bytes().all(|byte| byte == b'0')).then_some(format.len())
}

fn pad_codes(
    sheet: &mut Sheet<'_>,
    workbook: &mut Workbook<'_>,
    name: &str,
    widths: &[Option<usize>],
) -> std::result::Result<(), XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(name)?;
    while let Some((row, column, style)) = reader.next_style_id()? {
        if let Some(&Some(width)) = widths.get(style)
            && let Some(cell) = cell_at(sheet, row, column)
            && let Cell::Number(number) = *cell
            && number >= 0.0
            && number.fract() == 0.0
        {
            *cell = Cell::Text(format!("{number:0width$}").into());
        }
    }
    Ok(())
}

fn cell_at<'s, 'a>(sheet: &'s mut Sheet<'a>, row: u32, column: u32) -> Option<&'s mut Cell<'a>> {
    let row = sheet.rows.binary_search_by_key(&(row as usize + 1), |row| row.line).ok()?;
    let cells = &mut sheet.rows[row].cells;
    let index = cells.binary_search_by_key(&(column as usize), |(column, _)| *column).ok()?;
    Some(&mut cells[index].1)
}

/// A label merged down over several rows belongs to each. A number stays in the first, so that it is summed once.
fn fill_merged(sheet: &mut Sheet<'_>, mut merges: Vec<Dimensions>) -> Result<()> {
    merges.retain(|merge| merge.end.0 > merge.start.0);
    let Some(first) = merges.iter().map(|merge| merge.start.0 as usize + 1).min() else { return Ok(()) };
    sheet.notes.push(format!(
        "has cells merged over several rows ({}): text is repeated in each row, and a number is only in the first.",
        lines(first, merges.len())
    ));
    for Dimensions { start: (top, column), end: (bottom, _) } in merges {
        let Some(label @ Cell::Text(_)) = cell_at(sheet, top, column).cloned() else { continue };
        let below = sheet.rows.partition_point(|row| row.line <= top as usize + 1);
        for index in below..sheet.rows.partition_point(|row| row.line <= bottom as usize + 1) {
            if !sheet.put(index, column as usize, label.clone())? {
                break;
            }
        }
    }
    Ok(())
}

fn unreadable(error: XlsxError) -> Error {
    Code::BadFile.error(match error {
        XlsxError::Password => "has a password. Save it without one.".into(),
        error => {
            format!("is not a sound .xlsx workbook ({error}). Open it in a spreadsheet and save it as .xlsx.")
        }
    })
}
