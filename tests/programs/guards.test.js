// config.toml, `vtable-hub stop`, and the guards that pass from one hub to the next.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attach, edit } from "../support/fake-page.js";
import { auditLines } from "../support/logs.js";
import { freePort, http, hubAt, hubFor, runHub, temporaryFolder, until } from "../support/programs.js";
import { needsUnix } from "../support/systems.js";
import { connectShim } from "./mcp-client.js";

const DENIED = { code: "denied", message: /read-only/ };
/** With no page, this is how a write ends that the hub lets through. */
const ALLOWED = { code: "tab_gone" };
const sample = (name) => readFileSync(join(import.meta.dirname, "../released/samples", name), "utf8");

/** A home and a port of the test's own. Whichever hub is there at the end is stopped. */
async function placeFor(t, token) {
  const [port, home] = [await freePort(), temporaryFolder()];
  const state = join(home, ".vtable-bridge");
  mkdirSync(join(state, "hubs"), { recursive: true });
  const run = (...args) => runHub(["--port", String(port), ...args], { home, env: token && { VTABLE_HUB_TOKEN: token } });
  const [config, record] = [join(state, "config.toml"), join(state, `hubs/${port}.json`)];
  t.after(() => {
    rmSync(config, { force: true });
    return run("stop");
  });
  return { port, home, url: `http://127.0.0.1:${port}`, state, config, record, run };
}

const statusOf = async ({ port, token }) => JSON.parse((await http(port, "/api/status", { headers: { authorization: `Bearer ${token}` } })).body).result;

test("a hub that a shim starts keeps the guards of one that was killed, until `stop`", async (t) => {
  const place = await placeFor(t);
  const [log, files] = [join(place.home, "audit.jsonl"), temporaryFolder()];
  const first = await hubFor(t, { ...place, args: ["--read-only", "--audit-log", log, "--out-dir", files, "--browser-origin", "https://app.test"] });
  const shim = await connectShim(t, place);
  const recorded = readFileSync(place.record, "utf8");
  await first.stop("SIGKILL");
  await assert.rejects(shim.call("vtable_edit", edit("a")), DENIED);
  await assert.rejects(shim.call("browser_open", { url: place.url }), { code: "denied", message: /origin/ });
  assert.deepEqual([auditLines(log).map(({ outcome }) => outcome), readFileSync(place.record, "utf8")], [["denied"], recorded]);

  // The agent token ends a hub, but lifts nothing.
  await http(place.port, "/api/stop", { method: "POST", headers: { authorization: `Bearer ${first.token}` } });
  await until(() => http(place.port, "/health").then(() => false, () => true));
  await assert.rejects(shim.call("vtable_edit", edit("a")), DENIED);

  const { code, stdout } = await place.run("stop");
  assert.equal(code, 0);
  assert.match(stdout, /^Stopped the hub .*\n.*will not have --read-only --audit-log .* --out-dir .* --browser-origin/);
  await assert.rejects(shim.call("vtable_edit", edit("a")), ALLOWED);
  assert.equal(auditLines(log).length, 2);
});

test("a hub started by hand keeps the guards of one that died, but not of one that its user ended", needsUnix("signals"), async (t) => {
  const place = await placeFor(t);
  await (await hubFor(t, { ...place, args: ["--read-only"] })).stop("SIGKILL");
  const second = await hubFor(t, place);
  await assert.rejects(second.call("vtable_edit", edit("a")), DENIED);
  assert.match((await second.stop("SIGINT")).stderr, /keeps --read-only from the last one.*vtable-hub stop/);
  await assert.rejects((await hubFor(t, place)).call("vtable_edit", edit("a")), ALLOWED);
  assert.equal(existsSync(place.record), false);
});

