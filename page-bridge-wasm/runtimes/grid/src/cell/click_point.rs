//! Finds the point at which a press reaches a cell, or a part in it, and nothing else.

use bridge_engine::grid::{Aspect, Cell};
use bridge_grid::{GridGeometry, Part, PartKind};
use bridge_page::dom::geometry::{Mapping, Point, Rect, hit};
use bridge_page::dom::tree::is_within;
use bridge_page::dom::{self, wait};
use bridge_page::js::{Js, thrown};
use vtable_tools::{Code, Error, Result};

use super::target::Target;
use crate::GridTools;
use crate::tables::PageTables;
use crate::view::settings;

/// Within 8 pixels of a cell's edge a press resizes, and is no click.
const EDGE: f64 = 10.0;
const DRAWN_WITHIN_MS: f64 = 1500.0;
/// Long enough for a dialog to finish closing.
const UNCOVERED_WITHIN_MS: f64 = 600.0;

pub struct ClickPoint {
    pub at: Cell,
    pub part: Option<Part>,
    /// In the top viewport.
    pub point: Point,
}

/// Points to try, best first, in the surface's own pixels.
pub fn candidates(grid: &dyn GridGeometry, at: Cell, part: Option<&Part>) -> Result<Vec<Point>> {
    let (cell, window) = (grid.cell_rect(at)?, grid.window_for(at)?);
    let inner = Rect::between(cell.x + EDGE, cell.y + EDGE, cell.right() - EDGE, cell.bottom() - EDGE);
    let area = match part {
        Some(part) => part.area.intersection(window),
        None => inner.intersection(window).or(cell.intersection(window)),
    };
    let (across, down): (&[f64], &[f64]) = match part {
        Some(_) => (&[0.5, 0.25, 0.75], &[0.5, 0.25, 0.75]),
        None => (&[0.5, 0.3, 0.7, 0.1, 0.9, 0.01, 0.99], &[0.5, 0.01, 0.99]),
    };
    let points = area.into_iter().flat_map(|area| {
        down.iter().flat_map(move |down| across.iter().map(move |across| area.at(*across, *down)))
    });
    // A press on the cell must not land on its Delete button, nor one on a menu icon on the sort icon under it.
    let mut others = grid.parts(at);
    others.retain(|other| part.is_none_or(|part| other.area != part.area));
    let is_near = |other: &Part, point: Point| {
        Rect::between(
            other.area.x - 2.0,
            other.area.y - 2.0,
            other.area.right() + 2.0,
            other.area.bottom() + 2.0,
        )
        .contains(point)
    };
    let (clear, on_text): (Vec<_>, Vec<_>) =
        points.partition(|point| !others.iter().any(|other| is_near(other, *point)));
    let is_on_control = |point: &Point| {
        part.is_none() && others.iter().any(|other| other.cue.is_some() && is_near(other, *point))
    };
    Ok(clear.into_iter().chain(on_text.into_iter().filter(|point| !is_on_control(point))).collect())
}

/// What keeps a press at this point from reaching the cell.
pub fn obstacle(grid: &dyn GridGeometry, at: Cell, own: Point) -> Option<String> {
    match hit(Mapping::of(grid.surface()).point(own)) {
        None => Some("the edge of the viewport".into()),
        Some(hit) if !is_within(&hit.element, grid.surface()) => Some(dom::describe(&hit.element)),
        Some(_) => grid.drawn_over(at, own),
    }
}

/// The part that `wanted` names: by its kind, its label, or a part of one label.
fn find_part(grid: &dyn GridGeometry, at: Cell, wanted: &str) -> Result<Part> {
    let (parts, wanted) = (grid.parts(at), wanted.trim().to_lowercase());
    let kind = if wanted == "collapse" { PartKind::Expand.name() } else { &wanted };
    let tests: [&dyn Fn(&Part) -> bool; 3] =
        [&|part| part.label.to_lowercase() == wanted, &|part| part.kind.name() == kind, &|part| {
            !wanted.is_empty() && part.label.to_lowercase().contains(&wanted)
        }];
    let found = tests
        .iter()
        .map(|test| parts.iter().filter(|part| test(part)).collect::<Vec<_>>())
        .find(|found| !found.is_empty());
    match found.as_deref() {
        Some([part]) if part.disabled => {
            Err(Code::NotEditable.error(format!("The {} is disabled.", part.kind.name())))
        }
        Some([part]) => Ok(Part::clone(part)),
        Some(_) => Err(Code::Ambiguous
            .error(format!("`target` fits several things in the cell. It has: {}.", list(&parts)))),
        None => Err(Code::NotFound.error(format!(
            "The cell at col {}, row {} has no `{wanted}`. It has: {}.",
            at.col,
            at.row,
            list(&parts)
        ))),
    }
}

/// What to pass as `target` for a part.
pub fn name_of(part: &Part) -> &str {
    if part.label.is_empty()
        || !matches!(part.kind, PartKind::Custom | PartKind::Icon | PartKind::Button | PartKind::Radio)
    {
        part.kind.name()
    } else {
        &part.label
    }
}

