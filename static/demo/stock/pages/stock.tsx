import { ListTable } from "@visactor/vtable";
import { createRoot } from "react-dom/client";
import { Tabulator } from "tabulator-tables";
import { tabulatorAdapter } from "../../../../package/tabulator.js";
import { showBridge } from "../../bridge-panel.ts";
import { element } from "../../dom.ts";
import { sampleOrderLines } from "../../sample-data.ts";
import { THEME } from "../../theme.ts";
import { type Offer, offers, type StockLevel } from "../data.ts";
import { Levels } from "../levels.tsx";
import { createOffers } from "../offers.ts";
import { Warehouses } from "../warehouses.tsx";

declare global {
  interface Window {
    /** The app's own state, for tests to assert on. */
    stock: { levels: StockLevel[]; offers: Offer[] };
  }
}

window.stock = { levels: [], offers };

new ListTable(element("orders", HTMLElement), {
  records: sampleOrderLines(600),
  columns: [
    { field: "id", title: "Order", width: "24%", sort: true },
    { field: "sku", title: "SKU", width: "20%", sort: true },
    { field: "warehouse", title: "Warehouse", width: "36%", sort: true },
    { field: "qty", title: "Qty", width: "20%", sort: true },
  ],
  theme: THEME,
  defaultRowHeight: 34,
});
createRoot(element("levels", HTMLElement)).render(<Levels onChange={(levels) => (window.stock.levels = levels)} />);
createRoot(element("warehouses", HTMLElement)).render(<Warehouses />);
createOffers(element("offers", HTMLElement));

// The bridge finds the other three by itself.
showBridge({ grids: [tabulatorAdapter(Tabulator)] });
