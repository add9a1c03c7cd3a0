//! What a recorded step expects: the keys of its result that are the same in every run of a working app.

use serde_json::{Map, Value, json};
use vtable_tools::Expect;
use vtable_tools::steps::expect::CONTAINS;

/// These come and go with the pointer, or list whatever happens to be drawn.
const INCIDENTAL_OVERLAYS: [&str; 2] = ["tooltip", "dropdown"];

pub fn of(declared: Expect, result: &Value) -> Map<String, Value> {
    // An action that unloads its page returns more or less of its result, by timing. The next step checks the new page.
    if result.get("navigated").or(result.get("closed")).is_some() {
        return Map::new();
    }
    let mut expect = match declared {
        Expect::Success => Map::new(),
        Expect::Keys(keys) => pick(result, keys),
        Expect::ItemKeys { list, keys } => {
            Map::from_iter([(list.into(), items(result, list).map(|item| pick(item, keys)).collect())])
        }
        Expect::NoEvents | Expect::NoFailures => Map::from_iter([("events".into(), json!([]))]),
    };
    // A click that was not verified proves nothing either way.
    if result["verified"] == true {
        expect.insert("verified".into(), true.into());
    }
    let is_answer = |overlay: &&Value| !INCIDENTAL_OVERLAYS.iter().any(|kind| overlay["kind"] == *kind);
    let overlays: Vec<_> = items(result, "overlays")
        .filter(is_answer)
        .map(|overlay| pick(overlay, &["kind", "title", "text"]))
        .collect();
    if !overlays.is_empty() {
        expect.insert("overlays".into(), json!({ CONTAINS: overlays }));
    }
    expect
}

pub fn items<'a>(result: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    result[key].as_array().into_iter().flatten()
}

fn pick(object: &Value, keys: &[&str]) -> Map<String, Value> {
    keys.iter().filter_map(|&key| Some((key.to_owned(), object.get(key)?.clone()))).collect()
}
