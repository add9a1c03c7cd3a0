//! What a call may say of its files, and that the advice to say it works.

use vtable_tools::Request;
use vtable_tools::notation::TypeName;

use super::*;

/// Reads `text` as the second of two files.
fn read(text: &str, format: Format, mut args: Value) -> Result<Table> {
    (args["sql"], args["files"]) = (json!("SELECT 1"), json!(["a.csv", "b.csv"]));
    let hints = Hints::of(&Request::check("vtable_query", args.as_object().unwrap())?.files)?;
    crate::files::read::table(text.as_bytes(), format, UTF_8, None, &hints[1])
}

/// The last column's values after each argument that the table's notes and doubts offer.
fn after_advice(text: &str, format: Format) -> Value {
    let table = read(text, format, json!({})).unwrap();
    let of_columns =
        table.columns.iter().flat_map(|column| column.notes.iter().chain(column.values.as_ref().err()));
    let offered =
        table.notes.iter().chain(of_columns).flat_map(|message| message.split('`').skip(1).step_by(2));
    let follow = |(name, value): (&str, &str)| {
        let table =
            read(text, format, json!({ name: serde_json::from_str::<Value>(value).unwrap() })).unwrap();
        let column = table.columns.last().unwrap();
        json!({ &column.name: column.values.as_ref().unwrap() })
    };
    offered.filter_map(|argument| argument.split_once(": ")).map(follow).collect()
}

#[test]
fn advice_on_a_type_works() {
    for (cells, expected) in [
        (["1.234", "5"], json!([[1.234, 5], [1234, 5]])),
        (["1,234", "5"], json!([[1234, 5], [1.234, 5]])),
        (["1.1", "1.10"], json!([[1.1, 1.1]])),
        (["007", "5"], json!([[7, 5]])),
        (["1,234.5", "lost"], json!([[1234.5, null]])),
        (["1.5E+12", "5"], json!([[1_500_000_000_000_u64, 5]])),
        (["$5", "€6"], json!([[5, 6]])),
        (["5", "6 or 7"], json!([])),
        (["01/02/2025", "-"], json!([["2025-02-01", null], ["2025-01-02", null]])),
        (["2025/1/2", "soon"], json!([["2025-01-02", null]])),
    ] {
        let text = format!("a=\"b.\ta=\"b.\nx\t{}\ny\t{}\n", cells[0], cells[1]);
        let expected: Value =
            expected.as_array().unwrap().iter().map(|values| json!({ "a=\"b.": values })).collect();
        assert_eq!(after_advice(&text, Format::Tsv), expected, "{cells:?}");
    }
    assert_eq!(after_advice(r#"[{"n": "1,234.5"}]"#, Format::Json), json!([{ "n": [1234.5] }]));
}

#[test]
fn advice_on_the_layout_works() {
    for (text, expected) in [
        ("Report,Stock\nDate,2025-01-31\nBy,Li\nUnit,pcs\nsku,qty\na,1\nb,5\n", json!([{ "qty": [1, 5] }])),
        ("Report,Staff\nBy,Li\n\nname,city\na,b\n", json!([{ "city": ["b"] }])),
        ("sku,10\na,1\n", json!([{ "10": [1] }])),
        ("id,n\na,10\nb,20\nTotal,30\n", json!([{ "n": [10, 20, 30] }])),
        ("id,n\n,pcs\na,10\n", json!([{ "n": ["pcs", "10"] }])),
        (",Plan,,Done,\nid,a,b,c,d\nx,1,2,3,4\n", json!([{ "d": [4] }, { "Done d": [4] }])),
    ] {
        let mut outcomes = after_advice(text, Format::Csv);
        outcomes.as_array_mut().unwrap().truncate(expected.as_array().unwrap().len());
        assert_eq!(outcomes, expected, "{text:?}");
    }
}

#[test]
fn a_named_header_is_taken_whatever_is_above_it() {
    let table =
        read("\"Stock\" report, May, 2025\nid;n\na;1\n", Format::Csv, json!({ "header": ["f1=7", "f2=2"] }))
            .unwrap();
    assert_eq!((columns(&table), table.notes), (json!({ "id": ["a"], "n": [1] }), vec![]));
    let table = read("Ann,Oslo\nBo,Rome\n", Format::Csv, json!({ "header": "f2=0" })).unwrap();
    assert_eq!(columns(&table), json!({ "c1": ["Ann", "Bo"], "c2": ["Oslo", "Rome"] }));
}

#[test]
fn a_named_type_is_taken_or_the_cell_that_does_not_fit_is_named() {
    for (word, cells, expected, declared) in [
        ("text", ["1.50", "2"], json!(["1.50", "2"]), Some(TypeName::Text)),
        ("date", ["45717", "20250302"], json!(["2025-03-01", "2025-03-02"]), Some(TypeName::Date)),
        (
            "date_mdy",
            ["1/2/25", "1/2/25 8:00 +08:00"],
            json!(["2025-01-02", "2025-01-02 00:00:00Z"]),
            Some(TypeName::Date),
        ),
        ("seconds", ["1740758400", "-"], json!([1_740_758_400, null]), Some(TypeName::Seconds)),
        ("duration", ["7:45", "off"], json!(["7:45", null]), Some(TypeName::Duration)),
        (
            "number",
            ["1", "1,5"],
            json!("has '1,5' on line 3, which is no number. Correct that cell, or `types`."),
            None,
        ),
    ] {
        let text = format!("id\tUnit price\nx\t{}\ny\t{}\n", cells[0], cells[1]);
        let table =
            read(&text, Format::Tsv, json!({ "types": [format!("f2.\"unit price\"={word}")] })).unwrap();
        assert_eq!((&columns(&table)["Unit price"], table.columns[1].declared), (&expected, declared));
    }
}

#[test]
fn a_bad_hint_is_refused() {
    for (args, part) in [
        (json!({ "header": ["f3=1"] }), "no f3"),
        (json!({ "header": ["top"] }), "as in f1=5"),
        (json!({ "header": ["f2=3-1"] }), "as in f1=5"),
        (json!({ "header": [1, 2] }), "name each file"),
        (json!({ "header": ["f2=2"] }), "The next is line 3"),
        (json!({ "header": ["f2=4000000000"] }), "ends before"),
        (json!({ "types": ["f2.n"] }), "f1.code=text"),
        (json!({ "types": ["f2.n=int"] }), "number_comma"),
        (json!({ "types": ["f2.qty=text"] }), "It has id, n"),
    ] {
        let error = read("id,n\n\na,1\n", Format::Csv, args).unwrap_err();
        assert_eq!(error.code, Code::BadArguments);
        assert_says(&error.message, &[part]);
    }
}
