// All the pages of a table in one call: vtable_collect, and edits of its snapshot.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";
import { badgeOf } from "../support/badge.js";
import { historyOf, keysOf, numberOf, patched, pressPage, range, refusal, useLedgerStage } from "../support/invoices/ledger.js";
import { connectMcp } from "../support/mcp.js";
import { until } from "../support/programs.js";

const stage = useLedgerStage();

const CHECKED = { note: "checked" };
const check = (where) => `UPDATE t1_all SET note = 'checked' WHERE ${where}`;
const idsOf = (invoices) => invoices.map(({ id }) => id);
const collectedIds = async (page) => (await page.rows("SELECT id FROM t1_all")).flat();
const cents = (invoices) => invoices.reduce((sum, { amount }) => sum + Math.round(amount * 100), 0);

async function collect(page, args) {
  const { rows, total, complete } = await page.call("vtable_collect", args);
  return { rows, total, complete };
}

/** 35 invoices on four pages, of which the user has the second, with their snapshot. */
async function openCollected(t, start, options) {
  const page = await stage.openLedger(t, start, options);
  await page.turnTo(2);
  await page.call("vtable_collect");
  return { page, server: page.server, before: structuredClone(page.server.data) };
}

const assertOnSecondPage = async (page) => assert.deepEqual(await page.shown(), page.server.data.slice(10, 20));

describe("the analyst's job takes three calls", () => {
  for (const [name, count, where, matches] of [
    ["react", Number(process.env.INVOICES ?? 1000), "id % 41 = 7 AND id < 4900", ({ id }) => id % 41 === 7 && id < 4900],
    ["vue", 170, "id % 19 = 7", ({ id }) => id % 19 === 7],
  ]) {
    test(`in the ${name} app, with ${count} invoices`, async (t) => {
      const page = await stage.openInvoices(t, name, { count, latency: 0, analyticsLatency: 0 });
      const { server } = page;
      await pressPage(page, 3);
      const before = structuredClone(server.data);
      const wanted = before.filter(matches);
      const [kept, refused] = [false, true].map((isLocked) => idsOf(wanted.filter((invoice) => server.locked(invoice) === isLocked)));

      assert.deepEqual(await collect(page), { rows: count, total: count, complete: true });
      const sum = await page.call("vtable_query", { sql: `SELECT round(sum(amount) * 100), sum(${where}) FROM t1_all` });
      assert.deepEqual([sum.partial, sum.rows], [undefined, [[cents(before), wanted.length]]]);
      const { details } = await refusal(page.edit(check(where), wanted.length, { keep_going: true }), "partly_applied");

      assert.deepEqual([keysOf(details.kept), keysOf(details.rejected), details.not_tried], [kept.map(numberOf), refused.map(numberOf), undefined]);
      for (const { key, message } of details.rejected) assert.match(message, new RegExp(`${key} is in a closed period`));
      assert.deepEqual([server.data, server.writes().length], [patched(before, kept, CHECKED), wanted.length]);
      assert.deepEqual([await page.shown(), (await historyOf(page)).length, page.crashes], [server.data.slice(100, 150), 1, []]);
    });
  }
});

