// A part of a table is never passed off as the whole, nor the whole as a part.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { useApp } from "../support/browser.js";
import { pressPage, range, useLedgerStage } from "../support/invoices/ledger.js";
import { INVOICE_APPS } from "../support/invoices/stage.js";
import { until } from "../support/programs.js";

const stage = useLedgerStage();

const partialOf = async (page, table = "t1") => (await page.call("vtable_query", { sql: `SELECT count(*) FROM ${table}` })).partial;
const part = (loaded, total, table = "t1") => [{ table, loaded, total }];
const idsOf = async (page) => (await page.shown()).map(({ id }) => id);

for (const name of INVOICE_APPS) {
  describe(`in the ${name} app`, () => {
    test("every reply starts with partial", async (t) => {
      const page = await stage.openInvoices(t, name);
      const sql = "UPDATE t1 SET note = 'checked' WHERE id = 2";
      for (const [tool, args] of [
        ["vtable_meta"],
        ["vtable_query", { sql: "SELECT sum(amount) FROM t1" }],
        ["vtable_find", { text: "INV-04000" }],
        ["vtable_read_cells"],
        ["vtable_edit", { sql, dry_run: true }],
        ["vtable_edit", { sql, expect_records: 1 }],
        ["page_history", { action: "undo" }],
        ["vtable_view", { action: "highlight", where: "qty > 30" }],
        ["vtable_cell_info", { field: "amount", where: "id = 2" }],
        ["vtable_export", { path: `${name}.csv` }],
        ["vtable_export", { path: `${name}-sum.csv`, sql: "SELECT sum(amount) FROM t1" }],
      ]) {
        const reply = await page.call(tool, args);
        assert.deepEqual([tool, ...Object.entries(reply)[0]], [tool, "partial", part(50, 5000)]);
        // An undo, and a look at one cell, would be no different with all the rows.
        if (!["page_history", "vtable_cell_info"].includes(tool)) assert.match(JSON.stringify(reply), /vtable_collect/);
      }
    });

    test("so does a refusal that rests on the rows at hand", async (t) => {
      const page = await stage.openInvoices(t, name, { count: 120 });
      await assert.rejects(page.edit("UPDATE t1 SET note = 'checked' WHERE id = 99", 1), { code: "count_mismatch", message: /vtable_collect/ });
      await assert.rejects(page.call("vtable_cell_info", { field: "note", where: "id = 99" }), { message: /vtable_collect/ });
    });

    test("the short last page is a part, and a search with one page of results is not", async (t) => {
      const page = await stage.openInvoices(t, name, { count: 120 });
      await pressPage(page, 3);
      assert.deepEqual(await partialOf(page), part(20, 120));
      await page.getByLabel("Search", { exact: true }).fill("INV-0001");
      await page.keyboard.press("Enter");
      await until(async () => (await page.shown()).length === 10);
      assert.equal(await partialOf(page), undefined);
    });

    // vue-vtable sets all options anew with each page, which ends any filter.
    const keepsFilter = name === "react";
    test(`when the user turns the page, a filter ${keepsFilter ? "shows that page's matches" : "is gone, and not claimed"}`, async (t) => {
      const page = await stage.openInvoices(t, name, { count: 120 });
      await page.call("vtable_view", { action: "filter", where: "qty > 40" });
      const matches = (first) => page.server.data.slice(first, first + 50).filter(({ qty }) => qty > 40).map(({ id }) => id);
      assert.deepEqual(await idsOf(page), matches(0));
      await page.locator(".ant-pagination-next, .btn-next").click();
      await until(async () => String(await idsOf(page)) === String(keepsFilter ? matches(50) : range(51, 100)));
      assert.equal((await page.call("vtable_meta")).tables[0].filter.length, Number(keepsFilter));
    });
  });
}

describe("by the pager alone", () => {
  const profile = { pager: [".leaves"], pager_item: ["b"], pager_current: [".here"], pager_previous: [".back"], pager_next: [".on"], pager_total: ["em"] };

  /** The rows come from the app's own store, so no reply tells of the others. */
  function start(pager) {
    const all = Array.from({ length: 65 }, (_, index) => ({ id: index + 1, number: `N${index + 1}` }));
    return window.showLedger({ pager, load: (page) => ({ data: all.slice(10 * page - 10, 10 * page), total: all.length }) });
  }

  for (const [pager, attach] of [["Arco for React"], ["Arco for Vue"], ["ARIA"], ["homemade", { profile }]]) {
    test(`${pager} is read, and pressed`, async (t) => {
      const page = await stage.openLedger(t, start, { given: pager, attach });
      assert.deepEqual(await partialOf(page), part(10, 65));
      await page.turnTo(4);
      assert.equal((await page.call("vtable_collect")).complete, true);
      assert.deepEqual([(await page.rows("SELECT id FROM t1_all")).flat(), await idsOf(page)], [range(1, 65), range(31, 40)]);
    });
  }
});

