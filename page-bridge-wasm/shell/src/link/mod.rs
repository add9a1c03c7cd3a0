//! Keeps the page connected to the hub: connects, explains a failure, and tries again.

mod call;
mod diagnosis;
mod memory;
mod socket;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_page::dom::{document, window};
use bridge_page::js::{self, Js, Listener};
use bridge_page::recovery::persistent;
use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::StreamExt;
use futures_util::future::{AbortHandle, Abortable, select};
use vtable_tools::Result;
use vtable_tools::wire::{Departure, Memory, Restrictions, Reversal, Role, SharedPause, ToHub};
use wasm_bindgen_futures::spawn_local;
use web_sys::EventTarget;

use crate::access;
use crate::bridge::{Bridge, Status};
pub use diagnosis::Cause;
pub use memory::LinkMemory;
use socket::Ending;
use socket::Socket;

const FIRST_RETRY_MS: f64 = 200.0;
const LONGEST_RETRY_MS: f64 = 2000.0;

#[derive(Clone, PartialEq)]
pub struct Hub {
    pub url: String,
    pub token: String,
    pub transport: Transport,
}

/// What carries the messages. The last two hold a stand-in for `WebSocket`, which needs no token.
#[derive(Clone, PartialEq)]
pub enum Transport {
    WebSocket,
    /// A DevTools binding, in the hub's own browser.
    Hosted(Js),
    Extension(Js),
}

impl Hub {
    pub fn to_persistent(&self) -> Js {
        let stored = Js::object([("url", self.url.clone().into()), ("token", self.token.clone().into())]);
        match &self.transport {
            Transport::WebSocket => {}
            Transport::Hosted(socket) => drop(stored.set("hosted", socket)),
            Transport::Extension(socket) => drop(stored.set("extension", socket)),
        }
        stored
    }

    pub fn from_persistent(stored: &Js) -> Option<Self> {
        let (url, token) = (stored.get("url").string()?, stored.get("token").string()?);
        let stand_in = (stored.get("hosted").present().map(Transport::Hosted))
            .or_else(|| stored.get("extension").present().map(Transport::Extension));
        Some(Self { url, token, transport: stand_in.unwrap_or(Transport::WebSocket) })
    }

    pub fn is_hosted(&self) -> bool {
        matches!(self.transport, Transport::Hosted(_))
    }

    pub fn is_by_extension(&self) -> bool {
        matches!(self.transport, Transport::Extension(_))
    }
}

struct Link {
    hub: Hub,
    task: AbortHandle,
    socket: Option<Rc<Socket>>,
}

thread_local!(static LINK: RefCell<Option<Link>> = const { RefCell::new(None) });

fn current_socket() -> Option<Rc<Socket>> {
    LINK.with_borrow(|link| link.as_ref()?.socket.clone())
}

/// Whether the hub runs this tab's browser. The page can then neither replace the link nor end it.
pub fn is_hosted() -> bool {
    is_linked(Hub::is_hosted)
}

/// Whether the link goes through the browser extension. The page's own `url` and `token` then count for nothing.
pub fn is_by_extension() -> bool {
    is_linked(Hub::is_by_extension)
}

fn is_linked(is_to: impl FnOnce(&Hub) -> bool) -> bool {
    LINK.with_borrow(|link| link.as_ref().is_some_and(|link| is_to(&link.hub)))
}

/// Does nothing if the page is already linked to this hub.
pub fn connect(bridge: &Rc<Bridge>, hub: Hub) {
    if is_hosted() || is_by_extension() || is_linked(|own| *own == hub) {
        return;
    }
    end();
    persistent::set("hub", hub.to_persistent());
    let (task, registration) = AbortHandle::new_pair();
    LINK.set(Some(Link { hub: hub.clone(), task, socket: None }));
    let work = Abortable::new(stay_connected(bridge.clone(), hub), registration);
    spawn_local(async {
        if let Ok(Err(error)) = work.await {
            js::warn(&error.message);
        }
    });
    bridge.set_status(Status::Connecting);
}

pub fn disconnect(bridge: &Bridge, cause: Cause) {
    end();
    bridge.set_status(Status::Disconnected(cause));
}

fn end() {
    leave(if is_by_extension() { Departure::Revoked } else { Departure::Detached });
    if let Some(link) = LINK.take() {
        persistent::set("hub", Js::UNDEFINED);
        link.task.abort();
    }
}

fn leave(departure: Departure) {
    if let Some(socket) = current_socket() {
        socket.leave(departure);
    }
}

/// Tells the hub, now and then, that a long call is still at work.
pub fn send_heartbeat(now: f64) {
    if let Some(socket) = current_socket() {
        socket.send_heartbeat(now);
    }
}

fn tell(message: &ToHub) {
    current_socket().inspect(|socket| socket.send(message));
}

