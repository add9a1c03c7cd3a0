// Links that break in the ways that users of other bridges have reported.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { launchBrowser } from "../../scripts/browser.js";
import { APP_TAGS, bridgeTag, tabsOf, useStage } from "../support/browser.js";
import { hubFor, until } from "../support/programs.js";
import { startRelay } from "../support/relay.js";

const INCREMENT = "UPDATE t1 SET n = n + 1 WHERE id = 'a'";

describe("reconnecting", () => {
  const stage = useStage({ trusted: false });
  const isListed = async (page, hub = stage.hub) => (await tabsOf(hub)).some(({ tab }) => tab === page.tab);

  /** The page's `relay` carries its socket, and its `statuses` are those that the app was told. */
  async function openRelayed(t, { hub = stage.hub, script = "", context } = {}) {
    const relay = await startRelay(hub);
    t.after(relay.stop);
    const attach = `VTableBridge.attachBridge({ url: "${relay.url}", token: "${hub.pageToken}", onStatus: (status) => (window.statuses ??= []).push(status) })`;
    const url = stage.site.add(`${APP_TAGS}<script src="${hub.url}/bridge.js"></script><script>mount(); ${script}; ${attach}</script>`);
    const page = await stage.attach(url, t, hub, context);
    return Object.assign(page, { relay, statuses: () => page.evaluate(() => window.statuses) });
  }

  // CoplayDev/unity-mcp#790
  test("a socket that drops between a write and its reply leaves one write, of unknown outcome", async (t) => {
    const cut = stage.site.addHandler((_, response) => {
      page.relay.cut();
      response.end();
    });
    const script = `app.table.on("change_cell_value", () => { const request = new XMLHttpRequest(); request.open("GET", "${cut}", false); request.send(); })`;
    const page = await openRelayed(t, { script });
    await assert.rejects(page.edit(INCREMENT, 1), { code: "outcome_unknown" });
    await until(() => isListed(page));
    assert.equal((await page.call("page_history", { action: "list" })).edits.length, 1);
    assert.deepEqual(await page.evaluate(() => app.events), [["change", "a", "n", 31]]);
  });

  // penpot/penpot#11510
  test("reloading an observer leaves the primary alone, and costs one connection each time", async (t) => {
    const [observer, primary] = [await openRelayed(t), await openRelayed(t)];
    await until(async () => (await primary.statuses()).at(-1) === "primary");
    const before = await primary.statuses();
    for (let reloads = 0; reloads < 2; reloads++) {
      await observer.reload();
      await until(async () => (await observer.statuses())?.at(-1) === "observer");
      await primary.edit(INCREMENT, 1);
    }
    assert.deepEqual([primary.relay.attempts, observer.relay.attempts, (await tabsOf(stage.hub)).length], [1, 3, 2]);
    assert.deepEqual([await primary.statuses(), await observer.evaluate(() => app.events)], [before, []]);
  });

  // southleft/figma-console-mcp#49
  test("a page says that it is disconnected for as long as the hub is away, and is still trying hours later", async (t) => {
    const [hub, context] = await Promise.all([hubFor(t), stage.browser.newContext()]);
    await context.clock.install();
    const page = await openRelayed(t, { hub, context });
    await hub.stop("SIGKILL");
    await until(async () => {
      await context.clock.fastForward("01:00:00");
      return page.relay.attempts > 8;
    });
    assert.deepEqual([...new Set((await page.statuses()).slice(2))], ["disconnected"]);
    await hubFor(t, { port: hub.port, home: hub.home });
    await until(async () => (await page.statuses()).at(-1) === "primary");
    await page.edit(INCREMENT, 1);
    assert.equal(await page.evaluate(() => app.records[0].n), 31);
  });

  /** Asserts that a write under way and a read behind it fail because the page said goodbye, not by a deadline. */
  async function leaveInCall(t, leave, context) {
    const script = "mount({ columns: baseColumns({ n: { editor: validating(() => new Promise((resolve) => (window.answer = resolve))) } }) })";
    const page = await stage.attach(stage.site.add(`${APP_TAGS}<script>${script}</script>${bridgeTag(stage.hub)}`), t, stage.hub, context);
    const message = /closed, reloaded or navigated away/;
    const write = assert.rejects(page.edit(INCREMENT, 1), { code: "outcome_unknown", message });
    await page.waitForFunction(() => window.answer);
    await Promise.all([write, assert.rejects(page.rows("SELECT 1"), { code: "tab_gone", message }), leave(page)]);
    return page;
  }

  // IvanMurzak/Unity-MCP#110
  test("a reload fails the calls under way, and the new page is another tab", async (t) => {
    const page = await leaveInCall(t, (page) => page.reload());
    const { tab } = await until(async () => (await tabsOf(stage.hub))[0]);
    assert.notEqual(tab, page.tab);
    assert.deepEqual((await stage.hub.call("vtable_query", { sql: "SELECT n FROM t1 WHERE id = 'a'" })).rows, [[30]]);
  });

  // IvanMurzak/Unity-MCP#110
  test("so does the back-forward cache, from which the tab returns as itself", async (t) => {
    const browser = await launchBrowser({ ignoreDefaultArgs: ["--disable-back-forward-cache"] });
    try {
      const page = await leaveInCall(t, (page) => page.goto(stage.site.add("")), await browser.newContext());
      await page.evaluate(() => void setTimeout(() => history.back()));
      await until(() => isListed(page));
      assert.deepEqual(await page.rows("SELECT n FROM t1 WHERE id = 'a'"), [[30]]);
    } finally {
      await browser.close();
    }
  });
});
