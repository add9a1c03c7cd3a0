//! The ways in which apps store dates: reading one, and writing another in the same way.

use rusqlite::types::ValueRef;
use vtable_tools::notation::date::{DAY_MS, Order, Padding, Written};

use super::{Reading, text_of};
use crate::value::Value;

/// How many milliseconds the page's clock is ahead of UTC at a moment.
pub type UtcOffset = fn(i64) -> i64;

/// The moment at which the page's clock reads `clock`.
pub fn to_utc(clock: i64, offset: UtcOffset) -> i64 {
    clock - offset(clock - offset(clock))
}

/// Whose clock a time with no zone is read on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Zone {
    Utc,
    Local,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DateStorage {
    Object,
    /// Seconds or milliseconds since 1970.
    Count {
        unit_ms: i64,
    },
    Text(DateText),
}

#[derive(Clone, Debug, PartialEq)]
pub struct DateText {
    /// One of the column's values for each precision that they have, the coarsest first.
    pub examples: Vec<String>,
    pub order: Order,
    pub padding: Padding,
    /// Whether all are ISO 8601, of one length and in one zone.
    pub is_uniform_iso: bool,
}

impl DateText {
    pub fn example(&self) -> &str {
        self.examples.last().map_or("", String::as_str)
    }

    fn written(&self) -> impl Iterator<Item = Written<'_>> {
        self.examples.iter().filter_map(|example| Written::read(example, self.order))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DateForm {
    pub storage: DateStorage,
    /// Whether its values are moments, whose day depends on the zone. If not, they are readings of a clock.
    pub is_moment: bool,
    /// Whether all those moments are midnights in UTC, which is how many apps store a plain day.
    pub has_utc_days: bool,
}

/// A date that was read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    /// Since 1970: in UTC for a moment, and else as its clock reads.
    pub ms: i64,
    pub is_moment: bool,
    /// Whether it was written as a day alone.
    pub is_day: bool,
}

/// The date that a value means in a column of this form. With no form, only text that can be read in one way is one.
pub fn read_date(value: ValueRef<'_>, form: Option<&DateForm>) -> Reading<Time> {
    let storage = form.map(|form| &form.storage);
    if let (Some(DateStorage::Count { unit_ms }), Ok(count)) =
        (storage, value.as_i64().map(|count| count as f64).or(value.as_f64()))
    {
        // Apps store 0 for "never".
        let ms = Some(count * *unit_ms as f64).filter(|ms| ms.abs() < 1e15);
        let reading = if count == 0.0 { Reading::Empty } else { Reading::Value(()) };
        return reading.and_then(|()| Some(Time { ms: ms?.round() as i64, is_moment: true, is_day: false }));
    }
    let time = |text: &str, order| {
        let date = Written::read(text, order)?;
        Some(Time { ms: date.moment(), is_moment: date.offset.is_some(), is_day: date.precision() == DAY_MS })
    };
    text_of(value).and_then(|text| match storage {
        Some(DateStorage::Text(stored)) if !stored.starts_with_year() => time(text, stored.order),
        _ if starts_with_year(text) => time(text, Order::DayFirst),
        _ => match [Order::DayFirst, Order::MonthFirst].map(|order| time(text, order)) {
            [Some(one), Some(other)] if one != other => None,
            [one, other] => one.or(other),
        },
    })
}

/// Such as `-04:00`.
fn offset_text(offset: i64) -> String {
    let minutes = offset.abs() / 60_000;
    format!("{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
}

pub fn starts_with_year(text: &str) -> bool {
    text.bytes().take_while(u8::is_ascii_digit).count() == 4
}

impl DateText {
    fn starts_with_year(&self) -> bool {
        starts_with_year(self.example())
    }
}

impl DateForm {
    /// For text in this order, of which there is no example.
    pub fn text_in(order: Order) -> Self {
        let example = if order == Order::DayFirst { "31/01/2025" } else { "01/31/2025" };
        let text =
            DateText { examples: vec![example.into()], order, padding: Padding::ALL, is_uniform_iso: false };
        Self { storage: DateStorage::Text(text), is_moment: false, has_utc_days: false }
    }

    pub(super) fn sorts_as_stored(&self) -> bool {
        if let DateStorage::Text(text) = &self.storage { text.is_uniform_iso } else { true }
    }

    /// Whether it is stored as `YYYY-MM-DD`, which is also what SQL compares.
    pub fn is_iso_day(&self) -> bool {
        matches!(&self.storage, DateStorage::Text(text) if text.is_uniform_iso && text.example().len() == 10)
    }

    /// How far ahead of UTC a time is that is given to this column with no zone: as far as its own texts say they are.
    pub fn own_offset(&self) -> i64 {
        let DateStorage::Text(text) = &self.storage else { return 0 };
        text.written().last().and_then(|date| date.offset).unwrap_or(0)
    }

    /// Whether those offsets are the page's own, and so change with its summer time.
    fn follows_page(&self, offset: UtcOffset) -> bool {
        let DateStorage::Text(text) = &self.storage else { return false };
        let is_page_time = |date: Written<'_>| date.offset == Some(offset(date.moment()));
        text.written().all(is_page_time) && text.example().ends_with(&offset_text(self.own_offset()))
    }

    /// The moment that a time with no zone stands for in this column.
    pub fn moment_at(&self, clock: i64, offset: UtcOffset) -> i64 {
        match self.own_offset() {
            0 => clock,
            _ if self.follows_page(offset) => to_utc(clock, offset),
            own => clock - own,
        }
    }

    /// `time` as the column stores it, or why it can't.
    pub(super) fn write(&self, time: Time, offset: UtcOffset) -> Result<Value, &'static str> {
        let ms = match (self.is_moment, time.is_moment) {
            (false, true) => time.ms + offset(time.ms),
            (true, false) if self.own_offset() != 0 => self.moment_at(time.ms, offset),
            (true, false) if time.is_day && !self.has_utc_days => to_utc(time.ms, offset),
            _ => time.ms,
        };
        let out_of_range = "the column can't hold a date of that year";
        match &self.storage {
            DateStorage::Object => {
                let iso = Written::read("2000-01-01T00:00:00.000Z", Order::DayFirst)
                    .and_then(|iso| iso.rewrite(ms, Padding::ALL));
                iso.map(Value::Date).ok_or(out_of_range)
            }
            DateStorage::Count { unit_ms } => Ok(Value::Number(ms.div_euclid(*unit_ms) as f64)),
            DateStorage::Text(text) => {
                let page_offset = self.follows_page(offset).then(|| offset(ms));
                let clock = |example: &Written<'_>| ms + page_offset.or(example.offset).unwrap_or(0);
                let example = text.written().find(|example| clock(example) % example.precision() == 0);
                // Dropping seconds loses nothing that a user of the column sees, but dropping the time would.
                let example =
                    example.or_else(|| text.written().last().filter(|example| example.precision() < DAY_MS));
                let example = example.ok_or("the column holds days with no time. Put date() around it")?;
                let written = example.rewrite(clock(&example), text.padding).ok_or(out_of_range)?;
                let without_offset = written.strip_suffix(&offset_text(example.offset.unwrap_or(0)));
                Ok(Value::Text(
                    without_offset
                        .zip(page_offset)
                        .map_or(written.clone(), |(time, own)| format!("{time}{}", offset_text(own))),
                ))
            }
        }
    }
}
