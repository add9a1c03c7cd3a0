//! What a tool's declaration says about replays.

use crate::Call;

/// How a tool takes part in a replay.
#[derive(Clone, Copy, Debug)]
pub enum Replay {
    /// A replay may not call it.
    NotAStep,
    /// As a step it takes only `url`, and loads that in the step's window.
    Navigation,
    /// It only looks around, so it is not recorded. A replay that is written by hand may call it.
    NotRecorded,
    /// It is recorded, and the step expects this.
    Recorded(Expect),
    /// The arguments decide what the step expects. `None` means that the call is not recorded.
    ByArguments(fn(&Call) -> Option<Expect>),
}

/// The part of a result that is the same in every run of a working app. Besides this, a step expects the overlays
/// that its call opened, and `verified` if that was true.
#[derive(Clone, Copy, Debug)]
pub enum Expect {
    /// Only that the call works.
    Success,
    /// The values of these keys, where the result has them.
    Keys(&'static [&'static str]),
    /// The values of some keys in each item of a list.
    ItemKeys {
        /// The list's key in the result.
        list: &'static str,
        /// The keys of an item.
        keys: &'static [&'static str],
    },
    /// That `events` is empty. A call that found some is not recorded.
    NoEvents,
    /// The same, and the export warns that the page had failures.
    NoFailures,
}

impl Replay {
    /// What the step for `call` expects, if a page's answer to it is recorded.
    pub fn expectation(self, call: &Call) -> Option<Expect> {
        match self {
            Self::NotAStep | Self::Navigation | Self::NotRecorded => None,
            Self::Recorded(expect) => Some(expect),
            Self::ByArguments(choose) => choose(call),
        }
    }
}
