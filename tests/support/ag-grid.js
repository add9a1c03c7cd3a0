// What the tests of AG Grid share.

import assert from "node:assert/strict";
import { after, before } from "node:test";
import { bridgeTag, toolsOf } from "./browser.js";
import { bundle } from "./frameworks/bundle.js";

/** The first is the newest. AG_GRID_VERSIONS picks some. */
export const AG_VERSIONS = process.env.AG_GRID_VERSIONS?.split(",") ?? ["36", "35", "34"];

/** The tag of the test app's production bundle. Test files run side by side, so each `user` has its own. */
export function agGridTag(version, user) {
  const react = `ag-grid-react-${version}`;
  const alias = version === "36" ? {} : { "ag-grid-react": react, "ag-grid-community": `./node_modules/${react}/node_modules/ag-grid-community` };
  return bundle("ag-grid", { name: `ag-grid-${version}-${user}`, alias });
}

/** One page for a suite, whose grid each test replaces: `await grid.mount(() => mountGrid({…}))`. It is then called `t`. */
export function useAgGrid(stage, version, user, attachOptions = {}) {
  const grid = {
    run: (work, argument) => grid.page.evaluate(work, argument),
    async mount(work = () => mountGrid(), argument) {
      await grid.run(work, argument);
      await grid.run(async (options) => void (await window.VTableBridge.attachBridge({ tables: { t: app.api }, ...options })), attachOptions);
      grid.page.logs.length = 0;
    },
    /** The app's records as "a 30 x". */
    lines: () => grid.run(() => app.records.map((record) => Object.values(record).join(" "))),
    /** The events since the last look. */
    events: () => grid.run(() => app.events.splice(0)),
    /** The ids of the rows that pass the filter, in the grid's order. */
    order: () => grid.run(() => Array.from({ length: app.api.getDisplayedRowCount() }, (_, row) => app.api.getDisplayedRowAtIndex(row).data.id).join("")),
    view: (args) => grid.call("vtable_view", args),
    meta: async () => (await grid.call("vtable_meta")).tables[0],
    /** Asserts that `call()` is refused with this code and message, that nothing changed, and that the app heard nothing. */
    async refuses(call, code, message = /./) {
      await grid.events();
      const records = await grid.run(() => app.records);
      await assert.rejects(call, { code, message });
      assert.deepEqual([await grid.run(() => app.records), await grid.events()], [records, []]);
    },
  };
  before(async () => {
    grid.page = await stage.attach(stage.site.add((await agGridTag(version, user)) + bridgeTag(stage.hub)));
    Object.assign(grid, toolsOf(stage.hub, grid.page.tab));
  });
  after(async () => {
    await grid.page.close();
    assert.deepEqual(grid.page.crashes, []);
  });
  return grid;
}
