// Seeded clicks on random cells of random layouts, checked by VTable's own event. CLICKS sets how many.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { VERSIONS, appTags, bridgeTag, useStage } from "../support/browser.js";
import { randomness } from "../support/page/random.js";
import { until } from "../support/programs.js";

const CLICKS = Number(process.env.CLICKS ?? 100);
const PER_LAYOUT = 10;
const [COLS, ROWS] = [20, 2000];
const SCALES = ["", "", "zoom:1.5", "zoom:0.8", "transform:scale(0.7);transform-origin:0 0", "transform:scale(1.2,0.9);transform-origin:0 0"];

function randomLayout({ below, pick, chance }) {
  const options = {
    frozenColCount: below(3),
    rightFrozenColCount: below(2),
    bottomFrozenRowCount: below(2),
    widths: Array.from({ length: COLS }, () => 50 + below(90)),
  };
  const place = () => `margin:${chance(30) ? 900 : below(40)}px 0 0 ${chance(20) ? 1100 : below(40)}px;${pick(SCALES)}`;
  const frames = Array.from({ length: below(3) }, () => `${place()};border:${below(9)}px solid;padding:${below(9)}px;width:820px;height:480px`);
  return { options, container: place(), frames, ratio: pick([1, 1.25, 2]) };
}

const tableScript = ({ options: { widths, ...options }, container }) => `<div id=place style="${container}"></div><script>
  const columns = ${JSON.stringify(widths)}.map((width, field) => ({ field: "f" + field, title: "F" + field, width }));
  const records = Array.from({ length: ${ROWS} }, (_, id) => ({ id }));
  const table = mount({ ...${JSON.stringify(options)}, columns, records }, { parent: place });
  table.on("click_cell", ({ col, row }) => (top.clicked ??= []).push([col, row]));
  top.mounted = true;
</script>`;

describe("random clicks", () => {
  const stage = useStage();

  for (let seed = 0; seed < CLICKS / PER_LAYOUT; seed++) {
    const version = VERSIONS[seed % VERSIONS.length];
    test(`reach their cells in layout ${seed}, on VTable ${version}`, async (t) => {
      const random = randomness(seed);
      const layout = randomLayout(random);
      const framed = (html, style) => `<iframe style="${style}" src="${stage.site.add(html)}"></iframe>`;
      const url = stage.site.add(layout.frames.reduce(framed, appTags(version) + tableScript(layout)) + bridgeTag(stage.hub));
      const page = await stage.attachAtDensity(url, t, layout.ratio);
      await until(() => page.evaluate(() => window.mounted));

      const cells = Array.from({ length: PER_LAYOUT }, () => [random.below(COLS), random.pick([0, 1 + random.below(8), 1 + random.below(ROWS), ROWS])]);
      for (const [col, row] of cells) {
        const cell = row > 0 && random.chance(50) ? { field: `f${col}`, where: `id = ${row - 1}` } : { col, row };
        const result = await page.call("vtable_cell_click", cell).catch((error) => error.message);
        assert.equal(result.verified, true, JSON.stringify({ cell, result, layout }));
      }
      assert.deepEqual(await page.evaluate(() => window.clicked), cells);
    });
  }
});
