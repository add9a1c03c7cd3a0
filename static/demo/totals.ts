// The figures above the grid.

import { element } from "./dom.ts";
import { formatCount, formatWholeMoney } from "./format.ts";
import { PENDING, type OrderLine } from "./orders.ts";

export function drawTotals(lines: OrderLine[]): void {
  const sum = (of: (line: OrderLine) => number) => lines.reduce((total, line) => total + (of(line) || 0), 0);
  const totals = {
    "total-lines": formatCount(lines.length),
    "total-units": formatCount(sum((line) => line.qty)),
    "total-value": formatWholeMoney(sum((line) => line.amount)),
    "total-pending": formatCount(sum((line) => Number(line.status === PENDING))),
  };
  for (const [id, text] of Object.entries(totals)) element(id, HTMLElement).textContent = text;
}
