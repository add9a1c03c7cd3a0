// Finds the installed browsers. It imports no package, because setup.sh asks it while npm is still installing them.

import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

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

/** @param {string} path */
function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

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
    const folders = candidate.includes("/") ? ["."] : (process.env.PATH ?? "").split(delimiter);
    const path = folders.map((folder) => resolve(folder, candidate)).find(isProgram);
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
