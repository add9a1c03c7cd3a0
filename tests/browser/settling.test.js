// An edit waits for the app's re-render and saves, and tells what the app kept.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { BASE_LINES, baseWith, useApp } from "../support/browser.js";
import { bundle } from "../support/frameworks/bundle.js";
import { historyOf, keysOf, numberOf, patched, range, refusal, useLedgerStage } from "../support/invoices/ledger.js";
import { INVOICE_APPS } from "../support/invoices/stage.js";
import { connectMcp } from "../support/mcp.js";
import { until } from "../support/programs.js";

const stage = useLedgerStage();

const setNote = (ids) => [`UPDATE t1 SET note = 'checked' WHERE id IN (${ids})`, ids.length];
const CHECKED = { note: "checked" };

for (const name of INVOICE_APPS) {
  describe(`in the ${name} app`, () => {
    async function open(t, options) {
      const page = await stage.openInvoices(t, name, { count: 120, ...options });
      /** Asserts that the server has this, and that the grid shows its first page. */
      const holds = async (data) => assert.deepEqual([page.server.data, await page.shown(), page.crashes], [data, data.slice(0, 50), []]);
      return { page, server: page.server, before: structuredClone(page.server.data), holds };
    }

    test("an edit, its undo and its redo are on the server when they return", async (t) => {
      const { page, before, holds } = await open(t, { latency: 150 });
      const { updated, settled, adjusted, side_effects } = await page.edit(...setNote([2, 3]));
      assert.deepEqual([updated, settled, adjusted, side_effects], [2, undefined, undefined, undefined]);
      await holds(patched(before, [2, 3], CHECKED));
      await page.undo();
      await holds(before);
      await page.redo();
      await holds(patched(before, [2, 3], CHECKED));
    });

    test("a value that the server rewrites is adjusted, and can be undone", async (t) => {
      const trimming = (invoice, patch) => ({ status: 200, body: Object.assign(invoice, patch, { note: patch.note.trim() }) });
      const { page, before, holds } = await open(t, { refuse: trimming });
      const { adjusted, edit } = await page.edit("UPDATE t1 SET note = ' checked ' WHERE id = 2", 1);
      assert.deepEqual(adjusted, [{ key: numberOf(2), field: "note", asked: " checked ", stored: "checked" }]);
      await holds(patched(before, [2], CHECKED));
      assert.equal((await page.call("page_history", { action: "list", edit })).changes[0].after, "checked");
      await page.undo();
      await holds(before);
    });

    test("a 409, and a 200 that says no, are rejections in the server's words", async (t) => {
      const { page, before, holds } = await open(t);
      for (const [id, reason] of [[7, /INV-00007 is in a closed period/], [8, /INV-00008 would exceed the credit limit/]]) {
        const { message, details } = await refusal(page.edit(`UPDATE t1 SET amount = '60000.00' WHERE id = ${id}`, 1), "rejected");
        assert.match(message, reason);
        assert.match(details.rejected[0].message, reason);
        assert.deepEqual([details.edit, details.kept, details.rejected.map(({ key, field }) => [key, field])], [null, [], [[numberOf(id), "amount"]]]);
        await holds(before);
      }
      assert.deepEqual((await historyOf(page)).filter(({ state }) => state === "applied"), []);
    });

    test("of ten records three are refused, and undo takes back the seven", async (t) => {
      const [refused, kept] = [[2, 5, 9], [1, 3, 4, 6, 7, 8, 10]];
      const { page, server, before, holds } = await open(t, { locked: ({ id }) => refused.includes(id) });
      const { details } = await refusal(page.edit(...setNote(range(1, 10))), "partly_applied");
      assert.deepEqual([keysOf(details.kept), keysOf(details.rejected)], [kept.map(numberOf), refused.map(numberOf)]);
      for (const { key, message } of details.rejected) assert.match(message, new RegExp(`${key} is in a closed period`));
      assert.deepEqual([server.data, server.writes().length], [patched(before, kept, CHECKED), 10]);
      await holds(patched(before, kept, CHECKED));
      assert.equal((await page.undo(details.edit)).updated, 7);
      await holds(before);
      assert.equal(server.writes().length, 17);
    });

    test("a save that takes too long is pending, until the server has agreed or refused", async (t) => {
      const { page, server, before, holds } = await open(t);
      for (const [id, state] of [[2, "applied"], [7, "rejected"]]) {
        const saving = server.hold();
        const { edit, settled, pending, unconfirmed } = await page.edit(...setNote([id]), { wait_ms: 100 });
        assert.deepEqual([settled, pending.length > 0, unconfirmed], [false, true, [{ key: numberOf(id), field: "note" }]]);
        await until(() => saving.held.length > 0);
        const stateNow = async () => (await historyOf(page)).find((entry) => entry.edit === edit).state;
        assert.equal(await stateNow(), "pending");
        await refusal(page.undo(edit), "busy");
        saving.release();
        await until(async () => (await stateNow()) !== "pending");
        assert.equal(await stateNow(), state);
        await holds(patched(before, [2], CHECKED));
      }
      await page.undo();
      await holds(before);
    });

    test("an undo that the server refuses says so, and works later", async (t) => {
      const { page, server, before, holds } = await open(t);
      await page.edit(...setNote([2]));
      server.locked = () => true;
      assert.match((await refusal(page.undo(), "rejected")).message, /closed period/);
      await holds(patched(before, [2], CHECKED));
      server.locked = () => false;
      await page.undo();
      await holds(before);
    });

    test("typing settles too", async (t) => {
      const { page, before, holds } = await open(t, { latency: 150 });
      const type = (id) => page.call("vtable_cell_type", { field: "amount", where: `id = ${id}`, text: "5.5" });
      const { accepted, value, adjusted } = await type(2);
      assert.deepEqual([accepted, value, adjusted], [true, "5.50", [{ key: numberOf(2), field: "amount", asked: "5.5", stored: "5.50" }]]);
      await holds(patched(before, [2], { amount: "5.50" }));
      assert.match((await refusal(type(7), "rejected")).message, /closed period/);
      await page.undo();
      await holds(before);
    });

    test("an INSERT or a DELETE, which it would not hear, is refused by the dry run too", async (t) => {
      const { page, before, holds } = await open(t);
      for (const sql of ["DELETE FROM t1 WHERE id = 2", "INSERT INTO t1(note) VALUES ('new')"]) {
        for (const dry_run of [true, false]) await refusal(page.edit(sql, 1, { dry_run }), "unsupported");
      }
      await holds(before);
    });
  });
}

