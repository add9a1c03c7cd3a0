//! The type of a column that the call has not named, in a file whose text may stand for anything.

use vtable_tools::files::Scalar;
use vtable_tools::notation::TypeName;
use vtable_tools::notation::date::{self, Order};
use vtable_tools::notation::number::{Mark, is_placeholder};

use super::stats::{ColumnStats, Tally};
use super::{DATES, NUMBERS, Reader, Values, convert};
use crate::files::read::quote;
use crate::files::read::sheet::{Cell, Typing};

/// How many cells show whether a column of text is mostly dates.
const SAMPLE: usize = 50;

impl Reader<'_> {
    pub fn inferred(&mut self, file_mark: Option<Mark>) -> Values {
        let ColumnStats { uncalculated, others, dressed, numbers, shortened, .. } = &self.stats;
        if uncalculated.any() {
            return Err(self.uncalculated());
        }
        if shortened.any() {
            let doubt = format!(
                "has {}, which looks like a long id whose last digits a spreadsheet has dropped. Get the file again \
                 with that column as text.",
                shortened.example()
            );
            let has_fractions = || {
                self.cells
                    .filled
                    .iter()
                    .filter_map(|(_, cell)| convert::number(cell.written().trim(), self.stats.mark()?))
                    .any(|number| number.fract() != 0.0)
            };
            if !self.stats.is_numeric() {
                self.notes.push(doubt);
            } else if !has_fractions() {
                return Err(doubt + &self.advice("If it is a true number", &NUMBERS));
            }
        }
        if let Some(twins) = &self.twins {
            let advice = self.advice("If they are amounts", &[TypeName::Number]);
            self.notes.push(format!("is text, because {twins} would be one number.{advice}"));
            self.declared = Some(TypeName::Text);
            return Ok(self.texts());
        }
        if self.stats.is_numeric() {
            return self.numbers(file_mark);
        }
        if others.any() && *numbers >= others.count {
            let advice = self.advice("To read it as numbers, and words as NULL", &NUMBERS);
            if dressed.any() {
                let (dressed, other) = (dressed.example(), others.example());
                return Err(format!(
                    "has numbers such as {dressed}, which SQL would misread as text, and also {other}. \
                     Correct that cell.{advice}"
                ));
            }
            self.notes.push(format!("is text because of {}.{advice}", others.example()));
        } else if dressed.any() {
            self.notes.push(format!("is text, and a sum of it would misread {}.", dressed.example()));
        }
        Ok(self.booleans().or_else(|| self.dates()).or_else(|| self.durations()).unwrap_or_else(|| {
            self.declared = self.stats.has_codes.then_some(TypeName::Text);
            self.texts()
        }))
    }

    fn texts(&self) -> Vec<Scalar> {
        self.cells.read_as(TypeName::Text).map(|(values, _)| values).unwrap_or_default()
    }

    fn numbers(&mut self, file_mark: Option<Mark>) -> Values {
        let ColumnStats { only_point, only_comma, either_with_point, either_with_comma, dressed, .. } =
            &self.stats;
        let twofold = |tally: &Tally| {
            let advice = self.advice("To name the decimal mark, a point or a comma", &NUMBERS);
            format!("has {}, which may have thousands or decimals.{advice}", tally.example())
        };
        let mark = match self.stats.mark().or(file_mark) {
            _ if only_point.any() && only_comma.any() => {
                let (point, comma) = (only_point.example(), only_comma.example());
                return Err(format!("has two decimal marks: {point} and {comma}. Write them in one way."));
            }
            Some(mark) => mark,
            None if either_with_comma.any() => return Err(twofold(either_with_comma)),
            None if either_with_point.any() && self.typing == Typing::EitherMark => {
                return Err(twofold(either_with_point));
            }
            None => Mark::Point,
        };
        let regrouped = Some(either_with_point).filter(|tally| tally.any() && mark == Mark::Comma);
        if let Some(changed) = regrouped.or(Some(dressed)).filter(|tally| tally.any()) {
            let value = convert::number(&changed.text, mark).unwrap_or_default();
            self.notes.push(format!("reads {} as {value}, and the others likewise.", changed.example()));
        }
        let value = |cell: &Cell<'_>, text: &str| match cell {
            Cell::Number(number) => Some(Scalar::Number(*number)),
            _ => convert::number(text, mark).map(Scalar::Number),
        };
        let read = self.cells.convert(value, is_placeholder);
        Ok(self.accept(
            read.map_err(|unfit| format!("has {}, which is no number like the others.", unfit.example()))?,
        ))
    }

    fn booleans(&self) -> Option<Vec<Scalar>> {
        let flag = |_: &Cell<'_>, text: &str| text.to_ascii_lowercase().parse().ok().map(Scalar::Bool);
        self.cells.convert(flag, |_| false).ok().map(|(values, _)| values)
    }

    /// `None` unless the cells are dates. Those that can be read in two ways stay as they are written.
    fn dates(&mut self) -> Option<Vec<Scalar>> {
        let read = |order| {
            self.cells.convert(|_, text| convert::date(text, order).map(Scalar::Text), is_placeholder)
        };
        let first = self.stats.others.any().then_some(&self.stats.others)?;
        let day_first = read(Order::DayFirst);
        // Most columns of dates are ISO already, and need no second reading.
        let is_iso = day_first.as_ref().is_ok_and(|(dates, _)| self.first_changed(dates).is_none());
        let month_first = (!is_iso).then(|| read(Order::MonthFirst));
        let read = match (day_first, month_first) {
            (Ok(one), Some(Ok(other))) if one.0 != other.0 => {
                let (example, advice) = (first.example(), self.advice("To compare them as dates", &DATES));
                self.notes.push(format!(
                    "is left as written, because in dates such as {example} either the day or the month may be \
                     first.{advice}"
                ));
                return Some(self.texts());
            }
            (Ok(read), _) | (_, Some(Ok(read))) => read,
            (Err(one), other) => {
                let further = other.and_then(Result::err).filter(|other| other.line > one.line);
                self.note_stray_among_dates(&further.unwrap_or(one));
                return None;
            }
        };
        self.notes.extend(
            self.first_changed(&read.0).map(|example| format!("gives dates as YYYY-MM-DD: {example}.")),
        );
        Some(self.accept(read))
    }

    /// The first cell whose text is not its value, for a message.
    fn first_changed(&self, values: &[Scalar]) -> Option<String> {
        self.cells.filled.iter().find_map(|(row, cell)| match &values[*row] {
            Scalar::Text(value) if value != cell.written().trim() => {
                Some(format!("{} on line {} is {value}", quote(&cell.written()), self.cells.lines[*row]))
            }
            _ => None,
        })
    }

    fn note_stray_among_dates(&mut self, stray: &Tally) {
        let sample = &self.cells.filled[..self.cells.filled.len().min(SAMPLE)];
        if 2 * sample.iter().filter(|(_, cell)| date::is_date(cell.written().trim())).count() >= sample.len()
        {
            let advice = self.advice("To read it as dates, and words as NULL", &DATES);
            self.notes.push(format!(
                "is text, and does not compare as dates, because of {}.{advice}",
                stray.example()
            ));
        }
    }

    fn durations(&mut self) -> Option<Vec<Scalar>> {
        let read = self.cells.convert(|_, text| convert::duration(text).map(Scalar::Text), is_placeholder);
        let read = read.ok().filter(|_| self.stats.others.any())?;
        self.notes.extend(
            self.first_changed(&read.0)
                .map(|example| format!("gives times on the 24-hour clock: {example}.")),
        );
        Some(self.accept(read))
    }
}
