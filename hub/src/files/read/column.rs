//! Gives each column one type, from all of its cells. A column that can be read in two ways gets no values, only
//! the reason: a call fails if it uses that column, and the rest of the file stays usable.

use std::borrow::Cow;
use std::mem::discriminant;

use vtable_tools::files::Scalar;

use super::sheet::{Cell, RawColumn, RawTable, Typing};
use super::stats::{ColumnStats, Tally, is_error};
use super::{Table, lines};
use vtable_tools::notation::date::{self, Order};
use vtable_tools::notation::number::{Mark, Numeral};

#[derive(Debug)]
pub struct Column {
    pub name: String,
    /// Or why they can't be told for sure.
    pub values: Result<Vec<Scalar>, String>,
    /// The cells as written, where the values don't show that.
    pub written: Option<Vec<Scalar>>,
    pub notes: Vec<String>,
}

impl Column {
    pub fn kind(&self) -> &'static str {
        let Ok(values) = &self.values else { return "unclear" };
        let mut values = values.iter().filter(|value| **value != Scalar::Null);
        match values.next() {
            None => "empty",
            Some(first) if values.any(|other| discriminant(other) != discriminant(first)) => "mixed",
            Some(Scalar::Number(_)) => "number",
            Some(Scalar::Bool(_)) => "boolean",
            Some(_) => "text",
        }
    }
}

pub fn typed(table: RawTable<'_>) -> Table {
    let RawTable { lines, columns, typing, notes } = table;
    let surveys: Vec<_> = columns.iter().map(|column| ColumnStats::of(column, &lines)).collect();
    // A column that does not prove its own decimal mark has the one that the others agree on.
    let marks: Vec<_> =
        surveys.iter().filter(|stats| stats.is_numeric()).filter_map(ColumnStats::mark).collect();
    let mark = marks.first().copied().filter(|first| marks.iter().all(|mark| mark == first));
    let read = |(column, stats): (RawColumn<'_>, ColumnStats)| {
        let reader = Reader { cells: &column.cells, lines: &lines, stats, notes: Vec::new() };
        reader.finish(column.name, typing, mark)
    };
    let columns = columns.into_iter().zip(surveys).map(read).collect();
    Table { lines, columns, notes }
}

struct Reader<'r, 'a> {
    cells: &'r [(usize, Cell<'a>)],
    lines: &'r [usize],
    stats: ColumnStats,
    notes: Vec<String>,
}

impl Reader<'_, '_> {
    fn finish(mut self, name: String, typing: Typing, file_mark: Option<Mark>) -> Column {
        let values = if typing == Typing::Exact { Ok(self.exact()) } else { self.loose(typing, file_mark) };
        let shows = |values: &Vec<Scalar>, (row, cell): &(usize, Cell<'_>)| match (&values[*row], cell) {
            (Scalar::Text(text), cell) => *text == cell.written(),
            (Scalar::Number(number), Cell::Text(text)) => number.to_string() == *text,
            (Scalar::Null, _) | (_, Cell::Text(_)) => false,
            _ => true,
        };
        let is_shown = values.as_ref().is_ok_and(|values| self.cells.iter().all(|cell| shows(values, cell)));
        let written = (!is_shown).then(|| self.map(|cell| Scalar::Text(cell.written().into_owned())));
        Column { name, values, written, notes: self.notes }
    }

