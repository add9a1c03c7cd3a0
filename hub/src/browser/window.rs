//! One tab or popup of a browser, over all the documents that it loads.

use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;
use vtable_client::Token;
use vtable_tools::host::Happening;
use vtable_tools::wire::Departure;
use vtable_tools::{Code, TabId};

use super::cdp::Cdp;
use super::cdp::commands::{
    AddBinding, AddScript, BypassServiceWorker, CloseTarget, DisableCache, DisableFetch, DragData,
    EmulateFocus, EmulateScreen, EnableFetch, EnableLog, EnableNetwork, EnablePage, EnableRuntime,
    HandleDialog, Resume, SetAutoAttach, SetBypassCsp, Stage,
};
use super::cdp::events::{BindingCalled, Context, ContextData, DialogOpened, Event, Frame};
use super::context::BrowserContext;
use super::frames::{BridgeState, Document, Frames};
use super::injected_bridge::InjectedBridge;
use super::instance::Kind;
use super::traffic::Traffic;
use crate::limits::MAX_WINDOWS;
use crate::lock;
use crate::tabs::Ending;

const HEADLESS_SIZE: (u32, u32) = (1280, 720);
const CLOSE_WITHIN: Duration = Duration::from_secs(5);

/// Random, so that no page has something of these names, nor finds them by name.
static BINDING: LazyLock<String> = LazyLock::new(secret_name);
pub static PORT: LazyLock<String> = LazyLock::new(secret_name);
static INJECTED: LazyLock<String> = LazyLock::new(|| {
    let (injection, script) =
        (include_str!("../../../page-bridge-wasm/js/injection.js"), crate::BRIDGE_SCRIPT);
    format!(
        "(() => {{\n{injection}\ninject(\"{}\", \"{}\", (VTABLE_BRIDGE_HOST) => {{\n{script}}});\n}})();",
        *BINDING, *PORT
    )
});

fn secret_name() -> String {
    format!("_{}", Token::generate().expect("the system has randomness").reveal())
}

pub struct Window {
    /// Counts windows from 1.
    pub number: u32,
    /// Also the id of its top frame.
    pub target: String,
    pub cdp: Cdp,
    pub context: Arc<BrowserContext>,
    pub state: watch::Sender<State>,
    /// There is one mouse and one keyboard for all of a window's frames.
    pub input_lock: tokio::sync::Mutex<()>,
    traffic: Mutex<Traffic>,
}

/// What is done about the Content Security Policy of a window's documents.
#[derive(Clone, Copy, Default)]
pub struct CspChoice {
    pub bypass: bool,
    pub allow_wasm: bool,
}

#[derive(Default)]
pub struct State {
    pub frames: Frames,
    pub is_loaded: bool,
    pub status: Option<usize>,
    /// Why the top frame shows no page.
    pub failure: Option<vtable_tools::Error>,
    pub is_closed: bool,
    pub csp: CspChoice,
    pub accepts_dialogs: bool,
    /// The hub itself is navigating or closing the window, so a `beforeunload` dialog is accepted.
    pub is_leaving: bool,
    /// What the page began to drag with HTML's drag and drop.
    pub drag: Option<DragData>,
    /// Those opened since the last action began.
    pub popups: Vec<u32>,
    pub opener: Option<u32>,
    /// The tab of the top frame's last document, whose role the next one takes on.
    pub last_tab: Option<TabId>,
    /// The sessions of its frames, each with the frame at its root.
    pub sessions: Vec<(Cdp, String)>,
}

impl Window {
    pub fn new(context: Arc<BrowserContext>, target: String, cdp: Cdp, state: State) -> Arc<Self> {
        let shared = context.browser.shared.clone();
        let number = shared.last_window.fetch_add(1, Ordering::Relaxed) + 1;
        let (input_lock, traffic) = Default::default();
        let window = Arc::new(Self {
            number,
            target,
            cdp,
            context,
            state: watch::Sender::new(state),
            input_lock,
            traffic,
        });
        lock(&shared.windows).push(window.clone());
        window.cdp.notify(EmulateFocus { enabled: true });
        if window.context.browser.kind == Kind::Headless {
            let (width, height) = HEADLESS_SIZE;
            window.cdp.notify(EmulateScreen { width, height, device_scale_factor: 1, mobile: false });
        }
        window.prepare(&window.cdp, &window.target);
        window
    }