describe("vtable_collect", () => {
  test("stops at max_rows, and the snapshot is then a part", async (t) => {
    const page = await stage.openLedger(t);
    assert.deepEqual(await collect(page, { max_rows: 15 }), { rows: 15, total: 35, complete: false });
    const { partial, rows } = await page.call("vtable_query", { sql: "SELECT id FROM t1_all" });
    assert.deepEqual([partial, rows.flat(), idsOf(await page.shown())], [[{ table: "t1_all", loaded: 15, total: 35 }], range(1, 15), range(1, 10)]);
    assert.deepEqual(await collect(page, { max_rows: 35 }), { rows: 35, total: 35, complete: true });
  });

  /** Collects, while another user does something once, just before the third page is read. */
  async function collectWhile(t, meddle) {
    const page = await stage.openLedger(t);
    const { server } = page;
    server.onList = (query) => query.page === "3" && ((server.onList = () => {}), meddle(server));
    const reply = await page.call("vtable_collect");
    return { ...reply, isExact: String(await collectedIds(page)) === String(idsOf(server.data)) };
  }

  for (const [what, meddle] of [["comes", (server) => server.insert({}, 0)], ["goes", (server) => server.remove(3)]]) {
    test(`misses nothing if meanwhile a row ${what}`, async (t) => {
      const { complete, isExact } = await collectWhile(t, meddle);
      assert.deepEqual([complete, isExact], [true, true]);
    });
  }

  for (const [where, id] of [["the user's page", 3], ["another page", 13]]) {
    test(`notices that a row has left ${where}, though a new one keeps the total the same`, async (t) => {
      const reply = await collectWhile(t, (server) => (server.remove(id), server.insert()));
      assert.equal(reply.complete, reply.isExact, JSON.stringify(reply));
    });
  }

  test("is not complete if the rows keep moving", async (t) => {
    const page = await stage.openLedger(t);
    page.server.onList = (query) => query.page === "3" && page.server.insert({}, 0);
    const { complete, notes } = await page.call("vtable_collect");
    assert.equal(complete, false);
    assert.match(String(notes), /moved/);
    assert.equal((await page.call("vtable_query", { sql: "SELECT count(*) FROM t1_all" })).partial[0].table, "t1_all");
  });

  test("sends progress, and puts the user's page back when it is cancelled", async (t) => {
    const page = await stage.openLedger(t, undefined, { count: 80 });
    await page.turnTo(2);
    const [client, controller] = [await connectMcp(t, stage.hub), new AbortController()];
    const loading = page.server.hold(({ query }) => query.page === "4");
    const cancelled = assert.rejects(client.call("vtable_collect", { tab: page.tab }, { signal: controller.signal, onprogress() {} }), /enough/);
    await until(() => loading.held.length > 0 && client.notices.some(({ message }) => /^Page 4 of 8/.test(message)));
    controller.abort("enough");
    await cancelled;
    loading.release();
    await until(async () => loading.held[0].status && (await page.shown())[0].id === 11);
    await assert.rejects(page.rows("SELECT * FROM t1_all"), /t1_all/);
    assert.equal(page.server.log.some(({ query }) => query.page === "7"), false);
  });

  test("uses the page's fetchPage without turning a page, and its goTo for an edit", async (t) => {
    async function start() {
      const ledger = await window.showLedger({ pager: null });
      window.turns = [];
      const fetchPage = (page) => window.fetchInvoices(page).then(({ data, total }) => ({ rows: data, total }));
      const goTo = (page) => (window.turns.push(page), ledger.goTo(page));
      await window.VTableBridge.attachBridge({ sources: { t1: { fetchPage, goTo, page: () => ledger.page } } });
    }
    const { page, server, before } = await openCollected(t, start);
    assert.deepEqual([await collectedIds(page), await page.evaluate(() => window.turns)], [range(1, 35), []]);
    await page.edit(check("id IN (3, 33)"), 2);
    assert.deepEqual([server.data, await page.evaluate(() => window.turns)], [patched(before, [3, 33], CHECKED), [1, 4, 2]]);
  });

  for (const [what, start] of [
    ["a fetchPage that gives arrays", async () => {
      await window.showLedger({ pager: null });
      await window.VTableBridge.attachBridge({ sources: { t1: { fetchPage: async (page) => (await window.fetchInvoices(page)).data } } });
    }],
    ["goTo alone", async () => {
      const ledger = await window.showLedger({ pager: null });
      await window.VTableBridge.attachBridge({ sources: { t1: { goTo: ledger.goTo, page: () => ledger.page } } });
    }],
    ["goTo with an async page()", async () => {
      const ledger = await window.showLedger({ pager: null });
      await window.VTableBridge.attachBridge({ sources: { t1: { goTo: ledger.goTo, page: async () => ledger.page } } });
    }],
    ["an endless list", () => window.showEndlessLedger()],
    ["a lazy data source", () => {
      const pages = [];
      const get = (index) => (pages[Math.floor(index / 10)] ??= window.fetchInvoices(Math.floor(index / 10) + 1)).then(({ data }) => data[index % 10]);
      mount({ records: undefined, columns: window.invoiceColumns(), dataSource: new VTable.data.CachedDataSource({ get, length: 95 }) });
      return get(0);
    }],
  ]) {
    test(`gets all the rows of ${what}, and puts the user's place back`, async (t) => {
      const page = await stage.openLedger(t, start, { count: 95 });
      const { rows, complete, notes } = await page.call("vtable_collect");
      assert.deepEqual([rows, complete, await collectedIds(page)], [95, true, range(1, 95)], String(notes));
      assert.deepEqual(await page.evaluate(() => [app.table.scrollTop, app.table.getCellValue(0, 1)]), [0, numberOf(1)]);
    });
  }

  test("makes a snapshot that can be exported, without the masked fields", async (t) => {
    const { page, before } = await openCollected(t, undefined, { attach: { mask: ["customer"] } });
    const { full_path, partial } = await page.call("vtable_export", { table: "t1_all", path: "all.json" });
    const text = await readFile(full_path, "utf8");
    assert.deepEqual([partial, JSON.parse(text).map(({ number, amount }) => [number, amount])], [undefined, before.map(({ number, amount }) => [number, amount])]);
    const { customer } = before[30];
    assert.equal([text, JSON.stringify(await page.rows("SELECT * FROM t1_all"))].some((seen) => seen.includes(customer)), false);
    assert.equal((await page.call("vtable_find", { table: "t1_all", text: customer })).total, 0);
    await assert.rejects(page.rows("SELECT customer FROM t1_all"), /masks/);
  });
});

