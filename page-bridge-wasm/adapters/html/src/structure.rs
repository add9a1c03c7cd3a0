//! A table's rows, what each is for, and which cell is in each column. It reads no text through the mask, which
//! itself depends on this.

use std::collections::BTreeMap;
use std::rc::Rc;

use bridge_engine::grid::Cell;
use bridge_page::clock::keep_alive;
use bridge_page::dom::{children, client_rect, is_rendered, matches, select, style, text_property};
use bridge_page::js::Js;
use web_sys::Element;

use crate::markup::{
    CELLS, DETAIL_ROWS, FILLER_CELLS, FILLER_ROWS, FOOTER_ROWS, HEADER_CELLS, HEADER_ROWS, PANES, ROWS,
    closest, is_own, number_in,
};

/// More than a table can have as fields.
const MAX_COLS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Header,
    Record,
    /// Among the records, but none: a group's title, a record's details, or the header once more.
    Aside,
    Footer,
}

pub struct Row {
    pub element: Element,
    pub role: Role,
    /// By column. A cell that spans is in each place that it covers.
    pub cells: Vec<Option<Rc<Element>>>,
}

pub struct Structure {
    /// Headers first, and footers last.
    pub rows: Vec<Row>,
    pub cols: usize,
    pub header_rows: usize,
    pub hidden_rows: usize,
    pub has_hidden_cells: bool,
}

/// A row before its cells have their columns.
struct Line {
    element: Element,
    role: Role,
    cells: Vec<Element>,
}

pub fn raw_text(element: &Element) -> String {
    text_property(element, "textContent").unwrap_or_default()
}

fn is_blank(element: &Element) -> bool {
    raw_text(element).trim().is_empty()
        && select(element, "input, select, textarea, button, img, svg").next().is_none()
}

fn top_of(element: &Element) -> i64 {
    client_rect(element).map_or(0, |rect| rect.top() as i64)
}

impl Row {
    pub fn cell(&self, col: usize) -> Option<&Rc<Element>> {
        self.cells.get(col)?.as_ref()
    }

    /// Whether one cell spans all of several columns.
    pub fn is_one_cell(&self) -> bool {
        matches!(&self.cells[..], [Some(first), .., Some(last)] if Rc::ptr_eq(first, last))
    }

    /// None also where a cell on the left reaches into the column.
    pub fn starting_cell(&self, col: usize) -> Option<&Rc<Element>> {
        let left = col.checked_sub(1).and_then(|left| self.cell(left));
        self.cell(col).filter(|own| left.is_none_or(|left| !Rc::ptr_eq(left, own)))
    }
}

impl Structure {
    pub fn of(surface: &Element) -> Self {
        Self::of_first(surface, usize::MAX)
    }

    /// With no more of the body than tells how many columns there are.
    pub fn of_header(surface: &Element) -> Self {
        Self::of_first(surface, 3)
    }

    fn of_first(surface: &Element, most_records: usize) -> Self {
        let mut found =
            Self { rows: Vec::new(), cols: 0, header_rows: 0, hidden_rows: 0, has_hidden_cells: false };
        let lines = found.lines(surface, most_records);
        found.rows = placed(in_screen_order(surface, lines));
        found.drop_unused_columns();
        found.header_rows = found.rows.iter().take_while(|row| row.role == Role::Header).count();
        for row in found.rows.iter_mut().filter(|row| row.role == Role::Record && row.is_one_cell()) {
            row.role = Role::Aside;
        }
        found
    }

    pub fn cell(&self, at: Cell) -> Option<&Rc<Element>> {
        self.rows.get(at.row)?.cell(at.col)
    }

    pub fn headers(&self) -> impl DoubleEndedIterator<Item = &Row> {
        self.rows.iter().take(self.header_rows)
    }

    pub fn with_role(&self, role: Role) -> impl DoubleEndedIterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.role == role)
    }

    fn lines(&mut self, surface: &Element, most_records: usize) -> Vec<Line> {
        // In a hidden panel everything inherits that.
        let is_visible = style(surface, "visibility") == "visible";
        let is_hidden = |row: &Element| {
            let mut around = std::iter::successors(Some(row.clone()), |own| own.parent_element())
                .take_while(|own| own != surface);
            (is_visible && style(row, "visibility") != "visible")
                || (!is_rendered(row) && around.any(|own| style(&own, "display") == "none"))
        };
        let (mut lines, mut records, mut has_head) = (Vec::new(), 0, false);
        for element in select(surface, ROWS) {
            keep_alive();
            let is_tr = matches(&element, "tr");
            if records >= most_records && is_tr {
                break;
            } else if matches(&element, FILLER_ROWS) || !is_own(surface, &element) {
                continue;
            } else if is_hidden(&element) {
                self.hidden_rows += usize::from(!matches(&element, DETAIL_ROWS) && !is_blank(&element));
                continue;
            }
            let mut cells: Vec<_> = match is_tr {
                true => children(&element).filter(|cell| matches(cell, CELLS)).collect(),
                false => select(&element, CELLS)
                    .filter(|cell| closest(cell, ROWS).as_ref() == Some(&element))
                    .collect(),
            };
            cells.retain(|cell| !matches(cell, FILLER_CELLS));
            self.has_hidden_cells |=
                cells.extract_if(.., |cell| style(cell, "display") == "none").count() > 0;
            let is_title = |cell: &Element| matches(cell, HEADER_CELLS);
            let has_titles =
                || cells.iter().any(is_title) && cells.iter().all(|cell| is_title(cell) || is_blank(cell));
            let role = match () {
                () if matches(&element, FOOTER_ROWS) => Role::Footer,
                () if matches(&element, HEADER_ROWS) => Role::Header,
                () if matches(&element, DETAIL_ROWS) => Role::Aside,
                () if !has_titles() => Role::Record,
                () if !is_tr
                    || (records == 0
                        && !has_head
                        && (lines.is_empty() || cells.iter().filter(|cell| is_title(cell)).count() > 1)) =>
                {
                    Role::Header
                }
                // A row's own header, with nothing beside it.
                () if cells.iter().filter(|cell| is_title(cell)).count() == 1 => Role::Record,
                () => Role::Aside,
            };
            has_head |= matches(&element, HEADER_ROWS);
            records += usize::from(role == Role::Record);
            lines.push(Line { element, role, cells });
        }
        lines
    }

    /// Those in which no cell starts: a span reaches too far, or a grid has not drawn them.
    fn drop_unused_columns(&mut self) {
        let widest = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let used: Vec<_> =
            (0..widest).filter(|col| self.rows.iter().any(|row| row.starting_cell(*col).is_some())).collect();
        for row in &mut self.rows {
            row.cells = used.iter().map(|col| row.cell(*col).cloned()).collect();
        }
        self.cols = used.len();
    }
}

