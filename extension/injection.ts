// Puts the bridge into the pages of the allowed sites, and into no others.

import { patternOf } from "./sites.js";

const SCRIPTS = [
  { id: "relay", js: ["relay.js"], world: "ISOLATED" },
  { id: "page", js: ["page.js"], world: "MAIN" },
] as const;

/** For the pages that load from now on. */
export async function registerScripts(origins: string[]): Promise<void> {
  const matches = origins.map(patternOf).sort();
  const known = await chrome.scripting.getRegisteredContentScripts();
  const scripts = SCRIPTS.map(({ js, ...script }) => ({ ...script, js: [...js], matches, allFrames: true, runAt: "document_start" as const }));
  if (matches.length === 0) return chrome.scripting.unregisterContentScripts();
  if (known.length === 0) return chrome.scripting.registerContentScripts(scripts);
  if (String(known[0]?.matches?.sort()) !== String(matches)) return chrome.scripting.updateContentScripts(scripts);
}

/**
 * For a page that is open, and those of its frames that have an origin of their own among `origins`. Returns the
 * documents that now have the bridge.
 */
export async function injectInto(tabId: number, origins: string[]): Promise<string[]> {
  const run = <Result>(documentIds: string[] | undefined, func: () => Result) =>
    chrome.scripting.executeScript({ target: documentIds ? { tabId, documentIds } : { tabId, allFrames: true }, func, injectImmediately: true });
  const load = async (documentIds: string[], { js, world }: (typeof SCRIPTS)[number]) =>
    documentIds.length > 0 && chrome.scripting.executeScript({ target: { tabId, documentIds }, files: [...js], world, injectImmediately: true });
  const ids = (frames: { documentId: string }[]) => frames.map(({ documentId }) => documentId);

  // The bridge of the page around a frame of the same origin sees into it.
  const frames = await run(undefined, () => (window.frameElement ? "" : window.origin));
  const documents = ids(frames.filter(({ result }) => origins.includes(result ?? "")));
  if (documents.length === 0) return [];
  await load(documents, SCRIPTS[0]);
  await load(ids((await run(documents, () => globalThis.relay?.hasBridge())).filter(({ result }) => !result)), SCRIPTS[1]);
  await run(documents, () => globalThis.relay?.refresh());
  return documents;
}
