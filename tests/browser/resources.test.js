// The resources that speak of a real page: the guide's recipes, and the methods of an instance.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { useStage } from "../support/browser.js";
import { connectMcp } from "../support/mcp.js";

const stage = useStage();

function recordsIn(guide) {
  const [fields, , ...rows] = guide.match(/^\|.*\|$/gm).map((line) => line.split("|").slice(1, -1).map((cell) => cell.trim()));
  const typed = (cell) => (/^[\d.]+$/.test(cell) ? Number(cell) : cell);
  return rows.map((row) => Object.fromEntries(fields.map((field, index) => [field, typed(row[index])])));
}

test("each recipe of the guide gives the answer that the guide states", async (t) => {
  const client = await connectMcp(t, stage.hub);
  const guide = await client.read("vtable://guide");
  const start = recordsIn(guide);
  writeFileSync(join(stage.hub.home, ".vtable-bridge/files/counts.csv"), /```csv\n([^`]+)```/.exec(guide)[1]);
  const page = await stage.openApp(t);
  await page.evaluate((records) => {
    const column = (field) => ({ field, title: field, sort: true, editor: new InputEditor(), fieldFormat: field === "price" ? ({ price }) => `$${price.toFixed(2)}` : undefined });
    const table = mount({ records, columns: Object.keys(records[0]).map(column) });
    table.updateFilterRules([{ filterKey: "status", filteredValues: ["open"] }]);
    table.updateSortState({ field: "qty", order: "desc" });
  }, start);
  const records = () => page.evaluate(() => plain(app.records));
  const withQty = (id, qty) => start.map((record) => (record.id === id ? { ...record, qty } : record));
  const recordsAfter = {
    "Copy a file's values into the grid": withQty("A1", 38),
    "Split a record, in one transaction": [...withQty("A2", 70), { ...start[1], id: "A6", qty: 30 }],
  };

  const recipes = guide.split("\n### ").slice(1);
  assert.equal(recipes.length, guide.match(/```sql/g).length);
  for (const recipe of recipes) {
    const [title] = recipe.split("\n");
    const [, sql, tool, args = "{}", answer] = /```sql\n([^`]+)```\s+`(\w+)`(?: with `([^`]+)`)? gives `([^`]+)`/.exec(recipe);
    const result = await client.call(tool, { tab: page.tab, sql, ...JSON.parse(args) });
    assert.deepEqual(result, { ...result, ...JSON.parse(answer) }, title);
    assert.deepEqual(await records(), recordsAfter[title] ?? start, title);
    if (result.edit) await page.undo();
  }
});

test("the methods are those of the live instance, and finding them runs none and no getter", async (t) => {
  const page = await stage.openApp(t);
  await page.evaluate(() => {
    const ran = (window.ran = []);
    class Custom extends VTable.ListTable {
      get trap() {
        return ran.push("getter");
      }
      approve(order, reason) {
        ran.push(order, reason);
      }
    }
    const table = mount({}, { Table: Custom });
    table.added = Object.defineProperty(() => ran.push("added"), "length", { get: () => ran.push("length") });
    table.exportCellImg = "no longer a method";
  });
  for (const transport of ["stdio", "HTTP"]) {
    const client = await connectMcp(t, stage.hub, { transport });
    const { table, methods, accessors } = JSON.parse(await client.read("vtable://methods"));
    const parameters = new Map(methods.map(({ name, parameters }) => [name, parameters]));
    assert.deepEqual([table, parameters.get("approve"), parameters.get("added"), parameters.size], ["t1", 2, null, methods.length]);
    assert.ok(["getCellValue", "changeCellValue", "on"].every((name) => parameters.has(name)));
    assert.ok(["exportCellImg", "constructor", "hasOwnProperty", "trap"].every((name) => !parameters.has(name)));
    assert.ok(accessors.includes("trap") && accessors.includes("rowCount"));
  }
  assert.deepEqual(await page.evaluate(() => window.ran), []);

  const client = await connectMcp(t, stage.hub);
  await page.evaluate(async () => void (await window.VTableBridge.attachBridge({ tables: { 订单: addTable().table } })));
  await assert.rejects(client.read("vtable://methods"), /one of t1, t2.*vtable:\/\/methods\/TABLE/);
  const { table, methods } = JSON.parse(await client.read(`vtable://methods/${encodeURIComponent("订单")}`));
  assert.deepEqual([table, methods.some(({ name }) => name === "approve")], ["t2", false]);
});
