// The view's side of MCP Apps: JSON-RPC with the window that holds it.
/* exported connectHost, outcomeOf */

/** @typedef {import("@modelcontextprotocol/ext-apps").McpUiHostContext} HostContext */
/** @typedef {import("@modelcontextprotocol/ext-apps").McpUiInitializeResult} Greeting */
/** @typedef {import("@modelcontextprotocol/ext-apps").McpUiToolResultNotification["params"]} ToolResult */
/** @typedef {{ code?: string, message: string }} Refusal */
/**
 * @template T
 * @typedef {{ result: T, error?: undefined } | { error: Refusal }} Outcome
 */
/** @typedef {Awaited<ReturnType<typeof connectHost>>} Host */

/**
 * @param {ToolResult} reply
 * @returns {Outcome<any>}
 */
function outcomeOf({ content, isError }) {
  const text = content?.find((item) => item.type === "text")?.text ?? "";
  try {
    const value = JSON.parse(text);
    return isError ? { error: { code: value.code, message: value.message ?? text } } : { result: value };
  } catch {
    // The host's own refusal, or a result that it has cut short.
    return { error: { message: isError ? text : "This result can't be shown: it did not arrive whole." } };
  }
}

/** @param {HostContext} context */
function followTheme({ theme, styles } = {}) {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value ?? null);
}

/** @param {Record<string, (params: any) => void>} listeners by the method of a notification */
async function connectHost(listeners) {
  /** @type {Map<unknown, (response: { result?: unknown, error?: Refusal }) => void>} */
  const waiting = new Map();
  let lastId = 0;
  /** @param {object} message */
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  /** @type {(method: string, params: object) => Promise<any>} */
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, ({ result, error }) => (error ? reject(error) : resolve(result)));
      send({ id: lastId, method, params });
    });

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params } = data;
    if (method === undefined) {
      waiting.get(id)?.(data);
      waiting.delete(id);
    } else if (method === "ui/notifications/host-context-changed") followTheme(params);
    else if (id === undefined) listeners[method]?.(params);
    else if (method === "ping" || method === "ui/resource-teardown") send({ id, result: {} });
    else send({ id, error: { code: -32601, message: "Method not found" } });
  });

  /** @type {Greeting} */
  const { hostCapabilities, hostContext } = await request("ui/initialize", {
    appInfo: { name: "vtable-result", version: "1" },
    appCapabilities: {},
    protocolVersion: "2026-01-26",
  });
  followTheme(hostContext);
  send({ method: "ui/notifications/initialized" });
  new ResizeObserver(() => {
    send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.getBoundingClientRect().height) } });
  }).observe(document.body);

  return {
    canCallTools: Boolean(hostCapabilities.serverTools),
    /** @type {(name: string, args: object) => Promise<Outcome<any>>} */
    call: (name, args) =>
      request("tools/call", { name, arguments: args }).then(outcomeOf, ({ message }) => ({ error: { message } })),
    /** @param {string} text */
    tellModel(text) {
      if (!hostCapabilities.updateModelContext) return;
      request("ui/update-model-context", { content: [{ type: "text", text }] }).catch(console.warn);
    },
  };
}
