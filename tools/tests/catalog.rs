//! The declarations, as clients and readers meet them.

use std::path::Path;

use serde_json::{Value, json};
use vtable_tools::catalog::vtable::VtableCall;
use vtable_tools::{Call, Code, Request, Result, catalog, reference};

fn check(tool: &str, args: Value) -> Result<Request> {
    Request::check(tool, args.as_object().expect("an object"))
}

#[test]
fn the_reference_page_is_current() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/tools.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&page, reference::markdown()).unwrap();
    }
    assert!(
        std::fs::read_to_string(page).unwrap() == reference::markdown(),
        "docs/tools.md is stale: run `make docs`"
    );
}

#[test]
fn definitions_fit_the_strictest_clients() {
    for tool in catalog::all() {
        assert!(tool.name.len() <= 30 && tool.name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_'));
        assert!(tool.description.len() < 2048, "{}", tool.name);
        let schema = Value::Object(tool.definition().input_schema);
        assert!(schema.to_string().len() < 4096, "{}", tool.name);
        for (name, property) in schema["properties"].as_object().unwrap() {
            assert!(
                property["type"].is_string() && property["description"].is_string(),
                "{}.{name}",
                tool.name
            );
        }
    }
}

#[test]
fn hints_that_are_left_out_mislead_no_client() {
    let hints = |tool| json!(catalog::find(tool).unwrap().definition().annotations);
    assert_eq!(hints("vtable_query"), json!({ "readOnlyHint": true, "openWorldHint": false }));
    assert_eq!(
        hints("vtable_edit"),
        json!({ "readOnlyHint": false, "destructiveHint": true, "openWorldHint": false })
    );
    assert_eq!(
        hints("vtable_view"),
        json!({ "readOnlyHint": false, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false })
    );
}

#[test]
fn only_a_tool_that_can_lose_data_is_destructive() {
    let is_destructive = |tool| catalog::find(tool).unwrap().definition().annotations.destructive_hint;
    assert_eq!(["ui_screenshot", "vtable_collect", "page_attach"].map(is_destructive), [Some(false); 3]);
    assert_eq!(
        ["vtable_export", "browser_open", "browser_session", "ui_interact"].map(is_destructive),
        [Some(true); 4]
    );
    let open_world = catalog::all().filter(|tool| tool.definition().annotations.open_world_hint);
    assert_eq!(open_world.map(|tool| tool.name).collect::<Vec<_>>(), ["browser_open"]);
}

#[test]
fn numbers_and_flags_may_arrive_as_text() {
    let args = json!({ "sql": "DELETE FROM t1", "expect_records": "5", "dry_run": "true", "tab": "abc" });
    let request = check("vtable_edit", args).unwrap();
    assert!(!request.may_change_page());
    let Call::Vtable(VtableCall::Edit(edit)) = request.call else { panic!("not an edit") };
    assert_eq!((edit.expect_records.unwrap().get(), edit.dry_run), (5, true));
}

#[test]
fn a_list_may_arrive_as_text_or_as_its_one_item() {
    for (files, expected) in [
        (json!(["a.csv", "b.csv"]), &["a.csv", "b.csv"][..]),
        (json!(r#"["a.csv"]"#), &["a.csv"]),
        (json!("[old] a.csv"), &["[old] a.csv"]),
        (json!(null), &[]),
    ] {
        let request = check("vtable_query", json!({ "sql": "SELECT 1", "files": files })).unwrap();
        assert_eq!(request.files.inputs, expected);
    }
}

#[test]
fn a_refusal_names_the_argument_and_the_remedy() {
    for (tool, args, expected) in [
        ("vtable_query", json!({ "query": "SELECT 1" }), "no argument `query`. It takes: sql, "),
        ("vtable_query", json!({}), "needs `sql`"),
        ("vtable_query", json!({ "sql": "SELECT 1", "limit": 0 }), "`limit` must be a whole number from 1"),
        ("vtable_query", json!({ "sql": "SELECT 1", "limit": 1.5 }), "not 1.5"),
        ("vtable_query", json!({ "sql": "SELECT 1", "max_bytes": 1_000_001 }), "to 1000000"),
        ("vtable_query", json!({ "sql": "SELECT 1", "files": [[]] }), "`files` must be a list of strings"),
        ("vtable_edit", json!({ "sql": "DELETE FROM t1" }), "needs `tab`"),
        ("page_history", json!({ "action": "revert", "tab": "a" }), "one of list, undo, redo"),
        ("page_attach", json!({ "tab": "<b>" }), "page_sessions"),
    ] {
        let error = check(tool, args).unwrap_err();
        assert_eq!(error.code, Code::BadArguments);
        assert!(error.message.contains(expected), "{}", error.message);
    }
    assert_eq!(check("vtable_eval", json!({})).unwrap_err().code, Code::UnknownTool);
}

#[test]
fn a_page_by_itself_offers_nothing_that_takes_a_hub() {
    for definition in vtable_tools::hubless::definitions(&["page", "vtable", "ui", "doc", "sheet"]) {
        let text = json!(definition).to_string();
        for word in ["vtable-hub", "files", "\"export\"", "\"upload\"", "\"tab\""] {
            assert!(!text.contains(word), "{} has {word}", definition.name);
        }
    }
}
