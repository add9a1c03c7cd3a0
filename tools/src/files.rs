//! Files, as tools declare them and as their content travels. An argument's type says that it is about a file, so
//! the hub can read and write for any tool without knowing it. Paths stay in the hub; a page gets only content.

use std::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::argument::{Argument, Expected};
use crate::notation::TypeName;
use crate::request::Reader;
use crate::wire::Arguments;
use crate::{Kind, Result, Tool};

/// Up to here a JavaScript number holds every whole number.
pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// What an argument says about files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// [`InputTables`]
    Inputs,
    /// [`InputEncoding`]
    Encoding,
    /// [`InputHeaders`]
    Headers,
    /// [`InputTypes`]
    Types,
    /// [`AllRows`]
    AllRows,
    /// [`InputFiles`]
    RawInputs,
    /// [`InputDocument`]
    Document,
    /// [`InputWorkbook`]
    Workbook,
    /// [`OutputImage`]
    Image,
    /// [`OutputTable`], [`OutputDocument`] or [`OutputWorkbook`]
    Output(Content),
    /// [`Overwrite`]
    Overwrite,
}

/// What a page sends for the hub to save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// [`OutputPart`]s.
    Table,
    /// A [`crate::document::Node`] as JSON, cut into strings.
    Document,
    /// A [`crate::workbook::Workbook`], in the same way.
    Workbook,
}

macro_rules! file_argument {
    ($(#[doc = $doc:literal] $name:ident($inner:ty) as $role:ident $(($content:ident))?;)+) => {$(
        #[doc = $doc]
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name;

        impl Argument for $name {
            const KIND: Kind = <$inner>::KIND;
            const REQUIRED: bool = <$inner>::REQUIRED;
            const FILE_ROLE: Option<FileRole> = Some(FileRole::$role $((Content::$content))?);

            fn read(value: &Value) -> std::result::Result<Self, Expected> {
                <$inner>::read(value).map(|_| Self)
            }
        }
    )+};
}

// These hold nothing, because a tool's handler has no use for a path. The values are in `FileArguments`.
file_argument! {
    /// Paths of files that the hub reads as tables and sends with the call.
    InputTables(Vec<String>) as Inputs;
    /// The text encoding of those files.
    InputEncoding(Option<String>) as Encoding;
    /// The lines of their headers, each as `f1=5`.
    InputHeaders(Vec<String>) as Headers;
    /// The types of their columns, each as `f1.code=text`.
    InputTypes(Vec<String>) as Types;
    /// Whether every row under their headers is a record.
    AllRows(bool) as AllRows;
    /// Paths of files whose bytes the hub sends with the call.
    InputFiles(Vec<String>) as RawInputs;
    /// The path at which the hub saves the document that the page sends.
    OutputDocument(String) as Output(Document);
    /// The same for a workbook.
    OutputWorkbook(String) as Output(Workbook);
    /// The path of a document. The hub sends a [`RawFile`] that holds a [`crate::document::Imported`] as JSON.
    InputDocument(String) as Document;
    /// The same for a workbook, and a [`crate::workbook::Imported`].
    InputWorkbook(String) as Workbook;
    /// Whether that may replace a file.
    Overwrite(bool) as Overwrite;
}

/// The path at which the hub saves the table that the page sends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputTable {
    /// Whether the file can give a number a format.
    pub is_workbook: bool,
}

const WORKBOOK_EXTENSION: &str = ".xlsx";

impl Argument for OutputTable {
    const KIND: Kind = Kind::Text;
    const FILE_ROLE: Option<FileRole> = Some(FileRole::Output(Content::Table));

    fn read(value: &Value) -> std::result::Result<Self, Expected> {
        String::read(value)
            .map(|path| Self { is_workbook: path.to_ascii_lowercase().ends_with(WORKBOOK_EXTENSION) })
    }
}

