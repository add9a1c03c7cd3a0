//! `ui_events`.

use std::cmp::Reverse;
use std::ops::Not;

use bridge_engine::reply::{Json, Reply, first};
use bridge_page::dom::roots::Roots;
use bridge_page::js;
use bridge_page::watch::Monitor;
use bridge_page::watch::event_log::{Class, Cursor, Event};
use serde::Serialize;
use vtable_tools::catalog::watch::Events;
use vtable_tools::{Code, Result};

#[derive(Serialize)]
struct Body<'a> {
    #[serde(skip_serializing_if = "Not::not")]
    truncated: bool,
    cursor: Cursor,
    #[serde(skip_serializing_if = "Not::not")]
    dropped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames_out_of_reach: Option<usize>,
    events: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    event: &'a Event,
    ms_ago: u64,
}

pub fn handle(args: &Events, monitor: &Monitor, reply: &Reply) -> Result<Json> {
    monitor.refresh();
    let (event_log, since, now) = (&monitor.event_log, args.since.map_or(0, |since| since.get()), js::now());
    if since > event_log.latest() {
        return Err(Code::BadArguments.error(format!(
            "This tab's latest cursor is {}, so {since} is from another tab or page load. Leave `since` out.",
            event_log.latest()
        )));
    }
    let is_wanted = |class: Class| {
        args.kind.is_none_or(|kind| kind == class.kind) && (class.is_failure() || !args.failures)
    };
    let (entries, dropped) =
        (event_log.since(since, is_wanted), event_log.has_dropped_since(since, is_wanted));
    let frames_out_of_reach = Some(Roots::of_page().frames_out_of_reach()).filter(|frames| *frames > 0);
    // At least one event, or a caller that follows the cursor would never get on.
    reply.between(entries.len().min(1), entries.len(), |count| {
        let (shown, truncated) = (first(&entries, count), count < entries.len());
        let cursor = shown.last().filter(|_| truncated).map_or(event_log.latest(), |entry| entry.cursor);
        let mut events: Vec<_> = shown
            .iter()
            .map(|entry| Listed { event: &entry.event, ms_ago: (now - entry.at) as u64 })
            .collect();
        // What a hosting browser saw reaches the event log a little late.
        events.sort_by_key(|listed| Reverse(listed.ms_ago));
        Body { truncated, cursor, dropped, frames_out_of_reach, events }
    })
}
