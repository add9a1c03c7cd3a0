//! `vtable_analysis`, and checking one of its points before it is pressed.

use std::cell::RefCell;
use std::collections::VecDeque;

use bridge_engine::reply::{Json, Reply, first};
use bridge_page::dom::geometry::{Mapping, Point};
use bridge_page::js::Js;
use serde::Serialize;
use vtable_tools::catalog::cell::{Analysis, AnalysisMode};
use vtable_tools::{Code, Result, clip};

use super::aim::{candidates, name_of, obstacle};
use crate::GridTools;
use crate::adapter::{Cell, MarkKind};
use crate::catalog::Page;
use crate::table::Table;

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
    evidence: Option<&'static str>,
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
    record: Option<Js>,
}

struct Kept {
    id: String,
    table: String,
    targets: Vec<Found>,
}

#[derive(Default)]
pub struct Analyses(RefCell<(bridge_page::recovery::persistent::Counter, VecDeque<Kept>)>);

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    analysis_id: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [&'static str],
    targets: &'a [Found],
}

pub fn handle(args: &Analysis, page: &Page, tools: &GridTools, reply: &Reply) -> Result<Json> {
    let table = page.table(args.table.as_deref())?;
    if !page.listing.pick(Some(&table.name))?.found.visible {
        return Err(Code::Covered
            .error(format!("Table {} is not displayed. Open its tab or panel first.", table.name)));
    }
    let (cols, rows) = table.grid.visible_lines()?;
    let cells = rows.iter().flat_map(|&row| cols.iter().map(move |&col| Cell { col, row }));
    // A merged range is one cell, met first where it comes into sight.
    let is_first_of_its_range = |at: &Cell| {
        let range = table.grid.extent(*at);
        (cols.range(range.col..).next(), rows.range(range.row..).next()) == (Some(&at.col), Some(&at.row))
    };
    let all = cells
        .filter(is_first_of_its_range)
        .map(|at| targets_in(&table, at))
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

    if !table.veil.is_empty() {
        notes.push("Cells that the page masks have no targets.");
    }

    let id = {
        let (count, kept) = &mut *tools.cells.analyses.0.borrow_mut();
        let count = count.next("analyses");
        kept.truncate(KEPT_ANALYSES - 1);
        kept.push_front(Kept { id: format!("a{count}"), table: table.name.clone(), targets: all });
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

fn targets_in(table: &Table, at: Cell) -> Result<Vec<Found>> {
    let grid = &table.grid;
    if !grid.is_drawn(at)
        || (grid.is_lazy() && grid.is_unloaded(at, &table.records.present))
        || table.veil.guards(at)
    {
        return Ok(Vec::new());
    }
    let (line, mapping, marks) =
        (if grid.is_transposed() { at.row } else { at.col }, Mapping::of(&bridge_page::js::Js::of((&grid.canvas()).clone()).unchecked_into::<web_sys::Element>()), grid.marks(at));
    let editor = (!marks.iter().any(|mark| mark.evidence == Some("control"))
        && grid.editor_info(at).is_some())
    .then_some(None);
    let mut found = Vec::new();
    for mark in marks.iter().map(Some).chain(editor) {
        let Some(&own) = candidates(grid, at, mark)?.first() else { continue };
        let evidence = mark.map_or(Some(EDITOR), |mark| mark.evidence);
        let text = mark.map_or_else(
            || table.veil.cell_value(at, false).map(|value| value.to_text()),
            |mark| Ok(mark.label.clone()),
        )?;
        found.push(Found {
            at,
            field: table.field_on(line).map(|field| field.name.clone()),
            target: clip(mark.map_or(EDITOR, name_of), 40).into_owned(),
            confidence: if evidence.is_some() { "confirmed" } else { "candidate" },
            evidence,
            point: mapping.point(own),
            count: None,
            text: Some(clip(&text, 60).into_owned()).filter(|text| !text.is_empty()),
            disabled: mark.is_some_and(|mark| mark.disabled),
            covered: obstacle(grid, at, own).is_some(),
            kind: mark.map_or(EDITOR, |mark| mark.kind.name()),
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
            && (found.record.is_none() || found.kind == MarkKind::Icon.name() || recurs());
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
    let analyses = tools.cells.analyses.0.borrow();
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
        let analyses = tools.cells.analyses.0.borrow();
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
    let table = Page::new(&tools.tables).table(Some(&table)).map_err(|_| stale("The table is gone."))?;
    let (cols, rows) = table.grid.size();
    let now =
        if then.at.col < cols && then.at.row < rows { targets_in(&table, then.at)? } else { Vec::new() };
    let is_same = |now: &&Found| {
        (&now.target, &now.field, &now.record) == (&then.target, &then.field, &then.record)
            && now.point.distance_to(point) <= SAME_POINT
    };
    now.iter()
        .find(is_same)
        .ok_or_else(|| stale("The target has moved, or another record is in its place."))?;
    match obstacle(&table.grid, then.at, Mapping::of(&bridge_page::js::Js::of((&table.grid.canvas()).clone()).unchecked_into::<web_sys::Element>()).back(point)) {
        Some(cover) => {
            Err(Code::Covered.error(format!("The point is covered by {cover}. Nothing was pressed.")))
        }
        None => table.grid.forget_last_click(),
    }
}
