//! What the page's requests carry and bring back: the evidence for whether a write was saved, and for whether a grid's
//! rows are only some of a server's. A body is looked at when the app reads it, and nothing of it is kept but a sample.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::{Rc, Weak};

use bridge_engine::settle::{Ending, Precedent, Request, Work};
use serde_json::Value as Json;
use vtable_tools::host::RequestEnding;
use wasm_bindgen_futures::spawn_local;
use web_sys::Window;

use super::hook::{Hook, tap};
use super::list_reply::{ListReply, page_size};
use crate::dom::wait;
use crate::js::{self, Js};
use crate::mask;

/// In UTF-16 units. Longer text is not parsed.
const LONGEST_BODY: usize = 2 << 20;
/// A reply that is not JSON is taken for a message if it is this short.
const LONGEST_MESSAGE: usize = 300;
const REMEMBERED_ADDRESSES: usize = 500;
const REMEMBERED_LISTS: usize = 40;
/// An app may fetch pages ahead of the one that it shows.
const REMEMBERED_PAGES: usize = 4;
/// Words in the address of a page to which a request is sent on when its session has ended.
const SIGN_IN_WORDS: [&str; 5] = ["login", "signin", "sign-in", "sign_in", "/sso"];

pub(super) type Inbox = RefCell<Vec<Work>>;

pub struct Traffic {
    /// By label: whether it has ever brought a list of records.
    precedents: RefCell<HashMap<String, bool>>,
    /// Newest first.
    lists: RefCell<VecDeque<Rc<ListReply>>>,
    /// The responses of `fetch` that the app has yet to start reading.
    unread: RefCell<Vec<(Js, Rc<Exchange>)>>,
    inboxes: RefCell<Vec<Weak<Inbox>>>,
    /// When the hooks were put in.
    began_at: f64,
}

/// One request and its reply.
pub struct Exchange {
    traffic: Rc<Traffic>,
    label: String,
    url: Js,
    body: Js,
    /// Only while a write is observed.
    observed: Option<Rc<Request>>,
}

impl Traffic {
    pub(super) fn new() -> Self {
        let (precedents, lists, unread, inboxes) = Default::default();
        Self { precedents, lists, unread, inboxes, began_at: js::now() }
    }

    pub fn lists(&self) -> Vec<Rc<ListReply>> {
        self.lists.borrow().iter().cloned().collect()
    }

    /// The browser's own record of `fetch` and `XMLHttpRequest`, which reaches back before the bridge.
    fn timed_requests() -> impl Iterator<Item = Js> {
        let entries =
            Js::global().get("performance").call("getEntriesByType", ("resource",)).unwrap_or_default();
        entries
            .items()
            .filter(|entry| matches!(entry.get("initiatorType").text().as_str(), "fetch" | "xmlhttprequest"))
    }

    pub(super) fn has_any(&self) -> bool {
        let is_apps = |entry: Js| !entry.get("name").text().ends_with("/health");
        !self.precedents.borrow().is_empty() || Self::timed_requests().any(is_apps)
    }

    /// The page sizes that were asked for by requests whose replies came too early to be seen.
    pub fn unseen_page_sizes(&self) -> Vec<usize> {
        let unseen =
            Self::timed_requests().filter(|entry| entry.get("startTime").number() < Some(self.began_at));
        let size = |entry: Js| {
            page_size(&content_of(&Js::global().get("URL").construct((entry.get("name"),)).ok()?, &Js::NULL)?)
        };
        unseen.filter_map(size).collect()
    }

    pub(super) fn follow(&self, inbox: &Rc<Inbox>) {
        self.inboxes.borrow_mut().push(Rc::downgrade(inbox));
    }

    fn followers(&self) -> Vec<Rc<Inbox>> {
        self.inboxes.borrow_mut().retain(|inbox| inbox.strong_count() > 0);
        self.inboxes.borrow().iter().filter_map(Weak::upgrade).collect()
    }

    fn announce(&self, request: impl FnOnce() -> Request) -> Option<Rc<Request>> {
        let followers = Some(self.followers()).filter(|followers| !followers.is_empty())?;
        let request = Rc::new(request());
        followers.iter().for_each(|inbox| inbox.borrow_mut().push(Work::Request(request.clone())));
        Some(request)
    }

    /// A copy of `input` if it is a `Request` with a body that matters now. Sending it will use its own body up.
    pub(super) fn copy_of(&self, input: &Js) -> Option<Js> {
        let is_wanted = input.get("bodyUsed") == Js::of(false) && input.get("method").text() != "GET";
        (is_wanted && !self.followers().is_empty()).then(|| input.call("clone", ()).ok())?
    }

