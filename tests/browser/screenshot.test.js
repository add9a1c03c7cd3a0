// Screenshots, decoded and checked pixel by pixel.
/* global mountPainted */

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connectShim } from "../programs/mcp-client.js";
import { APP_TAGS, bridgeTag, DEMO_FOLDER, describeOnVersions, tabsOf, useApp, useStage } from "../support/browser.js";
import { inspectImage } from "../support/image.js";
import { temporaryFolder, until } from "../support/programs.js";

const PAINTED = "/page/painted.js";
/** Near the corners that a cell's text leaves free, and clear of its borders. */
const CORNERS = [[0.06, 0.15], [0.94, 0.15], [0.06, 0.85], [0.94, 0.85]];

const colourOf = (col, row) => [20 * col, row, 200, 255];
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const bytesOf = (result) => Buffer.from(result.image, "base64");

async function mountOn(app) {
  await app.page.addScriptTag({ url: PAINTED });
  await app.mount(() => mountPainted());
}

async function assertShowsCell(page, result, col, row, density = 1) {
  const seen = await inspectImage(page, bytesOf(result), CORNERS);
  assert.deepEqual(seen, { width: 100 * density, height: 40 * density, colours: CORNERS.map(() => colourOf(col, row)) });
  assert.deepEqual([result.width, result.height, result.notes], [seen.width, seen.height, undefined]);
}

describeOnVersions("a screenshot", (app) => {
  test("shows the table, a cell or a box", async () => {
    await mountOn(app);
    const whole = await app.call("ui_screenshot");
    const bytes = bytesOf(whole);
    assert.deepEqual([whole.media_type, whole.bytes, whole.digest, whole.notes], ["image/png", bytes.length, sha256(bytes), undefined]);
    const seen = await inspectImage(app.page, bytes, [[90 / 700, 50 / 320], [590 / 700, 250 / 320]]);
    assert.deepEqual(seen.colours, [colourOf(0, 1), colourOf(5, 6)]);

    await app.call("vtable_view", { action: "scroll", col: 9, row: 200 });
    await app.page.waitForFunction(() => !app.table.scenegraph.proxy.isProgressing);
    await assertShowsCell(app.page, await app.call("ui_screenshot", { field: "c9", where: "c0 = 20000" }), 9, 200);
    const frozen = await app.call("ui_screenshot", { col: 0, row: 200 });
    await assertShowsCell(app.page, frozen, 0, 200);
    await assertShowsCell(app.page, await app.call("ui_screenshot", { box: Object.values(frozen.box).join() }), 0, 200);
  });
});

