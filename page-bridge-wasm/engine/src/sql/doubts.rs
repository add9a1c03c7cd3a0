//! SQL that is probably not what was meant. A query gets a note for it, and an edit is refused.

use vtable_tools::{Code, Error};

/// A reply has room for only so many.
const MAX_NOTES: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    /// What was seen, and what to write instead.
    pub message: String,
    /// What an edit is refused with. None for what only gets a note there too.
    pub refusal: Option<Code>,
}

impl Doubt {
    pub fn note(message: String) -> Self {
        Self { message, refusal: None }
    }

    pub fn refusing(code: Code, message: String) -> Self {
        Self { message, refusal: Some(code) }
    }
}

#[derive(Default)]
pub struct Doubts(Vec<Doubt>);

impl Doubts {
    pub fn add(&mut self, doubt: Doubt) {
        if !self.0.contains(&doubt) {
            self.0.push(doubt);
        }
    }

    pub fn append(&mut self, others: &mut Self) {
        others.0.drain(..).for_each(|doubt| self.add(doubt));
    }

    /// What an edit with these doubts is refused with, if it is.
    pub fn refusal(&self) -> Option<Error> {
        self.0
            .iter()
            .find_map(|doubt| Some(doubt.refusal?.error(format!("{} Nothing was changed.", doubt.message))))
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes: Vec<_> = self.0.iter().take(MAX_NOTES).map(|doubt| doubt.message.clone()).collect();
        if let more @ 1.. = self.0.len() - notes.len() {
            notes.push(format!("The SQL has {more} more such notes."));
        }
        notes
    }
}
