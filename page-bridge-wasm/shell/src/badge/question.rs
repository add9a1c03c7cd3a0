//! A call that waits for approval: what it would do in the user's words, then the call itself, then the answers.

use bridge_engine::history::{Action, Subject};
use bridge_page::consent::{Asked, Proposal, Question, Row};

use super::language::Language;
use super::node::{Node, button, disclosure, node, text};
use super::view::State;
use super::{Command, panel, summary};

/// The arguments that say what is done, where there is no table of changes. The rest only find the target.
const STATED_ARGUMENTS: [&str; 5] = ["target", "value", "text", "page", "arguments"];

/// In three parts, so that the first keeps its scroll position when the others change.
pub fn draw(state: &State<'_>, question: &Question) -> [Node; 3] {
    [preview(state.language, question), call(state, &question.asked), answers(state, question.id)]
}

fn preview(language: Language, Question { id, client, asked, proposal, .. }: &Question) -> Node {
    let (english, chinese) = request(asked, proposal);
    let wish = language.of((format!(" wants to {english}"), format!(" 请求{chinese}")));
    let title =
        node("h1", "").with_children([text("bdi", "", language.caller(client)), text("span", "", &wish)]);
    let has_summary = !proposal.summary.is_empty();
    let sizes = match &proposal.rows {
        _ if has_summary => summary::sizes(&proposal.summary),
        rows if rows.iter().all(|row| row.after.is_none()) => [proposal.changes, 0, 0],
        rows if rows.iter().all(|row| row.before.is_none()) => [0, proposal.changes, 0],
        _ => [0, 0, proposal.changes],
    };
    let count = (proposal.changes > 0).then(|| text("span", "chip", &summary::tally(language, sizes)));
    let stated = asked
        .args
        .iter()
        .filter(|(name, _)| proposal.rows.is_empty() && STATED_ARGUMENTS.contains(&name.as_str()));
    let targets = proposal.targets.iter().cloned().chain(stated.map(|(_, value)| format!("“{value}”")));
    let table =
        proposal.table.as_ref().map(|title| text("div", "muted", &summary::table_name(language, title)));
    let unseen = Some(proposal.changes.saturating_sub(proposal.rows.len())).filter(|count| *count > 0);
    // Focusable, so that the keyboard can scroll it.
    let body = (node("div", "body").with("tabindex", 0))
        .with_children(table)
        .with_children(targets.map(|target| text("p", "target", &target)))
        .with_children(has_summary.then(|| summary::lists(language, &proposal.summary)))
        .with_children((!proposal.rows.is_empty()).then(|| changes(language, &proposal.rows)))
        .with_children(unseen.map(|count| text("p", "refusal", &language.not_shown(count))));
    (node("section", "card question").with("role", "alert").with("data-question", id))
        .with_children([node("header", "").with_children([title].into_iter().chain(count)), body])
}

/// Follows "wants to".
fn request(asked: &Asked, proposal: &Proposal) -> (&'static str, &'static str) {
    let argument = |wanted| asked.args.iter().find(|(name, _)| name == wanted).map_or("", |(_, value)| value);
    let only = |action| {
        proposal
            .summary
            .iter()
            .all(|group| group.action == action && matches!(group.subject, Subject::Table(_)))
    };
    match (asked.tool, argument("action")) {
        ("vtable_edit", _) if only(Action::Deleted) => ("delete rows", "删除行"),
        ("vtable_edit", _) if only(Action::Added) => ("add rows", "新增行"),
        ("vtable_edit", _) => ("edit the table", "修改表格"),
        ("vtable_view", "sort") => ("sort the table", "对表格排序"),
        ("vtable_view", "filter") => ("change which rows you see", "筛选表格"),
        ("vtable_view", "page") => ("turn to another page of the table", "翻到表格的另一页"),
        ("vtable_view", "reset") => ("put your view of the table back", "恢复表格视图"),
        ("vtable_view", _) => ("change your view of the table", "调整表格视图"),
        ("vtable_collect", _) => ("go through the table's pages and read them", "逐页读取表格"),
        ("vtable_cell_click", _) => ("click a cell", "点击单元格"),
        ("vtable_cell_type", _) => ("type into a cell", "在单元格中输入"),
        ("vtable_drop_files", _) => ("drop files on a cell", "将文件拖放到单元格"),
        ("ui_interact", "click") => ("click", "点击"),
        ("ui_interact", "fill") => ("fill in a field", "填写内容"),
        ("ui_interact", "select") => ("choose an option", "选择选项"),
        ("ui_interact", "press") => ("press a key", "按键"),
        ("ui_interact", "hover") => ("point at something", "悬停鼠标"),
        ("ui_interact", "drag") => ("drag something", "拖动"),
        ("ui_interact", "upload") => ("upload files", "上传文件"),
        ("page_call", _) => ("use one of the page's tools", "使用页面提供的工具"),
        ("page_history", "undo") => ("undo an edit", "撤销修改"),
        ("page_history", _) => ("redo an edit", "重做修改"),
        (tool, _) if tool.starts_with("doc_") => ("edit the document", "修改文档"),
        (_, "activate") => ("show you another sheet", "切换工作表"),
        (tool, _) if tool.starts_with("sheet_") => ("change the workbook", "修改工作簿"),
        _ => ("change this page", "修改此页面"),
    }
}

fn changes(language: Language, rows: &[Row]) -> Node {
    let titles = [("Where", "位置"), ("Before", "修改前"), ("After", "修改后")];
    let head = node("tr", "")
        .with_children(titles.map(|title| text("th", "", language.of(title)).with("scope", "col")));
    let line = |row: &Row| {
        let side = |tag, side: &Option<String>| {
            node("td", "").with_children(side.as_ref().map(|side| summary::value(language, tag, side)))
        };
        let (field, sides) = match (&row.before, &row.after) {
            (None, _) => (
                text("b", "added", language.of(("Add", "新增"))),
                vec![side("ins", &row.after).with("colspan", 2)],
            ),
            (_, None) => (
                text("b", "deleted", language.of(("Delete", "删除"))),
                vec![side("del", &row.before).with("colspan", 2)],
            ),
            _ => (text("bdi", "", &row.field), vec![side("del", &row.before), side("ins", &row.after)]),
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

fn call(&State { bridge, language, .. }: &State<'_>, asked: &Asked) -> Node {
    let details = bridge.badge.shows_call.get().then(|| {
        let args = asked.args.iter().flat_map(|(name, value)| [text("dt", "", name), text("dd", "", value)]);
        node("dl", "").with_children([text("dt", "", "tool"), text("dd", "", asked.tool)]).with_children(args)
    });
    node("div", "card call").with_children(disclosure(
        language.of(("Technical details", "技术细节")),
        Command::ShowCall,
        details,
    ))
}

fn answers(state: &State<'_>, id: u32) -> Node {
    let language = state.language;
    let hint = match state.questions.len().saturating_sub(1) {
        0 => text("span", "muted hint", "Alt+Shift+B"),
        more => text("span", "muted", &language.more_waiting(more)),
    };
    let answer = |class, label, command| {
        button(class, language.of(label), command).with("aria-disabled", !state.bridge.badge.can_answer.get())
    };
    // Without the rest of the badge, nobody could resume.
    let pause = state.has_pill.then(|| panel::pause_button(language, panel::widest_pause()));
    node("div", "card answers").with_children(pause).with_children([
        hint,
        answer("deny", ("Deny", "拒绝"), Command::Deny(id)),
        answer("main", ("Approve", "批准"), Command::Approve(id)),
    ])
}
