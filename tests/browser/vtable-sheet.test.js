// A vtable-sheet workbook, whose formulas are kept beside its tables' records.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { useStage } from "../support/browser.js";

const FORMULAS = { D2: "=B2*C2", D3: "=B3*C3", D4: "=B4*C4", D5: "=SUM(D2:D4)" };
const LINES = ["x 2 3 6", "y 4 5 20", "z 6 7 42", "Total   68"];

describe("vtable-sheet", () => {
  const stage = useStage();
  let page;
  before(async () => {
    page = await stage.openApp(undefined, "<div id=book style='width:900px;height:500px'></div>", '<script src="/libraries/vtable-sheet@1.26.8.js"></script>');
  });
  /** The first sheet is `t`. */
  const open = (formulas = FORMULAS, others = []) =>
    page.evaluate(async ([formulas, others]) => {
      window.workbook?.release();
      const data = [["x", 2, 3, 6], ["y", 4, 5, 20], ["z", 6, 7, 42], ["Total", null, null, 68]];
      const columns = ["Item", "Qty", "Price", "Sum"].map((title) => ({ title }));
      const sheets = [{ sheetKey: "sales", sheetTitle: "Sales", active: true, rowCount: 12, columnCount: 5, columns, data, formulas }, ...others];
      window.workbook = new window.VTableSheet.VTableSheet(document.getElementById("book"), { sheets });
      window.table = window.workbook.getActiveSheet().tableInstance;
      await window.VTableBridge.attachBridge({ tables: { t: window.table } });
    }, [formulas, others]);
  /** The app's rows, and its formulas. */
  const state = () => page.evaluate(() => [window.workbook.getSheet("sales").data.filter(Boolean).map((row) => row.join(" ")), window.workbook.formulaManager.exportFormulas("sales")]);
  const set = (item, assignment) => page.edit(`UPDATE t SET ${assignment} WHERE "0" = '${item}'`, 1);
  const total = async () => (await page.rows(`SELECT "3" FROM t WHERE "0" = 'Total'`))[0][0];
  async function refuses(call, code, message) {
    const before = await state();
    await assert.rejects(call, { code, message });
    assert.deepEqual(await state(), before);
  }

  test("a deletion moves the formulas as deleteRecords does, and its undo brings them back", async () => {
    await open();
    await page.evaluate(() => window.table.deleteRecords([0]));
    const own = await state();
    await open();
    await page.edit(`DELETE FROM t WHERE "0" = 'x'`, 1);
    assert.deepEqual([await total(), await state()], [62, own]);
    await page.undo();
    assert.deepEqual(await state(), [LINES, FORMULAS]);
    await page.redo();
    assert.deepEqual(await state(), own);
  });

  test("rows that are apart, or adjacent, are deleted too, and the formulas that stay go on working", async () => {
    for (const [items, kept, sum] of [["'x', 'z'", "y", 50], ["'y', 'z'", "x", 30]]) {
      await open();
      await page.edit(`DELETE FROM t WHERE "0" IN (${items})`, 2);
      await set(kept, '"1" = 10');
      assert.deepEqual([await total(), (await state())[1]], [sum, { D2: "=B2*C2", D3: "=SUM(D2)" }]);
      await page.undo();
      await page.undo();
      assert.deepEqual(await state(), [LINES, FORMULAS]);
    }
  });

  test("a new record goes under the last, and may have a formula", async () => {
    await open();
    await page.edit(`INSERT INTO t("0", "4") VALUES ('Tax', '=D5/2')`, 1);
    await set("x", '"1" = 4');
    assert.deepEqual((await state())[0].slice(3), ["Total   74", "Tax    37"]);
  });

  test("undo puts back a formula that was overwritten, by an edit or by typing", async () => {
    await open();
    for (const overwrite of [() => set("y", '"3" = 1'), () => page.call("vtable_cell_type", { col: 3, row: 2, text: "1" })]) {
      await overwrite();
      assert.deepEqual([await total(), (await state())[1].D3], [49, undefined]);
      await page.undo();
      assert.deepEqual(await state(), [LINES, FORMULAS]);
    }
    await page.call("vtable_cell_type", { col: 1, row: 2, text: "=B2*5" });
    await page.undo();
    assert.deepEqual(await state(), [LINES, FORMULAS]);
    await page.redo();
    assert.deepEqual([await total(), (await state())[1]], [98, { ...FORMULAS, B3: "=B2*5" }]);
  });

  test("a formula is read, and written into a column of numbers", async () => {
    await open();
    await set("y", `"3" = '=B3*C3*2'`);
    const { value, formula } = await page.call("vtable_cell_info", { col: 3, row: 2 });
    assert.deepEqual([value, formula, await total()], [40, "=B3*C3*2", 88]);
    await page.undo();
    assert.deepEqual(await state(), [LINES, FORMULAS]);
  });

  test("cells are pressed beside TableSeriesNumber's numbers, and a menu's item by its label", async () => {
    await open();
    await page.call("vtable_cell_click", { where: `"0" = 'x'`, field: "1", button: "right", item: "删除 > 删除行" });
    assert.deepEqual(await page.rows('SELECT "0", "3" FROM t'), [["y", 20], ["z", 42], ["Total", 62]]);
  });

  test("an undo is refused once the old formulas would name other cells", async () => {
    for (const edit of [() => set("y", '"3" = 1'), () => page.edit(`DELETE FROM t WHERE "0" = 'y'`, 1)]) {
      await open();
      await edit();
      await page.evaluate(() => window.table.addRecord(["w", 1, 1, 1], 0));
      await refuses(() => page.undo(), "conflict", /would name other cells/);
    }
  });

  test("what vtable-sheet would get wrong is refused", async () => {
    await open({ ...FORMULAS, B5: "=SUM(B3,1)" });
    await refuses(() => page.edit(`DELETE FROM t WHERE "0" = 'y'`, 1), "unsupported", /formula in B5/);
    await page.call("vtable_view", { action: "sort", field: "1" });
    await refuses(() => set("y", '"1" = 1'), "unsupported", /don't follow a sort/);

    await open({ ...FORMULAS, D5: "=SUM($D$2:$D$4)" });
    await refuses(() => page.edit(`DELETE FROM t WHERE "0" = 'y'`, 1), "unsupported", /D5 has a reference with \$/);
    assert.match((await set("y", '"1" = 1')).notes[0], /as in D5, so those results may be wrong/);

    await open(FORMULAS, [{ sheetKey: "year", sheetTitle: "Year", data: [[68]], formulas: { A1: "=Sales!D5" } }]);
    assert.match((await page.call("vtable_meta")).notes[0], /the sheet "Sales".*once their tabs are opened: "Year"/);
    await refuses(() => page.edit(`DELETE FROM t WHERE "0" = 'y'`, 1), "unsupported", /formulas in "Year"/);
    await page.evaluate(() => window.workbook.activateSheet("year"));
    await refuses(() => set("y", '"1" = 1'), "unsupported", /tab "Sales"/);
    await page.call("ui_interact", { action: "click", text: "Sales" });
    await set("y", '"1" = 1');
    assert.equal(await total(), 53);
  });

  test("the workbook's own undo takes back the bridge's sort before an earlier edit", async () => {
    await open();
    await set("x", '"1" = 9');
    await page.call("vtable_view", { action: "sort", field: "2", order: "desc" });
    await page.evaluate(() => [1, 2].forEach(() => window.workbook.undo()));
    assert.deepEqual([await state(), page.crashes], [[LINES, FORMULAS], []]);
  });
});
