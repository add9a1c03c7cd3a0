//! One WebSocket to the hub, from hello to close.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_engine::files::{Inbox, Transfer};
use bridge_page::call::Cancellation;
use bridge_page::host::Host;
use bridge_page::js::{self, Js, Listener};
use bridge_page::recovery::Cleanup;
use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_channel::oneshot;
use futures_util::StreamExt;
use serde_json::value::RawValue;
use vtable_tools::host::Service;
use vtable_tools::limits::SILENCE;
use vtable_tools::wire::{
    CallId, Departure, Outcome, PROTOCOL, PageCall, PageTime, Refusal, Restrictions, Role, ToHub, ToPage,
};
use vtable_tools::{Code, Error, Result};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;

use super::call::LinkedCall;
use super::{Hub, Transport};
use crate::access;
use crate::bridge::{Bridge, Status};

const HEARTBEAT_EVERY_MS: f64 = 500.0;
/// The page's estimate of the hub's timeout errs on the side of not running.
const SILENCE_MARGIN_MS: f64 = 500.0;

pub enum Event {
    Opened,
    Message(String),
    Closed(u16),
    Left,
}

pub enum Ending {
    /// The browser would not even try.
    NotOpened(Error),
    /// The browser does not say why a handshake failed.
    Failed,
    Refused(Refusal),
    Lost(Role),
    /// The page itself left.
    Left,
}

struct Running {
    id: CallId,
    cancellation: Rc<Cancellation>,
    /// Waits for the hub to let it go on after the user's approval.
    proceed: Option<oneshot::Sender<PageTime>>,
}

impl Running {
    fn cancel(&mut self) {
        self.cancellation.set();
        self.proceed.take();
    }
}

pub struct Socket {
    socket: Js,
    events: UnboundedSender<Event>,
    _listeners: [Listener; 4],
    closing: Cleanup,
    /// Tells the hub of a trap. It is set from the hello to the close.
    trap_notice: Cell<Option<Cleanup>>,
    last_sent: Cell<f64>,
    is_over: Cell<bool>,
    calls: RefCell<Vec<Running>>,
    last_serial: Cell<u64>,
    restrictions: Cell<Option<Restrictions>>,
    /// Waits for the hub to serve the request with that serial.
    asked: Cell<Option<oneshot::Sender<Option<Error>>>>,
}

impl Socket {
    pub fn open(hub: &Hub) -> Result<(Rc<Self>, UnboundedReceiver<Event>)> {
        let socket = match &hub.transport {
            Transport::WebSocket => Js::global().get("WebSocket"),
            Transport::Hosted(stand_in) | Transport::Extension(stand_in) => stand_in.clone(),
        }
        .construct((&hub.url,))?;
        let (events, receiver) = unbounded();
        let forward = |name, convert: fn(Js) -> Event| {
            let events = events.clone();
            Listener::new(socket.raw().unchecked_ref(), name, move |event| {
                drop(events.unbounded_send(convert(Js::of(event))))
            })
        };
        let listeners = [
            forward("open", |_| Event::Opened)?,
            forward("message", |event| Event::Message(event.get("data").string().unwrap_or_default()))?,
            // A socket that the page's policy blocks gets no close event.
            forward("error", |_| Event::Closed(0))?,
            forward("close", |event| Event::Closed(event.get("code").index().unwrap_or(0) as u16))?,
        ];
        let (trap_notice, last_sent, is_over, calls, last_serial, asked) = Default::default();
        let closing = Cleanup::new(&socket, "close", ());
        let socket = Self {
            socket,
            events,
            _listeners: listeners,
            closing,
            trap_notice,
            last_sent,
            is_over,
            calls,
            last_serial,
            restrictions: Cell::default(),
            asked,
        };
        Ok((Rc::new(socket), receiver))
    }

    pub async fn serve(
        self: Rc<Self>,
        mut events: UnboundedReceiver<Event>,
        bridge: &Rc<Bridge>,
        token: &str,
    ) -> Ending {
        let (mut role, mut inbox) = (None, Inbox::default());
        let ending = loop {
            match events.next().await {
                Some(Event::Opened) => self.send_hello(bridge, token),
                Some(Event::Message(text)) => match serde_json::from_str(&text) {
                    Ok(ToPage::Role(given)) => {
                        role = Some(given);
                        bridge.link_memory.note_role(given);
                        bridge.set_status(Status::Connected(given));
                    }
                    Ok(ToPage::Restrictions(restrictions)) => {
                        self.restrictions.set(Some(restrictions));
                        bridge.link_memory.note_pause(restrictions.pause);
                        access::announce(bridge);
                    }
                    Ok(ToPage::Ping { serial }) => {
                        self.send(&ToHub::Pong {
                            serial,
                            page: bridge.page_info(),
                            clock: PageTime(js::now()),
                        });
                    }
                    Ok(ToPage::Input(part)) => inbox.add(part),
                    Ok(ToPage::Call(mut request)) => {
                        let transfer = Rc::new(inbox.take(&mut request, bridge_page::clock::keep_alive));
                        // Listed at once, since its withdrawal may be the very next message.
                        let cancellation = Rc::<Cancellation>::default();
                        self.calls.borrow_mut().push(Running {
                            id: request.id,
                            cancellation: cancellation.clone(),
                            proceed: None,
                        });
                        spawn_local(self.clone().answer(request, transfer, cancellation, bridge.clone()));
                    }
                    Ok(ToPage::Proceed { id, start_by }) => {
                        self.with_call(id, |request| {
                            request.proceed.take().map(|proceed| proceed.send(start_by))
                        });
                    }
                    Ok(ToPage::Withdraw(id)) => drop(self.with_call(id, Running::cancel)),
                    Ok(ToPage::Served { serial, error }) if serial == self.last_serial.get() => {
                        self.asked.take().map(|asked| asked.send(error));
                    }
                    Ok(ToPage::Served { .. }) => {}
                    Ok(ToPage::Seen(seen)) => bridge.watch.record_hosted(seen),
                    Err(_) => break Ending::Refused(Refusal::Version),
                },
                Some(Event::Closed(code)) => {
                    break Refusal::from_close_code(code)
                        .map(Ending::Refused)
                        .or(role.map(Ending::Lost))
                        .unwrap_or(Ending::Failed);
                }
                Some(Event::Left) | None => break Ending::Left,
            }
        };
        self.close();
        ending
    }

