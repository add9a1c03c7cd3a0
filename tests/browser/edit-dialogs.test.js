// Dialogs and toasts that an app's validators and listeners raise during a write.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { badgeOf } from "../support/badge.js";
import { BASE_LINES, baseWith, useApp } from "../support/browser.js";

describe("a native dialog during an edit", () => {
  const app = useApp();
  const shown = [];
  before(() => void app.page.on("dialog", (dialog) => (shown.push(dialog.message()), dialog.accept())));
  const RAISE_A = "UPDATE t SET n = 31 WHERE id = 'a'";

  test("a validator's alert is the reason for the refusal, also from an async one", async () => {
    for (const isAsync of [false, true]) {
      await app.mount(() => mount({ columns: baseColumns({ n: { editor: validating(() => window.validate()) } }) }));
      await app.run((isAsync) => {
        const refuse = () => (alert("At most 30"), false);
        window.validate = isAsync ? () => new Promise(requestAnimationFrame).then(refuse) : refuse;
      }, isAsync);
      await app.refuses(() => app.edit(RAISE_A, 1), "invalid_value", /The app raised alert\("At most 30"\)\.$/);
    }
    assert.deepEqual(shown, []);
  });

  test("so are its toasts, which a framework draws a moment later", async (t) => {
    await app.mount(() => mount({ columns: baseColumns({ n: { editor: validating((value) => window.validate(value)) } }) }));
    await app.run(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => document.body.insertAdjacentHTML("beforeend", `<p role=alert style="position: fixed; top: 0">${data} is over 30</p>`);
      window.validate = (value) => (port2.postMessage(value), false);
    });
    t.after(() => app.run(() => document.querySelectorAll("[role=alert]").forEach((toast) => toast.remove())));
    const raiseTwo = () => app.edit("UPDATE t SET n = iif(id = 'a', 31, 45) WHERE id IN ('a', 'b')", 2);
    await app.refuses(raiseTwo, "invalid_value", /refuses 31\. Nothing was changed\. The app showed "31 is over 30", "45 is over 30"\.$/);
    await app.run(() => void (window.validate = () => false));
    await app.refuses(raiseTwo, "invalid_value", /Nothing was changed\.$/);
  });

  test("a listener's confirm is accepted only when the call says so, for an undo too", async () => {
    await app.mount(() => {
      mount();
      app.table.on("change_cell_value", ({ currentValue }) => confirm("Change it?") || (app.records[0].n = currentValue));
    });
    const dismissed = { code: "invalid_value", message: /confirm\("Change it\?"\), which was dismissed/ };
    await assert.rejects(app.edit(RAISE_A, 1), dismissed);
    assert.deepEqual(await app.lines(), BASE_LINES);

    const { overlays } = await app.call("vtable_edit", { sql: RAISE_A, expect_records: 1, accept_dialog: true });
    assert.deepEqual(overlays, [{ kind: "confirm", text: "Change it?", accepted: true }]);
    await assert.rejects(app.undo(), dismissed);
    assert.deepEqual(await app.lines(), baseWith("a 31 x"));
    await app.call("page_history", { action: "undo", accept_dialog: true });
    assert.deepEqual([await app.lines(), shown], [BASE_LINES, []]);
  });

  test("one alert for each cell is reported once, and never makes a result too large", async () => {
    await app.mount(() => {
      mount();
      app.table.on("change_cell_value", () => alert("已保存".repeat(100)));
    });
    const sql = "UPDATE t SET n = n + 1";
    assert.deepEqual((await app.edit(sql, 5)).overlays, [{ kind: "alert", text: "已保存".repeat(100) }]);
    assert.equal((await app.call("vtable_edit", { sql, expect_records: 5, max_bytes: 500 })).updated, 5);
    assert.deepEqual([(await app.lines())[0], shown], ["a 32 x", []]);
  });

  test("the user's own dialogs stay theirs: after the call, in a page's tool, and while they are asked", async () => {
    await app.mount(() => mount());
    await app.edit(RAISE_A, 1);
    assert.equal(await app.run(() => confirm("after")), true);
    await app.run(async () => {
      await window.VTableBridge.attachBridge({ tools: [{ name: "send", description: "Sends.", execute: () => confirm("tool") }] });
    });
    assert.equal((await app.call("page_call", { name: "send" })).result, true);

    await app.run(async () => void (await window.VTableBridge.attachBridge({ mode: "ask" })));
    const [badge, undone] = [await badgeOf(app.page), app.undo()];
    await badge.shows(/Approve/);
    assert.equal(await app.run(() => confirm("meanwhile")), true);
    await badge.press("Approve");
    await undone;
    assert.deepEqual(shown, ["after", "tool", "meanwhile"]);
  });
});
