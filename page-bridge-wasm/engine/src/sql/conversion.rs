//! How one place in a statement turns a stored value into its meaning, and what it notices on the way.

use std::collections::HashMap;
use std::rc::Rc;

use rusqlite::types::{Value as SqlValue, ValueRef};
use vtable_tools::notation::date::{DAY_MS, canonical};
use vtable_tools::notation::duration;
use vtable_tools::{Code, clip};

use super::Column;
use super::doubts::Doubt;
use crate::types::{
    ColumnType, Form, Number, Reading, UtcOffset, Zone, is_blank, read_date, read_number, to_utc,
};

/// What the value is wanted as.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Number,
    /// Canonical text, with a moment on this clock.
    Date(Zone),
    /// Text that a column of dates stores rightly: with `Z` if it has a time of day, which was on this clock.
    Zoned(Zone),
    /// Itself, or NULL if it is blank.
    Present,
    /// Itself. It is a date, and is only checked.
    Unchanged,
}

/// What becomes of a value that has no such meaning.
#[derive(Clone, Copy, PartialEq)]
pub enum Misfit {
    /// It is noted, and left out.
    Doubt,
    /// The same, unless a `CAST` reads it rightly.
    Cast,
    /// The same, unless SQLite's date functions read it.
    DateArgument,
    /// It stays as it is, and so does a blank. For equality with a blank.
    Keep,
    /// The same, but a blank is NULL. For grouping and any other equality.
    KeepText,
    Null,
}

/// When it is noticed that a moment was taken in UTC, and not as the page shows it.
#[derive(Clone, PartialEq)]
pub enum ZoneCheck {
    None,
    Day {
        refuses: bool,
    },
    Hour,
    /// When it is a time of day with no zone, which is about to be stored.
    Written,
    /// When it would lie on the other side of one of these times.
    Bounds(Rc<[i64]>),
}

impl ZoneCheck {
    fn tells_apart(&self, moment: i64, offsets: &mut Offsets) -> bool {
        match self {
            Self::None => false,
            Self::Day { .. } => offsets.local(moment).div_euclid(DAY_MS) != moment.div_euclid(DAY_MS),
            Self::Hour | Self::Written => offsets.local(moment) != moment,
            Self::Bounds(bounds) => {
                bounds.iter().any(|bound| moment.cmp(bound) != offsets.local(moment).cmp(bound))
            }
        }
    }
}

pub struct Conversion {
    /// The expression, as the SQL has it.
    pub label: String,
    pub column_type: Rc<ColumnType>,
    pub target: Target,
    pub misfit: Misfit,
    pub zone_check: ZoneCheck,
}

impl From<Number> for SqlValue {
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(number) => Self::Integer(number),
            Number::Real(number) => Self::Real(number),
        }
    }
}

pub fn owned(value: ValueRef<'_>) -> SqlValue {
    match value {
        ValueRef::Null => SqlValue::Null,
        ValueRef::Integer(number) => SqlValue::Integer(number),
        ValueRef::Real(number) => SqlValue::Real(number),
        ValueRef::Text(text) => SqlValue::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => SqlValue::Blob(bytes.into()),
    }
}

/// As an SQL literal, for messages.
pub fn literal(value: ValueRef<'_>) -> String {
    match owned(value) {
        SqlValue::Null => "NULL".into(),
        SqlValue::Integer(number) => number.to_string(),
        SqlValue::Real(number) => number.to_string(),
        SqlValue::Text(text) => format!("'{}'", clip(&text, 60).replace('\'', "''")),
        SqlValue::Blob(_) => "a blob".into(),
    }
}

/// The page's zone, asked once for each day where that is exact.
pub struct Offsets {
    pub exact: UtcOffset,
    by_day: HashMap<i64, Option<i64>>,
}

impl Offsets {
    pub fn new(exact: UtcOffset) -> Self {
        Self { exact, by_day: HashMap::new() }
    }

    fn local(&mut self, moment: i64) -> i64 {
        let (day, exact) = (moment.div_euclid(DAY_MS), self.exact);
        let all_day = self
            .by_day
            .entry(day)
            .or_insert_with(|| Some(exact(day * DAY_MS)).filter(|own| *own == exact((day + 1) * DAY_MS)));
        moment + all_day.unwrap_or_else(|| exact(moment))
    }
}

