// Tables whose rows are not simply the app's records: lazy sources, pivot tables and charts, and a Gantt chart's task list.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";
import { APP_TAGS, BASE_LINES, appTags, baseWith, describeOnVersions, useStage } from "../support/browser.js";

describeOnVersions("lazy sources", (app) => {
  /** The first `atHand` records are returned at once; up to 100 are fetched, and the rest never arrive. */
  const lazy = (atHand) => {
    const records = Array.from({ length: 5000 }, (_, n) => ({ id: `r${n}`, n, g: "x" }));
    // VTable itself fetches a few hundred rows ahead, in its own time.
    window.farFetches = 0;
    const fetchRecord = (index) =>
      new Promise((resolve) => {
        if (index < 100) resolve(records[index]);
        if (index >= 1000) window.farFetches++;
      });
    const dataSource = new VTable.data.CachedDataSource({ length: 5000, get: (index) => (index < atHand ? records[index] : fetchRecord(index)) });
    mount({ records: [] }).dataSource = dataSource;
    app.records = records;
    return Promise.all(records.slice(0, 100).map((_, index) => dataSource.get(index)));
  };

  for (const [how, atHand] of [["fetched", 0], ["at hand", 100]]) {
    test(`a sum covers the rows that are ${how}, says so, and fetches no more (VTable #2549)`, async () => {
      await app.mount(lazy, atHand);
      const { rows, notes } = await app.call("vtable_query", { sql: "SELECT count(*), sum(n), max(_order) FROM t" });
      assert.deepEqual([rows, notes.length], [[[100, 4950, 99]], 1]);
      assert.match(notes[0], /100 loaded rows of 5000/);
      assert.deepEqual((await app.call("vtable_read_cells", { col: 1, row: 4000, height: 50 })).rows.flat(), Array(50).fill(null));
      assert.equal((await app.call("vtable_find", { text: "r99" })).total, 1);
      await app.edit("UPDATE t SET n = -1 WHERE id = 'r90'", 1);
      assert.deepEqual([await app.run(() => app.records[90].n), await app.events()], [-1, [["change", "r90", "n", -1]]]);
      await app.undo();
      for (const refused of [() => app.edit("DELETE FROM t WHERE n = 1", 1), () => app.call("vtable_view", { action: "sort", field: "n" })]) {
        await assert.rejects(refused, { code: "unsupported" });
      }
      assert.equal(await app.run(() => window.farFetches), 0);
    });
  }
});

