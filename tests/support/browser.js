// A real hub, a real Chromium, and a site of test pages on another port.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { after, before, describe } from "node:test";
import { launchBrowser } from "../../scripts/browser.js";
import { findBrowser, findLightBrowser } from "../../scripts/find-browser.js";
import { startJoinable } from "./joinable.js";
import { startHub, until } from "./programs.js";

const ROOT = join(import.meta.dirname, "../..");
export const DEMO_FOLDER = join(ROOT, "static/dist");

/** The versions that the table suite runs on, which the Makefile fetches. VTABLE_VERSIONS picks some, as `make test` does. */
export const VERSIONS = process.env.VTABLE_VERSIONS?.split(",") ?? ["1.10.5", "1.17.3", "1.22.10", "1.26.1", "1.26.8"];

/** With VTABLE_INPUT=trusted the hub opens each page itself, and so sends the browser's own input. */
export const TRUSTED = process.env.VTABLE_INPUT === "trusted";

/** They save time on two cores: no emulated GPU, and fewer collections in short-lived pages. */
const LEAN_FLAGS = ["--disable-gpu", "--js-flags=--min-semi-space-size=32 --initial-old-space-size=256 --single-threaded-gc"];

/** The folder behind each first segment of a script's path. */
const SCRIPT_FOLDERS = {
  libraries: "target/libraries",
  editors: "node_modules/@visactor/vtable-editors/dist",
  page: "tests/support/page",
};

/** The tags that give a page VTable and the helpers of page/app.js. */
export const appTags = (version) =>
  [`/libraries/vtable@${version}.js`, "/editors/vtable-editors.min.js", "/page/app.js"].map((path) => `<script src="${path}"></script>`).join("");

/** The plugins' browser build expects a global for the renderer, which VTable's does not set. */
const RENDERER = `window.VRender = {
  createRect: (attributes) => new VTable.CustomLayout.Rect(attributes),
  vglobal: window[Symbol.for("@visactor/vrender-core/application-state")].application.global,
}`;

/** VTable's official plugins, as `VTable.plugins`. They go after the tags of 1.26.8. */
export const PLUGIN_TAGS = `<script>${RENDERER}</script><script src="/libraries/vtable-plugins@1.26.8.js"></script>`;

export const APP_TAGS = appTags("1.26.1");

export const bridgeTag = (hub, token = hub.pageToken) => `<script src="${hub.url}/bridge.js" data-token="${token}"></script>`;

/** Serves the scripts, and the pages that `add` returns an address for. */
export async function startSite() {
  const pages = new Map();
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://site");
    const page = pages.get(pathname);
    if (page?.handle) return page.handle(request, response);
    if (page) return response.writeHead(200, { "content-type": "text/html; charset=utf-8", ...page.headers }).end(page.body);
    const folder = SCRIPT_FOLDERS[pathname.split("/")[1]];
    if (!folder) return response.writeHead(404).end();
    const script = await readFile(join(ROOT, folder, basename(pathname)));
    response.writeHead(200, { "content-type": "text/javascript; charset=utf-8", "cache-control": "max-age=600" }).end(script);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return {
    port,
    add(html, headers) {
      const path = `/${pages.size}.html`;
      pages.set(path, { body: `<!doctype html><title>Test page</title><body>${html}`, headers });
      return `http://127.0.0.1:${port}${path}`;
    },
    /** The same for a function that answers the request itself. */
    addHandler(handle) {
      const path = `/${pages.size}`;
      pages.set(path, { handle });
      return `http://127.0.0.1:${port}${path}`;
    },
    stop: () => server.close().closeAllConnections(),
  };
}

/**
 * Starts a hub, a site and a browser for the tests of one file or suite, and stops them afterwards. Only a `whole`
 * browser is sure to hide and freeze tabs, and to guard the local network, as a user's does.
 */
