//! Why something that the user asked for, or approved, did not happen. An error's own message is for agents.

use bridge_engine::history::Row;
use vtable_tools::{Code, Error, clip};

use super::Command;
use super::language::Language;
use super::node::{Node, button, disclosure, node, text};
use super::view::State;

#[derive(Clone, Copy, PartialEq)]
pub enum Attempt {
    Approval,
    Undo,
    Redo,
}

pub struct Notice {
    pub attempt: Attempt,
    pub error: Error,
    /// The value that is in the way of an undo or a redo.
    pub changed: Option<Row>,
}

pub fn draw(&State { bridge, language, .. }: &State<'_>, notice: &Notice) -> Node {
    let details = bridge.badge.shows_error.get().then(|| text("code", "", &notice.error.message));
    let header = [
        text("h1", "", language.of(outcome(notice))),
        button("", language.of(("OK", "知道了")), Command::Dismiss),
    ];
    (node("section", "card notice").with("role", "alert"))
        .with_children([node("header", "").with_children(header)])
        .with_children(explanation(language, notice).map(|sentence| text("p", "", &sentence)))
        .with_children(apps_message(&notice.error).map(|message| text("p", "refusal", message)))
        .with_children(disclosure(
            language.of(("Technical details", "技术细节")),
            Command::ShowError,
            details,
        ))
}

fn outcome(notice: &Notice) -> (&'static str, &'static str) {
    match (notice.error.code, notice.attempt) {
        (Code::PartlyApplied, _) => ("Only a part was done", "只完成了一部分"),
        (Code::OutcomeUnknown | Code::PageError, _) => ("It may not have been done", "可能没有完成"),
        (_, Attempt::Approval) => ("You approved, but it was not done", "你已批准，但没有执行"),
        (_, Attempt::Undo) => ("Not undone", "未能撤销"),
        (_, Attempt::Redo) => ("Not redone", "未能重做"),
    }
}

fn explanation(language: Language, Notice { attempt, error, changed }: &Notice) -> Option<String> {
    if let Some(Row { place, field, after, .. }) = changed {
        let now = after.as_deref().filter(|now| !now.is_empty()).map(|now| format!("“{}”", clip(now, 80)));
        let now = now.unwrap_or_else(|| language.of(("empty", "空")).into());
        return Some(language.of((
            format!("{field} of {place} has been changed since, and is now {now}. That would be lost, so everything was left as it is."),
            format!("{place} 的“{field}”之后又被修改过，现在是{now}。为免覆盖，所有内容均保持不变。"),
        )));
    }
    let is_approval = *attempt == Attempt::Approval;
    let sentence = match error.code {
        Code::NotPrimary => ("The agent now works in another tab.", "智能体已转到另一个标签页工作。"),
        Code::Conflict | Code::StaleCoordinate if is_approval => {
            ("The page changed while you were being asked.", "在你确认期间，页面内容发生了变化。")
        }
        Code::Conflict => (
            "What this edit changed has been changed again since, or is no longer here.",
            "这次修改涉及的内容之后又有变动，或已不在页面上。",
        ),
        Code::Rejected | Code::PartlyApplied => {
            ("The app did not keep every change.", "应用没有保存全部修改。")
        }
        Code::InvalidValue | Code::NotEditable => {
            ("The app does not allow this change now.", "应用目前不允许这项修改。")
        }
        Code::HiddenByFilter => {
            ("A filter hides some of the rows. Clear it first.", "部分行被筛选隐藏了，请先清除筛选。")
        }
        Code::Busy => (
            "Something is still being typed or saved. Finish that first.",
            "还有内容正在输入或保存，请先完成。",
        ),
        Code::NotFound | Code::NoRuntime => {
            ("What it concerns is no longer on this page.", "相关内容已不在此页面上。")
        }
        Code::Covered => ("Something else on the page was in the way.", "目标被页面上的其他内容遮挡。"),
        Code::Denied if is_approval => {
            ("Agents are no longer allowed to do this here.", "智能体已无权在此执行该操作。")
        }
        Code::Timeout | Code::TabGone if is_approval => {
            ("The agent's request had ended by then.", "智能体的请求此时已经结束。")
        }
        Code::Unsupported if !is_approval => (
            "This edit can only be changed back by hand. After a reload, that is so for large edits, and for added or deleted rows.",
            "这次修改只能手动改回。页面刷新后，大量修改以及新增或删除的行都是如此。",
        ),
        Code::OutcomeUnknown | Code::PageError => ("Please check the page.", "请检查页面内容。"),
        _ => return None,
    };
    Some(language.of(sentence).into())
}

/// The first reason that the app has given.
fn apps_message(error: &Error) -> Option<&str> {
    error.details.as_ref()?.get("rejected")?.get(0)?.get("message")?.as_str()
}
