// How the shim uses its connections, seen from a stand-in hub that knows the token and drops them on cue.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { edit } from "../support/fake-page.js";
import { connectShim } from "./mcp-client.js";

const TOKEN = "the-token-of-the-stand-in";

async function standIn(t) {
  const proven = new Set();
  const hub = { proven, calls: [], repliesToDrop: 0 };
  const server = createServer(async (request, response) => {
    const challenge = /^\/health\?challenge=(\w+)$/.exec(request.url)?.[1];
    if (challenge) {
      proven.add(request.socket);
      const proof = createHmac("sha256", TOKEN).update(`vtable-hub:${port}:${challenge}`).digest("hex");
      return response.end(JSON.stringify({ name: "vtable-hub", version: "0", proof }));
    }
    assert.ok(proven.has(request.socket), "the token came on a connection that had no proof");
    hub.calls.push((await json(request)).tool);
    if (hub.repliesToDrop-- > 0) request.socket.destroy();
    else response.end('{"ok":true,"result":{}}');
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  const shim = await connectShim(t, { url: `http://127.0.0.1:${port}` }, { env: { VTABLE_HUB_TOKEN: TOKEN } });
  return { hub, shim };
}

test("a proven connection is used again", async (t) => {
  const { hub, shim } = await standIn(t);
  for (let count = 0; count < 10; count++) await shim.call("vtable_edit", edit("a"));
  assert.equal(hub.calls.length, 10);
  assert.ok(hub.proven.size <= 2, "the look for a hub at start-up may overlap the first call");
});

test("a read whose reply is lost is sent again", async (t) => {
  const { hub, shim } = await standIn(t);
  hub.repliesToDrop = 1;
  assert.deepEqual(await shim.call("vtable_meta"), {});
  assert.deepEqual(hub.calls, ["vtable_meta", "vtable_meta"]);
});

test("a read whose replies are always lost ends in an error", async (t) => {
  const { hub, shim } = await standIn(t);
  hub.repliesToDrop = Infinity;
  await assert.rejects(shim.call("vtable_meta"), { code: "no_hub" });
});

test("a write whose reply is lost is outcome_unknown, and is not sent again", async (t) => {
  const { hub, shim } = await standIn(t);
  hub.repliesToDrop = 1;
  await assert.rejects(shim.call("vtable_edit", edit("a")), { code: "outcome_unknown" });
  await shim.call("vtable_meta");
  assert.deepEqual(hub.calls, ["vtable_edit", "vtable_meta"]);
});
