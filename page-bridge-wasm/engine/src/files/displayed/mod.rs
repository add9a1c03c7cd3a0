//! A column as the grid displays it, for a workbook: money and dates as numbers, each with a format that looks the
//! same. The format is read from the displayed text, and the stored value must bear it out.

mod amount;
mod date;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use vtable_tools::files::{FormattedColumn, OutputFormats};
use vtable_tools::notation::date::Order;
use vtable_tools::notation::number::Mark;

use crate::Clock;
use crate::value::Value;

/// A workbook holds about 200 formats of its own.
const MAX_CODES: usize = 200;
const ROWS_PER_TICK: usize = 4096;

/// A stored value and its text on screen.
pub type Shown = (Value, String);

/// For each row, a number and the index of its format; or nothing where the cell keeps its text.
pub type Numbers = Vec<Option<(f64, usize)>>;

/// Why a column stays text.
#[derive(Debug, PartialEq)]
pub enum Kept {
    /// It holds codes, labels or other text.
    Text,
    /// It holds numbers or dates, but no format is known to give this text.
    Unknown(String),
}

/// Gathers the formats of one export.
#[derive(Default)]
pub struct Formats(OutputFormats);

/// One reading of a column.
#[derive(Default, PartialEq)]
struct Reading {
    numbers: Numbers,
    codes: Vec<String>,
}

impl Formats {
    /// Takes the column at `index` of the header.
    pub fn add(&mut self, index: usize, cells: &[Shown], clock: Clock) -> Result<Numbers, Kept> {
        let first = cells.iter().find(|cell| has_figure(cell)).ok_or(Kept::Text)?;
        let Reading { mut numbers, codes } = if vtable_tools::notation::date::is_date(first.1.trim()) {
            let padding = date::padding(cells);
            let by = |order| read(cells, clock, |(stored, text)| date::read(stored, text, order, padding));
            either(by(Order::DayFirst), by(Order::MonthFirst), first)?
        } else {
            amount::check_kind(cells)?;
            let by = |mark| {
                let is_grouped = amount::is_grouped(cells, mark);
                read(cells, clock, |(stored, text)| amount::read(stored, text, mark, is_grouped))
            };
            either(by(Mark::Point), by(Mark::Comma), first)?
        };
        let all = &mut self.0.codes;
        if all.len() + codes.iter().filter(|code| !all.contains(code)).count() > MAX_CODES {
            return Err(Kept::Unknown(first.1.clone()));
        }
        let mut place = |code: String| {
            all.iter().position(|own| *own == code).unwrap_or_else(|| {
                all.push(code);
                all.len() - 1
            })
        };
        let places: Vec<_> = codes.into_iter().map(&mut place).collect();
        numbers
            .iter_mut()
            .flatten()
            .for_each(|(_, code)| *code = places.get(*code).copied().unwrap_or_default());
        let width = cells.iter().map(|(_, text)| text.len()).max().unwrap_or_default();
        self.0.columns.push(FormattedColumn { index, width });
        Ok(numbers)
    }

    pub fn finish(self) -> OutputFormats {
        self.0
    }
}

/// Other cells, such as a dash for zero or "$0.00" for nothing, keep their text among the numbers.
fn has_figure((stored, text): &Shown) -> bool {
    let is_empty = matches!(stored, Value::Null) || matches!(stored, Value::Text(text) if text.is_empty());
    !is_empty && text.contains(|c: char| c.is_ascii_digit())
}

fn read(
    cells: &[Shown],
    clock: Clock,
    number: impl Fn(&Shown) -> Result<(f64, String), Kept>,
) -> Result<Reading, Kept> {
    let (mut reading, mut places) = (Reading::default(), BTreeMap::new());
    for (row, cell) in cells.iter().enumerate() {
        if row % ROWS_PER_TICK == 0 {
            clock();
        }
        let found = has_figure(cell).then(|| number(cell)).transpose()?;
        reading.numbers.push(found.map(|(number, code)| {
            let place = places.entry(code).or_insert_with_key(|code| {
                reading.codes.push(code.clone());
                reading.codes.len() - 1
            });
            (number, *place)
        }));
    }
    Ok(reading)
}

/// The reading that fits, unless both do and give other numbers.
fn either(one: Result<Reading, Kept>, other: Result<Reading, Kept>, first: &Shown) -> Result<Reading, Kept> {
    let numbers =
        |reading: &Reading| reading.numbers.iter().flatten().map(|(number, _)| *number).collect::<Vec<_>>();
    match (one, other) {
        (Ok(one), Ok(other)) if numbers(&one) != numbers(&other) => Err(Kept::Unknown(first.1.clone())),
        (Ok(reading), _) | (_, Ok(reading)) => Ok(reading),
        (Err(kept), Err(_)) => Err(kept),
    }
}

/// For a cell that fits no format. Text that is displayed as it is stored was never a number to begin with.
fn unknown(stored: &Value, text: &str) -> Kept {
    if matches!(stored, Value::Text(own) if own == text) { Kept::Text } else { Kept::Unknown(text.into()) }
}
