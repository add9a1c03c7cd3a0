//! Tools for Univer workbooks.

use crate::argument::choice;
use crate::declare::tools;
use crate::files::{InputWorkbook, OutputWorkbook, Overwrite};
use crate::{Block, Expect, Int, Replay};

choice! {
    /// What `sheet_edit_rows_cols` is to do.
    LineAction {
        InsertRows = "insert_rows",
        DeleteRows = "delete_rows",
        InsertCols = "insert_cols",
        DeleteCols = "delete_cols",
    }
}

choice! {
    /// What `sheet_manage_sheets` is to do.
    SheetAction { Add = "add", Rename = "rename", Delete = "delete", Activate = "activate" }
}

tools! {
    /// A call to the `sheet` runtime.
    enum SheetCall in Call::Sheet, in_page: true;

    /// Read the page's workbook. With no arguments: its sheets, and each one's table and columns for
    /// vtable_query. With sheet: its values as CSV, labelled with column letters and row numbers, and its formulas.
    /// Dates are ISO; text that looks like a date or a number is quoted.
    Reads "sheet_read" Read {
        /// A sheet's name.
        sheet: Option<String>,
        /// Such as B2:D9, B:D or 2:9. Default: the used range.
        range: Option<String>,
        /// Give displayed text instead of stored values.
        displayed: bool,
        /// Rows (or sheets) to skip, from next_offset.
        offset: Option<Int<0>>,
    } -> "`workbook`, `active`, `selection` and `sheets`: `[{sheet, rows, cols, used, table, header_row, columns}]`. \
          For one sheet: `csv`, `formulas` by reference, the ranges of each of its `number_formats`, `text_dates` \
          (the cells whose text only looks like a date), and the ranges that are `merged`, `locked` or `withheld`."
    replay: Replay::Recorded(Expect::Keys(&["csv", "formulas"])),
    secrets: [];

    /// Find a text in the workbook's values, displayed text and formulas, in any letter case.
    Reads "sheet_find" Find {
        /// Part of a value or a formula.
        text: String,
        /// Default: all sheets.
        sheet: Option<String>,
        /// Matches to skip, from next_offset.
        offset: Option<Int<0>>,
        /// Most matches to return. Default 50.
        limit: Option<Int<1>>,
    } -> "`total`, and `matches`: `[{sheet, ref, value}]`, with `formula`, `text` where the cell displays \
          something else, and `type` (`date` or `text`) where the value looks like a date."
    replay: Replay::Recorded(Expect::Keys(&["total"])),
    secrets: [];

    /// Write a block of cells, keeping their styles, and get the computed results. "=..." is a formula, null
    /// clears, and "2026-04-01" or "2026-04-01 09:30" is a date; a leading ' keeps either as text. Any other string
    /// stays text ("007"), so send numbers unquoted. Also sets number formats. Undo with page_history.
    Writes "sheet_set_values" SetValues {
        /// Needed when there are several sheets.
        sheet: Option<String>,
        /// The top left cell, such as B2. Without values, all the cells to format, such as B2:D9 or B:B.
        range: String,
        /// JSON rows of equal length, such as [["Pens",3,"=B2*2"]]. At most 20000 cells.
        values: Option<Block>,
        /// An Excel format for these cells, such as #,##0.00, 0%, d mmm yyyy, @ (text) or General.
        number_format: Option<String>,
    } -> "`edit` (null when nothing changed), `sheet`, `range`, the `results` of its formulas by reference, `cells` \
          changed, a sample of `changes`, and `side_effects`: the other formulas whose results changed."
    replay: Replay::Recorded(Expect::Keys(&["results"])),
    secrets: [];

    /// Insert or delete whole rows or columns of a sheet. Formulas adjust.
    Writes "sheet_edit_rows_cols" EditRowsCols {
        /// What to do.
        action: LineAction,
        /// Needed when there are several sheets.
        sheet: Option<String>,
        /// The first row's number (5) or column's letter (C). Inserting puts the new ones there.
        at: String,
        /// Default 1, at most 10000.
        count: Option<Int<1, 10_000>>,
    } -> "`edit`, the `changes`, and `notes` on formulas that now give `#REF!`."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// Add, rename or delete a sheet, or activate it: show it to the user.
    Writes "sheet_manage_sheets" ManageSheets {
        /// What to do.
        action: SheetAction,
        /// The sheet's name; for add, the name to give it.
        sheet: String,
        /// For rename.
        new_name: Option<String>,
    } -> "`edit` (null for activate), the `changes`, and `notes` on formulas that now give `#REF!`."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// Save the workbook as an Excel file, with its values, formulas, formats and merges.
    Saves "sheet_export_xlsx" ExportXlsx {
        /// An .xlsx path in the hub's file folder.
        path: OutputWorkbook,
        /// Replace the file if it exists.
        overwrite: Overwrite,
    } -> "`path`, `full_path`, `statistics`, and `warnings`: what was lost."
    replay: Replay::Recorded(Expect::Keys(&["statistics"])),
    secrets: [];

    /// Replace the workbook's sheets with those of an Excel file, with their values, formulas, formats and merges.
    /// Undo with page_history.
    Writes "sheet_import_xlsx" ImportXlsx {
        /// An .xlsx path in the hub's file folder.
        path: InputWorkbook,
        /// Add them after the workbook's own sheets instead.
        append: bool,
    } -> "`edit`, the names of the `sheets` that came in, their `statistics`, and `warnings`: what was lost or \
          renamed, and the formulas whose results are not the file's."
    replay: Replay::Recorded(Expect::Keys(&["statistics"])),
    secrets: [];
}
