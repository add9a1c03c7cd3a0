//! A `page_run` in progress: which call comes next, when to stop, and what to reply. The hub or the page makes the calls.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::expect::compare;
use super::{Step, title};
use crate::catalog::page::Run;
use crate::catalog::watch::Wait;
use crate::limits::{DEFAULT_RESULT_BYTES, DEFAULT_RUN_MS, MIN_RESULT_BYTES, STEP_BYTES};
use crate::wire::Arguments;
use crate::{Code, Effect, Error, Request, Result, TabId, clip};

/// The keys by which a call that was made says that it did not have its effect.
const VERDICTS: [&str; 2] = ["accepted", "verified"];
const QUOTED_CHARS: usize = 300;

/// Ask for [`Self::next_call`] and [`Self::record`] its outcome until there is none, and then [`Self::finish`].
pub struct Sequence<'a> {
    steps: &'a [Step],
    /// Where the next step runs. The caller changes it when the page has navigated.
    pub tab: TabId,
    max_bytes: usize,
    time_limit: Duration,
    /// One for each step that has run.
    results: Vec<Value>,
    has_changed_anything: bool,
    notes: Vec<String>,
    stop: Option<Error>,
}

#[derive(Serialize)]
struct Report<'a> {
    tab: &'a TabId,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    results: &'a [Value],
    #[serde(skip_serializing_if = "Option::is_none")]
    not_run: Option<usize>,
}

impl<'a> Sequence<'a> {
    /// For a `run` that has passed [`Request::check`].
    pub fn new(run: &'a Run, tab: TabId, max_bytes: usize) -> Self {
        let time_limit = Duration::from_millis(run.timeout_ms.map_or(DEFAULT_RUN_MS, |ms| ms.get()) as u64);
        let (results, has_changed_anything, notes, stop) = Default::default();
        Self { steps: &run.steps.0, tab, max_bytes, time_limit, results, has_changed_anything, notes, stop }
    }

    /// The next step's tool and arguments. `elapsed` is the time since the run began.
    pub fn next_call(&mut self, elapsed: Duration) -> Option<(&'a str, Arguments)> {
        let step = self.steps.get(self.results.len()).filter(|_| self.stop.is_none())?;
        if !self.results.is_empty() && elapsed > self.time_limit {
            let limit = self.time_limit.as_millis();
            self.stop = Some(Code::Timeout.error(format!("The run's `timeout_ms` of {limit} has passed.")));
            return None;
        }
        let mut args = step.args_in(&self.tab);
        // A result that was cut could not be compared with what is expected.
        let is_cut_to_fit = step.expect.is_empty() && args.get("max_bytes").is_none_or(Value::is_null);
        let takes_room = |request: Request| request.tool.in_page && !request.tool.returns_image();
        if is_cut_to_fit && step.request(&self.tab).is_ok_and(takes_room) {
            args.insert("max_bytes".into(), self.room_for_next().into());
        }
        Some((&step.tool, args))
    }

    /// Ends the run before its next step.
    pub fn abandon(&mut self) {
        self.stop.get_or_insert_with(|| Code::Timeout.error("The caller hung up."));
    }

    /// Takes the outcome of the last [`Self::next_call`], with a result as JSON.
    pub fn record(&mut self, outcome: std::result::Result<&str, &Error>) {
        let Some(step) = self.steps.get(self.results.len()) else { return };
        let outcome = outcome.map_err(Error::clone).and_then(|json| {
            serde_json::from_str::<Value>(json)
                .map_err(|cause| Code::OutcomeUnknown.error(format!("The result can't be read: {cause}.")))
        });
        let request = step.request(&self.tab).ok();
        self.has_changed_anything |= match &outcome {
            Ok(result) => result["accepted"] != false && request.as_ref().is_some_and(may_change_anything),
            Err(error) => matches!(error.code, Code::PartlyApplied | Code::OutcomeUnknown),
        };
        let failure = match &outcome {
            Err(error) if step.error == Some(error.code) => None,
            Err(error) => Some(error.code.error(format!("failed with {}: {}", error.code, error.message))),
            Ok(result) => surprise(step, result)
                .or_else(|| self.unsettled(step, request.as_ref(), result))
                .map(|message| Code::UnexpectedResult.error(message)),
        };
        let title = title(step, self.results.len() + 1);
        self.stop = failure.map(|error| error.code.error(format!("{title} {}", error.message)));
        let mut result = outcome.unwrap_or_else(|error| json!({ "error": error }));
        if let Some(keys) = result.as_object_mut().filter(|keys| keys.get("tab") == Some(&json!(self.tab))) {
            keys.shift_remove("tab");
        }
        self.results.push(result);
    }

