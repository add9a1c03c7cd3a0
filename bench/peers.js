// The product beside its peers, on 100,000 × 10 cells.

import { gzipSync } from "node:zlib";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { PLAIN } from "./apps.js";
import { PEERS, enterPeer, enterProduct } from "./contestants.js";
import { JOBS } from "./jobs.js";
import { judged, median, printTable, race } from "./race.js";
import { makeRecords } from "./records.js";

const [ROWS, ROUNDS, STARTS] = [100_000, 11, 5];

/**
 * @param {string} name
 * @param {number} goal
 * @param {number[]} figures the product's, then the peers'
 */
function line(name, goal, [own = NaN, ...others]) {
  /** @param {boolean} isTuned */
  const best = (isTuned) => Math.min(...others.filter((_, index) => PEERS[index]?.isTuned === isTuned));
  return [name, own, ...others, ...judged(own / best(true), goal), best(false) / own];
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
  for (const job of JOBS) lines.push(line(`${job.name}, ms`, job.goal, await race(job, [{ table: PLAIN.table, records, contestants: all }], ROUNDS)));
  const memory = all.map((contestant) => contestant.megabytes());
  const starts = [];
  for (const contestant of all) {
    const times = [];
    while (times.length < STARTS) times.push(await contestant.timeStart());
    starts.push(median(times));
  }
  const header = ["Job", ...all.map(({ name }) => name), "Ratio to the best tuned", "Goal", "Times better than the best default"];
  printTable([header, line("Start to `tools/list`, ms", 0.1, starts), line("Memory, MB", 0.2, memory), ...lines]);

  const script = await (await fetch(`${product.url}/bridge.js`)).text();
  for (const { name, tools } of all) console.log(`${name}: ${tools.length} tools, ${countTokens(JSON.stringify(tools))} tokens`);
  console.log(`bridge.js: ${gzipSync(script, { level: 9 }).length} bytes gzipped\n`);
} finally {
  await Promise.all(closers.map((close) => close()));
}
