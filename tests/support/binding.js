// What the tests of how tables are found share.

import { BASE_LINES } from "./browser.js";

/** Counts in `probes` the made-up pointer events of the bridge's last resort. */
export const PROBE_COUNTER = `<script>
  window.probes = 0;
  for (const type of ["pointermove", "pointerover"]) addEventListener(type, (event) => (probes += !event.isTrusted), true);
</script>`;

export const probesIn = (frame) => frame.evaluate(() => window.probes);

/** The records that `recordsOf` returns in a page or a frame, as "a 30 x". */
export const linesIn = async (frame, recordsOf = () => window.app.records, argument) =>
  (await frame.evaluate(recordsOf, argument)).map(({ id, n, g }) => `${id} ${n} ${g}`);

/** The lines of each table in the page's `made`. */
export const linesOfEach = (frame) => frame.evaluate(() => window.made.map(({ records }) => records.map(({ id, n, g }) => `${id} ${n} ${g}`)));

/** Each table as "t1", "t2 hidden" or "t3 in Orders". */
export async function directoryOf(page) {
  const { tables } = await page.call("vtable_meta");
  return tables.map(({ table, visible, frame }) => `${table}${visible ? "" : " hidden"}${frame ? ` in ${frame}` : ""}`);
}

/** An edit of every kind, the number of records that it matches, and what it leaves of the base records. */
export const mixedEdit = (table) => [`UPDATE ${table} SET n = 1 WHERE id < 'c'; DELETE FROM ${table} WHERE id = 'd'; INSERT INTO ${table} (id, n, g) VALUES ('f', 2, 'y')`, 4];
export const AFTER_MIXED_EDIT = ["a 1 x", "b 1 y", BASE_LINES[2], BASE_LINES[4], "f 2 y"];

/** Adds a frame to a page or a frame, and returns it once it has loaded. */
export async function addFrame(parent, attributes) {
  const element = await parent.evaluateHandle(async (attributes) => {
    const frame = Object.assign(document.createElement("iframe"), { width: 760, height: 400 }, attributes);
    await new Promise((loaded) => document.body.appendChild(frame).addEventListener("load", loaded));
    return frame;
  }, attributes);
  const frame = await element.contentFrame();
  await element.dispose();
  return frame;
}
