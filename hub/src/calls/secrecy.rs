//! Keeps passwords out of the logs. Typed text is taken for one unless the page has said otherwise.

use serde_json::Value;
use vtable_tools::remark::Remark;
use vtable_tools::wire::{Arguments, ResultJson};
use vtable_tools::{Code, Error, Result, catalog};

const WITHHELD: &str = "(withheld)";

/// What may be written down of a call.
pub struct Disclosed<'a> {
    pub args: Arguments,
    pub result: Option<&'a ResultJson>,
    pub error: Option<Error>,
}

impl<'a> Disclosed<'a> {
    /// A call that is still running has no `outcome`.
    pub fn of(
        tool: &str,
        args: &Arguments,
        outcome: Option<&'a Result<ResultJson>>,
        remarks: &[Remark],
    ) -> Self {
        let (result, error) =
            (outcome.and_then(|it| it.as_ref().ok()), outcome.and_then(|it| it.as_ref().err()));
        // Callers that mistake `text` for the text to type give no `value`.
        let typed = if args.get("value").is_some_and(|value| !value.is_null()) { "value" } else { "text" };
        let is_secret = tool == "ui_interact" && may_type_password(args, result.is_some(), remarks);
        let secret = args.get(typed).filter(|_| is_secret);
        let declared = catalog::find(tool).ok();
        // Nothing is known of what an undeclared argument holds.
        let is_shown = |name: &str| {
            declared.is_some_and(|tool| tool.parameters().any(|parameter| parameter.name == name))
                && !(is_secret && name == typed)
        };
        let shown = |(name, value): (&String, &Value)| {
            (name.clone(), if is_shown(name) { value.clone() } else { WITHHELD.into() })
        };
        let without_secret = |error: &Error| match secret.is_some_and(|secret| may_quote(error, secret)) {
            true => error.code.error(WITHHELD),
            false => error.clone(),
        };
        Self {
            args: args.iter().map(shown).collect(),
            // The app may have repeated the text in a toast.
            result: result.filter(|_| secret.is_none()),
            error: error.map(without_secret),
        }
    }
}

fn may_type_password(args: &Arguments, has_worked: bool, remarks: &[Remark]) -> bool {
    let text = |name: &str| args.get(name).and_then(Value::as_str).unwrap_or_default();
    let is_plain = remarks.iter().any(|remark| matches!(remark, Remark::PlainField))
        && !remarks.iter().any(|remark| matches!(remark, Remark::PasswordField(_)));
    match text("action") {
        "click" | "select" | "hover" | "drag" | "upload" => false,
        "press" if has_worked && is_command(text("value")) => false,
        _ => !is_plain,
    }
}

/// Whether keys that a page accepted, such as Enter or Control+A, type no character.
fn is_command(keys: &str) -> bool {
    let key = keys.to_ascii_lowercase();
    let key = key.trim_start_matches("shift+");
    key.chars().count() > 1 && key != "space"
}

/// A refusal of an argument may quote a part of it. One letter is in any message, and tells nothing there.
fn may_quote(error: &Error, secret: &Value) -> bool {
    const START_CHARS: usize = 8;
    let text = secret.as_str().map_or_else(|| secret.to_string(), str::to_owned);
    let start: String = text.chars().take(START_CHARS).collect();
    error.code == Code::BadArguments || (start.chars().count() > 1 && error.message.contains(&start))
}
