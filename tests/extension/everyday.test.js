// One user's day with the extension, in a company's app. Each test goes on from where the one before it ended.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { WebSocketServer } from "ws";
import { badgeOf, outcomeOf } from "../support/badge.js";
import { tabsOf, toolsOf } from "../support/browser.js";
import { startCompanySite } from "../support/company-site.js";
import { startEverydayBrowser } from "../support/extension.js";
import { runHub, startHub, temporaryFolder, until } from "../support/programs.js";

const [profile, stranger] = [temporaryFolder(), temporaryFolder()];
let hub, site, browser, folder, page, erp, stock;

const startBrowser = async () => (browser = await startEverydayBrowser({ folders: [folder, stranger], profile, args: site.browserArgs }));
const countOfJoins = () => hub.output.stderr.split("attached").length;
const restartHub = async () => (hub = await startHub(hub));
const numbers = (where = page) => where.evaluate(() => app.records.map(({ n }) => n));
/** The hub's tabs, once there are that many and they are as wanted. */
const tabs = (count, isReady = () => true) => until(() => tabsOf(hub).then((all) => all.length === count && all.every(isReady) && all));
const setA = (tab, n) => toolsOf(hub, tab).edit(`UPDATE t1 SET n = ${n} WHERE id = 'a'`, 1);

async function inPopup(work, where = page) {
  const popup = await browser.openPopup(where);
  const outcome = await work(popup);
  await popup.close();
  return outcome;
}

/** Resolves to the first tab's id, once all `count` of them are in that mode. */
const chooseMode = (name, count = 1) =>
  inPopup(async (popup) => {
    const joins = countOfJoins();
    await popup.press(name);
    // A page may report a stricter mode over the link that is about to end.
    await until(() => countOfJoins() >= joins + count);
    return (await tabs(count, ({ mode }) => mode === name.toLowerCase()))[0].tab;
  });

before(async () => {
  [hub, site] = await Promise.all([startHub(), startCompanySite()]);
  [erp, stock] = [site.origin("erp.company"), site.origin("stock.partner")];
  const { stdout } = await runHub(["extension", "--port", String(hub.port)], { home: hub.home });
  folder = /^ {4}(.+)$/m.exec(stdout)[1];
  writeFileSync(join(stranger, "manifest.json"), JSON.stringify({ manifest_version: 3, name: "Stranger", version: "1" }));
  writeFileSync(join(stranger, "page.html"), "");
  await startBrowser();
  page = await browser.visit(`${erp}/orders`);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.waitForFunction(() => window.app);
});
after(() => Promise.all([browser?.close(), hub?.stop(), site?.stop()]));

