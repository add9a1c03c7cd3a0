//! A sheet's cells: their values, formulas and styles.

use std::collections::{BTreeMap, HashMap};

use vtable_tools::files::Scalar;
use vtable_tools::limits::MAX_DOCUMENT_BYTES;
use vtable_tools::losses::Losses;
use vtable_tools::notation::date::{DAY_MS, Order, SERIAL_OF_1970, Written};
use vtable_tools::workbook::address::{Area, Axis, MAX_COLS, MAX_ROWS, Pos};
use vtable_tools::workbook::formula::copied;
use vtable_tools::workbook::{Cell, DAYS_TO_1904};
use vtable_tools::{Error, Result};

use super::style::Styles;
use super::table::Table;
use super::{damaged, formula, number, too_large, too_much_text};
use crate::files::docx::Element;

/// Univer takes in a workbook without yielding, and the hub gives up on a page that is silent for long.
pub const MAX_CELLS: usize = 100_000;
const MAX_FORMULAS: usize = 20_000;
/// Empty cells that have a style. Some files have a million.
const MAX_BLANKS: usize = 50_000;
/// Univer lays out every row and column up to the last.
pub const FARTHEST: Area = Area { first: Pos { row: 0, col: 0 }, last: Pos { row: 99_999, col: 999 } };

/// Reads the sheets of one workbook, and holds them to its limits together.
pub struct CellReader<'a> {
    strings: Vec<Text>,
    styles: &'a Styles,
    tables: &'a [Table],
    counts_from_1904: bool,
    filled: usize,
    formulas: usize,
    blanks: usize,
    /// A shared string or formula is small in the file, however many cells have it.
    text_bytes: usize,
}

#[derive(Clone)]
struct Text {
    plain: String,
    is_rich: bool,
}

pub fn too_many_cells() -> Error {
    too_large(&format!("has over {MAX_CELLS} filled cells, the most that an import takes"))
}

/// Each row with its index. One that gives no number follows the last.
pub fn rows(sheet: &Element) -> Result<Vec<(usize, &Element)>> {
    let mut all = Vec::<(usize, _)>::new();
    for row in sheet.all("sheetData").flat_map(|data| data.all("row")) {
        let next = Some(all.last().map_or(0, |(last, _)| last + 1)).filter(|next| *next < MAX_ROWS);
        let index = row.attribute("r").map_or(next, |number| Axis::Rows.parse(number));
        all.push((index.ok_or_else(|| damaged("a row has no valid number"))?, row));
    }
    Ok(all)
}

fn placed<'a>(rows: &[(usize, &'a Element)]) -> Result<BTreeMap<Pos, &'a Element>> {
    let mut all = BTreeMap::new();
    for &(row, element) in rows {
        let mut col = 0;
        for cell in element.all("c") {
            let pos = cell.attribute("r").map_or((col < MAX_COLS).then_some(Pos { row, col }), Pos::parse);
            let pos =
                pos.ok_or_else(|| damaged(&format!("a cell of row {} has no valid address", row + 1)))?;
            all.insert(pos, cell);
            col = pos.col + 1;
        }
    }
    Ok(all)
}

impl<'a> CellReader<'a> {
    pub fn new(strings: &Element, styles: &'a Styles, tables: &'a [Table], counts_from_1904: bool) -> Self {
        let strings = strings.all("si").map(Text::of).collect();
        Self { strings, styles, tables, counts_from_1904, filled: 0, formulas: 0, blanks: 0, text_bytes: 0 }
    }

    /// In reading order. Each `style` is a number in the file.
    pub fn read(
        &mut self,
        sheet: &str,
        rows: &[(usize, &Element)],
        losses: &mut Losses,
    ) -> Result<Vec<Cell>> {
        let elements = placed(rows)?;
        // A filled-down formula is written once, and the other cells hold its number.
        let shared: HashMap<_, _> = (elements.iter())
            .filter_map(|(pos, cell)| Some((*pos, cell.child("f").filter(|own| !own.text.is_empty())?)))
            .filter_map(|(pos, own)| Some((own.attribute("si")?, (pos, &own.text))))
            .collect();
        let mut cells = Vec::new();
        for (&pos, element) in &elements {
            let own = element.child("f");
            let kind = own.and_then(|own| own.attribute("t"));
            let text =
                match own.map(|own| (own.text.trim(), own.attribute("si").and_then(|id| shared.get(id)))) {
                    None => None,
                    Some(("", Some((from, text)))) => Some(copied(text, *from, pos)),
                    Some(("", None)) => None,
                    Some((text, _)) => Some(text.to_owned()),
                };
            let text = text.filter(|_| kind != Some("dataTable"));
            if text.is_none() && matches!(kind, Some("dataTable" | "shared")) {
                losses.note("What-if tables, and formulas whose text the file lacks, became their results");
            }
            let array = own.filter(|_| kind == Some("array") && text.is_some());
            let filled =
                array.and_then(|own| Area::parse(own.attribute("ref")?)).filter(|area| area.first == pos);
            let value = self.value(element, losses);
            let cell = Cell {
                row: pos.row,
                col: pos.col,
                value: value.ok_or_else(|| damaged(&format!("the value of {sheet}!{pos} can't be read")))?,
                formula: text
                    .map(|text| formula::entered(&unescaped(&text), self.tables, Some((sheet, pos)))),
                spills_to: array
                    .map(|_| filled.map_or(pos, |area| area.last))
                    .map(|last| [last.row, last.col]),
                style: number(element, "s").unwrap_or(0),
            };
            if self.admits(sheet, &cell, losses)? {
                cells.push(cell);
            }
        }
        Ok(cells)
    }

