// Tables in frames.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { addFrame, AFTER_MIXED_EDIT, directoryOf, linesIn, mixedEdit } from "../support/binding.js";
import { APP_TAGS, BASE_LINES, baseWith, bridgeTag, startSite, tabsOf, useStage } from "../support/browser.js";
import { until } from "../support/programs.js";

describe("tables in frames", () => {
  const stage = useStage();

  test("a frame that is still loading is named and waited for, and two small ones are described in full", async (t) => {
    let response;
    const slow = stage.site.addHandler((_, held) => (response = held));
    const page = await stage.openApp(t, `<button onclick="this.outerHTML = '<iframe title=Stock width=800 src=${slow}></iframe>'">Open</button>`, "");
    await page.getByText("Open").click();
    await until(() => response);
    const loading = /A frame is still loading.*: Stock\./;
    await assert.rejects(page.rows("SELECT * FROM t1"), { message: loading });
    assert.match((await page.call("vtable_meta")).notes.join(" "), loading);

    // With the page's clock stopped, the call's wait for the frame lasts however slow the machine is.
    await page.evaluate(async () => {
      const now = performance.now();
      performance.now = () => now;
      await window.VTableBridge.attachBridge({ onCall: () => void (window.isCalled = true) });
    });
    const meta = page.call("vtable_meta");
    await page.waitForFunction(() => window.isCalled);
    response.writeHead(200, { "content-type": "text/html" }).end(`<body>${APP_TAGS}<script>addTable(); addTable()</script>`);
    const { tables, notes, hidden_columns } = await meta;
    assert.deepEqual([notes, tables.map(({ columns }) => columns.length), hidden_columns.slice(3, 5)], [undefined, [3, 3], ["_parent", "_depth"]]);
  });
  const openShell = (t) => stage.openApp(t, "", "");
  const moduleWith = (script = "mount()") => stage.site.add(`${APP_TAGS}<script>${script}</script>`);

  test("a QA engineer lists a module's two grids, their columns and what is editable, in three calls", async (t) => {
    const purchasing = moduleWith(`
      addTable({
        records: [{ order: "PO-1", status: "Draft" }, { order: "PO-2", status: "Approved" }],
        columns: [{ field: "order", title: "Order" }, { field: "status", title: "Status", editor: new ListEditor({ values: ["Draft", "Approved"] }) }],
      });
      addTable({
        records: [{ item: "Bolt", qty: 4, received: false }],
        columns: [{ field: "item", title: "Item" }, { field: "qty", title: "Quantity", editor: new InputEditor() }, { field: "received", title: "Received", cellType: "checkbox" }],
      });`);
    const page = await stage.openApp(t, `<iframe title=Stock hidden src="${moduleWith()}"></iframe><iframe title=Purchasing src="${purchasing}"></iframe>`, "");

    const { tables } = await page.call("vtable_meta");
    assert.deepEqual(tables.map(({ table, frame, visible, records }) => [table, frame, visible, records]), [["t1", "Purchasing", true, 2], ["t2", "Purchasing", true, 1], ["t3", "Stock", false, 5]]);
    const columnsOf = async (table) => (await page.call("vtable_meta", { table })).tables[0].columns.map(({ title, editable, options }) => [title, options ?? editable]);
    assert.deepEqual(await columnsOf("t1"), [["Order", false], ["Status", ["Draft", "Approved"]]]);
    assert.deepEqual(await columnsOf("t2"), [["Item", false], ["Quantity", true], ["Received", true]]);
  });

  test("frames are searched when nested or added later, and the visible module is the default", async (t) => {
    const page = await openShell(t);
    const stock = await addFrame(page, { title: "Stock", hidden: true, src: stage.site.add("") });
    const bins = await addFrame(stock, { name: "bins", src: moduleWith() });
    assert.deepEqual(await directoryOf(page), ["t1 hidden in Stock > bins"]);
    const src = moduleWith("mount({ records: [{ id: 'sold', n: 3, g: 'x' }] })");
    await addFrame(page, { src: `${src}?session=secret` });
    assert.deepEqual(await directoryOf(page), [`t2 in ${src}`, "t1 hidden in Stock > bins"]);
    assert.deepEqual((await page.call("vtable_read_cells")).rows.at(-1)[0], "sold");
    await page.edit("UPDATE t1 SET n = (SELECT n FROM t2) WHERE id = 'a'", 1);
    assert.deepEqual(await linesIn(bins), baseWith("a 3 x"));
  });

  test("records are changed, added and removed in a frame, and that is undone", async (t) => {
    const page = await openShell(t);
    const frame = await addFrame(page, { src: moduleWith() });
    await page.edit(...mixedEdit("t1"));
    assert.deepEqual(await linesIn(frame), AFTER_MIXED_EDIT);
    assert.deepEqual(await frame.evaluate(() => app.events), [["change", "a", "n", 1], ["change", "b", "n", 1], ["delete_record", "d"], ["add_record", "f"]]);
    await page.undo();
    assert.deepEqual(await linesIn(frame), BASE_LINES);
  });

  test("a frame's dates are read, and what is written passes the frame's own instanceof", async (t) => {
    const page = await openShell(t);
    const frame = await addFrame(page, { src: moduleWith("mount({ records: [{ id: 'a', n: new Date(0), g: ['x'] }] })") });
    assert.deepEqual(await page.rows("SELECT n, g FROM t1"), [["1970-01-01T00:00:00.000Z", '["x"]']]);
    await page.edit(`UPDATE t1 SET n = '2025-03-01', g = '["y"]'; INSERT INTO t1 VALUES ('b', '2025-04-01', '[]')`, 2);
    const held = () => frame.evaluate(() => app.records.map((record) => [record instanceof Object, record.n instanceof Date && record.n.toJSON(), record.g instanceof Array && record.g]));
    assert.deepEqual(await held(), [[true, "2025-03-01T00:00:00.000Z", ["y"]], [true, "2025-04-01T00:00:00.000Z", []]]);
    await page.undo();
    assert.deepEqual(await held(), [[true, "1970-01-01T00:00:00.000Z", ["x"]]]);
  });

  test("a frame that is navigated or removed takes its tables along, even named ones", async (t) => {
    const page = await openShell(t);
    const src = moduleWith("parent.VTableBridge.attachBridge({ tables: { stock: mount() } })");
    const frame = await addFrame(page, { title: "Module", src });
    await page.edit("UPDATE stock SET n = 1 WHERE id = 'a'", 1);

    await frame.goto(moduleWith("mount().changeCellValue(1, 1, 1)"));
    assert.deepEqual(await directoryOf(page), ["t2 in Module"]);
    await assert.rejects(page.undo(), { code: "not_found" });
    await assert.rejects(page.edit("UPDATE stock SET n = 2", 5), { code: "sql_error", message: /Tables: t2\./ });
    assert.deepEqual(await linesIn(frame), baseWith("a 1 x"));

    await frame.goto(src);
    assert.deepEqual(await page.rows("SELECT count(*) FROM stock"), [[5]]);
    await page.evaluate(() => document.querySelector("iframe").remove());
    assert.deepEqual(await directoryOf(page), []);
  });

  test("an edit whose frame goes while a validator runs is refused", async (t) => {
    const page = await openShell(t);
    const script = "mount({ columns: baseColumns({ n: { editor: validating(parent.removeFrameAndAccept) } }) }); parent.app = app";
    await page.evaluate(() => {
      window.removeFrameAndAccept = () => new Promise((resolve) => setTimeout(() => resolve(!document.querySelector("iframe").remove())));
    });
    await addFrame(page, { src: moduleWith(script) });
    await assert.rejects(page.edit("UPDATE t1 SET n = 1 WHERE id = 'a'", 1), { code: "conflict" });
    assert.deepEqual(await linesIn(page), BASE_LINES);
  });

  test("a nested frame that loads the bridge joins the tab of the page around it", async (t) => {
    const page = await openShell(t);
    const middle = await addFrame(page, { src: stage.site.add("") });
    const inner = await addFrame(middle, { src: stage.site.add(bridgeTag(stage.hub)) });
    assert.equal(await inner.evaluate(async () => (await window.VTableBridge.attachBridge()).tab), page.tab);
  });

  test("a frame of another origin is reported as out of reach, until it attaches as a tab of its own", async (t) => {
    const [page, elsewhere] = [await openShell(t), await startSite()];
    t.after(() => elsewhere.stop());
    const frame = await addFrame(page, { title: "Partner", src: elsewhere.add(`${APP_TAGS}<script>mount()</script>`) });
    const message = /1 frame\(s\) of another origin are out of reach: Partner\./;
    const { tables, notes } = await page.call("vtable_meta");
    assert.deepEqual(tables, []);
    assert.match(notes.join(), message);
    await assert.rejects(page.call("vtable_read_cells"), { code: "no_runtime", message });
    await assert.rejects(page.rows("SELECT * FROM t1"), { code: "sql_error", message });

    await frame.goto(elsewhere.add(`${APP_TAGS}<script>mount()</script>${bridgeTag(stage.hub)}`));
    const { tab } = await until(async () => (await tabsOf(stage.hub)).find(({ tab }) => tab !== page.tab));
    assert.deepEqual((await stage.hub.call("vtable_query", { tab, sql: "SELECT count(*) FROM t1" })).rows, [[5]]);
  });
});
