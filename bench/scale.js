// How the product's time and the page's memory grow from 100,000 to 1,000,000 rows, and what an idle page does.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { HOME, enterProduct } from "./contestants.js";
import { JOBS } from "./jobs.js";
import { figure, printTable, race } from "./race.js";
import { makeRecords } from "./records.js";

const [SIZES, ROUNDS, IDLE_SECONDS] = [[100_000, 1_000_000], 7, 10];

/**
 * Joins the table by key with a file that has every other record.
 * @type {import("./jobs.js").Job}
 */
const JOIN = {
  name: "Join with a file half its length",
  goal: NaN,
  task(round, records) {
    const [folder, listed] = [join(HOME, ".vtable-bridge/files"), records.filter((_, index) => index % 2 === 0)];
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "counts.csv"), ["id,counted", ...listed.toReversed().map(({ id }) => `${id},${round + 1}`)].join("\n"));
    return {
      tool: "vtable_query",
      args: { sql: "SELECT count(*), sum(qty - counted) FROM t1 JOIN f1 ON f1.id = t1.id", files: ["counts.csv"] },
      answer: ({ rows }) => rows,
      script: "",
      expected: [[listed.length, listed.reduce((sum, { qty }) => sum + qty - round - 1, 0)]],
    };
  },
};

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
const line = (name, [small = NaN, large = NaN]) => [name, small, large, large / small];

/** @type {import("./contestants.js").Contestant[]} */
const products = [];
try {
  const teams = [];
  for (const rows of SIZES) {
    const product = await enterProduct(rows);
    products.push(product);
    if (rows === SIZES[0]) console.log(`An idle page ran scripts for ${figure(await idleMilliseconds(product.stage))} ms in ${IDLE_SECONDS} s\n`);
    teams.push({ records: makeRecords(rows), contestants: [product] });
  }
  const lines = [];
  for (const job of [...JOBS, JOIN]) lines.push(line(`${job.name}, ms`, await race(job, teams, ROUNDS)));
  lines.push(line("The page's memory after these, MB", await Promise.all(products.map(({ stage }) => pageMegabytes(stage)))));
  printTable([["Job", ...SIZES.map((rows) => `${figure(rows)} rows`), "Growth"], ...lines]);
} finally {
  await Promise.all(products.map(({ close }) => close()));
}
