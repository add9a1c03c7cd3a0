// Reading and editing a Univer workbook. Univer is slow to load, so all tests share one page.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, beforeEach, describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import readWorkbook from "read-excel-file/node";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { DEMO_FOLDER, useStage } from "../support/browser.js";
import { temporaryFolder, until } from "../support/programs.js";
import { partsOf } from "../support/zip.js";

describe("sheets", () => {
  const folder = temporaryFolder();
  const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER, "--out-dir", folder] });
  let page;
  before(async () => void (page = await stage.openReport()));
  after(() => assert.deepEqual(page.crashes, []));
  beforeEach(() =>
    page.evaluate(async () => {
      const api = window.report.univerAPI;
      const rows = [["item", "qty", "price", "sum"], ["pen", 3, 1.5, "=B2*C2"], ["ink, 墨", 2, 4, "=B3*C3"], ["total", null, null, "=SUM(D2:D3)"]];
      const cell = (v, col) => (String(v).startsWith("=") ? { f: v } : { v, s: col === 2 ? { n: { pattern: "$0.00" } } : undefined });
      const cellData = rows.map((row) => row.map(cell));
      const sheets = { a: { id: "a", name: "Stock", rowCount: 20, columnCount: 8, cellData }, b: { id: "b", name: "Other", cellData: [[{ f: "=Stock!D4" }]] } };
      const old = api.getActiveWorkbook().getId();
      window.book = api.createWorkbook({ name: "Test", sheetOrder: ["a", "b"], sheets });
      api.disposeUnit(old);
      window.sheet = window.book.getSheetByName("Stock");
      while (window.book.getSheetByName("Other").getRange("A1").getRawValue() !== 12.5) await new Promise((resolve) => setTimeout(resolve, 20));
    }),
  );
  const run = (work, argument) => page.evaluate(work, argument);
  const values = (range) => run((range) => window.sheet.getRange(range).getRawValues(), range);
  const saved = () => run(() => JSON.stringify(Object.values(window.book.save().sheets).map(({ name, rowCount, cellData }) => [name, rowCount, cellData])));
  const set = (range, values, args) => page.call("sheet_set_values", { sheet: "Stock", range, values, ...args });
  const lines = (action, at, count) => page.call("sheet_edit_rows_cols", { sheet: "Stock", action, at, count });
  const manage = (action, sheet, new_name) => page.call("sheet_manage_sheets", { action, sheet, new_name });
  const names = () => run(() => window.book.getSheets().map((sheet) => sheet.getSheetName()));
  const usersUndo = () => run(() => window.report.univerAPI.undo());
  async function refuses(call, code, message = /./) {
    const before = await saved();
    await assert.rejects(call, { code, message });
    assert.equal(await saved(), before);
  }
  const protect = (range, point) =>
    run(async ([range, point]) => {
      const rule = await window.sheet.getRange(range).getRangePermission().protect();
      await rule.setPoint(window.report.univerAPI.Enum.RangePermissionPoint[point], false);
    }, [range, point]);

  test("a change to a formatted number has its displayed text", async () => {
    const { changes } = await set("B2:C2", [[4, 2.5]]);
    assert.deepEqual(changes.map(({ before_text, after_text }) => [before_text, after_text]), [[undefined, undefined], ["$1.50", "$2.50"]]);
  });

  test("the overview, a sheet as CSV with its formulas, and a search", async () => {
    const { sheets } = await page.call("sheet_read");
    assert.deepEqual(sheets[0], { sheet: "Stock", rows: 20, cols: 8, used: "A1:D4", table: "s1", header_row: 1, columns: ["item", "qty", "price", "sum"] });
    const { csv, formulas } = await page.call("sheet_read", { sheet: "stock" });
    assert.equal(csv, 'row,A,B,C,D\n1,item,qty,price,sum\n2,pen,3,1.5,4.5\n3,"ink, 墨",2,4,8\n4,total,,,12.5');
    assert.deepEqual(formulas, { D2: "=B2*C2", D3: "=B3*C3", D4: "=SUM(D2:D3)" });
    const found = async (text) => (await page.call("sheet_find", { text })).matches.map(({ sheet, ref }) => `${sheet}!${ref}`);
    assert.deepEqual([await found("12.5"), await found("sum("), await found("$4.00")], [["Stock!D4", "Other!A1"], ["Stock!D4"], ["Stock!C3"]]);
    await assert.rejects(page.call("sheet_read", { sheet: "Nope" }), { code: "not_found", message: /Stock, Other/ });
  });

  test("values keep their types and styles, results come back, and the user undoes it in one step", async () => {
    const result = await set("A2", [["007", 10, null], ["12%", true, "=B2+1"]]);
    assert.deepEqual([result.range, result.results, result.side_effects.cells], ["A2:C3", { C3: 11 }, 4]);
    assert.deepEqual(await values("A2:C3"), [["007", 10, undefined], ["12%", 1, 11]]);
    assert.equal(await run(() => window.sheet.getRange("C2").getNumberFormat()), "$0.00");
    await usersUndo();
    assert.deepEqual(await values("A2:C3"), [["pen", 3, 1.5], ["ink, 墨", 2, 4]]);
    assert.deepEqual((await set("I25", [["=1/0"]])).results, { I25: "#DIV/0!" });
    await usersUndo();
    assert.deepEqual(await run(() => [window.sheet.getMaxRows(), window.sheet.getMaxColumns()]), [20, 8]);
  });

  test("bad blocks and formulas that reach the network are refused", async () => {
    await refuses(() => set("A1", [[1, 2], [3]]), "bad_arguments", /one length/);
    await refuses(() => set("A1:B9", [[1]]), "bad_arguments");
    await refuses(() => set("A1", [[1]], { sheet: undefined }), "ambiguous");
    const link = [[`=hyperLink("${stage.hub.url}/health?"&A2)`]];
    await refuses(() => set("F1", link), "denied", /HYPERLINK.*networkFormulas/);
    await run(async () => void (window.bridge = await window.VTableBridge.attachBridge({ networkFormulas: true })));
    await set("F1", link);
    await run(() => window.bridge.detach());
    assert.match((await page.call("sheet_export_xlsx", { path: "links.xlsx" })).warnings.join(), /reach the network/);
  });

  test("page_history follows moved cells, and conflicts with a later change", async () => {
    const { edit } = await set("B2", [[30]]);
    await run(() => void window.sheet.insertRowsBefore(0, 2));
    await page.undo(edit);
    assert.deepEqual(await values("B4"), [[3]]);
    await page.redo(edit);
    await run(() => void window.sheet.getRange("B4").setValue(31));
    await assert.rejects(page.undo(edit), { code: "conflict", message: /B4/ });
    assert.deepEqual(await values("B4"), [[31]]);
  });

  test("rows and columns are bounded, adjust formulas, and leave the selection alone", async () => {
    await run(() => void window.sheet.getRange("A1").activate());
    await refuses(() => lines("delete_rows", "500", 2), "bad_arguments", /last row of Stock is 20/);
    await refuses(() => lines("delete_cols", "A", 8), "bad_arguments");
    await lines("insert_rows", "3", 2);
    assert.equal(await run(() => window.sheet.getRange("D6").getFormula()), "=SUM(D2:D5)");
    assert.match((await lines("delete_cols", "B")).notes[0], /2 formula.*#REF!/);
    assert.equal(await run(() => window.book.getActiveRange().getA1Notation()), "A1");
    await page.undo();
    await page.undo();
    assert.deepEqual(await run(() => window.sheet.getRange("D2:D4").getFormulas().flat()), ["=B2*C2", "=B3*C3", "=SUM(D2:D3)"]);
    assert.deepEqual(await values("B2:B3"), [[3], [2]]);
  });

  test("each change of structure is one step of the user's undo", async () => {
    const shape = () => run(() => window.book.getSheets().map((sheet) => [sheet.getSheetName(), sheet.getRange("A1:E4").getFormulas(), sheet.getRange("A1:A4").getRawValues()]));
    const before = await shape();
    for (const [change, formula, expected] of [
      [() => lines("insert_cols", "B"), "E2", "=C2*D2"],
      [() => lines("delete_rows", "2"), "D2", "=B2*C2"],
      [() => manage("rename", "Stock", "Items"), "D4", "=SUM(D2:D3)"],
      [() => manage("add", "New"), "D4", "=SUM(D2:D3)"],
    ]) {
      await change();
      assert.notDeepEqual(await shape(), before);
      assert.equal(await run((ref) => window.sheet.getRange(ref).getFormula(), formula), expected);
      await usersUndo();
      // Formulas are worked out again a moment later.
      await until(async () => isDeepStrictEqual(await shape(), before));
    }
  });

  test("a long sheet comes in pages that add up to the whole", async () => {
    await set("A5", Array.from({ length: 200 }, (_, index) => [`line ${index}`]));
    const pages = [];
    for (let offset = 0; offset !== undefined; offset = pages.at(-1).next_offset) pages.push(await page.call("sheet_read", { sheet: "Stock", offset, max_bytes: 1000 }));
    assert.ok(pages.length > 3);
    const rowsOf = ({ csv }) => csv.split("\n").slice(1);
    assert.deepEqual(pages.flatMap(rowsOf), rowsOf(await page.call("sheet_read", { sheet: "Stock" })));
  });

  test('mode "read" refuses every write', async (t) => {
    await run(async () => void (window.bridge = await window.VTableBridge.attachBridge({ mode: "read" })));
    t.after(() => run(() => window.bridge.detach()));
    for (const write of [() => set("B2", [[9]]), () => lines("insert_rows", "2"), () => manage("add", "New")]) await refuses(write, "denied");
    assert.equal((await page.call("sheet_find", { text: "pen" })).total, 1);
  });

  test("sheets are added, renamed, shown and deleted by name", async () => {
    const active = () => run(() => window.book.getActiveSheet().getSheetName());
    await manage("add", "第三 sheet");
    await manage("rename", "Stock", "Items");
    assert.deepEqual([await names(), await active()], [["Items", "Other", "第三 sheet"], "Items"]);
    assert.equal(await run(() => window.book.getSheetByName("Other").getRange("A1").getFormula()), "=Items!D4");
    for (const name of ["other", "a/b", "", "x".repeat(32)]) await refuses(() => manage("rename", "Items", name), "invalid_value");
    await refuses(() => manage("delete"), "bad_arguments", /needs `sheet`/);
    await manage("activate", "Other");
    await manage("delete", "Items");
    assert.deepEqual([await names(), await active()], [["Other", "第三 sheet"], "Other"]);
    await page.undo();
    assert.equal(await run(() => window.book.getSheetByName("Items").getRange("A2").getValue()), "pen");
  });

  test("protected cells refuse", async () => {
    await protect("B2:B3", "Edit");
    await refuses(() => set("A2", [["x", 1]]), "not_editable", /B2:B3 is protected/);
    await refuses(() => lines("delete_rows", "2"), "not_editable");
    await set("A2", [["x"]]);
    await run(() => window.book.getWorkbookPermission().setReadOnly());
    await refuses(() => set("A2", [["y"]]), "not_editable");
    await refuses(() => manage("add", "New"), "not_editable");
  });

  test("view-protected cells are in no read, search, query, formula or export", async () => {
    await set("F2", [["secret"]]);
    await protect("F2", "View");
    const answers = [
      await page.call("sheet_read"),
      await page.call("sheet_read", { sheet: "Stock" }),
      await page.call("sheet_find", { text: "secre" }),
      await page.call("vtable_query", { sql: "SELECT * FROM Stock" }),
      (await page.call("page_history", { action: "list" })).edits[0],
      await page.call("sheet_export_xlsx", { path: "hidden.xlsx" }),
      partsOf(join(folder, "hidden.xlsx")),
    ];
    assert.doesNotMatch(JSON.stringify(answers), /secret/);
    assert.match(answers[5].warnings.join(), /Stock!F2 was left out/);
    for (const formula of ["=F2", "=CONCAT(E:G)", '=INDIRECT("F"&2)']) await refuses(() => set("G9", [[formula]]), "denied");
  });

  test("a sheet is an SQL table that is only read", async () => {
    const { rows, notes } = await page.call("vtable_query", { sql: "SELECT item, qty * price, price$text, _line FROM s1 WHERE qty > 0" });
    assert.deepEqual(rows, [["pen", 4.5, "$1.50", 2], ["ink, 墨", 8, "$4.00", 3]]);
    assert.match(notes.join(), /rows that total others: _line IN \(4\)/);
    await refuses(() => page.edit("UPDATE Stock SET qty = 1", 3), "not_editable", /sheet_set_values/);
  });

  test("an export has the values, formulas, formats and merges", async () => {
    await set("A6", [["007", "'=1+1", true, "=SEQUENCE(2)"]]);
    await run(() => void window.sheet.getRange("F1:G2").merge());
    const { statistics, warnings } = await page.call("sheet_export_xlsx", { path: "book.xlsx" });
    assert.deepEqual([statistics, warnings], [{ sheets: 2, cells: 20, formulas: 5, merges: 1 }, []]);
    const [stock, other] = await readWorkbook(join(folder, "book.xlsx"));
    assert.deepEqual([stock.data[1].slice(0, 4), stock.data[5].slice(0, 4), stock.data[6][3], other.data], [["pen", 3, 1.5, 4.5], ["007", "=1+1", true, 1], 2, [[12.5]]]);
    const parts = partsOf(join(folder, "book.xlsx"));
    assert.match(parts["xl/worksheets/sheet1.xml"], /<f>SUM\(D2:D3\)<\/f>.*ref="D6:D7".*<mergeCell ref="F1:G2"\/>/);
    assert.match(parts["xl/styles.xml"], /formatCode="\$0\.00"/);
    await assert.rejects(page.call("sheet_export_xlsx", { path: "book.xlsx" }), { code: "bad_path" });
  });

  test("a cell that the user is typing in is not written", async () => {
    await run(() => void window.sheet.getRange("B2").activate());
    await page.waitForFunction(() => window.book.startEditing() && window.book.isCellEditing());
    await refuses(() => set("B2", [[9]]), "busy", /typing in B2/);
    await run(() => window.book.endEditingAsync(false));
  });

  test('mode "ask" shows the cells first', async () => {
    await run(() => void window.VTableBridge.attachBridge({ mode: "ask" }));
    const [badge, outcome] = [await badgeOf(page), outcomeOf(set("B2", [[9]]))];
    await badge.shows(/change the workbook.*In the sheet Stock\|Column B:.*Stock!B2\|.*3\|9/s);
    await badge.press("Deny");
    assert.deepEqual([await outcome, await values("B2")], ["denied", [[3]]]);
  });
});
