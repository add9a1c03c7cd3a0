//! `doc_replace_text`.

use std::ops::Range;

use vtable_tools::catalog::doc::ReplaceText;
use vtable_tools::{Code, Result};

use super::adapter::{Draft, Node};
use super::document::Document;
use super::edit::Plan;
use super::text::{Choice, Letter, Line, span};

/// Words of the old text times words of the new.
const MAX_COMPARISONS: usize = 4_000_000;

pub fn plan(args: &ReplaceText, document: Document) -> Result<Plan> {
    let draft = Draft::new(&document.known.editor)?;
    let lines: Vec<_> = Line::all_in(document.part(&args.node_id)?).collect();
    let choice =
        Choice { node_id: &args.node_id, find: &args.find, occurrence: args.occurrence, all: args.all };
    let new: Vec<_> = args.replace.replace("\r\n", "\n").chars().collect();
    let mut matches = choice.among(&lines)?;
    matches.sort_by_cached_key(|(line, range)| span(line.slice(range)).start);
    for (line, range) in matches.iter().rev() {
        let (old, kind) = (line.slice(range), &line.block.kind);
        let nodes = restyled(old, &new)?
            .chunk_by(|one, next| one.1.part.marks == next.1.part.marks)
            .try_fold(Vec::<Node>::new(), |mut nodes, run| {
                let marks = run.first().map(|(_, source)| &source.part.marks[..]).unwrap_or_default();
                nodes.extend(document.schema.lines(
                    &run.iter().map(|(c, _)| c).collect::<String>(),
                    marks,
                    kind,
                )?);
                Ok(nodes)
            })?;
        draft.replace(&span(old), &nodes).map_err(|error| kind.refusal(&error))?;
    }
    drop(lines);
    Ok(Plan::new(document, draft))
}

/// Each new letter with the old one whose marks it takes.
fn restyled<'a>(old: &[Letter<'a>], new: &[char]) -> Result<Vec<(char, Letter<'a>)>> {
    let is_uniform = old.array_windows().all(|[one, next]| one.part.marks == next.part.marks);
    let chars: Vec<_> = old.iter().map(|letter| letter.char).collect();
    let sources = if is_uniform { Some(vec![0; new.len()]) } else { sources(&chars, new) };
    let sources = sources.ok_or_else(|| {
        Code::TooLarge
            .error("The text is too long to keep its mixed formatting. Replace it in shorter pieces.")
    })?;
    Ok(new.iter().zip(sources).filter_map(|(c, source)| Some((*c, *old.get(source)?))).collect())
}

/// Scripts without spaces have a word in each letter.
fn words(text: &[char]) -> Vec<Range<usize>> {
    let joins = |c: &char| c.is_alphanumeric() && *c < '\u{2E80}';
    let lengths = text.chunk_by(|one, next| joins(one) && joins(next)).map(<[_]>::len);
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end)).collect()
}

/// Unchanged words keep their formatting. A new word gets that of the word that it replaces.
fn sources(old: &[char], new: &[char]) -> Option<Vec<usize>> {
    let (olds, news) = (words(old), words(new));
    let width = news.len() + 1;
    let mut table = vec![0_u32; (olds.len() + 1).checked_mul(width).filter(|size| *size <= MAX_COMPARISONS)?];
    let best = |table: &[u32], i: usize, j: usize| table.get(i * width + j).copied().unwrap_or(0);
    // What pairing two words is worth: much if they are the same, and a little so that substitutes line up.
    let worth = |i: usize, j: usize| match (old.get(olds.get(i)?.clone())?, new.get(news.get(j)?.clone())?) {
        ([' '], [' ']) => Some(2),
        (one, other) => Some(if one == other { 8 } else { 1 }),
    };
    for (i, j) in (0..olds.len()).rev().flat_map(|i| (0..news.len()).rev().map(move |j| (i, j))) {
        let paired = worth(i, j)? + best(&table, i + 1, j + 1);
        *table.get_mut(i * width + j)? = paired.max(best(&table, i + 1, j)).max(best(&table, i, j + 1));
    }
    let (mut sources, mut i, mut j) = (Vec::with_capacity(new.len()), 0, 0);
    while let Some(word) = news.get(j) {
        let here = best(&table, i, j);
        match olds.get(i) {
            Some(own) if here == worth(i, j)? + best(&table, i + 1, j + 1) => {
                sources.extend((0..word.len()).map(|letter| (own.start + letter).min(own.end - 1)));
                (i, j) = (i + 1, j + 1);
            }
            Some(_) if here == best(&table, i + 1, j) => i += 1,
            _ => {
                sources.resize(word.end, sources.last().copied().unwrap_or(0));
                j += 1;
            }
        }
    }
    Some(sources)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Upper case stands for a mark.
    fn carried(old: &str, new: &str) -> String {
        let (marked, new): (Vec<_>, Vec<_>) = (old.chars().collect(), new.chars().collect());
        let sources = sources(&old.to_lowercase().chars().collect::<Vec<_>>(), &new).unwrap();
        let styled = |(c, source): (&char, usize)| {
            if marked[source].is_uppercase() { c.to_ascii_uppercase() } else { *c }
        };
        new.iter().zip(sources).map(styled).collect()
    }

    #[test]
    fn words_keep_their_marks_and_substitutes_take_those_of_their_place() {
        assert_eq!(carried("the ORDER LINES of five", "the order rows of six"), "the ORDER ROWS of six");
        assert_eq!(carried("the ORDER of five", "all the order"), "all the ORDER");
        assert_eq!(carried("see HANDBOOK now", "read the handbook"), "read the HANDBOOK");
        assert_eq!(carried("aB", ""), "");
    }
}
