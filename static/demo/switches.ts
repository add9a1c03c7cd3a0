// The switches that limit an agent. Each is one more attachment, and is remembered over a reload.

import type { BridgeOptions } from "../../package/index.js";
import { element } from "./dom.ts";
import { showToast } from "./toast.ts";

const PRICE_MASK = {
  // An amount would give its price away, and so would the total of a few lines and the list of changes.
  mask: ["price", "amount"],
  // Nor may the agent press the switch that lifts the mask.
  maskRegions: ["#changes", "#total-value", "#mask-switch"],
} satisfies BridgeOptions;

export function connectSwitches(): void {
  const api = window.VTableBridge;
  if (!api) return;
  element("switches", HTMLElement).hidden = false;
  connect("ask", async () => {
    const bridge = await api.attachBridge({ mode: "ask" });
    return () => bridge.detach();
  });
  connect("mask", async () => {
    await api.attachBridge(PRICE_MASK);
    // Nothing else lifts a mask.
    return () => location.reload();
  });
}

/** `turnOn` resolves to the function that turns it off. */
function connect(id: string, turnOn: () => Promise<() => void>): void {
  const [input, key] = [element(id, HTMLInputElement), `demo-${id}`];
  let turningOn: Promise<(() => void) | void> | undefined;
  const fail = (error: Error) => {
    input.checked = false;
    showToast(error.message);
  };
  const apply = () => {
    sessionStorage.setItem(key, String(input.checked));
    if (input.checked) turningOn = turnOn().catch(fail);
    else turningOn?.then((turnOff) => turnOff?.());
  };
  input.onchange = apply;
  input.checked = sessionStorage.getItem(key) === "true";
  apply();
}
