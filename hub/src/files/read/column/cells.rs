//! Reads all the cells of a column as one type.

use std::collections::HashMap;

use vtable_tools::files::Scalar;
use vtable_tools::notation::TypeName;
use vtable_tools::notation::date::Order;
use vtable_tools::notation::number::{Mark, is_placeholder};

use super::convert;
use super::stats::{ColumnStats, Tally, is_error};
use crate::files::read::quote;
use crate::files::read::sheet::{Cell, RawColumn};

/// A double holds every decimal of this length: 15 digits and a point.
const DOUBLE_CHARS: usize = 16;

#[derive(Clone, Copy)]
pub struct Cells<'a> {
    /// With their rows.
    pub filled: &'a [(usize, Cell<'a>)],
    pub lines: &'a [usize],
}

impl<'a> Cells<'a> {
    pub fn of(column: &'a RawColumn<'a>, lines: &'a [usize]) -> Self {
        Self { filled: &column.cells, lines }
    }

    pub fn map(self, mut value: impl FnMut(&Cell<'_>) -> Scalar) -> Vec<Scalar> {
        let mut values = vec![Scalar::Null; self.lines.len()];
        for (row, cell) in self.filled {
            values[*row] = value(cell);
        }
        values
    }

    /// Converts each cell's trimmed text. One that gives no value is NULL and is counted, if it `is_missing`.
    /// Otherwise it is the error.
    pub fn convert(
        self,
        value: impl Fn(&Cell<'_>, &str) -> Option<Scalar>,
        is_missing: fn(&str) -> bool,
    ) -> Result<(Vec<Scalar>, Tally), Tally> {
        let (mut values, mut missing) = (vec![Scalar::Null; self.lines.len()], Tally::default());
        for (row, cell) in self.filled.iter().filter(|(_, cell)| !is_error(cell)) {
            let (written, line) = (cell.written(), self.lines[*row]);
            match (value(cell, written.trim()), written.trim()) {
                (Some(value), _) => values[*row] = value,
                (None, text) if is_missing(text) && *cell != (Cell::Uncalculated { is_zero: false }) => {
                    missing.add(line, text)
                }
                (None, text) => return Err(Tally { count: 1, line, text: text.into() }),
            }
        }
        Ok((values, missing))
    }

    /// As the type that the call has named. A word with no digit, such as "lost", stands for a missing value.
    pub fn read_as(self, kind: TypeName) -> Result<(Vec<Scalar>, Tally), Tally> {
        let value = |cell: &Cell<'_>, text: &str| match (kind, cell) {
            (_, Cell::Uncalculated { is_zero: false }) => None,
            (TypeName::Text | TypeName::Code, _) => Some(Scalar::Text(convert::plain_text(text).into())),
            (TypeName::Date | TypeName::DateDayFirst, _) => {
                convert::any_date(text, Order::DayFirst).map(Scalar::Text)
            }
            (TypeName::DateMonthFirst, _) => convert::any_date(text, Order::MonthFirst).map(Scalar::Text),
            (TypeName::Duration, _) => convert::duration(text).map(Scalar::Text),
            (_, Cell::Number(number)) => Some(Scalar::Number(*number)),
            (TypeName::NumberWithComma, _) => convert::any_number(text, Mark::Comma).map(Scalar::Number),
            (TypeName::Number | TypeName::Seconds | TypeName::Milliseconds, _) => {
                convert::any_number(text, Mark::Point).map(Scalar::Number)
            }
        };
        self.convert(value, |text| !text.contains(char::is_numeric))
    }

    /// Two texts that would be one number, such as `1.1` and `1.10`, in a column that could be one of codes.
    pub fn twins(self, stats: &ColumnStats) -> Option<String> {
        let texts = || {
            self.filled
                .iter()
                .filter_map(|(_, cell)| if let Cell::Text(text) = cell { Some(text.trim()) } else { None })
        };
        let is_amount =
            |text: &str| text.ends_with(".00") || (text.starts_with('-') && !is_placeholder(text));
        let has_spare_digits =
            |text: &str| text.contains('.') && (text.ends_with('0') || text.len() > DOUBLE_CHARS);
        if !stats.is_numeric()
            || stats.dressed.any()
            || texts().any(is_amount)
            || !texts().any(has_spare_digits)
        {
            return None;
        }
        let mut seen = HashMap::new();
        self.filled.iter().find_map(|(row, cell)| {
            let (text, line) = (cell.written().trim().to_owned(), self.lines[*row]);
            let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
            let (other, first) = seen.entry(number.to_bits()).or_insert_with(|| (text.clone(), line));
            (*other != text && (has_spare_digits(other) || has_spare_digits(&text)))
                .then(|| format!("{} on line {first} and {} on line {line}", quote(other), quote(&text)))
        })
    }
}
