// The ways a page attaches, and how it finds its tables.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { APP_TAGS, bridgeTag, tabsOf, useStage } from "../support/browser.js";
import { runHub, temporaryFolder, until } from "../support/programs.js";

const folder = temporaryFolder();
writeFileSync(join(folder, "index.html"), "<!doctype html><title>Static</title><iframe src=frame.html></iframe>");
writeFileSync(join(folder, "frame.html"), "<!doctype html><title>Frame</title>");

describe("attaching", () => {
  const stage = useStage({ hubArgs: ["--static", folder] });
  const openWithApi = (t) => stage.visit(stage.site.add(`${APP_TAGS}<script src="${stage.hub.url}/bridge.js"></script>`), t);
  const link = () => ({ url: `ws://127.0.0.1:${stage.hub.port}/bridge`, token: stage.hub.pageToken });

  test("two script tags and an attachBridge make one tab", async (t) => {
    const page = await stage.openApp(t, bridgeTag(stage.hub));
    const tab = await page.evaluate(async (link) => (await window.VTableBridge.attachBridge(link)).tab, link());
    assert.deepEqual((await tabsOf(stage.hub)).map(({ tab, role, title }) => [tab, role, title]), [[tab, "primary", "Test page"]]);
  });

  test("the console line and the bookmarklet attach a page that has Trusted Types and requires CORP", async () => {
    const { stdout } = await runHub(["snippet", "--port", String(stage.hub.port)], { home: stage.hub.home });
    const [, bookmarklet, line] = stdout.split("\n\n").map((paragraph) => paragraph.split("\n")[1]);
    const isolated = { "cross-origin-embedder-policy": "require-corp" };
    const strict = { ...isolated, "content-security-policy": "require-trusted-types-for 'script'; trusted-types 'none'" };
    for (const [headers, text] of [[isolated, line], [strict, line], [strict, decodeURIComponent(new URL(bookmarklet).pathname)]]) {
      const page = await stage.visit(stage.site.add("<button>Save</button>", headers));
      assert.equal(await page.evaluate(text), undefined);
      const { tab } = await until(async () => (await tabsOf(stage.hub)).find(({ url }) => url === page.url()));
      assert.deepEqual([(await stage.hub.call("ui_snapshot", { tab })).controls.map(({ name }) => name), page.crashes], [["Save"], []]);
      await page.close();
    }
    await until(async () => (await tabsOf(stage.hub)).length === 0);
  });

  test("attachBridge reports its status and calls, and detaches", async (t) => {
    const page = await openWithApi(t);
    await page.evaluate(async (link) => {
      mount();
      window.heard = [];
      const onCall = (call) => {
        window.heard.push(call);
        throw new Error("a faulty callback");
      };
      window.bridge = await window.VTableBridge.attachBridge({ ...link, onStatus: (status) => window.heard.push(status), onCall });
    }, link());
    await page.waitForFunction(() => window.heard.includes("primary"));
    assert.deepEqual((await stage.hub.call("vtable_query", { sql: "SELECT count(*) FROM t1" })).rows, [[5]]);
    await page.evaluate(() => window.bridge.detach());
    await until(async () => (await tabsOf(stage.hub)).length === 0);
    const call = { tool: "vtable_query", args: { sql: "SELECT count(*) FROM t1" } };
    assert.deepEqual(await page.evaluate(() => window.heard), ["connecting", "primary", call, "disconnected"]);
  });

  test("bridge.call works with no hub, and rejects with a code", async (t) => {
    const page = await openWithApi(t);
    const outcomes = await page.evaluate(async () => {
      mount();
      const { attachBridge } = window.VTableBridge;
      const edit = { sql: "UPDATE t1 SET n = 1 WHERE id = 'a'", expect_records: 1 };
      const bridge = await attachBridge();
      const { updated } = await bridge.call("vtable_edit", edit);
      const refused = [bridge.call("vtable_query", { sql: 5n }), bridge.call("nothing"), attachBridge({ colour: "red" }), attachBridge({ token: "t" })];
      const codes = await Promise.all(refused.map((call) => call.catch(({ code }) => code)));
      const reader = await attachBridge({ mode: "read" });
      return [updated, app.records[0].n, ...codes, await reader.call("vtable_edit", edit).catch(({ code }) => code)];
    });
    assert.deepEqual(outcomes, [1, 1, "bad_arguments", "unknown_tool", "bad_arguments", "bad_arguments", "denied"]);
  });

  test("under --static the token leaves the address, lasts over a reload, and a frame is no tab of its own", async (t) => {
    const elsewhere = `?url=ws://127.0.0.1:${stage.site.port}/bridge&hub=127.0.0.1:${stage.site.port}`;
    const page = await stage.attach(`${stage.hub.url}/${elsewhere}#token=${stage.hub.pageToken}`, t);
    assert.equal(page.url(), `${stage.hub.url}/${elsewhere}`);
    const sockets = [];
    page.on("websocket", (socket) => sockets.push(socket.url()));
    await page.reload();
    const tabs = await until(async () => (await tabsOf(stage.hub)).filter(({ tab }) => tab !== page.tab).at(0));
    assert.deepEqual([tabs.title, sockets], ["Static", [link().url]]);
    await assert.rejects(page.edit("DELETE FROM t1", 5), { code: "tab_gone" });
    page.tab = tabs.tab;
  });

  test("tables are found when mounted and forgotten when released, and a name is never reused", async (t) => {
    const page = await stage.openApp(t);
    const names = async () => (await page.call("vtable_meta")).tables.map(({ table }) => table);
    assert.deepEqual(await names(), []);
    await assert.rejects(page.call("vtable_read_cells"), { code: "no_runtime" });
    await page.evaluate(() => void (window.tables = [addTable(), addTable()]));
    assert.deepEqual([await names(), (await tabsOf(stage.hub))[0].runtimes], [["t1", "t2"], ["vtable", "ui"]]);
    await assert.rejects(page.call("vtable_read_cells"), { code: "ambiguous", message: /t1, t2/ });
    await page.evaluate(() => {
      const { table, container } = window.tables.shift();
      table.release();
      container.remove();
      addTable();
    });
    assert.deepEqual(await names(), ["t2", "t3"]);
    await assert.rejects(page.call("vtable_meta", { table: "t1" }), { code: "not_found" });
  });
});
