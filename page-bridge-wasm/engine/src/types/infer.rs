//! Works a column's type out from its values. A form is taken if most values fit it, and none speaks against it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use vtable_tools::notation::date::{DAY_MS, Order, Padding, Written, is_date};
use vtable_tools::notation::number::{Mark, Numeral};
use vtable_tools::notation::{TypeName, duration};

use super::date_form::{DateText, starts_with_year};
use super::number_form::{Affixes, is_plain};
use super::{ColumnType, DateForm, DateStorage, Form, NumberForm, Reading, currency, text_of};
use crate::sql::Column;
use crate::value::Tag;

/// If none of this many texts is a number, a date or a duration, the rest are not copied to look.
const SAMPLED_TEXTS: usize = 12;
/// From 1973 to 2100, in seconds. Before that, milliseconds could be taken for seconds.
pub const TIMESTAMPS: Range<f64> = 1e8..4.1e9;
const DATE_WORDS: [&str; 19] = [
    "at",
    "on",
    "ts",
    "date",
    "time",
    "timestamp",
    "datetime",
    "day",
    "due",
    "deadline",
    "created",
    "updated",
    "modified",
    "expires",
    "start",
    "end",
    "日期",
    "时间",
    "期限",
];
const MONEY_WORDS: [&str; 6] = ["amount", "balance", "total", "price", "payment", "cost"];
const CODE_WORDS: [&str; 17] = [
    "id", "no", "code", "sku", "key", "ref", "zip", "postcode", "phone", "tel", "version", "account",
    "number", "编号", "编码", "号", "版本",
];

/// What a table knows of a column beside its values.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    pub name: &'a str,
    pub declared: Option<TypeName>,
    /// Whether the value in a row is displayed as a date.
    pub shows_date: Option<&'a dyn Fn(usize) -> bool>,
}

impl Hints<'_> {
    /// Whether the last word of the name, as in `created_at` or `orderNo`, is one of `words`.
    fn ends_in(&self, words: &[&str]) -> bool {
        let name = self.name.trim_end_matches(|c: char| !c.is_alphabetic());
        let is_start = |at: usize| {
            let (before, word) = name.split_at(at);
            !before.ends_with(char::is_alphabetic)
                || !word.is_ascii()
                || (before.ends_with(char::is_lowercase) && word.starts_with(char::is_uppercase))
        };
        name.char_indices().any(|(at, _)| {
            is_start(at) && words.iter().any(|word| name.split_at(at).1.eq_ignore_ascii_case(word))
        })
    }
}

impl ColumnType {
    pub fn infer(column: &Column, hints: Hints<'_>) -> Self {
        let types = column.types();
        let has_texts = [Tag::Text, Tag::Date, Tag::Json].iter().any(|tag| types.has(*tag));
        let own = |form| Self { has_blanks: types.has(Tag::Blank), ..Self::of(form) };
        match hints.declared {
            _ if types.has(Tag::Bool) => Self::of(Form::Other),
            Some(TypeName::Text | TypeName::Code) if has_texts || !types.has(Tag::Number) => {
                Self::of(Form::Text)
            }
            _ if has_texts => of_texts(column, hints),
            Some(TypeName::Seconds | TypeName::Milliseconds) => own(of_numbers(column, hints)),
            _ if types.has(Tag::Number) => own(of_numbers(column, hints)),
            _ => Self::of(Form::Other),
        }
    }
}