/// The path, if any, at which the hub saves the [`crate::image::Image`] of the result, and takes it out of there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputImage {
    /// Whether a path was given. Only a PNG is saved.
    pub is_saved: bool,
}

impl Argument for OutputImage {
    const KIND: Kind = Kind::Text;
    const REQUIRED: bool = false;
    const FILE_ROLE: Option<FileRole> = Some(FileRole::Image);

    fn read(value: &Value) -> std::result::Result<Self, Expected> {
        Option::<String>::read(value).map(|path| Self { is_saved: path.is_some() })
    }
}

/// What a call says about files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileArguments {
    /// See [`InputTables`].
    pub inputs: Vec<String>,
    /// See [`InputEncoding`].
    pub encoding: Option<String>,
    /// See [`InputHeaders`].
    pub headers: Vec<String>,
    /// See [`InputTypes`].
    pub types: Vec<String>,
    /// See [`AllRows`].
    pub all_rows: bool,
    /// See [`InputFiles`].
    pub raw_inputs: Vec<String>,
    /// See [`OutputImage`].
    pub image: Option<String>,
    /// See [`InputDocument`].
    pub document: Option<String>,
    /// See [`InputWorkbook`].
    pub workbook: Option<String>,
    /// What is to be saved, and where.
    pub output: Option<(Content, String)>,
    /// See [`Overwrite`].
    pub overwrite: bool,
}

impl FileArguments {
    pub(crate) fn read(tool: &Tool, reader: &Reader<'_>) -> Result<Self> {
        let mut files = Self::default();
        for parameter in tool.parameters() {
            match parameter.file_role {
                Some(FileRole::Inputs) => files.inputs = reader.get(parameter.name)?,
                Some(FileRole::Encoding) => files.encoding = reader.get(parameter.name)?,
                Some(FileRole::Headers) => files.headers = reader.get(parameter.name)?,
                Some(FileRole::Types) => files.types = reader.get(parameter.name)?,
                Some(FileRole::AllRows) => files.all_rows = reader.get(parameter.name)?,
                Some(FileRole::RawInputs) => files.raw_inputs = reader.get(parameter.name)?,
                Some(FileRole::Image) => files.image = reader.get(parameter.name)?,
                Some(FileRole::Document) => files.document = Some(reader.get(parameter.name)?),
                Some(FileRole::Workbook) => files.workbook = Some(reader.get(parameter.name)?),
                Some(FileRole::Output(content)) => {
                    files.output = Some((content, reader.get(parameter.name)?))
                }
                Some(FileRole::Overwrite) => files.overwrite = reader.get(parameter.name)?,
                None => {}
            }
        }
        Ok(files)
    }

    /// Whether the call names a file, which takes a hub.
    pub fn names_any(&self) -> bool {
        !self.inputs.is_empty()
            || !self.raw_inputs.is_empty()
            || self.document.is_some()
            || self.workbook.is_some()
            || self.output.is_some()
            || self.image.is_some()
    }
}

/// Takes the paths out of checked arguments, and leaves arguments that still pass the check and read the same.
pub fn withhold_paths(tool: &Tool, args: &mut Arguments) {
    for parameter in tool.parameters().filter(|parameter| parameter.file_role.is_some()) {
        let is_given = args.get(parameter.name).is_some_and(|path| !path.is_null());
        let table = args.get(parameter.name).filter(|_| parameter.file_role == OutputTable::FILE_ROLE);
        if table.is_some_and(|path| OutputTable::read(path).is_ok_and(|table| table.is_workbook)) {
            args.insert(parameter.name.into(), WORKBOOK_EXTENSION.into());
        } else if parameter.required || (is_given && parameter.file_role == Some(FileRole::Image)) {
            args.insert(parameter.name.into(), "".into());
        } else {
            args.shift_remove(parameter.name);
        }
    }
}

/// The SQL name of the input at `index`.
pub fn input_name(index: usize) -> String {
    format!("f{}", index + 1)
}

