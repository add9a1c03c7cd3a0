//! One call on its way to a tab, and what its caller is told however it ends.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::value::RawValue;
use tokio::sync::oneshot;
use vtable_client::api::Caller;
use vtable_tools::host::Service;
use vtable_tools::limits::{ANSWER_WITHIN, APPROVAL_TIME, MAX_FILE_BYTES, SILENCE};
use vtable_tools::wire::{Arguments, CallId, Outcome, ResultJson};
use vtable_tools::{Code, Error, Request, Result, TabId, Tool};

use super::Ending;
use crate::files::Inputs;
use crate::limits::{LOAD_TIME, MAX_BACKGROUND_CALLS, MAX_WAITING_CALLS, QUEUE_TIME, REPLY_TIME};
use crate::progress::Progress;
use crate::remarks::Remarks;

/// What the hub needs to know of a checked call in order to forward it.
pub struct TabCall {
    pub tool: &'static Tool,
    pub args: Arguments,
    pub caller: Caller,
    pub may_change_page: bool,
    pub max_bytes: usize,
    pub inputs: Inputs,
    /// Whether the page is to send the content of a file.
    pub saves: bool,
    pub remarks: Remarks,
    pub progress: Progress,
    /// Only in the hub's own browser.
    pub service_handler: Option<Arc<dyn ServiceHandler>>,
}

/// Does for one call what only the page's browser can.
pub trait ServiceHandler: Send + Sync {
    fn serve(self: Arc<Self>, service: Service) -> BoxFuture<'static, Result<()>>;
}

/// The error for a page that asks for more than its running call entitles it to.
pub fn not_served() -> Error {
    Code::Denied
        .error("A page gets trusted input only for the action that it is running, one step at a time.")
}

/// What a page sent for a call that worked.
#[derive(Debug)]
pub struct Answer {
    pub result: ResultJson,
    pub output: Vec<Box<RawValue>>,
}

impl TabCall {
    pub fn new(request: &Request, args: Arguments, caller: Caller) -> Self {
        let Request { tool, max_bytes, .. } = *request;
        let (may_change_page, saves) = (request.may_change_page(), request.files.output.is_some());
        Self {
            tool,
            args,
            caller,
            may_change_page,
            max_bytes,
            inputs: Inputs::default(),
            saves,
            remarks: Remarks::default(),
            progress: Progress::default(),
            service_handler: None,
        }
    }

    /// A page refuses a call that names another tab, so one that is sent elsewhere must say so.
    pub fn for_tab(mut self, tab: &TabId) -> Self {
        self.args.insert("tab".into(), tab.to_string().into());
        self
    }

    /// For sending the call again. Input files are not copied.
    pub fn clone_without_files(&self) -> Self {
        let (args, caller, service_handler) =
            (self.args.clone(), self.caller.clone(), self.service_handler.clone());
        let (remarks, progress) = (self.remarks.clone(), self.progress.clone());
        Self { args, caller, service_handler, remarks, progress, inputs: Inputs::default(), ..*self }
    }
}

/// A call whose caller is waiting.
pub struct Job {
    pub id: CallId,
    pub call: TabCall,
    /// The page has the call, and has asked the user about it.
    pub has_asked: bool,
    /// The page has been told that the caller has gone.
    pub is_withdraw_sent: bool,
    tab: TabId,
    output: Vec<Box<RawValue>>,
    output_bytes: usize,
    reply: oneshot::Sender<Result<Answer>>,
}

/// Why a job ends without a result or an error from the page.
#[derive(Clone, Debug)]
pub enum Failure {
    QueueFull,
    TooManyInBackground,
    QueuedTooLong,
    Withdrawn,
    NotApproved,
    NotPrimary { primary: TabId },
    NoAnswer,
    SlowToLoad,
    FellSilent,
    Overdue,
    Gone(Ending),
    NotAnObject,
    Oversized { bytes: usize },
    TooMuchOutput,
}

impl Job {
    pub fn new(id: CallId, tab: TabId, call: TabCall) -> (Self, oneshot::Receiver<Result<Answer>>) {
        let (reply, outcome) = oneshot::channel();
        (
            Self {
                id,
                call,
                has_asked: false,
                is_withdraw_sent: false,
                tab,
                output: Vec::new(),
                output_bytes: 0,
                reply,
            },
            outcome,
        )
    }

    /// Whether the caller has hung up.
    pub fn is_withdrawn(&self) -> bool {
        self.reply.is_closed() || self.call.progress.is_withdrawn()
    }

    /// Keeps a part of the file that the call saves. A call that saves none has no use for it.
    pub fn collect(&mut self, part: Box<RawValue>) -> std::result::Result<(), Failure> {
        /// Counted for each part besides its text, so that a flood of tiny ones is bounded too.
        const OVERHEAD: usize = 64;
        if self.call.saves {
            self.output_bytes += part.get().len() + OVERHEAD;
            self.output.push(part);
        }
        if self.output_bytes > MAX_FILE_BYTES { Err(Failure::TooMuchOutput) } else { Ok(()) }
    }

