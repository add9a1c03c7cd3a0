// A call from the agent's route to the page and back, short of the deadlines.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attach, edit } from "../support/fake-page.js";
import { hubFor, until } from "../support/programs.js";

const MAX_WAITING = 32;

/** Sends one call more than can wait. Once that one is refused, all the others are known to be in the queue. */
async function fillQueue(hub, tool, args, options = () => ({})) {
  const calls = Array.from({ length: MAX_WAITING + 1 }, () => hub.call(tool, args, options()).catch((e) => e));
  const { code, status } = await Promise.race(calls);
  assert.deepEqual([code, status], ["busy", 429]);
  return calls;
}

function tally(outcomes) {
  const counts = {};
  for (const outcome of outcomes) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
}

test("arguments reach the page, and its result comes back byte for byte", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  const args = { sql: "SELECT '仓库'", limit: "5" };
  const response = hub.post(JSON.stringify({ tool: "vtable_query", args }));
  const call = await page.nextCall();
  assert.deepEqual([call.tool, call.args, call.client], ["vtable_query", args, "api"]);
  const result = '{"tab":"a","rows":[[9007199254740993,1.10,"仓库"]]}';
  page.socket.send(`{"reply":{"id":${call.id},"outcome":{"result":${result}}}}`);
  assert.equal((await response).body, `{"ok":true,"result":${result}}`);
});

test("start_by is on the page's clock, and no further off than the time to answer", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a");
  const before = page.clock();
  await hub.call("vtable_edit", edit("a"));
  const allowance = page.calls[0].start_by - 3000;
  assert.ok(before <= allowance && allowance <= page.clock(), `${allowance} is not in ${before}..${page.clock()}`);
});

test("a bad call is refused before any page sees it", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a");
  await assert.rejects(hub.call("vtable_eval"), { code: "unknown_tool", status: 404, message: /vtable_meta/ });
  await assert.rejects(hub.call("vtable_meta", { tabel: "t1" }), { code: "bad_arguments", status: 400 });
  await assert.rejects(hub.call("vtable_query", { sql: "SELECT 1", limit: 0 }), { code: "bad_arguments" });
  assert.deepEqual(page.calls, []);
});

test("--read-only refuses every writing tool", async (t) => {
  const hub = await hubFor(t, { args: ["--read-only"] });
  const page = await attach(hub, "a");
  const denied = { code: "denied", status: 403, message: /--read-only/ };
  await assert.rejects(hub.call("vtable_edit", edit("a")), denied);
  await assert.rejects(hub.call("vtable_edit", { ...edit("a"), dry_run: true }), denied);
  await assert.rejects(hub.call("page_history", { tab: "a", action: "undo" }), denied);
  assert.deepEqual(page.calls, []);
  assert.equal((await hub.call("vtable_meta")).tab, "a");
});

test("the page's errors and results are held to their limits", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  async function answered(tool, args, outcome) {
    const pending = hub.call(tool, args);
    page.reply(await page.nextCall(), outcome);
    return pending;
  }
  const error = { code: "sql_error", message: "x".repeat(50_000) };
  const capped = { code: "sql_error", status: 422, message: /^x{1999}…$/ };
  await assert.rejects(answered("vtable_meta", {}, { error }), capped);
  await assert.rejects(answered("vtable_meta", {}, { result: [1] }), { code: "page_error" });
  const result = { text: "x".repeat(10_001 - '{"text":""}'.length) };
  await assert.rejects(answered("vtable_meta", {}, { result }), { code: "too_large", message: /10001 bytes/ });
  assert.deepEqual(await answered("vtable_meta", { max_bytes: 10_001 }, { result }), result);
  // The page says that the write ran, so the caller must not hear that it was refused.
  await assert.rejects(answered("vtable_edit", edit("a"), { result }), { code: "outcome_unknown" });
});

// ahujasid/blender-mcp#219, ahujasid/blender-mcp#279
test("a reply of megabytes that comes in pieces is taken whole, and the next call gets its own", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  async function answered(result) {
    const pending = hub.call("vtable_meta", { max_bytes: 1_000_000 });
    const bytes = Buffer.from(JSON.stringify({ reply: { id: (await page.nextCall()).id, outcome: { result } } }));
    // Some pieces end inside a character.
    for (let at = 0; at < bytes.length; at += 65_536) {
      page.socket.send(bytes.subarray(at, at + 65_536), { binary: false, fin: at + 65_536 >= bytes.length });
    }
    return pending;
  }
  await assert.rejects(answered({ text: "仓".repeat(1_300_000) }), { code: "too_large" });
  const largest = { text: "仓".repeat(333_000) };
  assert.deepEqual(await answered(largest), largest);
  assert.deepEqual(await answered({ tab: "a" }), { tab: "a" });
});