/// Something that was noticed, and is put in words only the first time.
pub enum Noticed {
    Misfit,
    OtherZone(i64),
}

impl Conversion {
    pub fn new(label: String, column_type: Rc<ColumnType>, target: Target, misfit: Misfit) -> Self {
        Self { label, column_type, target, misfit, zone_check: ZoneCheck::None }
    }

    pub fn apply(&self, value: ValueRef<'_>, offsets: &mut Offsets) -> (SqlValue, Option<Noticed>) {
        let (form, mut noticed) = (self.column_type.date(), None);
        let mut check_zone = |moment: i64, offsets: &mut Offsets| {
            if self.zone_check.tells_apart(moment, offsets) {
                noticed = Some(Noticed::OtherZone(moment));
            }
        };
        let reading = match self.target {
            Target::Number => {
                read_number(value, &self.column_type.form).and_then(|number| Some(number.into()))
            }
            Target::Present if is_blank(value) => Reading::Empty,
            Target::Present => Reading::Value(owned(value)),
            Target::Unchanged => {
                let time = read_date(value, form)
                    .value()
                    .filter(|time| self.zone_check != ZoneCheck::Written || !(time.is_moment || time.is_day));
                time.into_iter().for_each(|time| check_zone(time.ms, offsets));
                Reading::Value(owned(value))
            }
            Target::Date(zone) => read_date(value, form).and_then(|time| {
                let ms = match (time.is_moment, zone) {
                    (true, Zone::Local) => offsets.local(time.ms),
                    (true, Zone::Utc) => {
                        check_zone(time.ms, offsets);
                        time.ms
                    }
                    (false, _) => form.map_or(time.ms, |form| form.moment_at(time.ms, offsets.exact)),
                };
                Some(SqlValue::Text(canonical(ms)))
            }),
            Target::Zoned(zone) => read_date(value, form).and_then(|time| {
                let ms = if zone == Zone::Local && !time.is_moment && !time.is_day {
                    to_utc(time.ms, offsets.exact)
                } else {
                    time.ms
                };
                let midnight = if ms % DAY_MS == 0 { " 00:00" } else { "" };
                Some(SqlValue::Text(if time.is_day {
                    canonical(ms)
                } else {
                    format!("{}{midnight}Z", canonical(ms))
                }))
            }),
        };
        match (reading, self.misfit) {
            (Reading::Value(meaning), _) => (meaning, noticed),
            (_, Misfit::Keep) => (owned(value), None),
            (Reading::Misfit, Misfit::KeepText) => (owned(value), None),
            (Reading::Empty, _) | (_, Misfit::Null) => (SqlValue::Null, None),
            (Reading::Misfit, _) => self.apply_to_misfit(value),
        }
    }

    fn apply_to_misfit(&self, value: ValueRef<'_>) -> (SqlValue, Option<Noticed>) {
        let text = value.as_str().unwrap_or_default().trim();
        let is_understood = match (self.target, self.misfit) {
            (Target::Number, misfit) => {
                let Some(number) = leading_number(text) else {
                    return (SqlValue::Null, Some(Noticed::Misfit));
                };
                return (number.into(), (misfit != Misfit::Cast).then_some(Noticed::Misfit));
            }
            (_, Misfit::DateArgument) => {
                let julian_day = read_number(value, &Form::Text).value().map(Number::to_f64);
                ["now", "subsec", "subsecond"].iter().any(|word| text.eq_ignore_ascii_case(word))
                    || duration::seconds(text.split(['.', 'Z', '+']).next().unwrap_or_default()).is_some()
                    || julian_day.is_some_and(|day| (1_721_060.0..5_373_485.0).contains(&day))
            }
            // The start of an ISO date, such as 2025-03, compares with canonical text as it should.
            _ => {
                matches!(text.as_bytes(), [_, _, _, _] | [_, _, _, _, b'-', ..])
                    && text.bytes().all(|byte| byte.is_ascii_digit() || b"-: ".contains(&byte))
            }
        };
        match is_understood {
            // SQLite wants two digits for the hour.
            true if text.find(':') == Some(1) => (SqlValue::Text(format!("0{text}")), None),
            true => (owned(value), None),
            // SQLite may still make something of it, such as March of 30 February.
            false if self.misfit == Misfit::DateArgument => (owned(value), Some(Noticed::Misfit)),
            false => (SqlValue::Null, Some(Noticed::Misfit)),
        }
    }