describe("with a server", () => {
  test("a value that the store clamps is adjusted, and can be undone", async (t) => {
    const page = await stage.openInvoices(t, "react", { count: 120 });
    const { qty } = page.server.find(2);
    const { adjusted } = await page.edit("UPDATE t1 SET qty = 500 WHERE id = 2", 1);
    assert.deepEqual([adjusted, page.server.find(2).qty], [[{ key: numberOf(2), field: "qty", asked: 500, stored: 100 }], 100]);
    await page.undo();
    assert.equal(page.server.find(2).qty, qty);
  });

  test("a debounced save is waited for, but no poll, analytics call or open stream", async (t) => {
    const page = await stage.openInvoices(t, "vue", { count: 120 });
    await page.getByText("Live").waitFor();
    // Two polls at most, since the browser has only six connections to the server.
    const polls = page.server.hold(({ path }) => path === "/api/unread" && polls.held.length < 2 && analytics.held.length > 0);
    const analytics = page.server.hold(({ path }) => path === "/api/analytics");
    const { settled, pending } = await page.edit(...setNote([2]));
    assert.deepEqual([settled, pending, page.server.find(2).note, analytics.held.length, polls.held.length > 0], [undefined, undefined, "checked", 1, true]);
  });

  test("a failed save that the app does not take back is rejected all the same", async (t) => {
    const start = () => window.showLedger({ save: ({ id }, patch) => window.request("PUT", `/invoices/${id}`, patch).catch(() => {}) });
    const page = await stage.openLedger(t, start, { refuse: ({ id }) => id === 2 && { status: 500 } });
    const before = structuredClone(page.server.data);
    const { message, details } = await refusal(page.edit(...setNote([1, 2])), "partly_applied");
    assert.deepEqual([keysOf(details.kept), keysOf(details.rejected), page.server.data], [[numberOf(1)], [numberOf(2)], patched(before, [1], CHECKED)]);
    assert.match(message, /answered 500.*still shows 1 change/);
  });

  test("an edit that the app does not send says so", async (t) => {
    const page = await stage.openLedger(t, () => window.showLedger({ save() {} }));
    assert.match(String((await page.edit(...setNote([1]))).notes), /No request was seen/);
  });

  test("the page's own insert and remove reach the server, and may be refused", async (t) => {
    async function start() {
      const { reload } = await window.showLedger();
      const insert = (record) => window.request("POST", "/invoices", record).then(reload);
      const remove = ({ id }) => window.request("DELETE", `/invoices/${id}`).then(reload);
      await window.VTableBridge.attachBridge({ sources: { t1: { insert, remove } } });
    }
    const page = await stage.openLedger(t, start, { count: 5, locked: ({ id }) => id === 3 });
    assert.equal((await page.edit("INSERT INTO t1(customer, amount) VALUES ('Lark', '9.00')", 1)).inserted, 1);
    assert.equal((await page.edit("DELETE FROM t1 WHERE id = 2", 1)).deleted, 1);
    assert.match((await refusal(page.edit("DELETE FROM t1 WHERE id = 3", 1), "rejected")).message, /closed period/);
    assert.match((await refusal(page.edit("INSERT INTO t1(amount) VALUES ('1.00')", 1), "rejected")).message, /needs a customer/);
    assert.deepEqual([page.server.data.map(({ id }) => id), page.server.find(6).customer], [[1, 3, 4, 5, 6], "Lark"]);
    assert.deepEqual(await page.shown(), page.server.data);
  });

  test("an error's details reach MCP clients and the page's own calls", async (t) => {
    const page = await stage.openLedger(t, undefined, { locked: ({ id }) => id === 9 });
    const overMcp = (transport) => async (args) => (await connectMcp(t, stage.hub, { transport })).call("vtable_edit", { tab: page.tab, ...args }).catch((error) => error);
    const inPage = (args) => page.evaluate((args) => window.bridge.call("vtable_edit", args).catch(({ code, details }) => ({ code, details })), args);
    for (const [id, call] of [[1, overMcp("stdio")], [2, overMcp("HTTP")], [3, inPage]]) {
      const { code, details } = await call({ sql: setNote([id, 9])[0], expect_records: 2 });
      assert.deepEqual([code, details?.edit, keysOf(details?.kept), keysOf(details?.rejected)], ["partly_applied", (await historyOf(page))[0].edit, [numberOf(id)], [numberOf(9)]]);
    }
  });
});