describe("an edit of the snapshot", () => {
  test("is one entry in history, and the snapshot follows it and its undo", async (t) => {
    const { page, server, before } = await openCollected(t);
    const checked = async () => (await page.rows("SELECT id FROM t1_all WHERE note = 'checked'")).flat();
    assert.deepEqual([(await page.edit(check("id % 10 = 3"), 4, { dry_run: true })).matched, server.writes()], [4, []]);
    assert.equal((await page.edit(check("id % 10 = 3"), 4)).updated, 4);
    assert.deepEqual([server.data, await checked()], [patched(before, [3, 13, 23, 33], CHECKED), [3, 13, 23, 33]]);
    await page.undo();
    assert.deepEqual([server.data, await checked()], [before, []]);
    await assertOnSecondPage(page);
  });

  test("stops at the first page with a rejection, and its advice does the rest", async (t) => {
    const { page, server, before } = await openCollected(t, undefined, { locked: ({ id }) => id === 13 || id === 28 });
    const { message, details } = await refusal(page.edit(check("id % 5 = 3"), 7), "partly_applied");
    assert.deepEqual([details.kept, details.rejected, details.not_tried].map(keysOf), [[3, 8, 18], [13], [23, 28, 33]].map((ids) => ids.map(numberOf)));
    assert.deepEqual(server.data, patched(before, [3, 8, 18], CHECKED));
    await assertOnSecondPage(page);
    const [, advice] = /`(AND [^`]+)`, keep_going/.exec(message) ?? assert.fail(message);
    const rest = await refusal(page.edit(check(`id % 5 = 3 ${advice}`), details.not_tried.length, { keep_going: true }), "partly_applied");
    assert.deepEqual([keysOf(rest.details.rejected), server.data, server.writes().length], [[numberOf(28)], patched(before, [3, 8, 18, 23, 33], CHECKED), 7]);
  });

  for (const [what, change] of [["its cell", { note: "theirs" }], ["the field that chose it", { qty: 999 }]]) {
    test(`spares a record if someone has changed ${what} since`, async (t) => {
      const { page, server } = await openCollected(t);
      Object.assign(server.find(23), change);
      const before = structuredClone(server.data);
      assert.match((await refusal(page.edit(check("qty < 999 AND id IN (23, 33)"), 2), "conflict")).message, /23/);
      assert.deepEqual(server.data, before);
      const { details } = await refusal(page.edit(check("qty < 999 AND id IN (23, 33)"), 2, { keep_going: true }), "partly_applied");
      assert.deepEqual([keysOf(details.rejected), server.data], [[numberOf(23)], patched(before, [33], CHECKED)]);
      await assertOnSecondPage(page);
    });
  }

  test("finds records that have moved to other pages, and names one that is gone", async (t) => {
    const { page, server } = await openCollected(t);
    for (const id of [1, 2, 25]) server.remove(id);
    const before = structuredClone(server.data);
    const { details } = await refusal(page.edit(check("id IN (11, 25, 31)"), 3, { keep_going: true }), "partly_applied");
    assert.deepEqual([keysOf(details.rejected), server.data], [[numberOf(25)], patched(before, [11, 31], CHECKED)]);
  });

  for (const [what, query, set, patch] of [
    ["sorts", { sort: "amount" }, "amount = '9999.00'", { amount: "9999.00" }],
    ["filters", { status: "paid" }, "status = 'void'", { status: "void" }],
  ]) {
    test(`reaches every record when it changes the field that the server ${what} by`, async (t) => {
      const start = (query) => window.showLedger({ query, save: ({ id }, patch, { reload }) => window.request("PUT", `/invoices/${id}`, patch).finally(reload) });
      const { page, server, before } = await openCollected(t, start, { count: query.status ? 100 : 35, given: query });
      const ids = (await collectedIds(page)).filter((id) => id % 2);
      assert.equal((await page.edit(`UPDATE t1_all SET ${set} WHERE id % 2`, ids.length)).updated, ids.length);
      assert.deepEqual([server.data, server.writes().length], [patched(before, ids, patch), ids.length]);
    });
  }

  test("is approved once for all its pages in mode ask, as collecting is", async (t) => {
    const page = await stage.openLedger(t, undefined, { attach: { mode: "ask" } });
    const [badge, before] = [await badgeOf(page), structuredClone(page.server.data)];
    async function approved(call) {
      const requests = page.server.log.length;
      await badge.shows(/Approve/);
      assert.equal(page.server.log.length, requests);
      await badge.press("Approve");
      return call;
    }
    await approved(page.call("vtable_collect"));
    const { updated } = await approved(page.edit(check("id IN (3, 33)"), 2));
    assert.deepEqual([updated, page.server.data], [2, patched(before, [3, 33], CHECKED)]);
  });
});
