//! The page's one bridge: what lasts for a page load, and the way from a checked request to its handler.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_util::lock::Mutex;
use vtable_tools::catalog::page::BridgeCall;
use vtable_tools::catalog::reflect::ReflectCall;
use vtable_tools::wire::{Arguments, PageInfo, Role};
use vtable_tools::{Call, Code, Effect, Request, Result, TabId};

use crate::attachment::{Attachment, Attachments, Mode};
use crate::badge::{self, Badge};
use crate::consent::{self, Asked, Consent};
use crate::dom::scopes::Scope;
use crate::history::History;
use crate::js::{self, Js};
use crate::link::{self, Cause};
use crate::profile::{Profile, Profiles};
use crate::recovery::kept;
use crate::reply::{Json, Reply};
use crate::turn::Turn;
use crate::{doc, page_tools, portable, sheet, ui, vtable, watch, webmcp};

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Connecting,
    Connected(Role),
    Disconnected(Cause),
}

pub struct Bridge {
    pub tab: TabId,
    pub history: History,
    pub tables: Rc<vtable::Tables>,
    pub trails: vtable::Trails,
    pub editors: doc::Editors,
    pub sheets: sheet::Memory,
    pub refs: ui::Refs,
    pub profiles: Rc<Profiles>,
    pub cells: vtable::act::Memory,
    pub watch: watch::Watch,
    pub attachments: Attachments,
    pub consent: Consent,
    pub badge: Badge,
    pub webmcp: webmcp::Registrations,
    /// There is one pointer and one focus, and calls made inside the page do not pass through the hub's queue.
    hands: Mutex<()>,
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
        let tab =
            kept::get("tab").string().and_then(|tab| tab.try_into().ok()).map_or_else(random_tab_id, Ok)?;
        kept::set("tab", tab.to_string());
        Ok(Self {
            tab,
            history: History::new(crate::mask::of_page(), || kept::Counter::default().next("edits")),
            tables: Rc::default(),
            trails: vtable::Trails::default(),
            editors: doc::Editors::default(),
            sheets: sheet::Memory::default(),
            refs: ui::Refs::default(),
            profiles: Rc::default(),
            cells: vtable::act::Memory::default(),
            watch: watch::Watch::default(),
            attachments: Attachments::default(),
            consent: Consent::default(),
            badge: Badge::default(),
            webmcp: webmcp::Registrations::default(),
            hands: Mutex::default(),
            is_active: Cell::new(false),
            status: RefCell::new(Status::Disconnected(Cause::NoHubNamed)),
        })
    }

    pub fn profile(&self) -> Rc<Profile> {
        self.profiles.current()
    }

    pub fn page_info(&self) -> PageInfo {
        let text = |path| vtable_tools::clip(&Js::global().get(path).text(), 500).into_owned();
        let runtimes = self.runtimes().into_iter().map(Into::into).collect();
        PageInfo { title: text("document.title"), url: text("location.href"), runtimes }
    }

    /// At a glance, since each heartbeat asks.
    pub fn runtimes(&self) -> Vec<&'static str> {
        let (scopes, is_given): (Vec<_>, _) =
            (Scope::all().collect(), |name| self.attachments.runtime(name).is_some());
        let all = [
            ("vtable", self.tables.seem_present(&scopes)),
            ("ui", true),
            ("doc", is_given("doc") || scopes.iter().any(doc::Editors::seem_in)),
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
            self.consent.questions().iter().for_each(|question| self.consent.answer(question.id, false));
            link::disconnect(self);
            self.watch.stop();
        }
        self.attachments.remove(attachment);
        self.show_attachments();
    }

    pub fn show_attachments(&self) {
        webmcp::refresh(self);
        self.consent.recall_pause(self.attachments.show_badge() && badge::can_be_shown());
        badge::refresh(self);
    }

    pub fn is_active(&self) -> bool {
        self.is_active.get()
    }

    fn set_active(&self, is_active: bool) {
        self.is_active.set(is_active);
        kept::set("isActive", is_active);
    }

    pub fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    /// Returns whether it differs from the last one.
    pub fn set_status(&self, status: Status) -> bool {
        let is_new = self.status.replace(status.clone()) != status;
        if is_new {
            badge::refresh(self);
            self.attachments.all().iter().for_each(|attachment| self.tell_status(attachment));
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

    pub async fn execute(&self, tool: &str, args: &Arguments, turn: &Turn) -> Result<Json> {
        let request = Request::check(tool, args)?;
        if let Some(other) = request.tab.as_ref().filter(|tab| **tab != self.tab) {
            return Err(Code::TabGone.error(format!("This page is tab {}, not {other}.", self.tab)));
        }
        crate::mask::adopt_others();
        if self.consent.is_paused() {
            return Err(consent::paused());
        }
        match self.attachments.mode() {
            _ if page_tools::only_reads(&request.call, self) => {}
            Mode::Read if request.tool.is_writing() => return Err(consent::read_only()),
            Mode::Ask if request.may_change_page() => turn.owe_consent(Asked::new(request.tool.name, args)),
            _ => {}
        }
        if request.files.names_any() && turn.transfer.is_none() {
            return Err(bridge_engine::files::needs_hub());
        }
        for attachment in self.attachments.all().iter().filter(|attachment| attachment.on_call.is_function())
        {
            let args = Js::global()
                .get("JSON")
                .call("parse", (serde_json::Value::from(args.clone()).to_string(),))?;
            notify(&attachment.on_call, (Js::object([("tool", tool.into()), ("args", args.into())]),));
        }
        turn.remark(|| portable::remark_on(&request.call, self));
        let (may_edit, max_bytes) = (request.may_change_page(), request.max_bytes);
        let dialogs = request.accepts_dialogs().and_then(|accepts| self.watch.answer_dialogs(accepts));
        let mut outcome = self.run(request, turn).await;
        if let Some(dialogs) = dialogs {
            outcome = dialogs.report(outcome, max_bytes);
        }
        if may_edit {
            badge::refresh(self);
        }
        outcome.map_err(|error| match error.code {
            Code::NoRuntime => error.code.error(format!(
                "{} The page's runtimes: {}.",
                error.message,
                self.runtimes().join(", ")
            )),
            _ => error,
        })
    }

    async fn run(&self, request: Request, turn: &Turn) -> Result<Json> {
        consent::obtain_for(&request.call, self, turn).await?;
        let _hands = match request.tool.effect {
            Effect::Acts => Some(turn.wait(async { Ok(self.hands.lock().await) }).await?),
            _ => None,
        };
        if matches!(request.call, Call::Cell(_) | Call::Ui(_)) {
            vtable::shield::clear_page()?;
        }
        let tool = request.tool.name;
        let reply = Reply { tab: self.tab.clone(), max_bytes: request.max_bytes };
        match request.call {
            Call::Vtable(call) => vtable::handle(call, self, turn, &reply).await,
            Call::Page(BridgeCall::History(args)) => turn
                .may_commit()
                .and_then(|()| self.history.handle(&args, &|edit, change| turn.audit(edit, change), &reply)),
            Call::Page(BridgeCall::ListTools(args)) => page_tools::list(&args, self, &reply),
            Call::Page(BridgeCall::CallTool(args)) => page_tools::call(&args, self, turn, &reply).await,
            Call::Cell(call) => vtable::act::handle(call, self, turn, &reply).await,
            Call::Watch(call) => watch::handle(call, self, turn, &reply).await,
            Call::Ui(call) => ui::handle(call, self, turn, &reply).await,
            Call::Doc(call) => doc::handle(call, self, turn, &reply).await,
            Call::Sheet(call) => sheet::handle(call, self, turn, &reply).await,
            Call::Reflect(ReflectCall::Methods(args)) => vtable::methods::handle(&args, &self.tables, &reply),
            Call::Hub(_) | Call::Browser(_) => {
                Err(Code::Unsupported.error(format!("{tool} is answered by the hub, not by a page.")))
            }
        }
    }
}

/// A faulty callback is the page's business, and must not fail the call.
fn notify(callback: &Js, args: impl js::Arguments) {
    if callback.is_function()
        && let Err(error) = callback.apply(&Js::UNDEFINED, args)
    {
        js::warn(&format!("a callback given to attachBridge failed. {}", error.message));
    }
}

/// Letters only, so that no client takes it for a number. `Math.random` is often seeded by test pages, and `crypto.randomUUID` is missing on plain http.
fn random_tab_id() -> Result<TabId> {
    let bytes =
        Js::global().get("crypto").call("getRandomValues", (js_sys::Uint8Array::new_with_length(7),))?;
    let letter = |byte: Js| Some(char::from(b'a' + (byte.index()? % 26) as u8));
    bytes.items().filter_map(letter).collect::<String>().try_into().map_err(|why| Code::PageError.error(why))
}