fn list(parts: &[Part]) -> String {
    let names: Vec<_> =
        parts.iter().take(20).map(|part| vtable_tools::clip(name_of(part), 40).into_owned()).collect();
    if names.is_empty() { "nothing to press but the cell itself".into() } else { names.join(", ") }
}

/// Scrolls the page, and whatever else holds the grid, to a point on its surface.
fn scroll_page_to(grid: &dyn GridGeometry, own: Point, alignment: &str) -> Result<()> {
    let Some(document) = grid.surface().owner_document() else { return Ok(()) };
    let place =
        format!("position:absolute;left:{}px;top:{}px;width:1px;height:1px;scroll-margin:8px", own.x, own.y);
    let marker = dom::create_styled(&document, &place)?;
    grid.container().append_child(&marker).map_err(thrown)?;
    let options = Js::object([
        ("block", alignment.into()),
        ("inline", alignment.into()),
        ("behavior", "instant".into()),
    ]);
    let scrolled = dom::invoke(&marker, "scrollIntoView", (options,));
    marker.remove();
    scrolled.map(drop)
}

impl ClickPoint {
    /// Brings the cell into sight and finds where to press it. On a refusal the grid's view is as it was.
    pub async fn find(
        target: &Target,
        wanted: Option<&str>,
        tables: &PageTables,
        tools: &GridTools,
    ) -> Result<Self> {
        let before = settings(&target.table);
        let found =
            async { Self::find_in(target, target.bring_into_sight(tables, tools)?, wanted).await }.await;
        if let (true, Some(view)) = (found.is_err() && target.grid.is_live(), target.grid.view()) {
            let now = view.settings();
            let mut moved = before
                .iter()
                .filter(|old| matches!(old.aspect, Aspect::Page | Aspect::Scroll) && !now.contains(old));
            tools
                .view_history
                .track(&target.table, &tables.listing, |_| moved.try_for_each(|old| view.restore(old)))?;
        }
        found
    }

    async fn find_in(target: &Target, mut at: Cell, wanted: Option<&str>) -> Result<Self> {
        let grid = &*target.grid;
        if wait::until(DRAWN_WITHIN_MS, || grid.is_drawn(at).then_some(())).await.is_none() {
            let why = if wait::is_hidden() {
                "it draws slowly in a background tab. Bring the tab to the front"
            } else {
                "try again"
            };
            return Err(Code::Timeout.error(format!("{} has not drawn the cell yet; {why}.", grid.library())));
        }
        if let Some(wanted) = wanted {
            target.scroll_to(at, find_part(grid, at, wanted)?.area)?;
        }
        for alignment in ["nearest", "center"] {
            match Self::measure(target, at, wanted) {
                Err(error) if error.code == Code::Covered => {
                    let part = wanted.map(|wanted| find_part(grid, at, wanted)).transpose()?;
                    if grid.reveal(at, part.as_ref(), alignment)? {
                        // It may draw its rows anew for that.
                        wait::next_frame().await;
                        at = target.follow(at)?;
                        continue;
                    }
                    candidates(grid, at, part.as_ref())?
                        .first()
                        .map_or(Ok(()), |own| scroll_page_to(grid, *own, alignment))?;
                }
                found => return found,
            }
        }
        Self::once_uncovered(target, at, wanted).await
    }

    /// Measures again and again for a moment, with no scrolling, while the cell is covered.
    pub async fn once_uncovered(target: &Target, at: Cell, wanted: Option<&str>) -> Result<Self> {
        let uncovered = || {
            Some(Self::measure(target, at, wanted))
                .filter(|found| !matches!(found, Err(Error { code: Code::Covered, .. })))
        };
        wait::until(UNCOVERED_WITHIN_MS, uncovered).await.unwrap_or_else(|| Self::measure(target, at, wanted))
    }

    fn measure(target: &Target, at: Cell, wanted: Option<&str>) -> Result<Self> {
        let grid = &*target.grid;
        let at = target.follow(at)?;
        target.confirm(at)?;
        let part = wanted.map(|wanted| find_part(grid, at, wanted)).transpose()?;
        let points = candidates(grid, at, part.as_ref())?;
        let blocked = |own: Point| {
            let misses = || {
                part.as_ref()
                    .is_some_and(|part| !grid.lands_on(part, own))
                    .then(|| "another shape in the cell".into())
            };
            obstacle(grid, at, own).or_else(misses)
        };
        if let Some(own) = points.iter().find(|own| blocked(**own).is_none()) {
            return Ok(Self { at, point: Mapping::of(grid.surface()).point(*own), part });
        }
        let is_in_window = grid.cell_rect(at)?.intersection(grid.window_for(at)?).is_some();
        Err(match points.first().and_then(|own| blocked(*own)) {
            None if is_in_window && part.is_none() => Code::Ambiguous.error(format!(
                "The cell is filled by what can be pressed in it. Pass `target`: {}.",
                list(&grid.parts(at))
            )),
            cover => Code::Covered.error(format!(
                "The cell at col {}, row {} is covered by {}. Nothing was pressed.",
                at.col,
                at.row,
                cover.as_deref().unwrap_or("the grid's frozen rows or columns")
            )),
        })
    }
}
