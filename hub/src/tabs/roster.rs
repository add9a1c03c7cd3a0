//! Which tabs are connected, and which of them is the primary. No I/O.

use std::collections::HashMap;

use vtable_tools::TabId;
use vtable_tools::wire::{Refusal, Role};

use crate::limits::MAX_TABS;

/// The connected tabs, each with a `T`. Exactly one is the primary, unless there are none.
pub struct Roster<T> {
    /// Oldest first.
    tabs: Vec<(TabId, T)>,
    primary: Option<TabId>,
    /// Each frame with the tab of its page. A frame has its page's role, and never one of its own.
    frames: HashMap<TabId, TabId>,
    /// The primary that left last, until the role is given to another on purpose.
    departed: Option<TabId>,
}

impl<T> Roster<T> {
    pub fn new() -> Self {
        Self { tabs: Vec::new(), primary: None, frames: HashMap::new(), departed: None }
    }

    /// A newcomer never displaces anyone: it is the primary only if it is alone.
    pub fn join(&mut self, id: TabId, tab: T) -> Result<(), Refusal> {
        if self.get(&id).is_some() {
            return Err(Refusal::TabTaken);
        }
        if self.tabs.len() >= MAX_TABS {
            return Err(Refusal::Full);
        }
        self.primary.get_or_insert_with(|| id.clone());
        self.tabs.push((id, tab));
        Ok(())
    }

    /// Frames leave room for pages.
    pub fn join_as_frame(&mut self, id: TabId, page: TabId, tab: T) -> Result<(), Refusal> {
        if self.frames.len() >= MAX_TABS / 2 || self.get(&page).is_none() {
            return Err(Refusal::Full);
        }
        self.join(id.clone(), tab).map(|()| drop(self.frames.insert(id, page)))
    }

    /// Makes `heir` the primary if `last` is, or was when it left.
    pub fn pass_role(&mut self, last: &TabId, heir: &TabId) {
        if self.primary() == Some(last) || self.departed.as_ref() == Some(last) {
            self.make_primary(heir);
        }
    }

    /// When the primary leaves, the oldest observer takes over.
    pub fn leave(&mut self, id: &TabId) {
        self.tabs.retain(|(other, _)| other != id);
        self.frames.remove(id);
        if self.primary() == Some(id) {
            self.departed = Some(id.clone());
            self.primary =
                self.tabs.iter().map(|(id, _)| id).find(|id| !self.frames.contains_key(id)).cloned();
        }
    }

    /// Returns whether the tab is connected; if not, nothing changes.
    pub fn make_primary(&mut self, id: &TabId) -> bool {
        let page = self.page_of(id).clone();
        let is_connected = self.get(id).is_some() && self.get(&page).is_some();
        if is_connected {
            (self.primary, self.departed) = (Some(page), None);
        }
        is_connected
    }

    pub fn primary(&self) -> Option<&TabId> {
        self.primary.as_ref()
    }

    pub fn get(&self, id: &TabId) -> Option<&T> {
        self.tabs.iter().find(|(other, _)| other == id).map(|(_, tab)| tab)
    }

    pub fn get_mut(&mut self, id: &TabId) -> Option<&mut T> {
        self.tabs.iter_mut().find(|(other, _)| other == id).map(|(_, tab)| tab)
    }

    fn page_of<'a>(&'a self, id: &'a TabId) -> &'a TabId {
        self.frames.get(id).unwrap_or(id)
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (&TabId, Role, &T)> {
        let role = |id| if self.primary() == Some(self.page_of(id)) { Role::Primary } else { Role::Observer };
        self.tabs.iter().map(move |(id, tab)| (id, role(id), tab))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(name: &str) -> TabId {
        name.to_owned().try_into().unwrap()
    }

    fn roster(names: &[&str]) -> Roster<()> {
        let mut roster = Roster::new();
        for name in names {
            roster.join(id(name), ()).unwrap();
        }
        roster
    }

    /// The tabs in order, with a star on the primary.
    fn picture(roster: &Roster<()>) -> String {
        let mark = |role| if role == Role::Primary { "*" } else { "" };
        roster.iter().map(|(id, role, ())| format!("{id}{}", mark(role))).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_first_tab_stays_primary_while_observers_come_and_go() {
        let mut roster = roster(&["a", "b", "c"]);
        roster.leave(&id("b"));
        roster.join(id("b"), ()).unwrap();
        assert_eq!(picture(&roster), "a* c b");
    }

    #[test]
    fn the_oldest_observer_takes_over() {
        let mut roster = roster(&["a", "b", "c"]);
        assert!(roster.make_primary(&id("b")));
        assert_eq!(picture(&roster), "a b* c");
        roster.leave(&id("b"));
        assert_eq!(picture(&roster), "a* c");
    }

    #[test]
    fn a_returning_primary_is_an_observer_unless_it_is_alone() {
        let mut roster = roster(&["a", "b"]);
        roster.leave(&id("a"));
        roster.join(id("a"), ()).unwrap();
        assert_eq!(picture(&roster), "b* a");
        roster.leave(&id("a"));
        roster.leave(&id("b"));
        assert_eq!(roster.primary(), None);
        roster.join(id("a"), ()).unwrap();
        assert_eq!(picture(&roster), "a*");
    }

    #[test]
    fn a_refusal_changes_nothing() {
        let mut roster = roster(&["a", "b"]);
        assert_eq!(roster.join(id("a"), ()), Err(Refusal::TabTaken));
        assert!(!roster.make_primary(&id("z")));
        assert_eq!(picture(&roster), "a* b");
    }
}
