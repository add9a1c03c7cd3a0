//! What each `attachBridge` of a page asked for, and what they come to together.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_page::bad_option;
use bridge_page::js::Js;
use bridge_page::recovery::{Cleanup, persistent};
use bridge_page_tools::PageTool;
use vtable_tools::Result;
use vtable_tools::wire::Mode;

use crate::access::Access;

/// The runtimes that a page can hand over, each with a method that its object must have, and what that object is.
const RUNTIMES: [(&str, &str, &str); 2] =
    [("doc", "chain", "a tiptap Editor"), ("sheet", "getActiveWorkbook", "Univer's facade, univerAPI")];

/// The option by which the browser extension hands over its stand-in for `WebSocket`.
pub const EXTENSION_SOCKET: &str = "extensionSocket";

pub struct Attachment {
    pub id: u32,
    /// False for a script tag's, whose handle nobody has. It lasts as long as the page, but does not keep the link.
    pub is_held: bool,
    pub is_of_extension: bool,
    pub mode: Mode,
    pub shows_badge: bool,
    pub runtimes: Vec<(&'static str, Js)>,
    pub tools: Vec<Rc<PageTool>>,
    pub offers_webmcp: bool,
    pub allows_network_formulas: bool,
    pub on_view: Js,
    pub on_status: Js,
    pub on_call: Js,
    pub on_access: Js,
    /// What `on_access` was last told.
    pub last_access: Cell<Option<Access>>,
    _last_status: Cleanup,
}

impl Attachment {
    pub fn from_options(id: u32, options: &Js, is_held: bool) -> Result<Self> {
        let mode = match options.get("mode").present().map(|mode| mode.text()).as_deref() {
            None | Some("write") => Mode::Write,
            Some("ask") => Mode::Ask,
            Some("read") => Mode::Read,
            Some(other) => {
                return Err(bad_option(&format!(
                    "takes mode \"read\", \"ask\" or \"write\", not \"{other}\""
                )));
            }
        };
        Ok(Self {
            id,
            is_held,
            is_of_extension: options.get(EXTENSION_SOCKET).is_truthy(),
            mode,
            shows_badge: flag(options, "badge")?.unwrap_or(true),
            runtimes: runtimes(&options.get("runtimes"))?,
            tools: PageTool::from_option(&options.get("tools"))?,
            offers_webmcp: flag(options, "webmcp")?.unwrap_or(false),
            allows_network_formulas: flag(options, "networkFormulas")?.unwrap_or(false),
            on_view: options.get("onView"),
            on_status: options.get("onStatus"),
            on_call: options.get("onCall"),
            on_access: options.get("onAccess"),
            last_access: Cell::default(),
            _last_status: Cleanup::calling(&options.get("onStatus"), ("disconnected", "the bridge failed")),
        })
    }

    /// The options as they were read, since the page may change its object later.
    fn to_persistent(&self) -> Js {
        let runtimes = Js::object([]);
        self.runtimes.iter().for_each(|(name, runtime)| drop(runtimes.set(name, runtime)));
        Js::object([
            ("id", self.id.into()),
            ("isHeld", self.is_held.into()),
            (EXTENSION_SOCKET, self.is_of_extension.into()),
            ("mode", self.mode.name().into()),
            ("badge", self.shows_badge.into()),
            ("runtimes", runtimes.into()),
            ("tools", self.tools.iter().map(|tool| &tool.object).collect::<Js>().into()),
            ("webmcp", self.offers_webmcp.into()),
            ("networkFormulas", self.allows_network_formulas.into()),
            ("onStatus", (&self.on_status).into()),
            ("onAccess", (&self.on_access).into()),
            ("onCall", (&self.on_call).into()),
            ("onView", (&self.on_view).into()),
        ])
    }

