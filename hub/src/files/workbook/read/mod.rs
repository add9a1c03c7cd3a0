//! An .xlsx as a workbook for a page, with a list of what it leaves out. calamine reads the styles. The rest is read
//! here, since it does not tell array formulas, sizes, hidden lines or what else a sheet has.

mod cells;
mod formula;
mod layout;
mod style;
mod table;
#[cfg(test)]
mod tests;

use std::io::{Cursor, read_to_string};

use calamine::{Reader, Xlsx, XlsxError};
use vtable_tools::files::Scalar;
use vtable_tools::limits::MAX_DOCUMENT_BYTES;
use vtable_tools::losses::Losses;
use vtable_tools::workbook::{Imported, Sheet, Workbook};
use vtable_tools::{Code, Error, Result, clip};
use zip::ZipArchive;

use self::cells::{CellReader, MAX_CELLS, too_many_cells};
use self::style::Styles;
use self::table::Table;
use crate::files::archive::COMPOUND_FILE;
use crate::files::docx::{Element, Package};

/// Several times what the most cells take, so that a larger file is refused before it is parsed.
const MAX_XML_BYTES: u64 = 32 << 20;
const MAX_SHEETS: usize = 200;
const MAX_NAMES: usize = 2_000;
const TOO_LARGE_ADVICE: &str = "Split it, or query it through the `files` of vtable_query.";

/// What a sheet may have and a page is not sent, by the name of its element.
const LEFT_OUT: [(&str, &str); 8] = [
    ("conditionalFormatting", "Conditional formats were left out"),
    ("dataValidation", "Validation rules and drop-down lists were left out"),
    ("hyperlink", "Links became plain text"),
    ("autoFilter", "Filters were left out, and the rows that they hid are hidden"),
    ("sparkline", "Sparklines were left out"),
    ("tablePart", "Tables became plain ranges, without their style and filter"),
    ("oleObject", "Embedded objects were left out"),
    ("control", "Form controls were left out"),
];
/// The same, by the kind of part that the sheet points to.
const PARTS_LEFT_OUT: [(&str, &str); 2] =
    [("comments", "A sheet's comments were left out"), ("pivotTable", "Pivot tables became plain values")];

/// A sheet's entry in the workbook, and where its content is.
struct Listed<'a> {
    /// Among all sheets, as a defined name counts them.
    index: usize,
    name: &'a str,
    state: Option<&'a str>,
    path: String,
}

pub fn read(bytes: &[u8]) -> Result<Imported> {
    check_archive(bytes)?;
    check_cell_count(bytes)?;
    let file = Xlsx::new(Cursor::new(bytes)).map_err(|error| damaged(&error.to_string()))?;
    let (mut package, mut losses) = (Package::open(bytes)?, Losses::default());
    let path = package.relationships("").map_err(in_part("_rels"))?.parts("officeDocument").next();
    let path = path.ok_or_else(|| damaged("it names no workbook"))?;
    let (root, related) = (part(&mut package, &path)?, package.relationships(&path).map_err(in_part(&path))?);
    let mut listed = Vec::new();
    for (index, entry) in root.find("sheet").into_iter().enumerate() {
        let (name, state) = (entry.attribute("name").unwrap_or_default(), entry.attribute("state"));
        match entry.attribute("id").and_then(|id| related.part("worksheet", id)) {
            Some(path) => listed.push(Listed { index, name, state, path }),
            None => losses.note("Chart sheets and macro sheets were left out"),
        }
    }
    if listed.len() > MAX_SHEETS {
        return Err(too_large(&format!("has over {MAX_SHEETS} sheets")));
    }
    let first = listed.first().ok_or_else(|| Code::BadFile.error("has no sheet with cells."))?;
    let styles = Styles::read(file, first.name)?;
    let mut tables = Vec::new();
    for sheet in &listed {
        tables.extend(read_related(&mut package, sheet, &mut losses)?);
    }
    let strings = package.related(&related, "sharedStrings").map_err(in_part("its shared strings"))?;
    let counts_from_1904 = root.child("workbookPr").is_some_and(|settings| is_on(settings, "date1904"));
    let mut cells = CellReader::new(&strings, &styles, &tables, counts_from_1904);
    let mut book = Workbook { counts_from_1904, ..Workbook::default() };
    for sheet in &listed {
        let content = part(&mut package, &sheet.path)?;
        book.sheets.push(read_sheet(sheet, &content, &mut cells, &styles, &mut losses)?);
    }
    read_names(&root, &listed, &tables, &mut book, &mut losses)?;
    if root.child("calcPr").is_some_and(|settings| is_on(settings, "fullCalcOnLoad")) {
        drop_placeholder_results(&mut book);
    }
    if related.parts("vbaProject").next().is_some() {
        losses.note("Macros were left out");
    }
    if root.child("workbookProtection").is_some_and(|settings| is_on(settings, "lockStructure")) {
        losses.note("Protection was left out");
    }
    book.styles = styles.used_by(&mut book.sheets, &mut losses);
    Ok(Imported { book, losses })
}

