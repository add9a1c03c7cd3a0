//! What an agent may put in an attribute. Extensions write them into links and styles, mostly unchecked.

use bridge_page::js::Js;
use serde_json::Value;
use vtable_tools::{Code, Result, clip};

use super::adapter::{Attrs, Type};

const ADDRESSES: [&str; 4] = ["href", "src", "url", "poster"];
const ALIGNMENTS: [&str; 4] = ["left", "center", "right", "justify"];
/// Parts of the names of attributes that end up in a style.
const STYLED: [&str; 8] = ["color", "font", "height", "width", "style", "background", "indent", "align"];
const MAX_SPAN: u64 = 1000;
/// Of a data URL that is shown as it is.
const MAX_SHOWN_BYTES: usize = 60;

pub fn check(kind: &Type, attrs: &Attrs) -> Result<()> {
    for (name, value) in attrs {
        let Some(default) = kind.defaults.get(name) else {
            let known: Vec<_> = kind.defaults.keys().map(String::as_str).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(Code::InvalidValue.error(format!(
                "{} has no attribute `{}`. It has: {known}.",
                kind.name,
                clip(name, 40)
            )));
        };
        if let Some(wanted) = fault(name, value, default) {
            let given = value.to_string();
            return Err(Code::InvalidValue.error(format!(
                "`{name}` of {} must be {wanted}, not {}.",
                kind.name,
                clip(&given, 80)
            )));
        }
    }
    Ok(())
}

/// tiptap gives a link's address a default of null.
pub fn check_complete(kind: &Type, attrs: &Attrs) -> Result<()> {
    match kind.name == "link" && attrs.get("href").is_some_and(Value::is_null) {
        true => Err(Code::InvalidValue.error("A link needs `href`.")),
        false => Ok(()),
    }
}

/// A value without the bytes of the files that are embedded in it, which tell a reader nothing.
pub fn without_bytes(value: &Value) -> Value {
    match value {
        Value::String(text) => match text.strip_prefix("data:").and_then(|url| url.split_once(',')) {
            Some((format, bytes)) if bytes.len() > MAX_SHOWN_BYTES && !format.contains(' ') => {
                format!("data:{format},… ({} kB)", (bytes.len() / 4 * 3).div_ceil(1000)).into()
            }
            _ => value.clone(),
        },
        Value::Array(all) => all.iter().map(without_bytes).collect(),
        Value::Object(all) => all.iter().map(|(name, value)| (name.clone(), without_bytes(value))).collect(),
        _ => value.clone(),
    }
}

/// What the value should have been, if it is invalid.
pub fn fault(name: &str, value: &Value, default: &Value) -> Option<&'static str> {
    let up_to = |most| value.as_u64().is_some_and(|number| (1..=most).contains(&number));
    let is_styled = STYLED.iter().any(|part| name.to_lowercase().contains(part));
    let (fits, wanted) = match (name, default) {
        ("level", Value::Number(_)) => (up_to(6), "from 1 to 6"),
        ("colspan" | "rowspan", _) => (up_to(MAX_SPAN), "from 1 to 1000"),
        (_, Value::Number(_)) => (value.is_number(), "a number"),
        (_, Value::Bool(_)) => (value.is_boolean(), "true or false"),
        _ if value.is_null() => (true, ""),
        ("colwidth", _) => {
            (value.as_array().is_some_and(|all| all.iter().all(Value::is_number)), "a list of numbers")
        }
        ("textAlign", _) => (ALIGNMENTS.iter().any(|side| value == side), "left, center, right or justify"),
        _ if value.as_str().is_some_and(|text| text.starts_with("data:") && text.contains('…')) => {
            (false, "whole (to copy a picture, insert an empty element with its id)")
        }
        _ if ADDRESSES.contains(&name) => {
            (value.as_str().is_some_and(|text| is_safe(name, text)), "an http, https, mailto or tel address")
        }
        _ => (!is_styled || is_one_css_value(&value.to_string()), "one plain CSS value"),
    };
    (!fits).then_some(wanted)
}

fn is_safe(name: &str, address: &str) -> bool {
    let url = Js::global().get("URL").construct((address, "https://relative.invalid/")).unwrap_or_default();
    matches!(&*url.get("protocol").text(), "http:" | "https:" | "mailto:" | "tel:")
        || (name == "src" && address.starts_with("data:image/"))
}

/// Of JSON text, where a quote is escaped.
fn is_one_css_value(json: &str) -> bool {
    let text = json.replace("\\\"", "").to_lowercase();
    !text.contains([';', '\\']) && !text.contains("url(") && !text.contains("image")
}
