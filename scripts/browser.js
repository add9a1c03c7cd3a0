// Finds and launches the installed Chromium. Playwright's own browser downloads are never used.

import { chromium } from "playwright-core";
import which from "which";

const USUAL_BROWSERS = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "/snap/bin/chromium",
  "/opt/google/chrome/chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** Keeps the browser from calling home, which is slow and noisy on a closed network. */
const QUIET_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
];

/**
 * The browser that `CHROME_PATH` names, or else the first of the usual ones.
 * @returns {string} its full path
 */
export function findBrowser() {
  const chosen = process.env.CHROME_PATH;
  for (const candidate of chosen ? [chosen] : USUAL_BROWSERS) {
    const path = which.sync(candidate, { nothrow: true });
    if (path) return path;
  }
  throw new Error(
    chosen
      ? `CHROME_PATH is ${chosen}, which is not an executable file.`
      : "No Chromium or Chrome is installed. Run `make setup`, or set CHROME_PATH to the browser's executable.",
  );
}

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
