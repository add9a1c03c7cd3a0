// AG Grid: finding, reading, viewing, clicking and editing. The earlier versions run what differs between versions.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { AG_VERSIONS, useAgGrid } from "../support/ag-grid.js";
import { BASE_LINES, baseWith, useStage } from "../support/browser.js";
import { temporaryFolder, until } from "../support/programs.js";

const stage = useStage({ hubArgs: ["--out-dir", temporaryFolder()] });

/** 300 orders with pinned rows and columns, a group, formatters and getters. */
const mountOrders = ({ react, ...more } = {}) =>
  mountGrid(
    {
      rowData: Array.from({ length: 300 }, (_, n) => ({ id: `o${n}`, cents: 100 * n, state: n % 3, buyer: { name: `Buyer ${n}` }, memo: "" })),
      columnDefs: [
        { field: "id", pinned: "left", width: 90 },
        { headerName: "Money", children: [{ field: "cents", editable: true, filter: true, valueFormatter: ({ value }) => `$${value / 100}` }, { colId: "twice", valueGetter: ({ getValue }) => 2 * getValue("cents") }] },
        { field: "state", editable: true, cellEditor: "agSelectCellEditor", cellEditorParams: { values: [0, 1, 2] }, cellDataType: false, refData: { 0: "New", 1: "Paid", 2: "Void" } },
        { field: "buyer.name", editable: true },
        { field: "memo", hide: true, editable: true },
        {
          headerName: "Actions",
          cellRenderer: ({ data }) => {
            const onclick = () => (app.pressed = data.id);
            return react ? window.createElement("button", { onClick: onclick }, "Ship") : Object.assign(document.createElement("button"), { textContent: "Ship", onclick });
          },
        },
      ],
      pinnedTopRowData: [{ id: "top", cents: 1 }],
      pinnedBottomRowData: [{ id: "total", cents: 2 }],
      ...more,
    },
    { react },
  );

