//! The badge's elements. Whatever comes from an agent or a table goes in as text, never as markup.

use std::rc::Rc;

use bridge_engine::history::State as EditState;
use bridge_engine::history::Summary;
use bridge_page::consent::{Question, Row};
use bridge_page::dom::document;
use bridge_page::js::thrown;
use vtable_tools::wire::Role;
use vtable_tools::{Error, Result, clip};
use web_sys::Element;

use super::language::Language;
use crate::attachment::Mode;
use crate::bridge::{Bridge, Status};
use crate::link::Cause;

const EDITS_SHOWN: usize = 5;
const TEXT_CHARS: usize = 4000;
const BRIEF_CHARS: usize = 40;

#[derive(Clone, PartialEq)]
pub enum Command {
    Toggle,
    Close,
    Move,
    Pause,
    TakeOver,
    Undo(String),
    Approve(u32),
    Deny(u32),
}

pub struct State<'a> {
    pub bridge: &'a Bridge,
    pub questions: Vec<Rc<Question>>,
    pub has_pill: bool,
    pub is_open: bool,
    pub can_approve: bool,
    pub refusal: Option<Error>,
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

/// An element that is still to be made.
#[derive(Default)]
struct Node {
    tag: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: String,
    children: Vec<Node>,
    command: Option<Command>,
}

fn node(tag: &'static str, class: &str) -> Node {
    Node { tag, ..Node::default() }.with("class", class)
}

fn text(tag: &'static str, class: &str, text: &str) -> Node {
    Node { text: clip(text, TEXT_CHARS).into(), ..node(tag, class) }
}

fn button(class: &str, label: &str, command: Command) -> Node {
    Node { command: Some(command), ..text("button", class, label).with("type", "button") }
}

impl Node {
    fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    fn with_children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    fn make(self, commands: &mut Vec<Command>) -> Result<Element> {
        let element = document().create_element(self.tag).map_err(thrown)?;
        for (name, value) in self.attributes {
            element.set_attribute(name, &value).map_err(thrown)?;
        }
        element.set_text_content(Some(&self.text));
        commands.extend(self.command);
        for child in self.children {
            element.append_with_node_1(&*child.make(commands)?).map_err(thrown)?;
        }
        Ok(element)
    }
}

pub fn draw(state: &State<'_>) -> Result<Drawing> {
    let language = Language::of_page();
    let mut nodes = Vec::new();
    if let Some(first) = state.questions.first() {
        nodes.extend([question(language, first), answers(language, state, first.id)]);
    } else if state.is_open && state.has_pill {
        nodes.push(panel(language, state));
    }
    nodes.extend(state.has_pill.then(|| node("div", "corner").with_children([pill(language, state)])));
    let section = |node: Node| {
        let mut commands = Vec::new();
        Ok(Section { element: node.make(&mut commands)?, commands })
    };
    Ok(Drawing { language: language.tag(), sections: nodes.into_iter().map(section).collect::<Result<_>>()? })
}

/// The tab's state as a colour, a word and a sentence.
fn status_text(language: Language, bridge: &Bridge) -> (&'static str, &'static str, String) {
    let (tone, name, detail) = match bridge.status() {
        _ if bridge.consent.is_paused() => (
            "paused",
            ("Paused", "已暂停"),
            ("Agents can neither read nor change this page.", "智能体无法读取或修改此页面。"),
        ),
        Status::Connected(Role::Primary) => {
            ("primary", ("Primary", "主标签页"), ("Agents work in this tab.", "智能体在此标签页中工作。"))
        }
        Status::Connected(Role::Observer) => (
            "observer",
            ("Observer", "观察者"),
            (
                "Another tab is the primary. Agents can read this one, but not change it.",
                "另一个标签页是主标签页。智能体可以读取此页面，但不能修改。",
            ),
        ),
        Status::Connecting => ("idle", ("Connecting", "连接中"), ("Looking for the hub.", "正在连接 hub。")),
        Status::Disconnected(Cause::NoHubNamed) => (
            "primary",
            ("In this page", "页面内"),
            ("Only this page's own agent has the tools.", "只有此页面自带的智能体可以使用这些工具。"),
        ),
        Status::Disconnected(cause) => {
            return ("off", language.of(("Disconnected", "未连接")), language.cause(&cause));
        }
    };
    (tone, language.of(name), language.of(detail).into())
}

fn pill(language: Language, state: &State<'_>) -> Node {
    let (tone, name, _) = status_text(language, state.bridge);
    let title = format!("VTable Bridge: {name} (Alt+Shift+B)");
    (button("pill", "", Command::Toggle)
        .with("aria-expanded", state.is_open)
        .with("aria-keyshortcuts", "Alt+Shift+B"))
    .with("aria-label", format!("VTable Bridge: {name}"))
    .with("title", title)
    .with_children([node("span", &format!("dot {tone}")), text("span", "", name)])
}

