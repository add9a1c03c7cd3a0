//! A reply that holds a list of records, and what it says of how many more there are.

use std::collections::HashSet;

use serde_json::Value as Json;
use vtable_tools::notation::date::is_date;

use crate::js::Js;

/// How deep a list may lie in its envelope, and a value in its record.
const DEPTH: usize = 4;
const KEYS: usize = 60;
/// These names are written in lower case, without separators.
const SIZE_NAMES: [&str; 10] =
    ["pagesize", "perpage", "limit", "size", "take", "top", "first", "rows", "length", "maxresultcount"];
const POSITION_NAMES: [&str; 14] = [
    "page",
    "pageno",
    "pagenum",
    "pagenumber",
    "pageindex",
    "current",
    "currentpage",
    "offset",
    "skip",
    "start",
    "cursor",
    "after",
    "startingafter",
    "pagetoken",
];
const COUNT_NAMES: [&str; 9] = [
    "totalcount",
    "totalelements",
    "totalitems",
    "totalrows",
    "totalrecords",
    "totalresults",
    "recordsfiltered",
    "rowcount",
    "odatacount",
];
/// These may as well be a sum of money, so they count only where something else speaks of pages.
const VAGUE_COUNT_NAMES: [&str; 2] = ["total", "count"];
const MORE_NAMES: [&str; 8] =
    ["hasmore", "hasnext", "hasnextpage", "next", "nextcursor", "nextpage", "nextpagetoken", "odatanextlink"];
/// What a list is called by an endpoint that serves nothing else.
const LIST_NAMES: [&str; 8] = ["data", "items", "rows", "list", "records", "results", "content", "value"];

/// What else such an endpoint may say.
const STATUS_NAMES: [&str; 8] = ["code", "status", "ok", "success", "msg", "message", "error", "timestamp"];

#[derive(Clone)]
pub struct ListReply {
    pub label: String,
    pub count: usize,
    pub total: Option<usize>,
    /// It says that more follow, or says nothing and is as long as was asked for.
    pub has_more: bool,
    /// It was asked for from a place after the first record.
    pub has_earlier: bool,
    /// The values in its first record and in its last.
    pub ends: [HashSet<String>; 2],
    /// What it is called in its envelope, and the names in its first record. One address may serve several lists.
    name: String,
    fields: HashSet<String>,
}

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
}

fn entries(object: &Js) -> impl Iterator<Item = (String, Js)> + use<> {
    let (object, keys) = (object.clone(), if object.is_array() { Vec::new() } else { object.keys() });
    keys.into_iter().take(KEYS).map(move |key| (plain(&key), object.at(key)))
}

/// Every entry of an envelope and of the objects in it, outermost first.
fn flatten(envelope: &Js) -> Vec<(String, Js)> {
    let (mut all, mut level) = (Vec::new(), vec![envelope.clone()]);
    for _ in 0..DEPTH {
        let found: Vec<_> = level.iter().take(KEYS).flat_map(entries).collect();
        level = found.iter().map(|(_, value)| value.clone()).filter(Js::is_object).collect();
        all.extend(found);
    }
    all
}

fn values_in(record: &Js) -> HashSet<String> {
    let values = if record.is_array() {
        record.items().take(KEYS).collect()
    } else {
        Vec::from_iter(flatten(record).into_iter().map(|(_, value)| value))
    };
    values.iter().filter(|value| !value.is_object() && !value.is_nullish()).map(Js::text).collect()
}

fn is_sum_in(list: &Js, total: usize) -> bool {
    let sum = |key: &String| {
        list.items().map(|record| record.at(key).text().parse::<f64>().ok()).sum::<Option<f64>>()
    };
    list.item(0).keys().iter().take(KEYS).filter_map(sum).any(|sum| (sum - total as f64).abs() < 0.005)
}

