// No write reaches another record: not when the rows are replaced, and not through an address that the app uses late.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PLUGIN_TAGS, appTags, describeOnVersions, useApp } from "../support/browser.js";
import { refusal } from "../support/invoices/ledger.js";

describe("when the app replaces its rows", () => {
  const app = useApp();
  const held = () => app.run(() => plain(app.table.records));
  const load = (records) => app.run((records) => app.table.setRecords(records), records);

  function mountLines([records, waits]) {
    window.answer = undefined;
    const editor = waits ? validating(() => new Promise((resolve) => (window.answer = resolve))) : new InputEditor();
    mount({ records, columns: Object.keys(records[0]).map((field) => ({ field, title: field, editor: field === "qty" ? editor : undefined })) });
  }

  for (const [counter, skus] of [
    ["no", ["S1", "S2", "S3", "S4", "S5", "S6"]],
    ["id", ["S1", "S2", "S3", "S4", "S5", "S6"]],
    ["no", [7001, 7002, 7003, 7004, 7005, 7006]],
    ["id", [7001, 7002, 7003, 7004, 7005, 7006]],
  ]) {
    const order = (first, qty) => skus.slice(first, first + 3).map((sku, index) => ({ [counter]: index + 1, sku, qty }));
    const sql = `UPDATE t SET qty = 9 WHERE ${counter} = 1`;
    const title = `another order's first line, which has ${counter} 1 too and the product ${skus[3]}`;

    test(`undo spares ${title}`, async () => {
      await app.mount(mountLines, [order(0, 5)]);
      await app.edit(sql, 1);
      await load(order(3, 9));
      await refusal(app.undo(), "conflict");
      assert.deepEqual(await held(), order(3, 9));
      await load(order(0, 9));
      await app.undo();
      assert.deepEqual((await held()).map(({ qty }) => qty), [5, 9, 9]);
    });

    test(`an edit that waits on a validator spares ${title}`, async () => {
      await app.mount(mountLines, [order(0, 5), true]);
      const refused = refusal(app.edit(sql, 1), "conflict");
      await app.page.waitForFunction(() => window.answer);
      await load(order(3, 5));
      await app.run(() => window.answer(true));
      await refused;
      assert.deepEqual(await held(), order(3, 5));
    });
  }

  test("a feed that ticks other fields stops neither an edit that waits on a validator, nor its undo", async () => {
    const quotes = (tick, qty = 5) => ["ACME", "BOLT", "CRUX"].map((symbol, index) => ({ symbol, bid: 10.5 * index + tick + 0.25, volume: 1000 * index + 7 * tick, qty: index ? 5 : qty }));
    await app.mount(mountLines, [quotes(0), true]);
    const edit = app.edit("UPDATE t SET qty = 9 WHERE symbol = 'ACME'", 1);
    await app.page.waitForFunction(() => window.answer);
    await load(quotes(1));
    await app.run(() => window.answer(true));
    await edit;
    assert.deepEqual(await held(), quotes(1, 9));
    await load(quotes(2, 9));
    await app.undo();
    assert.deepEqual(await held(), quotes(2));
  });

  test("a key that the page declares decides, whatever else has changed", async (t) => {
    const page = await app.stage.openApp(t);
    const line = (no, line, sku, qty) => ({ no, line, sku, qty });
    await page.evaluate(mountLines, [[line(1, 1, "S1", 5), line(1, 2, "S2", 5), line(2, 1, "S3", 5)]]);
    await page.evaluate(async () => void (await window.VTableBridge.attachBridge({ keys: { t1: ["no", "line"] } })));
    assert.deepEqual((await page.call("vtable_meta")).tables[0].key, ["no", "line"]);
    await page.edit("UPDATE t1 SET qty = 9 WHERE sku = 'S2'", 1);
    await page.evaluate((records) => app.table.setRecords(records), [line(2, 2, "S2", 9), line(1, 2, "renamed", 9)]);
    await page.undo();
    assert.deepEqual(await page.evaluate(() => plain(app.table.records)), [line(2, 2, "S2", 9), line(1, 2, "renamed", 5)]);
  });

  test("vtable_meta gives the key that it infers", async () => {
    await app.mount(() => mount());
    assert.deepEqual((await app.call("vtable_meta")).tables[0].key, ["id"]);
  });

  test("Ctrl+Z with VTable's HistoryPlugin changes no other record", async (t) => {
    const tags = appTags("1.26.8") + PLUGIN_TAGS;
    const page = await app.stage.openApp(t, "", tags);
    await page.evaluate(() => {
      const records = Array.from({ length: 30 }, (_, index) => ({ id: `R${index + 1}`, n: index + 1, g: "x" }));
      mount({ records, pagination: { perPageCount: 10, currentPage: 1 }, plugins: [new VTable.plugins.HistoryPlugin()] });
    });
    const changed = () => page.evaluate(() => app.records.filter(({ id, n }) => id !== `R${n}`).map(({ id }) => id));
    await page.edit("UPDATE t1 SET n = 0 WHERE id = 'R13'", 1);
    await page.edit("UPDATE t1 SET n = 0 WHERE id = 'R2'", 1);
    await page.mouse.click(40, 70);
    await page.keyboard.press("ControlOrMeta+z");
    assert.deepEqual((await changed()).filter((id) => id !== "R2"), ["R13"]);
    // The plugin does work: it takes back the edit on the user's page.
    await page.keyboard.press("ControlOrMeta+z");
    assert.deepEqual((await changed()).filter((id) => id !== "R2"), []);
    assert.deepEqual(page.crashes, []);
  });
});

