//! Whether a result is what a step expects.

use serde_json::{Map, Value};

/// The operator for a part of a text or of a list.
pub const CONTAINS: &str = "$contains";

/// The first place at which a result differs.
#[derive(Debug, PartialEq)]
pub struct Mismatch {
    /// As `rows[0][1]`.
    pub path: String,
    /// What the step says.
    pub expected: Value,
    /// None if the result has no such key.
    pub actual: Option<Value>,
}

/// Refuses a misspelt operator, which would otherwise only fail once the steps before it have run.
pub(super) fn check(expected: &Value) -> Result<(), String> {
    match expected {
        Value::Array(items) => items.iter().try_for_each(check),
        Value::Object(keys) => match keys.keys().find(|key| key.starts_with('$')) {
            Some(key) if key != CONTAINS => {
                Err(format!("`expect` has no operator `{key}`; there is only `{CONTAINS}`"))
            }
            Some(_) if keys.len() > 1 => Err(format!("`{CONTAINS}` must be the only key of its object")),
            _ => keys.values().try_for_each(check),
        },
        _ => Ok(()),
    }
}

/// Keys that are not expected may hold anything.
pub fn compare(expected: &Map<String, Value>, result: &Value) -> Option<Mismatch> {
    expected.iter().find_map(|(key, expected)| differ(key, expected, result.get(key)))
}

fn differ(path: &str, expected: &Value, actual: Option<&Value>) -> Option<Mismatch> {
    let is_same = match (expected, actual) {
        (_, None) => false,
        (Value::Object(keys), Some(actual)) if keys.contains_key(CONTAINS) => {
            contains(actual, &keys[CONTAINS])
        }
        (Value::Object(keys), Some(Value::Object(actual))) => {
            return keys
                .iter()
                .find_map(|(key, value)| differ(&format!("{path}.{key}"), value, actual.get(key)));
        }
        (Value::Array(items), Some(Value::Array(actual))) if items.len() == actual.len() => {
            let mut pairs = items.iter().zip(actual).enumerate();
            return pairs
                .find_map(|(at, (item, actual))| differ(&format!("{path}[{at}]"), item, Some(actual)));
        }
        // 5 and 5.0 are one number to a page, but long whole numbers must not be rounded into each other.
        (Value::Number(one), Some(Value::Number(other))) if one.is_f64() || other.is_f64() => {
            one.as_f64() == other.as_f64()
        }
        (_, Some(actual)) => expected == actual,
    };
    (!is_same).then(|| Mismatch { path: path.into(), expected: expected.clone(), actual: actual.cloned() })
}

fn contains(whole: &Value, part: &Value) -> bool {
    let holds = |items: &[Value], wanted| items.iter().any(|item| differ("", wanted, Some(item)).is_none());
    match (whole, part) {
        (Value::String(text), Value::String(part)) => text.contains(part),
        (Value::Array(items), Value::Array(wanted)) => wanted.iter().all(|wanted| holds(items, wanted)),
        (Value::Array(items), wanted) => holds(items, wanted),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn path_of_mismatch(expected: Value) -> Option<String> {
        let result = json!({
            "rows": [["a", 5], ["b", 6.5]],
            "overlays": [{ "kind": "tooltip" }, { "kind": "toast", "text": "SO-1 approved" }],
        });
        compare(expected.as_object().unwrap(), &result).map(|mismatch| mismatch.path)
    }

    #[test]
    fn objects_match_in_part_and_lists_in_full() {
        for (expected, path) in [
            (json!({ "rows": [["a", 5.0], ["b", 6.5]], "overlays": [{}, { "kind": "toast" }] }), None),
            (json!({ "rows": [["a", 5]] }), Some("rows")),
            (json!({ "rows": [["b", 6.5], ["a", 5]] }), Some("rows[0][0]")),
            (json!({ "rows": [["a", "5"], ["b", 6.5]] }), Some("rows[0][1]")),
            (json!({ "overlays": [{ "text": null }, {}] }), Some("overlays[0].text")),
        ] {
            assert_eq!(path_of_mismatch(expected).as_deref(), path);
        }
    }

    #[test]
    fn contains_looks_in_text_and_in_lists() {
        for (expected, is_met) in [
            (json!({ "overlays": { "$contains": { "text": { "$contains": "approved" } } } }), true),
            (json!({ "overlays": { "$contains": { "text": { "$contains": "deleted" } } } }), false),
            (json!({ "rows": { "$contains": [["b", 6.5], ["a", 5]] } }), true),
            (json!({ "rows": { "$contains": [["b", 6.5], ["c", 5]] } }), false),
        ] {
            assert_eq!(path_of_mismatch(expected).is_none(), is_met);
        }
    }

    #[test]
    fn an_unknown_operator_is_refused() {
        assert!(check(&json!({ "rows": [{ "$contain": 1 }] })).is_err());
        assert!(check(&json!({ "text": { "$contains": "a", "kind": "b" } })).is_err());
    }
}
