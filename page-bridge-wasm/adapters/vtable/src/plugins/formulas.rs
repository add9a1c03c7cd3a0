//! Keeps the formulas of a vtable-sheet right while cells are overwritten and rows come and go, and through an undo.

use std::collections::BTreeSet;

use bridge_engine::grid::{Accessor, Cell, GridRead, Handle, Stored};
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use bridge_records::{js_of, loops, original};
use vtable_tools::{Code, Result};

use super::sheet::{Formulas, Sheet, formulas_from, is_formula, outside_quotes};

/// What a [`Stored`] holds of a cell with a formula, so that an undo puts back that, and not its result.
#[derive(PartialEq)]
pub struct Formula {
    pub result: Js,
    text: Js,
    /// What its references count on.
    layout: Js,
}

impl Formula {
    pub fn of(stored: &Stored) -> Option<&Self> {
        stored.original.as_ref()?.get()
    }
}

/// The cell that an address such as `D2` names.
fn cell_named(address: &str) -> Option<Cell> {
    let (letters, digits) = address.split_at(address.find(|letter: char| !letter.is_ascii_uppercase())?);
    let col = letters
        .bytes()
        .try_fold(0usize, |col, letter| col.checked_mul(26)?.checked_add(usize::from(letter - b'@')))?;
    Some(Cell { col: col.checked_sub(1)?, row: digits.parse::<usize>().ok()?.checked_sub(1)? })
}

/// The cells of its own sheet that a formula names, but for the ends of ranges.
fn single_references(formula: &str) -> impl Iterator<Item = Cell> {
    let words = outside_quotes(formula)
        .flat_map(|code| code.split(|letter: char| !letter.is_alphanumeric() && !":!(".contains(letter)));
    words.filter_map(|word| cell_named(word.rsplit('(').next()?))
}

fn rows_have_moved() -> vtable_tools::Error {
    Code::Conflict.error("The sheet's rows, columns or formulas have changed since, so the old formulas would name other cells.")
}

