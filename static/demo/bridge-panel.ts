// Shows the bridge's status and the agent's calls. This is all that the app knows of the bridge, and it is optional:
// the hub attaches the page whether or not this runs.

import type { Access, attachBridge, BridgeOptions, Status } from "../../package/index.js";
import { element } from "./dom.ts";
import { createCallFeed } from "./call-feed.ts";

declare global {
  interface Window {
    VTableBridge?: { attachBridge: typeof attachBridge };
  }
}

type Standing = Status | "absent" | "paused" | "ask" | "read";

export const WORDING: Record<Standing, [label: string, explanation: string]> = {
  absent: ["No bridge", "Serve this page with vtable-hub --static to let an agent in."],
  connecting: ["Connecting", "Looking for the hub."],
  primary: ["Agent can edit", "An agent can read and edit this tab."],
  ask: ["Agent asks first", "An agent can read this tab, and asks you before each change."],
  read: ["Agent can only read", "An agent can read this tab, but not change it."],
  paused: ["Paused", "No agent can read or change this tab until you resume, from the badge."],
  observer: ["Agent in another tab", "An agent can read this tab. Its edits go to another."],
  disconnected: ["Disconnected", "The hub can't be reached."],
};

/** The callbacks of `attachBridge` that tell `show` how the tab stands. */
export function followStanding(show: (standing: Standing, reason?: string) => void): Pick<BridgeOptions, "onStatus" | "onAccess"> {
  let link: [Status, string?] = ["connecting"];
  let access: Access = { mode: "write", paused: false };
  function tell() {
    if (access.paused) show("paused");
    else if (link[0] === "primary" && access.mode !== "write") show(access.mode);
    else show(...link);
  }
  return {
    onStatus: (...now) => ((link = now), tell()),
    onAccess: (now) => ((access = now), tell()),
  };
}

export function showBridge(options?: Pick<BridgeOptions, "tools" | "runtimes" | "grids" | "onView">): void {
  drawStatus(window.VTableBridge ? "connecting" : "absent");
  window.VTableBridge?.attachBridge({
    ...options,
    ...followStanding(drawStatus),
    onCall: createCallFeed(),
  }).catch((error: Error) => drawStatus("disconnected", error.message));
}

function drawStatus(status: keyof typeof WORDING, reason?: string): void {
  const [label, explanation] = WORDING[status];
  element("bridge", HTMLElement).dataset.status = status;
  element("bridge-label", HTMLElement).textContent = label;
  element("bridge-explanation", HTMLElement).textContent = reason || explanation;
}
