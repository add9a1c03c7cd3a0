// What the app and its user are told of a view that the agent has changed.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { badgeOf } from "../support/badge.js";
import { APP_TAGS, DEMO_FOLDER, describeOnVersions, tabsOf, useApp, useStage } from "../support/browser.js";
import { onOtherSite } from "../support/managed.js";
import { until } from "../support/programs.js";

const noticeOf = (page) => badgeOf(page, "vtable-bridge-notice");
const noticeLeaves = (page) => page.locator("vtable-bridge-notice").waitFor({ state: "detached" });

describeOnVersions("a changed view's events", (app) => {
  const view = (action, args) => app.call("vtable_view", { action, ...args });
  const heard = () => app.run(() => window.heard.splice(0));
  async function mountListening() {
    await app.mount(() => mount({ columns: baseColumns({ n: { sort: true } }), dragHeaderMode: "all" }));
    await app.run(() => {
      const places = ({ source, target }) => `${source.col},${source.row} ${target.col},${target.row}`;
      const details = {
        sort_click: ({ field, order }) => `${field} ${order}`,
        after_sort: ({ field }) => `${field} ${app.table.getCellValue(0, 1)}`,
        selected_cell: ({ col, row, ranges }) => `${col},${row} ${ranges.length}`,
        resize_column_end: ({ col, colWidths }) => `${col} ${colWidths}`,
        change_header_position: places,
      };
      window.heard = [];
      for (const [name, detail] of Object.entries(details)) app.table.on(name, (event) => void window.heard.push(`${name} ${detail(event)}`));
    });
  }

  test("are those of a user's change, also on the way back", async () => {
    await mountListening();
    const { x, y } = await app.run(() => {
      const [cell, canvas] = [app.table.getCellRelativeRect(2, 2), app.table.canvas.getBoundingClientRect()];
      return { x: canvas.x + cell.left + 20, y: canvas.y + cell.top + 10 };
    });
    await app.page.mouse.click(x, y);
    await app.call("vtable_cell_click", { col: 1, row: 0, target: "sort" });
    const users = await heard();
    assert.deepEqual([users[0], ...users.filter((event) => event.includes("sort"))], ["selected_cell 2,2 1", "sort_click n asc", "after_sort n b"]);

    await mountListening();
    await view("select", { col: 2, row: 2 });
    await view("sort", { field: "n" });
    await view("resize", { field: "n", width: 150 });
    await view("move_column", { field: "g", col: 1 });
    assert.deepEqual(await heard(), ["selected_cell 2,2 1", "sort_click n asc", "after_sort n b", "resize_column_end 1 80,150,80", "change_header_position 2,0 1,0"]);
    await view("reset");
    assert.deepEqual(await heard(), ["sort_click n normal", "after_sort n a", "change_header_position 1,0 2,0", "resize_column_end 1 80,80,80"]);
  });

  test("an app that sorts by itself is left to, and the reply says so", async () => {
    await mountListening();
    await app.run(() => void app.table.on("sort_click", () => false));
    const before = await app.screen();
    assert.match((await view("sort", { field: "n", order: "desc" })).notes[0], /The app sorts by itself/);
    assert.deepEqual([await heard(), await app.screen(), (await view("reset")).restored], [["sort_click n desc", "after_sort n a"], before, []]);
  });
});

