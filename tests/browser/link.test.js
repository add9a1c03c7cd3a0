// The link between a real page and the hub: roles, blocked and frozen tabs, restarts, and why it can't connect.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { APP_TAGS, bridgeTag, startSite, tabsOf, useStage } from "../support/browser.js";
import { freePort, hubFor, runHub, until } from "../support/programs.js";

const EDIT = "UPDATE t1 SET n = 1 WHERE id = 'a'";
const valueOfA = (page) => page.evaluate(() => app.records[0].n);

describe("the link", () => {
  const stage = useStage({
    browserArgs: ({ site }) => [`--host-resolver-rules=MAP shop.test 127.0.0.1`, `--unsafely-treat-insecure-origin-as-secure=http://shop.test:${site.port}`],
  });
  const openTable = (t, hub = stage.hub, script = "mount()") =>
    stage.attach(stage.site.add(`${APP_TAGS}<script>${script}</script>${bridgeTag(hub)}`), t, hub);
  const slowValidator = "mount({ columns: baseColumns({ n: { editor: validating(() => new Promise((resolve) => (window.answer = resolve))) } }) })";
  const warning = (page, pattern) => until(() => page.logs.find((line) => line.startsWith("VTable Bridge:") && pattern.test(line)));

  // penpot/penpot#10595
  test("only the primary is written to, and an observer takes over when it closes", async (t) => {
    const [observer, primary] = [await openTable(t), await openTable(t)];
    await assert.rejects(observer.edit(EDIT, 1), { code: "not_primary" });
    assert.deepEqual(await observer.rows("SELECT count(*) FROM t1"), [[5]]);
    await primary.close();
    await assert.rejects(primary.edit(EDIT, 1), { code: "tab_gone" });
    assert.equal(await valueOfA(observer), 30);
    await observer.edit(EDIT, 1);
    assert.equal(await valueOfA(observer), 1);
  });

  test("calls to a tab that shows a dialog fail, and do not run when it closes", async (t) => {
    const page = await openTable(t);
    await page.evaluate(() => window.VTableBridge.attachBridge({ onCall: ({ tool }) => (window.ran ??= []).push(tool) }).then(() => {}));
    const dialog = page.waitForEvent("dialog");
    const alerted = page.evaluate(() => alert("Wait"));
    await dialog;
    await Promise.all([page.rows("SELECT 1"), page.edit(EDIT, 1)].map((call) => assert.rejects(call, { code: "unresponsive" })));
    await until(async () => !(await tabsOf(stage.hub))[0].responsive);
    await (await dialog).dismiss();
    await alerted;
    await until(async () => (await tabsOf(stage.hub))[0].responsive);
    await page.call("vtable_meta");
    assert.deepEqual([await page.evaluate(() => window.ran), await valueOfA(page)], [["vtable_meta"], 30]);
  });

  test("a write that was given up in the middle is not applied afterwards", async (t) => {
    // The bridge can't answer for a copy of `confirm` that was made before the call.
    const page = await openTable(t, stage.hub, "mount({ columns: baseColumns({ n: { editor: validating(confirm.bind(window, 'Sure?')) } }) })");
    const dialog = page.waitForEvent("dialog");
    await assert.rejects(page.edit(EDIT, 1), { code: "outcome_unknown" });
    await (await dialog).accept();
    await until(async () => (await tabsOf(stage.hub))[0].responsive);
    assert.equal(await valueOfA(page), 30);
  });

  // penpot/penpot#10323
  test("a frozen tab says so, and comes back as itself", async (t) => {
    const page = await stage.attachUnwatched(stage.site.add(`${APP_TAGS}<script>mount()</script>${bridgeTag(stage.hub)}`), t);
    await page.send("Page.setWebLifecycleState", { state: "frozen" });
    await until(async () => (await tabsOf(stage.hub)).length === 0);
    await assert.rejects(page.edit(EDIT, 1), { code: "tab_gone", message: /froze/ });
    await page.send("Page.setWebLifecycleState", { state: "active" });
    await until(async () => (await tabsOf(stage.hub))[0]?.tab === page.tab);
    assert.deepEqual(await page.rows("SELECT n FROM t1 WHERE id = 'a'"), [[30]]);
  });

  test("after a hub restart tabs come back with their ids, roles and history", async (t) => {
    const hub = await hubFor(t);
    const [observer, primary] = [await openTable(t, hub), await openTable(t, hub)];
    await primary.edit(EDIT, 1);
    await hub.stop("SIGKILL");
    await warning(primary, /no hub answers/);
    await hubFor(t, { port: hub.port, home: hub.home });
    await until(async () => (await tabsOf(hub)).length === 2);
    const roles = Object.fromEntries((await tabsOf(hub)).map(({ tab, role }) => [tab, role]));
    assert.deepEqual(roles, { [primary.tab]: "primary", [observer.tab]: "observer" });
    await primary.undo();
    assert.equal(await valueOfA(primary), 30);
  });

  test("a write that loses the hub while it validates is dropped", async (t) => {
    const hub = await hubFor(t);
    const page = await openTable(t, hub, slowValidator);
    const lost = assert.rejects(page.edit(EDIT, 1));
    await page.waitForFunction(() => window.answer);
    await hub.stop("SIGKILL");
    await Promise.all([lost, warning(page, /not connected/)]);
    await page.evaluate(() => window.answer(true));
    assert.equal(await valueOfA(page), 30);
  });

  describe("says in the console why it can't connect", () => {
    const visit = (t, html, headers) => stage.visit(stage.site.add(html, headers), t);
    const visitAsShop = (t, html, headers) => stage.visit(stage.site.add(html, headers).replace("127.0.0.1", "shop.test"), t);

    test("the hub is down", async (t) => {
      const attach = `VTableBridge.attachBridge({ url: "ws://127.0.0.1:${await freePort()}/bridge", token: "t" })`;
      assert.match(await warning(await visit(t, `<script src="${stage.hub.url}/bridge.js"></script><script>${attach}</script>`), /./), /no hub answers/);
    });

    test("the token is wrong", async (t) => {
      assert.match(await warning(await visit(t, bridgeTag(stage.hub, stage.hub.token)), /./), /refused the page token/);
    });

    test("the origin is not allowed, until the command that it names is run", async (t) => {
      const page = await visitAsShop(t, bridgeTag(stage.hub), { "cross-origin-embedder-policy": "require-corp" });
      const [, command] = /`vtable-hub (allow http:\/\/shop\.test:\d+)`/.exec(await warning(page, /./));
      const run = (...more) => runHub([...command.split(" "), ...more, "--port", String(stage.hub.port)], { home: stage.hub.home });
      await run();
      await until(async () => (await tabsOf(stage.hub))[0]?.url === page.url());
      await run("--remove");
      await warning(page, /closed the connection/);
      assert.deepEqual(await tabsOf(stage.hub), []);
    });

    for (const [what, policy, remedy] of [
      ["WebAssembly", "script-src http:", /wasm-unsafe-eval/],
      ["the socket", "connect-src 'self'", /connect-src/],
    ]) {
      test(`the page's policy forbids ${what}`, async (t) => {
        assert.match(await warning(await visit(t, bridgeTag(stage.hub), { "content-security-policy": policy }), /./), remedy);
      });
    }
  });
});

