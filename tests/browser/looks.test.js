// FIELD$color, FIELD$background, FIELD$clipped and _selected.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeOnVersions } from "../support/browser.js";

describeOnVersions("how cells look, in SQL", (app) => {
  /** Whether VTable itself cuts the first column's text, by id, as each row is brought into sight. */
  const cutOnScreen = () =>
    app.run(async () => {
      const [{ table }, cut] = [app, {}];
      for (let row = 1; row < table.rowCount; row++) {
        // VTable reuses the cells that have left the screen.
        const isDrawn = () => drawnText(table, 0, row) === table.getCellValue(0, row) && !table.scenegraph.getCell(0, row).needUpdate;
        if (row % 7 === 0) table.scrollToCell({ col: 0, row });
        while (!isDrawn()) await new Promise(requestAnimationFrame);
        cut[table.getCellOriginRecord(0, row).id] = Number(table.scenegraph.getCell(0, row).find(({ type }) => type === "text", true).cliped);
      }
      return cut;
    });

  test("every record has its own cell's, whatever the sort, the filter and the page", async () => {
    await app.mount(() => {
      const records = Array.from({ length: 90 }, (_, n) => ({ id: n, n, g: "wi".repeat(1 + (n % 15)) }));
      const style = { color: ({ dataValue }) => (dataValue % 3 ? "black" : "red"), bgColor: ({ dataValue }) => (dataValue > 80 ? "gold" : "white") };
      const columns = [{ field: "g", width: 150, style: ({ table, col, row }) => ({ fontSize: table.getCellOriginRecord(col, row).n % 2 ? 12 : 18 }) }, { field: "n", sort: true, style }];
      const table = mount({ records, columns, pagination: { perPageCount: 7, currentPage: 2 }, sortState: { field: "n", order: "desc" } });
      table.updateFilterRules([{ filterFunc: ({ n }) => n % 4 > 0 }]);
    });
    const screen = await app.screen();
    const { rows, notes } = await app.call("vtable_query", { sql: "SELECT n$color, N$Background, g$clipped FROM t" });
    assert.deepEqual([notes.map((note) => note.split(" ")[0]), await app.screen()], [["Stripes"], screen]);

    await app.run(() => void (app.table = mount({ records: app.records, columns: app.table.options.columns })));
    const cut = await cutOnScreen();
    assert.deepEqual(rows, rows.map((_, n) => [n % 3 ? "black" : "red", n > 80 ? "gold" : "white", cut[n]]));
    assert.deepEqual([rows.length, new Set(Object.values(cut)).size], [90, 2]);
  });

  test("in a tree, clipping allows for each level's indent, under collapsed parents too", async () => {
    for (const hierarchyTextStartAlignment of [true, false]) {
      await app.mount((hierarchyTextStartAlignment) => {
        const node = (id, n, children) => ({ id: `${id}${n}`, g: "i".repeat(20 + 2 * n), ...(children && { children }) });
        const level = (id, below) => Array.from({ length: 14 }, (_, n) => node(id, n, n === 9 ? below : undefined));
        const records = [node("r", 5, level("a", level("b"))), node("s", 12)];
        mount({ records, columns: [{ field: "g", tree: true, width: 190 }], hierarchyIndent: 20, hierarchyTextStartAlignment });
      }, hierarchyTextStartAlignment);
      const told = Object.fromEntries(await app.rows("SELECT id, g$clipped FROM t"));
      await app.call("vtable_view", { action: "expand" });
      assert.deepEqual([told, new Set(Object.values(told)).size], [await cutOnScreen(), 2]);
    }
  });

  test("rows far out of sight are told too, and _selected follows the sort", async () => {
    await app.mount(() => {
      const records = Array.from({ length: 3000 }, (_, n) => ({ id: n, n, g: n % 1000 === 500 ? "far too long for its column" : "x" }));
      mount({ records, sortState: { field: "n", order: "desc" } }).selectCells([{ start: { col: 1, row: 2 }, end: { col: 1, row: 3 } }]);
    });
    assert.deepEqual(await app.rows("SELECT id FROM t WHERE g$clipped IS NOT 0 OR _selected"), [[500], [1500], [2500], [2997], [2998]]);
    await app.edit("UPDATE t SET g = 'short' WHERE g$clipped", 3);
    assert.equal(await app.run(() => app.records[1500].g), "short");
  });

  test("a style that the app has put on a place is not lent to the records of other pages", async () => {
    await app.mount(() => {
      const table = mount({ pagination: { perPageCount: 2, currentPage: 1 } });
      table.registerCustomCellStyle("late", { color: "red" });
      table.arrangeCustomCellStyle({ col: 1, row: 1 }, "late");
    });
    const { rows, notes } = await app.call("vtable_query", { sql: "SELECT id FROM t WHERE n$color = 'red'" });
    assert.deepEqual(rows, [["c"]]);
    assert.match(notes[0], /NULL for 3 of 5/);
  });

  test("an INSERT needs only the looks that it names", async () => {
    await app.mount(() => mount({ records: [{ id: "a", margin: 1, n: 2 }], columns: ["id", "margin"].map((field) => ({ field, editor: new InputEditor() })) }));
    await app.edit("INSERT INTO t (id, margin) SELECT 'b', margin FROM t WHERE margin$color IS NOT NULL", 1);
    assert.deepEqual(await app.run(() => app.records.map(({ id }) => id)), ["a", "b"]);
  });

  test("what can't be told is NULL with a note, and no edit rests on it", async () => {
    await app.mount(() => {
      const customLayout = () => ({ rootContainer: new VTable.CustomLayout.Group({ width: 9, height: 9 }), renderDefault: false });
      mount({ columns: baseColumns({ id: { customLayout } }), records: baseRecords().map((record) => ({ ...record, extra: 1, g$color: "own" })) });
    });
    const { rows, notes } = await app.call("vtable_query", { sql: "SELECT DISTINCT id$color, g$color FROM t" });
    assert.deepEqual(rows, [[null, "own"]]);
    assert.match(notes[0], /id\$color is NULL for 5 of 5 records/);
    assert.match((await app.call("ui_wait", { sql: "SELECT 1 FROM t WHERE id$color = 'red'", gone: true })).note, /NULL for 5/);
    await app.refuses(() => app.edit("DELETE FROM t WHERE id$color IS NOT 'red'", 5), "unsupported", /NULL for 5/);
    await app.refuses(() => app.edit("UPDATE t SET n$color = 'red'", 5), "not_editable");
    await assert.rejects(app.rows("SELECT extra$color FROM t"), { code: "unsupported", message: /no column/ });
  });
});