    fn send_hello(&self, bridge: &Bridge, token: &str) {
        let (tab, page, clock) = (bridge.tab.clone(), bridge.page_info(), PageTime(js::now()));
        let memory = Some(super::memory_for_hub(bridge));
        self.send(&ToHub::Hello { protocol: PROTOCOL, token: token.into(), tab, page, clock, memory });
        let trap_notice = serde_json::to_string(&ToHub::Leaving(Departure::Trapped)).ok();
        self.trap_notice.set(trap_notice.map(|text| Cleanup::new(&self.socket, "send", (text,))));
    }

    async fn answer(
        self: Rc<Self>,
        request: PageCall,
        transfer: Rc<Transfer>,
        cancellation: Rc<Cancellation>,
        bridge: Rc<Bridge>,
    ) {
        let outcome = if self.is_over() || PageTime(js::now()) > request.start_by {
            Err(Code::Timeout.error("The page was blocked when the call arrived, so it did not run."))
        } else {
            let hub =
                Rc::new(LinkedCall { socket: self.clone(), id: request.id, is_audited: request.is_audited });
            let mut call = bridge.new_call(request.client, cancellation);
            call.hub = Some(hub.clone());
            call.transfer = Some(transfer.clone());
            call.host = super::is_hosted().then(|| Host(hub));
            bridge.execute(&request.tool, &request.args, &call).await
        };
        self.calls.borrow_mut().retain(|running| running.id != request.id);
        let json =
            |text| RawValue::from_string(text).map_err(|error| Code::PageError.error(error.to_string()));
        let outcome = outcome.and_then(|result| json(result.0)).map_or_else(Outcome::Error, Outcome::Result);
        for part in transfer.output.take() {
            self.send(&ToHub::Output { id: request.id, part });
        }
        self.send(&ToHub::Reply { id: request.id, outcome });
    }

    fn with_call<T>(&self, id: CallId, work: impl FnOnce(&mut Running) -> T) -> Option<T> {
        self.calls.borrow_mut().iter_mut().find(|request| request.id == id).map(work)
    }

    /// The time by which the call must go on, or None if it has been cancelled.
    pub async fn await_turn(&self, id: CallId) -> Option<PageTime> {
        let (proceed, start_by) = oneshot::channel();
        self.with_call(id, |request| request.proceed = Some(proceed).filter(|_| !request.cancellation.get()));
        self.send(&ToHub::Approved(id));
        start_by.await.ok()
    }

    /// Resolves once the hosting browser has done it. `subject` is the element that it is done to.
    pub async fn ask(&self, id: CallId, service: Service, subject: Option<&Element>) -> Result<()> {
        let (asked, served) = oneshot::channel();
        self.asked.set(Some(asked).filter(|_| !self.is_over()));
        self.last_serial.set(self.last_serial.get() + 1);
        self.socket.set("subject", subject.cloned())?;
        self.send(&ToHub::Ask { id, serial: self.last_serial.get(), service });
        let lost = |_| Some(Code::TabGone.error("The page lost the hub."));
        served.await.unwrap_or_else(lost).map_or(Ok(()), Err)
    }

    pub fn send(&self, message: &ToHub) {
        const OPEN: usize = 1;
        let now = js::now();
        if now - self.last_sent.replace(now) > SILENCE.as_millis() as f64 - SILENCE_MARGIN_MS {
            self.cancel_calls();
        }
        if let (Some(OPEN), Ok(text)) =
            (self.socket.get("readyState").index(), serde_json::to_string(message))
        {
            self.socket.call("send", (text,)).ok();
        } else {
            self.cancel_calls();
        }
    }

    pub fn send_heartbeat(&self, now: f64) {
        if now - self.last_sent.get() > HEARTBEAT_EVERY_MS && !self.calls.borrow().is_empty() {
            self.send(&ToHub::Working);
        }
    }

    pub fn leave(&self, departure: Departure) {
        self.send(&ToHub::Leaving(departure));
        self.close();
        self.events.unbounded_send(Event::Left).ok();
    }

    pub fn restrictions(&self) -> Option<Restrictions> {
        self.restrictions.get().filter(|_| !self.is_over())
    }

    pub fn is_over(&self) -> bool {
        self.is_over.get()
    }

    fn close(&self) {
        self.is_over.set(true);
        self.asked.take();
        self.cancel_calls();
        self.trap_notice.take();
        self.closing.run().ok();
    }

    fn cancel_calls(&self) {
        self.calls.borrow_mut().iter_mut().for_each(Running::cancel);
    }
}
