// How the product's time and the page's memory grow from 100,000 to 1,000,000 rows, and what an idle page does.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { HOME, enterProduct } from "./contestants.js";
import { JOBS } from "./jobs.js";
import { figure, printTable, race } from "./race.js";
import { makeRecords } from "./records.js";

const [SIZES, ROUNDS, IDLE_SECONDS] = [[100_000, 1_000_000], 5, 10];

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

/** @type {number[][]} */
const columns = [];
for (const rows of SIZES) {
  const [product, records] = [await enterProduct(rows), makeRecords(rows)];
  const figures = [];
  try {
    if (rows === SIZES[0]) console.log(`An idle page ran scripts for ${figure(await idleMilliseconds(product.stage))} ms in ${IDLE_SECONDS} s\n`);
    for (const job of [...JOBS, JOIN]) figures.push(...(await race(job, [product], records, ROUNDS)));
    columns.push([...figures, await pageMegabytes(product.stage)]);
  } finally {
    await product.close();
  }
}
const names = [...[...JOBS, JOIN].map(({ name }) => `${name}, ms`), "The page's memory after these, MB"];
const lines = names.map((name, index) => {
  const [small = NaN, large = NaN] = columns.map((column) => column[index]);
  return [name, small, large, large / small];
});
printTable([["Job", ...SIZES.map((rows) => `${figure(rows)} rows`), "Growth"], ...lines]);
