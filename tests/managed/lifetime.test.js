// Starting, joining and ending browsers.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { APP_TAGS, tabsOf } from "../support/browser.js";
import { startJoinable } from "../support/joinable.js";
import { isRunning, managingHub, onOtherSite, useSite } from "../support/managed.js";
import { freePort, hubFor, temporaryFolder, until } from "../support/programs.js";

const site = useSite();
const grid = (headers) => site.add(`${APP_TAGS}<script>mount()</script>`, headers);
const total = async (hub, tab) => (await hub.call("vtable_query", { sql: "SELECT sum(n) FROM t1", tab })).rows[0][0];
const hasEnded = ({ pid, profile }) => !isRunning(pid) && !existsSync(profile);

test("an untouched page can be read, navigated and closed, and nothing is left", async (t) => {
  const hub = await managingHub(t);
  const url = grid();
  const { tab, ...opened } = await hub.open(url, { headless: true });
  assert.deepEqual(opened, { url, title: "Test page", status: 200, session: "default" });
  assert.equal(await total(hub), 150);
  const [start] = hub.starts();
  assert.equal(start.flags.includes("--no-sandbox"), process.getuid() === 0);
  assert.ok(!start.flags.some((flag) => flag.startsWith("--remote-debugging-port")));

  const second = await hub.open(grid());
  const next = await hub.open(site.add("<p>Next</p>"), { tab });
  assert.deepEqual((await tabsOf(hub)).map(({ tab, role }) => [tab, role]), [[second.tab, "observer"], [next.tab, "primary"]]);
  await assert.rejects(total(hub, tab), { code: "tab_gone" });

  assert.deepEqual(await hub.call("browser_close", { tab: next.tab }), { closed: [next.tab] });
  assert.equal(await total(hub), 150);
  assert.deepEqual(await hub.call("browser_close"), { closed: [second.tab] });
  assert.deepEqual([hasEnded(start), hub.starts().length, await tabsOf(hub)], [true, 1, []]);
});

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`the browser and its profile go when the hub gets ${signal}`, async (t) => {
    const hub = await managingHub(t);
    await hub.open(grid());
    assert.ok(!hasEnded(hub.starts()[0]));
    await hub.stop(signal);
    await until(() => hasEnded(hub.starts()[0]));
  });
}

test("a crash fails the waiting calls, and the next browser_open works", async (t) => {
  const hub = await managingHub(t);
  await hub.open(grid());
  const waiting = assert.rejects(hub.call("ui_wait", { text: "never", timeout_ms: 25_000 }), { code: "tab_gone", message: /crashed/ });
  await total(hub);
  process.kill(hub.starts()[0].pid, "SIGKILL");
  await waiting;
  await hub.open(grid());
  assert.deepEqual([await total(hub), hub.starts().length], [150, 2]);
  await until(() => hasEnded(hub.starts()[0]));
});

test("only web addresses open, and a page that fails leaves no browser", async (t) => {
  const hub = await managingHub(t);
  for (const url of ["file:///etc/hostname", "javascript:alert(1)", "chrome://version", "data:text/html,x", "view-source:http://127.0.0.1", "example"]) {
    await assert.rejects(hub.open(url), { code: "bad_arguments" }, url);
  }
  await assert.rejects(hub.open(grid(), { headless: false }), { code: "unsupported", message: /no display: DISPLAY is not set/ });
  assert.deepEqual(hub.starts(), []);
  await assert.rejects(hub.open(`http://127.0.0.1:${await freePort()}/`), { code: "page_error", message: /ERR_CONNECTION_REFUSED/ });
  assert.ok(hasEnded(hub.starts()[0]));
});

test("a display that is missing, or can't be opened, is named", async (t) => {
  const hub = await managingHub(t);
  assert.match((await hub.open(site.add(""))).note, /headless.*no display/);
  assert.equal((await hub.open(site.add(""), { headless: true })).note, undefined);
  const stale = await managingHub(t, { env: { DISPLAY: `unix/${temporaryFolder()}/none:59999` } });
  await assert.rejects(stale.open(grid()), { code: "unsupported", message: /no display: the browser could not open DISPLAY=.*`headless`/ });
});

