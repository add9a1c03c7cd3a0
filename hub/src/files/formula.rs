//! Keeps text in a CSV from being run by a spreadsheet, in a way that can be undone.

use std::borrow::Cow;

const TRIGGERS: [char; 11] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '\t', '\r', '\n'];

/// Text that only looks neutralised gets an apostrophe too, so that [`restore`] can always take one off.
fn needs_apostrophe(text: &str) -> bool {
    // Some spreadsheets trim a field before they look at it.
    let text = text.trim_start_matches(['\'', ' ']);
    text.starts_with(TRIGGERS) && !is_negative_amount(text)
}

/// Such as a displayed `-1,234.50`, which a spreadsheet takes for the number that it is.
fn is_negative_amount(text: &str) -> bool {
    text.strip_prefix('-').is_some_and(|amount| {
        amount.starts_with(|c: char| c.is_ascii_digit())
            && amount.trim_end_matches('%').chars().all(|c| c.is_ascii_digit() || c == ',' || c == '.')
    })
}

pub fn neutralise(text: &str) -> Cow<'_, str> {
    if needs_apostrophe(text) { format!("'{text}").into() } else { text.into() }
}

pub fn restore(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(text)
}
