//! What a recorded step expects: the keys of its result that are the same in every run of a working app.

use serde_json::{Map, Value, json};
use vtable_tools::Expect;
use vtable_tools::steps::expect::CONTAINS;

/// These come and go with the pointer, or list whatever happens to be drawn.
const INCIDENTAL_OVERLAYS: [&str; 2] = ["tooltip", "dropdown"];

/// Takes them out of `result`, since a copy of many rows would hold up the reply.
pub fn of(declared: Expect, mut result: Value) -> Map<String, Value> {
    // An action that unloads its page returns more or less of its result, by timing. The next step checks the new page.
    if result.get("navigated").or(result.get("closed")).is_some() {
        return Map::new();
    }
    let is_verified = result["verified"] == true;
    let is_answer = |overlay: &&Value| !INCIDENTAL_OVERLAYS.iter().any(|kind| overlay["kind"] == *kind);
    let overlays: Vec<_> = items(&result, "overlays")
        .filter(is_answer)
        .map(|overlay| take(&mut overlay.clone(), &["kind", "title", "text"]))
        .collect();
    let mut expect = match declared {
        Expect::Success => Map::new(),
        Expect::Keys(keys) => take(&mut result, keys),
        Expect::ItemKeys { list, keys } => {
            let items = items(&result, list).map(|item| take(&mut item.clone(), keys));
            Map::from_iter([(list.into(), items.collect())])
        }
        Expect::NoEvents | Expect::NoFailures => Map::from_iter([("events".into(), json!([]))]),
    };
    // A click that was not verified proves nothing either way.
    if is_verified {
        expect.insert("verified".into(), true.into());
    }
    if !overlays.is_empty() {
        expect.insert("overlays".into(), json!({ CONTAINS: overlays }));
    }
    expect
}

pub fn items<'a>(result: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    result[key].as_array().into_iter().flatten()
}

fn take(object: &mut Value, keys: &[&str]) -> Map<String, Value> {
    keys.iter().filter_map(|&key| Some((key.to_owned(), object.get_mut(key)?.take()))).collect()
}
