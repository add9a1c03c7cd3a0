//! From one finished call to what a replay keeps of it.

use serde_json::{Value, json};
use vtable_tools::remark::{BOUND_TO_A_LOAD, Remark, Renaming};
use vtable_tools::wire::Arguments;
use vtable_tools::{Code, Error, clip};

use super::expectation::{self, items};
use crate::limits::MAX_EXPECTED_BYTES;
use crate::replay::format::Step;
use crate::replay::portable;
use crate::replay::secrets::ENV;

const CLAUSE_CHARS: usize = 200;
const VARIABLE_CHARS: usize = 40;

/// A step, something that its author should know, or both.
pub struct Entry {
    pub step: Option<Step>,
    /// A clause, to follow the step's number or the place of the call that was left out.
    pub warning: Option<String>,
}

impl Entry {
    pub fn left_out(tool: &str, why: &str) -> Self {
        Self { step: None, warning: Some(format!("{tool} is left out: {}", clip(why, CLAUSE_CHARS))) }
    }

    /// None for a call that only looked around, or that failed and changed nothing.
    pub fn of(
        tool: &str,
        mut args: Arguments,
        outcome: Result<&Value, &Error>,
        remarks: Vec<Remark>,
    ) -> Option<Self> {
        args.retain(|name, value| name != "tab" && !value.is_null());
        let (expect, error) = match outcome {
            Ok(result) if only_explores(tool, &args, result) => return None,
            Ok(result) if tool == "ui_events" && items(result, "events").next().is_some() => {
                return Some(Self::left_out(tool, "the page had failures, and a replay would demand them"));
            }
            Ok(result) => (expectation::of(tool, result), None),
            Err(error) => match error.code {
                Code::InvalidValue | Code::NotEditable => (Default::default(), Some(error.code)),
                Code::OutcomeUnknown => return Some(Self::left_out(tool, "it may or may not have run")),
                _ => return None,
            },
        };
        let mut step = Step { tool: tool.into(), args, expect, error, ..Step::default() };
        let (mut warnings, mut is_plain, mut password) = (Vec::new(), false, None);
        for remark in remarks {
            match remark {
                Remark::Unnamable(why) => return Some(Self::left_out(tool, &why)),
                Remark::Renamed(renaming) => warnings.extend(rename(&mut step, renaming)),
                Remark::PlainField => is_plain = true,
                Remark::PasswordField(name) => password = Some(name),
                Remark::Changed(_) => {}
            }
        }
        if step.args.get("action").is_some_and(|action| action == "fill") && (password.is_some() || !is_plain)
        {
            let variable = variable_for(&password.unwrap_or_default());
            step.args.insert("value".into(), json!({ ENV: variable }));
            warnings.push(format!("a password is not kept; set {variable} in the environment of the run"));
        }
        if json!(step.expect).to_string().len() > MAX_EXPECTED_BYTES {
            step.expect.clear();
            warnings.push(
                "its result is too long to be kept, and is not checked; aggregate in SQL instead".into(),
            );
        }
        if step.args.contains_key("path") {
            // The second run finds the file of the first.
            step.args.insert("overwrite".into(), true.into());
        }
        Some(match portable::fault(&step.tool, &step.args) {
            Some(fault) => Self::left_out(tool, &fault),
            None => Self {
                step: Some(step),
                warning: warnings.into_iter().reduce(|all, next| all + "; " + &next),
            },
        })
    }
}

fn only_explores(tool: &str, args: &Arguments, result: &Value) -> bool {
    let is = |name: &str, value: &str| args.get(name).is_some_and(|given| given == value);
    let is_on = |name: &str| args.get(name).is_some_and(|given| *given == true) || is(name, "true");
    match tool {
        "ui_snapshot" | "vtable_analysis" | "page_tools" | "vtable_methods" => true,
        "page_history" => is("action", "list"),
        "ui_screenshot" => !args.contains_key("path"),
        "ui_events" => {
            let found_console_empty = is("kind", "console") && items(result, "events").next().is_none();
            !is_on("failures") && !found_console_empty
        }
        // What is in sight depends on the size of the window.
        "vtable_read_cells" => {
            !is_on("selection")
                && !["col", "row", "width", "height"].iter().any(|name| args.contains_key(*name))
        }
        _ => false,
    }
}

/// Returns the page's doubt about the new name.
fn rename(step: &mut Step, Renaming { args, is_cell_click, doubt }: Renaming) -> Option<String> {
    step.args.retain(|name, _| !BOUND_TO_A_LOAD.contains(&name.as_str()));
    if is_cell_click {
        step.tool = "vtable_cell_click".into();
        step.args
            .retain(|name, _| ["button", "count", "accept_dialog", "max_bytes"].contains(&name.as_str()));
    }
    // The page only says what is acted on. It is not trusted to choose an action or a file.
    let naming = ["role", "name", "text", "css", "frame", "value", "table", "field", "where", "target"];
    step.args.extend(
        args.into_iter().filter(|(name, value)| naming.contains(&name.as_str()) && value.is_string()),
    );
    doubt.map(|doubt| clip(&doubt, CLAUSE_CHARS).into_owned())
}

/// With a prefix, so that a page can't name its field after a variable that holds some other secret.
fn variable_for(field: &str) -> String {
    let field: String = field.chars().take(VARIABLE_CHARS).collect();
    let words: Vec<_> =
        field.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = if words.is_empty() { "password".into() } else { words.join("_") };
    format!("REPLAY_{}", name.to_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(remarks: Vec<Remark>) -> Value {
        let args =
            json!({ "action": "fill", "css": "input", "value": "hunter2" }).as_object().unwrap().clone();
        Entry::of("ui_interact", args, Ok(&json!({})), remarks).unwrap().step.unwrap().args["value"].clone()
    }

    #[test]
    fn text_is_kept_only_when_the_page_says_that_its_field_is_plain() {
        let password = || Remark::PasswordField("New password:".into());
        assert_eq!(filled(vec![Remark::PlainField]), "hunter2");
        assert_eq!(filled(vec![]), json!({ "$env": "REPLAY_PASSWORD" }));
        assert_eq!(filled(vec![password(), Remark::PlainField]), json!({ "$env": "REPLAY_NEW_PASSWORD" }));
    }
}
