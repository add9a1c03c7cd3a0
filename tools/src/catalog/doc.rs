//! Tools for tiptap documents.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::argument::{Argument, Expected, choice, from_json};
use crate::declare::tools;
use crate::files::{InputDocument, OutputDocument, Overwrite};
use crate::{Block, Expect, Int, JsonObject, Kind, Replay};

const MAX_OPERATIONS: usize = 200;

choice! {
    /// How `doc_read` shows a document.
    View { Xml = "xml", Json = "json" }
}

choice! {
    /// What `doc_table_edit` is to do.
    TableAction {
        InsertRows = "insert_rows",
        DeleteRows = "delete_rows",
        InsertCols = "insert_cols",
        DeleteCols = "delete_cols",
        Merge = "merge",
        Split = "split",
        SetValues = "set_values",
    }
}

/// One step of `doc_modify_nodes`.
#[derive(Debug, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum Operation {
    /// Adds nodes: at the end of the document unless one of the three places is given.
    Insert {
        /// The nodes.
        xml: String,
        /// The node that they are to precede.
        before: Option<String>,
        /// The node that they are to follow.
        after: Option<String>,
        /// The node that they are to end.
        into: Option<String>,
    },
    /// Takes a node out, with all that it holds.
    Remove {
        /// The node.
        node_id: String,
    },
    /// Changes what is given, and keeps the rest.
    Modify {
        /// The node.
        node_id: String,
        /// A type or a tag.
        r#type: Option<String>,
        /// Laid over the node's own.
        #[serde(default)]
        attrs: Map<String, Value>,
        /// Its new content.
        xml: Option<String>,
    },
}

/// Declared as text, since some clients refuse items of several shapes.
#[derive(Debug)]
pub struct Operations(pub Vec<Operation>);

impl Argument for Operations {
    const KIND: Kind = Kind::Text;

    fn read(value: &Value) -> Result<Self, Expected> {
        let expected = format!("a JSON array of 1 to {MAX_OPERATIONS} operations");
        let all = from_json(value).and_then(serde_json::from_value::<Vec<_>>);
        let all = all.map_err(|why| format!("{expected} ({why})"))?;
        if (1..=MAX_OPERATIONS).contains(&all.len()) { Ok(Self(all)) } else { Err(expected) }
    }
}

