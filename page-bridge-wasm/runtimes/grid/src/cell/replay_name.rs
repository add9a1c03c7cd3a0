//! Names a cell that a call gave by its position, so that a replay finds it whatever the sort, filter or page.

use bridge_engine::grid::Record;
use bridge_engine::sql::{POSITION, always_quoted};
use bridge_engine::table::Table;
use bridge_engine::value::Value;
use bridge_page::dom::geometry::Point;
use vtable_tools::Int;
use vtable_tools::catalog::vtable::{View, ViewAction};
use vtable_tools::remark::{Remark, Renaming};

use super::analysis::target_at;
use super::target::{CellName, Target};
use crate::GridTools;
use crate::tables::PageTables;

/// Each field that is tried copies one column out of the records.
const TRIED_FIELDS: usize = 4;
const LONGEST_KEY_BYTES: usize = 200;

/// None if the call gives no position, or one for which it is about to be refused.
pub fn of_cell(tools: &GridTools, name: &CellName<'_>) -> Option<Remark> {
    name.col.or(name.row)?;
    let tables = PageTables::new(&tools.registry);
    let target = Target::resolve(&tables, name).ok()?;
    Some(rename(&tables, &target).map_or_else(
        || Remark::Unnamable("its cell is neither a field of one record nor a column's header".into()),
        Remark::Renamed,
    ))
}

/// A click on a point of an analysis is a click on that target of its cell.
pub fn of_point(tools: &GridTools, analysis_id: &str, point: Point) -> Option<Remark> {
    let (table, at, target) = target_at(tools, analysis_id, point)?;
    let name =
        CellName { table: Some(&table), col: Some(at.col), row: Some(at.row), field: None, condition: None };
    let mut remark = of_cell(tools, &name)?;
    if let Remark::Renamed(renaming) = &mut remark {
        renaming.args.extend([("table".into(), table.into()), ("target".into(), target.into())]);
        renaming.is_cell_click = true;
    }
    Some(remark)
}

pub fn of_view(tools: &GridTools, args: &View) -> Option<Remark> {
    let is_block = args.action == ViewAction::Select && (args.width.is_some() || args.height.is_some());
    if args.action == ViewAction::MoveColumn || is_block {
        return None;
    }
    let name = CellName {
        table: args.table.as_deref(),
        col: args.col.map(Int::get),
        row: args.row.map(Int::get),
        field: args.field.as_deref(),
        condition: args.r#where.as_deref(),
    };
    if name.row.is_some() {
        // Without `where`, this tool takes a field for its whole column and not for its header.
        let is_of_record =
            |remark: &Remark| matches!(remark, Remark::Renamed(new) if new.args.contains_key("where"));
        return of_cell(tools, &name).filter(is_of_record);
    }
    let col = name.col?;
    let table = PageTables::new(&tools.registry)
        .table(name.table)
        .ok()
        .filter(|table| table.layout().is_ok_and(|layout| !layout.dimensions().is_transposed))?;
    let args = [("field".into(), table.field_on(col)?.name.as_str().into())].into_iter().collect();
    Some(Remark::Renamed(Renaming { args, ..Renaming::default() }))
}

/// Each candidate is looked up as a replay would, and must lead to this cell alone.
fn rename(tables: &PageTables, target: &Target) -> Option<Renaming> {
    let table = &target.table;
    let field =
        target.field().map(|field| field.name.clone()).or_else(|| target.grid.name_of_line(target.line))?;
    let resolve = |condition: Option<&str>| {
        let name =
            CellName { table: Some(&table.name), col: None, row: None, field: Some(&field), condition };
        Target::resolve(tables, &name)
            .ok()
            .filter(|found| (found.line, found.row) == (target.line, target.row))
    };
    let mut renaming = Renaming::default();
    renaming.args.insert("field".into(), field.as_str().into());
    let Some(row) = target.row else {
        let (header, at) = (resolve(None)?.cell().ok()??, target.cell().ok()??);
        return target.grid.range_at(header).contains(at).then_some(renaming);
    };
    let by_key =
        conditions(table, &table.records.get(row)).into_iter().find(|key| resolve(Some(key)).is_some());
    let condition = by_key.or_else(|| {
        renaming.doubt =
            Some("no column identifies its record, so it is named by its place in the data".into());
        Some(format!("{POSITION} = {row}")).filter(|place| resolve(Some(place)).is_some())
    })?;
    renaming.args.insert("where".into(), condition.into());
    Some(renaming)
}

/// Conditions that may hold for this record alone, the likeliest first. A number counts only as an id or in the
/// first column, because an amount that happens to be unique identifies nothing.
fn conditions(table: &Table, record: &Record) -> Vec<String> {
    let keys = table.id_field().into_iter().chain(table.label_field()).map(|field| (field, true));
    let mut conditions = Vec::new();
    for (field, is_key) in
        keys.chain(table.fields.iter().filter(|field| field.is_data()).map(|field| (field, false)))
    {
        let literal = match table.value(record, field).map(|stored| stored.value) {
            Ok(Value::Number(number)) if is_key && number.is_finite() => number.to_string(),
            Ok(Value::Text(text)) if (1..=LONGEST_KEY_BYTES).contains(&text.len()) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            _ => continue,
        };
        // Any other name may be one of SQL's own words.
        let column = if field.name == "id" { field.name.clone() } else { always_quoted(&field.name) };
        let condition = format!("{column} = {literal}");
        if !conditions.contains(&condition) {
            conditions.push(condition);
        }
        if conditions.len() == TRIED_FIELDS {
            break;
        }
    }
    conditions
}
