//! The page's one bridge: what lasts for a page load, and the way from a checked request to its handler.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use vtable_tools::catalog::page::BridgeCall;
use vtable_tools::wire::{Arguments, PageInfo, Role};
use vtable_tools::{Call, Code, Request, Result, TabId};

use crate::history::History;
use crate::js::{self, Js};
use crate::profile::{Profile, Profiles};
use crate::reply::{Json, Reply};
use crate::turn::Turn;
use crate::{portable, transfer, ui, vtable, watch};

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Connecting,
    Connected(Role),
    /// With the cause and the next step.
    Disconnected(String),
}

/// The callbacks of one `attachBridge`.
#[derive(Clone)]
pub struct Watcher {
    pub id: u32,
    pub on_status: Js,
    pub on_call: Js,
}

pub struct Bridge {
    pub tab: TabId,
    pub history: History,
    pub tables: Rc<vtable::Tables>,
    pub trails: vtable::Trails,
    pub refs: ui::Refs,
    pub profiles: Rc<Profiles>,
    pub cells: vtable::act::Memory,
    pub watch: watch::Watch,
    pub watchers: RefCell<Vec<Watcher>>,
    pub read_only: Cell<bool>,
    status: RefCell<Status>,
}

impl Bridge {
    /// Detaching does not end it, so that attaching again gives the same tab.
    pub fn of_page() -> Result<Rc<Self>> {
        thread_local!(static BRIDGE: Result<Rc<Bridge>> = Bridge::new().map(Rc::new));
        BRIDGE.with(Clone::clone)
    }

    fn new() -> Result<Self> {
        Ok(Self {
            tab: random_tab_id()?,
            history: History::default(),
            tables: Rc::default(),
            trails: vtable::Trails::default(),
            refs: ui::Refs::default(),
            profiles: Rc::default(),
            cells: vtable::act::Memory::default(),
            watch: watch::Watch::default(),
            watchers: RefCell::default(),
            read_only: Cell::new(false),
            status: RefCell::new(Status::Disconnected("no hub was named".into())),
        })
    }

    pub fn profile(&self) -> Rc<Profile> {
        self.profiles.current()
    }

    pub fn page_info(&self) -> PageInfo {
        let text = |path| vtable_tools::clip(&Js::global().get(path).text(), 500).into_owned();
        let runtimes =
            self.tables.seem_present().then(|| "vtable".into()).into_iter().chain(["ui".into()]).collect();
        PageInfo { title: text("document.title"), url: text("location.href"), runtimes }
    }

    /// Returns whether it differs from the last one.
    pub fn set_status(&self, status: Status) -> bool {
        let is_new = self.status.replace(status.clone()) != status;
        if is_new {
            self.watching().iter().for_each(|watcher| self.tell_status(watcher));
        }
        is_new
    }

    pub fn tell_status(&self, watcher: &Watcher) {
        let (name, reason) = match self.status.borrow().clone() {
            Status::Connecting => ("connecting", None),
            Status::Connected(Role::Primary) => ("primary", None),
            Status::Connected(Role::Observer) => ("observer", None),
            Status::Disconnected(reason) => ("disconnected", Some(reason)),
        };
        notify(&watcher.on_status, (name, reason));
    }

    pub async fn execute(&self, tool: &str, args: &Arguments, turn: &Turn) -> Result<Json> {
        let request = Request::check(tool, args)?;
        if let Some(other) = request.tab.as_ref().filter(|tab| **tab != self.tab) {
            return Err(Code::TabGone.error(format!("This page is tab {}, not {other}.", self.tab)));
        }
        if request.tool.is_writing() && self.read_only.get() {
            return Err(Code::Denied.error("This page attached the bridge with mode \"read\"."));
        }
        if request.files.names_any() && turn.transfer.is_none() {
            return Err(transfer::needs_hub());
        }
        for watcher in self.watching().iter().filter(|watcher| watcher.on_call.is_function()) {
            let args = Js::global()
                .get("JSON")
                .call("parse", (serde_json::Value::from(args.clone()).to_string(),))?;
            notify(&watcher.on_call, (Js::object([("tool", tool.into()), ("args", args.into())]),));
        }
        turn.remark(|| portable::remark_on(&request.call, self));
        let reply = Reply { tab: self.tab.clone(), max_bytes: request.max_bytes };
        match request.call {
            Call::Vtable(call) => vtable::handle(call, self, turn, &reply).await,
            Call::Page(BridgeCall::History(args)) => {
                turn.may_commit().and_then(|()| self.history.handle(&args, &reply))
            }
            Call::Cell(call) => vtable::act::handle(call, self, turn, &reply).await,
            Call::Watch(call) => watch::handle(call, self, turn, &reply).await,
            Call::Ui(call) => ui::handle(call, self, turn, &reply).await,
            Call::Hub(_) | Call::Browser(_) => {
                Err(Code::Unsupported.error(format!("{tool} is answered by the hub, not by a page.")))
            }
        }
    }

    /// A copy, because a callback may attach or detach.
    fn watching(&self) -> Vec<Watcher> {
        self.watchers.borrow().clone()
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
