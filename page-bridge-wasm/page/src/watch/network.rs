//! Follows a window's requests: an action waits for them, and those that fail are recorded.

use std::rc::{Rc, Weak};

use js_sys::WeakMap;
use vtable_tools::clip;
use vtable_tools::host::RequestEnding;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Window};

use super::activity::Work;
use super::content::name_of_window;
use super::event_log::{Event, Requested};
use super::hook::{Hook, tap};
use super::monitor::Monitor;
use super::privacy::redact_url;
use super::traffic::Exchange;
use crate::dom::{text_property, window_of};
use crate::js::Js;

pub const URL_CHARS: usize = 200;
/// A browser tells a page no more than this, whether the cause is the network, CORS or its own policy.
const NO_RESPONSE: &str = "no response";
const TIMED_OUT: &str = "timed out";

struct Request {
    monitor: Weak<Monitor>,
    method: String,
    url: String,
    frame: Option<String>,
}

impl Request {
    fn new(monitor: &Weak<Monitor>, window: &Window, method: &Js, url: &Js) -> Self {
        let (url, base) = (url.text(), Js::of(window).get("document.baseURI"));
        let url = Js::of(window).get("URL").construct((&url, base)).map_or(url, |url| url.text());
        Self {
            monitor: monitor.clone(),
            method: clip(&method.string().unwrap_or_else(|| "GET".into()).to_uppercase(), 16).into_owned(),
            url: clip(&redact_url(&url), URL_CHARS).into_owned(),
            frame: name_of_window(window),
        }
    }

    fn begin(&self) -> Option<Rc<Work>> {
        Some(self.monitor.upgrade()?.begin_work(format!("{} {}", self.method, self.url)))
    }

    /// `url` is as the app gave it.
    fn exchange(&self, window: &Window, url: &Js, body: Js) -> Option<Exchange> {
        let url =
            Js::of(window).get("URL").construct((url.text(), Js::of(window).get("document.baseURI"))).ok()?;
        Some(self.monitor.upgrade()?.traffic.begin(
            &self.method,
            format!("{} {}", self.method, self.url),
            url,
            body,
        ))
    }

    fn record(&self, failure: Option<RequestEnding>) {
        // A hosting browser reports every request itself.
        if let (Some(monitor), Some(ending)) = (self.monitor.upgrade(), failure)
            && !(monitor.is_hosted)()
        {
            let (method, url, frame) = (self.method.clone(), self.url.clone(), self.frame.clone());
            monitor.event_log.add(Event::Network(Requested { method, url, ending, frame }));
        }
    }
}

fn failing_status(response: &Js) -> Option<RequestEnding> {
    response.get("status").index().map(RequestEnding::Status).filter(RequestEnding::is_failure)
}

fn failed(why: &str) -> Option<RequestEnding> {
    Some(RequestEnding::Error(why.into()))
}

pub fn hook(window: &Window, monitor: &Weak<Monitor>) -> Vec<Hook> {
    hook_xhr(window, monitor).into_iter().chain([hook_fetch(window, monitor)]).flatten().collect()
}

fn hook_fetch(window: &Window, monitor: &Weak<Monitor>) -> Option<Hook> {
    let (monitor, frame_window) = (monitor.clone(), window.clone());
    Hook::new(&Js::of(window), "fetch", move |call| {
        let (input, options) = (call.args.at(0), call.args.at(1));
        let copy = monitor.upgrade().and_then(|monitor| monitor.traffic.copy_of(&input));
        let promise = call.proceed()?;
        if !Js::of(&promise).is_promise() {
            return Ok(promise);
        }
        let method = options.get("method").or_else(|| input.get("method"));
        let signal = options.get("signal").or_else(|| input.get("signal"));
        let url = input.get("url").or_else(|| input.clone());
        let body = options.get("body").or_else(|| copy.unwrap_or_else(|| input.get("body")));
        let request = Rc::new(Request::new(&monitor, &frame_window, &method, &url));
        let (work, exchange) = (request.begin(), request.exchange(&frame_window, &url, body).map(Rc::new));
        Ok(tap(promise, move |outcome| {
            work.iter().for_each(|work| work.end());
            let failure = match &outcome {
                Ok(response) => failing_status(response),
                Err(reason) if reason.get("name").text() == "TimeoutError" => failed(TIMED_OUT),
                // The app withdrew it.
                Err(_) if signal.get("aborted").is_truthy() => None,
                Err(_) => failed(NO_RESPONSE),
            };
            match (&exchange, outcome) {
                (Some(exchange), Ok(response)) => exchange.fetched(response),
                (Some(exchange), Err(_)) => exchange.broke_off(failure.as_ref()),
                (None, _) => {}
            }
            request.record(failure);
        }))
    })
}

