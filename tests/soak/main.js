// `make soak`: runs the soak and prints its summary.

import { parseArgs } from "node:util";
import { MOST_CALLS } from "./calls.js";
import { CALLS_TO_JUDGE } from "./memory.js";
import { soak } from "./soak.js";

const CALLS_PER_FAULT = 400;
const LEAST_CALLS = 6 * CALLS_PER_FAULT;

const { values } = parseArgs({ options: { calls: { type: "string", default: "100000" }, seed: { type: "string", default: "1" } } });
const [calls, seed] = [Number(values.calls), Number(values.seed)];
if (!Number.isInteger(seed) || !Number.isInteger(calls) || calls < LEAST_CALLS || calls > MOST_CALLS) {
  console.error(`--seed is a whole number, and --calls one from ${LEAST_CALLS} to ${MOST_CALLS}.`);
  process.exit(2);
}

const megabytes = (bytes) => (bytes === undefined ? "-" : (bytes / 1e6).toFixed(2));
const tally = (counts) => Object.entries(counts).sort(([, a], [, b]) => b - a).map(([key, count]) => `${key} ${count}`).join(", ");

let rounds = 0;
function onRound(summary, { hub, heap, wasm }) {
  if (++rounds % 5 === 0) console.error(`${summary.calls} calls; hub ${megabytes(hub)}, heap ${megabytes(heap)}, WASM ${megabytes(wasm)} MB`);
}

const stop = new AbortController();
process.once("SIGTERM", () => stop.abort());
const summary = await soak({ calls, seed, signal: stop.signal, rounds: Math.round(calls / CALLS_PER_FAULT), onRound });
console.log(
  [
    `${summary.calls} calls in ${summary.seconds.toFixed(0)} s with seed ${seed}; the slowest took ${summary.slowestMs.toFixed(0)} ms`,
    `Outcomes: ${tally(summary.outcomes)}`,
    `Answered by a page: ${tally(summary.kinds)}`,
    `Writes: ${tally(summary.writes)}`,
    "Faults:",
    ...Object.entries(summary.faults).map(([name, moments]) => `  ${name}: ${tally(moments)}`),
    `Memory in MB, by fifth of the run${summary.isMemoryJudged ? "" : ` (not judged under ${CALLS_TO_JUDGE} calls)`}:`,
    ...summary.memory.map(({ title, fifths }) => `  ${title}: ${fifths.map(megabytes).join(" ")}`),
    `Violations: ${summary.violations.length}`,
    ...summary.violations.slice(0, 20).map((violation) => `  ${violation}`),
  ].join("\n"),
);
process.exit(summary.violations.length > 0 || summary.calls < calls ? 1 : 0);