/// A grid that is no `table` may keep its rows in any order, and a row's cells in several elements.
fn in_screen_order(surface: &Element, mut lines: Vec<Line>) -> Vec<Line> {
    let section = |line: &Line| if line.role == Role::Aside { Role::Record } else { line.role };
    let panes: Vec<_> =
        PANES.iter().filter_map(|pane| select(surface, pane).find(|pane| is_own(surface, pane))).collect();
    let index = |line: &Line| number_in(&line.element, "aria-rowindex");
    let is_indexed = lines.iter().filter(|line| line.role == Role::Record).all(|line| index(line).is_some());
    if panes.is_empty() && !(is_indexed && lines.iter().any(|line| index(line).is_some())) {
        let is_table = lines.iter().all(|line| matches(&line.element, "tr"));
        lines.sort_by_cached_key(|line| (section(line), if is_table { 0 } else { top_of(&line.element) }));
        return lines;
    }
    let pane_of = |line: &Line| panes.iter().position(|pane| pane.contains(Some(&line.element)));
    lines.sort_by_cached_key(pane_of);
    let (mut rows, mut last) = (BTreeMap::<_, Vec<Line>>::new(), 0);
    for (number, line) in lines.into_iter().enumerate() {
        let place = match (panes.is_empty(), line.role) {
            (true, _) => index(&line),
            (false, Role::Record) => Js::of(&line.element)
                .get("style.top")
                .text()
                .trim_end_matches("px")
                .parse()
                .ok()
                .map(|top: f64| top as usize),
            (false, _) => Some(
                std::iter::successors(
                    line.element.previous_element_sibling(),
                    Element::previous_element_sibling,
                )
                .count(),
            ),
        };
        // One with no place of its own follows the row before it.
        last = place.unwrap_or(last);
        rows.entry((section(&line), last, place.map_or(number + 1, |_| 0))).or_default().push(line);
    }
    let join = |parts: Vec<Line>| {
        parts.into_iter().reduce(|mut whole, part| {
            whole.cells.extend(part.cells);
            whole
        })
    };
    // After a scroll, one pane may be drawn before the others.
    rows.into_values().filter(|parts| parts.len() >= panes.len()).filter_map(join).collect()
}

fn span(cell: &Element, property: &'static str, aria: &str) -> usize {
    Js::of(cell).get(property).index().or_else(|| number_in(cell, aria)).unwrap_or(1)
}

/// Gives each cell its columns, as HTML does. Blank rows count for the spans, and are then left out.
fn placed(lines: Vec<Line>) -> Vec<Row> {
    // By column: the cell from above, and for how many more rows.
    let (mut reaching, mut group) = (Vec::<Option<(Rc<Element>, usize)>>::new(), None);
    let mut rows = Vec::new();
    for Line { element, role, cells } in lines {
        keep_alive();
        let parent = element.parent_element();
        if std::mem::replace(&mut group, parent.clone()) != parent {
            reaching.clear();
        }
        let (has_content, mut col) = (cells.iter().any(|cell| !is_blank(cell)), 0);
        for cell in cells {
            while reaching.get(col).is_some_and(Option::is_some) {
                col += 1;
            }
            let start =
                number_in(&cell, "aria-colindex").map_or(col, |index| index.saturating_sub(1)).min(MAX_COLS);
            col = start.saturating_add(span(&cell, "colSpan", "aria-colspan").max(1)).min(MAX_COLS);
            let height =
                Some(span(&cell, "rowSpan", "aria-rowspan")).filter(|rows| *rows > 0).unwrap_or(usize::MAX);
            reaching.resize(reaching.len().max(col), None);
            if let Some(places) = reaching.get_mut(start..col) {
                places.fill(Some((Rc::new(cell), height)));
            }
        }
        if has_content || (role == Role::Header && reaching.iter().any(Option::is_some)) {
            let cells = reaching.iter().map(|place| place.as_ref().map(|(cell, _)| cell.clone())).collect();
            rows.push(Row { element, role, cells });
        }
        for place in &mut reaching {
            *place = place.take().filter(|(_, rows)| *rows > 1).map(|(cell, rows)| (cell, rows - 1));
        }
    }
    rows
}
