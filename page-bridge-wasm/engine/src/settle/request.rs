//! One of the app's requests, and what can be read from it and from its reply.

use std::cell::OnceCell;

use serde_json::Value as Json;
use vtable_tools::clip;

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
/// Where servers put the reason for a refusal.
const MESSAGE_KEYS: [&str; 9] =
    ["message", "msg", "errorMessage", "errmsg", "detail", "reason", "error", "errors", "title"];
const MESSAGE_CHARS: usize = 200;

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
    /// The query's pairs as an object, and the body as JSON. None if the body can't be read.
    pub content: Option<Json>,
    pub precedent: Precedent,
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
    }

    pub(super) fn only_reads(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    /// A path with a word before the last is as likely to be an app's own, such as `/tracking/7/status`.
    pub(super) fn is_telemetry(&self) -> bool {
        let named = self.path.iter().rev().take_while(|segment| segment.parse::<u64>().is_err()).take(2);
        let mut words = named.chain([&self.host]).flat_map(|text| text.split(['.', '-', '_']));
        let names_event = ["event", "eventName", "event_name"].iter().any(|name| self.has_name(name));
        matches!(self.method.as_str(), "GET" | "POST")
            && (names_event
                || words.any(|word| TELEMETRY_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))))
    }

    pub(super) fn may_bring_rows(&self) -> bool {
        match self.precedent {
            Precedent::BroughtRows => true,
            Precedent::None => self.only_reads() && !self.is_telemetry(),
            Precedent::Other => false,
        }
    }

    /// Each scalar in it, with the name that it stands under and how deep.
    pub(super) fn scalars(&self) -> Vec<Scalar<'_>> {
        let (mut found, mut rest) =
            (Vec::new(), Vec::from_iter(self.content.iter().map(|json| ("", json, 0))));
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

    /// Whether an answer of 200 says that it failed. A name that was sent too is only a field of the record.
    pub(super) fn is_declined(&self) -> bool {
        let Some(Ending::Answered { status: ..400, body }) = self.ending.get() else { return false };
        let own = |name: &str| body.get(name).filter(|_| !self.has_name(name));
        let is_filled = |json: &Json| {
            json.is_object() || json.get(0).is_some() || json.as_str().is_some_and(|text| !text.is_empty())
        };
        ["ok", "success"].into_iter().filter_map(own).any(|flag| *flag == false)
            || ["error", "errors"].into_iter().filter_map(own).any(is_filled)
    }

    /// The server's own words, if it gave any.
    pub(super) fn message(&self) -> Option<String> {
        let Some(Ending::Answered { body, status }) = self.ending.get() else { return None };
        let message = message_in(body).filter(|_| body.is_object() || *status >= 400);
        message.map(|text| clip(text.trim(), MESSAGE_CHARS).into_owned())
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

fn message_in(json: &Json) -> Option<&str> {
    match json {
        Json::String(text) => Some(text.as_str()).filter(|text| !text.trim().is_empty()),
        Json::Array(items) => items.first().and_then(message_in),
        _ => MESSAGE_KEYS.iter().find_map(|key| message_in(json.get(key)?)),
    }
}
