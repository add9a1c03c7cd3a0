// Starts the project's own programs, as a user's shell or MCP client would.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const BIN_DIR = resolve(process.env.VTABLE_BIN_DIR ?? join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "release"));
export const HUB = join(BIN_DIR, "vtable-hub");
export const SHIM = join(BIN_DIR, "vtable-shim");

/** @typedef {Record<string, string>} Environment */

/**
 * @typedef {object} Hub
 * @property {number} pid
 * @property {string} url
 * @property {string} link the demo's address, with the page token
 * @property {Promise<unknown[]>} exited resolves to the exit code and the signal
 * @property {() => Promise<unknown>} stop
 */

/**
 * Starts a hub that serves the demo app.
 * @param {number} port 0 for any free one
 * @param {Environment} env
 * @returns {Promise<Hub>}
 */
export async function startHub(port, env) {
  const args = ["--port", String(port), "--static", join(ROOT, "static/dist")];
  const hub = spawn(HUB, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  await once(hub, "spawn");
  const exited = once(hub, "exit");
  const stop = () => {
    hub.kill();
    return exited;
  };
  for await (const line of createInterface({ input: hub.stdout })) {
    const link = /http:\S+#token=\S+/.exec(line)?.[0];
    if (link) return { pid: hub.pid ?? 0, url: new URL(link).origin, link, exited, stop };
  }
  throw new Error("The hub ended before it printed its link.");
}

/**
 * Starts a shim and connects the official MCP client to it.
 * @param {Hub} hub
 * @param {Environment} env
 */
export async function connectAgent(hub, env) {
  const client = new Client({ name: "demo-tour", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: SHIM, args: ["--url", hub.url], env }));
  return client;
}

/**
 * What registers `hub` with Claude Code.
 * @param {Hub} hub
 * @param {Environment} env
 */
export function claudeRegistration(hub, env) {
  return execFileSync(HUB, ["config", "claude"], { env: { ...env, VTABLE_HUB_URL: hub.url }, encoding: "utf8" });
}
