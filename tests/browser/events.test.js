// The same change is made through the bridge and in VTable's own way, and the app must hear the same.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeOnVersions } from "../support/browser.js";

describeOnVersions("the bridge's events are VTable's own", (app, since) => {
  /** Logs all that each event carries. Of a shape or a DOM event, only what it is. */
  function mountLogging({ control, filter, tree, ...options }) {
    const [a, b, c, ...others] = baseRecords();
    const records = tree ? [{ ...a, children: [b, c] }, ...others] : baseRecords();
    const table = mount({ records, columns: [...baseColumns({ id: { tree } }), { field: "ok", cellType: control }], hierarchyExpandLevel: 2, ...options });
    if (filter) table.updateFilterRules([{ filterKey: "g", filteredValues: filter }]);
    const brief = (key, value) => ({ event: () => value?.constructor.name, target: () => value?.name })[key]?.() ?? (value === undefined ? "undefined" : value);
    window.heard = [];
    for (const type of ["change_cell_value", "change_cell_values", "add_record", "delete_record", "checkbox_state_change", "switch_state_change", "radio_state_change"]) {
      table.on(type, (event) => window.heard.push([type, JSON.parse(JSON.stringify(event, brief))]));
    }
  }
  async function heard(options, change) {
    await app.mount(mountLogging, options);
    await change();
    const events = await app.run(() => window.heard);
    // The bridge names the deleted records on every version.
    for (const [type, event] of events) if (type === "delete_record" && !since("1.26")) delete event.records;
    return events;
  }
  async function bothWays(options, sql, records, ownWay) {
    const own = await heard(options, ownWay);
    assert.notDeepEqual(own, []);
    assert.deepEqual(await heard(options, () => app.edit(sql, records)), own);
  }
  const sortState = { field: "n", order: "desc" };

  test("a cell's value", async () => {
    for (const options of [{}, { sortState, filter: ["x", "y"] }, { pagination: { perPageCount: 3, currentPage: 1 } }, { tree: true }, { groupBy: "n" }, { transpose: true }, { rowSeriesNumber: {} }]) {
      const typing = () => app.call("vtable_cell_type", { where: "id = 'd'", field: "g", text: "x" });
      await bothWays(options, "UPDATE t SET g = 'x' WHERE id = 'd'", 1, typing);
    }
  });

  for (const control of ["checkbox", "radio", ...(since("1.17") ? ["switch"] : [])]) {
    test(`a ${control}`, async () => {
      const click = () => app.call("vtable_cell_click", { where: "id = 'd'", field: "ok", target: control });
      await bothWays({ control, sortState }, "UPDATE t SET ok = 1 WHERE id = 'd'", 1, click);
    });
  }

  if (since("1.22")) {
    const insertion = "INSERT INTO t(id, n, g) VALUES ('f', 1, 'x'), ('h', 2, 'x')";
    const adding = (index) => () => app.run((index) => app.table.addRecords([{ id: "f", n: 1, g: "x" }, { id: "h", n: 2, g: "x" }], index), index);
    const deleting = (indexes) => () => app.run((indexes) => app.table.deleteRecords(indexes), indexes);

    test("records that are added", async () => {
      await bothWays({}, insertion, 2, adding(5));
      await bothWays({ filter: ["x"] }, insertion, 2, adding(2));
      await bothWays({ sortState }, insertion, 2, adding(5));
      await bothWays({ tree: true }, "INSERT INTO t(id, n, g, _parent) VALUES ('f', 1, 'x', 0), ('h', 2, 'x', 0)", 2, adding([0, 2]));
    });

    test("records that are deleted", async () => {
      await bothWays({}, "DELETE FROM t WHERE id IN ('a', 'c')", 2, deleting([0, 2]));
      await bothWays({ filter: ["y", "z"] }, "DELETE FROM t WHERE id = 'd'", 1, deleting([1]));
    });

    test("an undo is heard as the opposite change", async () => {
      const own = await heard({}, async () => {
        await deleting([1])();
        await app.run(() => app.table.addRecords([{ id: "b", n: 10, g: "y" }], 1));
      });
      assert.deepEqual(await heard({}, () => app.edit("DELETE FROM t WHERE id = 'b'", 1).then(() => app.undo())), own);
    });

    test("a deleted node of a tree is named, where VTable gives an empty array", async () => {
      const [[, own]] = await heard({ tree: true }, deleting([[0, 0]]));
      const [[, { records, ...bridges }]] = await heard({ tree: true }, () => app.edit("DELETE FROM t WHERE id = 'b'", 1));
      assert.deepEqual({ ...bridges, records: own.records }, { records: undefined, ...own });
      assert.deepEqual(records?.map(({ id }) => id), since("1.26") ? ["b"] : undefined);
    });

    test("a deleted record's row is the one that it had, where VTable looks it up too late", async () => {
      const [[, own]] = await heard({ sortState }, deleting([0]));
      assert.deepEqual(await heard({ sortState }, () => app.edit("DELETE FROM t WHERE id = 'e'", 1)), [["delete_record", { ...own, rowIndexs: [1] }]]);
    });
  }
});
