//! Holds Univer's results against those in the file. That finds whatever it calculates in another way.

use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use vtable_tools::files::Scalar;
use vtable_tools::workbook::{self, Workbook};
use vtable_tools::{Code, Result, clip};

use super::listed;
use crate::adapter::{Book, Sheet};
use crate::address::Area;
use crate::formula::Formula;

/// Their results are meant to change.
const VOLATILE: [&str; 5] = ["NOW", "TODAY", "RAND", "RANDBETWEEN", "RANDARRAY"];
/// Programs round the last digits differently.
const TOLERANCE: f64 = 1e-9;

/// Returns warnings. `ids` are those that the sheets of `file` have in `book`.
pub async fn compare(book: &Book, ids: &[String], file: &Workbook) -> Result<Vec<String>> {
    if file.statistics().formulas == 0 {
        return Ok(Vec::new());
    }
    if !book.calculated().await {
        return Err(Code::Timeout.error("Univer is still calculating: use sheet_read later."));
    }
    let (sheets, mut differing) = (book.again()?.sheets()?, Vec::new());
    for (id, saved) in ids.iter().zip(&file.sheets) {
        if let Some(sheet) = sheets.iter().find(|sheet| sheet.id == *id) {
            differing.extend(differences(sheet, saved)?);
        }
    }
    let warning =
        || format!("{} result(s) of formulas are not the file's: {}.", differing.len(), listed(&differing));
    Ok((!differing.is_empty()).then(warning).into_iter().collect())
}

fn differences(sheet: &Sheet, saved: &workbook::Sheet) -> Result<Vec<String>> {
    let (now, spills, mut found) = (sheet.cells(Area::ALL)?, sheet.spills()?, Vec::new());
    let is_steady = |formula: &str| {
        let words = Formula::scan(formula).words;
        !VOLATILE.iter().any(|name| words.contains(*name))
    };
    for formula in saved.cells.iter().filter(|cell| cell.formula.as_deref().is_some_and(is_steady)) {
        keep_alive();
        let area = formula.filled();
        let from = saved.cells.partition_point(|cell| cell.pos() < area.first);
        let following = saved.cells.iter().skip(from).take_while(|cell| cell.pos() <= area.last);
        for cell in following.filter(|cell| area.holds(cell.pos())) {
            let result = now.get(&cell.pos()).map_or(&Value::Null, |cell| &cell.value);
            let expected = match &cell.value {
                Scalar::Null => Value::Null,
                Scalar::Bool(flag) => Value::Bool(*flag),
                Scalar::Number(number) => Value::Number(*number),
                Scalar::Text(text) => Value::Text(text.clone()),
            };
            if !agrees(result, &expected) {
                let [result, expected] =
                    [result, &expected].map(|value| match sheet.typed_value(cell.pos(), value) {
                        Value::Null => "none".into(),
                        Value::Text(text) if !text.starts_with('#') => format!("\"{}\"", clip(&text, 30)),
                        other => clip(&other.to_text(), 30).into_owned(),
                    });
                found.push(format!("{}!{} is {result} (file: {expected})", sheet.name, cell.pos()));
            }
        }
        if let Some(last) = spills.get(&area.first).filter(|last| !area.holds(**last)) {
            found.push(format!("{}!{} fills the cells up to {last} (file: {area})", sheet.name, area.first));
        }
    }
    Ok(found)
}

fn agrees(result: &Value, saved: &Value) -> bool {
    match (result, saved) {
        (Value::Text(error), Value::Null) => !error.starts_with('#'),
        (_, Value::Null) => true,
        (Value::Number(one), Value::Number(other)) => (one - other).abs() <= TOLERANCE * other.abs().max(1.0),
        // Some programs keep no booleans.
        (Value::Bool(flag), Value::Number(number)) | (Value::Number(number), Value::Bool(flag)) => {
            f64::from(*flag) == *number
        }
        (Value::Null, Value::Text(text)) => text.is_empty(),
        _ => result == saved,
    }
}