    /// Ends a job that the page never saw, or was never allowed to go on with.
    pub fn refuse(self, failure: Failure) {
        let (code, cause, next_step) = failure.explain();
        let error = code.error(format!("Tab {} {cause}. Nothing was changed. {next_step}", self.tab));
        self.answer(Err(error));
    }

    /// Ends a job that was sent to the page.
    pub fn give_up(self, failure: Failure) {
        if !self.call.may_change_page {
            return self.refuse(failure);
        }
        let (_, cause, next_step) = failure.explain();
        let error = match failure {
            Failure::Gone(Ending::TRAPPED) => Code::OutcomeUnknown.error(format!(
                "Tab {} {cause} after the call was sent, so the call may have run, or a part of it. {next_step} Read \
                 the data before trying again.",
                self.tab
            )),
            _ => outcome_unknown(&format!("Tab {} {cause}", self.tab)),
        };
        self.answer(Err(error));
    }

    /// Passes on the page's reply, which is not trusted to keep to its limits.
    pub fn finish(self, outcome: Outcome) {
        match outcome {
            Outcome::Error(Error { code, message, details }) => {
                let details = details.filter(|details| details.to_string().len() <= self.call.max_bytes);
                self.answer(Err(Error { details, ..code.error(message) }));
            }
            Outcome::Result(json) if !json.get().starts_with('{') => self.give_up(Failure::NotAnObject),
            Outcome::Result(json) if json.get().len() > self.call.max_bytes => {
                self.give_up(Failure::Oversized { bytes: json.get().len() });
            }
            Outcome::Result(json) => self.answer(Ok(json)),
        }
    }

    fn answer(self, outcome: Result<ResultJson>) {
        // The caller may have hung up.
        let _ = self.reply.send(outcome.map(|result| Answer { result, output: self.output }));
    }
}

/// The error for a write that was sent and has no usable reply.
pub fn outcome_unknown(cause: &str) -> Error {
    Code::OutcomeUnknown.error(format!(
        "{cause} after the call was sent, so the call may or may not have run. Read the data or list page_history \
         before trying again."
    ))
}

impl Failure {
    /// The code when nothing can have changed, the cause (to follow "Tab X"), and the next step.
    fn explain(&self) -> (Code, String, &'static str) {
        const UNBLOCK: &str =
            "It is busy, frozen or showing a dialog; try again, or ask the user to look at it.";
        const LATER: &str = "Try again when earlier calls have finished.";
        match self {
            Self::QueueFull => (Code::Busy, format!("already has {MAX_WAITING_CALLS} calls waiting"), LATER),
            Self::TooManyInBackground => {
                (Code::Busy, format!("is already waiting for {MAX_BACKGROUND_CALLS} things"), LATER)
            }
            Self::QueuedTooLong => {
                (Code::Timeout, format!("was busy with other calls for {QUEUE_TIME:?}"), LATER)
            }
            Self::Withdrawn => {
                (Code::Timeout, "had not run the call when its caller hung up".into(), "Call again.")
            }
            Self::NotApproved => (
                Code::Timeout,
                format!("asked the user to approve the call, and got no answer within {APPROVAL_TIME:?}"),
                "Ask the user to look at the page, then call again.",
            ),
            Self::NotPrimary { primary } => (
                Code::NotPrimary,
                format!("is an observer, and only the primary ({primary}) accepts writing tools"),
                "To write in this tab, call page_attach with its id first.",
            ),
            Self::NoAnswer => {
                (Code::Unresponsive, format!("did not answer within {ANSWER_WITHIN:?}"), UNBLOCK)
            }
            Self::SlowToLoad => (
                Code::Timeout,
                format!("did not take in the files within {LOAD_TIME:?}"),
                "Use smaller files.",
            ),
            Self::TooMuchOutput => (
                Code::TooLarge,
                format!("sent over {} MiB for one file", MAX_FILE_BYTES >> 20),
                "Save fewer rows or columns.",
            ),
            Self::FellSilent => (Code::Unresponsive, format!("fell silent for {SILENCE:?}"), UNBLOCK),
            Self::Overdue => {
                (Code::Timeout, format!("did not finish within {REPLY_TIME:?}"), "Ask for less in one call.")
            }
            Self::Gone(ending) if *ending == Ending::TRAPPED => {
                (Code::PageError, ending.to_string(), ending.next_step())
            }
            Self::Gone(ending) => (Code::TabGone, ending.to_string(), ending.next_step()),
            Self::NotAnObject => {
                (Code::PageError, "sent a result that is not a JSON object".into(), "Reload the page.")
            }
            Self::Oversized { bytes } => (
                Code::TooLarge,
                format!("sent a result of {bytes} bytes, which is over max_bytes"),
                "Ask for less, or raise max_bytes.",
            ),
        }
    }
}
