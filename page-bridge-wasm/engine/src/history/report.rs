//! The account that an edit, an undo or a redo gives of itself: a result, or an error that says which part was kept.

use std::mem::discriminant;

use serde::Serialize;
use vtable_tools::{Code, Error, Partial, Result};

use super::{Counts, Difference, Place, SAMPLE, What};
use crate::reply::{Json, Reply, first, json_len};
use crate::value::Value;

/// How many of the app's reasons a message quotes, and how many pending requests a result lists.
const QUOTED: usize = 3;

/// Names one change in a list.
#[derive(Clone, Serialize)]
pub struct Item {
    /// Only where an edit has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    pub key: Key,
    /// None for a record that is added or removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

/// What tells a reader which record is meant.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Key {
    One(Value),
    Several(Vec<Value>),
}

impl Key {
    pub fn to_text(&self) -> String {
        match self {
            Self::One(value) => value.to_text(),
            Self::Several(values) => values.iter().map(Value::to_text).collect::<Vec<_>>().join("/"),
        }
    }
}

#[derive(Clone, Serialize)]
pub struct Adjustment {
    #[serde(flatten)]
    pub item: Item,
    pub asked: Value,
    pub stored: Value,
}

/// A change that was not made, and why.
#[derive(Clone, Serialize)]
pub struct Refusal {
    #[serde(flatten)]
    pub item: Item,
    pub message: String,
}

#[derive(Default)]
pub struct Report {
    pub counts: Counts,
    pub changes: Vec<Difference>,
    /// What the app's listeners changed in turn: how many cells, and a sample.
    pub side_effect_cells: usize,
    pub side_effects: Vec<Difference>,
    pub notes: Vec<String>,
    pub partial: Vec<Partial>,
    /// As asked, or adjusted.
    pub kept: Vec<Item>,
    pub adjusted: Vec<Adjustment>,
    pub rejected: Vec<Refusal>,
    /// Conflicts that the caller asked to leave alone.
    pub skipped: Vec<Refusal>,
    /// What the app is still waiting for, and the changes that depend on it.
    pub pending: Vec<String>,
    pub unconfirmed: Vec<Item>,
    /// How many of the kept changes no request was seen to carry, where one was expected.
    pub unsent: usize,
    /// What the app told its user meanwhile.
    pub messages: Vec<String>,
    /// Why it stopped on the way, and the changes that it did not come to.
    pub stop: Option<String>,
    pub not_tried: Vec<Item>,
}

#[derive(Serialize)]
pub struct SideEffects<'a> {
    cells: usize,
    changes: Vec<&'a Difference>,
}

/// The keys that say how a write has settled. Each list may be cut, and then has its length beside it.
#[derive(Serialize)]
pub struct Settlement<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    settled: Option<bool>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pending: &'a [String],
    #[serde(flatten)]
    lists: serde_json::Map<String, serde_json::Value>,
}

impl Settlement<'_> {
    fn with(mut self, name: &str, items: &[impl Serialize], count: usize) -> Self {
        if !items.is_empty() {
            self.lists.insert(name.into(), serde_json::to_value(first(items, count)).unwrap_or_default());
        }
        if items.len() > count {
            self.lists.insert(format!("{name}_in_all"), items.len().into());
        }
        self
    }
}

impl Report {
    /// Adds what a further page of the same edit has to say.
    pub fn absorb(&mut self, other: Self) {
        self.side_effect_cells += other.side_effect_cells;
        self.side_effects.extend(other.side_effects);
        other.notes.into_iter().for_each(|note| self.note(note));
        self.kept.extend(other.kept);
        self.adjusted.extend(other.adjusted);
        self.rejected.extend(other.rejected);
        self.skipped.extend(other.skipped);
        self.pending.extend(other.pending);
        self.unconfirmed.extend(other.unconfirmed);
        self.unsent += other.unsent;
        other.messages.into_iter().for_each(|message| self.quote(message));
    }

    pub fn name_table(&mut self, table: &str) {
        let refused = self.rejected.iter_mut().chain(&mut self.skipped).map(|refusal| &mut refusal.item);
        let adjusted = self.adjusted.iter_mut().map(|adjustment| &mut adjustment.item);
        let items = self.kept.iter_mut().chain(&mut self.unconfirmed).chain(refused).chain(adjusted);
        items.for_each(|item| item.table = Some(table.into()));
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn quote(&mut self, message: String) {
        if !self.messages.contains(&message) {
            self.messages.push(message);
        }
    }

    pub fn side_effects(&self, count: usize) -> Option<SideEffects<'_>> {
        self.side_effects_with(first(&self.side_effects, count).iter().collect())
    }