/// Refuses what is no .xlsx or is too large, without unpacking it.
fn check_archive(bytes: &[u8]) -> Result<()> {
    let other_format =
        |what| Code::BadFile.error(format!("{what}. Open it in a spreadsheet and save it as .xlsx."));
    if bytes.is_empty() {
        return Err(Code::BadFile.error("is empty."));
    } else if bytes.starts_with(COMPOUND_FILE) {
        return Err(match Xlsx::new(Cursor::new(bytes)) {
            Err(XlsxError::Password) => Code::BadFile.error("has a password. Save it without one."),
            _ => other_format("is in the old .xls format"),
        });
    } else if !bytes.starts_with(b"PK") {
        return Err(other_format("is not an .xlsx inside, whatever its name"));
    }
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error.to_string()))?;
    if archive.index_for_name("content.xml").is_some() {
        return Err(other_format("is an OpenDocument file inside"));
    }
    let is_unread = |name: &str| {
        ["xl/media/", "xl/pivotCache/", "xl/embeddings/"].iter().any(|own| name.starts_with(own))
    };
    let entries = (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok());
    let read = entries.filter(|entry| !is_unread(&String::from_utf8_lossy(entry.name_raw())));
    // The zip crate stops reading an entry that passes its declared size.
    match read.map(|entry| entry.size()).fold(0, u64::saturating_add) {
        size if size > MAX_XML_BYTES => Err(too_large(&format!(
            "unpacks to {} MiB of XML, and an import takes {}",
            size >> 20,
            MAX_XML_BYTES >> 20
        ))),
        _ => Ok(()),
    }
}

/// Counting the tags of values is much quicker than parsing. What it misses is counted when the cells are read.
fn check_cell_count(bytes: &[u8]) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error.to_string()))?;
    let mut count = 0;
    for index in 0..archive.len() {
        let entry =
            archive.by_index(index).ok().filter(|entry| entry.name_raw().starts_with(b"xl/worksheets/"));
        let xml = entry.and_then(|entry| read_to_string(entry).ok()).unwrap_or_default();
        count += xml.split("<v>").skip(1).filter(|rest| !rest.starts_with('<')).count();
        if count > MAX_CELLS {
            return Err(too_many_cells());
        }
    }
    Ok(())
}

/// A sheet's tables. The other parts that it points to are noted as lost.
fn read_related(package: &mut Package<'_>, sheet: &Listed<'_>, losses: &mut Losses) -> Result<Vec<Table>> {
    let related = package.relationships(&sheet.path).map_err(in_part(&sheet.path))?;
    for (kind, loss) in PARTS_LEFT_OUT {
        related.parts(kind).for_each(|_| losses.note(loss));
    }
    let drawing = package.related(&related, "drawing").map_err(in_part("a drawing"))?;
    drawing.children.iter().for_each(|_| losses.note("Charts, pictures and shapes were left out"));
    let table = |path: String| Ok(Table::of(&part(package, &path)?, sheet.name));
    related.parts("table").map(table).filter_map(Result::transpose).collect()
}

