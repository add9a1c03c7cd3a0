//! Sees a call through in a tab of the hub's own browser: serves what the page asks for, and follows the page to
//! wherever the call has taken it.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};
use tokio::time::timeout;
use vtable_tools::{Code, Effect, Request, Result, TabId};

use super::Browsers;
use super::cdp::commands::InterceptFileChooser;
use super::errand::Errand;
use super::outpost::Outpost;
use super::window::{State, Window};
use crate::limits::{LOAD_PAGE_TIME, QUEUE_TIME};
use crate::lock;
use crate::tabs::{Answer, Order};

/// A popup that has not begun to load by then is one that its opener writes into.
const POPUP_LOADS_WITHIN: Duration = Duration::from_secs(1);
const MAX_REPORTED_POPUPS: usize = 3;

/// What an action did to its window, to be laid over the page's own result.
#[serde_with::skip_serializing_none]
#[derive(Default, Serialize)]
struct Aftermath {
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

/// The keys of an action's result when its page went before it could reply.
#[derive(Serialize)]
struct Unreplied<'a> {
    tab: &'a TabId,
    trusted: bool,
    overlays: [(); 0],
}

impl Browsers {
    /// Like [`crate::tabs::Tabs::forward`], for any tab. `files` are the full paths of those that the app is to get.
    pub async fn forward(&self, request: &Request, mut order: Order, files: Vec<String>) -> Result<Answer> {
        let tabs = &self.shared.tabs;
        let Some((window, mut outpost)) =
            request.tab.clone().or_else(|| tabs.primary()).and_then(|tab| self.find(&tab))
        else {
            return tabs.forward(request.tab.as_ref(), order).await;
        };
        if let Some(frame) = request.call.frame().and_then(|name| frame_named(&window, &outpost, name)) {
            order.args.shift_remove("frame");
            outpost = frame;
        }
        let tab = outpost.tab().or(request.tab.clone());
        let mut order = match &tab {
            Some(tab) => order.for_tab(tab),
            None => order,
        };
        let errand = Errand::new(window.clone(), outpost.clone(), request, files);
        order.attendant = Some(errand.clone());
        match (request.tool.effect, tab) {
            (Effect::Acts, Some(tab)) => self.act(&window, &outpost, &tab, &errand, request, order).await,
            (Effect::Waits, Some(tab)) => self.wait(&window, &outpost, tab, order).await,
            (_, tab) => {
                let answer = tabs.forward(tab.as_ref(), order).await?;
                let Some(picture) = lock(&errand.picture).take() else { return Ok(answer) };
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

    /// What is waited for is often on the next page, as after signing in.
    async fn wait(&self, window: &Window, outpost: &Outpost, mut tab: TabId, order: Order) -> Result<Answer> {
        const MOST_PAGES: usize = 3;
        for _ in 1..MOST_PAGES {
            match self.shared.tabs.forward(Some(&tab), order.again().for_tab(&tab)).await {
                Err(error) if matches!(error.code, Code::TabGone | Code::Unresponsive) => {
                    tab =
                        window.arrival(&outpost.frame).await.ok().filter(|next| *next != tab).ok_or(error)?;
                }
                outcome => return outcome,
            }
        }
        self.shared.tabs.forward(Some(&tab), order.for_tab(&tab)).await
    }

    async fn act(
        &self,
        window: &Window,
        outpost: &Outpost,
        tab: &TabId,
        errand: &Errand,
        request: &Request,
        order: Order,
    ) -> Result<Answer> {
        let _hands = timeout(QUEUE_TIME, window.hands.lock()).await.map_err(|_| {
            Code::Timeout.error(format!(
                "Tab {tab} was busy with other actions for {QUEUE_TIME:?}. Nothing was changed."
            ))
        })?;
        let outcome = {
            let _acting = Acting::begin(window, request.call.accepts_dialogs());
            let outcome = self.shared.tabs.forward(Some(tab), order).await;
            // A bridge that starts again is no sign that the action has led to another page.
            let is_in_doubt = outcome.as_ref().is_err_and(|error| error.code == Code::OutcomeUnknown);
            if !errand.has_acted() || is_in_doubt && self.shared.tabs.has_trapped(tab) {
                return outcome;
            }
            outcome
        };
        let aftermath = self.aftermath(window, outpost, tab).await;
        let has_left = aftermath.navigated.is_some() || aftermath.closed.is_some();
        let own = match outcome {
            Ok(answer) if !has_left && aftermath.opened.is_none() => return Ok(answer),
            Ok(answer) => keys_of(&answer.result),
            Err(_) if has_left => keys_of(&Unreplied { tab, trusted: true, overlays: [] }),
            Err(error) => return Err(error),
        };
        let mut result: Map<_, _> = own.into_iter().chain(keys_of(&aftermath)).collect();
        // The action has run, so a result that is too long is shortened rather than refused.
        for key in ["element", "overlays", "evidence"] {
            if serde_json::to_vec(&result).is_ok_and(|json| json.len() > request.max_bytes) {
                result.shift_remove(key);
                result.insert("truncated".into(), true.into());
            }
        }
        Ok(answer_of(result))
    }

    async fn aftermath(&self, window: &Window, outpost: &Outpost, tab: &TabId) -> Aftermath {
        let is_still = |state: &State| (!state.frames.is_navigating(&outpost.frame)).then_some(());
        let is_stuck = window.until(LOAD_PAGE_TIME, is_still).await.is_none();
        let mut aftermath = Aftermath::default();
        let url = |tab: &TabId| self.shared.tabs.page_of(tab).map(|page| page.url);
        if is_stuck {
            let error = Some("The next page is still loading. page_sessions will list it.".into());
            aftermath.navigated = Some(Navigated { from: tab.clone(), url: None, error });
        } else if outpost.tab().is_none() && !outpost.has_crashed() {
            match window.arrival(&outpost.frame).await {
                Ok(next) => {
                    aftermath.navigated = Some(Navigated { from: tab.clone(), url: url(&next), error: None });
                    aftermath.tab = Some(next);
                }
                Err(_) if window.state.borrow().is_closed => {
                    aftermath.closed = Some(true);
                    aftermath.tab = self.return_to_opener(window, tab);
                }
                Err(error) => {
                    aftermath.navigated =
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
                && let Ok(tab) = popup.arrival(&popup.target).await
            {
                aftermath.opened.get_or_insert_default().push(Opened { url: url(&tab), tab });
            }
        }
        aftermath
    }

    /// A popup that closes gives its role back to the page that opened it.
    fn return_to_opener(&self, popup: &Window, tab: &TabId) -> Option<TabId> {
        let opener = self.window(popup.state.borrow().opener?)?;
        opener.tab_of(&opener.target).inspect(|opener| self.shared.tabs.pass_role(tab, opener))
    }
}

/// While this lives, dialogs get the call's answer, and no file chooser opens that nobody would close.
struct Acting<'a>(&'a Window);

impl<'a> Acting<'a> {
    fn begin(window: &'a Window, accepts_dialogs: bool) -> Self {
        window.state.send_modify(|state| {
            (state.accepts_dialogs, state.popups) = (accepts_dialogs, Vec::new());
            state.sessions.iter().for_each(|(cdp, _)| cdp.tell(InterceptFileChooser { enabled: true }));
        });
        Self(window)
    }
}

impl Drop for Acting<'_> {
    fn drop(&mut self) {
        self.0.state.send_modify(|state| {
            state.accepts_dialogs = false;
            state.sessions.iter().for_each(|(cdp, _)| cdp.tell(InterceptFileChooser { enabled: false }));
        });
    }
}

/// The one frame of another origin, directly inside `parent`, that goes by this name.
fn frame_named(window: &Window, parent: &Arc<Outpost>, name: &str) -> Option<Arc<Outpost>> {
    let is_named = |outpost: &&Arc<Outpost>| {
        outpost.mount().is_some_and(|mount| {
            Arc::ptr_eq(&mount.parent, parent) && mount.names.iter().any(|own| own == name)
        })
    };
    match window.state.borrow().frames.outposts().filter(is_named).collect::<Vec<_>>()[..] {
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
