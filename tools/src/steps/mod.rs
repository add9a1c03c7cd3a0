//! Calls that are written down in advance, in a replay file or in `page_run`'s `steps`.

pub mod expect;
mod sequence;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;

pub use sequence::Sequence;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::argument::{Argument, Expected, from_json};
use crate::catalog::page::Run;
use crate::limits::{MAX_STEPS, RUN_BYTES, STEP_BYTES};
use crate::wire::Arguments;
use crate::{Code, Error, Kind, Replay, Request, Result, TabId, catalog};

/// In a replay, an argument of the form `{"$env": NAME}` is read from the environment.
pub const ENV: &str = "$env";

/// One call, and how it must end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `tool` and `args`")]
pub struct Step {
    /// For a reader.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    #[serde(default)]
    pub args: Arguments,
    /// 1, the default, is the window that the replay opens. Popups count on in the order that they open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<NonZeroUsize>,
    /// An iframe of another origin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    /// What the result must hold.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub expect: Map<String, Value>,
    /// The refusal that the call must meet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Code>,
}

impl Step {
    /// Refuses an expectation that no call could meet.
    pub fn check_expectation(&self) -> std::result::Result<(), String> {
        if self.error.is_some() && !self.expect.is_empty() {
            return Err("a refused call has no result; give `expect` or `error`, not both".into());
        }
        if self.expect.contains_key(expect::CONTAINS) {
            return Err("`expect` must name keys of the result".into());
        }
        expect::check(&self.expect.clone().into())
    }

    /// With `tab`, unless it names its own.
    fn args_in(&self, tab: &TabId) -> Arguments {
        let mut args = self.args.clone();
        if args.get("tab").is_none_or(Value::is_null) {
            args.insert("tab".into(), tab.to_string().into());
        }
        args
    }

    /// The call that it is in a `page_run` of `tab`.
    fn request(&self, tab: &TabId) -> Result<Request> {
        let refuse = |message: &str| Err(Code::BadArguments.error(message));
        let tool = catalog::find(&self.tool)?;
        if matches!(tool.replay, Replay::NotAStep) {
            return refuse("This tool can't be a step. Call it by itself.");
        }
        if self.frame.is_some() || self.window.is_some_and(|window| window.get() > 1) {
            return refuse(
                "`window` and `frame` are for replay files. Put that window's or frame's `tab` in `args`.",
            );
        }
        if self.args.values().any(|value| value.get(ENV).is_some()) {
            return refuse("`$env` is for replay files. Write the value in.");
        }
        self.check_expectation().map_err(|fault| Code::BadArguments.error(format!("{fault}.")))?;
        let request = Request::check(tool.name, &self.args_in(tab))?;
        if tool.returns_image() && !request.files.names_any() {
            return refuse("A step can't return a picture. Pass `path`, or call it by itself.");
        }
        Ok(request)
    }
}

/// The steps of a `page_run`. They are declared as text, since some clients refuse an object without properties.
#[derive(Debug)]
pub struct Steps(pub Vec<Step>);

impl Argument for Steps {
    const KIND: Kind = Kind::Text;

    fn read(value: &Value) -> std::result::Result<Self, Expected> {
        let expected =
            format!(r#"a JSON array of 1 to {MAX_STEPS} steps, each {{"tool": …, "args": {{…}}}}"#);
        let value = from_json(value).map_err(|why| format!("{expected} ({why})"))?;
        let steps = value.as_array().filter(|steps| (1..=MAX_STEPS).contains(&steps.len()));
        let typed = |(step, number)| {
            Step::deserialize(step).map_err(|why| format!("{expected} (step {number}: {why})"))
        };
        steps
            .ok_or_else(|| expected.clone())?
            .iter()
            .zip(1..)
            .map(typed)
            .collect::<std::result::Result<_, _>>()
            .map(Self)
    }
}

impl Run {
    /// Refuses the run for the first step that is faulty, or that `permit` refuses. So no fault shows only after the
    /// steps before it have run.
    pub fn check_steps(&self, tab: &TabId, permit: impl Fn(&Request) -> Result<()>) -> Result<()> {
        self.steps.0.iter().zip(1..).try_for_each(|(step, number)| {
            let request = step.request(tab).map_err(|error| Error { code: Code::BadArguments, ..error });
            request.and_then(|request| permit(&request)).map_err(|error| {
                let message = format!("No step has run. {}: {}", title(step, number), error.message);
                error.reworded(message)
            })
        })
    }

    /// Refuses a `max_bytes` in which not every step could be reported.
    pub(crate) fn check_room(&self, max_bytes: usize) -> Result<()> {
        let (count, least) = (self.steps.0.len(), RUN_BYTES + self.steps.0.len() * STEP_BYTES);
        if max_bytes >= least {
            return Ok(());
        }
        Err(Code::BadArguments
            .error(format!("The results of {count} steps need a `max_bytes` of {least} or more.")))
    }
}

/// Names a step in a message.
fn title(step: &Step, number: usize) -> String {
    format!("Step {number} ({})", crate::clip(step.name.as_ref().unwrap_or(&step.tool), 60))
}
