// The `mask` option.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { before, describe, test } from "node:test";
import { APP_TAGS, bridgeTag, describeOnVersions, useStage } from "../support/browser.js";

const SECRETS = [731100, 958800];
const MASKED = { code: "denied", message: /masked/ };
const ANN = "name = 'Ann'";

describeOnVersions("a mask", (app, since) => {
  before(async () => {
    await app.page.addScriptTag({ url: "/page/staff.js" });
    await app.run(async () => void (await window.VTableBridge.attachBridge({})));
    await app.run(async () => (await window.VTableBridge.attachBridge({ mask: ["SALARY", "pay.bonus"] })).detach());
  });
  const mount = (options, secret = SECRETS[0]) => app.mount((given) => window.mountStaff(...given), [secret, options]);
  const cells = async (args) => (await app.call("vtable_read_cells", { col: 0, width: 20, ...args })).rows;

  /** Without what differs from one mount to the next. */
  async function allThatIsRead() {
    const calls = [
      ["vtable_meta"],
      ["vtable_query", { sql: "SELECT *, name$text, team$text, pay$text, jobs$text, _shown FROM t" }],
      ["vtable_find", { text: "7311" }],
      ["vtable_find", { text: "ann" }],
      ["vtable_read_cells"],
      ["vtable_read_cells", { stored: true }],
      ["vtable_analysis", { mode: "full" }],
      ["ui_screenshot", { table: "t", max_bytes: 500_000 }],
    ];
    const isPivot = await app.run(() => window.app.table.isPivotTable());
    const results = isPivot ? [] : [await app.rows("SELECT name$color, name$background, name$clipped, team$clipped FROM t")];
    await assert.rejects(app.rows("SELECT salary$color FROM t"), { code: "sql_error" });
    for (const [tool, args] of calls) results.push(await app.call(tool, args));
    const { full_path } = await app.call("vtable_export", { table: "t", displayed: true, path: "staff.csv", overwrite: true });
    return [...results, readFileSync(full_path, "utf8")].map((result) => JSON.stringify(result).replace(/\b[ta]\d+\b/g, ""));
  }

  const LAYOUTS = {
    "a list": (secret) => mount({}, secret),
    "a transposed list": (secret) => mount({ transpose: true }, secret),
    "a list that is scrolled under frozen columns": async (secret) => {
      await mount({ frozenColCount: 1, rightFrozenColCount: 1, defaultColWidth: 130, rowSeriesNumber: {}, pixelRatio: 1.5 }, secret);
      await app.run(() => void (window.app.table.scrollLeft = 277));
    },
    "a list that is filtered by it": async (secret) => {
      await mount({}, secret);
      await app.run((value) => window.app.table.updateFilterRules([{ filterKey: "salary", filteredValues: [value] }]), secret);
    },
    "a list that is grouped by it": (secret) => mount({ groupBy: "salary" }, secret),
    "a pivot table that sums it": (secret) => app.mount((secret) => window.mountStaffPivot(secret, ["team"], "salary"), secret),
    "a pivot table that is headed by it": (secret) => app.mount((secret) => window.mountStaffPivot(secret, ["salary"], "name"), secret),
  };
  // How the mask falls on each layout does not depend on the version; where things are drawn does.
  for (const [layout, show] of Object.entries(LAYOUTS).slice(0, since("1.26") ? undefined : 3)) {
    test(`nothing that is read of ${layout} depends on the masked values`, async () => {
      const seen = [];
      for (const secret of SECRETS) seen.push(await show(secret).then(allThatIsRead));
      assert.deepEqual(seen[0], seen[1]);
    });
  }

  test("the rest stays readable, and the agent is told what is missing", async () => {
    await mount();
    const { columns, rows, notes } = await app.call("vtable_query", { sql: "SELECT * FROM t LIMIT 1" });
    assert.deepEqual([columns, rows], [["name", "team", "pay", "jobs"], [["Ann", "dev", '{"grade":0}', '[{"at":"HQ"}]']]]);
    assert.match(notes[0], /Masked.*pay\.bonus, salary, .*Tagged.*Yearly/);
    const [header, ann] = await cells({ row: 0, height: 2 });
    assert.deepEqual([header[0], ann], ["Salary", ["***", "ANN", "dev", "***", 0, "***", "***", "***"]]);
    const digest = async () => (await app.call("ui_screenshot")).digest;
    const first = await digest();
    await app.run(() => window.app.table.changeCellValue(1, 1, "Zed"));
    assert.notEqual(await digest(), first);
    await app.mount(() => window.mountStaffPivot(5, ["team"], "name"));
    assert.doesNotMatch(JSON.stringify(await cells({ row: 0, height: 9 })), /\*\*\*/);
  });

  test("a masked field can't be named in SQL, as a cell or in a view", async () => {
    await mount();
    const inSql = { code: "sql_error", message: /Masked by the page/ };
    for (const sql of ["SELECT salary$text FROM t", 'SELECT name FROM t ORDER BY "pay.bonus"', "SELECT 1 FROM t JOIN t u USING (salary)"]) {
      await assert.rejects(app.rows(sql), inSql);
    }
    await assert.rejects(app.call("ui_wait", { sql: "SELECT 1 FROM t WHERE Salary > 0" }), inSql);
    await assert.rejects(app.call("vtable_view", { action: "filter", where: "salary > 0" }), inSql);
    await assert.rejects(app.call("vtable_view", { action: "sort", field: "salary" }), MASKED);
    await assert.rejects(app.call("vtable_cell_info", { col: 5, row: 1 }), MASKED);
    await assert.rejects(app.call("vtable_cell_click", { field: "salary", target: "sort" }), MASKED);
    await app.refuses(() => app.call("vtable_cell_type", { field: "salary", where: ANN, text: "1" }), "denied");
    await app.refuses(() => app.edit("UPDATE t SET salary = 1", 3), "sql_error", /Masked/);
    await app.refuses(() => app.edit(`UPDATE t SET pay = '{"grade":9}' WHERE ${ANN}`, 1), "denied", /masked/);
  });

  test("edits leave the masked values in the records, and out of the history", async () => {
    await mount();
    await app.run(() => void window.app.table.on("change_cell_value", () => (window.app.records[0].salary = 731199)));
    const results = [await app.edit(`UPDATE t SET team = 'qa' WHERE ${ANN}`, 1)];
    assert.deepEqual([results[0].changes[0].key, results[0].side_effects], ["Ann", undefined]);
    const records = await app.records();
    results.push(await app.edit(`DELETE FROM t WHERE ${ANN}`, 1), await app.undo(), await app.call("page_history", { action: "list" }));
    assert.deepEqual([await app.records(), records[0].salary], [records, 731199]);
    assert.doesNotMatch(JSON.stringify(results), /7311/);
  });

  test("neither an editor nor a tooltip gives a masked value away", async () => {
    await mount({ defaultColWidth: 50, tooltip: { isShowOverflowTextTooltip: true } });
    const canvas = app.page.locator("canvas");
    await canvas.hover({ position: { x: 25, y: 60 } });
    await app.page.getByText("731100").waitFor();
    const seen = [await app.call("ui_events", { kind: "overlay" }), await app.call("ui_snapshot")];
    assert.doesNotMatch(JSON.stringify(seen), /7311/);
    await assert.rejects(app.call("ui_wait", { text: "731100", timeout_ms: 0 }), { code: "timeout" });

    await app.run(() => window.app.table.startEditCell(0, 1));
    await assert.rejects(app.call("ui_snapshot"), { code: "busy", message: /masked/ });
    await app.run(() => window.app.table.editorManager.cancelEdit());

    await app.call("vtable_cell_click", { field: "name", where: ANN });
    await app.call("vtable_view", { action: "select", col: 0, row: 1, width: 2 });
    await assert.rejects(app.call("ui_interact", { action: "press", value: "Control+c" }), MASKED);
    await mount({ defaultColWidth: 600 });
    await assert.rejects(app.call("ui_interact", { action: "click", css: "canvas", count: 2 }), MASKED);
  });
});

