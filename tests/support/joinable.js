// A browser as a user would start it for the hub to join, with Playwright looking on.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { launchOptions } from "../../scripts/browser.js";
import { findBrowser } from "../../scripts/find-browser.js";
import { temporaryFolder } from "./programs.js";

/** `context` is the user's own profile. */
export async function startJoinable(args = [], executablePath = findBrowser()) {
  const profile = temporaryFolder();
  const context = await chromium.launchPersistentContext(profile, launchOptions({ executablePath, args: [...args, "--remote-debugging-port=0"] }));
  const [port, path] = readFileSync(join(profile, "DevToolsActivePort"), "utf8").split("\n");
  return { context, browser: context.browser(), cdpUrl: `http://127.0.0.1:${port}`, socketUrl: `ws://127.0.0.1:${port}${path}` };
}
