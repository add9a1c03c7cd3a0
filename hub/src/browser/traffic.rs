//! A window's console and requests, on their way to the bridge of the document that they belong to.

use std::collections::HashMap;

use vtable_tools::clip;
use vtable_tools::host::{Happening, Level, RequestEnding};

use super::cdp::Cdp;
use super::cdp::commands::DiscardConsoleEntries;
use super::cdp::events::{
    ConsoleCalled, Event, Exception, LogEntry, Logged, RequestFailed, RequestSent, Text,
};
use super::injected_bridge::InjectedBridge;
use super::window::State;

const MAX_TEXT_CHARS: usize = 2000;
const MAX_ARGUMENTS: usize = 16;
const MAX_OPEN_REQUESTS: usize = 5000;
/// As many redirects as a browser follows, and the page.
const MAX_EARLY_REQUESTS: usize = 21;
/// The browser keeps each logged object alive for a debugger, until it is told not to.
const LINES_BETWEEN_DISCARDS: usize = 1000;

#[derive(Default)]
pub struct Traffic {
    open: HashMap<String, Request>,
    /// The requests for the top frame's next document, which has no bridge yet.
    early: Vec<Happening>,
    failure: String,
    lines: usize,
}

struct Request {
    method: String,
    url: String,
    frame: String,
    is_document: bool,
    /// Whether its server is on this computer or its network, once that has answered.
    is_local: Option<bool>,
}

impl Traffic {
    pub fn handle_event(&mut self, state: &mut State, top: &str, cdp: &Cdp, event: Event) {
        let (execution_context, happening) = match event {
            Event::RequestSent(sent) => return self.sent(state, top, sent),
            Event::Responded(answer) => {
                return self.ended(
                    state,
                    top,
                    &answer.request_id,
                    RequestEnding::Status(answer.response.status),
                );
            }
            Event::SourceKnown(known) => {
                if let Some(request) = self.open.get_mut(&known.request_id) {
                    let space = known.resource_i_p_address_space;
                    request.is_local =
                        Some(matches!(space.as_deref(), Some("Loopback" | "Local" | "Private")));
                }
                return;
            }
            Event::RequestFailed(failed) => return self.failed(state, top, failed),
            Event::ConsoleCalled(called) => (Some(called.execution_context_id), of_console(called)),
            Event::Thrown(thrown) => {
                (thrown.exception_details.execution_context_id, of_error(thrown.exception_details))
            }
            // A failed request is reported as one.
            Event::EntryAdded(added) if added.entry.source != "network" => (None, of_browser(added.entry)),
            _ => return,
        };
        self.lines += 1;
        if self.lines.is_multiple_of(LINES_BETWEEN_DISCARDS) {
            cdp.notify(DiscardConsoleEntries {});
        }
        let frame = match execution_context {
            Some(execution_context) => {
                state.frames.in_context(cdp.session(), execution_context).map(|(frame, _)| frame.clone())
            }
            None => state
                .sessions
                .iter()
                .find(|(own, _)| own.session() == cdp.session())
                .map(|(_, root)| root.clone()),
        };
        frame.and_then(|frame| state.frames.serving(&frame)).inspect(|bridge| bridge.record_event(happening));
    }

    /// Gives a new top document the requests that brought it.
    pub fn flush_early_requests(&mut self, bridge: &InjectedBridge) {
        self.early.drain(..).for_each(|request| bridge.record_event(request));
    }

    pub fn is_local(&self, request: &str) -> Option<bool> {
        self.open.get(request)?.is_local
    }

    /// Why the top frame's last navigation failed.
    pub fn take_failure(&mut self) -> String {
        std::mem::take(&mut self.failure)
    }

