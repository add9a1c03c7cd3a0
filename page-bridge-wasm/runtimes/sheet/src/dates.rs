//! A spreadsheet's date is a number of days that has a date format. Models get and give ISO 8601 text.

/// The days from 0000-03-01 to day 0, which is 1899-12-30.
const DAY_ZERO: i64 = 693_899;
/// From 1900-03-01, before which spreadsheets count a day that never was, to the end of 9999.
const SERIALS: std::ops::Range<f64> = 61.0..2_958_466.0;
const DAY_SECONDS: i64 = 86_400;

/// Whether a number format shows a year or a day.
pub fn is_date_format(pattern: &str) -> bool {
    let (mut chars, mut found) = (pattern.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '"' => _ = chars.find(|c| *c == '"'),
            '[' => _ = chars.find(|c| *c == ']'),
            '\\' | '_' | '*' => _ = chars.next(),
            _ => found |= matches!(c, 'y' | 'Y' | 'd' | 'D'),
        }
    }
    found
}

/// Years start in March here, which puts the leap day last.
fn serial_of(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 1 - DAY_ZERO
}

pub fn to_iso(serial: f64) -> Option<String> {
    let seconds = SERIALS.contains(&serial).then(|| (serial * DAY_SECONDS as f64).round() as i64)?;
    let (days, time) = (seconds / DAY_SECONDS, seconds % DAY_SECONDS);
    let year = (1899..=1901 + days / 365).rfind(|year| serial_of(*year, 1, 1) <= days)?;
    let month = (1..=12).rfind(|month| serial_of(year, *month, 1) <= days)?;
    let date = format!("{year}-{month:02}-{:02}", days - serial_of(year, month, 1) + 1);
    Some(match time {
        0 => date,
        _ => format!("{date} {:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60),
    })
}

/// Reads what [`to_iso`] writes, and the same with a `T`.
pub fn from_iso(text: &str) -> Option<f64> {
    let parts = text.split(['-', ' ', 'T', ':']).map(|part| part.parse::<u16>().ok().map(i64::from));
    let (days, time) = match *parts.collect::<Option<Vec<_>>>()? {
        [year, month, day] => (serial_of(year, month, day), 0),
        [year, month, day, hour, minute, second] => {
            (serial_of(year, month, day), hour * 3600 + minute * 60 + second)
        }
        _ => return None,
    };
    let serial = days as f64 + time as f64 / DAY_SECONDS as f64;
    (to_iso(serial)? == text.replace('T', " ").trim_end_matches(" 00:00:00")).then_some(serial)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_go_both_ways() {
        assert_eq!(to_iso(45293.5).unwrap(), "2024-01-02 12:00:00");
        assert_eq!(from_iso("2024-02-29T00:00:00"), Some(45351.0));
        for serial in (61..2_958_466).step_by(997).map(f64::from) {
            assert_eq!(from_iso(&to_iso(serial).unwrap()), Some(serial));
        }
        assert_eq!(["2023-02-29", "2024-13-01", "1-2-3", "007"].map(from_iso), [None; 4]);
    }

    #[test]
    fn only_a_formats_codes_make_it_a_date() {
        assert!(["yyyy-mm-dd", "[$-409]d-mmm"].into_iter().all(is_date_format));
        assert!(!["0.0 \"days\"", "[Red]0", "0\\d", "h:mm", "General"].into_iter().any(is_date_format));
    }
}
