// The suppliers' offers, in Tabulator.

import { TabulatorFull } from "tabulator-tables";
import { offers, SUPPLIERS } from "./data.ts";

export function createOffers(container: HTMLElement): TabulatorFull {
  return new TabulatorFull(container, {
    data: offers,
    height: "100%",
    layout: "fitColumns",
    columns: [
      { field: "id", title: "SKU", width: 80 },
      { field: "supplier", title: "Supplier", editor: "list", editorParams: { values: SUPPLIERS } },
      { field: "cost", title: "Cost", width: 90, hozAlign: "right", formatter: "money", formatterParams: { symbol: "$" }, editor: "number", validator: "min:0" },
      { field: "lead_days", title: "Lead days", width: 105, hozAlign: "right" },
    ],
  });
}
