// The ways in which apps page. In each, a part is called one, and a write reaches the record that it means.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { useStage } from "../support/browser.js";
import { bundle } from "../support/frameworks/bundle.js";
import { keysOf, refusal } from "../support/invoices/ledger.js";
import { itemsOf, openSmallApp } from "../support/small-app.js";

const stage = useStage();

const FIELDS = ["id", "name", "qty", "note"];
const pageOf = (items, page) => ({ data: items.slice(10 * page - 10, 10 * page), total: items.length });
const pagedServer = (items) => ({ method, query, body }) => (method === "GET" ? pageOf(items, query.page) : Object.assign(items[body.id - 1], body));
const totalOf = async (page) => (await page.call("vtable_query", { sql: "SELECT count(*) FROM t1" })).partial?.[0].total;
const firstId = (page) => page.evaluate(() => app.table.records[0].id);

describe("with no pager that is known, a page stays a part", () => {
  const start = async () => window.showGrid((await window.load("/api/items?page=1&pageSize=10")).data, (item) => window.send("PUT", "/api/items", item));

  test("when the app fetches the next ahead, and when most of its values are edited", async (t) => {
    const page = await openSmallApp(stage, t, pagedServer(itemsOf(35)), start);
    await page.evaluate(() => window.load("/api/items?page=2&pageSize=10"));
    assert.equal(await totalOf(page), 35);
    await page.edit("UPDATE t1 SET qty = 0, note = 'new' WHERE id > 0", 10);
    assert.equal(await totalOf(page), 35);
    assert.equal((await page.call("vtable_collect")).complete, false);
  });

  test("when the same address serves other lists", async (t) => {
    const serve = ({ body }) => ({ data: body.query === "items" ? { items: { nodes: itemsOf(10), totalCount: 35 } } : { alerts: [{ text: body.query }] } });
    const page = await openSmallApp(stage, t, serve, async () => {
      const ask = async (query) => (await (await window.send("POST", "/api/graphql", { query })).json()).data;
      window.showGrid((await ask("items")).items.nodes);
      for (let round = 0; round < 50; round++) await ask(`alerts ${round}`);
    });
    assert.equal(await totalOf(page), 35);
  });

  test("when it is the last that a cursor leads to", async (t) => {
    const page = await openSmallApp(stage, t, () => ({ items: itemsOf(5), nextCursor: null }), async () => {
      window.showGrid((await window.load("/api/items?limit=10&cursor=eyJpZCI6MzB9")).items);
    });
    assert.equal(await totalOf(page), null);
    assert.equal((await page.call("vtable_collect")).complete, false);
  });
});

for (const [name, pager] of [
  ["Ant Design's simple pager", () => window.antPager({ simple: true })],
  ["Element Plus's arrows", () => window.elementPager({ layout: "total, prev, next" })],
]) {
  test(`${name} can be collected and edited from a later page, which is put back`, async (t) => {
    const items = itemsOf(45);
    const start = `(fields) => window.showPagedGrid(fields, (item) => window.send("PUT", "/api/items", item), (${pager})()).then(() => window.goTo(3))`;
    const page = await openSmallApp(stage, t, pagedServer(items), start, { given: FIELDS, html: await bundle("pagers") });
    const { rows, complete } = await page.call("vtable_collect");
    assert.deepEqual([rows, complete, await firstId(page)], [45, true, 21]);
    await page.edit("UPDATE t1_all SET note = 'new' WHERE id IN (2, 44)", 2);
    assert.deepEqual([items.filter(({ note }) => note === "new").map(({ id }) => id), await firstId(page)], [[2, 44], 21]);
  });
}

test("an edit across pages stays on a page whose changes the app has not sent", async (t) => {
  const page = await openSmallApp(stage, t, pagedServer(itemsOf(35)), (fields) => window.showPagedGrid(fields), { given: FIELDS });
  await page.call("vtable_collect");
  const { message, details } = await refusal(page.edit("UPDATE t1_all SET note = 'new' WHERE id IN (12, 25)", 2, { keep_going: true }), "partly_applied");
  assert.match(message, /a page turn could lose.*Save button/);
  assert.deepEqual([keysOf(details.kept), keysOf(details.not_tried)], [[12], [25]]);
  assert.equal(await page.evaluate(() => app.table.records[1].note), "new");
});

test("two records with no id and one name are both collected, and neither is edited for the other", async (t) => {
  const items = itemsOf(30).map(({ name, note }, index) => ({ name: index === 24 ? "Item 5" : name, floor: Math.floor(index / 15), note }));
  const saves = [];
  const serve = ({ method, query, body }) => (method === "GET" ? pageOf(items, query.page) : saves.push(body));
  const start = () => window.showPagedGrid(["name", "floor", "note"], (item) => window.send("PUT", "/api/items", item)).then(() => window.goTo(3));
  const page = await openSmallApp(stage, t, serve, start);
  const { rows, complete } = await page.call("vtable_collect");
  assert.deepEqual([rows, complete], [30, true]);
  const edit = () => page.edit("UPDATE t1_all SET note = 'new' WHERE name = 'Item 5' AND _row < 10", 1);
  await edit();
  await page.call("vtable_collect", { max_rows: 10 });
  await refusal(edit(), "conflict");
  assert.deepEqual(saves, [{ name: "Item 5", floor: 0, note: "new" }]);
});

test("another warehouse's record with the same id and name is spared", async (t) => {
  const stock = Object.fromEntries(["North", "South"].map((warehouse) => [warehouse, itemsOf(15, () => ({ warehouse }))]));
  stock.South[1].qty = 0;
  const south = structuredClone(stock.South);
  const serve = ({ method, query, body }) => (method === "GET" ? pageOf(stock[query.at ?? "North"], query.page) : Object.assign(stock[body.warehouse][body.id - 1], body));
  const start = (fields) => window.showPagedGrid(fields, (item) => window.send("PUT", "/api/items", item));
  const page = await openSmallApp(stage, t, serve, start, { given: [...FIELDS, "warehouse"] });
  const show = (warehouse) => page.evaluate((warehouse) => ((window.query = `at=${warehouse}`), window.goTo(1)), warehouse);
  await page.edit("UPDATE t1 SET qty = 0 WHERE id = 2", 1);
  await page.call("vtable_collect");
  await show("South");
  await refusal(page.undo(), "conflict");
  await refusal(page.edit("UPDATE t1_all SET note = 'new' WHERE id = 12", 1), "conflict");
  assert.deepEqual(stock.South, south);
  await show("North");
  await page.undo();
  assert.equal(stock.North[1].qty, 101);
});
