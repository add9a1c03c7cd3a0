//! `ui_screenshot`. A script can't photograph a page, but it can ask a grid to draw, or the hosting browser to look.

use std::rc::Rc;

use bridge_engine::grid::Cell;
use bridge_engine::reply::{Json, Reply};
use bridge_grid::GridGeometry;
use bridge_page::call::CallContext;
use bridge_page::dom::geometry::{Mapping, Rect, frames_around, rect_of, viewport};
use bridge_page::dom::{ancestors, describe, is_shown, style, wait};
use bridge_page::host::Host;
use bridge_page::mask;
use bridge_page::picture::Drawing;
use serde::Serialize;
use vtable_tools::catalog::cell::{CellAddress, Screenshot};
use vtable_tools::host::Service;
use vtable_tools::image::{ImageType, LEAST_DENSITY, Picture};
use vtable_tools::{Code, Error, Result};
use web_sys::Element;

use super::target::{CellName, Target};
use crate::listing::Bound;
use crate::mask::MaskedGrid;
use crate::tables::PageTables;

const DRAWN_WITHIN_MS: f64 = 1500.0;
/// Enough for the keys of a result other than the image.
const OTHER_KEYS_BYTES: usize = 450;
const ONLY_CANVASES: &str = "Only tables on a canvas can be pictured, since a page's scripts can't see how HTML is drawn. \
                           Use ui_snapshot for the rest of the page, or open it with browser_open.";

#[derive(Serialize)]
struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<&'a str>,
    #[serde(rename = "box")]
    area: Rect,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// The hub adds one that the browser took.
    #[serde(flatten)]
    picture: Option<Picture>,
}

/// What to picture.
struct Subject<'a> {
    table: &'a Bound,
    grid: Rc<dyn GridGeometry>,
    /// In the surface's own pixels.
    area: Rect,
    /// Whether that is only a part of what was asked for.
    is_partial: bool,
}

pub async fn handle(
    args: &Screenshot,
    tables: &PageTables,
    element: Option<Element>,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let room = reply.max_bytes.saturating_sub(OTHER_KEYS_BYTES);
    let body = match &call.host {
        Some(host) if args.cell.table.is_none() && !names_cell(&args.cell) => {
            of_page(args, element, tables, host, room).await?
        }
        host => of_table(args, element, tables, host.as_ref(), room).await?,
    };
    reply.sample(0, |_| &body)
}

fn names_cell(cell: &CellAddress) -> bool {
    cell.col.is_some() || cell.row.is_some() || cell.field.is_some() || cell.r#where.is_some()
}

async fn of_page<'a>(
    args: &Screenshot,
    element: Option<Element>,
    tables: &PageTables,
    host: &Host,
    room: usize,
) -> Result<Body<'a>> {
    let undrawn =
        until_drawn(|| tables.listing.of_libraries().find_map(|table| Subject::whole(table).ok()?.undrawn()))
            .await;
    let (wanted, frames) = match (args.r#box.as_deref(), &element) {
        (None, None) => (viewport(), Vec::new()),
        (Some(text), None) => (parse_box(text)?, Vec::new()),
        (None, Some(element)) if is_shown(element) => (rect_of(element), frames_around(element).collect()),
        (None, Some(element)) => return Err(Code::Covered.error(format!("{} is hidden.", describe(element)))),
        (Some(_), Some(_)) => return Err(Code::BadArguments.error("Pass `box` or an element, not both.")),
    };
    let area = capture(host, wanted, &frames, room).await?;
    Ok(Body { table: None, area, notes: notes(falls_short(area, wanted), undrawn), picture: None })
}