/// `fetch` is done once the headers are in, but the app goes on only when it has read the body.
pub fn hook_bodies(window: &Window, monitor: &Weak<Monitor>) -> Vec<Hook> {
    let hook_one = |reader| {
        let monitor = monitor.clone();
        Hook::new(&Js::of(window).get("Response.prototype"), reader, move |call| {
            let promise = call.proceed()?;
            let Some(monitor) = monitor.upgrade().filter(|_| Js::of(&promise).is_promise()) else {
                return Ok(promise);
            };
            let work =
                monitor.begin_work(format!("the body of {}", redact_url(&call.this.get("url").text())));
            Ok(tap(promise, move |_| work.end()))
        })
    };
    ["json", "text", "blob", "arrayBuffer"].into_iter().filter_map(hook_one).collect()
}

fn hook_xhr(window: &Window, monitor: &Weak<Monitor>) -> [Option<Hook>; 2] {
    let (prototype, opened_with) = (Js::of(window).get("XMLHttpRequest.prototype"), WeakMap::new());
    let (monitor, window, remembered) = (monitor.clone(), window.clone(), opened_with.clone());
    let open = Hook::new(&prototype, "open", move |call| {
        let result = call.proceed()?;
        if call.this.is_object() {
            remembered.set(call.this.raw().unchecked_ref(), call.args.raw());
        }
        Ok(result)
    });
    let send = Hook::new(&prototype, "send", move |call| {
        let (xhr, args) = (&call.this, Js::of(opened_with.get(call.this.raw().unchecked_ref())));
        if args.is_nullish() {
            return call.proceed();
        }
        let request = Request::new(&monitor, &window, &args.at(0), &args.at(1));
        let work = request.begin();
        let exchange = request.exchange(&window, &args.at(1), call.args.at(0)).map(Rc::new);
        let stop = follow_xhr(xhr, request, work.clone(), exchange.clone());
        call.proceed().inspect_err(|_| {
            exchange.iter().for_each(|exchange| exchange.broke_off(None));
            work.iter().for_each(|work| work.end());
            stop.call("abort", ()).ok();
        })
    });
    [open, send]
}

/// Listens for the end of one sending, and returns the `AbortController` that stops listening.
fn follow_xhr(xhr: &Js, request: Request, work: Option<Rc<Work>>, exchange: Option<Rc<Exchange>>) -> Js {
    let stop = Js::global().get("AbortController").construct(()).unwrap_or_default();
    // Capturing comes before the app's own listeners, which may reuse the object.
    let options = Js::object([("signal", stop.get("signal").into()), ("capture", true.into())]);
    let stop_at_end = stop.clone();
    let listener = Closure::<dyn Fn(JsValue)>::new(move |event: JsValue| {
        let event = Js::of(event);
        stop_at_end.call("abort", ()).ok();
        work.iter().for_each(|work| work.end());
        let ending = event.get("type").text();
        let failure = match ending.as_str() {
            "load" => failing_status(&event.get("target")),
            "error" => failed(NO_RESPONSE),
            "timeout" => failed(TIMED_OUT),
            _ => None,
        };
        match &exchange {
            Some(exchange) if ending == "load" => exchange.loaded(&event.get("target")),
            Some(exchange) => exchange.broke_off(failure.as_ref()),
            None => {}
        }
        request.record(failure);
    });
    let listener = listener.into_js_value();
    for ending in ["load", "error", "timeout", "abort"] {
        xhr.call("addEventListener", (ending, &listener, &options)).ok();
    }
    stop
}

/// Takes the target of an `error` event: an image, a script, a style sheet or the like.
pub fn record_resource(element: &Element, monitor: &Weak<Monitor>) {
    let address = |name| text_property(element, name).filter(|url| !url.is_empty());
    if let Some(url) = ["currentSrc", "src", "href"].into_iter().find_map(address)
        && let Some(window) = window_of(element)
    {
        Request::new(monitor, &window, &Js::UNDEFINED, &Js::of(url)).record(failed("did not load"));
    }
}
