// The demo page that has a grid, a sheet and a document, through MCP.

import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import mammoth from "mammoth";
import { readSheet } from "read-excel-file/node";
import { DEMO_FOLDER, useStage } from "../support/browser.js";
import { connectMcp } from "../support/mcp.js";
import { temporaryFolder } from "../support/programs.js";

const DOCUMENTS = join(import.meta.dirname, "../support/documents");
const folder = temporaryFolder();
const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER, "--out-dir", folder] });

test("the grid's totals go into the sheet and the document, and into both files", async (t) => {
  const page = await stage.openReport(t);
  const { tab } = page;
  const usual = (await (await connectMcp(t, stage.hub)).listTools()).tools;
  assert.deepEqual(usual.filter(({ name }) => /^(doc|sheet)_/.test(name)), []);
  const { call } = await connectMcp(t, stage.hub, { query: "?tools=vtable,doc,sheet" });

  const json = await page.evaluate(() => JSON.stringify(window.report.editor.getJSON()));
  const ratio = countTokens(json) / countTokens((await call("doc_read", {})).xml);
  t.diagnostic(`JSON takes ${ratio.toFixed(2)} times the tokens of the XML`);
  assert.ok(ratio >= 1.55);

  const sql = "SELECT warehouse, count(*), round(sum(qty * price), 2) FROM t1 JOIN Targets USING (warehouse) GROUP BY 1 ORDER BY 1";
  const { rows } = await call("vtable_query", { sql });
  const { side_effects } = await call("sheet_set_values", { sheet: "Totals", range: "A3", values: rows, tab });
  const total = side_effects.changes.find(({ ref }) => ref === "C8").after.toFixed(2);
  const [{ node_id }] = (await call("doc_find", { text: "still to come" })).matches;
  await call("doc_replace_text", { node_id, find: "are still to come", replace: `come to $${total}`, tab });
  await call("sheet_export_xlsx", { path: "totals.xlsx" });
  await call("doc_export_docx", { path: "report.docx" });

  const records = await page.evaluate(() => window.report.records);
  const valueOf = (lines) => lines.reduce((sum, { qty, price }) => sum + qty * price, 0).toFixed(2);
  const expected = [...new Set(records.map(({ warehouse }) => warehouse))].sort().map((name) => [name, records.filter(({ warehouse }) => warehouse === name)]);
  const inFile = (await readSheet(join(folder, "totals.xlsx"), "Totals")).slice(2).map(([name, count, value]) => [name, count, value.toFixed(2)]);
  assert.deepEqual(inFile, [...expected, ["Total", records]].map(([name, lines]) => [name, lines.length, valueOf(lines)]));
  const { value } = await mammoth.convertToHtml({ path: join(folder, "report.docx") });
  assert.ok(value.includes(`<h2>Summary</h2><p>The totals come to $${valueOf(records)}.</p>`), value);
  assert.deepEqual(page.crashes, []);
});

test("the report at half a screen's width", async (t) => {
  const page = await stage.openReport(t);
  await page.setViewportSize({ width: 720, height: 800 });
  const report = page.locator(".tiptap");
  const html = () => page.evaluate(() => window.report.editor.getHTML());

  await t.test("each part has a title and the whole width, and nothing scrolls sideways", async () => {
    for (const name of ["Order lines", "Workbook", "Report"]) {
      const { x, width } = await page.getByRole("region", { name, exact: true }).boundingBox();
      assert.ok(width > 660 && x + width <= 720, `${name} is ${width} wide`);
    }
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 720));
  });

  await t.test("its editor holds a file's exponents, colours and pictures", async () => {
    copyFileSync(join(DOCUMENTS, "libreoffice.docx"), join(folder, "in.docx"));
    const { warnings } = await page.call("doc_import_docx", { path: "in.docx" });
    assert.doesNotMatch(warnings.join(), /The editor has no/);
    assert.deepEqual(await report.locator("sup, span, mark").allTextContents(), ["6", "2", "late", "paid"]);
    assert.equal(await report.getByAltText("bars").evaluate((image) => image.decode().then(() => image.naturalWidth)), 240);
  });

  await t.test("the toolbar formats what a person types, and its undo takes back an agent's edit", async () => {
    const press = (name) => page.getByRole("toolbar", { name: "Formatting" }).getByRole("button", { name, exact: true }).click();
    await report.getByText("Weigh.").click();
    await page.keyboard.press("End");
    await page.keyboard.type(" H");
    for (const [button, text] of [["Subscript", "2"], ["Subscript", "O "], ["Bold", "now"]]) {
      await press(button);
      await page.keyboard.type(text);
    }
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Insert a picture")]);
    await chooser.setFiles(join(DOCUMENTS, "dot.png"));
    await report.getByAltText("dot.png").waitFor();
    const typed = await html();
    assert.match(typed, /Weigh\. H<sub>2<\/sub>O <strong>now.*<img /);
    const { edit } = await page.call("doc_modify_nodes", { operations: [{ action: "insert", xml: "<p>From the agent</p>" }] });
    await press("Undo");
    assert.deepEqual([await html(), (await page.call("page_history", { action: "list", edit })).state], [typed, "undone"]);
  });
  assert.deepEqual(page.crashes, []);
});
