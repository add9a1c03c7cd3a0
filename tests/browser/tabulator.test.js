// The package's adapter, on real Tabulator through a real hub.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { serveOrders, useAdapterPage } from "../support/adapters/stage.js";

describe("Tabulator", () => {
  const page = useAdapterPage();
  const mount = (options) =>
    page.run(async (options) => {
      window.bridge?.detach();
      await window.mountOrders(options);
      window.keeper ??= await window.VTableBridge.attachBridge();
      window.bridge = await window.VTableBridge.attachBridge({ grids: [window.adapter], tables: { orders: window.orders.table } });
    }, options);
  const data = () => page.run(() => window.orders.data);
  const edits = () => page.run(() => window.orders.edits.splice(0));
  const onScreen = () => page.run(() => window.orders.table.getRows("display").map((row) => row.getData().id));
  const view = (action, args) => page.call("vtable_view", { action, ...args });
  const LOCAL_PAGES = { pagination: true, paginationSize: 8 };

  test("is described and read over all rows, with its formatters' text, whatever the user's view", async () => {
    await mount({ ...LOCAL_PAGES, initialSort: [{ column: "id", dir: "desc" }], initialFilter: [{ field: "id", type: "<=", value: 20 }] });
    const [{ table, library, records, shown, sort, filter, paging, columns }] = (await page.call("vtable_meta")).tables;
    assert.deepEqual(
      { table, library, records, shown, sort, filter, paging },
      { table: "g1", library: "Tabulator", records: 60, shown: 20, sort: [{ field: "id", order: "desc" }], filter: [{ function: true }], paging: { page: 1, pages: 3, per_page: 8 } },
    );
    assert.deepEqual(columns.filter((column) => column.editable).map(({ field, options }) => options ?? field), ["item", "qty", ["open", "sent", "closed"], "code"]);
    assert.deepEqual(await page.rows("SELECT price, price$text, Margin, _shown, _order FROM orders WHERE id IN (1, 60)"), [
      [1000.5, "$1,000.50", "300.5", 1, 19],
      [1059.5, "$1,059.50", "300.5", 0, null],
    ]);
    assert.match(JSON.stringify(await page.call("vtable_find", { text: "$1,041.50" })), /"_row":41/);
    assert.deepEqual((await page.call("vtable_read_cells", { col: 0 })).rows.flat(), ["No", ...(await onScreen())]);
    await assert.rejects(view("filter"), { code: "unsupported", message: /app's own/ });
  });

  test("is sorted, filtered and paged; an edit then reaches its own record, and reset puts the view back", async () => {
    await mount({ ...LOCAL_PAGES, initialHeaderFilter: [{ field: "item", value: "1" }] });
    const [before, screen] = [await data(), await onScreen()];
    await view("sort", { field: "id", order: "desc" });
    assert.equal((await view("filter", { where: "id > 10" })).shown, 13);
    await view("page", { page: 2 });
    assert.deepEqual(await onScreen(), [15, 14, 13, 12, 11]);
    const { edit } = await page.edit("UPDATE orders SET qty = 99 WHERE id IN (12, 51)", 2);
    assert.deepEqual(await data(), before.map((order) => ([12, 51].includes(order.id) ? { ...order, qty: 99 } : order)));
    assert.deepEqual(await edits(), [`12 qty ${before[11].qty} > 99`, `51 qty ${before[50].qty} > 99`]);
    assert.equal(await page.run(() => window.orders.table.getEditedCells().length), 2);
    await assert.rejects(page.edit("UPDATE orders SET qty = 99 WHERE id = 1", 1), { code: "hidden_by_filter" });
    await assert.rejects(view("select", { where: "id = 51" }), { code: "unsupported" });
    assert.deepEqual(await onScreen(), [15, 14, 13, 12, 11]);
    await page.undo(edit);
    await view("reset");
    assert.deepEqual([await data(), await onScreen()], [before, screen]);
  });

  test("refuses what its user could not do, also in rows that it has not drawn", async () => {
    await mount();
    const before = await data();
    for (const [change, code, message] of [
      ["price = 1 WHERE id = 1", "not_editable", /price/],
      ["qty = 1 WHERE id = 60", "not_editable", /qty/],
      ["qty = 101 WHERE id = 59", "invalid_value", /max:100/],
      ["item = 'Item 2' WHERE id = 58", "invalid_value", /unique/],
      ["status = 'lost' WHERE id = 57", "invalid_value", /'open', 'sent', 'closed'/],
    ]) {
      await assert.rejects(page.edit(`UPDATE orders SET ${change}`, 1), { code, message });
    }
    await assert.rejects(page.edit("UPDATE orders SET item = 'Same' WHERE id IN (55, 56)", 2), { code: "invalid_value", message: /unique/ });
    await assert.rejects(page.edit("DELETE FROM orders WHERE id = 1", 1), { code: "unsupported" });
    assert.deepEqual([await data(), await edits(), await page.run(() => window.orders.table.getInvalidCells().length)], [before, [], 0]);
  });

  test("reports what a mutator stored", async () => {
    const { adjusted } = await page.edit("UPDATE orders SET code = 'x9', status = 'sent' WHERE id = 45", 1);
    assert.deepEqual([adjusted, await edits()], [[{ key: 45, field: "code", asked: "x9", stored: "X9" }], ["45 status open > sent", "45 code C45 > X9"]]);
  });

  test("presses a button and types, in rows that it must scroll to", async () => {
    await mount({ count: 300, initialSort: [{ column: "id", dir: "desc" }] });
    const { verified } = await page.call("vtable_cell_click", { field: "Actions", where: "id = 4", target: "Ship" });
    assert.deepEqual([verified, await page.run(() => window.orders.pressed)], [true, [4]]);
    const type = (field, id, text) => page.call("vtable_cell_type", { field, where: `id = ${id}`, text });
    const typed = await type("qty", 151, "77");
    assert.equal((await type("status", 152, "Sent")).value, "sent");
    assert.equal((await type("qty", 153, "101")).accepted, false);
    await assert.rejects(type("qty", 150, "1"), { code: "not_editable" });
    await page.undo(typed.edit);
    assert.deepEqual(await edits(), ["151 qty 20 > 77", "152 status open > sent", "151 qty 77 > 20"]);
    await page.call("vtable_cell_click", { field: "id" });
    assert.equal((await onScreen())[0], 1);
  });

  test("scrolls sideways both ways, past a frozen column, and analyses a long table", async () => {
    const wide = ["item", "price", "cost", "qty"].map((field) => ({ field, width: 500, editor: "input" }));
    await mount({ count: 5000, columns: [{ field: "id", frozen: true, width: 200 }, ...wide] });
    for (const field of ["qty", "item"]) await page.call("vtable_cell_type", { field, where: "id = 3", text: "4" });
    assert.deepEqual(await edits(), ["3 qty 11 > 4", "3 item Item 3 > 4"]);
    assert.deepEqual((await page.call("vtable_analysis")).targets.map(({ field }) => field), ["item", "price", "cost"]);
  });

  test("keeps off the cell that the user is typing in", async () => {
    await mount({ editTriggerEvent: "dblclick" });
    await page.call("vtable_cell_type", { field: "item", where: "id = 2", text: "Bolt" });
    await page.tab.getByText("Item 1", { exact: true }).dblclick();
    await assert.rejects(page.edit("UPDATE orders SET item = 'Nut' WHERE id = 1", 1), { code: "busy" });
    await page.tab.keyboard.press("Escape");
    assert.deepEqual(await edits(), ["2 item Item 2 > Bolt"]);
  });

  test("with a server's pages it is partial, is collected, and reports the save that failed", async () => {
    const server = serveOrders(page.stage.site, 22);
    await mount({ ...LOCAL_PAGES, paginationMode: "remote", ajaxURL: server.url, saveTo: server.url });
    assert.deepEqual((await page.call("vtable_query", { sql: "SELECT count(*) FROM orders" })).partial.map(({ loaded, total }) => [loaded, total]), [[8, 22]]);
    const quantities = () => server.data.map(({ qty }) => qty);
    const before = quantities();
    const { code, details } = await page.edit("UPDATE orders SET qty = 50 WHERE id IN (6, 7)", 2).catch((error) => error);
    assert.deepEqual([code, details.kept.map(({ key }) => key), details.rejected], ["partly_applied", [6], [{ key: 7, field: "qty", message: "Order 7 is being shipped" }]]);
    assert.deepEqual(quantities(), before.with(5, 50));
    await page.undo(details.edit);
    const { rows, complete } = await page.call("vtable_collect");
    assert.deepEqual([rows, complete], [22, true]);
    await page.edit("UPDATE orders_all SET qty = 51 WHERE id = 20", 1);
    assert.deepEqual([quantities(), await onScreen()], [before.with(19, 51), [1, 2, 3, 4, 5, 6, 7, 8]]);
  });

  test("follows groups, and refuses a tree rather than read only its top", async () => {
    await mount({ ...LOCAL_PAGES, count: 12, groupBy: "status" });
    assert.deepEqual(await page.rows("SELECT _order FROM orders WHERE id = 10"), [[11]]);
    assert.deepEqual((await page.call("vtable_read_cells", { col: 0 })).rows.flat(), ["No", 1, 2, 3, 4, 5, 6, 7]);
    await mount({ dataTree: true });
    await assert.rejects(page.rows("SELECT count(*) FROM orders"), { message: /"Tabulator".*dataTree/ });
  });

  // Last, since a mask lasts for the page load.
  test("a mask closes a field, the formatters that read it, and their cells' text in the page", async () => {
    await mount();
    await page.run(() => window.VTableBridge.attachBridge({ mask: ["cost"] }).then(() => {}));
    assert.deepEqual(await page.rows("SELECT *, price$text FROM orders WHERE id = 1"), [[1, "Item 1", 10, 1000.5, "open", "C1", "Ship", "$1,000.50"]]);
    assert.deepEqual((await page.call("vtable_read_cells", { row: 1 })).rows[0].slice(5), ["C1", "***", "***", "Ship"]);
    await assert.rejects(page.call("vtable_cell_click", { col: 6, row: 1 }), { code: "denied" });
    for (const text of ["701", "300.5"]) await assert.rejects(page.call("ui_wait", { text, timeout_ms: 1 }), { code: "timeout" });
    await page.call("ui_wait", { text: "$1,001.50" });
    await page.call("vtable_cell_type", { field: "qty", where: "id = 1", text: "5" });
    assert.deepEqual(await edits(), ["1 qty 10 > 5"]);
  });
});
