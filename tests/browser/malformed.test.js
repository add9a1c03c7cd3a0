// Damaged arguments and messages, in a real page: a result or a known code, no trap, and no change after a refusal.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { WebSocketServer } from "ws";
import { APP_TAGS, DEMO_FOLDER, useStage } from "../support/browser.js";
import { CODES, TIMES, mangler, wireSamples } from "../support/mangle.js";
import { randomness } from "../support/page/random.js";
import { http } from "../support/programs.js";

const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER] });

const CELL = { table: "t1", field: "g", where: "id = 'b'" };
const GRID_CALLS = [
  ["page_history", { action: "list", edit: "e1", offset: 0 }],
  ["page_tools", { offset: 0 }],
  ["page_call", { name: "echo", arguments: '{"n": 1}' }],
  ["page_run", { steps: [{ tool: "vtable_query", args: { sql: "SELECT g$color, g$clipped FROM t1 WHERE NOT _selected" }, expect: {} }], timeout_ms: 9 }],
  ["vtable_meta", { table: "t1", offset: 0, max_bytes: 500 }],
  ["vtable_read_cells", { col: 1, row: 1, width: 2, height: 2, offset: 1, stored: true }],
  ["vtable_query", { sql: "SELECT g$text, sum(n) FROM t1 WHERE _row > 1 GROUP BY 1", offset: 1, limit: 1 }],
  ["vtable_find", { text: "x", offset: 1, limit: 1 }],
  ["vtable_edit", { sql: "UPDATE t1 SET n = 1, g = 'q' WHERE id = 'a'", expect_records: 1 }],
  ["vtable_edit", { sql: "DELETE FROM t1 WHERE _row = 1; INSERT INTO t1 (id, n) VALUES ('f', 2)", expect_records: 2 }],
  ["vtable_collect", { table: "t1", max_rows: 3 }],
  ["vtable_export", { path: "a.csv", table: "t1" }],
  ["vtable_view", { action: "select", col: 1, row: 1, width: 1, height: 2 }],
  ["vtable_view", { action: "scroll", col: 1, row: 2 }],
  ["vtable_view", { action: "resize", field: "n", width: 100 }],
  ["vtable_view", { action: "move_column", field: "n", col: 0 }],
  ["vtable_view", { action: "filter", where: "n > 10" }],
  ["vtable_view", { action: "sort", field: "n", order: "desc" }],
  ["vtable_view", { action: "page", page: 1 }],
  ["vtable_cell_info", { col: 1, row: 2 }],
  ["vtable_analysis", { mode: "full", offset: 1 }],
  ["vtable_cell_click", { col: 0, row: 2, button: "left", count: 1 }],
  ["vtable_cell_type", { ...CELL, text: "typed" }],
  ["vtable_drop_files", { ...CELL, files: ["a.txt"] }],
  ["ui_screenshot", { box: "10,10,50,50", max_bytes: 5000 }],
  ["ui_snapshot", { scope: "page", offset: 1 }],
  ["ui_interact", { action: "press", css: "input#name", value: "Shift+Home", timeout_ms: 0 }],
  ["ui_interact", { action: "hover", xpath: "//input[1]", timeout_ms: 0 }],
  ["ui_interact", { action: "hover", x: 20, y: 20, timeout_ms: 0 }],
  ["ui_wait", { sql: "SELECT 1 FROM t1", timeout_ms: 0 }],
  ["ui_events", { kind: "console", since: 0 }],
];

const editorCalls = ({ paragraph: node_id, table }) => [
  ["doc_read", { node_id, format: "json", offset: 0, max_bytes: 500 }],
  ["doc_read", { offset: 3, max_bytes: 500 }],
  ["doc_schema", { doc: "d1", offset: 1 }],
  ["doc_find", { text: "仓库", offset: 0, limit: 1 }],
  ["doc_get_selection", { offset: 0 }],
  ["doc_replace_text", { node_id, find: "second", replace: "third", occurrence: 1 }],
  ["doc_format_text", { node_id, find: "dock 🚚", mark: "link", attrs: { href: "https://a.test/1" } }],
  ["doc_modify_nodes", { operations: [{ action: "insert", xml: '<ol start="2"><li><p>a &amp; <b>b</b></p></li></ol>', after: table }] }],
  ["doc_modify_nodes", { operations: [{ action: "insert", xml: '<table><tr><td colspan="2" rowspan="1"><p/></td></tr></table>' }] }],
  ["doc_modify_nodes", { operations: [{ action: "modify", node_id, attrs: { textAlign: "center" }, xml: "a<br/>b" }] }],
  ["doc_table_edit", { node_id: table, action: "merge", row: 1, col: 0, rows: 2, cols: 2 }],
  ["doc_table_edit", { node_id: table, action: "delete_cols", col: 1, cols: 1 }],
  ["doc_table_edit", { node_id: table, action: "insert_rows", row: 1, values: [["a", 2]] }],
  ["doc_export_docx", { path: "a.docx" }],
  ["doc_import_docx", { path: "a.docx" }],
  ["sheet_read", { sheet: "Totals", range: "A1:C8", offset: 1, displayed: true }],
  ["sheet_find", { text: "SUM", offset: 1, limit: 1 }],
  ["sheet_set_values", { sheet: "Totals", range: "B3", values: [[1, "=B3*2+Targets!B2"], ["2024-02-29", null]] }],
  ["sheet_edit_rows_cols", { sheet: "Totals", action: "delete_rows", at: "4", count: 1 }],
  ["sheet_edit_rows_cols", { sheet: "Totals", action: "insert_cols", at: "B", count: 1 }],
  ["sheet_manage_sheets", { action: "rename", sheet: "Targets", new_name: "Goals 1" }],
  ["sheet_set_values", { sheet: "Totals", range: "B3:C4", number_format: "#,##0.00;[Red]-0" }],
  ["sheet_export_xlsx", { path: "a.xlsx" }],
  ["sheet_import_xlsx", { path: "a.xlsx", append: true }],
];

