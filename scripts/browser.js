// Finds the installed browsers, and launches Chromium. Playwright's own browser downloads are never used.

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

const USUAL_FIREFOXES = ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"];

/** Keeps the browser from calling home, which is slow and noisy on a closed network. */
const QUIET_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
];

/**
 * The program that `variable` names, or else the first of the usual ones.
 * @param {string} name
 * @param {string} variable
 * @param {string[]} usual
 * @returns {string} its full path
 */
function findProgram(name, variable, usual) {
  const chosen = process.env[variable];
  for (const candidate of chosen ? [chosen] : usual) {
    const path = which.sync(candidate, { nothrow: true });
    if (path) return path;
  }
  throw new Error(
    chosen
      ? `${variable} is ${chosen}, which is not an executable file.`
      : `No ${name} is installed. Run \`make setup\`, or set ${variable} to the browser's executable.`,
  );
}

export const findBrowser = () => findProgram("Chromium or Chrome", "CHROME_PATH", USUAL_BROWSERS);
/** Chromium without its own interface, where the system has that: it opens a page for under half the work. */
export const findLightBrowser = () => findProgram("Chromium or Chrome", "CHROME_PATH", ["chromium-headless-shell", ...USUAL_BROWSERS]);
export const findFirefox = () => findProgram("Firefox", "FIREFOX_PATH", USUAL_FIREFOXES);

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
