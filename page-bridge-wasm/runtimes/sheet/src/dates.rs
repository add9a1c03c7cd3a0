//! A spreadsheet's date is a number of days that has a date format. Models get and give ISO 8601 text.

use vtable_tools::notation::date::{DAY_MS, Order, SERIAL_OF_1970, Written, canonical};
use vtable_tools::workbook::DAYS_TO_1904;

use super::number_format::is_date_format;

/// The day after the end of 9999, counted from 1900.
const END: f64 = 2_958_466.0;

/// The day from which a workbook counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Epoch {
    Of1900,
    Of1904,
}

/// A date as a cell holds it.
#[derive(Debug, PartialEq)]
pub struct Date {
    pub serial: f64,
    /// One that shows as much as was written.
    pub format: &'static str,
}

impl Epoch {
    pub fn new(counts_from_1904: bool) -> Self {
        if counts_from_1904 { Self::Of1904 } else { Self::Of1900 }
    }

    /// What makes its numbers those of 1900.
    pub fn offset(self) -> f64 {
        if self == Self::Of1904 { DAYS_TO_1904 } else { 0.0 }
    }

    /// Before 1900-03-01, spreadsheets count a day that never was.
    fn holds(self, serial: f64) -> bool {
        serial >= 0.0 && (61.0..END).contains(&(serial + self.offset()))
    }

    /// To the second, unless `format` shows parts of one.
    pub fn iso(self, serial: f64, format: &str) -> Option<String> {
        let step = if format.to_lowercase().contains("s.0") { 1 } else { 1000 };
        let steps = (serial + self.offset() - SERIAL_OF_1970) * (DAY_MS / step) as f64;
        (self.holds(serial) && is_date_format(format)).then(|| canonical(steps.round() as i64 * step))
    }

    /// Reads `2026-04-01`, also with a time to the minute, the second or less. A sheet has no time zones.
    pub fn date(self, text: &str) -> Option<Date> {
        let has_zone = text.ends_with(['Z', 'z']);
        let date = Written::read(text, Order::DayFirst).filter(|_| looks_like_date(text) && !has_zone)?;
        let serial = date.clock as f64 / DAY_MS as f64 + SERIAL_OF_1970 - self.offset();
        let format = match date.precision() {
            DAY_MS => "yyyy-mm-dd",
            60_000 => "yyyy-mm-dd hh:mm",
            _ if date.clock % 1000 == 0 => "yyyy-mm-dd hh:mm:ss",
            _ => "yyyy-mm-dd hh:mm:ss.000",
        };
        (date.offset.is_none() && self.holds(serial)).then_some(Date { serial, format })
    }
}

/// Whether it has the shape of an ISO date, or of one with a time. It need not be a day that exists.
pub fn looks_like_date(text: &str) -> bool {
    let fits = |(c, shape): (u8, u8)| match shape {
        b'9' => c.is_ascii_digit(),
        b' ' => c == b' ' || c == b'T',
        _ => c == shape,
    };
    (text.len() == 10 || text.len() >= 16)
        && text.bytes().zip("9999-99-99 99:99".bytes()).all(fits)
        && text.bytes().skip(16).all(|c| c.is_ascii_digit() || b":.+-Z".contains(&c))
}

/// `09:30` or `09:30:15`, as a part of a day.
pub fn time_of_day(text: &str) -> Option<f64> {
    let on_day_zero = format!("1970-01-01 {text}");
    let time = Written::read(&on_day_zero, Order::DayFirst).filter(|time| time.offset.is_none())?;
    Some(time.clock as f64 / DAY_MS as f64)
}

#[cfg(test)]
mod tests {
    use super::Epoch::{Of1900, Of1904};
    use super::*;

    #[test]
    fn dates_go_both_ways() {
        assert_eq!(Of1900.iso(45_293.333_333, "d").unwrap(), "2024-01-02 08:00:00");
        assert_eq!(Of1900.date("2024-02-29T00:00:00").unwrap().serial, 45351.0);
        assert_eq!(Of1904.date("1904-01-02 12:00"), Some(Date { serial: 1.5, format: "yyyy-mm-dd hh:mm" }));
        let Date { serial, format } = Of1900.date("2026-04-01T09:30:15.250").unwrap();
        assert_eq!(Of1900.iso(serial, format).unwrap(), "2026-04-01 09:30:15.250");
        for (epoch, serial) in [Of1900, Of1904].into_iter().cycle().zip((61..2_950_000).step_by(997)) {
            assert_eq!(
                epoch.date(&epoch.iso(serial.into(), "d").unwrap()).unwrap().serial,
                f64::from(serial)
            );
        }
    }

    #[test]
    fn what_a_sheet_cannot_hold_is_no_date() {
        let zoned = ["2026-04-01T09:30:00Z", "2026-04-01T09:30+02:00"];
        for text in ["2023-02-29", "2024-13-01", "1899-12-31", "2026-04-01 25:00"].into_iter().chain(zoned) {
            assert!(looks_like_date(text) && Of1900.date(text).is_none(), "{text}");
        }
        assert_eq!(Of1904.date("1903-12-31"), None);
        assert!(
            !["1-2-3", "007", "2026-04-01 report", "2026-04-01-7", "2026/04/01"]
                .into_iter()
                .any(looks_like_date)
        );
    }
}
