// ui_snapshot and ui_interact on the same form in two component libraries, judged by the framework's own state.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { bridgeTag, useStage, TRUSTED } from "../support/browser.js";
import { hide, openUi, withUi } from "../support/interacting.js";
import { until } from "../support/programs.js";
import { kitTag } from "../support/watching.js";

const stage = useStage();

for (const kit of ["ant-design", "element-plus"]) {
  describe(`a form in ${kit}`, () => {
    let tag;
    before(async () => (tag = await kitTag(`${kit}-form`)));
    async function open(t) {
      const page = await openUi(stage, t, tag);
      await page.waitForSelector("h1");
      t.after(() => assert.deepEqual(page.crashes, []));
      return Object.assign(page, { state: () => page.evaluate(() => JSON.parse(JSON.stringify(window.state()))) });
    }

    test("is listed by its labels, filled, refused and submitted", async (t) => {
      const page = await open(t);
      const outline = (await page.outline()).filter((line) => !/Show|Increase|Decrease/.test(line));
      assert.deepEqual(outline, [
        ...["heading New order", "textbox Customer", "textbox Remark", "spinbutton Quantity", "textbox PIN", "combobox City", "combobox Item"],
        ...["combobox Supplier", "combobox Tags", "checkbox Urgent", "switch Insured", "textbox Code", "button 确定", "button Ship"],
      ]);
      assert.equal((await page.control("City")).value, undefined, "a placeholder is no value");

      await page.act("click", { role: "button", name: "确定" });
      await until(async () => (await page.control("Customer")).error === "Name the customer");

      await page.use("Customer", "fill", "first try");
      const filled = await page.use("Customer", "fill", "仓库 A");
      assert.deepEqual([filled.as_given, filled.element.value, filled.trusted], [true, "仓库 A", TRUSTED]);
      await page.use("Remark", "fill", "two\nlines");
      await page.use("Quantity", "fill", "12");
      for (const name of ["Urgent", "Urgent", "Insured"]) assert.ok((await page.use(name, "fill", "true")).element.states.includes("checked"));
      const changed = await page.use("Code", "fill", "ab");
      assert.deepEqual([changed.as_given, changed.element.value], [false, "AB"]);

      const { overlays } = await page.use("Customer", "press", "Enter");
      assert.deepEqual(overlays.map(({ kind, text }) => [kind, text]), [["toast", "Order saved"]]);
      const expected = { customer: "仓库 A", remark: "two\nlines", quantity: 12, urgent: true, insured: true, code: "AB", submitted: true };
      const state = await page.state();
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, state[key]])), expected);
    });

    test("never shows a password, even one that the page shows", async (t) => {
      const page = await open(t);
      await page.fill("[type=password]", "hunter2");
      await page.click(".ant-input-password-icon, .el-input__password");
      await page.waitForSelector("[type=password]", { state: "detached" });
      const results = [await page.snapshot(), await page.use("PIN", "fill", "hunter3"), await page.act("click", { css: "input" }).catch(String)];
      assert.doesNotMatch(JSON.stringify(results), /hunter/);
      assert.deepEqual([results[1].as_given, results[1].element.states.slice(-2), (await page.state()).pin], [true, ["password", "filled"], "hunter3"]);
    });

    test("chooses from virtual, searchable, remote and multiple selects", async (t) => {
      const page = await open(t);
      assert.equal((await page.use("City", "select", "City 15")).element.value, "City 15");
      assert.equal((await page.state()).city, "c15");
      await page.use("City", "select", "zanzibar");
      await page.use("Item", "select", "Bolt M8");
      await page.use("Supplier", "select", "Acme");
      for (const tag of ["Cold", "Fragile", "Cold"]) await page.use("Tags", "select", tag);
      const { city, item, supplier, tags } = await page.state();
      assert.deepEqual({ city, item, supplier, tags }, { city: "c202", item: "i1", supplier: "s1", tags: ["t1", "t0"] });
    });

    test("leaves a select as it was when the option is missing, disabled or ambiguous", async (t) => {
      const page = await open(t);
      await page.use("Item", "select", "Washer");
      const before = await page.state();
      await assert.rejects(page.use("City", "select", "Springfield"), { code: "ambiguous", message: /"Springfield", "Springfield"\./ });
      await assert.rejects(page.use("City", "select", "Atlantis"), { code: "invalid_value" });
      await assert.rejects(page.use("Item", "select", "Bolt"), { code: "ambiguous", message: /"Bolt M8 zinc", "Bolt M8"/ });
      await assert.rejects(page.use("Item", "select", "Rivet"), { code: "not_found", message: /"Nut 17" and 13 more/ });
      assert.deepEqual(await page.state(), before);
      await until(async () => (await page.snapshot()).overlay === null);
      assert.equal((await page.control("Item")).value, "Washer");
    });

    test("keeps to the top layer", async (t) => {
      const page = await open(t);
      await page.use("Ship", "click");
      const { overlay, controls } = await page.snapshot();
      assert.deepEqual([overlay.kind, overlay.text.startsWith("Ship the order?")], ["modal", true]);
      assert.deepEqual(controls.map(({ name }) => name).filter((name) => /Depot|Customer|^Ship$/.test(name)), ["Depot", "Ship"]);
      assert.ok(await page.control("Customer", { scope: "page" }));
      await assert.rejects(page.use("Customer", "fill", "x", { timeout_ms: 0 }), { code: "covered", message: /covered by div.*(modal|dialog)/ });

      await assert.rejects(page.use("Depot", "select", "Nowhere"), { code: "not_found" });
      await page.use("Depot", "click");
      assert.deepEqual((await page.outline()).slice(0, 3), ["option Springfield", "option Atlantis", "option City 2"]);
      await page.use("Depot", "select", "City 99");
      await page.use("Ship", "click");
      const { depot, shipped, customer } = await page.state();
      assert.deepEqual([depot, shipped, customer], ["c99", true, undefined]);
    });

    test("works in a hidden tab, or says why not", async (t) => {
      const page = withUi(await stage.attachUnwatched(stage.site.add(tag + bridgeTag(stage.hub)), t));
      await until(() => page.control("Customer"));
      await hide(stage, page);
      assert.equal((await page.use("Code", "fill", "ab")).element.value, "AB");
      const outcome = await page.use("City", "select", "City 150").then(({ element }) => element.value, ({ message }) => message);
      assert.match(outcome, /^City 150$|tab is in the background/);
    });
  });
}