export function useStage({ hubArgs = [], browserArgs = () => [], trusted = TRUSTED, whole = false } = {}) {
  const stage = {
    /** Opens an address. The page's `logs` collects its console, and `crashes` its uncaught errors. */
    async visit(url, t, context = stage.context) {
      const page = follow(await context.newPage(), t);
      await page.goto(url);
      return page;
    },
    /** Has the hub open an address, in a stage that is `trusted`. The page's `opened` is the result. */
    async open(url, t, args) {
      const opening = stage.hub.call("browser_open", { url, cdp_url: stage.cdpUrl, ...args });
      const [page, opened] = await Promise.all([stage.context.waitForEvent("page").then((page) => follow(page, t)), opening]);
      // Playwright would otherwise dismiss them, and they are the hub's to answer.
      page.on("dialog", () => {});
      return Object.assign(page, { opened, tab: opened.tab }, toolsOf(stage.hub, opened.tab));
    },
    /** Opens an address whose page attaches itself, and waits until it is the primary. */
    attach: (url, t, hub = stage.hub, context = stage.context) =>
      trusted && context === stage.context ? stage.open(url, t) : asPrimary(hub, () => stage.visit(url, t, context)),
    /** The same on a screen with this many pixels to a CSS pixel. */
    async attachAtDensity(url, t, deviceScaleFactor) {
      if (!trusted) {
        const context = await stage.browser.newContext({ deviceScaleFactor });
        t.after(() => context.close());
        return stage.attach(url, t, stage.hub, context);
      }
      const page = await stage.open(stage.site.add(""), t);
      await (await stage.context.newCDPSession(page)).send("Emulation.setDeviceMetricsOverride", { width: 1280, height: 720, deviceScaleFactor, mobile: false });
      const { tab } = await stage.hub.call("browser_open", { url, tab: page.tab });
      return Object.assign(page, { tab }, toolsOf(stage.hub, tab));
    },
    /**
     * The same in a tab that Playwright does not know of. It keeps its own tabs in front, where the browser never
     * hides or freezes them. `send` gives this one a DevTools command.
     */
    attachUnwatched: (url, t) =>
      asPrimary(stage.hub, async () => {
        // In the profile that the hub joins, Playwright takes every tab for its own.
        const isOwn = trusted || !whole;
        const browser = isOwn ? await launchBrowser() : stage.browser;
        const devtools = await browser.newBrowserCDPSession();
        const context = await devtools.send("Target.createBrowserContext");
        const { targetId } = await devtools.send("Target.createTarget", { url, ...context });
        const { sessionId } = await devtools.send("Target.attachToTarget", { targetId, flatten: false });
        let id = 0;
        const page = {
          send: (method, params) => devtools.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify({ id: ++id, method, params }) }),
          close: () => (isOwn ? browser.close() : devtools.send("Target.disposeBrowserContext", context)),
        };
        t.after(() => leave(page));
        return page;
      }),
    openApp: (t, html = "", tags = APP_TAGS) => stage.attach(stage.site.add(tags + html + bridgeTag(stage.hub)), t),
    /** Needs a hub that serves DEMO_FOLDER. */
    openDemo: (t) => stage.attach(`${stage.hub.url}/#token=${stage.hub.pageToken}`, t),
    /** The same for the page that has a grid, a document and a sheet. */
    async openReport(t) {
      const page = await stage.attach(`${stage.hub.url}/report.html#token=${stage.hub.pageToken}`, t);
      await page.waitForFunction(() => window.report?.univerAPI.getCurrentLifecycleStage() >= 2, undefined, { timeout: 60_000 });
      return page;
    },
    /** The same for the ERP demo. The page's `module` is the frame of the open tab, with its grids drawn. */
    async openErp(t, module = "purchasing") {
      const page = await stage.attach(`${stage.hub.url}/erp.html?module=${module}#token=${stage.hub.pageToken}`, t);
      const frame = await until(() => page.frame(module));
      await frame.waitForFunction(() => Object.keys(window.erp?.tables ?? {}).length > 0);
      return Object.assign(page, { module: frame });
    },
  };
  function follow(page, t) {
    Object.assign(page, { logs: [], crashes: [] });
    page.on("console", (message) => page.logs.push(message.text()));
    page.on("pageerror", (error) => page.crashes.push(error.message));
    t?.after(() => leave(page));
    return page;
  }
  async function asPrimary(hub, open) {
    const known = (await tabsOf(hub)).map(({ tab }) => tab);
    const page = await open();
    const { tab } = await until(async () => (await tabsOf(hub)).find(({ tab }) => !known.includes(tab)));
    await hub.call("page_attach", { tab });
    return Object.assign(page, { tab }, toolsOf(hub, tab));
  }
  async function leave(page) {
    await page.close();
    await until(async () => (await tabsOf(stage.hub)).every(({ tab }) => tab !== page.tab));
  }
  before(async () => {
    [stage.hub, stage.site] = await Promise.all([startHub({ args: hubArgs }), startSite()]);
    const [args, executablePath] = [[...LEAN_FLAGS, ...browserArgs(stage)], whole ? findBrowser() : findLightBrowser()];
    if (trusted) return Object.assign(stage, await startJoinable(args, executablePath));
    stage.browser = await launchBrowser({ args, executablePath });
    stage.context = await stage.browser.newContext();
  });
  after(() => Promise.all([stage.browser?.close(), stage.hub?.stop(), stage.site?.stop()]));
  return stage;
}

