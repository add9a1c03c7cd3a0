// Excel files into a Univer workbook, and out again.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { readSheet } from "read-excel-file/node";
import writeWorkbook from "write-excel-file/node";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { until } from "../support/programs.js";
import { useWorkbook } from "../support/workbooks/index.js";
import { partsOf, zipOf } from "../support/zip.js";

/** XlsxWriter leaves a short date's format to the reader's region, and LibreOffice writes out its own. */
const DAYS = { "libreoffice.xlsx": ["1/31/2026", "2/28/2026", "4/15/2026"], "xlsxwriter-1904.xlsx": ["2026-01-31", "2026-02-28", "2026-04-15"] };
const orders = ([first, second]) => ["007", "3", "1.50 €", first, "31 Jan 2026 09:30", "4.50 €", "2026-04-01", "2", "4.00 €", second, "28 Feb 2026 17:05", "8.00 €"];

describe("Excel files", () => {
  const workbook = useWorkbook();
  const { folder, run, values, shown, set, names, usersUndo, refuses, protect } = workbook;
  let page;
  before(() => {
    page = workbook.page;
    cpSync(new URL("../support/workbooks", import.meta.url), folder, { recursive: true });
  });
  const load = (path = "libreoffice.xlsx", append = false) => page.call("sheet_import_xlsx", { path, append });
  const save = (path) => page.call("sheet_export_xlsx", { path });
  const formulas = (range, sheet = "Stock") => run(([range, sheet]) => window.book.getSheetByName(sheet).getRange(range).getFormulas().flat(), [range, sheet]);
  const active = () => run(() => window.book.getActiveSheet().getSheetName());
  const state = () =>
    run(() => [
      window.book.getDefinedNames().map((name) => [name.getName(), name.getFormulaOrRefString()]),
      window.book.getSheets().map((sheet) => [sheet.getSheetName(), sheet.isSheetHidden(), sheet.getRange("A1:F14").getFormulas(), sheet.getRange("A1:F14").getDisplayValues()]),
    ]);
  const becomes = (expected) => until(async () => isDeepStrictEqual(await state(), expected));
  /** The sample, with these rows in place of its first sheet's content. */
  function withRows(path, rows) {
    const sheet = `<worksheet><sheetData>${rows.map((row) => `<row>${row}</row>`).join("")}</sheetData></worksheet>`;
    writeFileSync(join(folder, path), zipOf({ ...partsOf(join(folder, "libreoffice.xlsx")), "xl/worksheets/sheet1.xml": sheet }));
    return path;
  }

  async function assertHoldsSample(days) {
    const results = ["1,463.00 €", days[2], "1215", "007", "28", "3-2-10", "36:00"];
    assert.deepEqual([await names(), await active()], [["Stock", "Q1 rates", "Notes"], "Stock"]);
    assert.deepEqual([await shown("A3:F4"), await shown("B8:B14"), await shown("C10:C12"), await shown("B3", "Q1 rates")], [orders(days), results, ["6", "4", "20"], ["10"]]);
    assert.deepEqual(await formulas("F5:F6"), ["=$B5*$C5", "=SUBTOTAL(109,$F$3:$F$5)"]);
    const layout = await run(() => {
      const [stock, , notes] = window.book.getSheets();
      const { rowData, columnData } = stock.getSheet().getConfig();
      const { bl, bg } = stock.getRange("A1").getCellStyleData();
      const merges = stock.getMergedRanges().map((range) => range.getA1Notation());
      return { merges, width: stock.getColumnWidth(0), height: stock.getRowHeight(0), hidden: [rowData[14].hd, columnData[7].hd, notes.isSheetHidden()], title: [bl, bg.rgb] };
    });
    assert.deepEqual(layout, { merges: ["A1:F1"], width: 103, height: 40, hidden: [1, 1, true], title: [1, "#ddebf7"] });
  }

  for (const [path, days] of Object.entries(DAYS)) {
    test(`${path} replaces the workbook, says what is lost, and comes through an export unchanged`, async () => {
      const { sheets, statistics, warnings } = await load(path);
      assert.deepEqual([sheets, statistics.merges], [["Stock", "Q1 rates", "Notes"], 1]);
      for (const loss of [/Charts/, /comments/, /Conditional/, /Validation/, /Tables/]) assert.match(warnings.join(), loss);
      assert.doesNotMatch(warnings.join(), /results?\b/);
      await assertHoldsSample(days);
      assert.deepEqual((await save(`again-${path}`)).warnings, []);
      assert.match(partsOf(join(folder, `again-${path}`))["xl/worksheets/sheet1.xml"], /<f t="array" ref="B10">/);
      assert.deepEqual((await load(`again-${path}`)).warnings, []);
      await assertHoldsSample(days);
    });
  }

  test("frozen panes come in and go out", async () => {
    await load("xlsxwriter-1904.xlsx");
    assert.deepEqual(await run(() => [window.book.getActiveSheet().getFrozenRows(), window.book.getActiveSheet().getFrozenColumns()]), [2, 1]);
    await save("frozen.xlsx");
    assert.match(partsOf(join(folder, "frozen.xlsx"))["xl/worksheets/sheet1.xml"], /<pane xSplit="1" ySplit="2"/);
  });

  test("openpyxl.xlsx, which has no results, is calculated, and its error is named", async () => {
    const { warnings } = await load("openpyxl.xlsx");
    assert.deepEqual(await shown("A2:G2"), ["007", "2026-01-31", "2026-01-31 9:30:00", "18:00:00", "36:00:00", "12.5%", "TRUE"]);
    assert.deepEqual([await shown("A3:E3"), await shown("A4")], [["007x", "28 Feb 2026", "28", "#DIV/0!", "0.125"], ["=not a formula"]]);
    assert.match(warnings[0], /^1 result.*Stock!D3 is #DIV\/0!/);
    assert.match(warnings.join(), /formats of whole rows and columns.*were widened/);
    assert.ok((await run(() => window.book.getActiveSheet().getColumnWidth(1))) > 64);
  });

  test("an import is one step of either undo, until its sheets are changed", async () => {
    await run(() => void window.book.insertDefinedName("Tax", "Stock!$B$2").setActiveSheet("b"));
    await page.call("sheet_read");
    const before = await state();
    await load();
    await usersUndo();
    await becomes(before);
    const { edit } = await load();
    const after = await state();
    await set("B3", [["2026-04-01"]]);
    await refuses(() => page.undo(edit), "conflict", /Stock has changed/);
    await page.undo();
    await page.undo(edit);
    await becomes(before);
    assert.equal(await active(), "Other");
    await page.redo(edit);
    await becomes(after);
  });

  test("a sheet too large for Univer's own undo is replaced, and comes back", async () => {
    await writeWorkbook(Array.from({ length: 1500 }, (_, row) => [row, 1, 2, 3].map((value) => ({ value })))).toFile(join(folder, "long.xlsx"));
    const [sheet] = (await load("long.xlsx")).sheets;
    await load();
    await page.undo();
    assert.deepEqual([await names(), await values("A1500:B1500", sheet)], [[sheet], [[1499, 1]]]);
  });

  test("appended sheets and names that clash are renamed, in formulas too", async () => {
    await load();
    await set("B1", [[0.5], [100]], { sheet: "Q1 rates" });
    const before = await state();
    const { sheets, warnings } = await load("libreoffice.xlsx", true);
    assert.deepEqual([sheets, await active()], [["Stock (2)", "Q1 rates (2)", "Notes (2)"], "Stock"]);
    assert.match(warnings[0], /sheet Stock is Stock \(2\).*Tax is Tax_2/);
    assert.deepEqual([await formulas("B8", "Stock (2)"), await values("B8", "Stock (2)"), await values("B8")], [["=F6*(1+Tax_2)+'Q1 rates (2)'!B2"], [[1463]], [[1922.5]]]);
    await page.undo();
    await becomes(before);
  });

  test("what the person types is not discarded unseen", async () => {
    await workbook.typeIn("B2", "77");
    for (const append of [false, true]) await refuses(() => load("libreoffice.xlsx", append), "busy", /typing in B2/);
    await page.keyboard.press("Enter");
    await until(async () => (await values("A1", "Other"))[0][0] === 123.5);
    await page.call("sheet_read", { sheet: "Other" });
    await refuses(() => load(), "conflict", /changed Stock since you last read/);
    await page.call("sheet_read", { sheet: "Stock" });
    await page.locator(".tiptap p").first().click();
    await load();
    await page.keyboard.type("still here");
    assert.match(await run(() => window.report.editor.getText()), /still here/);
  });

  test("the keyboard follows the sheet that an import shows", async () => {
    await workbook.typeIn("B2", "7");
    await page.keyboard.press("Escape");
    await load("openpyxl.xlsx");
    await page.keyboard.type("8");
    await page.waitForFunction(() => window.book.isCellEditing());
    await page.keyboard.press("Enter");
    await until(async () => (await values("A1"))[0][0] === 8);
  });

  test("the audit log has the sheets that went and came", async () => {
    const { edit } = await load("openpyxl.xlsx");
    const { changes, edit: logged } = JSON.parse(readFileSync(workbook.auditLog, "utf8").trim().split("\n").at(-1));
    assert.equal(logged, edit);
    assert.deepEqual(changes, [{ sheet: "Stock", deleted: 1 }, { sheet: "Other", deleted: 1 }, { sheet: "Stock", inserted: 1 }]);
  });

  test("formulas that can't or may not run become their results, and other results are named", async () => {
    const cells = [['HYPERLINK("https://a.test/"&amp;A2)', 1], ["[1]Prices!A1", 2], ["CUBEVALUE2(1)", 3], ["1+1", 4], ["_xlfn.LET(_xlpm.n,2,_xlpm.n+3)", 5]];
    const { warnings } = await load(withRows("odd.xlsx", cells.map(([formula, result]) => `<c><f>${formula}</f><v>${result}</v></c>`)));
    assert.deepEqual([await formulas("A1:A5"), await shown("A1:A5")], [["", "", "", "=1+1", "=LET(n,2,n+3)"], ["1", "2", "3", "2", "5"]]);
    for (const said of [/^1 result.*Stock!A4 is 2 \(file: 4\)/, /HYPERLINK.*Stock!A1/, /another file.*Stock!A2/, /CUBEVALUE2.*Stock!A3/]) assert.match(warnings.join("\n"), said);
  });

  test("an import neither removes protected cells nor reads them", async () => {
    await set("A1", [["secret"]], { sheet: "Stock" });
    await page.call("sheet_manage_sheets", { action: "rename", sheet: "Stock", new_name: "Pay" });
    await protect("A1", "View");
    await refuses(() => load(), "not_editable", /protected/);
    const { warnings } = await load(withRows("peek.xlsx", ["<c><f>Pay!A1</f></c>", '<c><f>INDIRECT("Pay!A1")</f></c>', "<c><f>1+1</f></c>"]), true);
    assert.deepEqual(await shown("A1:A3"), ["", "", "2"]);
    assert.match(warnings.join(), /view-protected.*Stock!A1, Stock!A2/);
  });

  test("a file that is refused changes nothing", async () => {
    writeFileSync(join(folder, "text.xlsx"), "a,b\n1,2");
    await refuses(() => load("text.xlsx"), "bad_file", /not an .xlsx inside/);
    await refuses(() => load("index.js"), "bad_path", /\.xlsx/);
    await refuses(() => load(withRows("far.xlsx", ['<c r="XFD1"><v>1</v></c>'])), "too_large", /Stock!XFD1/);
  });

  test("a formula's text result is exported as that text", async () => {
    await set("A6", [['=TEXT(7,"000")', '="1e3"', '="TRUE"', `="'a"`, "=1=1", '=""']]);
    assert.deepEqual((await save("results.xlsx")).warnings, []);
    assert.deepEqual((await readSheet(join(folder, "results.xlsx")))[5].slice(0, 5), ["007", "1e3", "TRUE", "'a", true]);
    assert.match(partsOf(join(folder, "results.xlsx"))["xl/worksheets/sheet1.xml"], /<c r="F6" t="str"><f>""<\/f><v><\/v>/);
  });

  test("a workbook that counts from 1904 gets, gives and exports the same days", async () => {
    await workbook.replace({ dateSystem: "date1904" });
    await load();
    await set("A7", [["2026-04-01"]]);
    assert.deepEqual([await values("A7"), await shown("A7"), await shown("A3:F4")], [[[46113 - 1462]], ["2026-04-01"], orders(DAYS["libreoffice.xlsx"])]);
    assert.equal((await page.call("sheet_read", { range: "Stock!B9" })).csv, "row,B\n9,2026-04-15");
    await save("1904.xlsx");
    assert.deepEqual((await readSheet(join(folder, "1904.xlsx")))[6][0], new Date("2026-04-01"));
  });

  test('mode "read" refuses an import', async (t) => {
    await run(async () => void (window.bridge = await window.VTableBridge.attachBridge({ mode: "read" })));
    t.after(() => run(() => window.bridge.detach()));
    await refuses(() => load(), "denied");
  });

  test('mode "ask" shows the sheets that would go', async () => {
    await run(() => void window.VTableBridge.attachBridge({ mode: "ask" }));
    const [badge, outcome] = [await badgeOf(page), outcomeOf(load())];
    await badge.shows(/Other.*Q1 rates/s);
    await badge.press("Deny");
    assert.deepEqual([await outcome, await names()], ["denied", ["Stock", "Other"]]);
  });
});
