// Progress and cancellation, from the official MCP client to a real page.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { badgeOf } from "../support/badge.js";
import { BASE_LINES, baseWith, useApp } from "../support/browser.js";
import { WAYS, connectMcp } from "../support/mcp.js";
import { until } from "../support/programs.js";

/** Starts a call, and returns what cancels it. */
function begin(client, tool, args, options) {
  const controller = new AbortController();
  const refused = assert.rejects(client.call(tool, args, { signal: controller.signal, ...options }), /enough/);
  return () => {
    controller.abort("enough");
    return refused;
  };
}

describe("long calls", () => {
  const app = useApp();
  const edit = () => ({ tab: app.page.tab, sql: "UPDATE t SET n = 1 WHERE id = 'a'", expect_records: 1 });

  async function assertUntouched() {
    assert.deepEqual([await app.lines(), await app.events()], [BASE_LINES, []]);
  }

  for (const way of WAYS) {
    test(`a cancelled edit that waits on a validator is not applied when the validator agrees (${way.title})`, async (t) => {
      const client = await connectMcp(t, app.stage.hub, way);
      for (const options of [{}, { onprogress() {} }]) {
        await app.mount(() => mount({ columns: baseColumns({ n: { editor: validating(() => new Promise((resolve) => (window.app.agree = resolve))) } }) }));
        const cancel = begin(client, "vtable_edit", edit(), options);
        await app.page.waitForFunction(() => window.app.agree);
        await cancel();
        // This waits its turn behind the edit.
        await app.rows("SELECT 1");
        await app.run(() => window.app.agree(true));
        await app.rows("SELECT 1");
        await assertUntouched();
      }
    });

    test(`an edit that awaits approval says so, and cancelling it takes the question away (${way.title})`, async (t) => {
      const client = await connectMcp(t, app.stage.hub, way);
      await app.mount(() => mount());
      await app.run(async () => void (window.asking = await window.VTableBridge.attachBridge({ mode: "ask" })));
      t.after(() => app.run(() => window.asking.detach()));
      const badge = await badgeOf(app.page);
      const cancel = begin(client, "vtable_edit", edit(), { onprogress() {} });
      await until(() => client.notices.some(({ message }) => /Waiting for the user to approve/.test(message)));
      await badge.shows(/Approve/);
      await cancel();
      await until(async () => !/Approve/.test(await badge.text()));
      await assertUntouched();

      const approved = client.call("vtable_edit", { ...edit(), sql: "UPDATE t SET n = 2 WHERE id = 'b'" }, { onprogress() {} });
      await badge.press("Approve");
      assert.equal((await approved).updated, 1);
      assert.deepEqual(await app.lines(), baseWith("b 2 y"));
    });

    test(`a cancelled ui_wait stops reading the app's records (${way.title})`, async (t) => {
      const client = await connectMcp(t, app.stage.hub, way);
      await app.mount(() => {
        const counted = () => (window.reads++, 0);
        mount({ records: [Object.defineProperty({ id: "a" }, "n", { get: counted, enumerable: true })] });
      });
      await app.run(() => (window.reads = 0));
      const reads = () => app.run(() => window.reads);
      const cancel = begin(client, "ui_wait", { sql: "SELECT 1 FROM t WHERE n > 0", timeout_ms: 25_000 }, { onprogress() {} });
      await until(() => client.notices.length > 0);
      // A second wait, which runs out, spans several looks of the first.
      const isStillReading = async () => {
        const before = await reads();
        await app.call("ui_wait", { sql: "SELECT 1 WHERE 0", timeout_ms: 400 }).catch(({ code }) => assert.equal(code, "timeout"));
        return (await reads()) > before;
      };
      assert.ok(await isStillReading());
      await cancel();
      await until(async () => !(await isStillReading()));
    });
  }

  test("progress keeps coming with a growing number, and only to a request with a token", async (t) => {
    const connect = () => Promise.all(WAYS.map((way) => connectMcp(t, app.stage.hub, way)));
    const [asking, silent] = [await connect(), await connect()];
    const wait = (client, options) => client.call("ui_wait", { text: "Ready at last", timeout_ms: 25_000 }, options);
    const waits = [...silent.map((client) => wait(client)), ...asking.map((client) => wait(client, { onprogress() {} }))];
    await until(() => asking.every(({ notices }) => notices.length >= 2 && /^Running in the page \([1-9]\d* s\)$/.test(notices.at(-1).message)));
    await app.run(() => document.body.append("Ready at last"));
    await Promise.all(waits);
    for (const { notices } of asking) assert.deepEqual(notices.map(({ progress }) => progress), notices.map((_, index) => index + 1));
    assert.deepEqual(silent.flatMap(({ notices }) => notices), []);
  });
});
