// The content script. It passes messages between the bridge, which is in the page's world, and the service worker. It
// holds no secret, and the worker believes nothing that it says.

(() => {
  if (window.frameElement || globalThis.relay?.isLive()) return;

  /** wasm-rules.ts says what it is for. */
  const COMPILER_PATH = "/vtable-bridge-compiler.txt";
  const COMPILER_LOADS_WITHIN_MS = 10_000;

  /** An update of the extension leaves this script running, cut off. */
  const { runtime } = chrome;
  const isLive = () => Boolean(runtime.id);

  let channel: EventTarget | undefined;
  const ports = new Map<number, chrome.runtime.Port>();
  let findings = Promise.withResolvers<Findings>();

  const tell = (message: ToPage) => channel?.dispatchEvent(new CustomEvent("to-page", { detail: JSON.stringify(message) }));

  async function refresh(): Promise<void> {
    if (channel) tell({ kind: "access", access: await runtime.sendMessage<ToWorker, Access | null>({ ask: "access" }) });
  }

  function lose(socket: number): void {
    // Reading it keeps the browser from logging a port that the back/forward cache has closed.
    void runtime.lastError;
    ports.delete(socket);
    tell({ kind: "event", socket, event: { type: "close", code: 1006 } });
  }

  function open(socket: number): void {
    if (!isLive()) return lose(socket);
    const port = runtime.connect();
    ports.set(socket, port);
    port.onDisconnect.addListener(() => lose(socket));
    port.onMessage.addListener((message: ToRelay) => tell("event" in message ? { kind: "event", socket, ...message } : { kind: "access", ...message }));
  }

  /**
   * The page's policy does not apply to a frame that a content script loads. One without credentials also goes past the
   * site's service worker, whose answers no rule can change. page.ts removes it.
   */
  function loadCompilerFrame(): void {
    const frame = Object.assign(document.createElement("iframe"), { src: window.origin + COMPILER_PATH, credentialless: true });
    frame.style.setProperty("display", "none", "important");
    const timer = setTimeout(() => (frame.remove(), tell({ kind: "no-compiler-frame" })), COMPILER_LOADS_WITHIN_MS);
    frame.onload = () => {
      clearTimeout(timer);
      channel?.dispatchEvent(new FocusEvent("compiler-frame", { relatedTarget: frame }));
    };
    document.documentElement.append(frame);
  }

  function receive(message: FromPage): void {
    if (message.kind === "findings") return findings.resolve(message.findings);
    if (message.kind === "compiler-frame") return loadCompilerFrame();
    if (message.kind === "open") return open(message.socket);
    const port = ports.get(message.socket);
    if (message.kind === "send") return isLive() ? port?.postMessage(message.text) : lose(message.socket);
    ports.delete(message.socket);
    if (isLive()) port?.disconnect();
  }

  // DOM events, because they arrive at once even while the bridge is busy. They go by a node that is in no document, so
  // the page's own listeners don't see them.
  addEventListener("vtable-bridge-offer", (offer) => {
    if (channel || !isLive()) return;
    offer.preventDefault();
    channel = (offer as FocusEvent).relatedTarget ?? undefined;
    channel?.addEventListener("from-page", (event) => receive(JSON.parse((event as CustomEvent<string>).detail)));
    if (Reflect.get(document, "prerendering")) document.addEventListener("prerenderingchange", refresh);
    else void refresh();
  });
  dispatchEvent(new Event("vtable-bridge-request"));

  globalThis.relay = {
    isLive,
    hasBridge: () => Boolean(channel),
    refresh,
    survey() {
      findings = Promise.withResolvers();
      tell({ kind: "survey" });
      return findings.promise;
    },
  };
})();
