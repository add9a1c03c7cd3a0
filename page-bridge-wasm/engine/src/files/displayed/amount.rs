//! A displayed amount as a number. Its format has the text's decimals, sign and unit; the marks for decimals and
//! thousands are always those of the spreadsheet that opens it.

use std::collections::BTreeSet;

use vtable_tools::notation::number::{Mark, Numeral};

use super::{Kept, Shown, has_figure, unknown};
use crate::value::Value;

const MINUS: [char; 2] = ['-', '−'];
const SIGNS: [char; 4] = ['-', '−', '(', ')'];
const CURRENCIES: [char; 10] = ['$', '€', '£', '¥', '￥', '₹', '₩', '₽', '₫', '₺'];
const MAX_AFFIX_CHARS: usize = 12;

/// A text cut at its first and last digit.
struct Parts<'a> {
    before: &'a str,
    digits: &'a str,
    after: &'a str,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let (before, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let (digits, after) = rest.split_at(rest.rfind(|c: char| c.is_ascii_digit())? + 1);
        Some(Self { before, digits, after })
    }

    fn is_bare(&self) -> bool {
        self.before.trim_start_matches(MINUS).is_empty() && self.after.is_empty()
    }

    /// What stands before an amount, unlike the start of `Level 3`, `PO-7` or `#12`.
    fn has_amount_prefix(&self) -> bool {
        let prefix = self.before.trim_start_matches(SIGNS).trim_start_matches('+');
        let word = prefix.trim_end_matches(SIGNS);
        let is_iso_code = word.trim().len() == 3
            && word.trim().bytes().all(|byte| byte.is_ascii_uppercase())
            && word.trim() != word;
        word.trim().is_empty()
            || word.contains(CURRENCIES)
            || (self.digits.contains(['.', ',']) && word.trim() != word)
            || is_iso_code
    }

    fn split(&self, mark: Mark) -> (&'a str, &'a str) {
        self.digits.split_once(if mark == Mark::Point { '.' } else { ',' }).unwrap_or((self.digits, ""))
    }
}

/// Refuses a column of codes or labels, though each of its texts may pass for a number.
pub fn check_kind(cells: &[Shown]) -> Result<(), Kept> {
    let all = || {
        cells
            .iter()
            .filter(|cell| has_figure(cell))
            .filter_map(|(stored, text)| Some((stored, text, Parts::of(text.trim())?)))
    };
    let has_zeros = |parts: &Parts<'_>| {
        matches!(parts.digits.as_bytes(), [b'0', b'0'..=b'9', ..]) && !parts.digits.contains(':')
    };
    if all().any(|(_, _, parts)| has_zeros(&parts) && parts.digits.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return Err(Kept::Text);
    }
    // One unit is a unit, and several are labels such as `1 High`, unless the figures have decimals.
    let whole = all().filter(|(.., parts)| !parts.digits.contains(['.', ',']));
    let units: BTreeSet<_> = whole
        .map(|(.., parts)| parts.after.trim())
        .filter(|unit| unit.contains(char::is_alphabetic))
        .collect();
    if let Some((stored, text, _)) = all().next().filter(|_| units.len() > 1) {
        return Err(unknown(stored, text));
    }
    if all().any(|(stored, text, _)| !matches!(stored, Value::Text(own) if own == text)) {
        return Ok(());
    }
    // No formatter vouches for these texts: `10001` may be a postcode, `1.10` beside `1.2` a version, and `5A` a seat.
    let is_money = |parts: &Parts<'_>| {
        [parts.before, parts.after]
            .iter()
            .any(|affix| affix.contains(CURRENCIES) || affix.contains(['%', '元']))
    };
    if all().any(|(.., parts)| !parts.is_bare() && !is_money(&parts))
        || all().all(|(.., parts)| parts.is_bare() && !parts.digits.contains(['.', ',']))
    {
        return Err(Kept::Text);
    }
    let plain = || {
        all()
            .filter(|(.., parts)| parts.is_bare() && !parts.digits.contains(','))
            .map(|(_, text, parts)| (text, parts.split(Mark::Point).1))
    };
    let lengths: BTreeSet<_> =
        plain().map(|(_, decimals)| decimals.len()).filter(|length| *length > 0).collect();
    match plain().find(|(_, decimals)| decimals.ends_with('0')) {
        Some((text, _)) if lengths.len() > 1 => Err(Kept::Unknown(text.clone())),
        _ => Ok(()),
    }
}

