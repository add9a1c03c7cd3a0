//! `vtable_meta`.

use std::ops::Not;

use bridge_engine::grid::{
    Arrangement, Dimensions, Editability, Extent, Field, FilterRule, Frozen, Kind, Paging, Place, SortKey,
    Toggle,
};
use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::table::{Identity, Table, hidden_column_names};
use bridge_engine::value::Value;
use bridge_grid::Class;
use bridge_page::call::CallContext;
use bridge_page::clock::keep_alive;
use bridge_page::dom::wait;
use bridge_page::time_zone;
use serde::Serialize;
use vtable_tools::catalog::vtable::Meta;
use vtable_tools::{Result, clip};
use web_sys::Element;

use crate::Registry;
use crate::listing::{Bound, Listing};
use crate::meaning::{FieldMeaning, zone_note};
use crate::tables::PageTables;

pub const LISTED_OPTIONS: usize = 30;
/// How many tables of other kinds are named beside the VTables.
pub const LISTED_OTHERS: usize = 20;
const TITLE_CHARS: usize = 100;
/// How many of its fields stand for a table in the directory.
const HINTED_FIELDS: usize = 12;
/// Up to this many tables in sight are described in full, if they fit.
const DESCRIBED_TABLES: usize = 5;
/// How long a call waits for a frame, when it would otherwise have no table to show.
const FRAME_LOADS_WITHIN_MS: f64 = 3000.0;
const FRAME_POLL_MS: f64 = 50.0;

#[derive(Serialize)]
struct Body<'a, T> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    time_zone: Option<&'a str>,
    tables: T,
    /// Where the call means only the VTables, the rest.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    other_tables: &'a [OtherTable<'a>],
}

#[derive(Serialize)]
struct OtherTable<'a> {
    table: &'a str,
    library: &'a str,
    fields: String,
}

/// What both the directory and the full description say.
#[derive(Serialize)]
struct Summary<'a> {
    table: String,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    aliases: &'a [String],
    library: String,
    kind: Kind,
    records: usize,
    visible: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    details_of: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    plugins: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum DirectoryEntry<'a> {
    Described(Description<'a>),
    Readable {
        #[serde(flatten)]
        summary: Summary<'a>,
        fields: Vec<String>,
    },
    /// It does not keep the others from being listed.
    Unreadable {
        table: &'a str,
        library: &'a str,
        error: &'a str,
    },
}

#[derive(Serialize)]
struct Layout {
    /// The fields by which a record is found again once the app has replaced it.
    key: Option<Vec<String>>,
    /// Records that pass the filter.
    shown: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    records_when_loaded: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<Size>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frozen: Option<Frozen>,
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
    /// Where several tables are described, as in the directory.
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<String>>,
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
    #[serde(flatten)]
    meaning: FieldMeaning,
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

/// A table with all that is said of it.
struct Described<'a> {
    summary: Summary<'a>,
    layout: Layout,
    /// Those from the call's offset on, each with its column if the grid has one.
    fields: Vec<(&'a Field, Option<ColumnInfo>)>,
    advice: Vec<String>,
}

impl<'a> Described<'a> {
    fn of(table: &'a Table, tables: &'a PageTables, offset: usize) -> Result<Self> {
        let fields = table.fields.iter().skip(offset).map(|field| Ok((field, column(table, field)?)));
        let fields: Vec<_> = fields.collect::<Result<_>>()?;
        let meanings =
            || fields.iter().filter_map(|(field, column)| Some((*field, &column.as_ref()?.meaning)));
        let advice = meanings()
            .filter_map(|(field, meaning)| meaning.unclear_note(field))
            .chain(zone_note(meanings()));
        let advice = advice.collect();
        let summary = summary(tables.listing.pick(Some(&table.name)).ok(), table);
        Ok(Self { summary, layout: layout(table)?, fields, advice })
    }

    /// With its first `count` fields.
    fn description(&self, count: usize) -> Description<'_> {
        let fields = first(&self.fields, count);
        let others = fields.iter().filter(|(_, column)| column.is_none());
        Description {
            summary: &self.summary,
            layout: &self.layout,
            fields: None,
            columns: fields.iter().filter_map(|(_, column)| column.as_ref()).collect(),
            other_fields: others.map(|(field, _)| field.name.as_str()).collect(),
        }
    }
}

pub async fn handle(
    args: &Meta,
    mut tables: PageTables,
    registry: &Registry,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let is_awaited = |listing: &Listing| match &args.table {
        _ if !listing.is_loading => false,
        Some(name) => listing.pick(Some(name)).is_err(),
        None => !listing.of_libraries().any(|bound| bound.visible),
    };
    let give_up_at = keep_alive() + FRAME_LOADS_WITHIN_MS;
    while is_awaited(&tables.listing) && keep_alive() < give_up_at {
        wait::pause(FRAME_POLL_MS).await;
        call.may_continue()?;
        tables = PageTables::for_call(registry, None, reply);
    }
    let result = describe(args, &tables, registry, reply)?;
    let names = if tables.listing.grids.is_empty() { Vec::new() } else { hidden_column_names() };
    Ok(result.with_list("hidden_columns", &names, reply.max_bytes))
}

