//! Dates as people write them: reading one, and writing another in the same way.

use std::ops::Range;

/// The milliseconds of a day.
pub const DAY_MS: i64 = 86_400_000;
/// The number by which a spreadsheet holds the first day of 1970.
pub const SERIAL_OF_1970: f64 = 25_569.0;
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// A year of two digits is in this century or the next, as POSIX has it.
const SHORT_YEARS: Range<i64> = 1969..2069;

/// Which of the day and the month comes first, where the year is last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// `31/01/2025`.
    DayFirst,
    /// `01/31/2025`.
    MonthFirst,
}

/// Days since 1970. Years start in March here, which puts the leap day last.
pub fn days_of(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    year * 365 + year.div_euclid(4) - year.div_euclid(100)
        + year.div_euclid(400)
        + (153 * month + 2) / 5
        + day
        - 719_469
}

/// The year, the month and the day that many days after 1970.
pub fn calendar_day(days: i64) -> (i64, i64, i64) {
    let near = 1970 + (days * 400).div_euclid(146_097);
    let year = (near - 1..=near + 1).rfind(|year| days_of(*year, 1, 1) <= days).unwrap_or(near);
    let month = (1..=12).rfind(|month| days_of(year, *month, 1) <= days).unwrap_or(1);
    (year, month, days - days_of(year, month, 1) + 1)
}

/// `2025-03-01` at midnight, and else with the time. Such texts sort as their moments do, and SQLite reads them.
pub fn canonical(ms: i64) -> String {
    let ((year, month, day), time) = (calendar_day(ms.div_euclid(DAY_MS)), ms.rem_euclid(DAY_MS));
    let clock = || format!("{:02}:{:02}:{:02}", time / 3_600_000, time / 60_000 % 60, time / 1000 % 60);
    match (time, time % 1000) {
        (0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (_, 0) => format!("{year:04}-{month:02}-{day:02} {}", clock()),
        (_, fraction) => format!("{year:04}-{month:02}-{day:02} {}.{fraction:03}", clock()),
    }
}

/// Whether `text` is a date in either order.
pub fn is_date(text: &str) -> bool {
    [Order::DayFirst, Order::MonthFirst].into_iter().any(|order| Written::read(text, order).is_some())
}

/// `text` as `YYYY-MM-DD`, with as much of a time of day as it has. None if it has a zone, or is no date.
pub fn iso(text: &str, order: Order) -> Option<String> {
    let date = Written::read(text, order).filter(|date| date.offset.is_none())?;
    let example = match date.precision() {
        DAY_MS => "2000-01-01",
        60_000 => "2000-01-01 00:00",
        1000 => "2000-01-01 00:00:00",
        _ => "2000-01-01 00:00:00.000",
    };
    Written::read(example, order)?.rewrite(date.clock, Padding::ALL)
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Year,
    Month,
    MonthName,
    Day,
    Hour,
    Minute,
    Second,
    Fraction,
    /// AM or PM.
    Half,
    /// `+08:00`, but not `Z`.
    Offset,
}

/// Whether a number below ten has a zero in front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Padding {
    /// In the month and the day.
    pub date: bool,
    /// In the hour.
    pub hour: bool,
}

impl Padding {
    /// As ISO 8601 has it.
    pub const ALL: Self = Self { date: true, hour: true };
}

/// A real date, perhaps with a time of day and a zone, and how it was written.
pub struct Written<'a> {
    text: &'a str,
    /// By [`Part`].
    spans: [Option<(Part, Range<usize>)>; 10],
    /// What its clock reads, as milliseconds since 1970.
    pub clock: i64,
    /// How many milliseconds that clock is ahead of UTC, if it says.
    pub offset: Option<i64>,
}

impl<'a> Written<'a> {
    /// Reads `2025/3/1`, `2025年3月1日`, `1 Mar 2025`, `3/1/25 9:05 AM`, `2025-03-01T08:00:00+08:00` and the like.
    pub fn read(text: &'a str, order: Order) -> Option<Self> {
        let mut scanner =
            Scanner { date: Self { text, spans: Default::default(), clock: 0, offset: None }, at: 0 };
        let days = scanner.day(order)?;
        let time = if scanner.rest().is_empty() { 0 } else { scanner.time()? };
        scanner.date.clock = days * DAY_MS + time;
        scanner.rest().is_empty().then_some(scanner.date)
    }