fn panel(language: Language, state: &State<'_>) -> Node {
    let bridge = state.bridge;
    let (is_paused, edits) = (bridge.consent.is_paused(), bridge.history.latest(EDITS_SHOWN));
    let mode = match bridge.attachments.mode() {
        Mode::Write => ("Can edit", "可编辑"),
        Mode::Ask => ("Asks first", "需先批准"),
        Mode::Read => ("Read only", "只读"),
    };
    let take_over = (bridge.status() == Status::Connected(Role::Observer))
        .then(|| button("main", language.of(("Take over", "接管")), Command::TakeOver));
    let pause = match is_paused {
        true => button("main", language.of(("Resume", "继续")), Command::Pause),
        false => button("", language.of(("Pause agents", "暂停智能体")), Command::Pause),
    };
    let refusal = state
        .refusal
        .as_ref()
        .map(|error| text("p", "refusal", &language.refusal(error)).with("role", "alert"));
    let list = match edits.is_empty() {
        true => text("p", "muted", language.of(("None yet.", "暂无。"))),
        false => node("ul", "").with_children(edits.into_iter().map(|summary| edit(language, summary))),
    };
    (node("section", "card panel").with("aria-label", "VTable Bridge"))
        .with_children([
            node("header", "")
                .with_children([text("h1", "", "VTable Bridge"), text("span", "chip", language.of(mode))]),
            text("p", "muted", &status_text(language, bridge).2),
            node("div", "buttons").with_children(
                take_over.into_iter().chain([
                    pause,
                    button("quiet", language.of(("Move badge", "移到另一侧")), Command::Move),
                ]),
            ),
        ])
        .with_children(refusal)
        .with_children([text("h2", "", language.of(("Last edits", "最近的修改"))), list])
}

fn edit(language: Language, Summary { edit, who, when, state, changes, first }: Summary) -> Node {
    let side = |value: Option<String>| value.map(|value| clip(&value, BRIEF_CHARS).into_owned());
    let change = first.map(|row| {
        let (before, after) = (side(row.before), side(row.after));
        let arrow = (before.is_some() && after.is_some()).then(|| text("span", "muted", " → "));
        let sides = before.map(|before| value(language, "del", &before)).into_iter().chain(arrow);
        node("div", "")
            .with_children([text("bdi", "place", &format!("{} {} ", row.place, row.field))])
            .with_children(sides.chain(after.map(|after| value(language, "ins", &after))))
    });
    let byline = format!("{} · {who} · {}", language.changes(changes), language.time(&when));
    let word = |word| text("span", "muted", language.of(word));
    let undo = match state {
        EditState::Applied | EditState::Unknown => {
            button("", language.of(("Undo", "撤销")), Command::Undo(edit.clone()))
                .with("aria-label", format!("{} {edit}", language.of(("Undo", "撤销"))))
        }
        EditState::Undone => word(("Undone", "已撤销")),
        EditState::Pending => word(("Saving…", "保存中…")),
        EditState::Rejected => word(("Rejected", "已被拒绝")),
    };
    let is_applied = !matches!(state, EditState::Undone | EditState::Rejected);
    node("li", if is_applied { "" } else { "undone" }).with_children([
        node("div", "what").with_children(change).with_children([text("div", "muted", &byline)]),
        undo,
    ])
}

fn value(language: Language, tag: &'static str, value: &str) -> Node {
    if value.is_empty() { text(tag, "blank", language.of(("empty", "空"))) } else { text(tag, "", value) }
}

fn question(language: Language, Question { id, client, asked, proposal, .. }: &Question) -> Node {
    let title = node("h1", "")
        .with_children([text("bdi", "", client), text("span", "", &language.request_phrase(asked.tool))]);
    let count = (proposal.changes > 0).then(|| text("span", "chip", &language.changes(proposal.changes)));
    let table = (!proposal.rows.is_empty()).then(|| changes(language, &proposal.rows));
    let unseen = Some(proposal.changes.saturating_sub(proposal.rows.len())).filter(|count| *count > 0);
    let args = asked.args.iter().flat_map(|(name, value)| [text("dt", "", name), text("dd", "", value)]);
    let call = node("dl", "")
        .with_children([text("dt", "", language.of(("tool", "工具"))), text("dd", "", asked.tool)])
        .with_children(args);
    // Focusable, so that the keyboard can scroll it.
    let body = (node("div", "body").with("tabindex", 0))
        .with_children(proposal.targets.iter().map(|target| text("p", "target", target)))
        .with_children(table)
        .with_children(unseen.map(|count| text("p", "refusal", &language.not_shown(count))))
        .with_children([call]);
    (node("section", "card question").with("role", "alert").with("data-question", id))
        .with_children([node("header", "").with_children([title].into_iter().chain(count)), body])
}

fn changes(language: Language, rows: &[Row]) -> Node {
    let titles = [("Where", "位置"), ("Before", "修改前"), ("After", "修改后")];
    let head = node("tr", "")
        .with_children(titles.map(|title| text("th", "", language.of(title)).with("scope", "col")));
    let line = |row: &Row| {
        let side = |tag, side: &Option<String>| {
            node("td", "").with_children(side.as_ref().map(|side| value(language, tag, side)))
        };
        let (field, sides) = match (&row.before, &row.after) {
            (None, _) => (
                text("b", "field", language.of(("New", "新增"))),
                vec![side("ins", &row.after).with("colspan", 2)],
            ),
            (_, None) => (
                text("b", "field", language.of(("Deleted", "删除"))),
                vec![side("del", &row.before).with("colspan", 2)],
            ),
            _ => (text("bdi", "field", &row.field), vec![side("del", &row.before), side("ins", &row.after)]),
        };
        node("tr", "")
            .with_children([node("td", "").with_children([text("bdi", "place", &row.place), field])])
            .with_children(sides)
    };
    node("table", "").with_children([
        node("thead", "").with_children([head]),
        node("tbody", "").with_children(rows.iter().map(line)),
    ])
}

/// Apart from the question, which so keeps its scroll position when these change.
fn answers(language: Language, state: &State<'_>, id: u32) -> Node {
    let hint = match state.questions.len() - 1 {
        0 => "Alt+Shift+B".into(),
        more => language.more_waiting(more),
    };
    node("div", "card answers").with_children([
        text("span", "muted", &hint),
        button("", language.of(("Deny", "拒绝")), Command::Deny(id)),
        button("main", language.of(("Approve", "批准")), Command::Approve(id))
            .with("aria-disabled", !state.can_approve),
    ])
}
