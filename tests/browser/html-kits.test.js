// The tables of the real Ant Design and Element Plus.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { bridgeTag, useStage } from "../support/browser.js";
import { kitTag } from "../support/watching.js";

const stage = useStage();

for (const kit of ["ant-design", "element-plus"]) {
  describe(`the tables of ${kit}`, () => {
    let page;
    before(async () => (page = await stage.attach(stage.site.add((await kitTag(`${kit}-table`)) + bridgeTag(stage.hub)))));
    after(() => page.close());

    /** Returns the name of the first table. */
    async function show(name) {
      await page.evaluate((name) => window.show[name](), name);
      return (await page.call("vtable_meta")).tables[0]?.table;
    }
    const state = (key) => page.evaluate((key) => JSON.parse(JSON.stringify(window.app[key] ?? null)), key);
    const expected = async () => (await state("records")).map(({ no, customer, amount, city }) => [no, customer, amount, city]);
    const read = (table) => page.rows(`SELECT "No", Customer, Amount, City FROM ${table}`);
    const click = (table, field, customer, target) => page.call("vtable_cell_click", { table, field, target, where: customer && `Customer = 'Customer ${customer}'` });

    test("a split header, fixed columns, details and a summary are one table of records", async () => {
      const table = await show("full");
      const { tables, partial } = await page.call("vtable_meta");
      assert.deepEqual([partial, tables.map(({ records }) => records)], [undefined, [12, 2]]);
      assert.deepEqual(tables[0].fields, ["column_1", "selected", "No", "Customer", "Amount", "City", "Action"]);
      assert.deepEqual(await read(table), await expected());
      assert.deepEqual(await page.rows(`SELECT Part FROM ${tables[1].table}`), [["Bolt"], ["Nut"]]);
      const { tables: [{ columns }], notes } = await page.call("vtable_meta", { table });
      assert.deepEqual(columns.find(({ field }) => field === "Amount").under, ["Order"]);
      assert.match(notes.join(" "), /1 footer row.*1 row\(s\) of titles or details/);

      assert.equal((await click(table, "Action", 11, "Ship")).verified, true);
      assert.equal((await click(table, "City", 1, "Oslo")).verified, true);
      assert.equal((await click(table, "selected", 3, "checkbox")).verified, true);
      assert.deepEqual([await state("pressed"), await state("selected")], [[11, "city 1"], [3]]);
      assert.deepEqual(await page.rows(`SELECT Customer FROM ${table} WHERE selected`), [["Customer 3"]]);

      assert.equal((await click(table, "Amount", undefined, "sort")).verified, true);
      assert.match(await state("sort"), /^ascend/);
      assert.deepEqual(await read(table), (await expected()).sort((one, other) => one[2] - other[2]));
    });

    test("an empty one has columns and no records, and pickers are no tables", async () => {
      const table = await show("empty");
      assert.deepEqual(await read(table), []);
      assert.equal(await show("pickers"), undefined);
      assert.ok((await page.locator("table").count()) >= 3);
    });

    test("a paged one is partial, is collected, and is left on the user's page", async () => {
      const table = await show("paged");
      await page.locator("li", { hasText: /^2$/ }).click();
      assert.deepEqual((await page.call("vtable_meta")).partial.map(({ loaded }) => loaded), [10]);
      const { rows, complete } = await page.call("vtable_collect");
      assert.deepEqual([rows, complete, await state("page")], [25, true, 2]);
      // The second page alone has no number with a zero in front.
      assert.deepEqual(await read(`${table}_all`), await expected());
      assert.deepEqual(await page.rows(`SELECT Amount$text FROM ${table}_all WHERE _row = 3`), [["$1,110.00"]]);
    });

    test("a virtual one is partial, is collected, and is left where the user had it", async () => {
      const table = await show("virtual");
      await page.locator("#root").hover();
      await page.mouse.wheel(0, 700);
      await page.getByText("Customer 17", { exact: true }).waitFor();
      const tops = () => page.evaluate(() => [...document.querySelectorAll("#root *")].map(({ scrollTop }) => scrollTop).filter(Boolean)[0]);
      const [before, { partial }] = [await tops(), await page.call("vtable_meta")];
      assert.ok(partial[0].loaded < 20);
      const { rows, complete } = await page.call("vtable_collect");
      assert.deepEqual([rows, complete, await tops()], [90, true, before]);
      assert.deepEqual(await read(`${table}_all`), await expected());

      await assert.rejects(click(table, "Action", 70, "Ship"), { code: "not_found", message: /vtable_view's scroll/ });
      await page.call("vtable_view", { action: "scroll", where: "Customer = 'Customer 70'" });
      await click(table, "Action", 70, "Ship");
      await click(table, "City", 70, "Oslo");
      const leftOf = (text) => page.getByText(text, { exact: true }).first().evaluate((own) => own.closest("[role=cell], [role=columnheader], .ant-table-cell").getBoundingClientRect().x);
      assert.ok(Math.abs((await leftOf("City")) - (await leftOf("Oslo"))) < 2, "the body stays under its header");
      // It is drawn but out of sight, and the scroll to it has other rows drawn.
      const [[last]] = await page.rows(`SELECT substr(Customer, 10) FROM ${table} ORDER BY _row DESC LIMIT 1`);
      await click(table, "Action", last, "Ship");
      assert.deepEqual(await state("pressed"), [70, "city 70", Number(last)]);
    });

    test("one that is both is scrolled through on each page", async () => {
      const table = await show("pagedVirtual");
      const { complete, notes } = await page.call("vtable_collect");
      assert.equal(complete, true, notes[0]);
      assert.deepEqual([await read(`${table}_all`), await state("page")], [await expected(), 1]);
    });
  });
}
