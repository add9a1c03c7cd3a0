//! Where a grid's notice goes.

use bridge_engine::grid::Cell;
use bridge_grid_tools::ViewStatus;
use bridge_page::dom::geometry::{Mapping, Rect, frames_around, hit, rect_of, viewport};
use bridge_page::dom::tree::is_within;
use bridge_page::dom::{is_shown, parent_of};
use web_sys::Element;

const MARGIN: f64 = 10.0;
/// In a window narrower than this, the badge in its corner would lie on the notice.
const NARROW_WINDOW: f64 = 900.0;
const BADGE_ROOM: f64 = 44.0;
/// How many heights are tried, from one edge of the grid to the other.
const HEIGHTS: u8 = 8;

/// The grid's frozen last rows, within its surface. They hold totals, which no scrolling would bring out from under a notice.
pub fn footer_of(status: &ViewStatus) -> Option<Rect> {
    let grid = status.grid.clone().geometry().ok()?;
    let dimensions = grid.dimensions();
    let first = dimensions.rows.checked_sub(dimensions.frozen.bottom).filter(|row| *row < dimensions.rows)?;
    let [first, last] = [first, dimensions.rows - 1].map(|row| grid.cell_rect(Cell { col: 0, row }).ok());
    Some(Rect { height: last?.bottom() - first?.y, ..first? })
}

/// The top left corner for a notice of this size: at the grid's bottom or top, or as near to that as the user can see
/// the grid. None if they can't, as behind a dialog.
pub fn place(surface: &Element, footer: Option<Rect>, size: Rect, prefers_top: bool) -> Option<(f64, f64)> {
    let (grid, window) = (parent_of(surface).filter(|_| is_shown(surface))?, viewport());
    let mut bounds = frames_around(surface).map(|frame| rect_of(&frame)).chain([window]);
    let seen = bounds.try_fold(rect_of(surface), Rect::intersection)?;
    let floor = window.bottom() - if window.width < NARROW_WINDOW { BADGE_ROOM } else { 0.0 };
    let lowest = seen.bottom().min(floor) - MARGIN - size.height;
    let footer = footer.map(|footer| Mapping::of(surface).rect(footer));
    let footer = footer.filter(|footer| lowest < footer.bottom() && footer.y < lowest + size.height);
    let lowest = footer.map_or(lowest, |footer| footer.y - size.height);
    let highest = lowest.min(seen.y + MARGIN);
    let (first, last) = if prefers_top { (highest, lowest) } else { (lowest, highest) };
    let mut tops = (0..HEIGHTS).map(|step| first + (last - first) * f64::from(step) / f64::from(HEIGHTS - 1));
    let shows_grid = |top: f64, across: f64| {
        let row = Rect { y: (top + size.height / 2.0).max(seen.y + 1.0), height: 0.0, ..seen };
        hit(row.at(across, 0.0)).is_some_and(|hit| is_within(&hit.element, &grid))
    };
    let across = |top| [0.5, 0.25, 0.75].into_iter().find(|across| shows_grid(top, *across));
    let (top, across) = tops.find_map(|top| Some((top, across(top)?)))?;
    let left = seen.at(across, 0.0).x - size.width / 2.0;
    Some((left.min(window.right() - MARGIN - size.width).max(MARGIN), top.max(0.0)))
}
