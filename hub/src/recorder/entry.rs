//! From one finished call to what a replay keeps of it.

use serde_json::{Value, json};
use vtable_tools::catalog::cell::CellClick;
use vtable_tools::remark::{PAGE_LOAD_ARGUMENTS, Remark, Renaming};
use vtable_tools::steps::{ENV, Step};
use vtable_tools::wire::Arguments;
use vtable_tools::{Code, Error, Expect, Request, Tool, clip};

use super::expectation::{self, items};
use crate::limits::MAX_EXPECTED_BYTES;
use crate::remarks::is_plain_field;
use crate::replay::portable;

const CLAUSE_CHARS: usize = 200;
const VARIABLE_CHARS: usize = 40;

/// A step, something that its author should know, or both.
pub struct Entry {
    pub step: Option<Step>,
    /// A clause, to follow the step's number or the place of the call that was left out.
    pub warning: Option<String>,
}

impl Entry {
    pub fn left_out(tool: &Tool, why: &str) -> Self {
        Self { step: None, warning: Some(format!("{} is left out: {}", tool.name, clip(why, CLAUSE_CHARS))) }
    }

    /// None for a call that only looked around, or that failed and changed nothing.
    pub fn of(
        request: &Request,
        mut args: Arguments,
        outcome: Result<Value, &Error>,
        remarks: Vec<Remark>,
    ) -> Option<Self> {
        let left_out = |why: &str| Some(Self::left_out(request.tool, why));
        args.retain(|name, value| name != "tab" && !value.is_null());
        let (expect, error) = match outcome {
            Ok(result) => {
                let has_events = items(&result, "events").next().is_some();
                match request.tool.replay.expectation(&request.call)? {
                    Expect::NoEvents if has_events => return None,
                    Expect::NoFailures if has_events => {
                        return left_out("the page had failures, and a replay would demand them");
                    }
                    expect => (expectation::of(expect, result), None),
                }
            }
            Err(error) => match error.code {
                Code::InvalidValue | Code::NotEditable => (Default::default(), Some(error.code)),
                Code::OutcomeUnknown => return left_out("it may or may not have run"),
                _ => return None,
            },
        };
        let (mut tool, is_plain) = (request.tool, is_plain_field(&remarks));
        let (mut warnings, mut password_field) = (Vec::new(), String::new());
        for remark in remarks {
            match remark {
                Remark::Unnamable(why) => return left_out(&why),
                Remark::Renamed(renaming) => warnings.extend(rename(&mut tool, &mut args, renaming)),
                Remark::PasswordField(name) => password_field = name,
                Remark::PlainField | Remark::Changed(_) => {}
            }
        }
        let mut step = Step { tool: tool.name.into(), args, expect, error, ..Step::default() };
        for secret in
            tool.secrets.iter().filter(|secret| !is_plain && (secret.hide_in_replays)(&request.call))
        {
            let variable = variable_for(&password_field);
            step.args.insert(secret.argument.into(), json!({ ENV: variable }));
            warnings.push(format!("a password is not kept; set {variable} in the environment of the run"));
        }
        if serde_json::to_vec(&step.expect).is_ok_and(|text| text.len() > MAX_EXPECTED_BYTES) {
            step.expect.clear();
            warnings.push(
                "its result is too long to be kept, and is not checked; aggregate in SQL instead".into(),
            );
        }
        if step.args.contains_key("path") && tool.takes("overwrite") {
            // The second run finds the file of the first.
            step.args.insert("overwrite".into(), true.into());
        }
        match portable::fault(tool, &step.args) {
            Some(fault) => left_out(&fault),
            None => Some(Self {
                step: Some(step),
                warning: warnings.into_iter().reduce(|all, next| all + "; " + &next),
            }),
        }
    }
}

/// Names the call's target as the page suggests. Returns the page's doubt about the new name.
fn rename(tool: &mut &Tool, args: &mut Arguments, renaming: Renaming) -> Option<String> {
    args.retain(|name, _| !PAGE_LOAD_ARGUMENTS.contains(&name.as_str()));
    if renaming.is_cell_click {
        *tool = CellClick::TOOL;
        args.retain(|name, _| ["button", "count", "accept_dialog", "max_bytes"].contains(&name.as_str()));
    }
    // The page only says what is acted on. It is not trusted to choose an action or a file.
    let naming = ["role", "name", "text", "css", "frame", "value", "table", "field", "where", "target"];
    args.extend(
        renaming
            .args
            .into_iter()
            .filter(|(name, value)| naming.contains(&name.as_str()) && value.is_string()),
    );
    renaming.doubt.map(|doubt| clip(&doubt, CLAUSE_CHARS).into_owned())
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
        let args = json!({ "action": "fill", "css": "input", "value": "hunter2", "tab": "a" });
        let args = args.as_object().unwrap().clone();
        let request = Request::check("ui_interact", &args).unwrap();
        Entry::of(&request, args, Ok(json!({})), remarks).unwrap().step.unwrap().args["value"].clone()
    }

    #[test]
    fn a_step_of_a_document_keeps_its_arguments_and_gains_none_that_its_tool_refuses() {
        for (tool, args) in [
            ("doc_import_docx", json!({ "path": "a.docx" })),
            ("doc_table_edit", json!({ "node_id": "n1", "action": "merge", "row": 1, "col": 0 })),
        ] {
            let mut given = args.as_object().unwrap().clone();
            given.insert("tab".into(), "a".into());
            let request = Request::check(tool, &given).unwrap();
            let step = Entry::of(&request, given, Ok(json!({})), vec![]).unwrap().step.unwrap();
            assert_eq!(json!(step.args), args);
        }
    }

    #[test]
    fn text_is_kept_only_when_the_page_says_that_its_field_is_plain() {
        let password = || Remark::PasswordField("New password:".into());
        assert_eq!(filled(vec![Remark::PlainField]), "hunter2");
        assert_eq!(filled(vec![]), json!({ "$env": "REPLAY_PASSWORD" }));
        assert_eq!(filled(vec![password(), Remark::PlainField]), json!({ "$env": "REPLAY_NEW_PASSWORD" }));
    }
}
