// Files in and out of real grids. Workbooks and CSVs are made and read back by libraries other than the hub's.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { parse } from "csv-parse/sync";
import { strFromU8, unzipSync } from "fflate";
import { readSheet } from "read-excel-file/node";
import writeWorkbook from "write-excel-file/node";
import { BASE_LINES, baseWith, DEMO_FOLDER, describeOnVersions, useApp, useStage } from "../support/browser.js";
import { temporaryFolder } from "../support/programs.js";

const folder = temporaryFolder();
const put = (name, content) => writeFileSync(join(folder, name), content);
const readCsv = (name) => parse(readFileSync(join(folder, name)), { bom: true });
const readXlsx = (name) => readSheet(join(folder, name), { trim: false });
const readJson = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));

const putWorkbook = (name, sheets) => writeWorkbook(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toFile(join(folder, name));

describe("files", () => {
  const app = useApp({ hubArgs: ["--out-dir", folder] });
  const query = (sql, files, args) => app.call("vtable_query", { sql, files, ...args });
  const save = (path, args) => app.call("vtable_export", { path, overwrite: true, ...args });

  test("every format gives the same table, and several join in one query", async () => {
    await app.mount(() => mount());
    put("a.csv", "\uFEFFStock count\r\n\r\n ID ;Code;Day;Qty\r\na;007;31.01.2025;1.234,5\r\n仓;12;01.02.2025;2\r\n");
    put("a.tsv", "id\tcode\tday\tqty\na\t007\t2025-01-31\t1234.5\n仓\t12\t2025-02-01\t2\n");
    const rows = [["a", "007", "2025-01-31", 1234.5], ["仓", "12", "2025-02-01", 2]];
    put("a.json", JSON.stringify(rows.map(([id, code, day, qty]) => ({ id, code, day, qty }))));
    const dated = rows.map(([id, code, day, qty]) => [id, code, { value: new Date(day), format: "d/m/yy" }, qty]);
    await putWorkbook("a.xlsx", { Cover: [["Read me"]], Data: [["id", "code", "day", "qty"], ...dated] });
    for (const file of ["a.csv", "a.tsv", "a.json", "a.xlsx#Data"]) {
      assert.deepEqual((await query("SELECT id, code, day, qty FROM f1", file)).rows, rows, file);
    }
    const joined = "SELECT t.n, f1._line, f1._row, f1.qty$text, f2.qty FROM t JOIN f1 USING (id) JOIN f2 USING (id)";
    assert.deepEqual((await query(joined, ["a.csv", "a.tsv"])).rows, [[30, 4, 0, "1.234,5", 1234.5]]);
    assert.match((await query("SELECT 1", "a.xlsx")).notes[1], /f1 is sheet 'Cover'. Passed over: 'Data'/);
  });

  test("notes give the columns, the skipped lines, and the conversions in the columns used", async () => {
    put("n.csv", "Count\nid,Unit price,id,_row\na,$5,b,c\n");
    const always = [
      'f1 has 1 rows: id text, "Unit price" number, id_2 text, _row_2 text.',
      "f1 skips what is above the header: line 1 ('Count'). This is as with `header: [\"f1=2\"]`; change that if it is wrong.",
      "f1 numbers a name that is taken: id_2 is headed id.",
    ];
    assert.deepEqual((await query("SELECT 1", "n.csv")).notes, always);
    const converted = `f1."Unit price" reads '$5' on line 3 as 5, and the others likewise.`;
    assert.deepEqual((await query("SELECT * FROM f1", "n.csv")).notes, [...always, converted]);
  });

  test("a column that could be misread stops the SQL that uses it, and only that", async () => {
    await app.mount(() => mount());
    put("u.csv", 'id,n\na,5\nb,"1,234"\n');
    const update = (value) => app.edit(`UPDATE t SET n = ${value} FROM f1 WHERE f1.id = t.id`, 2, { files: "u.csv" });
    await app.refuses(() => update("f1.n"), "bad_file", /f1\.n has '1,234' on line 3.* n\$text/);
    await update("replace(f1.n$text, ',', '') + 0");
    assert.deepEqual(await app.lines(), baseWith("a 5 x", "b 1234 y"));
  });

  test("each file's header, types and totals can be named, in every tool that reads files", async () => {
    await app.mount(() => mount());
    put("one.csv", "id,n\na,10\nb,20\nTotal,30\n");
    put("two.tsv", "Report\tStock\nBy\tLi\nid\tn\na\t1.234\nz\t5\n");
    const args = { files: ["one.csv", "two.tsv"], header: ["f2=3"], types: ["f2.n=number_comma"] };
    const sums = "SELECT (SELECT sum(n) FROM f1), (SELECT sum(n) FROM f2)";
    assert.deepEqual([await app.rows(sums, args), await app.rows(sums, { ...args, all_rows: true })], [[[30, 1239]], [[60, 1239]]]);
    await app.edit("UPDATE t SET n = f2.n FROM f2 WHERE f2.id = t.id", 1, args);
    assert.deepEqual(await app.lines(), baseWith("a 1234 x"));
    await save("unmatched.csv", { sql: "SELECT _line, * FROM f2 WHERE id NOT IN (SELECT id FROM t)", ...args });
    assert.deepEqual(readCsv("unmatched.csv"), [["_line", "id", "n"], ["5", "z", "5"]]);
    await app.refuses(() => save("unmatched.csv", args), "bad_arguments", /Pass `sql` too/);
  });

  test("a file of the most columns arrives whole", async () => {
    const line = (cell) => Array.from({ length: 990 }, (_, index) => cell(index)).join();
    put("wide.csv", `${line((index) => `k${index}`)}\n${line((index) => `$${index}`)}\n`);
    assert.deepEqual((await query("SELECT k0, k989, k989$text FROM f1", "wide.csv")).rows, [[0, 989, "$989"]]);
  });

  test("the condition that a note offers leaves out a possible total", async () => {
    put("maybe.csv", "id,n\na,10\nb,20\nYhteensä,30\n");
    const [, condition] = /`(WHERE .*)`/.exec((await query("SELECT 1", "maybe.csv")).notes.join("\n"));
    assert.deepEqual((await query(`SELECT sum(n) FROM f1 ${condition}`, "maybe.csv")).rows, [[30]]);
  });

  test("a file's durations sum as hours, and its dates compare as dates", async () => {
    const time = (hours) => ({ value: hours / 24, format: "[h]:mm:ss" });
    await putWorkbook("hours.xlsx", { S: [["day", "worked"], ["1/15/2024 9:05 AM", time(7.75)], ["12/14/24", time(8.5)], ["n/a", null]] });
    assert.deepEqual((await query("SELECT sum(worked), sum(day < '2024-06-01') FROM f1", "hours.xlsx")).rows, [[16.25, 1]]);
  });

  test("codes that would be one number each find their own record", async () => {
    await app.mount(() => mount({ records: ["1.1", "1.10", "1.2"].map((id) => ({ id, n: 0, g: "x" })) }));
    put("codes.csv", "id,n\n1.1,7\n1.10,8\n1.2,9\n");
    await app.edit("UPDATE t SET n = f1.n FROM f1 WHERE f1.id = t.id", 3, { files: "codes.csv" });
    assert.deepEqual(await app.lines(), ["1.1 7 x", "1.10 8 x", "1.2 9 x"]);
  });

  test("a displayed workbook has money and dates as numbers, and a Date keeps its local day", async (t) => {
    const session = await app.page.context().newCDPSession(app.page);
    t.after(() => session.detach());
    await session.send("Emulation.setTimezoneOverride", { timezoneId: "Asia/Shanghai" });
    await app.mount(() => {
      const day = new Date(2025, 2, 1);
      const record = { price: 1234.567, held: "99.50", day, plain: day, stamp: day.getTime(), code: "007", status: 10, size: 1234 };
      const formats = {
        price: (price) => price.toLocaleString("en-US", { style: "currency", currency: "USD" }),
        day: (date) => date.toLocaleDateString("en-GB"),
        stamp: (ms) => new Date(ms).toLocaleDateString("zh-CN"),
        status: () => "Draft",
        size: () => "1.2K",
      };
      const column = (field) => ({ field, title: field, fieldFormat: formats[field] && ((record) => record && formats[field](record[field])) });
      mount({ records: [record], columns: Object.keys(record).map(column) });
    });
    const { warnings } = await save("shown.xlsx", { displayed: true });
    const day = new Date("2025-03-01");
    assert.deepEqual((await readXlsx("shown.xlsx"))[1], [1234.567, 99.5, day, day, day, "007", "Draft", "1.2K"]);
    const styles = strFromU8(unzipSync(readFileSync(join(folder, "shown.xlsx")))["xl/styles.xml"]);
    for (const code of ["&quot;$&quot;#,##0.00", "dd/mm/yyyy", "yyyy/m/d"]) assert.ok(styles.includes(`formatCode="${code}"`), code);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /`size` is saved as text.*1\.2K/);
    await save("shown.csv", { displayed: true });
    assert.deepEqual(readCsv("shown.csv")[1].slice(0, 3), ["$1,234.57", "99.50", "01/03/2025"]);
  });

  test("a formula saved without its result is not read as an empty cell", async () => {
    await putWorkbook("f.xlsx", { S: [["n", "twice"], [2, { type: "Formula", value: "A2*2" }]] });
    await assert.rejects(query("SELECT twice FROM f1", "f.xlsx"), { code: "bad_file", message: /formula .* line 2/ });
  });

  test("another encoding is read once it is named", async () => {
    put("gbk.csv", Buffer.from("id\n\xB2\xD6\xBF\xE2\n", "latin1"));
    await assert.rejects(query("SELECT id FROM f1", "gbk.csv"), { code: "bad_file", message: /`encoding`/ });
    assert.deepEqual((await query("SELECT id FROM f1", "gbk.csv", { encoding: "gbk" })).rows, [["仓库"]]);
  });

  test("a file can be inserted from, is never written, and lasts for one call", async () => {
    await app.mount(() => mount());
    put("new.csv", "id,n,g\nf,60,z\n");
    for (const sql of ["UPDATE f1 SET n = 1", "DELETE FROM f1 WHERE 0", "UPDATE t SET n = 1; INSERT INTO f1 (n) VALUES (1)"]) {
      await app.refuses(() => app.edit(sql, 1, { files: "new.csv" }), "not_editable", /f1 is a file/);
    }
    await app.edit("INSERT INTO t (id, n, g) SELECT * FROM f1", 1, { files: "new.csv" });
    assert.deepEqual(await app.lines(), [...BASE_LINES, "f 60 z"]);
    await assert.rejects(app.rows("SELECT * FROM f1"), { code: "sql_error", message: /no such table/ });
  });

  test("a page's own call can name no file", async () => {
    const codes = await app.run(async () => {
      const bridge = await window.VTableBridge.attachBridge({});
      const calls = [bridge.call("vtable_query", { sql: "SELECT 1", files: ["a.csv"] }), bridge.call("vtable_export", { path: "own.csv" })];
      return Promise.all(calls.map((call) => call.catch(({ code }) => code)));
    });
    assert.deepEqual([codes, existsSync(join(folder, "own.csv"))], [["unsupported", "unsupported"], false]);
  });

  test("commas, quotes, line breaks and formulas come out as the cells that they are (VTable #1730)", async () => {
    const texts = ["a,b", 'say "hi"', "two\nlines", "=1+1", "上海仓库", "007", " pad "];
    await app.mount((texts) => mount({ records: texts.map((g, n) => ({ id: `r${n}`, n: n - 1.5, g })) }), texts);
    const records = await app.records();
    const rows = records.map(Object.values);
    const { rows: count, warnings } = await save("cells.csv");
    assert.equal(count, texts.length);
    assert.match(warnings[0], /row 5 of `g`.*formula/);
    const asCsv = rows.map((row) => row.map((cell) => (cell === "=1+1" ? "'=1+1" : String(cell))));
    assert.deepEqual(readCsv("cells.csv"), [["id", "n", "g"], ...asCsv]);
    assert.deepEqual((await query("SELECT * FROM f1", "cells.csv")).rows, rows);
    await save("cells.xlsx");
    assert.deepEqual(await readXlsx("cells.xlsx"), [["id", "n", "g"], ...rows]);
    await save("cells.json");
    assert.deepEqual(readJson("cells.json"), records);
  });

  test("a query with no rows gives a header, and one that is refused gives no file", async () => {
    await app.mount(() => mount());
    await save("none.csv", { sql: "SELECT id, n FROM t WHERE 0" });
    assert.deepEqual(readCsv("none.csv"), [["id", "n"]]);
    for (const [args, code] of [
      [{ sql: "SELECT 1", table: "t" }, "bad_arguments"],
      [{ sql: "SELECT 1", displayed: true }, "bad_arguments"],
      [{ sql: "DELETE FROM t" }, "sql_error"],
      [{ sql: "SELECT hex(zeroblob(2500000))" }, "too_large"],
    ]) {
      await app.refuses(() => save("refused.csv", args), code);
    }
    assert.ok(!existsSync(join(folder, "refused.csv")));
  });
});

