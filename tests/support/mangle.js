// Seeded damage to well-formed JSON. MANGLE_TIMES=100 makes each test that uses it a hundred times as long.

import { readFileSync } from "node:fs";

export const TIMES = Number(process.env.MANGLE_TIMES ?? 1);

const reference = readFileSync(new URL("../../docs/tools.md", import.meta.url), "utf8");
export const CODES = [...reference.slice(reference.indexOf("## Error")).matchAll(/^\| `(\w+)`/gm)].map(([, code]) => code);

/** Messages of each kind, all for the call with this id. */
export const wireSamples = (name, id = 1) =>
  JSON.parse(readFileSync(new URL(`wire/${name}.json`, import.meta.url), "utf8").replaceAll(/("(?:id|asking|approved|withdraw)": )1\b/g, `$1${id}`));

const SCRAPS = [..."\"'`\\/.,;:!#$%&()[]{}<>=+-*_@? \0\t\néßİ仓😀", "\ud83d", "</", "/*", "&#", "__proto__", "constructor"];
const NUMBERS = [0, -1, 1, 2, 7, 64, 999, 16_384, 65_536, 1_048_576, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53, 1e308, -0.5, 1e-320];

export function mangler({ below, chance, pick }) {
  function text(sample) {
    const start = below(sample.length + 1);
    const [before, stretch, after] = [sample.slice(0, start), sample.slice(start, start + 4), sample.slice(start + 4)];
    return pick([
      () => before,
      () => before + after,
      () => before + stretch.repeat(2 + below(300)) + after,
      () => before + pick(SCRAPS) + stretch + after,
      () => before + (stretch + after).replace(/\d+/, pick(NUMBERS)),
    ])();
  }
  const any = () =>
    pick([
      () => pick([null, true, false, "", [], {}, [[]], [null]]),
      () => pick(NUMBERS),
      () => pick(SCRAPS),
      () => JSON.stringify(any()),
      () => [any(), any()],
      () => ({ [pick(SCRAPS)]: any() }),
    ])();
  function value(sample) {
    if (chance(5)) return any();
    if (typeof sample === "string") return chance(80) ? text(sample) : any();
    if (typeof sample === "number") return chance(80) ? pick(NUMBERS) : any();
    const entries = Object.entries(sample ?? {});
    if (entries.length === 0) return any();
    const at = below(entries.length);
    if (chance(10)) entries.splice(at, 1);
    else entries[at][1] = value(entries[at][1]);
    return Array.isArray(sample) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }
  return { text, value, any };
}
