//! A sheet of an .xlsx or .xlsm. Cells are streamed, because calamine's ranges are dense: one far cell would fill
//! the memory.

use std::io::Cursor;

use calamine::{Style, Xlsx, XlsxError};
use vtable_tools::Result;

use super::builder::SheetBuilder;
use super::unreadable;
use crate::files::docx::Package;
use crate::files::read::sheet::{Cell, Sheet};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// A sheet has few, and each must be looked for in the archive.
const MAX_TABLES: usize = 20;

pub fn read(workbook: &mut Workbook<'_>, bytes: &[u8], name: &str) -> Result<Sheet<'static>> {
    let mut cells = SheetBuilder::default();
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let widths: Vec<_> = reader.styles().iter().map(padded_width).collect();
    while let Some(found) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
        cells.push(found.pos, found.value.into(), found.formula.is_some())?;
    }
    drop(reader);
    if cells.sheet.is_empty() {
        return Ok(cells.sheet);
    }
    let Settings { asks_for_recalculation, total_lines } = Settings::of(bytes, name).unwrap_or_default();
    cells.sheet.total_lines = total_lines;
    if asks_for_recalculation {
        cells.doubt_zero_results();
    }
    if widths.iter().any(Option::is_some) {
        pad_codes(&mut cells.sheet, workbook, name, &widths).map_err(unreadable)?;
    }
    cells.finish(&workbook.merge_cells_by_sheet_name(name).map_err(unreadable)?)
}

/// What the file says of a sheet, and calamine does not pass on.
#[derive(Default)]
struct Settings {
    asks_for_recalculation: bool,
    total_lines: Vec<usize>,
}

impl Settings {
    /// None if those parts are damaged. The cells can be read without them.
    fn of(bytes: &[u8], name: &str) -> Option<Self> {
        let mut package = Package::open(bytes).ok()?;
        let path = package.relationships("").ok()?.parts("officeDocument").next()?;
        let workbook = package.part(&path).ok()??;
        let flag = workbook.child("calcPr").and_then(|settings| settings.attribute("fullCalcOnLoad"));
        let id = workbook
            .child("sheets")?
            .all("sheet")
            .find(|sheet| sheet.attribute("name") == Some(name))?
            .attribute("id")?;
        let sheet = package.relationships(&path).ok()?.part("worksheet", id)?;
        let tables = package.relationships(&sheet).ok()?;
        let total_line = |path: String| {
            let table = package.part(&path).ok()??;
            table.attribute("totalsRowCount").filter(|count| *count != "0")?;
            table.attribute("ref")?.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        };
        let total_lines = tables.parts("table").take(MAX_TABLES).filter_map(total_line).collect();
        Some(Self { asks_for_recalculation: matches!(flag, Some("1" | "true")), total_lines })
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
            && let Some(cell) = sheet.cell_mut(row as usize + 1, column as usize)
            && let Cell::Number(number) = *cell
            && number >= 0.0
            && number.fract() == 0.0
        {
            *cell = Cell::Text(format!("{number:0width$}").into());
        }
    }
    Ok(())
}
