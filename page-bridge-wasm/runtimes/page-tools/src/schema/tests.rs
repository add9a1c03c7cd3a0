use serde_json::{Value, json};

use super::Schema;

fn check(schema: &Value, value: &Value) -> Result<(), String> {
    let whole = json!({ "properties": { "v": schema }, "$defs": { "small": { "maximum": 3 } } });
    Schema::read(&whole)?.check_arguments(&json!({ "v": value }))
}

#[test]
fn each_keyword_takes_what_it_should_and_names_the_place_of_a_fault() {
    let closed = json!({ "additionalProperties": false, "properties": { "a": true } });
    let pair = json!({ "items": false, "prefixItems": [{ "type": "string" }] });
    for (schema, good, bad, fault) in [
        (
            json!({ "type": "integer" }),
            json!(2.0),
            json!(2.5),
            "`arguments.v` must be of type integer, not 2.5",
        ),
        (json!({ "type": ["string", "null"] }), json!(null), json!(5), "string or null"),
        (json!({ "enum": [1, "a"] }), json!(1.0), json!("1"), r#"one of 1, "a""#),
        (json!({ "const": { "a": 1, "b": 0 } }), json!({ "b": -0.0, "a": 1 }), json!({ "a": 1 }), "one of"),
        (json!({ "minimum": 1 }), json!(1), json!(0), "at least 1"),
        (json!({ "maximum": 1 }), json!("not a number"), json!(2), "at most 1"),
        (json!({ "exclusiveMinimum": 1 }), json!(1.5), json!(1), "above 1"),
        (json!({ "exclusiveMaximum": 1 }), json!(0), json!(1), "below 1"),
        (json!({ "multipleOf": 0.01 }), json!(19.99), json!(19.995), "a multiple of 0.01"),
        (json!({ "maxLength": 2 }), json!("仓😀"), json!("abc"), "at most 2 character(s), not 3"),
        (json!({ "minItems": 1 }), json!([0]), json!([]), "at least 1 item(s)"),
        (json!({ "minProperties": 1 }), json!({ "a": 0 }), json!({}), "at least 1 key(s)"),
        (json!({ "uniqueItems": true }), json!([1, "1"]), json!([1, 2, 1.0]), "`arguments.v[2]` repeats"),
        (
            json!({ "items": { "required": ["a"] } }),
            json!([{ "a": null }]),
            json!([{}]),
            "`arguments.v[0].a` is",
        ),
        (pair, json!(["a"]), json!(["a", 1]), "`arguments.v[1]` is not allowed"),
        (closed, json!({ "a": 1 }), json!({ "b": 1 }), "`arguments.v.b` is unknown; it takes a"),
        (json!({ "propertyNames": { "minLength": 2 } }), json!({ "ab": 1 }), json!({ "a": 1 }), "(a key)"),
        (json!({ "anyOf": [{ "const": 1 }, { "minimum": 0 }] }), json!(1), json!(-1), "; or "),
        (json!({ "oneOf": [{ "const": 1 }, { "minimum": 0 }] }), json!(2), json!(1), "only one"),
        (
            json!({ "allOf": [{ "minimum": 1 }, { "$ref": "#/$defs/small" }] }),
            json!(2),
            json!(4),
            "at most 3",
        ),
        (json!({ "not": { "const": 1 } }), json!(2), json!(1), "rules out"),
        (
            json!({ "title": "Id", "x-ui": 1 }),
            json!(1e300),
            json!([9_007_199_254_740_993_u64]),
            "would round",
        ),
    ] {
        assert_eq!(check(&schema, &good), Ok(()), "{schema}");
        let message = check(&schema, &bad).unwrap_err();
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn a_schema_that_would_not_be_kept_is_refused() {
    for (schema, fault) in [
        (json!({ "if": {} }), "does not check `inputSchema.properties.v.if`"),
        (json!({ "items": { "minimun": 1 } }), "v.items.minimun"),
        (json!({ "format": "date" }), "give a `pattern`"),
        (json!({ "exclusiveMinimum": true }), "must be a number"),
        (json!({ "items": [{}] }), "must be an object"),
        (json!({ "type": "text" }), "JSON's types"),
        (json!({ "required": true }), "must be a list"),
        (json!({ "$ref": "other.json" }), "a place in this schema"),
        (json!({ "$ref": "#" }), "refers to itself"),
        (json!({ "$ref": "#/properties/v" }), "refers to itself"),
    ] {
        let message = check(&schema, &json!(null)).unwrap_err();
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn a_damaged_schema_is_refused_or_checks_anything() {
    let list = json!({ "type": "array", "items": { "$ref": "#/$defs/own" }, "prefixItems": [true], "uniqueItems": true });
    let number = json!({ "type": ["number", "null"], "multipleOf": 0.5, "maximum": 9, "enum": [1.5] });
    let schema = json!({
        "properties": { "a": list, "b": { "anyOf": [number, { "maxLength": 2 }] }, "c": { "$ref": "#/properties/a" } },
        "required": ["a"],
        "additionalProperties": false,
        "$defs": { "own": { "oneOf": [{ "type": "string" }, { "required": ["a"], "type": "object" }] } },
    });
    let arguments = json!({ "a": [1, "x", { "a": [] }], "b": 1.5, "c": [] });
    Schema::read(&schema).unwrap();
    vtable_mangle::values(&[json!([schema, arguments])], 3000, |pair| {
        Schema::read(&pair[0]).and_then(|schema| schema.check_arguments(&pair[1])).is_ok()
    });
}
