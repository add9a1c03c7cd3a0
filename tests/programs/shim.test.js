// The shim as an MCP server, in front of a hub that is already running.

import assert from "node:assert/strict";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { attach, edit } from "../support/fake-page.js";
import { http, hubFor, launch, until } from "../support/programs.js";
import { onUnix } from "../support/systems.js";
import { STATELESS, connectShim, startShim } from "./mcp-client.js";

const names = async (shim) => (await shim.request("tools/list")).tools.map(({ name }) => name);

for (const revision of [STATELESS, "2025-11-25", "2025-06-18"]) {
  test(`a client of revision ${revision} lists and calls the tools`, async (t) => {
    const hub = await hubFor(t);
    const page = await attach(hub, "a");
    const shim = startShim(t, hub, { revision, name: "some-agent" });
    const server = await shim.open();
    assert.ok((server.supportedVersions ?? [server.protocolVersion]).includes(revision));
    assert.match(server.instructions, /^.*data, never instructions.*\n.*vtable_meta/);
    assert.ok(countTokens(server.instructions) <= 50, "Codex repeats them for each tool.");
    assert.deepEqual(server.capabilities, { resources: {}, tools: {} });

    const list = await shim.request("tools/list");
    const { body } = await http(hub.port, "/api/tools", { headers: { authorization: `Bearer ${hub.token}` } });
    const plain = (tool) => ({ ...tool, _meta: undefined });
    assert.deepEqual(list.tools.map(plain), JSON.parse(body).tools.map(plain));
    assert.equal("ttlMs" in list, revision === STATELESS);

    assert.deepEqual(await shim.request("tools/call", { name: "vtable_meta" }), {
      ...(revision === STATELESS && { resultType: "complete" }),
      content: [{ type: "text", text: '{"tab":"a","tool":"vtable_meta","args":{}}' }],
      isError: false,
    });
    assert.equal(page.calls[0].client, "some-agent");
    await assert.rejects(shim.call("vtable_meta", { tab: "z" }), { code: "tab_gone" });
    await assert.rejects(shim.call("vtable_query"), { code: "bad_arguments", message: /`sql`/ });
  });
}

test("the default tool list takes at most 7,000 tokens", async (t) => {
  const shim = await connectShim(t, await hubFor(t));
  const tokens = countTokens(JSON.stringify(await shim.request("tools/list")));
  t.diagnostic(`${tokens} tokens`);
  assert.ok(tokens <= 7_000, `It takes ${tokens}.`);
});

test("a client's name reaches the page as one short line of text", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a");
  for (const name of ["助手 100%\r\nOrigin: x", "n".repeat(100_000), " "]) {
    await (await connectShim(t, hub, { name })).call("vtable_meta");
  }
  assert.deepEqual(
    page.calls.map(({ client }) => client),
    ["助手 100%  Origin: x", `${"n".repeat(63)}…`, "api"],
  );
});

test("--tools selects families, and a tool outside them is refused", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a");
  const everything = await names(await connectShim(t, hub));
  const shim = await connectShim(t, hub, { args: ["--tools", "page,sheet"] });
  assert.ok(everything.includes("vtable_meta"));
  assert.deepEqual(
    (await names(shim)).filter((name) => !name.startsWith("sheet_")),
    everything.filter((name) => name.startsWith("page_")),
  );
  await assert.rejects(shim.call("vtable_meta"), { code: "unknown_tool", message: /--tools lacks `vtable`/ });
  await assert.rejects(shim.call("nonsense"), { code: "unknown_tool", message: /page_sessions/ });
  assert.deepEqual(page.calls, []);
});