fn asked_for<'a>(content: &'a Json, names: &[&str]) -> Option<&'a Json> {
    match content {
        Json::Array(parts) => parts.iter().find_map(|part| asked_for(part, names)),
        Json::Object(pairs) => {
            let own = pairs.iter().find(|(name, value)| names.contains(&&*plain(name)) && !value.is_object());
            own.map(|(_, value)| value).or_else(|| pairs.values().find_map(|value| asked_for(value, names)))
        }
        _ => None,
    }
}

/// How many records a request asks for.
pub(super) fn page_size(content: &Json) -> Option<usize> {
    let size = asked_for(content, &SIZE_NAMES)?;
    size.as_str().map_or_else(|| size.as_u64()?.try_into().ok(), |text| text.parse().ok())
}

fn starts_later(asked: &Json) -> bool {
    POSITION_NAMES.iter().any(|name| {
        let text = asked_for(asked, &[name]).filter(|json| !json.is_null());
        let text =
            text.map(|json| json.as_str().map_or_else(|| json.to_string(), Into::into)).unwrap_or_default();
        // Pages may count from 1, and `start` may be a date.
        match (*name, text.parse::<u64>()) {
            ("cursor" | "after" | "startingafter" | "pagetoken", Err(_)) => {
                !["", "null", "undefined", "*"].contains(&&*text) && !is_date(&text)
            }
            (_, Ok(place)) => place > 1,
            (_, Err(_)) => false,
        }
    })
}

impl ListReply {
    /// `asked` gives the request's query and body, and `header` the total that a header gives.
    pub(super) fn read(
        label: &str,
        body: &Js,
        asked: impl FnOnce() -> Json,
        header: impl FnOnce() -> Option<usize>,
    ) -> Option<Self> {
        let envelope = if body.is_array() { vec![(String::new(), body.clone())] } else { flatten(body) };
        let lists = envelope
            .iter()
            .filter(|(_, value)| value.is_array() && (value.len() == 0 || value.item(0).is_object()));
        let (name, list) = lists.rev().max_by_key(|(_, list)| list.len())?;
        let named = |names: &[&str]| {
            envelope.iter().find(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value)
        };
        let number = |names: &[&str]| named(names)?.text().parse::<usize>().ok();
        let (asked, count) = (asked(), list.len());
        let size = page_size(&asked).or_else(|| number(&SIZE_NAMES));
        let is_paged = size.is_some()
            || asked_for(&asked, &POSITION_NAMES).is_some()
            || named(&POSITION_NAMES).or(named(&MORE_NAMES)).is_some();
        let is_neutral = |(name, value): &(String, Js)| {
            value.is_object() || VAGUE_COUNT_NAMES.iter().chain(&STATUS_NAMES).any(|known| known == name)
        };
        let is_only_list = LIST_NAMES.contains(&name.as_str()) && envelope.iter().all(is_neutral);
        let vague = || {
            number(&VAGUE_COUNT_NAMES)
                .filter(|total| *total != count && (is_paged || (is_only_list && !is_sum_in(list, *total))))
        };
        let total = number(&COUNT_NAMES).or_else(header).or_else(vague);
        // A `count` that equals the list's length may count either.
        let is_full = size == Some(count) && number(&["total"]) != Some(count);
        let has_more = named(&MORE_NAMES).map_or(total.is_none() && is_full, Js::is_truthy);
        Some(Self {
            label: label.into(),
            count,
            total,
            has_more,
            has_earlier: (size.is_some() || named(&MORE_NAMES).is_some()) && starts_later(&asked),
            name: name.clone(),
            fields: flatten(&list.item(0)).into_iter().map(|(name, _)| name).collect(),
            ends: [0, count.saturating_sub(1)].map(|row| values_in(&list.item(row))),
        })
    }

    pub fn has_field(&self, name: &str) -> bool {
        name.rsplit('.').next().is_some_and(|last| self.fields.contains(&plain(last)))
    }

    /// Whether both could be pages of one list.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.label, &self.name) == (&other.label, &other.name)
    }

    /// Whether it came from a file, which nobody can save to.
    pub fn is_from_file(&self) -> bool {
        self.label.ends_with(".json") || self.label.ends_with(":…")
    }
}