describeOnVersions("an exported table", (app) => {
  async function exported(args) {
    const { full_path, warnings } = await app.call("vtable_export", { path: "t.json", overwrite: true, ...args });
    return { records: JSON.parse(readFileSync(full_path, "utf8")), warnings: warnings.join(" ") };
  }
  async function exportedIds(args) {
    const { records, warnings } = await exported(args);
    return { ids: records.map(({ id }) => id).join(""), warnings };
  }

  test("all pages are exported, and the page is not turned (VTable #3726)", async () => {
    await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 1 } }));
    const screen = await app.screen();
    assert.deepEqual(await exportedIds(), { ids: "abcde", warnings: "" });
    assert.deepEqual([await app.screen(), await app.events()], [screen, []]);
  });

  test("a table comes out as filtered and sorted, and a query as it asks", async () => {
    await app.mount(() => {
      const table = mount({ rowSeriesNumber: {} });
      table.updateFilterRules([{ filterKey: "g", filteredValues: ["x", "y"] }]);
      table.updateSortState({ field: "n", order: "desc" });
    });
    const { ids, warnings } = await exportedIds({ table: "t" });
    assert.equal(ids, "cadb");
    assert.match(warnings, /leaves out 1 of 5/);
    assert.deepEqual(await exportedIds({ sql: "SELECT id FROM t ORDER BY n" }), { ids: "bdace", warnings: "" });
  });

  test("collapsed children follow their parent, and a collapsed group keeps its place", async () => {
    await app.mount(() => {
      const node = (id, n, ...children) => ({ id, n, g: "", ...(children.length && { children }) });
      const records = [node("q", 2, node("r", 1)), node("p", 1, node("k", 5, node("l", 6)), node("m", 7))];
      mount({ records, columns: baseColumns({ id: { tree: true } }) }).updateSortState({ field: "n", order: "asc" });
    });
    const screen = await app.screen();
    const { ids, warnings } = await exportedIds();
    assert.deepEqual([ids, await app.screen()], ["pklmqr", screen]);
    assert.match(warnings, /collapsed/);
    await app.mount(() => mount({ groupBy: "g" }).toggleHierarchyState(0, 1));
    assert.deepEqual(await exportedIds(), { ids: "acbde", warnings: "" });
  });

  test("displayed values come under their titles, in the grid's columns", async () => {
    await app.mount(() => {
      const columns = [
        { field: "id", title: "Id" },
        { title: "Stock", columns: [{ field: "n", title: "Count" }, { field: "n", title: "Label", fieldFormat: (record) => `${record?.n} pcs` }] },
        { field: "g", title: "Hidden", hide: true },
        { field: "ok", title: "OK", cellType: "checkbox" },
      ];
      mount({ columns, records: [{ id: "a", n: -3, g: "x", ok: true, other: 1 }] });
    });
    const displayed = { Id: "a", "Stock / Count": -3, "Stock / Label": "-3 pcs", OK: 1 };
    assert.deepEqual((await exported({ displayed: true })).records.map(Object.entries), [Object.entries(displayed)]);
    assert.deepEqual((await exported()).records, [{ id: "a", n: -3, ok: 1 }]);
  });

  test("a pivot table gives its source records, and says so", async () => {
    await app.mount(() => {
      const indicators = [{ indicatorKey: "n", title: "N" }];
      mount({ rows: ["g"], columns: ["id"], indicators }, { Table: VTable.PivotTable });
    });
    const { records, warnings } = await exported();
    assert.deepEqual(records, await app.records());
    assert.match(warnings, /pivot/);
  });

  // Last, because VTable 1.10 throws when it releases a table with this source.
  test("rows that a lazy source has not loaded are warned of", async () => {
    await app.mount(() => {
      const get = (index) => (index < 3 ? { id: "abc"[index], n: index, g: "" } : new Promise(() => {}));
      mount({ dataSource: new VTable.data.CachedDataSource({ get, length: 5000 }) });
    });
    const { ids, warnings } = await exportedIds();
    assert.equal(ids, "abc");
    assert.match(warnings, /3 loaded rows of 5000/);
  });
});

