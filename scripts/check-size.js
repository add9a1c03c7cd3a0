// `make size`: fails if the bridge in the release build of the hub is past its limit.
// Usage: node scripts/check-size.js [HUB]

import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { HUB } from "./programs.js";

const MAX_GZIPPED_BYTES = 2_500_000;

/** @type {{ script: string }} */
const { script } = JSON.parse(execFileSync(process.argv[2] ?? HUB, ["package-parts"], { encoding: "utf8", maxBuffer: Infinity }));
const bytes = gzipSync(script).length;
console.log(`bridge.js is ${bytes} bytes gzipped. The limit is ${MAX_GZIPPED_BYTES}.`);
if (bytes > MAX_GZIPPED_BYTES) process.exitCode = 1;
