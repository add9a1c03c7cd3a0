//! The user's say over an agent: pausing it, and under `mode: "ask"`, approving each call.

mod proposal;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use bridge_engine::history::{ROWS_SHOWN, Row};
use futures_channel::oneshot;
use futures_util::future::{Either, select};
pub use proposal::Proposal;
use vtable_tools::limits::APPROVAL_TIME;
use vtable_tools::wire::Arguments;
use vtable_tools::{Call, Code, Error, Result};

use crate::attachment::Mode;
use crate::bridge::Bridge;
use crate::js::{self, Js};
use crate::recovery::kept;
use crate::turn::Turn;
use crate::{badge, link};

/// How often a waiting call looks whether its caller is still there, and its question still in sight.
const LOOK_EVERY_MS: f64 = 100.0;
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

pub struct Question {
    pub id: u32,
    pub client: String,
    pub asked: Rc<Asked>,
    pub proposal: Proposal,
    answer: Cell<Option<oneshot::Sender<bool>>>,
}

#[derive(Default)]
pub struct Consent {
    /// Oldest first.
    questions: RefCell<Vec<Rc<Question>>>,
    last_id: Cell<u32>,
    is_paused: Cell<bool>,
}

impl Consent {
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
        self.is_paused.get()
    }

    pub fn set_paused(&self, is_paused: bool) {
        self.note_paused(is_paused);
        let storage = Js::global().get("sessionStorage");
        if is_paused {
            self.questions().iter().for_each(|question| self.answer(question.id, false));
            storage.call("setItem", (PAUSE_KEY, "1")).ok();
        } else {
            storage.call("removeItem", (PAUSE_KEY,)).ok();
        }
    }

    /// Without a badge, nobody could end a pause.
    pub fn recall_pause(&self, has_badge: bool) {
        let stored = Js::global()
            .get("sessionStorage")
            .call("getItem", (PAUSE_KEY,))
            .is_ok_and(|value| value.is_truthy());
        self.note_paused(has_badge && (stored || self.is_paused.get()));
    }

    /// The page may have no storage.
    fn note_paused(&self, is_paused: bool) {
        self.is_paused.set(is_paused);
        kept::set("isPaused", is_paused);
    }
}

pub fn paused() -> Error {
    Code::Denied.error("The user has paused agents in this tab, and nothing was changed. Only they can resume, from the badge.")
}

pub fn read_only() -> Error {
    Code::Denied.error("This page attached the bridge with mode \"read\".")
}

/// Asks about a call by its target, unless its handler will, once it knows the changes.
pub async fn obtain_for(call: &Call, bridge: &Bridge, turn: &Turn) -> Result<()> {
    match proposal::is_made_by_handler(call) {
        true => Ok(()),
        false => obtain(bridge, turn, async || proposal::of(call, bridge, turn).await).await,
    }
}

/// Asks the user, if that is owed, and refuses unless the same is still proposed once they have approved.
pub async fn obtain(bridge: &Bridge, turn: &Turn, propose: impl AsyncFn() -> Result<Proposal>) -> Result<()> {
    if !turn.owes_consent() {
        return Ok(());
    }
    let shown = propose().await?;
    ask(bridge, turn, shown.clone()).await?;
    let cause = match propose().await {
        Ok(now) if now == shown => return Ok(()),
        Ok(_) => String::new(),
        Err(error) => format!(" {}", error.message),
    };
    let error = Code::Conflict.error(format!(
        "What the call is aimed at changed while the user was asked. Nothing was changed; read it again.{cause}"
    ));
    Err(badge::report_refusal(bridge, error))
}

/// Returns once the user has approved and it is the call's turn again. Anything may have changed by then.
pub async fn ask(bridge: &Bridge, turn: &Turn, proposal: Proposal) -> Result<()> {
    let Some(asked) = turn.consent_owed_for() else { return Ok(()) };
    if !badge::can_be_shown() {
        return Err(Code::Denied.error(
            "This frame has mode \"ask\", but in the hub's own browser only the outermost page can ask the user.",
        ));
    }
    let (consent, (answer, answered)) = (&bridge.consent, oneshot::channel());
    consent.last_id.set(consent.last_id.get() + 1);
    let (id, client) = (consent.last_id.get(), turn.client.clone());
    turn.may_go_on()?;
    turn.call.inspect(|call| link::say_asking(*call));
    consent.questions.borrow_mut().push(Rc::new(Question {
        id,
        client,
        asked,
        proposal,
        answer: Cell::new(Some(answer)),
    }));
    badge::refresh(bridge);
    let outcome = await_answer(bridge, turn, answered).await;
    consent.answer(id, false);
    badge::refresh(bridge);
    outcome?;
    if let Some(call) = turn.call {
        link::await_turn(call).await?;
    }
    turn.approve();
    if bridge.attachments.mode() == Mode::Read { Err(read_only()) } else { turn.may_commit() }
}

async fn await_answer(bridge: &Bridge, turn: &Turn, mut answered: oneshot::Receiver<bool>) -> Result<()> {
    let end = js::now() + APPROVAL_TIME.as_millis() as f64;
    while js::now() < end && !turn.is_given_up() {
        match select(&mut answered, Box::pin(js::sleep(LOOK_EVERY_MS))).await {
            Either::Left((Ok(true), _)) => return Ok(()),
            Either::Left(_) if bridge.consent.is_paused() => return Err(paused()),
            Either::Left(_) => {
                return Err(Code::Denied.error(
                    "The user denied this call. Nothing was changed. Ask them what they want instead.",
                ));
            }
            Either::Right(_) => badge::keep_in_sight(bridge),
        }
    }
    Err(Code::Timeout.error(format!(
        "The user did not answer within {} s. Nothing was changed. Ask them to look at the page, then call again.",
        APPROVAL_TIME.as_secs()
    )))
}
