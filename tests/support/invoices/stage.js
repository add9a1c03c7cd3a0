// Two apps whose invoices live on a server, each opened against a fresh one.

import { readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import { startInvoiceServer } from "../../../examples/invoice-server.js";
import { bridgeTag, tabsOf, toolsOf, useStage } from "../browser.js";
import { bundle } from "../frameworks/bundle.js";
import { until } from "../programs.js";

const ROOT = join(import.meta.dirname, "../../..");

const STYLES = {
  react: ["static/demo/style.css", "static/demo/invoices/pages/invoices.css"],
  vue: ["node_modules/element-plus/dist/index.css", "tests/support/invoices/vue.css"],
};

/** The demo's styles expect a header and a side panel. */
const SURROUNDINGS = { react: "<style>body { grid-template-columns: minmax(0, 1fr) }</style><header><h1>Invoices</h1></header>", vue: "" };

/** The VTables that each app can run on, with its wrapper's own first. */
const ALIASES = {
  react: { "1.23.2": undefined, "1.26.1": { "@visactor/vtable": "@visactor/vtable" } },
  vue: { "1.26.1": undefined, "1.22.10": { "@visactor/vue-vtable": "vue-vtable-1.22" } },
};

export const INVOICE_APPS = Object.keys(ALIASES);

const bundles = new Map();

/** Builds an app once for this process, and resolves to its path on the site. */
function scriptOf(app, version = Object.keys(ALIASES[app])[0]) {
  if (!(version in ALIASES[app])) throw new Error(`The ${app} app does not run on VTable ${version}.`);
  const name = `invoices-${app}-${version}`;
  async function build() {
    // Under a name of its own at first, since another test file may be serving this one.
    const draft = `${name}.${process.pid}`;
    await bundle(`../invoices/${app}`, { name: draft, alias: ALIASES[app][version] });
    await rename(...[draft, name].map((file) => join(ROOT, `target/libraries/${file}.js`)));
    return `/libraries/${name}.js`;
  }
  if (!bundles.has(name)) bundles.set(name, build());
  return bundles.get(name);
}

function attachingTags(hub, options) {
  if (!options) return bridgeTag(hub);
  const all = { url: `ws://127.0.0.1:${hub.port}/bridge`, token: hub.pageToken, ...options };
  return `<script src="${hub.url}/bridge.js"></script><script>VTableBridge.attachBridge(${JSON.stringify(all)})</script>`;
}

/** Runs in the page. Neither app hands its table out, so this takes it from the wrapper's component. */
function findTable() {
  const container = document.querySelector(".vtable")?.parentElement;
  if (!container) return;
  const fiber = container[Object.keys(container).find((key) => key.startsWith("__reactFiber"))];
  for (let hook = fiber?.child?.memoizedState; hook; hook = hook.next) {
    if (hook.memoizedState?.current?.table) return hook.memoizedState.current.table;
  }
  const search = (node) => node?.component?.exposed?.vTableInstance?.value ?? [node?.component?.subTree ?? node?.children].flat().filter((child) => child?.type).map(search).find(Boolean);
  return search(document.getElementById("root")._vnode);
}

/** What a user does and sees, with no tool involved. An invoice is named by its id. */
function userOf(page) {
  const user = {
    /** Runs `work(table, argument)` in the page. */
    async onTable(work, argument) {
      const table = await page.waitForFunction(findTable);
      return table.evaluate(work, argument).finally(() => table.dispose());
    },
    /** The grid's records, in the order shown. */
    shown: () => user.onTable((table) => Array.from({ length: table.rowCount - 1 }, (_, index) => ({ ...table.getRecordByCell(0, index + 1) }))),
    /** The middle of a cell, once it is scrolled into view. */
    async pointAt(id, field) {
      const row = await until(async () => (await user.shown()).findIndex((record) => record.id === id) + 1);
      return user.onTable(
        (table, [row, field]) => {
          const col = table.options.columns.findIndex((column) => column.field === field);
          if (!table.cellIsInVisualView(col, row)) table.scrollToCell({ row });
          const [cell, canvas] = [table.getCellRelativeRect(col, row), table.canvas.getBoundingClientRect()];
          return [canvas.left + cell.left + cell.width / 2, canvas.top + cell.top + cell.height / 2];
        },
        [row, field],
      );
    },
    /** Double-clicks a cell, types over its value and presses Enter. A status is chosen by typing its code. */
    async typeInto(id, field, text) {
      // VTable times a double click itself, and misses one on a busy computer.
      await until(async () => {
        await page.mouse.dblclick(...(await user.pointAt(id, field)));
        return user.onTable((table) => Boolean(table.editorManager.editingEditor));
      });
      if (field !== "status") await page.keyboard.press("ControlOrMeta+a");
      await page.keyboard.type(text);
      await page.keyboard.press("Enter");
    },
    toasts: () => page.locator(".ant-message-notice, .el-message").allInnerTexts(),
  };
  return user;
}

/** These apps draw so much that a busy computer takes longer over ten saves than an edit waits by default. */
function patientToolsOf(hub, tab) {
  const waits = (tool, args) => ["vtable_edit", "vtable_cell_type"].includes(tool) || (tool === "page_history" && args.action !== "list");
  return toolsOf({ call: (tool, args) => hub.call(tool, { ...(waits(tool, args) && { wait_ms: 30_000 }), ...args }) }, tab);
}

/**
 * Opens the "react" or the "vue" app, and resolves to its page once the first rows are there. The page has the tools
 * of `stage.attach`, its `server`, and the helpers of `userOf`. Closing it stops the server.
 *
 * `attach` holds options for `attachBridge`, `html` goes before the app, and `sameOrigin` has the API's own port serve
 * the page. The other options are the server's.
 */
export async function openInvoices(stage, t, app, { attach, version, html = "", sameOrigin = false, ...options } = {}) {
  const { hub, site } = stage;
  const [script, ...styles] = await Promise.all([scriptOf(app, version), ...STYLES[app].map((path) => readFile(join(ROOT, path), "utf8"))]);
  const answer = (_request, response) =>
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(
      `<!doctype html><title>Invoices</title><link rel="icon" href="data:,"><style>${styles.join("\n")}</style><body>${html}${SURROUNDINGS[app]}
      <main id="root" data-api="${sameOrigin ? "" : server.url}/api"></main>
      <script src="http://127.0.0.1:${site.port}${script}"></script>${attachingTags(hub, attach)}`,
    );
  const server = await startInvoiceServer({ latency: 20, listLatency: 0, ...options, site: answer });
  const page = await stage.attach(sameOrigin ? server.url : site.addHandler(answer), t).catch((error) => {
    server.stop();
    throw error;
  });
  page.once("close", server.stop);
  const loaded = () => until(async () => server.data.length === 0 || (await page.shown()).length > 0);

  Object.assign(page, userOf(page), patientToolsOf(hub, page.tab), {
    server,
    /** A reload makes a new tab, which the page's `tab` and tools then stand for. */
    async reloadAttached() {
      const known = (await tabsOf(hub)).map(({ tab }) => tab);
      await page.reload();
      const { tab } = await until(async () => (await tabsOf(hub)).find(({ tab }) => !known.includes(tab)));
      await hub.call("page_attach", { tab });
      Object.assign(page, { tab }, patientToolsOf(hub, tab));
      await loaded();
    },
  });
  await loaded();
  return page;
}

/** A stage that also has `openInvoices(t, app, options)`. */
export function useInvoiceStage(options) {
  const stage = useStage(options);
  return Object.assign(stage, { openInvoices: (...args) => openInvoices(stage, ...args) });
}
