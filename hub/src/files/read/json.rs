//! JSON: a list of objects, or of arrays under a header, on its own or as the one list in an object.

use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use vtable_tools::files::MAX_SAFE_INTEGER;
use vtable_tools::{Code, Error, Result};

use super::sheet::{Cell, RawTable, Sheet, Typing, check_size};
use super::{Hints, layout, quote};

/// An object's members in order, unparsed: parsing would round long codes, and let a repeated key win unseen.
struct Members<'a>(Vec<(String, &'a RawValue)>);

pub fn read<'a>(text: &'a str, hints: &Hints) -> Result<RawTable<'a>> {
    let mut sheet = Sheet::new(Typing::Exact);
    let items = items(text, &mut sheet.notes)?;
    check_size(items.len().saturating_sub(1), 1)?;
    let has_header = items.first().is_some_and(|item| item.get().starts_with('['));
    let mut keys = HashMap::new();
    let (mut line, mut start) = (1, 0);
    for item in items {
        let offset = item.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[start..offset].matches('\n').count();
        start = offset;
        let unlike = |_| {
            let (value, kind) = (quote(item.get()), if has_header { "an array" } else { "an object" });
            Code::BadFile.error(format!("has {value} on line {line}, where each row must be {kind}."))
        };
        let values: Vec<(usize, &RawValue)> = if has_header {
            serde_json::from_str::<Vec<_>>(item.get()).map_err(unlike)?.into_iter().enumerate().collect()
        } else {
            let Members(members) = serde_json::from_str(item.get()).map_err(unlike)?;
            let column = |(key, value)| {
                let next = keys.len();
                (*keys.entry(key).or_insert(next), value)
            };
            members.into_iter().map(column).collect()
        };
        check_size(1, keys.len())?;
        sheet.start_row(line, None)?;
        for (column, value) in values {
            if let Some(cell) = cell(value.get()).map_err(malformed)?
                && !sheet.put(sheet.rows.len() - 1, column, cell)?
            {
                return Err(
                    Code::BadFile.error(format!("has a key twice in the object on line {line}. Remove one."))
                );
            }
        }
    }
    if has_header {
        layout::under_first_row(sheet, hints)
    } else if hints.header.is_some() {
        Err(Code::BadArguments.error("names its columns by its keys. Leave it out of `header`."))
    } else {
        layout::under(keys.into_iter().map(|(key, column)| (column, key)).collect(), sheet)
    }
}

fn items<'a>(text: &'a str, notes: &mut Vec<String>) -> Result<Vec<&'a RawValue>> {
    if !text.trim_start().starts_with('{') {
        return serde_json::from_str(text).map_err(malformed);
    }
    let Members(members) = serde_json::from_str(text).map_err(malformed)?;
    let lists: Vec<_> = members.iter().filter(|(_, value)| value.get().starts_with('[')).collect();
    let [(key, list)] = lists[..] else {
        let count = lists.len();
        return Err(Code::BadFile
            .error(format!("is an object that holds {count} lists. Save the rows as one list of objects.")));
    };
    if members.len() > 1 {
        notes.push(format!("is the list {}. The other keys around it were passed over.", quote(key)));
    }
    serde_json::from_str(list.get()).map_err(malformed)
}

fn cell(json: &str) -> serde_json::Result<Option<Cell<'_>>> {
    Ok(Some(match json.as_bytes().first() {
        None | Some(b'n') => return Ok(None),
        Some(b't' | b'f') => Cell::Bool(json == "true"),
        Some(b'"') => Cell::Text(serde_json::from_str::<String>(json)?.into()),
        Some(b'[' | b'{') => Cell::Text(serde_json::from_str::<serde_json::Value>(json)?.to_string().into()),
        Some(_) => match serde_json::from_str::<f64>(json)? {
            rounded if rounded.abs() > MAX_SAFE_INTEGER && !json.contains(['.', 'e', 'E']) => {
                Cell::Text(json.into())
            }
            number => Cell::Number(number),
        },
    }))
}

fn malformed(error: serde_json::Error) -> Error {
    Code::BadFile.error(format!("is not one JSON list of rows: {error}."))
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
