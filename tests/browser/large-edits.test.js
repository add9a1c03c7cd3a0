// An edit of many cells has VTable add up its totals and measure its columns once, and ends as single writes would.
/* global passes, twin, wrongTotals */

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeOnVersions } from "../support/browser.js";

/** Runs in the page: a grid, and a twin of it that the bridge leaves alone. */
function mountTwins(options) {
  window.passes = 0;
  const settings = () => ({
    records: Array.from({ length: 60 }, (_, index) => ({ id: `r${index}`, n: index, g: "x" })),
    columns: baseColumns({ n: { aggregation: { aggregationType: "SUM" } } }),
    ...structuredClone(options),
  });
  window.twin?.table.release();
  const table = mount(settings());
  window.twin = addTable(settings());
  const [total] = [table.internalProps.layoutMap.getAggregatorsByCell(1, 1)].flat();
  const { recalculate } = total;
  total.recalculate = () => (window.passes++, recalculate.call(total));
}

/** Runs in the page: the sizes, and the total as it is drawn. */
function looks() {
  return Promise.all([app.table, twin.table].map(async (table) => {
    const [col, row] = [1, table.rowCount - 1];
    table.scrollToCell({ col, row });
    // VTable makes the last cells some time after the first.
    while (!drawnText(table, col, row)) await new Promise(requestAnimationFrame);
    return { widths: [0, 1, 2].map((col) => table.getColWidth(col)), height: table.getRowHeight(1), drawn: drawnText(table, col, row), total: table.getCellValue(col, row) };
  }));
}

const LONG = "a much longer text than any that the column had";
const EDIT = `UPDATE t SET n = n + 1000, g = iif(_row = 5, '${LONG}', 'y')`;
const TOTAL = 60 * 1000 + (59 * 60) / 2;

describeOnVersions("an edit of many cells", (app) => {
  for (const options of [{ bottomFrozenRowCount: 1 }, { widthMode: "autoWidth" }, { widthMode: "adaptive", heightMode: "adaptive" }]) {
    test(`leaves the total and the sizes as single writes do, with ${JSON.stringify(options)}`, async () => {
      await app.mount(mountTwins, options);
      await app.edit(EDIT, 60);
      await app.run((long) => {
        for (let row = 1; row <= 60; row++) {
          twin.table.changeCellValue(1, row, row - 1 + 1000);
          twin.table.changeCellValue(2, row, row === 6 ? long : "y");
        }
      }, LONG);
      const [own, twins] = await app.run(looks);
      assert.deepEqual([own, own.total], [twins, TOTAL]);
      assert.deepEqual(await app.events(), await app.run(() => twin.events));
      assert.equal(await app.run(() => passes), 1);
    });
  }

  test("calls a subclass's changeCellValue once for each cell", async () => {
    await app.mount(() => {
      class Table extends VTable.ListTable {
        changeCellValue(col, row, value) {
          window.passes++;
          return super.changeCellValue(col, row, value);
        }
      }
      window.passes = 0;
      mount({ widthMode: "autoWidth" }, { Table });
    });
    await app.edit(`UPDATE t SET g = '${LONG}'`, 5);
    assert.deepEqual(await app.run(() => [passes, app.table.getColWidth(2) > 200]), [5, true]);
  });

  test("gives a listener the total so far, also after its own write", async () => {
    await app.mount(mountTwins, {});
    await app.run(() => {
      const { table, records } = app;
      window.wrongTotals = 0;
      table.on("change_cell_value", ({ col, row }) => {
        if (col === 1 && row === 30) table.changeCellValue(1, 1, 7);
        if (table.getCellValue(1, table.rowCount - 1) !== records.reduce((sum, { n }) => sum + n, 0)) window.wrongTotals++;
      });
    });
    await app.edit("UPDATE t SET n = n + 1000 WHERE _row > 0", 59);
    assert.deepEqual([await app.run(() => wrongTotals), (await app.run(looks))[0].drawn], [0, String(TOTAL - 1000 + 7)]);
  });

  test("leaves a width that the user has set, and the total as it was once a listener has thrown", async () => {
    await app.mount(mountTwins, { widthMode: "autoWidth" });
    await app.run(() => {
      app.table.setColWidth(2, 70);
      app.table.internalProps._widthResizedColMap.add(2);
      app.table.on("change_cell_value", ({ changedValue }) => {
        if (changedValue === 1040) throw new Error("No");
      });
    });
    await assert.rejects(app.edit(EDIT, 60), { message: /rolled back/ });
    const [own, untouched] = await app.run(looks);
    assert.deepEqual([own.drawn, own.widths], [untouched.drawn, [...untouched.widths.slice(0, 2), 70]]);
    assert.deepEqual(await app.run(() => [...app.table.internalProps._widthResizedColMap]), [2]);
  });
});
