//! What the codes of an Excel number format tell.

/// The format under which whatever is typed stays text.
pub const TEXT_FORMAT: &str = "@";

/// Whether it shows a year or a day.
pub fn is_date_format(pattern: &str) -> bool {
    codes(pattern).contains(['y', 'd'])
}

/// Whether it shows hours or seconds.
pub fn is_time_format(pattern: &str) -> bool {
    codes(pattern).contains(['h', 's'])
}

/// Whether it has a word without quotes. Univer takes `date` for a format, and shows `18at1903`.
pub fn has_bare_word(pattern: &str) -> bool {
    // A locale brings codes for its eras and weekdays.
    let letters = if pattern.contains("[$-") { "ymdhsabeg" } else { "ymdhs" };
    let words = ["general", "am/pm", "a/p", "e+", "e-"];
    let rest = words.iter().fold(codes(pattern), |rest, word| rest.replace(word, ""));
    rest.contains(|c: char| c.is_ascii_alphabetic() && !letters.contains(c))
}

/// In lower case, and without what is quoted, escaped or in brackets.
fn codes(pattern: &str) -> String {
    let (mut chars, mut codes) = (pattern.chars(), String::new());
    while let Some(c) = chars.next() {
        match c {
            '"' => _ = chars.find(|c| *c == '"'),
            '[' => _ = chars.find(|c| *c == ']'),
            '\\' | '_' | '*' => _ = chars.next(),
            _ => codes.push(c.to_ascii_lowercase()),
        }
    }
    codes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_formats_codes_make_it_a_date() {
        assert!(["YYYY-MM-DD", "[$-409]d-mmm"].into_iter().all(is_date_format));
        assert!(!["0.0 \"days\"", "[Red]0", "0\\d", "h:mm", "General"].into_iter().any(is_date_format));
    }

    #[test]
    fn words_need_quotes() {
        assert!(["date", "Text", "0.00 kg", "0 days"].into_iter().all(has_bare_word));
        let sound =
            ["0.00E+00", "h:mm AM/PM", "0 \"kg\";[Red]General", "yyyy年m月", "[$-411]ggge", "[$EUR] 0"];
        assert!(!sound.into_iter().any(has_bare_word));
    }
}
