// Plain pages on the invoice server, made of the parts in page/ledger.js, and what tests of apps with a server share.

import assert from "node:assert/strict";
import { startInvoiceServer } from "../../../examples/invoice-server.js";
import { APP_TAGS, tabsOf, toolsOf } from "../browser.js";
import { until } from "../programs.js";
import { useInvoiceStage } from "./stage.js";

/**
 * Opens a page that attaches the bridge with the options in `attach`, and then runs `start(given)`, as it does after
 * each reload. The other options are the server's, which locks nothing unless told to.
 */
async function openLedger({ hub, site, attach: attachPage }, t, start = () => window.showLedger(), { attach, given, ...options } = {}) {
  const server = await startInvoiceServer({ count: 35, latency: 0, listLatency: 0, locked: () => false, ...options });
  t.after(server.stop);
  const link = { url: `ws://127.0.0.1:${hub.port}/bridge`, token: hub.pageToken, ...attach };
  const url = site.add(`${APP_TAGS}<script src="/page/ledger.js"></script><script src="${hub.url}/bridge.js"></script><script>
    window.API = "${server.url}/api";
    window.started = VTableBridge.attachBridge(${JSON.stringify(link)}).then(async (bridge) => {
      window.bridge = bridge;
      await (${start})(${JSON.stringify(given)});
    });
  </script>`);
  const page = await attachPage(url, t);
  await page.evaluate(() => window.started);
  return Object.assign(page, {
    server,
    shown: () => page.evaluate(() => plain(app.table.records)),
    /** As the user would, by the pager. */
    turnTo: (number) => page.evaluate((number) => window.ledger.goTo(number), number),
    async reloadAttached() {
      const known = (await tabsOf(hub)).map(({ tab }) => tab);
      await page.reload();
      await page.evaluate(() => window.started);
      const { tab } = await until(async () => (await tabsOf(hub)).find(({ tab }) => !known.includes(tab)));
      await hub.call("page_attach", { tab });
      Object.assign(page, { tab }, toolsOf(hub, tab));
    },
  });
}

/** An invoice stage that also has `openLedger(t, start, options)`. */
export function useLedgerStage(options) {
  const stage = useInvoiceStage(options);
  return Object.assign(stage, { openLedger: (...args) => openLedger(stage, ...args) });
}

/** Resolves to the error of a call that must fail with this code. */
export async function refusal(call, code) {
  const error = await call.then((result) => assert.fail(`Expected ${code}, but it succeeded: ${JSON.stringify(result)}`), (error) => error);
  assert.equal(error.code, code, `Expected ${code}, but got ${error.code}: ${error.message}`);
  return error;
}

export const numberOf = (id) => `INV-${String(id).padStart(5, "0")}`;
export const keysOf = (items = []) => items.map(({ key }) => key);
export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** A copy of `invoices` in which those with these ids have the fields of `patch`. */
export const patched = (invoices, ids, patch) => invoices.map((invoice) => ({ ...invoice, ...(ids.includes(invoice.id) && patch) }));

export const historyOf = async (page) => (await page.call("page_history", { action: "list" })).edits;

/** Presses a page's number in one of the two invoice apps, and waits for its rows. */
export async function pressPage(page, number) {
  const [first] = await page.shown();
  await page.locator(".ant-pagination-item, .el-pager > .number").getByText(String(number), { exact: true }).click();
  await until(async () => (await page.shown())[0].id !== first.id);
}
