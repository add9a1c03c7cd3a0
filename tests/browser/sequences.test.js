// Random tables and random steps, against a plain model. SEQUENCES sets how many, and FIRST_SEED where to start.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { VERSIONS, appTags, useStage } from "../support/browser.js";

const SEQUENCES = Number(process.env.SEQUENCES ?? 60 * VERSIONS.length);
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 0);
/** A page that has made thousands of tables grows slow. */
const PER_PAGE = 100;

describe("random edits, user changes and undos agree with a model", () => {
  const stage = useStage();

  VERSIONS.forEach((version, index) => {
    test(`on VTable ${version}`, async (t) => {
      const seeds = Array.from({ length: SEQUENCES }, (_, n) => FIRST_SEED + n).filter((seed) => seed % VERSIONS.length === index);
      const total = { sequences: seeds.length, applied: 0, refused: 0, cutShort: 0 };
      const failures = [];
      while (seeds.length > 0) {
        const page = await stage.visit(stage.site.add(`${appTags(version)}<script src="${stage.hub.url}/bridge.js"></script>`));
        const tally = await page.evaluate(async (seeds) => (await import("/page/sequence.js")).runSequences(seeds), seeds.splice(0, PER_PAGE));
        await page.close();
        for (const count of ["applied", "refused", "cutShort"]) total[count] += tally[count];
        failures.push(...tally.failures);
      }
      t.diagnostic(JSON.stringify(total));
      assert.equal(failures.length, 0, `${failures.length} went wrong:\n\n${failures.slice(0, 20).join("\n\n")}`);
      assert.ok(total.applied > total.sequences, "too few edits were applied to show anything");
    });
  });
});
