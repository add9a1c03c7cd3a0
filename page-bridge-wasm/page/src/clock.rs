//! The clock for long loops, which keep the page from answering the hub's heartbeat.

use std::cell::Cell;

use crate::js;

thread_local!(static LISTENER: Cell<fn(f64)> = const { Cell::new(|_| {}) });

/// Sets who is told the time at each [`keep_alive`].
pub fn on_keep_alive(listener: fn(f64)) {
    LISTENER.set(listener);
}

/// Reads the clock, and lets the hub know that the page is at work.
pub fn keep_alive() -> f64 {
    let now = js::now();
    LISTENER.get()(now);
    now
}
