//! Keeps a result within what the client passes on whole. A client's own cut leaves broken JSON, and a `next_offset`
//! that skips what it took out. So `max_bytes` is lowered before the call, and the tool makes the cut.

use std::str::FromStr;

use serde_json::Value;
use serde_json::value::RawValue;
use vtable_tools::limits::{DEFAULT_RESULT_BYTES, MAX_RESULT_BYTES};
use vtable_tools::wire::{Arguments, ResultJson};
use vtable_tools::{Code, Request, Result, catalog};

/// By how a client's name starts. Codex cuts at 12,000 bytes with some models, and does not say which it uses. Claude
/// Code moves a result of 50,000 characters or 25,000 tokens to a file.
const OF_CLIENTS: [(&str, u32); 2] = [("codex", 11_000), ("claude-code", 40_000)];
/// The Python SDK refuses a server-sent event over 1 MiB, and quoting a result can double it.
const OVER_HTTP: u32 = 500_000;

/// The most that a call's `max_bytes` may be.
#[derive(Clone, Copy, Debug, Default)]
pub enum ResultLimit {
    /// What the client is known to take.
    #[default]
    OfClient,
    /// The same, and no more than an event of Streamable HTTP is sure to hold.
    OfHttpClient,
    /// What the user has said that it takes.
    Chosen(u32),
}

impl FromStr for ResultLimit {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let bytes =
            text.parse().ok().filter(|bytes| (DEFAULT_RESULT_BYTES..=MAX_RESULT_BYTES).contains(bytes));
        bytes
            .map(Self::Chosen)
            .ok_or(format!("it must be a number from {DEFAULT_RESULT_BYTES} to {MAX_RESULT_BYTES}"))
    }
}

impl ResultLimit {
    /// Lowers the `max_bytes` of a call that asks for more. A picture is no text, and clients don't cut it.
    pub(crate) fn lower(self, client: &str, tool: &str, args: &mut Arguments) -> Option<Lowered> {
        let of_client = OF_CLIENTS.iter().find(|(name, _)| client.starts_with(name)).map(|(_, bytes)| *bytes);
        let bytes = match self {
            Self::OfClient => of_client?,
            Self::OfHttpClient => of_client.unwrap_or(OVER_HTTP),
            Self::Chosen(bytes) => bytes,
        };
        if catalog::find(tool).ok()?.returns_image()
            || Request::check(tool, args).ok()?.max_bytes <= bytes as usize
        {
            return None;
        }
        args.insert("max_bytes".into(), bytes.into());
        Some(Lowered { bytes })
    }
}

/// A call whose `max_bytes` was lowered.
pub(crate) struct Lowered {
    bytes: u32,
}

impl Lowered {
    /// Says so at the start of the result, or in place of an error's advice to ask for more.
    pub(crate) fn explain(self, outcome: Result<ResultJson>) -> Result<ResultJson> {
        let cause = format!("max_bytes was lowered to {}, the most that this client takes.", self.bytes);
        match outcome {
            Ok(result) => Ok(with_notice(&result, &cause).unwrap_or(result)),
            Err(error) if error.code == Code::TooLarge && error.message.contains("max_bytes") => {
                let sentences = error.message.split_inclusive(". ");
                let kept: String =
                    sentences.filter(|text| !text.to_lowercase().contains("raise max_bytes")).collect();
                let advice =
                    "Ask for less, such as fewer columns or a substr() of long text, or export to a file.";
                Err(error.reworded(format!("{cause} {} {advice}", kept.trim_end())))
            }
            Err(error) => Err(error),
        }
    }
}

/// The result's own text is kept, so that no number is rounded.
fn with_notice(result: &ResultJson, cause: &str) -> Option<ResultJson> {
    let keys: Arguments =
        serde_json::from_str(result.get()).ok().filter(|keys: &Arguments| !keys.is_empty())?;
    let advice = keys.get("next_offset").map(|next| format!(" For the rest, call again with offset {next}."));
    let notice = Value::from(format!("{cause}{}", advice.unwrap_or_default()));
    RawValue::from_string(format!("{{\"notice\":{notice},{}", result.get().strip_prefix('{')?)).ok()
}
