// The product and its peers, each as an MCP server on stdio with a browser of its own.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { SHIM, startHub } from "../scripts/programs.js";
import { PLAIN } from "./apps.js";
import { makeRecords } from "./records.js";
import { openStage } from "./stage.js";

/** @typedef {import("./jobs.js").Task} Task */
/** @typedef {Awaited<ReturnType<typeof enter>>} Contestant */

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {import("./stage.js").Stage} stage
 * @property {import("@modelcontextprotocol/sdk/client/stdio.js").StdioServerParameters} server
 * @property {(task: Task) => { name: string, arguments: Record<string, unknown> }} request
 * @property {(text: string, task: Task) => unknown} answer
 * @property {number[]} [otherPids] processes that it needs besides the server and the browser
 */

/** Where the servers may write. */
export const HOME = mkdtempSync(join(tmpdir(), "vtable-bench-"));
process.on("exit", () => rmSync(HOME, { recursive: true, force: true }));
const env = { HOME, PATH: process.env.PATH ?? "", CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" };

/** @param {Entry} entry */
async function enter({ name, stage, server, request, answer, otherPids = [] }) {
  async function start() {
    const [client, transport] = [new Client({ name: "bench", version: "1.0.0" }), new StdioClientTransport({ ...server, env, cwd: HOME, stderr: "ignore" })];
    const began = performance.now();
    await client.connect(transport);
    const { tools } = await client.listTools();
    return { client, tools, pid: transport.pid, ms: performance.now() - began };
  }
  const { client, tools, pid } = await start();
  return {
    name,
    stage,
    client,
    tools,
    async timeStart() {
      const { client, ms } = await start();
      await client.close();
      return ms;
    },
    /** @param {Task} task */
    async run(task) {
      const [params, began] = [request(task), performance.now()];
      const result = await client.callTool(params);
      const [ms, text] = [performance.now() - began, textOf(result)];
      if (result.isError) throw new Error(`${name}: ${text}`);
      return { ms, answer: answer(text, task) };
    },
    megabytes() {
      const sizes = execFileSync("ps", ["-o", "rss=", "-p", [pid, ...otherPids].join(",")], { encoding: "utf8" });
      return sizes.trim().split(/\s+/).reduce((sum, kibibytes) => sum + Number(kibibytes), 0) * 1024e-6;
    },
    close: () => client.close().then(stage.close),
  };
}

/** @param {any} result */
export const textOf = (result) => /** @type {string} */ (result.content[0].text);

/** @param {number} rows */
export async function enterProduct(rows, app = PLAIN) {
  const hub = await startHub(0, env);
  const stage = await openStage(rows, app, `<script src="${hub.url}/bridge.js" data-token="${hub.link.split("=")[1]}"></script>`);
  let tab = "";
  const product = await enter({
    name: "VTable Bridge",
    stage,
    server: { command: SHIM, args: ["--url", hub.url] },
    request: ({ tool, args }) => ({ name: tool, arguments: { ...args, tab } }),
    answer: (text, task) => task.answer(JSON.parse(text)),
    otherPids: [hub.pid],
  });
  while (!tab) {
    await pause(50);
    tab = JSON.parse(textOf(await product.client.callTool({ name: "page_sessions" }))).tabs[0]?.tab;
  }
  return { ...product, url: hub.url, close: () => product.close().finally(hub.stop) };
}

/**
 * Runs `work` with the product on each of some pages.
 * @param {{ rows: number, app?: import("./apps.js").App }[]} pages
 * @param {(teams: import("./race.js").Team[]) => Promise<void>} work
 */
export async function withProducts(pages, work) {
  const teams = [];
  try {
    for (const { rows, app = PLAIN } of pages) teams.push({ table: app.table, records: makeRecords(rows), contestants: [await enterProduct(rows, app)] });
    await work(teams);
  } finally {
    await Promise.all(teams.flatMap(({ contestants }) => contestants.map(({ close }) => close())));
  }
}

const PLAYWRIGHT = { program: "playwright-mcp", attach: "--cdp-endpoint", tool: "browser_evaluate", pattern: /### Result\n([^]*?)(\n###|$)/ };
const DEVTOOLS = { program: "chrome-devtools-mcp", attach: "--browserUrl", tool: "evaluate_script", pattern: /```json\n([^]*)\n```/ };
const QUIET = ["--no-usage-statistics", "--no-performance-crux"];

export const PEERS = [
  { ...PLAYWRIGHT, name: "Playwright MCP", isTuned: false, flags: [] },
  { ...PLAYWRIGHT, name: "tuned", isTuned: true, flags: "--timeout-settle 0 --snapshot-mode none --codegen none --image-responses only --no-webmcp".split(" ") },
  { ...DEVTOOLS, name: "DevTools MCP", isTuned: false, flags: QUIET },
  { ...DEVTOOLS, name: "`--slim`", isTuned: true, flags: [...QUIET, "--slim"], tool: "evaluate", pattern: /([^]*)/ },
];

/**
 * @param {(typeof PEERS)[number]} peer
 * @param {number} rows
 */
export async function enterPeer({ name, program, attach, flags, tool, pattern }, rows) {
  const stage = await openStage(rows, PLAIN);
  /** @type {(code: string) => Record<string, unknown>} */
  const argumentsFor = (code) => (tool === "evaluate" ? { script: `(${code})()` } : { function: code, ...(tool === "evaluate_script" && { pageId: 1 }) });
  return enter({
    name,
    stage,
    server: { command: process.execPath, args: [fileURLToPath(new URL(`peers/node_modules/.bin/${program}`, import.meta.url)), attach, stage.cdpUrl, ...flags] },
    request: ({ script }) => ({ name: tool, arguments: argumentsFor(`async () => { ${script} }`) }),
    answer: (text) => JSON.parse(pattern.exec(text)?.[1] ?? text),
  });
}
