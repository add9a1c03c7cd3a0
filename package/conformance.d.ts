import type { GridAdapter, GridColumn } from "./adapter.js";

/**
 * Tests an adapter on a live grid, with no bridge and no hub. It sorts, filters, turns pages and edits cells, so the app
 * saves, and then puts all that back: use test data. It does not reject.
 */
export function checkAdapter<Grid extends object, Row extends object, Column extends GridColumn<Row>>(
  adapter: GridAdapter<Grid, Row, Column>,
  options?: ConformanceOptions<Row>,
): Promise<ConformanceReport>;

export interface ConformanceOptions<Row = object> {
  /** One of the adapter's grids. Default: the first. */
  grid?: object;
  /** How many records the app has given the grid. */
  records?: number;
  /** The field to edit, and a value for it that no record has. Default: any that the adapter accepts. */
  edit?: { field: string; value?: unknown };
  /** A cell that the app's user can't edit. */
  locked?: { field: string; where?(record: Row): boolean };
  /** A value that the app's editor refuses. */
  invalid?: { field: string; value: unknown };
  /** How long the app may take to show a change. Default: 2,000. */
  waitMs?: number;
}

export interface ConformanceReport {
  /** No check has failed. */
  passed: boolean;
  checks: ConformanceCheck[];
}

export interface ConformanceCheck {
  name: string;
  outcome: "passed" | "failed" | "not applicable";
  /** Why it failed, or does not apply. */
  cause?: string;
}
