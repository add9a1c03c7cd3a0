//! `vtable_export`: the page's half, which gives the rows. The hub makes the file.

use std::ops::ControlFlow;

use bridge_engine::files::Output;
use bridge_engine::grid::{Field, GridColumn, Place, Subset};
use bridge_engine::reply::{Json, Reply};
use bridge_engine::sql::Column;
use bridge_engine::table::Table;
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::clock::keep_alive;
use vtable_tools::catalog::vtable::Export;
use vtable_tools::files::OutputSummary;
use vtable_tools::{Code, Result};

use crate::tables::PageTables;

pub fn handle(args: &Export, tables: &PageTables, call: &CallContext, reply: &Reply) -> Result<Json> {
    let transfer = call.hub_transfer()?;
    let (mut output, mut warnings) = (Output::new(transfer), Vec::new());
    let columns = match &args.sql {
        Some(_) if args.table.is_some() => {
            return Err(Code::BadArguments.error("Pass `sql` or `table`, not both."));
        }
        Some(_) if args.displayed => {
            return Err(Code::BadArguments
                .error("`displayed` is for `table`. In `sql`, select FIELD$text for displayed text."));
        }
        Some(sql) => of_query(tables, sql, &mut output)?,
        None => of_table(&*tables.table(args.table.as_deref())?, args.displayed, &mut output, &mut warnings)?,
    };
    warnings.extend(tables.notes()?);
    let rows = output.finish(columns)?;
    reply.sample(0, |_| OutputSummary { rows, warnings: warnings.clone() })
}

fn of_query(tables: &PageTables, sql: &str, output: &mut Output) -> Result<Vec<String>> {
    let mut pushed = Ok(());
    let columns = tables.catalog.query(sql, &mut |row| {
        pushed = output.push(&row);
        if pushed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    pushed.map(|()| columns)
}

fn of_table(
    table: &Table,
    displayed: bool,
    output: &mut Output,
    warnings: &mut Vec<String>,
) -> Result<Vec<String>> {
    let (mut names, mut columns) = (Vec::new(), Vec::new());
    for (field, column) in grid_columns(table, displayed) {
        names.push(if displayed { title(field, column) } else { field.name.clone() });
        columns.push(if displayed {
            displayed_values(table, field, column)?
        } else {
            table.stored(field)?
        });
        keep_alive();
    }
    if columns.is_empty() {
        return Err(
            Code::Unsupported.error(format!("{} shows no columns. Name its fields in `sql`.", table.name))
        );
    }
    let sequence = table.grid.sequence(&table.records)?;
    for &row in &sequence.rows {
        output.push(&columns.iter().map(|column| column.value(row)).collect::<Vec<_>>())?;
    }
    let (name, all) = (&table.name, table.records.count());
    if let left_out @ 1.. = all.saturating_sub(sequence.rows.len()) {
        warnings.push(format!(
            "The grid's filter leaves out {left_out} of {all} records. For all, pass `sql`: SELECT * FROM {name}."
        ));
    }
    if sequence.has_collapsed && !table.arrangement().sort.is_empty() {
        warnings.push(
            "Records under a collapsed row are not sorted: the grid sorts them when it shows them.".into(),
        );
    }
    if table.grid.kind().is_pivot() {
        warnings.push(format!(
            "{name} is a pivot table: these are its source records. For its sums, pass `sql` with GROUP BY."
        ));
    }
    Ok(names)
}

/// In the order on screen. A field in several columns has one stored value, but may be displayed in several ways.
fn grid_columns(table: &Table, displayed: bool) -> Vec<(&Field, &GridColumn)> {
    let per_field = if displayed { usize::MAX } else { 1 };
    let mut columns: Vec<_> = (table.fields.iter())
        .flat_map(|field| {
            let visible = field.columns.iter().filter(|column| column.place != Place::Hidden);
            visible.take(per_field).map(move |column| (field, column))
        })
        .collect();
    columns.sort_by_key(|(_, column)| column.place.line().unwrap_or(0));
    columns
}

/// With the titles above it, without which those of a multi-level header repeat.
fn title(field: &Field, column: &GridColumn) -> String {
    let own = if column.title.is_empty() { &field.name } else { &column.title };
    column.group.iter().chain([own]).map(String::as_str).collect::<Vec<_>>().join(" / ")
}

/// A number that is displayed as itself stays a number, and a control gives its state.
fn displayed_values(table: &Table, field: &Field, column: &GridColumn) -> Result<Column> {
    let field =
        Field { name: field.name.clone(), accessor: field.accessor.clone(), columns: vec![column.clone()] };
    let stored = table.stored(&field)?;
    if column.toggle.is_some() || !column.is_formatted() {
        return Ok(stored);
    }
    let texts = table.texts(&field, Subset::All(&table.records))?;
    let rows = 0..stored.len();
    let is_as_stored = rows.clone().all(|row| texts.value(row) == Value::Text(stored.value(row).to_text()));
    Ok(if is_as_stored { stored } else { texts })
}
