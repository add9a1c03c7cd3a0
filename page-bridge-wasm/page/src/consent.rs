//! The user's control over an agent: pausing it, and under `mode: "ask"`, approving each call.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_engine::history::Group;
pub use bridge_engine::history::{Preview, ROWS_SHOWN, Row};
use bridge_engine::value::Value;
use futures_channel::oneshot;
use futures_util::future::{Either, select};
use vtable_tools::limits::APPROVAL_TIME;
use vtable_tools::wire::Arguments;
use vtable_tools::{Code, Error, Result};

use crate::call::CallContext;
use crate::js::{self, Js};
use crate::recovery::persistent;

/// How often a waiting call checks that its caller is still there, and its question still visible.
const POLL_MS: f64 = 100.0;
/// A pause must outlast a reload, which an agent can bring about.
const PAUSE_KEY: &str = "vtable-bridge-paused";

/// A call as its caller made it.
pub struct Asked {
    pub tool: &'static str,
    /// Each argument as text.
    pub args: Vec<(String, String)>,
}

impl Asked {
    pub fn new(tool: &'static str, args: &Arguments) -> Self {
        let shown = args
            .iter()
            .filter(|(name, value)| !["tab", "max_bytes"].contains(&name.as_str()) && !value.is_null());
        let text = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        Self { tool, args: shown.map(|(name, value)| (name.clone(), text(value))).collect() }
    }
}

/// What the user is shown of a call, beside its arguments.
#[derive(Clone, Default, PartialEq)]
pub struct Proposal {
    /// What the call is aimed at, a line for each thing.
    pub targets: Vec<String>,
    /// The table that they are in, by its title.
    pub table: Option<String>,
    pub summary: Vec<Group>,
    /// Up to about [`ROWS_SHOWN`] of the changes.
    pub rows: Vec<Row>,
    pub changes: usize,
    /// These are not shown, but an approval holds only while they stay the same.
    pub elements: Vec<Js>,
    pub values: Vec<(String, Value)>,
}

impl From<Preview> for Proposal {
    fn from(Preview { summary, rows, changes }: Preview) -> Self {
        Self { summary, rows, changes, ..Self::default() }
    }
}

pub struct Question {
    pub id: u32,
    pub client: String,
    pub asked: Rc<Asked>,
    pub proposal: Proposal,
    answer: Cell<Option<oneshot::Sender<bool>>>,
}

/// Where the user is asked.
pub trait Prompt {
    /// False in a frame whose user can't be asked.
    fn is_available(&self) -> bool;
    /// Shows [`Consent::questions`] as they are now.
    fn refresh(&self);
    /// Called again and again while a question waits.
    fn keep_visible(&self);
    /// Whether the page forbids writes, as it may have come to while the user was asked.
    fn is_read_only(&self) -> bool;
}

pub struct Consent {
    prompt: Box<dyn Prompt>,
    /// Oldest first.
    questions: RefCell<Vec<Rc<Question>>>,
    last_id: Cell<u32>,
    is_tab_paused: Cell<bool>,
    are_all_paused: Cell<bool>,
}

impl Consent {
    pub fn new(prompt: impl Prompt + 'static) -> Self {
        let (questions, last_id, is_tab_paused, are_all_paused) = Default::default();
        Self { prompt: Box::new(prompt), questions, last_id, is_tab_paused, are_all_paused }
    }

    pub fn questions(&self) -> Vec<Rc<Question>> {
        self.questions.borrow().clone()
    }

    pub fn answer(&self, id: u32, approves: bool) {
        let answered: Vec<_> =
            self.questions.borrow_mut().extract_if(.., |question| question.id == id).collect();
        for answer in answered.iter().filter_map(|question| question.answer.take()) {
            answer.send(approves).ok();
        }
    }

    pub fn is_paused(&self) -> bool {
        self.is_tab_paused.get() || self.are_all_paused.get()
    }

    /// Whether the user has paused this tab by itself.
    pub fn is_tab_paused(&self) -> bool {
        self.is_tab_paused.get()
    }

    /// Follows the pause of all tabs, which the link keeps.
    pub fn set_all_paused(&self, are_paused: bool) {
        self.are_all_paused.set(are_paused);
        if are_paused {
            self.deny_all();
        }
    }

