//! What a conversion could not carry over.

use serde::{Deserialize, Serialize};

/// A page's own names can make any number of kinds.
const MAX_KINDS: usize = 50;

/// How often each kind of loss came up, in the order that they first did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Losses(Vec<(String, usize)>);

impl Losses {
    /// `what` is a sentence without its full stop, such as "Images were left out".
    pub fn note(&mut self, what: &str) {
        let what = if self.0.len() < MAX_KINDS || self.has(what) { what } else { "Other things were lost" };
        match self.0.iter_mut().find(|(kind, _)| kind == what) {
            Some((_, count)) => *count += 1,
            None => self.0.push((what.into(), 1)),
        }
    }

    fn has(&self, what: &str) -> bool {
        self.0.iter().any(|(kind, _)| kind == what)
    }

    /// One sentence for each kind, with its count.
    pub fn warnings(&self) -> Vec<String> {
        self.0.iter().map(|(what, count)| format!("{what} ({count}).")).collect()
    }
}
