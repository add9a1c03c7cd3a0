// An MCP client on raw stdio, so that tests see every byte that the shim writes.

import { createInterface } from "node:readline";
import { launch, until } from "../support/programs.js";

export const STATELESS = "2026-07-28";

/** Starts a shim for the hub at `url`, and sends it nothing. It is stopped when the test `t` ends. */
export function startShim(t, { url, home }, options = {}) {
  const { program = "vtable-shim", args = [], revision = STATELESS, name = "tests" } = options;
  const { hubIdle = 60, env, detached } = options;
  // Should a failing test leave a hub behind, it soon ends by itself.
  const flags = ["--hub-idle", String(hubIdle), ...(url ? ["--url", url] : []), ...args];
  const { child, output, exited } = launch(program, flags, { home, env, detached });
  t.after(() => {
    child.kill();
    return exited;
  });
  const responses = new Map();
  createInterface(child.stdout).on("line", (line) => {
    const message = JSON.parse(line);
    responses.set(message.id, message);
  });
  const clientInfo = { name, version: "1" };
  const _meta =
    revision === STATELESS
      ? {
          "io.modelcontextprotocol/protocolVersion": revision,
          "io.modelcontextprotocol/clientInfo": clientInfo,
          "io.modelcontextprotocol/clientCapabilities": {},
        }
      : undefined;
  const write = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let lastId = 0;

  const shim = {
    child,
    output,
    exited,
    notify: (method, params) => write({ method, params }),
    /** Sends a request and returns its id. */
    send(method, params) {
      write({ id: ++lastId, method, params: { ...params, _meta } });
      return lastId;
    },
    async request(method, params) {
      const id = shim.send(method, params);
      const { result, error } = await until(() => responses.get(id));
      if (error) throw Object.assign(new Error(error.message), error);
      return result;
    },
    /** Opens as a client of its revision does, and resolves to what the server says of itself. */
    async open() {
      if (revision === STATELESS) return shim.request("server/discover");
      const server = await shim.request("initialize", { protocolVersion: revision, capabilities: {}, clientInfo });
      shim.notify("notifications/initialized");
      return server;
    },
    /** Resolves to a tool's result; rejects with an Error that has its `code` and `message`. */
    async call(tool, args) {
      const { content, isError } = await shim.request("tools/call", { name: tool, arguments: args });
      const value = JSON.parse(content[0].text);
      if (isError) throw Object.assign(new Error(value.message), value);
      return value;
    },
  };
  return shim;
}

/** A shim that is ready for calls. */
export async function connectShim(t, hub, options) {
  const shim = startShim(t, hub, options);
  await shim.open();
  return shim;
}
