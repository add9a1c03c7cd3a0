// Checkbox, radio and switch columns, whose state VTable keeps outside the records.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BASE_LINES, describeOnVersions } from "../support/browser.js";

describeOnVersions("controls in cells", (app, since) => {
  const withControl = (control) => mount({ columns: [...baseColumns(), { field: "ok", ...control }] });
  const ticked = async () => (await app.rows("SELECT id FROM t WHERE ok")).flat();
  const drawnTicks = (name = "checkbox") =>
    app.run((name) => Array.from({ length: app.table.rowCount }, (_, row) => app.table.scenegraph.getCell(3, row).find((mark) => mark.name === name, true)?.attribute.checked), name);

  test("a checkbox far off screen is ticked, counted and announced (VTable #3158)", async () => {
    await app.mount(() => {
      const records = Array.from({ length: 5000 }, (_, n) => ({ id: `r${n}`, n, ok: n === 4999 }));
      mount({ records, columns: [...baseColumns(), { field: "ok", cellType: "checkbox", headerType: "checkbox" }] }).setCellCheckboxState(3, 2, true);
    });
    await app.edit("UPDATE t SET ok = 1 WHERE n = 4000", 1);
    assert.deepEqual([await app.events(), await ticked()], [[["checkbox_state_change", "r4000", "ok", true]], ["r1", "r4000", "r4999"]]);
    assert.deepEqual(await app.run(() => [app.table.getCheckboxState("ok").filter(Boolean).length, app.records[4000].ok]), [3, false]);
    await app.undo();
    assert.deepEqual(await ticked(), ["r1", "r4999"]);
  });

  test("ticks are drawn, in the header too, and read_cells gives them", async () => {
    await app.mount(withControl, { cellType: "checkbox", headerType: "checkbox" });
    await app.edit("UPDATE t SET ok = 1", 5);
    assert.deepEqual(await drawnTicks(), Array(6).fill(true));
    await app.edit("UPDATE t SET ok = 0 WHERE id = 'b'", 1);
    assert.deepEqual((await app.call("vtable_read_cells", { col: 3, row: 1, height: 3 })).rows.flat(), [1, 0, 1]);
    await app.refuses(() => app.edit("UPDATE t SET ok = 2 WHERE id = 'a'", 1), "invalid_value", /1 or 0/);
  });

  test("a tick outlasts a filter, and one that the filter hides is reported (VTable #2780)", async () => {
    await app.mount(withControl, { cellType: "checkbox" });
    await app.edit("UPDATE t SET ok = 1 WHERE id IN ('a', 'd')", 2);
    const { notes } = await app.call("vtable_view", { action: "filter", where: "g = 'y'" });
    assert.match(notes[0], /hides 1 ticked/);
    assert.deepEqual([await ticked(), (await drawnTicks()).slice(1)], [["d"], [false, true]]);
    await app.call("vtable_view", { action: "reset" });
    assert.deepEqual(await ticked(), ["a", "d"]);
  });

  test("a tick that the user's own filter has wiped does not come back", async () => {
    await app.mount(withControl, { cellType: "checkbox" });
    await app.edit("UPDATE t SET ok = 1 WHERE id = 'a'; DELETE FROM t WHERE id = 'e'", 2);
    await app.run(() => app.table.updateFilterRules([{ filterKey: "g", filteredValues: ["y"] }]));
    await app.call("vtable_view", { action: "filter" });
    assert.deepEqual(await ticked(), []);
  });

  test("ticks stay with their records through a delete and an edit on another page", async () => {
    await app.mount(() => mount({ columns: [...baseColumns(), { field: "ok", cellType: "checkbox" }], pagination: { perPageCount: 2, currentPage: 0 } }));
    await app.edit("UPDATE t SET ok = 1 WHERE id IN ('b', 'e')", 2);
    await app.edit("UPDATE t SET n = 0 WHERE id = 'd'; DELETE FROM t WHERE id = 'a'", 2);
    assert.deepEqual([await ticked(), (await drawnTicks()).slice(1)], [["b", "e"], [true, false]]);
  });

  test("the column's own defaults and locks hold", async () => {
    await app.mount(() => {
      const idAt = ({ col, row, table }) => table.getCellOriginRecord(col, row).id;
      const control = { field: "ok", cellType: "checkbox", checked: (cell) => idAt(cell) > "c", disable: (cell) => idAt(cell) === "e" };
      mount({ columns: [...baseColumns(), control], pagination: { perPageCount: 2, currentPage: 0 } });
    });
    assert.deepEqual(await ticked(), ["d", "e"]);
    await app.refuses(() => app.edit("UPDATE t SET ok = 0 WHERE ok", 2), "not_editable", /'e'.*disabled/);
  });

  test("a checkbox column with no field is `_checked`", async () => {
    await app.mount(withControl, { field: "", cellType: "checkbox" });
    await app.edit("UPDATE t SET _checked = 1 WHERE id = 'c'", 1);
    assert.deepEqual([(await drawnTicks()).indexOf(true), await app.lines()], [3, BASE_LINES]);
  });

  test("a column whose cellType is a function has ticks where it has checkboxes, and values elsewhere (VTable #3739)", async () => {
    await app.mount(() => {
      const cellType = ({ table, col, row }) => (table.getCellOriginRecord(col, row).id === "c" ? "text" : "checkbox");
      const records = baseRecords().map((record) => (record.id === "c" ? { ...record, ok: "n/a" } : record));
      mount({ records, columns: [...baseColumns(), { field: "ok", cellType, editor: new InputEditor() }], pagination: { perPageCount: 4, currentPage: 0 } });
    });
    for (const row of [1, 2]) await app.call("vtable_cell_click", { col: 3, row, target: "checkbox" });
    const states = async () => (await app.rows("SELECT ok FROM t")).flat();
    assert.deepEqual(await states(), [1, 1, "n/a", 0, 0]);
    await app.refuses(() => app.edit("UPDATE t SET ok = 'yes' WHERE id = 'd'", 1), "invalid_value", /1 or 0/);
    await app.edit("UPDATE t SET ok = CASE id WHEN 'c' THEN 'later' ELSE 1 - ok END WHERE id > 'a'", 4);
    assert.deepEqual(await states(), [1, 0, "later", 1, 1]);
    assert.deepEqual(await app.run(() => [1, 2, 4].map((row) => app.table.getCellCheckboxState(3, row))), [true, false, true]);
    assert.deepEqual((await app.events()).map(([type, id]) => `${type.slice(0, 5)} ${id}`), ["check b", "chang c", "check d", "check e"]);
    await app.undo();
    assert.deepEqual(await states(), [1, 1, "n/a", 0, 0]);
  });

  if (since("1.22.10")) {
    test("a member of a ticked group that is closed is unticked, and the group follows (VTable #4013)", async () => {
      await app.mount(() => mount({ groupConfig: { groupBy: "g", titleCheckbox: true }, enableCheckboxCascade: true, rowSeriesNumber: { cellType: "checkbox", headerType: "checkbox", width: 50 } }));
      await app.call("vtable_cell_click", { col: 0, row: 1, target: "checkbox" });
      await app.run(() => app.table.toggleHierarchyState(1, 1));
      const state = async () => [(await app.rows("SELECT id FROM t WHERE _checked")).flat(), await app.run(() => app.table.getCellCheckboxState(0, 1))];
      assert.deepEqual(await state(), [["a", "c"], true]);
      await app.edit("UPDATE t SET _checked = 0 WHERE id = 'a'", 1);
      assert.deepEqual(await state(), [["c"], "indeterminate"]);
      await app.undo();
      assert.deepEqual(await state(), [["a", "c"], true]);
    });
  }

  test("a checkbox is ticked in a grid with no header", async () => {
    await app.mount(() => mount({ showHeader: false, columns: [...baseColumns(), { field: "ok", cellType: "checkbox" }] }));
    await app.edit("UPDATE t SET ok = 1 WHERE id = 'b'", 1);
    assert.deepEqual(await app.run(() => [0, 1].map((row) => Boolean(app.table.getCellCheckboxState(3, row)))), [false, true]);
  });

  test("a control's label is read with its state", async () => {
    await app.mount(() => {
      const records = [{ plan: "Basic", size: ["S", { text: "M", checked: true }] }, { plan: { text: "Pro", checked: true }, size: ["S", "M"] }];
      mount({ records, columns: [{ field: "plan", cellType: "radio" }, { field: "size", cellType: "radio", radioCheckType: "cell" }] });
    });
    const { rows, control_labels } = await app.call("vtable_read_cells", { row: 1, height: 2 });
    assert.deepEqual(rows, [[0, 1], [1, 0]]);
    assert.deepEqual(control_labels.map(({ col, row, text }) => `${col},${row} ${text}`), ["0,1 Basic", "0,2 Pro", "1,1 M", "1,2 S / M"]);
  });

  test("choosing a radio clears the last one, and undo brings that back", async () => {
    await app.mount(withControl, { cellType: "radio" });
    await app.edit("UPDATE t SET ok = 1 WHERE id = 'b'", 1);
    await app.edit("UPDATE t SET ok = 1 WHERE id = 'd'", 1);
    assert.deepEqual([await ticked(), await app.run(() => app.table.getRadioState("ok"))], [["d"], 3]);
    assert.deepEqual((await app.events()).map(([type, id]) => `${type} ${id}`), ["radio_state_change b", "radio_state_change d"]);
    await app.refuses(() => app.edit("UPDATE t SET ok = 1 WHERE g = 'x'", 2), "invalid_value", /exactly one/);
    await app.undo();
    assert.deepEqual([await ticked(), (await drawnTicks("radio")).indexOf(true)], [["b"], 2]);
  });

  // Older versions have neither of these.
  if (since("1.17")) {
    test("a switch", async () => {
      await app.mount(withControl, { cellType: "switch" });
      await app.edit("UPDATE t SET ok = 1 WHERE id = 'c'", 1);
      assert.deepEqual([await app.events(), await app.run(() => app.table.getCellSwitchState(3, 3))], [[["switch_state_change", "c", "ok", true]], true]);
    });

    test("row numbers that are checkboxes", async () => {
      await app.mount(() => mount({ rowSeriesNumber: { cellType: "checkbox", headerType: "checkbox" } }));
      await app.edit("UPDATE t SET _checked = 1 WHERE id = 'c'", 1);
      assert.deepEqual(await app.run(() => [2, 3].map((row) => Boolean(app.table.getCellCheckboxState(0, row)))), [false, true]);
    });
  }
});
