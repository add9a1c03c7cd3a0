//! Malformed arguments and wire messages end in a value or a refusal.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use vtable_mangle::{self as mangle, Rng};
use vtable_tools::limits::MAX_MESSAGE_CHARS;
use vtable_tools::wire::{Arguments, CallBody, ToHub, ToPage};
use vtable_tools::{Code, Request, Tool, catalog};

const OPERATIONS: &str = r#"[{"action": "modify", "node_id": "n1", "attrs": {"level": 1}}]"#;
const STEPS: &str = r#"[{"tool": "ui_wait", "args": {"text": "a"}, "expect": {"met": true}}]"#;

fn fitting(rng: &mut Rng, schema: &Value) -> Value {
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(choices), _) => choices[rng.usize(..choices.len())].clone(),
        (_, Some("integer" | "number")) => rng.choice([0, 1, 600]).into(),
        (_, Some("boolean")) => rng.bool().into(),
        _ if schema["description"].as_str().is_some_and(|text| text.contains("steps")) => STEPS.into(),
        (_, Some("array")) => json!([fitting(rng, &schema["items"])]),
        _ => rng.choice(["a1", "{\"a\":1}", "[[1]]", OPERATIONS]).into(),
    }
}

fn arguments(rng: &mut Rng, tool: &Tool) -> Arguments {
    let schema = tool.definition().input_schema;
    let mut args = Arguments::new();
    for parameter in tool.parameters() {
        if parameter.required || rng.u8(..3) == 0 {
            args.insert(parameter.name.into(), fitting(rng, &schema["properties"][parameter.name]));
        }
    }
    match mangle::value(rng, &args.clone().into()) {
        Value::Object(damaged) if rng.u8(..8) > 0 => damaged,
        _ => args,
    }
}

#[test]
fn every_tool_takes_its_arguments_or_says_why_not() {
    for tool in catalog::all() {
        let check = |args: &Arguments| match Request::check(tool.name, args) {
            Ok(request) => {
                assert!(request.tab.is_some() || !request.may_change_page());
                true
            }
            Err(error) => {
                assert_eq!(error.code, Code::BadArguments);
                assert!((1..=MAX_MESSAGE_CHARS).contains(&error.message.chars().count()));
                false
            }
        };
        mangle::run(200, |rng| arguments(rng, tool), check);
    }
}

#[test]
fn a_tool_is_known_only_by_its_exact_name() {
    let names: Vec<_> = catalog::all().map(|tool| tool.name).collect();
    mangle::texts(&names, 2000, |name| {
        let found = catalog::find(name).map(|tool| tool.name).map_err(|error| error.code);
        assert_eq!(found, if names.contains(&name) { Ok(name) } else { Err(Code::UnknownTool) });
        found.is_ok()
    });
}

/// What is read of a message must mean the same to the next reader.
fn messages_are_refused_or_stable<T: Serialize + DeserializeOwned>(samples: &str) {
    let samples: Vec<Value> = serde_json::from_str(samples).expect("the samples are JSON");
    let rewrite =
        |text: &str| serde_json::from_str::<T>(text).and_then(|own| serde_json::to_string(&own)).ok();
    let check =
        |text: &str| rewrite(text).inspect(|once| assert_eq!(rewrite(once).as_ref(), Some(once))).is_some();
    let texts: Vec<_> = samples.iter().map(Value::to_string).collect();
    assert_eq!(texts.iter().find(|text| !check(text)), None, "a sample is out of date");
    mangle::values(&samples, 2000, |value| check(&value.to_string()));
    mangle::texts(&texts.iter().map(String::as_str).collect::<Vec<_>>(), 2000, check);
}

#[test]
fn messages_to_the_hub() {
    messages_are_refused_or_stable::<ToHub>(include_str!("../../tests/support/wire/to-hub.json"));
    messages_are_refused_or_stable::<CallBody>(r#"[{"tool": "vtable_query", "args": {"sql": "SELECT 1"}}]"#);
}

#[test]
fn messages_to_a_page() {
    messages_are_refused_or_stable::<ToPage>(include_str!("../../tests/support/wire/to-page.json"));
}
