// The released keys of each tool's result, and the codes of refusals, from real calls on real pages.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findBrowser } from "../../scripts/find-browser.js";
import { DEMO_FOLDER, tabsOf, useStage } from "../support/browser.js";
import { onOtherSite } from "../support/managed.js";
import { temporaryFolder, until } from "../support/programs.js";
import { assertHoldsSurface, shapeOf } from "../support/surface.js";

const folder = temporaryFolder();
writeFileSync(join(folder, "counts.csv"), "id,n\na,1\n");
writeFileSync(join(folder, "broken.xlsx"), "not a workbook");
const stage = useStage({ trusted: false, hubArgs: ["--static", DEMO_FOLDER, "--out-dir", folder, "--browser", findBrowser()] });

/** Its `call` files the keys of a result under the tool, its action and an optional `variant`. */
function resultsOf(caller) {
  const found = {};
  async function call(tool, args = {}, variant) {
    const result = await caller.call(tool, args);
    found[[tool, args.action, variant].filter(Boolean).join(" ")] = shapeOf(result);
    return result;
  }
  return { found, call };
}

const FORM = `<h1>Stock</h1><label>Name <input value="Ann" required></label><input type="file" aria-label="Scan">
  <button onclick="document.body.insertAdjacentHTML('beforeend', '<p role=alert style=position:fixed;top:0;right:0>Saved</p>')">Save</button>`;

async function openGrid(t, options = {}) {
  const page = await stage.openApp(t, FORM);
  await page.evaluate(async (options) => {
    const table = mountControls(options);
    table.on("change_cell_value", () => (app.records[4].g += "!"));
    const inputSchema = { type: "object", properties: { n: { type: "integer" } } };
    const tools = [
      { name: "echo", description: "Echoes.", inputSchema, execute: (args) => args },
      { name: "long", description: "Returns much.", execute: () => "x".repeat(1000) },
      { name: "fail", description: "Throws.", execute: () => Promise.reject(new Error("no")) },
    ];
    await window.VTableBridge.attachBridge({ tables: { t: table }, tools });
  }, options);
  return page;
}

const CELL = { field: "g", where: "id = 'b'" };

test("the tools of a grid", async (t) => {
  const page = await openGrid(t, { pagination: { perPageCount: 4, currentPage: 0 }, frozenColCount: 1 });
  const { found, call } = resultsOf(page);
  await call("vtable_read_cells");
  await call("vtable_query", { sql: "SELECT id, n FROM t" });
  await call("vtable_query", { sql: "SELECT id FROM t", limit: 1 }, "that is cut");
  await call("vtable_query", { sql: "SELECT * FROM f1", files: ["counts.csv"] }, "of a file");
  await call("vtable_find", { text: "x" });
  await call("vtable_export", { path: "t.csv" });
  await call("vtable_cell_info", { field: "Actions", where: "id = 'b'" }, "with targets");
  await call("vtable_cell_info", CELL);
  await call("vtable_analysis", { mode: "full" });
  await call("vtable_cell_click", CELL);
  await call("vtable_cell_type", { ...CELL, text: "typed" });
  await call("vtable_drop_files", { ...CELL, files: ["counts.csv"] });
  await call("vtable_edit", { sql: "UPDATE t SET n = 1 WHERE id = 'a'", dry_run: true }, "as a dry run");
  await call("vtable_edit", { sql: "DELETE FROM t WHERE id = 'c'; INSERT INTO t (id) VALUES ('f')", expect_records: 2 }, "of whole records");
  const { edit } = await call("vtable_edit", { sql: "UPDATE t SET n = 1 WHERE id = 'a'", expect_records: 1 });
  await call("page_history", { action: "list", edit }, "of one edit");
  for (const action of ["list", "undo", "redo"]) await call("page_history", { action });
  await call("page_history", { action: "export", path: "calls.replay.json" });
  for (const args of [
    { action: "page", page: 1 },
    { action: "scroll", ...CELL },
    { action: "highlight", ...CELL },
    { action: "resize", field: "n", width: 120 },
    { action: "move_column", field: "g", col: 1 },
    { action: "sort", field: "n" },
    { action: "filter", where: "n > 0" },
    { action: "select", ...CELL },
  ]) {
    await call("vtable_view", args);
  }
  await call("vtable_read_cells", { selection: true }, "of the selection");
  await call("vtable_meta");
  await call("vtable_view", { action: "reset" });

  await page.evaluate(() => {
    const columns = baseColumns({ id: { tree: true }, n: { editor: validating(() => false) }, g: { mergeCell: true, editor: new ListEditor({ values: ["x"] }) } });
    mount({ columns, records: [{ id: "a", n: 1, g: "x", note: "", children: [{ id: "b", n: 2, g: "x" }] }] });
  });
  for (const action of ["expand", "collapse", "expand"]) await call("vtable_view", { action });
  await call("vtable_meta", {}, "of a tree with options");
  await call("vtable_read_cells", {}, "with merged cells");
  await call("vtable_cell_info", CELL, "with options and a merge");
  await call("vtable_cell_type", { field: "n", where: "id = 'a'", text: "3" }, "that the app refuses");
  assertHoldsSurface("results-grid", found);
});

