//! Every tool, grouped by who handles it. To add one, declare it here and follow the compiler to the `match`
//! that lacks its handler.

pub mod browser;
pub mod cell;
pub mod doc;
pub mod hub;
pub mod page;
pub mod reflect;
pub mod sheet;
pub mod ui;
pub mod vtable;
pub mod watch;

use crate::{Code, Result, Tool, clip};

/// The typed arguments of any tool.
#[derive(Debug)]
pub enum Call {
    /// The hub answers it.
    Hub(hub::HubCall),
    /// The hub answers it, with a browser.
    Browser(browser::BrowserCall),
    /// The bridge answers it, whatever the page holds.
    Page(page::BridgeCall),
    /// The `vtable` runtime answers it.
    Vtable(vtable::VtableCall),
    /// The `vtable` runtime answers it, from the canvas.
    Cell(cell::CellCall),
    /// The `ui` runtime answers it, from the page's controls.
    Ui(ui::UiCall),
    /// The bridge answers it, from what it sees the page do.
    Watch(watch::WatchCall),
    /// The `doc` runtime answers it.
    Doc(doc::DocCall),
    /// The `sheet` runtime answers it.
    Sheet(sheet::SheetCall),
    /// The `vtable` runtime answers it, for a resource.
    Reflect(reflect::ReflectCall),
}

impl Call {
    /// Whether the caller wants a native dialog accepted.
    pub fn accepts_dialogs(&self) -> bool {
        match self {
            Self::Cell(cell::CellCall::CellClick(args)) => args.accept_dialog,
            Self::Cell(cell::CellCall::CellType(args)) => args.accept_dialog,
            Self::Cell(cell::CellCall::DropFiles(args)) => args.accept_dialog,
            Self::Ui(ui::UiCall::Interact(args)) => args.accept_dialog,
            _ => false,
        }
    }

    /// The frame that the call is confined to.
    pub fn frame(&self) -> Option<&str> {
        match self {
            Self::Ui(ui::UiCall::Snapshot(args)) => args.frame.as_deref(),
            Self::Ui(ui::UiCall::Interact(args)) => args.frame.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn only_looks(&self) -> bool {
        match self {
            Self::Page(page::BridgeCall::History(history)) => history.action == page::HistoryAction::List,
            Self::Vtable(vtable::VtableCall::Edit(edit)) => edit.dry_run,
            _ => false,
        }
    }
}

/// Every tool, in the order that clients list them.
pub fn all() -> impl Iterator<Item = &'static Tool> {
    [hub::TOOLS, page::TOOLS, vtable::TOOLS, cell::TOOLS, ui::TOOLS, watch::TOOLS, browser::TOOLS]
        .into_iter()
        .chain([doc::TOOLS, sheet::TOOLS])
        .flatten()
        .copied()
}

/// The tool called `name`, listed or not.
pub fn find(name: &str) -> Result<&'static Tool> {
    all().chain(reflect::TOOLS.iter().copied()).find(|tool| tool.name == name).ok_or_else(|| {
        let names: Vec<_> = all().map(|tool| tool.name).collect();
        Code::UnknownTool.error(format!(
            "There is no tool `{}`. Use one of: {}.",
            clip(name, 60),
            names.join(", ")
        ))
    })
}
