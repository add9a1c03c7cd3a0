//! The writers, and what the readers make of their files.

use encoding_rs::UTF_8;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::*;
use crate::files::read;

fn write(format: Format, columns: &[&str], rows: &Value) -> Result<File> {
    let parts =
        [json!({ "columns": columns }), json!({ "rows": rows })].map(|part| to_raw_value(&part).unwrap());
    table(&parts, rows.as_array().unwrap().len(), format)
}

fn read_back(file: &File, format: read::Format) -> (Vec<String>, Value) {
    let table = read::table(&file.bytes, format, UTF_8, None, &read::Hints::default()).unwrap();
    let row = |row: usize| {
        table.columns.iter().map(|column| json!(column.values.as_ref().unwrap()[row])).collect::<Value>()
    };
    (
        table.columns.iter().map(|column| column.name.clone()).collect(),
        (0..table.lines.len()).map(row).collect(),
    )
}

#[test]
fn csv_quotes_text_neutralises_formulas_and_leaves_numbers_alone() {
    let rows = json!([["=1+1", -5], ["＠a", 0.5], [" +x", null], ["-1,234.50", true], ["仓\"库", "007"]]);
    let file = write(Format::Csv, &["=a", "n"], &rows).unwrap();
    let lines = [
        r#""'=a","n""#,
        r#""'=1+1",-5"#,
        r#""'＠a",0.5"#,
        r#""' +x","#,
        r#""-1,234.50",true"#,
        r#""仓""库","007""#,
    ];
    assert_eq!(String::from_utf8(file.bytes).unwrap(), format!("\u{FEFF}{}\r\n", lines.join("\r\n")));
    assert!(file.warnings[0].starts_with("4 cell(s), first in row 2 of `=a`"), "{:?}", file.warnings);
    assert!(file.warnings[1].starts_with("1 cell(s), first in row 6 of `n`"), "{:?}", file.warnings);
}

#[test]
fn any_table_reads_back_the_same_from_csv_and_json() {
    let cells = json!([
        null,
        "",
        " ",
        " a ",
        "5",
        "007",
        "1,234",
        "true",
        "n/a",
        "#N/A",
        "Total",
        "a",
        "2025/1/2",
        "=1+1",
        "'=1+1",
        "'a",
        "-",
        "-5",
        "\tx",
        "a\r\nb",
        "a;b",
        "\"",
        "=\"1\"",
        "仓库",
        true,
        false,
        0,
        -5,
        1.234,
        0.30000000000000004,
        1e21,
        1e-7,
        9_007_199_254_740_991_u64,
    ]);
    let cells = cells.as_array().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let rows: Value =
            (0..random.usize(1..4)).map(|_| json!([random.choice(cells), random.choice(cells)])).collect();
        let expected = (vec!["a".to_owned(), "2024".to_owned()], rows.clone());
        for (written, read) in [(Format::Csv, read::Format::Csv), (Format::Json, read::Format::Json)] {
            assert_eq!(
                read_back(&write(written, &["a", "2024"], &rows).unwrap(), read),
                expected,
                "{written:?}"
            );
        }
    }
}

#[test]
fn xlsx_keeps_text_as_text_and_refuses_what_excel_would_cut() {
    let rows = json!([["=1+1", -5.5, true], ["007", null, false]]);
    let file = write(Format::Xlsx, &["a", "n", "ok"], &rows).unwrap();
    assert_eq!(read_back(&file, read::Format::Workbook).1, rows);
    let error = write(Format::Xlsx, &["note"], &json!([["a"], ["仓".repeat(32_768)]])).unwrap_err();
    assert_eq!(error.code, Code::TooLarge);
    assert!(error.message.contains("row 3 of `note`"), "{}", error.message);
}

#[test]
fn json_gives_columns_of_one_name_their_own_keys() {
    let file = write(Format::Json, &["id", "id", "id_2"], &json!([[1, 2, 3]])).unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&file.bytes).unwrap(),
        json!([{ "id": 1, "id_3": 2, "id_2": 3 }])
    );
    assert_eq!(file.warnings.len(), 1);
}

#[test]
fn a_table_that_is_not_whole_is_not_written() {
    let (header, row) = (json!({ "columns": ["a"] }), json!({ "rows": [[1]] }));
    for (parts, count) in [
        (vec![&row], 1),
        (vec![&header, &row], 2),
        (vec![&header, &row, &row], 1),
        (vec![&header, &header], 0),
        (vec![&header, &json!({ "rows": [[1, 2]] })], 1),
        (vec![&header, &json!({ "rows": [[{}]] })], 1),
    ] {
        let parts: Vec<_> = parts.iter().map(|part| to_raw_value(part).unwrap()).collect();
        assert_eq!(table(&parts, count, Format::Csv).unwrap_err().code, Code::PageError, "{parts:?}");
    }
}