fn read_sheet(
    listed: &Listed<'_>,
    content: &Element,
    reader: &mut CellReader<'_>,
    styles: &Styles,
    losses: &mut Losses,
) -> Result<Sheet> {
    let rows = cells::rows(content)?;
    let cells = reader.read(listed.name, &rows, losses)?;
    let (merges, layout) = layout::read(content, &rows, &cells, styles, losses);
    for child in content.children.iter().filter(|child| child.name != "sheetData") {
        for (name, loss) in LEFT_OUT {
            let count = if child.name == name { 1 } else { child.find(name).len() };
            (0..count).for_each(|_| losses.note(loss));
        }
    }
    if content.child("sheetProtection").is_some_and(|settings| is_on(settings, "sheet")) {
        losses.note("Protection was left out");
    }
    if listed.state == Some("veryHidden") {
        losses.note("Sheets that only a macro could show are hidden sheets that the user can show");
    }
    let is_hidden = listed.state.is_some_and(|state| state != "visible");
    Ok(Sheet { name: listed.name.into(), is_hidden, cells, merges, layout, names: Vec::new() })
}

fn read_names(
    root: &Element,
    listed: &[Listed<'_>],
    tables: &[Table],
    book: &mut Workbook,
    losses: &mut Losses,
) -> Result<()> {
    let names = root.find("definedName");
    if names.len() > MAX_NAMES {
        return Err(too_large(&format!("has over {MAX_NAMES} defined names")));
    }
    for defined in names {
        let name = defined.attribute("name").unwrap_or_default();
        if name.starts_with("_xlnm.Print") {
            losses.note("Print areas and titles were left out");
        }
        // Those that start so are Excel's own.
        if name.is_empty() || name.starts_with("_xl") || defined.text.trim().is_empty() {
            continue;
        }
        let scope = match number::<usize>(defined, "localSheetId") {
            None => Some(&mut book.names),
            Some(index) => {
                let owner = listed.iter().zip(&mut book.sheets).find(|(listed, _)| listed.index == index);
                owner.map(|(_, sheet)| &mut sheet.names)
            }
        };
        scope
            .into_iter()
            .for_each(|scope| scope.push((name.into(), formula::entered(&defined.text, tables, None))));
    }
    Ok(())
}

/// A writer that can't calculate saves 0 for every formula, and asks for a recalculation.
fn drop_placeholder_results(book: &mut Workbook) {
    let mut results = Vec::new();
    for sheet in &mut book.sheets {
        let arrays = sheet.arrays();
        let cells = sheet.cells.iter_mut().filter(|cell| cell.is_result(&arrays));
        results.extend(cells.map(|cell| &mut cell.value));
    }
    if results.iter().all(|result| [Scalar::Null, Scalar::Number(0.0)].contains(result)) {
        results.into_iter().for_each(|result| *result = Scalar::Null);
    }
}

/// The workbook as the page gets it.
pub fn to_json(imported: &Imported) -> Result<Vec<u8>> {
    let json = serde_json::to_vec(imported).expect("it is a plain struct");
    if json.len() > MAX_DOCUMENT_BYTES { Err(too_much_text()) } else { Ok(json) }
}

fn part(package: &mut Package<'_>, path: &str) -> Result<Element> {
    package.part(path).map_err(in_part(path))?.ok_or_else(|| damaged(&format!("it lacks {path}")))
}

fn is_on(element: &Element, attribute: &str) -> bool {
    matches!(element.attribute(attribute), Some("1" | "true"))
}

fn number<T: std::str::FromStr>(element: &Element, attribute: &str) -> Option<T> {
    element.attribute(attribute)?.trim().parse().ok()
}

/// The package's own errors advise a word processor.
fn in_part(name: &str) -> impl Fn(Error) -> Error {
    move |error| match error.code {
        Code::TooLarge => too_large(&format!("has too much XML in {}", clip(name, 80))),
        _ => damaged(&format!("{name} can't be read")),
    }
}

fn damaged(cause: &str) -> Error {
    Code::BadFile
        .error(format!("is damaged ({}). Open it in a spreadsheet and save it as .xlsx.", clip(cause, 200)))
}

fn too_much_text() -> Error {
    too_large(&format!("holds over {} MiB of values and formulas", MAX_DOCUMENT_BYTES >> 20))
}

fn too_large(what: &str) -> Error {
    Code::TooLarge.error(format!("{what}. {TOO_LARGE_ADVICE}"))
}
