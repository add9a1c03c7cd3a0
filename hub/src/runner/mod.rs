//! Plays a replay on a hub of its own. Each step passes the same checks as an agent's call.

mod junit;
mod plan;
mod report;
mod secrets;
mod windows;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::time::sleep;
use vtable_client::api::Caller;
use vtable_tools::catalog::browser::{Open, Session};
use vtable_tools::catalog::cell::Screenshot;
use vtable_tools::catalog::hub::Attach;
use vtable_tools::catalog::watch::Events;
use vtable_tools::limits::MAX_RESULT_BYTES;
use vtable_tools::steps::Step;
use vtable_tools::steps::expect::{Mismatch, compare};
use vtable_tools::{Code, Error, Result, TabId, Tool, catalog, clip};

pub use self::plan::Plan;
use self::plan::{Planned, StepKind};
pub use self::report::{Report, StepReport, Verdict};
use self::windows::Windows;
use crate::hub::{Hub, Settings};
use crate::limits::STEP_RETRY_TIME;
use crate::progress::Progress;

const RETRY_AFTER: Duration = Duration::from_millis(100);
const SHOWN_CHARS: usize = 1000;
const SESSION: &str = "replay";

/// How to run a replay.
pub struct Run {
    /// For its hub, which listens on no port.
    pub settings: Settings,
    /// Show the browser.
    pub headed: bool,
    /// Where in the files folder the picture of a failure goes.
    pub failure_picture: String,
}

/// Runs the steps up to the first that fails, and closes the browser. `progress` is called as each step ends.
pub async fn run(
    plan: &Plan,
    Run { settings, headed, failure_picture }: Run,
    mut progress: impl FnMut(&StepReport),
) -> Report {
    let hub = Hub::new(settings);
    let mut runner = Runner { hub: &hub, plan, windows: Windows::default() };
    let setup_error = runner.open(headed).await.err().map(|error| runner.describe(&error.into()));
    let (mut steps, mut goes_on) = (Vec::new(), setup_error.is_none());
    for (planned, number) in plan.steps.iter().zip(1..) {
        let began = Instant::now();
        let verdict =
            if goes_on { runner.run_step(planned, &failure_picture).await } else { Verdict::Skipped };
        goes_on = matches!(verdict, Verdict::Passed);
        let step = StepReport { number, title: planned.title.clone(), time: began.elapsed(), verdict };
        progress(&step);
        steps.push(step);
    }
    hub.browsers.close_all().await;
    Report { name: plan.name.clone(), setup_error, steps }
}

struct Runner<'a> {
    hub: &'a Arc<Hub>,
    plan: &'a Plan,
    windows: Windows,
}

enum Failure {
    Refused(Error),
    NotRefused(Code),
    Differs(Box<Mismatch>),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Failure {
    /// A step that has changed something is never made again.
    fn may_pass_later(&self, kind: StepKind) -> bool {
        use Code::*;
        match self {
            Self::Refused(Error { code: Timeout, .. }) => kind != StepKind::Waits,
            Self::Refused(Error { code, .. }) => matches!(
                code,
                NotFound
                    | SqlError
                    | NoRuntime
                    | Covered
                    | CountMismatch
                    | NoTab
                    | TabGone
                    | NotPrimary
                    | Unresponsive
                    | Busy
            ),
            Self::NotRefused(_) | Self::Differs(_) => kind == StepKind::Reads,
        }
    }
}

impl Runner<'_> {
    async fn call(&self, tool: &Tool, args: Value) -> Result<Value> {
        let args = args.as_object().cloned().unwrap_or_default();
        let result = self.hub.call(tool.name, args, Caller::new("replay"), Progress::default()).await?;
        serde_json::from_str(result.get())
            .map_err(|cause| Code::OutcomeUnknown.error(format!("The result can't be read: {cause}.")))
    }

    async fn open(&mut self, headed: bool) -> Result<()> {
        let Plan { url, login, bypass_csp, allow_wasm, .. } = self.plan;
        let mut args = json!({ "url": url.as_str(), "headless": !headed, "bypass_csp": bypass_csp, "allow_wasm": allow_wasm });
        if let Some(path) = login {
            self.call(Session::TOOL, json!({ "action": "create", "name": SESSION, "path": path })).await?;
            args["session"] = SESSION.into();
        }
        self.call(Open::TOOL, args).await?;
        self.windows.refresh(self.hub);
        Ok(())
    }

