//! `ui_screenshot`. A script can't photograph a page, but it can ask VTable to draw.

use serde::Serialize;
use vtable_tools::catalog::cell::Screenshot;
use vtable_tools::image::ImageType;
use vtable_tools::{Code, Error, Result};

use super::target::{Target, cell_name};
use crate::bridge::Bridge;
use crate::dom::geometry::{Mapping, Rect, frames_around};
use crate::dom::{describe, lineage, wait, window_of};
use crate::js::Js;
use crate::picture::{Drawing, Picture};
use crate::reply::{Json, Reply};
use crate::ui::locator::Description;
use crate::vtable::adapter::Grid;
use crate::vtable::catalog::Page;
use crate::vtable::tables::Bound;

const DRAWN_WITHIN_MS: f64 = 1500.0;
/// Enough for the keys of a result other than the image.
const OTHER_KEYS_BYTES: usize = 450;
/// Image pixels for each of the grid's own. With fewer, not even the layout can be made out.
const LEAST_DENSITY: f64 = 0.125;
const ONLY_TABLES: &str = "Only tables can be pictured, since a page's scripts can't see how HTML is drawn. \
                           Use ui_snapshot for the rest of the page.";

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    #[serde(rename = "box")]
    area: Rect,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(flatten)]
    picture: Picture,
}

/// What to picture.
struct Subject<'a> {
    table: &'a Bound,
    /// In the canvas's own pixels.
    area: Rect,
    /// Whether that is only a part of what was asked for.
    is_partial: bool,
}

pub async fn handle(args: &Screenshot, page: &Page, bridge: &Bridge, reply: &Reply) -> Result<Json> {
    let locator = Description { css: args.css.as_deref(), ..Description::default() }.locator()?;
    let element = locator.map(|locator| locator.find(bridge)).transpose()?;
    // Chosen anew at each look, because the user may scroll meanwhile.
    let is_ready =
        || Subject::choose(args, element.as_ref(), page).and_then(|subject| subject.has_gaps()) != Ok(true);
    let is_complete = wait::until(DRAWN_WITHIN_MS, || is_ready().then_some(())).await.is_some();
    let Subject { table, area, is_partial } = Subject::choose(args, element.as_ref(), page)?;
    let grid = &table.found.grid;

    let (drawing, density) = draw(grid, area)?;
    let types: &[_] = if args.path.is_saved { &[ImageType::Png] } else { &[ImageType::Png, ImageType::Jpeg] };
    let room = reply.max_bytes.saturating_sub(OTHER_KEYS_BYTES);
    let picture = drawing.fit(room, types, LEAST_DENSITY / density)?.ok_or_else(|| {
        Code::TooLarge.error(format!(
            "No useful picture fits in {} bytes. Raise max_bytes, or picture one cell or a box.",
            reply.max_bytes
        ))
    })?;
    let notes = [
        is_partial.then(|| "The rest is out of the grid's sight.".into()),
        (!is_complete).then(|| "VTable has not drawn every cell yet.".into()),
        (picture.scale < 1.0).then(|| format!("Shrunk to {:.0}% to fit max_bytes.", picture.scale * 100.0)),
    ];
    let (area, notes) = (Mapping::of(&grid.canvas()).rect(area), notes.into_iter().flatten().collect());
    let body = Body { table: &table.name, area, notes, picture };
    reply.sample(0, |_| &body)
}

impl<'a> Subject<'a> {
    fn choose(args: &Screenshot, element: Option<&Js>, page: &'a Page) -> Result<Self> {
        let names_cell =
            args.col.is_some() || args.row.is_some() || args.field.is_some() || args.r#where.is_some();
        match (names_cell, args.r#box.as_deref(), element) {
            (false, None, None) => Self::whole(page.listing.pick(args.table.as_deref())?),
            (true, None, None) => Self::cell(&Target::resolve(page, &cell_name!(args))?, page),
            (false, Some(text), None) => Self::within(parse_box(text)?, args.table.as_deref(), page),
            (false, None, Some(element)) if args.table.is_none() => Self::element(element, page),
            _ => {
                Err(Code::BadArguments
                    .error("Pass a cell or `box`, with `table` if need be; or `css` alone."))
            }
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
            |table: &&Bound| lineage(&table.found.grid.canvas()).take(3).any(|own| own == *element);
        let not_a_table =
            || Code::Unsupported.error(format!("{} is not a table. {ONLY_TABLES}", describe(element)));
        Self::whole(page.listing.tables.iter().find(is_named).ok_or_else(not_a_table)?)
    }

    /// The part of `wanted` that lies in `window`, if any does.
    fn narrowed(self, wanted: Rect, window: Rect) -> Option<Self> {
        let area = wanted.intersection(window).filter(|area| area.width >= 1.0 && area.height >= 1.0)?;
        let is_partial = wanted.width - area.width > 1.0 || wanted.height - area.height > 1.0;
        Some(Self { area, is_partial, ..self })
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
            let (mapping, canvas) = (Mapping::of(&whole.table.found.grid.canvas()), whole.area);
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
    let canvas = grid.draw_afresh()?;
    let density = canvas.get("width").number().unwrap_or(0.0) / grid.canvas_rect().width;
    // Whole pixels are copied without a blur.
    let [left, top, right, bottom] =
        [area.x, area.y, area.right(), area.bottom()].map(|edge| (edge * density).round());
    let part = Rect::between(left, top, right, bottom);
    Ok((Drawing { canvas, part, backdrop: backdrop_of(&grid.canvas()) }, density))
}

/// A theme may be transparent, with light text that only the page's dark background makes legible.
fn backdrop_of(canvas: &Js) -> Vec<String> {
    let around = lineage(canvas).chain(frames_around(canvas).flat_map(|frame| lineage(&frame)));
    let colour = |element: Js| {
        window_of(&element).call("getComputedStyle", (&element,)).ok()?.get("backgroundColor").string()
    };
    let mut colours: Vec<_> = around.filter_map(colour).chain(["white".into()]).collect();
    colours.reverse();
    colours
}
