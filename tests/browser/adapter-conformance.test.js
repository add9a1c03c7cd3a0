// The package's conformance test passes a sound adapter, and names the fault of each broken one.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { serveOrders, useAdapterPage } from "../support/adapters/stage.js";

describe("the conformance test", () => {
  const page = useAdapterPage();
  const PAGED = { count: 12, pagination: true, paginationSize: 6, height: 170 };

  /** `breaking` makes the methods that replace those of Tabulator's adapter. */
  async function check(table, breaking = () => ({}), options = {}) {
    await page.run((table) => window.mountOrders(table), table);
    const state = () => page.run(() => [window.orders.table.getData(), window.orders.table.getRows("display").map((row) => row.getData().id)]);
    const before = await state();
    const { passed, checks } = await page.run(
      ([source, options]) =>
        window.conformance.checkAdapter(
          { ...window.adapter, ...(0, eval)(source)(window.adapter) },
          { waitMs: 200, locked: { field: "qty", where: ({ status }) => status === "closed" }, invalid: { field: "qty", value: 101 }, ...options },
        ),
      [String(breaking), options],
    );
    const causes = (outcome) => Object.fromEntries(checks.filter((own) => own.outcome === outcome).map(({ name, cause }) => [name, cause]));
    return { passed, failed: causes("failed"), skipped: Object.keys(causes("not applicable")), before, after: await state() };
  }

  test("passes Tabulator's adapter in every check, and leaves the user's data, sort, filter and page", async () => {
    const view = { initialSort: [{ column: "qty", dir: "desc" }], initialFilter: [{ field: "id", type: ">", value: 2 }], paginationInitialPage: 2 };
    const { passed, failed, skipped, before, after } = await check({ ...PAGED, count: 20, ...view }, undefined, { waitMs: 5000 });
    assert.deepEqual([passed, failed, skipped, after], [true, {}, [], before]);
  });

  test("passes it where a server pages and sorts", async () => {
    const { url } = serveOrders(page.stage.site, 22);
    const table = { pagination: true, paginationSize: 8, paginationMode: "remote", sortMode: "remote", ajaxURL: url };
    const { failed, before, after } = await check(table, undefined, { locked: { field: "id" }, waitMs: 5000 });
    assert.deepEqual([failed, after], [{}, before]);
  });

  test("says which checks do not apply to an adapter that only reads", async () => {
    const { passed, checks } = await page.run(() => (window.mountList(), window.conformance.checkAdapter(window.reading, { records: 5 })));
    assert.deepEqual([passed, checks.filter(({ outcome }) => outcome === "passed").length], [true, 4]);
    assert.deepEqual(checks.find(({ name }) => name === "sorts"), { name: "sorts", outcome: "not applicable", cause: "The adapter has no `sort`." });
    await page.run(() => window.list.element.remove());
  });

  const BROKEN = [
    [
      "writes by position",
      (sound) => ({ write: (table, record, ...rest) => sound.write(table, sound.shown(table)[sound.records(table).indexOf(record)], ...rest) }),
      "writes to the right record under a sort",
      /not by a position/,
    ],
    [
      "writes by the position on the page",
      (sound) => ({ write: (table, record, ...rest) => sound.write(table, sound.records(table)[sound.onPage(table).indexOf(record)], ...rest) }),
      "writes to the right record on another page",
      /not by a position/,
    ],
    ["writes nothing", () => ({ write() {} }), "writes to a record", /changed no record/],
    ["gives only the drawn rows", () => ({ records: (table) => table.getRows("visible").map((row) => row.getData()), shown: undefined, onPage: undefined }), "gives the records that are not drawn", /as the grid scrolls/],
    ["gives only the filtered rows", (sound) => ({ records: sound.shown }), "filters", /changed with the view/],
    ["gives copies", () => ({ records: (table) => table.getData() }), "gives the same records each time", /makes copies/],
    ["ignores `editable`", (sound) => ({ columns: (table) => sound.columns(table).map((own) => ({ ...own, editable: Boolean(own.editable) })) }), "refuses a locked cell", /allows an edit of "qty"/],
    ["ignores validators", (sound) => ({ columns: (table) => sound.columns(table).map((own) => ({ ...own, validate: undefined })) }), "refuses an invalid value", /accept 101/],
    ["counts pages from 0", () => ({ turnTo: (table, page) => table.setPage(Math.max(page - 1, 1)) }), "turns pages", /count from 1/],
    [
      "finds cells by position",
      (sound) => ({ cell: (table, record, column) => sound.cell(table, sound.onPage(table)[sound.records(table).indexOf(record)], column) }),
      "finds a record's cells under a sort",
      /shows .*, not /,
    ],
    ["has a selector that misses", (sound) => ({ columns: (table) => sound.columns(table).map((own) => ({ ...own, selector: "td" })) }), "finds a record's cells", /a mask would too/],
    ["throws", () => ({ columns: () => null.length }), "gives a grid, its columns and its records", /`columns` threw/],
  ];
  for (const [fault, breaking, name, cause] of BROKEN) {
    test(`fails one that ${fault}, and leaves the data as it was`, async () => {
      const { passed, failed, before, after } = await check(PAGED, breaking, { waitMs: 50 });
      assert.match(failed[name] ?? "not failed", cause);
      assert.deepEqual([passed, after[0]], [false, before[0]]);
    });
  }
});
