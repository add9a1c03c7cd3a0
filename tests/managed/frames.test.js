// Frames of other origins, each a tab of its own.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { APP_TAGS, startSite, tabsOf, toolsOf, useStage } from "../support/browser.js";
import { inspectImage } from "../support/image.js";
import { onOtherSite } from "../support/managed.js";

const stage = useStage({ trusted: true });
let otherPort;
before(async () => (otherPort = await startSite()));
after(() => otherPort.stop());

const MODULE = `<input aria-label="Note"><button onclick="window.pressed = event.isTrusted">Save</button>
  <p id="red" style="background: red; height: 40px"></p>${APP_TAGS}<script>mount()</script>`;
const iframe = (url, style = "", title = "Orders") => `<iframe title="${title}" name="${title}" src="${url}" style="width: 760px; height: 560px; ${style}"></iframe>`;
const far = () => onOtherSite(stage.site.add(MODULE));
const moduleOf = (page) => ({ ...toolsOf(stage.hub, page.opened.frames.find(({ frame }) => frame === "Orders").tab), frame: page.frame("Orders") });

const LAYOUTS = {
  "of another site": () => iframe(far(), "margin: 40px 170px; border: 9px solid; padding: 13px"),
  "on another port": () => iframe(otherPort.add(MODULE), "margin: 40px 170px"),
  "that is sandboxed": () => iframe(stage.site.add(MODULE)).replace("<iframe", '<iframe sandbox="allow-scripts"'),
  "that is scaled": () => iframe(far(), "transform: scale(0.7); margin: 30px"),
  "that is zoomed": () => `<div style="zoom: 1.25">${iframe(far())}</div>`,
  "far down a scrolling panel": () => `<div style="margin-top: 1500px; height: 300px; overflow: auto">${iframe(far(), "margin-top: 900px")}</div>`,
  "inside two more": () =>
    iframe(stage.site.add(iframe(otherPort.add(iframe(far(), "margin: 11px")), "width: 900px; height: 620px; margin: 17px", "Middle")), "width: 1000px; height: 690px", "Shell"),
};

for (const [name, layout] of Object.entries(LAYOUTS)) {
  test(`a grid and its controls are worked in a frame ${name}`, async (t) => {
    const { call, rows, frame } = moduleOf(await stage.open(stage.site.add(layout()), t));
    assert.deepEqual(await rows("SELECT sum(n) FROM t1"), [[150]]);
    const { verified, trusted } = await call("vtable_cell_click", { field: "g", where: "id = 'd'" });
    assert.deepEqual([verified, trusted, await frame.evaluate(() => app.table.getSelectedCellRanges()[0].start)], [true, true, { col: 2, row: 4 }]);
    await call("vtable_cell_type", { field: "n", where: "id = 'b'", text: "11" });
    await call("ui_interact", { action: "fill", name: "Note", value: "仓库" });
    await call("ui_interact", { action: "click", name: "Save" });
    assert.deepEqual(await frame.evaluate(() => [app.records[1].n, document.querySelector("input").value, window.pressed]), [11, "仓库", true]);
  });
}

test("the page says where its frames are, and `frame` leads there", async (t) => {
  const page = await stage.open(stage.site.add(iframe(far())), t);
  const [{ tab }] = page.opened.frames;
  assert.deepEqual((await tabsOf(stage.hub)).map(({ role, parent, frame }) => [role, parent, frame]), [["primary", undefined, undefined], ["primary", page.tab, "Orders"]]);
  const pointer = new RegExp(`"Orders" is tab ${tab}`);
  await assert.rejects(page.call("vtable_query", { sql: "SELECT * FROM t1" }), { message: pointer });
  await assert.rejects(page.call("ui_interact", { action: "click", name: "Save", timeout_ms: 0 }), { code: "not_found", message: pointer });
  assert.match((await page.call("ui_snapshot")).notes[0], pointer);
  assert.equal((await page.call("ui_snapshot", { frame: "Orders" })).tables.length, 1);
  assert.equal((await page.call("ui_interact", { action: "click", name: "Save", frame: "Orders" })).tab, tab);
  assert.equal(await page.frame("Orders").evaluate(() => window.pressed), true);

  await stage.open(stage.site.add("Another page"), t);
  await assert.rejects(stage.hub.call("ui_interact", { tab, action: "click", name: "Save" }), { code: "not_primary" });
});

test("what lies over a frame is not pressed in its place", async (t) => {
  const mask = `<div id="mask" style="position: fixed; inset: 0" onclick="window.pressed = true"></div><input autofocus>`;
  const page = await stage.open(stage.site.add(iframe(far()) + mask), t);
  const { call } = moduleOf(page);
  await assert.rejects(call("vtable_cell_click", { field: "g", where: "id = 'd'" }), { code: "covered", message: /div#mask/ });
  await assert.rejects(call("ui_interact", { action: "click", name: "Save" }), { code: "covered", message: /div#mask/ });
  await page.focus("input");
  await assert.rejects(call("ui_interact", { action: "press", value: "x" }), { code: "covered", message: /focus is outside/ });
  assert.deepEqual(await page.evaluate(() => [window.pressed, document.querySelector("input").value]), [undefined, ""]);
});

test("a frame that navigates gets a new tab, and its element is pictured", async (t) => {
  const page = await stage.open(stage.site.add(iframe(onOtherSite(stage.site.add(`<a href="${far()}">Go</a>`)), "margin: 70px 200px")), t);
  const { tab, navigated } = await page.call("ui_interact", { action: "click", name: "Go", frame: "Orders" });
  assert.equal(navigated.from, page.opened.frames[0].tab);
  const { image } = await stage.hub.call("ui_screenshot", { tab, css: "#red" });
  const { colours } = await inspectImage(page, Buffer.from(image, "base64"), [[0.01, 0.05], [0.99, 0.95]]);
  assert.deepEqual(colours, Array(2).fill([255, 0, 0, 255]));
});

test("a frame that loads while its page is busy is still found", async (t) => {
  const busy = "<script>for (const end = performance.now() + 1500; performance.now() < end; );</script>";
  const { rows } = moduleOf(await stage.open(stage.site.add(iframe(far()) + busy), t));
  assert.deepEqual(await rows("SELECT sum(n) FROM t1"), [[150]]);
});