    pub fn from_persistent(stored: &Js) -> Result<Self> {
        Self::from_options(
            stored.get("id").index().unwrap_or(0) as u32,
            stored,
            stored.get("isHeld").is_truthy(),
        )
    }
}

/// An option that is true, false or left out. The text "false" must not pass for true.
pub fn flag(options: &Js, name: &'static str) -> Result<Option<bool>> {
    let read = |value: Js| {
        value.raw().as_bool().ok_or_else(|| bad_option(&format!("takes true or false as `{name}`")))
    };
    options.get(name).present().map(read).transpose()
}

fn runtimes(option: &Js) -> Result<Vec<(&'static str, Js)>> {
    let is_known = |key: &String| RUNTIMES.iter().any(|(name, ..)| name == key);
    if !option.is_nullish() && (!option.is_object() || !option.keys().iter().all(is_known)) {
        return Err(bad_option("takes `runtimes` as { doc: tiptapEditor, sheet: univerAPI }"));
    }
    let given = RUNTIMES.iter().filter_map(|(name, method, what)| {
        let runtime = option.get(name).present()?;
        Some(match runtime.get(method).is_function() {
            true => Ok((*name, runtime)),
            false => Err(bad_option(&format!("takes {what} as `runtimes.{name}`"))),
        })
    });
    given.collect()
}

#[derive(Default)]
pub struct Attachments(RefCell<Vec<Rc<Attachment>>>);

impl Attachments {
    /// It takes the place of one with its id, which a trap has interrupted.
    pub fn add(&self, attachment: Rc<Attachment>) {
        let others = self.all().into_iter().filter(|other| other.id != attachment.id);
        self.set(others.chain([attachment.clone()]).collect());
    }

    pub fn remove(&self, id: u32) {
        self.set(self.all().into_iter().filter(|attachment| attachment.id != id).collect());
    }

    pub fn set(&self, all: Vec<Rc<Attachment>>) {
        persistent::set(
            "attachments",
            all.iter().map(|attachment| attachment.to_persistent()).collect::<Js>(),
        );
        self.0.replace(all);
    }

    /// A copy, oldest first, because a callback may attach or detach.
    pub fn all(&self) -> Vec<Rc<Attachment>> {
        self.0.borrow().clone()
    }

    pub fn has(&self, id: u32) -> bool {
        self.0.borrow().iter().any(|attachment| attachment.id == id)
    }

    pub fn is_last_held(&self, id: u32) -> bool {
        self.0
            .borrow()
            .iter()
            .filter(|attachment| attachment.is_held)
            .map(|attachment| attachment.id)
            .eq([id])
    }

    pub fn include_extension(&self) -> bool {
        self.0.borrow().iter().any(|attachment| attachment.is_of_extension)
    }

    /// The strictest, so that a console line can't lift what the app has set.
    pub fn mode(&self) -> Mode {
        self.0.borrow().iter().map(|attachment| attachment.mode).max().unwrap_or_default()
    }

    pub fn show_badge(&self) -> bool {
        let all = self.0.borrow();
        !all.is_empty() && all.iter().all(|attachment| attachment.shows_badge)
    }

    /// The object that was last handed over for a runtime.
    pub fn runtime(&self, name: &str) -> Option<Js> {
        let all = self.0.borrow();
        let mut given = all.iter().rev().flat_map(|attachment| &attachment.runtimes);
        given.find(|(own, _)| *own == name).map(|(_, runtime)| runtime.clone())
    }

    /// Of two with one name the later attachment's counts, since a component may mount again before it has unmounted.
    pub fn tools(&self) -> Vec<Rc<PageTool>> {
        let mut tools: Vec<Rc<PageTool>> = Vec::new();
        for tool in self.0.borrow().iter().flat_map(|attachment| &attachment.tools) {
            tools.retain(|earlier| earlier.name != tool.name);
            tools.push(tool.clone());
        }
        tools
    }
}

impl bridge_sheet::Options for Attachments {
    fn univer(&self) -> Option<Js> {
        self.runtime("sheet")
    }

    fn allows_network_formulas(&self) -> bool {
        self.0.borrow().iter().any(|attachment| attachment.allows_network_formulas)
    }
}
