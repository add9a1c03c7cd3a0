//! What every runtime says of an edit, for its result, the history, the audit log and the user's approval.

use std::rc::Rc;

use serde::Serialize;
use vtable_tools::{Result, clip};

use crate::reply::{Json, Reply, first};
use crate::value::Value;

/// How many changes a result shows unasked.
pub const SAMPLE: usize = 10;

/// One thing that was changed, added or removed.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub what: What,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Place {
    Record {
        table: String,
        #[serde(rename = "_row")]
        row: usize,
        /// The record's first column, which tells a reader more than `_row`.
        key: Value,
    },
    Cells {
        sheet: String,
        /// None for the whole sheet.
        #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
        range: Option<String>,
    },
    Node {
        #[serde(skip_serializing_if = "Option::is_none")]
        node_id: Option<String>,
        r#type: String,
    },
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum What {
    Changed {
        #[serde(skip_serializing_if = "Option::is_none")]
        field: Option<String>,
        before: Value,
        after: Value,
        #[serde(flatten)]
        displayed: Displayed,
    },
    /// These two count the thing and what it holds, and give its content where the place does not tell.
    Inserted {
        inserted: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        after: Option<Value>,
    },
    Deleted {
        deleted: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        before: Option<Value>,
    },
}

/// What the user sees of a changed value, on each side where that is not the value itself.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Displayed {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after_text: Option<String>,
}

impl Displayed {
    /// One side: `text`, unless it only repeats `value`.
    pub fn side(value: &Value, text: &str) -> Option<String> {
        (text != value.to_text()).then(|| clip(text, 200).into_owned())
    }

    pub fn reversed(self) -> Self {
        Self { before_text: self.after_text, after_text: self.before_text }
    }

    /// Both sides for a person, who knows the text but is about to approve the value.
    pub fn beside(&self, before: &Value, after: &Value) -> [String; 2] {
        [(before, &self.before_text), (after, &self.after_text)].map(|(value, text)| {
            match (value.to_text(), text) {
                (value, Some(text)) if !value.is_empty() && !text.is_empty() => format!("{text} ({value})"),
                (value, _) => value,
            }
        })
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub updated: usize,
    pub inserted: usize,
    pub deleted: usize,
    pub cells: usize,
}

impl Counts {
    pub fn changes(self) -> usize {
        self.cells.max(self.updated) + self.inserted + self.deleted
    }
}

/// What an edit, an undo or a redo did.
#[derive(Default)]
pub struct Report {
    pub counts: Counts,
    pub changes: Vec<Difference>,
    /// What the app's listeners changed in turn: how many cells, and a sample.
    pub side_effect_cells: usize,
    pub side_effects: Vec<Difference>,
    pub notes: Vec<String>,
}

impl Report {
    /// Never too large, because the change has been made by now: the samples give way.
    pub fn reply<H: Serialize>(&self, reply: &Reply, head: &H) -> Result<Json> {
        #[derive(Serialize)]
        struct Body<'a, H> {
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
            #[serde(flatten)]
            head: &'a H,
            #[serde(flatten)]
            counts: Counts,
            changes: &'a [Difference],
            #[serde(skip_serializing_if = "Option::is_none")]
            side_effects: Option<SideEffects<'a>>,
        }
        #[derive(Serialize)]
        struct SideEffects<'a> {
            cells: usize,
            changes: &'a [Difference],
        }
        reply.sample(SAMPLE + self.notes.len(), |count| {
            let shown = count.saturating_sub(self.notes.len());
            let side_effects =
                SideEffects { cells: self.side_effect_cells, changes: first(&self.side_effects, shown / 2) };
            Body {
                head,
                counts: self.counts,
                changes: first(&self.changes, shown),
                side_effects: (side_effects.cells > 0).then_some(side_effects),
                notes: first(&self.notes, count),
            }
        })
    }
}

/// Something done to the page that can be taken back.
pub trait Change {
    fn counts(&self) -> Counts;
    fn differences(&self, offset: usize, count: usize) -> Vec<Difference>;
    /// Takes it back, all or nothing, and returns the change that would do it again.
    fn revert(&self) -> Result<(Rc<dyn Change>, Report)>;
}
