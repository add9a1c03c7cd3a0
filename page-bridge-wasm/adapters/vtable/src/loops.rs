//! Rust bindings for `js/vtable.js`.

use bridge_engine::grid::Cell;
use bridge_page::js::{Arguments, Js, key};
use bridge_records::loops::{chosen, indexes};
use js_sys::Int32Array;
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = vtableLoops)]
    static LOOPS: JsValue;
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

/// The ranges that span more than one cell, and their places.
pub fn spanning(ranges: &Js) -> Result<(Js, Vec<usize>)> {
    Ok(chosen(&run("spanning", (ranges,))?))
}
