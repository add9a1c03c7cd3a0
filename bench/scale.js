// How the product's time and the page's memory grow from 100,000 to 1,000,000 rows, and what an idle page does.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { withProducts } from "./contestants.js";
import { JOBS, joining } from "./jobs.js";
import { figure, judged, printTable, race } from "./race.js";

const [SIZES, ROUNDS, IDLE_SECONDS, MOST_GROWTH] = [[100_000, 1_000_000], 7, 10, 12];

/**
 * The JavaScript heap and the WASM's memory, which never shrinks and so shows its peak.
 * @param {import("./stage.js").Stage} stage
 */
async function pageMegabytes({ send }) {
  await send("HeapProfiler.collectGarbage");
  const { usedSize } = await send("Runtime.getHeapUsage");
  const { result } = await send("Runtime.evaluate", { expression: "WebAssembly.Memory.prototype" });
  const { objects } = await send("Runtime.queryObjects", { prototypeObjectId: result.objectId });
  const functionDeclaration = "function () { return this.reduce((sum, memory) => sum + memory.buffer.byteLength, 0) }";
  const wasm = await send("Runtime.callFunctionOn", { objectId: objects.objectId, functionDeclaration });
  assert.ok(wasm.result.value > 0);
  return (usedSize + wasm.result.value) / 1e6;
}

/** @param {import("./stage.js").Stage} stage */
async function idleMilliseconds({ send, settle }) {
  await settle();
  await send("Performance.enable");
  /** @type {() => Promise<number>} */
  const scriptSeconds = async () => (await send("Performance.getMetrics")).metrics.find((/** @type {any} */ { name }) => name === "ScriptDuration").value;
  const before = await scriptSeconds();
  await pause(IDLE_SECONDS * 1000);
  return ((await scriptSeconds()) - before) * 1000;
}

/** @type {(name: string, figures: number[]) => (string | number)[]} */
const line = (name, [small = NaN, large = NaN]) => [name, small, large, ...judged(large / small, MOST_GROWTH)];

await withProducts(SIZES.map((rows) => ({ rows })), async (teams) => {
  const stages = teams.flatMap(({ contestants }) => contestants.map(({ stage }) => stage));
  for (const stage of stages.slice(0, 1)) console.log(`An idle page ran scripts for ${figure(await idleMilliseconds(stage))} ms in ${IDLE_SECONDS} s\n`);
  const lines = [];
  for (const job of [...JOBS, joining("Join with a file half its length", 2)]) lines.push(line(`${job.name}, ms`, await race([job], teams, ROUNDS)));
  lines.push(line("The page's memory after these, MB", await Promise.all(stages.map(pageMegabytes))));
  printTable([["Job", ...SIZES.map((rows) => `${figure(rows)} rows`), "Growth", "Goal"], ...lines]);
});
