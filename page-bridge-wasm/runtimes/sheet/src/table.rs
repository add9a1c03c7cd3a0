//! A sheet's used range as a read-only SQL table.

use std::collections::{BTreeMap, BTreeSet};

use bridge_engine::sql::{Column, ColumnDef, LINE, POSITION, Source};
use bridge_engine::sql::{Names, TEXT_SUFFIX};
use bridge_engine::value::Value;
use vtable_tools::{Code, Error, Result};

use super::adapter::Sheet;
use super::address::{Area, Pos, letters};
use super::cell::{Cell, Cells};
use super::formula::Formula;

/// How many filled rows may lie above the header.
const MAX_TITLE_ROWS: usize = 10;

pub struct SheetTable {
    name: String,
    sheet: Sheet,
    cells: Cells,
    pub header_row: Option<usize>,
    rows: Vec<usize>,
    /// Each with its name in SQL.
    cols: Vec<(usize, String)>,
}

impl SheetTable {
    pub fn open(name: String, sheet: Sheet) -> Result<Self> {
        let cells = sheet.cells(Area::ALL)?;
        let header_row = header_row(&cells, |pos| sheet.style(pos).is_ok_and(|style| style.bold));
        let body = cells.keys().filter(|pos| Some(pos.row) >= header_row);
        let (rows, cols): (BTreeSet<_>, BTreeSet<_>) = body.map(|pos| (pos.row, pos.col)).unzip();
        let mut taken = Names::besides([POSITION, LINE]);
        let named = |col| {
            let pos = header_row.map(|row| Pos { row, col });
            let title = pos.and_then(|pos| Some(sheet.typed_value(pos, &cells.get(&pos)?.value).to_text()));
            let title = title.map(|title| title.split_whitespace().collect::<Vec<_>>().join(" "));
            (col, taken.claim(&title.filter(|title| !title.is_empty()).unwrap_or_else(|| letters(col))))
        };
        let cols = cols.into_iter().map(named).collect();
        let rows = rows.into_iter().filter(|row| Some(*row) != header_row).collect();
        Ok(Self { name, sheet, cells, header_row, rows, cols })
    }

    pub fn used(&self) -> Option<Area> {
        Area::around(self.cells.keys().copied())
    }

    pub fn column_names(&self) -> Vec<String> {
        self.cols.iter().map(|(_, name)| name.clone()).collect()
    }

    /// How the sheet was read, and what would make a sum wrong.
    pub fn notes(&self) -> Vec<String> {
        let (name, sheet) = (&self.name, &self.sheet.name);
        let mut notes = vec![match self.header_row {
            Some(row) => format!("{name} is sheet {sheet}, below its header in row {}.", row + 1),
            None => format!("{name} is sheet {sheet}. No header was found, so its columns are letters."),
        }];
        let totals = self.cells.iter().filter(|(pos, cell)| is_total(**pos, cell));
        let totals: BTreeSet<_> = totals.map(|(pos, _)| pos.row + 1).collect();
        if !totals.is_empty() {
            let rows: Vec<_> = totals.iter().take(20).map(usize::to_string).collect();
            let more = if totals.len() > rows.len() { ", …" } else { "" };
            notes.push(format!(
                "{name} includes rows that total others: {LINE} IN ({}{more}).",
                rows.join(", ")
            ));
        }
        notes.extend(self.withheld());
        notes
    }

    fn column(&self, col: usize, read: &dyn Fn(Pos, &Value) -> Result<Value>) -> Result<Column> {
        let value = |&row: &usize| {
            let pos = Pos { row, col };
            self.cells.get(&pos).map_or(Ok(Value::Null), |cell| read(pos, &cell.value))
        };
        self.rows.iter().map(value).collect()
    }
}

/// Titles above a table are narrow, so the candidate is the first row that is over half as wide as any near it.
/// It is the header if it is all text, or all bold, as a row of years may be.
fn header_row(cells: &Cells, is_bold: impl Fn(Pos) -> bool) -> Option<usize> {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for (pos, cell) in cells {
        if rows.len() > MAX_TITLE_ROWS && !rows.contains_key(&pos.row) {
            break;
        }
        rows.entry(pos.row).or_default().push((*pos, cell));
    }
    let widest = rows.values().map(Vec::len).max()?;
    let (row, filled) = rows.into_iter().find(|(_, filled)| filled.len() * 2 > widest)?;
    let is_text = filled.iter().all(|(_, cell)| matches!(cell.value, Value::Text(_)));
    (is_text || filled.iter().all(|(pos, _)| is_bold(*pos))).then_some(row)
}

/// Whether its formula reads several cells above it in its own column.
fn is_total(pos: Pos, cell: &Cell) -> bool {
    let is_above = |area: &Area| {
        area.size().0 > 1 && area.last.row < pos.row && (area.first.col, area.last.col) == (pos.col, pos.col)
    };
    let formula = cell.formula.as_deref().filter(|formula| formula.contains(':'));
    formula.is_some_and(|formula| {
        Formula::scan(formula).references.iter().any(|(sheet, area)| sheet.is_none() && is_above(area))
    })
}

impl Source for SheetTable {
    fn name(&self) -> &str {
        &self.name
    }

    /// The values, then the same as displayed, then the line and the position.
    fn columns(&self) -> Vec<ColumnDef> {
        let values = self.cols.iter().map(|(_, name)| ColumnDef { name: name.clone(), hidden: false });
        let texts = self.cols.iter().map(|(_, name)| format!("{name}{TEXT_SUFFIX}"));
        let hidden = texts.chain([LINE.into(), POSITION.into()]);
        values.chain(hidden.map(|name| ColumnDef { name, hidden: true })).collect()
    }

    fn present(&self) -> Vec<bool> {
        vec![true; self.rows.len()]
    }

    fn load(&self, index: usize) -> Result<Column> {
        if let Some((col, _)) = self.cols.get(index) {
            return self.column(*col, &|pos, value| Ok(self.sheet.typed_value(pos, value)));
        }
        match self.cols.get(index - self.cols.len()) {
            Some((col, _)) => {
                self.column(*col, &|pos, value| self.sheet.displayed(pos, value).map(Value::Text))
            }
            None => Ok(self.rows.iter().map(|row| Value::Number(*row as f64 + 1.0)).collect()),
        }
    }

    fn withheld(&self) -> Option<String> {
        let withholds = !self.sheet.protection.withheld.is_empty();
        withholds.then(|| format!("{} lacks the sheet's view-protected cells.", self.name))
    }

    fn write_refusal(&self) -> Option<Error> {
        Some(
            Code::NotEditable
                .error(format!("{} is a sheet, which SQL only reads. Use sheet_set_values.", self.name)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header_of(rows: &[&str], bold: Option<usize>) -> Option<usize> {
        let cells = rows.iter().enumerate().flat_map(|(row, line)| {
            line.split_whitespace().enumerate().map(move |(col, text)| {
                let value = text.parse().map_or_else(|_| Value::Text(text.into()), Value::Number);
                (Pos { row, col }, Cell { value, ..Cell::default() })
            })
        });
        header_row(&cells.collect(), |pos| Some(pos.row) == bold)
    }

    #[test]
    fn the_header_is_found_below_titles_and_never_taken_from_data() {
        assert_eq!(header_of(&["Title", "", "item qty", "pen 3"], None), Some(2));
        assert_eq!(header_of(&["item", "pen"], None), Some(0));
        assert_eq!(header_of(&["region 2023 2024", "north 1 2"], Some(0)), Some(0));
        assert_eq!(header_of(&["pen 3", "ink none"], None), None);
        assert_eq!(header_of(&[], None), None);
    }
}
