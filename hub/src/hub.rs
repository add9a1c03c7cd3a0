//! Checks, logs and dispatches every call, whichever route it came by.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use serde::Serialize;
use tokio::sync::RwLock;
use vtable_client::Token;
use vtable_client::api::{Caller, Stage};
use vtable_tools::catalog::browser::BrowserCall;
use vtable_tools::catalog::hub::HubCall;
use vtable_tools::catalog::page::{BridgeCall, HistoryAction};
use vtable_tools::files::withhold_paths;
use vtable_tools::steps::Sequence;
use vtable_tools::wire::{Arguments, ResultJson, Role};
use vtable_tools::{Call, Code, Request, Result, TabId, Tool, catalog};

use crate::browser::{BrowserSettings, Browsers};
use crate::calls::{AuditLog, CallLog, tab_answering};
use crate::files::{Files, Folder};
use crate::json;
use crate::origin::Origin;
use crate::progress::Progress;
use crate::recorder::Recorder;
use crate::remarks::Remarks;
use crate::site::Site;
use crate::tabs::{TabCall, Tabs, outcome_unknown};

/// How a hub is set up.
#[derive(Debug)]
pub struct Settings {
    /// Lets its holder call tools.
    pub agent_token: Token,
    /// Lets a socket answer the calls sent to it. It must differ from the agent token.
    pub page_token: Token,
    /// Pages from here may attach, besides those from loopback origins and from stored ones.
    pub allowed_origins: Vec<Origin>,
    /// A folder to serve with the bridge added to its pages.
    pub site: Option<Site>,
    /// Where tools read and write files.
    pub folder: Folder,
    /// How browsers are run.
    pub browser: BrowserSettings,
    /// Refuse every writing tool, and replace no file.
    pub read_only: bool,
    /// Stop after this long without a tab or a call.
    pub exit_when_idle: Option<Duration>,
    /// Where writing calls are written down.
    pub audit_log: Option<AuditLog>,
}

pub(crate) struct Hub {
    pub settings: Settings,
    pub tabs: Arc<Tabs>,
    pub browsers: Arc<Browsers>,
    pub files: Files,
    pub recorder: Recorder,
    pub calls: Arc<CallLog>,
    /// Each writing call holds it for reading.
    is_stopping: RwLock<bool>,
}

#[derive(Serialize)]
struct Attached {
    tab: TabId,
    role: Role,
}

/// Withdraws its call when dropped.
struct WithdrawOnDrop<'a> {
    tabs: &'a Tabs,
    progress: Option<Progress>,
}

impl Drop for WithdrawOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(progress) = &self.progress {
            progress.withdraw();
            self.tabs.wake();
        }
    }
}

impl Hub {
    pub fn new(settings: Settings) -> Arc<Self> {
        let files = Files::new(settings.folder.clone(), settings.read_only);
        let calls = Arc::<CallLog>::default();
        let tabs = Arc::new(Tabs::new(settings.page_token.clone(), settings.read_only, calls.clone()));
        let browsers = Arc::new(Browsers::new(settings.browser.clone(), tabs.clone()));
        let recorder = Recorder::new(tabs.clone(), browsers.clone());
        Arc::new(Self { settings, tabs, browsers, files, recorder, calls, is_stopping: RwLock::default() })
    }

    /// Waits for the writing calls in progress, and refuses any further one.
    pub async fn end_writes(&self) {
        *self.is_stopping.write().await = true;
        // Their callers are answered by other tasks.
        tokio::task::yield_now().await;
    }

    /// Runs a tool. Dropping the future withdraws the call, unless it has begun to change things.
    pub async fn call(
        self: &Arc<Self>,
        tool: &str,
        args: Arguments,
        caller: Caller,
        progress: Progress,
    ) -> Result<ResultJson> {
        let mut guard = WithdrawOnDrop { tabs: &self.tabs, progress: Some(progress.clone()) };
        let (hub, name) = (self.clone(), tool.to_owned());
        let work = async move { hub.run_logged(&name, args, caller, progress).await };
        // A write runs in its own task, so that its outcome is logged even if the caller disconnects.
        let outcome = match is_writing(tool) {
            true => tokio::spawn(work).await.unwrap_or_else(|_| Err(outcome_unknown("The hub failed"))),
            false => work.await,
        };
        guard.progress.take();
        outcome
    }

    async fn run_logged(
        &self,
        tool: &str,
        args: Arguments,
        caller: Caller,
        progress: Progress,
    ) -> Result<ResultJson> {
        self.tabs.note_use();
        let mut running = self.calls.begin(tool, &args, &caller, &progress);
        let request = Request::check(tool, &args);
        let is_write = request.as_ref().map_or_else(|_| is_writing(tool), Request::may_change_page);
        let permit = is_write.then(|| self.is_stopping.try_read().ok().filter(|is_stopping| !**is_stopping));
        let audit_log = self.settings.audit_log.as_ref().filter(|_| is_write);
        let remarks = Remarks::new(audit_log.is_some());
        let outcome = async {
            if matches!(permit, Some(None)) {
                return Err(Code::Busy.error("The hub is stopping. Nothing was changed."));
            }
            if let Some(log) = audit_log {
                log.check_writable().await?;
            }
            self.run(request?, args.clone(), caller, remarks.clone(), progress.clone()).await
        }
        .await;
        let finished = running.finish(&outcome, &remarks);
        if let Some(log) = audit_log {
            log.append(&finished, &remarks.take_changes(), progress.is_withdrawn()).await;
        }
        outcome
    }

