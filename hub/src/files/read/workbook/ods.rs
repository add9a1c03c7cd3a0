//! A first look at an .ods: for its merges, which calamine leaves out, and for its size, since a few bytes may repeat
//! a cell a million times.

use std::collections::HashMap;
use std::io::{BufReader, Cursor};

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use vtable_tools::Result;
use vtable_tools::limits::MAX_FILE_BYTES;
use zip::ZipArchive;

use super::unreadable;
use crate::files::read::sheet::too_many;
use crate::limits::MAX_FILE_CELLS;

pub const CONTENT: &str = "content.xml";

/// The merges of each sheet, unless the sheets are too large. What is ill-formed is left for calamine to explain.
pub fn survey(bytes: &[u8]) -> Result<HashMap<String, Vec<Dimensions>>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut reader = Reader::from_reader(BufReader::new(archive.by_name(CONTENT).map_err(unreadable)?));
    (reader.config_mut().expand_empty_elements, reader.config_mut().check_end_names) = (true, false);
    let (mut merges, mut sheet) = (HashMap::<_, Vec<_>>::new(), String::new());
    // The rows and columns that the latest row and cell stand for, and how far the sheet's values reach.
    let (mut rows, mut columns, mut width) = (0..0_u32, 0..0_u32, 0);
    let (mut earlier_cells, mut cells, mut repeated_bytes) = (0, 0_u64, 0_u64);
    let (mut buffer, mut content) = (Vec::new(), Vec::new());
    loop {
        buffer.clear();
        let tag = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) => tag,
            Ok(Event::Eof) | Err(_) => return Ok(merges),
            Ok(_) => continue,
        };
        let count = |name| attribute(&tag, name).map_or(1, |count| count.parse().unwrap_or(u32::MAX).max(1));
        match tag.name().into_inner() {
            "table:table" => {
                sheet = attribute(&tag, "table:name").unwrap_or_default();
                (rows, width, earlier_cells) = (0..0, 0, cells);
            }
            "table:table-row" => {
                (rows, columns) =
                    (rows.end..rows.end.saturating_add(count("table:number-rows-repeated")), 0..0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                columns = columns.end..columns.end.saturating_add(count("table:number-columns-repeated"));
                let (down, across) =
                    (count("table:number-rows-spanned") - 1, count("table:number-columns-spanned") - 1);
                if (down, across) != (0, 0) {
                    let end = (rows.start.saturating_add(down), columns.start.saturating_add(across));
                    merges
                        .entry(sheet.clone())
                        .or_default()
                        .push(Dimensions { start: (rows.start, columns.start), end });
                }
                let has_value = |key: &str| key.contains("value") || key == "table:formula";
                if !tag
                    .attributes()
                    .with_checks(false)
                    .flatten()
                    .any(|attribute| has_value(attribute.key.into_inner()))
                {
                    continue;
                }
                let Ok(span) = reader.read_to_end_into(tag.name(), &mut content) else { return Ok(merges) };
                let copies = (rows.len() as u64 * columns.len() as u64).saturating_sub(1);
                let size = span.end - span.start + tag.len() as u64;
                repeated_bytes = repeated_bytes.saturating_add(copies.saturating_mul(size));
                width = columns.end.max(width);
                cells = (u64::from(rows.end) * u64::from(width)).saturating_add(earlier_cells);
                if cells > MAX_FILE_CELLS as u64 {
                    return Err(too_many(MAX_FILE_CELLS, "cells"));
                } else if repeated_bytes > MAX_FILE_BYTES as u64 {
                    return Err(too_many(MAX_FILE_BYTES >> 20, "MiB of repeated cells"));
                }
            }
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Explicit1_0).ok()?.into())
}