describe("screenshots", () => {
  const folder = temporaryFolder();
  const stage = useStage({ hubArgs: ["--out-dir", folder, "--static", DEMO_FOLDER] });
  const tags = `${APP_TAGS}<script src="${PAINTED}"></script>`;
  const app = useApp({ stage });
  const shoot = (args) => app.call("ui_screenshot", args);

  test("move nothing: a cell out of sight is refused, and one half in sight is cut", async () => {
    await mountOn(app);
    await app.run(() => void (window.app.table.scrollLeft = 50));
    await assert.rejects(shoot({ col: 2, row: 100 }), { code: "covered", message: /vtable_view/ });
    const half = await shoot({ col: 1, row: 2 });
    assert.deepEqual(await inspectImage(app.page, bytesOf(half), [[0.3, 0.15]]), { width: 50, height: 40, colours: [colourOf(1, 2)] });
    assert.match(half.notes[0], /The rest is out of sight/);
    assert.deepEqual(await app.run(() => [window.app.table.scrollLeft, window.app.table.scrollTop]), [50, 0]);
  });

  test("refuse what they can't picture", async () => {
    await mountOn(app);
    await assert.rejects(shoot({ box: "900,500,50,50" }), { code: "unsupported", message: /Only tables on a canvas/ });
    await assert.rejects(shoot({ css: "body" }), { code: "unsupported", message: /body is not a table/ });
    assert.equal((await shoot({ css: ".container" })).digest, (await shoot()).digest);
    for (const box of ["1,2,3", "1,2,0,4", "a,b,c,d", "0,0,inf,4"]) await assert.rejects(shoot({ box }), { code: "bad_arguments" });
    await assert.rejects(shoot({ box: "1,2,3,4", col: 1, row: 1 }), { code: "bad_arguments" });
    await app.run(() => void (window.app.container.hidden = true));
    await assert.rejects(shoot({ table: "t" }), { code: "covered", message: /not displayed/ });
  });

  test("shrink to fit max_bytes", async () => {
    await mountOn(app);
    const full = await shoot();
    for (const max_bytes of [Math.round(full.image.length * 0.9), 10_000, 4000]) {
      const small = await shoot({ max_bytes });
      assert.ok(JSON.stringify(small).length <= max_bytes);
      const { width, height, colours } = await inspectImage(app.page, bytesOf(small), [[580 / 700, 250 / 320]]);
      assert.deepEqual([width, height, "notes" in small], [small.width, small.height, width < full.width]);
      assert.ok(Math.abs(width / height - full.width / full.height) < 0.1);
      assert.ok(colourOf(5, 6).every((channel, index) => Math.abs(channel - colours[0][index]) < 16), String(colours));
    }
    await assert.rejects(shoot({ max_bytes: 500 }), { code: "too_large", message: /max_bytes. Raise it/ });
  });

  test("are saved instead of returned, and replace a file only when told to", async () => {
    await mountOn(app);
    const path = "shots/cell.png";
    const saved = await shoot({ col: 1, row: 1, path });
    const file = () => readFileSync(join(folder, path));
    assert.deepEqual([saved.image, saved.path, saved.full_path, saved.digest], [undefined, path, join(folder, path), sha256(file())]);
    await assert.rejects(shoot({ col: 2, row: 2, path }), { code: "bad_path", message: /overwrite/ });
    assert.equal(sha256(file()), saved.digest);
    await shoot({ col: 2, row: 2, path, overwrite: true });
    assert.deepEqual((await inspectImage(app.page, file(), [CORNERS[0]])).colours, [colourOf(2, 2)]);
    for (const path of ["../a.png", "a.html", ""]) await assert.rejects(shoot({ path }), { code: "bad_path" });
  });

  test("need a hub only to be saved", async () => {
    await mountOn(app);
    const direct = (args) => app.run(async (args) => (await window.VTableBridge.attachBridge({})).call("ui_screenshot", args).catch(({ code }) => code), args);
    await assertShowsCell(app.page, await direct({ col: 3, row: 4 }), 3, 4);
    assert.equal(await direct({ path: "a.png" }), "unsupported");
  });

  test("show the page's colour through a transparent theme", async () => {
    await app.mount(() => {
      mount({ theme: { underlayBackgroundColor: "transparent", bodyStyle: { bgColor: "transparent", color: "white" } } });
      window.app.container.style.background = "rgb(10, 20, 30)";
    });
    const { colours } = await inspectImage(app.page, bytesOf(await shoot({ col: 1, row: 1 })), [CORNERS[3]]);
    assert.deepEqual(colours, [[10, 20, 30, 255]]);
  });

  test("reach an MCP client as an image item beside a short text", async (t) => {
    await mountOn(app);
    const shim = await connectShim(t, stage.hub);
    const call = async (args) => (await shim.request("tools/call", { name: "ui_screenshot", arguments: { tab: app.page.tab, ...args } })).content;
    const [text, image, ...others] = await call({ col: 3, row: 4 });
    assert.deepEqual([text.type, image.type, image.mimeType, others], ["text", "image", "image/png", []]);
    const result = JSON.parse(text.text);
    assert.deepEqual([result.image, result.digest], [undefined, sha256(Buffer.from(image.data, "base64"))]);
    await assertShowsCell(app.page, { ...result, image: image.data }, 3, 4);
    assert.deepEqual((await call({ path: "mcp.png" })).map(({ type }) => type), ["text"]);
  });

  test("have the device's pixels, whatever the page's zoom and scale", async (t) => {
    const context = await stage.browser.newContext({ deviceScaleFactor: 2 });
    t.after(() => context.close());
    const page = await context.newPage();
    await page.goto(stage.site.add(`${tags}<div id="scaled" style="margin: 30px; zoom: 1.25; scale: 0.6"></div><script src="${stage.hub.url}/bridge.js"></script>`));
    await page.evaluate(() => void mountPainted({}, { parent: document.getElementById("scaled") }));
    const call = (args) => page.evaluate(async (args) => (await window.VTableBridge.attachBridge({})).call("ui_screenshot", args), args);
    const cell = await call({ col: 4, row: 3 });
    await assertShowsCell(page, cell, 4, 3, 2);
    assert.deepEqual([cell.box.width, cell.box.height], [75, 30]);
    // The browser's own picture of that box shows the same cell.
    assert.deepEqual((await inspectImage(page, await page.screenshot({ clip: cell.box }), CORNERS)).colours, CORNERS.map(() => colourOf(4, 3)));
    await assertShowsCell(page, await call({ box: Object.values(cell.box).join() }), 4, 3, 2);
  });

  test("are fresh in a hidden tab", async (t) => {
    const script = `mountPainted(); setInterval(() => (document.title = document.visibilityState), 50)`;
    const page = await stage.attachUnwatched(stage.site.add(`${tags}<script>${script}</script>${bridgeTag(stage.hub)}`), t);
    // A tab that wakes from being frozen is hidden.
    await page.send("Page.setWebLifecycleState", { state: "frozen" });
    await until(async () => (await tabsOf(stage.hub)).every(({ tab }) => tab !== page.tab));
    await page.send("Page.setWebLifecycleState", { state: "active" });
    await until(async () => (await tabsOf(stage.hub)).some(({ tab, title }) => tab === page.tab && title === "hidden"));
    await stage.hub.call("page_attach", { tab: page.tab });
    await page.call("vtable_view", { action: "scroll", col: 8, row: 150 });
    await assertShowsCell(app.page, await page.call("ui_screenshot", { col: 8, row: 150 }), 8, 150);
  });

  test("tell apart the grids of a module in a frame", async (t) => {
    const page = await stage.openErp(t);
    await assert.rejects(page.call("ui_screenshot"), { code: "ambiguous" });
    await assert.rejects(page.call("ui_screenshot", { box: "0,0,1280,720" }), { code: "ambiguous" });
    const box = await page.module.locator("[aria-label=Lines] canvas").boundingBox();
    const lines = await page.call("ui_screenshot", { box: Object.values(box).join() });
    assert.deepEqual([lines.table, lines.media_type, lines.notes], ["t2", "image/png", undefined]);
    assert.equal((await page.call("ui_screenshot", { table: "t2" })).digest, lines.digest);
  });
});
