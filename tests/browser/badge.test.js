// The user's controls. With VTABLE_INPUT=trusted the agent has the browser's own mouse and keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { APP_TAGS, TRUSTED, bridgeTag, tabsOf, useStage } from "../support/browser.js";
import { startHub, until } from "../support/programs.js";

const stage = useStage();
const numbers = (page) => page.evaluate(() => app.records.map(({ n }) => n));

async function open(t, html = "", headers) {
  const page = await stage.attach(stage.site.add(`${APP_TAGS}<script>mount()</script>${html}${bridgeTag(stage.hub)}`, headers), t);
  return Object.assign(page, { badge: await badgeOf(page) });
}

test("it tells the role, and an observer can take over", async (t) => {
  const [first, second] = [await open(t), await open(t)];
  await Promise.all([first.badge.shows(/^Observer$/), second.badge.shows(/^Primary$/)]);
  await first.badge.open();
  await first.badge.press("Take over");
  await Promise.all([first.badge.shows(/Primary$/), second.badge.shows(/^Observer$/)]);
  await assert.rejects(second.edit("DELETE FROM t1", 5), { code: "not_primary" });
});

test("it says why it is disconnected, in Chinese on a Chinese page", async (t) => {
  const hub = await startHub();
  t.after(() => hub.stop());
  const page = await stage.visit(stage.site.add(`<script>document.documentElement.lang = "zh-CN"</script>${bridgeTag(hub, "wrong")}`), t);
  const badge = await badgeOf(page);
  await badge.shows(/^未连接$/);
  await badge.open();
  await badge.shows(/拒绝了页面令牌.*暂停智能体/);
});

test("the last edits are listed as text, and each can be undone unless its cell has changed", async (t) => {
  const page = await open(t, "<style>* { font-size: 0 !important } :not(html, body, .container, .container *) { display: none !important }</style>");
  await page.edit("UPDATE t1 SET n = 1 WHERE id = 'a'", 1);
  await page.edit("UPDATE t1 SET n = 2, g = '<img src=x>' WHERE id = 'b'", 1);
  await page.edit("UPDATE t1 SET g = '<b>bold</b>' WHERE id = 'c'", 1);
  await page.badge.open();
  assert.match(await page.badge.shows(/Last edits/), /t1 · c g\|x\|→\|<b>bold<\/b>\|1 change · .*2 changes.*t1 · a n\|30\|→\|1\|/);
  await page.badge.press("Undo e1");
  await page.badge.shows(/Undone/);
  await page.evaluate(() => app.table.changeCellValue(1, 2, 7));
  await page.badge.press("Undo e2");
  await page.badge.shows(/Not done\. `n` of the record with id = 'b'/);
  assert.deepEqual(await numbers(page), [30, 7, 40, 20, 50]);
  assert.deepEqual((await page.call("page_history", { action: "list" })).edits.map(({ state }) => state), ["applied", "applied", "undone"]);
});

test("a pause, by keyboard, stops an edit under way and all later calls, and outlasts a reload", async (t) => {
  const validator = "validating(() => new Promise((resolve) => (window.accept = () => resolve(true))))";
  const page = await open(t, `<input autofocus><script>mount({ columns: baseColumns({ n: { editor: ${validator} } }) }); keys = []; onkeydown = ({ key }) => keys.push(key)</script>`);
  const editing = outcomeOf(page.edit("UPDATE t1 SET n = 1 WHERE id = 'a'", 1));
  await page.waitForFunction(() => window.accept);
  await page.focus("body > input");
  for (const key of ["Alt+Shift+KeyB", "Enter", "Shift+Tab", "Shift+Tab", "Space", "Escape"]) await page.keyboard.press(key);
  await page.badge.shows(/^Paused$/);
  assert.deepEqual(await page.evaluate(() => [window.keys, document.activeElement.matches("body > input"), window.accept()]), [["Alt", "Shift"], true, undefined]);
  assert.deepEqual([await editing, await outcomeOf(page.rows("SELECT 1")), (await numbers(page))[0]], ["denied", "denied", 30]);

  await page.reload();
  await page.badge.shows(/^Paused$/);
  page.tab = (await until(async () => (await tabsOf(stage.hub)).find(({ tab }) => tab !== page.tab))).tab;
  await assert.rejects(stage.hub.call("vtable_meta"), { code: "denied", message: /paused/ });
  await page.badge.open();
  await page.badge.press("Resume");
  assert.equal((await stage.hub.call("vtable_meta")).tables.length, 1);
});

test("no tool sees it or presses it, and what lies under it can still be pressed", async (t) => {
  const under = `<button style="position: fixed; inset: auto 0 0 auto; width: 140px; height: 46px" onclick="pressed++">Save</button>`;
  const page = await open(t, `${under}<script>pressed = 0</script>`);
  await page.badge.open();
  const before = await page.badge.shows(/Pause agents/);
  assert.deepEqual((await page.call("ui_snapshot", { scope: "page" })).controls.map(({ name }) => name), ["Save"]);
  await assert.rejects(page.call("ui_wait", { text: "Pause agents", timeout_ms: 0 }), { code: "timeout" });
  for (const locator of [{ name: "Pause agents" }, { text: "Primary" }, { css: "vtable-bridge-badge" }, { xpath: "//vtable-bridge-badge" }]) {
    await assert.rejects(page.call("ui_interact", { action: "click", timeout_ms: 0, ...locator }), { code: "not_found" });
  }
  assert.equal((await page.call("ui_interact", { action: "click", name: "Save" })).trusted, TRUSTED);
  assert.equal(await page.evaluate(() => window.pressed), 1);

  const press = (value) => page.call("ui_interact", { action: "press", value });
  await page.keyboard.press("Alt+Shift+KeyB");
  assert.match(await page.badge.focused(), /^VTable Bridge/);
  for (const key of ["Enter", "Alt+Shift+B", "Enter", "Tab", "Enter", "Tab", "Enter", "Tab", "Enter"]) await press(key);
  assert.equal(await page.badge.text(), before);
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
  assert.ok((await page.badge.pointOf("VTable Bridge")).x < 180);
  const counts = await page.evaluate(async () => {
    const count = () => document.querySelectorAll("vtable-bridge-badge").length;
    const before = count();
    await window.VTableBridge.attachBridge({ badge: false });
    return [before, count(), await window.VTableBridge.attachBridge({ badge: "false" }).catch(({ code }) => code)];
  });
  assert.deepEqual(counts, [1, 0, "bad_arguments"]);
});