test("--browser-origin holds for addresses, redirects, links, popups and frames", async (t) => {
  const hub = await managingHub(t, { args: ["--browser-origin", `http://127.0.0.1:${site.port}`] });
  let visits = 0;
  const outside = onOtherSite(site.addHandler((_, response) => response.end(`${++visits}`)));
  const { tab } = await hub.open(site.add(`<iframe src="${outside}"></iframe><a href="${outside}">Away</a> <a href="${outside}" target="_blank">Pop</a>`));
  await assert.rejects(hub.open(outside), { code: "denied" });
  await assert.rejects(hub.open(outside.replace("//", `//127.0.0.1:${site.port}@`)), { code: "denied" });
  await assert.rejects(hub.open(site.addHandler((_, response) => response.writeHead(302, { location: outside }).end())), { code: "denied" });
  assert.equal((await hub.call("ui_interact", { tab, action: "click", name: "Pop" })).opened, undefined);
  assert.match((await hub.call("ui_interact", { tab, action: "click", name: "Away" })).navigated.error, /--browser-origin/);
  assert.equal(visits, 0);
});

test("a policy that forbids WebAssembly is named, and only bypassed when asked", async (t) => {
  const hub = await managingHub(t);
  const url = grid({ "content-security-policy": "script-src 'self' 'unsafe-inline'; connect-src 'none'" });
  await assert.rejects(hub.open(url), { code: "unsupported", message: /bypass_csp/ });
  await hub.open(url, { bypass_csp: true });
  assert.equal(await total(hub), 150);
  await assert.rejects(hub.open(url), { code: "unsupported" });
  await hub.open(grid({ "content-security-policy": "script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval'; connect-src 'none'" }));
  assert.equal(await total(hub), 150);
});

test("a public page that may not reach this computer is served all the same", async (t) => {
  const hub = await managingHub(t, { browserArgs: [`--ip-address-space-overrides=127.0.0.1:${site.port}=public`] });
  const probe = `fetch("${hub.url}/health", { mode: "no-cors" }).then(() => "reached", () => "blocked").then((text) => document.body.append(text))`;
  await hub.open(site.add(`${APP_TAGS}<script>mount(); ${probe}</script>`));
  await hub.call("ui_wait", { text: "blocked" });
  assert.equal(await total(hub), 150);
});

test("with no browser installed it says how to get one, and the hub goes on", async (t) => {
  const hub = await hubFor(t, { env: { PATH: temporaryFolder(), CHROME_PATH: "no-such-browser" } });
  await assert.rejects(hub.call("browser_open", { url: grid() }), { code: "not_found", message: /Install one/ });
  assert.deepEqual(await tabsOf(hub), []);
  const broken = await hubFor(t, { args: ["--browser", "false"] });
  await assert.rejects(broken.call("browser_open", { url: grid() }), { code: "unsupported", message: /did not start/ });
});

test("a joined browser lends its logins, and keeps its own tabs as they are", async (t) => {
  const [hub, { context, cdpUrl, socketUrl }] = await Promise.all([managingHub(t), startJoinable()]);
  t.after(() => context.close());
  const own = await context.newPage();
  await own.goto(site.add("<script>document.cookie = 'user=ann'</script>"));
  await hub.open(site.add("<script>document.write(document.cookie)</script>"), { cdp_url: cdpUrl });
  await hub.call("ui_wait", { text: "user=ann", timeout_ms: 0 });
  await hub.open(grid(), { cdp_url: socketUrl });
  const [popup] = await Promise.all([own.waitForEvent("popup"), own.evaluate((url) => void window.open(url), grid())]);
  await Promise.all([own.reload(), popup.waitForLoadState()]);
  for (const page of [own, popup]) assert.equal(await page.evaluate(() => window.VTableBridge), undefined);
  assert.equal((await hub.call("browser_close")).closed.length, 2);
  await until(() => context.pages().length === 3);
  assert.deepEqual([await own.evaluate(() => document.cookie), hub.starts()], ["user=ann", []]);

  await assert.rejects(hub.open(grid(), { cdp_url: "http://browser.invalid:9222" }), { code: "bad_arguments", message: /on this computer/ });
  await assert.rejects(hub.open(grid(), { cdp_url: `http://127.0.0.1:${site.port}` }), { code: "not_found", message: /--remote-debugging-port/ });
});
