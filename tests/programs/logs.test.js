// The audit log and page_metrics, with a scripted page. tests/browser/hub-page.test.js has real edits.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attach, edit } from "../support/fake-page.js";
import { auditLines } from "../support/logs.js";
import { hubFor, runHub, temporaryFolder, until } from "../support/programs.js";
import { IS_UNIX, needsUnix, onUnix } from "../support/systems.js";

async function audited(t, { args = [], content, ...pageOptions } = {}) {
  const path = join(temporaryFolder(), "audit.jsonl");
  if (content) writeFileSync(path, content, { mode: 0o644 });
  const hub = await hubFor(t, { args: ["--audit-log", path, ...args] });
  return { hub, path, page: await attach(hub, "a", pageOptions), lines: () => auditLines(path) };
}

test("each writing call gets one line of version 1, whatever its outcome, and no other call does", async (t) => {
  const { hub, path, lines } = await audited(t);
  await attach(hub, "b");
  await hub.call("vtable_query", { sql: "SELECT 1" });
  await hub.call("vtable_edit", { ...edit("a"), dry_run: true });
  const result = await hub.call("vtable_edit", edit("a"), { headers: { "vtable-client": "tester" } });
  for (const args of [edit("b"), edit("z"), { tab: "a" }]) await assert.rejects(hub.call("vtable_edit", args));
  const [{ time, ms, ...first }, ...refused] = lines();
  assert.ok(Math.abs(Date.parse(time) - Date.now()) < 60_000 && ms > 0);
  assert.deepEqual(first, { version: 1, client: "tester", tool: "vtable_edit", tab: "a", args: edit("a"), outcome: "ok", caller_left: false, change_count: 0, changes: [], result });
  assert.deepEqual(refused.map(({ tab, outcome }) => `${tab} ${outcome}`), ["b not_primary", "z tab_gone", "a bad_arguments"]);
  assert.match(refused[2].message, /needs `sql`/);
  if (IS_UNIX) assert.equal(statSync(path).mode & 0o777, 0o600);
});

test("an old log is kept and closed to others, and its torn last line spoils no other", needsUnix("file modes"), async (t) => {
  const { hub, path } = await audited(t, { args: ["--read-only"], content: '{"version":1}\n{"vers' });
  await assert.rejects(hub.call("vtable_edit", edit("a")), { code: "denied" });
  const [old, torn, added] = readFileSync(path, "utf8").split("\n");
  assert.deepEqual([old, torn, JSON.parse(added).outcome, statSync(path).mode & 0o777], ['{"version":1}', '{"vers', "denied", 0o600]);
});

test("a write whose caller has left is logged as it turned out, on one line whatever the page sends", async (t) => {
  const { hub, page, lines } = await audited(t, { manual: true });
  const caller = new AbortController();
  const calling = hub.call("vtable_edit", edit("a"), { signal: caller.signal });
  const call = await page.nextCall();
  const withdrawn = [];
  page.socket.on("message", (data) => withdrawn.push(JSON.parse(data).withdraw));
  caller.abort();
  await assert.rejects(calling);
  await until(() => withdrawn.includes(call.id));
  page.socket.send(`{"remark":{"id":${call.id},"remark":{"changed":{"edit":"e1","total":2,"listed":[{\n"after":\r\n1}]}}}}`);
  page.reply(call);
  const { outcome, caller_left, change_count, changes } = await until(() => lines()[0]);
  assert.deepEqual([call.is_audited, outcome, caller_left, change_count, changes], [true, "ok", true, 2, [{ after: 1 }]]);
});

