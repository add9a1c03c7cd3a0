//! Tools for tables of any library.

use crate::argument::choice;
use crate::declare::tools;
use crate::files::{AllRows, InputEncoding, InputHeaders, InputTables, InputTypes, OutputTable, Overwrite};
use crate::limits::{MAX_COLLECTED_ROWS, MAX_WAIT_MS};
use crate::{Call, Expect, Int, Replay};

/// How long a write waits for the app.
pub type WaitMs = Option<Int<0, MAX_WAIT_MS>>;

choice! {
    /// What `vtable_view` is to do.
    ViewAction {
        Sort = "sort",
        Filter = "filter",
        Page = "page",
        Scroll = "scroll",
        Select = "select",
        Highlight = "highlight",
        Expand = "expand",
        Collapse = "collapse",
        Resize = "resize",
        MoveColumn = "move_column",
        Reset = "reset",
    }
}

choice! {
    /// The direction of a sort.
    Order { Asc = "asc", Desc = "desc", None = "none" }
}

tools! {
    /// A call to the `vtable` runtime.
    enum VtableCall in Call::Vtable, in_page: true;

    /// Start here. Describe the page's tables, which are VTables (t1), AG Grid's and other grids (g1) and HTML tables
    /// (h1): SQL name, record count, key, columns (field, title, type, editable, options), sort, filter and paging.
    /// Tables that are hidden or too many are only listed; pass `table` for one in full. One in a tab that the app has
    /// not opened yet may be missing. Any reply that starts with `partial` covers only the rows that the app has loaded;
    /// vtable_collect gets the rest.
    Reads "vtable_meta" Meta {
        /// A table's name, such as t1.
        table: Option<String>,
        /// Columns (or tables) to skip, from next_offset.
        offset: Option<Int<0>>,
    } -> "`tables`: `[{table, library, kind, records, columns: [{field, title, type, editable}]}]` and `time_zone`, with each column's \
          `meaning`, `stored_as`, `labels` and `options`, and the table's `key`, `shown`, `grid`, `frozen`, `sort`, `filter`, `paging`, \
          `other_fields`, `plugins` and `details_of`. Beside a VTable, tables of other kinds are in `other_tables`. \
          `hidden_columns` are those that SQL can name besides."
    replay: Replay::Recorded(Expect::ItemKeys { list: "tables", keys: &["table"] }),
    secrets: [];

    /// Read a block of the grid as the user sees it: by default the visible area, or the user's selection.
    /// Coordinates are 0-based and count header rows. For data, prefer vtable_query.
    Reads "vtable_read_cells" ReadCells {
        /// Such as t1. Needed if there are several.
        table: Option<String>,
        /// First column.
        col: Option<Int<0>>,
        /// First row.
        row: Option<Int<0>>,
        /// Number of columns. Default: 1 with col, else all.
        width: Option<Int<1>>,
        /// Number of rows. Default: 1 with row, else all.
        height: Option<Int<1>>,
        /// Read the cells that the user has selected. For their whole records, query WHERE _selected.
        selection: bool,
        /// Give stored values instead of displayed text.
        stored: bool,
        /// Rows to skip, from next_offset.
        offset: Option<Int<0>>,
    } -> "`rows` (arrays); `grid_cols` and `grid_rows`, their coordinates; `fields` and `_row`, what each column and \
          row shows (for a pivot table, `col_paths` and `row_paths`); `merged` ranges; the `selection`'s ranges; \
          `control_labels`, the text beside checkboxes and radios."
    replay: Replay::ByArguments(|call| match call {
        // The visible area depends on the size of the window.
        Call::Vtable(VtableCall::ReadCells(ReadCells {
            selection: false, col: None, row: None, width: None, height: None, ..
        })) => None,
        _ => Some(Expect::Keys(&["rows"])),
    }),
    secrets: [];

    /// Run one SQLite SELECT over the records that the page's tables (t1, t2, ...) have loaded, whatever the grid's
    /// sort or filter. Columns are fields and hold stored values. Hidden columns, which any SQL or `where` can name:
    /// FIELD$text (as displayed), FIELD$color and FIELD$background (CSS colours), FIELD$clipped (1 if the text is cut
    /// off), _row (position in the source), _shown (1 if it passes the grid's filter), _order (position on screen, if
    /// any), _selected (1 if the user has selected it), and in a tree _parent (the parent's _row) and _depth (0 at the
    /// top). Strings take 'single quotes'. Stops after 5 s.
    Reads "vtable_query" Query {
        /// Aggregate here rather than reading many rows.
        sql: String,
        /// Paths in the hub's files folder, read as tables f1, f2, ...: .csv, .tsv, .txt, .json, .xlsx,
        /// .xlsm, .xls, .ods, or a.xlsx#Sheet.
        files: InputTables,
        /// Of text files, if not UTF-8: gbk, windows-1252, ...
        encoding: InputEncoding,
        /// A file's header line, if the guess is wrong: f1=5, f1=1-2, or f1=0 for none.
        header: InputHeaders,
        /// A file column's type, such as f1.code=text. Also number, number_comma, date, date_dmy, date_mdy,
        /// duration, seconds, milliseconds.
        types: InputTypes,
        /// Keep the files' rows that look like totals or remarks.
        all_rows: AllRows,
        /// Rows to skip, from next_offset.
        offset: Option<Int<0>>,
        /// Most rows to return. Default 100.
        limit: Option<Int<1>>,
    } -> "`columns`, `rows` (arrays), and `next_offset` when there is more."
    replay: Replay::Recorded(Expect::Keys(&["columns", "rows"])),
    secrets: [];

    /// Find a text in any field of any table, in stored and displayed values, in any letter case.
    Reads "vtable_find" Find {
        /// Part of a value.
        text: String,
        /// Default: all VTables, or with none all tables.
        table: Option<String>,
        /// Matches to skip, from next_offset.
        offset: Option<Int<0>>,
        /// Most matches to return. Default 50.
        limit: Option<Int<1>>,
    } -> "`total`, and `matches`: `[{table, _row, key, field, value}]`, with `text` where the cell displays \
          something else. `key` is the record's first column. `tables_not_searched` are those to name in `table`."
    replay: Replay::Recorded(Expect::Keys(&["total"])),
    secrets: [];

    /// Change what the user sees, never the data. Each action and its arguments: sort (field, order); filter (where;
    /// replaces the grid's filter); page (page); scroll or select (where and/or field, or col and row); highlight
    /// (where, field); expand or collapse tree rows (where; default all); resize a column (field, width); move_column
    /// (field, col). Without arguments, sort, filter, select and highlight are cleared. reset puts back all that this
    /// tool changed.
    Shows "vtable_view" View {
        /// What to do.
        action: ViewAction,
        /// Such as t1. Needed if there are several.
        table: Option<String>,
        /// An SQL condition on the table's records, such as qty < 0.
        r#where: Option<String>,
        /// A column's field.
        field: Option<String>,
        /// Default asc.
        order: Option<Order>,
        /// The page to show, from 1.
        page: Option<Int<1>>,
        /// Grid column, from 0.
        col: Option<Int<0>>,
        /// Grid row, from 0.
        row: Option<Int<0>>,
        /// Columns to select, or pixels to resize to.
        width: Option<Int<1>>,
        /// Rows to select.
        height: Option<Int<1>>,
    } -> "The view as it now is: `shown`, `paging`, `sort` and `filter`. By action: `matched` records, the `col` and \
          `row` brought into sight, nodes `changed`, the `width` that VTable allowed, or what was `restored`."
    replay: Replay::Recorded(Expect::Keys(&["matched", "shown"])),
    secrets: [];

    /// For a `partial` table: go through all its pages, put the user's page back, and keep the rows as the snapshot
    /// t1_all. Query, export or UPDATE t1_all like any table.
    Shows "vtable_collect" Collect {
        /// Such as t1. Needed if there are several.
        table: Option<String>,
        /// Stop after this many rows. Default 20000.
        max_rows: Option<Int<1, MAX_COLLECTED_ROWS>>,
    } -> "`table` (the snapshot's name), its `rows`, the `total` (null if unknown), `complete`, and \
          `collected_at`. `notes` say why it is not complete."
    replay: Replay::Recorded(Expect::Keys(&["rows", "complete"])),
    secrets: [];

    /// Change records with UPDATE, INSERT or DELETE statements; set a checkbox's field to 1 to tick it. Every cell must
    /// be editable, pass the app's validator and not be hidden by the grid's filter, or nothing changes. The app's
    /// listeners fire as for a user's edit, and the call waits for its saves: `adjusted` lists values that it altered,
    /// `side_effects` other cells that it changed, and the errors `rejected` and `partly_applied` what it refused. An
    /// UPDATE of t1_all goes page by page. Preview with dry_run; undo with page_history.
    Writes "vtable_edit" Edit {
        /// Statements separated by semicolons, such as UPDATE t1 SET qty = 5 WHERE id = 'a'.
        sql: String,
        /// How many records the statements must match, inserts included. Required unless dry_run.
        expect_records: Option<Int<0>>,
        /// Make these checks and preview, without changing anything.
        dry_run: bool,
        /// Accept a native confirm(). Default: dismiss.
        accept_dialog: bool,
        /// Longest wait for the app's saves. Default 5000. After that the result has settled: false.
        wait_ms: WaitMs,
        /// With t1_all: go on past records that are refused or have changed. Default: stop at that page.
        keep_going: bool,
        /// As in vtable_query: read-only tables f1, f2, ...
        files: InputTables,
        /// As in vtable_query.
        encoding: InputEncoding,
        /// As in vtable_query.
        header: InputHeaders,
        /// As in vtable_query.
        types: InputTypes,
        /// As in vtable_query.
        all_rows: AllRows,
    } -> "`edit` (its id for `page_history`; null when nothing changed), `matched`, `updated`, `inserted` and \
          `deleted` records, `cells` changed, a sample of `changes`, and `side_effects`: what the app's listeners \
          changed in turn. `adjusted`: `[{key, field, asked, stored}]`. If the app has not finished: `settled: false`, the \
          `pending` requests, the `unconfirmed` changes and those `rejected` so far. `overlays`, if the app raised native dialogs."
    replay: Replay::Recorded(Expect::Keys(&["matched", "updated", "inserted", "deleted"])),
    secrets: [];

    /// Save a table, or the rows of a SELECT, to a file. A table is saved as filtered and sorted: all the rows
    /// that it has loaded.
    Saves "vtable_export" Export {
        /// A .csv, .xlsx or .json path in the hub's files folder.
        path: OutputTable,
        /// Such as t1. Needed if there are several.
        table: Option<String>,
        /// One SELECT, instead of table.
        sql: Option<String>,
        /// With a table: titles and displayed text instead of fields and stored values. An .xlsx keeps
        /// money and dates as formatted numbers.
        displayed: bool,
        /// Replace the file if it exists.
        overwrite: Overwrite,
        /// As in vtable_query: tables f1, f2, ... for sql.
        files: InputTables,
        /// As in vtable_query.
        encoding: InputEncoding,
        /// As in vtable_query.
        header: InputHeaders,
        /// As in vtable_query.
        types: InputTypes,
        /// As in vtable_query.
        all_rows: AllRows,
    } -> "`path`, `full_path` (where the user finds it), `rows`, and `warnings`: what was left out or altered."
    replay: Replay::Recorded(Expect::Keys(&["rows"])),
    secrets: [];
}
