//! Forwards a call to a tab of the hub's own browser, serves its requests for input, and reports the navigation or
//! the popups that it caused.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};
use tokio::time::timeout;
use vtable_tools::{Code, Effect, Request, Result, TabId};

use super::Browsers;
use super::cdp::commands::InterceptFileChooser;
use super::injected_bridge::InjectedBridge;
use super::input_request::InputRequestHandler;
use super::window::{State, Window};
use crate::limits::{LOAD_PAGE_TIME, QUEUE_TIME};
use crate::lock;
use crate::tabs::{Answer, TabCall};

/// A popup that has not begun to load by then is one that its opener writes into.
const POPUP_LOADS_WITHIN: Duration = Duration::from_secs(1);
const MAX_REPORTED_POPUPS: usize = 3;

/// What an action did to its window, to be merged into the page's own result.
#[serde_with::skip_serializing_none]
#[derive(Default, Serialize)]
struct WindowChanges {
    tab: Option<TabId>,
    navigated: Option<Navigated>,
    closed: Option<bool>,
    opened: Option<Vec<Opened>>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Navigated {
    from: TabId,
    url: Option<String>,
    /// Why the new page has no tab.
    error: Option<String>,
}

#[derive(Serialize)]
struct Opened {
    tab: TabId,
    url: Option<String>,
}

/// The keys of an action's result when its page unloaded before it could reply.
#[derive(Serialize)]
struct ResultWithoutReply<'a> {
    tab: &'a TabId,
    trusted: bool,
    overlays: [(); 0],
}

impl Browsers {
    /// Like [`crate::tabs::Tabs::forward`], for any tab. `files` are the full paths of those that the app is to get.
    pub async fn forward(&self, request: &Request, mut call: TabCall, files: Vec<String>) -> Result<Answer> {
        let tabs = &self.shared.tabs;
        let Some((window, mut bridge)) =
            request.tab.clone().or_else(|| tabs.primary()).and_then(|tab| self.find(&tab))
        else {
            return tabs.forward(request.tab.as_ref(), call).await;
        };
        if let Some(frame) = request.call.frame().and_then(|name| frame_named(&window, &bridge, name)) {
            call.args.shift_remove("frame");
            bridge = frame;
        }
        let tab = bridge.tab().or(request.tab.clone());
        let mut call = match &tab {
            Some(tab) => call.for_tab(tab),
            None => call,
        };
        let handler = InputRequestHandler::new(window.clone(), bridge.clone(), request, files);
        call.service_handler = Some(handler.clone());
        match (request.tool.effect, tab) {
            (Effect::Acts, Some(tab)) => self.act(&window, &bridge, &tab, &handler, request, call).await,
            (Effect::Waits, Some(tab)) => self.wait(&window, &bridge, tab, call).await,
            (_, tab) => {
                let answer = tabs.forward(tab.as_ref(), call).await?;
                let Some(picture) = lock(&handler.picture).take() else { return Ok(answer) };
                let mut result = keys_of(&answer.result);
                if let (Some(note), Value::Array(notes)) =
                    (picture.note(), result.entry("notes").or_insert_with(|| Value::Array(Vec::new())))
                {
                    notes.push(note.into());
                }
                result.retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
                Ok(answer_of(result.into_iter().chain(keys_of(&picture)).collect()))
            }
        }
    }

    /// Follows navigations, because the condition is often met on the next page, as after signing in.
    async fn wait(
        &self,
        window: &Window,
        bridge: &InjectedBridge,
        mut tab: TabId,
        call: TabCall,
    ) -> Result<Answer> {
        const MAX_PAGES: usize = 3;
        for _ in 1..MAX_PAGES {
            match self.shared.tabs.forward(Some(&tab), call.clone_without_files().for_tab(&tab)).await {
                Err(error) if matches!(error.code, Code::TabGone | Code::Unresponsive) => {
                    tab = window
                        .wait_for_tab(&bridge.frame)
                        .await
                        .ok()
                        .filter(|next| *next != tab)
                        .ok_or(error)?;
                }
                outcome => return outcome,
            }
        }
        self.shared.tabs.forward(Some(&tab), call.for_tab(&tab)).await
    }

