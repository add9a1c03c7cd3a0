//! `vtable_export`: the page's half, which gives the rows. The hub makes the file.

use std::ops::ControlFlow;

use bridge_engine::files::Output;
use bridge_engine::files::displayed::{Formats, Kept, Numbers, Shown};
use bridge_engine::grid::{Field, GridColumn, Place, Subset};
use bridge_engine::reply::{Json, Reply};
use bridge_engine::sql::Column;
use bridge_engine::table::Table;
use bridge_engine::value::{Tag, Value};
use bridge_page::call::CallContext;
use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use vtable_tools::catalog::vtable::Export;
use vtable_tools::files::OutputSummary;
use vtable_tools::notation::date::{self, Order, Written};
use vtable_tools::{Code, Result, clip};

use crate::tables::PageTables;

pub fn handle(args: &Export, tables: &PageTables, call: &CallContext, reply: &Reply) -> Result<Json> {
    let transfer = call.hub_transfer()?;
    let (mut output, mut formats, mut warnings) = (Output::new(transfer), Formats::default(), Vec::new());
    let columns = match &args.sql {
        Some(_) if args.table.is_some() => {
            return Err(Code::BadArguments.error("Pass `sql` or `table`, not both."));
        }
        Some(_) if args.displayed => {
            return Err(Code::BadArguments
                .error("`displayed` is for `table`. In `sql`, select FIELD$text for displayed text."));
        }
        Some(sql) => of_query(tables, sql, &mut output)?,
        None if transfer.has_tables() => {
            return Err(Code::BadArguments
                .error("`files` are tables for `sql`, as in SELECT * FROM f1. Pass `sql` too."));
        }
        None => {
            of_table(&*tables.table(args.table.as_deref())?, args, &mut output, &mut formats, &mut warnings)?
        }
    };
    warnings.extend(tables.notes()?);
    let rows = output.finish(columns, formats.finish())?;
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
    args: &Export,
    output: &mut Output,
    formats: &mut Formats,
    warnings: &mut Vec<String>,
) -> Result<Vec<String>> {
    let sequence = table.grid.sequence(&table.records)?;
    let (mut names, mut columns) = (Vec::new(), Vec::new());
    for (field, column) in grid_columns(table, args.displayed) {
        let name = if args.displayed { title(field, column) } else { field.name.clone() };
        // A control gives its state.
        let is_displayed = args.displayed && column.toggle.is_none();
        let (stored, texts) =
            if is_displayed { displayed(table, field, column)? } else { (table.stored(field)?, None) };
        let is_plain = texts.is_none() && matches!(stored.types().only(), Some(Tag::Number | Tag::Bool));
        let numbers = match is_displayed && args.path.is_workbook && !is_plain {
            true => formats.add(columns.len(), &shown(&stored, texts.as_ref(), &sequence.rows)?, keep_alive),
            false => Err(Kept::Text),
        };
        if let Err(Kept::Unknown(text)) = &numbers {
            warnings.push(format!(
                "`{}` is saved as text, because no number format is sure to give '{}'. For its stored values, leave \
                 out `displayed`.",
                clip(&name, 40),
                clip(text, 40)
            ));
        }
        names.push(name);
        columns.push((texts.unwrap_or(stored), numbers.ok()));
        keep_alive();
    }
    if columns.is_empty() {
        return Err(
            Code::Unsupported.error(format!("{} shows no columns. Name its fields in `sql`.", table.name))
        );
    }
    for (place, &row) in sequence.rows.iter().enumerate() {
        output.push(&cells(&columns, row, place))?;
    }
    let (name, all) = (&table.name, table.records.count());
    if let left_out @ 1.. = all.saturating_sub(sequence.rows.len()) {
        let rules = Vec::from_iter(table.arrangement().filter.iter().map(ToString::to_string)).join(" and ");
        let filter = if rules.is_empty() { rules } else { format!(" The filter: {}.", clip(&rules, 300)) };
        warnings.push(format!(
            "The grid's filter leaves out {left_out} of {all} records. For all, pass `sql`: SELECT * FROM {name}.{filter}"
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

/// The values of the record at `row`, which is at `place` in the file, and then the formats of its numbers.
fn cells(columns: &[(Column, Option<Numbers>)], row: usize, place: usize) -> Vec<Value> {
    let (mut values, mut codes) = (Vec::new(), Vec::new());
    for (column, numbers) in columns {
        let number = numbers.as_ref().map(|numbers| numbers.get(place).copied().flatten());
        values.push(number.flatten().map_or_else(|| column.value(row), |(number, _)| Value::Number(number)));
        codes.extend(number.map(|number| number.map_or(Value::Null, |(_, code)| Value::Number(code as f64))));
    }
    values.append(&mut codes);
    values
}

/// The stored values, and their texts unless each is displayed as itself, so that a number stays a number.
fn displayed(table: &Table, field: &Field, column: &GridColumn) -> Result<(Column, Option<Column>)> {
    let field =
        Field { name: field.name.clone(), accessor: field.accessor.clone(), columns: vec![column.clone()] };
    let stored = table.stored(&field)?;
    if !column.is_formatted() {
        return Ok((stored, None));
    }
    let texts = table.texts(&field, Subset::All(&table.records))?;
    let is_as_stored =
        (0..stored.len()).all(|row| texts.value(row) == Value::Text(stored.value(row).to_text()));
    Ok((stored, (!is_as_stored).then_some(texts)))
}

fn shown(stored: &Column, texts: Option<&Column>, rows: &[usize]) -> Result<Vec<Shown>> {
    let cell = |&row: &usize| {
        let value = stored.value(row);
        let text = match (texts, &value) {
            (Some(texts), _) => texts.value(row).to_text(),
            (None, Value::Date(iso)) => on_local_clock(iso)?,
            (None, other) => other.to_text(),
        };
        Ok((value, text))
    };
    rows.iter().map(cell).collect()
}

/// A `Date` with no formatter is drawn in the page's time zone.
fn on_local_clock(iso: &str) -> Result<String> {
    let Some(utc) = Written::read(iso, Order::DayFirst).map(|date| date.moment()) else {
        return Ok(iso.into());
    };
    let behind = Js::global().get("Date").construct((utc as f64,))?.call("getTimezoneOffset", ())?.number();
    Ok(date::canonical(utc - (behind.unwrap_or_default() * 60_000.0) as i64))
}