/// One cell of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scalar {
    /// An empty cell.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// Always finite.
    Number(f64),
    /// Dates are text too.
    Text(String),
}

/// A file that the hub has read, without its values. Those are sent ahead of the call, as numbered series.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InputTable {
    /// The length of each series.
    pub rows: usize,
    /// The series that holds each row's line number in the file.
    pub lines: Series,
    /// In the file's order.
    pub columns: Vec<InputColumn>,
    /// What was passed over. Each is to follow the table's name.
    pub notes: Vec<String>,
}

/// A file that the hub sends as it is, without its bytes. Those are sent ahead of the call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RawFile {
    /// Without its folders.
    pub name: String,
    /// By its extension; empty if that is unknown, as in a browser.
    pub media_type: String,
    /// How many bytes it has.
    pub size: usize,
    /// Its bytes: each part is one string of base64.
    pub content: Series,
}

/// Names a list of [`Scalar`]s, or the bytes of a [`RawFile`], among those of one call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series(pub usize);

/// One column of an [`InputTable`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputColumn {
    /// Its header. It may equal another's.
    pub name: String,
    /// The type of its values, in a word.
    pub kind: String,
    /// What its values mean, where that is not to be told from them: the agent named it, or they are codes. Numbers
    /// have been read by then, and dates are ISO text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<TypeName>,
    /// Its values, or why they can't be told for sure. That is to follow the column's name.
    pub values: std::result::Result<Series, String>,
    /// Its cells as they are written in the file, where the values don't show that.
    pub written: Option<Series>,
    /// What whoever reads it must know. Each is to follow the column's name.
    pub notes: Vec<String>,
}

/// A piece of the table that a page sends for an [`OutputTable`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputPart<Rows> {
    /// The header.
    Columns(Vec<String>),
    /// Comes next, if a workbook's numbers have formats.
    Formats(OutputFormats),
    /// The next rows, each a list of [`Scalar`]s.
    Rows(Rows),
}

/// How the numbers of an [`OutputTable`] are to look.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct OutputFormats {
    /// Number formats, as a spreadsheet writes them.
    pub codes: Vec<String>,
    /// For each of these, every row has one more value at its end: the index of the cell's code, or null.
    pub columns: Vec<FormattedColumn>,
}

/// A column of [`OutputFormats`].
#[derive(Debug, Serialize, Deserialize)]
pub struct FormattedColumn {
    /// Its place in the header.
    pub index: usize,
    /// How long its longest text is. A spreadsheet shows `###` for a number that does not fit.
    pub width: usize,
}

/// The page's result for a tool that saves [`Content`], besides `tab`.
#[derive(Debug, Serialize, Deserialize)]
pub struct OutputSummary {
    /// How many rows of a table it sent.
    pub rows: usize,
    /// What they leave out.
    pub warnings: Vec<String>,
}

impl Serialize for Scalar {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match *self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(flag),
            Self::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER => {
                serializer.serialize_i64(number as i64)
            }
            Self::Number(number) => serializer.serialize_f64(number),
            Self::Text(ref text) => serializer.serialize_str(text),
        }
    }
}

/// Written out, because an untagged enum would build an error for each variant that a cell is not.
impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

impl Visitor<'_> for ScalarVisitor {
    type Value = Scalar;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("null, a boolean, a number or a string")
    }

    fn visit_unit<E: de::Error>(self) -> std::result::Result<Scalar, E> {
        Ok(Scalar::Null)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> std::result::Result<Scalar, E> {
        Ok(Scalar::Bool(flag))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> std::result::Result<Scalar, E> {
        Ok(Scalar::Number(number as f64))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> std::result::Result<Scalar, E> {
        Ok(Scalar::Number(number as f64))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> std::result::Result<Scalar, E> {
        Ok(Scalar::Number(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> std::result::Result<Scalar, E> {
        Ok(Scalar::Text(text.into()))
    }
}
