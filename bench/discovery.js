// What the search for HTML tables adds to a call about a VTable, on a page of 5,000 elements.

import assert from "node:assert/strict";
import { enterProduct } from "./contestants.js";
import { median, printTable } from "./race.js";

const [ELEMENTS, TABLES, ROUNDS, WARM_UPS, CALLS, GOAL_MS] = [5000, 10, 15, 3, 40, 2];

/** Half of the tables have their header in a table of its own, which takes the longest to recognise. */
const tables = Array.from({ length: TABLES }, (_, number) => {
  const [head, body] = [`<thead><tr>${"<th>Title".repeat(6)}</thead>`, `<tr>${"<td><span>Text</span>".repeat(6)}`.repeat(20)];
  return number % 2 ? `<table>${head}${body}</table>` : `<div><div><table>${head}</table></div><div><table>${body}</table></div></div>`;
});

/** @type {[string, string, number][]} the name, the HTML, and how many elements the page is then filled up to */
const PAGES = [
  ["The VTable alone", "", 0],
  [`${ELEMENTS.toLocaleString("en")} elements, no HTML table`, "", ELEMENTS],
  [`${ELEMENTS.toLocaleString("en")} elements, ${TABLES} HTML tables`, tables.join(""), ELEMENTS],
];

/**
 * It is timed in the page, where the link's own time can't drown it.
 * @param {string} html
 * @param {number} elements
 */
const timing = (html, elements) => `(async () => {
  window.bridge ??= await VTableBridge.attachBridge();
  window.rest ??= document.body.appendChild(document.createElement("div"));
  rest.innerHTML = ${JSON.stringify(html)};
  const missing = Math.max(0, ${elements} - document.querySelectorAll("*").length);
  rest.insertAdjacentHTML("beforeend", '<div class="card item">Text</div>'.repeat(missing));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const found = (await bridge.call("vtable_meta")).other_tables?.length ?? 0;
  const began = performance.now();
  for (let call = 0; call < ${CALLS}; call++) await bridge.call("vtable_read_cells", { col: 0, row: 1 });
  return { found, ms: (performance.now() - began) / ${CALLS} };
})()`;

const product = await enterProduct(1000);
try {
  const times = PAGES.map(() => /** @type {number[]} */ ([]));
  for (let round = 0; round < WARM_UPS + ROUNDS; round++) {
    for (const [index, [, html, elements]] of PAGES.entries()) {
      const { found, ms } = await product.stage.evaluate(timing(html, elements));
      assert.equal(found, html ? TABLES : 0);
      if (round >= WARM_UPS) times[index]?.push(ms);
    }
  }
  const [alone = NaN, withNone = NaN, withTables = NaN] = times.map(median);
  printTable([["Page", "Read one cell, ms"], ...PAGES.map(([name], index) => [name, median(times[index] ?? [])])]);
  const added = withTables - alone;
  console.log(`The whole search adds ${added.toFixed(2)} ms to a call. The goal of ${GOAL_MS} ms is ${added <= GOAL_MS ? "met" : "missed"}.`);
  console.log(`${(withTables - withNone).toFixed(2)} ms of that is for the tables. The rest is for going over the page, mostly for shadow roots.\n`);
} finally {
  await product.close();
}
