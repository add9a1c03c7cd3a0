//! A replay that has been checked, so that no fault of the file shows only after its first steps have run.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use url::Url;
use vtable_tools::Replay::{ByArguments, Navigation, NotAStep, NotRecorded, Recorded};
use vtable_tools::catalog::page::{BridgeCall, HistoryAction, Run};
use vtable_tools::steps::Step;
use vtable_tools::wire::Arguments;
use vtable_tools::{Call, Effect, Request, catalog, clip};

use super::secrets::Secrets;
use crate::replay::format::Replay;
use crate::replay::portable;

const TITLE_CHARS: usize = 160;

/// A replay that is ready to run.
pub struct Plan {
    pub(super) name: String,
    pub(super) url: Url,
    pub(super) login: Option<String>,
    pub(super) bypass_csp: bool,
    pub(super) allow_wasm: bool,
    pub(super) steps: Vec<Planned>,
    pub(super) secrets: Secrets,
}

pub(super) struct Planned {
    pub title: String,
    /// With the environment's values in its arguments.
    pub step: Step,
    pub kind: StepKind,
}

/// Decides whether a step may be made again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StepKind {
    Reads,
    /// It has its own timeout.
    Waits,
    /// It clicks or types.
    Acts,
    Changes,
}

impl Plan {
    /// Reads a replay file. `url` replaces the file's own, and `environment` looks a variable up.
    pub fn read(
        bytes: &[u8],
        url: Option<&str>,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Self> {
        let Replay { name, url: own_url, login, bypass_csp, allow_wasm, steps, .. } = Replay::parse(bytes)?;
        let url = web_address(None, url.unwrap_or(&own_url))?;
        ensure!(!steps.is_empty(), "it has no steps, so it would check nothing");
        let (mut secrets, mut planned) = (Secrets::default(), Vec::new());
        for (mut step, number) in steps.into_iter().zip(1..) {
            let title = title_of(&step);
            let resolved = step.args.values_mut().try_for_each(|value| secrets.resolve(value, &environment));
            let kind = resolved
                .and_then(|()| check(&mut step, &url))
                .map_err(|fault| anyhow!("step {number}: {}", secrets.hide(&format!("{fault:#}"))))?;
            planned.push(Planned { title, step, kind });
        }
        Ok(Self { name, url, login, bypass_csp, allow_wasm, steps: planned, secrets })
    }

    /// How many steps it has.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }
}

fn title_of(step: &Step) -> String {
    let call = || format!("{} {}", step.tool, Value::from(step.args.clone()));
    clip(&step.name.clone().unwrap_or_else(call), TITLE_CHARS).replace(char::is_control, " ")
}

fn web_address(base: Option<&Url>, text: &str) -> Result<Url> {
    let url = Url::options().base_url(base).parse(text).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .with_context(|| format!("`{}` is not an http or https address", clip(text, 100)))
}

fn check(step: &mut Step, start: &Url) -> Result<StepKind> {
    let tool = catalog::find(&step.tool).map_err(|error| anyhow!(error.message))?;
    if let Some(fault) = portable::fault(tool, &step.args) {
        bail!(fault);
    }
    step.check_expectation().map_err(|fault| anyhow!(fault))?;
    match tool.replay {
        NotAStep if tool.name == Run::TOOL.name => {
            bail!("page_run can't be a step: list its steps in its place")
        }
        NotAStep => {
            bail!("{} can't be a step: the replay itself looks after the browser and its tabs", tool.name)
        }
        Navigation => {
            let url = step.args.get("url").and_then(Value::as_str);
            let url = url.filter(|_| step.args.len() == 1 && step.frame.is_none()).with_context(|| {
                format!("as a step, {} takes `url` and nothing else, and no `frame`", tool.name)
            })?;
            step.args =
                Arguments::from_iter([("url".into(), web_address(Some(start), url)?.as_str().into())]);
            return Ok(StepKind::Changes);
        }
        NotRecorded | Recorded(_) | ByArguments(_) => {}
    }
    let mut args = step.args.clone();
    args.insert("tab".into(), "any".into());
    let request = Request::check(tool.name, &args).map_err(|error| anyhow!(error.message))?;
    if let Call::Page(BridgeCall::History(history)) = &request.call {
        ensure!(history.action != HistoryAction::Export, "a replay can't export a replay");
    }
    Ok(match tool.effect {
        Effect::Waits => StepKind::Waits,
        Effect::Acts => StepKind::Acts,
        // A second try would find its own file in the way.
        Effect::Saves if request.files.names_any() && !request.files.overwrite => StepKind::Changes,
        _ if request.may_change_page() => StepKind::Changes,
        _ => StepKind::Reads,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn plan(tool: &str, args: Value) -> Result<Plan> {
        let steps = json!([{ "tool": "vtable_meta" }, { "tool": tool, "args": args }]);
        let file = json!({ "format": "vtable-replay", "version": 1, "name": "", "url": "http://a.test", "steps": steps });
        let environment = |name: &str| (name == "SET").then(|| "hunter2".into());
        Plan::read(file.to_string().as_bytes(), Some("http://b.test/app/"), environment)
    }

    #[test]
    fn a_step_that_can_not_be_replayed_is_refused_with_its_remedy() {
        for (tool, args, remedy) in [
            ("vtable_meta", json!({ "tab": "abc" }), "`window`"),
            ("ui_interact", json!({ "action": "click", "ref": "e1" }), "`role` and `name`"),
            ("ui_interact", json!({ "action": "drag", "text": "a", "value": "e2" }), "CSS selector"),
            ("ui_interact", json!({ "action": "click", "x": 1, "y": 2 }), "vtable_cell_click"),
            ("ui_screenshot", json!({ "box": "1,1,9,9" }), "the viewport"),
            ("ui_screenshot", json!({ "ref": "e1" }), "by `css`"),
            ("vtable_read_cells", json!({ "row": 1 }), "with vtable_query"),
            ("vtable_cell_info", json!({ "row": 1 }), "`field` and `where`"),
            ("vtable_cell_click", json!({ "col": 1, "row": 1 }), "`field` and `where`"),
            ("page_history", json!({ "action": "undo", "edit": "e1" }), "the latest edit"),
            ("page_history", json!({ "action": "export", "path": "a.json" }), "can't export"),
            ("page_run", json!({}), "list its steps"),
            ("page_attach", json!({}), "can't be a step"),
            ("browser_open", json!({ "url": "file:///a.html" }), "not an http"),
            ("vtable_qery", json!({}), "Use one of"),
            ("vtable_query", json!({}), "needs `sql`"),
            ("vtable_query", json!({ "sql": { "$env": "UNSET" } }), "UNSET is empty or not set"),
            ("vtable_query", json!({ "sql": "SELECT 1", "limit": { "$env": "SET" } }), "not \"***\""),
        ] {
            let message = plan(tool, args).err().unwrap().to_string();
            assert!(message.starts_with("step 2: ") && message.contains(remedy), "{message}");
        }
    }

    #[test]
    fn version_1_still_runs() {
        Plan::read(include_bytes!("../replay/version-1.replay.json"), None, |_| Some("secret".into()))
            .unwrap();
    }

    #[test]
    fn a_navigation_follows_the_address_that_was_given() {
        let plan = plan("browser_open", json!({ "url": "orders?page=2" })).unwrap();
        assert_eq!(plan.steps[1].step.args["url"], "http://b.test/app/orders?page=2");
    }
}
