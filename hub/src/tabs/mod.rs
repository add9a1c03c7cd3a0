//! The connected tabs. The rules are in `registry` and `dispatcher`, free of I/O; `link` runs them over any
//! transport; this module is what the tasks share.

mod disconnects;
mod dispatcher;
mod grant;
mod job;
mod link;
mod listing;
mod registry;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use vtable_client::Token;
use vtable_client::api::{Caller, Session, Sessions};
use vtable_tools::catalog::watch::Events;
use vtable_tools::limits::ANSWER_WITHIN;
use vtable_tools::wire::{Arguments, CallId, Memory, Mode, PageInfo, Refusal, Restrictions, SharedPause};
use vtable_tools::{Code, Error, Request, Result, TabId, Tool};

use self::disconnects::DisconnectLog;
pub use self::disconnects::{Ending, Rejection};
pub use self::grant::Grant;
use self::grant::Owners;
use self::job::Job;
pub use self::job::{Answer, ServiceHandler, TabCall, not_served, outcome_unknown};
pub use self::link::Link;
use self::registry::Registry;
use crate::calls::CallLog;
use crate::limits::PAGE_OF_FRAME_WITHIN;
use crate::lock;

pub struct Tabs {
    state: Mutex<State>,
    /// Mirrors the registry's primary, and is written only under its lock.
    primary: watch::Sender<Option<TabId>>,
    page_token: Token,
    /// For what users do from their badges.
    log: Arc<CallLog>,
}

struct State {
    registry: Registry<Tab>,
    disconnects: DisconnectLog,
    owners: Owners,
    last_used: Instant,
    last_call_id: u64,
    restrictions: Restrictions,
}

/// Where a tab is a frame of another origin, in the hub's own browser or by the extension.
#[derive(Clone)]
pub struct FrameInfo {
    pub parent: TabId,
    pub top: TabId,
    pub frame: String,
}

struct Tab {
    page: PageInfo,
    attached_at: SystemTime,
    frame_info: Option<FrameInfo>,
    grant: Option<Grant>,
    unanswered_since: Option<Instant>,
    /// Unbounded, because the link takes each job at once and its dispatcher bounds the queue.
    jobs: mpsc::UnboundedSender<Job>,
}

impl Tab {
    fn set_page(&mut self, page: PageInfo) {
        self.page = match &self.grant {
            Some(grant) => grant.correct(page),
            None => page,
        };
    }
}

impl Tabs {
    /// The token is only needed to keep it out of listings.
    pub fn new(page_token: Token, is_read_only: bool, log: Arc<CallLog>) -> Self {
        // A page outlives a hub, and may still answer a call of the last one. Counting on from the time of day,
        // in microseconds, keeps that reply from passing for the answer to a new call.
        let last_call_id = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        let now = Instant::now();
        let state = State {
            registry: Registry::new(),
            disconnects: DisconnectLog::new(now),
            owners: Owners::default(),
            last_used: now,
            last_call_id,
            restrictions: Restrictions { is_read_only, pause: SharedPause::default() },
        };
        Self { state: Mutex::new(state), primary: watch::Sender::new(None), page_token, log }
    }

    /// Adds a page that its transport has authenticated. It is a tab until the link is dropped.
    pub fn join(
        self: &Arc<Self>,
        id: TabId,
        page: PageInfo,
        memory: Option<Memory>,
        frame_info: Option<FrameInfo>,
    ) -> std::result::Result<Link, Refusal> {
        self.add(id, page, memory, frame_info, None)
    }

    /// The same for a page or a frame that comes through the browser extension. A frame whose page has no bridge is a
    /// tab like any other.
    pub fn join_granted(
        self: &Arc<Self>,
        id: TabId,
        page: PageInfo,
        memory: Option<Memory>,
        grant: Grant,
    ) -> std::result::Result<Link, Refusal> {
        let top = lock(&self.state).page_around(&grant);
        let frame_info =
            top.map(|top| FrameInfo { parent: top.clone(), top, frame: grant.origin.to_string() });
        lock(&self.state).owners.claim(&id, &grant)?;
        self.add(id, page, memory, frame_info, Some(grant))
    }

    /// Gives the page around a frame a moment to join first.
    pub async fn await_page_around(&self, grant: &Grant) {
        let mut changes = self.primary.subscribe();
        let joined = async {
            while grant.is_frame && lock(&self.state).page_around(grant).is_none() {
                changes.changed().await.ok();
            }
        };
        timeout(PAGE_OF_FRAME_WITHIN, joined).await.ok();
    }

