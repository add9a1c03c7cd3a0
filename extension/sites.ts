// The sites that the user has allowed. One counts only while the browser also lets the extension into it.

/** The key in `chrome.storage.local`. It names the format's version. */
const KEY = "sites-1";

type Sites = Record<string, Site>;

/** The origin of an http or https address. */
export function originOf(url: string | undefined): string | undefined {
  return url && /^https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : undefined;
}

/** A match pattern for exactly this origin. Without a port it would match every one. */
export function patternOf(origin: string): string {
  const { protocol, hostname, port } = new URL(origin);
  return `${protocol}//${hostname}:${port || (protocol === "https:" ? 443 : 80)}/*`;
}

const permissionFor = (origin: string) => ({ origins: [patternOf(origin)] });

async function chosenSites(): Promise<Sites> {
  return (await chrome.storage.local.get<{ [KEY]?: Sites }>(KEY))[KEY] ?? {};
}

export async function allowedSites(): Promise<Map<string, Site>> {
  const chosen = Object.entries(await chosenSites());
  const areGranted = await Promise.all(chosen.map(([origin]) => chrome.permissions.contains(permissionFor(origin))));
  return new Map(chosen.filter((_, index) => areGranted[index]));
}

function change(edit: (sites: Sites) => void): Promise<void> {
  return navigator.locks.request(KEY, async () => {
    const sites = await chosenSites();
    edit(sites);
    await chrome.storage.local.set({ [KEY]: sites });
  });
}

/** Needs the user's gesture. The browser's question closes the popup, so the choice is stored first, and the worker does the rest. */
export async function allow(origin: string, site: Site): Promise<void> {
  await change((sites) => (sites[origin] = site));
  if (!(await chrome.permissions.request(permissionFor(origin)))) await revoke(origin);
}

export async function revoke(origin: string): Promise<void> {
  await change((sites) => delete sites[origin]);
  await chrome.permissions.remove(permissionFor(origin));
}

export function onSitesChanged(listener: () => void): void {
  chrome.storage.local.onChanged.addListener(listener);
  chrome.permissions.onAdded.addListener(listener);
  chrome.permissions.onRemoved.addListener(listener);
}

const MODES_FROM_STRICTEST: Mode[] = ["read", "ask", "write"];

/** What holds for the sender of a message, whose origin the browser has named. A frame needs the page around it allowed too. */
export function siteOf({ origin, tab, documentLifecycle }: chrome.runtime.MessageSender, sites: Map<string, Site>): Site | undefined {
  const [own, top] = [sites.get(origin ?? ""), sites.get(originOf(tab?.url) ?? "")];
  if (!own || !top || documentLifecycle === "prerender") return undefined;
  return { ...own, mode: MODES_FROM_STRICTEST.find((mode) => mode === own.mode || mode === top.mode) ?? "read" };
}
