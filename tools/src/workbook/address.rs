//! Positions and ranges, from 0, and their A1 notation.

use std::fmt;

use serde::{Serialize, Serializer};

/// The size of an Excel sheet.
pub const MAX_ROWS: usize = 1 << 20;
pub const MAX_COLS: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pos {
    pub row: usize,
    pub col: usize,
}

/// Both corners are inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area {
    pub first: Pos,
    pub last: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Rows,
    Cols,
}

/// Whole rows or whole columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lines {
    pub axis: Axis,
    pub at: usize,
    pub count: usize,
}

pub fn letters(col: usize) -> String {
    let before = if col < 26 { String::new() } else { letters(col / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (col % 26) as u8))
}

impl Axis {
    pub fn parse(self, text: &str) -> Option<usize> {
        let text = text.strip_prefix('$').unwrap_or(text);
        let number = match self {
            Self::Rows => text.parse().ok().filter(|_| !text.starts_with('+')),
            Self::Cols => text.bytes().try_fold(0, |sum, letter| {
                (letter.is_ascii_alphabetic() && sum <= MAX_COLS)
                    .then(|| sum * 26 + usize::from(letter.to_ascii_uppercase() - b'A') + 1)
            }),
        };
        number?.checked_sub(1).filter(|index| *index < self.of((MAX_ROWS, MAX_COLS)))
    }

    pub fn of<T>(self, (rows, cols): (T, T)) -> T {
        if self == Self::Rows { rows } else { cols }
    }

    pub fn label(self, index: usize) -> String {
        self.of(((index + 1).to_string(), letters(index)))
    }
}

impl Pos {
    /// Its letters and its number, each with its `$`.
    pub(super) fn split(text: &str) -> Option<(&str, &str)> {
        text.split_at_checked(text.rfind(|c: char| c.is_ascii_alphabetic())? + 1)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (col, row) = Self::split(text)?;
        Some(Self { row: Axis::Rows.parse(row)?, col: Axis::Cols.parse(col)? })
    }
}

impl Area {
    pub const ALL: Self =
        Self { first: Pos { row: 0, col: 0 }, last: Pos { row: MAX_ROWS - 1, col: MAX_COLS - 1 } };

    /// `B2`, `B2:D9`, `B:D` or `2:9`.
    pub fn parse(text: &str) -> Option<Self> {
        let Some((from, to)) = text.split_once(':') else { return Pos::parse(text).map(Self::from) };
        let lines = |axis: Axis| {
            let (from, to) = (axis.parse(from)?, axis.parse(to)?);
            Some(Lines { axis, at: from.min(to), count: from.abs_diff(to) + 1 }.area())
        };
        let cells = || Self::around([Pos::parse(from)?, Pos::parse(to)?]);
        cells().or_else(|| lines(Axis::Rows)).or_else(|| lines(Axis::Cols))
    }

    pub fn around(positions: impl IntoIterator<Item = Pos>) -> Option<Self> {
        positions.into_iter().map(Self::from).reduce(|Self { first, last }, Self { first: next, .. }| Self {
            first: Pos { row: first.row.min(next.row), col: first.col.min(next.col) },
            last: Pos { row: last.row.max(next.row), col: last.col.max(next.col) },
        })
    }

    pub fn sized(first: Pos, (rows, cols): (usize, usize)) -> Self {
        let last = Pos { row: first.row + rows.saturating_sub(1), col: first.col + cols.saturating_sub(1) };
        Self { first, last }
    }

    pub fn size(self) -> (usize, usize) {
        (self.last.row.abs_diff(self.first.row) + 1, self.last.col.abs_diff(self.first.col) + 1)
    }

    /// First row, first column, last row and last column.
    pub fn corners(self) -> [usize; 4] {
        [self.first.row, self.first.col, self.last.row, self.last.col]
    }

    pub fn positions(self) -> impl Iterator<Item = Pos> + Clone {
        let Self { first, last } = self;
        (first.row..=last.row).flat_map(move |row| (first.col..=last.col).map(move |col| Pos { row, col }))
    }

    pub fn holds(self, pos: Pos) -> bool {
        self.intersects(pos.into())
    }

    pub fn intersects(self, other: Self) -> bool {
        (self.first.row <= other.last.row && other.first.row <= self.last.row)
            && (self.first.col <= other.last.col && other.first.col <= self.last.col)
    }
}

impl Lines {
    pub fn area(self) -> Area {
        let (first, size) = self.axis.of((
            (Pos { row: self.at, col: 0 }, (self.count, MAX_COLS)),
            (Pos { row: 0, col: self.at }, (MAX_ROWS, self.count)),
        ));
        Area::sized(first, size)
    }
}

impl From<[usize; 4]> for Area {
    fn from([top, left, bottom, right]: [usize; 4]) -> Self {
        Self { first: Pos { row: top, col: left }, last: Pos { row: bottom, col: right } }
    }
}

impl From<Pos> for Area {
    fn from(pos: Pos) -> Self {
        Self { first: pos, last: pos }
    }
}

impl fmt::Display for Pos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", letters(self.col), self.row + 1)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = self;
        match self.size() {
            (1, 1) => write!(f, "{first}"),
            (_, MAX_COLS) => write!(f, "{}:{}", first.row + 1, last.row + 1),
            (MAX_ROWS, _) => write!(f, "{}:{}", letters(first.col), letters(last.col)),
            _ => write!(f, "{first}:{last}"),
        }
    }
}

impl Serialize for Pos {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Area {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// `'My sheet'!A1` as its sheet's name and the rest.
pub fn split_sheet(reference: &str) -> (Option<String>, &str) {
    let Some((sheet, rest)) = reference.rsplit_once('!') else { return (None, reference) };
    let quoted = sheet.strip_prefix('\'').and_then(|sheet| sheet.strip_suffix('\''));
    (Some(quoted.map_or_else(|| sheet.into(), |sheet| sheet.replace("''", "'"))), rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_read_as_people_write_them() {
        for (text, plain) in [
            ("b2", "B2"),
            ("$AA$10:c3", "C3:AA10"),
            ("D:B", "B:D"),
            ("2:9", "2:9"),
            ("XFD1048576", "XFD1048576"),
        ] {
            assert_eq!(Area::parse(text).unwrap().to_string(), plain);
        }
        for text in ["", "A", "7", "A0", "A+1", "XFE1", "A1048577", "A1:B", "仓1", "AAAAAAAAAAAAAAAAAAAA1"] {
            assert_eq!(Area::parse(text), None, "{text}");
        }
        assert!((0..MAX_COLS).all(|col| Axis::Cols.parse(&letters(col)) == Some(col)));
        assert_eq!(split_sheet("'It''s!'!A1"), (Some("It's!".into()), "A1"));
    }
}
