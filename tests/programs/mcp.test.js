// /mcp and its guards, the resources that need no page, and the streamed form of /api/call.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attach } from "../support/fake-page.js";
import { WAYS, connectMcp } from "../support/mcp.js";
import { http, hubFor, until } from "../support/programs.js";
import { connectShim } from "./mcp-client.js";

const INITIALIZE = { method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "raw", version: "1" } } };

function post(hub, message, headers, path = "/mcp") {
  const all = { authorization: `Bearer ${hub.token}`, "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  return http(hub.port, path, { method: "POST", headers: all, body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }) });
}

for (const way of WAYS) {
  test(`tools and resources over ${way.title}`, async (t) => {
    const hub = await hubFor(t);
    const client = await connectMcp(t, hub, { ...way, name: "some-agent" });
    const { tools } = await client.listTools();
    const catalog = JSON.parse((await http(hub.port, "/api/tools", { headers: { authorization: `Bearer ${hub.token}` } })).body);
    assert.deepEqual(tools.map(({ name }) => name), catalog.tools.map(({ name }) => name));
    assert.deepEqual(
      tools.filter(({ _meta }) => _meta).map(({ name, _meta }) => [name, _meta.ui.resourceUri]),
      ["vtable_query", "vtable_edit"].map((name) => [name, "ui://vtable/result.html"]),
    );

    assert.equal(await client.read("vtable://guide"), (await http(hub.port, "/llms.txt")).body);
    assert.ok((await client.read("vtable://bridge.js")) === (await http(hub.port, "/bridge.js")).body);
    await assert.rejects(client.read("vtable://methods"), ({ data }) => data.code === "no_tab");
    await assert.rejects(client.read("vtable://methodsx"), /Use one of: vtable:\/\/guide/);

    const page = await attach(hub, "a");
    const { content, structuredContent } = await client.callTool({ name: "vtable_query", arguments: { sql: "SELECT 1" } });
    assert.deepEqual([content, structuredContent], [[{ type: "text", text: '{"tab":"a","tool":"vtable_query","args":{"sql":"SELECT 1"}}' }], undefined]);
    await assert.rejects(client.call("vtable_methods"), { code: "unknown_tool", message: /There is no tool/ });
    await assert.rejects(client.call("vtable_meta", { tab: "z" }, { onprogress() {} }), { code: "tab_gone" });
    assert.deepEqual(page.calls.map((call) => call.client), ["some-agent"]);
  });
}

test("the shim lists resources and reads its own while the hub refuses it", async (t) => {
  const { url } = await hubFor(t);
  const shim = await connectShim(t, { url });
  const { resources } = await shim.request("resources/list");
  assert.deepEqual(resources.map(({ uri }) => uri), ["vtable://guide", "vtable://bridge.js", "vtable://methods", "ui://vtable/result.html"]);
  assert.equal((await shim.request("resources/templates/list")).resourceTemplates[0].uriTemplate, "vtable://methods/{table}");
  assert.equal((await shim.request("resources/read", { uri: resources[3].uri })).contents[0].mimeType, "text/html;profile=mcp-app");
  await assert.rejects(shim.request("resources/read", { uri: "vtable://bridge.js" }), ({ data }) => data.code === "unauthorized");
});

test("/mcp wants the agent token, the hub's Host, no other Origin, and a body within the limit", async (t) => {
  const hub = await hubFor(t);
  for (const [headers, status] of [
    [{}, 200],
    [{ origin: hub.url }, 200],
    [{ origin: hub.url, authorization: "" }, 401],
    [{ authorization: `Bearer ${hub.pageToken}` }, 401],
    [{ host: `rebound.test:${hub.port}`, origin: `http://rebound.test:${hub.port}` }, 403],
    [{ origin: "http://localhost:5173" }, 403],
    [{ origin: "null" }, 403],
  ]) {
    assert.equal((await post(hub, INITIALIZE, headers)).status, status, JSON.stringify(headers));
  }
  for (const method of ["GET", "DELETE"]) assert.equal((await http(hub.port, "/mcp", { method })).status, 401);
  assert.equal((await post(hub, { ...INITIALIZE, padding: "x".repeat(4 << 20) })).status, 413);
});

test("?tools= selects families", async (t) => {
  const hub = await hubFor(t);
  for (const isStateless of [true, false]) {
    const client = await connectMcp(t, hub, { isStateless, query: "?tools=page,ui" });
    assert.deepEqual([...new Set((await client.listTools()).tools.map(({ name }) => name.split("_")[0]))], ["page", "ui"]);
    await assert.rejects(client.call("vtable_meta"), { code: "unknown_tool", message: /lacks `vtable`/ });
  }
  for (const [query, reason] of [["tools=page,tables", /`tables` is not a family.*page, vtable/], ["tool=page", /expected `tools`/]]) {
    const { status, body } = await post(hub, INITIALIZE, {}, `/mcp?${query}`);
    assert.equal(status, 400);
    assert.match(JSON.parse(body).error.message, reason);
  }
});

test("max_bytes is lowered to what the client or its transport takes, or to what the user says", async (t) => {
  const hub = await hubFor(t);
  await attach(hub, "a");
  const given = async (client, tool = "vtable_meta", max_bytes = 1_000_000) => (await client.call(tool, { max_bytes })).args.max_bytes;
  const codex = await connectShim(t, hub, { name: "codex-mcp-client" });
  assert.deepEqual([await given(codex), await given(codex, "vtable_meta", 10_500), await given(codex, "ui_screenshot")], [11_000, 10_500, 1_000_000]);
  await assert.rejects(given(codex, "vtable_meta", 1_000_001), { code: "bad_arguments" });
  const others = [
    await connectShim(t, hub),
    await connectShim(t, hub, { name: "codex-mcp-client", args: ["--max-bytes", "19000"] }),
    await connectMcp(t, hub),
    await connectMcp(t, hub, { name: "claude-code", isStateless: true }),
    await connectMcp(t, hub, { name: "claude-code", query: "?max_bytes=900000" }),
  ];
  assert.deepEqual(await Promise.all(others.map((client) => given(client))), [1_000_000, 19_000, 500_000, 40_000, 900_000]);
  assert.match((await post(hub, INITIALIZE, {}, "/mcp?max_bytes=5")).body, /from 10000 to 1000000/);
});

test("ending a session is answered with 204", async (t) => {
  const hub = await hubFor(t);
  const session = { "mcp-session-id": (await post(hub, INITIALIZE)).headers["mcp-session-id"] };
  assert.equal((await http(hub.port, "/mcp", { method: "DELETE", headers: { ...session, authorization: `Bearer ${hub.token}` } })).status, 204);
  assert.equal((await post(hub, { method: "ping" }, session)).status, 404);
});

test("the 65th session closes the one that has gone unused longest", async (t) => {
  const hub = await hubFor(t);
  const open = async () => (await post(hub, INITIALIZE)).headers["mcp-session-id"];
  const ping = async (id) => (await post(hub, { method: "ping" }, { "mcp-session-id": id })).status;
  const ids = [];
  while (ids.length < 64) ids.push(await open());
  assert.equal(await ping(ids[0]), 200);
  const newest = await open();
  await until(async () => (await ping(ids[1])) === 404);
  assert.deepEqual([await ping(ids[0]), await ping(ids[2]), await ping(newest)], [200, 200, 200]);
});

test("/api/call streams a call's stages to a caller that asks, and then the reply on one line", async (t) => {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  const answer = hub.post(JSON.stringify({ tool: "vtable_meta" }), { headers: { accept: "application/x-ndjson" } });
  const { id } = await page.nextCall();
  page.socket.send(JSON.stringify({ reply: { id, outcome: { result: { tab: "a" } } } }, null, 1));
  const lines = (await answer).body.trimEnd().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(lines.slice(-2), [{ stage: "running" }, { ok: true, result: { tab: "a" } }]);
});