    fn map(&self, mut value: impl FnMut(&Cell<'_>) -> Scalar) -> Vec<Scalar> {
        let mut values = vec![Scalar::Null; self.lines.len()];
        for (row, cell) in self.cells {
            values[*row] = value(cell);
        }
        values
    }

    fn exact(&mut self) -> Vec<Scalar> {
        if self.stats.is_numeric() && self.stats.spelt.any() {
            let example = self.stats.spelt.example();
            self.notes.push(format!(
                "has numbers as text, such as {example}. SQL compares and sums them wrongly until you \
                 remove any separators and units, and CAST."
            ));
        }
        self.map(|cell| match cell {
            Cell::Number(number) => Scalar::Number(*number),
            Cell::Bool(flag) => Scalar::Bool(*flag),
            text => Scalar::Text(text.written().into_owned()),
        })
    }

    fn loose(&mut self, typing: Typing, file_mark: Option<Mark>) -> Result<Vec<Scalar>, String> {
        let ColumnStats { uncalculated, errors, others, dressed, numbers, .. } = &self.stats;
        if uncalculated.any() {
            return Err(format!(
                "has a formula that was saved without its result, on {}. Open the file in a spreadsheet and save it.",
                lines(uncalculated.line, uncalculated.count)
            ));
        }
        if errors.any() {
            self.notes.push(format!(
                "reads {} error(s) as NULL, such as {}.",
                errors.count,
                errors.example()
            ));
        }
        if self.stats.is_numeric() {
            return self.numbers(typing, file_mark);
        }
        if others.any() && *numbers >= others.count {
            if dressed.any() {
                return Err(format!(
                    "has numbers such as {}, which SQL would misread as text, and also {}. Correct that cell.",
                    dressed.example(),
                    others.example()
                ));
            }
            self.notes
                .push(format!("is text because of {}. CAST it to compare it as a number.", others.example()));
        } else if dressed.any() {
            self.notes.push(format!("is text, and a sum of it would misread {}.", dressed.example()));
        }
        Ok(self
            .booleans()
            .or_else(|| self.dates())
            .unwrap_or_else(|| self.texts(|text| Scalar::Text(plain_text(text).into_owned()))))
    }

    /// Maps the trimmed text of each cell that has a value.
    fn texts(&self, value: impl Fn(&str) -> Scalar) -> Vec<Scalar> {
        self.map(|cell| if is_error(cell) { Scalar::Null } else { value(cell.written().trim()) })
    }

    fn all(&self, holds: impl Fn(&str) -> bool) -> bool {
        self.cells.iter().all(|(_, cell)| is_error(cell) || holds(cell.written().trim()))
    }

    fn numbers(&mut self, typing: Typing, file_mark: Option<Mark>) -> Result<Vec<Scalar>, String> {
        let ColumnStats {
            only_point,
            only_comma,
            either_with_point,
            either_with_comma,
            placeholders,
            dressed,
            ..
        } = &self.stats;
        let twofold = |tally: &Tally| {
            format!(
                "has {}, which may have thousands or decimals. Save it without thousands separators, or as .xlsx.",
                tally.example()
            )
        };
        let mark = match self.stats.mark().or(file_mark) {
            _ if only_point.any() && only_comma.any() => {
                let (point, comma) = (only_point.example(), only_comma.example());
                return Err(format!("has two decimal marks: {point} and {comma}. Write them in one way."));
            }
            Some(mark) => mark,
            None if either_with_comma.any() => return Err(twofold(either_with_comma)),
            None if either_with_point.any() && typing == Typing::Semicolons => {
                return Err(twofold(either_with_point));
            }
            None => Mark::Point,
        };
        let number = |text: &str| Numeral::of(text).and_then(|numeral| numeral.value(mark));
        let regrouped = Some(either_with_point).filter(|tally| tally.any() && mark == Mark::Comma);
        if let Some(changed) = regrouped.or(Some(dressed)).filter(|tally| tally.any()) {
            let value = number(&changed.text).unwrap_or_default();
            self.notes.push(format!("reads {} as {value}, and the others likewise.", changed.example()));
        }
        if placeholders.any() {
            self.notes.push(format!(
                "reads {} cell(s) such as {} as NULL.",
                placeholders.count,
                placeholders.example()
            ));
        }
        Ok(self.map(|cell| match cell {
            Cell::Number(number) => Scalar::Number(*number),
            other => number(other.written().trim()).map_or(Scalar::Null, Scalar::Number),
        }))
    }

    fn booleans(&self) -> Option<Vec<Scalar>> {
        let is_true = |text: &str| text.eq_ignore_ascii_case("true");
        self.all(|text| is_true(text) || text.eq_ignore_ascii_case("false"))
            .then(|| self.texts(|text| Scalar::Bool(is_true(text))))
    }

    /// `None` unless the cells are dates that are not yet ISO, and that can be read in only one way.
    fn dates(&mut self) -> Option<Vec<Scalar>> {
        let is_iso = |text: &str| matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, ..]);
        if self.all(is_iso) {
            return None;
        }
        let read = |order| {
            let iso = |text: &str| date::iso(text, order);
            self.all(|text| iso(text).is_some())
                .then(|| self.texts(|text| iso(text).map_or(Scalar::Null, Scalar::Text)))
        };
        let (day_first, month_first) = (read(Order::DayFirst), read(Order::MonthFirst));
        let example = self.stats.others.example();
        if day_first.is_some() && month_first.is_some() && day_first != month_first {
            self.notes.push(format!(
                "is left as written, because in dates such as {example} either the day or the month may be \
                 first. They do not compare as dates; save them as YYYY-MM-DD."
            ));
            return None;
        }
        let values = day_first.or(month_first)?;
        self.notes.push(format!("gives dates such as {example} as YYYY-MM-DD."));
        Some(values)
    }
}

/// Without the `="…"` by which exporters keep a code's zeros, and with the line breaks that a page's text has.
fn plain_text(text: &str) -> Cow<'_, str> {
    let code =
        text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|code| !code.contains('"'));
    let text = code.unwrap_or(text);
    if text.contains("\r\n") { text.replace("\r\n", "\n").into() } else { text.into() }
}