async fn of_table<'a>(
    args: &Screenshot,
    element: Option<Element>,
    tables: &'a PageTables,
    host: Option<&Host>,
    room: usize,
) -> Result<Body<'a>> {
    // Chosen anew at each look, because the user may scroll meanwhile.
    let choose = || Subject::choose(args, element.as_ref(), tables);
    let undrawn = until_drawn(|| choose().ok()?.undrawn()).await;
    let Subject { table: bound, grid, area, is_partial } = choose()?;
    let table = Some(bound.name.as_str());
    let wanted = Mapping::of(grid.surface()).rect(area);
    if let Some(host) = host {
        let area = capture(host, wanted, &frames_around(grid.surface()).collect::<Vec<_>>(), room).await?;
        let notes = notes(is_partial || falls_short(area, wanted), undrawn);
        return Ok(Body { table, area, notes, picture: None });
    }
    let (drawing, density) = draw(&MaskedGrid::of(bound)?, area)?;
    let picture = drawing.fit(room, ImageType::choices(args.path.is_saved), LEAST_DENSITY / density)?;
    let notes = notes(is_partial, undrawn).into_iter().chain(picture.note()).collect();
    Ok(Body { table, area: wanted, notes, picture: Some(picture) })
}

/// Waits for `undrawn` to name no library that has cells left to draw. Returns the one that it still names.
async fn until_drawn(undrawn: impl Fn() -> Option<String>) -> Option<String> {
    let is_drawn = wait::until(DRAWN_WITHIN_MS, || undrawn().is_none().then_some(())).await.is_some();
    if is_drawn { None } else { undrawn() }
}

/// Has the browser picture as much of `wanted` as the viewport and `frames` leave in sight, and returns that.
async fn capture(host: &Host, wanted: Rect, frames: &[Element], room: usize) -> Result<Rect> {
    let in_sight = frames.iter().map(rect_of).chain([viewport()]).try_fold(wanted, Rect::intersection);
    let area = in_sight.filter(|area| area.width >= 1.0 && area.height >= 1.0).ok_or_else(|| {
        Code::Covered
            .error("It is outside the viewport, and a screenshot moves nothing. Hover over it first.")
    })?;
    host.ask(Service::Capture { area: area.into(), room }).await.map(|()| area)
}

fn falls_short(area: Rect, wanted: Rect) -> bool {
    wanted.width - area.width > 1.0 || wanted.height - area.height > 1.0
}

fn notes(is_partial: bool, undrawn: Option<String>) -> Vec<String> {
    let notes = [
        is_partial.then(|| "The rest is out of sight.".into()),
        undrawn.map(|library| format!("{library} has not drawn every cell yet.")),
        (mask::of_page().is_set() || mask::regions::are_set())
            .then(|| "What the page masks is painted grey.".into()),
    ];
    notes.into_iter().flatten().collect()
}

impl<'a> Subject<'a> {
    fn choose(args: &Screenshot, element: Option<&Element>, tables: &'a PageTables) -> Result<Self> {
        match (names_cell(&args.cell), args.r#box.as_deref(), element) {
            (false, None, None) => Self::whole(tables.listing.pick(args.cell.table.as_deref())?),
            (true, None, None) => Self::cell(&Target::resolve(tables, &CellName::of(&args.cell))?, tables),
            (false, Some(text), None) => Self::within(parse_box(text)?, args.cell.table.as_deref(), tables),
            (false, None, Some(element)) if args.cell.table.is_none() => Self::element(element, tables),
            _ => Err(Code::BadArguments
                .error("Pass a cell or `box`, with `table` if need be; or an element alone.")),
        }
    }

    fn whole(table: &'a Bound) -> Result<Self> {
        let grid = table.geometry()?;
        let area = grid.surface_rect();
        if !table.visible || area.width < 1.0 || area.height < 1.0 {
            return Err(table.not_displayed());
        }
        Ok(Self { table, grid, area, is_partial: false })
    }

    /// A table's surface, its library's element around that, or the container that the app gave it.
    fn element(element: &Element, tables: &'a PageTables) -> Result<Self> {
        let is_named = |table: &&Bound| ancestors(table.grid.surface()).take(3).any(|own| own == *element);
        let not_a_table =
            || Code::Unsupported.error(format!("{} is not a table. {ONLY_CANVASES}", describe(element)));
        Self::whole(tables.listing.of_libraries().find(is_named).ok_or_else(not_a_table)?)
    }

    /// The part of `wanted` that lies in `window`, if any does.
    fn narrowed(self, wanted: Rect, window: Rect) -> Option<Self> {
        let area = wanted.intersection(window).filter(|area| area.width >= 1.0 && area.height >= 1.0)?;
        Some(Self { area, is_partial: falls_short(area, wanted), ..self })
    }