function core(grid) {
  for (const react of [false, true]) {
    const how = react ? "in React" : "plain";

    test(`${how}, a grid is found with no help, also while it loads or is empty`, async () => {
      await grid.run((react) => mountGrid({ rowData: undefined }, { react }), react);
      const loading = await grid.call("vtable_meta");
      const { table, library, columns } = loading.tables[0];
      assert.match(table, /^g\d+$/);
      assert.deepEqual([library, columns.map(({ field }) => field)], ["AG Grid", ["id", "n", "g"]]);
      assert.match(loading.notes.join(), /still waiting for its rows/);
      assert.deepEqual([loading.tables.length, loading.other_tables, loading.notes.length], [1, undefined, 1]);
      const give = (rows) => grid.run((rows) => (app.setRows ? app.setRows(rows) : app.api.setGridOption("rowData", rows)), rows);
      await give([]);
      await until(async () => !(await grid.call("vtable_meta")).notes?.length);
      await give([{ id: "a", n: 1 }]);
      await until(async () => (await grid.rows(`SELECT id, n FROM ${table}`)).join() === "a,1");
    });

    test(`${how}, a button is pressed and cells are typed in, on another page and out of sight`, async () => {
      await grid.mount(mountOrders, { react, pagination: true, paginationPageSize: 100 });
      await grid.view({ action: "sort", field: "cents", order: "desc" });
      const click = await grid.call("vtable_cell_click", { field: "Actions", where: "id = 'o140'", target: "Ship" });
      assert.deepEqual([click.verified, await grid.run(() => app.pressed)], [true, "o140"]);
      const typed = await grid.call("vtable_cell_type", { field: "cents", where: "id = 'o7'", text: "950" });
      assert.deepEqual([typed.accepted, typed.value, typed.text], [true, 950, "$9.5"]);
      assert.equal((await grid.call("vtable_cell_type", { field: "state", where: "id = 'o9'", text: "Void" })).value, 2);
      assert.deepEqual(await grid.events(), [["change", "o7", "cents", 950], ["change", "o9", "state", 2]]);
      await grid.undo(typed.edit);
      assert.deepEqual(await grid.run(() => [app.records[7].cents, app.records[9].state]), [700, 2]);
    });
  }

  test("a cell is reached far down and across, among rows of unequal heights and under the scrollbar", async () => {
    await grid.mount(() => {
      const fields = Array.from({ length: 30 }, (_, n) => `c${n}`);
      const rowData = Array.from({ length: 500 }, (_, id) => ({ id, ...Object.fromEntries(fields.map((field) => [field, 0])) }));
      const columnDefs = [{ field: "id", pinned: "left" }, ...fields.map((field) => ({ field, pinned: field === "c29" && "right" }))];
      const onCellClicked = ({ data, colDef }) => app.events.push([data.id, colDef.field]);
      return mountGrid({ rowData, columnDefs, onCellClicked, getRowHeight: ({ data }) => 30 + 15 * (data.id % 3) });
    });
    const cells = [[400, "c20"], [499, "c29"], [3, "c0"]];
    for (const [id, field] of cells) await grid.call("vtable_cell_click", { field, where: `id = ${id}` });
    assert.deepEqual(await grid.events(), cells);
  });

  test("every record is read whatever the filters, sort and page, and pinned rows are none", async () => {
    await grid.mount(mountOrders, { pagination: true, paginationPageSize: 20 });
    await grid.run(async () => {
      app.api.updateGridOptions({ quickFilterText: "Buyer 1", isExternalFilterPresent: () => true, doesExternalFilterPass: ({ data }) => data.state === 0 });
      app.api.setFilterModel({ cents: { type: "lessThan", filter: 2000 } });
      app.api.applyColumnState({ state: [{ colId: "cents", sort: "desc" }] });
    });
    assert.deepEqual(await grid.rows("SELECT count(*), sum(twice) FROM t"), [[300, 8970000]]);
    assert.deepEqual(await grid.rows(`SELECT id, cents$text, state$text, "buyer.name" FROM t WHERE id = 'o299'`), [["o299", "$299", "Void", "Buyer 299"]]);
    assert.equal((await grid.rows("SELECT id FROM t WHERE _shown ORDER BY _order")).join(""), await grid.order());
    assert.match(await grid.order(), /^o18o15o12/);
    const { columns, sort, other_fields } = await grid.meta();
    assert.deepEqual(columns.map(({ field, under, editable, formatted }) => [field, under?.[0], editable, formatted]), [
      ["id", undefined, false, undefined],
      ["cents", "Money", true, true],
      ["twice", "Money", false, undefined],
      ["state", undefined, true, true],
      ["buyer.name", undefined, true, undefined],
    ]);
    assert.deepEqual([sort, columns[3].options, other_fields], [[{ field: "cents", order: "desc" }], [0, 1, 2], ["memo", "buyer"]]);
    const { rows } = await grid.call("vtable_read_cells", { col: 0, row: 0, width: 3, height: 4 });
    assert.deepEqual(rows, [["", "Money", "Money"], ["Id", "Cents", ""], ["top", "$0.01", 2], ["o18", "$18", 3600]]);
    assert.match(JSON.stringify(await grid.call("vtable_find", { text: "$257" })), /o257/);
    await grid.refuses(() => grid.edit("UPDATE t SET cents = 1 WHERE id = 'o299'", 1), "hidden_by_filter");
    assert.match((await grid.view({ action: "filter" })).notes.join(), /Only the app's controls clear it/);
    assert.deepEqual(grid.page.logs, []);
  });

  test("the view changes with a user's events, and reset gives the user theirs back", async () => {
    await grid.mount(async () => {
      await mountGrid({ pagination: true, paginationPageSize: 2, paginationPageSizeSelector: false, rowSelection: { mode: "multiRow", checkboxes: false, headerCheckbox: false } });
      app.api.setFilterModel({ g: { type: "notEqual", filter: "z" } });
      app.api.applyColumnState({ state: [{ colId: "g", sort: "desc", sortIndex: 0 }, { colId: "n", sort: "desc", sortIndex: 1 }] });
      await new Promise(requestAnimationFrame);
      app.heard = new Set();
      for (const type of ["sortChanged", "filterChanged", "selectionChanged"]) app.api.addEventListener(type, ({ source }) => app.heard.add(`${type} ${source}`));
    });
    const state = () => grid.run(() => [app.api.getFilterModel(), app.api.getColumnState(), app.api.paginationGetCurrentPage(), app.api.getSelectedRows()]);
    const users = await state();
    assert.equal((await grid.view({ action: "filter", where: "n > 10" })).shown, 4);
    await grid.view({ action: "sort", field: "n" });
    assert.equal(await grid.order(), "dace");
    assert.equal((await grid.view({ action: "page", page: 2 })).paging.page, 2);
    await grid.view({ action: "select", where: "n >= 40" });
    assert.deepEqual(await grid.run(() => app.api.getSelectedRows().map(({ id }) => id)), ["c", "e"]);
    await grid.view({ action: "highlight", where: "id = 'a'", field: "n" });
    const coloured = () => grid.run(() => [...document.querySelectorAll(".ag-cell")].filter((cell) => getComputedStyle(cell).backgroundColor === "rgb(255, 229, 143)").map((cell) => cell.textContent).join());
    await until(async () => (await coloured()) === "30");
    assert.equal((await grid.view({ action: "resize", field: "g", width: 120 })).width, 120);
    await grid.view({ action: "move_column", field: "g", col: 0 });
    assert.deepEqual(await grid.run(() => [...app.heard].sort()), ["filterChanged api", "filterChanged columnFilter", "selectionChanged rowClicked", "sortChanged uiColumnSorted"]);
    await grid.view({ action: "reset" });
    assert.deepEqual([await state(), await grid.order(), await coloured(), grid.page.logs], [users, "dbca", "", []]);
  });

  test("with only the row model's module it reads and sorts in silence, and refuses the rest with the cause", async () => {
    const mountWith = (modules) => mountGrid({ columnDefs: baseColumns().map(({ field, editable }) => ({ field, editable })) }, { modules });
    await grid.mount(mountWith, ["ClientSideRowModel"]);
    await grid.view({ action: "sort", field: "n" });
    await grid.view({ action: "scroll", where: "id = 'e'" });
    assert.deepEqual((await grid.rows("SELECT id FROM t ORDER BY _order")).join(""), "bdace");
    assert.deepEqual((await grid.meta()).columns.map(({ editable }) => editable), [false, false, false]);
    assert.equal((await grid.call("vtable_cell_click", { field: "n", where: "id = 'a'" })).verified, true);
    await grid.refuses(() => grid.edit("UPDATE t SET n = 1", 5), "not_editable", /none of AG Grid's editor modules/);
    await grid.refuses(() => grid.view({ action: "filter", where: "n > 1" }), "unsupported", /none of AG Grid's filter modules/);
    await grid.refuses(() => grid.view({ action: "select", where: "n > 1" }), "unsupported", /does not let rows be selected/);
    await grid.view({ action: "reset" });
    // AG Grid itself complains of the app's editable columns.
    assert.deepEqual(grid.page.logs.filter((line) => !/reasonOrId=[^&]*colDef/.test(line)), []);
    await grid.mount(mountWith, ["ClientSideRowModel", "TextEditor"]);
    await grid.refuses(() => grid.edit("UPDATE t SET n = 1", 5), "not_editable", /NumberEditorModule/);
    await grid.edit("UPDATE t SET g = 'q' WHERE id = 'a'", 1);
    assert.deepEqual(await grid.lines(), baseWith("a 30 q"));
  });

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

  test("the infinite row model is partial, fetches nothing for a read, and is collected by scrolling", async () => {
    await grid.mount(async () => {
      const all = Array.from({ length: 130 }, (_, n) => ({ id: `r${n}`, n, g: "x" }));
      window.fetched = [];
      const getRows = ({ startRow, endRow, successCallback }) => {
        window.fetched.push(startRow);
        setTimeout(() => successCallback(all.slice(startRow, endRow), all.length));
      };
      await mountGrid({ rowData: undefined, rowModelType: "infinite", cacheBlockSize: 50, datasource: { getRows } });
      app.records = all;
    });
    await until(async () => (await grid.rows("SELECT count(*) FROM t"))[0][0] === 50);
    const { partial } = await grid.call("vtable_query", { sql: "SELECT max(n) FROM t" });
    await grid.call("vtable_read_cells", { col: 0, row: 100, width: 2, height: 2 });
    assert.deepEqual([partial, await grid.run(() => window.fetched)], [[{ table: (await grid.meta()).table, loaded: 50, total: 130 }], [0]]);
    await grid.refuses(() => grid.edit("DELETE FROM t WHERE n = 1", 1), "unsupported", /datasource/);
    await grid.edit("UPDATE t SET g = 'q' WHERE n = 40", 1);
    assert.deepEqual(await grid.events(), [["change", "r40", "g", "q"]]);
    const { table, rows, complete } = await grid.call("vtable_collect");
    assert.deepEqual([rows, complete, await grid.rows(`SELECT sum(n) FROM ${table}`)], [130, true, [[8385]]]);
  });
}

function rest(grid) {
  test("an export has the rows that the user sees or all, and no pinned one", async () => {
    await grid.mount(mountOrders, { quickFilterText: "o299" });
    const exported = async (args) => JSON.parse(readFileSync((await grid.call("vtable_export", { path: "t.json", overwrite: true, ...args })).full_path, "utf8"));
    assert.deepEqual((await exported({ displayed: true })).map((row) => Object.values(row).slice(0, 4)), [["o299", "$299", 59800, "Void"]]);
    assert.equal((await exported({ sql: "SELECT * FROM t" })).length, 300);
  });

  test("a header sorts at a click, and a cell tells how it looks and what edits it", async () => {
    await grid.mount(mountOrders);
    assert.equal((await grid.call("vtable_cell_click", { field: "cents", target: "sort" })).verified, true);
    assert.deepEqual((await grid.meta()).sort, [{ field: "cents", order: "asc" }]);
    const { text, editor, in_sight, box } = await grid.call("vtable_cell_info", { field: "state", where: "id = 'o1'" });
    assert.deepEqual([text, editor, in_sight], ["Paid", { kind: "list", options: [0, 1, 2] }, true]);
    assert.deepEqual(box, await grid.page.locator('[row-index="1"] [col-id=state]').boundingBox());
  });

  test("a grid with no columns is found in React, and plain once it is handed over", async () => {
    await grid.run(() => mountGrid({ columnDefs: undefined, rowData: undefined }, { react: true }));
    assert.equal((await grid.meta()).library, "AG Grid");
    await grid.run(() => mountGrid({ columnDefs: undefined, rowData: undefined }));
    assert.match((await grid.call("vtable_meta")).notes.join(), /AG Grid grid\(s\) with no columns yet/);
    await grid.mount(() => {});
    assert.match((await grid.call("vtable_meta")).notes.join(), /still waiting/);
    await grid.run(() => app.api.updateGridOptions({ columnDefs: baseColumns(), rowData: baseRecords() }));
    assert.deepEqual(await grid.rows("SELECT sum(n) FROM t"), [[150]]);
  });

  test("tree data is refused, and does not hide the grid beside it", async () => {
    await grid.mount(async () => {
      await mountGrid();
      window.first = app;
      await mountGrid({ treeData: true }, { beside: true });
    });
    await assert.rejects(grid.rows("SELECT * FROM t"), { code: "unsupported", message: /tree data/ });
    assert.deepEqual((await grid.call("vtable_meta")).tables.map(({ error }) => /tree data/.test(error)), [false, true]);
    await grid.run(() => window.first.remove());
  });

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

  test("a pager of the app's own making leaves the grid partial, and a picture is refused with advice", async (t) => {
    await grid.mount();
    await grid.run(() => app.container.insertAdjacentHTML("afterend", "<p id=pages><button disabled>Previous</button> Page 1 of 5 <button>Next</button></p>"));
    t.after(() => grid.run(() => document.getElementById("pages").remove()));
    const { partial, notes } = await grid.call("vtable_query", { sql: "SELECT count(*) FROM t" });
    assert.equal(partial[0].loaded, 5);
    assert.match(String(notes), /turn the app's pages with ui_interact/);
    await assert.rejects(grid.call("ui_screenshot", { table: "t" }), { code: "unsupported", message: /no canvas.*browser_open/ });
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

  test("an infinite grid with pages is collected from its datasource, in its sort, and stays where it is", async () => {
    await grid.mount(() => {
      const all = Array.from({ length: 130 }, (_, n) => ({ id: `r${n}`, n, g: "x" }));
      const getRows = ({ startRow, endRow, sortModel, successCallback }) => successCallback((sortModel.length ? all.toReversed() : all).slice(startRow, endRow), endRow < 130 ? -1 : 130);
      return mountGrid({ rowData: undefined, rowModelType: "infinite", cacheBlockSize: 40, maxBlocksInCache: 2, pagination: true, paginationPageSize: 20, datasource: { getRows } });
    });
    await grid.view({ action: "sort", field: "n", order: "desc" });
    await until(async () => (await grid.rows("SELECT max(n) FROM t"))[0][0] === 129);
    const { table, complete } = await grid.call("vtable_collect");
    assert.deepEqual([complete, await grid.rows(`SELECT count(*), sum(n), sum(n * (_row = 0)) FROM ${table}`)], [true, [[130, 8385, 129]]]);
    assert.deepEqual(await grid.run(() => [app.api.paginationGetCurrentPage(), Object.keys(app.api.getCacheBlockState())]), [0, ["0"]]);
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
