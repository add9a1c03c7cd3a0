//! An edit's summary in words: "Status: Pending → Cancelled".

use bridge_engine::history::{Action, Group, Subject};
use vtable_tools::clip;

use super::language::Language;
use super::node::{Node, node, text};

const BRIEF_CHARS: usize = 60;

/// "2 deletions, 500 changes", from the numbers of deletions, additions and changes.
pub fn tally(language: Language, sizes: [usize; 3]) -> String {
    let units = [("deletion", "处删除"), ("addition", "处新增"), ("change", "处修改")];
    let parts = sizes.into_iter().zip(units).filter(|(count, _)| *count > 0);
    let parts: Vec<_> = parts.map(|(count, unit)| language.counted(count, unit)).collect();
    if parts.is_empty() {
        language.of(("No change", "无修改")).into()
    } else {
        parts.join(language.of((", ", "，")))
    }
}

pub fn sizes(groups: &[Group]) -> [usize; 3] {
    let size = |action| groups.iter().filter(|group| group.action == action).map(|group| group.count).sum();
    [Action::Deleted, Action::Added, Action::Changed].map(size)
}

pub fn table_name(language: Language, title: &str) -> String {
    match title {
        "" => language.of(("In the table", "所在表格")).into(),
        _ => {
            language.of((format!("In the table with the columns {title}"), format!("所在表格的列：{title}")))
        }
    }
}

pub fn value(language: Language, tag: &'static str, value: &str) -> Node {
    if value.is_empty() { text(tag, "blank", language.of(("empty", "空"))) } else { text(tag, "", value) }
}

/// "Pending → Cancelled". A side that is None is not the same for all.
fn arrow(language: Language, [before, after]: [Option<&String>; 2]) -> [Node; 3] {
    let side = |tag, side: Option<&String>| match side {
        Some(side) => value(language, tag, &clip(side, BRIEF_CHARS)),
        None => text("span", "blank", language.of(("various", "多个值"))),
    };
    [side("del", before), text("span", "muted", " → "), side("ins", after)]
}

fn amount(language: Language, group: &Group) -> String {
    let unit = match group.subject {
        Subject::Table(_) => ("row", "行"),
        Subject::Sheet(_) if group.action == Action::Changed => ("cell", "个单元格"),
        _ => ("part", "处"),
    };
    language.counted(group.count, unit)
}

/// What was done to a column, or to whole records, with as much of the values as a line holds.
fn headline(language: Language, group: &Group) -> Vec<Node> {
    let Group { action, first, is_alike: [same_before, same_after], .. } = group;
    let whole = |class, verb| {
        let more = if group.count > 1 { ", …" } else { "" };
        let name = if group.subject == Subject::Document {
            first.before.as_ref().or(first.after.as_ref())
        } else {
            None
        };
        let name = clip(name.unwrap_or(&first.place), BRIEF_CHARS);
        vec![text("b", class, language.of(verb)), text("bdi", "", &format!("{name}{more}"))]
    };
    match action {
        Action::Deleted => return whole("deleted", ("Delete: ", "删除：")),
        Action::Added => return whole("added", ("Add: ", "新增：")),
        Action::Changed => {}
    }
    let column = match group.subject {
        Subject::Sheet(_) if first.field.is_empty() => {
            &language.of((format!("Column {}", group.column), format!("{} 列", group.column)))
        }
        Subject::Document => &language.of(("Text", "内容")).into(),
        _ => &group.column,
    };
    let is_uniform = *same_before || *same_after;
    let colon = if is_uniform { language.of((": ", "：")) } else { "" };
    let sides =
        [first.before.as_ref().filter(|_| *same_before), first.after.as_ref().filter(|_| *same_after)];
    let change = is_uniform.then(|| arrow(language, sides));
    [text("b", "", &format!("{column}{colon}"))].into_iter().chain(change.into_iter().flatten()).collect()
}

fn labelled(language: Language, label: &str, sides: [Option<&String>; 2]) -> Node {
    node("div", "").with_children([text("bdi", "place", label)]).with_children(arrow(language, sides))
}

/// For a column whose changes differ.
fn example(language: Language, Group { action, first, is_alike, .. }: &Group) -> Option<Node> {
    (*action == Action::Changed && *is_alike == [false; 2]).then(|| {
        let label = language.of((format!("For example, {}", first.place), format!("例如 {}", first.place)));
        labelled(language, &label, [first.before.as_ref(), first.after.as_ref()])
    })
}

fn totals(language: Language, group: &Group) -> Option<Node> {
    let label = language.of(("Total of these", "合计"));
    group.totals.as_ref().map(|totals| labelled(language, label, totals.each_ref().map(Some)))
}

/// For the list of edits.
pub fn line(language: Language, group: &Group) -> Node {
    let place = match (group.count, &group.subject) {
        (1, Subject::Document) => None,
        (1, _) => (group.action == Action::Changed).then(|| group.first.place.clone()),
        _ => Some(amount(language, group) + " ·"),
    };
    node("div", "")
        .with_children(place.map(|place| text("bdi", "place", &place)))
        .with_children(headline(language, group))
        .with_children(totals(language, group).or_else(|| example(language, group)))
}

/// For a question: a list for each table.
pub fn lists(language: Language, groups: &[Group]) -> Node {
    let item = |group: &Group| {
        let head = [
            node("span", "").with_children(headline(language, group)),
            text("span", "count", &amount(language, group)),
        ];
        (node("li", "").with_children([node("div", "").with_children(head)]))
            .with_children(example(language, group))
            .with_children(totals(language, group))
    };
    let list = |groups: &[Group]| {
        let name = groups.first().and_then(|group| match &group.subject {
            Subject::Table(title) => Some(table_name(language, title)),
            Subject::Sheet(name) => {
                Some(language.of((format!("In the sheet {name}"), format!("工作表 {name}"))))
            }
            Subject::Document => None,
        });
        name.map(|name| text("h2", "", &name))
            .into_iter()
            .chain([node("ul", "").with_children(groups.iter().map(item))])
    };
    node("div", "summary")
        .with_children(groups.chunk_by(|one, next| one.subject == next.subject).flat_map(list))
}
