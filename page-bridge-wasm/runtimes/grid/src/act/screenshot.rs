//! `ui_screenshot`. A script can't photograph a page, but it can ask VTable to draw, or the hosting browser to look.

use bridge_engine::reply::{Json, Reply};
use bridge_page::call::CallContext;
use bridge_page::dom::geometry::{Mapping, Rect, frames_around, rect_of, viewport};
use bridge_page::dom::is_shown;
use bridge_page::dom::{ancestors, describe, wait, window_of};
use bridge_page::host::Host;
use bridge_page::js::Js;
use bridge_page::picture::Drawing;
use serde::Serialize;
use vtable_tools::catalog::cell::{CellAddress, Screenshot};
use vtable_tools::host::Service;
use vtable_tools::image::{ImageType, LEAST_DENSITY, Picture};
use vtable_tools::{Code, Error, Result};

use super::target::{CellName, Target};
use crate::adapter::Grid;
use crate::catalog::Page;
use crate::tables::Bound;

const DRAWN_WITHIN_MS: f64 = 1500.0;
/// Enough for the keys of a result other than the image.
const OTHER_KEYS_BYTES: usize = 450;
const ONLY_TABLES: &str = "Only tables can be pictured, since a page's scripts can't see how HTML is drawn. \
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
    /// In the canvas's own pixels.
    area: Rect,
    /// Whether that is only a part of what was asked for.
    is_partial: bool,
}

pub async fn handle(
    args: &Screenshot,
    page: &Page,
    element: Option<Js>,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let room = reply.max_bytes.saturating_sub(OTHER_KEYS_BYTES);
    let body = match &call.host {
        Some(host) if args.cell.table.is_none() && !names_cell(&args.cell) => {
            of_page(args, element, page, host, room).await?
        }
        host => of_table(args, element, page, host.as_ref(), room).await?,
    };
    reply.sample(0, |_| &body)
}

fn names_cell(cell: &CellAddress) -> bool {
    cell.col.is_some() || cell.row.is_some() || cell.field.is_some() || cell.r#where.is_some()
}

async fn of_page<'a>(
    args: &Screenshot,
    element: Option<Js>,
    page: &Page,
    host: &Host,
    room: usize,
) -> Result<Body<'a>> {
    let is_drawn = |table: &Bound| Subject::whole(table).and_then(|whole| whole.has_gaps()) != Ok(true);
    let is_complete = until_drawn(|| page.listing.tables.iter().all(is_drawn)).await;
    let (wanted, frames) = match (args.r#box.as_deref(), &element) {
        (None, None) => (viewport(), Vec::new()),
        (Some(text), None) => (parse_box(text)?, Vec::new()),
        (None, Some(element)) if is_shown(&bridge_page::js::Js::of((element).clone()).unchecked_into::<web_sys::Element>()) => (rect_of(&bridge_page::js::Js::of((element).clone()).unchecked_into::<web_sys::Element>()), frames_around(&bridge_page::js::Js::of((element).clone()).unchecked_into::<web_sys::Node>()).collect()),
        (None, Some(element)) => return Err(Code::Covered.error(format!("{} is hidden.", describe(&bridge_page::js::Js::of((element).clone()).unchecked_into::<web_sys::Element>())))),
        (Some(_), Some(_)) => return Err(Code::BadArguments.error("Pass `box` or an element, not both.")),
    };
    let area = capture(host, wanted, &frames, room).await?;
    Ok(Body { table: None, area, notes: notes(falls_short(area, wanted), is_complete), picture: None })
}

async fn of_table<'a>(
    args: &Screenshot,
    element: Option<Js>,
    page: &'a Page,
    host: Option<&Host>,
    room: usize,
) -> Result<Body<'a>> {
    // Chosen anew at each look, because the user may scroll meanwhile.
    let choose = || Subject::choose(args, element.as_ref(), page);
    let is_complete = until_drawn(|| choose().and_then(|subject| subject.has_gaps()) != Ok(true)).await;
    let Subject { table, area, is_partial } = choose()?;
    let (grid, table) = (&table.found.grid, Some(table.name.as_str()));
    let wanted = Mapping::of(&bridge_page::js::Js::of((&grid.canvas()).clone()).unchecked_into::<web_sys::Element>()).rect(area);
    if let Some(host) = host {
        let area = capture(host, wanted, &frames_around(&bridge_page::js::Js::of((&grid.canvas()).clone()).unchecked_into::<web_sys::Node>()).collect::<Vec<_>>(), room).await?;
        let notes = notes(is_partial || falls_short(area, wanted), is_complete);
        return Ok(Body { table, area, notes, picture: None });
    }
    let (drawing, density) = draw(grid, area)?;
    let picture = drawing.fit(room, ImageType::choices(args.path.is_saved), LEAST_DENSITY / density)?;
    let notes = notes(is_partial, is_complete).into_iter().chain(picture.note()).collect();
    Ok(Body { table, area: wanted, notes, picture: Some(picture) })
}

async fn until_drawn(is_drawn: impl Fn() -> bool) -> bool {
    wait::until(DRAWN_WITHIN_MS, || is_drawn().then_some(())).await.is_some()
}

