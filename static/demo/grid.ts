// The VTable: its columns and editors.

import { ListTable, type ColumnDefine } from "@visactor/vtable";
import { InputEditor, ListEditor } from "@visactor/vtable-editors";
import { CodeEditor, NumberEditor } from "./editors.ts";
import { formatCount, formatMoney, formatStatus } from "./format.ts";
import { PRICE_RULE, QUANTITY_RULE, STATUSES, WAREHOUSES, type OrderLine } from "./orders.ts";
import { INK, MUTED, THEME } from "./theme.ts";
import { showToast } from "./toast.ts";

/** A right-aligned column that displays its field through `format`. */
function figure(field: keyof OrderLine, format: (value: unknown) => string) {
  const style = { textAlign: "right" } as const;
  return { field, fieldFormat: (line?: OrderLine) => format(line?.[field]), style, headerStyle: style };
}

/** Tight, so that all ten columns fit beside the panels in a window 1280 px wide. */
const PADDING = [0, 5, 0, 9];

const FIXED_COLUMNS = [
  { field: "id", title: "Order", width: 94, style: { fontWeight: 600 } },
  { field: "date", title: "Date", width: 86, style: { color: MUTED } },
  { field: "warehouse", title: "Warehouse", width: 114, editor: new ListEditor({ values: WAREHOUSES }) },
  { field: "sku", title: "SKU", width: 66, style: { color: MUTED } },
  { field: "item", title: "Item", width: 214 },
  { ...figure("qty", formatCount), title: "Qty", width: 62, editor: new NumberEditor(QUANTITY_RULE, showToast) },
  { ...figure("price", formatMoney), title: "Price", width: 72, editor: new NumberEditor(PRICE_RULE, showToast) },
  { ...figure("amount", formatMoney), title: "Amount", width: 92 },
  {
    field: "status",
    fieldFormat: (line?: OrderLine) => formatStatus(line?.status),
    title: "Status",
    width: 80,
    style: { fontWeight: 600, color: ({ dataValue }) => STATUSES[Number(dataValue)]?.color ?? INK },
    editor: new CodeEditor(STATUSES.map(({ label }) => label)),
  },
] satisfies ColumnDefine[];

const NOTE_COLUMN: ColumnDefine = {
  field: "note",
  title: "Note",
  // `autoFillWidth` would fill the table too, but lays out every column again for each cell of a bulk edit.
  width: `calc(100% - ${FIXED_COLUMNS.reduce((sum, { width }) => sum + width, 0)}px)`,
  minWidth: 120,
  editor: new InputEditor(),
};

export function createGrid(container: HTMLElement, records: OrderLine[]): ListTable {
  return new ListTable(container, {
    records,
    columns: [...FIXED_COLUMNS, NOTE_COLUMN].map((column) => ({ ...column, sort: true })),
    theme: { ...THEME, headerStyle: { ...THEME.headerStyle, padding: PADDING }, bodyStyle: { ...THEME.bodyStyle, padding: PADDING } },
    frozenColCount: 1,
    defaultRowHeight: 34,
    defaultHeaderRowHeight: 38,
    keyboardOptions: { copySelected: true },
    tooltip: { isShowOverflowTextTooltip: true },
  });
}
