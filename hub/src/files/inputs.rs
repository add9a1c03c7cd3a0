//! The files of one call, cut into the parts in which they go to the page.

use std::collections::VecDeque;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::value::{RawValue, to_raw_value};
use vtable_tools::files::{InputColumn, InputTable, RawFile, Scalar, Series};
use vtable_tools::limits::{FILE_PART_BYTES, MAX_FILE_BYTES};
use vtable_tools::{Code, Result};

use super::read::Table;
use crate::limits::MAX_PARTS_AT_ONCE;

/// About what a value that is not text takes as JSON.
const SMALL_VALUE_BYTES: usize = 8;

#[derive(Default)]
pub struct Inputs {
    pub tables: Vec<InputTable>,
    pub raw_files: Vec<RawFile>,
    /// Already JSON, so that sending one costs the async thread no more than a copy.
    pub parts: VecDeque<(Series, Box<RawValue>)>,
    series: usize,
    bytes: usize,
}

impl Inputs {
    /// Takes the parts to send before the page must answer again. A round trip for each would make a wide file slow.
    pub fn next_parts(&mut self) -> impl Iterator<Item = (Series, Box<RawValue>)> {
        let mut bytes = 0;
        std::iter::from_fn(move || {
            let part = self.parts.pop_front_if(|_| bytes < FILE_PART_BYTES)?;
            bytes += part.1.get().len();
            Some(part)
        })
        .take(MAX_PARTS_AT_ONCE)
    }

    pub(super) fn add(&mut self, table: Table) -> Result<()> {
        let lines: Vec<_> = table.lines.iter().map(|&line| Scalar::Number(line as f64)).collect();
        let mut input = InputTable {
            rows: lines.len(),
            lines: self.pack(&lines)?,
            columns: Vec::new(),
            notes: table.notes,
        };
        for column in table.columns {
            input.columns.push(InputColumn {
                kind: column.kind().into(),
                declared: column.declared,
                name: column.name,
                values: match column.values {
                    Ok(values) => Ok(self.pack(&values)?),
                    Err(doubt) => Err(doubt),
                },
                written: column.written.map(|written| self.pack(&written)).transpose()?,
                notes: column.notes,
            });
        }
        self.tables.push(input);
        Ok(())
    }

    pub(super) fn add_raw(&mut self, name: &str, bytes: &[u8]) {
        let content = self.next_series();
        let encode = |part| to_raw_value(&BASE64_STANDARD.encode(part)).expect("a string serializes");
        self.parts.extend(bytes.chunks(FILE_PART_BYTES).map(|part| (content, encode(part))));
        let media_type = mime_guess::from_path(name).first_raw().unwrap_or_default().into();
        self.raw_files.push(RawFile { name: name.into(), media_type, size: bytes.len(), content });
    }

    fn next_series(&mut self) -> Series {
        self.series += 1;
        Series(self.series - 1)
    }

    fn pack(&mut self, values: &[Scalar]) -> Result<Series> {
        let series = self.next_series();
        let mut bytes = 0;
        let ends_part = |value: &Scalar| {
            bytes += if let Scalar::Text(text) = value { text.len() + 3 } else { SMALL_VALUE_BYTES };
            let is_full = bytes >= FILE_PART_BYTES;
            if is_full {
                bytes = 0;
            }
            is_full
        };
        for part in values.split_inclusive(ends_part) {
            let part = to_raw_value(part).expect("scalars serialize");
            self.bytes += part.get().len();
            if self.bytes > MAX_FILE_BYTES {
                return Err(Code::TooLarge.error(format!(
                    "The values in these files come to over {} MiB. Use fewer files, rows or columns.",
                    MAX_FILE_BYTES >> 20
                )));
            }
            self.parts.push_back((series, part));
        }
        Ok(series)
    }
}
