// What the other parts of bridge.js provide to the loader.

/** In base64: the bridge's module, packed with Zstandard, and the module that unpacks it. `length` is in bytes, unpacked. */
declare const WASM: { packed: string; length: number; unpacker: string };

declare function createUnpacker(loader: Loader): {
  (options: { module_or_path: BufferSource }): Promise<unknown>;
  unpack(packed: Uint8Array, length: number): Uint8Array<ArrayBuffer> | undefined;
};

type KeyLoops = ReturnType<typeof keyLoops>;

/** Each runs a copy of key-loops.js. */
declare const KEY_LOOP_COPIES: (() => typeof keyLoops)[];

/** wasm-bindgen's glue for one instance. */
declare function createGlue(loader: Loader): Glue;

/** What the glue takes for the global `WebAssembly`. */
interface Loader {
  Instance: unknown;
  instantiate(module: BufferSource, imports: WebAssembly.Imports): Promise<{ instance: { exports: object } }>;
}

interface Glue {
  (options: { module_or_path: BufferSource }): Promise<unknown>;
  resume(): void;
  attach(id: number, options: unknown): string;
  call(id: number, tool: string, args?: object): Promise<object>;
  detach(id: number): void;
  attachHosted(socket: new () => EventTarget): void;
  outlineGrids(): string;
  stepAside(isHidden: boolean, isTaken: boolean): boolean;
  veilGrids(isStarting: boolean): Promise<string>;
  meetFrame(frame: Element, tab: string): string[];
  askAboutFrame(frame: Element, question: string): Promise<string>;
}

/** Only where the hub injects the script; see injection.js. */
declare const VTABLE_BRIDGE_HOST: Host | undefined;

/** Only in the browser extension; see extension/page.ts. */
declare const VTABLE_BRIDGE_EXTENSION: ((bridge: BridgeForExtension) => void) | undefined;

interface BridgeForExtension extends BridgeApi {
  outlineGrids(): Promise<string>;
  compileBy(compiler: Compiler): void;
}

/** Runs `work` with a `WebAssembly` that may compile. */
type Compiler = <T>(work: (realm: Pick<typeof WebAssembly, "compile">) => Promise<T>) => Promise<T>;

/** Only in the npm package; see scripts/package.js. */
declare const IS_PACKAGE: true | undefined;

interface Host {
  signal(text: string): void;
  /** The page is still to come, and the hub calls `begin` once it has. */
  isBlank: boolean;
  expose(port: HostPort): void;
}

/** What the hub calls in the page. */
interface HostPort extends Pick<Glue, "stepAside" | "veilGrids" | "askAboutFrame"> {
  meetFrame(frame: Element, tab: string): Promise<string[]>;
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
