//! The values of a column that has nothing but the text that a page shows. They come out as a file's do.

use vtable_tools::notation::date;

use super::{ColumnType, DateForm, DateStorage, Form, Hints, Reading, read_number, text_of};
use crate::value::Value;

/// Amounts become numbers, and dates ISO 8601. Codes, what can be read in two ways and what does not fit stay text.
pub fn values_of_texts(name: &str, texts: &[&str]) -> Vec<Value> {
    let are_flags = texts.iter().all(|text| ["", "true", "false"].contains(text));
    let column = texts.iter().map(|text| Value::Text((*text).into())).collect();
    let ColumnType { form, .. } = ColumnType::infer(&column, Hints { name, ..Hints::default() });
    let value = |text: &&str| {
        let typed = match &form {
            _ if text.is_empty() => Reading::Empty,
            _ if are_flags => Reading::Value(Value::Bool(*text == "true")),
            Form::Decimal(_) => {
                read_number((*text).into(), &form).and_then(|number| Some(Value::Number(number.to_f64())))
            }
            Form::Date(DateForm { storage: DateStorage::Text(stored), is_moment: false, .. }) => {
                text_of((*text).into()).and_then(|text| date::iso(text, stored.order).map(Value::Text))
            }
            _ => Reading::Misfit,
        };
        match typed {
            Reading::Empty => Value::Null,
            Reading::Value(value) => value,
            Reading::Misfit => Value::Text((*text).into()),
        }
    };
    texts.iter().map(value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_is_typed_by_all_of_its_texts() {
        for (texts, values) in [
            (&["$1,234.50", "($20.00)", "n/a", ""][..], "1234.5 -20 NULL NULL"),
            (&["12%", "7.5%"], "0.12 0.075"),
            (&["007", "120"], "'007' '120'"),
            (&["03/04/2025", "25/04/2025"], "'2025-04-03' '2025-04-25'"),
            (&["03/04/2025", "05/04/2025"], "'03/04/2025' '05/04/2025'"),
            (&["$5.00", "$6.00", "€7.00"], "5 6 '€7.00'"),
            (&["true", "", "false"], "true NULL false"),
        ] {
            let typed: Vec<_> = values_of_texts("x", texts).iter().map(Value::to_string).collect();
            assert_eq!(typed.join(" "), values);
        }
    }
}