describe("an analyst with files", () => {
  const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER, "--out-dir", folder] });
  const column = (page, field) => page.evaluate((field) => window.demo.records.map((record) => record[field]).join("\n"), field).then((all) => all.split("\n"));

  test("reconciles a count sheet of 5,000 lines with the grid", async (t) => {
    const page = await stage.openDemo(t);
    const [ids, expected] = [await column(page, "id"), (await column(page, "qty")).map(Number)];
    const [sheet, unmatched] = [[["Stock count, May"], [], ["Order ", "Counted"]], []];
    for (let line = 0; line < 5000; line++) {
      const record = line * 20;
      if (line % 1000 === 7) unmatched.push([sheet.push([`XX-${line}`, 1]), `XX-${line}`]);
      else sheet.push([ids[record], (expected[record] += line % 50 === 0 ? 3 : 0)]);
    }
    await putWorkbook("counts.xlsx", { May: sheet });

    const files = ["counts.xlsx"];
    assert.deepEqual(await page.rows('SELECT _line, "order" FROM f1 WHERE "order" NOT IN (SELECT id FROM t1)', { files }), unmatched);
    await page.edit('UPDATE t1 SET qty = counted FROM f1 WHERE "order" = id AND counted <> qty', 100, { files });
    assert.deepEqual((await column(page, "qty")).map(Number), expected);
  });

  test("exports 40,000 filtered rows with their labels, while another agent reads another tab", async (t) => {
    const [page, other] = [await stage.openDemo(t), await stage.openDemo(t)];
    const shown = await page.evaluate(() => {
      const { table } = window.demo;
      table.updateFilterRules([{ filterFunc: ({ id }) => Number(id.slice(3)) % 5 < 2 }]);
      return [1, 20_000, 40_000].map((row) => Array.from({ length: table.colCount }, (_, col) => table.getCellValue(col, row)));
    });
    const [saved, read] = await Promise.all([
      page.call("vtable_export", { path: "orders.csv", displayed: true }),
      other.rows("SELECT count(*) FROM t1 WHERE _shown"),
    ]);
    assert.deepEqual([saved.tab, saved.rows, read], [page.tab, 40_000, [[100_000]]]);
    assert.match(saved.warnings[0], /leaves out 60000 of 100000/);
    const rows = readCsv("orders.csv");
    assert.deepEqual([rows[0].at(-2), rows[1], rows[20_000], rows.at(-1)], ["Status", ...shown]);
    const ids = await column(page, "id");
    assert.deepEqual(rows.slice(1).map(([id]) => id), ids.filter((_, index) => (index + 1) % 5 < 2));
  });
});
