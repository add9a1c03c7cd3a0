//! What a recorded step expects: the keys of its result that are the same in every run of a working app.

use serde_json::{Map, Value, json};

use crate::replay::expect::CONTAINS;

/// These come and go with the pointer, or list whatever happens to be drawn.
const INCIDENTAL_OVERLAYS: [&str; 2] = ["tooltip", "dropdown"];

pub fn of(tool: &str, result: &Value) -> Map<String, Value> {
    // How much of its result an action gets out before its page goes is a race. The next step checks where it led.
    if result.get("navigated").or(result.get("closed")).is_some() {
        return Map::new();
    }
    let keys: &[&str] = match tool {
        "vtable_query" => &["columns", "rows"],
        "vtable_read_cells" | "vtable_export" => &["rows"],
        "vtable_find" | "doc_find" | "sheet_find" => &["total"],
        "sheet_read" => &["csv", "formulas"],
        "sheet_set_values" => &["results"],
        "doc_export_docx" | "doc_import_docx" | "sheet_export_xlsx" => &["statistics"],
        "vtable_view" => &["matched", "shown"],
        "vtable_edit" | "page_history" => &["matched", "updated", "inserted", "deleted"],
        "vtable_cell_info" => &["value", "text", "editable"],
        "vtable_cell_type" => &["accepted", "value", "message"],
        "vtable_drop_files" | "ui_interact" => &["as_given", "accepted"],
        _ => &[],
    };
    let mut expect = pick(result, keys);
    // A click that was not verified proves nothing either way.
    if result["verified"] == true {
        expect.insert("verified".into(), true.into());
    }
    if tool == "vtable_meta" {
        let tables = items(result, "tables").map(|table| pick(table, &["table"]).into());
        expect.insert("tables".into(), Value::Array(tables.collect()));
    }
    if tool == "ui_events" {
        expect.insert("events".into(), json!([]));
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
