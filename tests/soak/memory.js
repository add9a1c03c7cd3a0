// Whether memory stays flat.

import { execFileSync } from "node:child_process";

/** A shorter run ends while histories, logs and recordings are still filling up to their limits. */
export const CALLS_TO_JUDGE = 100_000;

/** The fifth of the run by which each has filled up, and the bytes by which the last fifth may lie above that one. */
const GAUGES = {
  hub: { title: "hub, resident", fifth: 2, allowance: 2_000_000 },
  heap: { title: "page, JS heap", fifth: 1, allowance: 1_000_000 },
  wasm: { title: "page, WASM", fifth: 1, allowance: 250_000 },
};

export const residentBytes = (pid) => 1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" }));

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** For each gauge, the median of its samples in each fifth of the run, and whether it `grows`. */
export function trends(samples) {
  const edge = (fifth) => Math.floor((fifth * samples.length) / 5);
  return Object.entries(GAUGES).map(([gauge, { title, fifth, allowance }]) => {
    const fifths = [0, 1, 2, 3, 4].map((index) => median(samples.slice(edge(index), edge(index + 1)).map((sample) => sample[gauge])));
    return { title, fifths, grows: !(fifths[4] - fifths[fifth] <= allowance) };
  });
}
