//! `vtable_meta`.

use std::ops::Not;

use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::value::Value;
use bridge_page::js::Js;
use serde::Serialize;
use vtable_tools::catalog::vtable::Meta;
use vtable_tools::{Result, clip};

use super::adapter::{Editability, FilterRule, Frozen, Kind, Paging, Place, SortKey, Toggle, types_of};
use super::catalog::Page;
use super::table::{Field, Table};
use super::tables::{Bound, Tables};

const LISTED_OPTIONS: usize = 30;
const TITLE_CHARS: usize = 100;
/// How many of its fields stand for a table in the directory.
const HINTED_FIELDS: usize = 12;

#[derive(Serialize)]
struct Body<'a, T> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    tables: T,
}

/// What both the directory and the full description say.
#[derive(Serialize)]
struct Summary<'a> {
    table: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    aliases: &'a [String],
    kind: Kind,
    records: usize,
    visible: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<String>,
}

#[derive(Serialize)]
struct DirectoryEntry<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    fields: Vec<String>,
}

#[derive(Serialize)]
struct Layout {
    /// Records that pass the filter.
    shown: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    records_when_loaded: Option<usize>,
    grid: Size,
    frozen: Frozen,
    #[serde(skip_serializing_if = "Not::not")]
    transposed: bool,
    #[serde(skip_serializing_if = "Not::not")]
    gantt: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    group_by: Vec<String>,
    sort: Vec<SortKey>,
    filter: Vec<FilterRule>,
    paging: Option<Paging>,
}

#[derive(Serialize)]
struct Size {
    cols: usize,
    rows: usize,
    header_rows: usize,
    header_cols: usize,
}

#[derive(Serialize)]
struct Description<'a> {
    #[serde(flatten)]
    summary: &'a Summary<'a>,
    #[serde(flatten)]
    layout: &'a Layout,
    columns: Vec<&'a ColumnInfo>,
    /// In the records but not in the grid: SQL can read them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_fields: Vec<&'a str>,
}

#[derive(Serialize)]
struct ColumnInfo {
    field: String,
    title: String,
    #[serde(rename = "type")]
    stored_type: &'static str,
    editable: bool,
    #[serde(skip_serializing_if = "Not::not")]
    editable_per_record: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    options_in_all: Option<usize>,
    /// `FIELD$text` differs from the stored value.
    #[serde(skip_serializing_if = "Not::not")]
    formatted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    control: Option<Toggle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    under: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    col: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<usize>,
}

pub fn handle(args: &Meta, page: &Page, reply: &Reply) -> Result<Json> {
    let offset = args.offset.map_or(0, |offset| offset.get());
    if args.table.is_none() && page.listing.tables.len() != 1 {
        return directory(page, offset, reply);
    }
    let (bound, table) = (page.listing.pick(args.table.as_deref())?, page.table(args.table.as_deref())?);
    let (summary, layout) = (summary(bound, &table), layout(&table)?);
    let fields: Vec<_> = table
        .fields
        .iter()
        .skip(offset)
        .map(|field| Ok((field, column(&table, field)?)))
        .collect::<Result<_>>()?;
    let notes = [page.listing.notes.clone(), table.notes()?].concat();
    reply.page((offset, fields.len(), false), |count| {
        let fields = first(&fields, count);
        let columns = fields.iter().filter_map(|(_, column)| column.as_ref()).collect();
        let other_fields = fields
            .iter()
            .filter(|(_, column)| column.is_none())
            .map(|(field, _)| field.name.as_str())
            .collect();
        Body {
            notes: &notes,
            tables: [Description { summary: &summary, layout: &layout, columns, other_fields }],
        }
    })
}

