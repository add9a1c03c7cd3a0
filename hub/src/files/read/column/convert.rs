//! One cell's text as a value of a type, or `None` if it is not one.

use std::borrow::Cow;

use vtable_tools::files::MAX_SAFE_INTEGER;
use vtable_tools::notation::date::{self, DAY_MS, Order, SERIAL_OF_1970, Written};
use vtable_tools::notation::duration;
use vtable_tools::notation::number::{Mark, Numeral};

/// From March 1900, before which spreadsheets disagree, to the year 9999.
const SERIALS: std::ops::Range<f64> = 61.0..2_958_466.0;

/// Without the `="…"` by which exporters keep a code's zeros, and with the line breaks that a page's text has.
pub fn plain_text(text: &str) -> Cow<'_, str> {
    let code =
        text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|code| !code.contains('"'));
    let text = code.unwrap_or(text);
    if text.contains("\r\n") { text.replace("\r\n", "\n").into() } else { text.into() }
}

pub fn number(text: &str, mark: Mark) -> Option<f64> {
    Numeral::of(text)?.value(mark)
}

/// For a column that is known to hold numbers, where `007` and `12E3` are no codes.
pub fn any_number(text: &str, mark: Mark) -> Option<f64> {
    let text = plain_text(text);
    let plain = || match mark {
        Mark::Point => text.parse().ok(),
        Mark::Comma => text.replace('.', "_").replace(',', ".").parse().ok(),
    };
    number(&text, mark).or_else(|| plain().filter(|number: &f64| number.abs() <= MAX_SAFE_INTEGER))
}

/// As ISO text. One that is so already stays as it is.
pub fn date(text: &str, order: Order) -> Option<String> {
    if is_iso(text) { Some(text.into()) } else { date::iso(text, order) }
}

/// For a column that is known to hold dates, where `20250301` and a spreadsheet's serial number are dates too.
pub fn any_date(text: &str, order: Order) -> Option<String> {
    let zoned = || {
        Some(date::canonical(Written::read(text, order)?.moment())).map(|utc| format!("{}Z", with_time(utc)))
    };
    let compact = || date::iso(&format!("{}-{}-{}", text.get(..4)?, text.get(4..6)?, text.get(6..)?), order);
    let serial = || {
        let days = text.parse::<f64>().ok().filter(|days| SERIALS.contains(days))?;
        Some(date::canonical(((days - SERIAL_OF_1970) * DAY_MS as f64).round() as i64))
    };
    date(text, order).or_else(zoned).or_else(serial).or_else(compact)
}

fn with_time(moment: String) -> String {
    if moment.contains(' ') { moment } else { moment + " 00:00:00" }
}

fn is_iso(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, ..]) && date::is_date(text)
}

/// A duration as it is written, or a time such as `9:05 PM` on the 24-hour clock.
pub fn duration(text: &str) -> Option<String> {
    if duration::seconds(text).is_some() {
        return Some(text.into());
    }
    let time = Some(text).filter(|text| text.len() < 20 && text.contains(':'))?;
    let moment = format!("1970-01-01 {time}");
    let moment = Written::read(&moment, Order::DayFirst).filter(|moment| moment.offset.is_none())?;
    (moment.clock % 1000 == 0).then(|| duration::text(moment.clock / 1000, 2, true))
}
