//! Seeded damage to well-formed input, for property tests. `MANGLE_TIMES=100` makes each a hundred times as long.
//!
//! A test's `check` must not panic, and returns whether its input was accepted. Both answers must come up, so that
//! damage which never gets past a parser's first line does not pass for a test.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use fastrand::Rng;
use serde_json::{Value, json};

/// Syntax of the formats at hand, and characters that change length with their case or their encoding.
const SCRAPS: &str = "\" ' ` \\ / . .. , ; : ! # $ % %2e & &# &amp; &#x0; ( ) [ ] { } < > </ <!-- --> <![CDATA[ = + - * /* _ \
                      @ ? e E T Z \0 \t \r \n \u{a0} \u{feff} \u{301} é ß İ ẞ 仓 ＝ ٣ 😀";
/// The edges of integer types, of sheets and of calendars.
const NUMBERS: &str = "0 -1 1 9 13 32 60 64 256 9999 16384 65536 1048576 2147483648 4294967295 4294967296 \
                       9223372036854775807 -9223372036854775808 18446744073709551615 1e308 -0.5 1e-320";

fn one_of(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap_or_default()
}

/// Runs `check` on `cases` inputs, and fails with the first that makes it panic.
#[track_caller]
pub fn run<T: Debug>(cases: u64, mut make: impl FnMut(&mut Rng) -> T, mut check: impl FnMut(&T) -> bool) {
    let times = std::env::var("MANGLE_TIMES").ok().and_then(|times| times.parse().ok()).unwrap_or(1);
    let mut answers = [0, 0];
    for seed in 0..cases * times {
        let input = make(&mut Rng::with_seed(seed));
        match catch_unwind(AssertUnwindSafe(|| check(&input))) {
            Ok(is_accepted) => answers[usize::from(is_accepted)] += 1,
            Err(_) => panic!("seed {seed} fails, with {input:?}"),
        }
    }
    assert!(!answers.contains(&0), "{} refused and {} accepted", answers[0], answers[1]);
}

/// [`run`] on damaged copies of these texts.
#[track_caller]
pub fn texts(samples: &[&str], cases: u64, mut check: impl FnMut(&str) -> bool) {
    let make = |rng: &mut Rng| {
        let sample = samples[rng.usize(..samples.len())];
        text(rng, sample)
    };
    run(cases, make, |text| check(text));
}

/// [`run`] on damaged copies of these values.
#[track_caller]
pub fn values(samples: &[Value], cases: u64, check: impl FnMut(&Value) -> bool) {
    let make = |rng: &mut Rng| {
        let sample = &samples[rng.usize(..samples.len())];
        value(rng, sample)
    };
    run(cases, make, check);
}

/// Cuts, repeats and replaces a few stretches.
pub fn text(rng: &mut Rng, sample: &str) -> String {
    let mut chars: Vec<char> = sample.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=chars.len());
        let end = chars.len().min(start + rng.usize(..12));
        let (stretch, new): (_, Vec<_>) = match rng.u8(..9) {
            0 => (start..chars.len(), Vec::new()),
            1 => (start..end, Vec::new()),
            2 => (start..end, chars[start..end].repeat(rng.usize(2..200))),
            3 => {
                let to = rng.usize(..=chars.len());
                (to..to, chars[start..end].to_vec())
            }
            4 | 5 => {
                let first = (start..chars.len()).find(|&at| chars[at].is_ascii_digit()).unwrap_or(start);
                let digits = chars[first..].iter().take_while(|own| own.is_ascii_digit()).count();
                (first..first + digits, one_of(rng, NUMBERS).chars().collect())
            }
            6 => (start..end.min(start + 1), one_of(rng, SCRAPS).chars().collect()),
            _ => (start..start, one_of(rng, SCRAPS).chars().collect()),
        };
        chars.splice(stretch, new);
    }
    chars.into_iter().collect()
}

/// Overwrites a few bytes, and now and then cuts the end off.
pub fn bytes(rng: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..rng.usize(1..4) {
        bytes[rng.usize(..sample.len())] = [0, 0x7F, 0xFF, rng.u8(..)][rng.usize(..4)];
    }
    if rng.u8(..8) == 0 {
        bytes.truncate(rng.usize(..sample.len()));
    }
    bytes
}

/// Damages one value of an attribute or one text, or drops or repeats a tag, which mostly leaves the XML well-formed.
pub fn xml(rng: &mut Rng, sample: &str) -> String {
    let mut pieces: Vec<String> = sample.split_inclusive(['"', '<', '>']).map(Into::into).collect();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(1..pieces.len());
        let (before, piece) = (pieces[at - 1].clone(), pieces[at].clone());
        let is_value = before.ends_with("=\"") || before.ends_with('>') && piece.len() > 1;
        let (inside, end) = piece.split_at(piece.floor_char_boundary(piece.len().saturating_sub(1)));
        pieces[at] = match rng.u8(..8) {
            0..5 if is_value && inside.contains(|own: char| own.is_ascii_digit()) => {
                format!("{}{end}", one_of(rng, NUMBERS))
            }
            _ if is_value => format!("{}{end}", text(rng, inside)),
            0 => text(rng, &piece),
            1..4 if end == ">" && piece.ends_with("/>") && before.ends_with('<') => {
                format!("{piece}<").repeat(70) + &piece
            }
            _ => piece,
        };
    }
    pieces.concat()
}

/// Changes, drops or repeats a few of its parts.
pub fn value(rng: &mut Rng, sample: &Value) -> Value {
    let mut value = sample.clone();
    for _ in 0..rng.usize(1..3) {
        damage(rng, &mut value);
    }
    value
}

fn damage(rng: &mut Rng, value: &mut Value) {
    match (value, rng.u8(..16)) {
        (value, 0) => *value = any(rng),
        (Value::Array(items), choice) if !items.is_empty() => {
            let at = rng.usize(..items.len());
            match choice {
                1 => drop(items.remove(at)),
                2 => items.extend(vec![items[at].clone(); rng.usize(1..70)]),
                _ => damage(rng, &mut items[at]),
            }
        }
        (Value::Object(entries), choice) if !entries.is_empty() => {
            let key = rng.choice(entries.keys().cloned().collect::<Vec<_>>()).unwrap_or_default();
            match choice {
                1 => drop(entries.remove(&key)),
                2 => drop(entries.insert(text(rng, &key), any(rng))),
                _ => damage(rng, &mut entries[&key]),
            }
        }
        (Value::String(own), 4..) => *own = text(rng, own),
        (value @ Value::Number(_), 4..) => *value = number(rng),
        (value, _) => *value = any(rng),
    }
}

fn number(rng: &mut Rng) -> Value {
    one_of(rng, NUMBERS).parse().unwrap_or_default()
}

/// A value of any type.
pub fn any(rng: &mut Rng) -> Value {
    match rng.u8(..10) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 | 3 => number(rng),
        4 => one_of(rng, SCRAPS).repeat(rng.usize(..3)).into(),
        // Some clients send any argument as JSON text.
        5 => any(rng).to_string().into(),
        6 => json!({ one_of(rng, SCRAPS): any(rng) }),
        7 => (0..rng.usize(..200)).fold(json!([]), |inner, _| json!([inner])),
        _ => (0..rng.usize(..3)).map(|_| any(rng)).collect(),
    }
}
