//! What the hub keeps of calls: the latest for its page, figures for `page_metrics`, and the audit log.

mod audit;
mod metrics;
mod redaction;

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Instant, SystemTime};

use serde::{Deserialize, Serialize};
use vtable_client::api::{Caller, Stage};
use vtable_tools::catalog::page::History;
use vtable_tools::wire::{Arguments, ResultJson, Reversal};
use vtable_tools::{Code, Error, Result, TabId, clip};

pub use self::audit::AuditLog;
use self::metrics::{Metrics, Summary};
use self::redaction::Redacted;
use crate::json;
use crate::limits::{LOGGED_CALLS, LOGGED_CHARS};
use crate::lock;
use crate::progress::Progress;
use crate::remarks::Remarks;

const TOOL_CHARS: usize = 60;

#[derive(Default)]
pub struct CallLog(Mutex<State>);

#[derive(Default)]
struct State {
    /// Oldest first.
    entries: VecDeque<Entry>,
    /// Counts beginnings and ends, so that a reader can ask for what is new.
    revision: u64,
    metrics: Metrics,
}

/// A call as the hub's page lists it.
#[derive(Clone, Serialize)]
struct Entry {
    id: u64,
    time: String,
    client: String,
    tool: String,
    tab: Option<TabId>,
    /// JSON, which may be cut. So may `result`.
    args: String,
    ms: f64,
    /// Only until it ends.
    stage: Option<Stage>,
    bytes: Option<usize>,
    result: Option<String>,
    error: Option<Error>,
    #[serde(skip)]
    revision: u64,
    #[serde(skip)]
    running: Option<(Instant, Progress)>,
}

#[derive(Serialize)]
pub struct LogUpdate {
    revision: u64,
    /// The calls before this one are forgotten.
    oldest: u64,
    calls: Vec<Entry>,
}

/// A call that has begun. Dropped before it is finished, it counts as withdrawn.
pub struct Running<'a> {
    log: &'a CallLog,
    id: u64,
    time: String,
    started: Instant,
    client: String,
    tool: &'a str,
    args: &'a Arguments,
    is_finished: bool,
}

/// A call that has ended, without its secrets.
pub struct Finished<'a> {
    time: String,
    ms: f64,
    client: String,
    tool: &'a str,
    tab: Option<TabId>,
    redacted: Redacted<'a>,
}

impl CallLog {
    pub fn begin<'a>(
        &'a self,
        tool: &'a str,
        args: &'a Arguments,
        caller: &Caller,
        progress: &Progress,
    ) -> Running<'a> {
        let (time, started, client) = (timestamp(), Instant::now(), String::from(caller.clone()));
        let state = &mut *lock(&self.0);
        state.revision += 1;
        state.push(Entry {
            id: state.revision,
            time: time.clone(),
            client: client.clone(),
            tool: clip(tool, TOOL_CHARS).into_owned(),
            tab: tab_named_in(args),
            args: excerpt(&json(&Redacted::of(tool, args, None, &[]).args)),
            ms: 0.0,
            stage: None,
            bytes: None,
            result: None,
            error: None,
            revision: state.revision,
            running: Some((started, progress.clone())),
        });
        Running { log: self, id: state.revision, time, started, client, tool, args, is_finished: false }
    }

    /// Lists what a tab's user did, as the call that would have done the same. It counts in no metrics.
    pub fn note_reversal(&self, tab: &TabId, Reversal { edit, is_redo, error }: Reversal) {
        let action = if is_redo { "redo" } else { "undo" };
        let args = Arguments::from_iter([
            ("action".into(), action.into()),
            ("edit".into(), clip(&edit, TOOL_CHARS).into()),
        ]);
        let state = &mut *lock(&self.0);
        state.revision += 1;
        state.push(Entry {
            id: state.revision,
            time: timestamp(),
            client: "the user".into(),
            tool: History::TOOL.name.into(),
            tab: Some(tab.clone()),
            args: excerpt(&json(&args)),
            ms: 0.0,
            stage: None,
            bytes: None,
            result: None,
            error: error.map(|error| error.code.error(error.message)),
            revision: state.revision,
            running: None,
        });
    }

    /// The calls that are running, or have ended since `revision`.
    pub fn since(&self, revision: u64) -> LogUpdate {
        let state = lock(&self.0);
        let as_of_now = |entry: &Entry| match &entry.running {
            Some((started, progress)) => {
                Some(Entry { ms: ms_since(*started), stage: Some(*progress.stage.borrow()), ..entry.clone() })
            }
            None => (entry.revision > revision).then(|| entry.clone()),
        };
        LogUpdate {
            revision: state.revision,
            oldest: state.entries.front().map_or(0, |entry| entry.id),
            calls: state.entries.iter().filter_map(as_of_now).collect(),
        }
    }

    pub fn metrics(&self) -> Summary {
        lock(&self.0).metrics.summary()
    }
}

impl State {
    fn push(&mut self, entry: Entry) {
        if self.entries.len() == LOGGED_CALLS {
            self.entries.pop_front();
        }
        self.entries.push_back(entry);
    }
}

impl<'a> Running<'a> {
    pub fn finish<'b>(&mut self, outcome: &'b Result<ResultJson>, remarks: &Remarks) -> Finished<'b>
    where
        'a: 'b,
    {
        self.is_finished = true;
        let ms = ms_since(self.started);
        let redacted = Redacted::of(self.tool, self.args, Some(outcome), &remarks.on_target());
        let tab = outcome.as_ref().ok().and_then(tab_answering).or_else(|| tab_named_in(self.args));
        let size = outcome.as_ref().map(|result| result.get().len()).map_err(|error| error.code);
        let state = &mut *lock(&self.log.0);
        state.revision += 1;
        state.metrics.add(self.tool, ms, size);
        if let Some(entry) = state.entries.iter_mut().rfind(|entry| entry.id == self.id) {
            (entry.revision, entry.running, entry.ms) = (state.revision, None, ms);
            (entry.tab, entry.args) = (tab.clone(), excerpt(&json(&redacted.args)));
            (entry.bytes, entry.result) = (size.ok(), redacted.result.map(excerpt));
            entry.error = redacted.error.clone();
        }
        Finished { time: self.time.clone(), ms, client: self.client.clone(), tool: self.tool, tab, redacted }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if !self.is_finished {
            self.finish(&Err(Code::Timeout.error("The caller hung up.")), &Remarks::default());
        }
    }
}

fn tab_named_in(args: &Arguments) -> Option<TabId> {
    TabId::deserialize(args.get("tab")?).ok()
}

pub fn tab_answering(result: &ResultJson) -> Option<TabId> {
    #[derive(Deserialize)]
    struct FromPage {
        tab: TabId,
    }
    serde_json::from_str::<FromPage>(result.get()).ok().map(|result| result.tab)
}

fn excerpt(json: &ResultJson) -> String {
    clip(json.get(), LOGGED_CHARS).into_owned()
}

fn timestamp() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

/// To a tenth.
fn ms_since(start: Instant) -> f64 {
    (start.elapsed().as_secs_f64() * 10_000.0).round() / 10.0
}