    /// `body` may be what [`Self::copy_of`] gave.
    pub(super) fn begin(self: &Rc<Self>, method: &str, label: String, url: Js, body: Js) -> Exchange {
        let is_copy = body.get("bodyUsed") == Js::of(false);
        let observed = self.announce(|| {
            let decoded = |segment: &str| {
                Js::global().call("decodeURIComponent", (segment,)).map_or(segment.into(), |text| text.text())
            };
            let precedent = self
                .precedents
                .borrow()
                .get(&label)
                .map(|has| if *has { Precedent::BroughtRows } else { Precedent::Other });
            Request {
                // A path may hold a masked value.
                label: if mask::of_page().is_set() { format!("A {method} request") } else { label.clone() },
                method: method.into(),
                host: url.get("hostname").text(),
                path: url
                    .get("pathname")
                    .text()
                    .split('/')
                    .filter(|segment| !segment.is_empty())
                    .map(decoded)
                    .collect(),
                content: if is_copy { OnceCell::new() } else { content_of(&url, &body).into() },
                status: OnceCell::new(),
                precedent: precedent.unwrap_or(Precedent::None),
                ending: OnceCell::new(),
            }
        });
        if let Some(request) = observed.clone().filter(|_| is_copy) {
            let (url, reading) = (url.clone(), body.call("text", ()).unwrap_or_default());
            spawn_local(async move {
                let text = reading.settled().await.ok();
                request.content.get_or_init(|| content_of(&url, &text?));
            });
        }
        Exchange { traffic: self.clone(), label, url, body, observed }
    }

    /// Has what a function of the page's returned waited for like a request: one that saves `record`, or else a read.
    pub fn track(&self, label: &str, record: Option<&Js>, returned: Js) {
        let request = self.announce(|| Request {
            label: label.into(),
            method: if record.is_some() { "PUT" } else { "GET" }.into(),
            host: String::new(),
            path: Vec::new(),
            content: record.and_then(to_json).into(),
            status: OnceCell::new(),
            precedent: Precedent::BroughtRows,
            ending: OnceCell::new(),
        });
        spawn_local(async move {
            let ending = match returned.settled().await {
                Ok(_) => Ending::Answered { status: 200, body: Json::Null },
                Err(error) => Ending::Failed(error.message.trim_end_matches('.').into()),
            };
            request.map(|request| request.ending.set(ending));
        });
    }

    fn take_unread(&self, response: &Js) -> Option<Rc<Exchange>> {
        self.unread
            .borrow_mut()
            .extract_if(.., |(own, _)| own == response)
            .next()
            .map(|(_, exchange)| exchange)
    }

    fn remember(&self, label: &str, list: Option<ListReply>) {
        let (mut precedents, mut lists) = (self.precedents.borrow_mut(), self.lists.borrow_mut());
        if precedents.len() >= REMEMBERED_ADDRESSES {
            precedents.retain(|label, _| lists.iter().any(|list| list.label == *label));
        }
        *precedents.entry(label.into()).or_default() |= list.as_ref().is_some_and(|list| list.count > 0);
        let Some(list) = list else { return };
        if list.count == 0 {
            // It only tells that the page before it was the last.
            let earlier = lists.iter_mut().find(|own| own.is_like(&list));
            return earlier.into_iter().for_each(|earlier| Rc::make_mut(earlier).has_more = false);
        }
        let mut pages = 1;
        lists.retain(|own| {
            pages += usize::from(own.is_like(&list));
            !own.is_like(&list) || (own.ends != list.ends && pages <= REMEMBERED_PAGES)
        });
        lists.push_front(Rc::new(list));
        lists.truncate(REMEMBERED_LISTS);
    }
}

impl Exchange {
    /// `fetch` has the headers. The app reads the body at once, if it does at all.
    pub(super) fn fetched(self: &Rc<Self>, response: Js) {
        if let Some((request, status)) = self.observed.as_ref().zip(response.get("status").index()) {
            request.status.get_or_init(|| status as u16);
        }
        self.traffic.unread.borrow_mut().push((response.clone(), self.clone()));
        let traffic = self.traffic.clone();
        spawn_local(async move {
            wait::next_task().await;
            let Some(exchange) = traffic.take_unread(&response) else { return };
            let header = |name| response.get("headers").call("get", (name,)).unwrap_or_default().text();
            let is_stream =
                header("content-type").contains("stream") || header("content-type").contains("ndjson");
            let is_wanted =
                exchange.observed.as_ref().is_some_and(|request| request.method != "GET") && !is_stream;
            let text = is_wanted
                .then(|| js::own_call(|| response.call("clone", ())?.call("text", ())).ok())
                .flatten();
            exchange.answered(&response, &text.unwrap_or_default().settled().await.unwrap_or_default());
        });
    }

