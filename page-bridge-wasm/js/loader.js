// Defines window.VTableBridge. hub/build puts this file last in bridge.js, after the module's bytes, wasm-bindgen's
// glue and the other scripts.
/* global IS_PACKAGE, VTABLE_BRIDGE_EXTENSION, VTABLE_BRIDGE_HOST, coming, compileBy, live, recovery, withBridge */

/**
 * In the hub's own browser, links this window to the hub over a DevTools binding. No script of the page has run yet.
 * @param {Host} host
 */
function startHosted({ signal, isBlank, expose }) {
  /** @type {BindingSocket | undefined} */
  let socket;
  /** As much of a WebSocket as the bridge uses. */
  class BindingSocket extends EventTarget {
    readyState = 1;
    /** @type {Element | undefined} */
    subject;
    constructor() {
      super();
      socket = this;
      queueMicrotask(() => this.dispatchEvent(new Event("open")));
    }
    /** @param {string} text */
    send(text) {
      signal(`message ${text}`);
    }
    close() {
      this.readyState = 3;
    }
  }
  function begin() {
    recovery.onFailure = (error) => signal(`failed ${error.cause}`);
    withBridge((glue) => glue.attachHosted(BindingSocket)).catch((error) => signal(`failed ${error.cause ?? error}`));
  }
  expose({
    begin,
    deliver: (messages) => messages.forEach((data) => socket?.dispatchEvent(new MessageEvent("message", { data }))),
    subject: () => socket?.subject,
    stepAside: (isHidden, isTaken) => live?.stepAside(isHidden, isTaken) ?? false,
    // A page that asked for a mask while the module was starting has it by the time this goes on.
    veilGrids: async (isStarting) => (coming ? withBridge((glue) => glue.veilGrids(isStarting)) : '{"Ok":null}'),
    meetFrame: (frame, tab) => withBridge((glue) => glue.meetFrame(frame, tab)),
    askAboutFrame: (frame, question) => withBridge((glue) => glue.askAboutFrame(frame, question)),
  });
  signal(isBlank ? "blank" : "own");
  if (!isBlank) begin();
}

/** Marks a page in which an attachment failed to start, and so lost what it asked for, such as a mask. */
const LOST_ATTACHMENT = Symbol.for("vtable-bridge-lost-attachment");

/** @type {(frame: Window) => Window} */
const outermostOfOrigin = (frame) => (frame.frameElement ? outermostOfOrigin(frame.parent) : frame);

/**
 * The extension can start the bridge where the page could not. It must not do so with less than the page asked for.
 * @param {number} id
 * @param {object | undefined} options
 */
async function attach(id, options) {
  const [page, isOfExtension] = [outermostOfOrigin(window), Boolean(Object(options).extensionSocket)];
  if (isOfExtension && LOST_ATTACHMENT in page) throw new Error("The page's own bridge failed before WebAssembly was allowed, so its masks would be missing.");
  return withBridge((glue) => glue.attach(id, options)).catch((error) => {
    if (!isOfExtension && error.code === "unsupported") Reflect.set(page, LOST_ATTACHMENT, true);
    throw error;
  });
}

/** @returns {BridgeApi} */
function createApi() {
  let lastId = 0;
  return {
    async attachBridge(options) {
      const id = ++lastId;
      return {
        tab: await attach(id, options),
        call: (tool, args) => withBridge((glue) => glue.call(id, tool, args)),
        detach: () => void withBridge((glue) => glue.detach(id)).catch(() => {}),
      };
    },
  };
}

/**
 * The bridge of a page around this frame, which sees the frame's tables itself.
 * @param {Window} frame
 * @returns {BridgeApi | undefined}
 */
function apiAbove(frame) {
  // frameElement is null under a parent of another origin.
  return frame.frameElement ? (frame.parent.VTableBridge ?? apiAbove(frame.parent)) : undefined;
}

// In an app's bundle the current script is the app's, and so are its attributes.
const script = typeof IS_PACKAGE === "undefined" ? /** @type {HTMLScriptElement | null} */ (document.currentScript) : null;
const parentApi = apiAbove(window);
const isFirstCopy = !window.VTableBridge && !parentApi;
const api = (window.VTableBridge ??= parentApi ?? createApi());

const mask = script?.dataset.mask?.split(",").filter((name) => name.trim());
// A list of selectors is itself a selector, and its commas may be inside brackets.
const maskRegions = script?.dataset.maskRegions?.trim() ? [script.dataset.maskRegions] : undefined;

if (typeof VTABLE_BRIDGE_HOST !== "undefined") {
  if (parentApi) VTABLE_BRIDGE_HOST.signal("shared");
  else startHosted(VTABLE_BRIDGE_HOST);
} else if (typeof VTABLE_BRIDGE_EXTENSION !== "undefined") {
  VTABLE_BRIDGE_EXTENSION({
    attachBridge: api.attachBridge,
    outlineGrids: () => withBridge((glue) => glue.outlineGrids()),
    compileBy,
  });
} else if (script && (script.dataset.token !== undefined || (isFirstCopy && script.dataset.static !== undefined))) {
  const url = new URL("/bridge", script.src).href.replace(/^http/, "ws");
  const { token = takeTokenFromAddress(), mode, badge } = script.dataset;
  attachForTag({ url, token, mode, mask, maskRegions, badge: badge !== "false" });
} else if (mask || maskRegions) {
  attachForTag({ mask, maskRegions });
}

/** @param {object} options */
function attachForTag(options) {
  api.attachBridge({ ...options, fromScriptTag: true }).catch((error) => {
    // That the WASM could not start has been said already.
    if (error.code !== "unsupported") console.warn(`VTable Bridge: ${error.message}`);
  });
}

/** Moves the token of the hub's link out of the address bar, before the app's own scripts can read or log it. */
function takeTokenFromAddress() {
  const key = "vtable-bridge-token";
  const token = location.hash.startsWith("#token=") && new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    localStorage.setItem(key, token);
    history.replaceState(history.state, "", location.pathname + location.search);
  }
  return localStorage.getItem(key) ?? "";
}
