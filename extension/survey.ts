// What the popup finds in a tab. Pressing the extension's button lets it look at that page, allowed or not.

import { injectInto } from "./injection.js";
import { originOf } from "./sites.js";

export interface Survey {
  /** By origin, for the page and its allowed frames. */
  findings: [origin: string, Findings][];
  /** The origins that those embed. */
  embedded: string[];
}

export async function surveyTab(tabId: number, origins: string[]): Promise<Survey> {
  const documentIds = await navigator.locks.request(`tab ${tabId}`, () => injectInto(tabId, origins));
  const look = async () => ({
    origin: window.origin,
    findings: await globalThis.relay?.survey(),
    embedded: Array.from(document.querySelectorAll("iframe"))
      .filter((frame) => frame.checkVisibility())
      .map(({ src }) => src),
  });
  const frames = await chrome.scripting.executeScript({ target: { tabId, documentIds }, func: look, injectImmediately: true });
  const results = frames.sort((one, other) => one.frameId - other.frameId).flatMap(({ result }) => result ?? []);
  return {
    findings: results.flatMap(({ origin, findings }): Survey["findings"] => (findings ? [[origin, findings]] : [])),
    embedded: [...new Set(results.flatMap(({ embedded }) => embedded.flatMap((url) => originOf(url) ?? [])))],
  };
}
