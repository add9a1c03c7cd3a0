//! What the app tells its user during a call, in toasts and dialogs.

use std::collections::HashSet;
use std::rc::Rc;

use vtable_tools::Error;

use super::content::Overlay;
use super::event_log::Cursor;
use super::monitor::Monitor;
use super::overlay::Kind;
use crate::dom::wait;

/// A framework draws a toast after the code that asked for it has returned.
const FRAMES_TO_DRAW: usize = 2;
/// A validator may show one for each cell that it refuses.
const QUOTED: usize = 3;

pub struct Messages {
    monitor: Rc<Monitor>,
    began: Cursor,
}

impl Messages {
    pub(super) fn begin(monitor: Rc<Monitor>) -> Self {
        Self { began: monitor.event_log.latest(), monitor }
    }

    pub(super) fn all(&self) -> Vec<String> {
        self.overlays().map(words_of).collect()
    }

    /// Adds the first few to a refusal, whose cause they likely tell. [`super::Dialogs`] adds those of native dialogs.
    pub async fn add_to(&self, refusal: Error) -> Error {
        for _ in 0..FRAMES_TO_DRAW {
            wait::next_frame().await;
        }
        let is_drawn =
            |overlay: &Overlay| !matches!(overlay.kind, Kind::Alert | Kind::Confirm | Kind::Prompt);
        let mut seen = HashSet::new();
        let distinct =
            self.overlays().filter(is_drawn).map(words_of).filter(|words| seen.insert(words.clone()));
        let quotes: Vec<_> = distinct.take(QUOTED).map(|words| format!("\"{words}\"")).collect();
        if quotes.is_empty() {
            return refusal;
        }
        let message = format!("{} The app showed {}.", refusal.message, quotes.join(", "));
        refusal.reworded(message)
    }

    fn overlays(&self) -> impl Iterator<Item = Overlay> {
        self.monitor.scan_overlays();
        let overlays = self.monitor.event_log.overlays_since(self.began).into_iter();
        overlays.filter(|overlay| {
            !matches!(overlay.kind, Kind::Dropdown | Kind::Tooltip) && !overlay.text.is_empty()
        })
    }
}

fn words_of(overlay: Overlay) -> String {
    format!("{} {}", overlay.title, overlay.text).trim().to_owned()
}