tools! {
    /// A call to the `doc` runtime.
    enum DocCall in Call::Doc, in_page: true;

    /// Read the page's rich-text document as compact XML. Each node's id is what the other doc tools take.
    Reads "doc_read" Read {
        /// Needed when the page shows several documents: d1, d2, ...
        doc: Option<String>,
        /// Read only this node.
        node_id: Option<String>,
        /// Default xml. json is ProseMirror's, with every attribute.
        format: Option<View>,
        /// From next_offset.
        offset: Option<Int<0>>,
    } -> "`doc`, `editable`, and `xml` or `json`. A node that goes on in another page is marked `partial`."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// List the node and mark types that the editor accepts, with their tags, content and attributes.
    Reads "doc_schema" Schema {
        /// As in doc_read.
        doc: Option<String>,
        /// Types to skip, from next_offset.
        offset: Option<Int<0>>,
    } -> "`nodes`: `[{type, tag, content, group, attrs}]` and `marks`: `[{type, tag, excludes, attrs}]`. `attrs` has \
          the defaults, and `required` names those that have none."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// Find a text in the document, in any letter case, across bold, links and the like.
    Reads "doc_find" Find {
        /// Part of one paragraph.
        text: String,
        /// As in doc_read.
        doc: Option<String>,
        /// Matches to skip, from next_offset.
        offset: Option<Int<0>>,
        /// Most matches to return. Default 50.
        limit: Option<Int<1>>,
    } -> "`total`, and `matches`: `[{node_id, type, text, occurrence, context}]`. `text` is as the document has it."
    replay: Replay::Recorded(Expect::Keys(&["total"])),
    secrets: [];

    /// Read what the user has selected in the document.
    Reads "doc_get_selection" GetSelection {
        /// As in doc_read.
        doc: Option<String>,
        /// Parts to skip, from next_offset.
        offset: Option<Int<0>>,
    } -> "`selection`: one part for each block, shaped like a match of `doc_find`. With none it is null, a `note` \
          says so, and `cursor` says where the caret is, if the editor has the focus."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// Replace some text of a node. Its formatting, and all around it, is kept. Undo with page_history.
    Writes "doc_replace_text" ReplaceText {
        /// A paragraph, or a node that holds several.
        node_id: String,
        /// The exact text, without tags.
        find: String,
        /// Plain text; empty to delete.
        replace: String,
        /// Which match, from 1, when there are several.
        occurrence: Option<Int<1>>,
        /// Every match.
        all: bool,
    } -> "`edit` (null when nothing changed), and a sample of `changes`: `[{node_id, type, before, after}]`."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// Add a mark to some text of a node, or remove it. Other marks are kept.
    Writes "doc_format_text" FormatText {
        /// As in doc_replace_text.
        node_id: String,
        /// The exact text. Default: all of the node.
        find: Option<String>,
        /// bold, italic, link, ...: see doc_schema.
        mark: String,
        /// A JSON object, such as {"href":"https://example.com"}.
        attrs: JsonObject,
        /// Take the mark off.
        remove: bool,
        /// Which match, from 1, when there are several.
        occurrence: Option<Int<1>>,
        /// Every match.
        all: bool,
    } -> "As `doc_replace_text`."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// Insert, remove and modify nodes, all or nothing. XML is as doc_read gives it; in it, an empty element with an
    /// id, such as <image id="n7"/>, stands for that node as it is.
    Writes "doc_modify_nodes" ModifyNodes {
        /// A JSON array of up to 200 of: {"action":"insert","xml":"<p>Hi</p>","after":"n3"} (or before, or into;
        /// default: at the end); {"action":"remove","node_id":"n3"}; {"action":"modify","node_id":"n3"} with any of
        /// type ("h2"), attrs (merged over its own) and xml (its new content).
        operations: Operations,
        /// As in doc_read.
        doc: Option<String>,
    } -> "As `doc_replace_text`, with the ids of the new nodes, and how many were `updated`, `inserted` and `deleted`."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// Change a table of the document. Rows and columns count from 0, headers included. Inserting puts the new
    /// ones at row or col; merge covers rows by cols cells from there.
    Writes "doc_table_edit" TableEdit {
        /// The table.
        node_id: String,
        /// What to do.
        action: TableAction,
        /// For insert_rows, default: at the end.
        row: Option<Int<0>>,
        /// For insert_cols, default: at the end.
        col: Option<Int<0>>,
        /// How many. Default 1, at most 200.
        rows: Option<Int<1, 200>>,
        /// Likewise.
        cols: Option<Int<1, 200>>,
        /// For set_values and inserts: JSON rows of plain text, such as [["Pens",3]]. null clears.
        values: Option<Block>,
    } -> "As `doc_modify_nodes`."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// Save the document as a Word file.
    Saves "doc_export_docx" ExportDocx {
        /// A .docx path in the hub's file folder.
        path: OutputDocument,
        /// As in doc_read.
        doc: Option<String>,
        /// Replace the file if it exists.
        overwrite: Overwrite,
    } -> "`path`, `full_path`, `statistics`, and `warnings`: what was lost."
    replay: Replay::Recorded(Expect::Keys(&["statistics"])),
    secrets: [];

    /// Replace the document with the content of a Word file, unless the user has changed it since doc_read. Undo
    /// with page_history.
    Writes "doc_import_docx" ImportDocx {
        /// A .docx path in the hub's file folder.
        path: InputDocument,
        /// Add it at the end instead.
        append: bool,
        /// As in doc_read.
        doc: Option<String>,
    } -> "`edit`, the `statistics` of what came in, and `warnings`: what was lost."
    replay: Replay::Recorded(Expect::Keys(&["statistics"])),
    secrets: [];
}
