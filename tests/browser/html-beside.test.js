// HTML tables beside a VTable, and under a mask, the user's consent and a replay.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { APP_TAGS, appTags, bridgeTag, useStage } from "../support/browser.js";
import { inspectImage } from "../support/image.js";
import { temporaryFolder } from "../support/programs.js";
import { readJson, runReplay } from "../support/replaying.js";
import { kitTag } from "../support/watching.js";

const staff = (...names) => `<table id=staff><thead><tr><th>Name<th>Base Salary (USD)<th data-field=iban>Account<th>Note<th>Action<tbody>
  ${names.map((name) => `<tr><td>${name}<td>91,000<td>DE4455<td>ok <i class=private>sick</i><td><button onclick="paid.textContent = 'Paid ${name}'">Pay</button>`).join("")}
  <tfoot><tr><td>Total<td>182,000<td><td><td></table><p id=paid></p>`;

describe("HTML tables", () => {
  const stage = useStage({ hubArgs: ["--out-dir", temporaryFolder()] });

  test("change no reply to the first release's calls about a VTable", async (t) => {
    const calls = [
      ["vtable_meta"],
      ["vtable_read_cells"],
      ["vtable_query", { sql: "SELECT * FROM t1" }],
      ["vtable_find", { text: "a" }],
      ["vtable_view", { action: "sort", field: "n" }],
      ["vtable_edit", { sql: "UPDATE t1 SET n = 1 WHERE id = 'a'", expect_records: 1 }],
      ["vtable_cell_info", { field: "n", where: "id = 'b'" }],
      ["vtable_cell_click", { field: "id", where: "id = 'b'" }],
      ["vtable_cell_type", { field: "n", where: "id = 'c'", text: "7" }],
      ["vtable_analysis"],
      ["ui_screenshot", { col: 0, row: 0 }],
      ["ui_snapshot"],
    ];
    const twin = "<table><tr><th>id<th>n<th>g<tr><td>a<td>30<td>x<tr><td>b<td>10<td>y</table>";
    async function replies(html) {
      const page = await stage.openApp(t, `<script>mount()</script>${html}`, appTags("1.26.8"));
      await page.evaluate((twin) => app.table.getElement().insertAdjacentHTML("beforeend", `<div hidden>${twin}</div>`), twin);
      await page.evaluate(() => window.VTableBridge.attachBridge({ mask: ["g"] }));
      const all = [];
      for (const [tool, args] of calls) all.push({ ...(await page.call(tool, args)), tab: undefined });
      return all;
    }
    const [without, beside] = [await replies(""), await replies(`${twin}<div role=grid aria-rowcount=90><div role=row><b role=cell>a</b></div></div>`)];
    assert.deepEqual(beside[0].other_tables.map(({ table }) => table), ["h1", "h2"]);
    assert.deepEqual(beside[3].tables_not_searched, ["h1", "h2"]);
    delete beside[0].other_tables;
    delete beside[3].tables_not_searched;
    // Only a snapshot tells more: that the twin's masked column is left out of the page's text.
    delete beside.at(-1).notes;
    assert.deepEqual(beside, without);
  });

  test("neither take a VTable's pager nor lose their own to it", async (t) => {
    const server = stage.site.addHandler((request, response) => {
      const page = Number(new URL(request.url, "http://site").searchParams.get("page"));
      const items = Array.from({ length: 10 }, (_, n) => ({ id: `r${page}-${n}`, n, g: "x" }));
      response.setHeader("content-type", "application/json").end(JSON.stringify({ items, total: 30 }));
    });
    const page = await stage.openApp(t, `<script>mount()</script><table><tr><th>Sum<th>Mean<tr><td>45<td>4.5</table><nav id=pager aria-label=Pagination></nav>${await kitTag("ant-design-table")}`);
    await page.evaluate(async (server) => {
      window.turn = async (page) => {
        window.grid.setRecords((await (await fetch(`${server}?page=${page}`)).json()).items);
        document.getElementById("pager").innerHTML = [1, 2, 3].map((own) => `<button onclick="turn(${own})" aria-current="${own === page}">${own}</button>`).join("") + window.caption;
      };
      window.grid = document.querySelector("canvas").__vtable__;
      window.show.paged(["topEnd"]);
    }, server);
    const partial = async (table) => (await page.call("vtable_query", { sql: `SELECT 1 FROM ${table} LIMIT 1` })).partial?.[0].loaded;
    for (const caption of ["<span>30 items</span>", ""]) {
      await page.evaluate((caption) => ((window.caption = caption), window.turn(1)), caption);
      assert.deepEqual([await partial("t1"), await partial("h1"), await partial("h2")], [10, undefined, 10]);
      const { rows, complete } = await page.call("vtable_collect");
      assert.deepEqual([rows, complete], [30, true]);
    }
    // No reply tells of these rows, as when the bridge is attached late.
    await page.evaluate(() => window.grid.setRecords(Array.from({ length: 10 }, (_, n) => ({ id: `late${n}` }))));
    assert.deepEqual([await partial("t1"), await partial("h1")], [10, undefined]);
    // Ant Design's pager now lies right under a VTable that has all of its rows.
    await page.evaluate(() => (document.querySelectorAll("body > :is(table, nav)").forEach((own) => own.remove()), window.grid.setRecords(baseRecords())));
    assert.deepEqual([await partial("t1"), await partial("h2")], [undefined, 10]);
  });

  test("ask before a click, and replay it on rows in another order", async (t) => {
    const page = await stage.openApp(t, staff("Ann", "Bob"), "");
    await page.call("vtable_cell_click", { col: 4, row: 2, target: "Pay" });
    await page.call("ui_wait", { text: "Paid Bob" });
    const { full_path } = await page.call("page_history", { action: "export", path: "html.replay.json" });
    assert.deepEqual(readJson(full_path).steps[0].args, { target: "Pay", field: "Action", where: `"Name" = 'Bob'` });
    const { code, said } = await runReplay(full_path, { args: [stage.site.add(staff("Bob", "Ann"))] });
    assert.equal(code, 0, said);

    await page.evaluate(() => window.VTableBridge.attachBridge({ mode: "ask" }));
    const [badge, outcome] = [await badgeOf(page), outcomeOf(page.call("vtable_cell_click", { field: "Action", where: "Name = 'Ann'", target: "Pay" }))];
    await badge.shows(/Ann · Action/);
    assert.equal(await page.textContent("#paid"), "Paid Bob");
    await badge.press("Approve");
    assert.deepEqual([(await outcome).verified, await page.textContent("#paid")], [true, "Paid Ann"]);
  });
});

