// Random AG Grids and random steps, against a plain model. SEQUENCES sets how many, and FIRST_SEED where to start.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { AG_VERSIONS, agGridTag } from "../support/ag-grid.js";
import { useStage } from "../support/browser.js";

const SEQUENCES = Number(process.env.SEQUENCES ?? 10 * AG_VERSIONS.length);
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 0);
const PER_PAGE = 50;
const PAGES_AT_ONCE = 2;

// A sequence mostly waits for frames, so the versions, and their pages, run side by side.
describe("random edits, user changes and undos agree with a model", { concurrency: true }, () => {
  const stage = useStage();

  AG_VERSIONS.forEach((version, index) => {
    test(`on AG Grid ${version}`, async (t) => {
      const seeds = Array.from({ length: SEQUENCES }, (_, n) => FIRST_SEED + n).filter((seed) => seed % AG_VERSIONS.length === index);
      const url = stage.site.add(`${await agGridTag(version, "sequences")}<script src="${stage.hub.url}/bridge.js"></script>`);
      const total = { sequences: seeds.length, applied: 0, refused: 0 };
      const failures = [];
      const runPages = async () => {
        while (seeds.length > 0) {
          const page = await stage.visit(url);
          const tally = await page.evaluate(async (seeds) => (await import("/page/ag-grid-sequence.js")).runSequences(seeds), seeds.splice(0, PER_PAGE));
          await page.close();
          for (const count of ["applied", "refused"]) total[count] += tally[count];
          failures.push(...tally.failures, ...page.crashes);
        }
      };
      await Promise.all(Array.from({ length: PAGES_AT_ONCE }, runPages));
      t.diagnostic(JSON.stringify(total));
      assert.equal(failures.length, 0, `${failures.length} went wrong:\n\n${failures.slice(0, 20).join("\n\n")}`);
      assert.ok(total.applied > total.sequences, "too few edits were applied to show anything");
    });
  });
});