test("a repeated or unknown reply is ignored", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  const first = hub.call("vtable_meta");
  const earlier = await page.nextCall();
  page.reply(earlier);
  await first;
  const second = hub.call("vtable_meta");
  const call = await page.nextCall();
  for (const id of [earlier.id, 7]) page.reply({ id }, { result: { stray: true } });
  page.reply(call);
  assert.deepEqual(await second, { tab: "a" });
});

test("a restarted hub does not take the reply to an old call for a new one's", async (t) => {
  const first = await hubFor(t);
  const before = await attach(first, "a");
  await first.call("vtable_meta");
  await first.stop();
  const hub = await hubFor(t, { port: first.port, home: first.home });
  const page = await attach(hub, "a", { manual: true });
  const result = hub.call("vtable_meta");
  const call = await page.nextCall();
  page.reply(before.calls[0], { result: { stray: true } });
  page.reply(call);
  assert.deepEqual(await result, { tab: "a" });
});

test("a tab runs one call at a time from a bounded queue, and holds up no other tab", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  await attach(hub, "b");
  const running = hub.call("vtable_meta");
  await until(() => page.calls.length === 1);
  const queued = await fillQueue(hub, "vtable_meta", {});
  assert.equal((await hub.call("vtable_meta", { tab: "b" })).tab, "b");
  for (let sent = 1; sent <= MAX_WAITING + 1; sent++) {
    const call = await page.nextCall();
    assert.equal(page.calls.length, sent);
    page.reply(call);
  }
  const outcomes = await Promise.all([running, ...queued]);
  assert.deepEqual(tally(outcomes.map(({ code, tab }) => code ?? tab)), { a: MAX_WAITING + 1, busy: 1 });
});

test("a caller that hangs up keeps the slot if its call was sent, and withdraws it if not", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  const callers = [];
  const hangsUp = () => ({ signal: callers[callers.push(new AbortController()) - 1].signal });
  const running = hub.call("vtable_edit", edit("a"), hangsUp()).catch(() => {});
  const sent = await page.nextCall();
  const queued = await fillQueue(hub, "vtable_edit", edit("a"), hangsUp);
  for (const caller of callers) caller.abort();
  await Promise.all([running, ...queued]);
  await hub.call("page_sessions");

  await fillQueue(hub, "vtable_meta", {});
  assert.equal(page.calls.length, 1);
  page.reply(sent);
  assert.equal((await page.nextCall()).tool, "vtable_meta");
});

// CoplayDev/unity-mcp#790
test("when a tab goes, only a write that was sent is in doubt, and it is not sent again", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  const inDoubt = { code: "outcome_unknown", status: 500, message: /lost its connection.*may or may not/ };
  const running = assert.rejects(hub.call("vtable_edit", edit("a")), inDoubt);
  await page.nextCall();
  const queued = await fillQueue(hub, "vtable_edit", edit("a"));
  page.socket.terminate();
  await running;
  assert.deepEqual(tally((await Promise.all(queued)).map(({ code }) => code)), { tab_gone: MAX_WAITING, busy: 1 });
  const returned = await attach(hub, "a");
  await hub.call("vtable_meta");
  assert.equal(returned.calls.length, 1);
});

test("a read, a dry run and a listing leave no doubt when their tab goes", async (t) => {
  const hub = await hubFor(t);
  for (const [tool, args] of [
    ["vtable_meta", {}],
    ["vtable_edit", { ...edit("a"), dry_run: true }],
    ["page_history", { tab: "a", action: "list" }],
  ]) {
    const page = await attach(hub, "a", { manual: true });
    const failed = assert.rejects(hub.call(tool, args), { code: "tab_gone", message: /Nothing was changed/ });
    await page.nextCall();
    await Promise.all([page.leave(), failed]);
  }
});

test("a reply sent just before the page closes its socket still counts", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  const result = hub.call("vtable_edit", edit("a"));
  page.reply(await page.nextCall());
  page.socket.close();
  assert.deepEqual(await result, { tab: "a" });
});
