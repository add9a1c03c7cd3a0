// A person types while the agent acts. With VTABLE_INPUT=trusted the agent's input is as real as theirs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { APP_TAGS, DEMO_FOLDER, useStage } from "../support/browser.js";
import { openUi, withUi } from "../support/interacting.js";
import { until } from "../support/programs.js";

const stage = useStage({ hubArgs: ["--static", DEMO_FOLDER] });

/** Types `text` again and again until `call` has ended. Resolves to its result or error, and to all that was typed. */
async function typeDuring(page, call, text) {
  let [outcome, typed] = [undefined, text];
  await page.keyboard.type(text);
  call().catch((error) => error).then((settled) => (outcome = settled));
  for (; !outcome; typed += text) await page.keyboard.type(text, { delay: 20 });
  return { outcome, typed };
}

const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement && document.hasFocus());

test("in the ERP", async (t) => {
  const page = withUi(await stage.openErp(t));
  const search = page.module.getByLabel("Search");
  const id = await page.module.evaluate(() => window.erp.orders.find((order) => order.supplier.startsWith("Northern") && order.status === "P").id);
  const approve = () => page.call("vtable_cell_click", { table: "t1", field: "Actions", where: `id = '${id}'`, target: "Approve" });
  const status = () => page.module.evaluate((id) => window.erp.orders.find((order) => order.id === id).status, id);
  const dialog = async () => (await page.snapshot()).overlay?.kind;
  const before = await status();
  await until(async () => (await page.call("vtable_meta")).tables.length === 2);

  await t.test("an action waits for a pause, and no key meant for Search answers its dialog", async () => {
    await search.click();
    await page.keyboard.type("Northern");
    assert.equal((await approve()).overlays.at(-1).kind, "modal");
    await page.keyboard.type(" x");
    for (const key of ["Backspace", "Enter", "Escape", "Tab", "Enter"]) await page.keyboard.press(key);
    await page.waitForSelector("vtable-bridge-hint", { state: "attached" });
    assert.deepEqual([await dialog(), await status()], ["modal", before]);
  });

  await t.test("when the dialog has closed, the focus is back with the text that was held", async () => {
    await page.act("click", { role: "button", name: "Cancel" });
    assert.deepEqual([await search.inputValue(), await hasFocus(search), await status()], ["Northern ", true, before]);
  });

  await t.test("steady typing is `busy`", async () => {
    await search.fill("");
    const { outcome, typed } = await typeDuring(page, () => page.act("click", { role: "button", name: "Send reminders" }), "a ");
    assert.deepEqual([outcome.code, await search.inputValue()], ["busy", typed]);
    assert.deepEqual((await page.call("ui_events", { kind: "overlay" })).events.filter(({ overlay }) => overlay.kind === "toast"), []);
  });

  await t.test("the person can answer the dialog on purpose, by keyboard", async () => {
    await search.fill("");
    await approve();
    for (const key of ["Shift+Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await until(async () => (await status()) === "A");
  });
  assert.deepEqual(page.crashes, []);
});

test("in the Report", async (t) => {
  const page = await stage.openReport(t);
  const paragraph = page.getByText("The totals are still to come.");
  let sentence = "The totals are still to come.";
  const assertWhole = async () => assert.equal((await paragraph.textContent()).replaceAll("\u00a0", " "), sentence);
  const click = () => page.call("vtable_cell_click", { table: "t1", col: 1, row: 2 });
  await paragraph.click();
  await page.keyboard.press("End");

  await t.test("the sentence goes on after a click and a typed cell", async () => {
    await page.keyboard.type(" We");
    assert.equal((await click()).verified, true);
    assert.equal((await page.call("vtable_cell_type", { table: "t1", field: "note", row: 2, text: "Checked" })).accepted, true);
    await page.keyboard.type(" wait");
    sentence += " We wait";
    await assertWhole();
  });

  await t.test("writes to the grid and the sheet go on meanwhile, and cost no letter", async () => {
    const write = async () => {
      await page.call("vtable_view", { table: "t1", action: "select", col: 1, row: 5 });
      await page.edit("UPDATE t1 SET note = 'Seen' WHERE _row = 7", 1);
      await page.call("sheet_manage_sheets", { action: "add", sheet: "More" });
      return page.call("sheet_set_values", { sheet: "More", range: "A1", values: [["x"]] });
    };
    const { outcome, typed } = await typeDuring(page, write, " on");
    assert.ifError(outcome.code && outcome);
    await page.keyboard.type(" end");
    sentence += `${typed} end`;
    await assertWhole();
  });

  await t.test("a composition is never cut short", async () => {
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Input.imeSetComposition", { text: "cang", selectionStart: 4, selectionEnd: 4 });
    await assert.rejects(click(), { code: "busy", message: /typing/ });
    await devtools.send("Input.insertText", { text: "仓" });
    await click();
    await page.keyboard.insertText("库");
    sentence += "仓库";
    await assertWhole();
  });
  assert.deepEqual(page.crashes, []);
});

test("in a plain page", async (t) => {
  const page = await openUi(stage, t, `${APP_TAGS}<script>mount(); heard = []</script>
    <input id=mine aria-label=Mine> <form onsubmit="heard.push('sent ' + this[0].value); return false"><input aria-label=Theirs></form>
    <button onclick="fetch(slow)">Slow</button> <button onclick="heard.push('pressed')">Press</button>
    <dialog onclose="heard.push('closed')"><form method=dialog><button>Yes</button></form></dialog>`);
  const [mine, heard] = [page.locator("#mine"), () => page.evaluate(() => window.heard.splice(0))];

  await t.test("with no field of their own, the person's Space neither presses a button again nor answers a tool's dialog", async () => {
    await page.use("Press", "click");
    await page.keyboard.press("Space");
    const tool = () => window.VTableBridge.attachBridge({ tools: [{ name: "ask", description: "Asks.", execute: () => document.querySelector("dialog").showModal() }] });
    await page.evaluate(tool);
    await page.call("page_call", { name: "ask" });
    // The first two are for the next field of a form.
    for (const key of ["Tab", "a", "Space", "Enter", "Escape"]) await page.keyboard.press(key);
    assert.deepEqual([await heard(), await page.locator("dialog").isVisible()], [["pressed"], true]);
    await page.getByText("Yes").click();
    assert.deepEqual(await until(async () => (await heard())[0]), "closed");
  });

  await t.test("the agent's next key goes to its own field, though the focus is back", async () => {
    await mine.click();
    await page.act("press", { value: "x" });
    assert.equal(await mine.inputValue(), "");
    await page.use("Theirs", "fill", "7");
    assert.equal(await hasFocus(mine), true);
    await page.act("press", { value: "Enter" });
    assert.deepEqual([await heard(), await hasFocus(mine)], [["sent 7"], true]);
  });

  await t.test("what is typed in the middle of an action arrives at its end", async () => {
    let response;
    await page.evaluate((url) => (window.slow = url), stage.site.addHandler((_, pending) => (response = pending)));
    const acting = page.use("Slow", "click");
    await until(() => response);
    await page.keyboard.type("a b");
    response.end();
    await acting;
    assert.deepEqual([await mine.inputValue(), await hasFocus(mine)], ["a b", true]);
  });

  await t.test("a dialog that opens after the call is guarded too", async () => {
    await page.evaluate(() => document.querySelector("dialog").showModal());
    await page.keyboard.press("Space");
    assert.deepEqual([await heard(), await page.locator("dialog").isVisible()], [[], true]);
    await page.getByText("Yes").click();
    await until(async () => (await heard())[0]);
  });

  await t.test("a half-typed cell is not committed by a click elsewhere", async () => {
    await page.locator("canvas").dblclick({ position: { x: 120, y: 60 } });
    await page.locator(".container input:focus").press("1");
    await assert.rejects(page.use("Press", "click"), { code: "busy", message: /in a cell/ });
    assert.deepEqual([await heard(), await page.evaluate(() => window.app.events)], [[], []]);
  });
  assert.deepEqual(page.crashes, []);
});
