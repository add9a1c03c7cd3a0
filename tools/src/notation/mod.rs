//! Numbers, dates and durations as people write them, and the names of a column's types. The hub reads files by these
//! rules, and the bridge reads grids and sheets by them.

pub mod date;
pub mod duration;
pub mod number;
#[cfg(test)]
mod tests;

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What a column means, as a page or an agent declares it where the bridge would guess wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeName {
    /// Never a number or a date, whatever it looks like.
    Text,
    /// Where it is text, with a decimal point.
    Number,
    /// Text with a decimal comma.
    NumberWithComma,
    /// Text that starts with the year, or whose order of day and month the values show.
    Date,
    /// Text such as `31/01/2025`.
    DateDayFirst,
    /// Text such as `01/31/2025`.
    DateMonthFirst,
    /// A number of seconds since 1970.
    Seconds,
    /// A number of milliseconds since 1970.
    Milliseconds,
    /// Text such as `7:45`.
    Duration,
    /// A value that the grid shows as a label.
    Code,
}

impl TypeName {
    /// Each with the word for it.
    pub const ALL: [(&str, Self); 10] = [
        ("text", Self::Text),
        ("number", Self::Number),
        ("number_comma", Self::NumberWithComma),
        ("date", Self::Date),
        ("date_dmy", Self::DateDayFirst),
        ("date_mdy", Self::DateMonthFirst),
        ("seconds", Self::Seconds),
        ("milliseconds", Self::Milliseconds),
        ("duration", Self::Duration),
        ("code", Self::Code),
    ];

    /// The word for it.
    pub fn word(self) -> &'static str {
        Self::ALL.iter().find(|(_, name)| *name == self).map_or("", |(word, _)| word)
    }
}

impl FromStr for TypeName {
    /// A clause that lists the words.
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().find(|(own, _)| *own == word).map(|(_, name)| *name);
        known.ok_or_else(|| {
            format!(
                "`{}` is not one of {}",
                crate::clip(word, 40),
                Self::ALL.map(|(word, _)| word).join(", ")
            )
        })
    }
}
