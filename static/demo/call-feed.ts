// The panel that lists the agent's calls, and how each ended.

import type { BridgeOptions, CallOutcome } from "../../package/index.js";
import { element } from "./dom.ts";
import { createFeed } from "./feed.ts";
import { formatCount } from "./format.ts";

const LONGEST_ERROR = 140;

/** Returns the `onCall` that fills it. */
export function createCallFeed(): BridgeOptions["onCall"] {
  const add = createFeed(element("calls", HTMLElement));
  return ({ tool, args }) => {
    const detail = [args.sql, args.action, args.name, args.field, args.where].filter((part) => typeof part === "string").join(" ");
    const update = add({ title: tool, detail, outcome: { state: "running", text: "In progress" } });
    return (outcome) => update({ outcome: { state: outcome.error ? "failed" : "done", text: describe(tool, outcome) } });
  };
}

function describe(tool: string, { result, error }: CallOutcome): string {
  // Such a message quotes the text that was looked for, which the next try would then find here.
  if (error && tool.startsWith("ui_")) return error.code;
  if (error) return `${error.code}: ${error.message.slice(0, LONGEST_ERROR)}${error.message.length > LONGEST_ERROR ? "…" : ""}`;
  const counted = (count: number, unit: string) => `${formatCount(count)} ${unit}${count === 1 ? "" : "s"}`;
  if (Array.isArray(result.rows)) return `${counted(result.rows.length, "row")} read`;
  if (typeof result.shown === "number") return `${counted(result.shown, "row")} shown`;
  const changed = (["updated", "inserted", "deleted"] as const).filter((kind) => result[kind]);
  const summary = changed.map((kind) => `${counted(Number(result[kind]), "record")} ${kind}`).join(", ");
  if (result.edit === null) return summary ? `Preview: ${summary}` : "Nothing changed";
  if (result.settled === false) return "Sent; the app is still saving";
  return summary || "Done";
}
