// An analyst's work on the demo app, through the official MCP client and the real shim.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { DEMO_FOLDER, useStage } from "../support/browser.js";
import { binary, environment } from "../support/programs.js";

describe("an analyst", () => {
  const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER] });
  const client = new Client({ name: "analyst", version: "1" });
  let page;
  before(async () => {
    page = await stage.openDemo();
    await client.connect(new StdioClientTransport({ command: binary("vtable-shim"), args: ["--url", stage.hub.url], env: environment(stage.hub.home) }));
  });
  after(() => client.close());

  async function call(name, args) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    assert.ok(!isError, content[0].text);
    return JSON.parse(content[0].text);
  }
  const column = (field) => page.evaluate((field) => window.demo.records.map((record) => record[field]), field);
  /** Sums qty × price by `key`, without SQL. */
  async function valueBy(key) {
    const [warehouse, date, item, qty, price] = await Promise.all(["warehouse", "date", "item", "qty", "price"].map(column));
    const sums = new Map();
    qty.forEach((_, i) => {
      const group = key({ warehouse: warehouse[i], date: date[i], item: item[i] });
      sums.set(group, (sums.get(group) ?? 0) + qty[i] * price[i]);
    });
    return [...sums];
  }
  const close = (rows, expected) => {
    assert.deepEqual(rows.map(([key]) => key), expected.map(([key]) => key));
    rows.forEach(([key, sum], i) => assert.ok(Math.abs(sum - expected[i][1]) < 0.01, key));
  };

  test("sums stock value by warehouse and month, and ranks items, while the grid shows one warehouse", async () => {
    await page.getByLabel("Warehouse", { exact: true }).selectOption({ index: 1 });
    const [{ records, shown }] = (await call("vtable_meta")).tables;
    assert.ok(records === 100_000 && shown > 0 && shown < records);

    const monthly = await call("vtable_query", { sql: "SELECT warehouse || substr(date, 1, 7), sum(qty * price) FROM t1 GROUP BY 1 ORDER BY 1" });
    close(monthly.rows, (await valueBy(({ warehouse, date }) => warehouse + date.slice(0, 7))).sort(([a], [b]) => (a < b ? -1 : 1)));
    const top = await call("vtable_query", { sql: "SELECT item, sum(qty * price) FROM t1 GROUP BY 1 ORDER BY 2 DESC LIMIT 20" });
    close(top.rows, (await valueBy(({ item }) => item)).sort((a, b) => b[1] - a[1]).slice(0, 20));
  });

  test("has the rows explained that they selected with the mouse", async () => {
    const canvas = await page.locator(".vtable > canvas").boundingBox();
    async function pointAt(col, row) {
      const cell = await page.evaluate(([col, row]) => window.demo.table.getCellRelativeRect(col, row).bounds, [col, row]);
      await page.mouse.move(canvas.x + cell.x1 + 10, canvas.y + cell.y1 + 10, { steps: 3 });
    }
    await pointAt(2, 5);
    await page.mouse.down();
    await pointAt(0, 3);
    await page.mouse.up();

    const { rows, fields, _row } = await call("vtable_read_cells", { selection: true });
    const selected = await page.evaluate(() => [3, 4, 5].map((row) => window.demo.table.getCellOriginRecord(0, row)));
    assert.deepEqual([fields, rows], [["id", "date", "warehouse"], selected.map(({ id, date, warehouse }) => [id, date, warehouse])]);
    const details = await call("vtable_query", { sql: `SELECT id, qty FROM t1 WHERE _row IN (${_row}) ORDER BY _order` });
    assert.deepEqual(details.rows, selected.map(({ id, qty }) => [id, qty]));
  });

  test("raises 1,000 prices by 3% on a paged grid: preview, apply, undo", async () => {
    await page.getByLabel("Warehouse", { exact: true }).selectOption({ index: 0 });
    await page.getByLabel("Show in pages").check();
    await page.getByLabel("Next page").click();
    const [prices, amounts] = [await column("price"), await column("amount")];
    const priceEvents = () => page.evaluate(() => window.demo.events.filter(({ field }) => field === "price").map(({ id }) => id));
    const { tab } = await call("vtable_meta");
    const sql = "UPDATE t1 SET price = round(price * 1.03, 2) WHERE _row % 100 = 7";
    const raised = (price) => Math.floor((Math.round(price * 100) * 103 + 50) / 100) / 100;

    const { matched } = await call("vtable_edit", { tab, sql, dry_run: true });
    assert.deepEqual([matched, await column("price"), await priceEvents()], [1000, prices, []]);

    const { updated, side_effects } = await call("vtable_edit", { tab, sql, expect_records: matched });
    assert.deepEqual(await column("price"), prices.map((price, row) => (row % 100 === 7 ? raised(price) : price)));
    assert.deepEqual((await priceEvents()).sort(), (await column("id")).filter((_, row) => row % 100 === 7));
    const newAmounts = (await column("amount")).filter((amount, row) => amount !== amounts[row]);
    assert.deepEqual([updated, side_effects.cells], [1000, newAmounts.length]);
    assert.equal((await call("page_history", { tab, action: "list" })).edits[0].who, "analyst");

    await call("page_history", { tab, action: "undo" });
    assert.deepEqual([await column("price"), await column("amount")], [prices, amounts]);
    assert.deepEqual([await page.evaluate(() => window.demo.table.pagination.currentPage), page.crashes], [1, []]);
  });

  test("finds duplicates and negative stock, and shows them on the user's screen", async () => {
    const planted = await page.evaluate(() => {
      const { records } = window.demo;
      records[70_000].id = records[123].id;
      records[99_000].qty = -4;
      return [123, 70_000, 99_000].map((row) => [records[row].id, records[row].qty]);
    });
    const where = "qty < 0 OR id IN (SELECT id FROM t1 GROUP BY id HAVING count(*) > 1)";
    const { tab, rows } = await call("vtable_query", { sql: `SELECT id, qty FROM t1 WHERE ${where}` });
    assert.deepEqual(rows, planted);

    const onScreen = () =>
      page.evaluate(() => {
        const { table } = window.demo;
        const rows = Array.from({ length: Math.min(table.rowCount - 1, 5) }, (_, index) => index + 1);
        return rows.map((row) => [table.getCellValue(0, row), table.scenegraph.getCell(1, row).attribute.fill === "#ffe58f"]);
      });
    const before = await onScreen();
    await call("vtable_view", { tab, action: "filter", where });
    await call("vtable_view", { tab, action: "highlight", where: "qty < 0" });
    assert.deepEqual(await onScreen(), planted.map(([id, qty]) => [id, qty < 0]));
    await call("vtable_view", { tab, action: "reset" });
    assert.deepEqual(await onScreen(), before);
  });
});
