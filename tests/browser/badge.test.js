// The user's controls. With VTABLE_INPUT=trusted the agent has the browser's own mouse and keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { APP_TAGS, TRUSTED, bridgeTag, tabsOf, useStage } from "../support/browser.js";
import { hubFor, startHub, until } from "../support/programs.js";

const stage = useStage();
const numbers = (page) => page.evaluate(() => app.records.map(({ n }) => n));

async function open(t, html = "", headers) {
  const page = await stage.attach(stage.site.add(`${APP_TAGS}<script>mount()</script>${html}${bridgeTag(stage.hub)}`, headers), t);
  return Object.assign(page, { badge: await badgeOf(page) });
}

test("it tells the role, and an observer can take over", async (t) => {
  const [first, second] = [await open(t), await open(t)];
  await Promise.all([first.badge.shows(/^Agent in another tab$/), second.badge.shows(/^Agent can edit$/)]);
  await first.badge.open();
  await first.badge.press("Take over");
  await Promise.all([first.badge.shows(/Agent can edit$/), second.badge.shows(/^Agent in another tab$/)]);
  await assert.rejects(second.edit("DELETE FROM t1", 5), { code: "not_primary" });
});

test("it says why it is disconnected, in Chinese on a Chinese page", async (t) => {
  const hub = await startHub();
  t.after(() => hub.stop());
  const page = await stage.visit(stage.site.add(`<script>document.documentElement.lang = "zh-CN"</script>${bridgeTag(hub, "wrong")}`), t);
  const badge = await badgeOf(page);
  await badge.shows(/^未连接$/);
  await badge.open();
  await badge.shows(/拒绝了页面令牌.*暂停本页/);
});

