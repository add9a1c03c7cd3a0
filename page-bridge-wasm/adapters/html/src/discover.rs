//! Finds the page's tables of data. Every call does, so this asks only selectors, and reads no styles.

use std::cmp::Ordering;
use std::rc::Rc;

use bridge_grid::{Class, Library, Naming, PageGrid};
use bridge_page::dom::scopes::Scope;
use bridge_page::dom::{as_element, children, matches, text_property};
use bridge_page::js::Js;
use bridge_page::mask::cells::{self, CellRule};
use web_sys::{Element, Node};

use crate::markup::{
    CELLS, FIELDS, KITS, NESTS, QUICK_ROOTS, ROOTS, ROOTS_AND_NESTS, SCROLL_PARTS, SCROLL_WHOLE, closest,
};
use crate::{HtmlTable, NAME, mask, unreadable};

/// A document's tables are for the `doc_*` tools, and those in a canvas are not drawn.
const NEVER_DATA: &str = "[contenteditable]:not([contenteditable=false]), .ProseMirror, .vtable, [class*=vtable__], canvas, \
                          .ant-picker-panel, .el-picker-panel, .el-calendar";
const PICKERS: &str = "[class*=picker i]:not(body), [class*=calendar i]:not(body)";
const COLUMN_HEADER: &str = ":scope > thead > tr, :scope > * > tr > th[scope=col], \
                             :scope > * > tr:is(:first-child, :nth-child(2)):not(:last-child) > :is(th + th:last-child, th:only-child)";
const ONLY_IN_LAYOUTS: &str = "table, h1, h2, h3, nav, main, form, iframe, canvas";
const BODY_ROW: &str = ":scope > tbody > tr > td";
/// How far above its two halves a split table's own element may be.
const SPLIT_DEPTH: usize = 5;

pub struct HtmlLibrary(());

impl HtmlLibrary {
    /// Also has the page's mask cover the cells of masked columns.
    pub fn install() -> Self {
        cells::follow(CellRule { is_masked: mask::is_masked_cell, within: mask::masked_cells_in });
        Self(())
    }
}

impl Library for HtmlLibrary {
    fn naming(&self) -> Naming {
        Naming { name: NAME, class: Class::Html, surfaces: "table(s)" }
    }

    fn surfaces(&self, scope: &Scope) -> Vec<Element> {
        let candidates = QUICK_ROOTS.iter().flat_map(|selector| scope.select(selector));
        let wholes = candidates.filter(|own| matches(own, ROOTS) && whole_around(own).is_none());
        let mut surfaces: Vec<_> = wholes.filter_map(listed_as).collect();
        surfaces.sort_by(|one, other| match one.compare_document_position(other) {
            0 => Ordering::Equal,
            place if place & Node::DOCUMENT_POSITION_FOLLOWING != 0 => Ordering::Less,
            _ => Ordering::Greater,
        });
        surfaces.dedup();
        surfaces
    }

    fn grid_on(&self, surface: &Element) -> Option<Rc<dyn PageGrid>> {
        Some(Rc::new(HtmlTable::new(surface)))
    }

    fn grid_of(&self, instance: &Js) -> Option<Rc<dyn PageGrid>> {
        let root = as_element(instance).filter(|own| own.is_connected() && matches(own, ROOTS))?;
        self.grid_on(&surface_around(&root)?)
    }

    fn unreadable(&self, scope: &Scope) -> Vec<Element> {
        unreadable::in_scope(scope)
    }
}

/// The table that an element is a part of, listed or not. None in a document or a picker.
pub fn surface_around(part: &Element) -> Option<Element> {
    let root = std::iter::successors(closest(part, ROOTS), whole_around).last()?;
    closest(&root, NEVER_DATA).is_none().then(|| split_around(&root).unwrap_or(root))
}

/// The table of which this one is only the header, the body or a pane.
fn whole_around(root: &Element) -> Option<Element> {
    closest(&root.parent_element()?, ROOTS_AND_NESTS).filter(|outer| !matches(outer, NESTS))
}

