// The 14 jobs that users come to do, on the demo apps, within a budget of calls and of bytes. Each job gives the agent
// the user's words. All else it must have from the tool list or from an earlier reply, so the jobs run in order.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { parse } from "csv-parse/sync";
import writeWorkbook from "write-excel-file/node";
import { ACCOUNT, serveDemo } from "../../examples/serve-demo.js";
import { connectAgent } from "../support/agent.js";
import { DEMO_FOLDER, useStage } from "../support/browser.js";
import { hubFor, temporaryFolder } from "../support/programs.js";
import { BROWSER_ENV } from "../support/replaying.js";

const folder = temporaryFolder();
const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER, "--out-dir", folder] });
const cost = { calls: 0, bytes: 0 };
const done = [];
let agent;

function job(number, wording, work) {
  test(`${number}. ${wording}`, async (t) => {
    const start = { ...cost };
    agent.hear(wording);
    await work(t, wording);
    done.push(number);
    t.diagnostic(`${cost.calls - start.calls} calls, ${cost.bytes - start.bytes} bytes`);
  });
}

const query = (sql, more) => ["vtable_query", { sql, ...more }];
const edit = (sql, more) => ["vtable_edit", { sql, wait_ms: 60_000, ...more }];
const press = (role, name) => ["ui_interact", { action: "click", role, name, timeout_ms: 15_000 }];
const waitFor = (condition) => ["ui_wait", { ...condition, timeout_ms: 25_000 }];
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

