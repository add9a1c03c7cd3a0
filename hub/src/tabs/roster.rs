//! Which tabs are connected, and which of them is the primary. No I/O.

use vtable_tools::TabId;
use vtable_tools::wire::{Refusal, Role};

use crate::limits::MAX_TABS;

/// The connected tabs, each with a `T`. Exactly one is the primary, unless there are none.
pub struct Roster<T> {
    /// Oldest first.
    tabs: Vec<(TabId, T)>,
    primary: Option<TabId>,
}

impl<T> Roster<T> {
    pub fn new() -> Self {
        Self { tabs: Vec::new(), primary: None }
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

    /// When the primary leaves, the oldest observer takes over.
    pub fn leave(&mut self, id: &TabId) {
        self.tabs.retain(|(other, _)| other != id);
        if self.primary() == Some(id) {
            self.primary = self.tabs.first().map(|(oldest, _)| oldest.clone());
        }
    }

    /// Returns whether the tab is connected; if not, nothing changes.
    pub fn make_primary(&mut self, id: &TabId) -> bool {
        let is_connected = self.get(id).is_some();
        if is_connected {
            self.primary = Some(id.clone());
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

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (&TabId, Role, &T)> {
        let role = |id| if self.primary() == Some(id) { Role::Primary } else { Role::Observer };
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
