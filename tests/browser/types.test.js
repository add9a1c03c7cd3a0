// What columns mean, in a real page: stored forms, the page's time zone, labels, declared types and validators.
// The engine's own tests have the many forms and kinds of SQL.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { describeOnVersions, useApp } from "../support/browser.js";

const columnsOf = async (app) => Object.fromEntries((await app.call("vtable_meta", { table: "t" })).tables[0].columns.map((column) => [column.field, column]));

describe("a column's meaning", () => {
  const app = useApp();
  before(async () => {
    const devtools = await app.stage.context.newCDPSession(app.page);
    await devtools.send("Emulation.setTimezoneOverride", { timezoneId: "Asia/Shanghai" });
    await app.run(() => {
      /** A table of `id` and one more field. */
      window.mountValues = (field, values, column) =>
        mount({
          records: values.map((value, row) => ({ id: "abcdef"[row], [field]: value })),
          columns: [{ field: "id" }, { field, editor: new InputEditor(), ...column }],
        });
      window.mountStatus = () => {
        const labels = { 10: "Draft", 20: "Sent", 30: "Paid", 40: "Void" };
        const editor = { onStart() {}, onEnd() {}, getValue: () => 10 };
        return window.mountValues("status", [10, 20, 30], { editor, fieldFormat: (record) => labels[record.status] });
      };
    });
  });
  const stored = (field) => app.run((field) => window.app.records.map((record) => record[field]), field);

  test("a cell that the user has cleared is no number", async () => {
    await app.mount(() => window.mountValues("qty", [5, 50, 7]).changeCellValue(1, 1, ""));
    assert.deepEqual(await stored("qty"), ["", 50, 7]);
    assert.deepEqual(await app.rows("SELECT group_concat(qty) FILTER (WHERE qty > 10), avg(qty) FROM t"), [["50", 28.5]]);
  });

  test("money as strings is compared as numbers, and written as strings (VTable #2459)", async () => {
    await app.mount(() => window.mountValues("amt", ["1234.50", "99.00", "250.00"]));
    const { type, meaning, stored_as } = (await columnsOf(app)).amt;
    assert.deepEqual([type, meaning, stored_as], ["text", "decimal", "text like 1234.50"]);
    const answer = await app.call("vtable_query", { sql: "SELECT amt FROM t WHERE amt > 500" });
    assert.deepEqual([answer.rows, answer.notes], [[["1234.50"]], undefined]);
    await app.refuses(() => app.edit("UPDATE t SET amt = '12,5 EUR'", 3), "invalid_value", /Write a plain number/);
    await app.edit("UPDATE t SET amt = amt * 1.1 WHERE id = 'c'", 1);
    assert.deepEqual(await stored("amt"), ["1234.50", "99.00", "275.00"]);
  });

  test("the app's own decimal objects are summed, and not replaced", async () => {
    await app.mount(() => window.mountValues("amt", ["10.10", "20.20"].map((text) => ({ toJSON: () => text, toString: () => text }))));
    assert.deepEqual(await app.rows("SELECT sum(amt) FROM t"), [[30.3]]);
    await app.refuses(() => app.edit("UPDATE t SET amt = amt * 2", 2), "invalid_value", /an object of the app's own/);
  });

  test("a dropped remainder is written as before, with a note that comes first", async () => {
    await app.mount(() => window.mountValues("price", [15]));
    const result = await app.edit("UPDATE t SET price = price / 2", 1);
    assert.deepEqual([await stored("price"), Object.keys(result).slice(0, 2)], [[7], ["tab", "notes"]]);
    assert.match(result.notes[0], /15 \/ 2 gave 7.*1\.0/);
  });

  test("months are those on screen, by the way that vtable_meta points to", async () => {
    await app.mount(() => window.mountValues("due", [new Date(2025, 2, 1), new Date(2025, 2, 15, 12)]));
    const meta = await app.call("vtable_meta", { table: "t" });
    assert.equal(meta.time_zone, "Asia/Shanghai");
    const [month] = meta.notes[0].match(/strftime\(.*\)/);
    assert.deepEqual(await app.rows(`SELECT ${month}, count(*) FROM t GROUP BY 1`), [["2025-03", 2]]);
    const { notes } = await app.call("vtable_query", { sql: "SELECT strftime('%Y-%m', due), count(*) FROM t GROUP BY 1" });
    assert.match(notes[0], /taken in UTC.*localtime/);
    const [advised] = (await app.edit("UPDATE t SET due = '2025-06-30 09:00'", 2)).notes[0].match(/datetime\(.*\)/);
    await app.edit(`UPDATE t SET due = ${advised}`, 2);
    assert.equal(await app.run(() => window.app.records[0].due.getHours()), 9);
    await app.edit("UPDATE t SET due = '2025-06-30' WHERE id = 'a'", 1);
    assert.ok(await app.run(() => window.app.records[0].due.getTime() === new Date(2025, 5, 30).getTime()));
  });

  test("a number that is displayed as a date is written as a timestamp", async () => {
    await app.mount(() => window.mountValues("x", [new Date(2025, 2, 1, 0, 0, 7).getTime()], { fieldFormat: ({ x }) => new Date(x).toLocaleDateString("sv") }));
    const { changes } = await app.edit("UPDATE t SET x = datetime(x, '+30 days')", 1);
    assert.deepEqual([changes[0].before_text, changes[0].after_text], ["2025-03-01", "2025-03-31"]);
    assert.deepEqual(await stored("x"), [Date.parse("2025-03-31T00:00:07+08:00")]);
  });

  test("a label that is compared with a code gets a note, and refuses an edit", async () => {
    await app.mount(() => window.mountStatus());
    const { meaning, labels } = (await columnsOf(app)).status;
    assert.deepEqual([meaning, labels], ["code", { 10: "Draft", 20: "Sent", 30: "Paid" }]);
    for (const condition of ["status = 'Paid'", "status IN ('paid')", "status LIKE '%aid%'", "lower(coalesce(status, '')) = 'paid'"]) {
      const { rows, notes } = await app.call("vtable_query", { sql: `SELECT id FROM t WHERE ${condition}` });
      assert.deepEqual(rows, []);
      assert.match(notes[0], /stores 30 .*status\$text/);
    }
    assert.deepEqual(await app.rows("SELECT id FROM t WHERE status$text = 'Paid'"), [["c"]]);
    await app.refuses(() => app.edit("DELETE FROM t WHERE status <> 'Paid'", 3), "invalid_value", /status\$text/);
  });

  test("a code must have a label, though no record need have it yet", async () => {
    await app.mount(() => window.mountStatus());
    await app.refuses(() => app.edit("UPDATE t SET status = 99 WHERE id = 'a'", 1), "invalid_value", /no label for 99.*30 for Paid/);
    await app.refuses(() => app.edit("UPDATE t SET status = 'Paid' WHERE id = 'a'", 1), "invalid_value", /is a label.*Write 30/);
    await app.edit("UPDATE t SET status = 40 WHERE id = 'a'", 1);
    assert.deepEqual(await stored("status"), [40, 20, 30]);

    await app.mount(() => window.mountValues("score", [10, 20], { fieldFormat: ({ score }) => (score > 50 ? "High" : "Low") }));
    assert.equal((await columnsOf(app)).score.meaning, "number");
    await app.edit("UPDATE t SET score = 99", 2);
  });

  test("a code may be its label's initial", async () => {
    await app.mount(() => window.mountValues("st", ["P", "A"], { fieldFormat: ({ st }) => ({ P: "Pending", A: "Approved", R: "Rejected" })[st] ?? st }));
    assert.deepEqual((await columnsOf(app)).st.labels, { P: "Pending", A: "Approved" });
    await app.refuses(() => app.edit("UPDATE t SET st = 'Approved'", 2), "invalid_value", /is a label.*Write 'A'/);
    await app.refuses(() => app.edit("UPDATE t SET st = 'X'", 2), "invalid_value", /no label for 'X'/);
    await app.edit("UPDATE t SET st = 'R'", 2);
    assert.deepEqual(await stored("st"), ["R", "R"]);
  });

  test("a change has its displayed text in the preview, the result, the history and the undo", async () => {
    await app.mount(() => window.mountStatus());
    const sql = "UPDATE t SET status = 30 WHERE id = 'a'";
    const texts = ({ changes: [change] }) => [change.before, change.before_text, change.after, change.after_text];
    const [preview, result] = [await app.call("vtable_edit", { sql, dry_run: true }), await app.edit(sql, 1)];
    const entry = await app.call("page_history", { action: "list", edit: result.edit });
    assert.deepEqual([preview, result, entry].map(texts), Array(3).fill([10, "Draft", 30, "Paid"]));
    assert.deepEqual(texts(await app.undo()), [30, "Paid", 10, "Draft"]);
  });

  test("a BigInt stays a BigInt", async () => {
    await app.mount(() => window.mountValues("n", [5n, 9007199254740993n, null]));
    await app.edit("UPDATE t SET n = coalesce(n, 0) + 2", 3);
    assert.deepEqual(await stored("n"), [7n, 9007199254740995n, 2n]);
    await assert.rejects(app.edit("UPDATE t SET n = 1.5 WHERE id = 'a'", 1), { code: "invalid_value", message: /BigInt/ });
    await app.undo();
    assert.deepEqual(await stored("n"), [5n, 9007199254740993n, null]);
  });

  test("a page can declare what the bridge can't tell, or would guess wrong", async () => {
    await app.mount(() => window.mountValues("day", ["01/02/2025", "03/01/2025"]));
    assert.equal((await columnsOf(app)).day.meaning, "unclear");
    const declare = (types) => app.run((types) => window.VTableBridge.attachBridge({ types }).then(() => "", (error) => error.message), types);
    assert.match(await declare({ t: { day: "dmy" } }), /types\.t\.day.*date_dmy/);
    assert.equal(await declare({ t: { day: "date_dmy" } }), "");
    assert.deepEqual(await app.rows("SELECT max(day), date(min(day)) FROM t"), [["01/02/2025", "2025-01-03"]]);

    await app.mount(() => window.mountValues("part", ["9.50", "10.25"]));
    await declare({ t: { part: "text", typo: "number" } });
    const { rows, notes } = await app.call("vtable_query", { sql: "SELECT max(part) FROM t" });
    assert.deepEqual(rows, [["9.50"]]);
    assert.match(notes[0], /declares a type for typo/);
    await declare({ t: {} });
  });

  test("the user who is asked sees the label beside the code", async () => {
    await app.mount(() => window.mountStatus());
    await app.run(() => window.VTableBridge.attachBridge({ mode: "ask" }).then(() => {}));
    const [badge, outcome] = [await badgeOf(app.page), outcomeOf(app.edit("UPDATE t SET status = 30 WHERE id = 'a'", 1))];
    await badge.shows(/Draft\|→\|Paid/);
    await badge.press("Deny");
    await outcome;
  });
});

describeOnVersions("validators see the cells that an edit has set before", (app) => {
  /** Each validator is given the number and the record. */
  const mountRules = (isAsync) => {
    const rule = (check) =>
      validating((value, _, { col, row }, table) => {
        const verdict = check(Number(value), table.getCellOriginRecord(col, row));
        return isAsync ? Promise.resolve(verdict) : verdict;
      });
    const records = [1, 2, 3].map((code) => ({ id: `r${code}`, code, lo: 1, hi: 10 }));
    const isFree = (code, own) => records.every((record) => record === own || record.code !== code);
    const rules = { code: isFree, lo: (lo, { hi }) => lo <= hi, hi: (hi, { lo }) => lo <= hi };
    return mount({ records, columns: [{ field: "id" }, ...Object.entries(rules).map(([field, check]) => ({ field, editor: rule(check) }))] });
  };

  for (const isAsync of [false, true]) {
    const kind = isAsync ? "async" : "sync";

    test(`so a unique value is given only once (${kind})`, async () => {
      await app.mount(mountRules, isAsync);
      await app.refuses(() => app.edit("UPDATE t SET code = 7", 3), "invalid_value", /validator refuses 7/);
      await app.refuses(() => app.edit("INSERT INTO t VALUES ('x', 8, 1, 2), ('y', 8, 1, 2)", 2), "invalid_value", /validator refuses 8/);
      await app.edit("UPDATE t SET code = code + 1", 3);
      assert.deepEqual((await app.events()).map(([, id, , code]) => `${id} ${code}`), ["r3 4", "r2 3", "r1 2"]);
      await app.undo();
      assert.deepEqual((await app.events()).map(([, id, , code]) => `${id} ${code}`), ["r1 1", "r2 2", "r3 3"]);
    });

    test(`and a range is moved in the order that works (${kind})`, async () => {
      await app.mount(mountRules, isAsync);
      await app.refuses(() => app.edit("UPDATE t SET lo = 8, hi = 3 WHERE id = 'r1'", 1), "invalid_value");
      await app.edit("UPDATE t SET hi = 30, lo = 20 WHERE id = 'r1'", 1);
      assert.deepEqual(await app.events(), [["change", "r1", "hi", 30], ["change", "r1", "lo", 20]]);
    });
  }

  test("without running a setter of the app's", async () => {
    await app.mount(() => {
      window.sets = 0;
      const watched = ({ n, ...rest }) => Object.defineProperty(rest, "n", { get: () => n, set(value) { n = value; window.sets++; }, enumerable: true, configurable: true });
      return mount({ records: baseRecords().map(watched), columns: baseColumns({ n: { editor: validating((value) => value < 45) } }) });
    });
    await app.refuses(() => app.edit("UPDATE t SET n = n + 1", 5), "invalid_value");
    assert.equal(await app.run(() => window.sets), 0);
    await app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1);
    assert.equal(await app.run(() => window.sets), 1);
  });
});
