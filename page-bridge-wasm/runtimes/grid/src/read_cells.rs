//! `vtable_read_cells`.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bridge_engine::grid::{Block, Cell, Dimensions, GridLayout, Subset, Values};
use bridge_engine::reply::{Json, Reply, first, json_len};
use bridge_engine::table::{Table, values_of_cells};
use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use serde::Serialize;
use vtable_tools::catalog::vtable::ReadCells;
use vtable_tools::{Code, Result};

use crate::tables::PageTables;

/// About how many cells the grid is asked for at a time.
const BATCH_CELLS: usize = 1000;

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    control_labels: Vec<&'a ControlLabel>,
}

/// The text beside a checkbox, a switch or a radio, whose state is in `rows`.
#[derive(Serialize)]
struct ControlLabel {
    #[serde(flatten)]
    at: Cell,
    text: Value,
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

pub fn handle(args: &ReadCells, tables: &PageTables, reply: &Reply) -> Result<Json> {
    let table = tables.columns_of(args.table.as_deref())?;
    let (layout, offset) = (table.layout()?, args.offset.map_or(0, |offset| offset.get()));
    let (dimensions, selection) = (layout.dimensions(), args.selection.then(|| layout.selection()));
    let (cols, wanted_rows) = lines(args, layout, dimensions, selection.as_deref())?;
    let wanted_rows = wanted_rows.get(offset..).unwrap_or_default();

    let mut reader = Reader {
        table: &table,
        layout,
        dimensions,
        stored: args.stored,
        merged: BTreeMap::new(),
        has_unloaded: false,
        toggles: BTreeMap::new(),
        control_labels: Vec::new(),
    };
    let (mut rows, mut measured, mut bytes) = (Vec::<Vec<_>>::new(), 0, 0);
    for batch in wanted_rows.chunks(BATCH_CELLS.div_ceil(cols.len().max(1))) {
        bytes += rows.iter().skip(measured).map(json_len).sum::<usize>();
        measured = rows.len();
        if bytes > reply.max_bytes {
            break;
        }
        let cells: Vec<_> =
            batch.iter().flat_map(|&row| cols.iter().map(move |&col| Cell { col, row })).collect();
        let mut values = reader.read(&cells)?.into_iter();
        rows.extend(batch.iter().map(|_| values.by_ref().take(cols.len()).collect()));
        keep_alive();
    }
    let grid_rows = first(wanted_rows, rows.len());

    let Dimensions { header_rows, header_cols, is_transposed, .. } = dimensions;
    let (is_pivot, (lines, alongs)) =
        (table.grid.kind().is_pivot(), dimensions.orient((&cols[..], grid_rows)));
    let fields: Vec<_> =
        lines.iter().map(|&line| table.field_on(line).map(|field| field.name.as_str())).collect();
    let records = reader.rows_along(alongs)?;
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
            if line < first_in_body || table.mask.covers(at(line)) {
                Vec::new()
            } else {
                layout.header_path(at(line), of_column)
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
    let notes: Vec<_> = table.partial_note().into_iter().chain(notes).chain(table.mask_note()).collect();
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
            control_labels: reader
                .control_labels
                .iter()
                .filter(|own| Some(&own.at.row) <= grid_rows.last())
                .collect(),
        }
    })
}

/// The columns and the rows that the call asks for.
fn lines(
    args: &ReadCells,
    layout: &dyn GridLayout,
    dimensions: Dimensions,
    selection: Option<&[Block]>,
) -> Result<(Vec<usize>, Vec<usize>)> {
    let (col_count, row_count) = (dimensions.cols, dimensions.rows);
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
        None => layout.visible_lines()?,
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
    layout: &'a dyn GridLayout,
    dimensions: Dimensions,
    stored: bool,
    /// With the row where each was first met.
    merged: BTreeMap<Block, usize>,
    has_unloaded: bool,
    /// By line. Finding one record's state costs as much as finding all.
    toggles: BTreeMap<usize, Box<dyn Values>>,
    control_labels: Vec<ControlLabel>,
}

impl Reader<'_> {
    fn read(&mut self, cells: &[Cell]) -> Result<Vec<Value>> {
        let (table, stored) = (self.table, self.stored);
        let loaded: Vec<_> = cells.iter().copied().filter(|at| !table.is_unloaded(*at)).collect();
        self.has_unloaded |= loaded.len() < cells.len();
        // Which cells are merged tells which are equal.
        for (at, block) in self.layout.merges(&loaded)?.into_iter().filter(|(at, _)| !table.mask.covers(*at))
        {
            self.merged.entry(block).or_insert(at.row);
        }
        let mut states = self.toggle_states(&loaded)?;
        let special = |at| Ok(if table.is_unloaded(at) { Some(Value::Null) } else { states.remove(&at) });
        values_of_cells(cells, special, |rest| table.mask.cell_values(rest, stored))
    }

    /// 1 or 0 for each of `cells` that is a record's checkbox, switch or radio.
    fn toggle_states(&mut self, cells: &[Cell]) -> Result<BTreeMap<Cell, Value>> {
        let (table, mut states) = (self.table, BTreeMap::new());
        for (field, line) in
            table.fields.iter().filter_map(|field| Some((field, field.toggle()?.place.line()?)))
        {
            let cells: Vec<_> =
                cells.iter().copied().filter(|at| self.dimensions.line_of(*at) == line).collect();
            let alongs: Vec<_> = cells.iter().map(|at| self.dimensions.orient((at.col, at.row)).1).collect();
            let rows = cells.into_iter().zip(self.rows_along(&alongs)?);
            let (cells, rows): (Vec<_>, Vec<_>) = rows.filter_map(|(at, row)| Some((at, row?))).unzip();
            let labels = table.texts(field, Subset::Rows(&table.records, &rows))?;
            for (index, (at, row)) in cells.into_iter().zip(rows).enumerate() {
                let values = match self.toggles.entry(line) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(unknown) => unknown.insert(table.values(field)?),
                };
                let (state, text) = (values.get(row).value, labels.value(index));
                if ![String::new(), state.to_text()].contains(&text.to_text()) {
                    self.control_labels.push(ControlLabel { at, text: text.brief() });
                }
                states.insert(at, state);
            }
        }
        Ok(states)
    }

    /// The `_row` of the record in each grid row, or in each column of a transposed table.
    fn rows_along(&self, alongs: &[usize]) -> Result<Vec<Option<usize>>> {
        let cell = |along: usize| self.dimensions.cell_at(0, along);
        let loaded: Vec<_> =
            alongs.iter().copied().filter(|along| !self.table.is_unloaded(cell(*along))).collect();
        let records = self.layout.records_at(&loaded.iter().map(|along| cell(*along)).collect::<Vec<_>>());
        let shown: Vec<_> = loaded
            .iter()
            .zip(&records)
            .filter_map(|(along, record)| Some((*along, record.as_ref()?)))
            .collect();
        let guesses: Vec<_> = shown
            .iter()
            .map(|(along, record)| (*record, along.saturating_sub(self.dimensions.body_start)))
            .collect();
        let rows: BTreeMap<_, _> =
            shown.iter().map(|(along, _)| along).zip(self.table.records.rows_of(&guesses)?).collect();
        Ok(alongs.iter().map(|along| rows.get(along).copied().flatten()).collect())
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
