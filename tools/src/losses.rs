//! What a conversion could not carry over.

use serde::{Deserialize, Serialize};

use crate::clip;

/// A page's own names can make any number of kinds.
const MAX_KINDS: usize = 50;
const QUOTED_CHARS: usize = 80;
/// Of one kind's quotations together.
const MAX_QUOTED_BYTES: usize = 1000;

/// The kinds of loss, in the order that they first came up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Losses(Vec<Loss>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Loss {
    what: String,
    count: usize,
    quotations: Vec<String>,
    unquoted: usize,
}

/// A text as a warning quotes it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", clip(text, QUOTED_CHARS))
}

impl Losses {
    /// `what` is a sentence without its full stop, such as "Comments were left out".
    pub fn note(&mut self, what: &str) {
        self.count(what);
    }

    /// The same with the text that it befell, so that a reader can tell whether its meaning has changed.
    pub fn note_quoting(&mut self, what: &str, quotation: String) {
        let Some(loss) = self.count(what).filter(|loss| !loss.quotations.contains(&quotation)) else {
            return;
        };
        match loss.quotations.iter().map(String::len).sum::<usize>() < MAX_QUOTED_BYTES {
            true => loss.quotations.push(quotation),
            false => loss.unquoted += 1,
        }
    }

    fn count(&mut self, what: &str) -> Option<&mut Loss> {
        let what = if self.0.len() < MAX_KINDS || self.has(what) { what } else { "Other things were lost" };
        if !self.has(what) {
            self.0.push(Loss { what: what.into(), ..Loss::default() });
        }
        let loss = self.0.iter_mut().find(|loss| loss.what == what)?;
        loss.count += 1;
        Some(loss)
    }

    fn has(&self, what: &str) -> bool {
        self.0.iter().any(|loss| loss.what == what)
    }

    /// One sentence for each kind, with its count.
    pub fn warnings(&self) -> Vec<String> {
        let warning = |Loss { what, count, quotations, unquoted }: &Loss| match (quotations.len(), unquoted) {
            (0, _) => format!("{what} ({count})."),
            (_, 0) => format!("{what} ({count}): {}.", quotations.join("; ")),
            _ => format!("{what} ({count}): {}; and {unquoted} more.", quotations.join("; ")),
        };
        self.0.iter().map(warning).collect()
    }
}