/// A small number does not show whether its column groups thousands, but another may.
pub fn is_grouped(cells: &[Shown], mark: Mark) -> bool {
    cells
        .iter()
        .filter_map(|(_, text)| Parts::of(text))
        .any(|parts| parts.split(mark).0.contains(|c: char| !c.is_ascii_digit()))
}

pub fn read(stored: &Value, text: &str, mark: Mark, is_grouped: bool) -> Result<(f64, String), Kept> {
    let parts = Parts::of(text.trim()).ok_or(Kept::Text)?;
    if !parts.has_amount_prefix() && !parts.digits.contains(|c: char| !c.is_ascii_digit() && c != '.') {
        return Err(Kept::Text);
    }
    number(stored, text, &parts, mark)
        .map(|number| (number, code(&parts, mark, is_grouped)))
        .ok_or_else(|| unknown(stored, text))
}

fn is_negative(parts: &Parts<'_>) -> bool {
    parts.before.contains(MINUS)
        || parts.after.ends_with(MINUS)
        || (parts.before.contains('(') && parts.after.contains(')'))
}

/// The stored number, if the text is that number rounded; or the one on screen, if it is stored in hundredths.
fn number(stored: &Value, text: &str, parts: &Parts<'_>, mark: Mark) -> Option<f64> {
    let is_literal = |affix: &str| affix.chars().count() <= MAX_AFFIX_CHARS && !affix.contains(['"', '\n']);
    let size = Numeral::of(parts.digits).filter(|numeral| numeral.unit.is_none())?.value(mark)?;
    if !is_literal(parts.before)
        || !is_literal(parts.after)
        || !parts.has_amount_prefix()
        || parts.digits.contains(['e', 'E'])
    {
        return None;
    }
    let shown = if is_negative(parts) { -size } else { size };
    let own = match stored {
        Value::Number(number) => *number,
        Value::Text(own) if own == text => shown,
        Value::Text(own) => own.trim().parse().ok().or_else(|| Numeral::of(own.trim())?.value(mark))?,
        // A decimal object is given as its JSON, which is a string.
        Value::Json(json) => json.trim_matches('"').parse().ok()?,
        _ => return None,
    };
    let decimals = parts.split(mark).1.len();
    let is_shown = |number: f64| (number - shown).abs() <= 0.500_001 / 10_f64.powi(decimals as i32);
    // Through its digits, because 1.1 / 100 is not 0.011.
    let hundredth = || format!("{own}e-2").parse::<f64>().ok();
    match parts.after.contains('%') {
        true if is_shown(own * 100.0) => Some(own),
        true => hundredth().filter(|_| is_shown(own)),
        false if is_shown(own) => Some(own),
        false => hundredth().filter(|units| decimals == 2 && *units == shown),
    }
}

fn code(parts: &Parts<'_>, mark: Mark, is_grouped: bool) -> String {
    let quoted = |text: &str| if text.is_empty() { String::new() } else { format!("\"{text}\"") };
    let figure = match parts.split(mark).1.len() {
        0 => String::new(),
        decimals => format!(".{}", "0".repeat(decimals)),
    };
    let section = |before: &str, after: &str| {
        let after: Vec<_> = after.splitn(2, '%').map(quoted).collect();
        format!("{}{}{figure}{}", quoted(before), if is_grouped { "#,##0" } else { "0" }, after.join("%"))
    };
    match parts.before.strip_prefix('-') {
        // A spreadsheet puts that minus by itself.
        Some(before) => section(before, parts.after),
        None if is_negative(parts) => {
            let positive = section(&parts.before.replace(SIGNS, ""), &parts.after.replace(SIGNS, ""));
            format!("{positive};{}", section(parts.before, parts.after))
        }
        None => section(parts.before, parts.after),
    }
}
