//! `vtable_read_cells`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bridge_engine::reply::{Json, Reply, first, json_len};
use bridge_engine::sql::Source;
use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use serde::Serialize;
use vtable_tools::catalog::vtable::ReadCells;
use vtable_tools::{Code, Result};

use super::adapter::{Block, Cell, Grid, value_of, values_of_cells};
use super::catalog::Page;
use super::table::{Field, Table};

/// About how many cells VTable is asked for at a time.
const BATCH_CELLS: usize = 250;

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    selection: Option<&'a [Block]>,
    /// The grid coordinates of the columns and rows of `rows`, which need not be adjacent.
    grid_cols: &'a [usize],
    grid_rows: &'a [usize],
    #[serde(flatten)]
    labels: Labels<'a>,
    rows: &'a [Vec<Value>],
    merged: Vec<Block>,
}

/// What each column and row of `rows` stands for. In a transposed table, fields go with rows.
#[derive(Serialize)]
#[serde(untagged)]
enum Labels<'a> {
    List {
        fields: &'a [Option<&'a str>],
        #[serde(rename = "_row")]
        records: &'a [Option<usize>],
    },
    Pivot {
        col_paths: &'a [Vec<String>],
        row_paths: &'a [Vec<String>],
    },
}

pub fn handle(args: &ReadCells, page: &Page, reply: &Reply) -> Result<Json> {
    let bound = page.listing.pick(args.table.as_deref())?;
    let table = Table::open_columns(&bound.name, &bound.found.grid)?;
    let (grid, offset) = (&table.grid, args.offset.map_or(0, |offset| offset.get()));
    let selection = args.selection.then(|| grid.selection());
    let (cols, wanted_rows) = lines(args, grid, selection.as_deref())?;
    let wanted_rows = wanted_rows.get(offset..).unwrap_or_default();

    let mut reader = Reader {
        table: &table,
        stored: args.stored,
        is_lazy: grid.is_lazy(),
        is_transposed: grid.is_transposed(),
        merged: BTreeMap::new(),
        has_unloaded: false,
        toggles: BTreeMap::<String, Js>::new(),
    };
    let (mut rows, mut bytes) = (Vec::new(), 0);
    for batch in wanted_rows.chunks(BATCH_CELLS.div_ceil(cols.len().max(1))) {
        if bytes > reply.max_bytes {
            break;
        }
        let cells: Vec<_> =
            batch.iter().flat_map(|&row| cols.iter().map(move |&col| Cell { col, row })).collect();
        let mut values = reader.read(&cells)?.into_iter();
        for _ in batch {
            let row: Vec<_> = values.by_ref().take(cols.len()).collect();
            bytes += json_len(&row);
            rows.push(row);
        }
        keep_alive();
    }
    let grid_rows = first(wanted_rows, rows.len());

    let (is_pivot, is_transposed) = (grid.kind().is_pivot(), grid.is_transposed());
    let (field_lines, record_lines) =
        if is_transposed { (grid_rows, &cols[..]) } else { (&cols[..], grid_rows) };
    let fields: Vec<_> =
        field_lines.iter().map(|&line| table.field_on(line).map(|field| field.name.as_str())).collect();
    let records = reader.records_on(record_lines);
    let start = grid.body_start();
    let guesses: Vec<_> =
        records.iter().zip(record_lines.iter().map(|line| line.saturating_sub(start))).collect();
    let records = table.records.rows_of(&guesses)?;
    let (header_rows, header_cols) = grid.headers();
    let paths = |lines: &[usize], of_column: bool| -> Vec<_> {
        let at = |line| {
            if of_column {
                Cell { col: line, row: header_rows }
            } else {
                Cell { col: header_cols, row: line }
            }
        };
        let first_in_body = if of_column { header_cols } else { header_rows };
        let path = |&line: &usize| {
            if line < first_in_body || table.veil.covers(at(line)) {
                Vec::new()
            } else {
                grid.header_path(at(line), of_column)
            }
        };
        lines.iter().filter(|_| is_pivot).map(path).collect()
    };
    let (col_paths, row_paths) = (paths(&cols, true), paths(grid_rows, false));

    let notes = [
        (selection.as_ref().is_some_and(Vec::is_empty), "The user has nothing selected."),
        (reader.has_unloaded, "Rows that the app has not loaded yet read as null; scroll to them first."),
    ];
    let notes = notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_string());
    let notes: Vec<_> = notes.chain(table.withheld()).collect();
    reply.page((offset, rows.len(), rows.len() < wanted_rows.len()), |count| {
        let grid_rows = first(grid_rows, count);
        let labels = match (is_pivot, is_transposed) {
            (true, _) => Labels::Pivot { col_paths: &col_paths, row_paths: first(&row_paths, count) },
            (false, true) => Labels::List { fields: first(&fields, count), records: &records },
            (false, false) => Labels::List { fields: &fields, records: first(&records, count) },
        };
        let merged = reader
            .merged
            .iter()
            .filter(|(_, met_in)| Some(*met_in) <= grid_rows.last())
            .map(|(block, _)| *block)
            .collect();
        Body {
            table: &table.name,
            notes: &notes,
            selection: selection.as_deref(),
            grid_cols: &cols,
            grid_rows,
            labels,
            rows: first(&rows, count),
            merged,
        }
    })
}

