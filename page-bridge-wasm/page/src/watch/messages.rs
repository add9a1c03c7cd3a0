//! What the app tells its user during a call, in toasts and dialogs.

use std::rc::Rc;

use vtable_tools::Error;

use super::content::Overlay;
use super::event_log::Cursor;
use super::monitor::Monitor;
use super::overlay::Kind;
use crate::dom::wait;

/// A framework draws a toast after the code that asked for it has returned.
const FRAMES_TO_DRAW: usize = 2;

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

    /// Adds the last to a refusal, whose cause it likely tells. [`super::Dialogs`] adds those of native dialogs.
    pub async fn add_to(&self, refusal: Error) -> Error {
        for _ in 0..FRAMES_TO_DRAW {
            wait::next_frame().await;
        }
        let is_drawn =
            |overlay: &Overlay| !matches!(overlay.kind, Kind::Alert | Kind::Confirm | Kind::Prompt);
        let Some(words) = self.overlays().filter(is_drawn).last().map(words_of) else { return refusal };
        let message = format!("{} The app showed \"{words}\".", refusal.message);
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
