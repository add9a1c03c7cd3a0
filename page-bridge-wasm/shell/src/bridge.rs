//! The page's one bridge: what lasts for a page load, and the way from a checked request to its handler.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_doc::Editors;
use bridge_engine::history::History;
use bridge_engine::reply::{Json, Reply};
use bridge_grid_tools::{GridTools, Registry};
use bridge_page::call::{CallContext, Cancellation};
use bridge_page::consent::{self, Asked, Consent};
use bridge_page::dom::scopes::Scope;
use bridge_page::js::{self, Js};
use bridge_page::recovery::persistent;
use bridge_page::user_focus::{BorrowedFocus, Disturbance};
use bridge_page::watch::Watch;
use bridge_page_adapters::PageAdapters;
use bridge_sheet::Workbooks;
use bridge_ui::Ui;
use futures_util::lock::Mutex;
use vtable_tools::catalog::cell::Screenshot;
use vtable_tools::catalog::page::BridgeCall;
use vtable_tools::wire::{Arguments, Mode, PageInfo, Role};
use vtable_tools::{Call, Code, Effect, Request, Result, TabId};
use wasm_bindgen_futures::spawn_local;

use crate::access;
use crate::attachment::{Attachment, Attachments};
use crate::badge::{self, Badge};
use crate::link::{self, Cause, LinkMemory};
use crate::replay;
use crate::session_storage::SessionStorage;
use crate::view_notice::{self, ViewNotices};
use crate::webmcp;
use crate::{call_listeners, proposal, steps, wiring};

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Connecting,
    Connected(Role),
    Disconnected(Cause),
}

pub struct Bridge {
    pub tab: TabId,
    pub history: Rc<History>,
    pub watch: Rc<Watch>,
    pub grids: Rc<GridTools>,
    pub ui: Ui,
    editors: Editors,
    workbooks: Rc<Workbooks>,
    pub attachments: Rc<Attachments>,
    pub consent: Rc<Consent>,
    pub badge: Badge,
    pub link_memory: LinkMemory,
    pub webmcp: webmcp::Registrations,
    pub view_notices: ViewNotices,
    /// There is one pointer and one focus, and calls made inside the page do not pass through the hub's queue.
    input_lock: Mutex<()>,
    /// From an `attachBridge` until the last handle has detached.
    is_active: Cell<bool>,
    status: RefCell<Status>,
}

impl Bridge {
    /// Detaching does not end it, so that attaching again gives the same tab.
    pub fn of_page() -> Result<Rc<Self>> {
        thread_local!(static BRIDGE: Result<Rc<Bridge>> = Bridge::new().map(Rc::new));
        BRIDGE.with(Clone::clone)
    }

    fn new() -> Result<Self> {
        let has_trapped = persistent::get("tab").is_truthy();
        let tab = persistent::get("tab")
            .string()
            .and_then(|tab| tab.try_into().ok())
            .map_or_else(random_tab_id, Ok)?;
        persistent::set("tab", tab.to_string());
        bridge_page::clock::on_keep_alive(link::send_heartbeat);
        let next_number = || persistent::Counter::default().next("edits");
        let history = History::new(bridge_page::mask::of_page(), SessionStorage, next_number, |task| {
            spawn_local(async {
                task.await;
                Self::of_page().iter().for_each(|bridge| badge::refresh(bridge));
            });
        });
        let attachments = Rc::<Attachments>::default();
        let workbooks = Rc::new(Workbooks::new(attachments.clone()));
        let registry = Rc::new(Registry::new(
            wiring::grid_libraries(),
            Box::new({
                let workbooks = workbooks.clone();
                move |grids, transfer| wiring::catalog(grids, transfer, &workbooks)
            }),
        ));
        let watch = Rc::new(Watch::new(registry.clone(), link::is_hosted));
        let grids = Rc::new(GridTools::new(registry, watch.clone()));
        if !has_trapped {
            history.restore(&grids.finder());
        }
        let editors = Editors::new({
            let attachments = attachments.clone();
            move || attachments.runtime("doc")
        });
        Ok(Self {
            tab,
            history,
            ui: Ui::new(watch.clone(), wiring::TablesForUi(grids.clone())),
            watch,
            grids,
            editors,
            workbooks,
            attachments,
            consent: Rc::new(Consent::new(badge::BadgePrompt)),
            badge: Badge::default(),
            link_memory: LinkMemory::restore(),
            webmcp: webmcp::Registrations::default(),
            view_notices: ViewNotices::default(),
            input_lock: Mutex::default(),
            is_active: Cell::new(false),
            status: RefCell::new(Status::Disconnected(Cause::NoHubNamed)),
        })
    }

