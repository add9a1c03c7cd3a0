//! Gives each column one type, from all of its cells. A column that can be read in two ways gets no values, only
//! the reason: a call fails if it uses that column, and the rest of the file stays usable.

mod cells;
mod convert;
mod infer;
mod stats;

use std::mem::discriminant;

use vtable_tools::files::Scalar;
use vtable_tools::notation::TypeName;
use vtable_tools::notation::number::Mark;

use self::cells::Cells;
use self::stats::{ColumnStats, Tally};
use super::sheet::{Cell, RawColumn, RawTable, Typing};
use super::{Hints, Table, hints, lines};

const NUMBERS: [TypeName; 2] = [TypeName::Number, TypeName::NumberWithComma];
const DATES: [TypeName; 2] = [TypeName::DateDayFirst, TypeName::DateMonthFirst];

/// Or why they can't be told for sure.
type Values = Result<Vec<Scalar>, String>;

#[derive(Debug)]
pub struct Column {
    pub name: String,
    pub values: Values,
    /// What the values mean, where they don't show that.
    pub declared: Option<TypeName>,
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

pub fn typed(table: RawTable<'_>, hints: &Hints) -> vtable_tools::Result<Table> {
    let RawTable { lines, columns, typing, notes } = table;
    let keys = hints::distinct(columns.iter().map(|column| column.name.as_str()));
    let types = hints.types_of(&keys)?;
    let reader = |(column, key)| {
        let (cells, stats) = (Cells::of(column, &lines), ColumnStats::of(column, &lines));
        Reader {
            twins: cells.twins(&stats),
            cells,
            stats,
            key,
            hints,
            typing,
            declared: None,
            notes: Vec::new(),
        }
    };
    let readers: Vec<_> = columns.iter().zip(keys).map(reader).collect();
    // A column that does not prove its own decimal mark has the one that the others agree on.
    let numeric = readers.iter().zip(&types).filter(|(reader, named)| {
        reader.stats.is_numeric()
            && reader.twins.is_none()
            && !matches!(named, Some(TypeName::Text | TypeName::Code))
    });
    let marks: Vec<_> = numeric.filter_map(|(reader, _)| reader.stats.mark()).collect();
    let mark = marks.first().copied().filter(|first| marks.iter().all(|mark| mark == first));
    let read = |((reader, named), column): ((Reader<'_>, _), &RawColumn<'_>)| {
        reader.finish(&column.name, named, mark)
    };
    let columns = readers.into_iter().zip(types).zip(&columns).map(read).collect();
    Ok(Table { lines, columns, notes })
}

struct Reader<'a> {
    cells: Cells<'a>,
    stats: ColumnStats,
    twins: Option<String>,
    /// Its name in `types`.
    key: String,
    hints: &'a Hints,
    typing: Typing,
    declared: Option<TypeName>,
    notes: Vec<String>,
}

impl Reader<'_> {
    fn finish(mut self, name: &str, named: Option<TypeName>, file_mark: Option<Mark>) -> Column {
        let errors = &self.stats.errors;
        if errors.any() && (self.typing != Typing::Exact || named.is_some()) {
            self.notes.push(format!(
                "reads {} error(s) as NULL, such as {}.",
                errors.count,
                errors.example()
            ));
        }
        let values = match named {
            Some(kind) => self.named(kind),
            None if self.typing == Typing::Exact => Ok(self.exact()),
            None => self.inferred(file_mark),
        };
        let shows = |values: &Vec<Scalar>, (row, cell): &(usize, Cell<'_>)| match (&values[*row], cell) {
            (Scalar::Text(text), cell) => *text == cell.written(),
            (Scalar::Number(number), Cell::Text(text)) => number.to_string() == *text,
            (Scalar::Null, _) | (_, Cell::Text(_)) => false,
            _ => true,
        };
        let is_shown =
            values.as_ref().is_ok_and(|values| self.cells.filled.iter().all(|cell| shows(values, cell)));
        let written = (!is_shown).then(|| self.cells.map(|cell| Scalar::Text(cell.written().into_owned())));
        Column { name: name.into(), values, declared: self.declared, written, notes: self.notes }
    }

    /// A sentence that offers those of `kinds` which fit the column, after a space. Empty if none does.
    fn advice(&self, purpose: &str, kinds: &[TypeName]) -> String {
        let mut readings: Vec<_> =
            kinds.iter().filter_map(|kind| Some((*kind, self.cells.read_as(*kind).ok()?.0))).collect();
        readings.dedup_by(|one, other| one.1 == other.1);
        let arguments: Vec<_> =
            readings.iter().map(|(kind, _)| self.hints.naming_type(&self.key, *kind)).collect();
        if arguments.is_empty() {
            String::new()
        } else {
            format!(" {purpose}, pass {}.", arguments.join(" or "))
        }
    }

    /// Notes the cells that had no value.
    fn accept(&mut self, (values, missing): (Vec<Scalar>, Tally)) -> Vec<Scalar> {
        if missing.any() {
            self.notes.push(format!(
                "reads {} cell(s) such as {} as NULL.",
                missing.count,
                missing.example()
            ));
        }
        values
    }

    fn named(&mut self, kind: TypeName) -> Values {
        if self.cells.filled.iter().any(|(_, cell)| *cell == Cell::Uncalculated { is_zero: false }) {
            return Err(self.uncalculated());
        }
        let mut read = self.cells.read_as(kind);
        if kind == TypeName::Date {
            read = match (read, self.cells.read_as(TypeName::DateMonthFirst)) {
                (Ok(one), Ok(other)) if one.0 != other.0 => {
                    return Err(format!(
                        "has dates in which the day or the month may be first.{}",
                        self.advice("To say which", &DATES)
                    ));
                }
                (one, other) => one.or(other),
            };
        }
        let read = read.map_err(|unfit| {
            format!("has {}, which is no {}. Correct that cell, or `types`.", unfit.example(), kind.word())
        })?;
        // The values have been read, so their notation no longer matters.
        self.declared = Some(match kind {
            TypeName::NumberWithComma => TypeName::Number,
            TypeName::DateDayFirst | TypeName::DateMonthFirst => TypeName::Date,
            TypeName::Code => TypeName::Text,
            other => other,
        });
        Ok(self.accept(read))
    }

    fn exact(&mut self) -> Vec<Scalar> {
        if self.stats.is_numeric() && self.stats.spelt.any() {
            let advice = self.advice("To read them as numbers", &NUMBERS);
            self.notes.push(format!("has numbers as text, such as {}.{advice}", self.stats.spelt.example()));
        }
        self.cells.map(|cell| match cell {
            Cell::Number(number) => Scalar::Number(*number),
            Cell::Bool(flag) => Scalar::Bool(*flag),
            text => Scalar::Text(text.written().into_owned()),
        })
    }

    fn uncalculated(&self) -> String {
        let Tally { line, count, .. } = self.stats.uncalculated;
        format!(
            "has a formula that was saved without its result, on {}. Open the file in a spreadsheet, \
             recalculate and save it.{}",
            lines(line, count),
            self.advice("If 0 is the true result", &[TypeName::Number])
        )
    }
}
