// MasterDetailPlugin: the master, all of its details, and the table in each open row.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PLUGIN_TAGS, appTags, tabsOf, toolsOf, useApp } from "../support/browser.js";
import { until } from "../support/programs.js";

describe("master and details (VTable #4997)", () => {
  const app = useApp({ version: "1.26.8", tags: PLUGIN_TAGS });
  /** A line's `qty` has an editor, and its `amount` has none. */
  function orders({ key = "children", more = 0, ...options } = {}) {
    const line = (sku, amount) => ({ sku, amount, qty: 1, cost: `secret ${sku}` });
    const records = [
      { id: "A", amount: 30, [key]: [line("a1", 10), line("a2", 20)] },
      { id: "B", amount: 5, [key]: [line("b1", 5)] },
      ...Array.from({ length: more }, (_, n) => ({ id: `M${n}`, amount: 0, [key]: [line(`m${n}`, 0)] })),
    ];
    const columns = [{ field: "sku" }, { field: "amount" }, { field: "qty", editor: validating((qty) => qty > 0) }, { field: "cost" }, { field: "ok", cellType: "checkbox" }];
    const plugin = new VTable.plugins.MasterDetailPlugin({ childrenKey: key, detailTableOptions: () => ({ columns, style: { height: 150 } }) });
    const table = mount({ records, columns: [{ field: "id", width: 300 }, { field: "amount", width: 300, editor: new InputEditor() }], plugins: [plugin], ...options });
    table.on("plugin_event", ({ event, pluginEventInfo: { eventType, subTable } }) => {
      if (["change_cell_value", "click_cell"].includes(eventType)) app.events.push([eventType, subTable.getCellOriginRecord(event.col, event.row).sku]);
    });
    table.on("click_cell", ({ originData }) => app.events.push(["click_cell", originData.id]));
  }
  const view = (args) => app.call("vtable_view", args);
  const names = async () => (await app.call("vtable_meta")).tables.map(({ aliases }) => aliases[0]);
  /** Each open row's record, with the lines that are drawn under it. */
  const openRows = () => app.run(() => [...app.table.internalProps.subTableInstances].map(([position, { records }]) => `${app.table.getCellValue(0, position + 1)}: ${records.map(({ sku }) => sku)}`).sort());
  const eventsOf = async (type) => (await app.events()).filter(([own]) => own === type).map(([, id]) => id);

  test("are tables of their own, which SQL joins", async () => {
    for (const key of ["children", "lines"]) {
      await app.mount(orders, { key });
      const { rows, notes } = await app.call("vtable_query", { sql: "SELECT count(*), sum(amount) FROM t" });
      assert.deepEqual(rows, [[2, 35]]);
      assert.match(notes[0], /t\d+_details._parent = t\d+._row/);
      assert.deepEqual(await app.rows("SELECT id, sum(d.amount) FROM t JOIN t_details d ON d._parent = t._row GROUP BY id"), [["A", 30], ["B", 5]]);
    }
  });

  test("the master keeps its name while rows open and close, with no help from the page", async (t) => {
    const page = await app.stage.openApp(t, "", appTags("1.26.8") + PLUGIN_TAGS);
    await page.evaluate(orders);
    const listed = async () => (await page.call("vtable_meta")).tables.map(({ table, records, details_of }) => [table, records, details_of]);
    await page.evaluate(() => app.table.toggleHierarchyState(0, 2));
    assert.deepEqual(await listed(), [["t1", 2, undefined], ["t1_details", 3, "t1"], ["t1_details_1", 1, "t1"]]);
    assert.deepEqual((await page.call("vtable_read_cells", { col: 0 })).rows.flat(), [null, "A", "B"]);
    await page.evaluate(() => app.table.toggleHierarchyState(0, 2));
    assert.deepEqual(await listed(), [["t1", 2, undefined], ["t1_details", 3, "t1"]]);
  });

  test("a line is edited through its own editor, in its open row", async () => {
    await app.mount(orders);
    const set = (assignment) => () => app.edit(`UPDATE t_details SET ${assignment} WHERE sku = 'a2'`, 1);
    await app.refuses(set("amount = 1"), "not_editable", /no editor/);
    await app.refuses(set("qty = 2"), "not_editable", /not open.*expand/);
    await view({ action: "expand", where: "id = 'A'" });
    await app.refuses(set("amount = 1"), "not_editable", /no editor/);
    await app.refuses(set("qty = 0"), "invalid_value");
    await set("qty = 2")();
    const quantities = async () => (await app.records())[0].children.map(({ qty }) => qty);
    assert.deepEqual([await quantities(), await eventsOf("change_cell_value")], [[1, 2], ["a2"]]);
    await view({ action: "sort", field: "amount" });
    await app.undo();
    assert.deepEqual(await quantities(), [1, 1]);

    await app.refuses(() => app.edit("DELETE FROM t_details WHERE sku = 'a1'", 1), "unsupported", /one open row/);
    await app.edit("DELETE FROM t_details_0 WHERE sku = 'a1'; INSERT INTO t_details_0(sku, qty) VALUES ('a3', 3)", 2);
    assert.deepEqual(await app.rows("SELECT sku, _parent FROM t_details"), [["a2", 0], ["a3", 0], ["b1", 1]]);
  });

  test("open rows stay with their records through a sort, a filter, a page and a deletion", async () => {
    await app.mount(orders, { more: 2, pagination: { perPageCount: 3, currentPage: 0 } });
    await view({ action: "expand", where: "id = 'B'" });
    await app.edit("UPDATE t_details_1 SET ok = 1", 1);
    const changes = [
      () => view({ action: "filter", where: "amount < 30" }),
      () => view({ action: "filter" }),
      () => app.edit("DELETE FROM t WHERE id = 'A'", 1),
      () => app.undo(),
      () => view({ action: "sort", field: "amount" }),
      () => app.edit("UPDATE t SET amount = 31 WHERE id = 'A'", 1),
    ];
    for (const change of changes) {
      await change();
      assert.deepEqual(await openRows(), ["B: b1"]);
    }
    await view({ action: "page", page: 2 });
    assert.deepEqual(await openRows(), []);
    await view({ action: "page", page: 1 });
    assert.deepEqual(await names(), ["t", "t_details", "t_details_1"]);
    await view({ action: "reset" });
    assert.deepEqual(await openRows(), []);
  });

  test("an undo in an open row never reaches the same line of another record", async () => {
    await app.mount(orders, { more: 1 });
    await app.run(() => Object.assign(app.records[2].children[0], app.records[1].children[0], { qty: 2 }));
    await view({ action: "expand" });
    const { edit } = await app.edit("UPDATE t_details_1 SET qty = 2", 1);
    await app.edit("DELETE FROM t WHERE id = 'A'", 1);
    assert.deepEqual(await names(), ["t", "t_details", "t_details_0_v2", "t_details_1_v2"]);
    await app.refuses(() => app.undo(edit), "not_found");
    await app.undo();
    await app.undo(edit);
    assert.deepEqual(await app.rows("SELECT _parent, qty FROM t_details WHERE sku = 'b1'"), [[1, 1], [2, 2]]);
  });

  test("nor does it after a reload, when another record may be open in that row", async (t) => {
    const page = await app.stage.openApp(t, "", appTags("1.26.8") + PLUGIN_TAGS);
    await page.evaluate(orders);
    await page.call("vtable_view", { action: "expand" });
    const { edit } = await page.edit("UPDATE t1_details_1 SET qty = 2", 1);
    await page.reload();
    await page.evaluate(orders);
    await page.evaluate(() => {
      Object.assign(app.records[1], { id: "C" }).children[0].qty = 2;
      app.table.toggleHierarchyState(0, 2);
    });
    const known = [page.tab, app.page.tab];
    page.tab = (await until(async () => (await tabsOf(app.stage.hub)).find(({ tab }) => !known.includes(tab)))).tab;
    await assert.rejects(toolsOf(app.stage.hub, page.tab).undo(edit), { code: "not_found", message: /no table `t1_details_1` as it was/ });
    assert.equal(await page.evaluate(() => app.records[1].children[0].qty), 2);
  });

  test("a press reaches the master's cell in an open row, and a line that is out of sight", async () => {
    await app.mount(orders, { more: 12 });
    await view({ action: "expand", where: "id IN ('A', 'M9')" });
    await app.call("vtable_cell_click", { where: "id = 'A'", field: "amount" });
    await app.call("vtable_cell_click", { table: "t_details_11", where: "sku = 'm9'", field: "amount" });
    await app.call("vtable_cell_click", { table: "t_details_0", where: "sku = 'a2'", field: "ok", target: "checkbox" });
    assert.deepEqual([await eventsOf("click_cell"), await app.rows("SELECT sku FROM t_details_0 WHERE ok")], [["A", "m9", "a2"], [["a2"]]]);
    await app.call("vtable_cell_type", { table: "t_details_0", where: "sku = 'a1'", field: "qty", text: "4" });
    assert.deepEqual(await app.rows("SELECT qty FROM t_details WHERE sku = 'a1'"), [[4]]);
  });

  test("a line is found once, and the table of all details says where its cells are", async () => {
    await app.mount(orders);
    await view({ action: "expand" });
    const { total, matches } = await app.call("vtable_find", { text: "secret a2" });
    assert.deepEqual([total, matches[0].key], [1, "a2"]);
    const calls = { vtable_cell_click: { where: "sku = 'a1'", field: "qty" }, vtable_read_cells: {}, vtable_view: { action: "sort", field: "qty" } };
    for (const [tool, args] of Object.entries(calls)) await app.refuses(() => app.call(tool, { table: "t_details", ...args }), "unsupported", /open row/);
  });

  test("a master in groups, and details that are not loaded", async () => {
    await app.mount(orders, { groupBy: "amount" });
    await app.run(() => void (app.records[1].children = true));
    await view({ action: "expand", where: "id = 'A'" });
    const { rows, notes } = await app.call("vtable_query", { sql: "SELECT (SELECT sum(amount) FROM t), sum(amount) FROM t_details" });
    assert.deepEqual([rows, await openRows()], [[[35, 30]], ["A: a1,a2"]]);
    assert.match(notes.join(), /lacks the details of 1 record/);
  });

  test("a masked field of the details is in no reply and no picture", async () => {
    await app.mount(orders);
    await view({ action: "expand" });
    await app.run(async () => (await window.VTableBridge.attachBridge({ mask: ["cost"] })).detach());
    const seen = async () => {
      const pictures = ["t", "t_details_0"].map(async (table) => (await app.call("ui_screenshot", { table })).digest);
      const reads = [app.rows("SELECT * FROM t_details"), app.call("vtable_read_cells", { table: "t_details_0" })];
      return Promise.all([...pictures, ...reads]);
    };
    const before = await seen();
    await app.run(() => app.table.internalProps.subTableInstances.get(0).changeCellValue(3, 1, "secret x1"));
    assert.deepEqual(await seen(), before);
    assert.doesNotMatch(JSON.stringify(before), /secret/);
  });
});
