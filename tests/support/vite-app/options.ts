// Only type-checked: what the package's types must take, and what they must refuse.

import { TabulatorFull } from "tabulator-tables";
import { attachBridge, toolDefinitions, type BridgeOptions, type GridAdapter } from "vtable-bridge";
import { checkAdapter } from "vtable-bridge/conformance";
import { tabulatorAdapter } from "vtable-bridge/tabulator";

type Order = { no: number };
const own: GridAdapter<{ root: Element; orders: Order[] }, Order> = {
  name: "Own",
  grids: () => [],
  element: ({ root }) => root,
  columns: () => [{ field: "no", text: ({ no }) => no.toFixed(), editable: ({ no }) => no > 0 }],
  records: ({ orders }) => orders,
};
export const { passed } = await checkAdapter(own, { locked: { field: "no", where: ({ no }) => no === 0 } });

const everything: Required<BridgeOptions> = {
  url: "ws://127.0.0.1:4399/bridge",
  token: "token",
  mode: "ask",
  badge: false,
  tables: { orders: {} },
  grids: [own, tabulatorAdapter(TabulatorFull)],
  runtimes: { doc: {}, sheet: {} },
  types: { orders: { amount: "number" } },
  keys: { orders: ["no", "line"] },
  sources: { orders: { fetchPage: async (page) => ({ rows: [{ page }], total: 1 }), remove: ({ no }) => no } },
  networkFormulas: true,
  tools: [
    { name: "typed", description: "Typed.", execute: ({ id }: { id: string }, { signal }) => signal.aborted || id },
    { name: "untyped", description: "Untyped.", readOnly: true, execute: ({ id }) => id },
  ],
  mask: ["salary"],
  maskRegions: ["#totals"],
  profile: { modal: [".dialog"] },
  webmcp: true,
  onStatus: (status, reason) => status === "primary" || reason?.length,
  onAccess: ({ mode, paused }) => console.log(mode, paused),
  onCall: ({ tool, args }) => [tool.length, args.sql],
  onView: ({ where, shown, page }) => [where?.length, shown.toFixed(), page?.toFixed()],
};

await attachBridge({ onCall: () => ({ result, error }) => (error ? error.code.length : result.tab) });

const bridge = await attachBridge(everything);
export const { rows } = await bridge.call<{ rows: unknown[][] }>(toolDefinitions[0].name, { sql: "SELECT 1" });

// @ts-expect-error: no such mode
await attachBridge({ mode: "readonly" });
// @ts-expect-error: a url needs a token
await attachBridge({ url: "ws://127.0.0.1:4399/bridge" });
// @ts-expect-error: no such option
await attachBridge({ masks: [] });
// @ts-expect-error: a tool needs `execute`
await attachBridge({ tools: [{ name: "a", description: "A." }] });
// @ts-expect-error: an adapter needs more than a name
await attachBridge({ grids: [{ name: "Own" }] });
