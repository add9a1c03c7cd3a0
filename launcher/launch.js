// Runs a program of this platform's package in place of the command that npm put on PATH.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const IS_WINDOWS = process.platform === "win32";
/** @type {NodeJS.Signals[]} */
const STOP_SIGNALS = IS_WINDOWS ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** @param {string} name */
export function launch(name) {
  const program = join(platformFolder(), "bin", IS_WINDOWS ? `${name}.exe` : name);
  // A Windows console tells the program itself, and `kill` there would give it no time to finish.
  const forward = (/** @type {NodeJS.Signals} */ signal) => IS_WINDOWS || child.kill(signal);
  for (const signal of STOP_SIGNALS) process.on(signal, forward);
  const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
  child.on("error", (error) => fail(`${program} could not be started: ${error.message}`));
  child.on("exit", (code, signal) => {
    // The number is for a signal that Node ignores.
    process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
    for (const stop of STOP_SIGNALS) process.off(stop, forward);
    if (signal) process.kill(process.pid, signal);
  });
}

function platformFolder() {
  /** @type {{ name: string, version: string, optionalDependencies: Record<string, string> }} */
  const { name, version, optionalDependencies } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
  const platform = `${process.platform}-${process.arch}`;
  const wanted = `${name}-${platform}`;
  if (!(wanted in optionalDependencies)) {
    const built = Object.keys(optionalDependencies).map((other) => other.slice(name.length + 1));
    fail(`${name} has no programs for ${platform}, only for ${built.join(", ")}. Build them with cargo: see docs/install.md in its source.`);
  }
  const advice = `Install ${name} again without --omit=optional; or, from files, install both at once:
    npm install -g --offline ./${name}-${version}.tgz ./${wanted}-${version}.tgz`;
  let manifest;
  try {
    manifest = require.resolve(`${wanted}/package.json`);
  } catch {
    fail(`The package ${wanted}, which holds the programs, is not installed. ${advice}`);
  }
  const installed = require(manifest).version;
  if (installed !== version) fail(`${name} is version ${version}, but ${wanted} is ${installed}. ${advice}`);
  return dirname(manifest);
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}