    fn add(
        self: &Arc<Self>,
        id: TabId,
        page: PageInfo,
        memory: Option<Memory>,
        frame_info: Option<FrameInfo>,
        grant: Option<Grant>,
    ) -> std::result::Result<Link, Refusal> {
        let (jobs, inbox) = mpsc::unbounded_channel();
        let top = frame_info.as_ref().map(|frame_info| frame_info.top.clone());
        let (attached_at, now) = (SystemTime::now(), Instant::now());
        let mut tab =
            Tab { page: PageInfo::default(), attached_at, frame_info, grant, unanswered_since: None, jobs };
        tab.set_page(listing::clean(page, &self.page_token));
        self.change_roles(|state| match top.clone() {
            Some(top) => state.registry.join_as_frame(id.clone(), top, tab, now),
            None => {
                let joined = state.registry.join(id.clone(), tab, now);
                joined.map(|()| state.recall(&id, memory.unwrap_or_default(), now))
            }
        })?;
        tracing::info!("Tab {id} attached");
        Ok(Link::new(self.clone(), id.clone(), top.unwrap_or(id), inbox, memory.is_some()))
    }

    /// Remembers a page that was refused.
    pub fn reject(&self, rejection: Rejection) {
        if lock(&self.state).disconnects.rejected(rejection.clone(), Instant::now()) {
            tracing::warn!("{rejection}");
        }
    }

    /// For a refusal whose cause is gone.
    pub fn forget_rejection(&self, rejection: &Rejection) {
        lock(&self.state).disconnects.forget(rejection);
    }

    pub fn make_primary(&self, id: &TabId) -> Result<()> {
        self.change_roles(
            |state| if state.registry.make_primary(id) { Ok(()) } else { Err(state.tab_gone(id)) },
        )
    }

    /// Makes `successor` the primary if `last` is, or was when it left.
    pub fn pass_role(&self, last: &TabId, successor: &TabId) {
        self.change_roles(|state| state.registry.pass_role(last, successor));
    }

    pub fn primary(&self) -> Option<TabId> {
        self.primary.borrow().clone()
    }

    /// Whether the tab last left because its bridge trapped.
    pub fn has_trapped(&self, id: &TabId) -> bool {
        lock(&self.state).disconnects.last_ending_of(id) == Some(Ending::TRAPPED)
    }

    /// As of its last heartbeat or call.
    pub fn page_of(&self, id: &TabId) -> Option<PageInfo> {
        lock(&self.state).registry.get(id).map(|tab| tab.page.clone())
    }

    /// As it is now, since each call goes with a ping.
    pub async fn fresh_page_of(&self, id: &TabId) -> Option<PageInfo> {
        let args = Arguments::from_iter([("failures".into(), true.into())]);
        let call = TabCall::new(&Request::check(Events::TOOL.name, &args).ok()?, args, Caller::default());
        let _ = self.forward(Some(id), call).await;
        self.page_of(id)
    }

    /// Runs a call in the named tab, or else in the primary.
    pub async fn forward(&self, named: Option<&TabId>, call: TabCall) -> Result<Answer> {
        let outcome = {
            let mut state = lock(&self.state);
            state.last_call_id += 1;
            let no_tab = || Code::NoTab.error(state.disconnects.why_no_tab(Instant::now()));
            let id = &named.or(state.registry.primary()).ok_or_else(no_tab)?.clone();
            state.permit(id, call.tool)?;
            if call.may_change_page {
                state.registry.note_write(id);
            }
            let (job, outcome) = Job::new(CallId(state.last_call_id), id.clone(), call);
            state
                .registry
                .get(id)
                .and_then(|tab| tab.jobs.send(job).ok())
                .ok_or_else(|| state.tab_gone(id))?;
            outcome
        };
        // A link answers every job, unless its task has panicked.
        outcome.await.unwrap_or_else(|_| Err(outcome_unknown("The hub lost track of the tab")))
    }