    async fn run(
        &self,
        request: Request,
        args: Arguments,
        caller: Caller,
        remarks: Remarks,
        progress: Progress,
    ) -> Result<ResultJson> {
        let tool = request.tool.name;
        if self.settings.read_only && request.tool.is_writing() {
            return Err(Code::Denied.error(format!(
                "{tool} is a writing tool, and the hub is read-only, by --read-only or its config.toml. Only the \
                 user can lift that."
            )));
        }
        let is_about_hub = matches!(request.call, Call::Hub(HubCall::Sessions(_) | HubCall::Metrics(_)));
        if self.tabs.restrictions().pause.is_on && !is_about_hub {
            return Err(Code::Denied.error(
                "The user has paused agents in all tabs, and nothing was changed. Only they can resume, from the badge \
                 of any attached page.",
            ));
        }
        if let Some((run, tab)) = request.as_run() {
            return self
                .run_steps(Sequence::new(run, tab.clone(), request.max_bytes), caller, progress)
                .await;
        }
        match request.call {
            Call::Hub(HubCall::Sessions(_)) => Ok(json(&self.tabs.sessions())),
            Call::Hub(HubCall::Metrics(_)) => Ok(json(&self.calls.metrics())),
            Call::Hub(HubCall::Attach(attach)) => {
                self.tabs.make_primary(&attach.tab)?;
                Ok(json(&Attached { tab: attach.tab, role: Role::Primary }))
            }
            Call::Browser(call) => {
                let result = self.browsers.handle(&call, &self.files).await?;
                if let BrowserCall::Open(open) = &call {
                    self.recorder.note_open(open, &result).await;
                }
                Ok(result)
            }
            Call::Page(BridgeCall::History(ref history)) if history.action == HistoryAction::Export => {
                Ok(json(&self.recorder.export(&self.files, &request, history).await?))
            }
            _ => {
                let pending = self.recorder.begin(&request, &args, remarks.clone());
                let outcome = self.forward(&request, args, caller, remarks, progress).await;
                if let Some(pending) = pending {
                    pending.finish(&outcome);
                }
                outcome
            }
        }
    }

    /// Each step takes the whole way of a call. The future is boxed because that way leads here.
    fn run_steps<'a>(
        &'a self,
        mut sequence: Sequence<'a>,
        caller: Caller,
        progress: Progress,
    ) -> BoxFuture<'a, Result<ResultJson>> {
        Box::pin(async move {
            let (began, place) = (Instant::now(), self.browsers.place_of(&sequence.tab));
            while let Some((tool, args)) = sequence.next_call(began.elapsed()) {
                if progress.is_withdrawn() {
                    sequence.abandon();
                    break;
                }
                let outcome = self.run_logged(tool, args, caller.clone(), progress.clone()).await;
                // A tab's id changes when it navigates. The browser is asked, since a page could name any tab.
                let successor = place.as_ref().and_then(|place| self.browsers.tab_at(place));
                let is_reported =
                    |tab: &TabId| outcome.as_ref().ok().and_then(tab_answering).as_ref() == Some(tab);
                if let Some(tab) = successor.filter(is_reported) {
                    sequence.tab = tab;
                }
                sequence.record(outcome.as_ref().map(|result| result.get()));
            }
            sequence.finish().map(|report| json(&report))
        })
    }

    /// Whatever is wrong with a file is found before the call is sent to the page.
    async fn forward(
        &self,
        request: &Request,
        mut args: Arguments,
        caller: Caller,
        remarks: Remarks,
        progress: Progress,
    ) -> Result<ResultJson> {
        let target = self.files.target(&request.files).await?;
        let image_target = self.files.image_target(&request.files).await?;
        if request.files.names_any() {
            progress.enter(Stage::ReadingFiles);
        }
        let inputs = self.files.read(&request.files).await?;
        withhold_paths(request.tool, &mut args);
        let call =
            TabCall { inputs, remarks, progress: progress.clone(), ..TabCall::new(request, args, caller) };
        let answer = self.browsers.forward(request, call, self.files.full_paths(&request.files)?).await?;
        if target.is_some() || image_target.is_some() {
            progress.enter(Stage::SavingFile);
        }
        match (target, image_target) {
            (Some(target), _) => Ok(json(
                &self.files.save(target, &answer.result, answer.output).await?.within(request.max_bytes),
            )),
            (_, Some(target)) => {
                Ok(json(&self.files.save_image(target, &answer.result, request.max_bytes).await?))
            }
            (None, None) => Ok(answer.result),
        }
    }
}

fn is_writing(tool: &str) -> bool {
    catalog::find(tool).is_ok_and(Tool::is_writing)
}
