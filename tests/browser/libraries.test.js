// Tables of several libraries on one page.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DEMO_FOLDER, useStage } from "../support/browser.js";
import { temporaryFolder } from "../support/programs.js";

const folder = temporaryFolder();
const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER, "--out-dir", folder] });

test("the demo's four tables are listed, joined, edited together and pressed", async (t) => {
  const page = await stage.attach(`${stage.hub.url}/stock.html#token=${stage.hub.pageToken}`, t);
  await Promise.all([".ag-row", ".tabulator-row"].map((row) => page.waitForSelector(row)));
  const { tables, other_tables } = await page.call("vtable_meta");
  const names = Object.fromEntries([...tables, ...other_tables].map(({ library, table }) => [library, table]));
  assert.deepEqual([tables.length, Object.values(names).sort()], [1, ["g1", "g2", "h1", "t1"]]);
  const [levels, offers] = [names["AG Grid"], names.Tabulator];

  const app = () => page.evaluate(() => structuredClone(window.stock));
  const before = await app();
  const [{ on_hand }, { cost }] = [before.levels.find(({ id }) => id === "P101-1/3"), before.offers[0]];
  const freight = Number((await page.locator("tr", { hasText: "Rotterdam" }).locator("td").nth(1).innerText()).replace(/[$,]/g, ""));
  const sql = `SELECT on_hand, cost, freight + 1 FROM ${levels} l JOIN ${offers} o ON o.id = sku JOIN h1 USING (warehouse)
    WHERE sku = 'P101-1' AND warehouse = 'Rotterdam' AND warehouse IN (SELECT warehouse FROM t1)`;
  assert.deepEqual(await page.rows(sql), [[on_hand, cost, freight + 1]]);

  await page.edit(`UPDATE ${levels} SET on_hand = 120 WHERE id = 'P101-1/3'; UPDATE ${offers} SET cost = 3 WHERE id = 'P101-1'`, 2);
  const after = await app();
  assert.deepEqual([after.levels.find(({ id }) => id === "P101-1/3").on_hand, after.offers[0].cost], [120, 3]);
  await page.undo();
  assert.deepEqual(await app(), before);

  await page.call("vtable_cell_click", { table: "h1", where: "counted = (SELECT max(counted) FROM h1)", field: "Next count", target: "Book" });
  assert.match(await page.locator("tr", { hasText: "Booked" }).innerText(), /^Chicago/);
  assert.deepEqual(page.crashes, []);
});

test("one query joins a VTable, an AG Grid, an HTML table, a sheet and a file", async (t) => {
  const page = await stage.openReport(t);
  await page.addScriptTag({ path: join(import.meta.dirname, "../../node_modules/ag-grid-community/dist/ag-grid-community.min.js") });
  await page.evaluate(() => {
    const table = "<table><tr><th>warehouse<th>rent<tr><td>Rotterdam<td>$1,200.50<tr><td>Chicago<td>$900.00</table>";
    document.body.insertAdjacentHTML("beforeend", `${table}<div id="staff" style="height:200px"></div>`);
    const rowData = [{ warehouse: "Chicago", staff: 7 }, { warehouse: "Rotterdam", staff: 12 }];
    window.agGrid.createGrid(document.getElementById("staff"), { columnDefs: [{ field: "warehouse" }, { field: "staff" }], rowData });
  });
  await page.waitForSelector(".ag-row");
  writeFileSync(join(folder, "docks.csv"), "warehouse,docks\nRotterdam,4\nChicago,2\n");
  const [[target]] = await page.rows("SELECT target FROM Targets WHERE warehouse = 'Rotterdam'");
  const sql = `SELECT DISTINCT warehouse, rent * 2, staff, target, docks FROM t1 JOIN g1 USING (warehouse) JOIN h1 USING (warehouse)
    JOIN Targets USING (warehouse) JOIN f1 USING (warehouse) WHERE rent > 1000`;
  assert.deepEqual(await page.rows(sql, { files: "docks.csv" }), [["Rotterdam", 2401, 12, target, 4]]);
});
