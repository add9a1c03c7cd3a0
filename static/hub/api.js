// The hub's routes for this page, and the key that opens them.

/**
 * @typedef {{ code: string, message: string }} Failure
 * @typedef {{ tab: string, role: "primary" | "observer", title: string, url: string, runtimes: string[], responsive: boolean, mode: "write" | "ask" | "read", paused?: boolean, hidden?: boolean, attached_at?: string, parent?: string }} Tab
 * @typedef {{ version: string, read_only: boolean, allowed_origins: string[], audit_log: string | null, sessions: { tabs: Tab[], note?: string } }} Status
 * @typedef {{ id: number, time: string, client: string, tool: string, tab: string | null, args: string, ms: number, stage: string | null, bytes: number | null, result: string | null, error: Failure | null }} Call
 * @typedef {{ revision: number, oldest: number, calls: Call[] }} Log
 * @typedef {{ type: string, description: string, enum?: string[] }} Parameter
 * @typedef {{ name: string, description: string, inputSchema: { properties: Record<string, Parameter>, required?: string[] }, annotations: { readOnlyHint: boolean, destructiveHint?: boolean } }} Tool
 * @typedef {{ name: string, usage: string, text: string }} Snippet
 * @typedef {{ address: string, tools: Tool[], snippets: Snippet[], site_link: string | null }} Setup
 */

/**
 * @template T
 * @typedef {{ ok: true, result: T } | { ok: false, error: Failure }} Reply
 */

/** Moves the key of a link from the address bar to this tab's storage, where a reload finds it. */
export function takeKey() {
  const key = /^#key=(\w+)$/.exec(location.hash)?.[1];
  if (!key) return false;
  sessionStorage.setItem("key", key);
  history.replaceState(null, "", location.pathname);
  return true;
}

/**
 * @param {string} route
 * @param {RequestInit} [options]
 */
async function request(route, options) {
  const headers = { authorization: `Bearer ${sessionStorage.getItem("key")}`, "content-type": "application/json" };
  return (await fetch(`api/${route}`, { headers, credentials: "omit", ...options })).json();
}

/** @returns {Promise<Reply<Setup>>} */
export const fetchSetup = () => request("setup");

/**
 * @param {number} since the revision of the last log
 * @returns {Promise<Reply<{ status: Status, log: Log }>>}
 */
export const fetchNews = (since) => request(`news?since=${since}`);

/**
 * @param {string} tool
 * @param {object} args
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply<Record<string, unknown>>>}
 */
export const callTool = (tool, args, signal) =>
  request("call", { method: "POST", body: JSON.stringify({ tool, args }), signal }).catch(() => ({
    ok: false,
    error: { code: "outcome_unknown", message: `${signal?.aborted ? "Cancelled" : "The hub did not answer"}. The call may have run.` },
  }));
