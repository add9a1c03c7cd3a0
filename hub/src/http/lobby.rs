//! Bounds the connections that have shown no token. When there is no room the oldest is thrown out, rather than
//! the newest turned away, so idle strangers can't keep a real tab or agent from getting in.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use crate::limits::MAX_STRANGERS;
use crate::lock;

#[derive(Clone, Default)]
pub struct Lobby {
    /// Oldest first.
    strangers: Arc<Mutex<VecDeque<Arc<Notify>>>>,
}

/// One connection's place in the lobby.
pub struct Ticket {
    lobby: Lobby,
    eviction: Arc<Notify>,
}

impl Lobby {
    pub fn enter(&self) -> Ticket {
        let mut strangers = lock(&self.strangers);
        if strangers.len() >= MAX_STRANGERS
            && let Some(oldest) = strangers.pop_front()
        {
            oldest.notify_one();
        }
        let eviction = Arc::new(Notify::new());
        strangers.push_back(eviction.clone());
        Ticket { lobby: self.clone(), eviction }
    }
}

impl Ticket {
    /// Completes when the connection has to go.
    pub async fn evicted(&self) {
        self.eviction.notified().await;
    }

    /// The connection has shown a token, and is safe from now on.
    pub fn admit(&self) {
        lock(&self.lobby.strangers).retain(|other| !Arc::ptr_eq(other, &self.eviction));
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.admit();
    }
}
