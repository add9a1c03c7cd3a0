//! The clock for long loops, which keep the page from answering the hub's heartbeat.

use std::cell::Cell;

use crate::js::{self, Js};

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

/// In ISO 8601.
pub fn time_of_day() -> String {
    let now = Js::global().get("Date").construct(()).and_then(|now| now.call("toISOString", ()));
    now.map(|now| now.text()).unwrap_or_default()
}
