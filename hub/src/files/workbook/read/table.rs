//! A table of a sheet, as far as formulas name its parts: `Sales[Qty]`, `Sales[[#This Row],[Qty]:[Price]]`.

use vtable_tools::workbook::address::{Area, Pos, letters};
use vtable_tools::workbook::formula::{Kind, qualifier, tokens};

use super::cells::unescaped;
use super::number;
use crate::files::docx::Element;

const THIS_ROW: &str = "#this row";

pub struct Table {
    sheet: String,
    /// These two are in lower case.
    name: String,
    columns: Vec<String>,
    area: Area,
    header_rows: usize,
    total_rows: usize,
}

impl Table {
    pub fn of(part: &Element, sheet: &str) -> Option<Self> {
        let name = |column: &Element| unescaped(column.attribute("name").unwrap_or_default()).to_lowercase();
        Some(Self {
            sheet: sheet.into(),
            name: part.attribute("displayName").or(part.attribute("name"))?.to_lowercase(),
            columns: part.find("tableColumn").into_iter().map(name).collect(),
            area: Area::parse(part.attribute("ref")?)?,
            header_rows: number::<u8>(part, "headerRowCount").unwrap_or(1).into(),
            total_rows: number::<u8>(part, "totalsRowCount").unwrap_or(0).into(),
        })
    }

    pub fn is_called(&self, name: &str) -> bool {
        name.to_lowercase() == self.name
    }

    pub fn holds(&self, (sheet, pos): (&str, Pos)) -> bool {
        sheet == self.sheet && self.area.holds(pos)
    }

    /// The range that `brackets` stand for in a formula at `home`, if the table has it.
    pub fn reference(&self, brackets: &str, home: Option<(&str, Pos)>) -> Option<String> {
        let Area { first, last } = self.area;
        let data = (first.row + self.header_rows, last.row.checked_sub(self.total_rows)?);
        let (mut rows, mut cols, mut anchor) = (Vec::new(), Vec::new(), "$");
        for item in items(brackets)? {
            match &*item.to_lowercase() {
                "#all" => rows.extend([first.row, last.row]),
                "#data" => rows.extend([data.0, data.1]),
                "#headers" => rows.push(Some(first.row).filter(|_| self.header_rows > 0)?),
                "#totals" => rows.push(Some(last.row).filter(|_| self.total_rows > 0)?),
                THIS_ROW => (rows, anchor) = (vec![home?.1.row], ""),
                name => cols.push(first.col + self.columns.iter().position(|own| *own == unquoted(name))?),
            }
        }
        let span = |lines: Vec<usize>| Some((*lines.iter().min()?, *lines.iter().max()?));
        let ((top, bottom), (left, right)) =
            (span(rows).unwrap_or(data), span(cols).unwrap_or((first.col, last.col)));
        let corner = |row: usize, col| format!("${}{anchor}{}", letters(col), row + 1);
        let is_home = home.is_some_and(|(sheet, _)| sheet == self.sheet);
        let start = if is_home { String::new() } else { qualifier(&self.sheet) } + &corner(top, left);
        Some(if (top, left) == (bottom, right) {
            start
        } else {
            format!("{start}:{}", corner(bottom, right))
        })
    }
}

/// The columns and the parts such as `#Totals` that `[a]`, `[[a],[b]:[c]]` or `[@a]` lists.
fn items(brackets: &str) -> Option<Vec<&str>> {
    fn inside(text: &str) -> Option<&str> {
        text.strip_prefix('[')?.strip_suffix(']')
    }
    let list = inside(brackets)?.trim();
    let (mut items, mut rest) =
        list.strip_prefix('@').map_or((Vec::new(), list), |rest| (vec![THIS_ROW], rest));
    while let Some(&(Kind::Brackets, item)) = tokens(rest).first() {
        items.push(inside(item)?);
        rest = rest[item.len()..].trim_start_matches([',', ':', ' ']);
    }
    items.extend(Some(rest).filter(|last| !last.is_empty()));
    Some(items)
}

/// An apostrophe escapes the next character.
fn unquoted(name: &str) -> String {
    let mut chars = name.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\'' { chars.next() } else { Some(c) })).collect()
}