/// Has the browser picture as much of `wanted` as the viewport and `frames` leave in sight, and returns that.
async fn capture(host: &Host, wanted: Rect, frames: &[web_sys::Element], room: usize) -> Result<Rect> {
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

fn notes(is_partial: bool, is_complete: bool) -> Vec<String> {
    let notes =
        [(is_partial, "The rest is out of sight."), (!is_complete, "VTable has not drawn every cell yet.")];
    let masked = (bridge_page::mask::of_page().is_set(), "What the page masks in a grid is painted grey.");
    notes.into_iter().chain([masked]).filter(|(holds, _)| *holds).map(|(_, note)| note.into()).collect()
}

impl<'a> Subject<'a> {
    fn choose(args: &Screenshot, element: Option<&Js>, page: &'a Page) -> Result<Self> {
        match (names_cell(&args.cell), args.r#box.as_deref(), element) {
            (false, None, None) => Self::whole(page.listing.pick(args.cell.table.as_deref())?),
            (true, None, None) => Self::cell(&Target::resolve(page, &CellName::of(&args.cell))?, page),
            (false, Some(text), None) => Self::within(parse_box(text)?, args.cell.table.as_deref(), page),
            (false, None, Some(element)) if args.cell.table.is_none() => Self::element(element, page),
            _ => Err(Code::BadArguments
                .error("Pass a cell or `box`, with `table` if need be; or an element alone.")),
        }
    }

    fn whole(table: &'a Bound) -> Result<Self> {
        let area = table.found.grid.canvas_rect();
        if !table.found.visible || area.width < 1.0 || area.height < 1.0 {
            return Err(Code::Covered
                .error(format!("Table {} is not displayed. Open its tab or panel first.", table.name)));
        }
        Ok(Self { table, area, is_partial: false })
    }

    /// A table's canvas, VTable's element around that, or the container that the app gave it.
    fn element(element: &Js, page: &'a Page) -> Result<Self> {
        let is_named =
            |table: &&Bound| ancestors(&bridge_page::js::Js::of((&table.found.grid.canvas()).clone()).unchecked_into::<web_sys::Element>()).take(3).any(|own| own == bridge_page::js::Js::of((*element).clone()).unchecked_into::<web_sys::Element>());
        let not_a_table =
            || Code::Unsupported.error(format!("{} is not a table. {ONLY_TABLES}", describe(&bridge_page::js::Js::of((element).clone()).unchecked_into::<web_sys::Element>())));
        Self::whole(page.listing.tables.iter().find(is_named).ok_or_else(not_a_table)?)
    }

    /// The part of `wanted` that lies in `window`, if any does.
    fn narrowed(self, wanted: Rect, window: Rect) -> Option<Self> {
        let area = wanted.intersection(window).filter(|area| area.width >= 1.0 && area.height >= 1.0)?;
        Some(Self { area, is_partial: falls_short(area, wanted), ..self })
    }

    fn cell(target: &Target, page: &'a Page) -> Result<Self> {
        let (whole, grid) = (Self::whole(page.listing.pick(Some(&target.table.name))?)?, target.grid());
        let at = target.cell()?.ok_or_else(out_of_sight)?;
        whole.narrowed(grid.cell_rect(at)?, grid.window_for(at)?).ok_or_else(out_of_sight)
    }

    /// `wanted` is in the top viewport.
    fn within(wanted: Rect, name: Option<&str>, page: &'a Page) -> Result<Self> {
        let tables = match name {
            Some(_) => vec![Self::whole(page.listing.pick(name)?)?],
            None => page.listing.tables.iter().filter_map(|table| Self::whole(table).ok()).collect(),
        };
        let mut parts = tables.into_iter().filter_map(|whole| {
            let (mapping, canvas) = (Mapping::of(&bridge_page::js::Js::of((&whole.table.found.grid.canvas()).clone()).unchecked_into::<web_sys::Element>()), whole.area);
            let (start, end) = (mapping.back(wanted.at(0.0, 0.0)), mapping.back(wanted.at(1.0, 1.0)));
            whole.narrowed(Rect::between(start.x, start.y, end.x, end.y), canvas)
        });
        match (parts.next(), parts.next()) {
            (Some(part), None) => Ok(part),
            (Some(one), Some(other)) => Err(Code::Ambiguous.error(format!(
                "The box lies over {} and {}. Pass `table`.",
                one.table.name, other.table.name
            ))),
            (None, _) => Err(Code::Unsupported.error(format!("The box is outside the grid. {ONLY_TABLES}"))),
        }
    }

    fn has_gaps(&self) -> Result<bool> {
        self.table.found.grid.has_undrawn_cells(self.area)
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
fn draw(grid: &Grid, area: Rect) -> Result<(Drawing, f64)> {
    let canvas = grid.veil_in_sight()?.draw()?;
    let density = canvas.get("width").number().unwrap_or(0.0) / grid.canvas_rect().width;
    // Whole pixels are copied without a blur.
    let [left, top, right, bottom] =
        [area.x, area.y, area.right(), area.bottom()].map(|edge| (edge * density).round());
    let part = Rect::between(left, top, right, bottom);
    Ok((Drawing { canvas: bridge_page::js::Js::of((canvas).clone()).unchecked_into::<web_sys::HtmlCanvasElement>(), part, backdrop: backdrop_of(&grid.canvas()) }, density))
}

/// A theme may be transparent, with light text that only the page's dark background makes legible.
fn backdrop_of(canvas: &Js) -> Vec<String> {
    let around = ancestors(&bridge_page::js::Js::of((canvas).clone()).unchecked_into::<web_sys::Element>()).chain(frames_around(&bridge_page::js::Js::of((canvas).clone()).unchecked_into::<web_sys::Node>()).flat_map(|frame| ancestors(&frame)));
    let colour = |element: web_sys::Element| {
        Js::of(window_of(&bridge_page::js::Js::of((&element).clone()).unchecked_into::<web_sys::Node>())).call("getComputedStyle", (&element,)).ok()?.get("backgroundColor").string()
    };
    let mut colours: Vec<_> = around.filter_map(colour).chain(["white".into()]).collect();
    colours.reverse();
    colours
}