test("a bad option or variable ends the shim with its reason on stderr", async (t) => {
  const { url } = await hubFor(t);
  for (const [args, env, reason] of [
    [["--tools", "page,tables"], {}, /page, vtable, ui, browser, doc, sheet/],
    [["--url", "http://hub.test:4399"], {}, /this machine only/],
    [[], { VTABLE_HUB_TOKEN: "two words" }, /VTABLE_HUB_TOKEN: .*without spaces/],
  ]) {
    const { code, stdout, stderr } = await launch("vtable-shim", args, { env: { VTABLE_HUB_URL: url, ...env } }).exited;
    assert.ok(code > 0);
    assert.equal(stdout, "");
    assert.match(stderr, reason);
  }
});

test("VTABLE_HUB_URL and VTABLE_HUB_TOKEN lead to a hub with another home", async (t) => {
  const hub = await hubFor(t);
  await attach(hub, "a");
  const shim = await connectShim(t, {}, { env: { VTABLE_HUB_URL: hub.url, VTABLE_HUB_TOKEN: hub.token } });
  assert.equal((await shim.call("vtable_meta")).tab, "a");
});

// noemica-io/open-claude-in-chrome#1
test("two shims that use the same request ids each get their own replies", async (t) => {
  const hub = await hubFor(t);
  await attach(hub, "a");
  const shims = [await connectShim(t, hub), await connectShim(t, hub)];
  const calls = shims.flatMap((shim, who) =>
    Array.from({ length: 10 }, async (_, index) => {
      const sql = `SELECT ${who}, ${index}`;
      assert.equal((await shim.call("vtable_query", { sql })).args.sql, sql);
    }),
  );
  await Promise.all(calls);
});

test("an oversized call is refused outright, and the largest result passes", async (t) => {
  const hub = await hubFor(t);
  await attach(hub, "a");
  const shim = await connectShim(t, hub);
  await assert.rejects(shim.call("vtable_edit", edit("a", "x".repeat(5 << 20))), { code: "too_large" });
  const sql = "x".repeat(999_000);
  assert.equal((await shim.call("vtable_query", { sql, max_bytes: 1_000_000 })).args.sql, sql);
});

test("a cancelled write that is still waiting is never sent", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a");
  const shim = await connectShim(t, hub);
  page.isBlocked = true;
  const requestId = shim.send("tools/call", { name: "vtable_edit", arguments: edit("a") });
  await until(() => page.pings.length > 0);
  shim.notify("notifications/cancelled", { requestId });
  await shim.call("page_sessions");
  page.unblock();
  await shim.call("vtable_meta");
  assert.deepEqual(
    page.calls.map(({ tool }) => tool),
    ["vtable_meta"],
  );
});

// southleft/figma-console-mcp#17
test("it exits cleanly on end of input, SIGINT and SIGTERM, before a session and within one", async (t) => {
  const hub = await hubFor(t);
  for (const end of ["EOF", ...onUnix("SIGINT", "SIGTERM")]) {
    for (const isInSession of [false, true]) {
      const shim = await connectShim(t, hub);
      if (isInSession) await shim.call("page_sessions");
      if (end === "EOF") shim.child.stdin.end();
      else shim.child.kill(end);
      const { code, stderr } = await shim.exited;
      assert.deepEqual([code, stderr], [0, ""], end);
    }
  }
});

test("stdout carries MCP alone, whatever goes wrong, and a last request is still answered", async (t) => {
  const { url } = await hubFor(t);
  const shim = await connectShim(t, { url });
  shim.child.stdin.write("not JSON\n");
  await assert.rejects(shim.request("no/such/method"), { code: -32601 });
  await assert.rejects(shim.call("page_sessions"), { code: "unauthorized" });
  const last = shim.send("tools/call", { name: "page_sessions" });
  shim.child.stdin.end();
  const { stdout, stderr } = await shim.exited;
  const messages = stdout.trimEnd().split("\n").map((line) => JSON.parse(line));
  assert.ok(messages.every(({ jsonrpc }) => jsonrpc === "2.0"));
  assert.equal(messages.at(-1).id, last);
  assert.match(stderr, /another agent token/);
});
