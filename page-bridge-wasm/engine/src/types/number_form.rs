//! Numbers that are held as text: reading one, and writing another in the same way.

use rusqlite::types::ValueRef;
use vtable_tools::notation::duration;
use vtable_tools::notation::number::{Mark, Numeral};

use super::{Form, Number, Reading, currency, decimal, text_of};

/// A double holds this many decimal digits.
const MAX_DIGITS: usize = 15;

/// What stands before and after the digits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Affixes(pub String, pub String);

impl Affixes {
    /// Also returns the digits between them.
    pub fn split(text: &str) -> Option<(&str, &str, &str)> {
        let is_digit = |c: char| c.is_ascii_digit();
        let first = text.find(is_digit)?;
        // The point of `.5` is one of the digits, and that of `Rs. 5` is not.
        let (before, rest) = text.split_at(first - usize::from(text.get(..first)?.ends_with(['.', ','])));
        let (digits, after) = rest.split_at(rest.rfind(is_digit)? + 1);
        Some((before, digits, after))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct NumberForm {
    pub mark: Mark,
    /// What stands between thousands.
    pub grouping: Option<char>,
    /// The most decimals that a value is written with.
    pub decimals: u8,
    /// Whether all have that many.
    pub is_fixed: bool,
    pub positive: Affixes,
    pub negative: Option<Affixes>,
    /// A currency sign or `%`.
    pub unit: Option<char>,
    pub currency: Option<&'static str>,
    /// Whether the column's name says that these are codes, so that any text may join them.
    pub may_be_codes: bool,
}

impl NumberForm {
    pub fn plain(mark: Mark) -> Self {
        let (grouping, decimals, is_fixed, positive, negative, unit, currency, may_be_codes) =
            Default::default();
        Self { mark, grouping, decimals, is_fixed, positive, negative, unit, currency, may_be_codes }
    }

    /// One that reads `text` with this mark, whatever its currency.
    pub fn for_any(mark: Mark, text: &str) -> Self {
        Self { decimals: 1, currency: currency::split(text).1, ..Self::plain(mark) }
    }

    pub fn is_percent(&self) -> bool {
        self.unit == Some('%')
    }

    /// Whether its texts are written as SQL writes a number.
    pub fn is_bare(&self) -> bool {
        let is_plain_sign =
            self.negative.as_ref().is_none_or(|Affixes(before, after)| before == "-" && after.is_empty());
        self.mark == Mark::Point
            && self.grouping.is_none()
            && self.positive == Affixes::default()
            && is_plain_sign
    }

    /// How many decimals its meanings have.
    pub fn scale(&self) -> u8 {
        self.decimals.saturating_add(if self.is_percent() { 2 } else { 0 })
    }

    pub fn example(&self) -> String {
        let number = if self.is_percent() { 0.125 } else { 1234.5 };
        self.write(decimal::round(number, self.scale())).unwrap_or_default()
    }

    /// None for a code, and for an amount in another currency.
    pub fn read(&self, text: &str) -> Option<f64> {
        if self.mark == Mark::Point && is_plain(text) {
            return text
                .parse()
                .ok()
                .filter(|_| !has_leading_zero(text) && significant_digits(text) <= MAX_DIGITS);
        }
        let (amount, currency) = currency::split(text);
        let is_own = |given: (Option<char>, Option<&str>)| {
            given == (None, None)
                || given == (self.unit, self.currency)
                || (given.1, self.unit, self.currency) == (None, None, None)
        };
        let numeral = Numeral::of(&amount).filter(|numeral| is_own((numeral.unit, currency)))?;
        // SQL's own notation is understood in any column.
        let as_sql = || numeral.value(Mark::Point).filter(|_| is_plain(text));
        numeral.value(self.mark).or_else(as_sql).filter(|_| significant_digits(text) <= MAX_DIGITS)
    }

    /// None if it has more decimals than the form.
    pub fn write(&self, number: f64) -> Option<String> {
        let shown = decimal::significant(number.abs() * if self.is_percent() { 100.0 } else { 1.0 });
        let plain = match self.is_fixed {
            true if decimal::round(shown, self.decimals) != shown => return None,
            true => format!("{shown:.*}", self.decimals.into()),
            false => shown.to_string(),
        };
        let (whole, decimals) = plain.split_once('.').unwrap_or((&plain, ""));
        let mut digits = String::new();
        for (index, digit) in whole.chars().enumerate() {
            digits.extend(self.grouping.filter(|_| index > 0 && (whole.len() - index) % 3 == 0));
            digits.push(digit);
        }
        if !decimals.is_empty() {
            digits.push(if self.mark == Mark::Point { '.' } else { ',' });
            digits.push_str(decimals);
        }
        Some(match (number < 0.0, &self.negative, &self.positive) {
            (true, None, Affixes(before, after)) => format!("-{before}{digits}{after}"),
            (true, Some(Affixes(before, after)), _) | (false, _, Affixes(before, after)) => {
                format!("{before}{digits}{after}")
            }
        })
    }
}

/// Digits with perhaps a minus sign and a point, as SQL writes a number.
pub fn is_plain(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, "0"));
    [whole, decimals].iter().all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn has_leading_zero(text: &str) -> bool {
    matches!(text.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..])
}

fn significant_digits(text: &str) -> usize {
    let text = if text.len() > MAX_DIGITS && text.contains('.') { text.trim_end_matches('0') } else { text };
    text.bytes().filter(u8::is_ascii_digit).skip_while(|digit| *digit == b'0').count()
}

/// The number that a value means in a column of this form. With no form of numbers, only text that can be read in one
/// way is a number.
pub fn read_number(value: ValueRef<'_>, form: &Form) -> Reading<Number> {
    match value {
        ValueRef::Integer(number) => return Reading::Value(Number::Integer(number)),
        ValueRef::Real(number) => return Reading::Value(Number::Real(number)),
        _ => {}
    }
    text_of(value).and_then(|text| match form {
        // Whole numbers divide as they do in a column of numbers.
        Form::Decimal(form) => {
            form.read(text).map(|number| match form.scale() == 0 && number.fract() == 0.0 {
                true => Number::Integer(number as i64),
                false => Number::Real(number),
            })
        }
        Form::Duration { .. } => match duration::seconds(text) {
            Some(seconds) => Some(Number::Real(seconds as f64 / 3600.0)),
            None => read_any(text),
        },
        _ => read_any(text),
    })
}

fn read_any(text: &str) -> Option<Number> {
    if let Ok(whole) = text.parse() {
        return Some(Number::Integer(whole));
    }
    let is_sql = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let as_written = || {
        let (amount, _) = currency::split(text);
        let numeral = Numeral::of(&amount)?;
        match [Mark::Point, Mark::Comma].map(|mark| numeral.value(mark)) {
            [Some(one), Some(other)] if one != other => None,
            [one, other] => one.or(other),
        }
    };
    let number = text.parse().ok().filter(|_| is_sql).or_else(as_written)?;
    (significant_digits(text) <= MAX_DIGITS + 2).then_some(Number::Real(number))
}
