// The main path in Firefox.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { APP_TAGS, BASE_LINES, baseWith, bridgeTag, startSite, tabsOf, toolsOf } from "../support/browser.js";
import { startFirefox } from "../support/firefox.js";
import { startHub, until } from "../support/programs.js";

describe("in Firefox", () => {
  let hub, site, firefox, page;
  before(async () => {
    [hub, site] = await Promise.all([startHub(), startSite()]);
    firefox = await startFirefox();
    await firefox.goto(site.add(APP_TAGS + bridgeTag(hub)));
    const { tab } = await until(async () => (await tabsOf(hub))[0]);
    page = { tab, ...toolsOf(hub, tab) };
  });
  after(async () => {
    await Promise.all([firefox?.stop(), hub?.stop(), site?.stop()]);
    assert.deepEqual(firefox.crashes, []);
  });
  const lines = () => firefox.evaluate(() => app.records.map(({ id, n, g }) => `${id} ${n} ${g}`));
  const events = () => firefox.evaluate(() => app.events.splice(0));
  /** Sorted and paged, so that record b is out of sight and no row is in its record's place. */
  async function mountTable() {
    await firefox.evaluate(() => {
      const columns = baseColumns({ n: { editor: validating(async (text) => Number(text) >= 0) } });
      mount({ columns, sortState: { field: "n", order: "desc" }, pagination: { perPageCount: 2, currentPage: 0 } });
    });
    return (await page.call("vtable_meta")).tables[0];
  }

  test("the table is found, described and queried", async () => {
    const { table, records, columns } = await mountTable();
    assert.deepEqual([records, columns.map(({ field, editable }) => [field, editable])], [5, [["id", false], ["n", true], ["g", true]]]);
    assert.deepEqual(await page.rows(`SELECT g, sum(n) FROM ${table} GROUP BY g`), [["x", 70], ["y", 30], ["z", 50]]);
  });

  test("an edit reaches its record and the app's listener, and is undone", async () => {
    const { table } = await mountTable();
    await page.edit(`UPDATE ${table} SET n = n + 1 WHERE id = 'b'`, 1);
    assert.deepEqual([await lines(), await events()], [baseWith("b 11 y"), [["change", "b", "n", 11]]]);
    await page.undo();
    assert.deepEqual([await lines(), await events()], [BASE_LINES, [["change", "b", "n", 10]]]);
  });

  test("one value that the app's validator rejects refuses the whole edit", async () => {
    const { table } = await mountTable();
    await assert.rejects(page.edit(`UPDATE ${table} SET n = n - 15`, 5), { code: "invalid_value" });
    assert.deepEqual([await lines(), await events()], [BASE_LINES, []]);
  });

  test("a click on a label in a cell is verified, and runs the app's handler for that record", async () => {
    await firefox.evaluate(() => void mountControls({ pagination: { perPageCount: 2, currentPage: 0 }, sortState: { field: "n", order: "desc" } }));
    const { verified } = await page.call("vtable_cell_click", { field: "Actions", where: "id = 'd'", target: "Approve" });
    assert.deepEqual([verified, await firefox.evaluate(() => app.pressed)], [true, ["Approve d"]]);
  });

  test("text is typed through the app's own editor", async () => {
    await mountTable();
    const { accepted } = await page.call("vtable_cell_type", { field: "g", where: "id = 'c'", text: "typed" });
    assert.deepEqual([accepted, await lines()], [true, baseWith("c 40 typed")]);
  });

  test("after a navigation the new page is another tab, and a write for the old one is refused", async () => {
    await firefox.goto(site.add(`${APP_TAGS}<script>mount()</script>${bridgeTag(hub)}`));
    await until(async () => (await tabsOf(hub)).some(({ tab, role }) => tab !== page.tab && role === "primary"));
    await assert.rejects(page.edit("UPDATE t1 SET n = 1", 5), { code: "tab_gone" });
    assert.deepEqual(await lines(), BASE_LINES);
  });
});
