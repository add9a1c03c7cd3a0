// The official MCP client, on each transport and in each era of the protocol.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { binary, environment } from "./programs.js";

export const WAYS = ["stdio", "HTTP"].flatMap((transport) =>
  [true, false].map((isStateless) => ({ transport, isStateless, title: `${transport}, ${isStateless ? "stateless" : "with a session"}` })),
);

/** The client's `call` resolves to a tool's result, and `read` to a resource's text. `notices` collects progress. */
export async function connectMcp(t, hub, { transport = "HTTP", isStateless = false, name = "tests", query = "" } = {}) {
  const client = new Client({ name, version: "1" }, { versionNegotiation: { mode: isStateless ? { pin: "2026-07-28" } : "legacy" } });
  const link =
    transport === "stdio"
      ? new StdioClientTransport({ command: binary("vtable-shim"), args: ["--url", hub.url, "--hub-idle", "60"], env: environment(hub.home) })
      : new StreamableHTTPClientTransport(new URL(`/mcp${query}`, hub.url), { requestInit: { headers: { authorization: `Bearer ${hub.token}` } } });
  await client.connect(link);
  t?.after(() => client.close());
  const notices = [];
  const deliver = link.onmessage;
  link.onmessage = (message, ...rest) => {
    if (message.method === "notifications/progress") notices.push(message.params);
    deliver(message, ...rest);
  };
  return Object.assign(client, {
    notices,
    read: async (uri) => (await client.readResource({ uri })).contents[0].text,
    async call(tool, args, options) {
      const { content, isError } = await client.callTool({ name: tool, arguments: args }, options);
      const value = JSON.parse(content[0].text);
      if (isError) throw Object.assign(new Error(value.message), value);
      return value;
    },
  });
}
