// The released JavaScript API of bridge.js. tests/browser/package.test.js holds that of the npm package.

import { test } from "node:test";
import { APP_TAGS, useStage } from "../support/browser.js";
import { assertHoldsSurface, shapeOf } from "../support/surface.js";

const stage = useStage({ trusted: false });

const PROFILE_PARTS = `modal drawer dropdown popover tooltip toast notification ignore title option form_item form_label
  form_error select multi_select chosen_option placeholder password active_frame`.split(/\s+/);

/** Runs in the page. The bridge refuses an option that it does not know, so one that it accepts is still there. */
async function acceptedOptions([link, profileParts]) {
  const tool = { name: "echo", description: "Echoes.", inputSchema: { type: "object" }, readOnly: true, execute() {} };
  const cases = {
    "url and token": link,
    ...Object.fromEntries(["read", "ask", "write"].map((mode) => [`mode ${mode}`, { mode }])),
    badge: { badge: false },
    tables: { tables: { t: app.table } },
    "runtimes.doc": { runtimes: { doc: { chain() {} } } },
    "runtimes.sheet": { runtimes: { sheet: { getActiveWorkbook() {} } } },
    networkFormulas: { networkFormulas: true },
    tools: { tools: [tool] },
    ...Object.fromEntries(profileParts.map((part) => [`profile.${part}`, { profile: { [part]: [".own"] } }])),
    webmcp: { webmcp: true },
    onStatus: { onStatus() {} },
    onAccess: { onAccess() {} },
    onCall: { onCall() {} },
    onView: { onView() {} },
    mask: { mask: ["n"] },
    "an unknown option": { unknown: true },
  };
  const facts = [];
  for (const [name, options] of Object.entries(cases)) {
    const { code } = await window.VTableBridge.attachBridge(options).then((bridge) => (bridge.detach(), {}), (error) => error);
    facts.push(code ? `refuses ${name} with ${code}` : `accepts ${name}`);
  }
  return facts;
}

/** Runs in the page: what the API hands to an app. */
async function useHandle(link) {
  const members = (object) => Object.entries(object).map(([name, value]) => `${name}: ${typeof value}`);
  const [statuses, calls] = [[], []];
  let context, onPrimary;
  const primary = new Promise((resolve) => (onPrimary = resolve));
  const bridge = await window.VTableBridge.attachBridge({
    ...link,
    tools: [{ name: "echo", description: "Echoes.", execute: (_, given) => void (context = given) }],
    onStatus: (status) => (statuses.push(status), status === "primary" && onPrimary()),
    onCall: (call) => calls.push(call),
  });
  await primary;
  const result = await bridge.call("vtable_query", { sql: "SELECT 1" });
  await bridge.call("page_call", { name: "echo" });
  const error = await bridge.call("vtable_query").catch((error) => error);
  bridge.detach();
  return {
    facts: {
      VTableBridge: members(window.VTableBridge),
      "the handle": members(bridge),
      "a rejection": [`is an Error: ${error instanceof Error}`, `code: ${error.code}`],
      onStatus: statuses.slice(0, 2),
      "execute's context": [`signal: ${context.signal.constructor.name}`],
    },
    result,
    call: calls[0],
  };
}

test("the global, attachBridge's options, the handle and the callbacks", async (t) => {
  const link = { url: `ws://127.0.0.1:${stage.hub.port}/bridge`, token: stage.hub.pageToken };
  const page = await stage.visit(stage.site.add(`${APP_TAGS}<script>mount()</script>`), t);
  const globals = () => page.evaluate(() => Object.getOwnPropertyNames(window));
  const before = await globals();
  await page.addScriptTag({ url: `${stage.hub.url}/bridge.js` });
  const added = (await globals()).filter((name) => !before.includes(name));
  const { facts, result, call } = await page.evaluate(useHandle, link);
  const options = await page.evaluate(acceptedOptions, [link, PROFILE_PARTS]);
  assertHoldsSurface("javascript", { globals: added, ...facts, "call's result": shapeOf(result), onCall: shapeOf(call), attachBridge: options });
});

test("the script tag's attributes", async (t) => {
  const attributes = `data-token="${stage.hub.pageToken}" data-mode="read" data-mask="n" data-badge="false"`;
  const page = await stage.attach(stage.site.add(`${APP_TAGS}<script src="${stage.hub.url}/bridge.js" ${attributes}></script><script>mount()</script>`), t);
  assertHoldsSurface("script-tag", {
    'data-mode="read"': [`a write is ${await page.edit("DELETE FROM t1", 5).catch(({ code }) => code)}`],
    'data-mask="n"': [`the columns are ${(await page.call("vtable_query", { sql: "SELECT * FROM t1" })).columns}`],
    'data-badge="false"': [`badges in sight: ${await page.locator("vtable-bridge-badge:visible").count()}`],
  });
});
