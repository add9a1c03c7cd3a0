//! Durations and times of day as people write them. They mean a number of hours.

/// The seconds in `7:45`, `-0:30` or `132:05:10`.
pub fn seconds(text: &str) -> Option<i64> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let digits = |part: &str, lengths: std::ops::RangeInclusive<usize>| {
        let is_digits = lengths.contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
        part.parse::<i64>().ok().filter(|_| is_digits)
    };
    let sixtieths = |part: &str| digits(part, 2..=2).filter(|count| *count < 60);
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    Some(sign * (digits(hours, 1..=6)? * 3600 + sixtieths(minutes)? * 60 + sixtieths(seconds)?))
}

/// The reverse, with at least `hour_digits`.
pub fn text(seconds: i64, hour_digits: usize, with_seconds: bool) -> String {
    let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.unsigned_abs());
    let text = format!("{sign}{:0hour_digits$}:{:02}", seconds / 3600, seconds / 60 % 60);
    if with_seconds { format!("{text}:{:02}", seconds % 60) } else { text }
}
