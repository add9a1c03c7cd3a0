// A QA engineer's work on the demo's React and Ant Design app, whose modules sit in iframes.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { DEMO_FOLDER, useStage } from "../support/browser.js";
import { until } from "../support/programs.js";

describe("a QA engineer", () => {
  const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER] });

  /** `own` runs in the module's frame, where `erp` holds the app's records. */
  async function open(t) {
    const page = await stage.openErp(t);
    await until(async () => (await page.call("vtable_meta")).tables.length === 2);
    return Object.assign(page, { own: (work, name = "purchasing") => page.frame({ name }).evaluate(work) });
  }
  const said = ({ overlays }, kind) => overlays.filter((overlay) => overlay.kind === kind).map(({ text }) => text);
  const [ORDERS, LINES] = [{ table: "t1" }, { table: "t2" }];

  test("approves an order, confirms the dialog, and checks the toast and the status", async (t) => {
    const page = await open(t);
    const where = "id = 'SO-087654'";
    const pressed = await page.call("vtable_cell_click", { ...ORDERS, field: "Actions", where, target: "Approve" });
    assert.equal(pressed.verified, true);
    assert.match(JSON.stringify(pressed.overlays), /modal.*Approve SO-087654\?/);
    await page.call("ui_interact", { action: "click", role: "button", name: "OK" });
    await page.call("ui_wait", { sql: `SELECT 1 FROM t1 WHERE ${where} AND status$text = 'Approved'` });
    await page.call("ui_wait", { text: "SO-087654 approved" });
    assert.equal(await page.own(() => window.erp.orders.find(({ id }) => id === "SO-087654").status), "A");

    const deleting = await page.call("vtable_cell_click", { ...ORDERS, field: "Actions", where, target: "Delete" });
    assert.match(JSON.stringify(deleting.overlays), /Delete SO-087654\?/);
    assert.equal(await page.own(() => window.erp.orders.some(({ id }) => id === "SO-087654")), true);
  });

  test("types three bad quantities, and gets the app's message for each", async (t) => {
    const page = await open(t);
    const before = await page.own(() => window.erp.lines);
    const messages = [];
    for (const text of ["-5", "", "1e9"]) {
      const { accepted, message } = await page.call("vtable_cell_type", { ...LINES, field: "qty", where: "_row = 1", text });
      messages.push([accepted, message]);
    }
    assert.deepEqual(messages, [[false, "The quantity must be more than 0."], [false, "Enter a quantity."], [false, "The quantity can't be over 100,000."]]);
    assert.deepEqual(await page.own(() => window.erp.lines), before);
  });

  test("picks an item in a searchable Select and a day in a date picker", async (t) => {
    const page = await open(t);
    const [before, item] = await page.own(() => [window.erp.lines[0], window.erp.items.findLast(({ unit }) => unit !== window.erp.lines[0].unit)]);
    const line = { ...LINES, where: "_row = 0" };
    const { accepted, side_effects } = await page.call("vtable_cell_type", { ...line, field: "item", text: item.item });
    assert.deepEqual([accepted, side_effects.changes.map(({ field }) => field)], [true, ["unit", "price", "amount"]]);
    assert.equal((await page.call("vtable_cell_type", { ...line, field: "delivery", text: "2027-02-03" })).accepted, true);
    const { item: name, unit, price, delivery } = await page.own(() => window.erp.lines[0]);
    assert.deepEqual([name, unit, price, delivery], [item.item, item.unit, item.price, "2027-02-03"]);
    await page.undo();
    await page.undo();
    assert.deepEqual(await page.own(() => window.erp.lines[0]), before);
  });

  test("ticks 30 overdue orders across the virtual scroll and presses the batch button", async (t) => {
    const page = await open(t);
    const overdue = await page.own(() => window.erp.orders.filter(({ due }) => due < window.erp.today).map(({ id }) => id));
    const chosen = overdue.slice(0, 15).concat(overdue.slice(-15));
    await page.edit(`UPDATE t1 SET ticked = 1 WHERE id IN (${chosen.slice(0, -2).map((id) => `'${id}'`)})`, 28);
    for (const id of chosen.slice(-2)) {
      assert.equal((await page.call("vtable_cell_click", { ...ORDERS, field: "ticked", where: `id = '${id}'`, target: "checkbox" })).verified, true);
    }
    assert.deepEqual(await page.rows("SELECT count(*) FROM t1 WHERE ticked"), [[30]]);
    await page.call("ui_interact", { action: "click", role: "button", name: "Send reminders" });
    await page.call("ui_wait", { text: "30 orders" });
    assert.deepEqual(await page.own(() => window.erp.reminded), chosen);
  });

  test("presses a sort icon, uses a header menu, and checks the order and the total row", async (t) => {
    const page = await open(t);
    const totals = (await page.own(() => window.erp.orders.map(({ total }) => total))).sort((a, b) => a - b);
    const topTotal = async () => (await page.rows("SELECT total FROM t1 WHERE _order = 0"))[0][0];
    assert.equal((await page.call("vtable_cell_click", { ...ORDERS, field: "total", target: "sort" })).verified, true);
    assert.equal(await topTotal(), totals[0]);
    const menu = await page.call("vtable_cell_click", { ...ORDERS, field: "total", target: "menu", item: "Sort descending" });
    assert.deepEqual([menu.verified, await topTotal()], [true, totals.at(-1)], JSON.stringify(menu));
    const [{ grid }] = (await page.call("vtable_meta", ORDERS)).tables;
    const { value } = await page.call("vtable_cell_info", { ...ORDERS, field: "total", row: grid.rows - 1 });
    assert.ok(Math.abs(value - totals.reduce((sum, total) => sum + total)) < 0.01);
  });

  test("expands a bill of materials, and checks the roll-ups, the red shortages and clipped text", async (t) => {
    const page = await open(t);
    await page.call("ui_interact", { action: "click", role: "tab", name: "Bill of materials" });
    await until(async () => (await page.call("vtable_meta")).tables.length === 3);
    const rowCount = () => page.own(() => window.erp.tables.parts.rowCount, "materials");
    const collapsed = await rowCount();
    assert.equal((await page.call("vtable_cell_click", { field: "name", where: "_row = 0", target: "expand" })).verified, true);
    assert.ok((await rowCount()) > collapsed);
    await page.call("vtable_view", { action: "expand" });

    const rollUps = await page.rows("SELECT p.unitCost - sum(k.cost) FROM t3 p JOIN t3 k ON k._parent = p._row GROUP BY p._row");
    assert.ok(rollUps.length > 0 && rollUps.every(([difference]) => Math.abs(difference) < 0.011), String(rollUps));
    const info = (field, where) => page.call("vtable_cell_info", { field, where: `_row = (SELECT _row FROM t3 ORDER BY ${where} LIMIT 1)` });
    assert.equal((await info("shortage", "shortage DESC")).style.color, "#dc2626");
    assert.notEqual((await info("shortage", "shortage")).style.color, "#dc2626");
    assert.deepEqual([(await info("name", "length(name) DESC")).clipped, (await info("name", "length(name)")).clipped], [true, false]);
  });

  test("sees a toast in the result of the action that caused it", async (t) => {
    const page = await open(t);
    const result = await page.call("ui_interact", { action: "click", role: "button", name: "Send reminders" });
    assert.deepEqual(said(result, "toast"), ["Tick at least one order first."]);
  });
});