/// Numbers are dates only if they are in the range of timestamps, and something else says so too.
fn of_numbers(column: &Column, hints: Hints<'_>) -> Form {
    let counts = || column.numbers().filter(|(_, count)| *count != 0.0);
    let fits = |unit_ms: i64| {
        counts()
            .all(|(_, count)| count.fract() == 0.0 && TIMESTAMPS.contains(&(count * unit_ms as f64 / 1000.0)))
    };
    // `amount_due` ends like a date, and in some currencies its values are as large.
    let is_money = || {
        MONEY_WORDS.iter().any(|word| hints.name.to_lowercase().contains(word))
            && !hints.ends_in(&["at", "date", "time"])
    };
    let is_date = |(row, _)| {
        (hints.ends_in(&DATE_WORDS) && !is_money())
            || hints.shows_date.is_some_and(|shows_date| shows_date(row))
    };
    let unit_ms = match hints.declared {
        Some(TypeName::Seconds) => Some(1000),
        Some(TypeName::Milliseconds) => Some(1),
        None | Some(TypeName::Date) => {
            let is_on_the_hour = || {
                !is_money()
                    && counts().all(|(_, count)| count % 900_000.0 == 0.0)
                    && counts().any(|(_, count)| count % 1e9 != 0.0)
            };
            let is_meant = |unit_ms: &i64| {
                hints.declared.is_some()
                    || counts()
                        .next()
                        .is_some_and(|first| is_date(first) || (*unit_ms == 1 && is_on_the_hour()))
            };
            [1, 1000].into_iter().find(|unit_ms| fits(*unit_ms)).filter(is_meant)
        }
        Some(_) => None,
    };
    unit_ms.map_or(Form::Number, |unit_ms| {
        let has_utc_days = counts().next().is_some()
            && counts().all(|(_, count)| (count as i64).saturating_mul(unit_ms) % DAY_MS == 0);
        Form::Date(DateForm { storage: DateStorage::Count { unit_ms }, is_moment: true, has_utc_days })
    })
}

/// The texts that say something, each with how many rows have it. One may be listed twice.
type Texts<'a> = Vec<(&'a str, usize)>;

fn of_texts(column: &Column, hints: Hints<'_>) -> ColumnType {
    let types = column.types();
    let plain = ColumnType::of(if types.only() == Some(Tag::Text) { Form::Text } else { Form::Other });
    let mut sample =
        (0..column.len()).filter_map(|row| text_of(column.sql_value(row)).value()).take(SAMPLED_TEXTS);
    let may_fit = |text: &str| {
        Numeral::of(&currency::split(text).0).is_some() || is_date(text) || duration::seconds(text).is_some()
    };
    if !types.has(Tag::Number) && hints.declared.is_none() && !sample.any(may_fit) {
        return plain;
    }
    let (mut texts, mut has_blanks) = (Texts::new(), types.has(Tag::Blank));
    for (text, rows) in column.text_counts() {
        match text_of(text.into()) {
            Reading::Value(text) => texts.push((text, rows)),
            _ => has_blanks = true,
        }
    }
    let (numbers, all_texts) = (column.numbers().count(), texts.iter().map(|(_, rows)| rows).sum::<usize>());
    let candidate = match hints.declared {
        Some(TypeName::Number | TypeName::NumberWithComma) => as_numbers(&texts, hints),
        Some(TypeName::Date | TypeName::DateDayFirst | TypeName::DateMonthFirst) => {
            as_dates(&texts, column, hints)
        }
        Some(TypeName::Duration) => as_durations(&texts),
        Some(_) => None,
        None => [as_numbers(&texts, hints), as_dates(&texts, column, hints), as_durations(&texts)]
            .into_iter()
            .flatten()
            .max_by_key(|(_, fitting)| *fitting),
    };
    let is_most = |fitting: usize| hints.declared.is_some() || 2 * fitting > numbers + all_texts;
    match candidate {
        Some((form @ (Form::Text | Form::MergingCodes(..)), _)) if numbers == 0 => ColumnType::of(form),
        Some((form @ Form::Decimal(_), fitting)) if is_most(fitting + numbers) => {
            ColumnType { form, has_blanks, has_misfits: fitting < all_texts }
        }
        Some((form, fitting)) if numbers == 0 && is_most(fitting) => {
            ColumnType { form, has_blanks, has_misfits: fitting < all_texts }
        }
        _ if numbers > 0 && is_most(numbers) => {
            ColumnType { form: of_numbers(column, hints), has_blanks, has_misfits: all_texts > 0 }
        }
        _ => plain,
    }
}

/// A form, and how many rows fit it.
type Candidate = Option<(Form, usize)>;

