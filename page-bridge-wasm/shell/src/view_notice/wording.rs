//! The notice in English and Chinese.

use bridge_grid_tools::{ViewChange, ViewStatus};

use crate::badge::Language;

pub const RESTORE: (&str, &str) = ("Restore view", "恢复视图");
pub const MOVE: (&str, &str) = ("Move this notice", "移动此提示");

/// Such as "Filtered by the agent: 37 of 3,999 · sorted".
pub fn describe(status: &ViewStatus, language: Language) -> String {
    let number = |count| language.number(count);
    let (shown, total) = (number(status.counts.shown), number(status.counts.total));
    let (page, pages) = status.paging.as_ref().map_or((1, 1), |paging| (paging.page, paging.pages));
    let (page, pages) = (number(page), number(pages));
    let phrase = |(place, change): (usize, &ViewChange)| {
        let (english, chinese) = match change {
            ViewChange::Filtered => ("Filtered", "已筛选"),
            ViewChange::FilterRemoved => ("Filter removed", "已清除筛选"),
            ViewChange::Sorted => ("Sorted", "已排序"),
            ViewChange::SortRemoved => ("Sort removed", "已清除排序"),
            ViewChange::PageTurned => ("Page turned", "已翻页"),
            ViewChange::Highlighted => ("Highlighted", "已高亮"),
            ViewChange::ColumnsChanged => ("Columns changed", "已调整列"),
        };
        let figures = match change {
            ViewChange::Filtered => {
                language.of((format!(": {shown} of {total}"), format!("：{shown} 行，共 {total} 行")))
            }
            ViewChange::PageTurned => {
                language.of((format!(": {page} of {pages}"), format!("：第 {page} 页，共 {pages} 页")))
            }
            _ => String::new(),
        };
        let deed = match place {
            0 => (format!("{english} by the agent"), format!("智能体{chinese}")),
            _ => (english.to_ascii_lowercase(), chinese.into()),
        };
        language.of(deed) + &figures
    };
    let mut phrases: Vec<_> = status.changes.iter().enumerate().map(phrase).collect();
    let ticks = status.counts.hidden_ticks;
    if ticks > 0 && status.condition.is_some() {
        let (count, rows) = (number(ticks), if ticks == 1 { "row" } else { "rows" });
        phrases.push(
            language.of((format!("{count} ticked {rows} hidden"), format!("{count} 个已勾选的行被隐藏"))),
        );
    }
    phrases.join(" · ")
}
