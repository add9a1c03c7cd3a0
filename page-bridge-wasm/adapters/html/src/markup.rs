//! What the markup of tables means: HTML's, ARIA's, and where they say too little, Ant Design's and Element Plus's.

use bridge_page::dom::attribute;
use web_sys::Element;

/// Each is one table, however many `table` elements it is made of.
macro_rules! kits {
    () => {
        ".ant-table, .el-table, .el-table-v2"
    };
}
macro_rules! roots {
    () => {
        concat!("table, [role=grid], [role=table], [role=treegrid], ", kits!())
    };
}
macro_rules! cells {
    () => {
        "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader], .ant-table-cell"
    };
}

pub const KITS: &str = kits!();
pub const ROOTS: &str = roots!();
/// They find the same, and a browser answers them one by one in a third of the time that it takes for a list.
pub const QUICK_ROOTS: [&str; 6] =
    ["table", "[role$=grid]", "[role=table]", ".ant-table", ".el-table", ".el-table-v2"];
pub const CELLS: &str = cells!();
/// What starts another table, if that lies in it.
pub const NESTS: &str =
    concat!(cells!(), ", caption, .ant-table-title, .ant-table-footer, .el-table__append-wrapper");
pub const ROOTS_AND_NESTS: &str = concat!(
    roots!(),
    ", ",
    cells!(),
    ", caption, .ant-table-title, .ant-table-footer, .el-table__append-wrapper"
);
pub const ROWS: &str = "tr, [role=row], .ant-table-row, .ant-table-expanded-row";

/// They only measure, fill room, or repeat a cell of another row.
pub const FILLER_ROWS: &str = "[aria-hidden=true], .ant-table-placeholder, .ant-table-row-extra, \
                               :is(.dt-scroll-body, .dataTables_scrollBody) > table > :is(thead, tfoot) > tr";
/// DataTables' header, body and footer, when it scrolls. The body repeats the other two, with no height.
pub const SCROLL_PARTS: &str = ":is(.dt-scroll, .dataTables_scroll) > div > table, :is(.dt-scroll, .dataTables_scroll) > div > div > table";
pub const SCROLL_WHOLE: &str = ".dt-scroll, .dataTables_scroll";
pub const FILLER_CELLS: &str = ".ant-table-cell-scrollbar, th.gutter";
pub const HEADER_ROWS: &str = "thead > *";
pub const HEADER_CELLS: &str = "th:not([scope^=row]), [role=columnheader]";
pub const ROW_HEADERS: &str = "th, [role=rowheader], .el-descriptions__label";
pub const FOOTER_ROWS: &str = "tfoot > *, .el-table__footer tr, .el-table-v2__header .el-table-v2__row";
/// What a record's row has opened.
pub const DETAIL_ROWS: &str = ".ant-table-expanded-row, :has(> .el-table__expanded-cell)";
pub const COLLAPSED: &str = "[role=row][aria-expanded=false], .ant-table-row-expand-icon-collapsed, \
                             .el-table__expand-icon:not(.el-table__expand-icon--expanded), \
                             .el-table-v2__expand-icon:not(.is-expanded)";
/// Tables side by side, which each have some of every row's cells.
pub const PANES: [&str; 3] = [".el-table-v2__left", ".el-table-v2__main", ".el-table-v2__right"];
pub const VIRTUAL: &str = ".ant-table-virtual, .el-table-v2";
/// It moves its columns itself, and only for the wheel.
pub const WHEEL_SCROLLER: &str = ".ant-table-tbody-virtual-holder";

pub const TOOLTIPS: &str = "[role=tooltip]";
pub const FOR_SCREEN_READERS: &str =
    ".sr-only, [class*=visually-hidden], [class*=visuallyhidden i], [class*=screen-reader]";
/// Their text is the name of a picture.
pub const ICON_FONTS: &str = "[class*=material-icons], [class*=material-symbols]";

pub const TOGGLES: &str =
    "input[type=checkbox], input[type=radio], [role=checkbox], [role=switch], [role=radio]";
pub const FIELDS: &str =
    "input:not([type=checkbox], [type=radio], [type=hidden], [type=button], [type=submit]), select, textarea";
pub const SORTABLE: &str =
    "[aria-sort], .ant-table-column-has-sorters, .is-sortable, [class*=sort i]:not([class*=disabled])";
/// What goes through the orders in turn, where that is not the whole header. Element Plus's carets each set one.
pub const SORT_CONTROL: &str =
    ".ant-table-column-sorters, :is(button, a):not([aria-haspopup], [class*=filter i], .caret-wrapper)";
pub const OWN_PAGER: &str = ".ant-table-pagination";
pub const PAGER_HOLDERS: &str = "tfoot, caption, .ant-table-footer";

pub fn closest(element: &Element, selector: &str) -> Option<Element> {
    element.closest(selector).ok().flatten()
}

/// Whether `part` belongs to this table, and not to one in a cell of it.
pub fn is_own(surface: &Element, part: &Element) -> bool {
    let nest = part.parent_element().and_then(|parent| closest(&parent, NESTS));
    surface.contains(Some(part)) && nest.is_none_or(|nest| !surface.contains(Some(&nest)))
}

pub fn number_in(element: &Element, name: &str) -> Option<usize> {
    attribute(element, name)?.trim().parse().ok()
}

/// How deep a row is in a tree, from 0.
pub fn depth_of(row: &Element) -> usize {
    let by_class = || {
        let classes = attribute(row, "class")?;
        let marks = ["ant-table-row-level-", "el-table__row--level-", "el-table-v2__row-depth-"];
        classes
            .split(' ')
            .find_map(|class| marks.iter().find_map(|mark| class.strip_prefix(mark)?.parse().ok()))
    };
    number_in(row, "aria-level").map(|level| level.saturating_sub(1)).or_else(by_class).unwrap_or(0)
}
