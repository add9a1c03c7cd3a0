//! Dates as people write them. They become ISO text, which sorts and compares as dates do.

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Which of the day and the month comes first, where the year is last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

pub fn is_date(text: &str) -> bool {
    [Order::DayFirst, Order::MonthFirst].into_iter().any(|order| iso(text, order).is_some())
}

/// `None` unless `text` is a real date with a year of four digits, and perhaps a time of day.
pub fn iso(text: &str, order: Order) -> Option<String> {
    let (date, time) = match text.rsplit_once(' ') {
        Some((date, time)) if time.contains(':') => (date, Some(time)),
        _ => (text, None),
    };
    let (year, month, day) = in_digits(date, order).or_else(|| with_month_name(date))?;
    let days = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => return None,
    };
    let date = (1..=days).contains(&day).then(|| format!("{year}-{month:02}-{day:02}"))?;
    let Some(time) = time else { return Some(date) };
    match parts(time, &[':'])?[..] {
        [hour @ ..24, minute @ ..60] => Some(format!("{date} {hour:02}:{minute:02}")),
        [hour @ ..24, minute @ ..60, second @ ..60] => {
            Some(format!("{date} {hour:02}:{minute:02}:{second:02}"))
        }
        _ => None,
    }
}

fn in_digits(date: &str, order: Order) -> Option<(u16, u16, u16)> {
    match parts(date.trim_end_matches('日'), &['-', '/', '.', '年', '月'])?[..] {
        [year @ 1000..=9999, month, day] => Some((year, month, day)),
        [day, month, year @ 1000..=9999] if order == Order::DayFirst => Some((year, month, day)),
        [month, day, year @ 1000..=9999] => Some((year, month, day)),
        _ => None,
    }
}

/// `31 Jan 2025`, `31-Jan-2025` or `January 31, 2025`.
fn with_month_name(date: &str) -> Option<(u16, u16, u16)> {
    let words: Vec<_> = date.split([' ', '-', ',']).filter(|word| !word.is_empty()).take(4).collect();
    let [first, second, year] = words[..] else { return None };
    let (name, day) = if first.starts_with(char::is_alphabetic) { (first, second) } else { (second, first) };
    let name = name.to_ascii_lowercase();
    let (month, _) = (1..).zip(MONTHS).find(|(_, month)| name.len() >= 3 && month.starts_with(&name))?;
    Some((year.parse().ok().filter(|year| (1000..=9999).contains(year))?, month, day.parse().ok()?))
}

fn parts(text: &str, separators: &[char]) -> Option<Vec<u16>> {
    text.split(separators).map(|part| part.parse().ok().filter(|_| part.len() <= 4)).collect()
}