    async fn run_step(&mut self, planned: &Planned, picture: &str) -> Verdict {
        let give_up_at = Instant::now() + STEP_RETRY_TIME;
        let failure = loop {
            match self.attempt(planned).await {
                Ok(()) => return Verdict::Passed,
                Err(failure) if failure.may_pass_later(planned.kind) && Instant::now() < give_up_at => {
                    sleep(RETRY_AFTER).await;
                }
                Err(failure) => break failure,
            }
        };
        let screenshot =
            self.picture(&planned.step, picture).await.map_err(|error| self.describe(&error.into()));
        Verdict::Failed { message: self.describe(&failure), screenshot }
    }

    async fn attempt(&mut self, Planned { step, kind, .. }: &Planned) -> std::result::Result<(), Failure> {
        let tab = self.windows.tab(self.hub, window_of(step), step.frame.as_deref())?;
        if *kind != StepKind::Reads {
            self.call(Attach::TOOL, json!({ "tab": tab })).await?;
        }
        let cursor = match *kind == StepKind::Acts && step.expect.contains_key("overlays") {
            true => Some(self.overlay_events(&tab, &Value::Null).await?["cursor"].take()),
            false => None,
        };
        let mut args = step.args.clone();
        args.insert("tab".into(), json!(tab));
        let outcome = self.call(catalog::find(&step.tool)?, args.into()).await;
        self.windows.refresh(self.hub);
        let result = match (outcome, step.error) {
            (Err(error), expected) if expected == Some(error.code) => return Ok(()),
            (Ok(_), Some(expected)) => return Err(Failure::NotRefused(expected)),
            (outcome, _) => outcome?,
        };
        let mismatch = match cursor {
            Some(cursor) => self.compare_with_late_overlays(step, result, &tab, &cursor).await,
            None => compare(&step.expect, &result),
        };
        mismatch.map_or(Ok(()), |mismatch| Err(Failure::Differs(mismatch.into())))
    }

    /// On a slow machine a toast may come after the action has returned. The action is not made again for that.
    async fn compare_with_late_overlays(
        &self,
        step: &Step,
        mut result: Value,
        tab: &TabId,
        cursor: &Value,
    ) -> Option<Mismatch> {
        let give_up_at = Instant::now() + STEP_RETRY_TIME;
        loop {
            let mismatch = compare(&step.expect, &result)?;
            if !mismatch.path.starts_with("overlays") || Instant::now() >= give_up_at {
                return Some(mismatch);
            }
            sleep(RETRY_AFTER).await;
            let Ok(since) = self.overlay_events(tab, cursor).await else { return Some(mismatch) };
            let events = since["events"].as_array().into_iter().flatten();
            result["overlays"] = events.map(|event| event["overlay"].clone()).collect();
        }
    }

    async fn overlay_events(&self, tab: &TabId, since: &Value) -> Result<Value> {
        let args = json!({ "tab": tab, "kind": "overlay", "since": since, "max_bytes": MAX_RESULT_BYTES });
        self.call(Events::TOOL, args).await
    }

    /// Of the step's window, or of the first if that is not there. Returns the file's full path.
    async fn picture(&mut self, step: &Step, path: &str) -> Result<String> {
        let own = self.windows.tab(self.hub, window_of(step), None);
        let tab = own.or_else(|_| self.windows.tab(self.hub, 1, None))?;
        let args = json!({ "tab": tab, "path": path, "overwrite": true, "max_bytes": MAX_RESULT_BYTES });
        Ok(self.call(Screenshot::TOOL, args).await?["full_path"].as_str().unwrap_or(path).to_owned())
    }

    fn describe(&self, failure: &Failure) -> String {
        // Text from the page must not control the terminal, or look like the runner's own output.
        let shown =
            |text: &str| clip(&self.plan.secrets.hide(text), SHOWN_CHARS).replace(char::is_control, " ");
        match failure {
            Failure::Refused(error) => format!("{}: {}", error.code, shown(&error.message)),
            Failure::NotRefused(code) => {
                format!("The call should have been refused with {code}, but it worked.")
            }
            Failure::Differs(mismatch) => format!(
                "The result differs at {}\nexpected: {}\nactual:   {}",
                mismatch.path,
                shown(&mismatch.expected.to_string()),
                mismatch.actual.as_ref().map_or("no such key".into(), |actual| shown(&actual.to_string()))
            ),
        }
    }
}

fn window_of(step: &Step) -> usize {
    step.window.map_or(1, NonZeroUsize::get)
}