describe("setting a mask", () => {
  const stage = useStage();

  test("a page's bridge keeps the mask that a frame gave to a bridge of its own", async (t) => {
    const script = `<script src="${stage.hub.url}/bridge.js" data-mask="n"></script>`;
    const page = await stage.visit(stage.site.add(`<iframe src="${stage.site.add(`${APP_TAGS}<script>mount()</script>${script}`)}"></iframe>`), t);
    await page.frames()[1].evaluate(async () => void (await window.VTableBridge.attachBridge({})));
    await page.addScriptTag({ url: `${stage.hub.url}/bridge.js` });
    const read = async () => (await (await window.VTableBridge.attachBridge({})).call("vtable_query", { sql: "SELECT * FROM t1" })).columns;
    assert.deepEqual(await page.evaluate(read), ["id", "g"]);
  });

  test("a script tag sets one, and a later one hides the edits made before it", async (t) => {
    const tag = bridgeTag(stage.hub).replace("<script", '<script data-mask="id, other"');
    const page = await stage.attach(stage.site.add(`${APP_TAGS}<script>mount()</script>${tag}`), t);
    assert.deepEqual(await page.rows("SELECT * FROM t1 LIMIT 1"), [[30, "x"]]);
    const { edit } = await page.edit("UPDATE t1 SET n = 77 WHERE n = 30", 1);
    const attach = (mask) => page.evaluate((mask) => window.VTableBridge.attachBridge({ mask }).then(() => "attached", (error) => error.code), mask);
    const history = (edit) => page.call("page_history", { action: "list", edit });
    for (const malformed of ["n", [1], [""], ["a..b"], { n: true }]) assert.equal(await attach(malformed), "bad_arguments");
    await attach(["ID"]);
    assert.equal((await history()).edits.length, 1);
    await attach(["n"]);
    assert.deepEqual([await history(), await page.rows("SELECT * FROM t1 LIMIT 1")], [{ tab: page.tab, masked: 1, edits: [] }, [["x"]]]);
    await assert.rejects(history(edit), MASKED);
    await assert.rejects(page.undo(), MASKED);
  });
});
