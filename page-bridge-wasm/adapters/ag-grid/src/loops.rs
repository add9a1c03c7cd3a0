//! Rust bindings for `js/ag-grid.js`.

use bridge_page::js::{Arguments, Js};
use bridge_records::loops::indexes;
use vtable_tools::Result;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = agGridLoops)]
    static LOOPS: JsValue;
}

fn run(name: &'static str, args: impl Arguments) -> Result<Js> {
    LOOPS.with(|loops| Js::of(loops)).call(name, args)
}

/// In the app's order. It may be the grid's own array.
pub fn nodes(row_model: &Js) -> Result<Js> {
    run("nodes", (row_model,))
}

pub fn nodes_of(row_model: &Js, records: &Js) -> Result<Js> {
    run("nodesOf", (row_model, records))
}

pub fn row_indexes(row_model: &Js, nodes: &Js) -> Result<Vec<Option<usize>>> {
    Ok(indexes(&run("rowIndexes", (row_model, nodes))?))
}

/// What AG Grid gives each of a column's functions.
pub fn cell_params(beans: &Js, column: &Js, node: &Js) -> Result<Js> {
    run("cellParams", (beans, column, node))
}

pub fn values(beans: &Js, column: &Js, nodes: &Js, is_formatted: bool) -> Result<Js> {
    run("values", (beans, column, nodes, is_formatted))
}

/// The dotted paths that the column's value and `rules` read. It fails where that can't be known.
pub fn paths_read(beans: &Js, column: &Js, nodes: &Js, rules: &Js) -> Result<Vec<String>> {
    Ok(run("pathsRead", (beans, column, nodes, rules))?.items().map(|path| path.text()).collect())
}

/// The event with the `data` and `rowIndex` that its node has when the app reads them.
pub fn following_node(event: &Js) -> Result<Js> {
    run("followingNode", (event,))
}

/// Returns the function that removes it.
pub fn add_filter(filter_manager: &Js, passes: &Js) -> Result<Js> {
    run("addFilter", (filter_manager, passes))
}

/// Returns the function that removes the rule. `ending` follows the rows' selector in it.
pub fn style_rows(beans: &Js, surface: &Element, passes: &Js, ending: &str) -> Result<Js> {
    run("styleRows", (beans, surface, passes, ending))
}

/// A function from a block's number, from 1, to a promise of its `rows` and the `total`.
pub fn block_fetcher(beans: &Js, cache_params: &Js) -> Result<Js> {
    run("blockFetcher", (beans, cache_params))
}

pub fn timer_until_rows(beans: &Js, longest_ms: u32) -> Result<()> {
    run("timerUntilRows", (beans, longest_ms)).map(drop)
}
