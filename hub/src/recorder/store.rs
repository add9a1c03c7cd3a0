//! The recordings of all tabs, and which one a window's calls belong to.

use std::num::NonZeroUsize;

use url::{Position, Url};
use vtable_tools::TabId;
use vtable_tools::catalog::browser::Open;
use vtable_tools::steps::Step;
use vtable_tools::wire::Arguments;

use super::entry::Entry;
use super::recording::{Recording, Start};
use crate::limits::{MAX_ENDED_BYTES, MAX_RECORDINGS};

/// Where a call is made.
#[derive(Clone, PartialEq)]
pub enum Location {
    /// In the hub's own browser, where it lasts over navigations.
    Window(u32),
    /// Anywhere else the hub can't tell that two page loads share a window.
    Tab(TabId),
}

struct Tracked {
    /// The first window, and then its popups in the order that they opened.
    locations: Vec<Location>,
    recording: Recording,
}

#[derive(Default)]
pub struct Store {
    /// Oldest first.
    tracked: Vec<Tracked>,
}

impl Store {
    pub fn knows(&self, location: &Location) -> bool {
        self.tracked.iter().any(|tracked| tracked.locations.contains(location))
    }

    /// To stay within the limits, drops the oldest recordings that have no `open` window.
    pub fn start(&mut self, location: Location, start: Start, open: &[Location]) {
        let has_ended = |tracked: &Tracked| !tracked.locations.iter().any(|location| open.contains(location));
        let ended_bytes = |all: &[Tracked]| -> usize {
            all.iter().filter(|tracked| has_ended(tracked)).map(|tracked| tracked.recording.bytes()).sum()
        };
        while self.tracked.len() >= MAX_RECORDINGS || ended_bytes(&self.tracked) > MAX_ENDED_BYTES {
            self.tracked.remove(self.tracked.iter().position(has_ended).unwrap_or(0));
        }
        self.tracked.push(Tracked { locations: vec![location], recording: Recording::new(start) });
    }

    pub fn add_popup(&mut self, opener: &Location, popup: Location) {
        if !self.knows(&popup)
            && let Some(tracked) = self.tracked_at(opener)
        {
            tracked.locations.push(popup);
        }
    }

    pub fn recording_of(&mut self, location: &Location) -> Option<&mut Recording> {
        self.tracked_at(location).map(|tracked| &mut tracked.recording)
    }

    pub fn add(&mut self, location: &Location, frame: Option<String>, mut entry: Entry) {
        let Some(Tracked { locations, recording }) = self.tracked_at(location) else { return };
        if let Some(step) = &mut entry.step {
            let popup = locations.iter().position(|known| known == location).filter(|position| *position > 0);
            (step.window, step.frame) = (popup.and_then(|position| NonZeroUsize::new(position + 1)), frame);
        }
        recording.add(entry);
    }

    /// An address of the first one's origin is written without it, so that the replay runs on any server.
    pub fn navigate(&mut self, location: &Location, Start { url, bypass_csp, allow_wasm, .. }: Start) {
        let Some(Recording { start, .. }) = self.recording_of(location) else { return };
        start.bypass_csp |= bypass_csp;
        start.allow_wasm |= allow_wasm;
        let url = match (Url::parse(&start.url), Url::parse(&url)) {
            (Ok(first), Ok(next)) if first.origin() == next.origin() && !next.path().starts_with("//") => {
                next[Position::BeforePath..].to_owned()
            }
            _ => url,
        };
        let args = Arguments::from_iter([("url".into(), url.into())]);
        let step = Step { tool: Open::TOOL.name.into(), args, ..Step::default() };
        self.add(location, None, Entry { step: Some(step), warning: None });
    }

    fn tracked_at(&mut self, location: &Location) -> Option<&mut Tracked> {
        self.tracked.iter_mut().find(|tracked| tracked.locations.contains(location))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::MAX_RECORDED_BYTES;

    #[test]
    fn the_large_recordings_of_tabs_that_have_gone_do_not_pile_up() {
        let mut store = Store::default();
        for window in 0..10 {
            store.start(
                Location::Window(window),
                Start::default(),
                &[Location::Window(0), Location::Window(window)],
            );
            let step = Step { tool: "x".repeat(MAX_RECORDED_BYTES - 100), ..Step::default() };
            store.add(&Location::Window(window), None, Entry { step: Some(step), warning: None });
        }
        let known: Vec<_> = (0..10).filter(|window| store.knows(&Location::Window(*window))).collect();
        assert_eq!(known, [0, 5, 6, 7, 8, 9]);
    }
}