    /// The run's result, or an error that says how far it came.
    pub fn finish(mut self) -> Result<Value> {
        self.fit();
        let report = json!(self.report());
        let Some(stop) = self.stop else { return Ok(report) };
        let code = match stop.code {
            Code::OutcomeUnknown => Code::OutcomeUnknown,
            _ if self.has_changed_anything => Code::PartlyApplied,
            code => code,
        };
        let (ran, all) = (self.results.len(), self.steps.len());
        let rest = match all - ran {
            0 => String::new(),
            1 => format!(" Step {all} did not run."),
            _ => format!(" Steps {} to {all} did not run.", ran + 1),
        };
        let kept = if self.has_changed_anything { " Nothing was undone." } else { "" };
        let message = format!(
            "Stopped after step {ran} of {all}; `details` has the results so far.{rest}{kept} {}",
            stop.message
        );
        Err(Error { details: Some(Box::new(report)), ..code.error(message) })
    }

    /// Why the next step must not follow a result whose app is still at work.
    fn unsettled(&mut self, step: &Step, request: Option<&Request>, result: &Value) -> Option<String> {
        let number = self.results.len() + 1;
        let next = self.steps.get(number).filter(|_| is_unexpectedly_false(step, result, "settled"))?;
        // The page shows an edit before it is saved, so no condition would prove that it is.
        if request.is_some_and(|request| request.tool.takes("wait_ms")) {
            return Some(
                "ran, but the app is still saving. Don't repeat it: page_history shows how it ends.".into(),
            );
        }
        if next.tool != Wait::TOOL.name {
            return Some(
                "ran, but the page is still busy. Go on with a ui_wait for what should follow.".into(),
            );
        }
        if self.notes.is_empty() {
            self.notes.push(format!("Step {number} had not settled when the ui_wait after it began."));
        }
        None
    }

    fn report(&self) -> Report<'_> {
        let not_run = self.stop.as_ref().map(|_| self.steps.len() - self.results.len());
        Report { tab: &self.tab, notes: &self.notes, results: &self.results, not_run }
    }

    /// What is left, less a little for each later step. Never so little that an ordinary result is refused.
    fn room_for_next(&self) -> usize {
        let later = self.steps.len() - self.results.len() - 1;
        let left = self.max_bytes.saturating_sub(json_len(&self.report()) + 1 + later * 3 * STEP_BYTES);
        left.max(DEFAULT_RESULT_BYTES as usize / 5).min(self.max_bytes).max(MIN_RESULT_BYTES as usize)
    }

    /// The steps have run, so a report is never refused as too large: its longest results give way.
    fn fit(&mut self) {
        while json_len(&self.report()) > self.max_bytes {
            let longest = self.results.iter_mut().max_by_key(json_len);
            let Some(result) = longest.filter(|result| json_len(result) >= STEP_BYTES) else { return };
            *result = summary(result);
        }
    }
}

fn may_change_anything(request: &Request) -> bool {
    request.may_change_page() || matches!(request.tool.effect, Effect::Saves | Effect::Browses)
}

fn is_unexpectedly_false(step: &Step, result: &Value, key: &str) -> bool {
    result.get(key) == Some(&Value::Bool(false)) && !step.expect.contains_key(key)
}

/// How a call that worked has failed its step, to follow the step's name.
fn surprise(step: &Step, result: &Value) -> Option<String> {
    if let Some(code) = step.error {
        return Some(format!("should have been refused with {code}, but it worked."));
    }
    if let Some(mismatch) = compare(&step.expect, result) {
        let quote = |value: &Value| clip(&value.to_string(), QUOTED_CHARS).into_owned();
        let (expected, actual) = (quote(&mismatch.expected), mismatch.actual.as_ref().map(quote));
        let actual = actual.unwrap_or_else(|| "nothing".into());
        return Some(format!(
            "ran, but gave {actual} at `{}`, where {expected} was expected.",
            mismatch.path
        ));
    }
    let skips_evidence = step.args.get("verify").is_some_and(|verify| verify == false || verify == "false");
    let is_failed = |key: &&str| is_unexpectedly_false(step, result, key) && !skips_evidence;
    VERDICTS.into_iter().find(is_failed).map(|key| {
        format!(r#"ran, but gave `{key}: false`. To go on after that, give the step "expect": {{"{key}": false}}."#)
    })
}

/// Those of a result's outcomes and counts that fit in [`STEP_BYTES`].
fn summary(result: &Value) -> Value {
    let mut summary = Arguments::from_iter([("truncated".into(), true.into())]);
    summary.extend(result.get("partial").map(|_| ("partial".into(), true.into())));
    let code = result.pointer("/error/code").map(|code| ("error".into(), json!({ "code": code })));
    // `next_offset` would skip the rows that are left out here.
    let is_kept = |(key, value): &(&String, &Value)| {
        *key == "edit" || value.is_boolean() || (value.is_number() && *key != "next_offset")
    };
    let mut kept: Vec<_> = result.as_object().into_iter().flatten().filter(is_kept).collect();
    kept.sort_by_key(|(_, value)| value.is_number());
    for (key, value) in
        code.into_iter().chain(kept.into_iter().map(|(key, value)| (key.clone(), value.clone())))
    {
        if json_len(&summary) + json_len(&key) + json_len(&value) + 2 < STEP_BYTES {
            summary.insert(key, value);
        }
    }
    summary.into()
}

fn json_len(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.len())
}