describe("a mask on HTML tables", () => {
  const stage = useStage({ trusted: true });

  test("holds in the tables, the page's text and pictures", async (t) => {
    const card = "<table><tr><th>Name<td>Cy<tr><th>Base salary<td>77,000</table>";
    const page = await stage.open(stage.site.add(`${APP_TAGS}${staff("Ann", "Bob")}${card}<script>mount()</script>${bridgeTag(stage.hub)}`), t);
    await page.evaluate(() => window.VTableBridge.attachBridge({ mask: ["base_salary", "iban"], maskRegions: [".private"] }));
    const replies = [];
    for (const [tool, args] of [
      ["vtable_meta"],
      ["vtable_meta", { table: "h1" }],
      ["vtable_read_cells", { table: "h1" }],
      ["vtable_read_cells", { table: "h1", stored: true }],
      ["vtable_cell_info", { table: "h1", col: 3, row: 1 }],
      ["vtable_query", { sql: "SELECT * FROM h2" }],
      ["ui_snapshot", { text: true }],
    ]) {
      replies.push(await page.call(tool, args));
    }
    assert.doesNotMatch(JSON.stringify(replies), /(91|182|77),?000|DE4455|sick/);
    assert.match(replies.at(-1).text, /Ann\t\*\*\*\t\*\*\*\tok \*\*\*\tPay\n[^]*Name\tCy\n[^]*\[table t1\]/);
    assert.deepEqual(await page.rows("SELECT * FROM h1 LIMIT 1"), [["Ann", "ok ***", "Pay"]]);
    assert.equal((await page.call("vtable_find", { table: "h1", text: "91" })).total, 0);
    await assert.rejects(page.rows("SELECT Account FROM h1"), { message: /masked/i });
    await assert.rejects(page.call("vtable_cell_click", { table: "h1", col: 1, row: 1 }), { code: "denied" });
    await assert.rejects(page.call("ui_wait", { text: "91,000", timeout_ms: 0 }), { code: "timeout" });
    await assert.rejects(page.call("ui_interact", { action: "click", text: "91,000", timeout_ms: 0 }), { code: "not_found" });
    assert.equal((await page.call("vtable_cell_click", { table: "h1", field: "Action", where: "Name = 'Bob'", target: "Pay" })).verified, true);

    const shot = await page.call("ui_screenshot", { table: "h1" });
    const box = await page.locator("#staff td:nth-child(2)").first().boundingBox();
    const points = Array.from({ length: 40 }, (_, n) => [(box.x + 2 + n - shot.box.x) / shot.box.width, (box.y + box.height / 2 - shot.box.y) / shot.box.height]);
    const { colours } = await inspectImage(page, Buffer.from(shot.image, "base64"), points);
    assert.deepEqual(new Set(colours.map(([red]) => Math.abs(red - 128) < 3)), new Set([true]));
    assert.equal(await page.locator("[data-vtable-bridge-masked]").count(), 0);
  });
});
