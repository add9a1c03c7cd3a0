//! Puts a written value in its column's stored form, or says what to write instead.

use rusqlite::types::ValueRef;
use vtable_tools::notation::date::is_date;
use vtable_tools::notation::duration;
use vtable_tools::notation::number::Numeral;

use super::date_form::starts_with_year;
use super::infer::TIMESTAMPS;
use super::number_form::is_plain;
use super::{
    ColumnType, DateForm, DateStorage, Form, NumberForm, UtcOffset, decimal, is_blank, read_date, read_number,
};
use crate::value::Value;

/// A clause that follows "is refused:".
type Refusal = String;

fn sql_value(value: &Value) -> ValueRef<'_> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Bool(flag) => ValueRef::Integer((*flag).into()),
        Value::Number(number) => ValueRef::Real(*number),
        Value::Text(text) | Value::Date(text) | Value::Json(text) => text.as_str().into(),
    }
}

impl ColumnType {
    /// What a cell that holds `before` stores for `value`. Whether the column takes values of that JavaScript type at
    /// all is checked later, when the edit is planned.
    pub fn store(
        &self,
        value: Value,
        before: &Value,
        is_cast_to_text: bool,
        offset: UtcOffset,
    ) -> Result<Value, Refusal> {
        if value == *before || value == Value::Null || value == Value::Text(String::new()) {
            return Ok(value);
        }
        let stored = match &self.form {
            Form::Decimal(_) | Form::Date(_) if matches!(before, Value::Json(_)) => {
                return Err("the cell holds an object of the app's own, which SQL can't make. Type it in with vtable_cell_type".into());
            }
            Form::Decimal(form) => self.store_number(form, &value, before),
            Form::Date(form) => store_date(form, &value, before, offset),
            Form::Duration { hour_digits, with_seconds } => {
                self.store_duration(&value, *hour_digits, *with_seconds)
            }
            // Whoever writes it as the others are written knows which way they are read.
            Form::UnclearDate(_) => Some(value.to_text())
                .filter(|text| is_date(text) && !starts_with_year(text))
                .map(|text| Ok(Value::Text(text))),
            Form::UnclearNumber(_) => {
                matches!(&value, Value::Text(text) if Numeral::of(text).is_some()).then(|| Ok(value.clone()))
            }
            _ => return Ok(value),
        };
        // A column that has other texts already may be given more.
        // Sizes, rooms and versions look like numbers until the first one that does not.
        let is_version = |text: &str| text.split('.').all(is_plain);
        let may_be_codes = |form: &NumberForm| {
            form.may_be_codes
                || (form.is_bare() && !form.is_fixed && (form.decimals == 0 || is_version(&value.to_text())))
        };
        let takes_any_text = is_cast_to_text
            || self.has_misfits
            || matches!(&self.form, Form::Decimal(form) if may_be_codes(form));
        let is_usual_blank = self.has_blanks && is_blank(sql_value(&value));
        match (stored, &value) {
            (Some(stored), _) => stored,
            (None, Value::Text(_)) if takes_any_text || is_usual_blank => Ok(value),
            (None, _) => Err(self.wanted()),
        }
    }

    fn wanted(&self) -> Refusal {
        let (holds, write) = match self.form {
            Form::Date(_) => ("dates", "an ISO 8601 date, such as '2025-06-30' or '2025-06-30 14:00'"),
            Form::UnclearDate(_) => (
                "dates in an unknown order",
                "text in the same way, as with strftime('%d/%m/%Y', …) or '%m/%d/%Y'",
            ),
            Form::UnclearNumber(_) => (
                "numbers with an unknown decimal mark",
                "text in the same way, as printf('%,d', …) does for thousands",
            ),
            Form::Duration { .. } => ("durations", "hours, such as 7.75 or '7:45'"),
            _ => ("numbers", "a plain number, such as 12.5"),
        };
        let stored_as = self.stored_as().unwrap_or_default();
        let other = if stored_as.starts_with("text") {
            ". If the app takes other text here too, CAST it AS TEXT"
        } else {
            ""
        };
        format!("the column holds {holds}, stored as {stored_as}. Write {write}{other}")
    }