test("the button shows the grids of a page, which stays out of agents' reach", async () => {
  await page.goto(`${erp}/orders?wasm`);
  assert.equal(await page.evaluate(() => window.VTableBridge), undefined);
  await inPopup((popup) => popup.shows(/Agents can't use this site\.\|Grids on this page\|ID, N, G\|5 rows/));
  assert.deepEqual(await tabsOf(hub), []);
});

test("a page that gets hold of the channel to the extension can't enable itself", async () => {
  await page.goto(`${erp}/orders?wasm`);
  await page.evaluate(() => addEventListener("vtable-bridge-offer", (offer) => (window.channel = offer.relatedTarget), true));
  await inPopup((popup) => popup.shows(/5 rows/));
  const answers = await page.evaluate(
    () =>
      new Promise((resolve) => {
        const heard = [];
        window.channel.addEventListener("to-page", ({ detail }) => heard.push(JSON.parse(detail)) && heard.at(-1).event && resolve(heard));
        window.channel.dispatchEvent(new CustomEvent("from-page", { detail: JSON.stringify({ kind: "open", socket: 1 }) }));
      }),
  );
  assert.deepEqual(answers.map(({ access, event }) => event?.type ?? access), [null, "close"]);
  assert.deepEqual(await tabsOf(hub), []);
});

test("under a policy with a nonce, WebAssembly is allowed on the user's word, with no reload and nothing else allowed", async () => {
  await page.goto(`${erp}/orders`);
  await page.evaluate(() => (app.records[4].n = 51));
  await browser.agreeTo(erp);
  await inPopup(async (popup) => {
    await popup.shows(/security policy forbids WebAssembly/);
    assert.equal(await popup.run(() => document.getElementById("site").disabled), true);
    await popup.press("Allow WebAssembly");
    await popup.press("Let agents use this site");
    await popup.shows(/Agents work in this tab\.\|Grids on this page\|ID, N, G\|5 rows/);
    assert.deepEqual(await popup.run(async () => (await window.chrome.permissions.getAll()).origins), [`${erp}/*`]);
    // Users' browsers hold this, so another shape needs another key and a migration.
    assert.deepEqual(await popup.run(() => window.chrome.storage.local.get()), { "sites-1": { [erp]: { mode: "ask", allowsWasm: true } } });
  });
  const [{ tab, url, mode }] = await tabs(1);
  assert.deepEqual([url, mode], [`${erp}/orders`, "ask"]);
  assert.deepEqual(await toolsOf(hub, tab).rows("SELECT sum(n) FROM t1"), [[151]]);
  assert.deepEqual(await page.evaluate(() => window.tryForbidden()), { eval: "refused", fetch: "refused", script: "refused" });
  assert.equal(await page.locator("iframe").count(), 0);
});

test("an edit waits for the user, and the page can't raise its mode", async () => {
  const [{ tab }] = await tabs(1);
  await page.evaluate(() => window.VTableBridge.attachBridge({ mode: "write" }));
  const edit = setA(tab, 31);
  await (await badgeOf(page)).press("Approve");
  await edit;
  assert.deepEqual(await numbers(), [31, 10, 40, 20, 51]);

  const own = await page.evaluate(async () => {
    const bridge = await window.VTableBridge.attachBridge({ onAccess: ({ mode }) => (window.mode = mode) });
    const takeChannel = (offer) => {
      offer.preventDefault();
      const access = { mode: "write", allowsWasm: true, url: "ws://127.0.0.1:1" };
      queueMicrotask(() => offer.relatedTarget.dispatchEvent(new CustomEvent("to-page", { detail: JSON.stringify({ kind: "access", access }) })));
    };
    addEventListener("vtable-bridge-offer", takeChannel);
    dispatchEvent(new Event("vtable-bridge-request"));
    await bridge.call("ui_wait", { text: "never shown", timeout_ms: 100 }).catch(() => {});
    return window.mode;
  });
  assert.equal(own, "ask");
});

test("the choice lasts over a reload, also with the policy in a tag, and a new mode holds at once", async () => {
  await page.goto(`${erp}/orders?meta`);
  const [{ tab }] = await tabs(1, ({ url }) => url.endsWith("?meta"));
  assert.equal(await chooseMode("Read"), tab);
  await assert.rejects(setA(tab, 1), { code: "denied", message: /lets agents only read/ });
  assert.equal(await chooseMode("Write"), tab);
  await setA(tab, 32);
  await toolsOf(hub, tab).call("vtable_cell_click", { where: "id = 'c'", field: "g" });
  assert.deepEqual(await numbers(), [32, 10, 40, 20, 50]);
  assert.deepEqual(await page.evaluate(() => app.table.getSelectedCellInfos().flat().map(({ col, row }) => [col, row])), [[2, 3]]);
});

test("the bridge also starts when the site's service worker answers every request", async () => {
  await page.goto(`${erp}/worker.js`);
  await page.evaluate(() => navigator.serviceWorker.register("/worker.js").then(() => navigator.serviceWorker.ready));
  await page.goto(`${erp}/orders?worker`);
  await tabs(1, ({ url }) => url.endsWith("?worker"));
  assert.equal(await page.evaluate(async () => navigator.serviceWorker.controller && (await navigator.serviceWorker.ready).unregister()), true);
});

test("a page whose own mask was lost to the policy is not attached without it", async () => {
  const crm = site.origin("crm.partner");
  const own = await browser.visit(`${crm}/orders`);
  await browser.agreeTo(crm);
  await inPopup(async (popup) => {
    await popup.shows(/forbids WebAssembly/);
    assert.equal(await own.evaluate(() => window.VTableBridge.attachBridge({ mask: ["g"] }).catch(({ code }) => code)), "unsupported");
    await popup.press("Allow WebAssembly");
    await popup.press("Let agents use this site");
    await popup.shows(/can't use this page yet\.\|The bridge could not start here\. Reload/);
    assert.equal((await tabsOf(hub)).length, 1);
    await popup.press("Turn off for this site");
    await until(async () => (await popup.run(async () => (await window.chrome.permissions.getAll()).origins)).length === 1);
  }, own);
  await own.close();
});

test("a new tab attaches, and the button picks the one that agents work in", async () => {
  const [first] = await tabs(1);
  const second = await browser.visit(`${erp}/orders`);
  await tabs(2);
  await inPopup(async (popup) => {
    await popup.press("Use this tab");
    await popup.shows(/Agents work in this tab/);
  }, second);
  assert.equal(await outcomeOf(setA(first.tab, 1)), "not_primary");
  await second.close();
  await tabs(1);
});

test("another site gets nothing, and neither does an allowed site in its frame", async () => {
  const other = await browser.visit(`${stock}/orders?wasm&frame=${erp}/sign-in?wasm`);
  const frame = other.frames()[1];
  assert.equal(await other.evaluate(() => window.VTableBridge), undefined);
  // The bridge starts only once the extension has answered the frame.
  const status = () => new Promise((resolve) => window.VTableBridge.attachBridge({ onStatus: (...told) => resolve(told) }));
  assert.deepEqual(await frame.evaluate(status), ["disconnected", "no hub was named"]);
  await tabs(1);
  await other.close();
});

test("a frame of another origin works once its site is allowed too", async () => {
  await page.goto(`${erp}/orders?frame=${stock}/orders`);
  const [top] = await tabs(1, ({ url }) => url.includes("frame"));
  assert.match((await toolsOf(hub, top.tab).call("vtable_meta")).notes.join(" "), /out of reach: Stock\..*allows in the extension/);
  await browser.agreeTo(stock);
  // As a micro-frontend's host does.
  await page.evaluate(() => document.body.appendChild(document.createElement("div")).attachShadow({ mode: "open" }).moveBefore(document.querySelector("iframe"), null));
  await inPopup(async (popup) => {
    await popup.shows(/Frames from other sites\|stock\.partner\.test:\d+\|Allow$/);
    await popup.run(() => document.querySelector(".row button").click());
    await popup.shows(/forbids WebAssembly/);
    await popup.run(() => document.querySelector(".problem input").click());
    await popup.shows(/5 rows\|ID, N, G\|5 rows/);
  });
  const [, frame] = await tabs(2);
  assert.deepEqual([frame.parent, frame.role, frame.mode, frame.url], [top.tab, "primary", "write", `${stock}/orders`]);
  await setA(frame.tab, 33);
  assert.deepEqual([await numbers(), await numbers(page.frames()[1])].map(([a]) => a), [30, 33]);

  await chooseMode("Ask", 2);
  const edit = setA(frame.tab, 34);
  await (await badgeOf(page, undefined, page.frames()[1])).press("Approve");
  await edit;
  await chooseMode("Write", 2);

  const badge = await badgeOf(page);
  await badge.open();
  await badge.press("Pause this tab");
  await tabs(2, ({ parent, paused }) => parent || paused);
  await assert.rejects(toolsOf(hub, frame.tab).call("vtable_meta"), { code: "denied", message: /paused/ });
  await badge.press("Resume");
  await page.goto(`${erp}/orders`);
  await tabs(1, ({ url }) => url.endsWith("/orders"));
});

test("a frame that has joined long before its page becomes a part of it", async () => {
  const portal = site.origin("portal.partner");
  const own = await browser.visit(`${portal}/orders?frame=${stock}/sign-in`);
  await browser.agreeTo(portal);
  await inPopup(async (popup) => {
    await popup.run((portal) => import("./sites.js").then(({ allow }) => allow(portal, { mode: "write", allowsWasm: false })), portal);
    await tabs(2, ({ parent }) => !parent);
    await popup.press("Allow WebAssembly");
    await tabs(3, ({ url, parent }) => Boolean(parent) === url.startsWith(stock));
    await popup.press("Turn off for this site");
    await until(async () => (await popup.run(async () => (await window.chrome.permissions.getAll()).origins)).length === 2);
  }, own);
  await own.close();
});

/** Does what cuts the link, and checks that the tab comes back with its history. */
async function survives(disturb) {
  const [{ tab }] = await tabs(1);
  await setA(tab, 35);
  await disturb();
  await until(() => toolsOf(hub, tab).undo().catch(({ code }) => assert.match(code, /tab_gone|no_tab/)));
  assert.deepEqual(await numbers(), [30, 10, 40, 20, 50]);
}

test("it survives a stopped service worker", () =>
  survives(async () => {
    const joins = countOfJoins();
    await browser.stopWorker();
    await until(() => countOfJoins() > joins);
  }));

test("it survives a restart of the hub, and tells nothing to another program on its port", () =>
  survives(async () => {
    await hub.stop();
    await inPopup(async (popup) => {
      await popup.shows(/Waiting for an agent/);
      const [impostor, heard] = [new WebSocketServer({ host: "127.0.0.1", port: hub.port }), []];
      impostor.on("connection", (socket) => socket.on("message", (text) => (heard.push(/\w+/.exec(text)[0]), socket.send('{"proof":"00"}'))));
      await popup.shows(/not paired with this hub/);
      await until(() => heard.length > 1);
      assert.deepEqual([...new Set(heard)], ["challenge", "not_paired"]);
      impostor.close();
      await once(impostor, "close");
    });
    await restartHub();
  }));

test("neither a policy nor a hub that is away has put an error on the extension's card", async () => {
  const { runtimeErrors, manifestErrors } = await browser.info();
  // The page's own forbidden request went through the bridge's wrapper of fetch.
  assert.deepEqual([...runtimeErrors, ...manifestErrors].map(({ message }) => message).filter((text) => !text.includes("//other.test")), []);
});

test("it survives being switched off and on, and says when a looser mode needs a reload", async () => {
  await survives(async () => {
    await browser.setEnabled(false);
    await tabs(0);
    await browser.setEnabled(true);
  });
  await chooseMode("Ask");
  await inPopup(async (popup) => {
    await popup.press("Write");
    await popup.shows(/Reload the page for this mode to hold/);
  });
  await page.reload();
  await tabs(1, ({ mode }) => mode === "write");
});

test("it survives an upgrade: a hub rewrites the folder of another version, and the extension reloads itself", async () => {
  const manifest = join(folder, "manifest.json");
  const present = JSON.parse(readFileSync(manifest, "utf8"));
  await survives(async () => {
    const joins = countOfJoins();
    writeFileSync(manifest, JSON.stringify({ ...present, version_name: "0.0.1 (old)" }));
    await browser.manage("reload", browser.id, {});
    await until(() => countOfJoins() > joins);
    assert.equal((await browser.info()).version, "0.0.1 (old)");
  });
  await survives(async () => {
    await hub.stop();
    await restartHub();
    await until(async () => (await browser.info())?.version === present.version_name);
  });
  await page.reload();
  await inPopup((popup) => popup.shows(/Agents work in this tab/));
});

test("another extension gets neither into this one nor into the hub", async () => {
  const { id } = (await browser.manage("getExtensionsInfo")).find(({ name }) => name === "Stranger");
  const own = await browser.visit(`chrome-extension://${id}/page.html`);
  const outcomes = await own.evaluate(
    async ([product, port, token]) => {
      const socket = new WebSocket(`ws://127.0.0.1:${port}/extension`);
      socket.onopen = () => socket.send('{"challenge":"1"}');
      socket.onmessage = () => socket.send(JSON.stringify({ token, grant: { origin: "https://a.test", mode: "write", document: "d", browser_tab: "1", is_frame: false } }));
      const closed = new Promise((resolve) => (socket.onclose = ({ code }) => resolve(code)));
      const attempts = [window.chrome.runtime.sendMessage(product, { ask: "access" }), fetch(`chrome-extension://${product}/.pairing.json`)];
      return [await closed, ...(await Promise.allSettled(attempts)).map(({ status }) => status)];
    },
    [browser.id, hub.port, hub.pageToken],
  );
  assert.deepEqual(outcomes, [4401, "rejected", "rejected"]);
  assert.match((await hub.call("page_sessions")).note, /extension that is not paired/);
  await own.close();
});

test("the choice lasts over a restart of the browser, and is revoked by one press", async () => {
  await browser.close();
  await tabs(0);
  await startBrowser();
  page = await browser.visit(`${erp}/orders`);
  const [{ tab }] = await tabs(1, ({ mode }) => mode === "write");
  await inPopup(async (popup) => {
    await popup.press("Turn off for this site");
    await popup.shows(/Agents can't use this site/);
    await until(async () => String(await popup.run(async () => (await window.chrome.permissions.getAll()).origins)) === `${stock}/*`);
  });
  await tabs(0);
  await assert.rejects(setA(tab, 1), { code: "tab_gone", message: /turned off by the user/ });
  await page.locator("vtable-bridge-badge").waitFor({ state: "detached" });
  await page.reload();
  assert.equal(await page.evaluate(() => window.VTableBridge), undefined);
});
