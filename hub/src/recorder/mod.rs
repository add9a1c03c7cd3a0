//! Remembers the calls made in each tab, so that `page_history` can write them as a replay.

mod entry;
mod expectation;
mod recording;
mod store;

use std::mem;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::{Value, json};
use vtable_tools::catalog::browser::Open;
use vtable_tools::catalog::page::History;
use vtable_tools::wire::{Arguments, ResultJson};
use vtable_tools::{Code, Request, Result, TabId};

use self::entry::Entry;
use self::expectation::items;
use self::recording::Start;
use self::store::{Location, Store};
use crate::browser::Browsers;
use crate::files::{Files, shortened};
use crate::limits::MAX_RECORDINGS;
use crate::lock;
use crate::remarks::Remarks;
use crate::tabs::Tabs;

pub struct Recorder {
    tabs: Arc<Tabs>,
    browsers: Arc<Browsers>,
    store: Mutex<Store>,
}

/// A call to a page that has begun.
pub struct Pending<'a> {
    recorder: &'a Recorder,
    request: &'a Request,
    args: Arguments,
    location: Location,
    frame: Option<String>,
    is_outcome_unknown: bool,
    remarks: Remarks,
}

/// The result of an export.
#[derive(Serialize)]
pub struct Exported<'a> {
    tab: &'a TabId,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    full_path: Option<String>,
    steps: usize,
    warnings: Vec<String>,
}

fn tab_in(result: &Value) -> Option<TabId> {
    result["tab"].as_str()?.to_owned().try_into().ok()
}

impl Recorder {
    pub fn new(tabs: Arc<Tabs>, browsers: Arc<Browsers>) -> Self {
        Self { tabs, browsers, store: Mutex::default() }
    }

    /// None if there is no such tab, for which the call is about to be refused.
    pub fn begin<'a>(
        &'a self,
        request: &'a Request,
        args: &Arguments,
        remarks: Remarks,
    ) -> Option<Pending<'a>> {
        let tab = request.tab.clone().or_else(|| self.tabs.primary())?;
        let url = self.tabs.page_of(&tab)?.url;
        let (location, frame) = self.location_of(&tab);
        // A popup may open long after the action that caused it.
        if let Some(opener) = self.browsers.opener_of(&tab) {
            lock(&self.store).add_popup(&Location::Window(opener), location.clone());
        }
        if !lock(&self.store).knows(&location) {
            let open = self.open_locations();
            lock(&self.store).start(location.clone(), Start { url, ..Start::default() }, &open);
        }
        let (args, is_outcome_unknown) = (args.clone(), request.may_change_page());
        Some(Pending { recorder: self, request, args, location, frame, is_outcome_unknown, remarks })
    }

    /// Takes note of a `browser_open` that worked.
    pub async fn note_open(&self, open: &Open, result: &ResultJson) {
        let Some(tab) = serde_json::from_str(result.get()).ok().as_ref().and_then(tab_in) else { return };
        let (login, open_locations) = (self.browsers.login_of(&tab).await, self.open_locations());
        let (bypass_csp, allow_wasm) = (open.bypass_csp == Some(true), open.allow_wasm == Some(true));
        let start = Start { url: open.url.clone(), login, bypass_csp, allow_wasm };
        let location = self.location_of(&tab).0;
        let mut store = lock(&self.store);
        if store.knows(&location) {
            store.navigate(&location, start);
        } else {
            store.start(location, start, &open_locations);
        }
    }

    /// `page_history`'s export. The tab may have gone.
    pub async fn export<'a>(
        &self,
        files: &Files,
        request: &'a Request,
        args: &'a History,
    ) -> Result<Exported<'a>> {
        let (Some(tab), Some(path), None, None) = (&request.tab, &args.path, &args.edit, args.offset) else {
            return Err(Code::BadArguments
                .error("export needs `path`, as in orders.replay.json, and takes no `edit` or `offset`."));
        };
        let location = self.location_of(tab).0;
        let recorded = lock(&self.store).recording_of(&location).map(|recording| recording.to_replay(path));
        let (replay, warnings) = recorded.ok_or_else(|| {
            Code::NotFound.error(format!(
                "The hub has recorded no call in tab {tab}. It remembers up to {MAX_RECORDINGS} of the latest tabs, until it stops."
            ))
        })?;
        if replay.steps.is_empty() {
            return Err(Code::NotFound.error(
                format!(
                    "No call in tab {tab} makes a step. Query, click or type first. {}",
                    warnings.join(" ")
                )
                .trim_end(),
            ));
        }
        let full_path = Some(files.save_replay(path, replay.to_bytes(), args.overwrite).await?);
        let exported = Exported { tab, path, full_path, steps: replay.steps.len(), warnings };
        Ok(shortened(exported, request.max_bytes, |it| (&mut it.full_path, &mut it.warnings)))
    }

    /// Also returns the frame's label, if the tab is a frame of another origin.
    fn location_of(&self, tab: &TabId) -> (Location, Option<String>) {
        match self.browsers.place_of(tab) {
            Some(place) => (Location::Window(place.window), place.frame),
            None => (Location::Tab(tab.clone()), None),
        }
    }

    fn open_locations(&self) -> Vec<Location> {
        self.tabs.sessions().tabs.iter().map(|session| self.location_of(&session.tab).0).collect()
    }
}

impl Pending<'_> {
    pub fn finish(mut self, outcome: &Result<ResultJson>) {
        self.is_outcome_unknown = false;
        let outcome = outcome.as_ref().map(|result| serde_json::from_str(result.get()).unwrap_or(json!({})));
        let (mut args, remarks) = (mem::take(&mut self.args), self.remarks.on_target());
        let popups = outcome.iter().flat_map(|result| items(result, "opened"));
        let popups: Vec<_> =
            popups.filter_map(tab_in).map(|popup| self.recorder.location_of(&popup).0).collect();
        let mut store = lock(&self.recorder.store);
        if let (Ok(result), Some(recording)) = (&outcome, store.recording_of(&self.location)) {
            recording.follow_edits(&mut args, result);
        }
        if let Some(entry) = Entry::of(self.request, args, outcome, remarks) {
            store.add(&self.location, self.frame.take(), entry);
        }
        popups.into_iter().for_each(|popup| store.add_popup(&self.location, popup));
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if self.is_outcome_unknown {
            let entry =
                Entry::left_out(self.request.tool, "its caller hung up, and it may or may not have run");
            lock(&self.recorder.store).add(&self.location, None, entry);
        }
    }
}
