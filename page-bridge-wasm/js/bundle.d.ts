// What the other parts of bridge.js provide to the loader.

declare const GZIPPED_WASM: string;

declare const wasm_bindgen: {
  (options: { module_or_path: ArrayBuffer }): Promise<unknown>;
  attach(options: unknown): BridgeHandle;
};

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