fn first(root: &Element, selector: &str) -> Option<Element> {
    root.query_selector(selector).ok().flatten()
}

fn has(root: &Element, selector: &str) -> bool {
    first(root, selector).is_some()
}

fn listed_as(root: Element) -> Option<Element> {
    if closest(&root, NEVER_DATA).is_some() || matches(&root, "[role=presentation], [role=none]") {
        return None;
    }
    if matches(&root, KITS) {
        return Some(root);
    }
    let is_table = matches(&root, "table");
    if let Some(whole) = is_table.then(|| split_around(&root)).flatten() {
        return Some(whole);
    }
    let has_header = (is_table && has(&root, COLUMN_HEADER))
        || (matches(&root, "[role]") && has(&root, "[role=columnheader]"));
    let is_data = has_header
        || (closest(&root, PICKERS).is_none()
            && (if is_table { is_regular(&root) } else { has(&root, CELLS) }));
    (is_data && !is_calendar(&root)).then_some(root)
}

/// Many a kit keeps the header in sight by putting it in a table of its own, before the body's.
fn split_around(half: &Element) -> Option<Element> {
    if matches(half, SCROLL_PARTS) {
        return closest(half, SCROLL_WHOLE);
    }
    if !matches(half, "table") || (has(half, BODY_ROW) && has(half, ":scope > thead > tr")) {
        return None;
    }
    let mut outer =
        std::iter::successors(half.parent_element(), |own| own.parent_element()).take(SPLIT_DEPTH);
    let (whole, tables) = outer.find_map(|own| {
        let tables = Js::of(&own).call("getElementsByTagName", ("table",)).ok()?;
        tables.item(1).is_object().then_some((own, tables))
    })?;
    let (head, body) = (as_element(tables.item(0))?, as_element(tables.item(1))?);
    let is_split = has(&head, ":scope > thead > tr")
        && !has(&head, BODY_ROW)
        && !has(&body, COLUMN_HEADER)
        && head.parent_element() != body.parent_element()
        && !matches(&whole, "body")
        && tables
            .items()
            .skip(2)
            .filter_map(as_element)
            .all(|other| body.contains(Some(&other)) || !has(&other, BODY_ROW));
    is_split.then_some(whole)
}

/// With no header, it is data only if it has rows of one width, and nothing that a page or a form is laid out with.
fn is_regular(table: &Element) -> bool {
    let rows = Js::of(table).get("rows");
    let width = |row: usize| rows.item(row).get("cells").len();
    let (count, widest) = (rows.len(), width(0).max(width(1)));
    count >= 2
        && widest >= 2
        && [0, 1, count / 2, count - 1].iter().filter(|row| width(**row) == widest).count() >= 3
        && !has(table, ONLY_IN_LAYOUTS)
        && !(has(table, FIELDS) && (widest == 2 || has(table, "label[for]")))
}

/// A month's second row of days has seven numbers that follow each other, perhaps after the week's own.
fn is_calendar(root: &Element) -> bool {
    let week =
        first(root, ":is(tr, [role=row]):nth-child(3):has(> :nth-child(7)):not(:has(> :nth-child(9)))");
    let day = |cell: Element| {
        let text = text_property(&cell, "textContent")?;
        let digits: String = text.trim_start().chars().take_while(char::is_ascii_digit).take(2).collect();
        digits.parse::<usize>().ok()
    };
    let days = |row: &Element| {
        children(row).map(day).collect::<Vec<_>>().into_iter().rev().take(7).collect::<Option<Vec<_>>>()
    };
    let runs_on = |days: &[usize]| days.iter().zip(days.iter().skip(1)).all(|(later, day)| *later == day + 1);
    week.is_some_and(|week| {
        let next = week.next_element_sibling().and_then(|next| days(&next));
        days(&week).zip(next).is_some_and(|(days, next)| runs_on(&[next, days].concat()))
    })
}
