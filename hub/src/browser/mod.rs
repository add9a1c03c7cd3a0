//! The browsers that the hub starts or joins, and the `browser_*` tools.
//!
//! An `instance` is a browser. A `context` is one set of cookies and storage in it. A `window` is a browser tab, over
//! all the documents that it loads. An `injected_bridge` is the bridge in one document, which the rest of the hub
//! knows as a tab.

mod allow_wasm;
mod cdp;
mod context;
mod cookies;
mod csp;
mod display;
mod forward;
mod frames;
mod injected_bridge;
mod input;
mod input_request;
mod instance;
mod navigation;
mod process;
mod sessions;
mod traffic;
mod window;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use vtable_tools::catalog::browser::{BrowserCall, Open};
use vtable_tools::wire::{PageInfo, ResultJson};
use vtable_tools::{Code, Error, Result, TabId};

use self::cdp::commands::{BringToFront, Evaluate};
use self::injected_bridge::InjectedBridge;
use self::instance::Kind;
use self::navigation::FrameTab;
use self::sessions::Sessions;
use self::window::{State, Window};
use crate::files::Files;
use crate::json;
use crate::limits::MAX_WINDOWS;
use crate::lock;
use crate::origin::Origin;
use crate::tabs::Tabs;

const REMEMBERED_TABS: usize = 256;

/// How the hub runs browsers.
#[derive(Clone, Debug, Default)]
pub struct BrowserSettings {
    /// The program, instead of the usual ones.
    pub program: Option<PathBuf>,
    /// If there are any, pages and frames load only from these.
    pub origins: Vec<Origin>,
}

impl BrowserSettings {
    fn allows(&self, url: &str) -> bool {
        self.origins.is_empty() || Origin::of_url(url).is_some_and(|origin| self.origins.contains(&origin))
    }
}

/// Where a tab is. Unlike its id, this stays the same over a navigation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub window: u32,
    /// The label of a frame of another origin.
    pub frame: Option<String>,
}

pub struct Browsers {
    shared: Arc<Shared>,
    sessions: tokio::sync::Mutex<Sessions>,
}

struct Shared {
    settings: BrowserSettings,
    tabs: Arc<Tabs>,
    /// The open ones, oldest first.
    windows: Mutex<Vec<Arc<Window>>>,
    last_window: AtomicU32,
    places: Mutex<VecDeque<(TabId, Place)>>,
}

#[derive(Serialize)]
struct Opened {
    tab: TabId,
    url: String,
    title: String,
    status: Option<usize>,
    session: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    frames: Vec<FrameTab>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize)]
struct Closed {
    closed: Vec<TabId>,
}

impl Shared {
    fn windows(&self) -> Vec<Arc<Window>> {
        lock(&self.windows).clone()
    }

    fn remember(&self, tab: TabId, place: Place) {
        let mut places = lock(&self.places);
        places.push_front((tab, place));
        places.truncate(REMEMBERED_TABS);
    }
}

impl Browsers {
    pub fn new(settings: BrowserSettings, tabs: Arc<Tabs>) -> Self {
        let (windows, last_window, places) = Default::default();
        let shared = Arc::new(Shared { settings, tabs, windows, last_window, places });
        Self { sessions: Sessions::new(shared.clone()).into(), shared }
    }

    pub async fn handle(&self, call: &BrowserCall, files: &Files) -> Result<ResultJson> {
        match call {
            BrowserCall::Open(args) => self.open(args).await.map(|opened| json(&opened)),
            BrowserCall::Session(args) => self.sessions.lock().await.handle(args, files).await,
            BrowserCall::Close(args) => {
                self.close(args.tab.as_ref()).await.map(|closed| json(&Closed { closed }))
            }
        }
    }

    /// Works for a tab that left recently too. None for a tab that is not in the hub's own browsers.
    pub fn place_of(&self, tab: &TabId) -> Option<Place> {
        let remembered =
            lock(&self.shared.places).iter().find(|(own, _)| own == tab).map(|(_, place)| place.clone());
        remembered.or_else(|| {
            let (window, bridge) = self.find(tab)?;
            Some(Place {
                window: window.number,
                frame: bridge.parent_link().and_then(|parent_link| parent_link.names.into_iter().next()),
            })
        })
    }

    /// The tab that is there now.
    pub fn tab_at(&self, Place { window, frame }: &Place) -> Option<TabId> {
        let window = self.window(*window)?;
        match frame {
            Some(label) => window.frame_tabs().into_iter().find(|own| own.frame == *label).map(|own| own.tab),
            None => window.tab_of(&window.target),
        }
    }

    /// The window that opened a tab's window, if that is a popup.
    pub fn opener_of(&self, tab: &TabId) -> Option<u32> {
        self.find(tab)?.0.state.borrow().opener
    }

    /// The saved login that a tab's session was created from.
    pub async fn login_of(&self, tab: &TabId) -> Option<String> {
        let window = self.window(self.place_of(tab)?.window)?;
        self.sessions.lock().await.describe(&window.context)?.1
    }

