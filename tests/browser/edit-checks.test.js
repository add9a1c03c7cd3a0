// What vtable_edit refuses, and what it does when the app has a mind of its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BASE_LINES, baseWith, describeOnVersions } from "../support/browser.js";

describeOnVersions("an edit is checked, and verified", (app) => {
  const twoValues = "UPDATE t SET n = iif(id = 'a', 1, -5) WHERE id IN ('a', 'b')";

  test("the count must be given and right", async () => {
    await app.mount(() => mount());
    await app.refuses(() => app.edit("UPDATE t SET n = 1"), "bad_arguments", /expect_records/);
    await app.refuses(() => app.edit("UPDATE t SET n = 1 WHERE g = 'x'", 1), "count_mismatch", /match 2 /);
  });

  test("one value that the validator refuses stops them all (VTable #4174)", async () => {
    await app.mount(() => mount({ columns: baseColumns({ n: { editor: validating((n) => n >= 0) } }) }));
    await app.refuses(() => app.edit(twoValues, 2), "invalid_value", /id = 'b'.*validator refuses -5/);
    await app.refuses(() => app.edit("UPDATE t SET n = 1, id = 'z' WHERE id = 'a'", 1), "not_editable", /`id`.*no editor/);
    await app.refuses(() => app.edit("INSERT INTO t VALUES ('f', -1, 'x')", 1), "invalid_value", /id = 'f'/);
  });

  test("so does an async validator", async () => {
    await app.mount(() => mount({ columns: baseColumns({ n: { editor: validating(async (n) => (n >= 0 ? "validate-exit" : "invalidate-exit")) } }) }));
    await app.refuses(() => app.edit(twoValues, 2), "invalid_value", /id = 'b'/);
    await app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1);
    assert.deepEqual(await app.lines(), baseWith("a 1 x"));
  });

  test("what a validator has marked as invalid for one cell does not count against the next", async () => {
    await app.mount(() => {
      function validateValue(n) {
        const isValid = this.element.validity.valid;
        if (n === 1) this.element.setCustomValidity("Unusually low.");
        return isValid;
      }
      mount({ columns: baseColumns({ n: { editor: validating(validateValue) } }) });
    });
    await app.edit(twoValues, 2);
    assert.deepEqual(await app.lines(), baseWith("a 1 x", "b -5 y"));
  });

  test("a validator gets what its editor would give, and a cell that leads to the record", async () => {
    await app.mount(() => {
      window.asked = [];
      const editor = validating(function (value, old, { col, row }, table) {
        return window.asked.push([value, this.getValue(), this.element.value, old, table.getCellOriginRecord(col, row).id]) > 0;
      });
      mount({ columns: baseColumns({ n: { editor } }), pagination: { perPageCount: 2, currentPage: 0 } });
    });
    await app.edit("UPDATE t SET n = nullif(n + 1, 41) WHERE id IN ('c', 'e'); INSERT INTO t VALUES ('f', 7, 'x')", 3);
    assert.deepEqual(await app.run(() => window.asked), [["", "", "", 40, "c"], ["51", "51", "51", 50, "e"], ["7", "7", "7", 7, "f"]]);
  });

  for (const [what, code, meddle, expected] of [
    ["sorts", undefined, () => app.table.updateSortState({ field: "n", order: "desc" }), baseWith("b 11 y")],
    ["edits the record", "conflict", () => app.table.changeCellValue(2, 2, "w"), baseWith("b 10 w")],
    ["filters it out", "hidden_by_filter", () => app.table.updateFilterRules([{ filterKey: "g", filteredValues: ["x"] }]), BASE_LINES],
  ]) {
    test(`the user ${what} while an async validator runs`, async () => {
      await app.mount(() => {
        window.answer = undefined;
        mount({ columns: baseColumns({ n: { editor: validating(() => new Promise((resolve) => (window.answer = resolve))) } }) });
      });
      const outcome = app.edit("UPDATE t SET n = 11 WHERE g = 'y' AND n = 10", 1).catch((error) => error);
      await app.page.waitForFunction(() => window.answer);
      await app.run(meddle);
      await app.run(() => window.answer(true));
      assert.deepEqual([(await outcome).code, await app.lines()], [code, expected]);
    });
  }

  test("0, false, '' and null stay distinct, and text is no number (VTable #1590)", async () => {
    await app.mount(() => mount({ records: [0, false, "", null].map((g, n) => ({ id: "abcd"[n], n, g })) }));
    assert.deepEqual(await app.rows("SELECT g FROM t"), [[0], [false], [""], [null]]);
    assert.deepEqual((await app.call("vtable_read_cells", { col: 2, stored: true })).rows.slice(1), [[0], [false], [""], [null]]);
    await app.refuses(() => app.edit("UPDATE t SET n = '007' WHERE id = 'a'", 1), "invalid_value", /'007'/);
    await app.refuses(() => app.edit("UPDATE t SET g = '007' WHERE id = 'a'", 1), "invalid_value", /'007'/);
    await app.edit("UPDATE t SET g = CASE id WHEN 'a' THEN NULL WHEN 'b' THEN true WHEN 'c' THEN 0 ELSE '' END", 4);
    assert.deepEqual((await app.records()).map(({ g }) => g), [null, true, 0, ""]);
    await app.undo();
    assert.deepEqual((await app.records()).map(({ g }) => g), [0, false, "", null]);
  });

  test("text that looks like a number stays text, even where the cell once held a number", async () => {
    await app.mount(() => mount({ records: [{ id: "a", n: 1, g: 5 }, { id: "b", n: 2, g: "x" }] }).changeCellValue(2, 1, "n/a"));
    await app.edit("UPDATE t SET g = '007' WHERE id = 'a'", 1);
    assert.deepEqual([(await app.records())[0].g, await app.events()], ["007", [["change", "a", "g", "007"]]]);
  });

  test("dates and objects keep their types, and undo removes a key that was not there", async () => {
    await app.mount(() => mount({ records: [{ id: "a", n: new Date(0), g: ["x"] }, { id: "b" }] }));
    await app.refuses(() => app.edit("UPDATE t SET n = '2026-02-30' WHERE id = 'b'", 1), "invalid_value", /ISO 8601/);
    await app.edit("UPDATE t SET n = datetime('2026-02-03'), g = json_array('y', 'z') WHERE id = 'b'", 1);
    assert.deepEqual(await app.run(() => [app.records[1].n, app.records[1].g]), [new Date("2026-02-03Z"), ["y", "z"]]);
    await app.undo();
    assert.deepEqual(await app.run(() => Object.keys(app.records[1])), ["id"]);
  });

  test("only a cell that the user could edit is written", async () => {
    await app.mount(() => {
      const editor = new InputEditor();
      const cell = (field, editor) => ({ field, editor });
      mount({
        editor,
        records: [{ id: "a", locked: 1, blank: 1, unknown: 1, chosen: 1, list: "x", hidden: 1, other: 1 }, { id: "b", chosen: 1 }],
        columns: [
          cell("id"),
          cell("locked", new InputEditor({ readonly: true })),
          cell("blank", ""),
          cell("unknown", "never-registered"),
          cell("chosen", ({ row }) => (row === 2 ? editor : undefined)),
          cell("list", new ListEditor({ values: ["x", "y"] })),
          { field: "hidden", hide: true },
        ],
      });
    });
    for (const field of ["locked", "blank", "unknown", "chosen", "hidden", "other", "id$text", "_row", "_shown"]) {
      await app.refuses(() => app.edit(`UPDATE t SET ${field} = 2 WHERE id = 'a'`, 1), "not_editable");
    }
    await app.refuses(() => app.edit("UPDATE t SET list = 'z' WHERE id = 'a'", 1), "invalid_value", /options: 'x', 'y'/);
    await app.refuses(() => app.edit("INSERT INTO t(id) VALUES ('a')", 1), "invalid_value", /exists already/);
    assert.equal((await app.edit("UPDATE t SET chosen = 2, list = 'y' WHERE id = 'b'", 1)).cells, 2);
  });

  test("rows that are one and the same object are refused", async () => {
    await app.mount(() => mount({ records: Array(3).fill({ n: 1 }) }));
    await app.refuses(() => app.edit("UPDATE t SET n = 2 WHERE _row = 1", 1), "unsupported", /one object/);
    await app.refuses(() => app.edit("DELETE FROM t WHERE _row = 0", 1), "unsupported", /one object/);
    await app.mount(() => {
      const records = Array.from({ length: 30 }, (_, n) => ({ n }));
      return mount({ records: [...records, records[20]] });
    });
    await app.refuses(() => app.edit("UPDATE t SET n = n + 1 WHERE _row < 30", 30), "unsupported", /one object for _row 20 and _row 30/);
  });

  test("a grid with no editor takes no insert and no delete", async () => {
    await app.mount(() => mount({ columns: [{ field: "id" }] }));
    await app.refuses(() => app.edit("DELETE FROM t", 5), "not_editable");
  });

  test("a user who is typing keeps their editor and their text", async () => {
    await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 0 } }).startEditCell(1, 1));
    await app.page.locator("input:focus").fill("777");
    await app.call("vtable_meta");
    await app.edit("UPDATE t SET n = 51 WHERE id = 'e'", 1);
    await app.refuses(() => app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1), "busy", /typing/);
    await app.refuses(() => app.edit("DELETE FROM t WHERE id = 'c'", 1), "busy", /typing/);
    assert.equal(await app.page.locator("input:focus").inputValue(), "777");
    await app.run(() => app.table.completeEditCell());
    assert.deepEqual(await app.lines(), baseWith("a 777 x", "e 51 z"));
  });

  test("what listeners change in turn is reported, with or without an event", async () => {
    await app.mount(() =>
      mount().on("change_cell_value", ({ col, row, changedValue }) => {
        if (col !== 1) return;
        app.table.changeCellValue(2, row, "seen");
        Object.assign(app.records[4], { n: 100 + changedValue });
        if (changedValue === 1.5) app.records[0].n = 2;
      }),
    );
    const { changes, side_effects } = await app.edit("UPDATE t SET n = 1.5 WHERE id = 'a'", 1);
    assert.equal(changes[0].after, 2);
    const told = side_effects.changes.map(({ key, field, before, after }) => `${key}.${field} ${before} ${after}`);
    assert.deepEqual(told.sort(), ["a.g x seen", "a.n 1.5 2", "e.n 50 101.5"]);
  });

  test("so is a change to the last of 100 fields, far down, and a search and a query reach it too", async () => {
    await app.mount(() => {
      const more = () => Object.fromEntries(Array.from({ length: 97 }, (_, index) => [`f${index}`, index % 2 ? NaN : "same"]));
      const records = Array.from({ length: 1100 }, (_, n) => ({ id: `r${n}`, n, g: "x", ...more() }));
      mount({ records }).on("change_cell_value", () => Object.assign(records[1099], { f96: "needle" }));
    });
    const { side_effects } = await app.edit("UPDATE t SET n = 7 WHERE id = 'r0'", 1);
    assert.deepEqual([side_effects.cells, side_effects.changes.map(({ key, field, before }) => [key, field, before])], [1, [["r1099", "f96", "same"]]]);
    const { matches } = await app.call("vtable_find", { text: "needle" });
    assert.deepEqual(matches.map(({ _row, field }) => [_row, field]), [[1099, "f96"]]);
    assert.deepEqual(await app.rows("SELECT f96, count(*), sum(n) FROM t WHERE n >= 100 GROUP BY 1"), [["needle", 1, 1099], ["same", 999, 598_401]]);
  });

  for (const [what, code, misbehave] of [
    ["a listener throws something that is no Error", "page_error", () => app.table.on("change_cell_value", ({ changedValue }) => {
      if (changedValue === 41) throw Object.create(null);
    })],
    ["a listener puts a value back", "invalid_value", () => app.table.on("change_cell_value", () => (app.records[2].n = 40))],
    ["a record stores something else", "page_error", () => {
      let n = 40;
      Object.defineProperty(app.records[2], "n", { get: () => n, set(value) { n = value - (value % 20) * 3; } });
    }],
    ["a listener freezes a later record", "page_error", () => app.table.on("change_cell_value", () => Object.freeze(app.records[3]))],
    ["a delete listener throws", "page_error", () => app.table.on("delete_record", () => null.crash)],
  ]) {
    test(`the edit is rolled back when ${what}`, async () => {
      await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 0 } }));
      await app.run(misbehave);
      const before = await app.screen();
      await assert.rejects(app.edit("UPDATE t SET n = n + 1 WHERE id < 'e'; DELETE FROM t WHERE id = 'e'", 5), { code, message: /rolled back/ });
      assert.deepEqual([await app.lines(), await app.screen()], [BASE_LINES, before]);
    });
  }

  test("a listener that sorts and filters after each change does not misdirect the next", async () => {
    await app.mount(() =>
      mount({ sortState: { field: "n", order: "asc" } }).on("change_cell_value", () => app.table.updateFilterRules([{ filterFunc: ({ n }) => n < 100 }])),
    );
    await app.edit("UPDATE t SET n = n + 100, g = id WHERE id <> 'c'", 4);
    assert.deepEqual(await app.lines(), baseWith("a 130 a", "b 110 b", "d 120 d", "e 150 e"));
  });

  test("an app that replaces its records with copies after each change is followed, by undo too", async () => {
    await app.mount(() =>
      mount().on("change_cell_value", () => app.table.setRecords((app.records = app.records.map((record) => ({ ...record })).reverse()))),
    );
    await app.edit("UPDATE t SET n = n + 1, g = 'w' WHERE id IN ('a', 'b')", 2);
    assert.deepEqual((await app.lines()).sort(), baseWith("a 31 w", "b 11 w"));
    await app.undo();
    assert.deepEqual((await app.lines()).sort(), BASE_LINES);
  });
});
