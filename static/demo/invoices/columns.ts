// The grid's options. The React wrapper brings a VTable of its own, so nothing here may load the other pages'.

import type { ListTableConstructorOptions } from "@visactor/vtable";
import { InputEditor, ListEditor } from "@visactor/vtable-editors";
import { formatMoney } from "../format.ts";
import { INK, MUTED, THEME } from "../theme.ts";
import type { Invoice } from "./api.ts";

export const STATUSES: Record<string, { label: string; color: string }> = {
  draft: { label: "Draft", color: MUTED },
  sent: { label: "Awaiting payment", color: "#b45309" },
  paid: { label: "Paid", color: "#15803d" },
  void: { label: "Cancelled", color: "#b91c1c" },
};

/** Gives a column its sort button, and leaves the rows in the server's order. */
const sort = () => 0 as const;

const editor = new InputEditor();
const FIGURE = { style: { textAlign: "right" }, headerStyle: { textAlign: "right" }, sort, editor } as const;

/** Only an `object`, because the types of the two VTables don't fit each other. */
export const OPTION: object = {
  theme: THEME,
  defaultRowHeight: 32,
  defaultHeaderRowHeight: 34,
  autoFillWidth: true,
  columns: [
    { field: "number", title: "Invoice", width: 110, sort },
    { field: "customer", title: "Customer", width: 160, sort },
    {
      field: "status",
      title: "Status",
      width: 150,
      editor: new ListEditor({ values: Object.keys(STATUSES) }),
      fieldFormat: ({ status }: Invoice) => STATUSES[status]?.label ?? status,
      style: { fontWeight: 600, color: ({ dataValue }) => STATUSES[String(dataValue)]?.color ?? INK },
    },
    { field: "amount", title: "Amount", width: 120, ...FIGURE, fieldFormat: ({ amount }: Invoice) => (Number.isNaN(Number(amount)) ? amount : formatMoney(Number(amount))) },
    { field: "qty", title: "Quantity", width: 110, ...FIGURE },
    { field: "due", title: "Due", width: 120, sort, style: { textAlign: "center" }, headerStyle: { textAlign: "center" } },
    { field: "note", title: "Note", width: 160, editor },
  ],
} satisfies ListTableConstructorOptions;
