//! A block's text, letter by letter, and finding a text in it.

use std::ops::Range;

use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use vtable_tools::{Code, Int, Result, clip};

use super::adapter::Part;

/// Stands for an inline node, which no text matches.
const OBJECT: char = '\u{FFFC}';
const CONTEXT_CHARS: usize = 40;

#[derive(Clone, Copy)]
pub struct Letter<'a> {
    pub char: char,
    pub pos: usize,
    /// The text node that has it, or the node that it stands for.
    pub part: &'a Part,
}

impl Letter<'_> {
    pub fn end(&self) -> usize {
        if self.part.is_text() { self.pos + self.char.len_utf16() } else { self.part.outer.end }
    }
}

pub fn letters_of(part: &Part) -> impl Iterator<Item = Letter<'_>> {
    let stand_in = if part.kind.name == "hardBreak" { '\n' } else { OBJECT };
    let mut next = part.outer.start;
    part.text.chars().chain((!part.is_text()).then_some(stand_in)).map(move |char| {
        let letter = Letter { char, pos: next, part };
        next = letter.end();
        letter
    })
}

/// A node that holds text.
pub struct Line<'a> {
    pub block: &'a Part,
    pub letters: Vec<Letter<'a>>,
}

impl<'a> Line<'a> {
    pub fn all_in(part: &'a Part) -> impl Iterator<Item = Self> {
        let line =
            |block: &'a Part| Self { block, letters: block.children.iter().flat_map(letters_of).collect() };
        part.all().filter(|part| part.kind.holds_text).map(line)
    }

    pub fn slice(&self, range: &Range<usize>) -> &[Letter<'a>] {
        self.letters.get(range.start..range.end.min(self.letters.len())).unwrap_or_default()
    }

    pub fn text(&self, range: &Range<usize>) -> String {
        self.slice(range).iter().map(|letter| letter.char).collect()
    }

    /// The letters with some of those around them.
    pub fn context(&self, range: &Range<usize>) -> String {
        let wider = range.start.saturating_sub(CONTEXT_CHARS)..range.end + CONTEXT_CHARS;
        let dots = |is_cut| if is_cut { "…" } else { "" };
        format!(
            "{}{}{}",
            dots(wider.start > 0),
            clip(&self.text(&wider), 300),
            dots(wider.end < self.letters.len())
        )
    }

    /// The letters between two positions.
    pub fn between(&self, range: &Range<usize>) -> Range<usize> {
        let index = |pos| self.letters.partition_point(|letter| letter.pos < pos);
        index(range.start)..index(range.end)
    }

    /// Where `needle` is, but never as a part of one emoji or one accented letter.
    pub fn find(&self, needle: &str, any_case: bool) -> Vec<Range<usize>> {
        // A reader can't tell a no-break space from another.
        let fold = |c: char| match c {
            '\u{A0}' => ' ',
            _ if any_case => c.to_lowercase().next().unwrap_or(c),
            _ => c,
        };
        keep_alive();
        let (needle, length): (String, _) = (needle.chars().map(fold).collect(), needle.chars().count());
        let text: String = self.letters.iter().map(|letter| fold(letter.char)).collect();
        if needle.is_empty() || needle.contains(OBJECT) || !text.contains(&needle) {
            return Vec::new();
        }
        let starts: Vec<_> = text.char_indices().map(|(byte, _)| byte).collect();
        let is_boundary = boundaries(&text);
        let ranges = text.match_indices(&needle).filter_map(|(byte, _)| starts.binary_search(&byte).ok());
        ranges
            .map(|start| start..start + length)
            .filter(|range| is_boundary(range.start) && is_boundary(range.end))
            .collect()
    }
}

/// Whether a reader sees a new letter start at a character of `text`, counted from 0.
fn boundaries(text: &str) -> impl Fn(usize) -> bool + use<> {
    let segments =
        Js::global().get("Intl.Segmenter").construct(()).and_then(|all| all.call("segment", (text,)));
    let units: Vec<_> =
        text.chars().scan(0, |sum, c| Some(std::mem::replace(sum, *sum + c.len_utf16()))).collect();
    move |index| {
        let start =
            |unit: usize| segments.as_ref().ok()?.call("containing", (unit,)).ok()?.get("index").index();
        units.get(index).is_none_or(|unit| start(*unit).is_none_or(|start| start == *unit))
    }
}

/// All of a node's text, with a line for each block.
pub fn plain(part: &Part) -> String {
    let lines: Vec<_> = Line::all_in(part).map(|line| line.text(&(0..usize::MAX))).collect();
    lines.join("\n")
}

/// Which matches of a text a call means.
pub struct Choice<'a> {
    pub node_id: &'a str,
    pub find: &'a str,
    pub occurrence: Option<Int<1>>,
    pub all: bool,
}

impl Choice<'_> {
    pub fn among<'l, 'a>(&self, lines: &'l [Line<'a>]) -> Result<Vec<(&'l Line<'a>, Range<usize>)>> {
        if self.find.is_empty() || (self.all && self.occurrence.is_some()) {
            return Err(
                Code::BadArguments.error("`find` needs some text, and `occurrence` does not go with `all`.")
            );
        }
        let of_line =
            |line: &'l Line<'a>| line.find(self.find, false).into_iter().map(move |range| (line, range));
        let matches: Vec<_> = lines.iter().flat_map(of_line).collect();
        let (node, text, count) = (self.node_id, clip(self.find, 80), matches.len());
        match self.occurrence.map(Int::get) {
            None if count == 1 || (count > 1 && self.all) => Ok(matches),
            None if count > 1 => {
                let places: Vec<_> = (1..)
                    .zip(&matches)
                    .take(5)
                    .map(|(n, (line, at))| format!("{n}: {:?}", line.context(at)))
                    .collect();
                Err(Code::Ambiguous.error(format!(
                    "{node} has {text:?} {count} times. Pass `occurrence` or `all`, or a longer text. {}",
                    places.join(" ")
                )))
            }
            Some(wanted) if wanted <= count => Ok(matches.into_iter().skip(wanted - 1).take(1).collect()),
            _ => {
                let whole: Vec<_> = lines.iter().map(|line| line.text(&(0..usize::MAX))).collect();
                Err(Code::NotFound.error(format!(
                    "{node} has {text:?} {count} time(s), as whole letters of the same case in one block. It reads: {:?}",
                    clip(&whole.join("\n"), 400)
                )))
            }
        }
    }
}

/// The positions of some letters.
pub fn span(letters: &[Letter<'_>]) -> Range<usize> {
    letters.first().map_or(0, |first| first.pos)..letters.last().map_or(0, Letter::end)
}
