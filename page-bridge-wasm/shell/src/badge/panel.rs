//! The open badge: pause, and the edits with their Undo and Redo.

use bridge_engine::history::{State as EditState, Summary};
use vtable_tools::wire::Role;

use super::language::Language;
use super::node::{Node, button, node, text};
use super::view::{State, status};
use super::{Command, summary};
use crate::access::{self, Scope};
use crate::bridge::Status;
use crate::link;

/// How many lines an edit takes at most.
const GROUPS_SHOWN: usize = 4;

pub fn pause_button(language: Language, scope: Scope) -> Node {
    let label = match scope {
        Scope::Tab => ("Pause this tab", "暂停本页"),
        Scope::AllTabs => ("Pause all tabs", "全部暂停"),
    };
    button("", language.of(label), Command::Pause(scope))
}

/// All tabs, if there is a hub to do that.
pub fn widest_pause() -> Scope {
    if link::restrictions().is_some() { Scope::AllTabs } else { Scope::Tab }
}

pub fn controls(state: &State<'_>) -> Node {
    let State { bridge, language, .. } = *state;
    let (is_paused, are_all_paused) = (bridge.consent.is_paused(), access::are_all_paused(bridge));
    let resume = if are_all_paused { ("Resume all tabs", "全部继续") } else { ("Resume", "继续") };
    let buttons = [
        is_paused.then(|| button("main", language.of(resume), Command::Resume)),
        (!are_all_paused && widest_pause() == Scope::AllTabs).then(|| pause_button(language, Scope::AllTabs)),
        (!is_paused).then(|| pause_button(language, Scope::Tab)),
        (!is_paused && bridge.status() == Status::Connected(Role::Observer))
            .then(|| button("main", language.of(("Take over", "接管")), Command::TakeOver)),
    ];
    node("section", "card panel").with("aria-label", "VTable Bridge").with_children([
        text("h1", "", "VTable Bridge"),
        text("p", "muted", &status(state).2),
        node("div", "buttons").with_children(buttons.into_iter().flatten()),
        node("footer", "muted").with_children([
            text("span", "", &format!("{} {}", language.of(("Tab", "标签页")), bridge.tab)),
            button("quiet", language.of(("Move badge", "移到另一侧")), Command::Move),
        ]),
    ])
}

pub fn edits(&State { bridge, language, .. }: &State<'_>) -> Node {
    let edits = bridge.history.summaries();
    let list = match edits.is_empty() {
        true => text("p", "muted", language.of(("None yet.", "暂无。"))),
        false => node("ul", "").with_children(edits.iter().map(|summary| edit(language, summary))),
    };
    node("section", "card edits")
        .with_children([text("h2", "", language.of(("Edits by agents", "智能体的修改"))), list])
}

fn edit(language: Language, Summary { edit, who, when, state, counts, groups }: &Summary) -> Node {
    let lines = groups.iter().take(GROUPS_SHOWN).map(|group| summary::line(language, group));
    let unseen = groups.iter().skip(GROUPS_SHOWN).map(|group| group.count).sum();
    let sizes = [counts.deleted, counts.inserted, counts.cells.max(counts.updated)];
    let byline =
        [summary::tally(language, sizes), language.caller(who).into(), language.time(when)].join(" · ");
    let word = |word| text("span", "muted", language.of(word));
    let revert = |verb| {
        let about =
            groups.first().map(|group| format!("{} {}", group.first.place, group.column)).unwrap_or_default();
        let verb = language.of(verb);
        button("", verb, Command::Revert(edit.clone())).with("aria-label", format!("{verb}: {about}"))
    };
    let (action, is_in_force) = match state {
        EditState::Applied | EditState::Unknown => (revert(("Undo", "撤销")), true),
        EditState::Undone => (revert(("Redo", "重做")), false),
        EditState::Pending => (word(("Saving…", "保存中…")), true),
        EditState::Rejected => (word(("Refused by the app", "已被应用拒绝")), false),
    };
    let undone = if *state == EditState::Undone { language.of(("Undone · ", "已撤销 · ")) } else { "" };
    let what = node("div", "what")
        .with_children(lines)
        .with_children((unseen > 0).then(|| text("div", "", &language.not_shown(unseen))))
        .with_children([text("div", "muted", &format!("{undone}{byline}"))]);
    node("li", if is_in_force { "" } else { "undone" }).with_children([what, action])
}
