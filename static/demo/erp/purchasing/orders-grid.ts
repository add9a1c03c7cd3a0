// The orders grid: its columns, its header menu, and the links in its action column.

import { CustomLayout, ListTable, TYPES, type ColumnDefine } from "@visactor/vtable";
import { formatMoney } from "../../format.ts";
import { CELL, INK } from "../../theme.ts";
import { figure, GRID_OPTIONS, RED } from "../grids.ts";
import { STATUSES, TODAY, type Order } from "./data.ts";

export interface OrderActions {
  approve(order: Order): void;
  remove(order: Order): void;
}

const HEADER_MENU = [
  { menuKey: "descending", text: "Sort descending" },
  { menuKey: "hide", text: "Hide column" },
  { menuKey: "show", text: "Show all columns" },
];

const statusOf = (code: unknown) => STATUSES[code as Order["status"]] as (typeof STATUSES)["P"] | undefined;

const DATA_COLUMNS = [
  { field: "supplier", title: "Supplier", width: 220 },
  { field: "due", title: "Due", width: 130, style: { color: ({ dataValue }) => (String(dataValue) < TODAY ? RED : INK) } },
  {
    ...figure("total", "Total", formatMoney),
    width: 150,
    aggregation: { aggregationType: TYPES.AggregationType.SUM, formatFun: (sum) => formatMoney(Math.round(sum * 100) / 100) },
  },
  {
    field: "status",
    title: "Status",
    width: 130,
    fieldFormat: (order?: Order) => statusOf(order?.status)?.label ?? "",
    style: { fontWeight: 600, color: ({ dataValue }) => statusOf(dataValue)?.color ?? INK },
  },
] satisfies ColumnDefine[];

/** A link without `onClick` is greyed out. */
function link(text: string, color: string, onClick?: () => void) {
  const { fontSize, fontFamily } = CELL;
  const look = onClick ? ({ fill: color, cursor: "pointer" } as const) : { fill: "#b6c0cd" };
  const node = new CustomLayout.Text({ text, fontSize, fontFamily, boundsPadding: [0, 6, 0, 10], ...look });
  if (onClick) node.addEventListener("click", onClick);
  return node;
}

function actionColumn({ approve, remove }: OrderActions): ColumnDefine {
  return {
    field: "actions",
    title: "Actions",
    width: 140,
    customLayout({ table, col, row, rect }) {
      const { width, height } = rect ?? table.getCellRect(col, row);
      const rootContainer = new CustomLayout.Group({ width, height, display: "flex", alignItems: "center", flexWrap: "nowrap" });
      const order: Order | undefined = table.getRecordByCell(col, row);
      // The total row has no order.
      if (order?.id) {
        rootContainer.add(link("Approve", "#1677ff", order.status === "P" ? () => approve(order) : undefined));
        rootContainer.add(link("Delete", RED, () => remove(order)));
      }
      return { rootContainer, renderDefault: false };
    },
  };
}

export function createOrdersGrid(container: HTMLElement, records: Order[], actions: OrderActions): ListTable {
  const hidden = new Set<unknown>();
  const columns = (): ColumnDefine[] => [
    { field: "ticked", cellType: "checkbox", headerType: "checkbox", width: 40, maxWidth: 40 },
    { field: "id", title: "Order", width: 120, sort: true, style: { fontWeight: 600 } },
    ...DATA_COLUMNS.map((column) => ({ ...column, sort: true, dropDownMenu: HEADER_MENU, hide: hidden.has(column.field) })),
    actionColumn(actions),
  ];
  const frozen = { frozenColCount: 2, rightFrozenColCount: 1, bottomFrozenRowCount: 1 };
  const table = new ListTable(container, { ...GRID_OPTIONS, ...frozen, records, columns: columns() });

  table.on("dropdown_menu_click", ({ col, row, menuKey }) => {
    const field = String(table.getHeaderField(col, row));
    if (menuKey === "descending") return table.updateSortState({ field, order: "desc" });
    if (menuKey === "hide") hidden.add(field);
    else hidden.clear();
    table.updateColumns(columns());
  });
  // VTable keeps the ticks to itself, and forgets them when it is given records.
  table.on("checkbox_state_change", ({ col, row, checked }) => {
    const affected: Order[] = table.isHeader(col, row) ? table.records : [table.getRecordByCell(col, row)];
    for (const order of affected) order.ticked = checked;
  });
  return table;
}
