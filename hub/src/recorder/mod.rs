//! Remembers the calls made in each tab, so that `page_history` can write them as a replay.

mod entry;
mod expectation;
mod journal;
mod recording;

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
use self::journal::{Home, Journal};
use self::recording::Start;
use crate::browser::Browsers;
use crate::files::{Files, shortened};
use crate::limits::MAX_RECORDINGS;
use crate::lock;
use crate::remarks::Remarks;
use crate::tabs::Tabs;

pub struct Recorder {
    tabs: Arc<Tabs>,
    browsers: Arc<Browsers>,
    journal: Mutex<Journal>,
}

/// A call to a page that has begun.
pub struct Pending<'a> {
    recorder: &'a Recorder,
    request: &'a Request,
    args: Arguments,
    home: Home,
    frame: Option<String>,
    is_in_doubt: bool,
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
        Self { tabs, browsers, journal: Mutex::default() }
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
        let (home, frame) = self.home_of(&tab);
        // A popup may open long after the action that caused it.
        if let Some(opener) = self.browsers.opener_of(&tab) {
            lock(&self.journal).adopt(&Home::Window(opener), home.clone());
        }
        if !lock(&self.journal).knows(&home) {
            let open = self.open_homes();
            lock(&self.journal).start(home.clone(), Start { url, ..Start::default() }, &open);
        }
        let (args, is_in_doubt) = (args.clone(), request.may_change_page());
        Some(Pending { recorder: self, request, args, home, frame, is_in_doubt, remarks })
    }

    /// Takes note of a `browser_open` that worked.
    pub async fn note_open(&self, open: &Open, result: &ResultJson) {
        let Some(tab) = serde_json::from_str(result.get()).ok().as_ref().and_then(tab_in) else { return };
        let (login, open_homes) = (self.browsers.login_of(&tab).await, self.open_homes());
        let (home, bypass_csp) = (self.home_of(&tab).0, open.bypass_csp == Some(true));
        let mut journal = lock(&self.journal);
        if journal.knows(&home) {
            journal.navigate(&home, &open.url, bypass_csp);
        } else {
            journal.start(home, Start { url: open.url.clone(), login, bypass_csp }, &open_homes);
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
        let home = self.home_of(tab).0;
        let recorded = lock(&self.journal).recording_of(&home).map(|recording| recording.to_replay(path));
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

    /// With the frame of another origin that the tab is, if it is one.
    fn home_of(&self, tab: &TabId) -> (Home, Option<String>) {
        match self.browsers.place_of(tab) {
            Some(place) => (Home::Window(place.window), place.frame),
            None => (Home::Tab(tab.clone()), None),
        }
    }

    fn open_homes(&self) -> Vec<Home> {
        self.tabs.sessions().tabs.iter().map(|session| self.home_of(&session.tab).0).collect()
    }
}

impl Pending<'_> {
    pub fn finish(mut self, outcome: &Result<ResultJson>) {
        self.is_in_doubt = false;
        let outcome = outcome.as_ref().map(|result| serde_json::from_str(result.get()).unwrap_or(json!({})));
        let (mut args, remarks) = (mem::take(&mut self.args), self.remarks.on_target());
        let popups = outcome.iter().flat_map(|result| items(result, "opened"));
        let popups: Vec<_> = popups.filter_map(tab_in).map(|popup| self.recorder.home_of(&popup).0).collect();
        let mut journal = lock(&self.recorder.journal);
        if let (Ok(result), Some(recording)) = (&outcome, journal.recording_of(&self.home)) {
            recording.follow_edits(&mut args, result);
        }
        if let Some(entry) = Entry::of(self.request, args, outcome.as_ref().map_err(|error| *error), remarks)
        {
            journal.add(&self.home, self.frame.take(), entry);
        }
        popups.into_iter().for_each(|popup| journal.adopt(&self.home, popup));
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if self.is_in_doubt {
            let entry =
                Entry::left_out(self.request.tool, "its caller hung up, and it may or may not have run");
            lock(&self.recorder.journal).add(&self.home, None, entry);
        }
    }
}
