//! Which parts the badge has as things stand, and the button that is always there.

use std::rc::Rc;

use bridge_page::consent::Question;
use vtable_tools::Result;
use vtable_tools::wire::{Mode, Role};
use web_sys::Element;

use super::activity::Work;
use super::language::Language;
use super::node::{Node, button, node, text};
use super::notice::{self, Notice};
use super::{Command, panel, question};
use crate::access::{self, Access};
use crate::bridge::{Bridge, Status};
use crate::link::Cause;

pub struct State<'a> {
    pub bridge: &'a Bridge,
    pub questions: Vec<Rc<Question>>,
    pub has_pill: bool,
    pub notice: Option<Rc<Notice>>,
    pub language: Language,
}

pub struct Drawing {
    pub language: &'static str,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub element: Element,
    /// One for each of its buttons, in order.
    pub commands: Vec<Command>,
}

pub fn draw(state: &State<'_>) -> Result<Drawing> {
    let is_open = state.bridge.badge.is_open.get() && state.has_pill;
    let mut nodes = Vec::from_iter(state.notice.as_ref().map(|notice| notice::draw(state, notice)));
    nodes.extend(is_open.then(|| panel::controls(state)));
    match state.questions.first() {
        Some(first) => nodes.extend(question::draw(state, first)),
        None => nodes.extend(is_open.then(|| panel::edits(state))),
    }
    nodes.extend(state.has_pill.then(|| node("div", "corner").with_children([pill(state)])));
    let section = |node: Node| {
        let mut commands = Vec::new();
        Ok(Section { element: node.make(&mut commands)?, commands })
    };
    Ok(Drawing {
        language: state.language.tag(),
        sections: nodes.into_iter().map(section).collect::<Result<_>>()?,
    })
}

/// What agents may do in the tab, as a colour, a few words and a sentence.
pub fn status(&State { bridge, language, .. }: &State<'_>) -> (&'static str, &'static str, String) {
    let (tone, name, detail) = match (bridge.status(), Access::of(bridge).mode) {
        _ if access::are_all_paused(bridge) => (
            "paused",
            ("All tabs paused", "已全部暂停"),
            ("Agents can neither read nor change any page.", "智能体无法读取或修改任何页面。"),
        ),
        _ if bridge.consent.is_paused() => (
            "paused",
            ("This tab paused", "本页已暂停"),
            (
                "Agents can neither read nor change this page. They can still work in other tabs.",
                "智能体无法读取或修改此页面，但仍可在其他标签页中工作。",
            ),
        ),
        (Status::Connected(Role::Observer), _) => (
            "observer",
            ("Agent in another tab", "智能体在其他标签页"),
            (
                "Agents work in another tab. They can read this one, and may move here.",
                "智能体在另一个标签页中工作。它可以读取此页面，也可能切换到这里。",
            ),
        ),
        (Status::Connected(Role::Primary) | Status::Disconnected(Cause::NoHubNamed), mode) => match mode {
            Mode::Write => (
                "primary",
                ("Agent can edit", "智能体可编辑"),
                (
                    "Agents can read and change this page without asking you.",
                    "智能体可以读取和修改此页面，无需你批准。",
                ),
            ),
            Mode::Ask => (
                "primary",
                ("Agent asks first", "智能体需批准"),
                (
                    "Agents can read this page, and ask you before each change.",
                    "智能体可以读取此页面，每次修改前都会请你批准。",
                ),
            ),
            Mode::Read => (
                "primary",
                ("Agent can only read", "智能体只读"),
                ("Agents can read this page, but not change it.", "智能体可以读取此页面，但不能修改。"),
            ),
        },
        (Status::Connecting, _) => (
            "idle",
            ("Connecting", "连接中"),
            ("No agent can reach this page yet.", "智能体暂时还无法访问此页面。"),
        ),
        (Status::Disconnected(cause), _) => {
            return ("off", language.of(("Disconnected", "未连接")), language.cause(&cause));
        }
    };
    (tone, language.of(name), language.of(detail).into())
}

fn pill(state: &State<'_>) -> Node {
    let (State { bridge, language, .. }, (tone, name, _)) = (state, status(state));
    let activity = match bridge.badge.activity.work() {
        _ if !state.questions.is_empty() => Some(("Agent is waiting for you", "智能体在等你确认")),
        _ if matches!(tone, "paused" | "off") => None,
        Work::Reading => Some(("Agent is reading…", "智能体读取中…")),
        Work::Acting => Some(("Agent is working…", "智能体操作中…")),
        Work::None => None,
    };
    let name = activity.map_or(name, |activity| language.of(activity));
    let edits = Some(bridge.history.count_in_force()).filter(|count| *count > 0);
    let hint = language
        .of(("Pause agents, or undo their edits (Alt+Shift+B)", "暂停智能体，或撤销其修改（Alt+Shift+B）"));
    (button("pill", "", Command::Toggle).with("aria-expanded", bridge.badge.is_open.get()))
        .with("aria-keyshortcuts", "Alt+Shift+B")
        .with("aria-label", format!("VTable Bridge: {name}"))
        .with("title", hint)
        .with_children([
            node("span", &format!("dot {tone} {}", activity.map_or("", |_| "busy"))),
            text("span", "", name),
        ])
        .with_children(edits.map(|count| text("span", "chip", &language.counted(count, ("edit", "次修改")))))
}
