//! Typed doors to `js/records.js`.

use bridge_page::js::{Arguments, Js};
use js_sys::Int32Array;
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

use super::Cell;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = recordLoops)]
    static LOOPS: JsValue;
}

fn run(name: &'static str, args: impl Arguments) -> Result<Js> {
    LOOPS.with(|loops| Js::of(loops)).call(name, args)
}

pub(super) fn rows(array: &Js) -> Vec<usize> {
    indexes(array).into_iter().flatten().collect()
}

/// Some of an array's values, and the place of each.
pub(super) fn chosen(both: &Js) -> (Js, Vec<usize>) {
    (both.get("values"), rows(&both.get("rows")))
}

/// With -1 as `None`.
fn indexes(array: &Js) -> Vec<Option<usize>> {
    array
        .raw()
        .unchecked_ref::<Int32Array>()
        .to_vec()
        .into_iter()
        .map(|index| index.try_into().ok())
        .collect()
}

pub fn flatten(roots: &Js, child_keys: &[&str]) -> Result<(Js, Vec<Option<usize>>)> {
    let forest = run("flatten", (roots, child_keys.iter().copied().collect::<Js>()))?;
    Ok((forest.get("nodes"), indexes(&forest.get("parents"))))
}

pub fn loaded(source: &Js, length: usize) -> Result<Js> {
    run("loaded", (source, length))
}

pub fn presence(records: &Js) -> Result<Vec<bool>> {
    let mut present = vec![true; records.len()];
    for row in rows(&run("gaps", (records,))?) {
        present.get_mut(row).into_iter().for_each(|slot| *slot = false);
    }
    Ok(present)
}

pub fn keys(records: &Js, limit: usize) -> Result<Vec<String>> {
    Ok(run("keys", (records, limit))?.items().take(limit).map(|key| key.text()).collect())
}

pub fn follow(roots: &Js, index_keys: &Js) -> Result<Js> {
    run("follow", (roots, index_keys))
}

/// Where each needle first stands in the haystack.
pub fn positions(haystack: &Js, needles: &Js) -> Result<Vec<Option<usize>>> {
    Ok(indexes(&run("positions", (haystack, needles))?))
}

/// Which of `index_keys` leads to each record.
pub fn listed(roots: &Js, index_keys: &Js, records: &Js) -> Result<Vec<Option<usize>>> {
    Ok(indexes(&run("listed", (roots, index_keys, records))?))
}

pub fn ask_cells(table: &Js, method: &'static str, cells: &[Cell]) -> Result<Js> {
    let cells: Vec<_> = cells.iter().flat_map(|at| [at.col as i32, at.row as i32]).collect();
    run("askCells", (table, bridge_page::js::key(method), Int32Array::from(&cells[..])))
}

/// The ranges that span more than one cell, and their places.
pub fn spanning(ranges: &Js) -> Result<(Js, Vec<usize>)> {
    Ok(chosen(&run("spanning", (ranges,))?))
}

pub fn read_one(record: &Js, field: Js) -> Result<Js> {
    run("readOne", (record, field))
}

pub fn read(records: &Js, field: &Js, cells: &Js) -> Result<Js> {
    run("read", (records, field, cells))
}

pub fn member_test(members: &Js, key: Option<&str>) -> Result<Js> {
    run("memberTest", (members, key))
}

/// The dotted paths that `function` reads in any of `records`.
pub fn paths_read(records: &Js, function: &Js) -> Result<Vec<String>> {
    Ok(run("pathsRead", (records, function))?.items().map(|path| path.text()).collect())
}
