// What the listener lets in: addresses, hosts, origins, methods and sizes.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { attach, openSocket } from "../support/fake-page.js";
import { http, hubFor, temporaryFolder, until } from "../support/programs.js";

const AGENT_ROUTES = [
  ["POST", "/api/call"],
  ["GET", "/api/tools"],
  ["GET", "/api/status"],
];
const SESSIONS = JSON.stringify({ tool: "page_sessions" });
const MAX_BYTES = 4 << 20;
const MAX_TABS = 32;
const MAX_STRANGERS = 128;

const refusal = ({ status, body }) => [status, JSON.parse(body).error.code];

// lgazo/drawio-mcp-server#50
test("it listens on 127.0.0.1 and on no other address", async (t) => {
  const hub = await hubFor(t);
  assert.equal((await http(hub.port, "/health")).status, 200);
  // A listener on all interfaces would answer on these too.
  for (const host of process.platform === "linux" ? ["127.0.0.2", "::1"] : ["::1"]) {
    await assert.rejects(once(connect(hub.port, host), "connect"), host);
  }
});

test("every route refuses a Host that is not the hub's", async (t) => {
  const site = temporaryFolder();
  writeFileSync(join(site, "index.html"), "<p>private</p>");
  const hub = await hubFor(t, { args: ["--static", site] });
  const routes = [...AGENT_ROUTES, ...["/health", "/bridge.js", "/", "/missing"].map((path) => ["GET", path])];
  const { port } = hub;
  for (const host of [`rebound.test:${port}`, `localhost.rebound.test:${port}`, "localhost", "127.0.0.1:1"]) {
    for (const [method, path] of routes) {
      const headers = { host, authorization: `Bearer ${hub.token}` };
      assert.deepEqual(refusal(await http(port, path, { method, headers })), [403, "denied"], `${host} ${path}`);
    }
    await assert.rejects(openSocket(hub, { origin: hub.url, headers: { host } }), /403/);
  }
  assert.equal((await http(port, "/health", { setHost: false })).status, 403);
  assert.equal((await http(port, "/", { headers: { host: `localhost:${port}` } })).status, 200);
});

test("agent routes need the token as a bearer header, even with no Origin", async (t) => {
  const hub = await hubFor(t);
  const attempts = [
    {},
    { authorization: "Bearer " },
    { authorization: `Bearer ${hub.token.slice(0, -1)}` },
    { authorization: `Basic ${hub.token}` },
    { cookie: `token=${hub.token}` },
  ];
  for (const [method, path] of AGENT_ROUTES) {
    for (const headers of attempts) {
      const response = await http(hub.port, `${path}?token=${hub.token}`, { method, headers });
      assert.deepEqual(refusal(response), [401, "unauthorized"]);
      assert.equal(response.headers["www-authenticate"], "Bearer");
    }
  }
});

test("agent routes refuse any Origin, and only bridge.js speaks CORS", async (t) => {
  const hub = await hubFor(t, { args: ["--allow-origin", "https://app.test"] });
  for (const origin of [hub.url, "https://app.test", "null"]) {
    const headers = { origin, authorization: `Bearer ${hub.token}`, "access-control-request-method": "POST" };
    for (const [method, path] of [...AGENT_ROUTES, ["OPTIONS", "/api/call"]]) {
      const response = await http(hub.port, path, { method, headers });
      assert.deepEqual(refusal(response), [403, "denied"]);
      assert.doesNotMatch(Object.keys(response.headers).join(), /access-control/);
    }
    for (const path of ["/health", "/bridge.js"]) {
      const response = await http(hub.port, path, { headers: { origin } });
      assert.equal(response.status, 200);
      const cors = Object.entries(response.headers).filter(([name]) => name.startsWith("access-control"));
      assert.deepEqual(cors, path === "/bridge.js" ? [["access-control-allow-origin", "*"]] : []);
    }
  }
});