test("a shim's hub keeps them however the last one ended, and does not start without them", async (t) => {
  const [place, logs] = [await placeFor(t), temporaryFolder()];
  await (await hubFor(t, { ...place, env: { VTABLE_HUB_AUDIT_LOG: join(logs, "audit.jsonl") } })).stop();
  rmSync(logs, { recursive: true });
  const shim = await connectShim(t, place);
  await assert.rejects(shim.call("page_sessions"), { code: "no_hub", message: /keeps --audit-log .* as the audit log/ });
  writeFileSync(place.record, "{");
  await assert.rejects(shim.call("page_sessions"), { code: "no_hub", message: /can't read .*vtable-hub stop --port/ });
  assert.match((await place.run("stop")).stdout, /^No hub is running/);
  assert.deepEqual((await shim.call("page_sessions")).tabs, []);
});

test("`stop` lets a write end and be audited, and needs the agent token", async (t) => {
  const place = await placeFor(t);
  const log = join(place.home, "audit.jsonl");
  const hub = await hubFor(t, { ...place, args: ["--audit-log", log] });
  assert.equal((await http(place.port, "/api/stop", { method: "POST" })).status, 401);
  assert.equal((await place.run("stop", "--token", "not-the-token-of-this-hub")).code, 1);
  assert.equal(existsSync(place.record), true);
  const page = await attach(hub, "a", { manual: true });
  const writing = hub.call("vtable_edit", edit("a"));
  const call = await page.nextCall();
  const stopping = place.run("stop");
  await until(() => !existsSync(place.record));
  await assert.rejects(hub.call("vtable_edit", edit("a")), { code: "busy", message: /stopping/ });
  page.reply(call);
  assert.deepEqual([(await writing).tab, (await stopping).code, (await hub.exited).code], ["a", 0, 0]);
  assert.deepEqual(auditLines(log).map(({ outcome }) => outcome), ["busy", "ok"]);
});

test("the sample of config.toml holds for a shim's hub and for the commands, and flags override it", async (t) => {
  const [token, pageToken] = ["agent", "page"].map((kind) => `the-${kind}-token-of-the-sample`);
  const place = await placeFor(t, token);
  mkdirSync(join(place.home, "site"));
  writeFileSync(join(place.home, "site/index.html"), "The site");
  // As Notepad saves it.
  writeFileSync(place.config, `\uFEFF${sample("config.toml").replace("4399", place.port).replaceAll("\n", "\r\n")}`);
  // This contacts no hub. Were the port in the file ignored, the test must end before the shim tries the default one.
  assert.match((await runHub(["config", "codex"], { home: place.home })).stdout, new RegExp(`--url .*:${place.port}`));
  const shim = await connectShim(t, { home: place.home });
  await assert.rejects(shim.call("vtable_edit", edit("a")), DENIED);
  await assert.rejects(shim.call("browser_open", { url: place.url }), { code: "denied", message: /origin/ });
  const status = await statusOf({ ...place, token });
  assert.deepEqual([status.allowed_origins, status.page_token], [["https://erp.example.com"], pageToken]);
  assert.equal(auditLines(join(place.home, "audit.jsonl")).length, 1);
  assert.match((await http(place.port, "/")).body, /The site/);
  assert.equal(existsSync(join(place.state, "exports")), true);
  assert.match((await runHub(["stop"], { home: place.home })).stdout, new RegExp(`process ${status.pid}`));

  const args = ["--no-read-only", "--allow-origin", "https://app.test", "--token", token, "--page-token", "a-page-token-from-a-flag"];
  const hub = await hubFor(t, { ...place, args });
  await assert.rejects(hub.call("vtable_edit", edit("a")), ALLOWED);
  const { allowed_origins, page_token } = await statusOf(hub);
  assert.deepEqual([allowed_origins, page_token], [["https://app.test"], "a-page-token-from-a-flag"]);
});

test("the sample of a dead hub's guards is kept, and written again as it was", needsUnix("paths"), async (t) => {
  const place = await placeFor(t);
  const record = sample("hub-guards.json").replaceAll("/home/ann", place.home);
  writeFileSync(place.record, record);
  await hubFor(t, place);
  await assert.rejects(hubAt(place).call("vtable_edit", edit("a")), DENIED);
  assert.equal(auditLines(join(place.home, "audit.jsonl")).length, 1);
  assert.deepEqual(JSON.parse(readFileSync(place.record, "utf8")), JSON.parse(record));
});

test("no hub starts on a config.toml that it does not understand", async (t) => {
  const place = await placeFor(t);
  for (const [text, cause] of [
    ["version = 1\nreadonly = true", /line 2: unknown field `readonly`, expected .*`read_only`/],
    ['version = 1\nread_only = "yes"', /line 2: .*expected a boolean/],
    ['version = 1\n\nallow_origin = ["erp.test"]', /line 3: an origin starts with http/],
    ['version = 1\ntoken = "my-secret-token', /line 2: /],
    ["read_only = true", /must begin with `version = 1`/],
    ["version = 2", /has version 2/],
  ]) {
    writeFileSync(place.config, text);
    const { code, stderr } = await place.run();
    assert.deepEqual([code, /config\.toml/.test(stderr), /my-secret/.test(stderr)], [1, true, false], stderr);
    assert.match(stderr, cause);
  }
  const shim = await connectShim(t, place);
  await assert.rejects(shim.call("page_sessions"), { code: "no_hub", message: /config\.toml: it has version 2/ });
  writeFileSync(place.config, "version = 1\nreadonly = true");
  await assert.rejects(shim.call("page_sessions"), { code: "no_hub", message: /config\.toml: line 2/ });
});
