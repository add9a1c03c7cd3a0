//! Unlike Excel, Univer gives `=A1+30` no date format where A1 is a date, and shows 46143.

use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;

use super::adapter::Sheet;
use super::address::Pos;
use super::cell::{Cell, Cells};
use super::formula::Formula;
use super::ranges;

/// A result this near to a date that its formula reads is hardly a count of days or an amount.
const NEAR_DAYS: f64 = 3660.0;

/// Names the formulas among `cells` that seem to give a date, and have no format.
pub fn note(sheet: &Sheet, cells: &Cells) -> Option<String> {
    let found = cells.iter().filter(|(_, cell)| seems_a_date(sheet, cell) == Some(true));
    Some(format!(
        "The results in {} may be dates, but show as plain numbers. If they are, give them a `number_format` such as \
         yyyy-mm-dd.",
        ranges::listed(found.map(|(pos, _)| *pos).collect())?
    ))
}

fn seems_a_date(sheet: &Sheet, cell: &Cell) -> Option<bool> {
    let (Value::Number(result), None) = (&cell.value, &cell.format) else { return None };
    let formula = Formula::scan(cell.formula.as_ref()?);
    keep_alive();
    let is_near = |pos: Pos| sheet.date_at(pos).is_some_and(|serial| (serial - result).abs() <= NEAR_DAYS);
    let mut own = formula.references.iter().filter(|(other, _)| other.is_none());
    Some(own.any(|(_, area)| is_near(area.first) || is_near(area.last)))
}
