// What the modules' grids have in common, and what they show to tests.

import type { ListTable, ListTableConstructorOptions } from "@visactor/vtable";
import { THEME } from "../theme.ts";

export const RED = "#dc2626";

export const GRID_OPTIONS = {
  theme: { ...THEME, checkboxStyle: { defaultStroke: "#94a3b8" }, bottomFrozenStyle: { ...THEME.headerStyle, textAlign: "right" } },
  defaultRowHeight: 32,
  defaultHeaderRowHeight: 34,
  autoFillWidth: true,
  tooltip: { isShowOverflowTextTooltip: true },
} satisfies ListTableConstructorOptions;

/** A right-aligned column that displays its field through `format`. */
export function figure(field: string, title: string, format: (value: unknown) => string) {
  const style = { textAlign: "right" } as const;
  const fieldFormat = (record?: Record<string, unknown>) => format(record?.[field]);
  return { field, title, width: 110, fieldFormat, style, headerStyle: style };
}

export const roundToCents = (amount: number) => Math.round(amount * 100) / 100;

declare global {
  interface Window {
    /** A module's own state, for tests to assert on. Each grid is under its name in `tables` once it is drawn. */
    erp: { tables: Record<string, ListTable> } & Record<string, unknown>;
  }
}
