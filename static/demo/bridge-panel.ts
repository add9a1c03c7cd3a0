// Shows the bridge's status and the agent's calls. This is all that the app knows of the bridge, and it is optional:
// the hub attaches the page whether or not this runs.

import type { attachBridge, BridgeOptions, Status } from "../../package/index.js";
import { element } from "./dom.ts";
import { createCallFeed } from "./call-feed.ts";

declare global {
  interface Window {
    VTableBridge?: { attachBridge: typeof attachBridge };
  }
}

export const WORDING: Record<Status | "absent", [label: string, explanation: string]> = {
  absent: ["No bridge", "Serve this page with vtable-hub --static to let an agent in."],
  connecting: ["Connecting", "Looking for the hub."],
  primary: ["Primary", "An agent can read and edit this tab."],
  observer: ["Observer", "An agent can read this tab. Its edits go to the primary."],
  disconnected: ["Disconnected", "The hub can't be reached."],
};

export function showBridge(options?: Pick<BridgeOptions, "tools" | "runtimes" | "onView">): void {
  drawStatus(window.VTableBridge ? "connecting" : "absent");
  window.VTableBridge?.attachBridge({
    ...options,
    onStatus: drawStatus,
    onCall: createCallFeed(),
  }).catch((error: Error) => drawStatus("disconnected", error.message));
}

function drawStatus(status: keyof typeof WORDING, reason?: string): void {
  const [label, explanation] = WORDING[status];
  element("bridge", HTMLElement).dataset.status = status;
  element("bridge-label", HTMLElement).textContent = label;
  element("bridge-explanation", HTMLElement).textContent = reason || explanation;
}
