// Runs the real programs, each with a temporary home folder and a port of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";

const PATIENCE_MS = 20_000;

const scratch = mkdtempSync(join(tmpdir(), "vtable-test-"));
const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});

/** The path of a built program. */
export function binary(name) {
  const folder = process.env.VTABLE_BIN_DIR ?? join(import.meta.dirname, "../../target/debug");
  return resolve(folder, process.platform === "win32" ? `${name}.exe` : name);
}

/** An empty folder that is removed when the tests end. */
export function temporaryFolder() {
  return mkdtempSync(join(scratch, "folder-"));
}

/** The whole environment of a program: none of the developer's own settings. */
export function environment(home, extra = {}) {
  return { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...extra };
}

/** A token that a program has stored: `agent-token` or `page-token`. */
export function storedToken(home, name) {
  return readFileSync(join(home, ".vtable-bridge", name), "utf8").trim();
}

/** A port that nothing listens on. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Resolves to the first truthy value of `condition`. */
export async function until(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
    await pause(10);
  }
}

/**
 * Starts a program, by name or by full path. `output` grows as it writes, and `exited` resolves to
 * `{ code, signal, stdout, stderr }` once it has ended and its streams have closed.
 */
export function launch(program, args, { home = temporaryFolder(), env, ...options } = {}) {
  const child = spawn(program.startsWith("vtable-") ? binary(program) : program, args, {
    env: environment(home, env),
    ...options,
  });
  children.add(child);
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (chunk) => (output[stream] += chunk));
  }
  const exited = once(child, "close").then(([code, signal]) => {
    children.delete(child);
    return { code, signal, ...output };
  });
  return { child, output, exited };
}

/** Runs `vtable-hub` to its end. */
export function runHub(args, options) {
  return launch("vtable-hub", args, { timeout: PATIENCE_MS, ...options }).exited;
}

/** One HTTP request on its own connection. Unlike `fetch`, it sends the path and headers exactly as given. */
export async function http(port, path, { body, ...options } = {}) {
  const sent = request({ host: "127.0.0.1", port, path, agent: false, ...options });
  const [response] = await once(sent.end(body), "response");
  // A server that refuses a body hangs up while it is still being sent.
  sent.on("error", () => {});
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** A client of the hub on `port`, whoever started it. */
export function hubAt({ port, home, token, pageToken }) {
  token ??= storedToken(home, "agent-token");
  pageToken ??= storedToken(home, "page-token");
  const post = (body, { headers, ...options } = {}) =>
    http(port, "/api/call", {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
      body,
      ...options,
    });
  /** Resolves to the result; rejects with an Error that has `code`, `message`, any `details` and the HTTP `status`. */
  async function call(tool, args = {}, options = {}) {
    const { status, body } = await post(JSON.stringify({ tool, args }), options);
    const { ok, result, error } = JSON.parse(body);
    if (!ok) throw Object.assign(new Error(error.message), { code: error.code, status }, error.details && { details: error.details });
    return result;
  }
  return { url: `http://127.0.0.1:${port}`, port, home, token, pageToken, post, call };
}

/** Starts a hub. The `port` and `home` of a stopped one bring that one back. */
export async function startHub({ args = [], port = 0, home = temporaryFolder(), env, wrapper = [] } = {}) {
  const [program, ...rest] = [...wrapper, binary("vtable-hub"), "--port", String(port), ...args];
  const { child, output, exited } = launch(program, rest, { home, env });
  const [firstLine] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    exited.then(({ stderr }) => Promise.reject(new Error(`The hub did not start: ${stderr}`))),
  ]);
  const given = (flag) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);
  let client;
  try {
    const ownPort = Number(/http:\/\/127\.0\.0\.1:(\d+)/.exec(firstLine)[1]);
    client = hubAt({ port: ownPort, home, token: given("--token") ?? env?.VTABLE_HUB_TOKEN, pageToken: given("--page-token") });
  } catch (error) {
    // A hub that no test can stop would keep the test file from ending.
    child.kill();
    throw error;
  }
  return {
    ...client,
    pid: child.pid,
    output,
    exited,
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
  };
}

/** A hub that stops when the test `t` ends. */
export async function hubFor(t, options) {
  const hub = await startHub(options);
  t.after(() => hub.stop());
  return hub;
}
