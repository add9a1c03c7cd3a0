// What the popup finds in a tab. Pressing the extension's button lets it look at that page, allowed or not.

import { injectInto } from "./injection.js";
import { originOf } from "./sites.js";

export interface Survey {
  /** By origin, for the page and its allowed frames. */
  findings: [origin: string, Findings][];
  /** The origins that those embed. */
  embedded: string[];
}

/** Runs in the page, so it can use nothing else of this file. */
async function look() {
  const embeddedIn = (root: ParentNode): string[] =>
    Array.from(root.querySelectorAll("*")).flatMap((element) => {
      if (element.shadowRoot) return embeddedIn(element.shadowRoot);
      if (!element.matches("iframe, frame") || !element.checkVisibility()) return [];
      const { contentDocument, src } = element as HTMLIFrameElement;
      return contentDocument ? embeddedIn(contentDocument) : [src];
    });
  return { origin: window.origin, findings: await globalThis.relay?.survey(), embedded: embeddedIn(document) };
}

/** Nothing for a page that is not of its address's origin, as when the site keeps it in a sandbox. */
export async function surveyTab(tabId: number, origins: string[]): Promise<Survey | undefined> {
  const documentIds = await navigator.locks.request(`tab ${tabId}`, () => injectInto(tabId, origins));
  if (documentIds.length === 0) return undefined;
  const frames = await chrome.scripting.executeScript({ target: { tabId, documentIds }, func: look, injectImmediately: true });
  const results = frames.sort((one, other) => one.frameId - other.frameId).flatMap(({ result }) => result ?? []);
  return {
    findings: results.flatMap(({ origin, findings }): Survey["findings"] => (findings ? [[origin, findings]] : [])),
    embedded: [...new Set(results.flatMap(({ embedded }) => embedded.flatMap((url) => originOf(url) ?? [])))],
  };
}
