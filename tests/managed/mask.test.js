// The `mask` option in pictures that the browser takes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { APP_TAGS, useStage } from "../support/browser.js";
import { onOtherSite } from "../support/managed.js";

const stage = useStage({ trusted: true });
const STAFF = `<style>canvas { transition: opacity 9s }</style>${APP_TAGS}<script src="/page/staff.js"></script><script>VTableBridge.attachBridge({ mask: ["salary", "bonus"], badge: false })</script>`;

/** The digests of some pictures, with two secrets and then with a change in the clear. */
async function assertOnlyTheClearShows(page, frame, pictures) {
  const take = async (secret, name) => {
    const mount = async ([secret, name]) => {
      window.mountStaff(secret, { frozenColCount: 1, pixelRatio: 1.5 }).changeCellValue(1, 1, name);
      await window.VTableBridge.attachBridge({ tables: { t: window.app.table } });
    };
    await frame.evaluate(mount, [secret, name]);
    const digests = [];
    for (const args of pictures) digests.push((await page.call("ui_screenshot", { max_bytes: 900_000, ...args })).digest);
    return digests;
  };
  const [first, second, renamed] = [await take(731100, "Al"), await take(958800, "Al"), await take(958800, "Zed")];
  assert.deepEqual(second, first);
  renamed.forEach((digest, index) => assert.notEqual(digest, first[index]));
  const left = () => [document.querySelectorAll("canvas").length, document.querySelector("canvas").style.opacity];
  assert.deepEqual(await frame.evaluate(left), [1, ""]);
}

test("the viewport, an element, a box and a table are masked", async (t) => {
  const page = await stage.open(stage.site.add(STAFF), t);
  await assertOnlyTheClearShows(page, page, [{}, { css: ".container" }, { box: "0,0,300,200" }, { table: "t" }]);
  await page.evaluate(() => window.app.table.startEditCell(0, 1));
  await assert.rejects(page.call("ui_screenshot"), { code: "busy" });
});

test("a frame of another site keeps its mask in a picture of the page around it", async (t) => {
  const frame = `<iframe name="staff" src="${onOtherSite(stage.site.add(STAFF))}" style="width: 760px; height: 400px; margin: 30px"></iframe>`;
  const page = await stage.open(stage.site.add(frame), t);
  await assertOnlyTheClearShows(page, page.frame("staff"), [{}]);
  await page.frame("staff").evaluate(() => window.app.table.startEditCell(0, 1));
  await assert.rejects(page.call("ui_screenshot"), { code: "busy" });
});
