//! Rust bindings for `js/vtable.js`.

use bridge_engine::grid::Cell;
use bridge_page::js::{Arguments, Js, key, thrown};
use bridge_records::loops::{chosen, indexes};
use js_sys::Int32Array;
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = vtableLoops)]
    static LOOPS: JsValue;
}

type Thrown<T> = std::result::Result<T, JsValue>;

// These are called for each cell, so they are not looked up by name.
#[wasm_bindgen(js_namespace = vtableLoops)]
extern "C" {
    #[wasm_bindgen(catch, js_name = mismatch)]
    fn js_mismatch(table: &JsValue, col: usize, row: usize, record: &JsValue, define: &JsValue)
    -> Thrown<u8>;
    #[wasm_bindgen(catch, js_name = editorAt)]
    fn js_editor_at(table: &JsValue, col: usize, row: usize) -> Thrown<JsValue>;
    #[wasm_bindgen(catch, js_name = mayRefuse)]
    fn js_may_refuse(editor: &JsValue) -> Thrown<bool>;
}

fn run(name: &'static str, args: impl Arguments) -> Result<Js> {
    LOOPS.with(|loops| Js::of(loops)).call(name, args)
}

/// The records that a lazy source has at hand, by index.
pub fn loaded(source: &Js, length: usize) -> Result<Js> {
    run("loaded", (source, length))
}

/// The nodes that index keys lead to.
pub fn follow(roots: &Js, index_keys: &Js) -> Result<Js> {
    run("follow", (roots, index_keys))
}

/// Which of `index_keys` leads to each record.
pub fn listed(roots: &Js, index_keys: &Js, records: &Js) -> Result<Vec<Option<usize>>> {
    Ok(indexes(&run("listed", (roots, index_keys, records))?))
}

pub fn ask_cells(table: &Js, method: &'static str, cells: &[Cell]) -> Result<Js> {
    let cells: Vec<_> = cells.iter().flat_map(|at| [at.col as i32, at.row as i32]).collect();
    run("askCells", (table, key(method), Int32Array::from(&cells[..])))
}

/// What a cell shows instead of a record's value.
pub enum Mismatch {
    Total,
    Record,
    Column,
}

/// None if the cell shows `record` in the column that `define` defines.
pub fn mismatch(table: &Js, at: Cell, record: &Js, define: &Js) -> Result<Option<Mismatch>> {
    Ok(match js_mismatch(table.raw(), at.col, at.row, record.raw(), define.raw()).map_err(thrown)? {
        0 => None,
        1 => Some(Mismatch::Total),
        2 => Some(Mismatch::Record),
        _ => Some(Mismatch::Column),
    })
}

/// The cell's editor, unless it has none or a read-only one. The user's open editor is left alone.
pub fn editor_at(table: &Js, at: Cell) -> Result<Option<Js>> {
    Ok(Js::of(js_editor_at(table.raw(), at.col, at.row).map_err(thrown)?).present())
}

/// Whether an editor has a list of options, or a validator that does more than say yes.
pub fn may_refuse(editor: &Js) -> bool {
    js_may_refuse(editor.raw()).unwrap_or(true)
}

/// The ranges that span more than one cell, and their places.
pub fn spanning(ranges: &Js) -> Result<(Js, Vec<usize>)> {
    Ok(chosen(&run("spanning", (ranges,))?))
}

/// A function from a position in the body to its record's number in its group.
pub fn numbers_in_groups(source: &Js) -> Result<Js> {
    run("numbersInGroups", (source,))
}

/// Whether VTable has filed a state for `field` under any record.
pub fn has_ticks(ticks: &Js, field: &Js) -> bool {
    run("hasTicks", (ticks, field)).is_ok_and(|has| has.is_truthy())
}

/// Sets the tick of the node at `path`, and those of its descendants and ancestors.
pub fn cascade(ticks: &Js, roots: &Js, path: &[usize], field: &str, on: bool) -> Result<()> {
    let tick = Js::object([("field", field.into()), ("on", on.into())]);
    run("cascade", (ticks, roots, path.iter().copied().collect::<Js>(), tick)).map(drop)
}

/// `records`, a pivot table's without its totals; how many `totals` there were; and how many others are `incomplete`.
pub fn without_totals(dataset: &Js, records: &Js) -> Result<Js> {
    run("withoutTotals", (dataset, records))
}

/// A function that gives an indicator's value for one record.
pub fn indicator_of(dataset: &Js, key: &str) -> Result<Js> {
    run("indicatorOf", (dataset, key))
}
