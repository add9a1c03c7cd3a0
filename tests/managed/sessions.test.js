// Sets of logins, and their files, against real Playwright.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launchBrowser } from "../../scripts/browser.js";
import { APP_TAGS } from "../support/browser.js";
import { startJoinable } from "../support/joinable.js";
import { managingHub, onOtherSite, useSite } from "../support/managed.js";

const site = useSite();
const HTML = { "content-type": "text/html; charset=utf-8" };
const signIn = (user) =>
  site.addHandler((_, response) =>
    response.writeHead(200, { ...HTML, "set-cookie": [`id=SECRET-${user}; HttpOnly; SameSite=Strict`, "kept=1; Max-Age=3600"] }).end(`<script>localStorage.user = "SECRET-${user} 仓"</script>`),
  );
/** Its title is what the server and the page each know of the user. */
const whoAmI = () =>
  site.addHandler((request, response) => response.writeHead(200, HTML).end(`<script>document.title = "${request.headers.cookie?.split("; ").sort().join(" ")} / " + localStorage.user</script>`));
const signedIn = (user) => `id=SECRET-${user} kept=1 / SECRET-${user} 仓`;
const NOBODY = "undefined / undefined";
const session = (hub, action, args) => hub.call("browser_session", { action, ...args });

test("sessions keep their logins apart", async (t) => {
  const hub = await managingHub(t);
  await assert.rejects(hub.open(whoAmI(), { session: "ann" }), { code: "not_found" });
  for (const name of ["ann", "bob"]) {
    await session(hub, "create", { name });
    await hub.open(signIn(name), { session: name });
  }
  await assert.rejects(session(hub, "create", { name: "ann" }), { code: "conflict" });
  await assert.rejects(session(hub, "save", { path: "x.json" }), { code: "ambiguous" });
  for (const [name, title] of [["ann", signedIn("ann")], ["bob", signedIn("bob")], [undefined, NOBODY]]) {
    assert.equal((await hub.open(whoAmI(), { session: name })).title, title);
  }
  await session(hub, "close", { name: "ann" });
  const { sessions } = await session(hub, "list");
  assert.deepEqual(sessions.map(({ name, browser, tabs }) => [name, browser, tabs.length]), [["bob", "headless", 2], ["default", "headless", 1]]);
  assert.equal(hub.starts().length, 1);
});

test("a login goes to Playwright and comes from it, and its content stays in the file", async (t) => {
  const [hub, browser] = await Promise.all([managingHub(t), launchBrowser()]);
  t.after(() => browser.close());
  const { tab } = await hub.open(signIn("ann"));
  // The origin is no longer open when the login is saved.
  await hub.open(onOtherSite(site.add(`<input type="file">${APP_TAGS}<script>mount()</script>`)), { tab });
  assert.deepEqual(await session(hub, "save", { path: "ann.json" }), { name: "default", path: "ann.json", cookies: 2, origins: 1 });
  assert.equal(statSync(join(hub.files, "ann.json")).mode & 0o777, 0o600);
  await assert.rejects(session(hub, "save", { path: "ann.json" }), { code: "bad_path" });
  const page = await (await browser.newContext({ storageState: join(hub.files, "ann.json") })).newPage();
  await page.goto(whoAmI());
  assert.equal(await page.title(), signedIn("ann"));

  await page.goto(signIn("bob"));
  await page.context().storageState({ path: join(hub.files, "bob.json") });
  const text = readFileSync(join(hub.files, "bob.json"), "utf8");
  writeFileSync(join(hub.files, "windows.json"), Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"));
  writeFileSync(join(hub.files, "cut.json"), text.slice(0, -40));
  writeFileSync(join(hub.files, "wrong.json"), text.replace('"httpOnly": true', '"httpOnly": "SECRET"'));
  writeFileSync(join(hub.files, "renamed.csv"), text);
  const { tab: reader } = await hub.call("ui_snapshot");
  for (const path of ["ann.json", "bob.json", "windows.json", "cut.json", "renamed.csv"]) {
    await assert.rejects(hub.call("vtable_query", { sql: "SELECT * FROM f1", files: [path] }), { code: "denied" }, path);
    await assert.rejects(hub.call("ui_interact", { tab: reader, action: "upload", css: "input", files: [path] }), { code: "denied" }, path);
  }
  for (const path of ["cut.json", "wrong.json"]) {
    await assert.rejects(session(hub, "create", { name: "bad", path }), (error) => error.code === "bad_file" && /line \d+/.test(error.message) && !/SECRET/.test(error.message));
  }
  for (const path of ["bob.json", "windows.json"]) {
    assert.deepEqual(await session(hub, "create", { name: path, path }), { name: path, path, cookies: 2, origins: 1 });
    assert.equal((await hub.open(whoAmI(), { session: path })).title, signedIn("bob"));
  }
  assert.doesNotMatch(hub.output.stderr, /SECRET/);
});

test("of a joined browser's logins, only those of the sites that were opened are saved", async (t) => {
  const [hub, { context, cdpUrl }] = await Promise.all([managingHub(t), startJoinable()]);
  t.after(() => context.close());
  await (await context.newPage()).goto(onOtherSite(signIn("private")));
  await hub.open(signIn("ann"), { cdp_url: cdpUrl });
  await session(hub, "save", { path: "ann.json" });
  const saved = readFileSync(join(hub.files, "ann.json"), "utf8");
  assert.deepEqual([/SECRET-ann/.test(saved), /private/.test(saved)], [true, false]);
});

test("sessions are capped, and a place that is freed can be taken", async (t) => {
  const hub = await managingHub(t);
  const create = (name) => session(hub, "create", { name });
  for (let count = 0; count < 16; count++) await create(`user${count}`);
  await assert.rejects(create("late"), { code: "busy", message: /16/ });
  await session(hub, "close", { name: "user0" });
  await create("late");
});
