// What the other parts of bridge.js provide to the loader.

declare const GZIPPED_WASM: string;

declare const wasm_bindgen: {
  (options: { module_or_path: ArrayBuffer }): Promise<unknown>;
  attach(options: unknown): BridgeHandle;
  attachHosted(socket: new () => EventTarget): void;
  stepAside(isHidden: boolean, isTaken: boolean): boolean;
  veilGrids(isStarting: boolean): Promise<string>;
  meetFrame(frame: Element, tab: string): string[];
  askAboutFrame(frame: Element, question: string): Promise<string>;
};

/** Only where the hub injects the script; see injection.js. */
declare const HOST: Host | undefined;

/** Only in the npm package; see scripts/package.js. */
declare const IS_PACKAGE: true | undefined;

interface Host {
  signal(text: string): void;
  /** The page is still to come, and the hub calls `begin` once it has. */
  isBlank: boolean;
  expose(port: HostPort): void;
}

/** What the hub calls in the page. */
interface HostPort extends Pick<typeof wasm_bindgen, "stepAside" | "veilGrids" | "meetFrame" | "askAboutFrame"> {
  begin(): void;
  deliver(messages: string[]): void;
  subject(): Element | undefined;
}

interface BridgeHandle {
  readonly tab: string;
  call(tool: string, args?: object): Promise<object>;
  detach(): void;
}

interface BridgeApi {
  attachBridge(options?: object): Promise<BridgeHandle>;
}

interface Window {
  VTableBridge?: BridgeApi;
}
