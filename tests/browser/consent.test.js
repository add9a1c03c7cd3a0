// The modes "read" and "ask".

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { APP_TAGS, BASE_LINES, baseWith, bridgeTag, tabsOf, useApp, useStage } from "../support/browser.js";

const stage = useStage();

describe('mode "ask"', () => {
  const app = useApp({ stage });
  let badge;
  before(async () => {
    await app.run(() => window.VTableBridge.attachBridge({ mode: "ask", badge: false }).then((bridge) => void (window.bridge = bridge)));
    badge = await badgeOf(app.page);
  });
  /** Starts a call, and resolves once the user sees `pattern`. */
  async function asked(call, pattern) {
    const outcome = outcomeOf(call);
    await badge.shows(pattern);
    return { outcome, answer: (button) => badge.press(button).then(() => outcome) };
  }

  test("an edit shows before and after, lets reads go on, and runs only once approved", async () => {
    await app.mount(() => mount());
    const sql = "UPDATE t SET n = n + 1 WHERE id = 'a'; DELETE FROM t WHERE id = 'e'; INSERT INTO t VALUES ('f', 6, '<i>q</i>')";
    assert.equal((await app.call("vtable_edit", { sql, dry_run: true })).updated, 1);
    const table = /1 deletion, 1 addition, 1 change\|.*Where\|Before\|After\|e\|Delete\|ID: e · N: 50 · G: z\|f\|Add\|ID: f · N: 6 · G: <i>q<\/i>\|a\|N\|30\|31\|/;
    const first = await asked(app.edit(sql, 3), table);
    assert.deepEqual(await app.rows("SELECT count(*) FROM t"), [[5]]);
    assert.deepEqual([await first.answer("Deny"), await app.lines(), await app.events(), await badge.text()], ["denied", BASE_LINES, [], ""]);

    const second = await asked(app.edit(sql, 3), table);
    await app.run(() => app.table.updateSortState({ field: "n", order: "desc" }));
    assert.equal((await second.answer("Approve")).deleted, 1);
    assert.deepEqual((await app.lines()).sort(), ["a 31 x", "b 10 y", "c 40 x", "d 20 y", "f 6 <i>q</i>"]);
    assert.equal((await (await asked(app.undo(), /undo an edit.*\|31\|30\|/s)).answer("Approve")).state, "undone");
    assert.deepEqual((await app.lines()).sort(), BASE_LINES);
  });

  test("each step of a page_run is asked for by itself, also from inside the page", async () => {
    const steps = ["a", "b"].map((id) => ({ tool: "vtable_edit", args: { sql: `UPDATE t SET n = n + 1 WHERE id = '${id}'`, expect_records: 1 } }));
    const inPage = () => app.run((steps) => window.bridge.call("page_run", { steps }).catch(({ code, details }) => ({ code, details })), steps);
    for (const run of [() => app.call("page_run", { steps }).catch((error) => error), inPage]) {
      await app.mount(() => mount());
      const running = run();
      await badge.shows(/\|30\|31\|/);
      await badge.press("Approve");
      await badge.shows(/\|10\|11\|/);
      await badge.press("Deny");
      const { code, details } = await running;
      assert.deepEqual([code, details.results[0].updated, details.results[1].error.code, await app.lines()], ["partly_applied", 1, "denied", baseWith("a 31 x")]);
    }
  });

  test("a large edit starts with a summary of every column, in the grid's titles and texts, and its SQL is behind a disclosure", async () => {
    await app.mount(() => {
      const column = (field, title, fieldFormat) => ({ field, title, fieldFormat, editor: new InputEditor() });
      mount({
        records: Array.from({ length: 300 }, (_, n) => ({ no: `SO-${n}`, memo: "", cents: 1000 + n, st: 0, qty: 5 })),
        columns: [
          column("no", "Order"),
          column("memo", "Note"),
          column("cents", "Price", ({ cents }) => `$${(cents / 100).toFixed(2)}`),
          column("st", "Status", ({ st }) => ({ 0: "Pending", 4: "Cancelled" })[st]),
          column("qty", "Quantity"),
        ],
      });
    });
    const sql = `UPDATE t SET memo = 'late' WHERE _row < 200; UPDATE t SET cents = cents + 100, qty = 10 WHERE _row < 299;
      UPDATE t SET st = 4 WHERE _row BETWEEN 296 AND 298; DELETE FROM t WHERE _row = 299`;
    const edit = await asked(app.edit(sql, 300), /Approve/);
    const [summary, rows] = (await badge.text()).split("|Where|Before|After|");
    assert.deepEqual(summary.split(/\|(?=In the|Delete:|Note:|Price|Quantity:|Status:)/), [
      "An agent|wants to edit the table|1 deletion, 801 changes",
      "In the table with the columns Order, Note, Price, …",
      "Delete:|SO-299|1 row",
      "Note:|empty|→|late|200 rows",
      "Price|299 rows|For example, SO-0|$10.00|→|$11.00|Total of these|$3,435.51|→|$3,734.51",
      "Quantity:|5|→|10|299 rows|Total of these|1,495|→|2,990",
      "Status:|Pending|→|Cancelled|3 rows",
    ]);
    for (const row of ["SO-299|Delete|Order: SO-299 · Price: $12.99 · Status: Pending", "SO-0|Note|", "SO-0|Price|", "SO-298|Status|Pending|Cancelled"]) assert.ok(rows.includes(row), row);
    assert.doesNotMatch(summary + rows, /\bt\d|_row|expect_records|UPDATE/);
    assert.match(rows, /\|603 more changes not listed here/);
    await badge.press("Technical details");
    await badge.shows(/UPDATE t SET memo/);
    await badge.press("Technical details");
    assert.equal(await edit.answer("Deny"), "denied");
  });

  test("the second half of a double click does not reach the app, once the question has gone", async () => {
    await app.mount(() => mount());
    await app.run(() => document.addEventListener("pointerdown", () => (window.wasPressed = true), { once: true }));
    const { outcome } = await asked(app.edit("DELETE FROM t", 5), /Approve/);
    const { x, y } = await badge.pointOf("Deny");
    await app.page.mouse.dblclick(x, y);
    assert.deepEqual([await outcome, await app.run(() => window.wasPressed)], ["denied", undefined]);
  });

  test("a waiting question shows in the tab's title, which agents still read as the app's", async () => {
    await app.mount(() => mount());
    const edit = await asked(app.edit("DELETE FROM t", 5), /Approve/);
    await app.run(() => (document.title = "Orders"));
    await app.page.waitForFunction(() => document.title === "● Approve? · Orders");
    assert.deepEqual([(await app.call("ui_snapshot")).title, (await tabsOf(stage.hub))[0].title], ["Orders", "Orders"]);
    await edit.answer("Deny");
    assert.equal(await app.page.title(), "Orders");
  });

  test("a call that would be refused, a listing and an edit of nothing ask nobody", async () => {
    await app.mount(() => mount());
    await app.refuses(() => app.edit("UPDATE t SET id = 'z' WHERE id = 'a'", 1), "not_editable");
    await app.refuses(() => app.call("vtable_cell_click", { field: "n", where: "g = 'x'" }), "ambiguous");
    await app.refuses(() => app.call("ui_interact", { action: "click", name: "Nothing", timeout_ms: 0 }), "not_found");
    assert.ok((await app.call("page_history", { action: "list" })).edits);
    assert.equal((await app.edit("UPDATE t SET n = 30 WHERE id = 'a'", 1)).edit, null);
  });

  test("the data and the validators are checked again after approval", async () => {
    await app.mount(() => mount({ columns: baseColumns({ n: { editor: validating((value) => value <= (window.most ?? 99)) } }) }));
    const edit = () => asked(app.edit("UPDATE t SET n = 77 WHERE id = 'a' AND g <> 'q'", 1), /30\|77/);
    const lowered = await edit();
    await app.run(() => (window.most = 50));
    assert.equal(await lowered.answer("Approve"), "invalid_value");
    await app.run(() => (window.most = 99));
    const changed = await edit();
    await app.run(() => (app.records[0].g = "q"));
    assert.deepEqual([await changed.answer("Approve"), await app.lines()], ["conflict", baseWith("a 30 q")]);
    await badge.shows(/^You approved, but it was not done\|OK\|The page changed while you were being asked/);
  });

  test("an approved click or text goes only to the record that was shown", async () => {
    await app.mount(() => mountControls());
    const moved = await asked(app.call("vtable_cell_click", { col: 5, row: 1, target: "Delete" }), /click a cell\|.*\|a\b.*Delete/);
    await app.run(() => app.table.updateSortState({ field: "n", order: "desc" }));
    assert.deepEqual([await moved.answer("Approve"), await app.run(() => app.pressed)], ["conflict", []]);
    const typing = await asked(app.call("vtable_cell_type", { field: "g", where: "id = 'b'", text: "w" }), /\|b\|G\|y\|w\|/);
    assert.equal((await typing.answer("Approve")).accepted, true);
    assert.equal((await app.records()).find(({ id }) => id === "b").g, "w");
  });

  test("the answer works over a modal dialog, by keyboard, and the app hears nothing of it", async () => {
    await app.run(() => {
      document.body.insertAdjacentHTML("beforeend", "<dialog>Delete 3 orders? <button onclick='this.parentNode.close(`done`)'>OK</button></dialog>");
      document.querySelector("dialog").showModal();
      window.heard = [];
      for (const type of ["pointerdown", "mousedown", "click"]) document.addEventListener(type, ({ target }) => window.heard.push(target.localName), true);
    });
    const click = () => asked(app.call("ui_interact", { action: "click", name: "OK" }), /button "OK"\|Delete 3 orders\?/);
    assert.deepEqual([await (await click()).answer("Deny"), await app.run(() => window.heard)], ["denied", []]);
    const reworded = await click();
    await app.run(() => (document.querySelector("dialog").firstChild.data = "Delete 300 orders? "));
    assert.equal(await reworded.answer("Approve"), "conflict");
    await app.run(() => (document.querySelector("dialog").firstChild.data = "Delete 3 orders? "));

    const { outcome } = await click();
    await badge.pointOf("Approve");
    await app.page.keyboard.press("Alt+Shift+KeyB");
    assert.equal(await badge.focused(), "Deny");
    for (const key of ["Tab", "Enter"]) await app.page.keyboard.press(key);
    assert.deepEqual([(await outcome).element.name, await app.run(() => document.querySelector("dialog").returnValue)], ["OK", "done"]);
  });

  test("calls are asked one by one, the page's own too, and no script's event answers", async () => {
    await app.mount(() => mount());
    const sort = await asked(app.call("vtable_view", { action: "sort", field: "n" }), /sort the table\|.*\|N\|/);
    const own = app.run(() => window.bridge.call("vtable_edit", { sql: "UPDATE t SET n = 1 WHERE id = 'a'", expect_records: 1 }));
    await badge.shows(/1 more waiting/);
    await app.run(({ x, y }) => {
      document.querySelector("vtable-bridge-badge").dispatchEvent(new MouseEvent("click", { clientX: x, clientY: y, detail: 1, bubbles: true }));
    }, await badge.pointOf("Approve"));
    assert.equal(await sort.answer("Deny"), "denied");
    await badge.shows(/^This page's agent\|wants to edit/);
    await badge.press("Approve");
    assert.deepEqual([(await own).updated, await app.lines()], [1, baseWith("a 1 x")]);
  });

  test("an approval is void once the tab is no longer the primary, and a closed tab changed nothing", async (t) => {
    await app.mount(() => mount());
    const edit = await asked(app.edit("DELETE FROM t", 5), /wants to delete rows\|5 deletions/);
    const other = await stage.attach(stage.site.add(`${APP_TAGS}<script>mount()</script>${bridgeTag(stage.hub).replace(">", ' data-mode="ask">')}`), t);
    assert.deepEqual([await edit.answer("Approve"), await app.lines()], ["not_primary", BASE_LINES]);
    await badge.shows(/^You approved, but it was not done\|OK\|The agent now works in another tab/);
    await badge.press("OK");
    const closing = assert.rejects(other.edit("DELETE FROM t1", 5), { code: "tab_gone", message: /Nothing was changed/ });
    await (await badgeOf(other)).shows(/wants to delete rows\|5 deletions/);
    await other.close();
    await closing;
  });
});

test('mode "read" refuses every writing tool, and a later attachment does not lift it', async (t) => {
  const tag = bridgeTag(stage.hub).replace(">", ' data-mode="read">');
  const page = await stage.attach(stage.site.add(`${APP_TAGS}<script>mount()</script><button onclick="app.events.push(1)">Go</button>${tag}`), t);
  await page.evaluate(() => window.VTableBridge.attachBridge({ mode: "write" }).then(() => {}));
  const cell = { col: 1, row: 1 };
  const calls = {
    vtable_edit: { sql: "DELETE FROM t1", expect_records: 5 },
    vtable_view: { action: "sort", field: "n" },
    vtable_cell_click: cell,
    vtable_cell_type: { ...cell, text: "1" },
    ui_interact: { action: "click", name: "Go" },
    page_history: { action: "undo" },
  };
  for (const [tool, args] of Object.entries(calls)) await assert.rejects(page.call(tool, args), { code: "denied" }, tool);
  assert.deepEqual([await page.rows("SELECT count(*) FROM t1"), await page.evaluate(() => app.events)], [[[5]], []]);
});
