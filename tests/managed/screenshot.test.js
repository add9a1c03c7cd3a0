// Pictures that the browser takes.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { APP_TAGS, useStage } from "../support/browser.js";
import { inspectImage } from "../support/image.js";

const stage = useStage({ trusted: true });
const [RED, BLUE, WHITE] = [[255, 0, 0, 255], [0, 0, 255, 255], [255, 255, 255, 255]];
const look = async (page, args, points) => inspectImage(page, Buffer.from((await page.call("ui_screenshot", args)).image, "base64"), points);

test("the viewport, an element and a box are pictured where the page is scrolled to", async (t) => {
  const html = `<div style="height: 3000px"></div><button style="position: absolute; left: 100px; top: 1100px; width: 200px; height: 100px; background: red; border: 0" aria-label="Red"></button>`;
  const page = await stage.open(stage.site.add(html), t);
  await assert.rejects(page.call("ui_screenshot", { css: "button" }), { code: "covered" });
  await page.evaluate(() => scrollTo(0, 1000));
  const [{ ref }] = (await page.call("ui_snapshot")).controls;
  assert.deepEqual(await look(page, {}, [[200 / 1280, 150 / 720], [0.5, 0.5]]), { width: 1280, height: 720, colours: [RED, WHITE] });
  assert.deepEqual(await look(page, { ref }, [[0, 0], [0.999, 0.999]]), { width: 200, height: 100, colours: [RED, RED] });
  assert.deepEqual(await look(page, { box: "250,150,100,100" }, [[0.25, 0.25], [0.75, 0.75]]), { width: 100, height: 100, colours: [RED, WHITE] });
  assert.equal(await page.evaluate(() => scrollY), 1000);
});

test("what lies over a table is in its picture, which shrinks to fit or goes to a file", async (t) => {
  const page = await stage.open(stage.site.add(`${APP_TAGS}<script>mount()</script><div style="position: fixed; inset: 0 0 auto; height: 70px; background: blue"></div>`), t);
  assert.deepEqual((await look(page, { table: "t1" }, [[0.5, 0.01]])).colours, [BLUE]);
  const small = await page.call("ui_screenshot", { max_bytes: 5000 });
  assert.ok(JSON.stringify(small).length <= 5000 && small.width < 1280 && /Shrunk/.test(small.notes));
  const { image, digest, full_path } = await page.call("ui_screenshot", { path: "page.png" });
  assert.deepEqual([image, createHash("sha256").update(readFileSync(full_path)).digest("hex")], [undefined, digest]);
});
