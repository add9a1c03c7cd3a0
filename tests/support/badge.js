// The badge as a person meets it: through the browser's accessibility tree, mouse and keyboard.

import { setTimeout as delay } from "node:timers/promises";
import { until } from "./programs.js";

/** `frame` is one of another site, whose own badge is meant. */
export async function badgeOf(page, tag = "vtable-bridge-badge", frame = undefined) {
  const devtools = await page.context().newCDPSession(frame ?? page);
  const corner = frame ? await frame.locator("html").boundingBox() : { x: 0, y: 0 };
  async function nodes() {
    const { result } = await devtools.send("Runtime.evaluate", { expression: `document.querySelector('${tag}')` });
    if (!result.objectId) return [];
    const { node } = await devtools.send("DOM.describeNode", { objectId: result.objectId, depth: 2, pierce: true });
    const all = (await devtools.send("Accessibility.getFullAXTree")).nodes;
    const byId = new Map(all.map((own) => [own.nodeId, own]));
    const within = (own) => [own, ...(own.childIds ?? []).flatMap((id) => (byId.has(id) ? within(byId.get(id)) : []))];
    const root = all.find((own) => own.backendDOMNodeId === node.shadowRoots[0].children[0].backendNodeId);
    return root ? within(root).filter((own) => !own.ignored) : [];
  }
  const holds = (node, state) => node.properties.some(({ name, value }) => name === state && value.value);
  let lastPress = { time: -Infinity };
  const badge = {
    text: async () => (await nodes()).filter(({ role }) => role.value === "StaticText").map(({ name }) => name.value.trim()).join("|"),
    /** Resolves to the text, once it matches. */
    shows: (pattern) => until(() => badge.text().then((text) => pattern.test(text) && text)),
    focused: async () => (await nodes()).find((node) => holds(node, "focused"))?.name.value,
    /** The middle of a button, once it is there and enabled. */
    pointOf: (name) =>
      until(async () => {
        const button = (await nodes()).find((node) => node.role.value === "button" && node.name.value.startsWith(name) && !holds(node, "disabled"));
        const box = button && (await devtools.send("DOM.getBoxModel", { backendNodeId: button.backendDOMNodeId }).catch(() => {}));
        return box && { x: corner.x + (box.model.border[0] + box.model.border[4]) / 2, y: corner.y + (box.model.border[1] + box.model.border[5]) / 2 };
      }),
    async press(name) {
      const { x, y } = await badge.pointOf(name);
      // Sooner, and at the same place, it would be a double click.
      if (Math.abs(x - lastPress.x) <= 6 && Math.abs(y - lastPress.y) <= 6) await delay(Math.max(0, lastPress.time + 520 - performance.now()));
      await page.mouse.click(x, y);
      lastPress = { x, y, time: performance.now() };
    },
    open: () => badge.press("VTable Bridge"),
  };
  return badge;
}

/** A promise that never rejects, so that a test can leave it waiting: the result, or the error's code. */
export const outcomeOf = (call) => call.catch(({ code }) => code);
