//! What the user is asked to approve, for a call that is aimed at a cell or a table.

use bridge_engine::edit::contents;
use bridge_engine::history::{Displayed, Row};
use bridge_engine::table::Table;
use bridge_engine::value::Value;
use bridge_page::consent::Proposal;
use bridge_page::dom::geometry::Point;
use vtable_tools::Result;

use super::analysis::{recheck_point, target_at};
use super::target::{CellName, Target};
use crate::GridTools;
use crate::tables::PageTables;

fn about(table: &Table) -> Proposal {
    Proposal {
        table: Some(table.title()),
        values: vec![(table.name.clone(), Value::Null)],
        ..Proposal::default()
    }
}

pub fn of_table(tools: &GridTools, name: Option<&str>, field: Option<&str>) -> Result<Proposal> {
    let table = PageTables::new(&tools.registry).table(name)?;
    let column = field.and_then(|name| table.field(name).ok()).map(|field| field.title());
    Ok(Proposal { targets: column.into_iter().collect(), ..about(&table) })
}

/// `text` is what is to be typed into it.
pub fn of_cell(tools: &GridTools, name: &CellName<'_>, text: Option<&str>) -> Result<Proposal> {
    let target = Target::resolve(&PageTables::new(&tools.registry), name)?;
    let (table, record) = (&target.table, target.record());
    let place = record.as_ref().map(|record| table.place(record));
    let title = target.field().map(|field| field.title()).or_else(|| target.grid.name_of_line(target.line));
    let values = record.as_ref().map(|record| contents(table, record)).transpose()?.unwrap_or_default();
    let mut proposal = about(table);
    proposal.values.extend(values);
    match (text, target.field(), record) {
        (Some(text), Some(field), Some(record)) => {
            let shown = table.formatted(&record, field);
            let before = target.stored_value()?.map(|value| Displayed::text_or(&value, shown.as_deref()));
            let row = Row {
                place: place.unwrap_or_default(),
                field: field.title(),
                before,
                after: Some(text.into()),
            };
            (proposal.rows, proposal.changes) = (vec![row], 1);
        }
        _ => proposal.targets.push(place.into_iter().chain(title).collect::<Vec<_>>().join(" · ")),
    }
    Ok(proposal)
}

pub fn of_point(tools: &GridTools, analysis_id: &str, point: Point) -> Result<Proposal> {
    recheck_point(tools, analysis_id, point)?;
    let Some((table, at, target)) = target_at(tools, analysis_id, point) else {
        return Ok(Proposal::default());
    };
    let name =
        CellName { table: Some(&table), col: Some(at.col), row: Some(at.row), field: None, condition: None };
    let mut proposal = of_cell(tools, &name, None)?;
    proposal.targets.push(target);
    Ok(proposal)
}