    async fn act(
        &self,
        window: &Window,
        bridge: &InjectedBridge,
        tab: &TabId,
        handler: &InputRequestHandler,
        request: &Request,
        call: TabCall,
    ) -> Result<Answer> {
        let _input_lock = timeout(QUEUE_TIME, window.input_lock.lock()).await.map_err(|_| {
            Code::Timeout.error(format!(
                "Tab {tab} was busy with other actions for {QUEUE_TIME:?}. Nothing was changed."
            ))
        })?;
        let outcome = {
            let _guard = ActionGuard::begin(window, request.call.accepts_dialogs());
            let outcome = self.shared.tabs.forward(Some(tab), call).await;
            // A bridge that restarts after a trap does not mean that the action loaded another page.
            let is_outcome_unknown = outcome.as_ref().is_err_and(|error| error.code == Code::OutcomeUnknown);
            if !handler.has_acted() || is_outcome_unknown && self.shared.tabs.has_trapped(tab) {
                return outcome;
            }
            outcome
        };
        let changes = self.window_changes(window, bridge, tab).await;
        let has_left = changes.navigated.is_some() || changes.closed.is_some();
        let own = match outcome {
            Ok(answer) if !has_left && changes.opened.is_none() => return Ok(answer),
            Ok(answer) => keys_of(&answer.result),
            Err(_) if has_left => keys_of(&ResultWithoutReply { tab, trusted: true, overlays: [] }),
            Err(error) => return Err(error),
        };
        let mut result: Map<_, _> = own.into_iter().chain(keys_of(&changes)).collect();
        // The action has run, so a result that is too long is shortened rather than refused.
        for key in ["element", "overlays", "evidence"] {
            if serde_json::to_vec(&result).is_ok_and(|json| json.len() > request.max_bytes) {
                result.shift_remove(key);
                result.insert("truncated".into(), true.into());
            }
        }
        Ok(answer_of(result))
    }

    async fn window_changes(&self, window: &Window, bridge: &InjectedBridge, tab: &TabId) -> WindowChanges {
        let is_idle = |state: &State| (!state.frames.is_navigating(&bridge.frame)).then_some(());
        let is_stuck = window.until(LOAD_PAGE_TIME, is_idle).await.is_none();
        let mut changes = WindowChanges::default();
        let url = |tab: &TabId| self.shared.tabs.page_of(tab).map(|page| page.url);
        if is_stuck {
            let error = Some("The next page is still loading. page_sessions will list it.".into());
            changes.navigated = Some(Navigated { from: tab.clone(), url: None, error });
        } else if bridge.tab().is_none() && !bridge.has_crashed() {
            match window.wait_for_tab(&bridge.frame).await {
                Ok(next) => {
                    changes.navigated = Some(Navigated { from: tab.clone(), url: url(&next), error: None });
                    changes.tab = Some(next);
                }
                Err(_) if window.state.borrow().is_closed => {
                    changes.closed = Some(true);
                    changes.tab = self.return_to_opener(window, tab);
                }
                Err(error) => {
                    changes.navigated =
                        Some(Navigated { from: tab.clone(), url: None, error: Some(error.message) });
                }
            }
        }
        let popups = window.state.borrow().popups.clone();
        for popup in popups.into_iter().filter_map(|number| self.window(number)).take(MAX_REPORTED_POPUPS) {
            let has_begun = |state: &State| {
                (state.frames.is_navigating(&popup.target) || state.frames.serving(&popup.target).is_some())
                    .then_some(())
            };
            if popup.until(POPUP_LOADS_WITHIN, has_begun).await.is_some()
                && let Ok(tab) = popup.wait_for_tab(&popup.target).await
            {
                changes.opened.get_or_insert_default().push(Opened { url: url(&tab), tab });
            }
        }
        changes
    }

    /// A popup that closes gives its role back to the page that opened it.
    fn return_to_opener(&self, popup: &Window, tab: &TabId) -> Option<TabId> {
        let opener = self.window(popup.state.borrow().opener?)?;
        opener.tab_of(&opener.target).inspect(|opener| self.shared.tabs.pass_role(tab, opener))
    }
}

/// While this lives, dialogs are answered as the call asks, and file choosers are blocked: nobody would close one.
struct ActionGuard<'a>(&'a Window);

impl<'a> ActionGuard<'a> {
    fn begin(window: &'a Window, accepts_dialogs: bool) -> Self {
        window.state.send_modify(|state| {
            (state.accepts_dialogs, state.popups) = (accepts_dialogs, Vec::new());
            state.sessions.iter().for_each(|(cdp, _)| cdp.notify(InterceptFileChooser { enabled: true }));
        });
        Self(window)
    }
}

impl Drop for ActionGuard<'_> {
    fn drop(&mut self) {
        self.0.state.send_modify(|state| {
            state.accepts_dialogs = false;
            state.sessions.iter().for_each(|(cdp, _)| cdp.notify(InterceptFileChooser { enabled: false }));
        });
    }
}

/// The one frame of another origin, directly inside `parent`, that has this name.
fn frame_named(window: &Window, parent: &Arc<InjectedBridge>, name: &str) -> Option<Arc<InjectedBridge>> {
    let is_named = |bridge: &&Arc<InjectedBridge>| {
        bridge.parent_link().is_some_and(|parent_link| {
            Arc::ptr_eq(&parent_link.parent, parent) && parent_link.names.iter().any(|own| own == name)
        })
    };
    match window.state.borrow().frames.bridges().filter(is_named).collect::<Vec<_>>()[..] {
        [only] if only.tab().is_some() => Some(only.clone()),
        _ => None,
    }
}

fn keys_of(object: &impl Serialize) -> Map<String, Value> {
    serde_json::to_string(object).and_then(|json| serde_json::from_str(&json)).unwrap_or_default()
}

fn answer_of(result: Map<String, Value>) -> Answer {
    Answer { result: crate::json(&result), output: Vec::new() }
}