describe("with no server", () => {
  const app = useApp({ stage });
  const both = "UPDATE t SET n = iif(id = 'a', 1, -5) WHERE id IN ('a', 'b')";
  const held = () => app.run(() => app.table.records.map(({ id, n, g }) => `${id} ${n} ${g}`));

  /** The app takes a negative number back, at the time and in the way that are named. */
  function mountStrict([when, how]) {
    const table = mount();
    const later = { "at once": (work) => work(), "in a microtask": queueMicrotask, "in a timer": (work) => setTimeout(work, 300) }[when];
    table.on("change_cell_value", ({ col, row, currentValue, changedValue }) => {
      if (changedValue >= 0) return;
      if (how === "in its cell") return later(() => table.changeCellValue(col, row, currentValue));
      later(() => table.setRecords(table.records.map((record) => ({ ...record, n: record.n < 0 ? currentValue : record.n }))));
    });
  }

  test("a value that a listener puts back at once fails the whole edit", async () => {
    await app.mount(mountStrict, ["at once", "in its cell"]);
    await refusal(app.edit(both, 2), "invalid_value");
    assert.deepEqual(await held(), BASE_LINES);
  });

  for (const when of ["in a microtask", "in a timer"]) {
    for (const how of ["in its cell", "with new records"]) {
      test(`a value that is put back ${when}, ${how}, is rejected`, async () => {
        await app.mount(mountStrict, [when, how]);
        await refusal(app.edit("UPDATE t SET n = -1 WHERE id = 'c'", 1), "rejected");
        const { details } = await refusal(app.edit(both, 2), "partly_applied");
        assert.deepEqual([keysOf(details.kept), keysOf(details.rejected), await held()], [["a"], ["b"], baseWith("a 1 x")]);
        await app.undo();
        assert.deepEqual(await held(), BASE_LINES);
      });
    }
  }

  test("a feed that replaces the records on each frame rejects an edit", async (t) => {
    await app.mount(() => {
      const table = mount();
      const tick = () => (table.setRecords(baseRecords()), (window.feed = requestAnimationFrame(tick)));
      tick();
    });
    t.after(() => app.run(() => cancelAnimationFrame(window.feed)));
    await refusal(app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1), "rejected");
  });

  test("undo leaves alone what has changed since, if asked to", async () => {
    await app.mount(() => mount());
    await app.edit("UPDATE t SET n = 1 WHERE id < 'd'", 3);
    await app.run(() => app.table.changeCellValue(1, 2, 77));
    await app.refuses(() => app.undo(), "conflict");
    const { updated, skipped } = await app.call("page_history", { action: "undo", skip_conflicts: true });
    assert.deepEqual([updated, skipped.map(({ key, field }) => [key, field]), await held()], [2, [["b", "n"]], baseWith("b 77 y")]);
    await app.redo();
    assert.deepEqual(await held(), baseWith("a 1 x", "b 77 y", "c 1 x"));
  });

  test("frozen records and arrays are refused, by the dry run too", async () => {
    for (const [start, sql] of [
      [() => mount({ records: baseRecords().map(Object.freeze) }), "UPDATE t SET n = 1 WHERE id = 'a'"],
      [() => mount({ records: Object.freeze(baseRecords()) }), "DELETE FROM t WHERE id = 'a'"],
      [() => mount({ records: Object.freeze(baseRecords()) }), "INSERT INTO t VALUES ('f', 1, 'x')"],
    ]) {
      await app.mount(start);
      for (const dry_run of [true, false]) await app.refuses(() => app.edit(sql, 1, { dry_run }), "not_editable", /frozen/);
    }
    await app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1);
    assert.deepEqual(await held(), baseWith("a 1 x"));
  });

  test("an INSERT or a DELETE that nobody hears has a note, and one that is heard has none", async () => {
    for (const sql of ["INSERT INTO t VALUES ('f', 1, 'x')", "DELETE FROM t WHERE id = 'a'"]) {
      await app.mount(() => mount());
      assert.equal((await app.edit(sql, 1)).notes, undefined);
      await app.mount(() => {
        const { container } = app;
        app.table.release();
        app.table = new VTable.ListTable(container, { records: baseRecords(), columns: baseColumns() });
      });
      for (const dry_run of [true, false]) assert.match(String((await app.edit(sql, 1, { dry_run })).notes), /only the array/);
    }
  });

  test("a rollback restores what listeners changed in turn, or names it", async () => {
    await app.mount(() => {
      const table = mount({ records: baseRecords().map((record) => ({ ...record, zone: "old" })) });
      table.on("change_cell_value", ({ col, row, changedValue }) => {
        if (changedValue !== 1) return;
        const record = table.getCellOriginRecord(col, row);
        record.zone = "new";
        if (record.id === "c") throw new Error("No such zone");
      });
    });
    const { message } = await refusal(app.edit("UPDATE t SET n = 1", 5), "page_error");
    assert.deepEqual(await held(), BASE_LINES);
    const left = (await app.records()).filter(({ zone }) => zone !== "old");
    assert.equal(/zone`/.test(message), left.length > 0, message);
  });

  test("an undo says whose edit it was", async (t) => {
    await app.mount(() => mount());
    const [ann, bob] = await Promise.all(["ann", "bob"].map((name) => connectMcp(t, stage.hub, { name })));
    const { tab } = app.page;
    await ann.call("vtable_edit", { tab, sql: "UPDATE t SET n = 1 WHERE id = 'a'", expect_records: 1 });
    await bob.call("vtable_edit", { tab, sql: "UPDATE t SET n = 2 WHERE id = 'b'", expect_records: 1 });
    assert.match((await ann.call("page_history", { tab, action: "undo" })).who, /bob/);
    assert.deepEqual(await held(), baseWith("a 1 x"));
  });

  test("the sort, the filter and the ticks that Vue's re-render wipes are put back", async (t) => {
    const page = await stage.openApp(t, await bundle("vue-tasks"), "");
    await page.call("vtable_view", { action: "sort", field: "n", order: "desc" });
    await page.evaluate(() => window.tasks.grid.vTableInstance.updateFilterRules([{ filterKey: "g", filteredValues: ["x"] }]));
    for (const id of ["c", "d"]) await page.call("vtable_cell_click", { field: "picked", where: `id = '${id}'`, target: "checkbox" });
    const seen = () =>
      page.evaluate(() => {
        const table = window.tasks.grid.vTableInstance;
        return Array.from({ length: table.rowCount - 1 }, (_, index) => `${table.getCellValue(1, index + 1)}${table.getCellCheckboxState(0, index + 1) ? " ticked" : ""}`);
      });
    assert.deepEqual(await seen(), ["c ticked", "a", "d ticked"]);
    const { notes } = await page.edit("UPDATE t1 SET note = 'checked' WHERE id = 'a'", 1);
    assert.deepEqual(await page.evaluate(() => window.tasks.records.map(({ note }) => note)), ["checked", "", "", ""]);
    assert.deepEqual(await seen(), ["c ticked", "a", "d ticked"], String(notes));
  });
});
