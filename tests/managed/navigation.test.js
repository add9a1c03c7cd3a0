// Following a page through links, popups and dialogs, and hearing it from the start.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bridgeTag, tabsOf, useStage } from "../support/browser.js";
import { managingHub, onOtherSite } from "../support/managed.js";
import { until } from "../support/programs.js";

const stage = useStage({ trusted: true });
const click = (tab, name, more) => stage.hub.call("ui_interact", { tab, action: "click", name, ...more });
const roleOf = async (tab) => (await tabsOf(stage.hub)).find((own) => own.tab === tab)?.role;
const EARLY = "<script>window.wasFirst = 'VTableBridge' in window</script>";

test("an action that navigates reports the new tab, which keeps the role", async (t) => {
  await stage.open(stage.site.add("A bystander"), t);
  const last = onOtherSite(stage.site.add(`${EARLY}<p>Arrived</p>`));
  // The server answers only after the page has had time to settle.
  const slow = stage.site.addHandler((_, response) => setTimeout(() => response.writeHead(302, { location: last }).end(), 600));
  const next = stage.site.add(`${EARLY}<form action="${slow}"><input aria-label="Name"></form>`);
  const page = await stage.open(stage.site.add(`<a href="${next}">Next</a>`), t);
  const first = await click(page.tab, "Next");
  assert.deepEqual([first.navigated, first.trusted, await page.evaluate(() => window.wasFirst)], [{ from: page.tab, url: next }, true, true]);
  const second = await stage.hub.call("ui_interact", { tab: first.tab, action: "press", name: "Name", value: "Enter" });
  assert.deepEqual([second.navigated.url, await roleOf(second.tab), await page.evaluate(() => window.wasFirst)], [last, "primary", true]);
  await assert.rejects(click(first.tab, "Next"), { code: "tab_gone" });
});

test("the steps of a page_run follow their tab from page to page", async (t) => {
  const next = stage.site.add("<button onclick='window.wasPressed = true'>Press</button>");
  const first = stage.site.add(`<a href="${next}">Next</a>`);
  const page = await stage.open(stage.site.add("Start"), t);
  const clicks = ["Next", "Press"].map((name) => ({ tool: "ui_interact", args: { action: "click", name } }));
  const { tab } = await page.call("page_run", { steps: [{ tool: "browser_open", args: { url: first } }, ...clicks] });
  assert.deepEqual([tab === page.tab, await roleOf(tab), await page.evaluate(() => window.wasPressed)], [false, "primary", true]);
});

test("a download, an empty answer and a route of the app's own keep the tab", async (t) => {
  const empty = stage.site.addHandler((_, response) => response.writeHead(204).end());
  const file = stage.site.addHandler((_, response) => response.writeHead(200, { "content-disposition": "attachment" }).end("x"));
  const page = await stage.open(stage.site.add(`<a href="${empty}">Empty</a> <a href="${file}">File</a> <a href="#route">Route</a>`), t);
  for (const name of ["Empty", "File", "Route"]) {
    const { tab, navigated } = await click(page.tab, name);
    assert.deepEqual([tab, navigated], [page.tab, undefined], name);
  }
});

test("a wait goes on in the next page", async (t) => {
  const page = await stage.open(stage.site.add("Signing in"), t);
  const waiting = page.call("ui_wait", { text: "Welcome", timeout_ms: 15_000 });
  await page.call("ui_snapshot");
  await page.goto(stage.site.add("Welcome"));
  assert.notEqual((await waiting).tab, page.tab);
});

for (const [how, opener] of [
  ["window.open", (url) => `<button onclick="window.open('${url}')">Open</button>`],
  ["a link to another site", (url) => `<a href="${onOtherSite(url)}" target="_blank">Open</a>`],
]) {
  test(`a popup from ${how} has the bridge before its own scripts`, async (t) => {
    const hub = await managingHub(t);
    const { tab } = await hub.open(stage.site.add(opener(stage.site.add(`${EARLY}<script>console.log(wasFirst)</script>`))), { headless: true });
    const { opened } = await hub.call("ui_interact", { tab, action: "click", name: "Open" });
    assert.equal((await hub.call("ui_events", { tab: opened[0].tab, kind: "console" })).events[0].text, "true");
  });

  test(`a popup from ${how} is a tab beside another debugger too, and gives the role back when it closes`, async (t) => {
    await stage.open(stage.site.add("A bystander"), t);
    const page = await stage.open(stage.site.add(opener(stage.site.add(`<button onclick="window.close()">Done</button>`))), t);
    const [popup, { tab, opened }] = await Promise.all([page.waitForEvent("popup"), click(page.tab, "Open")]);
    assert.deepEqual([tab, opened.length, opened[0].url], [page.tab, 1, popup.url()]);
    await stage.hub.call("page_attach", { tab: opened[0].tab });
    const done = await click(opened[0].tab, "Done");
    assert.deepEqual([done.closed, done.tab, await roleOf(page.tab)], [true, page.tab, "primary"]);
  });
}

