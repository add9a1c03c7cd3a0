// Runs in the page's own world, where the grids are. The hub joins it with bridge.js, which calls `serveRelay`.

// eslint-disable-next-line @typescript-eslint/no-unused-vars
function serveRelay({ attachBridge, outlineGrids, compileBy }: BridgeForExtension): void {
  if (window.frameElement) return;

  const MODES_FROM_STRICTEST: Mode[] = ["read", "ask", "write"];
  const [CONNECTING, OPEN, CLOSED] = [0, 1, 3];

  let channel: EventTarget | undefined;
  const sockets = new Map<number, RelayedSocket>();
  let lastSocket = 0;
  let access: Access | null = null;
  let lastMode: Mode | undefined;
  let needsReload = false;
  const firstAccess = Promise.withResolvers<void>();
  let attached: { handle: BridgeHandle; mode: Mode } | undefined;
  let attaching = Promise.resolve();
  let attachFailure: unknown;
  let compilerFrame = Promise.withResolvers<HTMLIFrameElement | undefined>();

  const tell = (message: FromPage) => channel?.dispatchEvent(new CustomEvent("from-page", { detail: JSON.stringify(message) }));

  /** As much of a WebSocket as the bridge uses. */
  class RelayedSocket extends EventTarget {
    readyState = CONNECTING;
    #id = ++lastSocket;

    constructor() {
      super();
      sockets.set(this.#id, this);
      // The bridge has yet to add its listeners.
      queueMicrotask(() => tell({ kind: "open", socket: this.#id }));
    }
    send(text: string) {
      tell({ kind: "send", socket: this.#id, text });
    }
    close() {
      this.readyState = CLOSED;
      if (sockets.delete(this.#id)) tell({ kind: "close", socket: this.#id });
    }
    receive({ type, ...details }: SocketEvent) {
      if (type === "close") this.close();
      else this.readyState = OPEN;
      this.dispatchEvent(Object.assign(new Event(type), details));
    }
  }

  const compile: Compiler = async (work) => {
    await firstAccess.promise;
    if (!access?.allowsWasm) return work(WebAssembly);
    compilerFrame = Promise.withResolvers();
    tell({ kind: "compiler-frame" });
    const frame = await compilerFrame.promise;
    try {
      // The browser's error page is of another origin.
      if (!frame?.contentDocument) throw new Error("The extension's hidden frame did not load from this site.");
      return await work((frame.contentWindow as Window & typeof globalThis).WebAssembly);
    } finally {
      frame?.remove();
    }
  };

  /** The new attachment comes before the old one goes, so that the tab stays. */
  async function followAccess(): Promise<void> {
    const [last, wanted] = [attached, access];
    if (last?.mode === wanted?.mode) return;
    const options = wanted && { url: wanted.url, mode: wanted.mode, extensionSocket: RelayedSocket };
    attached = options ? { handle: await attachBridge(options), mode: options.mode } : undefined;
    last?.handle.detach();
  }

  function setAccess(given: Access | null, mayLoosen: boolean): void {
    const rank = (mode: Mode) => MODES_FROM_STRICTEST.indexOf(mode);
    const held = given && lastMode && !mayLoosen && rank(given.mode) > rank(lastMode) && { ...given, mode: lastMode };
    [given, needsReload] = [held || given, Boolean(held)];
    if (given?.allowsWasm !== access?.allowsWasm) compileBy(compile);
    [access, lastMode] = [given, given?.mode ?? lastMode];
    firstAccess.resolve();
    attaching = attaching.then(followAccess).then(
      () => void (attachFailure = undefined),
      (error) => void (attachFailure = error),
    );
  }

  async function survey(): Promise<Findings> {
    try {
      await attaching;
      if (attachFailure) throw attachFailure;
      return { grids: JSON.parse(await outlineGrids()), needsReload };
    } catch (error) {
      const { message, cause } = error as Error;
      return { problem: /Content Security policy/i.test(String(cause)) && !access?.allowsWasm ? "wasm" : "other", message };
    }
  }

  function receive(message: ToPage, isFirstRelay: boolean): void {
    if (message.kind === "access") setAccess(message.access, isFirstRelay);
    else if (message.kind === "event") sockets.get(message.socket)?.receive(message.event);
    else if (message.kind === "survey") void survey().then((findings) => tell({ kind: "findings", findings }));
    else compilerFrame.resolve(undefined);
  }

  /**
   * A new relay asks again after an update of the extension. The page's own scripts could ask too, so only the first
   * relay may make the mode less strict.
   */
  function offerChannel(): void {
    const [offered, isFirstRelay] = [new Text(), !channel];
    offered.addEventListener("to-page", (event) => receive(JSON.parse((event as CustomEvent<string>).detail), isFirstRelay));
    offered.addEventListener("compiler-frame", (event) => compilerFrame.resolve((event as FocusEvent).relatedTarget as HTMLIFrameElement));
    if (dispatchEvent(new FocusEvent("vtable-bridge-offer", { relatedTarget: offered, cancelable: true }))) return;
    sockets.forEach((socket) => socket.receive({ type: "close", code: 1006 }));
    channel = offered;
  }

  compileBy(compile);
  addEventListener("vtable-bridge-request", offerChannel);
  offerChannel();
}
