//! Bringing whole sheets into a workbook.

use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use js_sys::Array;
use vtable_tools::Result;
use vtable_tools::files::Scalar;
use vtable_tools::workbook::{self, GENERAL, Line, Style, Workbook};

use super::cells::{ARRAY_FORMULA, BOOLEAN, NUMBER, text_type};
use super::commands::ACTIVATE;
use super::layout::stored_style;
use super::{Book, DefinedName, Mutations, matrix, range};
use crate::address::{Area, Pos};

/// Univer's size for a new sheet.
const LEAST_SIZE: (usize, usize) = (1000, 20);
/// Empty rows and columns to go on in.
const SPARE: (usize, usize) = (100, 2);

impl Book {
    /// Adds the sheets and names of `file`, after the workbook's own or in their place, within
    /// [`Self::as_one_step`]. Returns the ids of the new sheets.
    pub fn import(&self, file: &Workbook, replaces: bool) -> Result<Vec<String>> {
        let prefix = format!("{:x}", (js_sys::Math::random() * 1e12) as u64);
        let ids: Vec<_> = (0..file.sheets.len()).map(|index| format!("{prefix}-{index}")).collect();
        let (old, active) = (self.sheets()?, self.active_sheet()?.id);
        let showing = |id: &str| self.mutation(ACTIVATE, Js::object([("subUnitId", id.into())]));
        // Univer shows each sheet that is inserted, even a hidden one, and on undo too.
        self.apply(Mutations { redo: Vec::new(), undo: vec![showing(&active)?] })?;
        // A workbook can't be without a sheet, and only this mutation can bring styles.
        let stand_in = self.stand_in(&prefix, old.len(), &file.styles)?;
        self.apply(stand_in.clone())?;
        if replaces {
            self.remove_names()?;
            self.keeping_large_sheets(|| old.iter().try_for_each(|sheet| sheet.remove()))?;
        }
        for (sheet, id) in file.sheets.iter().zip(&ids) {
            let data = sheet_data(sheet, id, &prefix, &file.styles)?;
            self.run("sheet.command.insert-sheet", Js::object([("sheet", data.into())]))?;
        }
        let local = file
            .sheets
            .iter()
            .zip(&ids)
            .flat_map(|(sheet, id)| sheet.names.iter().map(move |name| (name, Some(id))));
        for (index, ((name, text), sheet)) in
            file.names.iter().map(|name| (name, None)).chain(local).enumerate()
        {
            let name = DefinedName { name: name.clone(), text: text.clone(), sheet: sheet.cloned() };
            self.define(&format!("{prefix}-name-{index}"), &name)?;
        }
        self.apply(Mutations { redo: stand_in.undo, undo: stand_in.redo })?;
        let first = file.sheets.iter().zip(&ids).find(|(sheet, _)| replaces && !sheet.is_hidden);
        self.apply(Mutations {
            redo: vec![showing(first.map_or(&active, |(_, id)| id))?],
            undo: Vec::new(),
        })?;
        Ok(ids)
    }

    /// Inserts an empty sheet called `id`, along with `styles`.
    fn stand_in(&self, id: &str, index: usize, styles: &[Style]) -> Result<Mutations> {
        let stored = Js::object([]);
        for (number, style) in styles.iter().enumerate() {
            stored.put(style_id(id, number, false), stored_style(style)?)?;
            // Univer would guess a format for a formula that has none, where the file shows a plain number.
            let number_format = Some(style.number_format.clone().unwrap_or_else(|| GENERAL.into()));
            stored
                .put(style_id(id, number, true), stored_style(&Style { number_format, ..style.clone() })?)?;
        }
        let sheet = Js::object([("id", id.into()), ("name", id.into()), ("mergeData", Array::new().into())]);
        // Unlike the command, the mutation fills in no defaults.
        for name in ["freeze", "rowHeader", "columnHeader", "cellData", "rowData", "columnData"] {
            sheet.set(name, Js::object([]))?;
        }
        let insert =
            Js::object([("index", index.into()), ("sheet", sheet.into()), ("styles", stored.into())]);
        let remove = Js::object([("subUnitId", id.into()), ("subUnitName", id.into())]);
        Ok(Mutations {
            redo: vec![self.mutation("sheet.mutation.insert-sheet", insert)?],
            undo: vec![self.mutation("sheet.mutation.remove-sheet", remove)?],
        })
    }

