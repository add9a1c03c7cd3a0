//! Finds the point at which a press reaches a cell, or a mark in it, and nothing else.

use bridge_page::dom::geometry::{Mapping, Point, Rect, hit};
use bridge_page::dom::{self, wait};
use bridge_page::js::Js;
use vtable_tools::{Code, Error, Result};

use super::target::Target;
use crate::GridTools;
use crate::adapter::{Cell, Grid, Mark, MarkKind, Setting};
use crate::catalog::Page;

/// Within 8 pixels of a cell's edge a press resizes, and is no click.
const EDGE: f64 = 10.0;
const DRAWN_WITHIN_MS: f64 = 1500.0;
/// Long enough for a dialog to finish closing.
const UNCOVERED_WITHIN_MS: f64 = 600.0;

pub struct Aim {
    pub at: Cell,
    pub mark: Option<Mark>,
    /// In the top viewport.
    pub point: Point,
}

/// Points to try, best first, in the canvas's own pixels.
pub fn candidates(grid: &Grid, at: Cell, mark: Option<&Mark>) -> Result<Vec<Point>> {
    let (cell, window) = (grid.cell_rect(at)?, grid.window_for(at)?);
    let inner = Rect::between(cell.x + EDGE, cell.y + EDGE, cell.right() - EDGE, cell.bottom() - EDGE);
    let area = match mark {
        Some(mark) => mark.area.intersection(window),
        None => inner.intersection(window).or(cell.intersection(window)),
    };
    let (across, down): (&[f64], &[f64]) = match mark {
        Some(_) => (&[0.5, 0.25, 0.75], &[0.5, 0.25, 0.75]),
        None => (&[0.5, 0.3, 0.7, 0.1, 0.9, 0.01, 0.99], &[0.5, 0.01, 0.99]),
    };
    let points = area.into_iter().flat_map(|area| {
        down.iter().flat_map(move |down| across.iter().map(move |across| area.at(*across, *down)))
    });
    // A press on the cell must not land on its Delete button, nor one on a menu icon on the sort icon under it.
    let mut others = grid.marks(at);
    others.retain(|other| mark.is_none_or(|mark| other.area != mark.area));
    let is_near = |other: &Mark, point: Point| {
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
        mark.is_none() && others.iter().any(|other| other.evidence.is_some() && is_near(other, *point))
    };
    Ok(clear.into_iter().chain(on_text.into_iter().filter(|point| !is_on_control(point))).collect())
}

/// What keeps a press at this point from reaching the cell.
pub fn obstacle(grid: &Grid, at: Cell, own: Point) -> Option<String> {
    match hit(Mapping::of(&bridge_page::js::Js::of((&grid.canvas()).clone()).unchecked_into::<web_sys::Element>()).point(own)) {
        None => Some("the edge of the viewport".into()),
        Some(hit) if hit.element != bridge_page::js::Js::of((grid.canvas()).clone()).unchecked_into::<web_sys::Element>() => Some(dom::describe(&hit.element)),
        Some(_) => grid.drawn_over(at, own),
    }
}

/// The mark that `wanted` names: by its kind, its label, or a part of one label.
fn find_mark(grid: &Grid, at: Cell, wanted: &str) -> Result<Mark> {
    let (marks, wanted) = (grid.marks(at), wanted.trim().to_lowercase());
    let kind = if wanted == "collapse" { MarkKind::Expand.name() } else { &wanted };
    let tests: [&dyn Fn(&Mark) -> bool; 3] =
        [&|mark| mark.label.to_lowercase() == wanted, &|mark| mark.kind.name() == kind, &|mark| {
            !wanted.is_empty() && mark.label.to_lowercase().contains(&wanted)
        }];
    let found = tests
        .iter()
        .map(|test| marks.iter().filter(|mark| test(mark)).collect::<Vec<_>>())
        .find(|found| !found.is_empty());
    match found.as_deref() {
        Some([mark]) if mark.disabled => {
            Err(Code::NotEditable.error(format!("The {} is disabled.", mark.kind.name())))
        }
        Some([mark]) => Ok(Mark::clone(mark)),
        Some(_) => Err(Code::Ambiguous
            .error(format!("`target` fits several things in the cell. It has: {}.", list(&marks)))),
        None => Err(Code::NotFound.error(format!(
            "The cell at col {}, row {} has no `{wanted}`. It has: {}.",
            at.col,
            at.row,
            list(&marks)
        ))),
    }
}

/// What to pass as `target` for a mark.
pub fn name_of(mark: &Mark) -> &str {
    if mark.label.is_empty()
        || !matches!(mark.kind, MarkKind::Custom | MarkKind::Icon | MarkKind::Button | MarkKind::Radio)
    {
        mark.kind.name()
    } else {
        &mark.label
    }
}

