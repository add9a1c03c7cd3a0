//! Watching the page: what floats above it, what it logs and requests, and when it has settled.

mod activity;
mod console;
pub mod content;
mod dialogs;

pub mod event_log;
pub mod hook;
mod hosted;
pub mod list_reply;
mod messages;
mod monitor;
mod network;
pub mod overlay;
pub mod privacy;

mod overlay_tracker;
mod settle;
pub mod traffic;
mod write_observer;

use std::cell::RefCell;
use std::rc::Rc;

use vtable_tools::host::Seen;
use vtable_tools::{Code, Result};

use crate::consent::Consent;
use crate::dom::roots::Roots;
use crate::mask::GridGuard;
use crate::profile::{Profile, Profiles};
use dialogs::Dialogs;
pub use event_log::note_events_lost;
pub use messages::Messages;
pub use monitor::Monitor;
use overlay::{OpenOverlay, open_in};
pub use settle::Observation;

/// Holds the page's monitor from the first attachment to the last detach.
pub struct Watch {
    pub profiles: Rc<Profiles>,
    pub grids: Rc<dyn GridGuard>,
    /// Whether the hub runs this tab's browser, which then reports the console and the requests itself.
    is_hosted: fn() -> bool,
    monitor: RefCell<Option<Rc<Monitor>>>,
}

impl Watch {
    pub fn new(grids: Rc<dyn GridGuard>, is_hosted: fn() -> bool) -> Self {
        Self { profiles: Rc::default(), grids, is_hosted, monitor: RefCell::default() }
    }

    pub fn start(&self) {
        if self.monitor().is_err() {
            self.monitor.replace(Some(Monitor::start(self)));
        }
    }

    pub fn stop(&self) {
        self.monitor.take();
    }

    pub fn profile(&self) -> Rc<Profile> {
        self.profiles.current()
    }

    /// The overlays that are open in the page, its same-origin frames and its open shadow roots, topmost last.
    pub fn open_overlays(&self) -> Vec<OpenOverlay> {
        open_in(&Roots::of_page().all, &self.profile(), &*self.grids)
    }

    /// Follows the page more closely, and answers its native dialogs, until the result is dropped.
    pub fn observe(&self, accept_dialog: bool) -> Result<Observation> {
        Ok(Observation::begin(self.monitor()?, accept_dialog))
    }

    /// Follows the timers and the requests that a write sets off.
    pub fn observe_write(&self) -> Result<Box<dyn bridge_engine::settle::Observation>> {
        Ok(Box::new(write_observer::WriteObserver::begin(self.monitor()?)))
    }

    /// Those from now on.
    pub fn messages(&self) -> Result<Messages> {
        Ok(Messages::begin(self.monitor()?))
    }

    /// Only answers its native dialogs, until the result is dropped.
    pub fn answer_dialogs(&self, accept_dialog: bool, consent: Rc<Consent>) -> Option<Dialogs> {
        Some(Dialogs::answer(&self.monitor().ok()?, accept_dialog, consent))
    }

    /// Records what the hosting browser saw.
    pub fn record_hosted(&self, seen: Vec<Seen>) {
        if let Ok(monitor) = self.monitor() {
            hosted::record(&monitor, seen);
        }
    }

    pub fn monitor(&self) -> Result<Rc<Monitor>> {
        self.monitor.borrow().clone().ok_or_else(|| Code::TabGone.error("The page has detached the bridge."))
    }
}