describe("an analyst", () => {
  let page, tab;
  before(async () => {
    page = await stage.openDemo();
    agent = await connectAgent(stage.hub, "analyst", cost);
  });
  after(() => Promise.all([agent.close(), page.close()]));

  const column = async (field) => JSON.parse(await page.evaluate((field) => JSON.stringify(window.demo.records.map((record) => record[field])), field));
  const chooseWarehouse = (index) => page.getByLabel("Warehouse", { exact: true }).selectOption({ index });

  job(1, "Give the stock value by warehouse and month, and the top 20 items.", async () => {
    await chooseWarehouse(1);
    const meta = await agent.call("vtable_meta");
    ({ tab } = meta);
    assert.ok(meta.tables[0].shown < meta.tables[0].records);
    const [monthly, top] = await agent.run(
      tab,
      query(`SELECT warehouse, group_concat(month || ' ' || value ORDER BY month) AS value
        FROM (SELECT warehouse, substr(date, 1, 7) AS month, cast(round(sum(amount)) AS int) AS value FROM t1 GROUP BY 1, 2) GROUP BY 1`),
      query("SELECT item, round(sum(amount)) AS value FROM t1 GROUP BY 1 ORDER BY 2 DESC LIMIT 20"),
    );

    const [warehouse, date, item, amount] = await Promise.all(["warehouse", "date", "item", "amount"].map(column));
    const valueBy = (key) => [...amount.reduce((sums, own, row) => sums.set(key(row), (sums.get(key(row)) ?? 0) + own), new Map())];
    function assertClose(rows, expected) {
      assert.deepEqual(rows.map((row) => row.slice(0, -1).join("")), expected.map(([group]) => group));
      rows.forEach((row, at) => assert.ok(Math.abs(row.at(-1) - expected[at][1]) <= 0.501, String(row)));
    }
    const byMonth = monthly.rows.flatMap(([name, months]) => months.split(",").map((own) => [name, ...own.split(" ")]));
    assertClose(byMonth, valueBy((row) => warehouse[row] + date[row].slice(0, 7)).sort(([a], [b]) => (a < b ? -1 : 1)));
    assertClose(top.rows, valueBy((row) => item[row]).sort((a, b) => b[1] - a[1]).slice(0, 20));
  });

  job(2, "Explain the rows I have selected.", async () => {
    const canvas = await page.locator(".vtable > canvas").boundingBox();
    async function pointAt(col, row) {
      const cell = await page.evaluate(([col, row]) => window.demo.table.getCellRelativeRect(col, row).bounds, [col, row]);
      await page.mouse.move(canvas.x + cell.x1 + 10, canvas.y + cell.y1 + 10, { steps: 3 });
    }
    await pointAt(2, 5);
    await page.mouse.down();
    await pointAt(0, 3);
    await page.mouse.up();

    const { columns, rows } = await agent.call(...query("SELECT * FROM t1 WHERE _selected ORDER BY _order"));
    const records = rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
    assert.deepEqual(records, await page.evaluate(() => [3, 4, 5].map((row) => window.demo.table.getCellOriginRecord(0, row))));
  });

  job(3, "Raise the price of every 100th line by 3%: preview, apply, undo.", async () => {
    await chooseWarehouse(0);
    await page.getByLabel("Show in pages").check();
    await page.getByLabel("Next page").click();
    const [prices, amounts] = [await column("price"), await column("amount")];
    const priceEvents = () => page.evaluate(() => window.demo.events.filter(({ field }) => field === "price").map(({ id }) => id));
    const sql = "UPDATE t1 SET price = round(price * 1.03, 2) WHERE _row % 100 = 99";
    const raised = (price) => Math.floor((Math.round(price * 100) * 103 + 50) / 100) / 100;

    const { matched } = await agent.call(...edit(sql, { tab, dry_run: true }));
    assert.deepEqual([matched, await column("price"), await priceEvents()], [1000, prices, []]);

    const { updated, changes, side_effects } = await agent.call(...edit(sql, { tab, expect_records: matched }));
    assert.deepEqual(await column("price"), prices.map((price, row) => (row % 100 === 99 ? raised(price) : price)));
    assert.deepEqual((await priceEvents()).sort(), (await column("id")).filter((_, row) => row % 100 === 99));
    const newAmounts = (await column("amount")).filter((amount, row) => amount !== amounts[row]);
    assert.deepEqual([updated, side_effects.cells, changes.length, side_effects.changes.length], [1000, newAmounts.length, 2, 1]);

    assert.equal((await agent.call("page_history", { tab, action: "undo", wait_ms: 60_000 })).who, "analyst");
    assert.deepEqual([await column("price"), await column("amount")], [prices, amounts]);
    assert.equal(await page.evaluate(() => window.demo.table.pagination.currentPage), 1);
  });

  job(4, "Reconcile counts.xlsx with the grid: list the unmatched lines, and write in the differences.", async () => {
    const [ids, quantities] = [await column("id"), await column("qty")];
    const counted = quantities.map((qty, row) => (row < 4997 && row % 40 === 0 ? qty + 1 : qty));
    const strays = ["XX-1", "XX-2", "XX-3"];
    const lines = [...ids.slice(0, 4997).map((id, row) => [id, counted[row]]), ...strays.map((id) => [id, 1])];
    await writeWorkbook([{ sheet: "Count", data: [["Reference", "Tally"], ...lines] }]).toFile(join(folder, "counts.xlsx"));

    const files = ["counts.xlsx"];
    const [key, count] = (await agent.call(...query("SELECT * FROM f1 LIMIT 2", { files }))).columns;
    const sql = `UPDATE t1 SET qty = ${count} FROM f1 WHERE ${key} = id AND qty IS NOT ${count}`;
    const [unmatched, { matched }] = await agent.run(tab, query(`SELECT ${key} FROM f1 WHERE ${key} NOT IN (SELECT id FROM t1)`, { files }), edit(sql, { files, dry_run: true }));
    await agent.call(...edit(sql, { tab, files, expect_records: matched }));
    assert.deepEqual([unmatched.rows.flat(), await column("qty")], [strays, counted]);
  });

  job(5, "Find duplicates and negative stock, and show them on my screen.", async () => {
    const planted = await page.evaluate(() => {
      const { records } = window.demo;
      records[70_000].id = records[123].id;
      records[99_000].qty = -4;
      return [123, 70_000, 99_000].map((row) => [records[row].id, records[row].qty]);
    });
    const where = "qty < 0 OR id IN (SELECT id FROM t1 GROUP BY id HAVING count(*) > 1)";
    const [{ rows }] = await agent.run(tab, query(`SELECT id, qty FROM t1 WHERE ${where}`), ["vtable_view", { action: "filter", where }], ["vtable_view", { action: "highlight", where: "qty < 0" }]);
    const onScreen = await page.evaluate(() => {
      const { table } = window.demo;
      return Array.from({ length: table.rowCount - 1 }, (_, at) => [table.getCellValue(0, at + 1), table.scenegraph.getCell(1, at + 1).attribute.fill === "#ffe58f"]);
    });
    assert.deepEqual([rows, onScreen], [planted, planted.map(([id, qty]) => [id, qty < 0])]);
  });

  job(6, "Export the rows of Rotterdam and Chicago to west.csv as they are displayed, while a second agent reads another tab.", async (t) => {
    const other = await stage.openApp(t, "<script>mount()</script>");
    await stage.hub.call("page_attach", { tab });
    const second = await connectAgent(stage.hub, "second", cost);
    t.after(() => second.close());
    async function readOther() {
      const { tabs } = await second.call("page_sessions");
      return (await second.call(...query("SELECT * FROM t1", { tab: tabs.at(-1).tab }))).rows;
    }
    const where = "warehouse IN ('Rotterdam', 'Chicago')";
    const [[, exported], read] = await Promise.all([agent.run(tab, ["vtable_view", { action: "filter", where }], ["vtable_export", { path: "west.csv", displayed: true }]), readOther()]);

    const [ids, warehouses, statuses] = await Promise.all(["id", "warehouse", "status"].map(column));
    const wanted = [...ids.keys()].filter((row) => ["Rotterdam", "Chicago"].includes(warehouses[row]));
    const labels = ["Pending", "Picking", "Shipped", "Delivered", "Cancelled"];
    const saved = parse(readFileSync(exported.full_path), { bom: true, columns: true });
    assert.deepEqual(saved.map(({ Order, Status }) => Order + Status), wanted.map((row) => ids[row] + labels[statuses[row]]));
    assert.ok(wanted.length > 39_000 && exported.warnings[0].includes(where), exported.warnings[0]);
    assert.deepEqual([read, page.crashes], [await other.evaluate(() => app.records.map(Object.values)), []]);
  });
});