fn describe(args: &Meta, tables: &PageTables, registry: &Registry, reply: &Reply) -> Result<Json> {
    let unreadable = args.table.is_none().then(|| registry.unreadable_note(&tables.listing)).flatten();
    let unseen: Vec<_> = tables.listing.notes.iter().cloned().chain(unreadable).collect();
    let offset = args.offset.map_or(0, |offset| offset.get());
    let (meant, others) = tables.listing.meant_and_others();
    let others = if args.table.is_none() && offset == 0 { other_tables(&others, reply) } else { Vec::new() };
    if args.table.is_none() && meant.len() != 1 {
        let directory = |in_full| directory(tables, (&meant, &others), &unseen, offset, in_full, reply);
        let is_few = offset == 0 && meant.iter().filter(|bound| bound.visible).count() <= DESCRIBED_TABLES;
        return is_few.then(|| directory(true).ok()).flatten().map_or_else(|| directory(false), Ok);
    }
    let table = tables.table(args.table.as_deref())?;
    let (described, time_zone) = (Described::of(&table, tables, offset)?, time_zone::name());
    let notes =
        [unseen, tables.notes()?, described.advice.clone(), Vec::from_iter(table.plugin_note())].concat();
    reply.page((offset, described.fields.len(), false), |count| Body {
        notes: &notes,
        time_zone: time_zone.as_deref(),
        tables: [described.description(count)],
        other_tables: &others,
    })
}

fn hinted_fields(table: &Table) -> Vec<String> {
    let fields = table.fields.iter().filter(|field| field.is_in_grid()).take(HINTED_FIELDS);
    fields.map(|field| field.name.clone()).collect()
}

/// They get a small share of the reply, and are not opened, so that no note or `partial` of theirs enters it.
fn other_tables<'a>(others: &[&'a Bound], reply: &Reply) -> Vec<OtherTable<'a>> {
    let entry = |bound: &&'a Bound| {
        let names = bound.grid.column_names();
        OtherTable {
            table: &bound.name,
            library: bound.grid.library(),
            fields: clip(&names.join(", "), TITLE_CHARS).into_owned(),
        }
    };
    others.iter().take(LISTED_OTHERS.min(reply.max_bytes / (5 * TITLE_CHARS + 1))).map(entry).collect()
}

