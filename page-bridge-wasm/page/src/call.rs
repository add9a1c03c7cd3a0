//! Who a call is for, and whether anyone is still waiting for it.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{Poll, Waker};

use bridge_engine::Task;
use bridge_engine::files::{Transfer, needs_hub};
use bridge_engine::history::{Change, History, Origin, Outcome};
use bridge_engine::run::Caller;
use futures_util::future::LocalBoxFuture;
use futures_util::future::{Either, select};
use vtable_tools::host::Service;
use vtable_tools::limits::CALL_TIME;
use vtable_tools::remark::Remark;
use vtable_tools::wire::Step;
use vtable_tools::{Code, Error, Result};
use web_sys::Element;

use crate::audit;
use crate::clock::{keep_alive, time_of_day};
use crate::consent::{self, Asked, Consent};
use crate::host::Host;
use crate::js;

const PROGRESS_EVERY_MS: f64 = 1000.0;

/// The hub's side of one call.
pub trait HubCall {
    /// Tells the hub something that it needs to record the call.
    fn remark(&self, remark: Remark);
    /// Whether the hub wants to hear of every change.
    fn is_audited(&self) -> bool;
    /// Tells the hub that the call needs more time.
    fn progress(&self, step: Step);
    /// Lets the hub run other calls while this one waits for the user.
    fn say_asking(&self);
    /// Resolves once the hub has given an approved call its turn again.
    fn await_turn(&self) -> LocalBoxFuture<'_, Result<()>>;
    /// Resolves once the hub's own browser has done `service`, to `subject` if it takes one.
    fn request<'a>(
        &'a self,
        service: Service,
        subject: Option<&'a Element>,
    ) -> LocalBoxFuture<'a, Result<()>>;
}

/// Whether a call has been cancelled. Setting it wakes the call.
#[derive(Default)]
pub struct Cancellation {
    is_set: Cell<bool>,
    waiter: Cell<Option<Waker>>,
}

impl Cancellation {
    pub fn set(&self) {
        self.is_set.set(true);
        self.waiter.take().into_iter().for_each(Waker::wake);
    }

    pub fn get(&self) -> bool {
        self.is_set.get()
    }

    fn happens(&self) -> impl Future<Output = ()> + Unpin {
        poll_fn(|context| {
            self.waiter.set(Some(context.waker().clone()));
            if self.get() { Poll::Ready(()) } else { Poll::Pending }
        })
    }
}

pub struct CallContext {
    /// The caller's name for itself.
    pub client: String,
    /// Only a call through the hub has one.
    pub transfer: Option<Rc<Transfer>>,
    /// Only a call from the hub to a tab of its own browser has one.
    pub host: Option<Host>,
    deadline: Cell<f64>,
    /// The last report of progress, and when it was sent.
    reported: Cell<Option<(Step, f64)>>,
    /// The call, while the user has still to approve it.
    unapproved: RefCell<Option<Rc<Asked>>>,
    /// Whether they have pressed Approve, after which the call may still be refused.
    was_approved: Cell<bool>,
    cancellation: Rc<Cancellation>,
    /// Only a call through the hub has one.
    pub hub: Option<Rc<dyn HubCall>>,
    pub consent: Rc<Consent>,
    history: Rc<History>,
}

impl CallContext {
    /// Whoever holds `cancellation` sets it once the caller has been told that no answer will come.
    pub fn new(
        client: String,
        cancellation: Rc<Cancellation>,
        consent: Rc<Consent>,
        history: Rc<History>,
    ) -> Self {
        Self {
            client,
            transfer: None,
            host: None,
            deadline: Cell::new(deadline_from_now()),
            reported: Cell::default(),
            unapproved: RefCell::default(),
            was_approved: Cell::default(),
            cancellation,
            hub: None,
            consent,
            history,
        }
    }

    /// For one step of this call, which has its own deadline and needs its own consent.
    pub fn for_step(&self) -> Self {
        Self::new(self.client.clone(), self.cancellation.clone(), self.consent.clone(), self.history.clone())
    }

