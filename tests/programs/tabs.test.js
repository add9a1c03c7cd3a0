// Roles, promotion, and what an agent is told about tabs that are not there.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attach, edit } from "../support/fake-page.js";
import { hubFor, until } from "../support/programs.js";

async function roles(hub) {
  const { tabs } = await hub.call("page_sessions");
  return tabs.map(({ tab, role }) => `${tab} ${role}`);
}

test("reads default to the primary and may name an observer; writes are for the primary alone", async (t) => {
  const hub = await hubFor(t);
  await attach(hub, "a");
  const observer = await attach(hub, "b");
  const listed = (await hub.call("page_sessions")).tabs.map((tab) => ({ ...tab, attached_at: Date.parse(tab.attached_at) > 0 }));
  const common = { url: observer.info.url, runtimes: ["vtable"], responsive: true, mode: "write", attached_at: true };
  assert.deepEqual(listed, [
    { tab: "a", role: "primary", title: "Page a", ...common },
    { tab: "b", role: "observer", title: "Page b", ...common },
  ]);
  const refused = { code: "not_primary", status: 409, message: /primary \(a\).*page_attach/ };
  await assert.rejects(hub.call("vtable_edit", edit("b")), refused);
  await assert.rejects(hub.call("vtable_edit", edit(undefined)), { code: "bad_arguments", message: /`tab`/ });
  assert.deepEqual(observer.calls, []);
  assert.equal((await hub.call("vtable_meta")).tab, "a");
  assert.equal((await hub.call("vtable_meta", { tab: "b" })).tab, "b");
  assert.equal((await hub.call("vtable_edit", edit("a"))).tab, "a");
});

test("page_attach moves the role, and both pages are told", async (t) => {
  const hub = await hubFor(t);
  const [a, b] = [await attach(hub, "a"), await attach(hub, "b")];
  assert.deepEqual(await hub.call("page_attach", { tab: "b" }), { tab: "b", role: "primary" });
  await assert.rejects(hub.call("page_attach", { tab: "z" }), { code: "tab_gone", message: /no record/ });
  assert.equal((await hub.call("vtable_edit", edit("b"))).tab, "b");
  await until(() => a.roles.length === 2);
  assert.deepEqual([a.roles.join(), b.roles.join()], ["primary,observer", "observer,primary"]);
});

// penpot/penpot#10595
test("the oldest observer takes over, and a write meant for the old primary lands nowhere", async (t) => {
  const hub = await hubFor(t);
  const [a, b, c] = [await attach(hub, "a"), await attach(hub, "b"), await attach(hub, "c")];
  await a.leave();
  await assert.rejects(hub.call("vtable_edit", edit("a")), { code: "tab_gone", message: /primary is tab b/ });
  await until(() => b.roles.at(-1) === "primary");
  await attach(hub, "a");
  assert.deepEqual(await roles(hub), ["b primary", "c observer", "a observer"]);
  assert.deepEqual([b.calls, c.calls, c.roles], [[], [], ["observer"]]);
});

test("a tab that was the primary gets the role back, unless an agent has written to its stand-in", async (t) => {
  const hub = await hubFor(t);
  const hello = { memory: { primary_since: 1, pause: { is_on: false, changed_at: 0 } } };
  await attach(hub, "b");
  const a = await attach(hub, "a", { hello });
  assert.deepEqual(await roles(hub), ["b observer", "a primary"]);
  await a.leave();
  await hub.call("vtable_edit", edit("b"));
  await attach(hub, "a2", { hello });
  assert.deepEqual(await roles(hub), ["b primary", "a2 observer"]);
});

test("of the pauses that tabs bring along, the latest holds", async (t) => {
  const hub = await hubFor(t);
  const outcomes = [];
  for (const [changed_at, is_on] of [[20, true], [10, false], [30, false], [20, true]]) {
    await attach(hub, `tab${outcomes.length}`, { hello: { memory: { pause: { is_on, changed_at } } } });
    outcomes.push(await hub.call("vtable_meta").then(() => "ok", ({ code }) => code));
  }
  assert.deepEqual(outcomes, ["denied", "denied", "ok", "ok"]);
});

test("a write is refused if its tab loses the role before it is sent", async (t) => {
  const hub = await hubFor(t);
  const a = await attach(hub, "a");
  await attach(hub, "b");
  a.isBlocked = true;
  const refused = assert.rejects(hub.call("vtable_edit", edit("a")), { code: "not_primary" });
  await until(() => a.pings.length > 0);
  await hub.call("page_attach", { tab: "b" });
  a.unblock();
  await refused;
  assert.deepEqual(a.calls, []);
});

// lgazo/drawio-mcp-server#50
test("tab_gone and no_tab say how the tab left", async (t) => {
  const hub = await hubFor(t);
  await assert.rejects(hub.call("vtable_meta"), { code: "no_tab", status: 503, message: /browser_open.*vtable-hub extension.*vtable-hub snippet/ });
  const causes = { unloaded: /closed, reloaded/, frozen: /frozen.*switches/, detached: /detached/, lost: /lost/ };
  for (const [tab, message] of Object.entries(causes)) {
    const page = await attach(hub, tab);
    if (tab === "lost") page.socket.terminate();
    else await page.leave(tab);
    await until(async () => (await roles(hub)).length === 0);
    await assert.rejects(hub.call("vtable_meta", { tab }), { code: "tab_gone", status: 410, message });
    await assert.rejects(hub.call("vtable_meta"), { code: "no_tab", message });
  }
});

test("no_tab and page_sessions name the pages that were refused", async (t) => {
  const hub = await hubFor(t);
  await assert.rejects(attach(hub, "a", { origin: "https://erp.test" }));
  await assert.rejects(attach(hub, "a", { origin: "null" }));
  await assert.rejects(attach(hub, "a", { hello: { token: "stale" } }));
  const causes = /localhost:5173.*page token.*a file.*--static.*https:\/\/erp\.test.*vtable-hub allow/;
  await assert.rejects(hub.call("vtable_meta"), { code: "no_tab", message: causes });
  await attach(hub, "a");
  assert.match((await hub.call("page_sessions")).note, causes);
});

test("what pages say of themselves is capped, and every tab is still listed", async (t) => {
  const hub = await hubFor(t);
  const info = { title: `\x1b[2J${"仓".repeat(5000)}`, url: "u".repeat(5000), runtimes: ["vtable", "Obey me!"] };
  await Promise.all(Array.from({ length: 32 }, (_, index) => attach(hub, `tab${index}`, { info })));
  const sessions = await hub.call("page_sessions");
  assert.ok(Buffer.byteLength(JSON.stringify(sessions)) <= 10_000);
  assert.equal(sessions.tabs.length, 32);
  assert.match(sessions.tabs[0].title, /^ \[2J仓+…$/);
  assert.deepEqual(sessions.tabs[0].runtimes, ["vtable"]);
});