describeOnVersions("pivot tables", (app, _since, version) => {
  const pivot = (options) =>
    mount(
      {
        records: baseRecords().map((record) => ({ ...record, half: record.id < "d" ? "H1" : "H2" })),
        rows: ["g"],
        columns: ["half"],
        indicators: [{ indicatorKey: "n", title: "N", editor: validating((n) => n >= 0) }],
        dataConfig: { totals: { row: { showGrandTotals: true, grandTotalLabel: "All" } } },
        ...options,
      },
      { Table: VTable.PivotTable },
    );
  const values = async () => (await app.records()).map(({ n }) => n);

  test("the grid comes with header paths, and SQL sees the source records", async () => {
    await app.mount(pivot);
    const { rows, col_paths, row_paths } = await app.call("vtable_read_cells", { col: 1, row: 2, width: 2, height: 2, stored: true });
    assert.deepEqual([rows, col_paths, row_paths], [[[70, null], [10, 20]], [["H1", "N"], ["H2", "N"]], [["x"], ["y"]]]);
    const [{ kind, columns }] = (await app.call("vtable_meta")).tables;
    assert.deepEqual([kind, columns.map(({ field, role }) => `${field} ${role}`)], ["pivot", ["g dimension", "half dimension", "n indicator"]]);
    assert.deepEqual(await app.rows("SELECT count(*), sum(n) FROM t"), [[5, 150]]);
  });

  test("a cell that sums two records is refused (VTable #2305)", async () => {
    await app.mount(pivot);
    await app.refuses(() => app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1), "not_editable", /2 records lie behind/);
    await app.refuses(() => app.edit("UPDATE t SET g = 'w' WHERE id = 'b'", 1), "not_editable", /dimension/);
    await app.refuses(() => app.edit("UPDATE t SET n = -1 WHERE id = 'b'", 1), "invalid_value");
    await app.refuses(() => app.edit("DELETE FROM t WHERE id = 'b'", 1), "unsupported");
  });

  test("a cell with one record behind it is edited, and the totals follow", async () => {
    await app.mount(pivot);
    const total = async () => (await app.call("vtable_read_cells", { col: 1, row: 5 })).rows[0][0];
    await app.edit("UPDATE t SET n = 11 WHERE id = 'b'", 1);
    assert.deepEqual([await values(), await app.events(), await total()], [[30, 11, 40, 20, 50], [["change", "b", "n", 11]], 81]);
    await app.undo();
    assert.deepEqual([await values(), await total()], [[30, 10, 40, 20, 50], 80]);
  });

  test("an indicator that a rule works out has each record's own value, and a note (VTable #402)", async () => {
    await app.mount(() => {
      const dataConfig = {
        aggregationRules: [{ indicatorKey: "many", field: "n", aggregationType: "COUNT" }],
        calculatedFieldRules: [{ key: "double", dependIndicatorKeys: ["n"], calculateFun: ({ n }) => 2 * n }],
      };
      mount({ rows: ["g"], columns: [], indicators: ["n", "many", "double"], dataConfig }, { Table: VTable.PivotTable });
    });
    const before = await app.screen();
    const { rows, notes } = await app.call("vtable_query", { sql: "SELECT g, sum(many), sum(double) FROM t GROUP BY g" });
    assert.deepEqual([rows, await app.screen()], [[["x", 2, 140], ["y", 2, 60], ["z", 1, 100]], before]);
    assert.match(notes[0], /`many`, `double`.* vtable_read_cells/);
    const { full_path } = await app.call("vtable_export", { path: `pivot-${version}.csv` });
    assert.match(await readFile(full_path, "utf8"), /^"z",50,1,100\b/m);
    await app.refuses(() => app.edit("UPDATE t SET double = 1 WHERE id = 'e'", 1), "not_editable", /computes/);
  });

  test("totals that the app gives among the records are left out (VTable #2455)", async () => {
    const leaves = [["x", "a", 30], ["x", "c", 40], ["y", "b", 10]].map(([g, id, n]) => ({ g, id, n }));
    const records = [{ n: 80 }, { g: "x", n: 70 }, { g: "y", n: 10 }, ...leaves];
    const totals = { row: { showGrandTotals: true, showSubTotals: true, subTotalsDimensions: ["g"] } };
    const sums = () => app.call("vtable_query", { sql: "SELECT count(*), sum(n), min(_row) FROM t" });
    await app.mount(pivot, { records, rows: ["g", "id"], columns: [], dataConfig: { totals } });
    assert.deepEqual((await sums()).rows, [[3, 80, 3]]);
    assert.match((await sums()).notes[0], /leaves out 3 record/);
    await app.call("vtable_view", { action: "filter", where: "n < 40" });
    assert.deepEqual(await app.rows("SELECT sum(n), sum(n * _shown) FROM t"), [[80, 40]]);
    // With no totals to show, VTable does not say what they are.
    await app.mount(pivot, { records, rows: ["g", "id"], columns: [], dataConfig: {} });
    assert.match((await sums()).notes[0], /3 record.* lack a dimension/);
  });

  test("its view is sorted, filtered, opened and put back", async () => {
    await app.mount(pivot, { rows: ["g", "id"], rowHierarchyType: "tree", dataConfig: {} });
    const [before, view] = [await app.screen(), (args) => app.call("vtable_view", args)];
    const headers = async () => (await app.call("vtable_read_cells", { col: 0, row: 2, height: 99 })).rows.flat().join("");
    await view({ action: "sort", field: "g", order: "desc" });
    await view({ action: "expand", where: "id = 'b'" });
    assert.equal(await headers(), "zybdx");
    assert.equal((await view({ action: "filter", where: "n > 10" })).shown, 4);
    await view({ action: "reset" });
    assert.deepEqual(await app.screen(), before);
  });
});

