// vtable_view and vtable_find.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BASE_LINES, describeOnVersions } from "../support/browser.js";

describeOnVersions("the view", (app) => {
  const view = (action, args) => app.call("vtable_view", { action, ...args });
  const ids = async () => (await app.screen()).rows.slice(1).map((row) => row.trim().split(" ")[0]).join("");
  const paged = () => mount({ pagination: { perPageCount: 2, currentPage: 1 } });
  /** The ids of the rows whose cell in `col` is drawn highlighted. */
  const highlighted = (col) =>
    app.run((col) => [...Array(app.table.rowCount).keys()].filter((row) => app.table.scenegraph.getCell(col, row).attribute.fill === "#ffe58f").map((row) => app.table.getCellValue(0, row)).join(""), col);

  test("sorts, filters and turns pages, and reset puts all back", async () => {
    await app.mount(paged);
    const before = await app.screen();
    assert.deepEqual([(await view("sort", { field: "n", order: "desc" })).sort, await ids()], [[{ field: "n", order: "desc" }], "ad"]);
    const { shown, paging, filter } = await view("filter", { where: "n < 45 -- a comment" });
    assert.deepEqual([shown, paging, filter.length, await ids()], [4, { page: 1, pages: 2, per_page: 2 }, 1, "ca"]);
    await view("page", { page: 2 });
    assert.equal(await ids(), "db");
    assert.deepEqual((await view("reset")).restored, ["filter", "sort", "page"]);
    assert.deepEqual([await app.screen(), await app.lines(), await app.events()], [before, BASE_LINES, []]);
  });

  test("a sort is of the values as they are now", async () => {
    await app.mount(() => mount());
    await view("sort", { field: "n" });
    await app.edit("UPDATE t SET n = 99 WHERE id = 'b'", 1);
    await view("sort", { field: "n" });
    assert.equal(await ids(), "daceb");
  });

  test("reset brings back the user's filter, and spares what the user changed since", async () => {
    await app.mount(() => mount().updateFilterRules([{ filterKey: "g", filteredValues: ["x", "y"] }]));
    await view("filter");
    await view("sort", { field: "n" });
    assert.equal(await ids(), "bdace");
    await app.run(() => app.table.updateSortState({ field: "id", order: "desc" }));
    const { restored, notes } = await view("reset");
    assert.deepEqual([restored, notes.length, await ids()], [["filter"], 1, "dcba"]);
  });

  test("a highlight stays with its records through a sort and through copies", async () => {
    await app.mount(() => mount());
    assert.equal((await view("highlight", { where: "g = 'y'" })).matched, 2);
    await app.run(() => app.table.setRecords(baseRecords().reverse()));
    assert.deepEqual([await highlighted(0), await highlighted(2)], ["db", "db"]);
    await view("highlight", { where: "n > 35", field: "n" });
    await app.run(() => app.table.updateSortState({ field: "n", order: "asc" }));
    assert.deepEqual([await highlighted(0), await highlighted(1)], ["", "ce"]);
    await view("reset");
    assert.equal(await highlighted(1), "");
  });

  test("scroll and select bring a record into sight, across pages and collapsed parents", async () => {
    await app.mount(() => {
      const records = Array.from({ length: 400 }, (_, n) => ({ id: `p${n}`, n, children: [{ id: `k${n}`, n: -n }] }));
      mount({ records, columns: baseColumns({ id: { tree: true } }), pagination: { perPageCount: 100, currentPage: 0 }, sortState: { field: "n", order: "desc" } });
    });
    const before = await app.screen();
    const { row, paging } = await view("scroll", { where: "id = 'k150'" });
    const { rows, grid_rows } = await app.call("vtable_read_cells");
    assert.deepEqual([paging.page, rows[grid_rows.indexOf(row)][0]], [3, "k150"]);
    await view("select", { where: "id IN ('p120', 'k110')", field: "id" });
    assert.deepEqual((await app.call("vtable_read_cells", { selection: true })).rows.flat(), ["p120", "k110"]);
    await view("select", { col: 0, row: 1, width: 2, height: 2 });
    assert.deepEqual((await app.call("vtable_read_cells", { selection: true })).rows, [["p199", 199], ["p198", 198]]);
    await view("reset");
    assert.deepEqual([await app.screen(), await app.run(() => [app.table.scrollTop, app.table.stateManager.select.ranges])], [before, [0, []]]);
  });

  test("groups and trees open and close", async () => {
    await app.mount(() => mount({ groupBy: "g" }));
    assert.deepEqual([(await view("collapse")).changed, await ids()], [3, "xyz"]);
    await view("expand", { where: "id = 'd'" });
    assert.equal(await ids(), "xybdz");
    await view("reset");
    assert.equal(await ids(), "xacybdze");

    await app.mount(() => {
      const [a, b, c, d, e] = baseRecords();
      mount({ records: [{ ...a, children: [{ ...b, children: [c] }, d] }, { ...e, children: true }], columns: baseColumns({ id: { tree: true } }) });
    });
    await view("expand");
    assert.deepEqual([await ids(), (await app.events()).map(([type, id]) => `${type} ${id}`)], ["abcde", ["b", "a", "e"].map((id) => `tree_hierarchy_state_change ${id}`)]);
    await view("filter", { where: "id = 'c'" });
    assert.equal(await ids(), "abc");
    await view("collapse", { where: "id = 'b'" });
    assert.equal(await ids(), "ab");
    await view("reset");
    assert.equal(await ids(), "ae");
  });

  test("columns are resized and moved, edits follow them, and reset undoes both", async () => {
    await app.mount(() => mount());
    const widths = () => app.run(() => [0, 1, 2].map((col) => app.table.getColWidth(col)));
    const before = [await app.screen(), await widths()];
    await view("resize", { field: "n", width: 222 });
    await view("move_column", { field: "n", col: 0 });
    assert.deepEqual([(await app.screen()).rows[1], await widths()], ["30 a x", [222, 80, 80]]);
    await app.edit("UPDATE t SET n = 31 WHERE id = 'a'", 1);
    assert.deepEqual([(await app.screen()).rows[1], await app.events()], ["31 a x", [["change", "a", "n", 31]]]);
    await view("reset");
    await app.undo();
    assert.deepEqual([await app.screen(), await widths()], before);
  });

  test("what can't be done is refused with the view unchanged", async () => {
    await app.mount(paged);
    for (const [action, args, code] of [
      ["page", { page: 4 }, "bad_arguments"],
      ["page", {}, "bad_arguments"],
      ["sort", { where: "n > 1" }, "bad_arguments"],
      ["sort", { field: "nope" }, "not_found"],
      ["filter", { where: "nope = 1" }, "sql_error"],
      ["filter", { where: "1); DELETE FROM t WHERE (1" }, "sql_error"],
      ["scroll", { where: "n > 99" }, "not_found"],
      ["select", { col: 3 }, "bad_arguments"],
      ["expand", {}, "unsupported"],
      ["move_column", { field: "n", col: 9 }, "bad_arguments"],
    ]) {
      await app.refuses(() => view(action, args), code);
    }
    await app.run(() => app.table.startEditCell(1, 1));
    await app.refuses(() => view("sort", { field: "n" }), "busy");
  });

  test("find looks in stored and displayed values, in any letter case, on every page", async () => {
    await app.mount(() => {
      const records = [{ id: "a", n: 1, g: "ÉTÉ 仓库" }, { id: "b", n: 2, g: "100%" }, { id: "c", n: 2, g: "unshipped" }];
      mount({ records, columns: baseColumns({ n: { fieldFormat: ({ n }) => ["", "Open", "Shipped"][n] } }), pagination: { perPageCount: 1, currentPage: 0 } });
    });
    const find = async (text, args) => {
      const { total, matches, next_offset } = await app.call("vtable_find", { text, ...args });
      return [total, next_offset, ...matches.map(({ _row, field, value, text }) => [_row, field, value, text])];
    };
    assert.deepEqual(await find("shipped", { limit: 2 }), [3, 2, [1, "n", 2, "Shipped"], [2, "n", 2, "Shipped"]]);
    assert.deepEqual(await find("shipped", { offset: 2 }), [3, undefined, [2, "g", "unshipped", undefined]]);
    assert.deepEqual([(await find("été 仓"))[0], (await find("%"))[0], (await find("2"))[0], (await find("_"))[0]], [1, 1, 2, 0]);
  });
});