test("no dialog blocks a call, and none is accepted unasked", async (t) => {
  const next = stage.site.add("Left");
  const script = "alert('Hello'); window.answer = confirm('Delete 1000 rows?'); onbeforeunload = (event) => event.preventDefault()";
  const page = await stage.open(stage.site.add(`<script>${script}</script><a href="${next}">Leave</a>`), t);
  const { events } = await page.call("ui_events", { kind: "overlay" });
  assert.deepEqual(events.map(({ overlay }) => overlay), [{ kind: "alert", text: "Hello" }, { kind: "confirm", text: "Delete 1000 rows?", accepted: false }]);
  assert.equal(await page.evaluate(() => window.answer), false);
  const stayed = await click(page.tab, "Leave");
  assert.deepEqual([stayed.tab, stayed.overlays], [page.tab, [{ kind: "confirm", text: "Leave this page?", accepted: false }]]);
  assert.equal((await click(page.tab, "Leave", { accept_dialog: true })).navigated.url, next);
});

test("the console and the requests are there from the start, with no secret", async (t) => {
  const api = stage.site.addHandler((_, response) => response.writeHead(500, { "set-cookie": "id=SECRET" }).end("SECRET"));
  const script = `console.log("Starting %s", "up", { password: "SECRET" }); console.error(new Error("Early \\ud83d"));
    fetch("${api}?key=SECRET", { method: "POST", body: "SECRET", headers: { authorization: "SECRET" } }).then(() => (document.title = "Done")); missing()`;
  const url = stage.site.add(`<script>${script}</script>`);
  const page = await stage.open(url, t);
  await page.waitForFunction(() => document.title === "Done");
  const read = async (args) => (await page.call("ui_events", args)).events.map((event) => [event.level ?? event.method, event.text ?? event.url, event.status]);
  await until(async () => (await read({ kind: "network" })).length === 2);
  assert.deepEqual(await read({ kind: "network" }), [["GET", url, 200], ["POST", api, 500]]);
  const lines = await read({ kind: "console" });
  assert.deepEqual(lines.map(([level]) => level), ["log", "error", "uncaught"]);
  assert.match(lines.map(([, text]) => text).join("\n"), /^Starting up \[object\]\nError: Early .*\nReferenceError: missing is not defined$/);
  assert.deepEqual((await read({ failures: true })).map(([level]) => level), ["error", "uncaught", "POST"]);
  assert.doesNotMatch(JSON.stringify(await page.call("ui_events")), /SECRET/);

  await page.evaluate(() => [...Array(5000)].forEach((_, line) => console.log(line)));
  await until(async () => (await page.call("ui_events", { kind: "console" })).dropped);
  assert.equal((await read({ failures: true })).length, 3);
});

test("a page that attaches the bridge itself is one tab, and its options hold", async (t) => {
  const page = await stage.open(stage.site.add(`<button>Go</button>${bridgeTag(stage.hub)}`), t);
  await page.evaluate(async () => void (window.own = await window.VTableBridge.attachBridge({ mode: "read" })));
  await assert.rejects(click(page.tab, "Go"), { code: "denied" });
  await page.evaluate(() => window.own.detach());
  assert.deepEqual([(await click(page.tab, "Go")).trusted, (await tabsOf(stage.hub)).length], [true, 1]);
});

test("a page that crashes fails its calls, and can be loaded again", async (t) => {
  const url = stage.site.add("Alive");
  const page = await stage.open(url, t);
  const waiting = assert.rejects(page.call("ui_wait", { text: "never", timeout_ms: 25_000 }), { code: "tab_gone", message: /crashed/ });
  await page.call("ui_snapshot");
  (await stage.context.newCDPSession(page)).send("Page.crash").catch(() => {});
  await waiting;
  const { tab } = await stage.hub.call("browser_open", { url, tab: page.tab });
  await stage.hub.call("ui_wait", { tab, text: "Alive", timeout_ms: 0 });
  await stage.hub.call("browser_close", { tab });
});
