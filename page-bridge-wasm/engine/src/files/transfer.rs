//! What a call brings of files: tables, documents, and files to hand to the app.

use std::cell::RefCell;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::value::RawValue;
use vtable_tools::document::Imported;
use vtable_tools::files::{InputTable, RawFile, Scalar, Series};
use vtable_tools::wire::{InputPart, PageCall};
use vtable_tools::{Code, Result};

use super::{garbled, needs_hub};
use crate::Clock;
use crate::value::Value;

/// The parts that have come ahead of the next call.
#[derive(Default)]
pub struct Inbox(Vec<InputPart>);

impl Inbox {
    pub fn add(&mut self, part: InputPart) {
        // The hub does not say when a call is withdrawn half sent.
        if self.0.last().is_some_and(|last| last.id != part.id) {
            self.0.clear();
        }
        self.0.push(part);
    }

    pub fn take(&mut self, call: &mut PageCall, clock: Clock) -> Transfer {
        let mut parts: Vec<_> = self.0.drain(..).filter(|part| part.id == call.id).collect();
        parts.sort_by_key(|part| part.series.0);
        let (tables, raw_files) = (std::mem::take(&mut call.files), std::mem::take(&mut call.raw_files));
        Transfer { tables, raw_files, parts, output: RefCell::default(), clock }
    }
}

/// What a call through the hub brings of files, and takes back.
pub struct Transfer {
    pub(super) tables: Vec<InputTable>,
    raw_files: Vec<RawFile>,
    /// By their series.
    parts: Vec<InputPart>,
    /// Sent just before the reply. Sent sooner, it would hold up the page's signs of life.
    pub output: RefCell<Vec<Box<RawValue>>>,
    pub(super) clock: Clock,
}

/// A file to hand to the app.
pub struct File {
    pub name: String,
    pub media_type: String,
    pub bytes: Vec<u8>,
}

impl Transfer {
    /// The files of a call that needs at least one.
    pub fn files(transfer: Option<&Self>) -> Result<Vec<File>> {
        match transfer.filter(|transfer| !transfer.raw_files.is_empty()) {
            Some(transfer) => transfer.raw_files.iter().map(|file| transfer.assemble(file)).collect(),
            None => {
                Err(Code::BadArguments.error("Pass `files`: one or more paths in the hub's files folder."))
            }
        }
    }

    /// The document of a call that names one, and the name of its file.
    pub fn document(transfer: Option<&Self>) -> Result<(String, Imported)> {
        let file = Self::files(transfer)?.pop().ok_or_else(needs_hub)?;
        Ok((file.name, serde_json::from_slice(&file.bytes).map_err(garbled)?))
    }

    /// The same for a workbook.
    pub fn workbook(transfer: Option<&Self>) -> Result<(String, vtable_tools::workbook::Imported)> {
        let file = Self::files(transfer)?.pop().ok_or_else(needs_hub)?;
        Ok((file.name, serde_json::from_slice(&file.bytes).map_err(garbled)?))
    }

    /// Of the files that it hands to the app.
    pub fn file_names(&self) -> impl Iterator<Item = String> {
        self.raw_files.iter().map(|file| file.name.clone())
    }

    pub fn has_tables(&self) -> bool {
        !self.tables.is_empty()
    }

    fn parts_of(&self, series: Series) -> impl Iterator<Item = &InputPart> {
        let first = self.parts.partition_point(|part| part.series.0 < series.0);
        self.parts.iter().skip(first).take_while(move |part| part.series == series)
    }

    fn assemble(&self, RawFile { name, media_type, size, content }: &RawFile) -> Result<File> {
        let mut bytes = Vec::new();
        for part in self.parts_of(*content) {
            let base64: &str = serde_json::from_str(part.values.get()).map_err(garbled)?;
            BASE64_STANDARD.decode_vec(base64, &mut bytes).map_err(garbled)?;
            (self.clock)();
        }
        let file = File { name: name.clone(), media_type: media_type.clone(), bytes };
        if file.bytes.len() == *size { Ok(file) } else { Err(garbled("bytes are missing")) }
    }

    /// Parses a series, which must have `rows` values.
    pub(super) fn values(&self, series: Series, rows: usize) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for part in self.parts_of(series) {
            let scalars: Vec<Scalar> = serde_json::from_str(part.values.get()).map_err(garbled)?;
            values.extend(scalars.into_iter().map(|scalar| match scalar {
                Scalar::Null => Value::Null,
                Scalar::Bool(flag) => Value::Bool(flag),
                Scalar::Number(number) => Value::Number(number),
                Scalar::Text(text) => Value::Text(text),
            }));
            (self.clock)();
        }
        if values.len() == rows { Ok(values) } else { Err(garbled("values are missing")) }
    }
}
