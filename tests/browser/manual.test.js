// The tool calls of the tutorial and the guides, as their pages give them, on the demo app.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { startInvoiceServer } from "../../examples/invoice-server.js";
import { callsOf, codeBlocksOf, codeOf } from "../../scripts/manual-examples.js";
import { badgeOf } from "../support/badge.js";
import { DEMO_FOLDER, useStage } from "../support/browser.js";
import { until } from "../support/programs.js";

const PATIENT = { timeout_ms: 25_000 };

/** `actual` without the keys that a shortened reply leaves out. */
function shortened(actual, shown) {
  if (Array.isArray(actual)) return actual.map((item, index) => shortened(item, shown?.[index]));
  if (!(actual instanceof Object && shown instanceof Object)) return actual;
  return Object.fromEntries(Object.keys(shown).map((key) => [key, shortened(actual[key], shown[key])]));
}

/** A test in which `next` makes the next call of a docs page, and compares the reply with the one shown. It must make all. */
const following = (name, body) => async (t) => {
  const calls = callsOf(name);
  await body(t, async (page, expectedTool, extraArgs) => {
    const { tool, args, reply } = calls.shift();
    assert.equal(tool, expectedTool);
    // A call that is shown without `tab` must work without it.
    const calling = page.call(tool, { ...args, ...extraArgs, tab: args.tab && page.tab });
    const result = await (reply?.code ? calling.catch(({ code, message }) => ({ code, message })) : calling);
    if (reply) assert.deepEqual(shortened(result, reply), reply);
    return result;
  });
  assert.deepEqual(calls, []);
};

const cents = (rows) => rows.reduce((sum, { amount }) => sum + Math.round(amount * 100), 0);

describe("the manual", () => {
  const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER] });
  const filePath = (name) => join(stage.hub.home, ".vtable-bridge/files", name);
  const firstOrders = (page) => page.evaluate(() => window.demo.records.slice(0, 4).map(({ qty, price }) => [qty, price]));

  test("has the same commands in both tutorials", () => {
    assert.deepEqual(codeBlocksOf("tutorial.zh-CN.md"), codeBlocksOf("tutorial.md"));
  });

  test("takes a new user through a preview, an approved edit, a refusal and an undo", following("tutorial.md", async (t, next) => {
    const page = await stage.openDemo(t);
    const [badge, original] = [await badgeOf(page), await firstOrders(page)];
    await next(page, "vtable_query");
    await next(page, "vtable_edit");
    assert.deepEqual(await firstOrders(page), original);

    await page.getByLabel("Ask before each change").check();
    await Promise.all([next(page, "vtable_edit"), badge.press("Approve")]);
    const raised = [[12, 8.65], [640, 1.78], [61, 4.33], original[3]];
    assert.deepEqual(await firstOrders(page), raised);
    await next(page, "vtable_edit");
    assert.deepEqual(await firstOrders(page), raised);

    await badge.open();
    await badge.press("Undo");
    await until(async () => String(await firstOrders(page)) === String(original));
  }));

  test("has an analyst total, reconcile, export and collect", following("analyst.md", async (t, next) => {
    const page = await stage.openDemo(t);
    const pending = JSON.parse(await page.evaluate(() => JSON.stringify(window.demo.records.filter(({ status }) => status === 0))));
    assert.deepEqual((await next(page, "vtable_query")).rows, [[pending.length, cents(pending) / 100]]);

    await writeFile(filePath("counts.csv"), codeOf("analyst.md", "csv"));
    await next(page, "vtable_query");
    await next(page, "vtable_edit");
    assert.deepEqual((await firstOrders(page)).map(([qty]) => qty), [12, 600, 61, 112]);

    await next(page, "vtable_view");
    const large = pending.filter(({ amount }) => amount > 5000).map(({ id }) => id);
    assert.deepEqual(await page.evaluate(() => window.demo.table.getFilteredRecords().map(({ id }) => id)), large);
    assert.equal((await next(page, "vtable_export")).rows, large.length);

    const server = await startInvoiceServer({ port: 0, listLatency: 0, analyticsLatency: 0 });
    t.after(() => server.stop());
    const invoices = await stage.attach(`${stage.hub.url}/invoices.html?api=${server.port}#token=${stage.hub.pageToken}`, t);
    const cancelled = server.data.filter(({ status }) => status === "void");
    await invoices.getByRole("combobox", { name: "Status" }).click();
    await invoices.getByTitle("Cancelled").click();
    await invoices.getByText(`of ${cancelled.length} invoices`).waitFor();
    await next(invoices, "vtable_query");
    await next(invoices, "vtable_collect");
    assert.deepEqual((await next(invoices, "vtable_query")).rows, [[cents(cancelled) / 100]]);
  }));

  test("has a QA engineer test a flow, a validator and colours, and record them", following("qa.md", async (t, next) => {
    const page = await stage.openErp(t);
    await page.call("ui_wait", { sql: "SELECT 1 FROM t2", ...PATIENT });
    const lines = () => page.module.evaluate(() => window.erp.lines);
    const patient = ({ args, ...step }) => ({ ...step, args: { ...args, ...(step.tool.startsWith("ui_") && { timeout_ms: 15_000 }) } });
    await next(page, "page_run", { steps: callsOf("qa.md")[0].args.steps.map(patient) });
    assert.equal(await page.module.evaluate(() => window.erp.orders.find(({ id }) => id === "SO-087654").status), "A");

    const before = await lines();
    await next(page, "vtable_cell_type");
    assert.deepEqual(await lines(), before);

    await next(page, "ui_interact");
    await next(page, "ui_wait", PATIENT);
    await next(page, "vtable_query");
    // Which names fit depends on the machine's fonts, but not for the longest and the shortest.
    const clipped = (await next(page, "vtable_query")).rows.flat();
    const namesIn = (parts = []) => parts.flatMap(({ name, children }) => [name, ...namesIn(children)]);
    const names = namesIn(await page.frame("materials").evaluate(() => window.erp.parts)).sort((a, b) => a.length - b.length);
    assert.deepEqual([clipped.includes(names[0]), clipped.includes(names.at(-1))], [false, true]);

    for (const tool of ["ui_events", "page_history"]) await next(page, tool);
    const { steps } = JSON.parse(await readFile(filePath("orders.replay.json"), "utf8"));
    assert.deepEqual(steps.slice(1, 4).map(({ tool }) => tool), ["vtable_cell_click", "ui_wait", "ui_interact"]);
  }));

  test("has a developer name a table, mask fields and offer a tool", following("developer.md", async (t, next) => {
    const page = await stage.openDemo(t);
    await page.evaluate(`(async () => { ${codeOf("developer.md", "js")} })()`);
    const { rows } = await next(page, "vtable_query");
    assert.deepEqual(rows, await page.evaluate(() => window.demo.records.slice(0, 1).map(({ id, qty }) => [id, qty])));
    assert.match((await next(page, "vtable_query")).message, /Masked/);
    for (const tool of ["page_call", "ui_screenshot"]) await next(page, tool);
  }));
});
