// VTable's official plugins, and one that the bridge does not know. Master and details have a file of their own.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { BASE_LINES, PLUGIN_TAGS, appTags, baseWith, useApp } from "../support/browser.js";

describe("plugins", () => {
  const app = useApp({ version: "1.26.8", tags: PLUGIN_TAGS });
  /** `plugins` has each one's options, by its class. */
  const withPlugins = (plugins, options) =>
    app.mount(([plugins, options]) => mount({ plugins: Object.entries(plugins).map(([name, own]) => new VTable.plugins[name](own)), ...options }), [plugins, options]);
  const view = (args) => app.call("vtable_view", args);
  const ids = async () => (await app.call("vtable_read_cells", { col: 0, row: 1, height: 9 })).rows.join("");
  async function press(keys) {
    await app.page.mouse.click(40, 70);
    await app.page.keyboard.press(keys);
  }

  test("those that keep nothing by row leave edits, undo, typing and clicks as they are", async (t) => {
    const names = ["AddRowColumnPlugin", "AutoFillPlugin", "ContextMenuPlugin", "ExcelEditCellKeyboardPlugin", "ExcelImportPlugin", "FocusHighlightPlugin", "HighlightHeaderWhenSelectCellPlugin", "PasteAddRowColumnPlugin", "RotateTablePlugin", "TableCarouselAnimationPlugin", "TableExportPlugin", "WpsFillHandlePlugin"];
    // The others have tests of their own. TableSeriesNumber's is in vtable-sheet, whose build has the renderer's part of it.
    const others = ["ColumnSeriesPlugin", "FilterPlugin", "HistoryPlugin", "MasterDetailPlugin", "RowSeriesPlugin", "TableSeriesNumber"];
    const forGantt = ["ExportGanttPlugin"];
    const published = await app.run(() => Object.keys(VTable.plugins).filter((name) => VTable.plugins[name]?.prototype?.run));
    assert.deepEqual(published.sort(), [...names, ...others, ...forGantt].sort());

    const page = await app.stage.openApp(t, "", appTags("1.26.8") + PLUGIN_TAGS);
    await page.evaluate((names) => void mount({ plugins: names.map((name) => new VTable.plugins[name]({})) }), names);
    const lines = () => page.evaluate(() => app.records.map((record) => Object.values(record).join(" ")));
    const { notes, tables } = await page.call("vtable_meta");
    assert.deepEqual([notes, tables[0].plugins.length], [undefined, names.length]);
    await page.edit("UPDATE t1 SET n = 11 WHERE id = 'b'; DELETE FROM t1 WHERE id = 'a'; INSERT INTO t1 VALUES ('f', 6, 'x')", 3);
    assert.deepEqual(await lines(), [...baseWith("b 11 y").slice(1), "f 6 x"]);
    await page.undo();
    await page.call("vtable_view", { action: "highlight", where: "n > 30" });
    await page.call("vtable_cell_type", { where: "id = 'd'", field: "n", text: "21" });
    assert.deepEqual(await lines(), baseWith("d 21 y"));
    await page.call("vtable_cell_click", { where: "id = 'c'", field: "g", button: "right", item: "删除 > 删除行" });
    assert.deepEqual([await lines(), page.crashes], [baseWith("d 21 y").toSpliced(2, 1), []]);
  });

  test("one that the bridge does not know is named by vtable_meta and by edits", async () => {
    await app.mount(() => mount({ plugins: [{ id: "audit", name: "Audit Trail", runTime: [], run() {} }, new VTable.plugins.HistoryPlugin()] }));
    const { notes, tables } = await app.call("vtable_meta");
    assert.deepEqual(tables[0].plugins, ["Audit Trail", "History"]);
    const sql = "UPDATE t SET n = 11 WHERE id = 'b'";
    for (const own of [notes, (await app.edit(sql, 1, { dry_run: true })).notes, (await app.edit(sql, 1)).notes]) {
      assert.match(own.join(), /does not know: "Audit Trail"\./);
    }
  });

  test("a plugin that listens for deletions does not pass for the app", async () => {
    await app.mount(() => {
      const table = new VTable.ListTable(document.body.appendChild(Object.assign(document.createElement("div"), { className: "container" })), { records: baseRecords(), columns: baseColumns(), plugins: [new VTable.plugins.HistoryPlugin()] });
      app.table.release();
      app.table = table;
    });
    assert.match((await app.edit("DELETE FROM t WHERE id = 'a'", 1)).notes.join(), /does not listen/);
  });

  test("HistoryPlugin takes back and repeats the bridge's deletions and insertions", async () => {
    await withPlugins({ HistoryPlugin: {} });
    await app.edit("DELETE FROM t WHERE id IN ('b', 'd')", 2);
    await press("ControlOrMeta+z");
    assert.deepEqual(await app.lines(), BASE_LINES);

    await withPlugins({ HistoryPlugin: {} }, { sortState: { field: "n", order: "desc" } });
    await app.edit("DELETE FROM t WHERE id = 'c'", 1);
    await press("ControlOrMeta+z");
    await app.page.keyboard.press("ControlOrMeta+y");
    assert.equal(await ids(), "eadb");

    await withPlugins({ HistoryPlugin: {} });
    await view({ action: "filter", where: "g = 'x'" });
    await app.edit("INSERT INTO t VALUES ('f', 6, 'y')", 1);
    await press("ControlOrMeta+z");
    assert.deepEqual(await app.lines(), BASE_LINES);
  });

  test("HistoryPlugin takes back the bridge's sort, filter and page before an earlier edit", async () => {
    await withPlugins({ HistoryPlugin: {} }, { pagination: { perPageCount: 2, currentPage: 0 } });
    await app.call("vtable_cell_type", { where: "id = 'a'", field: "n", text: "31" });
    await view({ action: "sort", field: "n", order: "desc" });
    await view({ action: "filter", where: "n > 10" });
    await view({ action: "page", page: 2 });
    await press("ControlOrMeta+z");
    for (let step = 0; step < 2; step++) await app.page.keyboard.press("ControlOrMeta+z");
    assert.deepEqual([await ids(), await app.lines()], ["ab", baseWith("a 31 x")]);
    await app.page.keyboard.press("ControlOrMeta+z");
    assert.deepEqual(await app.lines(), BASE_LINES);
  });

  test("FilterPlugin's filter holds through edits, and goes and comes back with its icon", async () => {
    await withPlugins({ FilterPlugin: {} }, { pagination: { perPageCount: 3, currentPage: 0 } });
    const active = () => app.run(() => Object.keys(app.table.pluginManager.getPlugin("filter").getFilterState().filters));
    await app.run(() => app.table.pluginManager.getPlugin("filter").applyFilterSnapshot({ filters: [{ field: "g", type: "byValue", values: ["x", "y"], enable: true }] }));
    await app.refuses(() => app.edit("UPDATE t SET n = 1 WHERE id = 'e'", 1), "hidden_by_filter");
    await app.edit("UPDATE t SET n = 21 WHERE id = 'd'; DELETE FROM t WHERE id = 'a'", 2);
    assert.deepEqual([await ids(), await active(), await app.lines()], ["bcd", ["g"], baseWith("d 21 y").slice(1)]);
    await view({ action: "filter", where: "n > 30" });
    assert.deepEqual([await ids(), await active()], ["ce", []]);
    await view({ action: "reset" });
    assert.deepEqual([await ids(), await active()], ["bcd", ["g"]]);
  });

  test("the blank rows of RowSeriesPlugin are noted, and a new record goes before them", async () => {
    await app.mount(() => {
      const plugins = [new VTable.plugins.RowSeriesPlugin({ rowCount: 20, fillRowRecord: () => [] }), new VTable.plugins.ColumnSeriesPlugin({ columnCount: 3 })];
      mount({ plugins, records: [["a", 1], ["b", 2]], editor: new InputEditor() });
    });
    await app.edit(`INSERT INTO t("0", "1") VALUES ('c', 3)`, 1);
    await app.edit(`UPDATE t SET "1" = 4 WHERE _row = 6`, 1);
    const { rows, notes } = await app.call("vtable_query", { sql: `SELECT _row, "1" FROM t WHERE "1"` });
    assert.deepEqual([rows, (await app.screen()).rows.slice(3, 8).map((row) => row.trim())], [[[0, 1], [1, 2], [2, 3], [6, 4]], ["3 c 3", "4", "5", "6", "7  4"]]);
    assert.match(notes[0], /17 of the records .* blank/);
  });

  test("the older plugins, which are given a table, leave typing and clicks as they are", async () => {
    await app.mount(() => {
      const table = mount();
      new VTable.plugins.InvertHighlightPlugin(table).setInvertHighlightRange({ start: { col: 0, row: 1 }, end: { col: 2, row: 1 } });
      new VTable.plugins.HeaderHighlightPlugin(table);
    });
    await app.call("vtable_cell_type", { where: "id = 'd'", field: "n", text: "21" });
    await app.edit("DELETE FROM t WHERE id = 'a'", 1);
    assert.deepEqual(await app.lines(), baseWith("d 21 y").slice(1));
  });

  test("a grid that is turned on its side or keeps scrolling is edited, and not pressed", async () => {
    const click = () => app.call("vtable_cell_click", { where: "id = 'b'", field: "n" });
    await withPlugins({ TableCarouselAnimationPlugin: {} });
    await app.run(() => app.table.pluginManager.getPlugin("table-carousel-animation").play());
    await app.refuses(click, "unsupported", /keeps scrolling/);
    await withPlugins({ RotateTablePlugin: {} });
    await app.run(() => app.table.rotate90WithTransform(app.container));
    await app.refuses(click, "unsupported", /on its side/);
    await app.edit("UPDATE t SET n = 11 WHERE id = 'b'", 1);
    await app.run(() => app.table.cancelTransform(app.container));
    assert.deepEqual(await app.lines(), baseWith("b 11 y"));
  });

  // The table that vtable-calendar makes: a record for each week, events in a custom layout, and itself in the options.
  test("a calendar's table says what its records are, has its days read and pressed, and keeps its order", async () => {
    await app.mount(() => {
      const days = ["Sun", "Mon", "Tue"];
      const records = [4, 11].map((first) => ({ year: 2026, month: 0, ...Object.fromEntries(days.map((day, index) => [day, first + index])) }));
      function customLayout({ col, row }) {
        if (col !== 1 || row !== 2) return undefined;
        const rootContainer = new VTable.CustomLayout.Group({ y: 20, width: 80, height: 20 });
        rootContainer.add(new VTable.CustomLayout.Text({ text: "Dentist", fontSize: 12, fill: "red", textBaseline: "top" }));
        return { rootContainer, renderDefault: true };
      }
      const table = mount({ _calendar: {}, records, editor: new InputEditor(), title: { text: "January" }, columns: days.map((field) => ({ field, customLayout })) });
      table.on("click_cell", ({ col, row }) => (window.pressed = [col, row]));
    });
    const day = { where: "month = 0 AND Mon = 12", field: "Mon" };
    assert.match((await app.call("vtable_query", { sql: "SELECT * FROM t" })).notes[0], /a record is a week/);
    assert.match((await app.call("vtable_cell_info", day)).text, /Dentist/);
    await app.call("vtable_cell_click", day);
    assert.deepEqual(await app.run(() => window.pressed), [1, 2]);
    await app.refuses(() => view({ action: "sort", field: "Sun" }), "unsupported", /calendar/);
    await app.refuses(() => app.edit("DELETE FROM t WHERE Sun = 4", 1), "unsupported", /calendar/);
  });
});