    pub fn doubt(&self, noticed: &Noticed, value: ValueRef<'_>, offsets: &mut Offsets) -> Doubt {
        let (label, text, value) = (&self.label, value.as_str().unwrap_or_default(), literal(value));
        let subject = if *label == value {
            format!("{value} is")
        } else {
            format!("`{label}` holds {value}, which is")
        };
        match (noticed, self.target) {
            (Noticed::OtherZone(moment), _) if self.zone_check == ZoneCheck::Written => Doubt::note(format!(
                "{value} has no zone and was taken in UTC, which the page shows as {}. For a time on the page's clock, write datetime({label}, 'utc').",
                canonical(offsets.local(*moment))
            )),
            (Noticed::OtherZone(moment), _) => {
                let (utc, local) = (canonical(*moment), canonical(offsets.local(*moment)));
                let message = format!(
                    "`{label}` was taken in UTC, where the page's {local} is {utc}. To go by the page's time zone, write \
                     date({label}, 'localtime'); to keep UTC, date({label}, 'utc'). datetime and strftime take both too."
                );
                let refuses =
                    matches!(self.zone_check, ZoneCheck::Day { refuses: true } | ZoneCheck::Bounds(_));
                Doubt { message, refusal: refuses.then_some(Code::InvalidValue) }
            }
            (Noticed::Misfit, Target::Number) => {
                let treatment = match leading_number(text.trim()) {
                    Some(number) => {
                        format!("It was read as {}; say so with CAST({label} AS REAL)", number.to_f64())
                    }
                    None if text.contains(',') && text.contains(|c: char| c.is_ascii_digit()) => {
                        format!(
                            "It was left out. Name its decimal mark with to_number({label}, '.') or to_number({label}, ',')"
                        )
                    }
                    None => {
                        format!("It was left out; say so with to_number({label}), which gives NULL for it")
                    }
                };
                Doubt::refusing(
                    Code::InvalidValue,
                    format!("{subject} not plainly a number, but is used as one. {treatment}."),
                )
            }
            (Noticed::Misfit, _) => {
                let advice = match text.is_empty() {
                    true => "Put a date in quotes, and give seconds since 1970 as date(x, 'unixepoch')",
                    false => {
                        "Write a date as '2025-06-30'. to_date(x) gives NULL for what is none, and to_date(x, 'dmy') or 'mdy' names the order. Put any other notation together with substr"
                    }
                };
                Doubt::refusing(
                    Code::InvalidValue,
                    format!("{subject} not plainly a date, but is used as one. {advice}."),
                )
            }
        }
    }
}

/// What a meaning is filed under.
pub fn key_of(meaning: ValueRef<'_>) -> String {
    meaning.as_str().map_or_else(|_| literal(meaning), String::from)
}

/// The values of a column of dates or numbers, by [`key_of`] their meanings.
pub fn stored_values(
    column: &Column,
    column_type: Rc<ColumnType>,
    offsets: &mut Offsets,
) -> HashMap<String, SqlValue> {
    let target = if column_type.date().is_some() { Target::Date(Zone::Utc) } else { Target::Number };
    let (conversion, mut values) =
        (Conversion::new(String::new(), column_type, target, Misfit::Null), HashMap::new());
    for value in (0..column.len()).map(|row| column.sql_value(row)) {
        if let meaning @ (SqlValue::Integer(_) | SqlValue::Real(_) | SqlValue::Text(_)) =
            conversion.apply(value, offsets).0
        {
            values.entry(key_of((&meaning).into())).or_insert_with(|| owned(value));
        }
    }
    values
}

/// The 12 of `12 kg`, unless more digits follow that SQLite would drop, as in `1,234`.
fn leading_number(text: &str) -> Option<Number> {
    let end = text
        .char_indices()
        .find(|&(at, c)| !(c.is_ascii_digit() || c == '.' || (at == 0 && "+-".contains(c))));
    let (digits, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    let mut after = rest.chars();
    let goes_on = after.next().is_some_and(|c| ",'’ \u{A0}\u{202F}:/".contains(c))
        && after.next().is_some_and(|c| c.is_ascii_digit());
    let number = digits.parse().map(Number::Integer).or_else(|_| digits.parse().map(Number::Real));
    number.ok().filter(|_| !goes_on)
}
