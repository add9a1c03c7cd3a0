// page_run on each route, with a scripted page. tests/browser/jobs.test.js has real ones.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attach } from "../support/fake-page.js";
import { auditLines } from "../support/logs.js";
import { connectMcp } from "../support/mcp.js";
import { hubFor, temporaryFolder, until } from "../support/programs.js";
import { connectShim } from "./mcp-client.js";

const EDIT = { tool: "vtable_edit", args: { sql: "DELETE FROM t1", expect_records: 1 } };
const QUERY = { tool: "vtable_query", args: { sql: "SELECT 1" } };
const tools = (calls) => calls.map(({ tool }) => tool);

test("steps run in order on every route, and none runs if one is faulty, turned off or not allowed", async (t) => {
  const [hub, readOnly] = await Promise.all([hubFor(t), hubFor(t, { args: ["--read-only"] })]);
  const [page, guarded] = await Promise.all([attach(hub, "a"), attach(readOnly, "a"), attach(hub, "b")]);
  await hub.call("page_attach", { tab: "a" });
  const run = (client, ...steps) => client.call("page_run", { tab: "a", steps });
  for (const client of [hub, await connectShim(t, hub), await connectMcp(t, hub)]) {
    const { tab, results } = await run(client, EDIT, { tool: "vtable_meta", args: { tab: "b" } }, QUERY);
    assert.deepEqual([tab, results.map((own) => own.tab), tools(results)], ["a", [undefined, "b", undefined], ["vtable_edit", "vtable_meta", "vtable_query"]]);
    assert.deepEqual(tools(page.calls.splice(0)), ["vtable_edit", "vtable_query"]);
    await assert.rejects(run(client, EDIT, { tool: "vtable_query" }), { code: "bad_arguments", message: /No step has run. Step 2 .*`sql`/ });
  }
  for (const client of [await connectShim(t, hub, { args: ["--tools", "page,vtable"] }), await connectMcp(t, hub, { query: "?tools=page,vtable" })]) {
    await assert.rejects(run(client, EDIT, { tool: "ui_snapshot" }), { code: "unknown_tool", message: /Step 2 .*turned off/ });
  }
  await assert.rejects(run(readOnly, QUERY, EDIT), { code: "denied" });
  assert.deepEqual([page.calls, guarded.calls], [[], []]);
});

test("each step is audited and recorded as a call of its own, and a password is written nowhere", async (t) => {
  const [path, folder] = [join(temporaryFolder(), "audit.jsonl"), temporaryFolder()];
  const hub = await hubFor(t, { args: ["--audit-log", path, "--out-dir", folder] });
  const page = await attach(hub, "a", { manual: true });
  const fill = { tool: "ui_interact", args: { action: "fill", css: "#password", value: "hunter2-secret" } };
  const running = hub.call("page_run", { tab: "a", steps: [QUERY, fill, EDIT, EDIT] }).catch((error) => error);
  page.reply(await page.nextCall(), { result: { tab: "a", rows: [[1]] } });
  page.reply(await page.nextCall(), { result: { tab: "a", overlays: [{ kind: "toast", text: "hunter2-secret is weak" }] } });
  page.reply(await page.nextCall(), { error: { code: "not_editable", message: "Locked." } });

  const { code, message, details } = await running;
  assert.match(message, /^Stopped after step 3 of 4.*Step 4 did not run.*not_editable: Locked\.$/);
  assert.deepEqual([code, details.not_run, details.results[0], details.results[2].error.code], ["partly_applied", 1, { rows: [[1]] }, "not_editable"]);
  assert.deepEqual(auditLines(path).map(({ tool, outcome }) => `${tool} ${outcome}`), ["ui_interact ok", "vtable_edit not_editable", "page_run partly_applied"]);
  assert.doesNotMatch(readFileSync(path, "utf8"), /hunter2/);
  const { full_path } = await hub.call("page_history", { tab: "a", action: "export", path: "run.json" });
  const { steps } = JSON.parse(readFileSync(full_path, "utf8"));
  assert.deepEqual([tools(steps).slice(0, 2), steps[0].args.sql, Object.keys(steps[1].args.value)], [["vtable_query", "ui_interact"], "SELECT 1", ["$env"]]);
});

test("no step starts after timeout_ms, or once the caller has hung up", async (t) => {
  const path = join(temporaryFolder(), "audit.jsonl");
  const hub = await hubFor(t, { args: ["--audit-log", path] });
  const page = await attach(hub, "a", { manual: true });
  const late = hub.call("page_run", { tab: "a", steps: [QUERY, EDIT], timeout_ms: 0 });
  page.reply(await page.nextCall(), { result: { tab: "a", rows: [] } });
  await assert.rejects(late, { code: "timeout", details: { tab: "a", results: [{ rows: [] }], not_run: 1 } });

  const caller = new AbortController();
  const withdrawn = new Promise((resolve) => page.socket.on("message", (data) => JSON.parse(data).withdraw && resolve()));
  const abandoned = hub.call("page_run", { tab: "a", steps: [EDIT, EDIT] }, { signal: caller.signal });
  const call = await page.nextCall();
  caller.abort();
  await Promise.all([assert.rejects(abandoned), withdrawn]);
  page.reply(call);
  await until(() => auditLines(path).some(({ tool, caller_left }) => tool === "page_run" && caller_left));
  assert.deepEqual(tools(page.calls), ["vtable_query", "vtable_edit"]);
});