export const tabsOf = async (hub) => (await hub.call("page_sessions")).tabs;

export function toolsOf(hub, tab) {
  const call = (tool, args) => hub.call(tool, { tab, ...args });
  return {
    call,
    rows: async (sql, args) => (await call("vtable_query", { sql, ...args })).rows,
    edit: (sql, records, args) => call("vtable_edit", { sql, expect_records: records, ...args }),
    undo: (edit) => call("page_history", { action: "undo", edit }),
    redo: (edit) => call("page_history", { action: "redo", edit }),
  };
}

/**
 * One page for a whole suite, whose table each test replaces: `await app.mount(() => mount({…}))`. The object has
 * the tools of `attach`, and views of the app's own state.
 */
export function useApp({ version = "1.26.1", tags = "", stage, ...options } = {}) {
  stage ??= useStage(options);
  const app = {
    stage,
    run: (work, argument) => app.page.evaluate(work, argument),
    async mount(work, argument) {
      await (await app.page.evaluateHandle(work, argument)).dispose();
      await app.run(async () => {
        await window.VTableBridge.attachBridge({ tables: { t: window.app.table } });
        window.app.events.length = 0;
      });
    },
    records: () => app.run(() => window.plain(window.app.records)),
    /** The records as "a 30 x". */
    lines: async () => (await app.records()).map((record) => Object.values(record).join(" ")),
    /** The events since the last look. */
    events: () => app.run(() => window.app.events.splice(0)),
    screen: () => app.run(() => window.screenOf(window.app.table)),
    /** Asserts that `call` is refused with this code and message, that nothing changed, and that the app heard nothing. */
    async refuses(call, code, message = /./) {
      await app.events();
      const before = [await app.records(), await app.screen()];
      await assert.rejects(call, { code, message });
      assert.deepEqual([await app.records(), await app.screen(), await app.events()], [...before, []]);
    },
  };
  before(async () => {
    app.page = await stage.openApp(undefined, "", appTags(version) + tags);
    Object.assign(app, toolsOf(stage.hub, app.page.tab));
  });
  after(async () => {
    await app.page.close();
    assert.deepEqual(app.page.crashes, []);
  });
  return app;
}

/** Declares a suite once for each version. `declare` gets the app, `since("1.22")`, and the version. */
export function describeOnVersions(title, declare) {
  describe(title, () => {
    const stage = useStage();
    for (const version of VERSIONS) {
      const since = (oldest) => version.localeCompare(oldest, "en", { numeric: true }) >= 0;
      describe(`on VTable ${version}`, () => declare(useApp({ version, stage }), since, version));
    }
  });
}

export const BASE_LINES = ["a 30 x", "b 10 y", "c 40 x", "d 20 y", "e 50 z"];

/** BASE_LINES with some lines replaced, each by the one with its id. */
export const baseWith = (...lines) => BASE_LINES.map((base) => lines.find((line) => line[0] === base[0]) ?? base);