    pub(super) fn loaded(&self, xhr: &Js) {
        self.answered(xhr, &xhr.get("response"));
    }

    /// `failure` is None if the app withdrew it.
    pub(super) fn broke_off(&self, failure: Option<&RequestEnding>) {
        self.end(|| match failure {
            Some(RequestEnding::Error(why)) => Ending::Failed(why.clone()),
            _ => Ending::Aborted,
        });
    }

    /// `reply` is a `Response` or an `XMLHttpRequest`, and `body` its text or its parsed JSON.
    fn answered(&self, reply: &Js, body: &Js) {
        let (status, text) =
            (reply.get("status").index().unwrap_or(0) as u16, body.raw().is_string().then_some(body));
        let parse = |text: &Js| {
            (text.len() <= LONGEST_BODY).then(|| Js::global().get("JSON.parse").try_apply(text)).flatten()
        };
        let parsed = text.map_or_else(|| Some(body.clone()), parse).unwrap_or_default();
        let total = || {
            let readable = reply
                .call("getAllResponseHeaders", ())
                .map_or(true, |all| all.text().contains("x-total-count"));
            let header = reply.get("headers").call("get", ("x-total-count",));
            readable.then(|| {
                header
                    .or_else(|_| reply.call("getResponseHeader", ("x-total-count",)))
                    .ok()?
                    .text()
                    .parse()
                    .ok()
            })?
        };
        let asked = || content_of(&self.url, &self.body).unwrap_or_default();
        let list = (status < 400).then(|| ListReply::read(&self.label, &parsed, asked, total)).flatten();
        self.traffic.remember(&self.label, list);
        self.end(|| {
            let is_sign_in =
                |url: Js| SIGN_IN_WORDS.iter().any(|word| url.text().to_lowercase().contains(word));
            if is_sign_in(reply.get("url").or_else(|| reply.get("responseURL")))
                && !is_sign_in(self.url.clone())
            {
                return Ending::Failed("it was sent on to a sign-in page".into());
            }
            let is_message =
                |text: &String| !text.trim_start().starts_with('<') && text.len() <= LONGEST_MESSAGE;
            let message = || {
                Some(Json::String(
                    text.filter(|text| text.len() <= LONGEST_MESSAGE)?.string().filter(is_message)?,
                ))
            };
            let is_wanted = self.observed.as_ref().is_some_and(|request| request.method != "GET");
            let body = is_wanted.then(|| to_json(&parsed).or_else(message)).flatten();
            Ending::Answered { status, body: body.unwrap_or_default() }
        });
    }

    fn end(&self, ending: impl FnOnce() -> Ending) {
        if let Some(request) = &self.observed {
            request.ending.get_or_init(ending);
        }
    }
}

fn to_json(value: &Js) -> Option<Json> {
    serde_json::from_str(&Js::global().get("JSON.stringify").try_apply(value)?.string()?).ok()
}

/// The query's pairs and the body. None if the body is in a form that can't be read at once, such as a stream.
fn content_of(url: &Js, body: &Js) -> Option<Json> {
    let pairs = |pairs: &Js| to_json(&Js::global().get("Object.fromEntries").try_apply(pairs)?);
    let body = match body.string().filter(|_| body.len() <= LONGEST_BODY) {
        Some(text) => serde_json::from_str(&text)
            .ok()
            .or_else(|| pairs(&Js::global().get("URLSearchParams").construct((body,)).ok()?))?,
        None if body.is_nullish() => Json::Array(Vec::new()),
        None if body.get("getAll").is_function() => pairs(body)?,
        None => return None,
    };
    Some(Json::Array(vec![pairs(&url.get("searchParams"))?, body]))
}

/// Sees each body that the app reads as JSON or as text.
pub(super) fn hook_bodies(window: &Window, traffic: &Rc<Traffic>) -> Vec<Hook> {
    let hook_one = |reader| {
        let traffic = traffic.clone();
        Hook::new(&Js::of(window).get("Response.prototype"), reader, move |call| {
            let (promise, response) = (call.proceed()?, call.this.clone());
            let Some(exchange) = traffic.take_unread(&response) else { return Ok(promise) };
            Ok(tap(promise, move |body| exchange.answered(&response, &body.unwrap_or_default())))
        })
    };
    ["json", "text"].into_iter().filter_map(hook_one).collect()
}
