// The service worker. The browser may stop it at any time, and each page's bridge then connects again, which starts it.

import { hubAddress, reloadIfUpdated } from "./hub.js";
import { injectInto, registerScripts } from "./injection.js";
import { Link } from "./link.js";
import { allowedSites, onSitesChanged, patternOf, siteOf } from "./sites.js";
import { allowWasmOn } from "./wasm-rules.js";

const links = new Set<Link>();
/** By the browser's tab id, for its top page. A state outlasts its link, since a page with no hub has none most of the time. */
const states = new Map<number, LinkState>();
/** The browser's tab that is to become the primary once it is linked. */
let chosenTab: number | undefined;

/** The choices that the browser's scripts and rules were last made to follow, as JSON. */
let applied: string | undefined;

/** The allowed sites, once all is in place for them: a page must not be told that it may compile before it can. */
function preparedSites(): Promise<Map<string, Site>> {
  return navigator.locks.request("worker", async () => {
    const sites = await allowedSites();
    if (applied === JSON.stringify([...sites])) return sites;
    await allowWasmOn([...sites].filter(([, site]) => site.allowsWasm).map(([origin]) => origin));
    await registerScripts([...sites.keys()]);
    applied = JSON.stringify([...sites]);
    return sites;
  });
}

async function accessOf(sender: chrome.runtime.MessageSender): Promise<Access | null> {
  const url = await hubAddress();
  const site = siteOf(sender, await preparedSites());
  return site ? { ...site, url } : null;
}

const update = async (link: Link) => link.follow(await accessOf(link.sender));

/** Makes each open page follow the user's choices. */
async function applyChoices(): Promise<void> {
  const origins = [...(await preparedSites()).keys()];
  links.forEach(update);
  const tabs = origins.length > 0 ? await chrome.tabs.query({ url: origins.map(patternOf), discarded: false }) : [];
  // A tab may close, or show an error page.
  await Promise.allSettled(tabs.map(({ id }) => id !== undefined && navigator.locks.request(`tab ${id}`, () => injectInto(id, origins))));
}

const isLinked = (tabId: number = chrome.tabs.TAB_ID_NONE) => ["primary", "observer"].includes(states.get(tabId) ?? "");

function takeOverIfChosen(): void {
  const link = [...links].findLast(({ sender }) => sender.frameId === 0 && sender.tab?.id === chosenTab);
  if (!link || !isLinked(chosenTab)) return;
  link.takeOver();
  chosenTab = undefined;
}

chrome.runtime.onConnect.addListener((port) => {
  const tabId = port.sender?.frameId === 0 ? port.sender.tab?.id : undefined;
  const onState = (state: LinkState) => {
    if (tabId === undefined) return;
    const wasLinked = isLinked(tabId);
    states.set(tabId, state);
    // A frame that came long before its page is a tab apart, with a role and a pause of its own.
    if (!wasLinked && isLinked(tabId)) links.forEach((own) => own.sender.tab?.id === tabId && own.sender.frameId !== 0 && own.rejoin());
    takeOverIfChosen();
  };
  const link = new Link(port, onState, () => {
    links.delete(link);
    if (isLinked(tabId)) onState("connecting");
  });
  links.add(link);
  void update(link);
  void reloadIfUpdated();
});

chrome.runtime.onMessage.addListener((message: ToWorker, sender, respond) => {
  if (message.ask === "access") {
    void accessOf(sender).then(respond);
    return true;
  }
  // The rest is for the popup alone.
  if (sender.origin !== location.origin) return false;
  if (message.ask === "take-over") chosenTab = message.tabId;
  takeOverIfChosen();
  respond(states.get(message.tabId) ?? "connecting");
  return false;
});

onSitesChanged(applyChoices);
chrome.runtime.onStartup.addListener(applyChoices);
// An update drops the registered scripts. It cuts off the relays of open pages, as does switching the extension off and
// on, for which there is no event.
void reloadIfUpdated().finally(applyChoices);
