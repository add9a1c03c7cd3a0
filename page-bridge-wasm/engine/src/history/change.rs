//! What every runtime says of an edit, for its result, the history, the audit log and the user's approval.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use vtable_tools::{Result, clip};

use super::{Captions, Report, Row, State};
use crate::Task;
use crate::edit::Patch;
use crate::run::Run;
use crate::value::Value;

/// How many changes a report keeps as a sample.
pub const SAMPLE: usize = 10;

/// One thing that was changed, added or removed.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub what: What,
}

impl Difference {
    /// What takes it back.
    pub fn reversed(self) -> Self {
        let what = match self.what {
            What::Changed { field, before, after, displayed } => {
                What::Changed { field, before: after, after: before, displayed: displayed.reversed() }
            }
            What::Inserted { inserted, after } => What::Deleted { deleted: inserted, before: after },
            What::Deleted { deleted, before } => What::Inserted { inserted: deleted, after: before },
        };
        Self { what, ..self }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Place {
    Record {
        table: String,
        /// Which of the app's pages `_row` counts in, where an edit went through them.
        #[serde(skip_serializing_if = "Option::is_none")]
        page: Option<usize>,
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
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

    /// Both sides for a person. A value is added only if it is a formula, or the texts would not show the change.
    pub fn for_user(&self, before: &Value, after: &Value) -> [String; 2] {
        let sides = [(before, &self.before_text), (after, &self.after_text)];
        let [old, new] = sides.map(|(value, text)| Self::text_or(value, text.as_deref()));
        if old != new {
            return [old, new];
        }
        [before, after].map(|value| match value.to_text() {
            value if value == old => value,
            value => format!("{old} ({value})"),
        })
    }

    /// One side for a person.
    pub fn text_or(value: &Value, text: Option<&str>) -> String {
        match (text.filter(|text| !text.is_empty() && *value != Value::Null), value) {
            (Some(text), Value::Text(formula)) if formula.starts_with('=') => format!("{text} ({formula})"),
            (Some(text), _) => text.into(),
            (None, Value::Bool(is_on)) => if *is_on { "☑" } else { "☐" }.into(),
            (None, value) => value.to_text(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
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

/// Something done to the page that can be taken back.
pub trait Change {
    fn counts(&self) -> Counts;
    fn differences(&self, offset: usize, count: usize) -> Vec<Difference>;

    /// Takes it back. An error means that nothing was changed, unless it says otherwise.
    fn revert<'a>(&'a self, run: &'a Run<'a>) -> Task<'a, Result<Outcome>>;

    /// What the user calls its tables and fields.
    fn captions(&self) -> Vec<Captions> {
        Vec::new()
    }

    /// The first value that is no longer as this left it: `before` as it was left, and `after` as it is now.
    fn changed_since(&self) -> Option<Row> {
        None
    }

    /// The same change in a form that outlasts a reload, if it has one.
    fn by_key(&self) -> Option<Rc<Patch>> {
        None
    }

    /// For a change that is on the app's own undo stack, where the user can undo and redo it without the bridge.
    fn on_user_undo(&self, _listener: UserUndoListener) {}
}

impl dyn Change + '_ {
    /// All that it changed, a batch at a time.
    pub fn all_differences(&self) -> impl Iterator<Item = Difference> {
        const BATCH: usize = 10_000;
        let batches = (0..).map(|batch| self.differences(batch * BATCH, BATCH));
        batches.take_while(|batch| !batch.is_empty()).flatten()
    }
}

/// Is told the state that the user has left an edit in, and the change that did so.
pub type UserUndoListener = Box<dyn Fn(State, Rc<dyn Change>)>;

/// What became of an edit, an undo or a redo.
#[derive(Default)]
pub struct Outcome {
    /// What the app has kept, or may yet keep. Reverting it takes that back.
    pub change: Option<Rc<dyn Change>>,
    /// Of a change that was to be reverted, the part that stays.
    pub unreverted: Option<Rc<dyn Change>>,
    pub report: Report,
    /// The final outcome, if the app has not finished.
    pub later: Option<Task<'static, Outcome>>,
}

impl Outcome {
    /// For [`Change::revert`], where that is done at once and wholly.
    pub fn at_once<'a>(done: Result<(Rc<dyn Change>, Report)>) -> Task<'a, Result<Self>> {
        Box::pin(std::future::ready(done.map(|(change, report)| Self {
            change: Some(change),
            report,
            ..Self::default()
        })))
    }
}
