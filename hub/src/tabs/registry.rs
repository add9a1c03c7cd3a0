//! Which tabs are connected, and which of them is the primary. No I/O.

use std::collections::HashMap;
use std::time::Instant;

use vtable_tools::TabId;
use vtable_tools::wire::{Refusal, Role};

use crate::limits::{MAX_TABS, RECLAIM_TIME};

/// The connected tabs, each with a `T`. Exactly one is the primary, unless there are none.
pub struct Registry<T> {
    /// Oldest first.
    tabs: Vec<(TabId, T)>,
    primary: Option<TabId>,
    /// Each frame with the tab of its page. A frame has its page's role, and never one of its own.
    frames: HashMap<TabId, TabId>,
    /// The primary that left last, until the role is given to another on purpose.
    departed: Option<TabId>,
    /// Set while the primary is one that nobody has chosen or written to.
    provisional: Option<Provisional>,
}

/// The time in which the tab that was the primary before a reload or a restart can have its role back.
struct Provisional {
    until: Instant,
    /// Since when the present primary says it has been one.
    claim: Option<u64>,
}

impl Provisional {
    fn from(now: Instant) -> Self {
        Self { until: now + RECLAIM_TIME, claim: None }
    }
}

impl<T> Registry<T> {
    pub fn new() -> Self {
        Self { tabs: Vec::new(), primary: None, frames: HashMap::new(), departed: None, provisional: None }
    }

    /// A new tab becomes the primary only if it is the only tab.
    pub fn join(&mut self, id: TabId, tab: T, now: Instant) -> Result<(), Refusal> {
        if self.get(&id).is_some() {
            return Err(Refusal::TabTaken);
        }
        if self.tabs.len() >= MAX_TABS {
            return Err(Refusal::Full);
        }
        if self.primary.is_none() {
            (self.primary, self.provisional) = (Some(id.clone()), Some(Provisional::from(now)));
        }
        self.tabs.push((id, tab));
        Ok(())
    }

    /// Frames may take only half of the places, so that pages can still join.
    pub fn join_as_frame(&mut self, id: TabId, page: TabId, tab: T, now: Instant) -> Result<(), Refusal> {
        if self.frames.len() >= MAX_TABS / 2 || self.get(&page).is_none() {
            return Err(Refusal::Full);
        }
        self.join(id.clone(), tab, now).map(|()| drop(self.frames.insert(id, page)))
    }

    /// For a tab that had been the primary `since` then, until it lost its link. The earliest claim wins, since a tab
    /// that only stood in for a moment makes one too.
    pub fn reclaim(&mut self, id: &TabId, since: u64, now: Instant) {
        if let Some(provisional) = &mut self.provisional
            && now < provisional.until
            && provisional.claim.is_none_or(|other| since < other)
        {
            (self.primary, provisional.claim) = (Some(id.clone()), Some(since));
        }
    }

    /// A primary that an agent has begun to write to keeps its role.
    pub fn note_write(&mut self, id: &TabId) {
        if self.primary() == Some(self.page_of(id)) {
            self.provisional = None;
        }
    }

    /// Makes `successor` the primary if `last` is, or was when it left.
    pub fn pass_role(&mut self, last: &TabId, successor: &TabId) {
        if self.primary() == Some(last) || self.departed.as_ref() == Some(last) {
            self.make_primary(successor);
        }
    }

    /// When the primary leaves, the oldest observer takes over.
    pub fn leave(&mut self, id: &TabId, now: Instant) {
        self.tabs.retain(|(other, _)| other != id);
        self.frames.remove(id);
        if self.primary() == Some(id) {
            (self.departed, self.provisional) = (Some(id.clone()), Some(Provisional::from(now)));
            self.primary =
                self.tabs.iter().map(|(id, _)| id).find(|id| !self.frames.contains_key(id)).cloned();
        }
    }

    /// Returns whether the tab is connected; if not, nothing changes.
    pub fn make_primary(&mut self, id: &TabId) -> bool {
        let page = self.page_of(id).clone();
        let is_connected = self.get(id).is_some() && self.get(&page).is_some();
        if is_connected {
            (self.primary, self.departed, self.provisional) = (Some(page), None, None);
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

    fn registry(names: &[&str]) -> Registry<()> {
        let mut registry = Registry::new();
        for name in names {
            registry.join(id(name), (), Instant::now()).unwrap();
        }
        registry
    }

    /// The tabs in order, with a star on the primary.
    fn summary(registry: &Registry<()>) -> String {
        let mark = |role| if role == Role::Primary { "*" } else { "" };
        registry.iter().map(|(id, role, ())| format!("{id}{}", mark(role))).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_first_tab_stays_primary_while_observers_come_and_go() {
        let mut registry = registry(&["a", "b", "c"]);
        registry.leave(&id("b"), Instant::now());
        registry.join(id("b"), (), Instant::now()).unwrap();
        assert_eq!(summary(&registry), "a* c b");
    }

    #[test]
    fn the_oldest_observer_takes_over() {
        let mut registry = registry(&["a", "b", "c"]);
        assert!(registry.make_primary(&id("b")));
        assert_eq!(summary(&registry), "a b* c");
        registry.leave(&id("b"), Instant::now());
        assert_eq!(summary(&registry), "a* c");
    }

    #[test]
    fn a_returning_primary_without_a_claim_is_an_observer_unless_it_is_alone() {
        let mut registry = registry(&["a", "b"]);
        registry.leave(&id("a"), Instant::now());
        registry.join(id("a"), (), Instant::now()).unwrap();
        assert_eq!(summary(&registry), "b* a");
        registry.leave(&id("a"), Instant::now());
        registry.leave(&id("b"), Instant::now());
        assert_eq!(registry.primary(), None);
        registry.join(id("a"), (), Instant::now()).unwrap();
        assert_eq!(summary(&registry), "a*");
    }

    #[test]
    fn the_earliest_claim_gets_the_role_back() {
        let mut registry = registry(&["a", "b", "c", "d"]);
        for (name, since) in [("b", 20), ("c", 10), ("d", 15)] {
            registry.reclaim(&id(name), since, Instant::now());
        }
        assert_eq!(summary(&registry), "a b c* d");
    }

    #[test]
    fn no_claim_displaces_a_primary_that_was_chosen_or_written_to_or_has_lasted() {
        let [mut chosen, mut written, mut lasting] = [(); 3].map(|()| registry(&["a", "b"]));
        chosen.make_primary(&id("a"));
        chosen.reclaim(&id("b"), 1, Instant::now());
        written.note_write(&id("a"));
        written.reclaim(&id("b"), 1, Instant::now());
        lasting.reclaim(&id("b"), 1, Instant::now() + RECLAIM_TIME);
        assert_eq!([&chosen, &written, &lasting].map(summary), ["a* b"; 3]);
    }

    #[test]
    fn a_refusal_changes_nothing() {
        let mut registry = registry(&["a", "b"]);
        assert_eq!(registry.join(id("a"), (), Instant::now()), Err(Refusal::TabTaken));
        assert!(!registry.make_primary(&id("z")));
        assert_eq!(summary(&registry), "a* b");
    }
}
