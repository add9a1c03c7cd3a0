// Retakes the pictures of the README, the tutorial and the guides, by making their calls in the demo app.
// Usage: node scripts/manual-pictures.js    (after `make release static`)

import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchBrowser } from "./browser.js";
import { callsOf, codeOf } from "./manual-examples.js";
import { connectAgent, startHub } from "./programs.js";

/** @typedef {import("./manual-examples.js").Call} Call */
/** @typedef {import("playwright-core").Page} Page */

const MAX_BYTES = 150_000;
const VIEWPORT = { width: 1200, height: 520 };
/** Long enough for a dialog to finish opening, and for edited cells to stop flashing. */
const ANIMATION_MS = 2500;
const BECOMES_PRIMARY = `new Promise((resolve, reject) => {
  VTableBridge.attachBridge({ onStatus: (status) => status === "primary" && resolve() }).catch(reject);
  setTimeout(reject, 30_000, new Error("The page did not attach."));
})`;

const home = await mkdtemp(join(tmpdir(), "vtable-pictures-"));
const env = /** @type {Record<string, string>} */ ({ ...process.env, HOME: home });
const hub = await startHub(0, env);
try {
  // Text without coloured edges compresses much better.
  const browser = await launchBrowser({ args: ["--disable-lcd-text"] });
  const agent = await connectAgent(hub, env);
  try {
    await takePictures(browser, agent);
  } finally {
    await Promise.all([agent.close(), browser.close()]);
  }
} finally {
  await hub.stop();
  await rm(home, { recursive: true });
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {import("@modelcontextprotocol/sdk/client/index.js").Client} agent
 */
async function takePictures(browser, agent) {
  /** @type {(call: Call) => Promise<any>} */
  const send = async ({ tool, args, reply }) => {
    const { content, isError } = await agent.callTool({ name: tool, arguments: args });
    const [{ text }] = /** @type {[{ text: string }]} */ (content);
    assert.equal(isError === true, reply?.code !== undefined, text);
    return JSON.parse(text);
  };

  /**
   * @param {string} name the picture's file in docs/
   * @param {{ path?: string, locale?: string }} where
   * @param {(page: Page, make: (call?: Call) => Promise<unknown>) => Promise<Buffer>} take
   */
  async function picture(name, { path = "/", locale = "en-US" }, take) {
    const page = await browser.newPage({ viewport: VIEWPORT, locale });
    await page.goto(Object.assign(new URL(hub.link), { pathname: path }).href);
    await page.waitForFunction("window.VTableBridge");
    await page.evaluate(BECOMES_PRIMARY);
    const { tab } = await send({ tool: "ui_wait", args: { sql: "SELECT 1 FROM t1", timeout_ms: 25_000 } });
    const png = await take(page, (call) => {
      assert.ok(call, `The call for ${name} is no longer in the manual.`);
      return send({ ...call, args: { ...call.args, tab } });
    });
    assert.ok(png.length < MAX_BYTES, `${name} would take ${png.length} bytes.`);
    await writeFile(new URL(`../docs/${name}`, import.meta.url), png);
    console.log(`docs/${name}: ${png.length} bytes`);
    await page.close();
  }

  const tutorial = callsOf("tutorial.md");
  await picture("demo.png", {}, async (page, make) => {
    for (const call of tutorial.filter(({ reply }) => !reply?.code)) await make(call);
    return screenshot(page);
  });

  for (const [name, locale] of Object.entries({ "tutorial-approve.png": "en-US", "tutorial-approve.zh-CN.png": "zh-CN" })) {
    await picture(name, { locale }, async (page, make) => {
      await page.getByLabel("Ask before each change").check();
      // Nobody answers the question, so the call fails when the page closes.
      make(tutorial.find(({ args }) => args.expect_records)).catch(() => {});
      await page.waitForFunction("document.title.startsWith('●')");
      return screenshot(page);
    });
  }

  await picture("analyst-filter.png", {}, async (page, make) => {
    await make(callsOf("analyst.md").find(({ tool }) => tool === "vtable_view"));
    return screenshot(page);
  });

  await picture("qa-approve.png", { path: "/erp.html" }, async (page, make) => {
    const steps = /** @type {Call[] | undefined} */ (callsOf("qa.md")[0]?.args.steps);
    await make(steps?.[0]);
    return screenshot(page);
  });

  await picture("developer-mask.png", {}, async (page, make) => {
    await page.evaluate(`(async () => { ${codeOf("developer.md", "js")} })()`);
    await make(callsOf("developer.md").find(({ tool }) => tool === "ui_screenshot"));
    return readFile(join(home, ".vtable-bridge/files/masked.png"));
  });
}

/** @param {Page} page */
async function screenshot(page) {
  await page.waitForTimeout(ANIMATION_MS);
  return page.screenshot();
}
