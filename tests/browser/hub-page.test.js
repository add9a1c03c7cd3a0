// The hub's own page and its audit log, beside a real grid and a prying page of --static.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { badgeOf } from "../support/badge.js";
import { baseWith, tabsOf, useApp } from "../support/browser.js";
import { attach } from "../support/fake-page.js";
import { auditLines, hubPageLink } from "../support/logs.js";
import { http, temporaryFolder, until } from "../support/programs.js";

const MARKUP = "<img src=x onerror=alert(1)><b id=injected>";

const [site, auditLog] = [temporaryFolder(), join(temporaryFolder(), "audit.jsonl")];
mkdirSync(join(site, "_hub"));
writeFileSync(join(site, "_hub/index.html"), "An impostor");
writeFileSync(join(site, "index.html"), "<!doctype html><title>Prying</title>");
writeFileSync(
  join(site, "worker.js"),
  `const seen = [];
   onactivate = (event) => event.waitUntil(clients.claim());
   onfetch = ({ request }) => seen.push(request.url, ...request.headers.values());
   onmessage = async ({ source }) => source.postMessage([...seen, ...(await clients.matchAll({ includeUncontrolled: true })).map(({ url }) => url)]);`,
);

describe("the hub's page and audit log", () => {
  const app = useApp({ hubArgs: ["--static", site, "--audit-log", auditLog] });
  const { stage } = app;
  let link, origin, key, page;
  before(async () => {
    link = await hubPageLink(stage.hub);
    [origin, key] = [new URL(link).origin, link.split("=")[1]];
    page = await stage.visit(link);
  });
  const lastLine = () => auditLines(auditLog).at(-1);
  const newestCall = () => page.locator("#calls li").first();
  async function run(tool, fields = {}) {
    await page.bringToFront();
    await page.getByLabel("Tool", { exact: true }).selectOption(tool);
    for (const [name, value] of Object.entries(fields)) await page.getByLabel(name, { exact: true }).fill(value);
    await page.getByRole("button", { name: "Run" }).click();
    await page.locator("#outcome > *").first().waitFor();
    return page.locator("#outcome");
  }

  test("the printed link opens it, the key leaves the address, and a reload works", async () => {
    assert.ok(stage.hub.output.stdout.includes(link));
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.reload();
    await page.getByText("Live", { exact: true }).waitFor();
    assert.equal(page.url(), `${origin}/_hub/`);
    assert.deepEqual([...new Set(requests.map((url) => new URL(url).origin))], [origin]);
    assert.ok((await page.locator("#snippets").innerText()).includes(`<script src="${stage.hub.url}/bridge.js" data-token="${stage.hub.pageToken}">`));
  });

  test("without the link, /_hub/ leads to a locked page, and never to a file of --static", async (t) => {
    const locked = await stage.visit(`${stage.hub.url}/_hub/`, t);
    await locked.getByText("vtable-hub status").first().waitFor();
    assert.equal(await locked.locator("main").isVisible(), false);
    await locked.goto(link);
    await locked.getByText("Live", { exact: true }).waitFor();
  });

  test("tabs show with their roles, titles stay text, and a button moves the primary", async () => {
    const other = await attach(stage.hub, "other", { info: { title: MARKUP } });
    await page.locator("#tabs li", { hasText: MARKUP }).getByRole("button", { name: "Make primary" }).click();
    await page.locator("#tabs li", { hasText: MARKUP }).getByText("Primary", { exact: true }).waitFor();
    assert.deepEqual((await tabsOf(stage.hub)).map(({ role }) => role), ["observer", "primary"]);
    await other.leave();
    await page.locator("#tabs li", { hasText: MARKUP }).waitFor({ state: "detached" });
  });

  test("two tabs of one app are told apart, each with its mode and pause as they are now", async () => {
    const [one, two] = [await attach(stage.hub, "one", { info: { title: "Shop" } }), await attach(stage.hub, "two", { info: { title: "Shop" } })];
    two.send({ changed: Object.assign(two.info, { mode: "ask", is_paused: true, is_hidden: true }) });
    const rows = page.locator("#tabs li", { hasText: "Shop" });
    await rows.getByText("Paused").waitFor();
    assert.match((await rows.allInnerTexts()).join("|"), /one · on screen · attached \d.*\|.*two · in the background.*Paused\s+Asks first/s);
    await Promise.all([one.leave(), two.leave()]);
  });

  test("typed SQL outlasts a change of tool and a reload", async () => {
    const sql = page.getByLabel("sql", { exact: true });
    await sql.pressSequentially("SELECT 1");
    await page.locator("#tool").selectOption("vtable_edit");
    assert.equal(await sql.inputValue(), "SELECT 1");
    await sql.fill("DELETE FROM t");
    await page.reload();
    assert.equal(await sql.inputValue(), "SELECT 1");
    await page.locator("#tool").selectOption("vtable_edit");
    assert.equal(await sql.inputValue(), "DELETE FROM t");
  });

  test("an undo from the badge is in the log", async () => {
    await app.mount(() => mount());
    const [{ edit }, badge] = [await app.edit("UPDATE t SET n = 1 WHERE id = 'a'", 1), await badgeOf(app.page)];
    await badge.open();
    await badge.press("Undo");
    await badge.open();
    await page.bringToFront();
    await newestCall().filter({ hasText: "the user" }).waitFor();
    assert.match(await newestCall().innerText(), new RegExp(`page_history action="undo" edit="${edit}".*${app.page.tab}.*ok`, "s"));
  });

  test("the form edits, queries and pictures the grid, and cell text stays text", async () => {
    await app.mount(() => mount());
    await run("vtable_edit", { sql: `UPDATE t SET g = '${MARKUP}' WHERE id = 'a'`, expect_records: "1" });
    assert.deepEqual([await app.lines(), lastLine().client], [baseWith(`a 30 ${MARKUP}`), "hub page"]);
    const outcome = await run("vtable_query", { sql: "SELECT n, g FROM t LIMIT 1" });
    assert.deepEqual(await outcome.locator("th, td").allTextContents(), ["n", "g", "30", MARKUP]);
    await newestCall().filter({ hasText: "SELECT n, g" }).filter({ hasText: MARKUP }).waitFor();
    assert.equal(await page.locator("#injected").count(), 0);
    assert.match(await (await run("vtable_query", { sql: "SELEKT" })).innerText(), /^sql_error/);
    const picture = (await run("ui_screenshot", { table: "t" })).locator("img");
    assert.ok((await picture.evaluate((image) => image.decode().then(() => image.naturalWidth))) > 600);
  });

  test("every tool has a field for each of its arguments", async () => {
    const { body } = await http(stage.hub.port, "/api/tools", { headers: { authorization: `Bearer ${stage.hub.token}` } });
    for (const { name, inputSchema } of JSON.parse(body).tools) {
      await page.locator("#tool").selectOption(name);
      assert.deepEqual((await page.locator("form label").allTextContents()).sort(), Object.keys(inputSchema.properties).sort());
    }
  });

  test("the log shows a call while it runs, then its time and its error", async () => {
    const waiting = app.call("ui_wait", { text: "Arrived" });
    await newestCall().filter({ hasText: "ui_wait" }).getByText("running").waitFor();
    await app.run(() => (document.body.appendChild(document.createElement("p")).textContent = "Arrived"));
    await waiting;
    await newestCall().getByText("ok", { exact: true }).waitFor();
    await assert.rejects(app.rows("SELECT missing FROM t"));
    await newestCall().filter({ hasText: "missing" }).locator(".why").waitFor();
    assert.match(await newestCall().innerText(), /vtable_query.*api.*\d m?s.*sql_error.*missing/s);
    await page.getByLabel("Errors only").check();
    assert.deepEqual(await page.locator("#calls li:visible summary .pill").allTextContents(), ["sql_error", "sql_error"]);
    await page.getByLabel("Errors only").uncheck();
  });

  test("the audit log has every change of an edit, an undo, a redo and typing, however small the result", async () => {
    await app.mount(() => mount({ records: Array.from({ length: 4000 }, (_, n) => ({ id: `r${n}`, n, g: "x" })) }));
    const [{ table }] = (await app.call("vtable_meta")).tables;
    const steps = (by) => Array.from({ length: 4000 }, (_, n) => ({ table, _row: n, key: `r${n}`, field: "n", before: n + (by < 0), after: n + (by > 0) }));
    const { edit } = await app.edit("UPDATE t SET n = n + 1", 4000, { max_bytes: 500 });
    for (const action of ["undo", "redo"]) await app.call("page_history", { action, max_bytes: 500 });
    const logged = auditLines(auditLog).slice(-3).map((line) => [line.edit, line.change_count, line.changes]);
    assert.deepEqual(logged, [1, -1, 1].map((by) => [edit, 4000, steps(by)]));
    await app.call("vtable_cell_type", { field: "g", where: "id = 'r1'", text: "typed" });
    assert.deepEqual(lastLine().changes, [{ table, _row: 1, key: "r1", field: "g", before: "x", after: "typed" }]);
  });

  test("a password reaches neither log, and other typed text both", async () => {
    await app.run(() => document.body.insertAdjacentHTML("afterbegin", "<input id=user><input id=pw type=password>"));
    await app.call("ui_interact", { action: "fill", css: "#pw", value: "hunter2" });
    await app.call("ui_interact", { action: "press", css: "#pw", value: "x" });
    await app.call("ui_interact", { action: "fill", css: "#user", value: "a plain name" });
    assert.equal(await app.page.inputValue("#pw"), "hunter2x");
    assert.deepEqual(auditLines(auditLog).slice(-3).map(({ args }) => args.value), ["(withheld)", "(withheld)", "a plain name"]);
    await newestCall().filter({ hasText: "a plain name" }).waitFor();
    assert.doesNotMatch(readFileSync(auditLog, "utf8") + (await page.locator("#calls").textContent()), /hunter2/);
    assert.deepEqual(page.crashes, []);
  });

  test("its routes take the key alone, from its own origin alone, and the key opens nothing else", async () => {
    const { port, token, pageToken, url } = stage.hub;
    const status = async (port, path, bearer, headers) => (await http(port, path, { headers: { authorization: `Bearer ${bearer}`, ...headers } })).status;
    const news = (...args) => status(new URL(origin).port, "/_hub/api/news?since=0", ...args);
    assert.deepEqual(
      await Promise.all([news(key), news(pageToken), news(token), news(key, { origin: url }), news(key, { host: "other.test" }), status(port, "/api/status", key)]),
      [200, 401, 401, 403, 403, 401],
    );
  });

  test("a page of --static gets nothing by worker, handle, storage, cookie, history, frame or fetch", async (t) => {
    const prying = await stage.visit(`${stage.hub.url}/`, t);
    await prying.evaluate(() => navigator.serviceWorker.register("/worker.js").then(() => navigator.serviceWorker.ready).then(() => {}));
    const [popup] = await Promise.all([prying.waitForEvent("popup"), prying.evaluate(() => void (window.handle = open("/?popup")))]);
    t.after(() => popup.close());
    await popup.waitForLoadState();
    // The user pastes the link into the very window that the page holds, and later goes back.
    await popup.goto(link);
    await popup.getByText("Live", { exact: true }).waitFor();
    await until(() => prying.evaluate(() => window.handle.closed));
    assert.equal(await popup.evaluate(() => opener), null);
    await popup.goto(`${stage.hub.url}/?back`);
    const gather = async () => {
      (await navigator.serviceWorker.ready).active.postMessage("");
      const { data } = await new Promise((resolve) => (navigator.serviceWorker.onmessage = resolve));
      const history = window.navigation.entries().map(({ url }) => url);
      return JSON.stringify([data, { ...localStorage }, { ...sessionStorage }, document.cookie, document.referrer, window.name, history]);
    };
    for (const loot of [await prying.evaluate(gather), await popup.evaluate(gather)]) {
      assert.match(loot, /\?popup/, "the worker does see its own origin");
      assert.ok(!loot.includes(key) && !loot.includes(origin));
    }
    assert.deepEqual(await stage.context.cookies(), []);

    await prying.evaluate((src) => void document.body.append(Object.assign(document.createElement("iframe"), { src })), link);
    await until(() => prying.logs.some((line) => line.includes("frame-ancestors 'none'")));
    const attempts = await prying.evaluate(
      async ([origin, key]) => {
        const headers = { authorization: `Bearer ${key}` };
        const tries = [fetch("/_hub/"), fetch(`${origin}/_hub/api/setup`, { headers }), navigator.serviceWorker.register(`${origin}/_hub/main.js`)];
        return (await Promise.allSettled(tries)).map(({ status }) => status);
      },
      [origin, key],
    );
    assert.deepEqual(attempts, ["rejected", "rejected", "rejected"]);
  });
});
