// What an action reports of the overlays and native dialogs that it caused.
/* global show, put, toast */

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { useStage } from "../support/browser.js";
import { until } from "../support/programs.js";
import { answeringPage, kitTag, openAnswering } from "../support/watching.js";

const stage = useStage();

for (const kit of ["ant-design", "element-plus"]) {
  describe(`with ${kit}`, () => {
    let page, tag;
    before(async () => (page = await openAnswering(stage, undefined, (tag = await kitTag(kit)))));
    after(async () => {
      await page.close();
      assert.deepEqual(page.crashes, []);
    });
    const events = async () => (await page.call("ui_events", { kind: "overlay" })).events.map(({ overlay }) => overlay);
    /** The one overlay that opens, which is then closed again. */
    async function opened(name) {
      const { overlays, settled } = await page.act(`() => show.${name}()`);
      await page.evaluate(() => show.nothing());
      await until(async () => (await events()).at(-1).gone);
      assert.deepEqual([overlays.length, settled], [1, undefined], JSON.stringify(overlays));
      return overlays[0];
    }

    test("a menu that is part of the layout is no overlay", async () => assert.deepEqual(await events(), []));

    test("a modal gives its title, text and buttons each time that it is shown", async () => {
      for (let time = 0; time < 2; time++) {
        const { kind, title, text, buttons } = await opened("modal");
        assert.deepEqual([kind, title, text, buttons.slice(-2)], ["modal", "Edit order", "Password Too short", ["Cancel", "OK"]]);
      }
    });

    test("a drawer, a popover and a tooltip are told apart", async () => {
      for (const [name, expected] of Object.entries({ drawer: "Shipped on Monday", popover: "Sure?", tooltip: "Net of tax" })) {
        const { kind, text } = await opened(name);
        assert.deepEqual([kind, text], [name, expected]);
      }
    });

    test("a list of options is one item", async () => {
      assert.deepEqual(await opened("select"), { kind: "dropdown", text: "City 0 | City 1 | City 2", count: 3 });
      assert.deepEqual(await opened("menu"), { kind: "dropdown", text: "Rename | Archive", count: 2 });
      const { text, more } = await opened("longSelect");
      assert.deepEqual([text.startsWith("City 0 | City 1 |"), more], [true, true]);
    });

    test("a second toast with the same text is reported, and the first is not again", async () => {
      for (let time = 0; time < 2; time++) assert.deepEqual(await page.caused(() => show.toast()), ["toast: Saved"]);
      const [{ kind, title, text }] = (await page.act(() => show.notification())).overlays;
      assert.deepEqual([kind, title, text], ["notification", "Export ready", "3 rows"]);
    });

    test("the action returns once a dialog has finished opening", async () => {
      const [{ kind, title, text }] = (await page.act(() => void show.confirm())).overlays;
      assert.deepEqual([kind, title, text], ["modal", "Delete it?", "This is final."]);
      const moving = () => document.getAnimations().filter(({ effect }) => effect.target.matches(".ant-modal, .el-overlay-message-box")).length;
      assert.equal(await page.evaluate(moving), 0);
    });

    test("a hidden tab reports them too, and says that it is hidden", async (t) => {
      const script = `<script>answer = () => show.modal(); document.onvisibilitychange = () => put("<p>Now hidden</p>")</script>`;
      const hidden = await stage.attachUnwatched(answeringPage(stage, tag + script), t);
      // Freezing hides the page, and it stays hidden when it is woken.
      for (const state of ["frozen", "active"]) await hidden.send("Page.setWebLifecycleState", { state });
      await until(() => hidden.call("ui_wait", { text: "Now hidden" }).catch(() => false));
      await hidden.call("ui_wait", { text: "Edit order", gone: true, timeout_ms: 0 });
      await stage.hub.call("page_attach", { tab: hidden.tab });
      const { overlays, tab_hidden } = await hidden.call("vtable_cell_click", { col: 0, row: 1 });
      assert.deepEqual([overlays.map(({ title }) => title), tab_hidden], [["Edit order"], true]);
      await hidden.call("ui_wait", { text: "Edit order" });
      await assert.rejects(hidden.call("ui_wait", { text: "Never", timeout_ms: 1200 }), { code: "timeout", message: /tab is hidden/ });
    });
  });
}