test("all edits are listed as text, and each can be undone and redone unless its cell has changed", async (t) => {
  const page = await open(t, "<style>* { font-size: 0 !important } :not(html, body, .container, .container *) { display: none !important }</style>");
  await page.edit("UPDATE t1 SET n = 1 WHERE id = 'a'", 1);
  await page.edit("UPDATE t1 SET n = 2, g = '<img src=x>' WHERE id = 'b'", 1);
  for (let n = 0; n < 8; n++) await page.edit(`UPDATE t1 SET g = '<b>${n}</b>' WHERE id = 'c'`, 1);
  await page.edit("DELETE FROM t1 WHERE id = 'e'; INSERT INTO t1 VALUES ('f', 6, 'q')", 2);
  const waiting = page.call("ui_wait", { sql: "SELECT n = 1000 FROM t1 WHERE id = 'd'" });
  await page.badge.shows(/^Agent is (working|reading)…\|11 edits$/);
  await page.evaluate(() => app.table.changeCellValue(1, 4, 1000));
  await waiting;
  await page.badge.open();
  const text = await page.badge.shows(/Edits by agents/);
  assert.match(text, /Delete:\|e\|Add:\|f\|1 deletion, 1 addition · An agent · .*c\|G:\|<b>6<\/b>\|→\|<b>7<\/b>\|1 change · .*2 changes.*a\|N:\|30\|→\|1\|/);

  const { x, y } = await page.badge.pointOf("Undo: e");
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, 2000);
  await until(async () => (await page.badge.pointOf("Undo: a N")).y < 660);
  await page.badge.press("Undo: a N");
  await page.badge.shows(/Undone.*\|10 edits$/);
  assert.equal((await numbers(page))[0], 30);
  await page.badge.press("Redo: a N");
  await page.badge.shows(/\|11 edits$/);

  await page.evaluate(() => app.table.changeCellValue(1, 2, 7));
  await page.badge.press("Undo: b N");
  assert.doesNotMatch(await page.badge.shows(/^Not undone\|OK\|N of b has been changed since, and is now “7”/), /t1|_row|`/);
  assert.deepEqual(await numbers(page), [1, 7, 40, 1000, 6]);
  await page.badge.press("OK");
  await page.badge.shows(/^VTable Bridge.*Agent can edit\|11 edits$/);
});

test("a pause, by keyboard, stops an edit under way and all later calls, and outlasts a reload", async (t) => {
  const validator = "validating(() => new Promise((resolve) => (window.accept = () => resolve(true))))";
  const page = await open(t, `<input autofocus><script>mount({ columns: baseColumns({ n: { editor: ${validator} } }) }); keys = []; onkeydown = ({ key }) => keys.push(key)</script>`);
  const editing = outcomeOf(page.edit("UPDATE t1 SET n = 1 WHERE id = 'a'", 1));
  await page.waitForFunction(() => window.accept);
  await page.focus("body > input");
  for (const key of ["Alt+Shift+KeyB", "Enter", "Shift+Tab", "Shift+Tab", "Space", "Escape"]) await page.keyboard.press(key);
  await page.badge.shows(/^This tab paused$/);
  assert.deepEqual(await page.evaluate(() => [window.keys, document.activeElement.matches("body > input"), window.accept()]), [["Alt", "Shift"], true, undefined]);
  assert.deepEqual([await editing, await outcomeOf(page.rows("SELECT 1")), (await numbers(page))[0]], ["denied", "denied", 30]);
  assert.equal(await outcomeOf(page.call("page_run", { steps: [{ tool: "vtable_meta" }] })), "denied");

  await page.reload();
  await page.badge.shows(/^This tab paused$/);
  page.tab = (await until(async () => (await tabsOf(stage.hub)).find(({ tab }) => tab !== page.tab))).tab;
  await assert.rejects(stage.hub.call("vtable_meta"), { code: "denied", message: /paused/ });
  await page.badge.open();
  assert.equal((await tabsOf(stage.hub))[0].paused, true);
  await page.badge.press("Resume");
  assert.equal((await stage.hub.call("vtable_meta")).tables.length, 1);
});

test("a pause of all tabs holds for new tabs and over a restart, everyone is told, and any badge ends it", async (t) => {
  const hub = await hubFor(t);
  const script = "<script>mount(); VTableBridge.attachBridge({ onAccess: (now) => (window.access = now) }).then((bridge) => (window.bridge = bridge))</script>";
  const visit = async (mode) => {
    const page = await stage.visit(stage.site.add(`${APP_TAGS}${bridgeTag(hub).replace(">", ` data-mode="${mode}">`)}${script}`), t);
    await page.waitForFunction(() => window.bridge);
    return Object.assign(page, { badge: await badgeOf(page), tab: await page.evaluate(() => window.bridge.tab) });
  };
  const listed = (expected) => until(async () => (await tabsOf(hub)).map(({ mode, paused }) => `${mode}${paused ? " paused" : ""}`).sort().join() === expected);
  const asking = await visit("ask");
  await listed("ask");
  const edit = outcomeOf(hub.call("vtable_edit", { tab: asking.tab, sql: "DELETE FROM t1", expect_records: 5 }));
  await asking.badge.shows(/Approve/);
  await asking.badge.press("Pause all tabs");
  assert.equal(await edit, "denied");

  const other = await visit("write");
  await other.badge.shows(/^All tabs paused$/);
  assert.deepEqual(await other.evaluate(() => window.access), { mode: "write", paused: true });
  assert.equal(await other.evaluate(() => window.bridge.call("vtable_meta").catch(({ code }) => code)), "denied");
  await hub.stop("SIGKILL");
  await hubFor(t, { port: hub.port, home: hub.home, args: ["--read-only"] });
  await listed("read paused,read paused");
  for (const tool of ["page_attach", "vtable_meta"]) await assert.rejects(hub.call(tool, { tab: other.tab }), { code: "denied", message: /paused agents in all tabs/ });

  await other.badge.open();
  await other.badge.press("Resume all tabs");
  await listed("read,read");
  await asking.waitForFunction(() => !window.access.paused && window.access.mode === "read");
  assert.deepEqual((await hub.call("vtable_query", { tab: asking.tab, sql: "SELECT count(*) FROM t1" })).rows, [[5]]);
});

test("the primary stays the primary over its reload and over a restart, and a copy of its tab does not displace it", async (t) => {
  const hub = await hubFor(t);
  async function openOn() {
    const context = await stage.browser.newContext();
    t.after(() => context.close());
    return stage.attach(stage.site.add(bridgeTag(hub)), t, hub, context);
  }
  const [observer, primary] = [await openOn(), await openOn()];
  await (await badgeOf(primary)).shows(/^Agent can edit$/);
  const rolesAre = (expected) => until(async () => (await tabsOf(hub)).map(({ url, role }) => `${url === observer.url() ? "other" : "own"} ${role}`).join() === expected);
  await primary.reload();
  await until(async () => (await tabsOf(hub)).every(({ tab }) => tab !== primary.tab));
  await rolesAre("other observer,own primary");

  // Held up, so that the other tab is back first.
  const devtools = await primary.context().newCDPSession(primary);
  await devtools.send("Debugger.enable");
  const stopped = new Promise((resolve) => devtools.once("Debugger.paused", resolve));
  await devtools.send("Debugger.pause");
  await Promise.all([hub.stop("SIGKILL"), stopped]);
  await hubFor(t, { port: hub.port, home: hub.home });
  await rolesAre("other primary");
  await devtools.send("Debugger.resume");
  await rolesAre("other observer,own primary");

  await primary.evaluate(() => void window.open(location.href));
  await rolesAre("other observer,own primary,own observer");
});

test("a double click counts once", async (t) => {
  const page = await open(t, "<script>clicks = 0; onpointerdown = () => clicks++</script>");
  const doubleClick = (name) => page.badge.pointOf(name).then(({ x, y }) => page.mouse.dblclick(x, y));
  await doubleClick("VTable Bridge");
  await doubleClick("Pause all tabs");
  await page.badge.shows(/All tabs paused$/);
  await assert.rejects(page.rows("SELECT 1"), { code: "denied" });
  for (const key of ["Alt+Shift+KeyB", "Shift+Tab", "Shift+Tab", "Enter"]) await page.keyboard.press(key);
  await until(async () => !(await tabsOf(stage.hub))[0].paused);
  await page.keyboard.press("Escape");

  await page.evaluate(() => window.VTableBridge.attachBridge({ mode: "ask" }).then(() => (window.clicks = 0)));
  const first = outcomeOf(page.edit("UPDATE t1 SET n = 1 WHERE id = 'a'", 1));
  await page.badge.shows(/Approve/);
  const second = outcomeOf(page.edit("UPDATE t1 SET n = 2 WHERE id = 'b'", 1));
  await page.badge.shows(/1 more waiting/);
  await doubleClick("Deny");
  assert.equal(await first, "denied");
  await doubleClick("Approve");
  assert.deepEqual([(await second).updated, await numbers(page), await page.evaluate(() => window.clicks)], [1, [30, 2, 40, 20, 50], 0]);
});

test("no tool sees it or presses it, and what lies under it can still be pressed", async (t) => {
  const under = `<button style="position: fixed; inset: auto 0 0 auto; width: 140px; height: 46px" onclick="pressed++">Save</button>`;
  const page = await open(t, `${under}<script>pressed = 0</script>`);
  await page.badge.open();
  const panel = async () => (await page.badge.shows(/Pause all tabs/)).replace(/[^|]*$/, "");
  const before = await panel();
  assert.deepEqual((await page.call("ui_snapshot", { scope: "page" })).controls.map(({ name }) => name), ["Save"]);
  await assert.rejects(page.call("ui_wait", { text: "Pause all tabs", timeout_ms: 0 }), { code: "timeout" });
  for (const locator of [{ name: "Pause all tabs" }, { text: "Agent" }, { css: "vtable-bridge-badge" }, { xpath: "//vtable-bridge-badge" }]) {
    await assert.rejects(page.call("ui_interact", { action: "click", timeout_ms: 0, ...locator }), { code: "not_found" });
  }
  assert.equal((await page.call("ui_interact", { action: "click", name: "Save" })).trusted, TRUSTED);
  assert.equal(await page.evaluate(() => window.pressed), 1);

  const press = (value) => page.call("ui_interact", { action: "press", value });
  await page.keyboard.press("Alt+Shift+KeyB");
  assert.match(await page.badge.focused(), /^VTable Bridge/);
  for (const key of ["Enter", "Alt+Shift+B", "Enter", "Tab", "Enter", "Tab", "Enter", "Tab", "Enter"]) await press(key);
  assert.equal(await panel(), before);
  if (TRUSTED) {
    const corner = () => page.call("ui_screenshot", { css: "body > button" }).then(({ digest }) => digest);
    await page.evaluate(() => document.activeElement.blur());
    const withBadge = await corner();
    await page.evaluate(() => window.VTableBridge.attachBridge({ badge: false }).then(() => {}));
    assert.equal(await corner(), withBadge);
  }
});

test("it works under a strict policy on styles, the user can move it, and a page can turn it off", async (t) => {
  const page = await open(t, "", { "content-security-policy": "style-src 'none'" });
  assert.ok((await page.badge.pointOf("VTable Bridge")).x > 1100);
  await page.badge.open();
  await page.badge.press("Move badge");
  assert.ok((await page.badge.pointOf("VTable Bridge")).x < 200);
  assert.equal(await page.locator("vtable-bridge-badge").count(), 1);
  await page.evaluate(() => window.VTableBridge.attachBridge({ badge: false }).then(() => {}));
  await page.locator("vtable-bridge-badge").waitFor({ state: "detached" });
  assert.equal(await page.evaluate(() => window.VTableBridge.attachBridge({ badge: "false" }).catch(({ code }) => code)), "bad_arguments");
});
