//! What a call in progress and its caller know of each other.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::watch;
use vtable_client::api::Stage;

#[derive(Clone, Default)]
pub struct Progress {
    pub stage: watch::Sender<Stage>,
    is_withdrawn: Arc<AtomicBool>,
}

impl Progress {
    pub fn reported_to(stage: watch::Sender<Stage>) -> Self {
        Self { stage, ..Self::default() }
    }

    pub fn enter(&self, stage: Stage) {
        self.stage.send_replace(stage);
    }

    pub fn withdraw(&self) {
        self.is_withdrawn.store(true, Ordering::Relaxed);
    }

    /// Whether the caller has hung up.
    pub fn is_withdrawn(&self) -> bool {
        self.is_withdrawn.load(Ordering::Relaxed)
    }
}
