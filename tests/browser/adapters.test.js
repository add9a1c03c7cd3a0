// A page's own adapter: its steps, its lifetime, and what becomes of its faults.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { useAdapterPage } from "../support/adapters/stage.js";

/** `wreck()` ruins the newest instance, which traps when it next runs. */
function spyOnInstances() {
  const { instantiate } = WebAssembly;
  window.memories = [];
  WebAssembly.instantiate = async (...args) => {
    const made = await instantiate(...args);
    const { exports } = made.instance ?? made;
    if (!exports.unpack) window.memories.push(exports.memory);
    return made;
  };
  window.wreck = () => void new Uint8Array(window.memories.at(-1).buffer).fill(0xff);
}

describe("a page's own adapter", () => {
  const page = useAdapterPage({ tags: `<script>(${spyOnInstances})()</script>` });
  /** Mounts the list anew, with the adapter that `making` returns. Tabulator stays beside it, as `orders`. */
  const attach = (making) =>
    page.run(async (source) => {
      if (!window.orders) {
        await window.mountOrders({ count: 3, height: 150 });
        await window.VTableBridge.attachBridge({ grids: [window.adapter], tables: { orders: window.orders.table }, onStatus: (status) => (window.linkStatus = status) });
      }
      window.bridge?.detach();
      window.mountList();
      window.bridge = await window.VTableBridge.attachBridge({ grids: [(0, eval)(source)()], tables: { list: window.list } });
    }, String(making));
  const counts = () => page.run(() => window.list.records.map(({ n }) => n));
  const UPDATE = "UPDATE list SET n = 35 WHERE id = 'a'";

  test("that only reads serves queries and joins, and the other tools are unsupported", async () => {
    await attach(() => window.reading);
    assert.deepEqual((await page.call("vtable_meta")).tables.map(({ table, library }) => `${table} ${library}`), ["g1 List", "g2 Tabulator"]);
    assert.deepEqual(await page.rows("SELECT list.id, list._order, item FROM list JOIN orders ON n = qty"), [["b", 0, "Item 1"]]);
    const [table, cell] = ["list", { table: "list", field: "n", where: "id = 'a'" }];
    for (const [tool, args] of [
      ["vtable_edit", { sql: UPDATE, expect_records: 1 }],
      ["vtable_view", { table, action: "sort", field: "n" }],
      ["vtable_read_cells", { table }],
      ["vtable_cell_click", cell],
      ["vtable_cell_type", { ...cell, text: "1" }],
    ]) {
      await assert.rejects(page.call(tool, args), { code: "unsupported", message: /a grid of List/ });
    }
  });

  test("edits, undoes and clicks in a store that replaces its records", async () => {
    await attach(() => window.writing);
    const { edit } = await page.edit("UPDATE list SET n = 100 - n WHERE id < 'd'", 3);
    assert.deepEqual(await counts(), [70, 90, 60, 20, 50]);
    await page.undo(edit);
    await page.call("vtable_cell_click", { table: "list", field: "n", where: "id = 'c'" });
    await assert.rejects(page.call("vtable_cell_type", { table: "list", field: "n", where: "id = 'a'", text: "1" }), { code: "unsupported" });
    assert.deepEqual([await counts(), await page.run(() => window.list.clicks)], [[30, 10, 40, 20, 50], ["row-c"]]);
  });

  test("waits for an async validator", async () => {
    await attach(() => ({ ...window.writing, columns: () => [{ field: "id" }, { field: "n", editable: true, validate: async (_, n) => n < 40 || "Too many" }] }));
    await assert.rejects(page.edit("UPDATE list SET n = 45 WHERE id = 'a'", 1), { code: "invalid_value", message: /Too many/ });
    await page.edit(UPDATE, 1);
    assert.deepEqual(await counts(), [35, 10, 40, 20, 50]);
  });

  test("that writes to another record has the reply name that record", async () => {
    await attach(() => ({ ...window.writing, write: (list, record, _, n) => list.update(list.screen()[list.records.indexOf(record)].id, { n }) }));
    await assert.rejects(page.edit(UPDATE, 1), { message: /did not keep 35.*stay changed: `n` of b from 10 to 35/ });
    assert.deepEqual(await counts(), [30, 35, 40, 20, 50]);
  });

  test("that gives another record's cell has nothing pressed", async () => {
    await attach(() => ({ ...window.writing, cell: (list, record, column) => window.writing.cell(list, list.screen()[list.records.indexOf(record)], column) }));
    await assert.rejects(page.call("vtable_cell_click", { table: "list", field: "n", where: "id = 'a'" }), { code: "page_error", message: /`cell` of the page's adapter "List"/ });
    assert.deepEqual(await page.run(() => window.list.clicks), []);
  });

  test("that throws or answers in the wrong shape is named with its method, and the other table works", async () => {
    const read = () => page.rows("SELECT n$text FROM list");
    const write = () => page.edit(UPDATE, 1);
    for (const [method, call, making] of [
      ["records", read, () => ({ ...window.reading, records: () => null.length })],
      ["records", read, () => ({ ...window.reading, records: async (list) => list.records })],
      ["records", read, () => ({ ...window.reading, records: () => [1, null] })],
      ["columns", read, () => ({ ...window.reading, columns: () => ["id", "n"] })],
      ["columns", read, () => ({ ...window.reading, columns: () => [{ name: "n" }] })],
      ["shown", read, () => ({ ...window.reading, shown: (list) => structuredClone(list.records) })],
      ["total", read, () => ({ ...window.reading, total: () => "many" })],
      ["view", read, () => ({ ...window.reading, view: () => ({ paging: { page: 0, pages: 1, size: 5 } }) })],
      ["editing", read, () => ({ ...window.reading, editing: () => true })],
      ["text", read, () => ({ ...window.reading, columns: () => [{ field: "n", text: () => null.length }] })],
      ["records", write, () => ({ ...window.writing, records: (list) => structuredClone(list.records), shown: undefined })],
      ["editable", write, () => ({ ...window.writing, columns: () => [{ field: "id" }, { field: "n", editable: async () => false }] })],
      ["validate", write, () => ({ ...window.writing, columns: () => [{ field: "id" }, { field: "n", editable: true, validate() {} }] })],
      ["write", write, () => ({ ...window.writing, write: () => null.length })],
      ["cell", () => page.call("vtable_cell_click", { table: "list", col: 0, row: 1 }), () => ({ ...window.writing, cell: () => ({ nodeType: 1 }) })],
    ]) {
      await attach(making);
      await assert.rejects(call(), { message: new RegExp(`\`${method}\` of the page's adapter "List"`) }, String(making));
      assert.deepEqual([await counts(), await page.rows("SELECT count(*) FROM orders")], [[30, 10, 40, 20, 50], [[3]]]);
    }
    await attach(() => ({ ...window.reading, records: () => null.length }));
    const [orders, list] = (await page.call("vtable_meta")).tables;
    assert.equal(orders.records, 3);
    assert.match(list.error, /`records` of the page's adapter "List" failed/);
    await page.run(() => window.VTableBridge.attachBridge({ grids: [{ ...window.reading, name: "Lost", grids: () => null.length }] }).then((own) => void (window.lost = own)));
    assert.match(String((await page.call("vtable_meta")).notes), /A grid may be missing. `grids` of the page's adapter "Lost" failed/);
    await page.run(() => window.lost.detach());
  });

  test("is refused by attachBridge if it lacks a method, and then leaves nothing behind", async () => {
    const refusals = await page.run(() => {
      window.bridge.detach();
      const { reading } = window;
      const options = [{ grids: reading }, { grids: [{}] }, { grids: [{ ...reading, records: [] }] }, { grids: [{ ...reading, sort() {} }] }, { grids: [reading], tables: { x: {} } }];
      return Promise.all(options.map((own) => window.VTableBridge.attachBridge(own).catch(({ message }) => message)));
    });
    [/array of adapters/, /with a `name`/, /function `records` in the adapter "List"/, /function `view`/, /tables.x/].forEach((pattern, index) => assert.match(refusals[index], pattern));
    assert.deepEqual((await page.call("vtable_meta")).tables.map(({ library }) => library), ["Tabulator"]);
  });

  test("lasts over a crash of the bridge with its names, and leaves with its attachment", async () => {
    await attach(() => ({ ...window.writing, records: (list) => (window.mustWreck && ((window.mustWreck = false), window.wreck()), list.records) }));
    const names = async () => (await page.call("vtable_meta")).tables.map(({ table, aliases }) => [table, aliases]);
    const before = await names();
    await page.run(() => (window.mustWreck = true));
    await assert.rejects(page.rows("SELECT n FROM list"), { message: /fault in its bridge/ });
    await page.tab.waitForFunction(() => window.memories.length === 2 && window.linkStatus === "primary");
    page.tab.crashes.length = 0;
    await page.edit(UPDATE, 1);
    assert.deepEqual([await names(), await counts()], [before, [35, 10, 40, 20, 50]]);
    await page.run(() => window.bridge.detach());
    assert.deepEqual(await names(), before.slice(0, 1));
  });

  // Last, since a mask lasts for the page load.
  test("that has no selector for a masked column has all its elements hidden, and its other fields read", async () => {
    await attach(() => window.writing);
    await page.call("ui_wait", { text: "9003" });
    await page.run(() => window.VTableBridge.attachBridge({ mask: ["pay"] }).then(() => {}));
    await assert.rejects(page.call("ui_wait", { text: "9003", timeout_ms: 1 }), { code: "timeout" });
    await page.call("ui_wait", { text: "$1,001.50" });
    await page.edit(UPDATE, 1);
    assert.deepEqual(await page.rows("SELECT * FROM list WHERE id = 'a'"), [["a", 35]]);
  });
});
