// Tables from before 1.26 that neither the DOM nor a framework leads to.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { addFrame, directoryOf, linesIn, linesOfEach, PROBE_COUNTER, probesIn } from "../support/binding.js";
import { appTags, BASE_LINES, baseWith, useStage } from "../support/browser.js";

describe("the last resort", () => {
  const stage = useStage();

  for (const version of ["1.10.5", "1.17.3", "1.22.10"]) {
    const tags = appTags(version) + PROBE_COUNTER;

    test(`on ${version} it tells tables apart: plain, scaled, on the app's own canvas, in a shadow root, hidden`, async (t) => {
      const page = await stage.openApp(t, "", tags);
      await page.evaluate(() => {
        const box = (style) => Object.assign(document.body.appendChild(document.createElement("div")), { style });
        const made = [
          addTable(),
          addTable(),
          addTable({}, { parent: box("transform:scale(.7)") }),
          addTable({ canvas: box("").appendChild(document.createElement("canvas")) }),
          addTable({}, { parent: box("").attachShadow({ mode: "open" }) }),
          addTable({}, { parent: box("display:none") }),
        ];
        // Only a closure holds the instances.
        window.made = made.map(({ records }) => ({ records }));
      });
      assert.deepEqual(await directoryOf(page), ["t1", "t2", "t3", "t4", "t5", "t6 hidden"]);
      const numbers = [1, 2, 3, 4, 5, 6];
      await page.edit(numbers.map((number) => `UPDATE t${number} SET n = ${number} WHERE id = 'a'`).join(";"), 6);
      assert.deepEqual(await linesOfEach(page), numbers.map((number) => baseWith(`a ${number} x`)));
    });

    test(`on ${version} it works in a frame, whether the frame's script or its parent's made the table`, async (t) => {
      const page = await stage.openApp(t, "", tags);
      const frame = await addFrame(page, { title: "Own", src: stage.site.add(`${tags}<script>mount(); original = Function.prototype.call</script>`) });
      await addFrame(page, { title: "Lent", src: stage.site.add("") });
      await page.evaluate(() => void mount({}, { parent: window.frames[1].document.body }));
      assert.deepEqual(await directoryOf(page), ["t1 in Own", "t2 in Lent"]);
      await page.edit("UPDATE t1 SET n = 1 WHERE id = 'a'; UPDATE t2 SET n = 2 WHERE id = 'b'", 2);
      assert.deepEqual([await linesIn(frame), await linesIn(page)], [baseWith("a 1 x"), baseWith("b 2 y")]);
      assert.ok(await frame.evaluate(() => Function.prototype.call === window.original));
    });

    test(`on ${version} it runs once, unheard by the app, and leaves the user's hover and Function.prototype.call as they were`, async (t) => {
      const page = await stage.openApp(t, "", tags);
      await page.evaluate(() => void mount());
      await page.mouse.move(30, 70);
      await page.waitForFunction(() => app.table.stateManager.hover.cellPos.row === 1);
      await page.evaluate(() => {
        window.original = Object.getOwnPropertyDescriptor(Function.prototype, "call");
        window.heard = [];
        for (const type of Object.values(VTable.ListTable.EVENT_TYPE).filter((type) => type !== "after_render")) app.table.on(type, () => void window.heard.push(type));
      });
      for (let call = 0; call < 3; call++) assert.deepEqual(await page.rows("SELECT count(*) FROM t1"), [[5]]);
      const traces = await page.evaluate(() => {
        const now = Object.getOwnPropertyDescriptor(Function.prototype, "call");
        const changed = Object.keys(now).filter((key) => now[key] !== window.original[key]);
        return { changed, heard: window.heard, hoveredRow: app.table.stateManager.hover.cellPos.row, probes: window.probes };
      });
      assert.deepEqual(traces, { changed: [], heard: [], hoveredRow: 1, probes: 1 });
    });
  }

  const tags = appTags("1.22.10") + PROBE_COUNTER;

  test("where it fails, that is reported and it is not tried again, and the page can hand the table over", async (t) => {
    const page = await stage.openApp(t, "", tags);
    await page.evaluate(() => {
      mount();
      for (const type of ["pointermove", "pointerover"]) addEventListener(type, (event) => event.stopPropagation(), true);
    });
    for (let call = 0; call < 2; call++) await assert.rejects(page.call("vtable_read_cells"), { code: "no_runtime", message: /1 VTable canvas.*`tables`/ });
    await page.evaluate(() => window.VTableBridge.attachBridge({ tables: { stock: app.table } }));
    const { tables, notes } = await page.call("vtable_meta");
    assert.deepEqual([tables[0].aliases, notes, await probesIn(page)], [["stock"], undefined, 2]);
  });

  test("a page that has locked Function.prototype.call gets the same report", async (t) => {
    const page = await stage.openApp(t, "", tags);
    await page.evaluate(() => void (mount(), Object.defineProperty(Function.prototype, "call", { writable: false, configurable: false })));
    await assert.rejects(page.call("vtable_read_cells"), { code: "no_runtime", message: /could not be bound/ });
  });

  test("it is not used on a table that the page names", async (t) => {
    const page = await stage.openApp(t, "", tags);
    await page.evaluate(() => window.VTableBridge.attachBridge({ tables: { stock: mount() } }));
    assert.deepEqual([await directoryOf(page), await probesIn(page)], [["t1"], 0]);
  });

  test("an app's own canvas leads to the table that has it now", async (t) => {
    const page = await stage.openApp(t, "<div><canvas id=own></canvas></div>", tags);
    await page.evaluate(() => void mount({ canvas: window.own }));
    assert.deepEqual(await directoryOf(page), ["t1"]);
    await page.evaluate(() => void mount({ canvas: window.own }));
    await page.edit("DELETE FROM t2 WHERE id = 'a'", 1);
    assert.deepEqual(await linesIn(page), BASE_LINES.slice(1));
  });
});