fn as_numbers(texts: &Texts<'_>, hints: Hints<'_>) -> Candidate {
    let amounts: Vec<_> = texts.iter().map(|(text, _)| currency::split(text)).collect();
    let numerals = || {
        texts
            .iter()
            .zip(&amounts)
            .filter_map(|((text, rows), (amount, _))| Some((*text, Numeral::of(amount)?, *rows)))
    };
    let (unit, currency) = (
        numerals().find_map(|(_, numeral, _)| numeral.unit),
        amounts.iter().find_map(|(_, currency)| *currency),
    );
    // Few amounts of money have three decimals, and a column that has them gives them to its whole numbers too.
    let may_group_by_points = currency.is_some()
        || unit.is_some_and(|unit| unit != '%')
        || (numerals().any(|(_, numeral, _)| numeral.has_no_mark())
            && numerals().any(|(text, ..)| text.contains('.') && text.ends_with('0')));
    let (mut only_point, mut only_comma, mut twofold, mut rows) = (0, 0, None, 0);
    for (text, numeral, count) in numerals() {
        rows += count;
        let with_comma = (!is_plain(text) || text.len() > 4).then(|| numeral.value(Mark::Comma)).flatten();
        match (numeral.value(Mark::Point), with_comma) {
            // A zero in front, or more digits than a number has.
            (None, None) if hints.declared.is_none() && is_plain(text) => {
                return Some((Form::Text, usize::MAX));
            }
            (Some(_), None) if !numeral.has_no_mark() => only_point += count,
            (None, Some(_)) => only_comma += count,
            (Some(one), Some(other)) if one != other && (text.contains(',') || may_group_by_points) => {
                twofold = Some(text)
            }
            _ => {}
        }
    }
    let mark = match (hints.declared, twofold) {
        (Some(TypeName::NumberWithComma), _) => Mark::Comma,
        (Some(_), _) => Mark::Point,
        _ if only_comma > only_point => Mark::Comma,
        // Where these signs stand in front, a comma marks thousands.
        (None, Some(example))
            if example.contains(',')
                && example.trim_start_matches(['-', '(']).starts_with(['$', '£', '¥', '￥', '₹', '₩']) =>
        {
            Mark::Point
        }
        (None, Some(example)) if only_point == 0 => return Some((Form::UnclearNumber(example.into()), rows)),
        _ => Mark::Point,
    };
    let mut form = NumberForm {
        unit,
        currency,
        may_be_codes: hints.declared.is_none() && hints.ends_in(&CODE_WORDS),
        ..NumberForm::plain(mark)
    };
    let (mut decimals, mut has_positive, mut is_padded, mut fitting) = (BTreeMap::new(), false, false, 0);
    for (text, count) in texts {
        let (Some(number), Some((before, digits, after))) = (form.read(text), Affixes::split(text)) else {
            continue;
        };
        let (whole, fraction) =
            digits.split_once(if mark == Mark::Point { '.' } else { ',' }).unwrap_or((digits, ""));
        let affixes = || Affixes(before.into(), after.into());
        if number < 0.0 {
            form.negative.get_or_insert_with(affixes);
        } else if !std::mem::replace(&mut has_positive, true) {
            form.positive = affixes();
        }
        form.grouping = form
            .grouping
            .or_else(|| whole.chars().find(|c| !c.is_ascii_alphanumeric() && !"+-".contains(*c)));
        // An exponent leaves the number of decimals unknown.
        let count_of_decimals =
            if digits.contains(['e', 'E']) { u8::MAX } else { fraction.len().min(u8::MAX.into()) as u8 };
        *decimals.entry(count_of_decimals).or_insert(0) += count;
        is_padded |= fraction.ends_with('0');
        fitting += count;
    }
    form.decimals = *decimals.keys().last()?;
    form.is_fixed = decimals.len() == 1 && form.decimals != u8::MAX && (is_padded || form.decimals == 2);
    if hints.declared.is_none() && form.decimals > 0 {
        if let Some((one, other)) = (decimals.len() > 1).then(|| merging_pair(texts, &form)).flatten() {
            return Some((Form::MergingCodes(one.into(), other.into()), usize::MAX));
        }
        if form.may_be_codes {
            return Some((Form::Text, usize::MAX));
        }
    }
    Some((Form::Decimal(form), fitting))
}

