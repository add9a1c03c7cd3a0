// Builds the programs as they are shipped.
// Usage: node scripts/build-programs.js [PLATFORM…]    (besides this machine's)
//        node scripts/build-programs.js --only PLATFORM

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { platformNamed } from "./platforms.js";

const cwd = join(import.meta.dirname, "..");
const { values, positionals } = parseArgs({ options: { only: { type: "string" } }, allowPositionals: true });
const platforms = new Set([values.only, ...positionals].map((name) => platformNamed(name)));

for (const { os, target, folder, programs } of platforms) {
  const library = execFileSync("rustc", ["--print", "target-libdir", "--target", target], { cwd, encoding: "utf8" });
  if (!existsSync(library.trim())) execFileSync("rustup", ["target", "add", target], { cwd, stdio: "inherit" });
  execFileSync("cargo", ["build", "--locked", "--release", "--target", target], { cwd, stdio: "inherit" });
  if (os === "linux") for (const program of programs) requireStatic(join(folder, program));
}

/**
 * A loader or a shared library would tie the program to systems as new as the one that built it.
 * @param {string} program
 */
function requireStatic(program) {
  const headers = execFileSync("readelf", ["--wide", "--program-headers", "--dynamic", program], { encoding: "utf8" });
  const needs = headers.split("\n").filter((line) => /\b(INTERP|NEEDED)\b/.test(line));
  if (needs.length > 0) throw new Error(`${program} is not linked statically:\n${needs.join("\n")}`);
  console.log(`${program} needs no shared library.`);
}
