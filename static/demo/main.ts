import type { ListTable } from "@visactor/vtable";
import { showBridge } from "./bridge-panel.ts";
import { createChangeFeed } from "./change-feed.ts";
import { keepAmountsCurrent, watchChanges, type Change } from "./changes.ts";
import { element, oncePerFrame } from "./dom.ts";
import { createGrid } from "./grid.ts";
import type { OrderLine } from "./orders.ts";
import { sampleOrderLines } from "./sample-data.ts";
import { connectSwitches } from "./switches.ts";
import { connectToolbar, drawFilter, drawPager } from "./toolbar.ts";
import { drawTotals } from "./totals.ts";

declare global {
  interface Window {
    /** The app's own state, for tests to assert on. `events` holds the latest changes, oldest first. */
    demo: { table: ListTable; records: OrderLine[]; events: Change[] };
  }
}

const KEPT_EVENTS = 100_000;

const records = sampleOrderLines(100_000);
const table = createGrid(element("grid", HTMLElement), records);
const events: Change[] = [];

const addToFeed = createChangeFeed();
const drawSummary = oncePerFrame(() => {
  drawTotals(table.getFilteredRecords());
  drawPager(table);
});

watchChanges(table, (change) => {
  // Trimming in halves keeps the cost of one event constant.
  if (events.push(change) >= 2 * KEPT_EVENTS) events.splice(0, KEPT_EVENTS);
  addToFeed(change);
  drawSummary();
});
keepAmountsCurrent(table);
connectToolbar(table, records, drawSummary);
drawSummary();
showBridge({
  // VTable has no event for a filter or a page.
  onView({ where }) {
    drawFilter(table, where);
    drawSummary();
  },
});
connectSwitches();

window.demo = { table, records, events };
