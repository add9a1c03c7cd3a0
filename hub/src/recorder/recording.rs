//! The calls made in one tab and its popups, within bounds.

use serde_json::Value;
use vtable_tools::clip;
use vtable_tools::steps::Step;
use vtable_tools::wire::Arguments;

use super::entry::Entry;
use crate::limits::{MAX_RECORDED_BYTES, MAX_RECORDED_CALLS};
use crate::replay::format::Replay;

/// How the tab was opened.
#[derive(Clone, Default)]
pub struct Start {
    pub url: String,
    pub login: Option<String>,
    pub bypass_csp: bool,
    pub allow_wasm: bool,
}

#[derive(Default)]
pub struct Recording {
    pub start: Start,
    /// As JSON text, since parsed values take many times the room.
    steps: Vec<Box<str>>,
    warnings: Vec<String>,
    calls: usize,
    bytes: usize,
    /// Calls that came once it was full. The first ones stay, because a replay can't start in the middle.
    overflow: usize,
    /// The edit that was last made, undone or redone, with its tab.
    last_edit: Option<(Value, Value)>,
}

impl Recording {
    pub fn new(start: Start) -> Self {
        Self { start, ..Self::default() }
    }

    /// Takes the id out of an undo or a redo that means the same without it.
    pub fn follow_edits(&mut self, args: &mut Arguments, result: &Value) {
        if result["edit"].is_string() && args.get("action").is_none_or(|action| action != "list") {
            let edit = (result["edit"].clone(), result["tab"].clone());
            if self.last_edit.replace(edit.clone()) == Some(edit) {
                args.shift_remove("edit");
            }
        }
    }

    pub fn add(&mut self, Entry { step, warning }: Entry) {
        self.calls += 1;
        let step = step.map(|step| serde_json::to_string(&step).expect("JSON values serialize"));
        let bytes = self.bytes + step.iter().chain(&warning).map(String::len).sum::<usize>();
        if self.overflow > 0 || self.calls > MAX_RECORDED_CALLS || bytes > MAX_RECORDED_BYTES {
            self.overflow += 1;
            return;
        }
        self.bytes = bytes;
        let next = self.steps.len() + 1;
        let place = if step.is_some() { format!("Step {next}:") } else { format!("Before step {next},") };
        self.warnings.extend(warning.map(|warning| format!("{place} {warning}.")));
        self.steps.extend(step.map(String::into_boxed_str));
    }

    /// The size of what it keeps.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The replay that is to be saved at `path`, and the warnings about it.
    pub fn to_replay(&self, path: &str) -> (Replay, Vec<String>) {
        let Start { url, login, bypass_csp, allow_wasm } = self.start.clone();
        let (folder, file) = path.trim_start_matches("./").rsplit_once('/').unwrap_or(("", path));
        let name = file.trim_start_matches("./").trim_end_matches(".json").trim_end_matches(".replay");
        let steps: Vec<Step> = self.steps.iter().map_while(|step| serde_json::from_str(step).ok()).collect();
        let unreadable = (steps.len() < self.steps.len())
            .then(|| format!("Step {} and the rest are left out: it nests too deeply.", steps.len() + 1));
        let mut replay = Replay::new(name.into(), url, steps);
        (replay.login, replay.bypass_csp, replay.allow_wasm) = (login, bypass_csp, allow_wasm);

        let overflow = (self.overflow > 0).then(|| {
            format!(
                "The last {} calls are left out: a recording holds {MAX_RECORDED_CALLS} calls and {} MiB.",
                self.overflow,
                MAX_RECORDED_BYTES >> 20
            )
        });
        let reads_files =
            replay.login.is_some() || replay.steps.iter().any(|step| step.args.contains_key("files"));
        let elsewhere = (reads_files && !folder.is_empty()).then(|| {
            format!(
                "The files that it reads are not in {}: run it with this hub's --out-dir.",
                clip(folder, 60)
            )
        });
        let warnings = [unreadable, overflow, elsewhere].into_iter().flatten();
        (replay, warnings.chain(self.warnings.clone()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_recording_keeps_its_start_and_says_what_it_dropped() {
        let mut recording = Recording::default();
        for number in 0..MAX_RECORDED_CALLS + 3 {
            recording.add(Entry {
                step: Some(Step { tool: number.to_string(), ..Step::default() }),
                warning: None,
            });
        }
        let (replay, warnings) = recording.to_replay("orders.replay.json");
        assert_eq!((replay.name.as_str(), replay.steps[0].tool.as_str()), ("orders", "0"));
        assert_eq!(replay.steps.len(), MAX_RECORDED_CALLS);
        assert!(warnings[0].starts_with("The last 3 calls are left out"));
    }
}
