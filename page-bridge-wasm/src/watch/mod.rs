//! Watching the page: what floats above it, what it logs and requests, and when it has come to rest.

mod activity;
mod console;
pub mod content;
mod dialogs;
mod events;
mod hook;
mod hosted;
mod journal;
mod monitor;
mod network;
pub mod overlay;
mod privacy;
pub mod roots;
mod settle;
mod sightings;
mod text;
mod wait;

use std::cell::RefCell;
use std::rc::Rc;

pub use journal::note_events_lost;
pub use settle::Observation;
use vtable_tools::catalog::watch::WatchCall;
use vtable_tools::host::Seen;
use vtable_tools::{Code, Result};

use crate::bridge::Bridge;
use crate::profile::Profiles;
use crate::reply::{Json, Reply};
use crate::turn::Turn;
use dialogs::Dialogs;
use monitor::Monitor;

/// Holds the page's monitor from the first attachment to the last detach.
#[derive(Default)]
pub struct Watch(RefCell<Option<Rc<Monitor>>>);

impl Watch {
    pub fn start(&self, profiles: &Rc<Profiles>) {
        if self.monitor().is_err() {
            let monitor = Monitor::start(profiles.clone());
            self.0.replace(Some(monitor));
        }
    }

    pub fn stop(&self) {
        self.0.take();
    }

    /// Follows the page more closely, and answers its native dialogs, until the result is dropped.
    pub fn observe(&self, accept_dialog: bool) -> Result<Observation> {
        Ok(Observation::begin(self.monitor()?, accept_dialog))
    }

    /// Only answers its native dialogs, until the result is dropped.
    pub fn answer_dialogs(&self, accept_dialog: bool) -> Option<Dialogs> {
        Some(Dialogs::answer(&self.monitor().ok()?, accept_dialog))
    }

    /// Records what the hosting browser saw.
    pub fn take_in(&self, seen: Vec<Seen>) {
        if let Ok(monitor) = self.monitor() {
            hosted::record(&monitor, seen);
        }
    }

    fn monitor(&self) -> Result<Rc<Monitor>> {
        self.0.borrow().clone().ok_or_else(|| Code::TabGone.error("The page has detached the bridge."))
    }
}

pub async fn handle(call: WatchCall, bridge: &Bridge, turn: &Turn, reply: &Reply) -> Result<Json> {
    match call {
        WatchCall::Wait(args) => wait::handle(&args, bridge, turn, reply).await,
        WatchCall::Events(args) => events::handle(&args, &*bridge.watch.monitor()?, reply),
    }
}
