//! Gathers a sheet from calamine's values, and settles those whose meaning depends on their neighbours.

use std::collections::{BTreeMap, HashSet};

use calamine::{Data, Dimensions, ExcelDateTime};
use vtable_tools::Result;
use vtable_tools::notation::date::{self, Order, Written};
use vtable_tools::notation::duration;

use super::unreadable;
use crate::files::read::lines;
use crate::files::read::sheet::{Cell, Merge, Sheet};

/// A serial number below this is in 1900 or 1901, or else it is a number of days.
const FIRST_SURE_DATE: f64 = 731.0;

/// A line and a column.
type Place = (usize, usize);

#[derive(Default)]
pub struct SheetBuilder {
    pub sheet: Sheet<'static>,
    last: Option<Place>,
    /// Cells such as 1.25 formatted `h:mm`, with their days.
    early_dates: Vec<(Place, f64)>,
    columns_with_dates: HashSet<usize>,
    columns_with_times: HashSet<usize>,
    /// For each column with formulas, the lines of those whose result is 0, and whether any has another.
    formulas: BTreeMap<usize, (Vec<usize>, bool)>,
}

impl SheetBuilder {
    /// Cells must come row by row. A formula with an empty value has no result.
    pub fn push(&mut self, (row, column): (u32, u32), value: Data, is_formula: bool) -> Result<()> {
        let place @ (line, column) = (row as usize + 1, column as usize);
        let is_zero = match &value {
            Data::Empty if !is_formula => return Ok(()),
            Data::Float(number) => *number == 0.0,
            Data::DateTime(moment) => moment.as_f64() == 0.0,
            _ => false,
        };
        if is_formula {
            let (zeros, has_result) = self.formulas.entry(column).or_default();
            zeros.extend(is_zero.then_some(line));
            *has_result |= !is_zero && value != Data::Empty;
        }
        if self.last >= Some(place) {
            return Err(unreadable("its cells are out of order"));
        }
        if self.last.replace(place).is_none_or(|(last_line, _)| last_line != line) {
            self.sheet.start_row(line, None)?;
        }
        let cell = match value {
            Data::Empty => Cell::Uncalculated { is_zero: false },
            Data::Int(number) => Cell::Number(number as f64),
            Data::Float(number) if number.is_finite() => Cell::Number(number),
            Data::Float(_) => Cell::Error("#NUM!".into()),
            Data::Bool(flag) => Cell::Bool(flag),
            Data::String(text) => Cell::Text(text.into()),
            Data::DateTimeIso(text) => Cell::Text(without_t(&text).unwrap_or(text).into()),
            Data::DurationIso(text) => Cell::Text(iso_duration(&text).map_or(text, clock_text).into()),
            Data::DateTime(moment) => Cell::Text(self.moment_text(place, &moment).into()),
            Data::Error(error) => Cell::Error(error.to_string().into()),
        };
        self.sheet.push(column, cell)
    }

    /// In the forms that SQLite's date functions give.
    fn moment_text(&mut self, place: Place, moment: &ExcelDateTime) -> String {
        let days = moment.as_f64();
        if moment.is_duration() || (days < FIRST_SURE_DATE && days.fract() != 0.0) {
            self.columns_with_times.insert(place.1);
        }
        if moment.is_duration() || days < 1.0 {
            return clock_text(days * 86_400.0);
        } else if days < FIRST_SURE_DATE {
            self.early_dates.push((place, days));
        } else {
            self.columns_with_dates.insert(place.1);
        }
        let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
        let date = format!("{year:04}-{month:02}-{day:02}");
        match (hour, minute, second, milli) {
            (0, 0, 0, 0) => date,
            (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
            _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
        }
    }

    /// For a workbook that asks to be recalculated. Its writer puts 0 for each result that it was not given.
    pub fn doubt_zero_results(&mut self) {
        let has_results = self.formulas.values().any(|(_, has_result)| *has_result);
        let mut doubted =
            self.formulas.iter().filter(|(_, (zeros, has_result))| !has_result && !zeros.is_empty());
        if has_results {
            self.sheet.notes.extend(doubted.next().map(|(_, (zeros, _))| format!(
                "has a column whose formulas all give 0 ({}), and may never have been calculated. If 0 is wrong, open \
                 the file in a spreadsheet, recalculate and save it.",
                lines(zeros[0], zeros.len())
            )));
            return;
        }
        for (line, column) in
            doubted.flat_map(|(column, (zeros, _))| zeros.iter().map(|line| (*line, *column)))
        {
            if let Some(cell) = self.sheet.cell_mut(line, column) {
                *cell = Cell::Uncalculated { is_zero: true };
            }
        }
    }

    pub fn finish(mut self, merges: &[Dimensions]) -> Result<Sheet<'static>> {
        for ((line, column), days) in self.early_dates {
            let is_time =
                self.columns_with_times.contains(&column) && !self.columns_with_dates.contains(&column);
            if let Some(cell) = self.sheet.cell_mut(line, column).filter(|_| is_time) {
                *cell = Cell::Text(clock_text(days * 86_400.0).into());
            }
        }
        for Dimensions { start, end } in merges {
            let merge = Merge {
                lines: start.0 as usize + 1..=end.0 as usize + 1,
                columns: start.1 as usize..=end.1 as usize,
            };
            fill_down(&mut self.sheet, &merge)?;
            self.sheet.merges.push(merge);
        }
        Ok(self.sheet)
    }
}

/// A label merged down over several rows belongs to each. A number stays in the first, so that it is summed once.
fn fill_down(sheet: &mut Sheet<'_>, merge: &Merge) -> Result<()> {
    let (top, column) = (*merge.lines.start(), *merge.columns.start());
    let Some(label @ Cell::Text(_)) = sheet.cell_mut(top, column).cloned() else { return Ok(()) };
    let below = sheet.rows.partition_point(|row| row.line <= top);
    for index in below..sheet.rows.partition_point(|row| row.line <= *merge.lines.end()) {
        if !sheet.put(index, column, label.clone())? {
            break;
        }
    }
    Ok(())
}

fn clock_text(seconds: f64) -> String {
    duration::text(seconds.round() as i64, 2, true)
}

/// `2025-03-01T08:30:00` as other dates are given.
fn without_t(text: &str) -> Option<String> {
    Written::read(text, Order::DayFirst)
        .filter(|date| date.offset.is_none())
        .map(|date| date::canonical(date.clock))
}

/// The seconds in `PT07H45M00S` or `-P1DT6H`.
fn iso_duration(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (days, time) = text.strip_prefix('P').map(|rest| rest.split_once('T').unwrap_or((rest, "")))?;
    let mut seconds =
        if days.is_empty() { 0.0 } else { days.strip_suffix('D')?.parse::<f64>().ok()? * 86_400.0 };
    for part in time.split_inclusive(['H', 'M', 'S']) {
        let mut units = [('H', 3600.0), ('M', 60.0), ('S', 1.0)].into_iter();
        seconds +=
            units.find_map(|(unit, length)| Some(part.strip_suffix(unit)?.parse::<f64>().ok()? * length))?;
    }
    Some(sign * seconds)
}