    fn part(&self, part: Part) -> Option<&'a str> {
        self.text.get(self.spans[part as usize].clone()?.1)
    }

    /// Its moment in UTC, or what its clock reads if it has no zone.
    pub fn moment(&self) -> i64 {
        self.clock - self.offset.unwrap_or(0)
    }

    /// The smallest step that it can show, in milliseconds.
    pub fn precision(&self) -> i64 {
        match (self.part(Part::Fraction), self.part(Part::Second), self.part(Part::Minute)) {
            (Some(digits), ..) => 10_i64.pow(3 - digits.len().min(3) as u32),
            (_, Some(_), _) => 1000,
            (.., Some(_)) => 60_000,
            _ => DAY_MS,
        }
    }

    /// Whether it shows a number below ten with no zero in front.
    pub fn padding(&self) -> Padding {
        let is_padded = |part| self.part(part).is_none_or(|digits| digits.len() > 1);
        Padding { date: is_padded(Part::Month) && is_padded(Part::Day), hour: is_padded(Part::Hour) }
    }

    /// Whether its year has two digits, and so might be read as its day.
    pub fn has_short_year(&self) -> bool {
        self.part(Part::Year).is_some_and(|year| year.len() == 2)
    }

    /// Whether its zone is written as `+08:00`, and not as `Z`.
    pub fn has_numeric_offset(&self) -> bool {
        self.part(Part::Offset).is_some()
    }

    /// Another reading of the clock, written as this one is. What is finer than [`Self::precision`] is cut off. None
    /// for a year that would read back as another.
    pub fn rewrite(&self, clock: i64, padding: Padding) -> Option<String> {
        let ((year, month, day), time) = (calendar_day(clock.div_euclid(DAY_MS)), clock.rem_euclid(DAY_MS));
        let years = if self.has_short_year() { SHORT_YEARS } else { 1000..10_000 };
        let (hour, padded) =
            (time / 3_600_000, |number: i64, pads: bool| format!("{number:00$}", 1 + usize::from(pads)));
        let mut spans: Vec<_> = self.spans.iter().flatten().collect();
        spans.sort_by_key(|(_, span)| span.start);
        let (mut text, mut end) = (String::new(), 0);
        for (part, span) in spans {
            let old = &self.text[span.clone()];
            text += &self.text[std::mem::replace(&mut end, span.end)..span.start];
            text += &match part {
                Part::Year => format!("{year:04}").split_off(4_usize.saturating_sub(old.len())),
                Part::Month => padded(month, padding.date),
                Part::MonthName => {
                    MONTHS[month as usize - 1].chars().take(if old.len() > 3 { 9 } else { 3 }).collect()
                }
                Part::Day => padded(day, padding.date),
                Part::Hour if self.part(Part::Half).is_some() => padded((hour + 11) % 12 + 1, padding.hour),
                Part::Hour => padded(hour, padding.hour),
                Part::Minute => padded(time / 60_000 % 60, true),
                Part::Second => padded(time / 1000 % 60, true),
                Part::Fraction => format!("{:03}000000", time % 1000).chars().take(old.len()).collect(),
                Part::Half => {
                    HALVES.iter().find(|halves| halves.contains(&old))?[usize::from(hour >= 12)].into()
                }
                Part::Offset => old.into(),
            };
        }
        years.contains(&year).then(|| text + &self.text[end..])
    }

    /// The number format by which a spreadsheet shows a date in this way.
    pub fn number_format(&self, padding: Padding) -> String {
        let literal = |text: &str| match text.chars().all(|c| "-/: ".contains(c)) {
            true => text.to_owned(),
            false => format!("\"{text}\""),
        };
        let padded = |letter: &str, pads: bool| letter.repeat(1 + usize::from(pads));
        let mut spans: Vec<_> = self.spans.iter().flatten().collect();
        spans.sort_by_key(|(_, span)| span.start);
        let (mut code, mut end) = (String::new(), 0);
        for (part, span) in spans {
            let (before, own) = (&self.text[end..span.start], &self.text[span.clone()]);
            end = span.end;
            code += &if *part == Part::Fraction { before.into() } else { literal(before) };
            code += &match part {
                Part::Year => "y".repeat(own.len()),
                Part::Month => padded("m", padding.date),
                Part::MonthName => "m".repeat(own.len().min(4)),
                Part::Day => padded("d", padding.date),
                Part::Hour => padded("h", padding.hour),
                Part::Minute => "mm".into(),
                Part::Second => "ss".into(),
                Part::Fraction => "0".repeat(own.len().min(3)),
                Part::Half => if own.is_ascii() { "AM/PM" } else { "上午/下午" }.into(),
                Part::Offset => literal(own),
            };
        }
        code + &literal(&self.text[end..])
    }
}

const HALVES: [[&str; 2]; 3] = [["AM", "PM"], ["am", "pm"], ["上午", "下午"]];

