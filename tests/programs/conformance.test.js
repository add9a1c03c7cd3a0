// The official conformance suite against /mcp. docs/mcp.md says why the other scenarios don't apply.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hubFor, launch, temporaryFolder } from "../support/programs.js";

const SUITE = join(import.meta.dirname, "../../node_modules/@modelcontextprotocol/conformance/dist/index.js");
const PRELOAD = import.meta.resolve("../support/conformance-preload.js");
const APPLYING = ["server-initialize", "ping", "tools-list", "resources-list", "server-sse-multiple-streams", "dns-rebinding-protection"];
const NOT_APPLYING = /^(tools-call-|resources-(read-|templates-read|(un)?subscribe)|prompts-|elicitation-|logging-|completion-)/;

test("every conformance scenario that applies passes, with no warning", async (t) => {
  const hub = await hubFor(t);
  const folder = temporaryFolder();
  const args = ["--import", PRELOAD, SUITE, "server", "--url", `${hub.url}/mcp`, "--output-dir", folder];
  const { stderr } = await launch(process.execPath, args, { env: { VTABLE_HUB_TOKEN: hub.token, NODE_OPTIONS: process.env.NODE_OPTIONS }, timeout: 60_000 }).exited;
  const scenarios = readdirSync(folder)
    .map((entry) => ({ name: /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(entry)[1], path: join(folder, entry, "checks.json") }))
    .filter(({ name }) => !NOT_APPLYING.test(name));
  assert.deepEqual(scenarios.map(({ name }) => name).sort(), APPLYING.toSorted(), stderr);
  for (const { name, path } of scenarios) {
    const checks = JSON.parse(readFileSync(path, "utf8")).filter(({ status }) => status !== "INFO");
    assert.ok(checks.length > 0, name);
    assert.deepEqual(checks.filter(({ status }) => status !== "SUCCESS"), [], name);
  }
});