    pub fn new_call(&self, client: String, cancellation: Rc<Cancellation>) -> CallContext {
        CallContext::new(client, cancellation, self.consent.clone(), self.history.clone())
    }

    pub fn page_info(&self) -> PageInfo {
        let (document, brief) =
            (Js::global().get("document"), |text: String| vtable_tools::clip(&text, 500).into_owned());
        PageInfo {
            title: brief(bridge_page::title::of(&document)),
            url: brief(Js::global().get("location.href").text()),
            runtimes: self.runtimes().into_iter().map(Into::into).collect(),
            mode: self.attachments.mode(),
            is_paused: self.consent.is_tab_paused(),
            is_hidden: document.get("hidden").is_truthy(),
        }
    }

    /// A quick check, since each heartbeat asks.
    pub fn runtimes(&self) -> Vec<&'static str> {
        let (scopes, is_given): (Vec<_>, _) =
            (Scope::all().collect(), |name| self.attachments.runtime(name).is_some());
        let all = [
            ("vtable", self.grids.registry.seem_present(&scopes)),
            ("ui", true),
            ("doc", is_given("doc") || scopes.iter().any(Editors::seem_in)),
            ("sheet", is_given("sheet")),
        ];
        all.into_iter().filter(|(_, is_there)| *is_there).map(|(name, _)| name).collect()
    }

    pub fn attach(&self, attachment: &Rc<Attachment>) {
        if self.status() == Status::Disconnected(Cause::Detached) {
            self.set_status(Status::Disconnected(Cause::NoHubNamed));
        }
        self.attachments.add(attachment.clone());
        self.set_active(true);
        self.history.save();
        self.show_attachments();
        self.tell_status(attachment);
    }

    /// Takes over from an instance that has trapped.
    pub fn resume(&self, attachments: Vec<Attachment>, is_active: bool, is_paused: bool) {
        self.attachments.set(attachments.into_iter().map(Rc::new).collect());
        self.set_active(is_active);
        if is_paused {
            self.consent.set_paused(true);
        }
    }

    pub fn detach(&self, attachment: u32) {
        if self.attachments.is_last_held(attachment) && !link::is_hosted() {
            self.set_active(false);
            self.consent.deny_all();
            link::disconnect(self, Cause::Detached);
            self.watch.stop();
        }
        self.attachments.remove(attachment);
        PageAdapters::detach(attachment);
        if link::is_by_extension() && !self.attachments.include_extension() {
            link::disconnect(self, Cause::Revoked);
        }
        self.show_attachments();
    }

    pub fn show_attachments(&self) {
        webmcp::refresh(self);
        self.consent.restore_pause(access::can_keep_pause(self));
        access::announce(self);
    }

    pub fn is_active(&self) -> bool {
        self.is_active.get()
    }

    fn set_active(&self, is_active: bool) {
        self.is_active.set(is_active);
        persistent::set("isActive", is_active);
    }

    pub fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    /// Returns whether it differs from the last one.
    pub fn set_status(&self, status: Status) -> bool {
        let is_new = self.status.replace(status.clone()) != status;
        if is_new {
            self.attachments.all().iter().for_each(|attachment| self.tell_status(attachment));
            access::announce(self);
        }
        is_new
    }

    fn tell_status(&self, attachment: &Attachment) {
        let (name, reason) = match self.status() {
            Status::Connecting => ("connecting", None),
            Status::Connected(Role::Primary) => ("primary", None),
            Status::Connected(Role::Observer) => ("observer", None),
            Status::Disconnected(cause) => ("disconnected", Some(cause.to_string())),
        };
        notify(&attachment.on_status, (name, reason));
    }

    pub async fn execute(&self, tool: &str, args: &Arguments, call: &CallContext) -> Result<Json> {
        let request = Request::check(tool, args)?;
        if let Some(other) = request.tab.as_ref().filter(|tab| **tab != self.tab) {
            return Err(Code::TabGone.error(format!("This page is tab {}, not {other}.", self.tab)));
        }
        bridge_page::mask::adopt_others();
        if self.consent.is_paused() {
            return Err(consent::paused());
        }
        // Each step comes back here, and meets the checks below.
        if let Some(run) = request.as_run() {
            return steps::run(self, run, request.max_bytes, call).await;
        }
        match self.attachments.mode() {
            _ if bridge_page_tools::only_reads(&request.call, &self.attachments.tools()) => {}
            Mode::Read if request.tool.is_writing() => return Err(consent::read_only()),
            Mode::Ask if request.may_change_page() => {
                call.require_consent(Asked::new(request.tool.name, args))
            }
            _ => {}
        }
        if request.files.names_any() && call.transfer.is_none() {
            return Err(bridge_engine::files::needs_hub());
        }
        let listeners = call_listeners::announce(&self.attachments, tool, args)?;
        let _views = view_notice::CallGuard::new(self, request.tool.effect == Effect::Acts);
        call.remark(|| replay::remark_on(&request.call, self));
        let (may_edit, max_bytes) = (request.may_change_page(), request.max_bytes);
        let dialogs = request
            .accepts_dialogs()
            .and_then(|accepts| self.watch.answer_dialogs(accepts, self.consent.clone()));
        let _activity = self.badge.activity.begin(self, may_edit);
        let mut outcome = self.run(request, call).await;
        if let Some(dialogs) = dialogs {
            outcome = dialogs.report(outcome, max_bytes);
        }
        match &outcome {
            Err(error) if call.was_approved() => badge::report_failed_approval(self, error),
            _ if may_edit => badge::refresh(self),
            _ => {}
        }
        outcome
            .map_err(|error| match error.code {
                Code::NoRuntime => error.code.error(format!(
                    "{} The page's runtimes: {}.",
                    error.message,
                    self.runtimes().join(", ")
                )),
                _ => error,
            })
            .inspect(|result| listeners.tell_result(result))
            .inspect_err(|error| listeners.tell_error(error))
    }

    fn disturbance_by(&self, request: &Request) -> Option<Disturbance> {
        match request.call {
            _ if !request.may_change_page() => None,
            _ if bridge_page_tools::only_reads(&request.call, &self.attachments.tools()) => None,
            _ if request.tool.effect == Effect::Acts => Some(Disturbance::Likely),
            Call::Page(BridgeCall::CallTool(_)) => Some(Disturbance::Likely),
            _ => Some(Disturbance::Possible),
        }
    }

    async fn run(&self, request: Request, call: &CallContext) -> Result<Json> {
        proposal::obtain_consent(&request.call, self, call).await?;
        let _input_lock = match request.tool.effect {
            Effect::Acts => Some(call.wait(async { Ok(self.input_lock.lock().await) }).await?),
            _ => None,
        };
        let _focus = match self.disturbance_by(&request) {
            Some(disturbance) => Some(BorrowedFocus::for_call(&self.watch, call, disturbance).await?),
            None => None,
        };
        if matches!(request.call, Call::Cell(_) | Call::Ui(_)) {
            self.watch.grids.clear_page()?;
        }
        let tool = request.tool.name;
        let reply = Reply::new(self.tab.clone(), request.max_bytes);
        match request.call {
            Call::Vtable(args) => self.grids.handle(args, call, &reply).await,
            Call::Page(BridgeCall::History(args)) => {
                call.may_commit()?;
                self.history.handle(&args, call, &|edit, change| call.audit(edit, change), &reply).await
            }
            Call::Page(BridgeCall::ListTools(args)) => {
                bridge_page_tools::list(&args, &self.attachments.tools(), &reply)
            }
            Call::Page(BridgeCall::CallTool(args)) => {
                bridge_page_tools::call(&args, &self.attachments.tools(), call, &reply).await
            }
            Call::Cell(args) => {
                let find = |args: &Screenshot| self.ui.find(args.css.as_deref(), args.r#ref.as_deref());
                self.grids.handle_cell(args, find, call, &reply).await
            }
            Call::Watch(args) => self.ui.handle_watch(args, call, &reply).await,
            Call::Ui(args) => self.ui.handle(args, call, &reply).await,
            Call::Doc(args) => bridge_doc::handle(args, &self.editors, call, &reply).await,
            Call::Sheet(args) => bridge_sheet::handle(args, &self.workbooks, call, &reply).await,
            Call::Reflect(args) => self.grids.handle_reflect(args, &reply),
            Call::Hub(_) | Call::Browser(_) | Call::Page(BridgeCall::Run(_)) => {
                Err(Code::Unsupported.error(format!("{tool} is answered by the hub, not by a page.")))
            }
        }
    }
}

/// A faulty callback is the page's business, and must not fail the call.
pub fn notify(callback: &Js, args: impl js::Arguments) {
    if callback.is_function()
        && let Err(error) = callback.apply(&Js::UNDEFINED, args)
    {
        js::warn(&format!("a callback given to attachBridge failed. {}", error.message));
    }
}

/// Letters only, so that no client takes it for a number. `Math.random` is often seeded by test pages, and
/// `crypto.randomUUID` is missing on plain http.
fn random_tab_id() -> Result<TabId> {
    let bytes =
        Js::global().get("crypto").call("getRandomValues", (js_sys::Uint8Array::new_with_length(7),))?;
    let letter = |byte: Js| Some(char::from(b'a' + (byte.index()? % 26) as u8));
    bytes.items().filter_map(letter).collect::<String>().try_into().map_err(|why| Code::PageError.error(why))
}
