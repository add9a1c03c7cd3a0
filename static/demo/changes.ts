// The app's own listeners. They can't tell an agent's edit from a person's, and don't need to.

import type { ListTable } from "@visactor/vtable";
import { oncePerFrame } from "./dom.ts";
import { amountOf, type OrderLine } from "./orders.ts";

export type Change =
  | { type: "change_cell_value"; id: string; field: string; before: unknown; after: unknown }
  | { type: "add_record" | "delete_record"; id: string };

export function watchChanges(table: ListTable, onChange: (change: Change) => void): void {
  table.on("change_cell_value", ({ col, row, field, currentValue: before, changedValue: after }) => {
    const { id }: OrderLine = table.getCellOriginRecord(col, row);
    onChange({ type: "change_cell_value", id, field: String(field), before, after });
  });
  for (const type of ["add_record", "delete_record"] as const) {
    table.on(type, ({ records }) => records.forEach(({ id }: OrderLine) => onChange({ type, id })));
  }
}

export function keepAmountsCurrent(table: ListTable): void {
  table.on("change_cell_value", ({ col, row, field }) => {
    if (field !== "qty" && field !== "price") return;
    const amount = amountOf(table.getCellOriginRecord(col, row));
    table.changeCellValue(table.getTableIndexByField("amount"), row, amount);
  });

  // A new line may be on another page, where it has no cell to write to.
  const redraw = oncePerFrame(() => table.renderWithRecreateCells());
  table.on("add_record", ({ records }) => {
    for (const line of records as OrderLine[]) line.amount = amountOf(line);
    redraw();
  });
}
