// `allow_wasm`: the bridge runs, and the rest of the page's policy holds.

import assert from "node:assert/strict";
import { describe, before, after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { APP_TAGS, startSite } from "../support/browser.js";
import { managingHub, onOtherSite } from "../support/managed.js";
import { freePort } from "../support/programs.js";
import { readJson, runReplay } from "../support/replaying.js";

const CSP = "content-security-policy";
const STRICT = "default-src 'self' 'unsafe-inline'";
/** Shows whether the page may evaluate text. */
const PROBE = `<script>let outcome = "eval ran"; try { eval("1") } catch { outcome = "eval refused" } document.body.append(outcome)</script>`;

describe("allow_wasm", () => {
  let [site, publicSite, hub, stopHub] = [];
  before(async () => {
    [site, publicSite] = await Promise.all([startSite(), startSite()]);
    const browserArgs = ["'--host-resolver-rules=MAP *.test 127.0.0.1'", `--ip-address-space-overrides=127.0.0.1:${publicSite.port}=public`];
    hub = await managingHub({ after: (stop) => (stopHub = stop) }, { browserArgs });
  });
  after(() => Promise.all([stopHub(), site.stop(), publicSite.stop()]));
  const open = (url, more) => hub.open(url, { allow_wasm: true, ...more });
  const shows = (text, tab) => hub.call("ui_wait", { text, tab });
  const serve = (body, headers, status = 200) => site.addHandler((_, response) => response.writeHead(status, { "content-type": "text/html", ...headers }).end(body));
  const reach = (url) => `<script>fetch("${url}", { mode: "no-cors" }).then(() => "reached", () => "blocked").then((text) => document.body.append(text))</script>`;

  test("is named first, lasts in its tab until it is turned off, and is replayed", async () => {
    const url = site.add(`${APP_TAGS}<script>mount()</script>${PROBE}`, { [CSP]: STRICT });
    await assert.rejects(hub.open(url), { code: "unsupported", message: /`allow_wasm`.*`bypass_csp`/ });
    const { tab } = await hub.open(url, { tab: (await open(url)).tab });
    await shows("eval refused");
    assert.deepEqual((await hub.call("vtable_query", { sql: "SELECT sum(n) FROM t1" })).rows, [[150]]);
    const { full_path } = await hub.call("page_history", { tab, action: "export", path: "strict.replay.json" });
    assert.deepEqual([readJson(full_path).allow_wasm, readJson(full_path).bypass_csp], [true, undefined]);
    await assert.rejects(hub.open(url, { tab, allow_wasm: false }), { code: "unsupported" });
    const { code, said } = await runReplay(full_path);
    assert.equal(code, 0, said);
  });

  test("keeps the rest of a response: its other policies, status, cookies and encoding", async () => {
    const report = `<script>onsecuritypolicyviolation = (event) => document.body.append("[" + event.disposition + ": " + event.originalPolicy + "]")</script>`;
    const html = `<body>caf\xe9 ${report}<script>document.body.append(document.cookie)</script>${PROBE}${reach(hub.url)}`;
    const headers = {
      [CSP]: ["connect-src 'none', script-src 'unsafe-inline'", STRICT],
      [`${CSP}-report-only`]: "script-src 'unsafe-inline' 'self'",
      "content-type": "text/html; charset=iso-8859-1",
      "content-encoding": "gzip",
      "set-cookie": "b=2",
    };
    const target = serve(gzipSync(Buffer.from(html, "latin1")), headers, 419);
    const { status, url } = await open(serve("", { location: target, "set-cookie": "a=1", [CSP]: STRICT }, 302));
    assert.deepEqual([status, url], [419, target]);
    for (const text of ["café", "a=1; b=2", "eval refused", "blocked", "[report: script-src 'unsafe-inline' 'self']"]) await shows(text);
  });

  test("reaches a <meta> policy, frames of other sites and popups", async () => {
    const html = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${STRICT.replaceAll("'", "&#39;")}"><body>${PROBE}`;
    const inner = serve(html, { "content-length": html.length });
    const outer = site.add(`<iframe src="${onOtherSite(inner)}"></iframe><a href="${inner}" target="_blank">Pop</a>`, { [CSP]: "script-src 'none'" });
    const { tab, frames } = await open(outer);
    await shows("eval refused", frames[0].tab);
    await shows("eval refused", (await hub.call("ui_interact", { tab, action: "click", name: "Pop" })).opened[0].tab);
  });

  test("does not lift frame-ancestors, or hold up a page that fails or never ends", async () => {
    const framed = onOtherSite(site.add("", { [CSP]: `${STRICT}; frame-ancestors 'none'` }));
    assert.equal((await open(site.add(`<iframe src="${framed}"></iframe>`))).frames, undefined);
    await assert.rejects(open(`http://127.0.0.1:${await freePort()}/`), { code: "page_error", message: /REFUSED/ });
    const endless = site.addHandler((_, response) => response.writeHead(200, { "content-disposition": "attachment", [CSP]: STRICT }).write("x".repeat(5000)));
    await assert.rejects(open(endless), { code: "page_error", message: /download/ });
  });

  test("works in an app that has a service worker", async () => {
    const worker = serve("onfetch = (event) => event.respondWith(fetch(event.request))", { "content-type": "text/javascript" });
    const register = `navigator.serviceWorker.register("${worker}"); navigator.serviceWorker.ready.then(() => document.body.append("installed"))`;
    await hub.call("browser_session", { action: "create", name: "worker" });
    const url = site.add(`<script>${register}</script>${PROBE}`, { [CSP]: STRICT });
    const { tab } = await open(url, { session: "worker" });
    await shows("installed");
    await open(url, { tab });
    await shows("eval refused");
  });

  test("a local page still reaches the local network, and a public one still does not", async () => {
    const page = [reach(`${hub.url}/health`), { [CSP]: "script-src 'unsafe-inline'" }];
    await open(site.add(...page));
    await shows("reached");
    for (const host of ["127.0.0.1", "shop.test"]) {
      await open(publicSite.add(...page).replace("127.0.0.1", host));
      await shows("blocked");
    }
  });

  test("says where it can't help", async () => {
    const intranet = site.add("", { [CSP]: STRICT }).replace("127.0.0.1", "intranet.test");
    const scripted = site.add(`<script>document.head.append(Object.assign(document.createElement("meta"), { httpEquiv: "${CSP}", content: "${STRICT}" }))</script>`);
    const advice = /plain http.*a script adds.*`bypass_csp`/;
    await assert.rejects(open(intranet), { code: "unsupported", message: advice });
    // The bridge may be compiled before the script runs, and then works.
    await open(scripted).then(
      async ({ tab }) => assert.deepEqual((await hub.call("vtable_query", { tab, sql: "SELECT 1" })).rows, [[1]]),
      ({ message }) => assert.match(message, advice),
    );
  });

  test("--browser-origin holds beside it", async (t) => {
    const guarded = await managingHub(t, { args: ["--browser-origin", `http://127.0.0.1:${site.port}`] });
    const url = site.add("", { [CSP]: STRICT });
    const { tab } = await guarded.open(url, { allow_wasm: true });
    await assert.rejects(guarded.open(serve("", { location: onOtherSite(url) }, 302), { tab }), { code: "denied" });
  });
});