pub fn take_over() {
    tell(&ToHub::TakeOver);
}

/// None while there is no link, and with a hub too old to tell. Such a hub would not know the messages below either.
pub fn restrictions() -> Option<Restrictions> {
    current_socket()?.restrictions()
}

fn tell_if_known(message: impl FnOnce() -> ToHub) {
    if restrictions().is_some() {
        tell(&message());
    }
}

pub fn report_page(bridge: &Bridge) {
    tell_if_known(|| ToHub::Changed(bridge.page_info()));
}

pub fn report_reversal(reversal: Reversal) {
    tell_if_known(|| ToHub::Reverted(reversal));
}

pub fn pause_all(bridge: &Bridge, is_on: bool) {
    bridge.link_memory.turn_pause(is_on);
    tell_if_known(|| ToHub::PauseAll(is_on));
}

/// What the hello brings along. The hub follows the tabs of its own browser over a reload by itself.
fn memory_for_hub(bridge: &Bridge) -> Memory {
    let Memory { primary_since, pause } = bridge.link_memory.get();
    Memory {
        primary_since: primary_since.filter(|_| !is_hosted()),
        pause: if access::can_keep_pause(bridge) { pause } else { SharedPause::default() },
    }
}

async fn stay_connected(bridge: Rc<Bridge>, hub: Hub) -> Result<()> {
    let mut life = LifeCycle::follow(&bridge)?;
    let policy = diagnosis::PolicyWatch::new(&hub.url)?;
    let mut delay = FIRST_RETRY_MS;
    loop {
        let ending = match Socket::open(&hub) {
            Ok((socket, events)) => {
                LINK.with_borrow_mut(|link| {
                    link.iter_mut().for_each(|link| link.socket = Some(socket.clone()))
                });
                socket.serve(events, &bridge, &hub.token).await
            }
            Err(error) => Ending::NotOpened(error),
        };
        if let Ending::Lost(role) = ending {
            // After a quick restart of the hub, no other tab need stand in for the primary.
            delay = if role == Role::Primary { FIRST_RETRY_MS } else { LONGEST_RETRY_MS + FIRST_RETRY_MS };
        }
        let reason = diagnosis::explain(&ending, &hub, &policy).await;
        // The browser would list it as a fault of the extension, whose button says the same.
        let is_quiet = matches!(ending, Ending::Left) || hub.is_by_extension();
        if bridge.set_status(Status::Disconnected(reason.clone())) && !is_quiet {
            js::warn(&format!("not connected: {reason}. It keeps trying."));
        }
        life.wait(delay).await;
        delay = (delay * 2.0).min(LONGEST_RETRY_MS);
    }
}

/// A frozen or cached page keeps its socket open without answering, so it must tell the hub that it leaves while it
/// can.
struct LifeCycle {
    is_asleep: Rc<Cell<bool>>,
    wake_ups: UnboundedReceiver<()>,
    _listeners: Vec<Listener>,
}

impl LifeCycle {
    fn follow(bridge: &Rc<Bridge>) -> Result<Self> {
        let (window, document) = (EventTarget::from(window()), EventTarget::from(document()));
        let (is_asleep, (wake, wake_ups)) = (Rc::new(Cell::new(false)), unbounded());
        let mut listeners = Vec::new();
        for (target, event, departure) in
            [(&window, "pagehide", Departure::Unloaded), (&document, "freeze", Departure::Frozen)]
        {
            let (is_asleep, bridge) = (is_asleep.clone(), bridge.clone());
            listeners.push(Listener::new(target, event, move |_| {
                is_asleep.set(true);
                bridge.link_memory.hand_to_next_page();
                leave(departure);
            })?);
        }
        // A page that is being closed also changes its visibility, which must not bring it back.
        for (target, event, ends_sleep) in
            [(&window, "pageshow", true), (&document, "resume", true), (&document, "visibilitychange", false)]
        {
            let (is_asleep, wake, bridge) = (is_asleep.clone(), wake.clone(), bridge.clone());
            listeners.push(Listener::new(target, event, move |_| {
                is_asleep.set(is_asleep.get() && !ends_sleep);
                report_page(&bridge);
                if current_socket().is_none_or(|socket| socket.is_over()) {
                    wake.unbounded_send(()).ok();
                }
            })?);
        }
        Ok(Self { is_asleep, wake_ups, _listeners: listeners })
    }

    /// Waits out `delay` and any sleep. Timers are throttled in a hidden tab, so being shown again cuts the delay
    /// short.
    async fn wait(&mut self, delay: f64) {
        select(Box::pin(js::sleep(delay)), self.wake_ups.next()).await;
        while self.is_asleep.get() {
            self.wake_ups.next().await;
        }
    }
}
