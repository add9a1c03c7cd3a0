use serde_json::{Value as Json, json};

use super::*;

/// Takes pairs of a stored value and its text, and gives each cell's number and format.
fn formatted(cells: &Json) -> Result<Json, Kept> {
    let shown = |pair: &Json| {
        let stored = match &pair[0] {
            Json::String(text) if text.ends_with('Z') => Value::Date(text.clone()),
            Json::String(text) => Value::Text(text.clone()),
            other => other.as_f64().map_or(Value::Null, Value::Number),
        };
        (stored, pair[1].as_str().unwrap().to_owned())
    };
    let mut formats = Formats::default();
    let numbers = formats.add(0, &cells.as_array().unwrap().iter().map(shown).collect::<Vec<_>>(), || 0.0)?;
    let codes = formats.finish().codes;
    Ok(numbers
        .into_iter()
        .map(|cell| json!(cell.map(|(number, code)| (Value::Number(number), &codes[code]))))
        .collect())
}

#[test]
fn amounts_keep_their_value_and_their_look() {
    for (cells, expected) in [
        (
            json!([[1234.567, "$1,234.57"], [-5, "-$5.00"], [null, "—"]]),
            json!([[1234.567, "\"$\"#,##0.00"], [-5, "\"$\"#,##0.00"], null]),
        ),
        (json!([[-5, "(5.00)"]]), json!([[-5, "0.00;\"(\"0.00\")\""]])),
        (json!([[1234.5, "1.234,50 €"]]), json!([[1234.5, "#,##0.00\" €\""]])),
        (json!([[1234, "1,234"]]), json!([[1234, "#,##0"]])),
        (json!([[0.125, "12.5%"], [1.1, "1.1%"]]), json!([[0.125, "0.0%"], [0.011, "0.0%"]])),
        (json!([[1999, "USD 19.99"]]), json!([[19.99, "\"USD \"0.00"]])),
        (json!([[3, "3 pcs"]]), json!([[3, "0\" pcs\""]])),
        (json!([["1234.5", "¥1,234.50"]]), json!([[1234.5, "\"¥\"#,##0.00"]])),
        (json!([["99.00", "99.00"], ["1234.50", "1234.50"]]), json!([[99, "0.00"], [1234.5, "0.00"]])),
    ] {
        assert_eq!(formatted(&cells), Ok(expected), "{cells}");
    }
}

#[test]
fn a_date_is_the_day_on_screen() {
    for (cells, expected) in [
        (json!([["2025-02-28T16:00:00.000Z", "2025-03-01"]]), json!([[45717, "yyyy-mm-dd"]])),
        (json!([[1_740_758_400_000_u64, "01/03/2025"]]), json!([[45717, "dd/mm/yyyy"]])),
        (
            json!([[1_740_758_400, "3/1/25"], [1_766_620_800, "12/25/25"]]),
            json!([[45717, "m/d/yy"], [46016, "m/d/yy"]]),
        ),
        (
            json!([["2025-03-01 18:00", "Mar 1, 2025 6:00 PM"]]),
            json!([[45717.75, "mmm d\", \"yyyy h:mm AM/PM"]]),
        ),
        (json!([["2025年3月1日", "2025年3月1日"]]), json!([[45717, "yyyy\"年\"m\"月\"d\"日\""]])),
    ] {
        assert_eq!(formatted(&cells), Ok(expected), "{cells}");
    }
}

#[test]
fn codes_and_labels_stay_text() {
    for cells in [
        json!([["007", "007"], ["12", "12"]]),
        json!([[7, "007"], [123, "123"]]),
        json!([["10001", "10001"]]),
        json!([[10, "Draft"]]),
        json!([[1, "Level 1"]]),
        json!([[7, "PO-7"]]),
        json!([[12, "#12"]]),
        json!([["5A", "5A"]]),
        json!([["1.2.3", "1.2.3"]]),
    ] {
        assert_eq!(formatted(&cells), Err(Kept::Text), "{cells}");
    }
}

#[test]
fn a_text_that_no_format_gives_is_reported() {
    for (cells, text) in [
        (json!([[5, "$5"], [1234, "$1.2K"]]), "$1.2K"),
        (json!([[1_740_758_400_000_u64, "3 days ago"]]), "3 days ago"),
        (json!([["01/03/2025", "01/03/2025"]]), "01/03/2025"),
        (json!([["2025-03-01", "25/03/01"]]), "25/03/01"),
        (json!([["1.1", "1.1"], ["1.10", "1.10"]]), "1.10"),
        (json!([["1,234", "1,234"]]), "1,234"),
    ] {
        assert_eq!(formatted(&cells), Err(Kept::Unknown(text.into())), "{cells}");
    }
}