    /// Sets up the session of the window, or of a frame of it that runs in another process, and lets it run.
    pub fn prepare(self: &Arc<Self>, cdp: &Cdp, root_frame: &str) {
        self.context.browser.route(cdp.session(), self);
        self.state.send_modify(|state| state.sessions.push((cdp.clone(), root_frame.into())));
        cdp.notify(EnablePage {});
        cdp.notify(EnableRuntime {});
        cdp.notify(EnableLog {});
        cdp.notify(EnableNetwork { max_total_buffer_size: 0, max_post_data_size: 0 });
        self.configure_loading(cdp);
        cdp.notify(AddBinding { name: &BINDING });
        // Another debugger of a joined browser may have let a popup start already.
        let is_popup = root_frame == self.target && self.state.borrow().opener.is_some();
        cdp.notify(AddScript { source: &INJECTED, run_immediately: is_popup });
        cdp.notify(SetAutoAttach::to("iframe"));
        cdp.notify(Resume {});
    }

    /// Tells one of the window's sessions how to load its next documents.
    pub fn configure_loading(&self, cdp: &Cdp) {
        let CspChoice { bypass, allow_wasm } = self.state.borrow().csp;
        let rewrites = allow_wasm && !bypass;
        cdp.notify(SetBypassCsp { enabled: bypass });
        // A service worker's response is never paused, and a cached one does not say which network it came from.
        cdp.notify(BypassServiceWorker { bypass: rewrites });
        cdp.notify(DisableCache { cache_disabled: rewrites });
        let checks_origins = !self.context.browser.shared.settings.origins.is_empty();
        let stages = [checks_origins.then_some(Stage::Request), rewrites.then_some(Stage::Response)];
        match stages {
            [None, None] => cdp.notify(DisableFetch {}),
            stages => cdp.notify(EnableFetch::for_documents(stages.into_iter().flatten())),
        }
    }

    /// None until the browser has said.
    pub fn is_from_local_network(&self, request: &str) -> Option<bool> {
        lock(&self.traffic).is_local(request)
    }

    pub fn adopt_popup(&self, target: String, cdp: Cdp) {
        if lock(&self.context.browser.shared.windows).len() >= MAX_WINDOWS {
            cdp.notify(Resume {});
            return self.context.browser.cdp.notify(CloseTarget { target_id: target });
        }
        let state = State { csp: self.state.borrow().csp, opener: Some(self.number), ..State::default() };
        let popup = Self::new(self.context.clone(), target, cdp, state);
        self.state.send_modify(|state| state.popups.push(popup.number));
    }

    /// The tab of a frame's present document, once its bridge answers.
    pub fn tab_of(&self, frame: &str) -> Option<TabId> {
        self.state.borrow().frames.serving(frame)?.tab()
    }

    /// Waits until `look` finds something, or the time is up.
    pub async fn until<T>(&self, time: Duration, mut look: impl FnMut(&State) -> Option<T>) -> Option<T> {
        let (mut found, mut state) = (None, self.state.subscribe());
        let has_found = |state: &State| {
            found = look(state);
            found.is_some()
        };
        drop(timeout(time, state.wait_for(has_found)).await);
        found
    }

    pub async fn close(&self) {
        self.state.send_modify(|state| state.is_leaving = true);
        self.context.browser.cdp.notify(CloseTarget { target_id: self.target.clone() });
        self.until(CLOSE_WITHIN, |state| state.is_closed.then_some(())).await;
        self.close_as(Ending::Left(Departure::Unloaded));
    }

    pub fn detached(&self, session: &str) {
        if session == self.cdp.session() {
            return self.close_as(Ending::Left(Departure::Unloaded));
        }
        self.state.send_modify(|state| {
            state.frames.unload(session, None);
            state.sessions.retain(|(cdp, _)| cdp.session() != session);
        });
    }

    pub fn close_as(&self, ending: Ending) {
        lock(&self.context.browser.shared.windows).retain(|window| window.number != self.number);
        self.state.send_modify(|state| {
            state.frames.bridges().for_each(|bridge| bridge.end(ending));
            (state.frames, state.is_closed) = (Frames::default(), true);
        });
    }

    pub fn handle_event(self: &Arc<Self>, cdp: &Cdp, event: Event) {
        let session = cdp.session();
        self.state.send_modify(|state| match event {
            Event::FrameAttached(frame) => {
                state.frames.entry(&frame.frame_id).parent = Some(frame.parent_frame_id)
            }
            // Otherwise it is moving to another process.
            Event::FrameDetached(frame) if frame.reason == "remove" => state.frames.remove(&frame.frame_id),
            Event::FrameNavigated(navigated) => self.navigated(state, navigated.frame),
            Event::Loaded(_) => state.is_loaded |= session == self.cdp.session(),
            Event::ContextCreated(created) => self.context_created(state, session, created.context),
            Event::ContextDestroyed(gone) => state.frames.unload(session, Some(gone.execution_context_id)),
            Event::ContextsCleared(_) => state.frames.unload(session, None),
            Event::BindingCalled(called) if called.name == *BINDING => {
                self.binding_called(state, cdp, called)
            }
            Event::DialogOpened(dialog) => self.answer_dialog(state, cdp, dialog),
            Event::DragBegan(drag) => state.drag = Some(drag.data),
            Event::Crashed(_) => self.crashed(state, cdp),
            other => lock(&self.traffic).handle_event(state, &self.target, cdp, other),
        });
    }

