// vtable_meta, vtable_query and vtable_read_cells on flat tables.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { describeOnVersions, useApp } from "../support/browser.js";

describeOnVersions("reading", (app) => {
  const narrowed = () => {
    const table = mount({
      records: baseRecords().map((record) => ({ ...record, memo: "m" })),
      columns: baseColumns({ n: { fieldFormat: ({ n }) => `$${n}` }, g: { editor: new ListEditor({ values: ["x", "y", "z"] }) } }),
      sortState: { field: "n", order: "desc" },
      pagination: { perPageCount: 2, currentPage: 1 },
      frozenColCount: 1,
    });
    table.updateFilterRules([{ filterKey: "g", filteredValues: ["x", "y"] }]);
  };
  const long = () => mount({ records: Array.from({ length: 2000 }, (_, n) => ({ id: `仓${n}`, n, g: "x" })) });

  test("meta describes the columns and the view", async () => {
    await app.mount(narrowed);
    const { tab, tables } = await app.call("vtable_meta");
    assert.equal(tab, app.page.tab);
    assert.deepEqual(tables, [
      {
        table: "t1",
        aliases: ["t"],
        library: "VTable",
        kind: "list",
        records: 5,
        visible: true,
        key: ["id"],
        shown: 4,
        grid: { cols: 3, rows: 3, header_rows: 1, header_cols: 0 },
        frozen: { left: 1, right: 0, top: 1, bottom: 0 },
        sort: [{ field: "n", order: "desc" }],
        filter: [{ field: "g", values: ["x", "y"] }],
        paging: { page: 2, pages: 2, per_page: 2 },
        columns: [
          { field: "id", title: "ID", type: "text", meaning: "text", editable: false, col: 0 },
          { field: "n", title: "N", type: "number", meaning: "number", editable: true, formatted: true, col: 1 },
          { field: "g", title: "G", type: "text", meaning: "text", editable: true, options: ["x", "y", "z"], col: 2 },
        ],
        other_fields: ["memo"],
      },
    ]);
  });

  test("a query sees every record, and the view through the hidden columns", async () => {
    await app.mount(narrowed);
    assert.deepEqual((await app.call("vtable_query", { sql: "SELECT * FROM t" })).columns, ["id", "n", "g", "memo"]);
    assert.deepEqual(await app.rows("SELECT id, n$text, _row, _shown, _order, _parent, _depth FROM t"), [
      ["a", "$30", 0, 1, 1, null, 0],
      ["b", "$10", 1, 1, 3, null, 0],
      ["c", "$40", 2, 1, 0, null, 0],
      ["d", "$20", 3, 1, 2, null, 0],
      ["e", "$50", 4, 0, null, null, 0],
    ]);
  });

  test("a formatter that looks at its cell is right for records off the page and out of the filter", async () => {
    await app.mount(() => {
      const fieldFormat = (_, col, row, table) => `#${table.getCellOriginValue(col, row)}`;
      const table = mount({ columns: baseColumns({ n: { fieldFormat } }), pagination: { perPageCount: 1, currentPage: 1 } });
      table.updateFilterRules([{ filterKey: "g", filteredValues: ["y"] }]);
    });
    const before = await app.screen();
    assert.deepEqual(await app.rows("SELECT group_concat(n$text) FROM t"), [["#30,#10,#40,#20,#50"]]);
    assert.deepEqual([await app.screen(), (await app.records()).length], [before, 5]);
  });

  test("nothing is cached: a change that the app tells no one of is seen", async () => {
    await app.mount(() => mount());
    assert.deepEqual(await app.rows("SELECT sum(n) / 4 FROM t"), [[37]]);
    await app.run(() => app.records.push({ id: "f", n: 0.5, g: "x" }));
    assert.deepEqual(await app.rows("SELECT sum(n), max(n) / 4 FROM t"), [[150.5, 12.5]]);
  });

  test("odd values and names come through as data", async () => {
    await app.mount(() => {
      const cycle = {};
      cycle.self = cycle;
      const values = [NaN, 2n ** 70n, "a\ud83d", "\ude00b", "😀'\"\0", cycle, Symbol("s"), Promise.resolve(1)];
      mount({ columns: [{ field: "id" }], records: values.map((value, id) => ({ id, 'x"); DROP': value, ID: 1, _row: 9 })) });
    });
    const { columns, rows, notes } = await app.call("vtable_query", { sql: "SELECT * FROM t" });
    assert.deepEqual(columns, ["id", 'x"); DROP', "ID_2", "_row_2"]);
    assert.deepEqual(rows.map((row) => row[1]), [null, "1180591620717411303424", "a\ufffd", "\ufffdb", "😀'\"\0", "[an object that is not JSON]", null, null]);
    assert.match(notes[0], /fetches on demand/);
  });

  test("a long result comes in bounded pages that add up to the whole", async () => {
    await app.mount(long);
    assert.equal((await app.call("vtable_query", { sql: "SELECT n FROM t" })).next_offset, 100);
    const seen = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = await app.call("vtable_query", { sql: "SELECT n, id FROM t", limit: 5000, offset });
      assert.ok(Buffer.byteLength(JSON.stringify(page)) <= 10_000);
      seen.push(...page.rows.map(([n]) => n));
      offset = page.next_offset;
    }
    assert.deepEqual(seen, [...Array(2000).keys()]);
  });

  test("read_cells gives the page as displayed, or a block as stored", async () => {
    await app.mount(narrowed);
    const { rows, fields, _row } = await app.call("vtable_read_cells");
    assert.deepEqual([rows, fields, _row], [[["ID", "N", "G"], ["d", "$20", "y"], ["b", "$10", "y"]], ["id", "n", "g"], [null, 3, 1]]);
    assert.deepEqual((await app.call("vtable_read_cells", { col: 1, row: 2, width: 9, stored: true })).rows, [[10, "y"]]);
    await assert.rejects(app.call("vtable_read_cells", { col: 3 }), { code: "bad_arguments", message: /3 cols/ });
  });

  test("read_cells follows the scroll, and pages a long block", async () => {
    await app.mount(long);
    await app.run(() => app.table.setScrollTop(500 * 40 + 5));
    const { grid_rows, rows } = await app.call("vtable_read_cells");
    assert.deepEqual([grid_rows.slice(0, 2), rows[1]], [[0, 501], ["仓500", 500, "x"]]);
    const { next_offset: offset } = await app.call("vtable_read_cells", { row: 1, height: 2000 });
    assert.equal((await app.call("vtable_read_cells", { row: 1, height: 2000, offset })).rows[0][1], offset);
  });

  test("read_cells says when nothing is selected", async () => {
    await app.mount(() => mount());
    const { rows, notes } = await app.call("vtable_read_cells", { selection: true });
    assert.deepEqual([rows, notes], [[], ["The user has nothing selected."]]);
  });
});

