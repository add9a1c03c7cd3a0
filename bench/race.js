// Times jobs, and checks every answer and every effect.

import assert from "node:assert/strict";

/** @typedef {import("./contestants.js").Contestant} Contestant */

/**
 * @typedef {object} Team
 * @property {string} table what the bridge calls their grid
 * @property {import("./records.js").Line[]} records what each one's page holds, which the job keeps up to date
 * @property {Omit<Contestant, "close">[]} contestants
 */

/** Code is compiled as it runs, in the peers and in the page alike. */
const WARM_UPS = 3;

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;

/**
 * The jobs and the contestants take turns, so that a slow moment of the machine meets them all.
 * @param {import("./jobs.js").Job[]} jobs
 * @param {Team[]} teams
 * @param {number} rounds
 * @returns {Promise<number[]>} job by job, each contestant's median in ms
 */
export async function race(jobs, teams, rounds) {
  /** @type {number[][]} */
  const byRound = [];
  for (let round = 0; round < WARM_UPS + rounds; round++) {
    const times = [];
    for (const job of jobs) for (const team of teams) times.push(...(await timeRound(job, team, round)));
    byRound.push(times);
  }
  const timed = byRound.slice(WARM_UPS);
  return (timed[0] ?? []).map((_, lane) => median(timed.map((times) => times[lane] ?? NaN)));
}

/**
 * @param {import("./jobs.js").Job} job
 * @param {Team} team
 * @param {number} round
 */
async function timeRound(job, { table, records, contestants }, round) {
  const [task, times] = [job.task(round, records, table), /** @type {number[]} */ ([])];
  for (const contestant of contestants) {
    const { ms, answer } = await contestant.run(task);
    const which = `${contestant.name}: ${job.name}, round ${round}`;
    assert.deepEqual(answer, task.expected, which);
    if (task.effect) assert.deepEqual(await contestant.stage.evaluate(task.effect[0]), task.effect[1], which);
    await contestant.stage.settle();
    times.push(ms);
  }
  return times;
}

/** @param {number} value */
export const figure = (value) => (value >= 100 ? Math.round(value).toLocaleString("en") : value.toFixed(value < 1 ? 2 : 1));

/** @type {(ratio: number, goal: number) => string[]} */
export const judged = (ratio, goal) => [ratio.toFixed(2), `${goal}, ${ratio <= goal ? "met" : "**missed**"}`];

/** @param {(string | number)[][]} rows the header first */
export function printTable([header = [], ...rows]) {
  for (const row of [header, header.map(() => "---"), ...rows]) {
    console.log(`| ${row.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`);
  }
  console.log();
}