async function definitions() {
  const { body } = await http(stage.hub.port, "/api/tools?tools=page,vtable,ui,doc,sheet", { headers: { authorization: `Bearer ${stage.hub.token}` } });
  return JSON.parse(body).tools.filter(({ inputSchema }) => inputSchema.properties?.max_bytes);
}

/** Runs in the page. Whatever the call did is then taken back, so that each starts from the same. */
async function attempt([tool, args]) {
  const before = window.state();
  const { edit, code, message } = await window.bridge.call(tool, args).catch((error) => error);
  const hasChanged = window.state() !== before;
  if (edit && tool !== "page_history") await window.bridge.call("page_history", { action: "undo", edit });
  if (tool === "vtable_view") await window.bridge.call("vtable_view", { action: "reset" });
  return { code, message, hasChanged };
}

async function damageCalls(page, samples, rounds) {
  const tools = await definitions();
  const endings = new Set();
  for (let seed = 0; seed < rounds * TIMES; seed++) {
    for (const [index, [tool, sample]] of (await samples()).entries()) {
      const random = randomness(seed * 100 + index);
      const { value, any } = mangler(random);
      const names = Object.keys(tools.find(({ name }) => name === tool)?.inputSchema.properties ?? sample);
      const args = random.chance(80) ? value(sample) : { ...sample, [random.pick(names)]: any() };
      if (sample.timeout_ms === 0 && args?.constructor === Object && !(args.timeout_ms > 25_000)) args.timeout_ms = 0;
      const { code, message, hasChanged } = await page.evaluate(attempt, [tool, args]);
      const call = `${tool} ${JSON.stringify(args).slice(0, 500)}: ${code} ${message}`;
      assert.deepEqual(page.logs.filter((line) => line.includes("the bridge failed")), [], call);
      assert.ok(message === undefined || (CODES.includes(code) && code !== "outcome_unknown" && !hasChanged), call);
      endings.add(code);
    }
  }
  assert.ok(endings.has(undefined) && endings.size > 3, [...endings].join());
}

const openGrid = (t) => stage.visit(stage.site.add(`${APP_TAGS}<script src="${stage.hub.url}/bridge.js"></script><script>mount()</script><input id="name">`), t);

test("every tool of a page has a sample", async () => {
  const sampled = [...GRID_CALLS, ...editorCalls({})].map(([tool]) => tool);
  assert.deepEqual((await definitions()).map(({ name }) => name).filter((name) => !sampled.includes(name)), []);
});

test("the tools of a grid and its page", async (t) => {
  const page = await openGrid(t);
  await page.evaluate(async () => {
    const inputSchema = { type: "object", properties: { n: { type: "integer" } } };
    window.bridge = await window.VTableBridge.attachBridge({ tools: [{ name: "echo", description: "Echoes.", inputSchema, execute: (args) => args }] });
    window.state = () => JSON.stringify([plain(app.records), screenOf(app.table), app.events, document.querySelector("#name").value]);
  });
  await damageCalls(page, () => GRID_CALLS, 15);
});

test("the tools of a document and a workbook", async (t) => {
  const page = await stage.openReport(t);
  await page.evaluate(async () => {
    window.bridge = await window.VTableBridge.attachBridge();
    window.state = () => JSON.stringify([window.report.editor.getJSON(), window.report.univerAPI.getActiveWorkbook().save().sheets]);
  });
  const ids = async () => ({
    paragraph: (await page.call("doc_find", { text: "Shanghai" })).matches[0].node_id,
    table: /<table id="(\w+)"/.exec((await page.call("doc_read")).xml)[1],
  });
  await damageCalls(page, async () => editorCalls(await ids()), 10);
});

test("messages from a hub", async (t) => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const page = await openGrid(t);
  t.after(() => server.close());
  const endings = new Set();
  for (let seed = 0; seed < 100 * TIMES; seed++) {
    const random = randomness(seed);
    const connecting = once(server, "connection");
    // Each token makes a new link.
    const link = { url: `ws://127.0.0.1:${server.address().port}`, token: String(seed), badge: false };
    await page.evaluate(async (link) => {
      window.bridge?.detach();
      window.bridge = await window.VTableBridge.attachBridge(link);
    }, link);
    const [socket] = await connecting;
    const samples = wireSamples("to-page");
    const at = random.below(samples.length);
    const ending = new Promise((resolve) => {
      socket.on("close", () => resolve("closed"));
      socket.on("message", (data) => JSON.parse(data).pong?.serial === 12345 && resolve("answered"));
    });
    for (const message of [...samples.with(at, mangler(random).value(samples[at])), { ping: { serial: 12345 } }]) socket.send(JSON.stringify(message));
    endings.add(await ending);
    // A damaged message may be a pause of all tabs.
    assert.match(await page.evaluate(() => window.bridge.call("ui_events").then(() => "ok", ({ code }) => code)), /^(ok|denied)$/);
    assert.deepEqual(page.crashes, [], `seed ${seed}`);
  }
  assert.equal(endings.size, 2);
});