    fn sent(&mut self, state: &mut State, top: &str, sent: RequestSent) {
        let RequestSent { request_id, request, frame_id, r#type, redirect_response } = sent;
        let (frame, is_document) =
            (frame_id.unwrap_or_else(|| top.into()), r#type.as_deref() == Some("Document"));
        match redirect_response {
            Some(redirect) => self.ended(state, top, &request_id, RequestEnding::Status(redirect.status)),
            None if is_document && frame == top => self.early.clear(),
            None => {}
        }
        if is_document {
            state.frames.entry(&frame).navigation = Some(request_id.clone());
        }
        if self.open.len() >= MAX_OPEN_REQUESTS {
            self.open.retain(|_, request| request.is_document);
        }
        // The browser asks for the icon by itself, of every site.
        if request.url.starts_with("http") && !request.url.ends_with("/favicon.ico") {
            let (method, url) = (clip(&request.method, 16).into(), clip(&request.url, MAX_TEXT_CHARS).into());
            self.open.insert(request_id, Request { method, url, frame, is_document, is_local: None });
        }
    }

    fn failed(&mut self, state: &mut State, top: &str, failed: RequestFailed) {
        let RequestFailed { request_id, error_text, canceled, blocked_reason } = failed;
        // Any other failure ends in an error page. A download and a 204 are aborted, and the document stays.
        if canceled == Some(true) || error_text == "net::ERR_ABORTED" {
            state.frames.end_navigation(&request_id);
            self.open.remove(&request_id);
            return;
        }
        let cause = if error_text.is_empty() {
            format!("blocked by {}", blocked_reason.unwrap_or_default())
        } else {
            error_text
        };
        if state.frames.get(top).is_some_and(|frame| frame.navigation.as_ref() == Some(&request_id)) {
            self.failure.clone_from(&cause);
        }
        self.ended(state, top, &request_id, RequestEnding::Error(cause));
    }

    fn ended(&mut self, state: &mut State, top: &str, id: &str, ending: RequestEnding) {
        let Some(Request { method, url, frame, is_document, .. }) = self.open.remove(id) else { return };
        let status = if let RequestEnding::Status(status) = ending { Some(status) } else { None };
        let happening = Happening::Requested { method, url, ending };
        if is_document && frame == top {
            state.status = status;
            self.early.truncate(MAX_EARLY_REQUESTS - 1);
            self.early.push(happening);
        } else {
            let bridge =
                if is_document { state.frames.serving_parent(&frame) } else { state.frames.serving(&frame) };
            bridge.inspect(|bridge| bridge.record_event(happening));
        }
    }
}

fn of_console(ConsoleCalled { r#type, args, .. }: ConsoleCalled) -> Happening {
    let parts = args.into_iter().take(MAX_ARGUMENTS).map(describe).collect();
    Happening::Logged { level: level(&r#type), parts, source: None }
}

fn of_error(Exception { text, exception, url, line_number, .. }: Exception) -> Happening {
    let parts = vec![exception.map_or_else(|| short(&text.0), describe)];
    Happening::Logged { level: Level::Uncaught, parts, source: url.map(|url| (short(&url), line_number + 1)) }
}

fn of_browser(LogEntry { level: name, text, .. }: LogEntry) -> Happening {
    Happening::Logged { level: level(&name), parts: vec![short(&text.0)], source: None }
}

fn level(name: &str) -> Level {
    match name {
        "error" | "assert" => Level::Error,
        "warning" => Level::Warning,
        _ => Level::Log,
    }
}

/// Of an object only an error's message is read: the rest may be a request with its headers and body.
fn describe(Logged { r#type, subtype, value, description }: Logged) -> String {
    let description = description.map(|text| text.0);
    match (r#type.as_str(), subtype.as_deref(), value) {
        ("string", _, Some(text)) => short(&serde_json::from_str::<Text>(text.get()).unwrap_or_default().0),
        (_, Some("error"), _) => {
            short(description.unwrap_or_default().split("\n    at ").next().unwrap_or_default())
        }
        (_, Some("null"), _) => "null".into(),
        ("object" | "function", ..) => "[object]".into(),
        (_, _, Some(value)) => value.get().into(),
        _ => description.map_or(r#type, |text| short(&text)),
    }
}

fn short(text: &str) -> String {
    clip(text, MAX_TEXT_CHARS).into()
}