    fn side_effects_with<'a>(&self, changes: Vec<&'a Difference>) -> Option<SideEffects<'a>> {
        (self.side_effect_cells > 0).then_some(SideEffects { cells: self.side_effect_cells, changes })
    }

    /// With up to `count` items in each list.
    pub fn settlement(&self, count: usize) -> Settlement<'_> {
        let (settled, pending) =
            ((!self.pending.is_empty()).then_some(false), first(&self.pending, QUOTED.min(count)));
        Settlement { settled, pending, lists: Default::default() }
            .with("rejected", &self.rejected, count)
            .with("unconfirmed", &self.unconfirmed, count)
            .with("skipped", &self.skipped, count)
            .with("adjusted", &self.adjusted, count)
            .with(
                "messages",
                if self.rejected.is_empty() { &self.messages[..] } else { &[] },
                QUOTED.min(count),
            )
    }

    fn longest_list(&self) -> usize {
        let lengths = [self.rejected.len(), self.unconfirmed.len(), self.skipped.len(), self.adjusted.len()];
        lengths.into_iter().max().unwrap_or(0)
    }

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
            #[serde(flatten)]
            settlement: Settlement<'a>,
            changes: Vec<&'a Difference>,
            #[serde(skip_serializing_if = "Option::is_none")]
            side_effects: Option<SideEffects<'a>>,
        }
        self.partial.iter().cloned().for_each(|partial| reply.note_partial(partial));
        let most = self.longest_list().min(reply.max_bytes / SHORTEST_ITEM).max(SAMPLE);
        reply.sample(most + self.notes.len(), |count| {
            let shown = count.saturating_sub(self.notes.len());
            Body {
                head,
                counts: self.counts,
                settlement: self.settlement(shown),
                changes: examples(&self.changes, 2, shown),
                side_effects: self.side_effects_with(examples(&self.side_effects, 1, shown.min(SAMPLE) / 2)),
                notes: first(&self.notes, count),
            }
        })
    }

    /// Refuses if the app did not keep all, or if it stopped on the way. `edit` is the id of what was kept.
    pub fn check_whole(&self, edit: Option<&str>, reply: &Reply) -> Result<()> {
        if self.stop.is_none() && (self.rejected.is_empty() || !self.pending.is_empty()) {
            return Ok(());
        }
        let is_partly = !self.kept.is_empty() || !self.unconfirmed.is_empty();
        let error = if is_partly { Code::PartlyApplied } else { Code::Rejected }.error(self.summary(edit));
        Err(Error { details: self.details(edit, reply).map(Box::new), ..error })
    }

    fn summary(&self, edit: Option<&str>) -> String {
        let parts = [
            (self.kept.len(), "kept"),
            (self.rejected.len(), "rejected"),
            (self.unconfirmed.len(), "not confirmed yet"),
            (self.skipped.len(), "skipped"),
            (self.not_tried.len(), "not tried"),
        ];
        let counts: Vec<_> = parts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        let all: usize = parts.iter().map(|(count, _)| count).sum();
        let mut sentences = vec![format!("Of {all} change(s): {}.", counts.join(", "))];
        sentences.extend(first(&self.rejected, QUOTED).iter().map(|Refusal { item, message }| {
            let field = item.field.as_ref().map(|field| format!(" `{field}`")).unwrap_or_default();
            format!("{}{field}: {}.", item.key.to_text(), message.trim_end_matches(['.', '。']))
        }));
        sentences.extend((self.rejected.len() > QUOTED).then(|| "`details` lists the rest.".into()));
        sentences.extend(self.stop.clone());
        sentences.extend(edit.map(|edit| format!("What was kept is {edit} in page_history.")));
        sentences.extend(self.notes.iter().cloned());
        sentences.join(" ")
    }

    /// The refusals get their room first, since the rest follows from them.
    fn details(&self, edit: Option<&str>, reply: &Reply) -> Option<serde_json::Value> {
        #[derive(Serialize)]
        struct Details<'a> {
            #[serde(skip_serializing_if = "Vec::is_empty")]
            partial: Vec<Partial>,
            edit: Option<&'a str>,
            #[serde(flatten)]
            settlement: Settlement<'a>,
        }
        self.partial.iter().cloned().for_each(|partial| reply.note_partial(partial));
        let details = |refusals: usize, others: usize| {
            let mut settlement = self.settlement(others);
            settlement.lists.shift_remove("rejected_in_all");
            let mut settlement = settlement
                .with("rejected", &self.rejected, refusals)
                .with("kept", &self.kept, others)
                .with("not_tried", &self.not_tried, others);
            for name in ["kept", "rejected"] {
                settlement.lists.entry(name).or_insert_with(|| serde_json::Value::Array(Vec::new()));
            }
            Details { partial: reply.partial(), edit, settlement }
        };
        let counts: Vec<_> = (0..=reply.max_bytes / SHORTEST_ITEM).collect();
        let most = |details: &dyn Fn(usize) -> usize| {
            counts.partition_point(|count| details(*count) <= reply.max_bytes).saturating_sub(1)
        };
        let refusals = most(&|count| json_len(&details(count, 0)));
        let others = most(&|count| json_len(&details(refusals, count)));
        serde_json::to_value(details(refusals, others)).ok()
    }
}

/// A few changes are all listed. Of more, the first `least` and the first of each field show what the rest are like.
/// The history has them all. A document's or a sheet's are not alike, and may give ids that the caller needs.
fn examples(changes: &[Difference], least: usize, most: usize) -> Vec<&Difference> {
    const FEW: usize = 5;
    let mut seen = Vec::new();
    let is_example = |(index, change): &(usize, &Difference)| {
        let field = if let What::Changed { field, .. } = &change.what { field.clone() } else { None };
        let kind = (discriminant(&change.what), field);
        let is_new = !seen.contains(&kind);
        seen.push(kind);
        is_new || *index < least || changes.len() <= FEW || !matches!(change.place, Place::Record { .. })
    };
    changes.iter().enumerate().filter(is_example).map(|(_, change)| change).take(most).collect()
}

/// In bytes, which bounds how many can fit.
const SHORTEST_ITEM: usize = 10;