/// Two plain texts with decimals that are one number. `5` beside `5.00` is only an amount that a user typed.
fn merging_pair<'a>(texts: &Texts<'a>, form: &NumberForm) -> Option<(&'a str, &'a str)> {
    let mut seen = HashMap::new();
    texts.iter().filter(|(text, _)| is_plain(text) && text.contains('.')).find_map(|(text, _)| {
        let first = *seen.entry(form.read(text)?.to_bits()).or_insert(*text);
        (first != *text).then_some((first, *text))
    })
}

fn as_dates(texts: &Texts<'_>, column: &Column, hints: Hints<'_>) -> Candidate {
    let read = |order| {
        texts.iter().filter_map(move |(text, rows)| Some((*text, Written::read(text, order)?, *rows)))
    };
    let (first, example, _) = read(Order::DayFirst).next().or_else(|| read(Order::MonthFirst).next())?;
    let rows_in = |order| read(order).map(|(.., rows)| rows).sum::<usize>();
    let order = match hints.declared {
        Some(TypeName::DateMonthFirst) => Order::MonthFirst,
        Some(TypeName::DateDayFirst) => Order::DayFirst,
        _ if starts_with_year(first)
            || first.contains(|c: char| c.is_ascii_lowercase() && !"apm".contains(c)) =>
        {
            Order::DayFirst
        }
        _ => match (rows_in(Order::DayFirst), rows_in(Order::MonthFirst)) {
            (day_first, month_first) if month_first > day_first => Order::MonthFirst,
            // 24/12/14 may also start with its year. Nobody writes the month first with dots.
            (day_first, month_first)
                if (day_first > month_first && !example.has_short_year()) || first.contains('.') =>
            {
                Order::DayFirst
            }
            _ if first.contains(|c: char| c.is_ascii_alphabetic() && !"aApPmM".contains(c)) => {
                Order::DayFirst
            }
            (rows, _) => return Some((Form::UnclearDate(first.into()), rows)),
        },
    };
    let (mut examples, mut padding, mut fitting) = (BTreeMap::new(), Padding::ALL, 0);
    let (mut is_uniform_iso, mut is_moment, mut has_utc_days) = (true, false, true);
    for (text, date, rows) in read(order) {
        examples.entry(-date.precision()).or_insert(text);
        padding =
            Padding { date: padding.date && date.padding().date, hour: padding.hour && date.padding().hour };
        let is_iso = matches!(
            text.as_bytes(),
            [_, _, _, _, b'-', _, _, b'-', _, _] | [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', ..]
        );
        is_uniform_iso &= is_iso
            && text.len() == first.len()
            && text.get(10..11) == first.get(10..11)
            && date.offset == example.offset
            && !text.ends_with(['M', 'm']);
        is_moment |= date.offset.is_some();
        has_utc_days &= date.moment() % DAY_MS == 0;
        fitting += rows;
    }
    let examples = examples.into_values().map(String::from).collect();
    let is_uniform_iso = is_uniform_iso && !column.types().has(Tag::Json);
    let storage = match column.types().has(Tag::Date) && !column.types().has(Tag::Text) {
        true => DateStorage::Object,
        false => DateStorage::Text(DateText { examples, order, padding, is_uniform_iso }),
    };
    (fitting > 0).then_some((
        Form::Date(DateForm { storage, is_moment, has_utc_days: is_moment && has_utc_days }),
        fitting,
    ))
}

fn as_durations(texts: &Texts<'_>) -> Candidate {
    let durations = || texts.iter().filter(|(text, _)| duration::seconds(text).is_some());
    let hour_digits =
        durations().filter_map(|(text, _)| text.trim_start_matches('-').find(':')).min()?.min(2);
    let with_seconds = durations().any(|(text, _)| text.matches(':').count() == 2);
    Some((Form::Duration { hour_digits, with_seconds }, durations().map(|(_, rows)| rows).sum()))
}
