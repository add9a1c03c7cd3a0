// One headless Chromium that shows the benchmark's table, with no debugger attached but a bare socket.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { WebSocket } from "ws";
import { launchOptions } from "../scripts/browser.js";
import { makeRecords } from "./records.js";

/** @typedef {import("./apps.js").App} App */
/** @typedef {{ type: string, url: string, webSocketDebuggerUrl: string }} Target */
/** @typedef {Awaited<ReturnType<typeof openStage>>} Stage */

/**
 * @param {number} rows
 * @param {App} app
 * @param {string} tag what attaches the bridge, if anything
 */
const pageOf = (rows, { libraries, script }, tag) => `<!doctype html><meta charset="utf-8"><title>Orders</title>
<div id="grid" style="width: 1100px; height: 500px"></div>
${libraries.map((path) => `<script src="/${path}"></script>`).join("")}
<script>
  const records = (${makeRecords})(${rows});
  const heard = { changes: 0, clicked: undefined };
  ${script}
</script>${tag}`;

/** @param {App} app */
const untilDrawn = ({ isDrawing }) => `(async () => {
  do await new Promise((resolve) => requestAnimationFrame(() => requestIdleCallback(resolve, { timeout: 500 })));
  while (${isDrawing});
})()`;

/**
 * @param {number} rows
 * @param {App} app
 * @param {string} [tag]
 */
export async function openStage(rows, app, tag = "") {
  const site = createServer((request, response) => {
    const library = app.libraries.find((path) => request.url === `/${path}`);
    response.setHeader("content-type", `text/${library ? "javascript" : "html"}; charset=utf-8`);
    response.end(library ? readFileSync(new URL(`../node_modules/${library}`, import.meta.url)) : pageOf(rows, app, tag));
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (site.address());

  const [{ executablePath = "", args = [], chromiumSandbox }, profile] = [launchOptions(), mkdtempSync(join(tmpdir(), "vtable-bench-"))];
  const flags = ["--headless", "--window-size=1280,800", "--remote-debugging-port=0", `--user-data-dir=${profile}`, ...args];
  const browser = spawn(executablePath, [...flags, ...(chromiumSandbox ? [] : ["--no-sandbox"]), `http://127.0.0.1:${port}/`]);
  const cdpUrl = await debuggingAddress(browser.stderr);
  /** @type {(method: string, params?: object) => Promise<any>} */
  const send = await connect(cdpUrl);

  const stage = {
    cdpUrl,
    send,
    /** @param {string} expression */
    evaluate: async (expression) => (await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true }))?.result.value,
    /** Waits out the drawing that a call has set off, which is not to be charged to the next one. */
    settle: () => stage.evaluate(untilDrawn(app)),
    async close() {
      browser.kill();
      await once(browser, "exit");
      site.close().closeAllConnections();
      // The browser's other processes write there a moment longer.
      await rm(profile, { recursive: true, force: true, maxRetries: 10 });
    },
  };
  while (!(await stage.evaluate("typeof table === 'object' && document.readyState === 'complete'"))) await pause(50);
  return stage;
}

/** @param {import("node:stream").Readable} log */
function debuggingAddress(log) {
  return /** @type {Promise<string>} */ (
    new Promise((resolve, reject) => {
      const lines = createInterface({ input: log }).on("close", () => reject(new Error("The browser did not start.")));
      lines.on("line", (line) => line.startsWith("DevTools listening") && resolve(`http://${/ws:\/\/([^/]+)/.exec(line)?.[1]}`));
    })
  );
}

/** @param {string} cdpUrl */
async function connect(cdpUrl) {
  /** @type {Target | undefined} */
  let page;
  while (!page) {
    await pause(50);
    /** @type {Target[]} */
    const targets = await (await fetch(`${cdpUrl}/json`)).json();
    page = targets.find(({ type, url }) => type === "page" && url.startsWith("http"));
  }
  const socket = new WebSocket(page.webSocketDebuggerUrl, { maxPayload: 0 });
  await once(socket, "open");
  let lastId = 0;
  return async (/** @type {string} */ method, /** @type {object | undefined} */ params) => {
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    for (;;) {
      const { id, result } = JSON.parse(String((await once(socket, "message"))[0]));
      if (id === lastId) return result;
    }
  };
}
