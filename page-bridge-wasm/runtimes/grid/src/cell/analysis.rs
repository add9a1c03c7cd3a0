//! `vtable_analysis`, and checking one of its points before it is pressed.

use std::cell::RefCell;
use std::collections::VecDeque;

use bridge_engine::grid::{Cell, Record};
use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::table::Table;
use bridge_grid::{Cue, GridGeometry, PartKind};
use bridge_page::dom::geometry::{Mapping, Point};
use bridge_page::recovery::persistent::Counter;
use serde::Serialize;
use vtable_tools::catalog::cell::{Analysis, AnalysisMode};
use vtable_tools::{Code, Result, clip};

use super::click_point::{candidates, name_of, obstacle};
use crate::GridTools;
use crate::tables::PageTables;

const KEPT_ANALYSES: usize = 8;
const SAMPLED_TARGETS: usize = 60;
/// Points are reported to a tenth of a pixel, and callers may round them.
const SAME_POINT: f64 = 1.0;
pub const EDITOR: &str = "editor";

#[derive(Clone, Serialize)]
struct Found {
    #[serde(flatten)]
    at: Cell,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    target: String,
    confidence: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Cue>,
    #[serde(flatten)]
    point: Point,
    /// How many visible cells of its column have the same, in a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    disabled: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    covered: bool,
    #[serde(skip)]
    kind: &'static str,
    #[serde(skip)]
    line: usize,
    #[serde(skip)]
    record: Option<Record>,
}

struct Remembered {
    id: String,
    table: String,
    targets: Vec<Found>,
}

#[derive(Default)]
pub struct Analyses(RefCell<(Counter, VecDeque<Remembered>)>);

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    analysis_id: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [&'static str],
    targets: &'a [Found],
}

pub fn handle(args: &Analysis, tables: &PageTables, tools: &GridTools, reply: &Reply) -> Result<Json> {
    let table = tables.table(args.table.as_deref())?;
    let bound = tables.listing.pick(Some(&table.name))?;
    bound.check_visible()?;
    let grid = &*bound.geometry()?;
    let (cols, rows) = grid.visible_lines()?;
    let cells = rows.iter().flat_map(|&row| cols.iter().map(move |&col| Cell { col, row }));
    // A merged range is one cell, met first where it comes into sight.
    let is_first_of_its_range = |at: &Cell| {
        let range = grid.range_at(*at);
        (cols.range(range.col..).next(), rows.range(range.row..).next()) == (Some(&at.col), Some(&at.row))
    };
    let all = cells
        .filter(is_first_of_its_range)
        .map(|at| targets_in(&table, grid, at))
        .collect::<Result<Vec<_>>>()?
        .concat();
    let mut listed = if args.mode == Some(AnalysisMode::Full) { all.clone() } else { sample(&all) };
    let mut notes = Vec::new();
    if args.mode != Some(AnalysisMode::Full) && listed.len() > SAMPLED_TARGETS {
        listed.truncate(SAMPLED_TARGETS);
        notes.push("There are more kinds of target than a sample holds; use mode full.");
    }
    if listed.iter().any(|found| found.covered) {
        notes
            .push("Some targets are covered or outside the viewport. vtable_cell_click scrolls to its cell.");
    }

    if !table.mask.is_empty() {
        notes.push("Cells that the page masks have no targets.");
    }

    let id = {
        let (count, kept) = &mut *tools.analyses.0.borrow_mut();
        let count = count.next("analyses");
        kept.truncate(KEPT_ANALYSES - 1);
        kept.push_front(Remembered { id: format!("a{count}"), table: table.name.clone(), targets: all });
        format!("a{count}")
    };
    let offset = args.offset.map_or(0, |offset| offset.get());
    let listed = listed.get(offset..).unwrap_or_default();
    reply.page((offset, listed.len(), false), |count| Body {
        table: &table.name,
        analysis_id: &id,
        notes: &notes,
        targets: first(listed, count),
    })
}

