// The panel that lists what the app's listeners saw.

import type { Change } from "./changes.ts";
import { createFeed } from "./feed.ts";
import { element, oncePerFrame } from "./dom.ts";
import { formatCount, formatMoney, formatStatus } from "./format.ts";

const FORMATS: Record<string, (value: unknown) => string> = {
  qty: formatCount,
  price: formatMoney,
  amount: formatMoney,
  status: formatStatus,
};

/** Returns the function that adds a change to the panel. */
export function createChangeFeed(): (change: Change) => void {
  const add = createFeed(element("changes", HTMLElement));
  const counter = element("change-count", HTMLElement);
  let seen = 0;
  const drawCount = oncePerFrame(() => (counter.textContent = formatCount(seen)));
  return (change) => {
    seen += 1;
    add({ title: change.id ?? "A line", detail: describe(change) });
    drawCount();
  };
}

function describe(change: Change): string {
  if (change.type !== "change_cell_value") return change.type === "add_record" ? "added" : "deleted";
  const format = FORMATS[change.field] ?? String;
  const show = (value: unknown) => format(value ?? "") || "empty";
  return `${change.field} ${show(change.before)} → ${show(change.after)}`;
}
