// Tables in production builds of React and Vue apps. Where `probes` stays 0, the last resort played no part.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { AFTER_MIXED_EDIT, directoryOf, linesIn, linesOfEach, mixedEdit, PROBE_COUNTER, probesIn } from "../support/binding.js";
import { appTags, BASE_LINES, baseWith, useStage } from "../support/browser.js";
import { bundle } from "../support/frameworks/bundle.js";

/** The helpers of page/app.js, without a VTable beside the bundled one. */
const HELPER_TAGS = '<script src="/editors/vtable-editors.min.js"></script><script src="/page/app.js"></script>';

describe("tables in frameworks", () => {
  const stage = useStage();

  /** One page for a suite. `start` shows one of the bundle's apps, and resolves to its table's name. */
  function useWrapper(app, version, alias) {
    const wrapper = {
      async start(name) {
        await wrapper.page.evaluate((name) => {
          Object.assign(window, { app: undefined, probes: 0 });
          window.apps[name]();
        }, name);
        await wrapper.page.waitForFunction(() => window.app);
        const directory = await directoryOf(wrapper.page);
        assert.deepEqual([directory.length, await wrapper.page.evaluate(() => window.app.table.version)], [1, version]);
        return directory[0];
      },
    };
    before(async () => {
      wrapper.page = await stage.openApp(undefined, PROBE_COUNTER, HELPER_TAGS + (await bundle(app, { name: `${app}-${version}`, alias })));
    });
    after(async () => {
      await wrapper.page.close();
      assert.deepEqual(wrapper.page.crashes, []);
    });

    test("is edited, keeps its name over a re-render, and gets a new one when mounted again", async () => {
      const [{ page }, table] = [wrapper, await wrapper.start("plain")];
      await page.edit(...mixedEdit(table));
      assert.deepEqual(await linesIn(page), AFTER_MIXED_EDIT);

      await page.evaluate(() => void window.app.retitle("Amount"));
      await page.waitForFunction(() => window.app.table.getCellValue(1, 0) === "Amount");
      assert.equal((await page.call("vtable_meta", { table })).tables[0].columns[1].title, "Amount");
      await page.undo();
      assert.deepEqual(await linesIn(page), BASE_LINES);

      await page.evaluate(() => window.app.setShown(false));
      await page.waitForFunction(() => window.app.table.isReleased);
      assert.deepEqual(await directoryOf(page), []);
      await page.evaluate(() => window.app.setShown(true));
      await page.waitForFunction(() => !window.app.table.isReleased);
      const [remounted] = await directoryOf(page);
      await assert.rejects(page.redo(), { code: "not_found" });
      await page.edit(`UPDATE ${remounted} SET n = 9 WHERE id = 'c'`, 1);
      assert.deepEqual([await linesIn(page), await probesIn(page)], [baseWith("c 9 x"), 0]);
    });
    return wrapper;
  }

  // This release of the wrapper brings its own VTable 1.23.2. The alias gives it the root package's instead.
  for (const [version, alias] of [["1.23.2"], ["1.26.1", { "@visactor/vtable": "@visactor/vtable" }]]) {
    describe(`the React wrapper on VTable ${version}`, () => {
      const wrapper = useWrapper("react-wrapper", version, alias);

      for (const [app, when] of [["controlled", "after an edit"], ["controlledAtOnce", "in the middle of an edit"]]) {
        test(`undo and redo work in an app that replaces its records with copies ${when}`, async () => {
          const [{ page }, table] = [wrapper, await wrapper.start(app)];
          for (const [step, lines] of [[() => page.edit(...mixedEdit(table)), AFTER_MIXED_EDIT], [page.undo, BASE_LINES], [page.redo, AFTER_MIXED_EDIT]]) {
            await page.evaluate(() => void (window.earlier = window.app.records[0]));
            await step();
            await page.waitForFunction(() => window.app.records[0] !== window.earlier && window.app.table.records[0] === window.app.records[0]);
            assert.deepEqual(await linesIn(page), lines);
          }
          assert.equal(await probesIn(page), 0);
        });
      }
    });
  }

  for (const [version, alias] of [["1.22.10", { "@visactor/vue-vtable": "vue-vtable-1.22" }], ["1.26.1"]]) {
    describe(`the Vue wrapper on VTable ${version}`, () => {
      const wrapper = useWrapper("vue-wrapper", version, alias);

      test("reactive records are edited, and that is undone", async () => {
        const [{ page }, table] = [wrapper, await wrapper.start("reactive")];
        await page.edit(...mixedEdit(table));
        assert.deepEqual(await linesIn(page), AFTER_MIXED_EDIT);
        await page.undo();
        assert.deepEqual([await linesIn(page), await probesIn(page)], [BASE_LINES, 0]);
      });

      test("a record with no id is added to reactive ones, which makes it a proxy, and taken out again", async () => {
        const [{ page }, table] = [wrapper, await wrapper.start("reactiveWithNoId")];
        const amounts = () => page.evaluate(() => window.app.records.map(({ n }) => n));
        await page.edit(`INSERT INTO ${table} (g, n) VALUES ('x', 1)`, 1);
        assert.deepEqual(await amounts(), [30, 10, 40, 20, 50, 1]);
        await page.undo();
        assert.deepEqual(await amounts(), [30, 10, 40, 20, 50]);
        await page.redo();
        assert.deepEqual(await amounts(), [30, 10, 40, 20, 50, 1]);
      });

      test("a table that is teleported out of the app is found", async () => {
        const [{ page }, table] = [wrapper, await wrapper.start("teleported")];
        await page.edit(`UPDATE ${table} SET n = 9 WHERE id = 'c'`, 1);
        assert.deepEqual([await linesIn(page), await probesIn(page)], [baseWith("c 9 x"), version === "1.26.1" ? 0 : 1]);
      });
    });
  }

  describe("apps that make their own tables, on VTable 1.17.3", () => {
    let page;
    before(async () => (page = await stage.openApp(undefined, PROBE_COUNTER, appTags("1.17.3") + (await bundle("by-hand")))));
    after(() => page.close());

    for (const holder of ["a React ref", "React state", "a React class component", "a ref that Vue's setup returns", "a Vue component's this", "a Vue component's data"]) {
      test(`the right one of two is found in ${holder}`, async () => {
        await page.evaluate((holder) => {
          for (const { table } of window.made.splice(0)) table.release();
          window.probes = 0;
          window.apps[holder]();
        }, holder);
        await page.waitForFunction(() => window.made.length === 2);
        const directory = await directoryOf(page);
        await page.edit(...mixedEdit(directory[1]));
        assert.deepEqual([await linesOfEach(page), directory.length, await probesIn(page)], [[BASE_LINES, AFTER_MIXED_EDIT], 2, 0]);
      });
    }
  });
});