fn targets_in(table: &Table, grid: &dyn GridGeometry, at: Cell) -> Result<Vec<Found>> {
    if !grid.is_drawn(at) || table.is_unloaded(at) || table.mask.blocks_input(at) {
        return Ok(Vec::new());
    }
    let (line, mapping, parts) = (grid.dimensions().line_of(at), Mapping::of(grid.surface()), grid.parts(at));
    let editor = (!parts.iter().any(|part| part.cue == Some(Cue::Control)) && grid.editor_info(at).is_some())
        .then_some(None);
    let mut found = Vec::new();
    for part in parts.iter().map(Some).chain(editor) {
        let Some(&own) = candidates(grid, at, part)?.first() else { continue };
        let evidence = part.map_or(Some(Cue::Editor), |part| part.cue);
        let text = part.map_or_else(
            || table.mask.cell_value(at, false).map(|value| value.to_text()),
            |part| Ok(part.label.clone()),
        )?;
        found.push(Found {
            at,
            field: table.field_on(line).map(|field| field.name.clone()),
            target: clip(part.map_or(EDITOR, name_of), 40).into_owned(),
            confidence: if evidence.is_some() { "confirmed" } else { "candidate" },
            evidence,
            point: mapping.point(own),
            count: None,
            text: Some(clip(&text, 60).into_owned()).filter(|text| !text.is_empty()),
            disabled: part.is_some_and(|part| part.disabled),
            covered: obstacle(grid, at, own).is_some(),
            kind: part.map_or(EDITOR, |part| part.kind.name()),
            line,
            record: grid.record_at(at),
        });
    }
    Ok(found)
}

/// The first target of each kind in each column. A label is kept only where it names an action, which it does if
/// it can be pressed and recurs down the column; any other may be a record's data.
fn sample(all: &[Found]) -> Vec<Found> {
    let mut sample: Vec<Found> = Vec::new();
    for found in all {
        let recurs = || {
            all.iter().filter(|other| (other.line, &other.target) == (found.line, &found.target)).count() > 1
        };
        let is_action = found.evidence.is_some()
            && (found.record.is_none() || found.kind == PartKind::Icon.name() || recurs());
        let target = if is_action { found.target.clone() } else { found.kind.into() };
        let is_alike = |seen: &&mut Found| {
            (seen.line, &seen.target, seen.evidence, seen.record.is_some())
                == (found.line, &target, found.evidence, found.record.is_some())
        };
        match sample.iter_mut().find(is_alike) {
            Some(seen) => seen.count = Some(seen.count.unwrap_or(1) + 1),
            None => sample.push(Found { target, text: None, ..found.clone() }),
        }
    }
    sample
}

/// The table, the cell and the name of the target that an analysis found at `point`.
pub fn target_at(tools: &GridTools, analysis_id: &str, point: Point) -> Option<(String, Cell, String)> {
    let analyses = tools.analyses.0.borrow();
    let kept = analyses.1.iter().find(|kept| kept.id == analysis_id)?;
    let found = kept.targets.iter().find(|found| found.point.distance_to(point) <= SAME_POINT)?;
    // A long label was cut, and its start finds it too.
    Some((kept.table.clone(), found.at, found.target.trim_end_matches('…').into()))
}

/// Refuses unless the target that an analysis found at `point` is still there, for the same record.
pub fn recheck_point(tools: &GridTools, analysis_id: &str, point: Point) -> Result<()> {
    let stale = |why: &str| {
        Code::StaleCoordinate.error(format!("{why} Nothing was pressed; call vtable_analysis again."))
    };
    let (table, then) = {
        let analyses = tools.analyses.0.borrow();
        let kept = analyses
            .1
            .iter()
            .find(|kept| kept.id == analysis_id)
            .ok_or_else(|| stale("This tab has no such analysis, or no longer."))?;
        let then = kept.targets.iter().find(|found| found.point.distance_to(point) <= SAME_POINT);
        (
            kept.table.clone(),
            then.cloned().ok_or_else(|| {
                Code::BadArguments.error("`x` and `y` are not those of a target of that analysis.")
            })?,
        )
    };
    let (tables, gone) = (PageTables::new(&tools.registry), |_| stale("The table is gone."));
    let table = tables.table(Some(&table)).map_err(gone)?;
    let grid = &*tables.listing.pick(Some(&table.name))?.geometry()?;
    let is_inside = grid.dimensions().check_inside(Some(then.at.col), Some(then.at.row)).is_ok();
    let now = if is_inside { targets_in(&table, grid, then.at)? } else { Vec::new() };
    let is_same = |now: &&Found| {
        (&now.target, &now.field, &now.record) == (&then.target, &then.field, &then.record)
            && now.point.distance_to(point) <= SAME_POINT
    };
    now.iter()
        .find(is_same)
        .ok_or_else(|| stale("The target has moved, or another record is in its place."))?;
    match obstacle(grid, then.at, Mapping::of(grid.surface()).back(point)) {
        Some(cover) => {
            Err(Code::Covered.error(format!("The point is covered by {cover}. Nothing was pressed.")))
        }
        None => grid.forget_last_click(),
    }
}
