/* eslint-disable @typescript-eslint/no-explicit-any -- only the page knows its grids and records */
import type { Profile } from "./index.js";

/**
 * Teaches the bridge a grid library. Only the first step is required: a tool that needs a missing method answers
 * `unsupported`. Methods answer at once, unless they say otherwise. `vtable-bridge/conformance` tests an adapter.
 */
export interface GridAdapter<Grid extends object = any, Row extends object = any, Column extends GridColumn<Row> = GridColumn<Row>> {
  // Read: vtable_meta, vtable_query, vtable_find and vtable_export.

  /** The `library` in `vtable_meta`. */
  name: string;
  /** The live grids, each as the same object every time. `tables` takes these objects. */
  grids(): readonly Grid[];
  /** The element around all of the grid. */
  element(grid: Grid): Element;
  /** From left to right. */
  columns(grid: Grid): readonly Column[];
  /**
   * Every loaded record, drawn or not, in the app's own order, whatever the sort, filter or page. A record is the same
   * object until the app changes it.
   */
  records(grid: Grid): readonly Row[];
  /** Those of `records` that pass the filter, in screen order, over all pages. Default: all. */
  shown?(grid: Grid): readonly Row[];
  /** If a server has more records than are loaded: how many in all, or null if that is unknown. Otherwise undefined. */
  total?(grid: Grid): number | null | undefined;

  // Write: vtable_edit and undo, for the columns that are `editable`.

  /**
   * Hands the app a value as its user's edit would, with the same events, also for a record on another page. The app
   * may alter it or refuse it, now or later: the bridge waits, and reads the record again.
   */
  write?(grid: Grid, record: Row, column: Column, value: unknown): void;

  // View: vtable_read_cells and vtable_view. `sort`, `filter` and `turnTo` return false if this grid can't.

  view?(grid: Grid): GridView;
  /** Those of `shown` that are on the present page. Default: the slice that `paging` gives. */
  onPage?(grid: Grid): readonly Row[];
  /** Replaces the sort. It returns a promise if the rows come later. Needs `view` and `shown`. */
  sort?(grid: Grid, keys: readonly SortKey[]): unknown;
  /** Adds `test` to the grid's filters, or removes it. The app's own stay. Needs `view` and `shown`. */
  filter?(grid: Grid, test: (record: Row) => boolean, isOn: boolean): unknown;
  /** Shows a page, counted from 1. It returns a promise if a server has the page. Needs `view`. */
  turnTo?(grid: Grid, page: number): unknown;
  /** Scrolls to a record of the present page, to a column, or to both. Default: `scrollIntoView` on the `cell`. */
  scrollTo?(grid: Grid, record: Row | null, column: Column | null): void;

  // Cells: vtable_cell_click, vtable_cell_info and, with `write` and `editing`, vtable_cell_type.

  /** The element that shows a record's cell, or with no record the column's header. Null while it is not drawn. */
  cell?(grid: Grid, record: Row | null, column: Column): Element | null | undefined;
  /** The editor that is open, if any. It also keeps an edit off the cell that the user is typing in. */
  editing?(grid: Grid): { record: Row; field: string; cancel(): void } | null | undefined;
  /** Opens a cell's editor, if one click has not. Default: a double click. */
  openEditor?(grid: Grid, record: Row, column: Column): void;
  /** Selectors for the library's menus and dropdowns. */
  profile?: Profile;
}

/** It needs a `field` or a `text`. The adapter's methods get it back, with whatever else it holds. */
export interface GridColumn<Row = any> {
  /** A key of the records, or a path such as `customer.name`. */
  field?: string;
  title?: string;
  hidden?: boolean;
  /** What the cell shows, if that is not the value. It must read only the record that it is given, for masks to hold. */
  text?(record: Row): string;
  /** A CSS selector for all that shows the column's values. Without it, masking the column hides the whole grid from the `ui_*` tools. */
  selector?: string;
  /** Whether the user may edit the cell. Default: false. */
  editable?: boolean | ((record: Row) => boolean);
  /** The only values that the editor offers. */
  options?: readonly unknown[];
  /** What the editor would say of a value: true, false, or why not. It must change nothing. */
  validate?(record: Row, value: unknown): boolean | string | Promise<boolean | string>;
}

export interface GridView {
  sort?: readonly SortKey[];
  /** One item for each filter that is on: the very `test` that `filter` was given, and anything for one of the app's. */
  filters?: readonly unknown[];
  /** `page` counts from 1. With a `total`, these are the server's pages. */
  paging?: { page: number; pages: number; size: number };
}

export interface SortKey {
  field: string;
  order: "asc" | "desc";
}