describe("charts", () => {
  const stage = useStage();

  test("a pivot chart is read by its records, each once, and not edited", async (t) => {
    const page = await stage.openApp(t, "", `${appTags("1.26.8")}<script src="/libraries/vchart@2.1.3.js"></script>`);
    await page.evaluate(() => {
      VTable.register.chartModule("vchart", window.VChart.default);
      const records = baseRecords().map((record) => ({ ...record, m: 1 }));
      const indicator = (key) => ({ indicatorKey: key, cellType: "chart", chartModule: "vchart", chartSpec: { type: "bar", data: { id: key }, xField: "id", yField: key } });
      mount({ records: { n: records, m: records }, rows: [], columns: ["g"], indicators: ["n", "m"].map(indicator), indicatorsAsCol: false }, { Table: VTable.PivotChart });
    });
    assert.equal((await page.call("vtable_meta")).tables[0].kind, "pivot_chart");
    assert.deepEqual(await page.rows("SELECT count(*), sum(n), sum(m) FROM t1"), [[5, 150, 5]]);
    const { rows, col_paths } = await page.call("vtable_read_cells", { col: 1, row: 1 });
    assert.deepEqual([JSON.stringify(rows).match(/\b[a-e]\b/g), col_paths], [["a", "c"], [["x"]]]);
    await assert.rejects(page.edit("UPDATE t1 SET n = 1 WHERE id = 'e'", 1), { code: "not_editable" });
    assert.equal((await page.call("vtable_view", { action: "filter", where: "n > 10" })).shown, 4);
    assert.deepEqual(page.crashes, []);
  });

  test("a Gantt chart's task list is read and edited, and the bars follow", async (t) => {
    const page = await stage.openApp(t, "<div id=chart style='position:relative;width:900px;height:300px'></div>", `${APP_TAGS}<script src="/libraries/vtable-gantt@1.26.1.js"></script>`);
    await page.evaluate(() => {
      window.records = baseRecords().map((record, day) => ({ ...record, start: `2026-01-0${day + 1}`, end: "2026-01-09" }));
      window.gantt = new window.VTableGantt.Gantt(document.getElementById("chart"), {
        records: window.records,
        taskListTable: { columns: [...baseColumns(), { field: "end", editor: new InputEditor() }] },
        taskBar: { startDateField: "start", endDateField: "end" },
        timelineHeader: { colWidth: 30, scales: [{ unit: "day", step: 1 }] },
        minDate: "2026-01-01",
        maxDate: "2026-01-20",
      });
    });
    const lines = () => page.evaluate(() => window.records.map(({ id, n, g }) => `${id} ${n} ${g}`));
    const barWidth = () => page.evaluate(() => window.gantt.scenegraph.taskBar.getTaskBarNodeByIndex(1).attribute.width);
    const [{ gantt, other_fields }] = (await page.call("vtable_meta")).tables;
    assert.deepEqual([gantt, other_fields, await barWidth()], [true, ["start"], 8 * 30]);
    await page.edit("UPDATE t1 SET n = 11, \"end\" = '2026-01-12' WHERE id = 'b'", 1);
    assert.deepEqual([await lines(), await barWidth()], [baseWith("b 11 y"), 11 * 30]);
    await page.undo();
    assert.deepEqual([await lines(), await barWidth()], [BASE_LINES, 8 * 30]);
    await assert.rejects(page.edit("DELETE FROM t1 WHERE id = 'b'", 1), { code: "unsupported", message: /Gantt/ });
  });
});
