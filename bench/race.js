// Times jobs, and checks every answer and every effect.

import assert from "node:assert/strict";

/** @typedef {import("./contestants.js").Contestant} Contestant */

/** Code is compiled as it runs, in the peers and in the page alike. */
const WARM_UPS = 3;

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;

/**
 * The contestants take turns, so that a slow moment of the machine meets them all.
 * @param {import("./jobs.js").Job} job
 * @param {Omit<Contestant, "close">[]} contestants
 * @param {import("./records.js").Line[]} records what each page holds, which the job keeps up to date
 * @param {number} rounds
 * @returns {Promise<number[]>} each one's median, in ms
 */
export async function race(job, contestants, records, rounds) {
  const lanes = contestants.map((contestant) => ({ contestant, times: /** @type {number[]} */ ([]) }));
  for (let round = 0; round < WARM_UPS + rounds; round++) {
    const task = job.task(round, records);
    for (const { contestant, times } of lanes) {
      const { ms, answer } = await contestant.run(task);
      const which = `${contestant.name}: ${job.name}, round ${round}`;
      assert.deepEqual(answer, task.expected, which);
      if (task.effect) assert.deepEqual(await contestant.stage.evaluate(task.effect[0]), task.effect[1], which);
      await contestant.stage.settle();
      times.push(ms);
    }
  }
  return lanes.map(({ times }) => median(times.slice(WARM_UPS)));
}

/** @param {number} value */
export const figure = (value) => (value >= 100 ? Math.round(value).toLocaleString("en") : value.toFixed(value < 1 ? 2 : 1));

/** @param {(string | number)[][]} rows the header first */
export function printTable([header = [], ...rows]) {
  for (const row of [header, header.map(() => "---"), ...rows]) {
    console.log(`| ${row.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`);
  }
  console.log();
}
