//! Whether an agent is at work, for the closed badge.

use std::cell::Cell;

use bridge_page::js;
use wasm_bindgen_futures::spawn_local;

use crate::bridge::Bridge;

/// Most calls are over too soon to be seen.
const LINGER_MS: f64 = 2000.0;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    #[default]
    None,
    Reading,
    Acting,
}

#[derive(Default)]
pub struct Activity {
    work: Cell<Work>,
    running: Cell<usize>,
    last_end: Cell<f64>,
}

/// A call counts for as long as this lives.
pub struct RunningCall<'a>(&'a Activity);

impl Activity {
    pub fn work(&self) -> Work {
        self.work.get()
    }

    pub fn begin(&self, bridge: &Bridge, may_change_page: bool) -> RunningCall<'_> {
        let (before, work) = (self.work(), if may_change_page { Work::Acting } else { Work::Reading });
        self.running.set(self.running.get() + 1);
        if work > before && bridge.attachments.show_badge() {
            self.work.set(work);
            super::refresh(bridge);
            if before == Work::None {
                spawn_local(end_when_quiet());
            }
        }
        RunningCall(self)
    }
}

impl Drop for RunningCall<'_> {
    fn drop(&mut self) {
        self.0.running.set(self.0.running.get().saturating_sub(1));
        self.0.last_end.set(js::now());
    }
}

async fn end_when_quiet() {
    let Ok(bridge) = Bridge::of_page() else { return };
    let Activity { work, running, last_end } = &bridge.badge.activity;
    let mut left = LINGER_MS;
    while left > 0.0 {
        js::sleep(left).await;
        left = if running.get() > 0 { LINGER_MS } else { last_end.get() + LINGER_MS - js::now() };
    }
    work.set(Work::None);
    super::refresh(&bridge);
}
