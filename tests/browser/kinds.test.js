// Each kind of list table: read, queried, edited and undone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BASE_LINES, appTags, baseWith, describeOnVersions } from "../support/browser.js";

describeOnVersions("kinds of list table", (app, since, version) => {
  const meta = async () => (await app.call("vtable_meta")).tables[0];
  const cells = (args) => app.call("vtable_read_cells", args);
  /** Sets b's n, and takes it back. */
  async function editsB() {
    const before = await app.screen();
    await app.edit("UPDATE t SET n = 11 WHERE id = 'b'", 1);
    assert.deepEqual([await app.lines(), await app.events()], [baseWith("b 11 y"), [["change", "b", "n", 11]]]);
    await app.undo();
    assert.deepEqual([await app.lines(), await app.screen()], [BASE_LINES, before]);
  }
  const tree = () => {
    const [p, k, q, j] = [["p", 1], ["k", 2], ["q", 3], ["j", 4]].map(([id, n]) => ({ id, n, g: "x" }));
    mount({ records: [{ ...p, children: [{ ...k, children: [j] }] }, q], columns: baseColumns({ id: { tree: true } }) });
  };

  test("a collapsed tree (VTable #3034)", async () => {
    await app.mount(tree);
    assert.deepEqual(await app.rows("SELECT *, _parent, _depth, _order FROM t"), [
      ["p", 1, "x", null, 0, 0],
      ["k", 2, "x", 0, 1, null],
      ["j", 4, "x", 1, 2, null],
      ["q", 3, "x", null, 0, 1],
    ]);
    await app.edit("UPDATE t SET n = n * 10 WHERE id IN ('k', 'q')", 2);
    const [p, q] = await app.records();
    assert.deepEqual([p.n, p.children[0].n, q.n], [1, 20, 30]);
    assert.deepEqual((await app.events()).sort(), [["change", "k", "n", 20], ["change", "q", "n", 30]]);
    assert.deepEqual((await app.screen()).rows, ["ID N G", "p 1 x", "q 30 x"]);
  });

  test("a tree takes children, and loses a branch only when all of it is matched", async () => {
    await app.mount(tree);
    const before = await app.records();
    await app.refuses(() => app.edit("DELETE FROM t WHERE id = 'k'", 1), "count_mismatch", /1 descendant/);
    const { deleted } = await app.edit("DELETE FROM t WHERE id IN ('k', 'j'); INSERT INTO t(id, n, g, _parent) VALUES ('m', 5, 'x', 3)", 3);
    assert.deepEqual([deleted, (await app.records()).map(({ children }) => children.map(({ id }) => id))], [2, [[], ["m"]]]);
    await app.undo();
    assert.deepEqual(await app.records(), before);
  });

  test("a tree whose children are not loaded says so", async () => {
    await app.mount(() => mount({ records: [{ id: "p", n: 1, children: true }], columns: baseColumns({ id: { tree: true } }) }));
    assert.match((await app.call("vtable_query", { sql: "SELECT * FROM t" })).notes[0], /not loaded/);
    await app.refuses(() => app.edit("INSERT INTO t(id, _parent) VALUES ('k', 0)", 1), "unsupported");
  });

  test("groups, where a record moves to its new one (VTable #4216)", async () => {
    await app.mount(() => mount({ groupBy: "g" }).toggleHierarchyState(0, 4));
    assert.deepEqual([(await meta()).kind, await app.rows("SELECT count(*), sum(n) FROM t")], ["grouped", [[5, 150]]]);
    await app.edit("UPDATE t SET g = 'x' WHERE id = 'e'; UPDATE t SET n = 11 WHERE id = 'b'", 2);
    assert.deepEqual(await app.lines(), baseWith("b 11 y", "e 50 x"));
    const { rows, _row } = await cells({ col: 0 });
    assert.deepEqual([rows.flat(), _row], [["ID", "x", "a", "c", "e", "y"], [null, null, 0, 2, 4, null]]);
    await app.undo();
    assert.deepEqual([await app.lines(), (await cells({ col: 0 })).rows.flat()], [BASE_LINES, ["ID", "x", "a", "c", "y", "z", "e"]]);
  });

  test("row numbers are neither a field nor writable (VTable #4627)", async () => {
    await app.mount(() => mount({ rowSeriesNumber: { title: "#" }, editor: new InputEditor() }));
    assert.deepEqual((await meta()).columns.map(({ field, col }) => field + col), ["id1", "n2", "g3"]);
    assert.deepEqual((await cells({ row: 2, stored: true })).rows, [[2, "b", 10, "y"]]);
    await app.refuses(() => app.edit('UPDATE t SET "#" = 1', 5), "sql_error", /id, n, g/);
    await editsB();
  });

  for (const showOnTop of [true, false]) {
    test(`a total row ${showOnTop ? "on top" : "below"} is no record, and follows an edit`, async () => {
      await app.mount((showOnTop) => mount({ columns: baseColumns({ n: { aggregation: { aggregationType: "SUM", showOnTop } } }) }), showOnTop);
      assert.deepEqual(await app.rows("SELECT count(*), sum(n) FROM t"), [[5, 150]]);
      await editsB();
      await app.edit("UPDATE t SET n = 11 WHERE id = 'b'; DELETE FROM t WHERE id = 'e'", 2);
      const { rows, _row } = await cells({ col: 1, row: showOnTop ? 1 : 5 });
      assert.deepEqual([rows, _row], [[[101]], [null]]);
    });
  }

  test("a record that a second total row covers is refused", async () => {
    await app.mount(() => mount({ columns: baseColumns({ n: { aggregation: ["SUM", "MAX"].map((aggregationType) => ({ aggregationType, showOnTop: true })) } }) }));
    await app.refuses(() => app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1), "unsupported", /total/);
    await editsB();
  });

  test("transposed, on a page", async () => {
    await app.mount(() => mount({ transpose: true, pagination: { perPageCount: 2, currentPage: 1 } }));
    const { rows, fields, _row } = await cells();
    assert.deepEqual([rows[0], fields, _row], [["ID", "c", "d"], ["id", "n", "g"], [null, 2, 3]]);
    await editsB();
  });

  test("transposed with row numbers is read right, and not edited", async () => {
    await app.mount(() => mount({ transpose: true, rowSeriesNumber: {} }));
    const { rows, _row } = await cells({ row: 0, col: 2, width: 2 });
    assert.deepEqual([rows, _row], [[["a", "b"]], [0, 1]]);
    await app.refuses(() => app.edit("UPDATE t SET n = 11 WHERE id = 'b'", 1), "unsupported", /row numbers/);
  });

  test("multi-level headers, a hidden column and frozen edges", async () => {
    await app.mount(() => {
      const [id, n, g] = baseColumns({ g: { hide: true } });
      mount({ columns: [id, { title: "Stock", columns: [g, n] }], frozenColCount: 1, frozenRowCount: 4, bottomFrozenRowCount: 1 });
    });
    const { columns, other_fields, grid } = await meta();
    assert.deepEqual([columns[1].under, columns[1].col, other_fields, grid.header_rows], [["Stock"], 1, ["g"], 2]);
    await editsB();
  });

  test("no header at all", async () => {
    await app.mount(() => mount({ showHeader: false }));
    assert.deepEqual((await cells({ row: 0 })).rows, [["a", 30, "x"]]);
    await editsB();
  });

  test("merged cells are reported, and each record under one is edited alone (VTable #4664)", async () => {
    await app.mount(() => mount({ columns: baseColumns({ g: { mergeCell: true } }), sortState: { field: "g", order: "asc" } }));
    assert.deepEqual((await cells()).merged, [1, 3].map((row) => ({ col: 2, row, width: 1, height: 2 })));
    const [[lower]] = await app.rows("SELECT id FROM t WHERE _order = 1");
    await app.edit(`UPDATE t SET g = 'w' WHERE id = '${lower}'`, 1);
    assert.deepEqual((await app.records()).filter(({ g }) => g === "w").map(({ id }) => id), [lower]);
    assert.deepEqual([(await cells()).merged.length, await app.run(() => [1, 2].map((row) => drawnText(app.table, 2, row)))], [1, ["x", "w"]]);
  });

  test("a cell under the app's own merge is read through, and not edited", async () => {
    await app.mount(() => mount({ customMergeCell: (col, row) => (row === 1 && col > 0 ? { text: "Note", range: { start: { col: 1, row }, end: { col: 2, row } } } : undefined) }));
    assert.deepEqual([(await cells({ row: 1 })).rows, await app.rows("SELECT n FROM t WHERE id = 'a'")], [[["a", "Note", "Note"]], [[30]]]);
    await app.refuses(() => app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1), "not_editable", /merged/);
    await editsB();
  });

  test("dotted, array-path, function and repeated fields (VTable #4186)", async () => {
    await app.mount(() => {
      const editor = new InputEditor();
      mount({
        records: [{ id: "a", stock: { qty: 10, bin: "A" }, "x.y": 1 }, { id: "b" }],
        columns: [{ field: "id" }, { field: "stock.qty" }, { field: ["stock", "bin"], editor }, { field: (r) => `${r.id}!`, title: "Loud", editor }, { field: "stock.qty", editor }, { field: "x.y", editor }],
      });
    });
    const fields = (await meta()).columns.map(({ field, editable }) => [field, editable]);
    assert.deepEqual(fields, [["id", false], ["stock.qty", true], ["stock.bin", true], ["Loud", false], ["x.y", true]]);
    await app.edit(`UPDATE t SET "stock.qty" = 18, "stock.bin" = 'B', "x.y" = 2 WHERE Loud = 'a!'; INSERT INTO t(id, "stock.qty") VALUES ('c', 1)`, 2);
    assert.deepEqual(await app.records(), [{ id: "a", stock: { qty: 18, bin: "B" }, "x.y": 2 }, { id: "b" }, { id: "c", stock: { qty: 1 } }]);
    assert.deepEqual((await app.events()).map((event) => event.at(-1)), [18, "B", 2, "c"]);
    await app.edit(`UPDATE t SET "stock.qty" = 19 WHERE id = 'a'`, 1);
    assert.deepEqual(await app.run(() => [1, 4].map((col) => drawnText(app.table, col, 1))), ["19", "19"]);
    await app.refuses(() => app.edit("UPDATE t SET Loud = 'x' WHERE id = 'a'", 1), "not_editable", /computes/);
    await app.refuses(() => app.edit(`UPDATE t SET "stock.qty" = 1 WHERE id = 'b'`, 1), "not_editable", /no `stock`/);
  });

  test("a sort that only the headers show, since the server sorts, is not carried out (VTable #2784)", async () => {
    await app.mount(() => mount({ columns: baseColumns({ n: { sort: undefined, showSort: true } }) }).updateSortState({ field: "n", order: "desc" }, false));
    const ids = async () => (await cells({ col: 0, row: 1, height: 9 })).rows.join("");
    await app.edit("DELETE FROM t WHERE id = 'c'; INSERT INTO t VALUES ('f', 99, 'x')", 2);
    assert.equal(await ids(), "abdef");
    await app.undo();
    await app.call("vtable_view", { action: "filter", where: "n > 10" });
    assert.equal(await ids(), "acde");
    await app.call("vtable_view", { action: "sort", field: "g", order: "desc" });
    await app.call("vtable_view", { action: "reset" });
    assert.deepEqual([await ids(), (await meta()).sort], ["abcde", [{ field: "n", order: "desc" }]]);
  });

  if (since("1.17.3")) {
    test("a record is brought clear of the group titles that stick to the top", async () => {
      await app.mount(() => {
        const records = Array.from({ length: 120 }, (_, n) => ({ id: `r${n}`, n, g: `g${Math.floor(n / 40)}`, h: `h${Math.floor(n / 20)}` }));
        const table = mount({ records, groupBy: ["g", "h"], enableTreeStickCell: true });
        window.clicked = [];
        table.on("click_cell", ({ col, row }) => window.clicked.push(table.getCellOriginRecord(col, row).id));
        table.scrollTop = 4000;
      });
      for (const id of ["r50", "r20", "r5", "r0"]) await app.call("vtable_cell_click", { where: `id = '${id}'`, field: "n" });
      assert.deepEqual(await app.run(() => window.clicked), ["r50", "r20", "r5", "r0"]);
      await app.call("vtable_view", { action: "scroll", where: "id = 'r70'" });
      assert.equal((await cells()).rows[1][0], "r70");
    });
  }

  if (since("1.26.1")) {
    test("tables that share a canvas are each found and pressed", async (t) => {
      const page = await app.stage.openApp(t, "<div><canvas width=800 height=300 style='width:800px;height:300px'></canvas></div>", appTags(version));
      await page.evaluate(() => {
        window.clicked = [];
        for (const x1 of [0, 400]) {
          const records = baseRecords().map((record) => ({ ...record, n: record.n + x1 }));
          const table = new VTable.ListTable({ canvas: document.querySelector("canvas"), viewBox: { x1, y1: 0, x2: x1 + 400, y2: 300 }, records, columns: baseColumns() });
          table.on("click_cell", ({ value }) => window.clicked.push(value));
        }
      });
      assert.deepEqual(await page.rows("SELECT t1.n, t2.n FROM t1 JOIN t2 USING (id) WHERE id = 'b'"), [[10, 410]]);
      for (const table of ["t2", "t1"]) await page.call("vtable_cell_click", { table, where: "id = 'b'", field: "n" });
      assert.deepEqual(await page.evaluate(() => window.clicked), [410, 10]);
    });
  }

  test("records that are arrays", async () => {
    await app.mount(() => mount({ records: baseRecords().map(Object.values), columns: baseColumns().map((column, index) => ({ ...column, field: String(index) })) }));
    await app.edit(`UPDATE t SET "1" = 11 WHERE "0" = 'b'; INSERT INTO t VALUES ('f', 6, 'x')`, 2);
    const records = await app.records();
    assert.deepEqual([records[1], records[5], (await app.events())[0]], [["b", 11, "y"], ["f", 6, "x"], ["change", "b", "1", 11]]);
    await app.undo();
    assert.deepEqual(await app.lines(), BASE_LINES);
  });
});