fn list(marks: &[Mark]) -> String {
    let names: Vec<_> =
        marks.iter().take(20).map(|mark| vtable_tools::clip(name_of(mark), 40).into_owned()).collect();
    if names.is_empty() { "nothing to press but the cell itself".into() } else { names.join(", ") }
}

/// Scrolls the page, and whatever else holds the grid, to a point on the canvas.
fn scroll_page_to(grid: &Grid, own: Point, alignment: &str) -> Result<()> {
    let marker = grid.canvas().get("ownerDocument").call("createElement", ("div",))?;
    marker.get("style").set(
        "cssText",
        format!("position:absolute;left:{}px;top:{}px;width:1px;height:1px;scroll-margin:8px", own.x, own.y),
    )?;
    grid.element().call("append", (&marker,))?;
    let options = Js::object([
        ("block", alignment.into()),
        ("inline", alignment.into()),
        ("behavior", "instant".into()),
    ]);
    let scrolled = marker.call("scrollIntoView", (options,));
    marker.call("remove", ()).and(scrolled).map(drop)
}

impl Aim {
    /// Brings the cell into sight and finds where to press it. On a refusal the grid's view is as it was.
    pub async fn take(target: &Target, wanted: Option<&str>, page: &Page, tools: &GridTools) -> Result<Self> {
        let before = target.grid().settings();
        let aim = async { Self::find(target, target.bring_up(page, tools)?, wanted).await }.await;
        if aim.is_err() && target.grid().is_live() {
            let moved = before.iter().zip(target.grid().settings()).filter(|(before, now)| **before != *now);
            let mut positions = moved
                .map(|(before, _)| before)
                .filter(|before| matches!(before, Setting::Page(_) | Setting::Scroll(_)));
            tools.trails.changing(&target.table, &page.listing, |_| {
                positions.try_for_each(|before| target.grid().apply(before).map(drop))
            })?;
        }
        aim
    }

    async fn find(target: &Target, at: Cell, wanted: Option<&str>) -> Result<Self> {
        let grid = target.grid();
        if wait::until(DRAWN_WITHIN_MS, || grid.is_drawn(at).then_some(())).await.is_none() {
            let why = if wait::is_hidden() {
                "it draws slowly in a background tab. Bring the tab to the front"
            } else {
                "try again"
            };
            return Err(Code::Timeout.error(format!("VTable has not drawn the cell yet; {why}.")));
        }
        if let Some(wanted) = wanted {
            grid.scroll_clear(at, find_mark(grid, at, wanted)?.area)?;
        }
        for alignment in ["nearest", "center"] {
            match Self::measure(target, at, wanted) {
                Err(error) if error.code == Code::Covered => {
                    let mark = wanted.map(|wanted| find_mark(grid, at, wanted)).transpose()?;
                    candidates(grid, at, mark.as_ref())?
                        .first()
                        .map_or(Ok(()), |own| scroll_page_to(grid, *own, alignment))?;
                }
                aim => return aim,
            }
        }
        Self::once_uncovered(target, at, wanted).await
    }

    /// Measures again and again for a moment, with no scrolling, while the cell is covered.
    pub async fn once_uncovered(target: &Target, at: Cell, wanted: Option<&str>) -> Result<Self> {
        let uncovered = || {
            Some(Self::measure(target, at, wanted))
                .filter(|aim| !matches!(aim, Err(Error { code: Code::Covered, .. })))
        };
        wait::until(UNCOVERED_WITHIN_MS, uncovered).await.unwrap_or_else(|| Self::measure(target, at, wanted))
    }

    fn measure(target: &Target, at: Cell, wanted: Option<&str>) -> Result<Self> {
        let grid = target.grid();
        target.confirm(at)?;
        let mark = wanted.map(|wanted| find_mark(grid, at, wanted)).transpose()?;
        let points = candidates(grid, at, mark.as_ref())?;
        let blocked = |own: Point| {
            let misses = || {
                mark.as_ref()
                    .is_some_and(|mark| !grid.reaches(mark, own))
                    .then(|| "another shape in the cell".into())
            };
            obstacle(grid, at, own).or_else(misses)
        };
        if let Some(own) = points.iter().find(|own| blocked(**own).is_none()) {
            return Ok(Self { at, point: Mapping::of(&bridge_page::js::Js::of((&grid.canvas()).clone()).unchecked_into::<web_sys::Element>()).point(*own), mark });
        }
        let is_in_window = grid.cell_rect(at)?.intersection(grid.window_for(at)?).is_some();
        Err(match points.first().and_then(|own| blocked(*own)) {
            None if is_in_window && mark.is_none() => Code::Ambiguous.error(format!(
                "The cell is filled by what can be pressed in it. Pass `target`: {}.",
                list(&grid.marks(at))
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