    /// Ends all that the hub has started, and leaves the browsers that it joined.
    pub async fn close_all(&self) {
        self.sessions.lock().await.close_all().await;
    }

    async fn open(&self, args: &Open) -> Result<Opened> {
        let url = args.url.trim();
        if !["http://", "https://"].iter().any(|scheme| url.to_ascii_lowercase().starts_with(scheme)) {
            return Err(Code::BadArguments.error("`url` must start with http:// or https://."));
        } else if !self.shared.settings.allows(url) {
            return Err(navigation::not_allowed());
        }
        let (window, tab) = match &args.tab {
            Some(_) if args.headless.is_some() || args.session.is_some() || args.cdp_url.is_some() => {
                return Err(Code::BadArguments
                    .error("A tab stays in its browser and session: with `tab`, leave those out."));
            }
            Some(tab) => {
                let window = self.window_of(tab)?;
                let _input_lock = window.input_lock.lock().await;
                (window.clone(), window.load(url, args).await?)
            }
            None => self.open_new(url, args).await?,
        };
        window.cdp.notify(BringToFront {});
        self.shared.tabs.make_primary(&tab)?;
        let PageInfo { url, title, .. } = self.shared.tabs.fresh_page_of(&tab).await.unwrap_or_default();
        let session = self.sessions.lock().await.describe(&window.context).map(|(name, _)| name);
        let status = window.state.borrow().status;
        let is_unseen =
            args.headless.is_none() && args.tab.is_none() && window.context.browser.kind == Kind::Headless;
        let note = (is_unseen && !process::has_screen())
            .then(|| format!("The browser is headless, so the user can't see it. {}", display::missing()));
        Ok(Opened { tab, url, title, status, session, frames: window.frame_tabs(), note })
    }

    /// A page that fails leaves no tab behind, nor a browser that was started for it.
    async fn open_new(&self, url: &str, args: &Open) -> Result<(Arc<Window>, TabId)> {
        let load = async {
            let window = self.new_window(args).await?;
            let loaded = window.load(url, args).await;
            if loaded.is_err() {
                window.close().await;
            }
            Ok((window, loaded?))
        };
        let opened = load.await;
        if opened.is_err() {
            self.sessions.lock().await.end_unused().await;
        }
        opened
    }

    async fn new_window(&self, args: &Open) -> Result<Arc<Window>> {
        let mut sessions = self.sessions.lock().await;
        if self.shared.windows().len() >= MAX_WINDOWS {
            return Err(Code::Busy.error(format!(
                "The hub's browsers have {MAX_WINDOWS} tabs. Close some with browser_close."
            )));
        }
        let context = sessions.context_for(args).await?;
        let (target, cdp) = context.browser.new_target(context.id.clone(), false).await?;
        let window = Window::new(context, target, cdp, State::default());
        // A navigation delays the commands that are still queued, so wait until the bridge's script is installed.
        window.cdp.call(Evaluate { expression: "0" }).await.map(|_| window)
    }

    async fn close(&self, tab: Option<&TabId>) -> Result<Vec<TabId>> {
        let windows = tab.map_or_else(
            || Ok(self.shared.windows()),
            |tab| self.window_of(tab).map(|window| vec![window]),
        )?;
        let tabs: Vec<_> = windows.iter().filter_map(|window| window.tab_of(&window.target)).collect();
        if tab.is_some() {
            futures_util::future::join_all(windows.iter().map(|window| window.close())).await;
            self.sessions.lock().await.end_unused().await;
        } else {
            self.close_all().await;
        }
        Ok(tabs)
    }

    fn window(&self, number: u32) -> Option<Arc<Window>> {
        lock(&self.shared.windows).iter().find(|window| window.number == number).cloned()
    }

    /// Accepts an earlier tab id of the window, because a window that shows an error page has no tab.
    fn window_of(&self, tab: &TabId) -> Result<Arc<Window>> {
        match self.place_of(tab) {
            Some(Place { frame: Some(_), .. }) => {
                Err(Code::BadArguments.error(format!("Tab {tab} is a frame. Name the tab of its page.")))
            }
            Some(Place { window, .. }) => {
                self.window(window).ok_or_else(|| Code::TabGone.error(format!("Tab {tab} has closed.")))
            }
            None => Err(not_ours(tab)),
        }
    }

    fn find(&self, tab: &TabId) -> Option<(Arc<Window>, Arc<InjectedBridge>)> {
        self.shared.windows().into_iter().find_map(|window| {
            let bridge =
                window.state.borrow().frames.bridges().find(|own| own.tab().as_ref() == Some(tab)).cloned();
            Some((window, bridge?))
        })
    }
}

fn not_ours(tab: &TabId) -> Error {
    Code::NotFound.error(format!(
        "Tab {tab} is none that browser_open opened, and the hub closes or navigates no other."
    ))
}
