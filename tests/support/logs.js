// Reads what the hub writes down, and finds its page.

import { readFileSync } from "node:fs";
import { runHub } from "./programs.js";

export const auditLines = (path) => readFileSync(path, "utf8").split("\n").slice(0, -1).map((line) => JSON.parse(line));

/** The link that `vtable-hub status` prints. */
export async function hubPageLink({ url, home }) {
  const { stdout } = await runHub(["status", "--url", url], { home });
  return /The hub's page: (\S+)/.exec(stdout)[1];
}
