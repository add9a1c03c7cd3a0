// Shows the bridge's status and the agent's calls. This is all that the app knows of the bridge, and it is optional:
// the hub attaches the page whether or not this runs.

import { element } from "./dom.ts";
import { createFeed } from "./feed.ts";

type Status = "connecting" | "primary" | "observer" | "disconnected";

declare global {
  interface Window {
    VTableBridge?: {
      attachBridge(options: {
        onStatus(status: Status, reason?: string): void;
        onCall?(call: { tool: string; args: Record<string, unknown> }): void;
      }): Promise<unknown>;
    };
  }
}

export const WORDING: Record<Status | "absent", [label: string, explanation: string]> = {
  absent: ["No bridge", "Serve this page with vtable-hub --static to let an agent in."],
  connecting: ["Connecting", "Looking for the hub."],
  primary: ["Primary", "An agent can read and edit this tab."],
  observer: ["Observer", "An agent can read this tab. Its edits go to the primary."],
  disconnected: ["Disconnected", "The hub can't be reached."],
};

export function showBridge(): void {
  const addCall = createFeed(element("calls", HTMLElement));
  drawStatus(window.VTableBridge ? "connecting" : "absent");
  window.VTableBridge?.attachBridge({
    onStatus: drawStatus,
    onCall: ({ tool, args }) => addCall({ title: tool, detail: String(args.sql ?? args.action ?? "") }),
  }).catch((error: Error) => drawStatus("disconnected", error.message));
}

function drawStatus(status: keyof typeof WORDING, reason?: string): void {
  const [label, explanation] = WORDING[status];
  element("bridge", HTMLElement).dataset.status = status;
  element("bridge-label", HTMLElement).textContent = label;
  element("bridge-explanation", HTMLElement).textContent = reason || explanation;
}
