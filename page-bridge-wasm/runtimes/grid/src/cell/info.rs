//! `vtable_cell_info`.

use bridge_engine::grid::{Block, Field, Subset};
use bridge_engine::reply::{Json, Reply};
use bridge_engine::value::Value;
use bridge_grid::{EditorInfo, Style};
use bridge_page::dom::geometry::{Mapping, Rect};
use serde::Serialize;
use vtable_tools::catalog::cell::CellInfo;
use vtable_tools::{Code, Result, clip};

use super::click_point::{candidates, name_of, obstacle};
use super::target::{CellName, Target};
use crate::meta::LISTED_OPTIONS;
use crate::tables::PageTables;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<String>,
    editable: bool,
    editor: Option<EditorInfo>,
    style: Option<Style>,
    merge: Option<Block>,
    #[serde(rename = "box")]
    area: Option<Rect>,
    /// The text is cut off. Null where the grid has not drawn the cell.
    clipped: Option<bool>,
    in_sight: bool,
    targets: Vec<String>,
}

pub fn handle(args: &CellInfo, tables: &PageTables, reply: &Reply) -> Result<Json> {
    let target = Target::resolve(tables, &CellName::of(&args.cell))?;
    let (table, grid, on_page) = (&target.table, &*target.grid, target.cell()?);
    if on_page.is_some_and(|at| table.is_unloaded(at)) {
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

    let mut look = |at| {
        (body.value, body.text) =
            (table.mask.cell_value(at, true)?, table.mask.cell_value(at, false)?.to_text());
        (body.editor, body.style) = (grid.editor_info(at), grid.style(at));
        Ok(())
    };
    match (on_page, target.record()) {
        (Some(at), _) => look(at)?,
        (None, Some(record)) => {
            grid.look_off_page(Subset::one(&record), target.line, &mut |_, at| look(at))?
        }
        (None, None) => {}
    }
    if let Some(editor) = &mut body.editor {
        editor.options = editor
            .options
            .take()
            .map(|options| options.iter().take(LISTED_OPTIONS).map(Value::brief).collect());
        body.editable = true;
    }
    if let Some(column) = target.field().and_then(Field::toggle)
        && let Some(state) = target.stored_value()?
    {
        (body.value, body.editor) = (state, None);
        body.editable = grid.writer().is_some_and(|writer| writer.editability(column).editable);
    }

    if let Some(at) = on_page {
        let parts = grid.parts(at);
        (body.col, body.row, body.merge) = (Some(at.col), Some(at.row), grid.merge_at(at)?);
        (body.area, body.clipped) =
            (Some(Mapping::of(grid.surface()).rect(grid.cell_rect(at)?)), grid.is_clipped(at));
        body.text = grid.custom_text(at).unwrap_or(body.text);
        // A formula may spell out a masked value.
        body.formula = grid.formula(at).filter(|_| !bridge_page::mask::of_page().is_set());
        let points = parts
            .iter()
            .map(Some)
            .chain([None])
            .map(|part| candidates(grid, at, part))
            .collect::<Result<Vec<_>>>()?;
        body.in_sight = points.concat().into_iter().any(|own| obstacle(grid, at, own).is_none());
        body.editable &= !parts.iter().any(|part| part.disabled);
        body.targets = parts
            .iter()
            .filter(|part| part.cue.is_some())
            .take(20)
            .map(|part| clip(name_of(part), 40).into_owned())
            .collect();
    }
    reply.sample(0, |_| &body)
}
