// One-page apps whose server is a function, for the many ways in which apps load and save.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { APP_TAGS } from "./browser.js";

export const itemsOf = (count, more = () => ({})) =>
  Array.from({ length: count }, (_, index) => ({ id: index + 1, name: `Item ${index + 1}`, qty: 100 + index, note: "old", ...more(index) }));

class Answer {
  constructor(status, body, headers) {
    Object.assign(this, { status, body, headers });
  }
}

/** What `serve` returns for anything but a plain 200. */
export const answer = (...args) => new Answer(...args);

/**
 * Opens a page that attaches the bridge with the options in `attach`, and runs `start(given)` with the parts in
 * page/small-app.js. `serve({ method, path, query, body })` answers each of its requests with JSON.
 */
export async function openSmallApp({ hub, site, attach: attachPage }, t, serve, start, { attach, given, html = "" } = {}) {
  const link = { url: `ws://127.0.0.1:${hub.port}/bridge`, token: hub.pageToken, ...attach };
  const tags = `${APP_TAGS}<script src="/page/ledger.js"></script><script src="/page/small-app.js"></script>${html}`;
  const page = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>
    ${tags.replaceAll('src="/', `src="http://127.0.0.1:${site.port}/`)}<script src="${hub.url}/bridge.js"></script>
    <script>window.started = VTableBridge.attachBridge(${JSON.stringify(link)}).then(() => (${start})(${JSON.stringify(given)}));</script>`;
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, "http://app");
    if (!path.startsWith("/api/")) return response.writeHead(200, { "content-type": "text/html" }).end(path === "/" ? page : "<h1>Sign in</h1>");
    const served = await serve({ method: request.method, path, query: Object.fromEntries(searchParams), body: JSON.parse((await text(request)) || "null") });
    const { status, body, headers } = served instanceof Answer ? served : answer(200, served);
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const opened = await attachPage(`http://127.0.0.1:${server.address().port}/`, t);
  await opened.evaluate(() => window.started);
  return opened;
}