impl Sheet<'_> {
    fn records(&self) -> Js {
        self.grid.source().get("dataSourceObj.records")
    }

    /// Which record is in which row, and how many columns there are. Cells that are read together share one.
    fn layout(&self) -> Result<Js> {
        let layouts = Js::of(persistent::weak_map("sheetLayouts"));
        let last = layouts.call("get", (&self.grid.table,))?;
        if last.get("cols").index() == Some(self.grid.size().0)
            && loops::differences(&last.get("records"), &self.records())?.is_empty()
            && last.get("records").len() == self.records().len()
        {
            return Ok(last);
        }
        let layout = Js::object([
            ("records", self.records().call("slice", ())?.into()),
            ("cols", self.grid.size().0.into()),
        ]);
        layouts.call("set", (&self.grid.table, &layout)).map(|_| layout)
    }

    /// Blank rows may have been filled since.
    fn still_has(&self, layout: &Js) -> Result<bool> {
        let before = layout.get("records");
        let has_moved = |row: usize| !before.item(row).is_nullish();
        Ok(layout.get("cols").index() == Some(self.grid.size().0)
            && !loops::differences(&before, &self.records())?.into_iter().any(has_moved))
    }

    /// Adds its formula to each of `values` that has one. They are those of `accessor` in `records`.
    pub fn add_formulas(&self, records: &Js, accessor: &Accessor, values: &mut [Stored]) -> Result<()> {
        if !self.manager.get("formulaEngine.formulaCells.size").is_truthy() {
            return Ok(());
        }
        let Some(col) = self.grid.line_of(accessor) else { return Ok(()) };
        for (stored, index) in values.iter_mut().zip(loops::positions(&self.records(), records)?) {
            let Some(row) = index.map(|index| index + self.grid.headers().0) else { continue };
            if let Some(text) = self.formula_at(Cell { col, row })?.present() {
                stored.original =
                    Some(Handle::new(Formula { result: original(stored), text, layout: self.layout()? }));
            }
        }
        Ok(())
    }

    /// What a user would type to put a formula back.
    pub fn text_of(&self, formula: &Formula) -> Result<Js> {
        if self.still_has(&formula.layout)? { Ok(formula.text.clone()) } else { Err(rows_have_moved()) }
    }

    /// Runs `remove` on the records at `indexes`, and notes the formulas for an undo: shifting them back would neither
    /// bring back those of these rows, nor widen a range that ended in one.
    pub fn removing_rows(&self, indexes: &[usize], remove: impl FnOnce() -> Result<()>) -> Result<()> {
        let (before, header) = (self.exported()?, self.grid.headers().0);
        let rows: BTreeSet<_> = indexes.iter().map(|index| index + header).collect();
        let mut leaving = Vec::new();
        for (address, text) in formulas_from(&before) {
            match cell_named(&address).filter(|at| rows.contains(&at.row)) {
                Some(at) => leaving.push(at),
                None if single_references(&text).any(|at| rows.contains(&at.row)) => {
                    return Err(Code::Unsupported.error(format!(
                        "The formula in {address} names a cell of a row that would go, and vtable-sheet would make it name \
                         another. Change that formula first."
                    )));
                }
                None => {}
            }
        }
        // vtable-sheet would move those of a second row up over other cells.
        leaving.into_iter().try_for_each(|at| self.set_content(at, ""))?;
        let gone: Vec<_> = indexes.iter().map(|&index| self.records().item(index)).collect();
        let removed = remove();
        self.recalculate(&self.formulas()?)?;
        let note = Js::object([
            ("before", before.into()),
            ("after", self.exported()?.into()),
            ("layout", self.layout()?.into()),
            ("count", gone.len().into()),
        ]);
        gone.iter().try_for_each(|record| removals().call("set", (record, &note)).map(drop))?;
        removed
    }

    /// Runs `add` on `records`, which are new or come back.
    pub fn adding_rows(&self, records: &[Handle], add: impl FnOnce() -> Result<()>) -> Result<()> {
        let note = removals().call("get", (records.first().map(js_of).unwrap_or_default(),))?;
        let before = formulas_from(&note.get("before"));
        if before.is_empty() {
            let added = add();
            let mut formulas = self.formulas()?;
            formulas.extend(self.typed_formulas(&records.iter().map(js_of).collect())?);
            return self.recalculate(&formulas).and(added);
        }
        if note.get("count").index() != Some(records.len())
            || formulas_from(&note.get("after")) != self.formulas()?
            || !self.still_has(&note.get("layout"))?
        {
            return Err(rows_have_moved());
        }
        let added = add();
        self.recalculate(&before).and(added)
    }

    /// The values of new records that would be formulas if they were typed.
    fn typed_formulas(&self, records: &Js) -> Result<Formulas> {
        let (mut formulas, indexes) = (Formulas::new(), loops::positions(&self.records(), records)?);
        for column in self.grid.columns() {
            let values = self.grid.read(records, &column.accessor, Some(&column))?;
            for (value, index) in values.items().zip(&indexes) {
                let text = value.string().filter(|text| is_formula(text));
                if let (Some(text), Some(index), Some(col)) = (text, index, column.place.line()) {
                    let engine = self.manager.get("formulaEngine");
                    formulas.insert(
                        engine.call("getA1Notation", (index + self.grid.headers().0, col))?.text(),
                        text,
                    );
                }
            }
        }
        Ok(formulas)
    }

    fn set_content(&self, at: Cell, content: &str) -> Result<()> {
        let quietly = Js::object([("emitEvent", false.into())]);
        self.manager.call("setCellContent", (self.cell(at), content, quietly)).map(drop)
    }

    /// Gives the engine the records and `formulas`, and the table their results. When rows move, vtable-sheet itself
    /// skips blank rows in counting, and turns each formula that stays as it is into a constant.
    fn recalculate(&self, formulas: &Formulas) -> Result<()> {
        let blank = || if self.grid.has_array_records() { Js::from_iter(None::<Js>) } else { Js::object([]) };
        let rows: Js = self.records().items().map(|record| record.or_else(blank)).collect();
        let data = self.manager.call("normalizeSheetData", (rows, &self.grid.table))?;
        self.manager.get("formulaEngine").call("updateSheetData", (self.key(), data))?;
        let cells = || formulas.iter().filter_map(|(address, text)| Some((cell_named(address)?, text)));
        cells().try_for_each(|(at, text)| self.set_content(at, text))?;
        for (at, _) in cells() {
            let result = self.manager.call("getCellValue", (self.cell(at),))?;
            let value = if result.get("error").is_truthy() { Js::of("#ERROR!") } else { result.get("value") };
            if self.grid.table.call("getCellOriginValue", crate::cell_args(at))? != value {
                let args: [wasm_bindgen::JsValue; 5] =
                    [at.col.into(), at.row.into(), value.into(), false.into(), false.into()];
                self.grid.table.call("changeCellValue", args.iter().collect::<js_sys::Array>())?;
            }
        }
        Ok(())
    }
}

/// From each record that was removed to the note of its removal.
fn removals() -> Js {
    Js::of(persistent::weak_map("sheetRemovals"))
}
