//! A formula as tokens, for rewriting its references and names while its strings stay as they are.

use super::address::{Axis, Pos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A string, or an error such as `#REF!`.
    Literal,
    /// `Sheet!`, `'My sheet'!` or `Jan:Mar!`.
    Sheets,
    /// A name that `(` follows.
    Function,
    /// A cell, one end of `A:B` or `1:2`, a number or a name.
    Word,
    /// `[…]`, with those inside it.
    Brackets,
    /// Any other character.
    Sign,
}

/// Their texts add up to the formula.
pub fn tokens(formula: &str) -> Vec<(Kind, &str)> {
    let (mut all, mut rest) = (Vec::new(), formula);
    while let Some((kind, length)) = next_token(rest) {
        let (token, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
        all.push((kind, token));
        rest = after;
    }
    all
}

fn next_token(text: &str) -> Option<(Kind, usize)> {
    let follows = |length: usize, sign: char| text.get(length..).is_some_and(|rest| rest.starts_with(sign));
    Some(match (text.chars().next()?, word(text)) {
        ('"', _) => (Kind::Literal, quoted(text, '"')),
        ('\'', _) => match quoted(text, '\'') {
            length if follows(length, '!') => (Kind::Sheets, length + 1),
            length => (Kind::Literal, length),
        },
        ('[', _) => (Kind::Brackets, bracketed(text)),
        ('#', _) => {
            let length = 1 + word(text.get(1..)?).len();
            (Kind::Literal, length + usize::from(follows(length, '!')))
        }
        (sign, "") => (Kind::Sign, sign.len_utf8()),
        (_, name) if follows(name.len(), '(') => (Kind::Function, name.len()),
        (_, name) if follows(name.len(), '!') => (Kind::Sheets, name.len() + 1),
        (_, name) => {
            let last =
                text.get(name.len()..)?.strip_prefix(':').map(|rest| name.len() + 1 + word(rest).len());
            match last.filter(|length| follows(*length, '!') && Pos::parse(name).is_none()) {
                Some(length) => (Kind::Sheets, length + 1),
                None => (Kind::Word, name.len()),
            }
        }
    })
}

fn word(text: &str) -> &str {
    let ends = |c: char| c.is_whitespace() || (c.is_ascii() && !c.is_alphanumeric() && !"_.$\\?".contains(c));
    text.split(ends).next().unwrap_or_default()
}

/// The quote is doubled inside.
fn quoted(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        if c == quote && chars.next_if(|(_, next)| *next == quote).is_none() {
            return at + 1;
        }
    }
    text.len()
}

/// An apostrophe escapes the next character.
fn bracketed(text: &str) -> usize {
    let (mut chars, mut depth) = (text.char_indices(), 0);
    while let Some((at, c)) = chars.next() {
        match c {
            '\'' => _ = chars.next(),
            '[' => depth += 1,
            ']' if depth == 1 => return at + 1,
            ']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

/// `name` as it stands before a reference, with its `!`.
pub fn qualifier(name: &str) -> String {
    // Other names without quotes could be taken for cells, in A1 or R1C1 notation.
    match name.len() > 2 && name.chars().all(|c| c.is_ascii_alphabetic()) {
        true => format!("{name}!"),
        false => format!("'{}'!", name.replace('\'', "''")),
    }
}

/// The formula of cell `from` as it reads when copied to `to`.
pub fn copied(formula: &str, from: Pos, to: Pos) -> String {
    let line = |axis: Axis, text: &str| {
        let index = axis.parse(text)?;
        let moved = (index + axis.of((to.row, to.col))).checked_sub(axis.of((from.row, from.col)));
        Some(if text.starts_with('$') { Some(text.to_owned()) } else { moved.map(|index| axis.label(index)) })
    };
    let all = tokens(formula);
    let moved = |index: usize, text: &str| {
        if let Some((col, row)) = Pos::parse(text).and(Pos::split(text)) {
            return Some(line(Axis::Cols, col)?.zip(line(Axis::Rows, row)?).map(|(col, row)| col + &row));
        }
        let is_end_of_range = |axis: &Axis| {
            let is_end = |at: usize| all.get(at).is_some_and(|(_, text)| axis.parse(text).is_some());
            let starts_at =
                |at: usize| is_end(at) && all.get(at + 1) == Some(&(Kind::Sign, ":")) && is_end(at + 2);
            starts_at(index) || index.checked_sub(2).is_some_and(starts_at)
        };
        line([Axis::Rows, Axis::Cols].into_iter().find(is_end_of_range)?, text)
    };
    let rewritten = |(index, &(kind, text)): (usize, &(Kind, &str))| {
        let moved = moved(index, text).filter(|_| kind == Kind::Word);
        moved.map_or_else(|| text.to_owned(), |moved| moved.unwrap_or_else(|| "#REF!".into()))
    };
    all.iter().enumerate().map(rewritten).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_moves_relative_references_and_nothing_else() {
        let copy = |formula| copied(formula, Pos { row: 1, col: 1 }, Pos { row: 3, col: 2 });
        for (formula, expected) in [
            ("A1+$A1+A$1+$A$1", "B3+$A3+B$1+$A$1"),
            ("SUM(A:B,$C:C,1:$2)*12", "SUM(B:C,$C:D,3:$2)*12"),
            ("'Q1 A1'!A1&\"A1 \"\"B2\"\"\"&仓库Q1!B2", "'Q1 A1'!B3&\"A1 \"\"B2\"\"\"&仓库Q1!C4"),
            ("LOG10(A1)+SUM(Jan:Mar!A1)+Tax+1E5", "LOG10(B3)+SUM(Jan:Mar!B3)+Tax+1E5"),
            ("T[[#This Row],[Q1]]+IFERROR(#REF!,#N/A)", "T[[#This Row],[Q1]]+IFERROR(#REF!,#N/A)"),
        ] {
            assert_eq!(copy(formula), expected);
        }
        assert_eq!(copied("A1", Pos { row: 1, col: 0 }, Pos { row: 0, col: 0 }), "#REF!");
    }

    #[test]
    fn tokens_add_up_to_any_text() {
        vtable_mangle::texts(
            &[r#"SUM('a''b'!$A$1:B2,T[[x']]],C3#,Jan:仓!A:A)&"q""r"&#REF!"#],
            3000,
            |text| {
                assert_eq!(tokens(text).iter().map(|(_, text)| *text).collect::<String>(), text);
                copied(text, Pos { row: 1, col: 1 }, Pos { row: 0, col: 2 }).contains("Jan")
            },
        );
    }
}