const approval = (table, id) => [
  ["vtable_cell_click", { table, field: "actions", where: `id = '${id}'`, target: "Approve" }],
  waitFor({ text: `Approve ${id}?` }),
  press("button", "OK"),
  waitFor({ sql: `SELECT status$text FROM ${table} WHERE id = '${id}' AND status$text <> 'Pending'` }),
];

describe("a QA engineer", () => {
  let page, tab, orders, lines, described;
  before(async () => {
    page = await stage.openErp();
    await page.module.waitForFunction(() => window.erp.tables.orders && window.erp.tables.lines);
    agent = await connectAgent(stage.hub, "qa", cost);
  });
  after(() => agent.close());

  /** Runs in a module's frame, where `erp` holds the app's records. */
  const own = (work, name = "purchasing") => page.frame({ name }).evaluate(work);

  job(7, "List the grids, their columns and what is editable.", async () => {
    const meta = await agent.call("vtable_meta");
    [tab, [orders, lines]] = [meta.tab, meta.tables.map(({ table }) => table)];
    [described] = meta.tables;
    const fields = (test) => meta.tables.map(({ columns }) => columns.filter(test).map(({ field }) => field));
    assert.deepEqual(fields(() => true), await own(() => [window.erp.tables.orders, window.erp.tables.lines].map(({ columns }) => columns.map(({ field }) => field))));
    assert.deepEqual(fields(({ editable }) => editable), [["ticked"], ["item", "qty", "delivery"]]);
  });

  job(8, "Press Approve for the pending order SO-087654, and confirm the dialog. The toast must say approved. Check the new status.", async () => {
    const [click, , confirm, check] = approval(orders, "SO-087654");
    const pressed = await agent.call(click[0], { tab, ...click[1] });
    assert.deepEqual([pressed.verified, pressed.overlays[0].title], [true, "Approve SO-087654?"]);
    const [, , { row }] = await agent.run(tab, confirm, waitFor({ text: "SO-087654 approved" }), check);
    assert.deepEqual([row, await own(() => window.erp.orders.find(({ id }) => id === "SO-087654").status)], [["Approved"], "A"]);
  });

  job(9, "Type -5, a blank and 1e9 into the quantity of line 2. Each must be refused, with the app's message.", async () => {
    const before = await own(() => window.erp.lines);
    const typing = (text) => ["vtable_cell_type", { table: lines, field: "qty", where: "line = 2", text, wait_ms: 60_000 }, { accepted: false }];
    const results = await agent.run(tab, ...["-5", "", "1e9"].map(typing));
    assert.deepEqual(results.map(({ message }) => message), ["The quantity must be more than 0.", "Enter a quantity.", "The quantity can't be over 100,000."]);
    assert.deepEqual(await own(() => window.erp.lines), before);
  });

  job(10, "Pick Pipe steel DN50 as the item of line 1, and check that unit and price fill in.", async () => {
    const { side_effects } = await agent.call("vtable_cell_type", { tab, table: lines, field: "item", where: "line = 1", text: "Pipe steel DN50", wait_ms: 60_000 });
    const [line, item] = await own(() => [window.erp.lines[0], window.erp.items.find(({ item }) => item === "Pipe steel DN50")]);
    assert.deepEqual(line, { ...line, ...item });
    assert.deepEqual(side_effects.changes.map(({ field, after }) => [field, after]), [["unit", item.unit], ["price", item.price], ["amount", line.amount]]);
  });

  test("besides the jobs: a date goes through the picker and is undone, and Delete is not confirmed unasked", async () => {
    const [before, line] = [await own(() => window.erp.lines[0]), { table: lines, where: "line = 1", wait_ms: 60_000 }];
    assert.equal((await page.call("vtable_cell_type", { ...line, field: "delivery", text: "2027-02-03" })).accepted, true);
    assert.deepEqual(await own(() => window.erp.lines[0]), { ...before, delivery: "2027-02-03" });
    await page.undo();
    assert.deepEqual(await own(() => window.erp.lines[0]), before);

    const { overlays } = await page.call("vtable_cell_click", { table: orders, field: "actions", where: "id = 'SO-087654'", target: "Delete" });
    assert.match(JSON.stringify(overlays), /Delete SO-087654\?/);
    assert.equal(await own(() => window.erp.orders.some(({ id }) => id === "SO-087654")), true);
  });

  job(11, "Tick the first 30 overdue orders, and press the batch button.", async () => {
    // Only the colour says what the app takes for today.
    const [colors, { controls }] = await agent.run(tab, query(`SELECT due$color, count(*), max(due) FROM ${orders} GROUP BY 1 ORDER BY 3`), ["ui_snapshot", {}]);
    const [[, , lastOverdue]] = colors.rows;
    const tick = `UPDATE ${orders} SET ticked = 1 WHERE _row IN (SELECT _row FROM ${orders} WHERE due <= '${lastOverdue}' LIMIT 30)`;
    await agent.run(tab, edit(tick, { expect_records: 30 }), press("button", controls.find(({ name }) => /reminders/.test(name)).name), waitFor({ text: "30 orders" }));
    const [reminded, overdue] = await own(() => [window.erp.reminded, window.erp.orders.filter(({ due }) => due < window.erp.today).map(({ id }) => id)]);
    assert.deepEqual(reminded, overdue.slice(0, 30));
  });

  job(12, "Press the sort icon of Total and use its header menu. Check the order and the total row.", async () => {
    const totalCell = { table: orders, col: described.columns.find(({ title }) => title === "Total").col, row: described.grid.rows - 1, stored: true };
    const header = { table: orders, field: "total" };
    const ends = waitFor({ sql: `SELECT total, (SELECT round(sum(total), 2) FROM ${orders}) FROM ${orders} WHERE _order = 0` });
    const [sorted, lowest, menu] = await agent.run(tab, ["vtable_cell_click", { ...header, target: "sort" }], ends, ["vtable_cell_click", { ...header, target: "menu" }]);
    assert.match(JSON.stringify(menu.overlays), /Sort descending/);
    const [chosen, highest, { rows }] = await agent.run(tab, ["vtable_cell_click", { ...header, item: "Sort descending" }], ends, ["vtable_read_cells", totalCell]);

    const totals = (await own(() => window.erp.orders.map(({ total }) => total))).sort((a, b) => a - b);
    assert.deepEqual([sorted.sort, chosen.sort], [[{ field: "total", order: "asc" }], [{ field: "total", order: "desc" }]]);
    assert.deepEqual([lowest.row[0], highest.row[0], await own(() => window.erp.tables.orders.getCellOriginValue(4, 1))], [totals[0], totals.at(-1), totals.at(-1)]);
    for (const total of [rows[0][0], highest.row[1]]) assert.ok(Math.abs(total - sum(totals)) < 0.01);
  });

  job(13, "Expand the tree in Bill of materials. Check the roll-ups, the red shortages and clipped text.", async () => {
    const [, , meta] = await agent.run(tab, press("tab", "Bill of materials"), waitFor({ css: "canvas" }), ["vtable_meta", {}]);
    const { table, records } = meta.tables.find(({ kind }) => kind === "tree");
    const [, rollUps, colors, clipped] = await agent.run(
      tab,
      ["vtable_view", { action: "expand" }],
      query(`SELECT count(*), max(abs(p.unitCost - (SELECT sum(cost) FROM ${table} WHERE _parent = p._row))) AS most FROM ${table} p WHERE _row IN (SELECT _parent FROM ${table})`),
      query(`SELECT shortage > 0, shortage$color, count(*) FROM ${table} GROUP BY 1, 2`),
      query(`SELECT code FROM ${table} WHERE name$clipped`),
    );

    const rows = await own(() => {
      const { parts } = window.erp.tables;
      return Array.from({ length: parts.rowCount - 1 }, (_, at) => {
        const { code, shortage, children } = parts.getCellOriginRecord(0, at + 1);
        const text = parts.scenegraph.getCell(0, at + 1).find((shape) => shape.type === "text", true);
        return { code, isShort: shortage > 0, isAssembly: children?.length > 0, isCut: text.clipedText.endsWith("…") || text.clipedText.endsWith("...") };
      });
    }, "materials");
    const those = (flag) => rows.filter((row) => row[flag]).map(({ code }) => code);
    assert.deepEqual([rows.length, rollUps.rows[0][0], rollUps.rows[0][1] < 0.011], [records, those("isAssembly").length, true]);
    assert.deepEqual(colors.rows.filter(([isShort, color]) => isShort || color === "#dc2626"), [[1, "#dc2626", those("isShort").length]]);
    assert.deepEqual([clipped.rows.flat(), clipped.rows.length > 0], [those("isCut"), true]);
  });

  job(14, "Do the approval again unattended: headless, signed in from login.json, with no console error, and with approved.png on file.", async (t, wording) => {
    await page.close();
    const [demo, hub] = await Promise.all([serveDemo(), hubFor(t, { args: ["--out-dir", folder], env: BROWSER_ENV })]);
    t.after(() => demo.stop());
    const signedIn = await fetch(new URL("/sign-in", demo.url), { method: "POST", body: new URLSearchParams(ACCOUNT), redirect: "manual" });
    const [name, value] = signedIn.headers.get("set-cookie").split(/[=;]/);
    const cookie = { name, value, domain: "127.0.0.1", path: "/", expires: -1, httpOnly: true, secure: false, sameSite: "Lax" };
    writeFileSync(join(folder, "login.json"), JSON.stringify({ cookies: [cookie], origins: [] }));
    const unattended = await connectAgent(hub, "unattended", cost);
    t.after(() => unattended.close());
    const steps = approval("t1", "SO-087654");
    unattended.hear(`${wording} ${demo.url} ${JSON.stringify(steps)}`);

    await unattended.call("browser_session", { action: "create", name: "login", path: "login.json" });
    const opened = await unattended.call("browser_open", { url: demo.url, session: "login", headless: true });
    const results = await unattended.run(opened.tab, waitFor({ sql: "SELECT count(*) FROM t1" }), ...steps, ["ui_events", { failures: true }], ["ui_screenshot", { path: "approved.png" }]);
    await unattended.call("browser_close");
    const [{ row }, { events }] = results.slice(-3);
    assert.deepEqual([results[1].trusted, row, events], [true, ["Approved"], []]);
    assert.equal(readFileSync(join(folder, "approved.png")).toString("latin1", 1, 4), "PNG");
  });
});

test("together they take at most 40 calls and 20 kB of replies", (t) => {
  t.diagnostic(`${cost.calls} calls, ${cost.bytes} bytes`);
  assert.equal(done.length, 14);
  assert.ok(cost.calls <= 40 && cost.bytes <= 20_000, JSON.stringify(cost));
});
