// The WASM traps for real: the page overwrites its memory, or leaves it no stack.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { badgeOf } from "../support/badge.js";
import { APP_TAGS, DEMO_FOLDER, tabsOf, toolsOf, useStage } from "../support/browser.js";
import { onOtherSite } from "../support/managed.js";
import { until } from "../support/programs.js";

/** `wreck()` ruins the newest instance, which traps when it next runs. */
function spyOnInstances() {
  const { instantiate } = WebAssembly;
  window.memories = [];
  WebAssembly.instantiate = async (...args) => {
    const made = await instantiate(...args);
    const { exports } = made.instance ?? made;
    if (!exports.unpack) window.memories.push(new WeakRef(exports.memory));
    return made;
  };
  window.wreck = () => void new Uint8Array(window.memories.at(-1).deref().buffer).fill(0xff);
}

const UPDATE = "UPDATE t1 SET n = n + 1 WHERE id = 'a'";

for (const trusted of [false, true]) {
  describe(trusted ? "in the hub's own browser" : "in a page that attached itself", () => {
    const stage = useStage({ trusted });

    /** The page's `back()` resolves once a new instance answers, after the trap that `wreck` led to. */
    async function open(t, options = {}, html = "") {
      const link = { url: `${stage.hub.url.replace("http", "ws")}/bridge`, token: stage.hub.pageToken };
      const url = stage.site.add(`${APP_TAGS}<script src="${stage.hub.url}/bridge.js"></script><button>Save</button>${html}<script>
        mount();
        window.statuses = [];
        window.options = { ...${JSON.stringify({ ...link, ...options })}, tables: { t: app.table }, onStatus: (status) => statuses.push(status) };
        window.attaching = VTableBridge.attachBridge(options).then((handle) => (window.bridge = handle));
      </script>`);
      const page = await (trusted ? stage.open(stage.site.add(""), t) : stage.visit("about:blank", t));
      await page.addInitScript(spyOnInstances);
      await (trusted ? stage.hub.call("browser_open", { url, tab: page.tab }) : page.goto(url));
      page.tab = await page.evaluate(async () => (await window.attaching).tab);
      let instances = 0;
      page.back = async () => {
        await page.waitForFunction((count) => window.memories.length === count && window.statuses.at(-1) === "primary", ++instances);
      };
      await page.back();
      return Object.assign(page, toolsOf(stage.hub, page.tab));
    }

    const wreckOnRead = (page) =>
      page.evaluate(() => {
        const { g } = app.records[0];
        const get = () => (Object.defineProperty(app.records[0], "g", { value: g, writable: true }), window.wreck(), g);
        Object.defineProperty(app.records[0], "g", { get, configurable: true });
      });

    async function trap(page) {
      await wreckOnRead(page);
      await assert.rejects(page.rows("SELECT g FROM t"), { code: "page_error", message: /fault in its bridge\. Nothing was changed/ });
      await page.back();
    }

    if (!trusted) {
      test("the user can still see the agent's filter, and clear it", async (t) => {
        const page = await open(t);
        await page.call("vtable_view", { action: "filter", where: "g = 'x'" });
        await trap(page);
        const notice = await badgeOf(page, "vtable-bridge-notice");
        await notice.shows(/^Filtered by the agent: 2 of 5/);
        await notice.press("Restore view");
        await page.waitForFunction(() => app.table.rowCount === 6);
      });
    }

    test("a write is in doubt, a waiting read fails, and the app and the handle go on working", async (t) => {
      const page = await open(t);
      const waiting = assert.rejects(page.call("ui_wait", { text: "never", timeout_ms: 25_000 }), { code: "page_error" });
      await page.evaluate(() => void (window.listener = app.table.on("change_cell_value", () => (app.table.off(window.listener), window.wreck()))));
      await assert.rejects(page.edit(UPDATE, 1), { code: "outcome_unknown", message: /fault in its bridge.*Read the data/ });
      await waiting;
      await page.back();
      await page.edit(UPDATE, 1);
      await page.evaluate(() => app.table.changeCellValue(2, 1, "typed"));
      assert.deepEqual(await page.evaluate(() => plain(app.records[0])), { id: "a", n: 32, g: "typed" });
      assert.deepEqual((await page.evaluate(() => window.bridge.call("vtable_query", { sql: "SELECT max(n) FROM t" }))).rows, [[50]]);
      assert.deepEqual((await tabsOf(stage.hub)).map(({ tab, role }) => [tab, role]), [[page.tab, "primary"]]);
      assert.equal(await page.locator("vtable-bridge-badge").count(), 1);

      await page.evaluate(() => document.querySelector("button").addEventListener("click", window.wreck));
      await assert.rejects(page.call("ui_interact", { action: "click", text: "Save" }), { code: "outcome_unknown" });
      await page.back();
      // The console keeps each trap's error, and so its instance.
      await (await page.context().newCDPSession(page)).send("Runtime.discardConsoleEntries");
      await page.requestGC();
      assert.deepEqual(await page.evaluate(() => window.memories.map((memory) => Boolean(memory.deref()))), [false, false, true]);
    });

    test("it comes back with the mode, the mask and a pause", async (t) => {
      const page = await open(t, { mode: "read", mask: ["n"] });
      await page.evaluate(() => {
        Object.assign(window.options, { mode: "write", mask: [] });
        delete window[Symbol.for("vtable-bridge.mask")];
        Object.defineProperty(window, "sessionStorage", { value: undefined });
      });
      await trap(page);
      await assert.rejects(page.edit("UPDATE t1 SET g = 'w'", 5), { code: "denied", message: /mode "read"/ });
      assert.deepEqual(await page.rows("SELECT * FROM t LIMIT 1"), [["a", "x"]]);
      const badge = await badgeOf(page);
      await badge.open();
      await badge.press("Pause this tab");
      await assert.rejects(page.rows("SELECT 1"), { code: "denied" });
      await page.evaluate(() => window.wreck());
      await page.mouse.click(1, 1);
      await page.back();
      await assert.rejects(page.rows("SELECT 1"), { code: "denied", message: /paused/ });
    });

    test("a bridge that keeps trapping stays off", async (t) => {
      const page = await open(t);
      for (let count = 0; count < 4; count++) await trap(page);
      await wreckOnRead(page);
      await assert.rejects(page.rows("SELECT g FROM t"), { code: "page_error" });
      await assert.rejects(page.evaluate(() => window.bridge.call("vtable_meta")), /stays off until the page is reloaded/);
      assert.deepEqual(await page.evaluate(() => [window.memories.length, window.statuses.at(-1)]), [5, "disconnected"]);
      assert.equal(await page.locator("vtable-bridge-badge").count(), 0);
      assert.deepEqual(await tabsOf(stage.hub), []);
    });

    if (trusted) {
      test("a frame of another origin is still reached", async (t) => {
        const frame = onOtherSite(stage.site.add("<button onclick='this.textContent = `Done`'>Inner</button>"));
        const page = await open(t, {}, `<iframe name="inner" src="${frame}"></iframe>`);
        await trap(page);
        await page.call("ui_interact", { action: "click", text: "Inner", frame: "inner" });
        assert.equal(await page.frame("inner").textContent("button"), "Done");
      });
      return;
    }

    test("no name comes to mean something else, and the view stays as it was", async (t) => {
      const page = await open(t);
      const refOfSave = async () => /e\d+/.exec(JSON.stringify(await page.call("ui_snapshot", { scope: "page" })))[0];
      const [{ edit }, ref] = [await page.edit(UPDATE, 1), await refOfSave()];
      await page.call("vtable_view", { action: "filter", where: "g = 'x'" });
      await page.evaluate(() => {
        document.body.prepend(addTable({ records: [{ id: "other" }] }).container);
        console.error("lost");
      });
      await trap(page);
      assert.deepEqual(await page.rows("SELECT (SELECT min(id) FROM t1), (SELECT min(id) FROM t2)"), [["a", "other"]]);
      assert.notEqual((await page.edit(UPDATE, 1)).edit, edit);
      await assert.rejects(page.undo(edit), { code: "not_found" });
      assert.notEqual(await refOfSave(), ref);
      await assert.rejects(page.call("ui_interact", { action: "click", ref }), { code: "not_found" });
      assert.equal((await page.call("ui_events")).dropped, true);
      await page.evaluate(() => app.table.updateFilterRules([...app.table.dataSource.dataConfig.filterRules]));
      assert.deepEqual(await page.rows("SELECT id FROM t1 WHERE _shown"), [["a"], ["c"]]);
    });

    test("calls from inside the page fail at once, and the app's requests are not lost", async (t) => {
      const page = await open(t);
      let held;
      const url = stage.site.addHandler((_, response) => (held = response));
      const codes = await page.evaluate(async (url) => {
        const tool = { name: "save", description: "Saves.", execute: () => window.wreck() };
        window.second = await window.VTableBridge.attachBridge({ tools: [tool] });
        window.answer = fetch(url).then((response) => response.text());
        const calls = [window.bridge.call("ui_wait", { text: "never", timeout_ms: 25_000 }), window.second.call("page_call", { name: "save" })];
        return (await Promise.allSettled(calls)).map(({ reason }) => reason.code);
      }, url);
      assert.deepEqual(codes, ["page_error", "outcome_unknown"]);
      (await until(() => held)).end("answer");
      assert.equal(await page.evaluate(() => window.answer), "answer");
      await page.back();
      assert.equal((await page.call("page_tools")).tools.length, 1);
      await page.evaluate(() => (window.wreck(), window.second.detach(), window.bridge.detach()));
      await page.waitForFunction(() => window.memories.length === 3 && !document.querySelector("vtable-bridge-badge"));
      await assert.rejects(page.evaluate(() => window.bridge.call("vtable_meta")), /detached/);
      await until(async () => (await tabsOf(stage.hub)).length === 0);
    });

    test("an app's runaway recursion overflows the stack inside a hook", async (t) => {
      const page = await open(t);
      await page.evaluate(() => {
        console.warn("compiled, which takes more stack than running");
        // On the way back it logs with a little more stack each time, until that works.
        const recurse = () => {
          try {
            recurse();
          } catch {
            console.warn("too deep");
          }
        };
        recurse();
      });
      await page.back();
      await page.edit(UPDATE, 1);
      assert.equal(await page.evaluate(() => app.records[0].n), 31);
    });
  });
}

