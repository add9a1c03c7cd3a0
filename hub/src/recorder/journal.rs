//! The recordings of all tabs, and which one a window's calls belong to.

use std::num::NonZeroUsize;

use url::{Position, Url};
use vtable_tools::TabId;
use vtable_tools::catalog::browser::Open;
use vtable_tools::wire::Arguments;

use super::entry::Entry;
use super::recording::{Recording, Start};
use crate::limits::{MAX_ENDED_BYTES, MAX_RECORDINGS};
use crate::replay::format::Step;

/// Where a call is made.
#[derive(Clone, PartialEq)]
pub enum Home {
    /// In the hub's own browser, where it lasts over navigations.
    Window(u32),
    /// Anywhere else the hub can't tell that two page loads share a window.
    Tab(TabId),
}

struct Kept {
    /// The first window, and then its popups in the order that they opened.
    homes: Vec<Home>,
    recording: Recording,
}

#[derive(Default)]
pub struct Journal {
    /// Oldest first.
    kept: Vec<Kept>,
}

impl Journal {
    pub fn knows(&self, home: &Home) -> bool {
        self.kept.iter().any(|kept| kept.homes.contains(home))
    }

    /// The oldest recordings that have no `open` window make room.
    pub fn start(&mut self, home: Home, start: Start, open: &[Home]) {
        let has_ended = |kept: &Kept| !kept.homes.iter().any(|home| open.contains(home));
        let ended_bytes = |all: &[Kept]| -> usize {
            all.iter().filter(|kept| has_ended(kept)).map(|kept| kept.recording.bytes()).sum()
        };
        while self.kept.len() >= MAX_RECORDINGS || ended_bytes(&self.kept) > MAX_ENDED_BYTES {
            self.kept.remove(self.kept.iter().position(has_ended).unwrap_or(0));
        }
        self.kept.push(Kept { homes: vec![home], recording: Recording::new(start) });
    }

    pub fn adopt(&mut self, opener: &Home, popup: Home) {
        if !self.knows(&popup)
            && let Some(kept) = self.kept_of(opener)
        {
            kept.homes.push(popup);
        }
    }

    pub fn recording_of(&mut self, home: &Home) -> Option<&mut Recording> {
        self.kept_of(home).map(|kept| &mut kept.recording)
    }

    pub fn add(&mut self, home: &Home, frame: Option<String>, mut entry: Entry) {
        let Some(Kept { homes, recording }) = self.kept_of(home) else { return };
        if let Some(step) = &mut entry.step {
            let popup = homes.iter().position(|known| known == home).filter(|position| *position > 0);
            (step.window, step.frame) = (popup.and_then(|position| NonZeroUsize::new(position + 1)), frame);
        }
        recording.add(entry);
    }

    /// An address of the first one's origin is written without it, so that the replay runs on any server.
    pub fn navigate(&mut self, home: &Home, url: &str, bypass_csp: bool) {
        let Some(Recording { start, .. }) = self.recording_of(home) else { return };
        start.bypass_csp |= bypass_csp;
        let url = match (Url::parse(&start.url), Url::parse(url)) {
            (Ok(first), Ok(next)) if first.origin() == next.origin() && !next.path().starts_with("//") => {
                next[Position::BeforePath..].to_owned()
            }
            _ => url.to_owned(),
        };
        let args = Arguments::from_iter([("url".into(), url.into())]);
        let step = Step { tool: Open::TOOL.name.into(), args, ..Step::default() };
        self.add(home, None, Entry { step: Some(step), warning: None });
    }

    fn kept_of(&mut self, home: &Home) -> Option<&mut Kept> {
        self.kept.iter_mut().find(|kept| kept.homes.contains(home))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::MAX_RECORDED_BYTES;

    #[test]
    fn the_large_recordings_of_tabs_that_have_gone_do_not_pile_up() {
        let mut journal = Journal::default();
        for window in 0..10 {
            journal.start(Home::Window(window), Start::default(), &[Home::Window(0), Home::Window(window)]);
            let step = Step { tool: "x".repeat(MAX_RECORDED_BYTES - 100), ..Step::default() };
            journal.add(&Home::Window(window), None, Entry { step: Some(step), warning: None });
        }
        let known: Vec<_> = (0..10).filter(|window| journal.knows(&Home::Window(*window))).collect();
        assert_eq!(known, [0, 5, 6, 7, 8, 9]);
    }
}
