// Whatever takes the hub's real timers to happen. The tests run side by side, each with its own hub.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { attach, edit, openSocket } from "../support/fake-page.js";
import { hubFor, runHub, until } from "../support/programs.js";
import { needsUnix } from "../support/systems.js";
import { connectShim } from "./mcp-client.js";

async function listed(hub) {
  return (await hub.call("page_sessions")).tabs[0];
}

/** A page that takes one call, and from then on answers no ping. */
async function stuckInCall(t, tool, args) {
  const hub = await hubFor(t);
  const page = await attach(hub, "a", { manual: true });
  const outcome = hub.call(tool, args).catch((error) => error);
  const call = await page.nextCall();
  page.isBlocked = true;
  return { hub, page, call, outcome };
}

function keepWorking(t, page) {
  const timer = setInterval(() => page.send("working"), 500);
  t.after(() => clearInterval(timer));
}

describe("deadlines", { concurrency: true }, () => {
  test("a socket that sends no hello is closed", async (t) => {
    const { closed } = await openSocket(await hubFor(t));
    assert.equal((await closed).code, 4408);
  });

  test("the heartbeat keeps a tab's title and responsiveness up to date", async (t) => {
    const hub = await hubFor(t);
    const page = await attach(hub, "a");
    page.info.title = "Renamed";
    await until(async () => (await listed(hub)).title === "Renamed");
    page.isBlocked = true;
    // A browser answers protocol pings for a frozen page, so protocol frames must not count.
    await until(async () => {
      page.socket.pong();
      return !(await listed(hub)).responsive;
    });
    assert.match((await runHub(["status", "--url", hub.url], { home: hub.home })).stdout, /not responding/);
    page.unblock();
    await until(async () => (await listed(hub)).responsive);
  });

  // IvanMurzak/Unity-MCP#945
  test("a write to a blocked page is never sent", async (t) => {
    const hub = await hubFor(t);
    const page = await attach(hub, "a");
    page.isBlocked = true;
    const unresponsive = { code: "unresponsive", status: 503, message: /Nothing was changed.*dialog/ };
    await assert.rejects(hub.call("vtable_edit", edit("a")), unresponsive);
    page.unblock();
    await hub.call("vtable_meta");
    assert.deepEqual(
      page.calls.map(({ tool }) => tool),
      ["vtable_meta"],
    );
  });

  test("reads to a blocked page fail together, and the one that was sent has expired", async (t) => {
    const hub = await hubFor(t);
    const page = await attach(hub, "a");
    page.isBlocked = true;
    const read = () => assert.rejects(hub.call("vtable_meta"), { code: "unresponsive" });
    await Promise.all([read(), read(), read()]);
    assert.equal(page.calls.length, 1);
    assert.ok(page.calls[0].start_by <= page.clock());
  });

  // IvanMurzak/Unity-MCP#945, ahujasid/blender-mcp#279
  test("silence after a write is outcome_unknown, and the write behind it is not sent", async (t) => {
    const { hub, page, call, outcome } = await stuckInCall(t, "vtable_edit", edit("a"));
    await assert.rejects(hub.call("vtable_edit", edit("a")), { code: "unresponsive" });
    assert.equal((await outcome).code, "outcome_unknown");

    page.unblock();
    const next = hub.call("vtable_meta");
    const read = await page.nextCall();
    page.reply(call, { result: { late: true } });
    page.reply(read);
    assert.deepEqual([await next, page.calls.length], [{ tab: "a" }, 2]);
  });

  test("silence in the middle of a read is unresponsive", async (t) => {
    const { outcome } = await stuckInCall(t, "vtable_meta");
    const { code, message } = await outcome;
    assert.equal(code, "unresponsive");
    assert.match(message, /fell silent/);
  });

  test("a working page may take long, but the calls behind it do not wait for ever", async (t) => {
    const { hub, page, call, outcome } = await stuckInCall(t, "vtable_edit", edit("a"));
    keepWorking(t, page);
    await assert.rejects(hub.call("vtable_edit", edit("a")), { code: "timeout", message: /other calls/ });
    page.reply(call);
    assert.deepEqual([await outcome, page.calls.length], [{ tab: "a" }, 1]);
  });

  for (const [tool, args, code] of [
    ["vtable_meta", {}, "timeout"],
    ["vtable_edit", edit("a"), "outcome_unknown"],
  ]) {
    test(`${tool} that never finishes is ${code}`, async (t) => {
      const { page, outcome } = await stuckInCall(t, tool, args);
      keepWorking(t, page);
      const error = await outcome;
      assert.equal(error.code, code);
      assert.match(error.message, /did not finish/);
    });
  }

  test("a page that stops reading its socket does not stop the deadlines", async (t) => {
    const hub = await hubFor(t);
    const page = await attach(hub, "a");
    page.socket.pause();
    t.after(() => page.socket.terminate());
    for (let round = 0; round < 4; round++) {
      await assert.rejects(hub.call("vtable_query", { sql: "x".repeat(4_000_000) }), { code: "unresponsive" });
    }
  });

  test("a suspended hub is reported, not waited for", needsUnix("signals"), async (t) => {
    const hub = await hubFor(t);
    process.kill(hub.pid, "SIGSTOP");
    try {
      const shim = await connectShim(t, hub);
      assert.ok((await shim.request("tools/list")).tools.length > 0);
      await assert.rejects(shim.call("page_sessions"), { code: "no_hub", message: /suspended/ });
    } finally {
      process.kill(hub.pid, "SIGCONT");
    }
  });

  test("--exit-when-idle waits for the last tab to leave", async (t) => {
    const hub = await hubFor(t, { args: ["--exit-when-idle", "5"] });
    const page = await attach(hub, "a");
    await until(() => page.pings.length >= 4);
    await page.leave();
    assert.equal((await hub.exited).code, 0);
  });
});
