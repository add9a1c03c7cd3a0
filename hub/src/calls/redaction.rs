//! Keeps passwords out of the logs, by the secrets that each tool declares.

use serde_json::Value;
use vtable_tools::catalog::page::Run;
use vtable_tools::remark::Remark;
use vtable_tools::wire::{Arguments, ResultJson};
use vtable_tools::{Code, Error, Result, catalog};

use crate::remarks::is_plain_field;

const WITHHELD: &str = "(withheld)";

/// What may be written down of a call.
pub struct Redacted<'a> {
    pub args: Arguments,
    pub result: Option<&'a ResultJson>,
    pub error: Option<Error>,
}

impl<'a> Redacted<'a> {
    /// A call that is still running has no `outcome`.
    pub fn of(
        tool: &str,
        args: &Arguments,
        outcome: Option<&'a Result<ResultJson>>,
        remarks: &[Remark],
    ) -> Self {
        let (result, error) =
            (outcome.and_then(|it| it.as_ref().ok()), outcome.and_then(|it| it.as_ref().err()));
        let tool = catalog::find(tool).ok();
        let declared = tool.filter(|_| !is_plain_field(remarks)).map(|tool| tool.secrets).unwrap_or_default();
        let secrets: Vec<_> = (declared.iter())
            .filter(|secret| (secret.hide_in_logs)(args, result.is_some()))
            .filter_map(|secret| args.get_key_value(secret.argument))
            .collect();
        let shown = |argument @ (name, value): (&String, &Value)| {
            // Nothing is known of what an undeclared argument holds.
            let is_shown = tool.is_some_and(|tool| tool.takes(name)) && !secrets.contains(&argument);
            (name.clone(), if is_shown { value.clone() } else { WITHHELD.into() })
        };
        let without_secret = |error: &Error| {
            let quotes_secret = secrets.iter().any(|(_, secret)| may_quote(error, secret));
            // A run's error holds the results of its steps, and may quote any of their secrets.
            if quotes_secret || tool.is_some_and(|tool| tool.name == Run::TOOL.name) {
                error.code.error(WITHHELD)
            } else {
                error.clone()
            }
        };
        Self {
            args: args.iter().map(shown).collect(),
            // The app may have repeated the text in a toast.
            result: result.filter(|_| secrets.is_empty()),
            error: error.map(without_secret),
        }
    }
}

/// A refusal of an argument may quote a part of it. One letter is in any message, and tells nothing there.
fn may_quote(error: &Error, secret: &Value) -> bool {
    const START_CHARS: usize = 8;
    let text = secret.as_str().map_or_else(|| secret.to_string(), str::to_owned);
    let start: String = text.chars().take(START_CHARS).collect();
    error.code == Code::BadArguments || (start.chars().count() > 1 && error.message.contains(&start))
}
