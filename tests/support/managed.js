// A hub that starts its own browser, through a script that takes note of each start.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { findBrowser } from "../../scripts/find-browser.js";
import { startSite } from "./browser.js";
import { startHub, temporaryFolder } from "./programs.js";

export function useSite() {
  const holder = {};
  before(async () => Object.assign(holder, await startSite()));
  after(() => holder.stop());
  return holder;
}

/** The hub has `files`, its folder; `starts()`, the browsers started so far; and `open(url, args)`. */
export async function managingHub(t, { args = [], browserArgs = [], env } = {}) {
  const [folder, files] = [temporaryFolder(), temporaryFolder()];
  const [script, log] = [join(folder, "a browser"), join(folder, "starts")];
  writeFileSync(script, `#!/bin/sh\necho "$$ $*" >> '${log}'\nexec '${findBrowser()}' ${browserArgs.join(" ")} "$@"\n`, { mode: 0o755 });
  const hub = await startHub({ args: ["--browser", script, "--out-dir", files, ...args], env });
  t.after(() => hub.stop());
  const starts = () =>
    (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []).map((line) => {
      const [pid, ...flags] = line.split(" ");
      return { pid: Number(pid), flags, profile: /--user-data-dir=(\S+)/.exec(line)[1] };
    });
  return Object.assign(hub, { files, starts, open: (url, more) => hub.call("browser_open", { url, ...more }) });
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The same server under another name is another site, which the browser gives a process of its own. */
export const onOtherSite = (url) => url.replace("127.0.0.1", "localhost");
