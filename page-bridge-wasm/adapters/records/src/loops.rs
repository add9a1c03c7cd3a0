//! Rust bindings for `js/records.js` and `js/scans.js`.

use bridge_page::js::{Arguments, Js, repeated, thrown};
use js_sys::Int32Array;
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = recordLoops)]
    static RECORD_LOOPS: JsValue;
    #[wasm_bindgen(thread_local_v2, js_name = scanLoops)]
    static SCAN_LOOPS: JsValue;
}

// These are called for each cell, so they are not looked up by name.
#[wasm_bindgen(js_namespace = recordLoops)]
extern "C" {
    #[wasm_bindgen(catch, js_name = readOne)]
    fn js_read_one(record: &JsValue, field: &JsValue) -> std::result::Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = isReadOnly)]
    fn js_is_read_only(holder: &JsValue, key: &JsValue) -> std::result::Result<bool, JsValue>;
}

fn run(name: &'static str, args: impl Arguments) -> Result<Js> {
    RECORD_LOOPS.with(|loops| Js::of(loops)).call(name, args)
}

fn scan(name: &'static str, args: impl Arguments) -> Result<Js> {
    SCAN_LOOPS.with(|loops| Js::of(loops)).call(name, args)
}

/// Reads an `Int32Array`, with -1 as `None`.
pub fn indexes(array: &Js) -> Vec<Option<usize>> {
    array
        .raw()
        .unchecked_ref::<Int32Array>()
        .to_vec()
        .into_iter()
        .map(|index| index.try_into().ok())
        .collect()
}

pub(crate) fn rows(array: &Js) -> Vec<usize> {
    indexes(array).into_iter().flatten().collect()
}

/// Reads what `recordLoops.where` returns: some of an array's values, and the place of each.
pub fn chosen(both: &Js) -> (Js, Vec<usize>) {
    (both.get("values"), rows(&both.get("rows")))
}

pub(crate) fn flatten(roots: &Js, child_keys: &[&str]) -> Result<(Js, Vec<Option<usize>>)> {
    let forest = run("flatten", (roots, child_keys.iter().copied().collect::<Js>()))?;
    Ok((forest.get("nodes"), indexes(&forest.get("parents"))))
}

pub(crate) fn pick(values: &Js, rows: &[usize]) -> Result<Js> {
    run("pick", (values, Int32Array::from(&rows.iter().map(|&row| row as i32).collect::<Vec<_>>()[..])))
}

/// False where an array has a hole or a null.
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

/// Where each needle first stands in the haystack.
pub fn positions(haystack: &Js, needles: &Js) -> Result<Vec<Option<usize>>> {
    Ok(indexes(&run("positions", (haystack, needles))?))
}

/// The same where any of a needle's places will do.
pub fn any_positions(haystack: &Js, needles: &Js) -> Result<Vec<Option<usize>>> {
    Ok(indexes(&run("anyPositions", (haystack, needles))?))
}

pub(crate) fn first_repeat(haystack: &Js, needles: &Js) -> Result<Option<[usize; 2]>> {
    Ok(rows(&run("firstRepeat", (haystack, needles))?).try_into().ok())
}

/// Whether writing `key` would throw, as it does on the frozen objects of an immutable store.
pub fn is_read_only(holder: &Js, key: &str) -> bool {
    js_is_read_only(holder.raw(), &repeated(key)).unwrap_or(true)
}

pub(crate) fn read_one(record: &Js, field: Js) -> Result<Js> {
    js_read_one(record.raw(), field.raw()).map(Js::of).map_err(thrown)
}

/// One field of each record.
pub fn read(records: &Js, field: &Js) -> Result<Js> {
    run("read", (records, field))
}

/// The same for a function that also takes each record's `col` and `row`, and the table.
pub fn read_in_cells(records: &Js, function: &Js, table: &Js, cols: &[i32], rows: &[i32]) -> Result<Js> {
    let (cols, rows) = (Int32Array::from(cols).into(), Int32Array::from(rows).into());
    run("read", (records, function, Js::object([("table", table.into()), ("cols", cols), ("rows", rows)])))
}

/// A function that tells whether a record, or its value under `key`, is among `members`. After a pass in which
/// one was not, it calls `watcher.onMiss`.
pub fn member_test(members: &Js, key: Option<&str>, watcher: &Js) -> Result<Js> {
    run("memberTest", (members, key, watcher))
}

/// The dotted paths that `function` reads in any of `records`.
pub fn paths_read(records: &Js, function: &Js) -> Result<Vec<String>> {
    Ok(run("pathsRead", (records, function))?.items().map(|path| path.text()).collect())
}

/// The rows of the records that may have `needle`, which is in lower case, under one of `keys`.
pub fn likely_rows(records: &Js, keys: &[&str], needle: &str) -> Result<Vec<usize>> {
    Ok(rows(&scan("likelyRows", (records, keys.iter().copied().collect::<Js>(), needle))?))
}

/// The values that may contain it, and their rows.
pub(crate) fn likely_values(values: &Js, needle: &str) -> Result<(Js, Vec<usize>)> {
    Ok(chosen(&scan("likelyValues", (values, needle))?))
}

/// The rows where two readings of a column differ.
pub fn differences(before: &Js, after: &Js) -> Result<Vec<usize>> {
    Ok(rows(&scan("differences", (before, after))?))
}

/// What some records held under some keys.
pub(crate) struct Snapshot(Js);

impl Snapshot {
    pub fn of(records: &Js, keys: Js) -> Result<Self> {
        scan("snapshot", (records, keys)).map(Self)
    }

    /// The row, the key's place and the old value of each that differs now.
    pub fn changes(&self) -> Result<Vec<(usize, usize, Js)>> {
        let change = |change: Js| Some((change.item(0).index()?, change.item(1).index()?, change.item(2)));
        Ok(self.0.apply(&Js::UNDEFINED, ())?.items().filter_map(change).collect())
    }
}
