//! Typed doors to `js/sweeps.js`.

use bridge_page::js::{Arguments, Js};
use vtable_tools::Result;
use wasm_bindgen::prelude::*;

use super::loops::{chosen, rows};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = sweepLoops)]
    static LOOPS: JsValue;
}

fn run(name: &'static str, args: impl Arguments) -> Result<Js> {
    LOOPS.with(|loops| Js::of(loops)).call(name, args)
}

/// What some records held under some keys.
pub struct Snapshot(Js);

impl Snapshot {
    pub fn of(records: &Js, keys: &[&str]) -> Result<Self> {
        run("snapshot", (records, keys.iter().copied().collect::<Js>())).map(Self)
    }

    /// The row, the key's place and the old value of each that differs now.
    pub fn changes(&self) -> Result<Vec<(usize, usize, Js)>> {
        let change = |change: Js| Some((change.item(0).index()?, change.item(1).index()?, change.item(2)));
        Ok(self.0.apply(&Js::UNDEFINED, ())?.items().filter_map(change).collect())
    }
}

/// The values that may contain `needle`, which is in lower case, and their rows.
pub fn sift(values: &Js, needle: &str) -> Result<(Js, Vec<usize>)> {
    Ok(chosen(&run("sift", (values, needle))?))
}

/// The same for the records that may have it under one of `keys`.
pub fn sift_records(records: &Js, keys: &[&str], needle: &str) -> Result<(Js, Vec<usize>)> {
    Ok(chosen(&run("siftRecords", (records, keys.iter().copied().collect::<Js>(), needle))?))
}

/// The rows where two readings of a column differ.
pub fn differences(before: &Js, after: &Js) -> Result<Vec<usize>> {
    Ok(rows(&run("differences", (before, after))?))
}