test("a call is JSON of one shape, by POST, and of bounded size", async (t) => {
  const hub = await hubFor(t);
  const asForm = await hub.post(SESSIONS, { headers: { "content-type": "text/plain" } });
  assert.deepEqual(refusal(asForm), [415, "bad_arguments"]);
  for (const body of ["", "{", "{}", '{"tool":"page_sessions","args":[]}', '{"tool":"page_sessions","arg":{}}']) {
    assert.deepEqual(refusal(await hub.post(body)), [400, "bad_arguments"], body);
  }
  const byGet = await http(hub.port, "/api/call", { headers: { authorization: `Bearer ${hub.token}` } });
  assert.deepEqual(refusal(byGet), [405, "bad_arguments"]);
  assert.deepEqual(refusal(await hub.post(SESSIONS.padEnd(MAX_BYTES + 1))), [413, "too_large"]);
  assert.equal((await hub.post(SESSIONS.padEnd(MAX_BYTES))).status, 200);
});

test("the socket is for loopback origins and those of --allow-origin", async (t) => {
  const args = ["--allow-origin", "HTTPS://App.test:443/", "--allow-origin", "http://intranet.test:8080"];
  const hub = await hubFor(t, { args });
  const allowed = ["http://127.0.0.1:1", "https://localhost", "http://[::1]:3000", "https://app.test", args[3]];
  for (const [index, origin] of allowed.entries()) await attach(hub, `tab${index}`, { origin });
  const refused = ["http://app.test", "https://app.test:444", "https://x.app.test", "http://localhost.app.test"];
  for (const origin of [...refused, "null", "file://", undefined]) {
    await assert.rejects(openSocket(hub, { origin }), /403/, origin);
  }
  assert.equal((await hub.call("page_sessions")).tabs.length, allowed.length);
});

test("a socket must open with a hello of this protocol that holds the page token", async (t) => {
  const hub = await hubFor(t);
  await assert.rejects(attach(hub, "a", { hello: { token: "guess" } }), { code: 4401, message: /snippet/ });
  await assert.rejects(attach(hub, "not an id"), { code: 4400 });
  for (const [message, code] of [
    ['{"hello":{"protocol":2,"credentials":[]}}', 4426],
    ['{"hello":{"protocol":1}}', 4400],
    ['"working"', 4400],
    [Buffer.from("binary"), 4400],
  ]) {
    const { socket, closed } = await openSocket(hub);
    socket.send(message);
    assert.equal((await closed).code, code, String(message));
  }
  assert.deepEqual((await hub.call("page_sessions")).tabs, []);
});

// ahujasid/blender-mcp#219
test("an oversized frame costs its tab the connection, and no one else", async (t) => {
  const hub = await hubFor(t);
  const greedy = await attach(hub, "greedy");
  await attach(hub, "modest");
  greedy.socket.send('"working"'.padEnd(MAX_BYTES + 1));
  await greedy.closed;
  await assert.rejects(hub.call("vtable_meta", { tab: "greedy" }), { code: "tab_gone", message: /oversized/ });
  assert.equal((await hub.call("vtable_meta")).tab, "modest");
});

test("tabs are capped, and a place that is freed can be taken", async (t) => {
  const hub = await hubFor(t);
  const pages = await Promise.all(Array.from({ length: MAX_TABS }, (_, index) => attach(hub, `tab${index}`)));
  await assert.rejects(attach(hub, "late"), { code: 4429 });
  await pages[0].leave();
  assert.deepEqual((await attach(hub, "late")).roles, ["observer"]);
});

test("connections with no token are capped, and keep out neither tabs nor agents", async (t) => {
  const hub = await hubFor(t);
  await attach(hub, "before");
  const mute = await openSocket(hub);
  let open = 0;
  for (let count = 0; count < 2 * MAX_STRANGERS; count++) {
    const stranger = connect(hub.port, "127.0.0.1").resume();
    await once(stranger, "connect");
    open++;
    stranger.on("close", () => open--);
  }
  await until(() => open <= MAX_STRANGERS);
  await mute.closed;
  await attach(hub, "after");
  for (const tab of ["before", "after"]) assert.equal((await hub.call("vtable_meta", { tab })).tab, tab);
});

test("/bridge.js is a script that browsers revalidate", async (t) => {
  const hub = await hubFor(t);
  const { status, headers, body } = await http(hub.port, "/bridge.js");
  assert.deepEqual(
    [status, headers["content-type"], headers["x-content-type-options"], headers["cache-control"]],
    [200, "text/javascript; charset=utf-8", "nosniff", "no-cache"],
  );
  assert.match(body, /WebAssembly/);
  const held = (etag) => http(hub.port, "/bridge.js", { headers: { "if-none-match": etag } });
  assert.deepEqual([(await held(headers.etag)).status, (await held('"older"')).status], [304, 200]);
});
