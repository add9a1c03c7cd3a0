// One agent: a shim of its own, or the HTTP API.

import { Agent } from "node:http";
import { connectMcp } from "../support/mcp.js";

/** The hub gives a call up after 20 s in the queue and 35 s in the page. */
const HUNG_AFTER_MS = 60_000;

/** What a careful client of the HTTP API concludes from a broken connection. */
function codeOf(error, isWrite) {
  if (!["ECONNREFUSED", "ECONNRESET", "EPIPE"].includes(error.code)) return String(error.code);
  return isWrite && error.code !== "ECONNREFUSED" ? "outcome_unknown" : "no_hub";
}

/** Even ones have a shim, in either era of MCP. */
export async function startAgent(hub, index) {
  const shim = index % 2 === 0 ? await connectMcp(undefined, hub, { transport: "stdio", isStateless: index % 4 === 0, name: `agent ${index}` }) : undefined;
  const connections = new Agent({ keepAlive: true });
  let latest;
  return {
    hangUp: () => latest?.abort("abandoned"),
    /** Resolves to `{ result }` or `{ code, message }`. */
    async call({ tool, args, fits }) {
      const line = (latest = new AbortController());
      const timer = setTimeout(() => line.abort("hung"), HUNG_AFTER_MS);
      try {
        return { result: await (shim ?? hub).call(tool, args, { signal: line.signal, timeout: 2 * HUNG_AFTER_MS, agent: connections }) };
      } catch (error) {
        return { code: line.signal.reason ?? codeOf(error, !fits), message: error.message };
      } finally {
        clearTimeout(timer);
      }
    },
    stop: () => (shim ? shim.close() : connections.destroy()),
  };
}
