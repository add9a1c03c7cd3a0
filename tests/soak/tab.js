// One browser tab, over its reloads and reopenings. It is driven over DevTools, since Playwright's tabs never freeze.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { APP_TAGS } from "../support/browser.js";
import { until } from "../support/programs.js";
import { startRelay } from "../support/relay.js";
import { FIRST_MAX_BYTES } from "./calls.js";

const APP = readFileSync(join(import.meta.dirname, "page.js"), "utf8");

/** Resolves to a function that gives the target a command. */
async function attachTo(devtools, targetId) {
  const { sessionId } = await devtools.send("Target.attachToTarget", { targetId, flatten: false });
  const waiting = new Map();
  let lastId = 0;
  devtools.removeAllListeners("Target.receivedMessageFromTarget").on("Target.receivedMessageFromTarget", (event) => {
    const answer = JSON.parse(event.message);
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  });
  return async (method, params) => {
    const id = ++lastId;
    const answered = new Promise((resolve) => waiting.set(id, resolve));
    await devtools.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify({ id, method, params }) });
    const { result, error } = await answered;
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
}

/** Opens the window for the tabs. They stay behind its first one, since painting would cost more than all the calls. */
export async function openWindow(browser) {
  const devtools = await browser.newBrowserCDPSession();
  const context = await devtools.send("Target.createBrowserContext");
  await devtools.send("Target.createTarget", { url: "about:blank", ...context });
  return context;
}

export async function openTab({ browser, context, site, hub, reportTo, bridgeScript, server = "" }) {
  const relay = await startRelay(hub);
  const settings = `data-site="${reportTo}" data-server="${server}" data-hub="${relay.url}" data-token="${hub.pageToken}" data-first-max-bytes="${FIRST_MAX_BYTES}"`;
  const url = site.add(`<div id="grid" style="width:170px;height:90px"></div>${APP_TAGS}<script src="${bridgeScript}"></script><script ${settings}>${APP}</script>`);
  const devtools = await browser.newBrowserCDPSession();
  let targetId, send;

  async function evaluate(expression) {
    const { result, exceptionDetails } = await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }
  async function awaitNewPage() {
    const old = tab.id;
    // A page that is being replaced fails to answer.
    tab.id = await until(() => evaluate("window.ready").then((id) => id !== old && id, () => false));
  }
  const tab = {
    /** The bridge's id for the page that is loaded. */
    id: undefined,
    relay,
    async open() {
      ({ targetId } = await devtools.send("Target.createTarget", { url, ...context, background: true }));
      send = await attachTo(devtools, targetId);
      await awaitNewPage();
    },
    awaitNewPage,
    reload: () => send("Page.reload"),
    close: () => devtools.send("Target.closeTarget", { targetId }),
    setState: (state) => send("Page.setWebLifecycleState", { state }),
    audit: () => evaluate("audit()"),
    async memory() {
      await send("HeapProfiler.collectGarbage");
      return { heap: (await send("Runtime.getHeapUsage")).usedSize, wasm: await evaluate("wasmMemory.buffer.byteLength") };
    },
  };
  await tab.open();
  return tab;
}
