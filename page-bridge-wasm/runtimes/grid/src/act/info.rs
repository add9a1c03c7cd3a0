//! `vtable_cell_info`.

use bridge_engine::reply::{Json, Reply};
use bridge_engine::value::Value;
use bridge_page::dom::geometry::Rect;
use bridge_page::js::Js;
use serde::Serialize;
use vtable_tools::catalog::cell::CellInfo;
use vtable_tools::{Code, Result, clip};

use super::aim::{candidates, name_of, obstacle};
use super::target::{CellName, Target};
use crate::adapter::{Block, EditorInfo, Style, value_of};
use crate::catalog::Page;

#[derive(Default, Serialize)]
struct Body<'a> {
    table: &'a str,
    col: Option<usize>,
    row: Option<usize>,
    field: Option<&'a str>,
    #[serde(rename = "_row")]
    record: Option<usize>,
    value: Value,
    text: String,
    editable: bool,
    editor: Option<EditorInfo>,
    style: Option<Style>,
    merge: Option<Block>,
    #[serde(rename = "box")]
    area: Option<Rect>,
    /// The text is cut off. Null where VTable has not drawn the cell.
    clipped: Option<bool>,
    in_sight: bool,
    targets: Vec<String>,
}

pub fn handle(args: &CellInfo, page: &Page, reply: &Reply) -> Result<Json> {
    let target = Target::resolve(page, &CellName::of(&args.cell))?;
    let (table, grid, on_page) = (&target.table, target.grid(), target.cell()?);
    if on_page.is_some_and(|at| grid.is_lazy() && grid.is_unloaded(at, &table.records.present)) {
        return Err(
            Code::NotFound.error("The app has not loaded this row yet. Scroll to it with vtable_view.")
        );
    }
    let mut body = Body {
        table: &table.name,
        field: target.field().map(|field| field.name.as_str()),
        record: target.row,
        ..Body::default()
    };

    let records: Js = target.record().into_iter().filter(|_| on_page.is_none()).collect();
    let reach = grid.reveal(&records)?;
    if let Some(at) = on_page.or_else(|| reach.lines().first().map(|along| grid.cell_at(target.line, *along)))
    {
        (body.value, body.text) =
            (table.veil.cell_value(at, true)?, table.veil.cell_value(at, false)?.to_text());
        (body.editor, body.style) = (grid.editor_info(at), grid.style(at));
    }
    drop(reach);
    body.editable = body.editor.is_some();
    if let Some((field, record)) =
        target.field().filter(|field| field.toggle().is_some()).zip(target.record())
    {
        body.value = value_of(&table.values(field, &Js::from_iter([record]))?.at(0));
        (body.editor, body.editable) =
            (None, field.toggle().is_some_and(|column| grid.editability(column).editable));
    }

    if let Some(at) = on_page {
        let marks = grid.marks(at);
        (body.col, body.row, body.merge) = (Some(at.col), Some(at.row), grid.merge_at(at)?);
        (body.area, body.clipped) = (Some(target.boxes(at)?.0), grid.is_clipped(at));
        body.text = grid.custom_text(at).unwrap_or(body.text);
        let points = marks
            .iter()
            .map(Some)
            .chain([None])
            .map(|mark| candidates(grid, at, mark))
            .collect::<Result<Vec<_>>>()?;
        body.in_sight = points.concat().into_iter().any(|own| obstacle(grid, at, own).is_none());
        body.editable &= !marks.iter().any(|mark| mark.disabled);
        body.targets = marks
            .iter()
            .filter(|mark| mark.evidence.is_some())
            .take(20)
            .map(|mark| clip(name_of(mark), 40).into_owned())
            .collect();
    }
    reply.sample(0, |_| &body)
}