/// The columns and the rows that the call asks for.
fn lines(args: &ReadCells, grid: &Grid, selection: Option<&[Block]>) -> Result<(Vec<usize>, Vec<usize>)> {
    let (col_count, row_count) = grid.size();
    let has_block = args.col.is_some() || args.row.is_some() || args.width.is_some() || args.height.is_some();
    let (cols, rows) = match selection {
        Some(_) if has_block => {
            return Err(
                Code::BadArguments.error("Pass `selection`, or a block by `col` and `row`, but not both.")
            );
        }
        Some(blocks) => {
            let covered = |span: fn(&Block) -> (usize, usize), count| -> BTreeSet<_> {
                blocks
                    .iter()
                    .map(span)
                    .flat_map(|(start, length)| start..start.saturating_add(length).min(count))
                    .collect()
            };
            (
                covered(|block| (block.col, block.width), col_count),
                covered(|block| (block.row, block.height), row_count),
            )
        }
        None if has_block => {
            let cols = span("col", args.col.map(|n| n.get()), args.width.map(|n| n.get()), col_count)?;
            let rows = span("row", args.row.map(|n| n.get()), args.height.map(|n| n.get()), row_count)?;
            return Ok((cols.collect(), rows.collect()));
        }
        None => grid.visible_lines()?,
    };
    Ok((cols.into_iter().collect(), rows.into_iter().collect()))
}

/// A start alone means one line, and neither means all.
fn span(axis: &str, start: Option<usize>, length: Option<usize>, count: usize) -> Result<Range<usize>> {
    if let Some(start) = start.filter(|start| *start >= count) {
        return Err(Code::BadArguments.error(format!(
            "`{axis}` is {start}, but the grid has {count} {axis}s on this page, counted from 0."
        )));
    }
    let length = length.unwrap_or(if start.is_some() { 1 } else { count });
    let start = start.unwrap_or(0);
    Ok(start..start.saturating_add(length).min(count))
}

struct Reader<'a> {
    table: &'a Table,
    stored: bool,
    is_lazy: bool,
    is_transposed: bool,
    /// With the row where each was first met.
    merged: BTreeMap<Block, usize>,
    has_unloaded: bool,
    toggles: BTreeMap<String, Js>,
}

impl Reader<'_> {
    fn read(&mut self, cells: &[Cell]) -> Result<Vec<Value>> {
        let (table, stored) = (self.table, self.stored);
        let loaded: Vec<_> = cells.iter().copied().filter(|at| !self.is_unloaded(*at)).collect();
        self.has_unloaded |= loaded.len() < cells.len();
        // Which cells are merged tells which are equal.
        for (at, block) in table.grid.merges(&loaded)?.into_iter().filter(|(at, _)| !table.veil.covers(*at)) {
            self.merged.entry(block).or_insert(at.row);
        }
        let has_toggles = table.fields.iter().any(|field| field.toggle().is_some());
        let mut special = |at| match self.is_unloaded(at) {
            true => Ok(Some(Value::Null)),
            false if has_toggles => self.toggle_state(at),
            false => Ok(None),
        };
        values_of_cells(cells, &mut special, &|rest| table.veil.cell_values(rest, stored))
    }

    fn toggle_state(&mut self, at: Cell) -> Result<Option<Value>> {
        let field = self.table.field_on(if self.is_transposed { at.row } else { at.col });
        let Some(field) = field.filter(|field| field.toggle().is_some()) else { return Ok(None) };
        let Some(record) = self.table.grid.record_at(at) else { return Ok(None) };
        Ok(Some(value_of(&self.states_of(field)?.call("get", (record,))?)))
    }

    /// A `Map` from record to 1 or 0. Finding one record's state costs as much as finding all.
    fn states_of(&mut self, field: &Field) -> Result<Js> {
        crate::cached(&mut self.toggles, &field.name, &|| {
            let (records, states) = (&self.table.records.nodes, Js::global().get("Map").construct(())?);
            let values = self.table.values(field, records)?;
            records.items().zip(values.items()).try_for_each(|pair| states.call("set", pair).map(drop))?;
            Ok(states)
        })
    }

    fn is_unloaded(&self, at: Cell) -> bool {
        self.is_lazy && self.table.grid.is_unloaded(at, &self.table.records.present)
    }

    /// The record in each `row`, or in each `col` of a transposed table.
    fn records_on(&self, lines: &[usize]) -> Vec<Js> {
        let record_at = self.table.grid.records_by_cell();
        let cell =
            |line| if self.is_transposed { Cell { col: line, row: 0 } } else { Cell { col: 0, row: line } };
        let record =
            |&line: &usize| Some(cell(line)).filter(|at| !self.is_unloaded(*at)).and_then(&record_at);
        lines.iter().map(|line| record(line).unwrap_or_default()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_stays_inside_the_grid() {
        assert_eq!(span("col", Some(2), None, 5), Ok(2..3));
        assert_eq!(span("col", None, None, 5), Ok(0..5));
        assert_eq!(span("col", Some(3), Some(usize::MAX), 5), Ok(3..5));
        assert_eq!(span("col", Some(5), None, 5).unwrap_err().code, Code::BadArguments);
    }
}
