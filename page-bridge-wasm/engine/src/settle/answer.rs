//! What the body of a server's answer says of a save: that all of it failed, or which of its records did.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value as Json};
use vtable_tools::clip;

use super::writes::Write;

/// Where servers put the reason for a refusal.
const MESSAGE_KEYS: [&str; 9] =
    ["message", "msg", "errorMessage", "errmsg", "detail", "reason", "error", "errors", "title"];
const MESSAGE_CHARS: usize = 200;
/// How the name of a list of refused records begins, and a `status` that means failure.
const FAILURE_STEMS: [&str; 5] = ["err", "fail", "reject", "invalid", "conflict"];

#[derive(Default)]
pub(super) struct Answer {
    /// As a whole, it says that something failed.
    pub is_declined: bool,
    /// By the last part of their key: the records that it names as refused, with any reason, and the others.
    pub refused: HashMap<String, Option<String>>,
    pub accepted: HashSet<String>,
}

impl Answer {
    /// `write` is any of the edit's. `is_data` tells the names that belong to a record, and so are no verdict.
    pub fn read(body: &Json, write: &Write, is_data: &dyn Fn(&str) -> bool) -> Self {
        let is_declined = body.as_object().is_some_and(|entries| says_failure(entries, is_data));
        let mut answer = Self { is_declined, ..Self::default() };
        let Some((key, _)) = write.key.last() else { return answer };
        // With whether each is in a list of failures, and whether it is an item of a list.
        let mut rest = vec![(body, false, false)];
        while let Some((json, has_failed, is_item)) = rest.pop() {
            match json {
                Json::Array(items) => rest.extend(items.iter().map(|item| (item, has_failed, true))),
                Json::Object(entries) => match entries.get(key).filter(|_| is_item) {
                    Some(key) => answer.note(key, has_failed || says_failure(entries, is_data), json),
                    None => rest.extend(
                        entries
                            .iter()
                            .filter(|(name, _)| !is_data(name))
                            .map(|(name, json)| (json, has_failed || is_failure_word(name), false)),
                    ),
                },
                key if is_item => answer.note(key, has_failed, &Json::Null),
                _ => {}
            }
        }
        answer
    }

    fn note(&mut self, key: &Json, has_failed: bool, entry: &Json) {
        if has_failed {
            self.refused.insert(text_of(key), message_in(entry));
        } else {
            self.accepted.insert(text_of(key));
        }
    }
}

pub(super) fn text_of(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), Into::into)
}

fn is_failure_word(word: &str) -> bool {
    FAILURE_STEMS.iter().any(|stem| word.to_lowercase().starts_with(stem))
}

fn says_failure(entries: &Map<String, Json>, is_data: &dyn Fn(&str) -> bool) -> bool {
    let is_filled = |json: &Json| {
        json.is_object() || json.get(0).is_some() || json.as_str().is_some_and(|text| !text.is_empty())
    };
    entries.iter().filter(|(name, _)| !is_data(name)).any(|(name, json)| match name.as_str() {
        "ok" | "success" => *json == false,
        "error" | "errors" => is_filled(json) || *json == true,
        "errcode" | "errno" => json.as_i64().is_some_and(|code| code != 0),
        "code" | "status" | "statusCode" => match text_of(json).parse::<i64>() {
            Ok(code) => matches!(code, ..0 | 400..600),
            Err(_) => json.as_str().is_some_and(is_failure_word),
        },
        _ => false,
    })
}

/// The server's own words, if it gave any.
pub(super) fn message_in(json: &Json) -> Option<String> {
    match json {
        Json::String(text) if text.trim().is_empty() => None,
        Json::String(text) => Some(clip(text.trim(), MESSAGE_CHARS).into_owned()),
        Json::Array(items) => items.first().and_then(message_in),
        _ => MESSAGE_KEYS.iter().find_map(|key| message_in(json.get(key)?)),
    }
}
