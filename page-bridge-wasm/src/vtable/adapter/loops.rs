//! Typed doors to `js/records.js`, and the conversions between stored values and ours.

use js_sys::{Float64Array, Int32Array, Uint8Array, Uint32Array};
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use crate::js::{Arguments, Js};
use crate::sql::Column;
use crate::value::{Tag, Types, Value};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = recordLoops)]
    static LOOPS: JsValue;
}

fn run(name: &'static str, args: impl Arguments) -> Result<Js> {
    LOOPS.with(|loops| Js::of(loops)).call(name, args)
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

fn bytes(array: &Js) -> Vec<u8> {
    array.raw().unchecked_ref::<Uint8Array>().to_vec()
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
    for row in indexes(&run("gaps", (records,))?).into_iter().flatten() {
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

/// An array of values for each key.
pub fn read_keys(records: &Js, keys: &[&str]) -> Result<Vec<Js>> {
    Ok(run("readKeys", (records, keys.iter().copied().collect::<Js>()))?.items().collect())
}

/// The values that may contain `needle`, which is in lower case, and their rows.
pub fn sift(values: &Js, needle: &str) -> Result<(Js, Vec<usize>)> {
    let sifted = run("sift", (values, needle))?;
    Ok((sifted.get("values"), indexes(&sifted.get("rows")).into_iter().flatten().collect()))
}

pub fn read(records: &Js, field: &Js, cells: &Js) -> Result<Js> {
    run("read", (records, field, cells))
}

/// The rows where two readings of a column differ.
pub fn member_test(members: &Js, key: Option<&str>) -> Result<Js> {
    run("memberTest", (members, key))
}

pub fn differences(before: &Js, after: &Js) -> Result<Vec<usize>> {
    Ok(indexes(&run("differences", (before, after))?).into_iter().flatten().collect())
}

pub fn types_of(values: &Js) -> Result<Types> {
    Ok(bytes(&run("tags", (values,))?).into_iter().map(Tag::from_code).collect())
}

/// The dotted paths that `function` reads in any of `records`.
pub fn paths_read(records: &Js, function: &Js) -> Result<Vec<String>> {
    Ok(run("pathsRead", (records, function))?.items().map(|path| path.text()).collect())
}

fn masked_keys() -> Js {
    crate::mask::last_keys().into_iter().collect()
}

/// Whether an object or an array has a masked key in it, at any depth.
pub fn holds_masked(value: &Js) -> bool {
    let json = |keys: Js| run("json", (value, keys));
    crate::mask::is_set() && value.is_object() && json(masked_keys()) != json(Js::from_iter::<[Js; 0]>([]))
}

/// Masked keys are left out of objects.
pub fn encode(values: &Js) -> Result<Column> {
    let encoded = run("encode", (values, masked_keys()))?;
    Ok(Column::decode(
        &bytes(&encoded.get("tags")),
        encoded.get("numbers").raw().unchecked_ref::<Float64Array>().to_vec(),
        String::from_utf8(bytes(&encoded.get("text"))).unwrap_or_default(),
        &encoded.get("lengths").raw().unchecked_ref::<Uint32Array>().to_vec(),
    ))
}

pub fn value_of(stored: &Js) -> Value {
    if let Some(number) = stored.number().filter(|number| !number.is_nan()) {
        Value::Number(number)
    } else if let Some(text) = stored.string() {
        Value::Text(text)
    } else if stored.is_nullish() {
        Value::Null
    } else {
        encode(&Js::from_iter([stored])).map(|column| column.value(0)).unwrap_or_default()
    }
}

pub fn to_js(value: &Value) -> Result<Js> {
    let invalid =
        |what| Code::InvalidValue.error(format!("{value} is not {what}, which is what the column holds."));
    match value {
        Value::Null => Ok(Js::NULL),
        Value::Bool(flag) => Ok(Js::of(*flag)),
        Value::Number(number) => Ok(Js::of(*number)),
        Value::Text(text) => Ok(Js::of(text)),
        Value::Json(text) => Js::global().get("JSON").call("parse", (text,)).map_err(|_| invalid("JSON")),
        Value::Date(text) => {
            // Browsers read "01/02/2025" by guesswork and turn February 30 into March 2, so only a day that
            // reads back the same is a date. SQLite's datetime() leaves the zone out, and means UTC.
            let has_zone =
                text.get(10..).is_none_or(|time| time.is_empty() || time.contains(['Z', '+', '-']));
            let date = |text: &str| Js::global().get("Date").construct((text,));
            let day = text.get(..10).unwrap_or_default();
            let is_day = !day.is_empty() && value_of(&date(day)?).to_text().starts_with(day);
            let parsed = date(&format!("{}{}", text.replacen(' ', "T", 1), if has_zone { "" } else { "Z" }))?;
            if is_day && value_of(&parsed) != Value::Null {
                Ok(parsed)
            } else {
                Err(invalid("an ISO 8601 date"))
            }
        }
    }
}
