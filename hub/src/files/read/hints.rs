//! What a call says of a file, where the readers would have to guess.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use vtable_tools::files::{FileArguments, input_name};
use vtable_tools::notation::TypeName;
use vtable_tools::{Code, Error, Result, clip};

use super::quote;

const MAX_HEADER_LINES: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Header {
    Missing,
    Lines(RangeInclusive<usize>),
}

#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// The file's place among the call's.
    index: usize,
    pub header: Option<Header>,
    /// By the column's name in SQL.
    types: Vec<(String, TypeName)>,
    pub all_rows: bool,
}

impl Hints {
    /// One for each file that the call reads as a table.
    pub fn of(arguments: &FileArguments) -> Result<Vec<Self>> {
        let for_file = |index| Self { index, all_rows: arguments.all_rows, ..Self::default() };
        let mut all: Vec<_> = (0..arguments.inputs.len()).map(for_file).collect();
        for item in &arguments.headers {
            let refused = |why: &str| refused("header", item, why);
            let (hints, lines) = addressed(&mut all, item, '=').map_err(|why| refused(&why))?;
            let header = header(lines).ok_or_else(|| {
                refused(&format!(
                    "it must be a line, as in f1=5; up to {MAX_HEADER_LINES}, as in f1=1-2; or f1=0 for none"
                ))
            })?;
            if hints.header.replace(header).is_some() {
                return Err(refused("that file has a header already; name each file, as in f2=5"));
            }
        }
        for item in &arguments.types {
            let refused = |why: &str| refused("types", item, why);
            let (hints, rest) = addressed(&mut all, item, '.').map_err(|why| refused(&why))?;
            let (column, word) =
                rest.rsplit_once('=').ok_or_else(|| refused("write it as in f1.code=text"))?;
            hints
                .types
                .push((column.trim().into(), word.trim().parse().map_err(|why: String| refused(&why))?));
        }
        Ok(all)
    }

    /// The argument that names these lines as the header.
    pub fn naming_header(&self, lines: &RangeInclusive<usize>) -> String {
        let last = if lines.start() == lines.end() { String::new() } else { format!("-{}", lines.end()) };
        format!("`header: [\"{}={}{last}\"]`", input_name(self.index), lines.start())
    }

    /// The argument that gives a column this type.
    pub fn naming_type(&self, column: &str, kind: TypeName) -> String {
        let item = format!("{}.{column}={}", input_name(self.index), kind.word());
        format!("`types: [{}]`", serde_json::Value::from(item))
    }

    /// The type that was named for each of `columns`.
    pub fn types_of(&self, columns: &[String]) -> Result<Vec<Option<TypeName>>> {
        let mut types = vec![None; columns.len()];
        for (name, kind) in &self.types {
            let place = |name: &str| columns.iter().position(|column| column.eq_ignore_ascii_case(name));
            let unquoted = || Some(name.strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\""));
            let place = place(name).or_else(|| place(&unquoted()?)).ok_or_else(|| {
                let (name, all) = (quote(name), columns.join(", "));
                Code::BadArguments
                    .error(format!("has no column {name} for `types`. It has {}.", clip(&all, 400)))
            })?;
            types[place] = Some(*kind);
        }
        Ok(types)
    }
}

/// The names by which `types` knows the columns: as in SQL, a repeated one has a number.
pub fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let claim = |name: &str| {
        let mut forms =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}_{number}")));
        forms.find(|form| taken.insert(form.to_ascii_lowercase())).unwrap_or_default()
    };
    names.map(claim).collect()
}

/// The file that an item starts with, or else the first, and the rest of the item.
fn addressed<'h, 'i>(
    all: &'h mut [Hints],
    item: &'i str,
    separator: char,
) -> std::result::Result<(&'h mut Hints, &'i str), String> {
    let named = item.split_once(separator).and_then(|(name, rest)| {
        let number = name.trim().strip_prefix(['f', 'F'])?.parse::<usize>().ok()?;
        Some((number.checked_sub(1)?, rest))
    });
    let (index, rest) = named.unwrap_or((0, item));
    Ok((all.get_mut(index).ok_or_else(|| format!("`files` has no {}", input_name(index)))?, rest))
}

fn header(text: &str) -> Option<Header> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse::<u32>().ok()? as usize, last.trim().parse::<u32>().ok()? as usize) {
        (0, 0) => Some(Header::Missing),
        (first @ 1.., last) if last.checked_sub(first)? < MAX_HEADER_LINES => {
            Some(Header::Lines(first..=last))
        }
        _ => None,
    }
}

fn refused(argument: &str, item: &str, why: &str) -> Error {
    Code::BadArguments.error(format!("`{argument}` has {}, but {why}.", quote(item)))
}
