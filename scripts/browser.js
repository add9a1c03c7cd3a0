// Launches the installed Chromium. Playwright's own browser downloads are never used.

import { chromium } from "playwright-core";
import { findBrowser } from "./find-browser.js";

/** Keeps the browser from calling home, which is slow and noisy on a closed network. */
const QUIET_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
];

/**
 * @param {import("playwright-core").LaunchOptions} [options] Playwright's; headless unless they say otherwise
 * @returns {Promise<import("playwright-core").Browser>}
 */
export const launchBrowser = (options) => chromium.launch(launchOptions(options));

/**
 * @param {import("playwright-core").LaunchOptions} [options]
 * @returns {import("playwright-core").LaunchOptions} those, for the installed Chromium
 */
export function launchOptions({ headless = true, args = [], ...options } = {}) {
  return {
    executablePath: findBrowser(),
    headless,
    args: [...QUIET_FLAGS, ...args],
    // Playwright turns the sandbox off for everyone; only root needs that.
    chromiumSandbox: process.getuid?.() !== 0,
    ...options,
  };
}