test("the tools of a page", async (t) => {
  const page = await openGrid(t);
  const { found, call } = resultsOf(page);
  await call("page_attach");
  await call("page_tools");
  await call("page_call", { name: "echo", arguments: '{"n": 1}' });
  await call("page_call", { name: "long", max_bytes: 500 }, "that is cut");
  await call("ui_snapshot");
  await call("ui_screenshot", { table: "t" });
  await call("ui_screenshot", { table: "t", path: "t.png" }, "to a file");
  await call("ui_interact", { action: "fill", role: "textbox", name: "Name", value: "Bob" });
  await call("ui_interact", { action: "upload", css: "[type=file]", files: ["counts.csv"] });
  await call("ui_interact", { action: "click", text: "Save" });
  await call("ui_wait", { text: "Saved" });
  await page.evaluate(() => fetch("/missing").then(() => console.error("Lost")));
  for (const kind of ["overlay", "console", "network"]) await call("ui_events", { kind }, `of ${kind}`);
  assertHoldsSurface("results-page", found);
});

test("the tools of a document and a workbook", async (t) => {
  const page = await stage.openReport(t);
  const { found, call } = resultsOf(page);
  await page.evaluate(() => void window.report.editor.chain().setContent("<p>Two words</p><table><tr><td><p>Cell</p></td></tr></table>").setTextSelection({ from: 1, to: 4 }).run());
  const [, table] = /<table id="(.*?)"/.exec((await call("doc_read")).xml);
  const [{ node_id }] = (await call("doc_find", { text: "words" })).matches;
  await call("doc_read", { node_id, format: "json" }, "as JSON");
  // The attributes' names are the editor's own.
  found.doc_schema = shapeOf(await page.call("doc_schema")).filter((fact) => !fact.includes("attrs."));
  await call("doc_get_selection");
  await call("doc_replace_text", { node_id, find: "Two", replace: "More" });
  await call("doc_format_text", { node_id, mark: "bold" });
  await call("doc_modify_nodes", { operations: [{ action: "insert", xml: "<p>New</p>" }] });
  await call("doc_table_edit", { node_id: table, action: "insert_rows" });
  await call("doc_export_docx", { path: "a.docx" });
  await call("doc_import_docx", { path: "a.docx" });

  const sheet = "Stock";
  await call("sheet_manage_sheets", { action: "add", sheet });
  await call("sheet_set_values", { sheet, range: "A1", values: [["qty", "twice"], [1, "=A2*2"]] });
  await call("sheet_set_values", { sheet, range: "A2", values: [[2]] }, "with side effects");
  await call("sheet_read");
  await call("sheet_read", { sheet }, "of one sheet");
  await call("sheet_find", { sheet, text: "A2*" });
  await call("sheet_edit_rows_cols", { sheet, action: "delete_cols", at: "A" });
  await call("sheet_export_xlsx", { path: "a.xlsx" });
  assertHoldsSurface("results-editors", found);
});

