// AG Grid: vtable_edit and its undo. The earlier versions run what differs between versions.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { AG_VERSIONS, useAgGrid } from "../support/ag-grid.js";
import { BASE_LINES, baseWith, useStage } from "../support/browser.js";
import { until } from "../support/programs.js";

const stage = useStage();

function core(grid) {
  test("an edit sends the app what a user's sends, and leaves the user's open editor alone", async () => {
    await grid.mount(async () => {
      await mountGrid();
      app.heard = [];
      for (const type of ["cellEditingStarted", "cellValueChanged", "cellEditingStopped"]) {
        app.api.addEventListener(type, ({ data, oldValue, newValue, valueChanged, source }) => app.heard.push([type, data.id, oldValue, newValue, valueChanged, type === "cellValueChanged" && source]));
      }
    });
    const cell = (id, field) => grid.page.locator(`[row-index="${"abcde".indexOf(id)}"] [col-id=${field}]`);
    await cell("a", "n").dblclick();
    await grid.page.keyboard.type("7\n");
    await until(() => grid.run(() => app.heard.length === 3));
    const users = await grid.run(() => app.heard.splice(0));
    await grid.edit("UPDATE t SET n = 30 WHERE id = 'a'", 1);
    await grid.run(() => (app.heard.length = 0));
    await grid.edit("UPDATE t SET n = 7 WHERE id = 'a'", 1);
    assert.deepEqual(await grid.run(() => app.heard), users);

    await cell("b", "g").dblclick();
    await grid.page.keyboard.type("mine");
    await grid.edit("UPDATE t SET n = 8 WHERE id = 'a'", 1);
    await grid.refuses(() => grid.edit("UPDATE t SET g = 'q' WHERE id = 'b'", 1), "busy");
    await grid.page.keyboard.type("!\n");
    assert.deepEqual([await grid.lines(), await cell("a", "n").innerText()], [baseWith("a 8 x", "b 10 mine!"), "8"]);
  });

  test("what an editor, a data type, a parser or `editable` would not let a user enter is refused", async () => {
    await grid.mount(() =>
      mountGrid({
        rowData: ["a", "b"].map((id) => ({ id, qty: 1, size: "S", code: "AB", due: "2025-03-04", at: new Date(2025, 2, 4), rate: 0.5, ok: false, blank: null, own: "", pay: id === "a" ? { n: 1 } : undefined })),
        defaultColDef: { editable: ({ data }) => data.id === "a" },
        columnDefs: [
          { field: "id", editable: false },
          { field: "qty", cellEditorParams: { min: 0, max: 99, precision: 1, getValidationErrors: ({ value, internalErrors }) => internalErrors ?? (value === 13 ? ["Unlucky."] : null) } },
          { field: "size", cellEditorSelector: () => ({ component: "agSelectCellEditor", params: { values: ["S", "M"] } }) },
          { field: "code", cellEditorParams: () => ({ maxLength: 3 }), valueParser: ({ newValue }) => newValue.toUpperCase() },
          { field: "due", cellEditorParams: { min: "2025-01-01" } },
          { field: "at", cellEditorParams: { max: new Date(2025, 11, 31) } },
          { field: "rate", cellEditor: "agTextCellEditor", valueFormatter: ({ value }) => `${value * 100}%`, valueParser: ({ newValue }) => parseFloat(newValue) / 100 },
          { field: "ok" },
          { field: "blank", cellDataType: "number" },
          { field: "own", cellEditor: class { isCancelAfterEnd() {} } },
          { field: "pay.n", editable: true },
        ],
      }),
    );
    for (const [set, code, message, id = "a"] of [
      ["id = 'z'", "not_editable", /not editable/],
      ["qty = 2", "not_editable", /does not let this record/, "b"],
      [`"pay.n" = 2`, "not_editable", /no `pay`/, "b"],
      ["qty = -1", "invalid_value", /at least 0/],
      ["qty = 100", "invalid_value", /at most 99/],
      ["qty = 1.25", "invalid_value", /1 decimal place/],
      ["qty = 13", "invalid_value", /Unlucky/],
      ["size = 'XL'", "invalid_value", /not among/],
      ["code = 'ABCD'", "invalid_value", /3 characters/],
      ["code = 'ab'", "invalid_value", /parser turns .ab. into .AB./],
      ["due = '2024-12-31'", "invalid_value", /at least/],
      ["at = '2026-02-01'", "invalid_value", /at most/],
      ["blank = 'many'", "invalid_value", /data type, number/],
      ["own = 'x'", "unsupported", /vtable_cell_type/],
    ]) {
      await grid.refuses(() => grid.edit(`UPDATE t SET ${set} WHERE id = '${id}'`, 1), code, message);
    }
    const before = await grid.run(() => app.records);
    await grid.edit(`UPDATE t SET qty = 2.5, size = 'M', code = 'XYZ', due = '2025-01-01', at = '2025-12-31', rate = 0.25, ok = 1, blank = 3, "pay.n" = NULL WHERE id = 'a'`, 1);
    const after = { id: "a", qty: 2.5, size: "M", code: "XYZ", due: "2025-01-01", at: new Date(2025, 11, 31), rate: 0.25, ok: true, blank: 3, own: "", pay: { n: null } };
    assert.deepEqual(await grid.run(() => app.records[0]), after);
    await grid.undo();
    assert.deepEqual([await grid.run(() => app.records), grid.page.logs], [before, []]);
  });

  test("an edit says that the limits of an app's own editor were not checked", async () => {
    await grid.mount(() => mountGrid({ columnDefs: [{ field: "id" }, { field: "n", editable: true }, { field: "g", editable: true, cellEditor: class {} }] }));
    const notesOf = async (set) => (await grid.edit(`UPDATE t SET ${set} WHERE id = 'a'`, 1, { dry_run: true })).notes ?? [];
    assert.deepEqual(await notesOf("n = 1"), []);
    assert.match(String(await notesOf("g = 'q'")), /own editor for `g`.*not checked/);
  });
}

