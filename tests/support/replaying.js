// Runs replay files with the real `vtable-hub run`.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findBrowser } from "../../scripts/find-browser.js";
import { runHub, temporaryFolder } from "./programs.js";

const RUN_WITHIN_MS = 120_000;

/** What a hub's environment needs for it to start the tests' own browser. */
export const BROWSER_ENV = { CHROME_PATH: findBrowser() };

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Resolves to the program's `code`, `stdout` and `stderr`, and its `junit` report. */
export async function runReplay(file, { args = [], env, home } = {}) {
  const report = join(temporaryFolder(), "reports/junit.xml");
  const outcome = await runHub(["run", file, ...args, "--junit", report], { home, env: { ...BROWSER_ENV, ...env }, timeout: RUN_WITHIN_MS });
  return { ...outcome, said: outcome.stdout + outcome.stderr, junit: readFileSync(report, "utf8") };
}

/** The same for steps, which it writes to a file in a new `folder`. */
export async function runSteps(url, steps, options) {
  const folder = temporaryFolder();
  const file = join(folder, "steps.replay.json");
  writeFileSync(file, JSON.stringify({ format: "vtable-replay", version: 1, name: "Steps", url, steps }));
  return { folder, ...(await runReplay(file, options)) };
}
