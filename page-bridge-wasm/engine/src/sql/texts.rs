//! A column's strings. Copying them is most of what a column costs, and many statements look at only a few, so they
//! stay where they are until one is asked for.

use std::cell::OnceCell;

/// How many are fetched one by one before the rest are copied together. It covers a query's default `limit`.
const SINGLES: usize = 128;

/// Strings by row that nothing else can change, and that no page code is run to reach.
pub trait Remote {
    fn one(&self, row: usize) -> String;
    fn rows_with(&self, text: &str) -> Vec<usize>;
    fn all(&self) -> Dictionary;
}

/// Strings by row. Rows with the same string may share its code.
#[derive(Default)]
pub struct Dictionary {
    codes: Vec<u32>,
    text: String,
    spans: Vec<(usize, usize)>,
}

/// A string's bytes and a NUL after them.
pub struct Terminated<'a>(&'a [u8]);

impl Terminated<'_> {
    pub fn with_nul(&self) -> &[u8] {
        self.0
    }
}

impl Dictionary {
    /// From what `dictionary` in `js/columns.js` returns: `text` is the strings, each followed by a NUL,
    /// and `lengths` counts their UTF-16 units. With no `codes`, each row has its own string.
    pub fn decode(codes: Vec<u32>, text: String, lengths: &[u32]) -> Self {
        let (mut start, is_ascii) = (0, text.is_ascii());
        let mut spans = Vec::with_capacity(lengths.len());
        for &units in lengths {
            let bytes = if is_ascii {
                units as usize
            } else {
                bytes_of(text.get(start..).unwrap_or_default(), units)
            };
            spans.push((start, start + bytes));
            start += bytes + 1;
        }
        let codes = if codes.is_empty() { (0..spans.len() as u32).collect() } else { codes };
        Self { codes, text, spans }
    }

    #[inline]
    pub fn code(&self, row: usize) -> usize {
        self.codes.get(row).map_or(usize::MAX, |code| *code as usize)
    }

    #[inline]
    fn bytes(&self, code: usize) -> &[u8] {
        let Some(&(start, end)) = self.spans.get(code) else { return &[] };
        self.text.as_bytes().get(start..end).unwrap_or(&[])
    }

    #[inline]
    pub fn terminated(&self, row: usize) -> Option<Terminated<'_>> {
        let &(start, end) = self.spans.get(self.code(row))?;
        self.text.as_bytes().get(start..=end).filter(|bytes| bytes.ends_with(b"\0")).map(Terminated)
    }

    /// In the order of their codes.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|&(start, end)| self.text.get(start..end).unwrap_or_default())
    }
}

/// The length of the first `units` UTF-16 units of `text`.
fn bytes_of(text: &str, units: u32) -> usize {
    let mut left = units as usize;
    let is_past = |c: char| {
        let is_past = left == 0;
        left = left.saturating_sub(c.len_utf16());
        is_past
    };
    text.find(is_past).unwrap_or(text.len())
}

#[derive(Default)]
pub struct Texts {
    remote: Option<Box<dyn Remote>>,
    singles: Vec<OnceCell<(usize, String)>>,
    all: OnceCell<Dictionary>,
}

impl Texts {
    pub fn new(remote: Box<dyn Remote>, rows: usize) -> Self {
        let singles = vec![OnceCell::new(); if rows > SINGLES { SINGLES } else { 0 }];
        Self { remote: Some(remote), singles, all: OnceCell::new() }
    }

    pub fn all(&self) -> &Dictionary {
        self.all.get_or_init(|| self.remote.as_ref().map(|remote| remote.all()).unwrap_or_default())
    }

    pub fn if_copied(&self) -> Option<&Dictionary> {
        self.all.get()
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        match self.all.get() {
            Some(all) => all.bytes(all.code(row)),
            None => self.fetch(row),
        }
    }

    fn fetch(&self, row: usize) -> &[u8] {
        let slot = self.singles.iter().find(|slot| slot.get().is_none_or(|(own, _)| *own == row));
        match slot.zip(self.remote.as_ref()) {
            Some((slot, remote)) => slot.get_or_init(|| (row, remote.one(row))).1.as_bytes(),
            None => self.all().bytes(self.all().code(row)),
        }
    }

    /// The rows that hold `text`, if those can be found without copying any.
    pub fn rows_with(&self, text: &str) -> Option<Vec<usize>> {
        // It may stand for half a surrogate pair over there.
        let is_same_there = !text.contains(char::REPLACEMENT_CHARACTER);
        let remote = self.remote.as_ref().filter(|_| is_same_there && self.all.get().is_none())?;
        Some(remote.rows_with(text))
    }

    pub fn set(&mut self, row: usize, text: &str) {
        self.all();
        let Some(all) = self.all.get_mut() else { return };
        put(&mut all.codes, row, all.spans.len() as u32, u32::MAX);
        all.spans.push((all.text.len(), all.text.len() + text.len()));
        all.text.extend([text, "\0"]);
    }
}

/// Overwrites an item, or grows the list to hold it.
pub fn put<T: Clone>(items: &mut Vec<T>, index: usize, item: T, filler: T) {
    items.resize(items.len().max(index + 1), filler);
    if let Some(slot) = items.get_mut(index) {
        *slot = item;
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use super::*;

    #[test]
    fn strings_are_split_by_utf16_length() {
        let all = Dictionary::decode(vec![1, 0, 2], "仓😀\0a\0b\0c\0".into(), &[3, 3, 1]);
        assert_eq!([0, 1, 2].map(|row| all.bytes(all.code(row))), ["a\0b", "仓😀", "c"].map(str::as_bytes));
        assert_eq!(all.terminated(0).unwrap().with_nul(), b"a\0b\0");
    }

    /// Each row holds its last digit. It counts how often it is copied.
    struct Digits(Rc<Cell<usize>>);

    impl Remote for Digits {
        fn one(&self, row: usize) -> String {
            (row % 10).to_string()
        }

        fn rows_with(&self, text: &str) -> Vec<usize> {
            (0..1000).filter(|row| self.one(*row) == text).collect()
        }

        fn all(&self) -> Dictionary {
            self.0.set(self.0.get() + 1);
            Dictionary::decode(
                (0..1000).map(|row| row % 10).collect(),
                (0..10).map(|digit| format!("{digit}\0")).collect(),
                &[1; 10],
            )
        }
    }

    #[test]
    fn a_few_strings_are_fetched_alone_and_many_are_copied_once() {
        let copies = Rc::new(Cell::new(0));
        let mut texts = Texts::new(Box::new(Digits(copies.clone())), 1000);
        let read = |rows: usize| (0..rows).all(|row| texts.get(row) == (row % 10).to_string().as_bytes());
        assert_eq!((read(SINGLES), read(SINGLES), copies.get()), (true, true, 0));
        assert_eq!(texts.rows_with("7").map(|rows| rows.len()), Some(100));
        assert_eq!((read(1000), copies.get()), (true, 1));
        texts.set(7, "new");
        assert_eq!((texts.get(7), texts.get(17), texts.rows_with("7")), (&b"new"[..], &b"7"[..], None));
    }
}
