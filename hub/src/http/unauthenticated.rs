//! Bounds the connections that have shown no token. At the limit the oldest is closed and the newest accepted, so
//! idle connections can't lock out a real tab or agent.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use crate::limits::MAX_UNAUTHENTICATED_CONNECTIONS;
use crate::lock;

#[derive(Clone, Default)]
pub struct Unauthenticated {
    /// Oldest first.
    connections: Arc<Mutex<VecDeque<Arc<Notify>>>>,
}

/// One connection's place in the list.
pub struct Slot {
    unauthenticated: Unauthenticated,
    eviction: Arc<Notify>,
}

impl Unauthenticated {
    pub fn add(&self) -> Slot {
        let mut connections = lock(&self.connections);
        if connections.len() >= MAX_UNAUTHENTICATED_CONNECTIONS
            && let Some(oldest) = connections.pop_front()
        {
            oldest.notify_one();
        }
        let eviction = Arc::new(Notify::new());
        connections.push_back(eviction.clone());
        Slot { unauthenticated: self.clone(), eviction }
    }
}

impl Slot {
    /// Completes when the connection must be closed.
    pub async fn evicted(&self) {
        self.eviction.notified().await;
    }

    /// The connection has shown a token, so it is never evicted.
    pub fn mark_authenticated(&self) {
        lock(&self.unauthenticated.connections).retain(|other| !Arc::ptr_eq(other, &self.eviction));
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.mark_authenticated();
    }
}
