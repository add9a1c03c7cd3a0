use std::time::Duration;

use serde_json::{Value, json};

use super::Sequence;
use crate::{Code, Request, Result};

fn check(args: Value) -> Result<Request> {
    let mut args = args.as_object().unwrap().clone();
    args.insert("tab".into(), "a".into());
    Request::check("page_run", &args)
}

/// Each step takes a second, and ends with the next of `outcomes`.
fn run(args: Value, outcomes: &[Result<Value>]) -> Result<Value> {
    let request = check(args).unwrap();
    let (run, tab) = request.as_run().unwrap();
    let mut sequence = Sequence::new(run, tab.clone(), request.max_bytes);
    for (outcome, seconds) in outcomes.iter().zip(0..) {
        if sequence.next_call(Duration::from_secs(seconds)).is_some() {
            sequence.record(outcome.as_ref().map(Value::to_string).as_deref().map_err(|error| *error));
        }
    }
    sequence.finish()
}

fn step(tool: &str) -> Value {
    let args = match tool {
        "vtable_edit" | "vtable_query" | "ui_wait" => json!({ "sql": "…" }),
        "vtable_cell_type" => json!({ "text": "-5" }),
        _ => json!({}),
    };
    json!({ "tool": tool, "args": args })
}

#[test]
fn a_faulty_step_is_refused_with_its_number_and_its_remedy() {
    for (faulty, remedy) in [
        (json!({ "tool": "vtable_qery" }), "Use one of"),
        (json!({ "tool": "vtable_query" }), "needs `sql`"),
        (json!({ "tool": "page_run", "args": { "steps": [step("vtable_meta")] } }), "by itself"),
        (json!({ "tool": "page_attach" }), "by itself"),
        (json!({ "tool": "ui_screenshot" }), "Pass `path`"),
        (json!({ "tool": "vtable_meta", "window": 2 }), "`tab` in `args`"),
        (json!({ "tool": "vtable_query", "args": { "sql": { "$env": "HOME" } } }), "Write the value in"),
        (json!({ "tool": "vtable_meta", "expect": { "a": { "$has": 1 } } }), "no operator"),
        (json!({ "tool": "vtable_meta", "arguments": {} }), "unknown field `arguments`"),
    ] {
        let error = check(json!({ "steps": [step("vtable_edit"), faulty] })).unwrap_err();
        assert_eq!(error.code, Code::BadArguments);
        assert!(error.message.contains("tep 2") && error.message.contains(remedy), "{error}");
    }
    for count in [0, 51] {
        let error = check(json!({ "steps": vec![step("vtable_meta"); count] })).unwrap_err();
        assert!(error.message.contains("1 to 50"), "{error}");
    }
}

#[test]
fn the_code_of_a_stop_says_whether_anything_has_changed() {
    for (first, failure, code) in [
        ("vtable_query", Code::NotFound, Code::NotFound),
        ("vtable_edit", Code::NotFound, Code::PartlyApplied),
        ("vtable_edit", Code::OutcomeUnknown, Code::OutcomeUnknown),
    ] {
        let steps = [first, "vtable_edit", "vtable_meta"].map(step);
        let outcomes = [Ok(json!({ "tab": "a", "n": 1 })), Err(failure.error("Why.")), Ok(json!({}))];
        let error = run(json!({ "steps": steps }), &outcomes).unwrap_err();
        let results = json!([{ "n": 1 }, { "error": { "code": failure, "message": "Why." } }]);
        assert_eq!(error.code, code);
        assert_eq!(*error.details.unwrap(), json!({ "tab": "a", "results": results, "not_run": 1 }));
    }
}

#[test]
fn a_step_that_had_no_effect_or_has_not_settled_stops_the_run() {
    let with = |tool, key: &str, value| {
        let mut step = step(tool);
        step[key] = value;
        step
    };
    for (first, key, next, goes_on) in [
        (step("vtable_cell_type"), "accepted", "vtable_meta", false),
        (with("vtable_cell_type", "expect", json!({ "accepted": false })), "accepted", "vtable_meta", true),
        (step("vtable_cell_click"), "verified", "vtable_meta", false),
        (with("vtable_cell_click", "args", json!({ "verify": false })), "verified", "vtable_meta", true),
        (step("vtable_cell_click"), "settled", "vtable_meta", false),
        (step("vtable_cell_click"), "settled", "ui_wait", true),
        (step("vtable_edit"), "settled", "ui_wait", false),
        (with("vtable_meta", "expect", json!({ "met": true })), "met", "vtable_meta", false),
        (with("vtable_meta", "error", json!("denied")), "met", "vtable_meta", false),
    ] {
        let outcome =
            run(json!({ "steps": [first, step(next)] }), &[Ok(json!({ key: false })), Ok(json!({}))]);
        assert_eq!(outcome.is_ok(), goes_on, "{first} {outcome:?}");
    }
}

#[test]
fn a_report_fits_and_keeps_each_outcome() {
    let long = json!({ "next_offset": 9, "edit": "e1", "settled": true, "rows": "仓".repeat(600) });
    for max_bytes in [5400, 10_000] {
        let args =
            json!({ "steps": vec![step("vtable_edit"); 50], "timeout_ms": 60_000, "max_bytes": max_bytes });
        let report = run(args, &vec![Ok(long.clone()); 50]).unwrap();
        assert!(report.to_string().len() <= max_bytes);
        assert_eq!(report["results"][49], json!({ "truncated": true, "edit": "e1", "settled": true }));
    }
    assert!(check(json!({ "steps": vec![step("vtable_meta"); 50], "max_bytes": 5399 })).is_err());
}