test("while the log can't be written no write runs, and no line is lost", async (t) => {
  const { hub, page, path, lines } = await audited(t, { manual: true });
  const first = hub.call("vtable_edit", edit("a"));
  const call = await page.nextCall();
  renameSync(path, `${path}.1`);
  mkdirSync(path);
  page.reply(call);
  await first;
  await assert.rejects(hub.call("vtable_edit", edit("a")), { code: "denied", message: /can't write its audit log.*Nothing was changed/ });
  assert.equal(page.calls.length, 1);
  rmdirSync(path);
  await Promise.all([hub.call("vtable_edit", edit("a")), page.nextCall().then(page.reply)]);
  assert.deepEqual(lines().map(({ outcome }) => outcome), ["ok", "denied", "ok"]);
});

test("text that may be a password is withheld, also from calls that were refused", async (t) => {
  const { hub, path, lines } = await audited(t);
  const fill = { tab: "a", action: "fill", css: "#pw" };
  const mistaken = [{ text: "hunter2" }, { password: "hunter2" }, { value: ["hunter2"] }, { action: "type", value: "hunter2" }, { tab: "z", value: "hunter2" }];
  for (const args of [{ value: "hunter2" }, ...mistaken, { action: "press", value: "h" }, { action: "press", value: "Enter" }]) {
    await hub.post(JSON.stringify({ tool: "ui_interact", args: { ...fill, ...args } }));
  }
  assert.doesNotMatch(readFileSync(path, "utf8"), /hunter2/);
  assert.deepEqual(lines().slice(-3).map(({ args }) => `${args.css} ${args.value}`), ["#pw (withheld)", "#pw (withheld)", "#pw Enter"]);
});

test("a log that tools or pages could reach, or that is no file, stops the hub from starting", async () => {
  const [files, site, other] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  symlinkSync(files, join(other, "folder"));
  symlinkSync(join(files, "log.json"), join(other, "link"));
  for (const [path, cause] of [
    [join(files, "log.json"), /can reach it/],
    [join(site, "log.json"), /can reach it/],
    ...onUnix([join(other, "folder/log.json"), /can reach it/], [join(other, "link"), /not a regular file/]),
    [other, /not a regular file/],
    [join(other, "missing/log.json"), /as the audit log/],
  ]) {
    const { code, stderr } = await runHub(["--port", "0", "--out-dir", files, "--static", site, "--audit-log", path]);
    assert.equal(code, 1);
    assert.match(stderr, cause);
  }
  assert.ok(![files, site].some((folder) => existsSync(join(folder, "log.json"))));
});

test("the variable names the log too, and does not get in the way of commands", async (t) => {
  const env = { VTABLE_HUB_AUDIT_LOG: join(temporaryFolder(), "audit.jsonl") };
  const { url, home } = await hubFor(t, { env });
  await runHub(["call", "--url", url, "vtable_edit", JSON.stringify(edit("a"))], { home, env });
  assert.deepEqual(auditLines(env.VTABLE_HUB_AUDIT_LOG).map(({ client, outcome }) => [client, outcome]), [["cli", "tab_gone"]]);
  assert.match((await runHub(["status", "--url", url], { home, env })).stdout, /Audit log: .*audit\.jsonl/);
});

test("page_metrics counts calls, sizes and errors by tool, and made-up names as one", async (t) => {
  const hub = await hubFor(t);
  await assert.rejects(hub.call("vtable_query", { sql: "SELECT 1" }), { code: "no_tab" });
  await attach(hub, "a");
  const sizes = [];
  for (const sql of ["SELECT 1", "SELECT 12345"]) sizes.push(JSON.stringify(await hub.call("vtable_query", { sql })).length);
  for (const tool of ["one", "two"]) await assert.rejects(hub.call(tool));
  const [{ latency_ms, ...query }, unknown, ...rest] = (await hub.call("page_metrics")).tools;
  assert.deepEqual(query, { tool: "vtable_query", count: 3, errors: 1, codes: { no_tab: 1 }, bytes: { mean: sizes[0] + 2, max: sizes[1] } });
  assert.ok(latency_ms.p50 > 0 && latency_ms.p50 <= latency_ms.p95 && latency_ms.p95 <= latency_ms.max);
  assert.deepEqual([unknown.tool, unknown.codes, rest], ["unknown", { unknown_tool: 2 }, []]);
});