    fn cell(target: &Target, tables: &'a PageTables) -> Result<Self> {
        let (whole, grid) = (Self::whole(tables.listing.pick(Some(&target.table.name))?)?, &target.grid);
        let at = target.cell()?.ok_or_else(out_of_sight)?;
        whole.narrowed(grid.cell_rect(at)?, grid.window_for(at)?).ok_or_else(out_of_sight)
    }

    /// `wanted` is in the top viewport.
    fn within(wanted: Rect, name: Option<&str>, tables: &'a PageTables) -> Result<Self> {
        let tables = match name {
            Some(_) => vec![Self::whole(tables.listing.pick(name)?)?],
            None => {
                let masters =
                    tables.listing.meant_and_others().0.into_iter().filter(|table| table.master.is_none());
                masters.filter_map(|table| Self::whole(table).ok()).collect()
            }
        };
        let mut parts = tables.into_iter().filter_map(|whole| {
            let (mapping, canvas) = (Mapping::of(whole.grid.surface()), whole.area);
            let (start, end) = (mapping.back(wanted.at(0.0, 0.0)), mapping.back(wanted.at(1.0, 1.0)));
            whole.narrowed(Rect::between(start.x, start.y, end.x, end.y), canvas)
        });
        match (parts.next(), parts.next()) {
            (Some(part), None) => Ok(part),
            (Some(one), Some(other)) => Err(Code::Ambiguous.error(format!(
                "The box lies over {} and {}. Pass `table`.",
                one.table.name, other.table.name
            ))),
            (None, _) => {
                Err(Code::Unsupported.error(format!("The box is outside the grid. {ONLY_CANVASES}")))
            }
        }
    }

    /// The grid's library, if there are gaps.
    fn undrawn(&self) -> Option<String> {
        (self.has_gaps() == Ok(true)).then(|| self.grid.library().into())
    }

    /// Whether the grid has yet to make a cell that is in sight within the area.
    fn has_gaps(&self) -> Result<bool> {
        let (grid, (cols, rows)) = (&self.grid, self.grid.visible_lines()?);
        let is_within = |at| {
            let shown = grid.cell_rect(at).ok().zip(grid.window_for(at).ok());
            shown.and_then(|(cell, window)| cell.intersection(window)?.intersection(self.area)).is_some()
        };
        let mut cells = rows.iter().flat_map(|&row| cols.iter().map(move |&col| Cell { col, row }));
        Ok(cells.any(|at| !grid.is_drawn(at) && is_within(at)))
    }
}

fn out_of_sight() -> Error {
    Code::Covered.error(
        "The cell is out of sight, and a screenshot moves nothing. Scroll to it with vtable_view first.",
    )
}

fn parse_box(text: &str) -> Result<Rect> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    match text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[x, y, width, height]) if width > 0.0 && height > 0.0 => Ok(Rect { x, y, width, height }),
        _ => Err(Code::BadArguments.error("`box` must be x,y,width,height, as in \"40,120,300,80\".")),
    }
}

/// Also returns how many of the drawing's pixels there are to each of the grid's own.
fn draw(grid: &MaskedGrid, area: Rect) -> Result<(Drawing, f64)> {
    let (canvas, density) = grid.draw()?;
    // Whole pixels are copied without a blur.
    let [left, top, right, bottom] =
        [area.x, area.y, area.right(), area.bottom()].map(|edge| (edge * density).round());
    let part = Rect::between(left, top, right, bottom);
    Ok((Drawing { canvas, part, backdrop: backdrop_of(grid.grid.surface()) }, density))
}

/// A theme may be transparent, with light text that only the page's dark background makes legible.
fn backdrop_of(canvas: &Element) -> Vec<String> {
    let around = ancestors(canvas).chain(frames_around(canvas).flat_map(|frame| ancestors(&frame)));
    let colours =
        around.map(|element| style(&element, "background-color")).filter(|colour| !colour.is_empty());
    let mut colours: Vec<_> = colours.chain(["white".into()]).collect();
    colours.reverse();
    colours
}
