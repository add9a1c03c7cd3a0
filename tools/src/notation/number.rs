//! Numbers as people write them.

use std::borrow::Cow;

/// A double holds every whole number of this many digits. A longer one is a code.
const MAX_WHOLE_DIGITS: usize = 15;
/// After a plus sign, this many bare digits are a telephone number.
const PHONE_DIGITS: usize = 8;
const UNITS: [char; 8] = ['%', '$', '€', '£', '¥', '￥', '₹', '元'];
const SPACERS: [char; 6] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];
const PLACEHOLDERS: &[&str] = &["-", "--", "–", "—", "n/a", "na", "n.a.", "null", "nan", "none", "\\N"];

/// What stands before the decimals. The other of the two may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// `1,234.5`.
    Point,
    /// `1.234,5`.
    Comma,
}

/// Text in the shape of a number, which may yet be a code.
pub struct Numeral<'a> {
    is_negative: bool,
    digits: Cow<'a, str>,
    exponent: i32,
    /// A currency sign or `%`.
    pub unit: Option<char>,
}

impl<'a> Numeral<'a> {
    /// Takes signs, parentheses and a unit around the digits.
    pub fn of(text: &'a str) -> Option<Self> {
        if text.is_ascii() || !text.contains(|c| ('０'..='９').contains(&c)) {
            return Self::of_narrow(text);
        }
        // An East Asian input method types digits and signs in their full-width forms.
        let narrow = |c| if ('！'..='～').contains(&c) { char::from((c as u32 - 0xFEE0) as u8) } else { c };
        let text: String = text.chars().map(narrow).collect();
        let Numeral { is_negative, digits, exponent, unit } = Numeral::of_narrow(&text)?;
        Some(Self { is_negative, digits: digits.into_owned().into(), exponent, unit })
    }

    fn of_narrow(text: &'a str) -> Option<Self> {
        let is_digit = |c: char| c.is_ascii_digit();
        let is_mark = |c: char| c == '.' || c == ',';
        let start = text.find(|c| is_digit(c) || is_mark(c))?;
        let end = text.rfind(is_digit).filter(|&last| last >= start)? + 1;
        let (mut signs, mut unit) = (String::new(), None);
        for c in text[..start].chars().chain(text[end..].chars()).filter(|c| !c.is_whitespace()) {
            match c {
                '+' | '-' | '−' | '(' | ')' => signs.push(c),
                _ if UNITS.contains(&c) && unit.is_none() => unit = Some(c),
                _ => return None,
            }
        }
        let (digits, exponent) = split_exponent(&text[start..end])?;
        let is_negative = match signs.as_str() {
            "" => false,
            "+" if start > 0 && (digits.len() < PHONE_DIGITS || digits.contains(is_mark)) => false,
            "-" | "−" => true,
            "()" if text.ends_with(')') && start > 0 => true,
            _ => return None,
        };
        let is_shaped = digits.chars().all(|c| is_digit(c) || is_mark(c) || SPACERS.contains(&c));
        is_shaped.then_some(Self { is_negative, digits: digits.into(), exponent, unit })
    }

    /// `None` for a code, and for a number that is not written with this mark.
    pub fn value(&self, mark: Mark) -> Option<f64> {
        let (mark, grouper) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
        let (whole, decimals) = self.digits.split_once(mark).unwrap_or((&self.digits, "0"));
        let mut groups = whole.split(|c| c == grouper || SPACERS.contains(&c));
        let first = groups.next()?;
        let is_grouped = match groups.next_back() {
            // Indian numbers have pairs of digits before the last three.
            Some(last) => {
                (1..=3).contains(&first.len())
                    && last.len() == 3
                    && groups.all(|group| group.len() == 3 || (group.len() == 2 && whole.contains(',')))
            }
            None => true,
        };
        let has_leading_zero = whole.len() > 1 && whole.starts_with('0');
        let mut plain = String::from(if self.is_negative { "-0" } else { "0" });
        let prefix = plain.len();
        plain.extend(whole.chars().filter(char::is_ascii_digit));
        if !is_grouped || has_leading_zero || plain.len() - prefix > MAX_WHOLE_DIGITS {
            return None;
        }
        plain.push('.');
        plain.push_str(decimals);
        // Dividing by 100 afterwards would round a second time.
        match self.exponent - if self.unit == Some('%') { 2 } else { 0 } {
            0 => {}
            exponent => plain.push_str(&format!("e{exponent}")),
        }
        plain.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Whether either mark gives the same value, for want of any.
    pub fn has_no_mark(&self) -> bool {
        !self.digits.contains(['.', ','])
    }
}

/// Whether it is what people and programs write for a missing value.
pub fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|placeholder| text.eq_ignore_ascii_case(placeholder))
}

/// `1.5E+7` has an exponent, while `12E3` is as likely a part number.
fn split_exponent(text: &str) -> Option<(&str, i32)> {
    let Some((digits, exponent)) = text.split_once(['e', 'E']) else { return Some((text, 0)) };
    let is_scientific = exponent.starts_with(['+', '-']) || digits.contains(['.', ',']);
    Some((digits, exponent.parse::<i16>().ok().filter(|_| is_scientific)?.into()))
}
