//! Tools for VTable grids.

use crate::Int;
use crate::tool::tools;

tools! {
    /// A call to the `vtable` runtime.
    enum VtableCall in Call::Vtable, in_page: true;

    /// Start here. Describe the page's tables: SQL name, record count, columns (field, title, type, editable,
    /// options), sort, filter and paging. With several tables it lists them; pass `table` for one in full.
    Reads "vtable_meta" Meta {
        /// A table's name, such as t1.
        table: Option<String>,
        /// Columns (or tables) to skip, from next_offset.
        offset: Option<Int<0>>,
    } -> "`tables`: `[{table, kind, records, columns: [{field, title, type, editable}]}]`, with each column's \
          `options`, and the table's `shown`, `grid`, `frozen`, `sort`, `filter`, `paging` and `other_fields`."

    /// Read a block of the grid as the user sees it: by default the visible area, or the user's selection.
    /// Coordinates are 0-based and count header rows. For data, prefer vtable_query.
    Reads "vtable_read_cells" ReadCells {
        /// Needed when the page shows several tables.
        table: Option<String>,
        /// First column.
        col: Option<Int<0>>,
        /// First row.
        row: Option<Int<0>>,
        /// Number of columns. Default: 1 with col, else all.
        width: Option<Int<1>>,
        /// Number of rows. Default: 1 with row, else all.
        height: Option<Int<1>>,
        /// Read the cells that the user has selected.
        selection: bool,
        /// Give stored values instead of displayed text.
        stored: bool,
        /// Rows to skip, from next_offset.
        offset: Option<Int<0>>,
    } -> "`rows` (arrays); `grid_cols` and `grid_rows`, their coordinates; `fields` and `_row`, what each column and \
          row shows (for a pivot table, `col_paths` and `row_paths`); `merged` ranges; the `selection`'s ranges."

    /// Run one SQLite SELECT over the live records of the page's tables (t1, t2, ...), whatever the grid's sort,
    /// filter or page. Columns are fields and hold stored values. Not in SELECT *: FIELD$text (text as
    /// displayed), _row (position in the source), _shown (1 if it passes the grid's filter), _order (position on
    /// screen). Strings take 'single quotes'. Stops after 5 s.
    Reads "vtable_query" Query {
        /// One SELECT. Aggregate here rather than reading many rows.
        sql: String,
        /// Rows to skip, from next_offset.
        offset: Option<Int<0>>,
        /// Most rows to return. Default 100.
        limit: Option<Int<1>>,
    } -> "`columns`, `rows` (arrays), and `next_offset` when there is more."

    /// Change records with UPDATE, INSERT or DELETE statements, as one transaction: every cell must be editable
    /// and pass the app's validator, or nothing changes. The app's listeners fire as for a user's edit. Preview
    /// with dry_run; undo with page_history.
    Writes "vtable_edit" Edit {
        /// Statements separated by semicolons, such as UPDATE t1 SET qty = 5 WHERE id = 'a'.
        sql: String,
        /// How many records the statements must match, inserts included. Required unless dry_run.
        expect_records: Option<Int<0>>,
        /// Check and preview without changing anything.
        dry_run: bool,
    } -> "`edit` (its id for `page_history`; null when nothing changed), `matched`, `updated`, `inserted` and \
          `deleted` records, `cells` changed, a sample of `changes`, and `side_effects`: what the app's listeners \
          changed in turn."
}