for (const trusted of [false, true]) {
  describe(`the notice, with ${trusted ? "the browser's" : "the bridge's"} input`, () => {
    const app = useApp({ trusted });

    test("the agent's click goes through it, and only the user's puts the view back", async () => {
      await app.mount(() => mount({ records: Array.from({ length: 200 }, (_, n) => ({ id: `r${n}`, n, g: "x" })), widthMode: "adaptive" }));
      await app.call("vtable_view", { action: "filter", where: "n >= 100" });
      const notice = await noticeOf(app.page);
      const button = await notice.pointOf("Restore view");
      await app.run(({ x, y }) => {
        const under = Object.assign(document.createElement("button"), { id: "under", textContent: "Under", onclick: () => (window.pressed = true) });
        under.style.cssText = `position: fixed; left: ${x - 10}px; top: ${y - 8}px; width: 20px; height: 16px; overflow: hidden`;
        app.table.getElement().append(under);
      }, button);
      await app.call("ui_interact", { action: "click", css: "#under" });
      assert.deepEqual([await app.run(() => window.pressed), await notice.pointOf("Restore view")], [true, button]);
      assert.doesNotMatch(JSON.stringify(await app.call("ui_snapshot")), /Restore view|by the agent/);
      assert.match(await notice.text(), /Filtered by the agent: 100 of 200/);

      await app.run(() => (window.pressed = false));
      await app.page.mouse.dblclick(button.x, button.y);
      await noticeLeaves(app.page);
      assert.deepEqual(await app.run(() => [app.table.rowCount, window.pressed]), [201, false]);
    });

    if (trusted) {
      test("so it does in a frame of another origin", async (t) => {
        const { site, hub } = app.stage;
        const frame = site.add(`${APP_TAGS}<script>
          mount({ records: Array.from({ length: 200 }, (_, n) => ({ id: n, n })), widthMode: "adaptive" }).on("click_cell", ({ row }) => (window.clicked = row));
        </script>`);
        const page = await app.stage.open(site.add(`<iframe src="${onOtherSite(frame)}" width="800" height="400"></iframe>`), t);
        const { tab } = await until(async () => (await tabsOf(hub)).find(({ url }) => url === onOtherSite(frame)));
        await hub.call("vtable_view", { tab, action: "filter", where: "n >= 100" });
        // The middle of the last row in sight.
        const isCovered = () => page.frames()[1].evaluate(() => document.elementFromPoint(358, 305).localName === "vtable-bridge-notice");
        await until(isCovered);
        await hub.call("vtable_cell_click", { tab, col: 1, row: 7 });
        assert.deepEqual([await page.frames()[1].evaluate(() => window.clicked), await isCovered()], [7, true]);
      });
      return;
    }

    test("it follows the app's records and language, hides with the grid, and leaves with the agent's filter", async () => {
      await app.mount(() => mount());
      await app.call("vtable_view", { action: "filter", where: "g = 'x'" });
      await app.call("vtable_view", { action: "sort", field: "n" });
      const notice = await noticeOf(app.page);
      await notice.shows(/^Filtered by the agent: 2 of 5 · sorted\|/);
      await app.run(() => app.table.setRecords(baseRecords().slice(1)));
      await app.run(() => (document.documentElement.lang = "zh-CN"));
      await notice.shows(/^智能体已筛选：1 行，共 4 行.*恢复视图/);
      await app.run(() => (document.documentElement.lang = "en"));
      const cover = await app.page.evaluateHandle(() => document.body.appendChild(Object.assign(document.createElement("div"), { style: "position: fixed; inset: 0; z-index: 9" })));
      await until(async () => (await notice.text()) === "");
      await cover.evaluate((element) => element.remove());
      const { y } = await notice.pointOf("Restore view");
      await notice.press("Move this notice");
      await until(async () => (await notice.pointOf("Restore view")).y < y - 100);
      await app.run(() => (app.table.updateFilterRules([]), app.table.updateSortState(null)));
      await noticeLeaves(app.page);
    });

    test("the button first ends the user's edit, in its own record, and onView hears of both changes", async () => {
      await app.mount(() => mount({ pagination: { perPageCount: 2, currentPage: 1 } }));
      await app.run(async () => {
        window.views = [];
        await window.VTableBridge.attachBridge({ onView: ({ instance, table, ...view }) => window.views.push({ ...view, isOwn: instance === app.table && /^t\d/.test(table) }) });
      });
      await app.call("vtable_view", { action: "filter", where: "g = 'z'" });
      await app.run(() => app.table.startEditCell(2, 1));
      await app.page.locator("input:focus").fill("typed");
      await (await noticeOf(app.page)).press("Restore view");
      await noticeLeaves(app.page);
      assert.deepEqual(await app.lines(), ["a 30 x", "b 10 y", "c 40 x", "d 20 y", "e 50 typed"]);
      assert.deepEqual(await app.run(() => window.views), [
        { filterReplaced: true, where: "g = 'z'", shown: 1, total: 5, page: 1, isOwn: true },
        { filterReplaced: false, where: undefined, shown: 5, total: 5, page: 2, isOwn: true },
      ]);
    });
  });
}

