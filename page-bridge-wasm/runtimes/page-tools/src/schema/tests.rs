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
            r#"`arguments.v`: 2.5 is not of type "integer""#,
        ),
        (json!({ "type": ["string", "null"] }), json!(null), json!(5), r#""null", "string""#),
        (json!({ "enum": [1, "a"] }), json!(1.0), json!("1"), r#"one of 1 or "a""#),
        (
            json!({ "const": { "a": 1, "b": 0 } }),
            json!({ "b": -0.0, "a": 1 }),
            json!({ "a": 1 }),
            "was expected",
        ),
        (json!({ "minimum": 1 }), json!(1), json!(0), "less than the minimum of 1"),
        (json!({ "maximum": 1 }), json!("not a number"), json!(2), "greater than the maximum of 1"),
        (json!({ "exclusiveMinimum": 1 }), json!(1.5), json!(1), "less than or equal to the minimum of 1"),
        (json!({ "exclusiveMaximum": 1 }), json!(0), json!(1), "greater than or equal to the maximum of 1"),
        (json!({ "multipleOf": 0.01 }), json!(19.99), json!(19.995), "a multiple of 0.01"),
        (json!({ "maxLength": 2 }), json!("仓😀"), json!("abc"), "longer than 2 characters"),
        (json!({ "minItems": 1 }), json!([0]), json!([]), "less than 1 item"),
        (json!({ "minProperties": 1 }), json!({ "a": 0 }), json!({}), "less than 1 property"),
        (json!({ "uniqueItems": true }), json!([1, "1"]), json!([1, 2, 1.0]), "non-unique"),
        (
            json!({ "items": { "required": ["a"] } }),
            json!([{ "a": null }]),
            json!([{}]),
            "`arguments.v[0].a` is",
        ),
        (pair, json!(["a"]), json!(["a", 1]), "`arguments.v[1]`"),
        (closed, json!({ "a": 1 }), json!({ "b": 1 }), "`arguments.v.b` is unknown; it takes a"),
        (
            json!({ "propertyNames": { "minLength": 2 } }),
            json!({ "ab": 1 }),
            json!({ "a": 1 }),
            "shorter than 2 characters",
        ),
        (json!({ "anyOf": [{ "const": 1 }, { "minimum": 0 }] }), json!(1), json!(-1), "; or "),
        (json!({ "oneOf": [{ "const": 1 }, { "minimum": 0 }] }), json!(2), json!(1), "more than one"),
        (
            json!({ "allOf": [{ "minimum": 1 }, { "$ref": "#/$defs/small" }] }),
            json!(2),
            json!(4),
            "maximum of 3",
        ),
        (json!({ "not": { "const": 1 } }), json!(2), json!(1), "not allowed"),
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
fn any_valid_schema_is_taken_and_kept() {
    let conditional = json!({ "if": { "required": ["a"] }, "then": { "required": ["b"] } });
    let tree = json!({ "type": "array", "items": { "$ref": "#/properties/v" } });
    for (schema, good, bad) in [
        (conditional, json!({ "b": 1 }), json!({ "a": 1 })),
        (tree, json!([[], [[]]]), json!([[], [[1]]])),
        (json!({ "format": "date" }), json!("2024-02-29"), json!("2026-02-29")),
        (json!({ "contains": { "const": 1 } }), json!([0, 1]), json!([0])),
        (json!({ "dependentRequired": { "a": ["b"] } }), json!({}), json!({ "a": 1 })),
        (
            json!({ "patternProperties": { "^n_": { "type": "number" } } }),
            json!({ "n_a": 1 }),
            json!({ "n_a": "" }),
        ),
        (json!({ "type": "string", "nullable": false, "format": "sku" }), json!("a"), json!(1)),
    ] {
        assert_eq!(check(&schema, &good), Ok(()), "{schema}");
        assert!(check(&schema, &bad).unwrap_err().starts_with("`arguments.v"), "{schema}");
    }
}

#[test]
fn a_schema_is_read_as_the_draft_that_it_names() {
    let verdicts = |draft: &str, list: Value| {
        let schema = Schema::read(&json!({ "$schema": draft, "properties": { "v": list } })).unwrap();
        [json!(["a"]), json!([1])].map(|value| schema.check_arguments(&json!({ "v": value })).is_ok())
    };
    let text = json!({ "type": "string" });
    assert_eq!(
        verdicts("http://json-schema.org/draft-07/schema#", json!({ "items": [text] })),
        [true, false]
    );
    assert_eq!(verdicts("https://example.com/own-dialect", json!({ "prefixItems": [text] })), [true, false]);
}

#[test]
fn an_invalid_schema_is_refused_with_the_place_of_its_fault() {
    for (schema, fault) in [
        (json!({ "exclusiveMinimum": true }), "`inputSchema.properties.v.exclusiveMinimum`"),
        (json!({ "items": [{}] }), "`inputSchema.properties.v.items`"),
        (json!({ "type": "text" }), "`inputSchema.properties.v.type`"),
        (json!({ "required": true }), "`inputSchema.properties.v.required`"),
        (json!({ "$ref": "other.json" }), "other.json"),
        (json!({ "$ref": "#/$defs/missing" }), "missing"),
    ] {
        let message = check(&schema, &json!(null)).unwrap_err();
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn a_reference_that_leads_only_to_itself_ends() {
    for schema in [json!({ "$ref": "#/properties/v" }), json!({ "allOf": [{ "$ref": "#/properties/v" }] })] {
        assert_eq!(check(&schema, &json!(1)), Ok(()));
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