    /// Has Univer keep what `work` deletes for an undo, however large it is.
    fn keeping_large_sheets(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let no_limit = Js::object([("largeSheetCellCountThreshold", f64::INFINITY.into())]);
        self.sheets_config()?.with_property("largeSheetOperation", no_limit, work)?
    }
}

fn style_id(prefix: &str, number: usize, is_for_formula: bool) -> String {
    format!("{prefix}-{number}{}", if is_for_formula { "f" } else { "" })
}

fn sheet_data(sheet: &workbook::Sheet, id: &str, prefix: &str, styles: &[Style]) -> Result<Js> {
    let layout = &sheet.layout;
    let merges = sheet.merges.iter().map(|&corners| Area::from(corners));
    let lasts = (sheet.cells.iter().map(|cell| cell.filled().last))
        .chain(merges.clone().map(|merge| merge.last))
        .chain(layout.rows.iter().map(|line| Pos { row: line.index, col: 0 }))
        .chain(layout.cols.iter().map(|line| Pos { row: 0, col: line.index }))
        .chain([Pos { row: layout.frozen_rows, col: layout.frozen_cols }]);
    let last = Area::around(lasts).unwrap_or(Area::ALL).last;
    // A formula's other results would stand in its way.
    let arrays = sheet.arrays();
    let cells = matrix(sheet.cells.iter().map(|cell| {
        keep_alive();
        let format = styles.get(cell.style).and_then(|style| style.number_format.as_deref());
        let raw = stored_cell(cell, cell.is_result(&arrays), format)?;
        raw.set("s", style_id(prefix, cell.style, cell.formula.is_some()))?;
        Ok((cell.pos(), raw))
    }))?;
    let start = |frozen: usize| if frozen > 0 { frozen as f64 } else { -1.0 };
    let freeze = Js::object([
        ("ySplit", layout.frozen_rows.into()),
        ("xSplit", layout.frozen_cols.into()),
        ("startRow", start(layout.frozen_rows).into()),
        ("startColumn", start(layout.frozen_cols).into()),
    ]);
    Ok(Js::object([
        ("id", id.into()),
        ("name", (&sheet.name).into()),
        ("hidden", u8::from(sheet.is_hidden).into()),
        ("rowCount", (last.row + 1 + SPARE.0).max(LEAST_SIZE.0).into()),
        ("columnCount", (last.col + 1 + SPARE.1).max(LEAST_SIZE.1).into()),
        ("defaultColumnWidth", layout.col_pixels.into()),
        ("rowData", lines(&layout.rows, "h")?.into()),
        ("columnData", lines(&layout.cols, "w")?.into()),
        ("mergeData", merges.map(|merge| range(merge).raw().clone()).collect::<Array>().into()),
        ("freeze", freeze.into()),
        ("cellData", cells.into()),
    ]))
}

fn stored_cell(cell: &workbook::Cell, is_result: bool, format: Option<&str>) -> Result<Js> {
    let raw = match &cell.value {
        _ if is_result => Js::object([]),
        Scalar::Null => Js::object([]),
        Scalar::Bool(flag) => Js::object([("v", u8::from(*flag).into()), ("t", BOOLEAN.into())]),
        Scalar::Number(number) => Js::object([("v", (*number).into()), ("t", NUMBER.into())]),
        Scalar::Text(text) => Js::object([("v", text.into()), ("t", text_type(text, format).into())]),
    };
    cell.formula.iter().try_for_each(|formula| raw.set("f", formula))?;
    cell.spills_to.iter().try_for_each(|_| raw.set("ft", ARRAY_FORMULA))?;
    Ok(raw)
}

fn lines(all: &[Line], size: &'static str) -> Result<Js> {
    let list = Js::object([]);
    for line in all {
        let data = Js::object([("hd", u8::from(line.is_hidden).into())]);
        line.pixels.iter().try_for_each(|pixels| data.set(size, *pixels))?;
        list.put(line.index, data)?;
    }
    Ok(list)
}
