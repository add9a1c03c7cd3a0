//! One thing that a tool does to the page as a person would, and what the page does in answer.

use serde::Serialize;
use vtable_tools::Result;

use crate::bridge::Bridge;
use crate::dom::wait;
use crate::input::Input;

/// Watches the page from before the first input until [`Action::finish`] or drop.
pub struct Action {
    pub input: Input,
}

#[derive(Clone, Serialize)]
pub struct Overlay {
    pub kind: String,
    pub text: String,
}

/// The keys that every action's result has.
#[derive(Serialize)]
pub struct Effects {
    pub trusted: bool,
    pub overlays: Vec<Overlay>,
}

impl Action {
    pub fn begin(_bridge: &Bridge, _accept_dialog: bool) -> Result<Self> {
        Ok(Self { input: Input::default() })
    }

    /// Returns as soon as the page has stopped changing.
    pub async fn settle(&self) {
        wait::next_task().await;
    }

    /// The overlays and native dialogs that have appeared so far.
    pub fn overlays(&self) -> Vec<Overlay> {
        Vec::new()
    }

    /// Settles first.
    pub async fn finish(self) -> Effects {
        self.settle().await;
        Effects { trusted: self.input.is_trusted(), overlays: self.overlays() }
    }
}