    /// None if it is no number.
    fn store_number(
        &self,
        form: &NumberForm,
        value: &Value,
        before: &Value,
    ) -> Option<Result<Value, Refusal>> {
        if let Value::Text(text) = value {
            // Such a text may be a code, as 007 and 1.10 are, and loses none of its digits.
            let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
            let is_bare = form.is_bare() && !matches!(before, Value::Number(_));
            let is_as_written = !form.is_fixed
                || (decimals > form.decimals.into() && text.ends_with('0') && form.decimals == 1);
            if is_plain(text) && is_bare && is_as_written {
                return Some(Ok(value.clone()));
            }
        }
        let number = read_number(sql_value(value), &self.form).value()?.to_f64();
        let old = read_number(sql_value(before), &self.form).value().map(|old| old.to_f64());
        let is_bare_number = !matches!(value, Value::Text(text) if text.contains('%'));
        Some(match before {
            _ if old == Some(number) => Ok(before.clone()),
            Value::Number(_) => Ok(Value::Number(number)),
            _ if form.is_percent()
                && is_bare_number
                && number.abs() > 1.0
                && old.is_none_or(|old| old.abs() <= 1.0 || number.abs() > 10.0 * old.abs()) =>
            {
                Err(format!(
                    "the column holds percentages, and 1 is 100%. Write 0.15 for 15%, and add 0.01 for one point. If {0}% is meant, write the text '{0}%'",
                    decimal::significant(number * 100.0)
                ))
            }
            _ if number.abs() * 10_f64.powi(form.scale().min(2).into()) >= 1e15 => {
                Err("it has more than the 15 digits that SQL keeps exactly. Type it in with vtable_cell_type"
                    .into())
            }
            _ => form.write(number).map(Value::Text).ok_or_else(|| {
                format!("the column has {} decimals. Put round(…, {}) around it", form.decimals, form.scale())
            }),
        })
    }

    fn store_duration(
        &self,
        value: &Value,
        hour_digits: usize,
        with_seconds: bool,
    ) -> Option<Result<Value, Refusal>> {
        let seconds = read_number(sql_value(value), &self.form).value()?.to_f64() * 3600.0;
        let step = if with_seconds { 1.0 } else { 60.0 };
        let whole = (seconds / step).round() * step;
        Some(match (whole - seconds).abs() < 1e-3 && whole.abs() < 3.6e9 {
            true => Ok(Value::Text(duration::text(whole as i64, hour_digits, with_seconds))),
            false => Err(format!(
                "the column can't show so fine a duration. Write round(… * {0}) / {0}",
                3600.0 / step
            )),
        })
    }
}

/// None if it is no date.
fn store_date(
    form: &DateForm,
    value: &Value,
    before: &Value,
    offset: UtcOffset,
) -> Option<Result<Value, Refusal>> {
    if let (DateStorage::Count { unit_ms }, Value::Number(count)) = (&form.storage, value) {
        let seconds = count * *unit_ms as f64 / 1000.0;
        return (*count == 0.0 || TIMESTAMPS.contains(&seconds)).then(|| Ok(value.clone()));
    }
    let time = read_date(sql_value(value), Some(form)).value()?;
    let stored = form.write(time, offset).map_err(String::from);
    let means = |value: &Value| read_date(sql_value(value), Some(form)).value().map(|time| time.ms);
    Some(stored.map(|stored| match (stored, before) {
        (stored, _) if means(&stored) == means(before) => before.clone(),
        // In a column of both, a cell keeps its kind.
        (Value::Text(text), Value::Date(_)) => Value::Date(text),
        (stored, _) => stored,
    }))
}