test("the tools of the hub and its browser", async () => {
  const { found, call } = resultsOf(stage.hub);
  const url = stage.site.add(`<iframe name="inner" src="${onOtherSite(stage.site.add("Inner"))}"></iframe>`);
  await call("browser_session", { action: "create", name: "qa" });
  await call("browser_open", { url, session: "qa", headless: true });
  // Its note depends on the tabs that other tests have closed.
  found.page_sessions = shapeOf({ tabs: (await stage.hub.call("page_sessions")).tabs });
  await call("browser_session", { action: "list" });
  await call("browser_session", { action: "save", path: "login.json" });
  await call("browser_close");
  await call("browser_session", { action: "create", name: "again", path: "login.json" }, "from a file");
  await call("browser_session", { action: "close", name: "again" });
  await assert.rejects(stage.hub.call("page_attach"));
  await call("page_metrics");
  assertHoldsSurface("results-hub", found);
});

test("each released tool has its result held", () => {
  const subjects = (part) => Object.keys(JSON.parse(readFileSync(new URL(`surface/${part}.json`, import.meta.url), "utf8")));
  const held = ["grid", "page", "editors", "hub"].flatMap((part) => subjects(`results-${part}`)).map((subject) => subject.split(" ")[0]);
  assert.deepEqual(subjects("tools").filter((subject) => subject.includes("_") && !held.includes(subject)), []);
});

test("refusals", async (t) => {
  const found = {};
  async function note(subject, call) {
    const { code, status } = await call.then(() => assert.fail(`${subject} was not refused`), (error) => error);
    found[subject] = [`${code}, with HTTP status ${status}`];
  }
  const { hub } = stage;
  await note("a wrong token", hub.call("page_sessions", {}, { headers: { authorization: "Bearer wrong" } }));
  await note("an unknown tool", hub.call("vtable_nothing"));
  await until(async () => (await tabsOf(hub)).length === 0);
  await note("no page", hub.call("vtable_meta"));
  await note("an unknown tab", hub.call("vtable_meta", { tab: "gone" }));
  const observer = await stage.openApp(t);
  const page = await openGrid(t);
  const set = (values, id = "a", records = 1) => page.edit(`UPDATE t SET ${values} WHERE id = '${id}'`, records);
  await note("a write to an observer", observer.edit("DELETE FROM t1", 1));
  await note("a page with no document", page.call("doc_read"));
  await note("a missing argument", page.call("vtable_query"));
  await note("an unknown table", page.call("vtable_meta", { table: "other" }));
  await note("bad SQL", page.rows("SELEC 1"));
  await note("a row past max_bytes", page.rows("SELECT hex(zeroblob(1e5))"));
  await note("several records for one cell", page.call("vtable_cell_info", { field: "n", where: "n > 0" }));
  await note("another number of records", set("n = 1", "a", 2));
  await note("a field with no editor", set("id = 'z'"));
  await note("a value of another type", set("n = 'many'"));
  await note("a wait that runs out", page.call("ui_wait", { text: "Never", timeout_ms: 0 }));
  await note("a path out of the folder", page.call("vtable_export", { path: "../t.csv" }));
  await note("a damaged file", page.rows("SELECT * FROM f1", { files: ["broken.xlsx"] }));
  await note("a picture of an element", page.call("ui_screenshot", { css: "h1" }));
  await note("a page's tool that throws", page.call("page_call", { name: "fail" }));
  await set("n = 1");
  await page.evaluate(() => void (app.records[0].n = 2));
  await note("an undo after another change", page.undo());
  const { analysis_id, targets: [{ x, y }] } = await page.call("vtable_analysis");
  await page.evaluate(() => void (app.container.style.marginTop = "50px"));
  await note("a point that has moved", page.call("ui_interact", { action: "click", x, y, analysis_id }));
  await page.call("vtable_view", { action: "filter", where: "id = 'a'" });
  await note("a record that is filtered out", set("n = 1", "b"));
  await page.evaluate(() => document.body.insertAdjacentHTML("beforeend", '<div style="position:fixed;inset:0;z-index:9">Loading</div>'));
  await note("a covered button", page.call("ui_interact", { action: "click", text: "Save", timeout_ms: 0 }));
  await page.evaluate(() => window.VTableBridge.attachBridge({ mode: "read" }));
  await note("a write to a page that only allows reads", set("n = 3"));
  assertHoldsSurface("refusals", found);
});
