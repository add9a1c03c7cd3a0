//! One browser, started or joined: its connection, and the routing of its events to the hub's windows.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use vtable_tools::{Code, Result};

use super::cdp::commands::{
    AttachToTarget, CloseBrowser, ContinueRequest, CreateTarget, DetachFromTarget, FailRequest,
    FulfillRequest, SetAutoAttach,
};
use super::cdp::events::{Attached, Detached, Event, RequestPaused};
use super::cdp::transport::Endpoint;
use super::cdp::{Cdp, Events, SessionId};
use super::process::Process;
use super::window::Window;
use super::{Shared, display};
use crate::lock;
use crate::tabs::Ending;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Headless,
    Headed,
    Joined(Endpoint),
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Headless => "headless",
            Self::Headed => "headed",
            Self::Joined(_) => "joined",
        }
    }

    /// A browser has several addresses, all on its one port.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Joined(one), Self::Joined(other)) => one.port() == other.port(),
            _ => self == other,
        }
    }
}

pub struct Browser {
    pub kind: Kind,
    pub cdp: Cdp,
    pub shared: Arc<Shared>,
    process: tokio::sync::Mutex<Option<Process>>,
    routes: Mutex<Routes>,
}

#[derive(Default)]
struct Routes {
    /// The sessions of windows, and of their frames that run in other processes.
    windows: HashMap<SessionId, Arc<Window>>,
    /// Targets that the hub has made and is attaching to.
    expected: HashSet<String>,
}

impl Browser {
    pub async fn start(kind: Kind, shared: Arc<Shared>) -> Result<Arc<Self>> {
        let (process, cdp, events) = match &kind {
            Kind::Joined(endpoint) => endpoint.connect().await.map(|(cdp, events)| (None, cdp, events))?,
            own => (Process::start(shared.settings.program.as_deref(), *own == Kind::Headless).await)
                .map(|(process, cdp, events)| (Some(process), cdp, events))?,
        };
        let browser = Arc::new(Self { kind, cdp, shared, process: process.into(), routes: Mutex::default() });
        tokio::spawn(browser.clone().listen(events));
        // This is the only way to pause a popup until the bridge is injected.
        let started = browser.cdp.call(SetAutoAttach::to("page")).await;
        let Err(error) = started else { return Ok(browser) };
        let last_stderr = browser.end().await.unwrap_or(error.message);
        if last_stderr.contains(display::FAILURE_LOG) {
            return Err(display::refusal());
        }
        Err(Code::Unsupported
            .error(format!("The {} browser did not start. {last_stderr}", browser.kind.name())))
    }

    /// Opens a blank tab, and returns its target's id and session.
    pub async fn new_target(&self, context_id: Option<String>, background: bool) -> Result<(String, Cdp)> {
        let create = CreateTarget { url: "about:blank", browser_context_id: context_id, background };
        let target = self.cdp.call(create).await?.target_id;
        lock(&self.routes).expected.insert(target.clone());
        let attached = self.cdp.call(AttachToTarget { target_id: target.clone(), flatten: true }).await;
        Ok((target, self.cdp.in_session(&attached?.session_id)))
    }

    pub fn route(&self, session: &str, window: &Arc<Window>) {
        lock(&self.routes).windows.insert(session.into(), window.clone());
    }

    /// For a browser that the hub started, returns the last line of its standard error.
    pub async fn end(&self) -> Option<String> {
        let mut process = self.process.lock().await;
        if process.is_some() {
            self.cdp.notify(CloseBrowser {});
        }
        let last_stderr = match process.take() {
            Some(process) => Some(process.end().await),
            None => None,
        };
        self.cdp.disconnect();
        last_stderr
    }

    async fn listen(self: Arc<Self>, mut events: Events) {
        while let Some((session, event)) = events.recv().await {
            let window =
                session.as_ref().and_then(|session| lock(&self.routes).windows.get(session).cloned());
            let cdp =
                session.as_ref().map_or_else(|| self.cdp.clone(), |session| self.cdp.in_session(session));
            match (event, window) {
                (Event::Attached(attached), None) => self.page_attached(attached),
                (Event::Attached(Attached { session_id, target_info, .. }), Some(window)) => {
                    window.prepare(&self.cdp.in_session(&session_id), &target_info.target_id);
                }
                (Event::Detached(Detached { session_id }), _) => {
                    let window = lock(&self.routes).windows.remove(&session_id);
                    window.inspect(|window| window.detached(&session_id));
                    self.cdp.fail_pending_calls(&session_id);
                }
                (Event::RequestPaused(paused), window) => self.request_paused(&cdp, paused, window),
                (event, Some(window)) => window.handle_event(&cdp, event),
                (_, None) => {}
            }
        }
        let windows = std::mem::take(&mut lock(&self.routes).windows);
        windows.values().for_each(|window| window.close_as(Ending::Crashed));
        if self.process.try_lock().is_ok_and(|process| process.is_some()) && !windows.is_empty() {
            self.end().await;
        }
    }

    /// The browser attaches the hub to every tab. Those that are not the hub's are detached at once, with no command
    /// sent to them.
    fn page_attached(
        self: &Arc<Self>,
        Attached { session_id, target_info: target, waiting_for_debugger }: Attached,
    ) {
        let opener = {
            let mut routes = lock(&self.routes);
            if !waiting_for_debugger && routes.expected.remove(&target.target_id) {
                return;
            }
            routes.windows.values().find(|window| Some(&window.target) == target.opener_id.as_ref()).cloned()
        };
        match opener {
            Some(opener) => opener.adopt_popup(target.target_id, self.cdp.in_session(&session_id)),
            None => self.cdp.notify(DetachFromTarget { session_id }),
        }
    }

    /// Outside the windows there is only the blank tab through which local storage is reached.
    fn request_paused(&self, cdp: &Cdp, paused: RequestPaused, window: Option<Arc<Window>>) {
        /// `<html>` in base64.
        const BLANK: &str = "PGh0bWw+";
        let request_id = paused.request_id.clone();
        let Some(window) = window else {
            let blank =
                FulfillRequest { request_id, response_code: 200, body: BLANK.into(), ..Default::default() };
            return cdp.notify(blank);
        };
        if paused.response_status_code.is_some() {
            tokio::spawn(window.answer_allowing_wasm(cdp.clone(), paused));
        } else if paused.response_error_reason.is_some() || self.shared.settings.allows(&paused.request.url) {
            cdp.notify(ContinueRequest { request_id });
        } else {
            cdp.notify(FailRequest { request_id, error_reason: "BlockedByClient" });
        }
    }
}