describe("in a page with a document, a sheet and WebMCP", () => {
  const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER], browserArgs: () => ["--enable-features=WebMCP"], trusted: false });

  test("all three come back, and an earlier node's id is refused", async (t) => {
    await stage.context.addInitScript(spyOnInstances);
    const page = await stage.openReport(t);
    await page.evaluate(async () => {
      window.statuses = [];
      await window.VTableBridge.attachBridge({ webmcp: true, onStatus: (status) => window.statuses.push(status) });
    });
    const idOf = async (text) => (await page.call("doc_find", { text })).matches[0].node_id;
    const replace = (node_id, find, replace) => page.call("doc_replace_text", { node_id, find, replace });
    const earlier = await idOf("still to come");
    await page.evaluate(() => void window.report.editor.once("update", window.wreck));
    await assert.rejects(replace(earlier, "still to come", "late"), { code: "outcome_unknown" });
    await page.waitForFunction(() => window.memories.length === 2 && window.statuses.at(-1) === "primary");

    await assert.rejects(replace(earlier, "are late", "are in"), { code: "not_found" });
    await replace(await idOf("are late"), "are late", "are in");
    assert.match(await page.evaluate(() => window.report.editor.getText()), /The totals are in\./);
    const write = { sheet: "Totals", range: "A3", values: [["North"]] };
    await page.evaluate(async (args) => {
      const tool = (await document.modelContext.getTools()).find(({ name }) => name === "sheet_set_values");
      await document.modelContext.executeTool(tool, args);
    }, write);
    const written = () => window.report.univerAPI.getActiveWorkbook().getSheetByName("Totals").getRange("A3").getValue();
    assert.equal(await page.evaluate(written), "North");
  });
});