function rest(grid) {
  test("a setter is written through, also behind a getter, and its refusal rolls the edit back", async () => {
    await grid.mount(() => {
      const valueSetter = ({ data, newValue }) => newValue !== 99 && Boolean((data.n = Math.min(newValue, 60)));
      const tens = { colId: "tens", editable: true, valueGetter: ({ data }) => data.n / 10, valueSetter: ({ data, newValue }) => Boolean((data.n = 10 * newValue)) };
      return mountGrid({ columnDefs: [{ field: "id" }, { field: "n", editable: true, valueSetter }, tens] });
    });
    await assert.rejects(grid.edit("UPDATE t SET n = iif(id = 'a', 1, 99) WHERE id < 'c'", 2), { code: "invalid_value", message: /did not keep 99.*rolled back/ });
    assert.deepEqual(await grid.lines(), BASE_LINES);
    assert.deepEqual((await grid.edit("UPDATE t SET n = 70 WHERE id = 'a'", 1)).adjusted.map(({ stored }) => stored), [60]);
    await grid.edit("UPDATE t SET tens = tens + 1 WHERE id = 'b'", 1);
    assert.deepEqual(await grid.lines(), baseWith("a 60 x", "b 20 y"));
    await grid.undo();
    assert.deepEqual(await grid.lines(), baseWith("a 60 x"));
  });

  for (const hasIds of [true, false]) {
    test(`readOnlyEdit goes through React's state ${hasIds ? "with" : "without"} getRowId, and so do undo and redo`, async () => {
      await grid.mount((hasIds) => mountGrid({ readOnlyEdit: true, rowData: baseRecords().map(Object.freeze), ...(hasIds && { getRowId: ({ data }) => data.id }) }, { react: true }), hasIds);
      await grid.view({ action: "sort", field: "n" });
      const { edit, updated } = await grid.edit("UPDATE t SET n = 100 - n, g = 'q' WHERE id < 'c'", 2);
      assert.deepEqual([updated, await grid.lines(), await grid.order()], [2, baseWith("a 70 q", "b 90 q"), "dceab"]);
      await grid.undo();
      assert.deepEqual(await grid.lines(), BASE_LINES);
      await grid.redo(edit);
      assert.deepEqual(await grid.lines(), baseWith("a 70 q", "b 90 q"));
      await grid.refuses(() => grid.edit("DELETE FROM t WHERE id = 'a'", 1), "unsupported", /app's own state/);
    });
  }

  test("a store that copies the event's record keeps two fields of one record, and one that ignores a request is reported", async () => {
    await grid.mount(() => {
      const onCellEditRequest = ({ api, data, colDef, newValue }) => {
        if (newValue === "no") return;
        app.records = app.records.map((row) => (row.id === data.id ? { ...data, [colDef.field]: newValue } : row));
        api.setGridOption("rowData", app.records);
      };
      return mountGrid({ readOnlyEdit: true, getRowId: ({ data }) => data.id, onCellEditRequest });
    });
    await grid.edit("UPDATE t SET n = 1, g = 'q' WHERE id = 'a'", 1);
    assert.deepEqual(await grid.lines(), baseWith("a 1 q"));
    await grid.refuses(() => grid.edit("UPDATE t SET n = 2, g = 'no' WHERE id = 'b'", 1), "invalid_value", /did not keep/);
  });

  test("a store that finds its record by the event's row writes the right one, though the first request sorts the rows anew", async () => {
    await grid.mount(() => {
      const onCellEditRequest = ({ api, rowIndex, newValue }) => {
        const { data } = api.getDisplayedRowAtIndex(rowIndex);
        app.records = app.records.map((row) => (row === data ? { ...row, n: newValue } : row));
        api.setGridOption("rowData", app.records);
      };
      return mountGrid({ readOnlyEdit: true, animateRows: false, getRowId: ({ data }) => data.id, onCellEditRequest });
    });
    await grid.view({ action: "sort", field: "n" });
    await grid.edit("UPDATE t SET n = n + 100 WHERE id IN ('b', 'd')", 2);
    assert.deepEqual(await grid.lines(), baseWith("b 110 y", "d 120 y"));
  });

  test("rows that React brings many frames later are waited for", async () => {
    await grid.mount(() => {
      const onCellEditRequest = async ({ data, newValue }) => {
        for (let frames = 0; frames < 10; frames++) await new Promise(requestAnimationFrame);
        app.setRows((rows) => rows.map((row) => (row.id === data.id ? { ...row, n: newValue } : row)));
      };
      return mountGrid({ readOnlyEdit: true, onCellEditRequest }, { react: true });
    });
    assert.deepEqual([(await grid.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1)).cells, await grid.lines()], [1, baseWith("a 1 x")]);
  });

  test("a React handler that overwrites one request with the next has the edit rolled back", async () => {
    await grid.mount(() => {
      const onCellEditRequest = ({ data, newValue }) => app.setRows(app.records.map((row) => (row.id === data.id ? { ...row, n: newValue } : row)));
      return mountGrid({ readOnlyEdit: true, onCellEditRequest }, { react: true });
    });
    await grid.refuses(() => grid.edit("UPDATE t SET n = 1 WHERE id < 'c'", 2), "invalid_value", /did not keep.*rolled back/);
  });

  test("another record that React's state changes in turn is reported, also after a rollback", async () => {
    await grid.mount(() => mountGrid({ readOnlyEdit: true, rowData: [...baseRecords(), { id: "a", n: 1, g: "twin" }] }, { react: true }));
    const { side_effects } = await grid.edit("UPDATE t SET n = 9 WHERE g = 'twin'", 1);
    assert.deepEqual(side_effects.changes.map(({ _row, before, after }) => [_row, before, after]), [[0, 30, 9]]);
    await grid.mount(() => {
      const onCellEditRequest = ({ rowIndex, newValue }) => app.setRows((rows) => rows.map((row, place) => (place === rowIndex ? { ...row, g: newValue } : row)));
      return mountGrid({ readOnlyEdit: true, onCellEditRequest }, { react: true });
    });
    await grid.view({ action: "sort", field: "n" });
    await assert.rejects(grid.edit("UPDATE t SET g = 'q' WHERE id = 'a'", 1), { message: /1 other cell.*stay changed: `g` of c from x to q/ });
    assert.deepEqual(await grid.lines(), baseWith("c 40 q"));
  });

  test("a save that fails later is reported for its own record", async () => {
    const url = stage.site.addHandler(async (request, response) => {
      const { id } = JSON.parse(Buffer.concat(await request.toArray()));
      setTimeout(() => response.writeHead(id === "b" ? 409 : 200, { "content-type": "application/json" }).end(id === "b" ? '{"message":"Order b is closed"}' : "{}"), 150);
    });
    await grid.mount((url) => {
      const onCellValueChanged = async ({ data, node, oldValue, source }) => {
        if (source !== "revert" && !(await fetch(url, { method: "PUT", body: JSON.stringify(data) })).ok) node.setDataValue("n", oldValue, "revert");
      };
      return mountGrid({ onCellValueChanged });
    }, url);
    const { rejected } = await grid.edit("UPDATE t SET n = 1 WHERE id < 'c'", 2).catch((error) => error.details);
    assert.deepEqual([rejected.map(({ key, message }) => [key, message]), await grid.lines()], [[["b", "Order b is closed"]], baseWith("a 1 x")]);
    await grid.refuses(() => grid.edit("DELETE FROM t WHERE id = 'a'", 1), "unsupported", /server/);
    await grid.undo();
    assert.deepEqual(await grid.lines(), BASE_LINES);
  });

  test("where whole rows are edited, the row's validator is asked and the app hears of each row once", async () => {
    await grid.mount(() => {
      const getFullRowEditValidationErrors = ({ editorsState: [n, g] }) => (g.newValue === "big" && n.newValue < 100 ? ["Too small."] : null);
      window.saved = [];
      return mountGrid({ editType: "fullRow", getFullRowEditValidationErrors, onRowValueChanged: ({ data }) => window.saved.push(data.id) });
    });
    await grid.refuses(() => grid.edit("UPDATE t SET g = 'big' WHERE id = 'a'", 1), "invalid_value", /Too small/);
    await grid.edit("UPDATE t SET g = 'big', n = 100 WHERE id < 'c'", 2);
    assert.deepEqual([await grid.run(() => window.saved), await grid.lines()], [["a", "b"], baseWith("a 100 big", "b 100 big")]);
  });

  test("where cells may be expressions, they are displayed as worked out, and none is written", async () => {
    await grid.mount(() => mountGrid({ enableCellExpressions: true, rowData: [{ id: "a", n: 2, g: "=data.n * 3" }] }));
    assert.deepEqual(await grid.rows("SELECT g, g$text FROM t"), [["=data.n * 3", "6"]]);
    await grid.refuses(() => grid.edit("UPDATE t SET g = '=1'", 1), "invalid_value", /JavaScript/);
    await grid.refuses(() => grid.call("vtable_cell_type", { field: "g", where: "n = 2", text: "=1" }), "unsupported", /JavaScript/);
  });

  test("records come and go only while the grid shows the app's own array", async () => {
    await grid.mount(() => mountGrid({ getRowId: ({ data }) => String(data.id) }));
    await grid.refuses(() => grid.edit("INSERT INTO t (n) VALUES (1)", 1), "invalid_value", /getRowId/);
    const { notes } = await grid.edit("DELETE FROM t WHERE id IN ('b', 'c', 'e'); INSERT INTO t (id, n, g) VALUES ('f', 6, 'q'), ('g', 7, 'q')", 5);
    assert.match(notes.join(), /only the array behind/);
    assert.deepEqual([await grid.lines(), await grid.order()], [["a 30 x", "d 20 y", "f 6 q", "g 7 q"], "adfg"]);
    await grid.undo();
    assert.deepEqual([await grid.lines(), await grid.order()], [BASE_LINES, "abcde"]);
    await grid.run(() => void app.api.applyTransaction({ add: [{ id: "z" }] }));
    await grid.refuses(() => grid.edit("DELETE FROM t WHERE id = 'a'", 1), "unsupported", /no longer those of the app's array/);
  });
}

for (const version of AG_VERSIONS) {
  describe(`AG Grid ${version}`, () => {
    const grid = useAgGrid(stage, version, "tools");
    core(grid);
    if (version === AG_VERSIONS[0]) rest(grid);
  });
}
