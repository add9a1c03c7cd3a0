// vtable_edit on flat tables, under each sort, filter and page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BASE_LINES, baseWith, describeOnVersions } from "../support/browser.js";

describeOnVersions("an edit reaches the record that it names", (app) => {
  const filterToY = () => mount().updateFilterRules([{ filterKey: "g", filteredValues: ["y"] }]);

  test("under a filter (VTable #5149)", async () => {
    await app.mount(filterToY);
    const result = await app.edit("UPDATE t SET n = 21 WHERE id = 'd'", 1);
    assert.deepEqual(await app.lines(), baseWith("d 21 y"));
    assert.deepEqual(await app.events(), [["change", "d", "n", 21]]);
    const [{ table, ...change }] = result.changes;
    assert.match(table, /^t\d+$/);
    assert.deepEqual(change, { _row: 3, key: "d", field: "n", before: 20, after: 21 });
    assert.deepEqual([result.updated, result.inserted, result.deleted], [1, 0, 0]);
  });

  test("under a sort (VTable #3435)", async () => {
    await app.mount(() => mount().updateSortState({ field: "n", order: "asc" }));
    await app.edit("UPDATE t SET n = 99, g = 'w' WHERE id = 'b'", 1);
    assert.deepEqual(await app.lines(), baseWith("b 99 w"));
    assert.deepEqual(await app.events(), [["change", "b", "n", 99], ["change", "b", "g", "w"]]);
  });

  test("on another page, which stays turned (VTable #4478)", async () => {
    await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 1 } }));
    const before = await app.screen();
    await app.edit("UPDATE t SET n = 31 WHERE id = 'a'", 1);
    assert.deepEqual(await app.lines(), baseWith("a 31 x"));
    assert.deepEqual(await app.events(), [["change", "a", "n", 31]]);
    assert.deepEqual(await app.screen(), before);
    assert.deepEqual(await app.run(() => [0, 1, 2].map((row) => drawnText(app.table, 1, row))), ["N", "40", "20"]);
  });

  test("under a sort, a filter and a page at once", async () => {
    await app.mount(() => {
      const table = mount({ pagination: { perPageCount: 2, currentPage: 1 }, sortState: { field: "n", order: "desc" } });
      table.updateFilterRules([{ filterFunc: (record) => record.g !== "z" }]);
    });
    await app.edit("UPDATE t SET n = n + 1 WHERE _shown", 4);
    assert.deepEqual(await app.lines(), baseWith("a 31 x", "b 11 y", "c 41 x", "d 21 y"));
    assert.deepEqual((await app.events()).map(([, id, , n]) => id + n).sort(), ["a31", "b11", "c41", "d21"]);
    assert.deepEqual(await app.screen(), { page: [1, 2], rows: ["ID N G", "d 21 y", "b 11 y"] });
  });

  test("an insert and a delete outlast the filter (VTable #4794)", async () => {
    await app.mount(filterToY);
    const result = await app.edit("INSERT INTO t(id, n, g) VALUES ('f', 5, 'y'); DELETE FROM t WHERE id = 'b'", 2);
    assert.deepEqual([result.inserted, result.deleted], [1, 1]);
    assert.deepEqual(await app.events(), [["delete_record", "b"], ["add_record", "f"]]);
    assert.deepEqual((await app.screen()).rows, ["ID N G", "d 20 y", "f 5 y"]);
    await app.run(() => app.table.updateFilterRules([]));
    const expected = ["a 30 x", "c 40 x", "d 20 y", "e 50 z", "f 5 y"];
    assert.deepEqual([await app.lines(), (await app.screen()).rows.slice(1)], [expected, expected]);
  });

  test("a delete under a sort and a page, and its undo puts the record back in its place", async () => {
    await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 1 }, sortState: { field: "n", order: "asc" } }));
    await app.edit("DELETE FROM t WHERE id IN ('b', 'c')", 2);
    assert.deepEqual(await app.lines(), ["a 30 x", "d 20 y", "e 50 z"]);
    assert.deepEqual(await app.screen(), { page: [1, 2], rows: ["ID N G", "e 50 z"] });
    await app.undo();
    assert.deepEqual(await app.lines(), BASE_LINES);
    assert.deepEqual(await app.events(), [["delete_record", "b", "c"], ["add_record", "b", "c"]]);
  });

  test("a record that the filter hides is refused", async () => {
    await app.mount(filterToY);
    await app.refuses(() => app.edit("UPDATE t SET n = 1 WHERE id IN ('b', 'c')", 2), "hidden_by_filter", /'c'/);
    await app.refuses(() => app.edit("DELETE FROM t WHERE id = 'a'", 1), "hidden_by_filter", /'a'/);
  });

  test("an inserted record that the filter hides is reported", async () => {
    await app.mount(filterToY);
    assert.match((await app.edit("INSERT INTO t VALUES ('f', 5, 'x')", 1)).notes[0], /filter hides 1/);
    await app.undo();
    assert.deepEqual(await app.lines(), BASE_LINES);
  });

  test("a value that is already there changes nothing (VTable #3148)", async () => {
    await app.mount(() => mount());
    const { edit, matched, updated, changes } = await app.edit("UPDATE t SET n = 30 WHERE id = 'a'", 1);
    assert.deepEqual([edit, matched, updated, changes, await app.events()], [null, 1, 0, [], []]);
  });

  test("a dry run reports and changes nothing", async () => {
    await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 1 } }));
    const before = await app.screen();
    const sql = "UPDATE t SET n = n * 2 WHERE g = 'x'; DELETE FROM t WHERE id = 'e'; INSERT INTO t VALUES ('f', 1, 'x')";
    const { edit, matched, updated, inserted, deleted, changes } = await app.edit(sql, undefined, { dry_run: true });
    assert.deepEqual([edit, matched, updated, inserted, deleted, changes.length], [null, 4, 2, 1, 1, 4]);
    assert.deepEqual([await app.lines(), await app.screen(), await app.events()], [BASE_LINES, before, []]);
  });

  test("the scroll position and the selection stay, and the changed cell flashes", async () => {
    await app.mount(() => {
      const records = Array.from({ length: 900 }, (_, n) => ({ id: `r${n}`, n, g: "x" }));
      const table = mount({ records, pagination: { perPageCount: 300, currentPage: 1 } });
      table.selectCell(1, 103);
      table.scrollTop = 4000;
      window.flashed = [];
      const note = ({ addedNodes: [node] }) => node?.className === "vtable-bridge-flash" && window.flashed.push(node.children.length);
      new MutationObserver((changes) => changes.forEach(note)).observe(table.getElement(), { childList: true });
    });
    await app.edit("UPDATE t SET n = -1 WHERE n IN (5, 402)", 2);
    const seen = await app.run(() => [app.table.scrollTop, app.table.getSelectedCellRanges()[0].start, drawnText(app.table, 1, 103), window.flashed]);
    assert.deepEqual(seen, [4000, { col: 1, row: 103 }, "-1", [1]]);
    await app.page.locator(".vtable-bridge-flash").waitFor({ state: "detached" });
  });
});
