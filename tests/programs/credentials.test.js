// The two tokens: what each allows, where they are kept, and who gets to see them.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { chmodSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { attach, edit } from "../support/fake-page.js";
import { http, hubAt, hubFor, runHub, temporaryFolder } from "../support/programs.js";
import { IS_UNIX } from "../support/systems.js";
import { connectShim } from "./mcp-client.js";

/** A listener that is not a hub. It keeps the path and headers of every request. */
async function impostor(t, respond, port = 0) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push({ url: request.url, headers: request.headers });
    respond(request, response);
  }).listen(port, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

test("neither token does the other's job", async (t) => {
  const hub = await hubFor(t);
  await assert.rejects(hubAt({ ...hub, token: hub.pageToken }).call("page_sessions"), { code: "unauthorized" });
  await assert.rejects(attach(hub, "a", { hello: { token: hub.token } }), { code: 4401 });
  const { code, stderr } = await runHub(["--port", "0", "--token", "same", "--page-token", "same"]);
  assert.equal(code, 1);
  assert.match(stderr, /must differ/);
});

test("a page can't call tools or choose its role", async (t) => {
  const hub = await hubFor(t);
  const primary = await attach(hub, "a");
  const upstart = await attach(hub, "b", { hello: { role: "primary" } });
  upstart.send({ call: { id: 1, tool: "vtable_edit", args: edit("a"), client: "b", start_by: 9e9 } });
  assert.equal((await upstart.closed).code, 4400);
  assert.deepEqual([upstart.roles, primary.roles, primary.calls], [["observer"], ["primary"], []]);
});

test("a newcomer can't take a tab's id, see its calls or answer them", async (t) => {
  const hub = await hubFor(t);
  const primary = await attach(hub, "a", { manual: true });
  await assert.rejects(attach(hub, "a"), { code: 4409 });
  const other = await attach(hub, "b");
  const result = hub.call("vtable_meta");
  const call = await primary.nextCall();
  other.reply(call, { result: { forged: true } });
  await other.leave();
  primary.reply(call);
  assert.deepEqual(await result, { tab: "a" });
  assert.deepEqual([primary.roles, other.calls], [["primary"], []]);
});

test("tokens are random, private to the user, and kept between runs", async (t) => {
  const [first, elsewhere] = [await hubFor(t), await hubFor(t)];
  const tokens = [first.token, first.pageToken, elsewhere.token, elsewhere.pageToken];
  for (const token of tokens) assert.match(token, /^[0-9a-f]{48}$/);
  assert.equal(new Set(tokens).size, 4);

  const paths = ["", "agent-token", "page-token"].map((name) => join(first.home, ".vtable-bridge", name));
  const modes = () => paths.map((path) => statSync(path).mode & 0o777);
  if (IS_UNIX) assert.deepEqual(modes(), [0o700, 0o600, 0o600]);
  await first.stop();
  for (const path of paths) chmodSync(path, 0o755);
  const again = await hubFor(t, { home: first.home, port: first.port });
  assert.deepEqual([again.token, again.pageToken], tokens.slice(0, 2));
  if (IS_UNIX) assert.deepEqual(modes(), [0o700, 0o600, 0o600]);
});

test("an empty token file is an error, not an empty token", async (t) => {
  const { home } = await hubFor(t);
  writeFileSync(join(home, ".vtable-bridge/agent-token"), "\n");
  const { code, stderr } = await runHub(["--port", "0"], { home });
  assert.equal(code, 1);
  assert.match(stderr, /agent-token: .*delete the file/);
});

test("no token is in a log, in a result or in the help", async (t) => {
  const hub = await hubFor(t);
  const url = `http://localhost/?page=2&access_token=app-secret#token=${hub.pageToken}`;
  await attach(hub, "a", { info: { title: `Copy of ${hub.pageToken}`, url } });
  await assert.rejects(attach(hub, "b", { hello: { token: hub.token } }));
  const sessions = await hub.call("page_sessions");
  assert.equal(sessions.tabs[0].url, "http://localhost/?page=2");
  const options = { home: hub.home, env: { VTABLE_HUB_URL: hub.url, VTABLE_HUB_TOKEN: hub.token } };
  const said = [sessions, await runHub(["status"], options), await runHub(["--help"], options), await hub.stop()];
  assert.doesNotMatch(JSON.stringify(said), new RegExp(`${hub.token}|${hub.pageToken}`));
});

test("no response gives a stranger a token, and none sets a cookie", async (t) => {
  const site = temporaryFolder();
  writeFileSync(join(site, "index.html"), "<!doctype html>");
  const hub = await hubFor(t, { args: ["--static", site] });
  for (const path of ["/", "/bridge.js", "/health", "/health?challenge=", "/bridge", "/api/status", "/missing"]) {
    const response = await http(hub.port, path);
    assert.doesNotMatch(JSON.stringify(response), new RegExp(`${hub.token}|${hub.pageToken}`), path);
    assert.equal(response.headers["set-cookie"], undefined);
  }
  assert.equal((await hub.post('{"tool":"page_sessions"}')).headers["set-cookie"], undefined);
});

test("/health proves the agent token for one challenge and one port", async (t) => {
  const hub = await hubFor(t);
  assert.deepEqual(Object.keys(JSON.parse((await http(hub.port, "/health")).body)), ["name", "version"]);
  const { name, proof } = JSON.parse((await http(hub.port, "/health?challenge=abc")).body);
  assert.equal(name, "vtable-hub");
  assert.equal(proof, createHmac("sha256", hub.token).update(`vtable-hub:${hub.port}:abc`).digest("hex"));
});

test("a listener that is not the hub never sees the token", async (t) => {
  const hub = await hubFor(t);
  const disguises = {
    "a web server": ["no_hub", (_, response) => response.end("<h1>It works</h1>")],
    "a redirect": ["no_hub", ({ url }, response) => response.writeHead(307, { location: hub.url + url }).end()],
    "a copied name": ["unauthorized", (_, response) => response.end('{"name":"vtable-hub","version":"1"}')],
    "a relay": ["unauthorized", async ({ url }, response) => response.end((await http(hub.port, url)).body)],
  };
  for (const [disguise, [code, respond]] of Object.entries(disguises)) {
    const { url, seen } = await impostor(t, respond);
    const shim = await connectShim(t, { url, home: hub.home });
    await assert.rejects(shim.call("page_sessions"), { code }, disguise);
    const { stderr } = await runHub(["call", "page_sessions", "--url", url], { home: hub.home });
    assert.equal(JSON.parse(stderr).code, code, disguise);
    assert.ok(seen.length > 0 && seen.every((request) => request.url.startsWith("/health?")), disguise);
    assert.doesNotMatch(JSON.stringify(seen), new RegExp(hub.token), disguise);
  }
});

test("a listener that takes over a stopped hub's port is challenged afresh", async (t) => {
  const hub = await hubFor(t);
  const shim = await connectShim(t, hub);
  await shim.call("page_sessions");
  await hub.stop();
  const successor = await impostor(t, (_, response) => response.end("{}"), hub.port);
  await assert.rejects(shim.call("page_sessions"), { code: "no_hub", message: /not a vtable-hub/ });
  assert.doesNotMatch(JSON.stringify(successor.seen), new RegExp(hub.token));
});

test("the shim uses no proxy", async (t) => {
  const hub = await hubFor(t);
  const proxy = await impostor(t, (_, response) => response.end());
  const env = { http_proxy: proxy.url, HTTP_PROXY: proxy.url, ALL_PROXY: proxy.url };
  const shim = await connectShim(t, hub, { env });
  assert.deepEqual((await shim.call("page_sessions")).tabs, []);
  assert.deepEqual(proxy.seen, []);
});