    pub fn deny_all(&self) {
        self.questions().iter().for_each(|question| self.answer(question.id, false));
    }

    pub fn set_paused(&self, is_paused: bool) {
        self.note_paused(is_paused);
        let storage = Js::global().get("sessionStorage");
        if is_paused {
            self.deny_all();
            storage.call("setItem", (PAUSE_KEY, "1")).ok();
        } else {
            storage.call("removeItem", (PAUSE_KEY,)).ok();
        }
    }

    /// Without a badge, nobody could end a pause.
    pub fn restore_pause(&self, has_badge: bool) {
        let stored = Js::global()
            .get("sessionStorage")
            .call("getItem", (PAUSE_KEY,))
            .is_ok_and(|value| value.is_truthy());
        self.note_paused(has_badge && (stored || self.is_tab_paused.get()));
    }

    /// The page may have no storage.
    fn note_paused(&self, is_paused: bool) {
        self.is_tab_paused.set(is_paused);
        persistent::set("isPaused", is_paused);
    }
}

pub fn paused() -> Error {
    Code::Denied.error("The user has paused agents in this tab, and nothing was changed. Only they can resume, from the badge.")
}

pub fn read_only() -> Error {
    Code::Denied.error("This page attached the bridge with mode \"read\".")
}

/// Asks the user, if the call needs approval, and refuses unless the same is still proposed once they have approved.
pub async fn obtain(call: &CallContext, propose: impl AsyncFn() -> Result<Proposal>) -> Result<()> {
    if !call.needs_consent() {
        return Ok(());
    }
    let shown = propose().await?;
    ask(call, shown.clone()).await?;
    let cause = match propose().await {
        Ok(now) if now == shown => return Ok(()),
        Ok(_) => String::new(),
        Err(error) => format!(" {}", error.message),
    };
    Err(Code::Conflict.error(format!(
        "What the call is aimed at changed while the user was asked. Nothing was changed; read it again.{cause}"
    )))
}

/// Returns once the user has approved and it is the call's turn again. Anything may have changed by then.
pub async fn ask(call: &CallContext, proposal: Proposal) -> Result<()> {
    let Some(asked) = call.unapproved() else { return Ok(()) };
    if !call.consent.prompt.is_available() {
        return Err(Code::Denied.error(
            "This frame has mode \"ask\", but in the hub's own browser only the outermost page can ask the user.",
        ));
    }
    let (consent, (answer, answered)) = (&call.consent, oneshot::channel());
    consent.last_id.set(consent.last_id.get() + 1);
    let (id, client) = (consent.last_id.get(), call.client.clone());
    call.may_continue()?;
    call.hub.iter().for_each(|hub| hub.say_asking());
    consent.questions.borrow_mut().push(Rc::new(Question {
        id,
        client,
        asked,
        proposal,
        answer: Cell::new(Some(answer)),
    }));
    consent.prompt.refresh();
    let outcome = await_answer(call, answered).await;
    consent.answer(id, false);
    consent.prompt.refresh();
    outcome?;
    call.note_users_approval();
    if let Some(hub) = &call.hub {
        hub.await_turn().await?;
    }
    call.approve();
    if consent.prompt.is_read_only() { Err(read_only()) } else { call.may_commit() }
}

async fn await_answer(call: &CallContext, mut answered: oneshot::Receiver<bool>) -> Result<()> {
    let end = js::now() + APPROVAL_TIME.as_millis() as f64;
    while js::now() < end && !call.is_cancelled() {
        match select(&mut answered, Box::pin(js::sleep(POLL_MS))).await {
            Either::Left((Ok(true), _)) => return Ok(()),
            Either::Left(_) if call.consent.is_paused() => return Err(paused()),
            Either::Left(_) => {
                return Err(Code::Denied.error(
                    "The user denied this call. Nothing was changed. Ask them what they want instead.",
                ));
            }
            Either::Right(_) => call.consent.prompt.keep_visible(),
        }
    }
    Err(Code::Timeout.error(format!(
        "The user did not answer within {} s. Nothing was changed. Ask them to look at the page, then call again.",
        APPROVAL_TIME.as_secs()
    )))
}
