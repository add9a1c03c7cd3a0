// Tables that the page never names: several, hidden, in shadow roots, and released.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { directoryOf, linesOfEach } from "../support/binding.js";
import { appTags, BASE_LINES, baseWith, tabsOf, useStage } from "../support/browser.js";
import { until } from "../support/programs.js";

describe("finding tables", () => {
  const stage = useStage({ browserArgs: () => ["--js-flags=--expose-gc"] });
  const runtimesBecome = (expected) => until(async () => (await tabsOf(stage.hub))[0].runtimes.join() === expected);

  test("two tables are joined in one query, and edited and undone as one", async (t) => {
    const page = await stage.openApp(t);
    await page.evaluate(() => void (window.made = [addTable(), addTable({ records: [{ id: "e", n: 5, g: "p" }, { id: "b", n: 1, g: "q" }] })]));
    assert.deepEqual(await page.rows("SELECT id, t1.n - t2.n, t2.g FROM t1 JOIN t2 USING (id) ORDER BY id"), [["b", 9, "q"], ["e", 45, "p"]]);
    await page.edit("UPDATE t1 SET n = t1.n - t2.n FROM t2 WHERE t1.id = t2.id; UPDATE t2 SET n = 0", 4);
    assert.deepEqual(await linesOfEach(page), [baseWith("b 9 y", "e 45 z"), ["e 0 p", "b 0 q"]]);
    await page.undo();
    assert.deepEqual(await linesOfEach(page), [BASE_LINES, ["e 5 p", "b 1 q"]]);
  });

  test("a refusal in the second table leaves the first as it was", async (t) => {
    const page = await stage.openApp(t);
    await page.evaluate(() => {
      window.made = [addTable(), addTable({ columns: baseColumns({ n: { editor: validating(async (value) => value >= 0) } }) })];
      const { table, records } = window.made[1];
      table.on("change_cell_value", () => (records[0].g = "x"));
    });
    const editBoth = (change) => page.edit(`UPDATE t1 SET n = 1 WHERE id = 'a'; UPDATE t2 SET ${change} WHERE id = 'a'`, 2);
    await assert.rejects(editBoth("id = 'q'"), { code: "not_editable" });
    await assert.rejects(editBoth("n = -1"), { code: "invalid_value" });
    assert.deepEqual(await page.evaluate(() => window.made.flatMap(({ events }) => events)), []);
    // This one shows only after the first table has been written.
    await assert.rejects(editBoth("g = 'w'"), { code: "invalid_value", message: /rolled back/ });
    assert.deepEqual(await linesOfEach(page), [BASE_LINES, BASE_LINES]);
  });

  for (const style of ["display:none", "visibility:hidden"]) {
    test(`a table under ${style} is listed, read and edited, but is not the default`, async (t) => {
      const page = await stage.openApp(t, `<div id=pane style="${style}"></div>`);
      await page.evaluate(() => void (window.made = [addTable({}, { parent: window.pane }), addTable({ records: [{ id: "shown", n: 1, g: "x" }] })]));
      const firstId = async (table) => (await page.call("vtable_read_cells", { table, col: 0, row: 1, width: 1, height: 1 })).rows[0][0];
      assert.deepEqual([await directoryOf(page), await firstId(), await firstId("t2")], [["t1", "t2 hidden"], "shown", "a"]);
      await page.edit("UPDATE t2 SET n = 7 WHERE id = 'e'", 1);
      assert.deepEqual(await linesOfEach(page), [baseWith("e 7 z"), ["shown 1 x"]]);

      await page.evaluate(() => {
        window.pane.style = "";
        window.made[1].container.hidden = true;
      });
      await page.waitForFunction(() => window.made[0].table.canvas.width > 0 && drawnText(window.made[0].table, 1, 5) === "7");
      assert.deepEqual([await directoryOf(page), await firstId()], [["t2", "t1 hidden"], "a"]);
    });
  }

  test("open shadow roots are searched, and a table in a closed one must be handed over", async (t) => {
    const page = await stage.openApp(t);
    await page.evaluate(() => {
      const shadowIn = (parent, mode) => parent.appendChild(document.createElement("div")).attachShadow({ mode });
      const parents = [shadowIn(shadowIn(document.body, "open"), "open"), shadowIn(document.body, "closed")];
      window.made = parents.map((parent) => addTable({}, { parent }));
    });
    await runtimesBecome("vtable,ui");
    assert.deepEqual(await directoryOf(page), ["t1"]);
    await page.evaluate(() => window.VTableBridge.attachBridge({ tables: { closed: window.made[1].table } }));
    await page.edit("UPDATE t1 SET n = 1 WHERE id = 'a'; UPDATE closed SET n = 2 WHERE id = 'b'", 2);
    assert.deepEqual(await linesOfEach(page), [baseWith("a 1 x"), baseWith("b 2 y")]);
  });

  test("other canvases, and whatever poses as a table or a framework, do no harm", async (t) => {
    const lookalike = "<div class=input-container><input class=table-focus-control></div><canvas></canvas>";
    const page = await stage.openApp(t, `<canvas></canvas><form><input name=parentNode><input name=shadowRoot><div id=fake>${lookalike}</div></form>`);
    await page.evaluate(() => {
      const ring = {};
      Object.assign(ring, { child: ring, sibling: ring, return: ring, next: ring, memoizedState: ring, component: ring, subTree: ring });
      const { proxy: throwing, revoke } = Proxy.revocable({}, {});
      revoke();
      Object.assign(window.fake, { __reactFiber$x: Object.assign(ring, { stateNode: throwing }), _vnode: ring });
      let deepest = document.body;
      for (let depth = 0; depth < 50; depth++) deepest = deepest.appendChild(document.createElement("div")).attachShadow({ mode: "open" });
      addTable({}, { parent: deepest });
    });
    const { tables, notes } = await page.call("vtable_meta");
    assert.deepEqual([tables.map(({ records }) => records), page.crashes], [[5], []]);
    assert.match(notes.join(), /^1 VTable canvas\(es\) could not be bound/);
  });

  for (const version of ["1.17.3", "1.26.1"]) {
    test(`a released table of ${version} is let go, though it was named, edited, sorted and highlighted`, async (t) => {
      const page = await stage.openApp(t, "", appTags(version));
      await page.evaluate(() => {
        window.leaks = new AbortController();
        document.addEventListener = (type, listener, capture) =>
          EventTarget.prototype.addEventListener.call(document, type, listener, { capture: capture === true, signal: window.leaks.signal });
        window.made = [addTable(), addTable()];
        delete document.addEventListener;
      });
      await page.evaluate(() => window.VTableBridge.attachBridge({ tables: { named: window.made[1].table } }));
      await page.edit("UPDATE t1 SET n = 1; DELETE FROM named WHERE id = 'a'", 6);
      await page.call("vtable_view", { table: "t1", action: "sort", field: "n", order: "desc" });
      await page.call("vtable_view", { table: "named", action: "highlight", where: "n > 20" });
      await runtimesBecome("vtable,ui");
      await page.evaluate(() => {
        window.released = window.made.splice(0).map(({ table }) => (table.release(), new WeakRef(table)));
      });
      await runtimesBecome("ui");
      // Newer versions leak every table through listeners on the document and a map of them, even with no bridge.
      await page.evaluate(() => {
        window.leaks.abort();
        VTable.vglobal?._listenerMap?.clear();
      });
      await until(() =>
        page.evaluate(async () => {
          await window.gc({ type: "major", execution: "async" });
          return window.released.every((table) => !table.deref());
        }),
      );
      assert.equal((await page.call("page_history", { action: "list" })).edits.length, 1);
    });
  }
});
