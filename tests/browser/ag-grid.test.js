// AG Grid: finding, reading, viewing, clicking and typing. The earlier versions run what differs between versions.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { AG_VERSIONS, useAgGrid } from "../support/ag-grid.js";
import { baseWith, useStage } from "../support/browser.js";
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

  test("SQL has the colours of the rows that are drawn, and says that the rest are unknown", async () => {
    await grid.mount(() => {
      const cellStyle = ({ value }) => ({ color: value % 2 ? "red" : "blue" });
      return mountGrid({ rowData: Array.from({ length: 300 }, (_, n) => ({ id: n, n })), columnDefs: [{ field: "n", sort: "desc", cellStyle }] });
    });
    await grid.call("ui_wait", { sql: "SELECT count(n$color) > 3 FROM t", timeout_ms: 25_000 });
    const { rows, notes } = await grid.call("vtable_query", { sql: "SELECT n$color FROM t WHERE n IN (0, 298, 299)" });
    assert.deepEqual(rows.flat(), [null, "rgb(0, 0, 255)", "rgb(255, 0, 0)"]);
    assert.match(notes[0], /NULL for 2\d\d of 300 records: AG Grid can't tell/);
  });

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

  test("a pager of the app's own making leaves the grid partial, and a picture is refused with advice", async (t) => {
    await grid.mount();
    await grid.run(() => app.container.insertAdjacentHTML("afterend", "<p id=pages><button disabled>Previous</button> Page 1 of 5 <button>Next</button></p>"));
    t.after(() => grid.run(() => document.getElementById("pages").remove()));
    const { partial, notes } = await grid.call("vtable_query", { sql: "SELECT count(*) FROM t" });
    assert.equal(partial[0].loaded, 5);
    assert.match(String(notes), /turn the app's pages with ui_interact/);
    await assert.rejects(grid.call("ui_screenshot", { table: "t" }), { code: "unsupported", message: /no canvas.*browser_open/ });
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
}

for (const version of AG_VERSIONS) {
  describe(`AG Grid ${version}`, () => {
    const grid = useAgGrid(stage, version, "tools");
    core(grid);
    if (version === AG_VERSIONS[0]) rest(grid);
  });
}
