// The purchasing module: orders to approve, and the lines of a new order.

import { mount } from "../layout.tsx";
import { attachments, items, lines, orders, reminded, TODAY } from "../purchasing/data.ts";
import { LinesPanel } from "../purchasing/lines-panel.tsx";
import { OrdersPanel } from "../purchasing/orders-panel.tsx";

window.erp = { tables: {}, today: TODAY, orders, reminded, lines, items, attachments };

mount(
  <main className="module">
    <OrdersPanel />
    <LinesPanel />
  </main>,
);