describe("by the reply alone", () => {
  const app = useApp({ stage });
  const rows = range(1, 20).map((id) => ({ id, name: `Item ${id}`, price: 3 * id }));

  async function start(url) {
    const body = await (await fetch(url)).json();
    const records = Array.isArray(body) ? body : Object.values(body).find(Array.isArray);
    mount({ records, columns: ["id", "name", "price"].map((field) => ({ field, title: field })) });
  }

  for (const [what, query, body, expected, headers] of [
    ["a total", "?page=1", { data: rows, total: 90 }, [20, 90]],
    ["hasMore", "", { items: rows, hasMore: true }, [20, null]],
    ["as many rows as were asked for", "?limit=20", rows, [20, null]],
    ["X-Total-Count", "", rows, [20, 90], { "x-total-count": 90 }],
    ["fewer rows than were asked for", "?limit=50", rows],
    ["a total that it reaches", "?page=1&pageSize=20", { data: rows, total: 20 }],
    ["no more", "?limit=20", { items: rows, hasMore: false }],
    ["an order's lines and their sum", "", { id: 7, lines: rows, total: 630 }],
    ["a cart's items and their sum", "", { items: rows, total: 630, currency: "EUR" }],
    ["items and a sum with cents", "", { items: rows, total: 630.5 }],
  ]) {
    test(`one with ${what} is ${expected ? "a part" : "the whole"}`, async () => {
      const url = stage.site.addHandler((_, response) => response.writeHead(200, { "content-type": "application/json", ...headers }).end(JSON.stringify(body)));
      await app.mount(start, url + query);
      assert.deepEqual((await partialOf(app, "t"))?.map(({ loaded, total }) => [loaded, total]), expected && [expected]);
    });
  }

  test("an endless list is a part until the user has scrolled to its end", async (t) => {
    const page = await stage.openLedger(t, () => window.showEndlessLedger(), { count: 25 });
    await page.mouse.move(200, 200);
    for (const [loaded, expected] of [[10, part(10, 25)], [20, part(20, 25)], [25]]) {
      // In one step, or a page that arrives between the count and the scroll would bring on the next.
      await until(() => page.evaluate((loaded) => app.table.records.length >= loaded || app.table.scrollToCell({ row: app.table.rowCount - 1 }), loaded));
      assert.deepEqual(await partialOf(page), expected);
    }
  });
});

describe("no false alarm", () => {
  for (const [what, start] of [
    ["the pager of an HTML table below the grid", () => {
      mount();
      document.body.insertAdjacentHTML("beforeend", `<table>${"<tr><td>Log entry".repeat(5)}</table>`);
      window.addPager("ARIA")(1, 50, 5);
    }],
    ["the pager of a list above the grid", () => {
      document.body.insertAdjacentHTML("beforeend", `<ul>${"<li>Comment".repeat(5)}</ul>`);
      window.addPager("Arco for React")(1, 50, 5);
      mount();
    }],
    ["the pager of a list of cards below the grid", () => {
      mount();
      document.body.insertAdjacentHTML("beforeend", `<h2>Comments</h2>${"<article>Looks fine</article>".repeat(5)}`);
      window.addPager("ARIA")(1, 50, 5);
    }],
    ["a pager of the grid's own records", () => {
      mount({ pagination: { perPageCount: 2, currentPage: 0 } });
      window.addPager("ARIA")(1, 5, 2);
    }],
    ["a pager with one page", () => {
      mount();
      window.addPager("Arco for Vue")(1, 5);
    }],
  ]) {
    test(`for ${what}`, async (t) => assert.equal(await partialOf(await stage.openLedger(t, start)), undefined));
  }

  test("for a grid beside another that has a pager and a server", async (t) => {
    const page = await stage.openLedger(t, async () => {
      const { table: invoices } = await window.showLedger();
      const { table: own } = addTable({ records: Array.from({ length: 10 }, (_, n) => ({ id: `k${n}`, n, g: "x" })) });
      await window.VTableBridge.attachBridge({ tables: { invoices, own } });
    });
    assert.deepEqual([await partialOf(page, "own"), (await partialOf(page, "invoices")).map(({ loaded, total }) => [loaded, total])], [undefined, [[10, 35]]]);
  });
});
