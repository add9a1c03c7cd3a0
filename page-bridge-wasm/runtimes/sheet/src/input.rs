//! What an item of `values` makes of a cell.

use bridge_engine::value::{MAX_SAFE_INTEGER, Value};
use serde_json::Value as Item;
use vtable_tools::workbook::GENERAL;

use super::cell::Cell;
use super::dates::{self, Epoch, looks_like_date};
use super::number_format::{TEXT_FORMAT, is_date_format, is_time_format};

/// Excel's limit.
const MAX_CELL_UNITS: usize = 32_767;

/// The cell that an item goes into.
pub struct Target<'a> {
    pub old: &'a Cell,
    /// The number format that the call asks for.
    pub asked: Option<&'a str>,
    /// The one that the cell has now, of its own or from its row or column.
    pub shown: &'a dyn Fn() -> Option<String>,
    pub epoch: Epoch,
}

pub struct Input {
    pub cell: Cell,
    /// It looks like a date and was not asked to be text, but the sheet can't hold it as one.
    pub is_failed_date: bool,
}

impl Target<'_> {
    pub fn input(&self, item: &Item) -> Result<Input, &'static str> {
        let mut input = Input {
            cell: Cell { format: self.old.format.clone(), ..Cell::default() },
            is_failed_date: false,
        };
        match item {
            Item::Bool(flag) => input.cell.value = Value::Bool(*flag),
            Item::Number(number) => match number.as_f64() {
                Some(near) if number.is_f64() || near.abs() <= MAX_SAFE_INTEGER => {
                    input.cell.value = Value::Number(near);
                }
                _ => return Err("a whole number this long would be rounded; send it as a string"),
            },
            Item::String(text) if text.encode_utf16().count() > MAX_CELL_UNITS => {
                return Err("a cell holds at most 32767 characters");
            }
            Item::String(text) if text.starts_with('=') && text.len() > 1 => {
                input.cell.formula = Some(text.clone());
                // Univer gives a result such as a date its format only where the cell has none.
                input
                    .cell
                    .format
                    .take_if(|format| format == GENERAL && self.old.formula.as_ref() != Some(text));
            }
            Item::String(text) if !text.is_empty() => self.read_text(text, &mut input),
            _ => {}
        }
        input.cell.format = self.asked.map(str::to_owned).or(input.cell.format);
        Ok(input)
    }

    fn read_text(&self, text: &str, Input { cell, is_failed_date }: &mut Input) {
        // A row's or a column's format is given to the cell, since Univer shows only a cell's own.
        let format = || self.asked.map(str::to_owned).or_else(self.shown);
        let escaped = text.strip_prefix('\'').filter(|rest| rest.starts_with('=') || looks_like_date(rest));
        cell.value = Value::Text(escaped.unwrap_or(text).into());
        if looks_like_date(text) && format().as_deref() != Some(TEXT_FORMAT) {
            let Some(date) = self.epoch.date(text) else { return *is_failed_date = true };
            cell.value = Value::Number(date.serial);
            cell.format = format().filter(|own| is_date_format(own)).or_else(|| Some(date.format.into()));
        } else if let Some(time) = dates::time_of_day(text)
            && let Some(format) = format().filter(|own| is_time_format(own) && !is_date_format(own))
        {
            (cell.value, cell.format) = (Value::Number(time), Some(format));
        }
    }
}