struct Scanner<'a> {
    date: Written<'a>,
    at: usize,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.date.text[self.at..]
    }

    /// Passes the first of `texts` that comes next.
    fn skip(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        let text = texts.iter().find(|text| self.rest().starts_with(**text))?;
        self.at += text.len();
        Some(text)
    }

    /// Passes a run of digits, or of letters.
    fn field(&mut self) -> Option<Range<usize>> {
        let (start, is_digits) = (self.at, self.rest().bytes().next()?.is_ascii_digit());
        let is_alike = |byte: &u8| if is_digits { byte.is_ascii_digit() } else { byte.is_ascii_alphabetic() };
        self.at += self.rest().bytes().take_while(is_alike).count();
        (self.at > start).then_some(start..self.at)
    }

    fn number(&mut self, part: Part, span: Range<usize>, lengths: &[usize]) -> Option<i64> {
        let digits = Some(&self.date.text[span.clone()]).filter(|digits| lengths.contains(&digits.len()))?;
        self.date.spans[part as usize] = Some((part, span));
        digits.parse().ok()
    }

    fn next_number(&mut self, part: Part, lengths: &[usize]) -> Option<i64> {
        let span = self.field()?;
        self.number(part, span, lengths)
    }

    /// Days since 1970.
    fn day(&mut self, order: Order) -> Option<i64> {
        const SEPARATORS: [&str; 7] = ["-", "/", ".", ", ", " ", "年", "月"];
        let (first, before) = (self.field()?, self.skip(&SEPARATORS)?);
        let (second, after, third) = (self.field()?, self.skip(&SEPARATORS)?, self.field()?);
        let text = self.date.text;
        let month_named = |span: &Range<usize>| {
            let name = &text[span.clone()];
            let is_named = |month: &&str| {
                name.len() >= 3 && month.get(..name.len()).is_some_and(|own| own.eq_ignore_ascii_case(name))
            };
            Some((MONTHS.iter().position(is_named)? as i64 + 1, span.clone()))
        };
        let (year, month, day) =
            if let Some((month, span)) = month_named(&first).or_else(|| month_named(&second)) {
                let day = if span == first { second } else { first };
                self.date.spans[Part::MonthName as usize] = Some((Part::MonthName, span));
                (self.number(Part::Year, third, &[2, 4])?, month, self.number(Part::Day, day, &[1, 2])?)
            } else {
                // With other marks, three short numbers are more likely a version or a code.
                let year_lengths: &[_] = match (before, after) {
                    ("/", "/") => &[2, 4],
                    ("-", "-") | (".", ".") => &[4],
                    ("年", "月") => {
                        self.skip(&["日"]);
                        &[4]
                    }
                    _ => return None,
                };
                let (year, month, day) = match order {
                    _ if first.len() == 4 => (first, second, third),
                    Order::DayFirst => (third, second, first),
                    Order::MonthFirst => (third, first, second),
                };
                let year = self.number(Part::Year, year, year_lengths)?;
                (year, self.number(Part::Month, month, &[1, 2])?, self.number(Part::Day, day, &[1, 2])?)
            };
        let year = if self.date.has_short_year() {
            SHORT_YEARS.start + (year - SHORT_YEARS.start).rem_euclid(100)
        } else {
            year
        };
        let days = days_of(year, month, day);
        let next_month = if month == 12 { days_of(year + 1, 1, 1) } else { days_of(year, month + 1, 1) };
        (year >= 1000 && (1..=12).contains(&month) && day >= 1 && days < next_month).then_some(days)
    }

    /// Milliseconds since midnight.
    fn time(&mut self) -> Option<i64> {
        self.skip(&["T", ", ", " "])?;
        let half_first = self.half();
        let hour = self.next_number(Part::Hour, &[1, 2])?;
        let minute = self.skip(&[":"]).and_then(|_| self.next_number(Part::Minute, &[2]))?;
        let second = self.skip(&[":"]).map_or(Some(0), |_| self.next_number(Part::Second, &[2]))?;
        let mut ms = 0;
        if self.date.part(Part::Second).is_some() && self.skip(&["."]).is_some() {
            let fraction = self.next_number(Part::Fraction, &[1, 2, 3, 4, 5, 6, 7, 8, 9])?;
            ms = fraction * 1000 / 10_i64.pow(self.date.part(Part::Fraction)?.len() as u32);
        }
        // Browsers put a narrow space before AM and PM.
        let has_space = self.skip(&[" ", "\u{202F}"]).is_some();
        let hour = match half_first.or_else(|| self.half()) {
            Some(half) => Some(hour % 12 + 12 * half).filter(|_| (1..=12).contains(&hour))?,
            None if has_space && self.rest().is_empty() => return None,
            None => hour,
        };
        self.zone()?;
        (hour < 24 && minute < 60 && second < 60).then_some(((hour * 60 + minute) * 60 + second) * 1000 + ms)
    }

    /// 0 before noon, and 1 after.
    fn half(&mut self) -> Option<i64> {
        let start = self.at;
        let word = self.skip(HALVES.as_flattened())?;
        self.date.spans[Part::Half as usize] = Some((Part::Half, start..self.at));
        Some(HALVES.iter().any(|halves| halves[1] == word).into())
    }

    fn zone(&mut self) -> Option<()> {
        let start = self.at;
        if self.skip(&["Z", "UTC"]).is_some() {
            self.date.offset = Some(0);
        } else if let Some(sign) = self.skip(&["+", "-"]) {
            let digits = self.rest().replacen(':', "", 1);
            let is_digits = digits.bytes().all(|byte| byte.is_ascii_digit());
            let (hours, minutes) =
                Some(&digits).filter(|_| is_digits && [2, 4].contains(&digits.len()))?.split_at(2);
            let minutes =
                hours.parse::<i64>().ok().filter(|hours| *hours < 24)? * 60 + minutes.parse().unwrap_or(0);
            self.at = self.date.text.len();
            self.date.spans[Part::Offset as usize] = Some((Part::Offset, start..self.at));
            self.date.offset = Some(minutes * if sign == "-" { -60_000 } else { 60_000 });
        }
        Some(())
    }
}