describe("a public site", () => {
  const stage = useStage({
    whole: true,
    browserArgs: ({ site }) => [
      "--host-resolver-rules=MAP *.test 127.0.0.1",
      `--unsafely-treat-insecure-origin-as-secure=http://shop.test:${site.port}`,
      `--ip-address-space-overrides=127.0.0.1:${site.port}=public`,
    ],
  });

  // webflow/mcp-server#124
  test("names the browser's local-network permission when that is what blocks it", async (t) => {
    const page = await stage.visit(stage.site.add("").replace("127.0.0.1", "shop.test"), t);
    // Such a site can't load the script from the hub either, so it carries its own copy.
    await page.addScriptTag({ content: await (await fetch(`${stage.hub.url}/bridge.js`)).text() });
    const link = { url: `ws://127.0.0.1:${stage.hub.port}/bridge`, token: stage.hub.pageToken };
    await page.evaluate((link) => window.VTableBridge.attachBridge(link).then(() => {}), link);
    assert.match(await until(() => page.logs.find((line) => line.startsWith("VTable Bridge:"))), /local network access/);
  });

  test("is not what a plain http page of an intranet is taken for when its hub stops", async (t) => {
    const intranet = await startSite();
    t.after(intranet.stop);
    const url = intranet.add("").replace("127.0.0.1", "intranet.test");
    const hub = await hubFor(t, { args: ["--allow-origin", new URL(url).origin] });
    const page = await stage.visit(url, t);
    await page.addScriptTag({ url: `${hub.url}/bridge.js` });
    const attach = (port) => page.evaluate((link) => window.VTableBridge.attachBridge(link).then(() => {}), { url: `ws://127.0.0.1:${port}/bridge`, token: hub.pageToken });
    const warning = (port) => until(() => page.logs.find((line) => line.includes(`no hub answers at ws://127.0.0.1:${port}/`)));
    const unused = await freePort();
    await attach(unused);
    assert.match(await warning(unused), /start `vtable-hub`.*If one is running/);
    await attach(hub.port);
    await until(async () => (await tabsOf(hub)).length === 1);
    await hub.stop();
    assert.doesNotMatch(await warning(hub.port), /If one is running/);
    assert.doesNotMatch(page.logs.join(), /local network access/);
  });
});
