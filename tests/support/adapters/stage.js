// One page that has Tabulator, the apps of this folder, and the package's adapter and conformance test.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { build } from "esbuild";
import { toolsOf, useStage } from "../browser.js";

const ROOT = join(import.meta.dirname, "../../..");
const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** The bridge comes by script tag, and `tabulator.js` as the one file that it is. */
export function useAdapterPage({ tags = "" } = {}) {
  const stage = useStage();
  const page = { stage, run: (work, argument) => page.tab.evaluate(work, argument) };
  before(async () => {
    const script = (text) => stage.site.addHandler((_, response) => response.writeHead(200, { "content-type": "text/javascript" }).end(text));
    const { outputFiles } = await build({ entryPoints: [join(ROOT, "package/conformance.js")], bundle: true, globalName: "conformance", write: false });
    const scripts = ["node_modules/tabulator-tables/dist/js/tabulator.min.js", "tests/support/adapters/orders.js", "tests/support/adapters/list.js"].map(read);
    page.tab = await stage.openApp(undefined, "", `${tags}<style>${read("node_modules/tabulator-tables/dist/css/tabulator.min.css")}</style>
      ${[...scripts, outputFiles[0].text].map((text) => `<script src="${script(text)}"></script>`).join("")}
      <script type="module">
        import { tabulatorAdapter } from "${script(read("package/tabulator.js"))}";
        window.adapter = tabulatorAdapter(Tabulator);
      </script>`);
    await page.tab.waitForFunction(() => window.adapter);
    Object.assign(page, toolsOf(stage.hub, page.tab.tab));
  });
  after(() => assert.deepEqual(page.tab.crashes, []));
  return page;
}

/** A server of orders, with pages as Tabulator asks for them. It refuses to save order 7. */
export function serveOrders(site, count) {
  const data = Array.from({ length: count }, (_, index) => ({ id: index + 1, item: `Item ${index + 1}`, qty: 10 + ((index * 7) % 13), price: 1000.5, status: "open" }));
  const url = site.addHandler(async (request, response) => {
    const answer = (status, body) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const query = new URL(request.url, "http://site").searchParams;
    if (request.method === "GET") {
      const [page, size, field] = [Number(query.get("page")), Number(query.get("size")), query.get("sort[0][field]")];
      const sorted = field ? data.toSorted((one, other) => (one[field] > other[field] ? 1 : -1) * (query.get("sort[0][dir]") === "asc" ? 1 : -1)) : data;
      return answer(200, { last_page: Math.ceil(count / size), last_row: count, data: sorted.slice((page - 1) * size, page * size) });
    }
    const change = JSON.parse(Buffer.concat(await request.toArray()));
    if (change.id === 7) return answer(409, { message: "Order 7 is being shipped" });
    answer(200, Object.assign(data[change.id - 1], change));
  });
  return { url, data };
}