/// With `in_full`, the tables in sight are described too, and it fails unless they all fit.
fn directory(
    tables: &PageTables,
    (meant, others): (&[&Bound], &[OtherTable<'_>]),
    unseen: &[String],
    offset: usize,
    in_full: bool,
    reply: &Reply,
) -> Result<Json> {
    let opened: Vec<_> =
        meant.iter().skip(offset).map(|bound| (*bound, tables.table(Some(&bound.name)))).collect();
    let described = opened.iter().map(|(bound, table)| {
        let table = table.as_ref().ok().filter(|_| in_full && bound.visible);
        table.map(|table| Described::of(table, tables, 0)).transpose()
    });
    let described = described.collect::<Result<Vec<_>>>()?;
    let mut advice = Vec::new();
    let entries = opened.iter().zip(&described).map(|((bound, table), described)| match (table, described) {
        (Ok(table), Some(described)) => {
            advice.extend(described.advice.iter().map(|note| format!("{}: {note}", bound.name)));
            let fields = Some(hinted_fields(table));
            DirectoryEntry::Described(Description { fields, ..described.description(usize::MAX) })
        }
        (Ok(table), None) => {
            DirectoryEntry::Readable { fields: hinted_fields(table), summary: summary(Some(bound), table) }
        }
        (Err(error), _) => DirectoryEntry::Unreadable {
            table: &bound.name,
            library: bound.grid.library(),
            error: &error.message,
        },
    });
    let entries: Vec<_> = entries.collect();
    let next = match meant {
        [] => Some(tables.listing.none_found()),
        _ => described.iter().any(Option::is_none).then(|| "Pass `table` for one table's columns.".into()),
    };
    let warnings = opened.iter().filter_map(|(_, table)| table.as_ref().ok()?.plugin_note()).collect();
    let notes = [Vec::from_iter(next), unseen.to_vec(), tables.notes()?, advice, warnings].concat();
    let time_zone = described.iter().any(Option::is_some).then(time_zone::name).flatten();
    let body = |count| Body {
        notes: &notes,
        time_zone: time_zone.as_deref(),
        tables: first(&entries, count),
        other_tables: others,
    };
    if in_full {
        reply.sample(0, |_| body(entries.len()))
    } else {
        reply.page((offset, entries.len(), false), body)
    }
}

/// A line on each table in sight whose surface is wanted. One that can't be read says why, and fails nothing else.
pub fn table_lines(tables: &PageTables, is_wanted: impl Fn(&Element) -> bool) -> Vec<String> {
    let line = |bound: &Bound| {
        let names = bound.names().cloned().collect::<Vec<_>>().join(" or ");
        let frame = bound.frame.as_ref().map(|frame| format!(" in frame {}", clip(frame, TITLE_CHARS)));
        let holds = tables.table(Some(&bound.name)).map(|table| {
            let fields: Vec<_> =
                table.fields.iter().filter(|field| field.is_in_grid()).map(|field| &*field.name).collect();
            let part = table.partial().map(|partial| {
                partial.total.map_or(" (there are more)".into(), |total| format!(" (of {total})"))
            });
            format!(
                "{} records{} of {}",
                table.records.count(),
                part.unwrap_or_default(),
                clip(&fields.join(", "), TITLE_CHARS)
            )
        });
        format!("{names}{}: {}", frame.unwrap_or_default(), holds.unwrap_or_else(|error| error.message))
    };
    let (meant, others) = tables.listing.meant_and_others();
    let grids = meant.into_iter().chain(others.into_iter().filter(|bound| bound.class != Class::Html));
    let shown = grids.filter(|bound| bound.visible);
    shown.filter(|bound| is_wanted(bound.grid.surface())).map(line).collect()
}

/// A snapshot is bound to no grid.
fn summary<'a>(bound: Option<&'a Bound>, table: &Table) -> Summary<'a> {
    Summary {
        table: table.name.clone(),
        aliases: bound.map_or(&[], |bound| &bound.aliases),
        library: table.grid.library().into(),
        kind: table.grid.kind(),
        records: table.records.count(),
        visible: bound.is_some_and(|bound| bound.visible),
        frame: bound
            .and_then(|bound| bound.frame.as_ref())
            .map(|frame| clip(frame, TITLE_CHARS).into_owned()),
        details_of: bound.and_then(|bound| bound.master.as_deref()),
        plugins: table
            .grid
            .plugins()
            .iter()
            .map(|plugin| clip(&plugin.name, TITLE_CHARS).into_owned())
            .collect(),
    }
}

fn layout(table: &Table) -> Result<Layout> {
    let Arrangement { group_by, sort, filter, paging, is_gantt } = table.arrangement();
    let dimensions = table.grid.layout().map(|layout| layout.dimensions());
    let size = |Dimensions { cols, rows, header_rows, header_cols, .. }| Size {
        cols,
        rows,
        header_rows,
        header_cols,
    };
    Ok(Layout {
        key: Identity::of(table, &[])?.key().map(Vec::from),
        shown: table.shown_count()?,
        records_when_loaded: if let Extent::Part { total } = table.records.extent { total } else { None },
        grid: dimensions.map(size),
        frozen: dimensions.map(|dimensions| dimensions.frozen),
        transposed: dimensions.is_some_and(|dimensions| dimensions.is_transposed),
        gantt: is_gantt,
        group_by,
        sort,
        filter,
        paging,
    })
}

fn column(table: &Table, field: &Field) -> Result<Option<ColumnInfo>> {
    let Some(column) = field.columns.first().filter(|_| field.is_in_grid()) else { return Ok(None) };
    let mut editabilities =
        field.columns.iter().filter_map(|column| Some(table.grid.writer()?.editability(column)));
    let Editability { editable, per_record, options } =
        editabilities.find(|found| found.editable).unwrap_or_default();
    let dimensions = table.grid.layout().map(|layout| layout.dimensions());
    let (col, row) =
        dimensions.map_or((None, None), |dimensions| dimensions.orient((column.place.line(), None)));
    let short = |title: &String| clip(title, TITLE_CHARS).into_owned();
    Ok(Some(ColumnInfo {
        field: field.name.clone(),
        title: short(&column.title),
        stored_type: table.values(field)?.types()?.name(),
        meaning: FieldMeaning::of(table, field)?,
        editable,
        editable_per_record: per_record,
        options_in_all: options.as_ref().map(Vec::len).filter(|count| *count > LISTED_OPTIONS),
        options: options.map(|options| options.iter().take(LISTED_OPTIONS).map(Value::brief).collect()),
        formatted: column.is_formatted(),
        control: column.toggle,
        role: match column.place {
            Place::Dimension => Some("dimension"),
            Place::Indicator => Some("indicator"),
            Place::Line(_) | Place::Hidden => None,
        },
        under: column.group.iter().map(short).collect(),
        col,
        row,
    }))
}
