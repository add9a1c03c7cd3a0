// Lays out the npm packages of the programs: launcher/ as the entry, and one package for each platform.

import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PLATFORMS } from "./platforms.js";

/** @typedef {import("./platforms.js").Platform} Platform */

const ROOT = join(import.meta.dirname, "..");
const ENTRY = JSON.parse(readFileSync(join(ROOT, "launcher/package.json"), "utf8"));

export const packageOf = (/** @type {Platform} */ platform) => `${ENTRY.name}-${platform.name}`;

/**
 * @param {string} folder
 * @param {string} version
 */
export function stageEntry(folder, version) {
  cpSync(join(ROOT, "launcher"), folder, { recursive: true });
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((platform) => [packageOf(platform), version]));
  describe(folder, { ...ENTRY, version, optionalDependencies });
}

/**
 * It has no `bin` of its own, whose links would clash with the entry's.
 * @param {string} folder
 * @param {string} version
 * @param {Platform} platform
 */
export function stagePlatform(folder, version, platform) {
  copyPrograms(platform, join(folder, "bin"));
  describe(folder, {
    name: packageOf(platform),
    version,
    description: `The programs of ${ENTRY.name} for ${platform.name}`,
    license: ENTRY.license,
    os: [platform.os],
    cpu: [platform.cpu],
    // Yarn would otherwise leave the programs in a zip file.
    preferUnplugged: true,
  });
}

/**
 * @param {Platform} platform
 * @param {string} folder
 */
export function copyPrograms(platform, folder) {
  for (const program of platform.programs) {
    cpSync(join(platform.folder, program), join(folder, program));
    // A workflow's artifacts lose their mode.
    chmodSync(join(folder, program), 0o755);
  }
}

/**
 * @param {string} folder
 * @param {object} manifest
 */
function describe(folder, manifest) {
  cpSync(join(ROOT, "LICENSE"), join(folder, "LICENSE"));
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
}
