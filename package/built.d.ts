// The modules that scripts/package.js writes.

declare module "*/built/bridge.js" {
  /** Defines `window.VTableBridge`, unless it is there already. */
  export function install(): void;
}

declare module "*/built/tools.js" {
  type List = import("./index.js").ToolDefinition[];
  export const toolDefinitions: List, docToolDefinitions: List, sheetToolDefinitions: List;
}

interface Window {
  VTableBridge?: Pick<typeof import("./index.js"), "attachBridge">;
}
