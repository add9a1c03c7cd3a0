// Pages whose answer to an action is whatever a test says.

import { join } from "node:path";
import { build } from "esbuild";
import { APP_TAGS, bridgeTag } from "./browser.js";

/** Bundles kits/NAME.js, and returns the tag that loads it. */
export async function kitTag(name) {
  await build({
    entryPoints: [join(import.meta.dirname, `kits/${name}.js`)],
    outfile: join(import.meta.dirname, `../../target/libraries/kit-${name}.js`),
    bundle: true,
    loader: { ".css": "text" },
    define: { "process.env.NODE_ENV": '"production"' },
  });
  return `<script src="/libraries/kit-${name}.js"></script>`;
}

/** A click in the table runs `answer`. `put` adds HTML to the page, and `toast` a plain ARIA toast. */
const SCRIPT = `<script>
  mount().on("click_cell", () => addEventListener("click", () => window.answer(), { once: true }));
  window.put = (html) => document.body.appendChild(document.createRange().createContextualFragment(html).firstChild);
  window.toast = (text) => put('<div role=alert style="position:fixed;right:0;bottom:0">' + text + "</div>");
</script>`;

export const answeringPage = (stage, html = "") => stage.site.add(APP_TAGS + SCRIPT + html + bridgeTag(stage.hub));

/** Its `act(answer)` clicks, with the page running `answer`, and `caused` gives just the overlays as "kind: text". */
export async function openAnswering(stage, t, html) {
  const page = await stage.attach(answeringPage(stage, html), t);
  let clicks = 0;
  page.act = async (answer, args) => {
    await page.evaluate(`void (window.answer = ${answer})`);
    // Never the same cell twice running, which VTable would take for a double click.
    return page.call("vtable_cell_click", { col: 0, row: 1 + (clicks++ % 5), ...args });
  };
  page.caused = async (answer, args) => (await page.act(answer, args)).overlays.map(({ kind, text }) => `${kind}: ${text}`);
  return page;
}