fn directory(page: &Page, offset: usize, reply: &Reply) -> Result<Json> {
    let entries = page.listing.tables.iter().skip(offset).map(|bound| {
        let table = page.table(Some(&bound.name))?;
        let fields = table.fields.iter().filter(|field| field.is_in_grid()).take(HINTED_FIELDS);
        Ok(DirectoryEntry {
            fields: fields.map(|field| field.name.clone()).collect(),
            summary: summary(bound, &table),
        })
    });
    let entries: Vec<_> = entries.collect::<Result<_>>()?;
    let next = if page.listing.tables.is_empty() {
        "This page has no VTable right now."
    } else {
        "Pass `table` for one table's columns."
    };
    let notes = [vec![next.into()], page.listing.notes.clone(), page.notes()?].concat();
    reply.page((offset, entries.len(), false), |count| Body { notes: &notes, tables: first(&entries, count) })
}

/// A line on each table in sight whose canvas is wanted. One that can't be read says why, and fails nothing else.
pub fn table_lines(tables: &Tables, is_wanted: impl Fn(&Js) -> bool) -> Vec<String> {
    let page = Page::new(tables);
    let line = |bound: &Bound| {
        let names = bound.names().cloned().collect::<Vec<_>>().join(" or ");
        let frame = bound.found.frame.as_ref().map(|frame| format!(" in frame {}", clip(frame, TITLE_CHARS)));
        let holds = page.table(Some(&bound.name)).map(|table| {
            let fields: Vec<_> =
                table.fields.iter().filter(|field| field.is_in_grid()).map(|field| &*field.name).collect();
            format!("{} records of {}", table.records.count(), clip(&fields.join(", "), TITLE_CHARS))
        });
        format!("{names}{}: {}", frame.unwrap_or_default(), holds.unwrap_or_else(|error| error.message))
    };
    let shown = page.listing.tables.iter().filter(|bound| bound.found.visible);
    shown.filter(|bound| is_wanted(&bound.found.grid.canvas())).map(line).collect()
}

fn summary<'a>(bound: &'a Bound, table: &Table) -> Summary<'a> {
    Summary {
        table: &bound.name,
        aliases: &bound.aliases,
        kind: table.grid.kind(),
        records: table.records.count(),
        visible: bound.found.visible,
        frame: bound.found.frame.as_ref().map(|frame| clip(frame, TITLE_CHARS).into_owned()),
    }
}

fn layout(table: &Table) -> Result<Layout> {
    let grid = &table.grid;
    let ((cols, rows), (header_rows, header_cols)) = (grid.size(), grid.headers());
    Ok(Layout {
        shown: table.shown_count()?,
        records_when_loaded: grid.promised_records(),
        grid: Size { cols, rows, header_rows, header_cols },
        frozen: grid.frozen(),
        transposed: grid.is_transposed(),
        gantt: grid.is_gantt_task_list(),
        group_by: grid.group_fields(),
        sort: grid.sort_keys(),
        filter: grid.filter(),
        paging: grid.paging(),
    })
}

fn column(table: &Table, field: &Field) -> Result<Option<ColumnInfo>> {
    let Some(column) = field.columns.first().filter(|_| field.is_in_grid()) else { return Ok(None) };
    let mut editabilities = field.columns.iter().map(|column| table.grid.editability(column));
    let Editability { editable, per_record, options } =
        editabilities.find(|found| found.editable).unwrap_or_default();
    let line = if let Place::Line(line) = column.place { Some(line) } else { None };
    let short = |title: &String| clip(title, TITLE_CHARS).into_owned();
    Ok(Some(ColumnInfo {
        field: field.name.clone(),
        title: short(&column.title),
        stored_type: types_of(&table.values(field, &table.records.nodes)?)?.name(),
        editable,
        editable_per_record: per_record,
        options_in_all: options.as_ref().map(Vec::len).filter(|count| *count > LISTED_OPTIONS),
        options: options.map(|options| options.iter().take(LISTED_OPTIONS).map(Value::brief).collect()),
        formatted: column.format.as_ref().is_some_and(|format| *format != field.accessor),
        control: column.toggle,
        role: match column.place {
            Place::Dimension => Some("dimension"),
            Place::Indicator => Some("indicator"),
            Place::Line(_) | Place::Hidden => None,
        },
        under: column.group.iter().map(short).collect(),
        col: line.filter(|_| !table.grid.is_transposed()),
        row: line.filter(|_| table.grid.is_transposed()),
    }))
}
