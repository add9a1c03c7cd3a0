//! What a page sent to be saved, to the bytes of a file in the format that its path asks for.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use vtable_tools::document::{self, Node};
use vtable_tools::files::Content;
use vtable_tools::limits::MAX_DOCUMENT_BYTES;
use vtable_tools::workbook::Statistics;
use vtable_tools::{Code, Result};

use super::write::{self, File, malformed_output};
use super::{docx, workbook};

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Table(write::Format),
    Docx,
    Xlsx,
}

/// How much was saved, as a key of the result.
#[derive(Serialize)]
pub enum Extent {
    #[serde(rename = "rows")]
    Table(usize),
    #[serde(rename = "statistics")]
    Document(document::Statistics),
    #[serde(rename = "statistics")]
    Workbook(Statistics),
}

pub fn formats(content: Content) -> Vec<(&'static str, Format)> {
    match content {
        Content::Table => {
            write::FORMATS.iter().map(|&(name, format)| (name, Format::Table(format))).collect()
        }
        Content::Document => vec![(".docx", Format::Docx)],
        Content::Workbook => vec![(".xlsx", Format::Xlsx)],
    }
}

pub fn file(parts: &[Box<RawValue>], rows: usize, format: Format) -> Result<(File, Extent)> {
    match format {
        Format::Table(format) => Ok((write::table(parts, rows, format)?, Extent::Table(rows))),
        Format::Docx => {
            let root: Node = joined(parts)?;
            Ok((docx::write(&root.content)?, Extent::Document(document::Statistics::of(&root.content))))
        }
        Format::Xlsx => {
            workbook::write(&joined(parts)?).map(|(file, counts)| (file, Extent::Workbook(counts)))
        }
    }
}

fn joined<T: DeserializeOwned>(parts: &[Box<RawValue>]) -> Result<T> {
    let mut json = String::new();
    for part in parts {
        json += &serde_json::from_str::<String>(part.get()).map_err(malformed_output)?;
        if json.len() > MAX_DOCUMENT_BYTES {
            return Err(malformed_output("more than a page may send"));
        }
    }
    serde_json::from_str(&json).map_err(|error| match error.to_string().starts_with("recursion limit") {
        true => Code::TooLarge.error("The content is nested too deeply, so nothing was saved."),
        false => malformed_output(error),
    })
}
