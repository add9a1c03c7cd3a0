//! `ui_events`.

use std::ops::Not;

use serde::Serialize;
use vtable_tools::catalog::watch::{EventKind, Events};
use vtable_tools::{Code, Result};

use super::journal::{Cursor, Entry, Event};
use super::monitor::Monitor;
use super::roots::Roots;
use crate::js;
use crate::reply::{Json, Reply, first};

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
    let (journal, since, now) = (&monitor.journal, args.since.map_or(0, |since| since.get()), js::now());
    if since > journal.latest() {
        return Err(Code::BadArguments.error(format!(
            "This tab's latest cursor is {}, so {since} is from another tab or page load. Leave `since` out.",
            journal.latest()
        )));
    }
    let kinds =
        args.kind.map_or(vec![EventKind::Overlay, EventKind::Console, EventKind::Network], |kind| vec![kind]);
    let mut entries: Vec<Entry> = kinds.iter().flat_map(|kind| journal.since(*kind, since)).collect();
    entries.sort_by_key(|entry| entry.cursor);
    let dropped = kinds.iter().any(|kind| journal.has_dropped_since(*kind, since));
    let frames_out_of_reach = Some(Roots::of_page().frames_out_of_reach()).filter(|frames| *frames > 0);
    // At least one event, or a caller that follows the cursor would never get on.
    reply.between(entries.len().min(1), entries.len(), |count| {
        let (shown, truncated) = (first(&entries, count), count < entries.len());
        let cursor = shown.last().filter(|_| truncated).map_or(journal.latest(), |entry| entry.cursor);
        let events = shown
            .iter()
            .map(|entry| Listed { event: &entry.event, ms_ago: (now - entry.at) as u64 })
            .collect();
        Body { truncated, cursor, dropped, frames_out_of_reach, events }
    })
}
