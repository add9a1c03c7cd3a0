// Packs what scripts/build-programs.js built into target/dist: for each platform an archive and an npm package, and then
// the entry package and the page's package, which needs this machine's programs.
// Usage: node scripts/dist.js [PLATFORM…]    (besides this machine's)

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copyPrograms, stageEntry, stagePlatform } from "./cli-packages.js";
import { noticesOf, ofBridge, ofDemo, ofPrograms } from "./notices.js";
import { platformNamed } from "./platforms.js";

/** @typedef {import("./platforms.js").Platform} Platform */

const ROOT = join(import.meta.dirname, "..");
const DIST = join(ROOT, "target/dist");
const STAGING = join(DIST, "staging");
const BESIDE_PROGRAMS = { demo: "static/dist", docs: "docs", LICENSE: "LICENSE", "README.md": "scripts/dist-readme.md" };

const host = platformNamed();
const platforms = new Set([host, ...process.argv.slice(2).map(platformNamed)]);
rmSync(DIST, { recursive: true, force: true });
mkdirSync(DIST, { recursive: true });

copyPrograms(host, join(STAGING, "host"));
const hub = join(STAGING, "host/vtable-hub");
const version = execFileSync(hub, ["--version"], { encoding: "utf8" }).trim().replace(/.* /, "");
runScript("check-size.js", hub);

for (const platform of platforms) {
  const builtIn = [...ofPrograms(platform.target), ...ofBridge()];
  packArchive(platform, noticesOf([...builtIn, ...ofDemo()]));
  const folder = join(STAGING, platform.name);
  stagePlatform(folder, version, platform);
  writeFileSync(join(folder, "THIRD-PARTY.txt"), noticesOf(builtIn));
  packForNpm(folder);
}
stageEntry(join(STAGING, "entry"), version);
packForNpm(join(STAGING, "entry"));
runScript("package.js", DIST, hub);
rmSync(STAGING, { recursive: true });

/**
 * @param {Platform} platform
 * @param {string} notices
 */
function packArchive(platform, notices) {
  const name = `vtable-bridge-${version}-${platform.name}`;
  const [folder, archive] = [join(STAGING, name), join(DIST, `${name}.tar.gz`)];
  copyPrograms(platform, folder);
  for (const [entry, source] of Object.entries(BESIDE_PROGRAMS)) cpSync(join(ROOT, source), join(folder, entry), { recursive: true });
  writeFileSync(join(folder, "THIRD-PARTY.txt"), notices);
  execFileSync("tar", ["-czf", archive, name], { cwd: STAGING });
  console.log(archive);
}

/** @param {string} folder */
function packForNpm(folder) {
  const name = execFileSync("npm", ["pack", "--silent", "--pack-destination", DIST], { cwd: folder, encoding: "utf8" });
  console.log(join(DIST, name.trim()));
}

/**
 * @param {string} script
 * @param {string[]} args
 */
function runScript(script, ...args) {
  execFileSync(process.execPath, [join(import.meta.dirname, script), ...args], { stdio: "inherit" });
}
