//! A document as it travels between a page and the hub: ProseMirror's tree, under tiptap's names. The hub knows
//! the file format, and the page knows what its editor can hold.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::clip;
use crate::losses::Losses;

const DESCRIPTION_CHARS: usize = 300;

/// A node, or a mark, which has only a type and attributes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// Such as `paragraph` or `bold`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Each extension declares its own, so they have no fixed shape.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub attrs: Map<String, Value>,
    /// Its children.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub content: Vec<Node>,
    /// Of an inline node.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Node>,
    /// Of a `text` node.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
}

/// A file that the hub has read.
#[derive(Debug, Serialize, Deserialize)]
pub struct Imported {
    /// The top level of its body.
    pub blocks: Vec<Node>,
    /// What they lack.
    pub losses: Losses,
}

/// How much a document holds.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Statistics {
    headings: usize,
    paragraphs: usize,
    list_items: usize,
    tables: usize,
    images: usize,
    characters: usize,
}

impl Node {
    /// One without attributes.
    pub fn new(kind: &str, content: Vec<Self>) -> Self {
        Self { kind: kind.into(), content, ..Self::default() }
    }

    /// A `text` node.
    pub fn of_text(text: &str, marks: Vec<Self>) -> Self {
        Self { kind: "text".into(), text: text.into(), marks, ..Self::default() }
    }

    /// The same with one more attribute.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.attrs.insert(name.into(), value.into());
        self
    }

    /// An attribute that is text, and not empty.
    pub fn string(&self, name: &str) -> Option<&str> {
        self.attrs.get(name)?.as_str().filter(|text| !text.is_empty())
    }

    /// An attribute that is a whole number.
    pub fn count(&self, name: &str) -> Option<usize> {
        self.attrs.get(name)?.as_u64()?.try_into().ok()
    }

    /// The text that stands for a picture, a chart or the like where it can't be carried.
    pub fn placeholder(what: &str, description: Option<&str>) -> String {
        match description.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")) {
            Some(text) if !text.is_empty() => format!("[{what}: {}]", clip(&text, DESCRIPTION_CHARS)),
            _ => format!("[{what}]"),
        }
    }

    /// That text for an `image`.
    pub fn picture_placeholder(&self) -> String {
        Self::placeholder("Picture", self.string("alt").or(self.string("title")))
    }

    /// All its text, with a line feed for each hard break.
    pub fn plain_text(&self) -> String {
        match self.kind.as_str() {
            "text" => self.text.clone(),
            "hardBreak" => "\n".into(),
            _ => self.content.iter().map(Self::plain_text).collect(),
        }
    }
}

impl Statistics {
    /// Of these nodes and all that is in them.
    pub fn of(nodes: &[Node]) -> Self {
        let mut statistics = Self::default();
        statistics.add(nodes);
        statistics
    }

    fn add(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node.kind.as_str() {
                "heading" => self.headings += 1,
                "paragraph" => self.paragraphs += 1,
                "listItem" | "taskItem" => self.list_items += 1,
                "table" => self.tables += 1,
                // One that has only an address is a placeholder in a file.
                "image" if node.string("src").is_some_and(|src| src.starts_with("data:")) => self.images += 1,
                _ => self.characters += node.text.chars().count(),
            }
            self.add(&node.content);
        }
    }
}
