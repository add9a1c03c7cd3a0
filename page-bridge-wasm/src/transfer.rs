//! The content of a call's files, on its way from the hub or to it. The hub keeps the paths.

use std::cell::RefCell;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use vtable_tools::document::Imported;
use vtable_tools::files::{InputTable, OutputPart, OutputSummary, RawFile, Scalar, Series};
use vtable_tools::limits::{
    FILE_PART_BYTES, MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, MAX_FILE_ROWS, MAX_FRAME_BYTES,
};
use vtable_tools::wire::{InputPart, PageCall};
use vtable_tools::{Code, Error, Result};

use crate::reply::{Json, Reply, first};
use crate::turn::{Turn, pulse};
use crate::value::Value;

/// Leaves room for the message around a part.
const MAX_PART_BYTES: usize = MAX_FRAME_BYTES - 1024;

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

    pub fn take(&mut self, call: &mut PageCall) -> Transfer {
        let parts = self.0.drain(..).filter(|part| part.id == call.id).collect();
        let (tables, raw_files) = (std::mem::take(&mut call.files), std::mem::take(&mut call.raw_files));
        Transfer { tables, raw_files, parts, output: RefCell::default() }
    }
}

/// What a call through the hub brings of files, and takes back.
pub struct Transfer {
    pub tables: Vec<InputTable>,
    raw_files: Vec<RawFile>,
    parts: Vec<InputPart>,
    /// Sent just before the reply. Sent sooner, it would hold up the page's signs of life.
    pub output: RefCell<Vec<Box<RawValue>>>,
}

/// A file to hand to the app.
pub struct File {
    pub name: String,
    pub media_type: String,
    pub bytes: Vec<u8>,
}

/// The files of a call that needs at least one.
pub fn files_of(turn: &Turn) -> Result<Vec<File>> {
    match turn.transfer.as_ref().filter(|transfer| !transfer.raw_files.is_empty()) {
        Some(transfer) => transfer.raw_files.iter().map(|file| transfer.assemble(file)).collect(),
        None => Err(Code::BadArguments.error("Pass `files`: one or more paths in the hub's files folder.")),
    }
}

impl Transfer {
    /// Of the files that it hands to the app.
    pub fn file_names(&self) -> impl Iterator<Item = String> {
        self.raw_files.iter().map(|file| file.name.clone())
    }

    fn assemble(&self, RawFile { name, media_type, size, content }: &RawFile) -> Result<File> {
        let mut bytes = Vec::new();
        for part in self.parts.iter().filter(|part| part.series == *content) {
            let base64: &str = serde_json::from_str(part.values.get()).map_err(garbled)?;
            BASE64_STANDARD.decode_vec(base64, &mut bytes).map_err(garbled)?;
            pulse();
        }
        let file = File { name: name.clone(), media_type: media_type.clone(), bytes };
        if file.bytes.len() == *size { Ok(file) } else { Err(garbled("bytes are missing")) }
    }

    /// Parses a series, which must have `rows` values.
    pub fn values(&self, series: Series, rows: usize) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for part in self.parts.iter().filter(|part| part.series == series) {
            let scalars: Vec<Scalar> = serde_json::from_str(part.values.get()).map_err(garbled)?;
            values.extend(scalars.into_iter().map(|scalar| match scalar {
                Scalar::Null => Value::Null,
                Scalar::Bool(flag) => Value::Bool(flag),
                Scalar::Number(number) => Value::Number(number),
                Scalar::Text(text) => Value::Text(text),
            }));
            pulse();
        }
        if values.len() == rows { Ok(values) } else { Err(garbled("values are missing")) }
    }
}

/// Gathers a table into parts that each fit a message.
#[derive(Default)]
pub struct Output {
    parts: Vec<Box<RawValue>>,
    /// The rows of the next part, as a JSON list that is still open.
    open: Vec<u8>,
    rows: usize,
    bytes: usize,
}

impl Output {
    pub fn push(&mut self, row: &[Value]) -> Result<()> {
        self.rows += 1;
        if self.rows > MAX_FILE_ROWS {
            return Err(too_large(&format!("has more than {MAX_FILE_ROWS} rows")));
        }
        self.open.push(if self.open.is_empty() { b'[' } else { b',' });
        serde_json::to_writer(&mut self.open, row).map_err(garbled)?;
        if self.open.len() >= FILE_PART_BYTES { self.close_part() } else { Ok(()) }
    }

    /// Hands the table to `transfer`, and returns its number of rows.
    pub fn finish(mut self, columns: Vec<String>, transfer: &Transfer) -> Result<usize> {
        if !self.open.is_empty() {
            self.close_part()?;
        }
        let header = self.checked(&OutputPart::<()>::Columns(columns))?;
        self.parts.insert(0, header);
        transfer.output.replace(self.parts);
        Ok(self.rows)
    }

    fn close_part(&mut self) -> Result<()> {
        let mut rows = std::mem::take(&mut self.open);
        rows.push(b']');
        let part =
            self.checked(&OutputPart::Rows(serde_json::from_slice::<&RawValue>(&rows).map_err(garbled)?))?;
        self.parts.push(part);
        pulse();
        Ok(())
    }

    fn checked(&mut self, part: &impl Serialize) -> Result<Box<RawValue>> {
        let part = to_raw_value(part).map_err(garbled)?;
        self.bytes += part.get().len();
        if part.get().len() > MAX_PART_BYTES {
            Err(too_large(&format!(
                "has a row of about {} MiB or more (row {})",
                MAX_FRAME_BYTES >> 20,
                self.rows
            )))
        } else if self.bytes > MAX_FILE_BYTES {
            Err(too_large(&format!("is over {} MiB", MAX_FILE_BYTES >> 20)))
        } else {
            Ok(part)
        }
    }
}

/// Hands a document or a workbook to the hub, which makes the file.
pub fn save(content: &impl Serialize, warnings: &[String], turn: &Turn, reply: &Reply) -> Result<Json> {
    let json = &*serde_json::to_string(content).map_err(garbled)?;
    let transfer = turn.transfer.as_ref().ok_or_else(needs_hub)?;
    if json.len() > MAX_DOCUMENT_BYTES {
        let most = MAX_DOCUMENT_BYTES >> 20;
        return Err(
            Code::TooLarge.error(format!("The content is over {most} MiB as JSON, so nothing was saved."))
        );
    }
    let (mut parts, mut rest) = (Vec::new(), json);
    while !rest.is_empty() {
        let cut = (FILE_PART_BYTES..rest.len()).find_map(|at| rest.split_at_checked(at));
        let (part, after) = cut.unwrap_or((rest, ""));
        parts.push(to_raw_value(part).map_err(garbled)?);
        rest = after;
    }
    transfer.output.replace(parts);
    reply.sample(warnings.len(), |count| OutputSummary { rows: 0, warnings: first(warnings, count).to_vec() })
}

/// The document of a call that names one, and the name of its file.
pub fn document_of(turn: &Turn) -> Result<(String, Imported)> {
    let file = files_of(turn)?.pop().ok_or_else(needs_hub)?;
    Ok((file.name, serde_json::from_slice(&file.bytes).map_err(garbled)?))
}

pub fn needs_hub() -> Error {
    Code::Unsupported.error(
        "Only the hub reads and writes files, so bridge.call can't name any. Make this call through the hub.",
    )
}

fn too_large(fault: &str) -> Error {
    Code::TooLarge.error(format!("The export {fault}, so nothing was saved. Narrow it with `sql`."))
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    Code::PageError
        .error(format!("A file's content was damaged between the hub and the page: {cause}. Try again."))
}
