// The main job, on installed programs: a shim starts a hub, the demo attaches by the snippet, and the tour runs.
// Usage: node scripts/main-job.js PROGRAMS DEMO    (two folders; HOME must be empty)

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { preview } from "vite";
import { launchBrowser } from "./browser.js";
import { runTour } from "./tour.js";

const PATIENCE_MS = 30_000;

const [programs, demo] = process.argv.slice(2);
assert.ok(programs && demo, "Usage: node scripts/main-job.js PROGRAMS DEMO");
assert.deepEqual(readdirSync(homedir()), [], "HOME must be an empty folder.");

// A port of its own leaves the user's hub alone, and the commands that npm installs need Node.
const env = { HOME: homedir(), PATH: dirname(process.execPath), VTABLE_HUB_URL: `http://127.0.0.1:${await freePort()}` };
const hub = (/** @type {string[]} */ ...args) => execFileSync(join(programs, "vtable-hub"), args, { env, encoding: "utf8" });

/** @type {(() => unknown)[]} */
const cleanUps = [];
try {
  const agent = await connectAsRegistered();
  await agent.callTool({ name: "page_sessions" });
  const pid = Number(/process (\d+)/.exec(hub("status"))?.[1]);
  assert.ok(pid, "`vtable-hub status` names no process.");
  cleanUps.push(() => process.kill(pid));
  await runTour(agent, await attachDemo(demo));
} finally {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  return port;
}

/** Starts the shim as an editor would, from what `vtable-hub config` prints. */
async function connectAsRegistered() {
  const { command, args } = JSON.parse(hub("config", "cursor")).mcpServers.vtable;
  const agent = new Client({ name: "main-job", version: "1.0.0" });
  await agent.connect(new StdioClientTransport({ command, args, env: { HOME: env.HOME } }));
  cleanUps.push(() => agent.close());
  return agent;
}

/**
 * Opens the demo from an ordinary web server, and pastes in the console line of `vtable-hub snippet`.
 * @param {string} folder
 */
async function attachDemo(folder) {
  const site = await preview({ configFile: false, build: { outDir: folder }, preview: { host: "127.0.0.1", port: 0 } });
  cleanUps.push(() => site.close());
  const browser = await launchBrowser();
  cleanUps.push(() => browser.close());
  const page = await browser.newPage();
  await page.goto(String(site.resolvedUrls?.local[0]));
  await page.evaluate(String(/^Console line.*\n(.*)/m.exec(hub("snippet"))?.[1]));
  const deadline = Date.now() + PATIENCE_MS;
  while (JSON.parse(hub("call", "page_sessions")).tabs.length === 0) {
    assert.ok(Date.now() < deadline, "The page did not attach.");
    await pause(100);
  }
  return page;
}
