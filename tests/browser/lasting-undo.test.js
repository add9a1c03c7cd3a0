// Undo outlasts a reload and a page turn, and the history holds on to nothing that it should not.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { historyOf, keysOf, numberOf, patched, pressPage, refusal, useLedgerStage } from "../support/invoices/ledger.js";
import { INVOICE_APPS } from "../support/invoices/stage.js";
import { until } from "../support/programs.js";

const stage = useLedgerStage();

const CHECKED = { note: "checked" };
const check = (page, ...ids) => page.edit(`UPDATE t1 SET note = 'checked' WHERE id IN (${ids})`, ids.length);
const stored = (page) => page.evaluate(() => JSON.stringify({ ...sessionStorage, ...localStorage }));

for (const name of INVOICE_APPS) {
  describe(`in the ${name} app`, () => {
    test("undo and redo each work after a reload", async (t) => {
      const page = await stage.openInvoices(t, name, { count: 120 });
      const [before, { tab }] = [structuredClone(page.server.data), page];
      const { edit } = await page.edit("UPDATE t1 SET amount = '5.5' WHERE id IN (2, 3)", 2);
      await page.reloadAttached();
      assert.notEqual(page.tab, tab);
      assert.equal((await page.undo()).edit, edit);
      assert.deepEqual(page.server.data, before);
      await page.reloadAttached();
      await page.redo();
      assert.deepEqual(page.server.data, patched(before, [2, 3], { amount: "5.50" }));
    });

    test("undo and redo go to the record's page, and back to the user's", async (t) => {
      const page = await stage.openInvoices(t, name, { count: 120 });
      const before = structuredClone(page.server.data);
      await check(page, 2);
      await pressPage(page, 3);
      await page.undo();
      assert.deepEqual([page.server.data, await page.shown()], [before, before.slice(100)]);
      await page.redo();
      assert.deepEqual([page.server.data, await page.shown()], [patched(before, [2], CHECKED), before.slice(100)]);
    });
  });
}

describe("after a reload", () => {
  test("an edit on another page is undone there, and new edits get new ids", async (t) => {
    const page = await stage.openLedger(t);
    const before = structuredClone(page.server.data);
    await page.turnTo(3);
    const { edit } = await check(page, 23);
    await page.reloadAttached();
    assert.notEqual((await check(page, 2)).edit, edit);
    await page.undo(edit);
    assert.deepEqual([page.server.data, (await page.shown())[0].id], [patched(before, [2], CHECKED), 1]);
  });

  test("a cell that has changed since is a conflict, which can be skipped", async (t) => {
    const page = await stage.openLedger(t);
    const before = structuredClone(page.server.data);
    await check(page, 2, 3);
    page.server.find(3).note = "theirs";
    await page.reloadAttached();
    await refusal(page.undo(), "conflict");
    assert.equal(page.server.writes().length, 2);
    const { skipped } = await page.call("page_history", { action: "undo", skip_conflicts: true });
    assert.deepEqual([keysOf(skipped), page.server.data], [[numberOf(3)], patched(before, [3], { note: "theirs" })]);
  });

  test("another order's line with the same number is spared", async (t) => {
    const page = await stage.openLedger(t, () => {
      const [skus, qty] = location.hash ? [["S4", "S5"], 9] : [["S1", "S2"], 5];
      mount({ records: skus.map((sku, index) => ({ id: index + 1, sku, qty })), columns: ["id", "sku", "qty"].map((field) => ({ field, editor: new InputEditor() })) });
    });
    await page.edit("UPDATE t1 SET qty = 9 WHERE id = 1", 1);
    await page.evaluate(() => (location.hash = "second"));
    await page.reloadAttached();
    await refusal(page.undo(), "conflict");
    assert.deepEqual((await page.shown()).map(({ qty }) => qty), [9, 9]);
  });

  test("a DELETE is listed, but can't be undone", async (t) => {
    const page = await stage.openLedger(t, () => void mount());
    const { edit } = await page.edit("DELETE FROM t1 WHERE id = 'a'", 1);
    await page.reloadAttached();
    assert.deepEqual((await historyOf(page)).map(({ edit, deleted }) => [edit, deleted]), [[edit, 1]]);
    assert.match((await refusal(page.undo(), "unsupported")).message, /reload/);
    assert.equal((await page.shown()).length, 5);
  });

  test("an edit that was pending is of unknown outcome", async (t) => {
    const page = await stage.openLedger(t);
    page.server.hold();
    await page.edit("UPDATE t1 SET note = 'checked' WHERE id = 2", 1, { wait_ms: 0 });
    await page.reloadAttached();
    assert.equal((await historyOf(page))[0].state, "unknown");
  });
});

describe("the history keeps", () => {
  test("no masked value, and undo works without them", async (t) => {
    const page = await stage.openLedger(t, undefined, { attach: { mask: ["customer", "amount"] } });
    const before = structuredClone(page.server.data);
    await check(page, 2);
    const text = await stored(page);
    assert.deepEqual(["checked", before[1].customer, before[1].amount].map((value) => text.includes(value)), [true, false, false]);
    await page.reloadAttached();
    await page.undo();
    assert.deepEqual(page.server.data, before);
  });

  for (const when of ["before", "after"]) {
    test(`nothing of a field that is masked later, ${when} a reload`, async (t) => {
      const page = await stage.openLedger(t);
      await check(page, 2);
      if (when === "after") await page.reloadAttached();
      assert.match(await stored(page), /checked/);
      await page.evaluate(async () => void (await window.VTableBridge.attachBridge({ mask: ["note"] })));
      assert.doesNotMatch((await stored(page)) + JSON.stringify(await historyOf(page)), /checked/);
    });
  }

  for (const sql of ["DELETE FROM t1 WHERE n = 0", "UPDATE t1 SET g = 'y' WHERE n = 0", "INSERT INTO t1 VALUES ('new', -1, 'x')"]) {
    test(`no old rows alive after ${sql.split(" ")[0]}`, async (t) => {
      const page = await stage.openLedger(t, () => {
        const table = mount();
        window.loads = [];
        window.load = () => {
          const records = Array.from({ length: 500 }, (_, n) => ({ id: `R${window.loads.length}-${n}`, n, g: "x" }));
          window.loads.push([records, records[250]].map((held) => new WeakRef(held)));
          table.setRecords(records);
        };
        window.load();
      });
      const rounds = 4;
      for (let round = 0; round < rounds; round++) {
        await page.edit(sql, 1);
        await page.evaluate(() => window.load());
      }
      assert.equal((await historyOf(page)).length, rounds);
      const devtools = await page.context().newCDPSession(page);
      // The grid has the last load, and may remember the one before.
      await until(async () => {
        await devtools.send("HeapProfiler.collectGarbage");
        return page.evaluate(() => window.loads.slice(0, -2).flat().every((held) => !held.deref()));
      });
    });
  }
});
