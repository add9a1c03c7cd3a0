//! The conversions between stored values and ours, over `js/columns.js`.

use bridge_engine::sql::{Column, Dictionary, Remote, Texts};
use bridge_engine::value::{Tag, Types, Value};
use bridge_page::js::{Arguments, Js};
use js_sys::{Float64Array, Uint8Array, Uint32Array};
use vtable_tools::{Code, Result};
use wasm_bindgen::prelude::*;

use crate::loops::rows;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = columnLoops)]
    static LOOPS: JsValue;
}

fn run(name: &'static str, args: impl Arguments) -> Result<Js> {
    LOOPS.with(|loops| Js::of(loops)).call(name, args)
}

fn bytes(array: &Js) -> Vec<u8> {
    array.raw().unchecked_ref::<Uint8Array>().to_vec()
}

fn tags(array: &Js) -> Vec<Tag> {
    bytes(array).into_iter().map(Tag::from_code).collect()
}

pub(crate) fn types_of(values: &Js) -> Result<Types> {
    Ok(Types::of(&tags(&run("tags", (values,))?)))
}

fn masked_keys() -> Js {
    bridge_page::mask::of_page().last_keys().into_iter().collect()
}

/// Whether an object or an array has a masked key in it, at any depth.
pub fn holds_masked(value: &Js) -> bool {
    let json = |keys: Js| run("json", (value, keys));
    bridge_page::mask::of_page().is_set()
        && value.is_object()
        && json(masked_keys()) != json(Js::from_iter::<[Js; 0]>([]))
}

/// Masked keys are left out of objects.
pub fn encode(values: &Js) -> Result<Column> {
    Ok(column_of(&run("encode", (values, masked_keys()))?))
}

/// The same for what `records` hold under each of `keys`.
pub fn encode_keys(records: &Js, keys: &[&str]) -> Result<Vec<Column>> {
    let encoded = run("encodeKeys", (records, keys.iter().copied().collect::<Js>(), masked_keys()))?;
    Ok(encoded.items().map(|own| column_of(&own)).collect())
}

fn column_of(encoded: &Js) -> Column {
    let (tags, strings) = (tags(&encoded.get("tags")), Strings(encoded.get("strings")));
    let texts = Texts::new(Box::new(strings), tags.len());
    Column::new(tags, encoded.get("numbers").raw().unchecked_ref::<Float64Array>().to_vec(), texts)
}

struct Strings(Js);

impl Strings {
    /// Only running out of memory can fail this, and that is a trap like any other.
    fn ask(name: &'static str, args: impl Arguments) -> Js {
        run(name, args).unwrap_or_else(|error| wasm_bindgen::throw_str(&error.message))
    }
}

impl Remote for Strings {
    fn one(&self, row: usize) -> String {
        self.0.item(row).string().unwrap_or_default()
    }

    fn rows_with(&self, text: &str) -> Vec<usize> {
        rows(&Self::ask("rowsWith", (&self.0, text)))
    }

    fn all(&self) -> Dictionary {
        let all = Self::ask("dictionary", (&self.0,));
        let numbers = |name| all.get(name).raw().unchecked_ref::<Uint32Array>().to_vec();
        let text = String::from_utf8(bytes(&all.get("text"))).unwrap_or_default();
        Dictionary::decode(numbers("codes"), text, &numbers("lengths"))
    }
}

pub fn value_of(stored: &Js) -> Value {
    if let Some(number) = stored.valid_number() {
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

pub fn to_big_int(value: &Value) -> Result<Js> {
    let number = Js::global().call("BigInt", (value.to_text(),));
    number.map_err(|_| {
        Code::InvalidValue.error(format!(
            "{value} is not a whole number, and the column holds BigInts. Put round() around it."
        ))
    })
}
