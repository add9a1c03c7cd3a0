//! Turns what the hosting browser saw into the event log's events, with the same care for secrets as the hooks take.

use vtable_tools::clip;
use vtable_tools::host::{Happening, Seen};

use super::console;
use super::content::{Overlay, TEXT_CHARS};
use super::event_log::{Event, Logged, Requested};
use super::monitor::Monitor;
use super::network::URL_CHARS;
use super::overlay::Kind;
use super::privacy::{redact_url, redact_urls_in};
use crate::js;

pub fn record(monitor: &Monitor, seen: Vec<Seen>) {
    let (passwords, now) = (monitor.passwords(), js::now());
    for Seen { ms_ago, what } in seen {
        let event = match what {
            Happening::Logged { level, parts, source } => Event::Console(Logged {
                level,
                text: redact_urls_in(&passwords.redact(&console::format(parts.into_iter()), TEXT_CHARS)),
                source: source.map(|(url, line)| format!("{}:{line}", redact_url(&url))),
                frame: None,
            }),
            Happening::Requested { method, url, ending } => {
                let url = clip(&redact_url(&url), URL_CHARS).into_owned();
                Event::Network(Requested { method, url, ending, frame: None })
            }
            Happening::Dialog { kind, text, accepted } => {
                let kind = [Kind::Alert, Kind::Prompt].into_iter().find(|known| known.as_str() == kind);
                let kind = kind.unwrap_or(Kind::Confirm);
                let accepted = (kind != Kind::Alert).then_some(accepted);
                Event::Overlay {
                    overlay: Overlay { accepted, ..Overlay::new(kind, passwords.redact(&text, TEXT_CHARS)) },
                }
            }
        };
        monitor.event_log.add_at(now - ms_ago, event);
    }
}
