//! The replay file. Users keep these in their repositories, so every later release must read version 1 as it is.

use std::ops::Not;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use vtable_tools::steps::Step;

const FORMAT: &str = "vtable-replay";
const VERSION: u64 = 1;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// `S` is loose JSON at first, so that a fault can be reported with its step's number.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replay<S = Step> {
    format: String,
    version: u64,
    pub name: String,
    pub url: String,
    /// A storage-state file in the files folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub login: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub bypass_csp: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub allow_wasm: bool,
    pub steps: Vec<S>,
}

impl Replay {
    pub fn new(name: String, url: String, steps: Vec<Step>) -> Self {
        Self {
            format: FORMAT.into(),
            version: VERSION,
            name,
            url,
            login: None,
            bypass_csp: false,
            allow_wasm: false,
            steps,
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        let loose: Value = serde_json::from_slice(bytes).context("it is not JSON in UTF-8")?;
        ensure!(loose["format"] == FORMAT, "it is not a replay: it lacks \"format\": \"{FORMAT}\"");
        // The version comes first, because a newer file may have keys that this release does not know.
        match loose["version"].as_u64() {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => bail!(
                "it is a replay of version {newer}, and vtable-hub {} reads up to version {VERSION}. Update vtable-hub",
                crate::VERSION
            ),
            _ => bail!("it needs \"version\": {VERSION}"),
        }
        let Replay::<Value> { format, version, name, url, login, bypass_csp, allow_wasm, steps } =
            serde_json::from_slice(bytes)?;
        let typed = |(step, number)| Step::deserialize(step).with_context(|| format!("step {number}"));
        let steps = steps.into_iter().zip(1..).map(typed).collect::<Result<_>>()?;
        Ok(Self { format, version, name, url, login, bypass_csp, allow_wasm, steps })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let text = serde_json::to_string_pretty(self).expect("a replay is plain JSON");
        (text + "\n").into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use vtable_tools::Code;

    use super::*;

    /// Never edit this file: it stands for those that users have.
    const VERSION_1: &str = include_str!("version-1.replay.json");

    fn refusal(text: &str) -> String {
        format!("{:#}", Replay::parse(text.as_bytes()).unwrap_err())
    }

    #[test]
    fn version_1_is_read_with_every_key() {
        let replay = Replay::parse(VERSION_1.as_bytes()).unwrap();
        let written: Value = serde_json::from_slice(&replay.to_bytes()).unwrap();
        assert_eq!(written, serde_json::from_str::<Value>(VERSION_1).unwrap());
        assert_eq!((replay.login.as_deref(), replay.bypass_csp), (Some("login.json"), true));
        assert_eq!(replay.steps[4].error, Some(Code::InvalidValue));
    }

    #[test]
    fn a_file_from_windows_is_read() {
        let text = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
        assert_eq!(Replay::parse(text.as_bytes()).unwrap().steps.len(), 7);
    }

    #[test]
    fn a_newer_version_is_refused_before_its_keys_are() {
        let text = json!({ "format": FORMAT, "version": 2, "setup": [] }).to_string();
        assert!(refusal(&text).contains("version 2"));
    }

    #[test]
    fn a_fault_names_its_key_and_its_step() {
        assert!(
            refusal(&VERSION_1.replace("\"error\"", "\"eror\"")).starts_with("step 5: unknown field `eror`")
        );
        assert!(refusal(&VERSION_1.replace("\"login\"", "\"logon\"")).starts_with("unknown field `logon`"));
        assert!(refusal("[]").contains("not a replay"));
    }
}
