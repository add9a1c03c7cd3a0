// What an agent does with the demo app, in five steps. Each is checked against the app's own records.

import assert from "node:assert/strict";
import { printCall, printHeading, printResult, printVerified } from "./transcript.js";

/** @typedef {import("@modelcontextprotocol/sdk/client/index.js").Client} Client */
/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("../static/demo/orders.ts").OrderLine} OrderLine */

const RAISED_LINES = 1_000;

/**
 * @param {Client} agent
 * @param {Page} page the demo app, attached to the agent's hub
 */
export async function runTour(agent, page) {
  const tab = await claimTab(agent, page.url());
  /** @type {(tool: string, args?: Record<string, unknown>, expected?: "ok" | "refused") => Promise<any>} */
  const step = async (tool, args = {}, expected = "ok") => {
    printCall(tool, { ...args, tab });
    const started = performance.now();
    const { refused, body } = await call(agent, tool, { ...args, tab });
    printResult(body, refused, performance.now() - started);
    assert.equal(refused ? "refused" : "ok", expected, `${tool} should have been ${expected}`);
    return body;
  };
  const original = await appRecords(page);

  printHeading("1. Describe the table");
  const { tables } = await step("vtable_meta");
  assert.equal(tables[0].records, original.length);
  printVerified(`The app holds ${original.length} records.`);

  printHeading("2. Group them, inside the page");
  const { rows } = await step("vtable_query", {
    sql: "SELECT warehouse, count(*) AS lines, sum(qty) AS units FROM t1 GROUP BY warehouse ORDER BY units DESC",
  });
  assert.deepEqual(rows, unitsByWarehouse(original));
  printVerified("The app's records add up to the same figures.");

  printHeading(`3. Raise ${RAISED_LINES} prices by 3%, as one transaction`);
  await step("vtable_edit", {
    sql: "UPDATE t1 SET price = round(price * 1.03, 2) WHERE id <= 'SO-001000'",
    expect_records: RAISED_LINES,
  });
  const raised = await appRecords(page);
  assertRaised(original, raised);
  printVerified("Those prices rose, the app's listener updated their amounts, and no other line changed.");

  printHeading("4. Try an edit that would take some quantities below zero");
  const shortfall = { sql: "UPDATE t1 SET qty = qty - 10 WHERE id <= 'SO-000010'", expect_records: 10 };
  const { code } = await step("vtable_edit", shortfall, "refused");
  assert.equal(code, "invalid_value");
  assertSameLines(await appRecords(page), raised);
  printVerified("The app's validator refused it, and the lines that would have passed are untouched too.");

  printHeading("5. Undo the price rise");
  await step("page_history", { action: "undo" });
  assertSameLines(await appRecords(page), original);
  printVerified("Every record is as it was at the start.");
}

/**
 * @param {Client} agent
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @returns {Promise<{ refused: boolean, body: any }>}
 */
async function call(agent, name, args) {
  const { content, isError } = await agent.callTool({ name, arguments: args });
  const [{ text }] = /** @type {[{ text: string }]} */ (content);
  return { refused: isError === true, body: JSON.parse(text) };
}

/**
 * Makes the tab at `url` the primary. Tabs left open from an earlier hub reconnect by themselves, and the tour must
 * not edit one of those.
 * @param {Client} agent
 * @param {string} url
 * @returns {Promise<string>} the tab's id
 */
async function claimTab(agent, url) {
  const { body } = await call(agent, "page_sessions", {});
  const tab = body.tabs?.find((/** @type {{ url: string }} */ session) => session.url === url)?.tab;
  assert.ok(tab, `The hub does not list ${url}: ${JSON.stringify(body)}`);
  await call(agent, "page_attach", { tab });
  return tab;
}

/**
 * @param {Page} page
 * @returns {Promise<OrderLine[]>}
 */
async function appRecords(page) {
  // As one string, because Playwright takes many seconds over 100,000 objects.
  return JSON.parse(await page.evaluate("JSON.stringify(window.demo.records)"));
}

/** @param {OrderLine[]} lines */
function unitsByWarehouse(lines) {
  return [...new Set(lines.map((line) => line.warehouse))]
    .map((warehouse) => {
      const own = lines.filter((line) => line.warehouse === warehouse);
      return /** @type {const} */ ([warehouse, own.length, own.reduce((units, line) => units + line.qty, 0)]);
    })
    .sort((a, b) => b[2] - a[2]);
}

/**
 * @param {OrderLine[]} before
 * @param {OrderLine[]} after
 */
function assertRaised(before, after) {
  const sameToTheCent = (/** @type {number} */ a, /** @type {number} */ b) => Math.abs(a - b) < 0.00501;
  for (const [index, { id, qty, price }] of before.slice(0, RAISED_LINES).entries()) {
    const line = after[index];
    assert.ok(line?.price === Math.floor((Math.round(price * 100) * 103 + 50) / 100) / 100, `${id} has the wrong price`);
    assert.ok(sameToTheCent(line.amount, qty * line.price), `${id} has the wrong amount`);
  }
  assertSameLines(after.slice(RAISED_LINES), before.slice(RAISED_LINES));
}

/**
 * Line by line, so that a failure shows one line rather than all of them.
 * @param {OrderLine[]} actual
 * @param {OrderLine[]} expected
 */
function assertSameLines(actual, expected) {
  assert.equal(actual.length, expected.length);
  actual.forEach((line, index) => assert.deepEqual(line, expected[index]));
}
