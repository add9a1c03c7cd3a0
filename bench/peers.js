// The product beside its peers, on 100,000 × 10 cells.

import { gzipSync } from "node:zlib";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { PLAIN } from "./apps.js";
import { PEERS, enterPeer, enterProduct } from "./contestants.js";
import { JOBS, withFrames } from "./jobs.js";
import { judged, median, printTable, race } from "./race.js";
import { makeRecords } from "./records.js";

const [ROWS, ROUNDS, STARTS] = [100_000, 11, 5];

/**
 * @param {number[]} figures the product's, then the peers'
 * @param {boolean} isTuned
 */
const best = ([, ...others], isTuned) => Math.min(...others.filter((_, index) => PEERS[index]?.isTuned === isTuned));

/**
 * @param {string} name
 * @param {number} goal
 * @param {number[]} figures
 */
function line(name, goal, figures) {
  const [own = NaN] = figures;
  return [name, ...figures, ...judged(own / best(figures, true), goal), best(figures, false) / own];
}

const product = await enterProduct(ROWS);
/** @type {Omit<import("./contestants.js").Contestant, "close">[]} */
const all = [product];
const closers = [product.close];
try {
  for (const peer of PEERS) {
    const contestant = await enterPeer(peer, ROWS);
    all.push(contestant);
    closers.push(contestant.close);
  }
  const records = makeRecords(ROWS);
  const lines = [];
  const waits = [];
  for (const job of JOBS) {
    const figures = await race([job], [{ table: PLAIN.table, records, contestants: all }], ROUNDS);
    lines.push(line(`${job.name}, ms`, job.goal, figures));
    if (!job.frames) continue;
    const tuned = all.slice(1).filter((_, index) => PEERS[index]?.isTuned);
    const [own = NaN, ...others] = await race([withFrames(job)], [{ table: PLAIN.table, records, contestants: [product, ...tuned] }], ROUNDS);
    const waiting = Math.min(...others);
    waits.push([job.name, String(job.frames), own, waiting, (own / waiting).toFixed(2), (waiting / best(figures, true)).toFixed(2)]);
  }
  const memory = all.map((contestant) => contestant.megabytes());
  const starts = [];
  for (const contestant of all) {
    const times = [];
    while (times.length < STARTS) times.push(await contestant.timeStart());
    starts.push(median(times));
  }
  const header = ["Job", ...all.map(({ name }) => name), "Ratio to the best tuned", "Goal", "Times better than the best default"];
  printTable([header, line("Start to `tools/list`, ms", 0.1, starts), line("Memory, MB", 0.2, memory), ...lines]);
  printTable([["Job", "Frames", "VTable Bridge, ms", "The best tuned peer, waiting, ms", "Ratio", "That peer, to itself without the wait"], ...waits]);

  const script = await (await fetch(`${product.url}/bridge.js`)).text();
  for (const { name, tools } of all) console.log(`${name}: ${tools.length} tools, ${countTokens(JSON.stringify(tools))} tokens`);
  console.log(`bridge.js: ${gzipSync(script, { level: 9 }).length} bytes gzipped\n`);
} finally {
  await Promise.all(closers.map((close) => close()));
}