describe("the demo", () => {
  const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER] });

  test("its controls, its list of calls and its switches tell the truth", async (t) => {
    const page = await stage.openDemo(t);
    const notice = await noticeOf(page);
    const shows = (selector, hasText) => page.locator(selector).filter({ hasText }).first().waitFor({ state: "attached" });
    const warehouse = (name) => shows("#warehouse option:checked", name);
    assert.ok(await page.evaluate(() => window.demo.table.getAllColsWidth() <= window.demo.table.tableNoFrameWidth), "the columns fit");

    await page.getByLabel("Show in pages").click();
    await page.call("vtable_view", { action: "page", page: 7 });
    await shows("#page-number", "Page 7 of 1,000");
    await page.selectOption("#warehouse", "Rotterdam");
    const { shown } = await page.call("vtable_view", { action: "filter", where: "warehouse = 'Chicago'" });
    const count = shown.toLocaleString("en");
    await Promise.all([warehouse("The agent's filter"), shows("#total-lines", count), shows("#calls .done", `${count} rows shown`)]);
    await page.getByLabel("Show in pages").click();
    await notice.shows(new RegExp(`^Filtered by the agent: ${count} of 100,000`));
    await notice.press("Restore view");
    await Promise.all([warehouse("Rotterdam"), shows("#total-lines", "20,043")]);

    await page.selectOption("#warehouse", "");
    const badge = await badgeOf(page);
    const edit = (price) => page.edit(`UPDATE t1 SET price = ${price} WHERE id = 'SO-000001'`, 1);
    await page.getByLabel("Ask before each change").click();
    const denied = assert.rejects(edit(1), { code: "denied" });
    await shows("#calls .running", "In progress");
    await badge.press("Deny");
    await Promise.all([denied, shows("#calls .failed", "denied")]);
    await page.getByLabel("Ask before each change").click();
    await edit(77.31);
    await Promise.all([shows("#calls .done", "1 record updated"), shows("#changes", "77.31")]);

    await page.call("ui_wait", { text: "→ $77.31" });
    await page.getByLabel("Hide prices").click();
    await assert.rejects(page.rows("SELECT price FROM t1"), /Masked by the page/);
    await assert.rejects(page.call("ui_interact", { action: "click", css: "#mask" }), { message: /mask(s|ed)/ });
    await assert.rejects(page.call("ui_wait", { text: "→ $77.31", timeout_ms: 0 }), { code: "timeout" });

    for (const width of [720, 360]) {
      await page.setViewportSize({ width, height: 720 });
      await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
    }
    await Promise.all([page.waitForEvent("load"), page.getByLabel("Hide prices").click()]);
    const read = () => page.evaluate(async () => (await window.VTableBridge.attachBridge()).call("vtable_query", { sql: "SELECT price FROM t1 LIMIT 1" }));
    assert.deepEqual((await read()).rows, [[8.4]]);
  });

  test("in a narrow window a question lies in front of the notice", async (t) => {
    const page = await stage.openDemo(t);
    await page.getByLabel("Ask before each change").waitFor();
    await page.call("vtable_view", { action: "filter", where: "qty > 500" });
    await page.getByLabel("Ask before each change").click();
    await page.setViewportSize({ width: 720, height: 800 });
    const [notice, badge] = [await noticeOf(page), await badgeOf(page)];
    const denied = assert.rejects(page.edit("UPDATE t1 SET note = 'x' WHERE id = 'SO-000002'", 1), { code: "denied" });
    await badge.pointOf("Deny");
    const tagAt = (point) => page.evaluate(({ x, y }) => document.elementFromPoint(x, y)?.localName, point);
    await until(async () => (await tagAt(await notice.pointOf("Restore view"))) === "vtable-bridge-badge");
    await badge.press("Deny");
    await denied;
  });

  test("in the ERP's frame a filter shows, with the ticks that it hides, and can be cleared", async (t) => {
    const page = await stage.openErp(t);
    const notice = await noticeOf(page);
    await page.evaluate(async () => void (await window.VTableBridge.attachBridge({ tables: { orders: frames.purchasing.erp.tables.orders } })));
    const [[first], [second], [third]] = await page.rows("SELECT id FROM orders LIMIT 3");
    await page.edit(`UPDATE orders SET ticked = 1 WHERE id IN ('${first}', '${second}')`, 2);
    const filter = (where) => page.call("vtable_view", { table: "orders", action: "filter", where });
    await filter(`id <> '${first}'`);
    assert.match((await filter(`id = '${third}'`)).notes[0], /hides 2 ticked record\(s\)\. The app may still act on them/);
    await page.module.getByLabel("Search").fill(first);
    await notice.shows(/^Filtered by the agent: 0 of 1 · 1 ticked row hidden/);
    await notice.press("Restore view");
    await page.module.waitForFunction((id) => window.erp.tables.orders.records[0]?.id === id, first);
  });
});
