//! What looks like a grid, but has no rows that HTML or ARIA would name.

use bridge_page::dom::scopes::Scope;
use bridge_page::dom::{ancestors, attribute, children, matches, select};
use web_sys::Element;

use crate::markup::{ROOTS, ROWS, closest};
use crate::mask::words;

const GRID_ROLES: &str = "[role=grid], [role=treegrid]";
/// The second cell of a row that only its class calls one.
const CLASSED_CELL: &str = "[class*=row i] > [class*=cell i]:first-child + [class*=cell i]";
/// Other tools read these, or they hold no records.
const KNOWN: &str =
    "[class*=vtable], [id^=univer], [contenteditable=true], [class*=picker i], [class*=calendar i]";
const LEAST_ROWS: usize = 3;
const LEAST_CANVAS: (i32, i32) = (200, 100);

pub fn in_scope(scope: &Scope) -> Vec<Element> {
    let canvases = scope.select("canvas").filter(is_grids_canvas);
    let empty = scope
        .select(GRID_ROLES)
        .filter(|own| matches(own, "[aria-rowcount]") && select(own, ROWS).next().is_none());
    let is_row = |own: &Element| own.query_selector(CLASSED_CELL).is_ok_and(|cell| cell.is_some());
    let first_rows = scope
        .select(CLASSED_CELL)
        .filter_map(|cell| cell.parent_element())
        .filter(|row| closest(row, ROOTS).is_none());
    let mut bodies: Vec<_> = first_rows.filter_map(|row| row.parent_element()).collect();
    bodies.dedup();
    bodies.retain(|body| children(body).filter(is_row).take(LEAST_ROWS).count() == LEAST_ROWS);
    let mut found: Vec<Element> = Vec::new();
    for own in empty.chain(canvases).chain(bodies).filter(|own| closest(own, KNOWN).is_none()) {
        if found.iter().all(|outer| !outer.contains(Some(&own))) {
            found.push(own);
        }
    }
    found
}

/// By its roles, or by what it or its wrapper is called. A chart in a CSS grid is not meant.
fn is_grids_canvas(canvas: &Element) -> bool {
    let called = |own: &Element| {
        words(&["class", "id", "data-testid"].map(|name| attribute(own, name).unwrap_or_default()).join(" "))
    };
    let is_grids = |own: Element| {
        let name = called(&own).concat();
        matches(&own, GRID_ROLES)
            || ["datagrid", "datatable", "spreadsheet"].iter().any(|word| name.contains(word))
    };
    canvas.client_width() >= LEAST_CANVAS.0
        && canvas.client_height() >= LEAST_CANVAS.1
        && (select(canvas, GRID_ROLES).next().is_some()
            || called(canvas).iter().any(|word| ["grid", "table", "sheet"].contains(&word.as_str()))
            || ancestors(canvas).take(4).any(is_grids))
}
