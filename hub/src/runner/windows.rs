//! From a step's `window` and `frame` to the tab that is there now. A tab's id changes with each navigation.

use vtable_tools::{Code, Result, TabId};

use crate::browser::Place;
use crate::hub::Hub;

/// The browser's windows in the order that they opened. A closed one keeps its number.
#[derive(Default)]
pub struct Windows(Vec<u32>);

impl Windows {
    /// The hub is the replay's own, so each of its windows is the first one or a popup.
    pub fn refresh(&mut self, hub: &Hub) {
        let mut open: Vec<_> = places(hub).map(|place| place.window).collect();
        open.sort_unstable();
        for window in open {
            if !self.0.contains(&window) {
                self.0.push(window);
            }
        }
    }

    /// `number` counts from 1.
    pub fn tab(&mut self, hub: &Hub, number: usize, frame: Option<&str>) -> Result<TabId> {
        self.refresh(hub);
        let window = *self.0.get(number - 1).ok_or_else(|| {
            Code::NoTab.error(format!("Window {number} has not opened; only {} did.", self.0.len()))
        })?;
        hub.browsers.tab_at(&Place { window, frame: frame.map(str::to_owned) }).ok_or_else(|| {
            let Some(frame) = frame else {
                return Code::NoTab.error(format!("Window {number} is closed, or its page did not load."));
            };
            let frames = places(hub).filter(|place| place.window == window).filter_map(|place| place.frame);
            Code::NoTab.error(format!(
                "Window {number} has no frame `{frame}` of another origin. It has: {:?}. A frame of the page's own \
                 origin goes in `args`.",
                frames.collect::<Vec<_>>()
            ))
        })
    }
}

fn places(hub: &Hub) -> impl Iterator<Item = Place> {
    hub.tabs.sessions().tabs.into_iter().filter_map(|session| hub.browsers.place_of(&session.tab))
}
