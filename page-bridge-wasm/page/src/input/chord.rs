//! Keys by name, as on a US keyboard.

pub use vtable_tools::host::Key;
use vtable_tools::{Code, Error, Result};

/// A key and the modifiers held with it, in the order in which they go down.
#[derive(Clone, Debug, PartialEq)]
pub struct Chord {
    pub modifiers: Vec<Key>,
    pub key: Key,
}

const MODIFIERS: [(&str, u32); 4] = [("Shift", 16), ("Control", 17), ("Alt", 18), ("Meta", 91)];
const NAMED: [(&str, u32); 14] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Insert", 45),
    ("Delete", 46),
];
const ALIASES: [(&str, &str); 6] = [
    ("Ctrl", "Control"),
    ("Cmd", "Meta"),
    ("Esc", "Escape"),
    ("Return", "Enter"),
    ("Del", "Delete"),
    ("Space", " "),
];
/// Each key's characters, without and with Shift.
const PUNCTUATION: [(&str, &str, u32); 12] = [
    (" ", "Space", 32),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

fn key_named(name: &str) -> Option<Key> {
    let name =
        ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map_or(name, |alias| alias.1);
    let among = |keys: &[(&str, u32)], side: &str| {
        let (key, key_code) = keys.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(Key { key: (*key).into(), code: format!("{key}{side}"), key_code: *key_code })
    };
    let function = || {
        let number = name.strip_prefix(['F', 'f'])?.parse().ok().filter(|n: &u32| (1..=12).contains(n))?;
        Some(Key { key: format!("F{number}"), code: format!("F{number}"), key_code: 111 + number })
    };
    among(&NAMED, "")
        .or_else(|| among(&MODIFIERS, "Left"))
        .or_else(function)
        .or_else(|| name.parse().ok().map(key_typing))
}

fn key_typing(character: char) -> Key {
    let digit = SHIFTED_DIGITS.find(character).and_then(|digit| char::from_digit(digit as u32, 10));
    let (code, key_code) = match digit.unwrap_or(character.to_ascii_uppercase()) {
        letter @ 'A'..='Z' => (format!("Key{letter}"), letter.into()),
        digit @ '0'..='9' => (format!("Digit{digit}"), digit.into()),
        other => PUNCTUATION
            .iter()
            .find(|(characters, ..)| characters.contains(other))
            .map_or((String::new(), 0), |(_, code, key_code)| ((*code).into(), *key_code)),
    };
    Key { key: character.into(), code, key_code }
}

fn is_modifier(key: &Key) -> bool {
    MODIFIERS.iter().any(|(name, _)| *name == key.key)
}

impl Chord {
    /// Reads "Enter", "a" or "Control+Shift+Z".
    pub fn parse(keys: &str) -> Result<Self> {
        // The last character is never a separator, so that "Control++" works.
        let last = keys.char_indices().last().map_or(0, |(index, _)| index);
        let split = keys.get(..last).and_then(|start| start.rfind('+')).map_or(0, |plus| plus + 1);
        let (held, name) = keys.split_at_checked(split).ok_or_else(unknown)?;
        let modifiers = held.split_terminator('+').map(|name| key_named(name).filter(is_modifier));
        let modifiers = modifiers.collect::<Option<_>>().ok_or_else(unknown)?;
        let mut chord = Self { modifiers, key: key_named(name).ok_or_else(unknown)? };
        if chord.key.code.starts_with("Key") && chord.holds("Shift") {
            chord.key.key.make_ascii_uppercase();
        } else if chord.key.code.starts_with("Key") && !chord.modifiers.is_empty() {
            chord.key.key.make_ascii_lowercase();
        }
        Ok(chord)
    }

    pub fn holds(&self, modifier: &str) -> bool {
        self.modifiers.iter().any(|held| held.key == modifier)
    }

    pub fn is_shortcut(&self) -> bool {
        self.modifiers.iter().any(|held| held.key != "Shift")
    }

    /// The character that it types.
    pub fn character(&self) -> Option<char> {
        self.key.key.parse().ok().filter(|_| !self.is_shortcut())
    }
}

/// What was given is not repeated, since it may be a password.
fn unknown() -> Error {
    Code::BadArguments.error(format!(
        "That is not a key. Give one character, Space, F1 to F12, or one of {}; modifiers go first, as in \
         Control+Shift+Z. To type text, use fill.",
        NAMED.map(|(name, _)| name).join(", ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chord_has_the_codes_of_a_us_keyboard() {
        for (keys, held, key, code, key_code) in [
            ("enter", 0, "Enter", "Enter", 13),
            ("Space", 0, " ", "Space", 32),
            ("Ctrl+A", 1, "a", "KeyA", 65),
            ("Control+Shift+z", 2, "Z", "KeyZ", 90),
            ("Control++", 1, "+", "Equal", 187),
            ("+", 0, "+", "Equal", 187),
            ("%", 0, "%", "Digit5", 53),
            ("F2", 0, "F2", "F2", 113),
            ("仓", 0, "仓", "", 0),
        ] {
            let chord = Chord::parse(keys).unwrap();
            assert_eq!(chord.modifiers.len(), held, "{keys}");
            assert_eq!(chord.key, Key { key: key.into(), code: code.into(), key_code });
        }
    }

    #[test]
    fn text_is_not_a_key() {
        for keys in ["", "hello", "a+b", "Control+", "F13"] {
            assert_eq!(Chord::parse(keys).unwrap_err().code, Code::BadArguments, "{keys}");
        }
    }

    #[test]
    fn damaged_chords_are_read_or_refused() {
        vtable_mangle::texts(&["Control+Shift+ArrowLeft", "Meta++", "F12", "ß"], 5000, |keys| {
            Chord::parse(keys).map(|chord| chord.character()).is_ok()
        });
    }
}