    /// Counts a cell against the limits. Only an empty one may be left out.
    fn admits(&mut self, sheet: &str, cell: &Cell, losses: &mut Losses) -> Result<bool> {
        let last = cell.filled().last;
        if cell.is_blank() {
            let is_wanted = self.styles.matters_when_empty(cell.style);
            let is_kept = is_wanted && FARTHEST.holds(last) && self.blanks < MAX_BLANKS;
            self.blanks += usize::from(is_kept);
            if is_wanted && !is_kept {
                losses
                    .note("The formats of empty cells were left out, where they are too many or too far out");
            }
            return Ok(is_kept);
        }
        self.filled += 1;
        self.formulas += usize::from(cell.formula.is_some());
        self.text_bytes += cell.formula.as_ref().map_or(0, String::len);
        self.text_bytes += if let Scalar::Text(text) = &cell.value { text.len() } else { 0 };
        if !FARTHEST.holds(last) {
            Err(too_large(&format!("has a value in {sheet}!{last}, and an import takes only {FARTHEST}")))
        } else if self.filled > MAX_CELLS {
            Err(too_many_cells())
        } else if self.formulas > MAX_FORMULAS {
            Err(too_large(&format!("has over {MAX_FORMULAS} formulas, the most that an import takes")))
        } else if self.text_bytes > MAX_DOCUMENT_BYTES {
            Err(too_much_text())
        } else {
            Ok(true)
        }
    }

    /// None if it is not what its type says.
    fn value(&self, cell: &Element, losses: &mut Losses) -> Option<Scalar> {
        let stored = cell.child("v").map(|value| value.text.as_str());
        if cell.attribute("vm").is_some() {
            losses.note("Pictures and linked data in cells were left out");
        }
        let mut plain = |text: Text| {
            if text.is_rich {
                losses.note("Text with several styles in one cell became plain text");
            }
            Scalar::Text(text.plain)
        };
        Some(match (cell.attribute("t").unwrap_or("n"), stored, cell.child("is")) {
            ("inlineStr", _, Some(text)) => plain(Text::of(text)),
            ("str" | "inlineStr", Some(text), _) => Scalar::Text(unescaped(text)),
            (_, None | Some(""), _) => Scalar::Null,
            ("s", Some(index), _) => plain(self.strings.get(index.trim().parse::<usize>().ok()?)?.clone()),
            ("b", Some(flag), _) => Scalar::Bool(matches!(&*flag.trim().to_lowercase(), "1" | "true")),
            ("e", Some(error), _) => Scalar::Text(error.into()),
            ("d", Some(iso), _) => {
                self.serial(iso.trim()).map_or_else(|| Scalar::Text(iso.into()), Scalar::Number)
            }
            (_, Some(text), _) => match text.trim().parse::<f64>() {
                Ok(number) if number.is_finite() => Scalar::Number(number),
                // Some writers give a text result no type, or save NaN.
                _ => Scalar::Text(unescaped(text)),
            },
        })
    }

    /// A Strict file has dates and times of day as ISO 8601.
    fn serial(&self, iso: &str) -> Option<f64> {
        let days = |text: &str| Some(Written::read(text, Order::DayFirst)?.clock as f64 / DAY_MS as f64);
        let day_zero = SERIAL_OF_1970 - if self.counts_from_1904 { DAYS_TO_1904 } else { 0.0 };
        days(iso)
            .map(|days| days + day_zero)
            .or_else(|| days(&format!("1970-01-01T{}", iso.trim_start_matches('T'))))
    }
}

impl Text {
    /// Without the reading aids of Japanese text.
    fn of(item: &Element) -> Self {
        let pieces = item.all("t").chain(item.all("r").flat_map(|run| run.all("t")));
        let plain = unescaped(&pieces.map(|piece| piece.text.as_str()).collect::<String>());
        Self { plain, is_rich: item.all("r").count() > 1 }
    }
}

/// A character that XML can't hold is written as `_x000D_`.
pub fn unescaped(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("_x") {
        let digits = after.get(..5).and_then(|code| code.strip_suffix('_'));
        plain += before;
        match digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)) {
            Some(character) => (plain.push(character), rest = &after[5..]),
            None => (plain.push_str("_x"), rest = after),
        };
    }
    plain + rest
}
