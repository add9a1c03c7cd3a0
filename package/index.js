export { docToolDefinitions, sheetToolDefinitions, toolDefinitions } from "./built/tools.js";

/** @type {Promise<void> | undefined} */
let loaded;

/** The bridge is large, so it is a chunk of its own, which a page that already has a bridge never fetches. */
function load() {
  loaded ??= import("./built/bridge.js").then(({ install }) => install());
  loaded.catch(() => (loaded = undefined));
  return loaded;
}

/** @type {typeof import("./index.js").attachBridge} */
export async function attachBridge(options) {
  if (typeof window !== "undefined" && !window.VTableBridge) await load();
  const api = globalThis.window?.VTableBridge;
  if (api) return api.attachBridge(options);
  throw Object.assign(new Error("attachBridge needs a page. Call it in the browser, such as in an effect."), { code: "unsupported" });
}
