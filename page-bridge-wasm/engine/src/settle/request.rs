//! One of the app's requests, and what can be read from it and from its reply.

use std::cell::OnceCell;

use serde_json::Value as Json;

use super::answer::message_in;

/// Words in a host or a path that belong to usage and error reporting.
const TELEMETRY_WORDS: [&str; 12] = [
    "analytics",
    "telemetry",
    "track",
    "tracking",
    "beacon",
    "metrics",
    "collect",
    "rum",
    "sentry",
    "log",
    "logs",
    "pixel",
];

/// What earlier requests to the same address were like.
#[derive(Clone, Copy, PartialEq)]
pub enum Precedent {
    None,
    /// The last one brought a list of records, and is over.
    BroughtRows,
    /// A poll, a stream or the like.
    Other,
}

pub struct Request {
    /// The method and the address, fit to be reported.
    pub label: String,
    pub method: String,
    pub host: String,
    /// Decoded.
    pub path: Vec<String>,
    /// The query's pairs as an object, and the body as JSON. Unset while the body is being read, and None if it can't be.
    pub content: OnceCell<Option<Json>>,
    pub precedent: Precedent,
    /// It may be known before the ending, which waits for the body.
    pub status: OnceCell<u16>,
    pub ending: OnceCell<Ending>,
}

pub enum Ending {
    /// `body` is null unless it is JSON or short text.
    Answered { status: u16, body: Json },
    /// Why no answer came.
    Failed(String),
    /// The app withdrew it.
    Aborted,
}

impl Request {
    pub fn is_over(&self) -> bool {
        self.ending.get().is_some()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.ending.get(), Some(Ending::Answered { status: 400.., .. } | Ending::Failed(_)))
            || matches!(self.status.get(), Some(400..))
    }

    pub(super) fn is_aborted(&self) -> bool {
        matches!(self.ending.get(), Some(Ending::Aborted))
    }

    /// Whether one could be another try of the other.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.method, &self.path) == (&other.method, &other.path)
    }

    pub(super) fn content(&self) -> Option<&Json> {
        self.content.get()?.as_ref()
    }

    pub(super) fn only_reads(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    /// A path with a word before the last is as likely to be an app's own, such as `/tracking/7/status`.
    pub(super) fn is_telemetry(&self, is_field: &dyn Fn(&str) -> bool) -> bool {
        let named = self.path.iter().rev().take_while(|segment| segment.parse::<u64>().is_err()).take(2);
        let mut words = named.chain([&self.host]).flat_map(|text| text.split(['.', '-', '_']));
        let names_event =
            ["event", "eventName", "event_name"].iter().any(|name| !is_field(name) && self.has_name(name));
        matches!(self.method.as_str(), "GET" | "POST")
            && (names_event
                || words.any(|word| TELEMETRY_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))))
    }

    pub(super) fn may_bring_rows(&self) -> bool {
        match self.precedent {
            Precedent::BroughtRows => true,
            Precedent::None => self.only_reads() && !self.is_telemetry(&|_| false),
            Precedent::Other => false,
        }
    }

    /// Each scalar in it, with the name that it stands under and how deep.
    pub(super) fn scalars(&self) -> Vec<Scalar<'_>> {
        let (mut found, mut rest) = (Vec::new(), Vec::from_iter(self.content().map(|json| ("", json, 0))));
        while let Some((name, json, depth)) = rest.pop() {
            match json {
                Json::Object(entries) => {
                    rest.extend(entries.iter().map(|(name, json)| (name.as_str(), json, depth + 1)))
                }
                Json::Array(items) => rest.extend(items.iter().map(|json| (name, json, depth))),
                Json::String(text) => found.push(Scalar { name, text: text.clone(), depth }),
                Json::Null => found.push(Scalar { name, text: String::new(), depth }),
                other => found.push(Scalar { name, text: other.to_string(), depth }),
            }
        }
        found
    }

    fn has_name(&self, name: &str) -> bool {
        self.scalars().iter().any(|scalar| scalar.name == name)
    }

    /// The server's own words, if it gave any.
    pub(super) fn message(&self) -> Option<String> {
        let Some(Ending::Answered { body, status }) = self.ending.get() else { return None };
        message_in(body).filter(|_| body.is_object() || *status >= 400)
    }

    /// How it ended, as a sentence.
    pub(super) fn failure(&self) -> String {
        match self.ending.get() {
            Some(Ending::Answered { status: status @ 400.., .. }) => {
                format!("{} answered {status}.", self.label)
            }
            Some(Ending::Failed(why)) => format!("{} failed: {why}.", self.label),
            _ => format!("{} was declined.", self.label),
        }
    }
}

pub(super) struct Scalar<'a> {
    pub name: &'a str,
    pub text: String,
    pub depth: usize,
}
