//! Loading a page, and waiting until its bridge answers.

use std::time::Duration;

use serde::Serialize;
use vtable_tools::catalog::browser::Open;
use vtable_tools::{Code, Error, Result, TabId, clip};

use super::cdp::commands::{Navigate, StopLoading};
use super::frames::BridgeState;
use super::window::{CspChoice, State, Window};
use crate::limits::LOAD_PAGE_TIME;

/// How long a page whose bridge answers is given to load the rest, and its frames to start theirs.
const FINISH_LOADING_WITHIN: Duration = Duration::from_secs(10);

/// A frame of another origin.
#[derive(Serialize)]
pub struct FrameTab {
    pub tab: TabId,
    pub frame: String,
}

impl Window {
    pub async fn load(&self, url: &str, args: &Open) -> Result<TabId> {
        self.state.send_modify(|state| {
            state.is_leaving = true;
            state.csp.bypass = args.bypass_csp.unwrap_or(state.csp.bypass);
            state.csp.allow_wasm = args.allow_wasm.unwrap_or(state.csp.allow_wasm);
        });
        self.configure_loading(&self.cdp);
        let navigation = self.cdp.call(Navigate { url: url.into() }).await;
        self.state.send_modify(|state| state.is_leaving = false);
        match navigation.map(|navigation| navigation.error_text.filter(|cause| !cause.is_empty())) {
            Ok(None) => self.wait_for_tab(&self.target).await,
            Ok(Some(cause)) => Err(did_not_load(&cause)),
            Err(error) if error.code == Code::Timeout => {
                self.cdp.notify(StopLoading {});
                Err(too_slow())
            }
            Err(error) => Err(error),
        }
    }

    /// The tab of a frame, once no navigation is under way, the bridge answers and the page has loaded.
    pub async fn wait_for_tab(&self, frame: &str) -> Result<TabId> {
        let outcome = |state: &State| self.outcome(state, frame);
        self.until(LOAD_PAGE_TIME, outcome).await.ok_or_else(too_slow)??;
        let is_complete = |state: &State| {
            let has_failed = matches!(outcome(state), Some(Err(_)));
            let is_starting = state.frames.bridges().any(|bridge| bridge.is_starting());
            (has_failed || state.is_loaded && !is_starting && outcome(state).is_some()).then_some(())
        };
        self.until(FINISH_LOADING_WITHIN, is_complete).await;
        // The page may have redirected in the meantime.
        self.until(FINISH_LOADING_WITHIN, outcome).await.ok_or_else(too_slow)?
    }

    pub fn frame_tabs(&self) -> Vec<FrameTab> {
        let state = self.state.borrow();
        let tabs = state.frames.bridges().filter_map(|bridge| {
            Some(FrameTab {
                tab: bridge.tab()?,
                frame: clip(bridge.parent_link()?.names.first()?, 60).into(),
            })
        });
        let mut tabs: Vec<_> = tabs.collect();
        tabs.sort_by(|one, other| one.frame.cmp(&other.frame));
        tabs
    }

    /// If the frame has been removed, this is the outcome of its page.
    fn outcome(&self, state: &State, frame: &str) -> Option<Result<TabId>> {
        let frame = if state.frames.ancestors(frame).any(|(id, _)| *id == self.target) {
            frame
        } else {
            &self.target
        };
        if state.is_closed {
            return Some(Err(Code::TabGone.error("The tab has closed, or its browser has crashed.")));
        }
        if state.frames.is_navigating(frame) {
            return None;
        }
        match (&state.failure, state.frames.get(frame)?.bridge_state()) {
            (Some(failure), _) | (_, BridgeState::Failed(failure)) => Some(Err(failure.clone())),
            _ => {
                let bridge = state.frames.serving(frame)?;
                let has_no_room = || Err(Code::Busy.error("The hub has too many tabs. Close one."));
                bridge.tab().map(Ok).or_else(|| bridge.was_refused().then(has_no_room))
            }
        }
    }
}

pub fn did_not_load(cause: &str) -> Error {
    match cause {
        "net::ERR_BLOCKED_BY_CLIENT" => not_allowed(),
        "net::ERR_ABORTED" => {
            Code::PageError.error("The address gave no page: it is a download, or it was empty.")
        }
        _ => Code::PageError
            .error(format!("The page did not load: {cause}. Check the address, and that its server runs.")),
    }
}

pub fn not_allowed() -> Error {
    Code::Denied.error(
        "The address, or one that it leads to, is outside the hub's --browser-origin. Only the user can add an origin.",
    )
}

pub fn did_not_start(cause: &str, csp: CspChoice) -> Error {
    if cause.to_ascii_lowercase().contains("content security policy") {
        let advice = if csp.allow_wasm {
            "`allow_wasm` can't change it on a plain http site of the local network, whose own requests the browser would \
             then block, nor where a script adds the policy. Use the site's https address, or call browser_open with \
             `bypass_csp`, which turns the whole policy off in this tab."
        } else {
            "Call browser_open with `allow_wasm`, which adds only 'wasm-unsafe-eval' to it, or with `bypass_csp`, which \
             turns the whole policy off in this tab."
        };
        return Code::Unsupported.error(format!(
            "The page's Content Security Policy forbids WebAssembly, so the bridge can't run. {advice}"
        ));
    }
    Code::Unsupported.error(format!("The bridge could not start in the page: {}", clip(cause, 300)))
}

fn too_slow() -> Error {
    Code::Timeout.error(format!("No page that the bridge can run in loaded within {LOAD_PAGE_TIME:?}."))
}