    /// The last check before a call changes anything, so that a call that timed out never runs later.
    pub fn may_commit(&self) -> Result<()> {
        self.may_continue()?;
        if self.needs_consent() {
            Err(Code::Denied.error("The user has not approved this call."))
        } else {
            Ok(())
        }
    }

    pub fn may_continue(&self) -> Result<()> {
        if self.consent.is_paused() {
            return Err(consent::paused());
        }
        if keep_alive() > self.deadline.get() || self.is_cancelled() { Err(out_of_time()) } else { Ok(()) }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.get()
    }

    pub fn require_consent(&self, asked: Asked) {
        self.unapproved.replace(Some(Rc::new(asked)));
    }

    pub fn unapproved(&self) -> Option<Rc<Asked>> {
        self.unapproved.borrow().clone()
    }

    pub fn needs_consent(&self) -> bool {
        self.unapproved().is_some()
    }

    pub(crate) fn note_users_approval(&self) {
        self.was_approved.set(true);
    }

    pub fn was_approved(&self) -> bool {
        self.was_approved.get()
    }

    /// The time that the user took does not count against the call.
    pub fn approve(&self) {
        self.unapproved.take();
        self.deadline.set(deadline_from_now());
    }

    /// Tells the hub what it needs to record the call. With no hub to hear it, it is not worked out.
    pub fn remark(&self, remark: impl FnOnce() -> Option<Remark>) {
        if let Some(hub) = &self.hub
            && let Some(remark) = remark()
        {
            hub.remark(remark);
        }
    }

    /// For a call that must have come through the hub.
    pub fn hub_transfer(&self) -> Result<&Transfer> {
        self.transfer.as_deref().ok_or_else(needs_hub)
    }

    /// Puts an edit in the history and the audit log, and returns its id.
    pub fn record(&self, tool: &'static str, input: &str, change: Rc<dyn Change>) -> String {
        let edit = self.history.record(self.origin(tool, input), change.clone(), None);
        self.audit(&edit, &*change);
        edit
    }

    /// The same for one that the app may have refused, or not finished with. None if it has kept nothing.
    pub fn record_outcome(&self, tool: &'static str, input: &str, outcome: &mut Outcome) -> Option<String> {
        let change = outcome.change.take()?;
        let edit = self.history.record(self.origin(tool, input), change.clone(), outcome.later.take());
        self.audit(&edit, &*change);
        Some(edit)
    }

    fn origin(&self, tool: &str, input: &str) -> Origin {
        Origin::new(self.client.clone(), time_of_day(), tool, input)
    }

    pub fn audit(&self, edit: &str, change: &dyn Change) {
        if let Some(hub) = self.hub.as_deref().filter(|hub| hub.is_audited()) {
            audit::report(hub, edit, change);
        }
    }

    /// Awaits `work` until the deadline, or until the call is cancelled.
    pub async fn wait<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let end = select(Box::pin(js::sleep(self.deadline.get() - js::now())), self.cancellation.happens());
        match select(Box::pin(work), end).await {
            Either::Left((result, _)) => result,
            Either::Right(_) => Err(out_of_time()),
        }
    }
}

impl Caller for CallContext {
    fn name(&self) -> &str {
        &self.client
    }

    fn may_continue(&self) -> Result<()> {
        self.may_commit()
    }

    fn wait<'a>(&'a self, work: Task<'a, Result<()>>) -> Task<'a, Result<()>> {
        Box::pin(self.wait(work))
    }

    fn progress(&self, step: Step) {
        let now = js::now();
        if self.reported.get().is_none_or(|(last, at)| last != step || now - at > PROGRESS_EVERY_MS) {
            self.reported.set(Some((step, now)));
            self.deadline.set(deadline_from_now());
            self.hub.iter().for_each(|hub| hub.progress(step));
        }
    }
}

fn deadline_from_now() -> f64 {
    js::now() + CALL_TIME.as_millis() as f64
}

fn out_of_time() -> Error {
    Code::Timeout.error(format!(
        "The call was dropped and nothing was changed: the app took over {} s, the caller hung up, or the page lost the hub.",
        CALL_TIME.as_secs()
    ))
}