    pub fn sessions(&self) -> Sessions {
        let (state, now) = (lock(&self.state), Instant::now());
        let Restrictions { is_read_only, pause } = state.restrictions;
        let session = |(id, role, tab): (&TabId, _, &Tab)| {
            let PageInfo { title, url, runtimes, mode, is_paused, is_hidden } = tab.page.clone();
            let responsive = tab.unanswered_since.is_none_or(|since| now - since < ANSWER_WITHIN);
            let (parent, frame) =
                tab.frame_info.clone().map(|frame_info| (frame_info.parent, frame_info.frame)).unzip();
            Session {
                tab: id.clone(),
                role,
                title,
                url,
                runtimes,
                responsive,
                mode: if is_read_only { Mode::Read } else { mode },
                paused: is_paused || pause.is_on,
                hidden: is_hidden,
                attached_at: Some(humantime::format_rfc3339_seconds(tab.attached_at).to_string()),
                parent,
                frame,
            }
        };
        let tabs: Vec<_> = state.registry.iter().map(session).collect();
        let note = match tabs[..] {
            [] => Some(state.disconnects.why_no_tab(now)),
            _ => state.disconnects.rejections(now).reduce(|first, second| format!("{first} {second}")),
        };
        listing::fit(Sessions { tabs, note })
    }

    pub fn restrictions(&self) -> Restrictions {
        lock(&self.state).restrictions
    }

    /// Only a page's badge may ask for this, and no tool.
    fn pause_all(&self, is_on: bool) {
        self.change_roles(|state| {
            let pause = &mut state.restrictions.pause;
            *pause = SharedPause { is_on, changed_at: unix_ms().max(pause.changed_at + 1) };
        });
        tracing::info!("The user {} all tabs", if is_on { "paused" } else { "resumed" });
    }

    /// Makes every link check its calls again.
    pub fn wake(&self) {
        self.change_roles(|_| {});
    }

    /// Starts the idle time again.
    pub fn note_use(&self) {
        lock(&self.state).last_used = Instant::now();
    }

    /// Zero while a tab is connected.
    pub fn idle_time(&self) -> Duration {
        let state = lock(&self.state);
        if state.registry.primary().is_some() { Duration::ZERO } else { state.last_used.elapsed() }
    }

    fn is_granted(&self, id: &TabId) -> bool {
        lock(&self.state).registry.get(id).is_some_and(|tab| tab.grant.is_some())
    }

    fn update(&self, id: &TabId, change: impl FnOnce(&mut Tab)) {
        lock(&self.state).registry.get_mut(id).map(change);
    }

    fn leave(&self, id: &TabId, ending: Ending) {
        self.change_roles(|state| {
            state.last_used = Instant::now();
            state.registry.leave(id, state.last_used);
            state.disconnects.departed(id.clone(), ending, state.last_used);
        });
        tracing::info!("Tab {id} {ending}");
    }

    fn change_roles<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.state);
        let outcome = change(&mut state);
        self.primary.send_replace(state.registry.primary().cloned());
        outcome
    }
}

fn unix_ms() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

impl State {
    fn page_around(&self, frame: &Grant) -> Option<TabId> {
        let is_around = |tab: &Tab| tab.grant.as_ref().is_some_and(|grant| grant.is_page_of(frame));
        self.registry.iter().filter(|(.., tab)| is_around(tab)).last().map(|(id, ..)| id.clone())
    }

    /// What the user has forbidden outside the tab's own page, which can't be left to enforce it.
    fn permit(&self, id: &TabId, tool: &Tool) -> Result<()> {
        let Some(Tab { grant: Some(grant), frame_info, .. }) = self.registry.get(id) else { return Ok(()) };
        let top = frame_info.as_ref().and_then(|frame_info| self.registry.get(&frame_info.top));
        if top.is_some_and(|top| top.page.is_paused) {
            return Err(Code::Denied.error(
                "The user has paused agents in the page around this frame, and nothing was changed. Only they can resume.",
            ));
        }
        grant.permit(tool)
    }

    fn recall(&mut self, id: &TabId, Memory { primary_since, pause }: Memory, now: Instant) {
        if let Some(since) = primary_since {
            self.registry.reclaim(id, since, now);
        }
        if pause.changed_at > self.restrictions.pause.changed_at {
            self.restrictions.pause = SharedPause { changed_at: pause.changed_at.min(unix_ms()), ..pause };
        }
    }

    fn tab_gone(&self, id: &TabId) -> Error {
        let cause = self.disconnects.why_gone(id, Instant::now());
        Code::TabGone.error(match self.registry.primary() {
            Some(primary) => format!("{cause} The primary is tab {primary}; read it before you write to it."),
            None => format!("{cause} No page is connected; page_sessions says more."),
        })
    }
}