    fn navigated(self: &Arc<Self>, state: &mut State, Frame { id, parent_id, url, unreachable_url }: Frame) {
        let frame = state.frames.entry(&id);
        (frame.navigation, frame.parent) = (None, parent_id.or(frame.parent.take()));
        if let Some(document @ Document { bridge_state: BridgeState::Blank, .. }) = &mut frame.out_of_process
            && url.starts_with("http")
        {
            document.bridge_state = self.start_bridge(&id, &self.cdp, document);
            if let BridgeState::Own(bridge) = &document.bridge_state {
                bridge.begin();
            }
        }
        if id == self.target {
            let cause = lock(&self.traffic).take_failure();
            state.is_loaded = false;
            state.failure = unreachable_url.map(|_| super::navigation::did_not_load(&cause));
        }
    }

    fn context_created(&self, state: &mut State, session: &str, Context { id, origin, aux_data }: Context) {
        if let Some(ContextData { is_default: true, frame_id: Some(frame) }) = aux_data {
            self.context.note_visit(&origin);
            let document = Document {
                session: session.into(),
                execution_context: id,
                origin,
                bridge_state: BridgeState::Unknown,
            };
            let is_root = state.sessions.iter().any(|(cdp, root)| cdp.session() == session && *root == frame);
            let frame = state.frames.entry(&frame);
            *(if is_root { &mut frame.out_of_process } else { &mut frame.in_parent_process }) =
                Some(document);
        }
    }

    /// The signals are those of `startHosted` in the loader.
    fn binding_called(self: &Arc<Self>, state: &mut State, cdp: &Cdp, called: BindingCalled) {
        let Some((frame, document)) = state.frames.in_context(cdp.session(), called.execution_context_id)
        else {
            return;
        };
        let (signal, rest) = called.payload.0.split_once(' ').unwrap_or((&called.payload.0, ""));
        let is_top = *frame == self.target;
        match (signal, &document.bridge_state) {
            ("message", BridgeState::Own(bridge)) => bridge.receive(rest),
            ("shared", BridgeState::Unknown) if !is_top => document.bridge_state = BridgeState::Shared,
            ("blank", BridgeState::Unknown) if is_top => document.bridge_state = BridgeState::Blank,
            ("own", BridgeState::Unknown) => document.bridge_state = self.start_bridge(frame, cdp, document),
            ("failed", BridgeState::Own(bridge)) => {
                bridge.end(Ending::Lost);
                document.bridge_state =
                    BridgeState::Failed(super::navigation::did_not_start(rest, state.csp));
            }
            _ => {}
        }
    }

    /// Starts the link to a document that has its own bridge.
    fn start_bridge(self: &Arc<Self>, frame: &str, cdp: &Cdp, document: &Document) -> BridgeState {
        let is_top = frame == self.target;
        // A service worker can answer a navigation before the browser asks the hub.
        if is_top && !self.context.browser.shared.settings.allows(&document.origin) {
            return BridgeState::Failed(super::navigation::not_allowed());
        }
        let bridge = InjectedBridge::start(self, frame, cdp, document.execution_context);
        if is_top {
            lock(&self.traffic).flush_early_requests(&bridge);
        }
        BridgeState::Own(bridge)
    }

    /// An action's own dialogs are caught in the page. Any other would stop the page until someone answered it.
    fn answer_dialog(
        &self,
        state: &State,
        cdp: &Cdp,
        DialogOpened { r#type: kind, message, default_prompt, frame_id }: DialogOpened,
    ) {
        let asks_to_leave = kind == "beforeunload";
        let accepted = state.accepts_dialogs || asks_to_leave && state.is_leaving;
        cdp.notify(HandleDialog { accept: accepted, prompt_text: default_prompt.unwrap_or_default().0 });
        let text = if asks_to_leave { "Leave this page?".into() } else { message.0 };
        if let Some(bridge) = state.frames.serving(frame_id.as_ref().unwrap_or(&self.target)) {
            bridge.record_event(Happening::Dialog { kind, text, accepted });
            bridge.deliver(None);
        }
    }

    fn crashed(&self, state: &mut State, cdp: &Cdp) {
        let is_top = cdp.session() == self.cdp.session();
        let is_lost = |bridge: &&Arc<InjectedBridge>| is_top || bridge.cdp.session() == cdp.session();
        state.frames.bridges().filter(is_lost).for_each(|bridge| bridge.end(Ending::Crashed));
        state.frames.unload(cdp.session(), None);
        cdp.fail_pending_calls(cdp.session());
        if is_top {
            state.failure = Some(Code::TabGone.error("The page crashed. browser_open loads it again."));
        }
    }
}
