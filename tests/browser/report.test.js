// The demo page that has a grid, a sheet and a document, through MCP.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import mammoth from "mammoth";
import { readSheet } from "read-excel-file/node";
import { DEMO_FOLDER, useStage } from "../support/browser.js";
import { connectMcp } from "../support/mcp.js";
import { temporaryFolder } from "../support/programs.js";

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
