// Stands in for a model that has only the tool list: an MCP client on the real shim, which counts its calls and their
// replies' bytes, and refuses to send a word that it was never told.

import assert from "node:assert/strict";
import { connectMcp } from "./mcp.js";

const SQL_WORDS = "select from where group by order desc limit left join on in is not null and or as having update set count sum min max abs round substr cast int group_concat";
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}_][\p{L}\d_]*/gu) ?? [];
const textsIn = (value) => (typeof value === "object" ? Object.entries(value).flat().flatMap(textsIn) : [String(value)]);

/** `cost` gets `calls` and `bytes`. */
export async function connectAgent(hub, name, cost) {
  const client = await connectMcp(undefined, hub, { transport: "stdio", name });
  const known = new Set();
  const learn = (text) => wordsOf(text).forEach((word) => known.add(word));
  learn([SQL_WORDS, ...textsIn((await client.listTools()).tools)].join(" "));

  async function call(tool, args = {}) {
    // A single letter is an alias in SQL.
    const guessed = wordsOf(textsIn([tool, args]).join(" ")).filter((word) => word.length > 1 && !known.has(word));
    assert.deepEqual(guessed, [], "The agent was never told these words.");
    // As the schema asks.
    const sent = args.steps ? { ...args, steps: JSON.stringify(args.steps) } : args;
    const { content, isError } = await client.callTool({ name: tool, arguments: sent }, { timeout: 300_000 });
    assert.ok(!isError, content[0].text);
    cost.calls += 1;
    cost.bytes += Buffer.byteLength(content[0].text);
    learn(content[0].text);
    return JSON.parse(content[0].text);
  }
  return {
    call,
    /** Gives it the user's words. */
    hear: learn,
    /** Each step is `[tool, args, expect]`. Resolves to their results. */
    async run(tab, ...steps) {
      const listed = steps.map(([tool, args, expect]) => ({ tool, args, ...(expect && { expect }) }));
      return (await call("page_run", { tab, steps: listed, timeout_ms: 120_000 })).results;
    },
    close: () => client.close(),
  };
}
