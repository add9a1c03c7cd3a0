//! Currencies that are written as a word, or as more than one sign.

use std::borrow::Cow;

/// These must be set off by a space, since `CAD-12` is as likely a part number.
const WORDS: [&str; 44] = [
    "AED", "AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "HUF", "IDR", "ILS", "INR",
    "JPY", "KRW", "MXN", "MYR", "NOK", "NZD", "PLN", "RMB", "RON", "RUB", "SAR", "SEK", "SGD", "THB", "TRY",
    "TWD", "USD", "VND", "ZAR", "kr", "kr.", "zł", "Kč", "Ft", "lei", "Rp", "Rs", "Rs.", "RM",
];
const SIGNS: [&str; 17] =
    ["US$", "HK$", "NT$", "NZ$", "MX$", "CA$", "CN¥", "R$", "A$", "C$", "S$", "₩", "₽", "₺", "₫", "฿", "円"];

/// `text` without its currency, and that.
pub fn split(text: &str) -> (Cow<'_, str>, Option<&'static str>) {
    let is_candidate = text.contains(|c: char| c.is_alphabetic() || !c.is_ascii());
    let as_word = || {
        let words = || text.split(char::is_whitespace).map(|word| word.trim_matches(['-', '(', ')']));
        WORDS.into_iter().find(|own| words().any(|word| word == *own))
    };
    match is_candidate.then(|| SIGNS.into_iter().find(|sign| text.contains(sign)).or_else(as_word)).flatten()
    {
        Some(currency) => (text.replacen(currency, "", 1).into(), Some(currency)),
        None => (text.into(), None),
    }
}