describe("with no library", () => {
  test("ARIA, <dialog> and popover are enough, and what lies in the flow is left out", async (t) => {
    const page = await openAnswering(stage, t, "<div popover id=hint>A hint</div>");
    assert.deepEqual(await page.caused(() => put("<div role=alert>Inline</div>")), []);
    assert.deepEqual(await page.caused(() => window.hint.showPopover()), ["popover: A hint"]);
    const list = () => put("<ul role=listbox style='position:absolute;top:0;right:0'><li role=option>A<li role=option>B</ul>");
    assert.deepEqual(await page.caused(list), ["dropdown: A | B"]);
    const { overlays } = await page.act(() => put("<dialog><h2>Leave?</h2>Unsaved work<p><button>Stay</button></dialog>").showModal());
    assert.deepEqual(overlays, [{ kind: "modal", title: "Leave?", text: "Unsaved work", buttons: ["Stay"] }]);
  });

  test("a toast that has gone, and one in a reused container", async (t) => {
    const page = await openAnswering(stage, t, "<div id=live role=status style='position:fixed;right:0;padding:9px'></div>");
    const brief = () => setTimeout((shown) => shown.remove(), 30, toast("Brief"));
    assert.deepEqual((await page.act(brief)).overlays, [{ kind: "toast", text: "Brief", gone: true }]);
    for (let time = 0; time < 2; time++) assert.deepEqual(await page.caused(() => (window.live.textContent = "Saved")), ["toast: Saved"]);
    assert.deepEqual(await page.caused(() => {}), []);
  });

  test("in a frame and a shadow root that the action made", async (t) => {
    const page = await openAnswering(stage, t);
    const url = stage.site.add("<div role=alert style='position:fixed'>Loaded</div><script>top.answered = confirm('Resume?')</script>");
    const { overlays } = await page.act(`() => put("<iframe title=Stock src='${url}'></iframe>")`);
    assert.deepEqual(overlays, [
      { kind: "confirm", text: "Resume?", accepted: false, frame: "Stock" },
      { kind: "toast", text: "Loaded", frame: "Stock" },
    ]);
    const shadowed = () => (put("<div></div>").attachShadow({ mode: "open" }).innerHTML = "<p role=alert style='position:fixed;top:0;right:0'>Inside");
    assert.deepEqual(await page.caused(shadowed), ["toast: Inside"]);
  });

  test("VTable's own menu and tooltip", async (t) => {
    const page = await openAnswering(stage, t, "<script>mount({ menu: { contextMenuItems: ['Copy', 'Paste'] }, tooltip: { renderMode: 'html' } }).on('click_cell', () => answer())</script>");
    const tip = () => setTimeout(() => app.table.showTooltip(1, 1, { content: "A number", referencePosition: { rect: app.table.getVisibleCellRangeRelativeRect({ col: 1, row: 1 }) } }));
    assert.deepEqual(await page.caused(tip), ["tooltip: A number"]);
    for (const col of [2, 0]) assert.deepEqual(await page.caused(() => {}, { button: "right", col }), ["dropdown: Copy | Paste"]);
  });

  test("what is typed in a field that only keeps autofill away is no password", async (t) => {
    // Ant Design's select has such a search box.
    const fields = "<input role=combobox autocomplete=new-password value=Acme><label>New password <input autocomplete=new-password value=hunter2></label>";
    const page = await openAnswering(stage, t, fields);
    assert.deepEqual(await page.caused(() => toast("Acme hunter2")), ["toast: Acme ***"]);
  });

  test("a password is not repeated, and a flood fits the smallest result", async (t) => {
    const page = await openAnswering(stage, t, "<input type=password value=hunter2>");
    assert.deepEqual(await page.caused(() => toast("hunter2 is wrong")), ["toast: *** is wrong"]);
    const flood = await page.act(() => Array.from({ length: 30 }, () => toast("仓".repeat(40))), { max_bytes: 500 });
    assert.equal(flood.overlays.length + flood.overlays_left_out, 30);
  });

  test("a page adds a profile of its own, which is checked", async (t) => {
    const page = await openAnswering(stage, t);
    const attach = (profile) => page.evaluate((profile) => window.VTableBridge.attachBridge({ profile }).then(() => "ok", (error) => error.message), profile);
    const snack = () => put("<div class=snack>Done</div>").classList.add("up");
    assert.deepEqual(await page.caused(snack), []);
    assert.match(await attach({ toasts: [".snack"] }), /unknown field `toasts`/);
    assert.match(await attach({ toast: ".snack" }), /expected a sequence/);
    for (const wrong of ["..snack", "div[a", ":is(a", ""]) assert.match(await attach({ toast: [wrong] }), /not a CSS selector/);
    assert.equal(await attach({ toast: [".snack.up, .other"] }), "ok");
    assert.deepEqual(await page.caused(snack), ["toast: Done"]);
  });
});

describe("native dialogs", () => {
  test("are reported, and accepted only on request", async (t) => {
    const page = await openAnswering(stage, t);
    const ask = () => (window.answers = [confirm("Delete 1000 rows?"), prompt("Name?", "Ann"), alert("Done")]);
    for (const [accept_dialog, answers] of [[undefined, [false, null, undefined]], [true, [true, "Ann", undefined]]]) {
      const accepted = accept_dialog ?? false;
      assert.deepEqual((await page.act(ask, { accept_dialog })).overlays, [
        { kind: "confirm", text: "Delete 1000 rows?", accepted },
        { kind: "prompt", text: "Name?", accepted },
        { kind: "alert", text: "Done" },
      ]);
      assert.deepEqual(await page.evaluate(() => window.answers), answers);
    }
  });

  test("are caught after a short timer and a request, and left to the user afterwards", async (t) => {
    const page = await openAnswering(stage, t, "<script>own = [confirm, alert, prompt, setTimeout]</script>");
    const isRestored = () => page.evaluate(() => [confirm, alert, prompt, setTimeout].every((now, n) => now === window.own[n]));
    assert.deepEqual(await page.caused(() => setTimeout(() => fetch("/0.html").then(() => confirm("Late?")), 180)), ["confirm: Late?"]);
    assert.equal(await isRestored(), true);
    await assert.rejects(page.act(() => {}, { item: "No such item" }), { code: "not_found" });
    assert.equal(await isRestored(), true);
  });
});
