//! Counts the sorts of cells in a column, with an example of each for messages.

use vtable_tools::notation::number::{Mark, Numeral, is_placeholder};

use crate::files::read::quote;
use crate::files::read::sheet::{Cell, RawColumn};

/// A spreadsheet's errors, as it saves them in a CSV.
const ERRORS: &[&str] = &["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];
/// A spreadsheet holds this many digits of a number, and puts zeros for the rest.
const FIRST_CUT_NUMBER: f64 = 1e15;

/// The cells of one sort in a column, with the first as an example.
#[derive(Default)]
pub struct Tally {
    pub count: usize,
    pub line: usize,
    pub text: String,
}

impl Tally {
    pub fn add(&mut self, line: usize, text: &str) {
        if self.count == 0 {
            (self.line, self.text) = (line, text.into());
        }
        self.count += 1;
    }

    pub fn any(&self) -> bool {
        self.count > 0
    }

    pub fn example(&self) -> String {
        format!("{} on line {}", quote(&self.text), self.line)
    }
}

#[derive(Default)]
pub struct ColumnStats {
    pub numbers: usize,
    /// Those of the numbers that are text in the file.
    pub spelt: Tally,
    /// Those that SQLite would misread as text, such as `1,234` or `$5`.
    pub dressed: Tally,
    pub only_point: Tally,
    pub only_comma: Tally,
    /// Those that either mark reads, each in its own way.
    pub either_with_point: Tally,
    pub either_with_comma: Tally,
    unit: Option<char>,
    /// What a spreadsheet makes of a long id.
    pub shortened: Tally,
    /// Whether some text has digits that no number would keep, as `007` has.
    pub has_codes: bool,
    pub placeholders: Tally,
    pub errors: Tally,
    pub uncalculated: Tally,
    pub others: Tally,
}

impl ColumnStats {
    pub fn of(column: &RawColumn<'_>, lines: &[usize]) -> Self {
        let mut stats = Self::default();
        for (row, cell) in &column.cells {
            let line = lines[*row];
            match cell {
                Cell::Number(number) => {
                    stats.numbers += 1;
                    if *number >= FIRST_CUT_NUMBER && is_cut(*number) {
                        stats.shortened.add(line, &cell.written());
                    }
                }
                Cell::Uncalculated { .. } => stats.uncalculated.add(line, ""),
                _ if is_error(cell) => stats.errors.add(line, &cell.written()),
                _ => stats.add_text(line, cell.written().trim()),
            }
        }
        stats
    }

    fn add_text(&mut self, line: usize, text: &str) {
        // Two currencies make no one column of numbers.
        let numeral = Numeral::of(text)
            .filter(|numeral| numeral.unit.is_none_or(|unit| *self.unit.get_or_insert(unit) == unit));
        let readings = numeral.as_ref().map(|numeral| {
            let point = numeral.value(Mark::Point);
            (point, if numeral.has_no_mark() { point } else { numeral.value(Mark::Comma) })
        });
        match readings.unwrap_or_default() {
            (None, None) if is_placeholder(text) => return self.placeholders.add(line, text),
            (None, None) => {
                self.has_codes |= numeral.is_some() || text.starts_with("=\"");
                return self.others.add(line, text);
            }
            (Some(_), None) => self.only_point.add(line, text),
            (None, Some(_)) => self.only_comma.add(line, text),
            (point, comma) if point == comma => {}
            _ if text.contains(',') => self.either_with_comma.add(line, text),
            _ => self.either_with_point.add(line, text),
        }
        self.numbers += 1;
        self.spelt.add(line, text);
        if is_shortened(text) {
            self.shortened.add(line, text);
        }
        if text.parse::<f64>().is_err() {
            self.dressed.add(line, text);
        }
    }

    pub fn is_numeric(&self) -> bool {
        self.numbers > 0 && !self.others.any()
    }

    /// The decimal mark that the column itself proves.
    pub fn mark(&self) -> Option<Mark> {
        match (self.only_point.any(), self.only_comma.any()) {
            (true, false) => Some(Mark::Point),
            (false, true) => Some(Mark::Comma),
            _ => None,
        }
    }
}

pub fn is_error(cell: &Cell<'_>) -> bool {
    matches!(cell, Cell::Error(_))
        || matches!(cell, Cell::Text(text) if text.starts_with('#') && ERRORS.contains(&text.trim()))
}

/// Whether it is as long as an id, and has no more digits than a spreadsheet keeps.
fn is_cut(number: f64) -> bool {
    let digits = number.to_string();
    digits.len() <= 24 && (10..=15).contains(&digits.trim_end_matches('0').len())
}

/// Such as `1.23457E+18`, which is how Excel saves a number of 12 digits or more as text.
fn is_shortened(text: &str) -> bool {
    text.split_once("E+").is_some_and(|(digits, exponent)| {
        digits.len() <= "1.23457".len()
            && digits.starts_with(|c: char| c.is_ascii_digit())
            && exponent.parse().is_ok_and(|exponent: u8| (11..40).contains(&exponent))
    })
}
