//! What agents may do in this tab: its mode and the user's pauses, kept the same for the badge, the app and the hub.

use bridge_page::js::Js;
use vtable_tools::wire::Mode;

use crate::bridge::{Bridge, notify};
use crate::{badge, link};

#[derive(Clone, Copy, PartialEq)]
pub struct Access {
    pub mode: Mode,
    pub is_paused: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Tab,
    AllTabs,
}

impl Access {
    pub fn of(bridge: &Bridge) -> Self {
        let is_read_only = link::restrictions().is_some_and(|hub| hub.is_read_only);
        let mode = if is_read_only { Mode::Read } else { bridge.attachments.mode() };
        Self { mode, is_paused: bridge.consent.is_paused() }
    }
}

/// Without a badge nobody could end a pause, so such a page keeps none, and only follows its hub's.
pub fn can_keep_pause(bridge: &Bridge) -> bool {
    bridge.attachments.show_badge() && badge::can_be_shown()
}

pub fn are_all_paused(bridge: &Bridge) -> bool {
    bridge.link_memory.get().pause.is_on && (can_keep_pause(bridge) || link::restrictions().is_some())
}

pub fn pause(bridge: &Bridge, scope: Scope) {
    match scope {
        Scope::Tab => bridge.consent.set_paused(true),
        Scope::AllTabs => link::pause_all(bridge, true),
    }
    announce(bridge);
}

/// Another tab that was paused by itself stays so.
pub fn resume(bridge: &Bridge) {
    bridge.consent.set_paused(false);
    if are_all_paused(bridge) {
        link::pause_all(bridge, false);
    }
    announce(bridge);
}

/// Called after anything that may have changed it.
pub fn announce(bridge: &Bridge) {
    bridge.consent.set_all_paused(are_all_paused(bridge));
    link::report_page(bridge);
    badge::refresh(bridge);
    for attachment in bridge.attachments.all() {
        // Read anew, since a callback may attach or detach.
        let access = Access::of(bridge);
        if attachment.last_access.replace(Some(access)) != Some(access) {
            let told = Js::object([("mode", access.mode.name().into()), ("paused", access.is_paused.into())]);
            notify(&attachment.on_access, (told,));
        }
    }
}
