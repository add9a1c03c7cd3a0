// Reading and editing a Univer workbook. Univer is slow to load, so all tests share one page.

import assert from "node:assert/strict";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import readWorkbook from "read-excel-file/node";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { until } from "../support/programs.js";
import { useWorkbook } from "../support/workbooks/index.js";
import { partsOf } from "../support/zip.js";

describe("sheets", () => {
  const workbook = useWorkbook();
  const { folder, stage, run, values, shown, set, names, usersUndo, refuses, protect } = workbook;
  let page;
  before(() => void (page = workbook.page));
  const lines = (action, at, count) => page.call("sheet_edit_rows_cols", { sheet: "Stock", action, at, count });
  const manage = (action, sheet, new_name) => page.call("sheet_manage_sheets", { action, sheet, new_name });
  const formats = (range) => run((range) => window.sheet.getRange(range).getNumberFormats().flat(), range);
  const size = () => run(() => [window.sheet.getMaxRows(), window.sheet.getMaxColumns()]);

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
    assert.deepEqual(await size(), [20, 8]);
  });

  test("the results are those of the write, also while an earlier change is being calculated", async () => {
    await run(() => {
      const held = new Promise((resolve) => (window.release = resolve));
      window.report.univerAPI.getFormula().registerAsyncFunction("HELD", () => ((window.isHeld = true), held));
      window.sheet.getRange("H1").setFormula("=HELD()");
    });
    await page.waitForFunction(() => window.isHeld);
    const writing = set("F1", [["=B2*2"]]);
    await page.waitForFunction(() => window.sheet.getRange("F1").getFormula());
    await run(() => window.release(1));
    assert.deepEqual((await writing).results, { F1: 6 });
  });

  test("ISO dates are real dates, and text that looks like one is told apart", async () => {
    const { results } = await set("F1", [["=DATE(2026,1,31)"], ["2026-04-01"], ["2026-12-31"], ["'2026-04-01"], ["=MAX(F1:F4)"], ["=EDATE(F2,1)"]]);
    assert.deepEqual(await values("F2:F6"), [[46113], [46387], ["2026-04-01"], [46387], [46143]]);
    assert.deepEqual([results.F6, await shown("F2:F3")], ["2026-05-01", ["2026-04-01", "2026-12-31"]]);
    const { csv, text_dates, number_formats } = await page.call("sheet_read", { range: "Stock!F2:F4" });
    assert.deepEqual([csv, text_dates, number_formats], ['row,F\n2,2026-04-01\n3,2026-12-31\n4,"2026-04-01"', "F4", { "yyyy-mm-dd": "F2:F3" }]);
    const { matches } = await page.call("sheet_find", { text: "2026-04-01" });
    assert.deepEqual(matches.map(({ ref, type }) => [ref, type]), [["F2", "date"], ["F4", "text"]]);
    const [{ before, after }] = (await set("F4", [["2026-04-01"]])).changes;
    assert.deepEqual([before, after], ["'2026-04-01", "2026-04-01"]);
  });

  test("a result that is a date without a format is noted, and the advice works", async () => {
    const { notes } = await set("F1", [["2026-04-01"], ["=F1+30"], ["=F2-F1"], ["=B2*15000"]]);
    assert.match(notes.join(), /^The results in F2 may be dates/);
    assert.deepEqual((await set("F2", undefined, { number_format: "yyyy-mm-dd" })).results, { F2: "2026-05-01" });
  });

  test("a date keeps its time and its cell's date format, and one that a sheet can't hold is noted", async () => {
    await set("F1", [["2026-04-01T18:00", "2026-04-01 09:30:15.250", "2026-02-30"], ["2026-04-01T09:30:00Z", "1850-01-01", "2026-04-01 report"]]).then(({ notes }) => assert.match(notes[0], /^3 value.*as text, the first in H1/));
    assert.equal((await page.call("sheet_read", { range: "Stock!F1:H1" })).csv, 'row,F,G,H\n1,2026-04-01 18:00:00,2026-04-01 09:30:15.250,"2026-02-30"');
    await set("A6", [["2026-04-01"]], { number_format: "d mmm yyyy" });
    await set("A6", [["2026-05-02"]]);
    await set("B6", [["2026-04-01"]], { number_format: "@" });
    await set("C6", [["18:00"]], { number_format: "h:mm" });
    await set("C3", [["007"]]);
    await set("D6", [["'2026-04-01"]], { number_format: "d mmm yyyy" });
    assert.deepEqual([await shown("C3"), await shown("D6")], [["007"], ["2026-04-01"]]);
    await set("C2", [["2026-04-01"]]);
    assert.deepEqual([await values("A6:C6"), await shown("A6"), await shown("C2")], [[[46144, "2026-04-01", 0.75]], ["2 May 2026"], ["2026-04-01"]]);
    await page.undo();
    assert.deepEqual(await shown("C2"), ["$1.50"]);
  });

  test("a date takes its column's format, and a column that has no room for it is widened until the undo", async () => {
    const widths = () => run(() => [5, 6, 7].map((col) => window.sheet.getColumnWidth(col)));
    await run(() => void window.sheet.setColumnDefaultStyle(5, { n: { pattern: "dddd d mmmm yyyy" } }));
    for (const undo of [() => page.undo(), usersUndo]) {
      await set("F1", [["2026-04-01", "=F1", "a long text may overflow its cell"]]);
      assert.deepEqual([await shown("F1"), (await widths()).map((width) => width > 88)], [["Wednesday 1 April 2026"], [true, true, false]]);
      await undo();
      assert.deepEqual(await widths(), [88, 88, 88]);
    }
  });

  test("a number format is set without changing what the cells hold", async () => {
    await set("B4", [["007"]]);
    const { changes } = await set("B2:D4", undefined, { number_format: "0.0%" });
    assert.deepEqual(changes[1], { sheet: "Stock", ref: "C2", field: "number_format", before: "$0.00", after: "0.0%", before_text: "$1.50", after_text: "150.0%" });
    assert.deepEqual([await shown("B2:D2"), await shown("B4"), await values("B4")], [["300.0%", "150.0%", "450.0%"], ["007"], [["007"]]]);
    await page.undo();
    assert.deepEqual([await shown("B2:D2"), await values("B4")], [["3", "$1.50", "4.5"], [["007"]]]);
    const { range, edit } = await set("C:C", undefined, { number_format: "general" });
    assert.deepEqual([range, await shown("C2")], ["C1:C20", ["1.5"]]);
    await run(() => void window.sheet.getRange("C3").setNumberFormat("0"));
    await refuses(() => page.undo(edit), "conflict", /C3/);
    for (const number_format of ["date", "text", "0.00 kg", "0;0;0;0;0"]) {
      await refuses(() => set("B2", undefined, { number_format }), "invalid_value", /not a number format/);
    }
    await refuses(() => set("B2"), "bad_arguments", /needs `values`/);
  });

  test("a number format keeps formulas of every kind, through both undos", async () => {
    const cells = [{ f: "=B2+1", si: "x" }, { si: "x" }, { f: "={1,2}" }, null, { f: '="a"' }, { v: 1, t: 3 }];
    await run((cells) => void window.sheet.getRange("A6:F6").setValues([cells]), cells);
    const formulas = () => run(() => window.sheet.getRange("A6:F6").getFormulas()[0]);
    const [before, plain] = [["=B2+1", "=C2+1", "={1,2}", "", '="a"', ""], ["4", "2.5", "1", "2", "a", "TRUE"]];
    const shows = (texts) => until(async () => isDeepStrictEqual(await shown("A6:F6"), texts));
    await shows(plain);
    for (const undo of [() => page.undo(), usersUndo]) {
      const { results, notes } = await set("A6:F6", undefined, { number_format: "0.00" });
      assert.deepEqual([results, notes, await formulas()], [{ A6: 4, B6: 2.5, C6: 1, E6: "a" }, undefined, before]);
      await shows(["4.00", "2.50", "1.00", "2.00", "a", "TRUE"]);
      await undo();
      await shows(plain);
      assert.deepEqual(await formulas(), before);
    }
  });

  test("an undo takes back the formats that came with a calculation", async () => {
    await run(() => void window.sheet.getRange("F2").setFontWeight("bold"));
    await set("G1", [["=MAX(F1)"]]);
    for (const undo of [() => page.undo(), usersUndo]) {
      await set("F1", [["2026-01-31"], ["=DATE(2026,1,31)"]]);
      assert.ok([...(await formats("F1:G1")), ...(await formats("F2"))].every((format) => /y/.test(format)));
      await undo();
      await set("F1", [[42], [42]]);
      assert.deepEqual([await shown("F1:G2"), await run(() => window.sheet.getRange("F2").getCellStyleData())], [["42", "42", "42", ""], { bl: 1 }]);
    }
  });

  test("an undo takes back the rows and columns that a write added, unless they are in use", async () => {
    const { edit } = await set("J30", [["2026-04-01"]]);
    await page.undo(edit);
    assert.deepEqual(await size(), [20, 8]);
    await page.redo(edit);
    assert.deepEqual([await size(), await shown("J30")], [[30, 10], ["2026-04-01"]]);
    await run(() => void window.sheet.getRange("A25").setValue("mine"));
    await page.undo(edit);
    assert.deepEqual([await size(), await values("A25")], [[25, 8], [["mine"]]]);
  });

  test("a person clicks a cell and types, also after writing in the document", async () => {
    await set("F2", [["=DATE(2026,1,31)"]]);
    await page.undo();
    for (const keys of ["42", "43"]) {
      await page.locator(".tiptap p").first().click();
      await workbook.typeIn("F2", keys);
      await page.keyboard.press("Enter");
      await until(async () => (await shown("F2"))[0] === keys);
    }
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
    for (const write of [() => set("B2", [[9]]), () => lines("insert_rows", "2"), () => manage("add", "New"), () => set("B2", undefined, { number_format: "0%" })]) await refuses(write, "denied");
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
    await workbook.typeIn("B2", "5");
    await refuses(() => set("B2", [[9]]), "busy", /typing in B2/);
    await page.keyboard.press("Escape");
  });

  test('mode "ask" shows the cells first', async () => {
    await run(() => void window.VTableBridge.attachBridge({ mode: "ask" }));
    const [badge, outcome] = [await badgeOf(page), outcomeOf(set("B2", [[9]]))];
    await badge.shows(/change the workbook.*In the sheet Stock\|Column B:.*Stock!B2\|.*3\|9/s);
    await badge.press("Deny");
    assert.deepEqual([await outcome, await values("B2")], ["denied", [[3]]]);
  });
});
