import assert from "node:assert/strict";
import { test } from "node:test";
import { BASE_LINES, baseWith, describeOnVersions } from "../support/browser.js";

describeOnVersions("page_history", (app) => {
  test("there is nothing to undo at first", async () => {
    await app.mount(() => mount());
    await app.refuses(() => app.undo(), "not_found");
    await app.refuses(() => app.undo("e9"), "not_found");
  });

  test("lists who changed what and when, and pages through an edit's changes", async () => {
    await app.mount(() => mount());
    const { edit } = await app.edit("UPDATE t SET n = n + 1, g = 'w'", 5);
    const [latest] = (await app.call("page_history", { action: "list" })).edits;
    assert.deepEqual([latest.edit, latest.who, latest.state, latest.updated, latest.changes[0].before], [edit, "api", "applied", 5, 30]);
    assert.equal(new Date(latest.when).toISOString(), latest.when);
    const seen = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = await app.call("page_history", { action: "list", edit, offset, max_bytes: 500 });
      seen.push(...page.changes.map(({ key, field }) => key + field));
      offset = page.next_offset;
    }
    assert.deepEqual(seen, [..."abcde"].flatMap((id) => [`${id}n`, `${id}g`]));
  });

  test("undo and redo follow records through a sort, a page turn and the user's own insert", async () => {
    await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 0 } }));
    await app.edit("UPDATE t SET n = 1 WHERE id = 'a'; DELETE FROM t WHERE id = 'e'; INSERT INTO t VALUES ('f', 2, 'y')", 3);
    await app.run(() => {
      app.table.addRecord({ id: "u", n: 0, g: "x" }, 0);
      app.table.updateSortState({ field: "n", order: "desc" });
      app.table.updatePagination({ currentPage: 1 });
      app.events.length = 0;
    });
    await app.undo();
    assert.deepEqual((await app.lines()).sort(), [...BASE_LINES, "u 0 x"]);
    assert.deepEqual(await app.events(), [["change", "a", "n", 30], ["delete_record", "f"], ["add_record", "e"]]);
    await app.redo();
    assert.deepEqual((await app.lines()).sort(), ["a 1 x", "b 10 y", "c 40 x", "d 20 y", "f 2 y", "u 0 x"]);
  });

  test("an older edit is undone by its id", async () => {
    await app.mount(() => mount());
    const { edit } = await app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1);
    await app.edit("UPDATE t SET g = 'w' WHERE id = 'a'", 1);
    await app.undo(edit);
    assert.deepEqual(await app.lines(), baseWith("a 30 w"));
    await app.refuses(() => app.undo(edit), "conflict", /already undone/);
  });

  for (const [what, sql, meddle] of [
    ["changed one of the cells", "UPDATE t SET n = 1 WHERE id < 'c'", () => app.table.changeCellValue(1, 2, 7)],
    ["deleted the record", "UPDATE t SET n = 1 WHERE id < 'c'", () => app.records.splice(1, 1) && app.table.setRecords(app.records)],
    ["changed an inserted record", "INSERT INTO t VALUES ('f', 1, 'x'), ('g', 1, 'x')", () => app.table.changeCellValue(1, 7, 7)],
    ["added a deleted record again", "DELETE FROM t WHERE id < 'c'", () => app.table.addRecord({ id: "b", n: 10, g: "y" })],
    ["loaded other records", "DELETE FROM t WHERE id < 'c'", () => app.table.setRecords((app.records = [{ id: "q", n: 1, g: "q" }]))],
  ]) {
    test(`undo is a conflict once someone has ${what}`, async () => {
      await app.mount(() => mount());
      await app.edit(sql, 2);
      await app.run(meddle);
      await app.refuses(() => app.undo(), "conflict");
    });
  }

  test("an insert is undone although the app has since worked out another field for it", async () => {
    await app.mount(() => mount());
    await app.edit("INSERT INTO t VALUES ('f', 1, 'x')", 1);
    await app.run(() => (app.records[5].twice = 2));
    await app.undo();
    assert.deepEqual(await app.lines(), BASE_LINES);
  });

  test("undo never takes a twin for a record that is gone", async () => {
    await app.mount(() => mount({ records: [{ n: 1, g: "x" }, { n: 2, g: "x" }], columns: baseColumns().slice(1) }));
    await app.edit("UPDATE t SET n = 2 WHERE _row = 0", 1);
    await app.run(() => app.records.shift() && app.table.setRecords(app.records));
    await app.refuses(() => app.undo(), "conflict");
  });

  test("an edit to a table that is gone can't be undone", async () => {
    await app.mount(() => mount());
    await app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1);
    await app.mount(() => mount({ records: baseRecords().map((record) => ({ ...record, n: 1 })) }));
    await app.refuses(() => app.undo(), "not_found", /replaced/);
  });
});