describe("SQL in the page", () => {
  const app = useApp();

  test("bad SQL is refused, and the tab goes on working", async () => {
    await app.mount(() => mount({ records: [{ id: "a", n: 1, get broken() { throw null; } }] }));
    const endless = "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r)";
    const chain = (count) => Array.from({ length: count }, (_, i) => `c${i + 1} AS (SELECT * FROM c${i})`).join();
    for (const [sql, code, message] of [
      ["SELEC 1", "sql_error", /syntax error/],
      ['SELECT "nn" FROM t', "sql_error", /Columns of t: id, n, g, broken/],
      ["SELECT broken FROM t", "page_error", /threw/],
      [`${endless} SELECT count(*) FROM r`, "timeout", /5 s/],
      [`${endless} SELECT zeroblob(1e6) || i FROM r ORDER BY i DESC`, "too_large", /256 MB/],
      ["SELECT hex(zeroblob(1e5))", "too_large", /max_bytes/],
      [`SELECT ${"(".repeat(1e5)}1${")".repeat(1e5)}`, "sql_error", /./],
      [`SELECT ${"(SELECT ".repeat(2000)}1${")".repeat(2000)}`, "sql_error", /./],
      [`SELECT * FROM ${"(SELECT * FROM ".repeat(2000)}t${")".repeat(2000)}`, "sql_error", /./],
      [`WITH c0 AS (SELECT 1), ${chain(20_000)} SELECT * FROM c20000`, "sql_error", /./],
      [`SELECT ${"1 + ".repeat(5000)}1`, "sql_error", /too large/],
    ]) {
      await assert.rejects(app.rows(sql), { code, message }, sql.slice(0, 60));
      assert.deepEqual(await app.rows("SELECT id FROM t"), [["a"]]);
    }
  });
});
