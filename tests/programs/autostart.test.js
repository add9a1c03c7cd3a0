// The shim starts a hub when there is none.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { attach, edit } from "../support/fake-page.js";
import { binary, freePort, http, hubAt, hubFor, storedToken, temporaryFolder, until } from "../support/programs.js";
import { needsUnix } from "../support/systems.js";
import { connectShim } from "./mcp-client.js";

const isUp = ({ port }) => http(port, "/health").then(Boolean, () => false);

async function pidOf({ port, home, token = storedToken(home, "agent-token") }) {
  const { body } = await http(port, "/api/status", { headers: { authorization: `Bearer ${token}` } });
  return JSON.parse(body).result.pid;
}

/** A home and a port with no hub. The one that a shim starts there is stopped when the test ends. */
async function vacancy(t, token) {
  const port = await freePort();
  const place = { port, url: `http://127.0.0.1:${port}`, home: temporaryFolder(), token };
  t.after(async () => (await isUp(place)) && process.kill(await pidOf(place)));
  return place;
}

/** A copy of the shim with no hub beside it. */
function loneShim() {
  const program = join(temporaryFolder(), basename(binary("vtable-shim")));
  copyFileSync(binary("vtable-shim"), program);
  return program;
}

test("a hub is there for pages before the first call, and outlives the shim's process group", needsUnix("process groups"), async (t) => {
  const place = await vacancy(t);
  const shim = await connectShim(t, place, { detached: true });
  await until(() => isUp(place));
  const hub = hubAt(place);
  await attach(hub, "a");
  process.kill(-shim.child.pid, "SIGKILL");
  // This waits for the shim's streams to close, which they would not if the hub shared them.
  await shim.exited;
  assert.equal((await hub.call("vtable_meta")).tab, "a");
});

// leancoderkavy/premiere-pro-mcp#279
test("five shims started at once share one hub, and any of them may exit", async (t) => {
  const place = await vacancy(t);
  const shims = await Promise.all(Array.from({ length: 5 }, () => connectShim(t, place)));
  await Promise.all(shims.map((shim) => shim.call("page_sessions")));
  await attach(hubAt(place), "a");
  const pid = await pidOf(place);
  while (shims.length > 0) {
    for (const shim of shims) assert.equal((await shim.call("vtable_meta")).tab, "a");
    const leaving = shims.shift();
    leaving.child.stdin.end();
    await leaving.exited;
  }
  assert.equal(await pidOf(place), pid);
});

test("a hub that dies during a write leaves it in doubt, and the next call starts another", async (t) => {
  const place = await vacancy(t);
  const first = await hubFor(t, place);
  const page = await attach(first, "a", { manual: true });
  const shim = await connectShim(t, place);
  const inDoubt = assert.rejects(shim.call("vtable_edit", edit("a")), { code: "outcome_unknown" });
  await page.nextCall();
  await Promise.all([first.stop("SIGKILL"), inDoubt]);
  assert.deepEqual((await shim.call("page_sessions")).tabs, []);
  assert.notEqual(await pidOf(place), first.pid);
});

test("a started hub exits when idle, and a write after that is known not to have run", async (t) => {
  const place = await vacancy(t);
  const shim = await connectShim(t, place, { hubIdle: 2 });
  await shim.call("page_sessions");
  await until(async () => !(await isUp(place)));
  await assert.rejects(shim.call("vtable_edit", edit("a")), { code: "tab_gone" });
});

test("a token from the environment reaches the hub, but not through its arguments", needsUnix("ps"), async (t) => {
  const token = "a-token-from-the-environment";
  const place = await vacancy(t, token);
  await (await connectShim(t, place, { env: { VTABLE_HUB_TOKEN: token } })).call("page_sessions");
  const commandLine = execFileSync("ps", ["-o", "args=", "-p", String(await pidOf(place))], { encoding: "utf8" });
  assert.match(commandLine, /vtable-hub --port=\d+ --exit-when-idle=\d+$/m);
});

test("the hub is looked for on PATH too; without one the tools are still listed", async (t) => {
  const [place, program] = [await vacancy(t), loneShim()];
  const stranded = await connectShim(t, place, { program, env: { PATH: temporaryFolder() } });
  assert.ok((await stranded.request("tools/list")).tools.length > 0);
  await assert.rejects(stranded.call("page_sessions"), { code: "no_hub", message: /beside vtable-shim or on PATH/ });
  const shim = await connectShim(t, place, { program, env: { PATH: dirname(binary("vtable-hub")) } });
  assert.deepEqual((await shim.call("page_sessions")).tabs, []);
});

test("a hub that fails to start is reported with the command that shows why", async (t) => {
  const place = await vacancy(t);
  mkdirSync(join(place.home, ".vtable-bridge"));
  writeFileSync(join(place.home, ".vtable-bridge/page-token"), "");
  const shim = await connectShim(t, place);
  await assert.rejects(shim.call("page_sessions"), { code: "no_hub", message: /run: vtable-hub --port \d+/ });
});
