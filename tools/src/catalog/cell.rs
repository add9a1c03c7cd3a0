//! Tools that look at a table's cells, and act on them, as a person does.

use super::vtable::WaitMs;
use crate::argument::choice;
use crate::declare::{arguments, tools};
use crate::files::{InputFiles, OutputImage, Overwrite};
use crate::{Call, Expect, Int, Replay};

choice! {
    /// How much `vtable_analysis` lists.
    AnalysisMode { Interactive = "interactive", Full = "full" }
}

choice! {
    /// A mouse button.
    Button { Left = "left", Right = "right" }
}

arguments! {
    /// A cell: by `col` and `row`, or by `field` and `where`.
    CellAddress {
        /// Such as t1. Needed if there are several.
        table: Option<String>,
        /// Grid column, from 0.
        col: Option<Int<0>>,
        /// Grid row, from 0.
        row: Option<Int<0>>,
        /// A column's field or title. Without where, its header.
        field: Option<String>,
        /// An SQL condition matching one record.
        r#where: Option<String>,
    }
}

tools! {
    /// A call to the `vtable` runtime about what is on the canvas.
    enum CellCall in Call::Cell, in_page: true;

    /// Describe one cell: value, displayed text, editor, style, merge, box, whether it is clipped, and what can be
    /// clicked in it. A cell is col and row, or field and where.
    Reads "vtable_cell_info" CellInfo {
        ..cell: CellAddress,
    } -> "`col`, `row`, `field`, `_row`, `value`, `text`, `editor`, `style`, `merge`, `box`, `clipped` (the text is \
          cut off), `in_sight`, `targets`, and in vtable-sheet a `formula`. A record that has no row on this page has null \
          for `col`, `row` and `box`."
    replay: Replay::Recorded(Expect::Keys(&["value", "text", "editable"])),
    secrets: [];

    /// List what can be clicked or edited in the visible grid: header icons, controls in cells, editable cells.
    Reads "vtable_analysis" Analysis {
        /// Such as t1. Needed if there are several.
        table: Option<String>,
        /// Default interactive: one sample of each kind in each column. full: every target, with its text.
        mode: Option<AnalysisMode>,
        /// Targets to skip, from next_offset.
        offset: Option<Int<0>>,
    } -> "`analysis_id`, and `targets`: `[{col, row, field, target, confidence, evidence, x, y}]`. `x` and `y` are in \
          the top viewport; `confidence` is `confirmed` or `candidate`."
    replay: Replay::NotRecorded,
    secrets: [];

    /// Click a cell (field and where, or col and row) or a target in it, bringing it into sight first. With field alone
    /// it is the column's header. Reports whether the click is verified, the new sort, and the dialogs, menus and
    /// toasts that follow. `trusted: false` only means that a script made the events, which few apps mind.
    Acts "vtable_cell_click" CellClick {
        ..cell: CellAddress,
        /// What to press in the cell: its label, or sort, menu, expand, checkbox, radio, switch, button, link.
        target: Option<String>,
        /// The label of an item to choose from the menu that the click opens, or "Parent > Child". A menu that is open
        /// already is used as it is.
        item: Option<String>,
        /// Default left.
        button: Option<Button>,
        /// 2 for a double click.
        count: Option<Int<1, 2>>,
        /// False: don't wait for a sign that the click arrived.
        verify: Option<bool>,
        /// Accept a native confirm(). Default: dismiss.
        accept_dialog: bool,
    } -> "`col`, `row`, `x`, `y`, `verified`, `evidence`, `trusted` and `overlays`; after a click that sorts, `sort`."
    replay: Replay::Recorded(Expect::Success),
    secrets: [];

    /// Type into a cell (field and where, or col and row) through the app's real editor, and report whether the
    /// app accepted it, with any `side_effects` on other cells. For many cells use vtable_edit.
    Acts "vtable_cell_type" CellType {
        ..cell: CellAddress,
        /// What to type, or the option to pick.
        text: String,
        /// Accept a native confirm(). Default: dismiss.
        accept_dialog: bool,
        /// Longest wait for the app's saves. Default 5000.
        wait_ms: WaitMs,
    } -> "`accepted`, the cell's `value` and `text` afterwards, the app's `message` on a refusal, `edit` (its id for \
          `page_history`), `side_effects`, `trusted` and `overlays`. It settles as `vtable_edit` does."
    replay: Replay::Recorded(Expect::Keys(&["accepted", "value", "message"])),
    secrets: [];

    /// Drop files on a cell (field and where, or col and row), and report whether the app took them.
    Acts "vtable_drop_files" DropFiles {
        ..cell: CellAddress,
        /// Paths in the hub's files folder; 32 MiB in all.
        files: InputFiles,
        /// Accept a native confirm(). Default: dismiss.
        accept_dialog: bool,
    } -> "`col`, `row`, `accepted` (the app handled the drop), `trusted` and `overlays`."
    replay: Replay::Recorded(Expect::Keys(&["as_given", "accepted"])),
    secrets: [];

    /// Take a picture of a table, a cell, an element or a box, without scrolling. In browser_open's tabs the default is
    /// the viewport; elsewhere only a table's canvas can be pictured.
    Saves "ui_screenshot" Screenshot {
        ..cell: CellAddress,
        /// "x,y,width,height" in the top viewport.
        r#box: Option<String>,
        /// A CSS selector.
        css: Option<String>,
        /// From ui_snapshot.
        r#ref: Option<String>,
        /// Save it as this .png in the hub's files folder, instead of returning it.
        path: OutputImage,
        /// Replace an existing file.
        overwrite: Overwrite,
    } -> "`digest` (SHA-256), `bytes`, `width`, `height`, `media_type`, `box`, `notes`, and either `image` (base64; over \
          MCP an image item) or `path` and `full_path`."
    replay: Replay::ByArguments(|call| match call {
        Call::Cell(CellCall::Screenshot(args)) if args.path.is_saved => Some(Expect::Success),
        _ => None,
    }),
    secrets: [];
}
