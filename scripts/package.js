// Packs package/ for npm, with the bridge and the tool definitions of a built hub, and prints the tarball's path.
// Usage: node scripts/package.js [FOLDER [HUB]]

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { noticesOf, ofBridge } from "./notices.js";
import { HUB } from "./programs.js";

const ROOT = join(import.meta.dirname, "..");
const [folder = join(ROOT, "target/package"), hub = HUB] = process.argv.slice(2);

/** @type {{ version: string, script: string, tools: Record<string, object[]> }} */
const { version, script, tools } = JSON.parse(execFileSync(hub, ["package-parts"], { encoding: "utf8", maxBuffer: Infinity }));
const manifest = JSON.parse(readFileSync(join(ROOT, "package/package.json"), "utf8"));

const staging = mkdtempSync(join(tmpdir(), "vtable-package-"));
try {
  cpSync(join(ROOT, "package"), staging, { recursive: true });
  cpSync(join(ROOT, "LICENSE"), join(staging, "LICENSE"));
  writeFileSync(join(staging, "THIRD-PARTY.txt"), noticesOf(ofBridge()));
  mkdirSync(join(staging, "built"));
  writeFileSync(join(staging, "package.json"), JSON.stringify({ ...manifest, version }, null, 2));
  const lists = Object.entries(tools).map(([name, list]) => `export const ${name} = ${JSON.stringify(list, null, 2)};\n`);
  writeFileSync(join(staging, "built/tools.js"), lists.join(""));
  // In a function, so that it does nothing when a bundler inlines it.
  writeFileSync(join(staging, "built/bridge.js"), `export function install() {\nconst IS_PACKAGE = true;\n${script}}\n`);
  mkdirSync(folder, { recursive: true });
  const name = execFileSync("npm", ["pack", "--silent", "--pack-destination", resolve(folder)], { cwd: staging, encoding: "utf8" });
  console.log(resolve(folder, name.trim()));
} finally {
  rmSync(staging, { recursive: true });
}
