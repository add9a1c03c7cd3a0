// One page for a whole suite, since Univer is slow to load. Each test gets a new workbook.
// Each file here is as the program in its name saved it. Those of XlsxWriter and LibreOffice hold the same workbook.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, beforeEach } from "node:test";
import { DEMO_FOLDER, useStage } from "../browser.js";
import { temporaryFolder } from "../programs.js";

/** Runs in the page. */
async function replaceWorkbook(settings) {
  const api = window.report.univerAPI;
  const rows = [["item", "qty", "price", "sum"], ["pen", 3, 1.5, "=B2*C2"], ["ink, 墨", 2, 4, "=B3*C3"], ["total", null, null, "=SUM(D2:D3)"]];
  const cell = (v, col) => (String(v).startsWith("=") ? { f: v } : { v, s: col === 2 ? { n: { pattern: "$0.00" } } : undefined });
  const cellData = rows.map((row) => row.map(cell));
  const sheets = { a: { id: "a", name: "Stock", rowCount: 20, columnCount: 8, cellData }, b: { id: "b", name: "Other", cellData: [[{ f: "=Stock!D4" }]] } };
  const old = api.getActiveWorkbook().getId();
  window.book = api.createWorkbook({ name: "Test", locale: "enUS", sheetOrder: ["a", "b"], sheets, ...settings });
  api.disposeUnit(old);
  window.sheet = window.book.getSheetByName("Stock");
  while (window.book.getSheetByName("Other").getRange("A1").getRawValue() !== 12.5) await new Promise((resolve) => setTimeout(resolve, 20));
}

export function useWorkbook() {
  const [folder, auditLog] = [temporaryFolder(), join(temporaryFolder(), "audit.jsonl")];
  const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER, "--out-dir", folder, "--audit-log", auditLog] });
  const run = (work, argument) => workbook.page.evaluate(work, argument);
  const workbook = {
    folder,
    auditLog,
    stage,
    run,
    replace: (settings) => run(replaceWorkbook, settings),
    values: (range, sheet = "Stock") => run(([range, sheet]) => window.book.getSheetByName(sheet).getRange(range).getRawValues(), [range, sheet]),
    /** What the user sees, in reading order. */
    shown: (range, sheet = "Stock") => run(([range, sheet]) => window.book.getSheetByName(sheet).getRange(range).getDisplayValues().flat(), [range, sheet]),
    saved: () => run(() => JSON.stringify(Object.values(window.book.save().sheets).map(({ name, rowCount, cellData }) => [name, rowCount, cellData]))),
    set: (range, values, args) => workbook.page.call("sheet_set_values", { sheet: "Stock", range, values, ...args }),
    names: () => run(() => window.book.getSheets().map((sheet) => sheet.getSheetName())),
    usersUndo: () => run(() => window.report.univerAPI.undo()),
    async refuses(call, code, message = /./) {
      const before = await workbook.saved();
      await assert.rejects(call, { code, message });
      assert.equal(await workbook.saved(), before);
    },
    protect: (range, point) =>
      run(async ([range, point]) => {
        const rule = await window.sheet.getRange(range).getRangePermission().protect();
        await rule.setPoint(window.report.univerAPI.Enum.RangePermissionPoint[point], false);
      }, [range, point]),
    /** Clicks a cell of the sheet that is shown, and types with the keyboard. The cell is left open. */
    async typeIn(ref, keys) {
      const { page } = workbook;
      await page.waitForFunction(() => window.report.univerAPI.getCurrentLifecycleStage() >= 3);
      const { startX, startY } = await run((ref) => window.book.getActiveSheet().getRange(ref).getCell(), ref);
      await page.locator(`#univer-sheet-main-canvas_${await run(() => window.book.getId())}`).click({ position: { x: startX + 10, y: startY + 10 } });
      for (const key of keys) {
        await page.keyboard.type(key);
        await page.waitForFunction(() => window.book.isCellEditing());
      }
    },
  };
  before(async () => void (workbook.page = await stage.openReport()));
  after(() => assert.deepEqual(workbook.page.crashes, []));
  beforeEach(() => workbook.replace());
  return workbook;
}