describeOnVersions("a record that is not on the user's page", (app) => {
  /** The third of five pages is shown. In a timer, the listener finds the record in the way that is named. */
  function mountPaged(way) {
    const [size, page] = [10, 2];
    const records = Array.from({ length: 50 }, (_, index) => ({ id: `R${index + 1}`, n: index + 1, g: "x" }));
    const table = mount({ records, pagination: { perPageCount: size, currentPage: page } }, { logged: [] });
    const find = {
      getCellOriginRecord: (col, row) => table.getCellOriginRecord(col, row).id,
      getRecordByCell: (col, row) => table.getRecordByCell(col, row).id,
      getCellValue: (_, row) => table.getCellValue(0, row),
      "its own page number": (_, row) => records[page * size + row - 1]?.id,
      getRecordShowIndexByCell: (col, row) => records[page * size + table.getRecordShowIndexByCell(col, row)]?.id,
      "isHeader first": (col, row) => (table.isHeader(col, row) ? undefined : table.getCellOriginRecord(col, row).id),
      "table.pagination": (_, row) => records[table.pagination.currentPage * table.pagination.perPageCount + row - 1]?.id,
    }[way];
    Object.assign(app, { saved: [], atOnce: [], stack: [] });
    table.on("change_cell_value", async ({ col, row, currentValue, changedValue }) => {
      app.stack.push([col, row, currentValue]);
      app.atOnce.push(find(col, row));
      await new Promise((resolve) => setTimeout(resolve, 30));
      if (changedValue < 0) return table.changeCellValue(col, row, currentValue);
      app.saved.push(find(col, row));
    });
  }

  const changed = () => app.run(() => app.records.filter(({ id, n }) => id !== `R${n}`).map(({ id, n }) => `${id} ${n}`));
  const heard = () => app.run(() => [app.atOnce.splice(0).sort(), app.saved.splice(0).sort()]);

  const BY_ARITHMETIC = ["its own page number", "table.pagination", "getRecordShowIndexByCell"];

  for (const way of ["getCellOriginRecord", "getRecordByCell", "getCellValue", "isHeader first", ...BY_ARITHMETIC]) {
    test(`is found by a listener that goes by ${way}, at once and after an await`, async () => {
      await app.mount(mountPaged, way);
      const screen = await app.screen();
      for (const ids of [["R3"], ["R31"], ["R1", "R19", "R50"]]) {
        await app.edit(`UPDATE t SET n = 0 WHERE id IN ('${ids.join("', '")}')`, ids.length);
        assert.deepEqual([await heard(), await changed()], [[ids, ids], ids.map((id) => `${id} 0`)]);
        await app.undo();
        assert.deepEqual([await heard(), await changed(), await app.screen()], [[ids, ids], [], screen]);
      }
    });
  }

  for (const way of ["getCellOriginRecord", "isHeader first", ...BY_ARITHMETIC]) {
    test(`is ${BY_ARITHMETIC.includes(way) ? "refused" : "found"} by ${way}, if its row would be the header's`, async () => {
      await app.mount(mountPaged, way);
      const edit = () => app.edit("UPDATE t SET n = 0 WHERE id = 'R20'", 1);
      if (BY_ARITHMETIC.includes(way)) {
        await assert.rejects(edit, { code: "unsupported", message: /Turn to its page.*rolled back/ });
        assert.deepEqual([(await heard()).flat().filter(Boolean), await changed()], [[], []]);
        return;
      }
      await edit();
      assert.deepEqual([await heard(), await changed()], [[["R20"], ["R20"]], ["R20 0"]]);
    });
  }

  test("is the one that a late changeCellValue puts back", async () => {
    await app.mount(mountPaged, "getCellOriginRecord");
    const screen = await app.screen();
    for (const id of ["R3", "R20", "R44"]) {
      await refusal(app.edit(`UPDATE t SET n = -1 WHERE id = '${id}'`, 1), "rejected");
      assert.deepEqual([await changed(), await app.screen()], [[], screen]);
    }
  });

  test("is the one that the app's own undo stack reaches, also from another page", async () => {
    await app.mount(mountPaged, "getCellOriginRecord");
    for (const currentPage of [2, 0, 4]) {
      await app.edit("UPDATE t SET n = 0 WHERE id = 'R13'", 1);
      await app.run((currentPage) => {
        app.table.updatePagination({ perPageCount: 10, currentPage });
        app.table.changeCellValue(...app.stack.pop());
      }, currentPage);
      await app.page.waitForFunction(() => app.saved.length === app.atOnce.length);
      assert.deepEqual(await changed(), []);
    }
  });

  for (const [where, updated, deleted] of [["on the page", "R25", "R22"], ["before the page", "R5", "R2"], ["on the page, after a gap before it", "R25", "R2"]]) {
    test(`an UPDATE and a DELETE in one call leave the listener the right record ${where}`, async () => {
      await app.mount(mountPaged, "getCellOriginRecord");
      await app.edit(`UPDATE t SET n = 0 WHERE id = '${updated}'; DELETE FROM t WHERE id = '${deleted}'`, 2);
      const ids = await app.run(() => app.table.records.map(({ id }) => id));
      assert.deepEqual([await heard(), await changed(), ids.length, ids.includes(deleted)], [[[updated], [updated]], [`${updated} 0`], 49, false]);
      await app.undo();
      assert.deepEqual([await heard(), await changed()], [[[updated], [updated]], []]);
    });
  }
});
