//! What a call sends the hub to save, in parts that each fit a message.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use vtable_tools::files::{OutputFormats, OutputPart, OutputSummary};
use vtable_tools::limits::{
    FILE_PART_BYTES, MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, MAX_FILE_ROWS, MAX_FRAME_BYTES,
};
use vtable_tools::{Code, Error, Result};

use super::{Transfer, garbled};
use crate::reply::{Json, Reply, first};
use crate::value::Value;

/// Leaves room for the message around a part.
const MAX_PART_BYTES: usize = MAX_FRAME_BYTES - 1024;

/// Gathers the rows of a table.
pub struct Output<'a> {
    transfer: &'a Transfer,
    parts: Vec<Box<RawValue>>,
    /// The rows of the next part, as a JSON list that is still open.
    open: Vec<u8>,
    rows: usize,
    bytes: usize,
}

impl<'a> Output<'a> {
    pub fn new(transfer: &'a Transfer) -> Self {
        Self { transfer, parts: Vec::new(), open: Vec::new(), rows: 0, bytes: 0 }
    }

    pub fn push(&mut self, row: &[Value]) -> Result<()> {
        self.rows += 1;
        if self.rows > MAX_FILE_ROWS {
            return Err(too_large(&format!("has more than {MAX_FILE_ROWS} rows")));
        }
        self.open.push(if self.open.is_empty() { b'[' } else { b',' });
        serde_json::to_writer(&mut self.open, row).map_err(garbled)?;
        if self.open.len() >= FILE_PART_BYTES { self.close_part() } else { Ok(()) }
    }

    /// Hands the table to the transfer, and returns its number of rows.
    pub fn finish(mut self, columns: Vec<String>, formats: OutputFormats) -> Result<usize> {
        if !self.open.is_empty() {
            self.close_part()?;
        }
        if !formats.columns.is_empty() {
            let formats = self.checked(&OutputPart::<()>::Formats(formats))?;
            self.parts.insert(0, formats);
        }
        let header = self.checked(&OutputPart::<()>::Columns(columns))?;
        self.parts.insert(0, header);
        self.transfer.output.replace(self.parts);
        Ok(self.rows)
    }

    fn close_part(&mut self) -> Result<()> {
        let mut rows = std::mem::take(&mut self.open);
        rows.push(b']');
        let part =
            self.checked(&OutputPart::Rows(serde_json::from_slice::<&RawValue>(&rows).map_err(garbled)?))?;
        self.parts.push(part);
        (self.transfer.clock)();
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

impl Transfer {
    /// Hands a document or a workbook to the hub, which makes the file.
    pub fn save(&self, content: &impl Serialize, warnings: &[String], reply: &Reply) -> Result<Json> {
        let json = &*serde_json::to_string(content).map_err(garbled)?;
        if json.len() > MAX_DOCUMENT_BYTES {
            let most = MAX_DOCUMENT_BYTES >> 20;
            return Err(Code::TooLarge
                .error(format!("The content is over {most} MiB as JSON, so nothing was saved.")));
        }
        let (mut parts, mut rest) = (Vec::new(), json);
        while !rest.is_empty() {
            let cut = (FILE_PART_BYTES..rest.len()).find_map(|at| rest.split_at_checked(at));
            let (part, after) = cut.unwrap_or((rest, ""));
            parts.push(to_raw_value(part).map_err(garbled)?);
            rest = after;
        }
        self.output.replace(parts);
        reply.sample(warnings.len(), |count| OutputSummary {
            rows: 0,
            warnings: first(warnings, count).to_vec(),
        })
    }
}

fn too_large(fault: &str) -> Error {
    Code::TooLarge.error(format!("The export {fault}, so nothing was saved. Narrow it with `sql`."))
}
