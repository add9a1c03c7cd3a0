//! What the page keeps from one link to the next: that it was the primary, and the pause of all tabs.

use std::cell::Cell;

use bridge_page::js::Js;
use vtable_tools::wire::{Memory, Role, SharedPause};

use crate::session_storage;

/// The item is a [`Memory`] as JSON.
const KEY: &str = "vtable-bridge-link-1";

pub struct LinkMemory(Cell<Memory>);

fn unix_ms() -> u64 {
    Js::global().get("Date").call("now", ()).ok().and_then(|now| now.number()).unwrap_or_default() as u64
}

impl LinkMemory {
    pub fn restore() -> Self {
        let stored = session_storage::get(KEY).and_then(|json| serde_json::from_str(&json).ok());
        Self(Cell::new(stored.unwrap_or_default()))
    }

    pub fn get(&self) -> Memory {
        self.0.get()
    }

    pub fn note_role(&self, role: Role) {
        let since = self.get().primary_since.unwrap_or_else(unix_ms);
        self.set(Memory { primary_since: (role == Role::Primary).then_some(since), ..self.get() });
    }

    pub fn note_pause(&self, pause: SharedPause) {
        self.set(Memory { pause, ..self.get() });
    }

    /// The user's choice holds here at once, and reaches a hub that is away with the next hello.
    pub fn turn_pause(&self, is_on: bool) {
        self.note_pause(SharedPause {
            is_on,
            changed_at: unix_ms().max(self.get().pause.changed_at.saturating_add(1)),
        });
    }

    /// The role is stored only now, because a tab that is opened from this one gets a copy of its storage.
    pub fn hand_to_next_page(&self) {
        store(self.get());
    }

    fn set(&self, memory: Memory) {
        self.0.set(memory);
        store(Memory { primary_since: None, ..memory });
    }
}

fn store(memory: Memory) {
    let is_empty = memory.primary_since.is_none() && memory.pause == SharedPause::default();
    session_storage::set(KEY, serde_json::to_string(&memory).ok().filter(|_| !is_empty).as_deref());
}
