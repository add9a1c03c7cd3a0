import type { GridAdapter } from "./adapter.js";

export type { GridAdapter, GridColumn, GridView, SortKey } from "./adapter.js";

/** Attaches the page. However often it is called, the page is one tab. Rejects with a {@link BridgeError}. */
export function attachBridge(options?: BridgeOptions): Promise<Bridge>;

/** The tools that {@link Bridge.call} can run, as MCP lists them. None needs `tab`. */
export const toolDefinitions: ToolDefinition[];
/** Those to add for a tiptap editor. */
export const docToolDefinitions: ToolDefinition[];
/** Those to add for a Univer workbook. */
export const sheetToolDefinitions: ToolDefinition[];

export type BridgeOptions = (HubOptions | { url?: undefined; token?: undefined }) & PageOptions;

/** Leave both out to join the page's existing link, or to use {@link Bridge.call} with no hub. */
export interface HubOptions {
  /** Such as `ws://127.0.0.1:4399/bridge`. */
  url: string;
  /** The page token, from `vtable-hub snippet`. */
  token: string;
}

export interface PageOptions {
  /** `"read"` refuses every writing tool, and `"ask"` has the user approve each. Default: `"write"`. */
  mode?: "read" | "ask" | "write";
  /** `false` hides the bridge's badge. */
  badge?: boolean;
  /** VTable instances and adapters' grids, by the names that SQL is to know them by. */
  tables?: Record<string, object>;
  /** Adapters for other grid libraries. They leave with this attachment. */
  grids?: readonly GridAdapter[];
  /** What columns mean, by table and field, where the bridge would guess wrong. */
  types?: Record<string, Record<string, ColumnType>>;
  /** The field or fields that tell each table's records apart, in all the data that it may show. */
  keys?: Record<string, string | readonly string[]>;
  /** How to reach the rows that a table does not hold, by table. */
  sources?: Record<string, Source>;
  /** A tiptap `Editor`, and Univer's facade `univerAPI`. */
  runtimes?: { doc?: object; sheet?: object };
  /** Lets an agent write and export formulas that reach the network, such as `IMAGE`. */
  networkFormulas?: boolean;
  /** The page's own tools, for `page_tools` and `page_call`. They leave with this attachment. */
  tools?: readonly PageTool[];
  /** Fields that the bridge's tools leave out of every table. */
  mask?: readonly string[];
  /** CSS selectors for the parts of the page that no tool reads, pictures or presses. */
  maskRegions?: readonly string[];
  /** Selectors for a component library that the bridge does not know. */
  profile?: Profile;
  /** Registers the tools with `document.modelContext`, in a browser that has it. */
  webmcp?: boolean;
  /** Called at once and on each change. `"disconnected"` comes with a reason. */
  onStatus?(status: Status, reason?: string): void;
  /** Called at once and on each change, with what agents may do in this tab. */
  onAccess?(access: Access): void;
  /** Called before each tool runs. If it returns a function, that is called with how the tool ended. */
  onCall?(call: { tool: string; args: Record<string, unknown> }): ((outcome: CallOutcome) => void) | Ignored;
  /** Called after the bridge has changed a grid's filter, sort or page, or has put them back. */
  onView?(view: ViewEvent): void;
}

/** Any other value. Unlike `unknown`, it leaves the function beside it its parameter's type. */
type Ignored = NonNullable<unknown> | null | void;

export type CallOutcome =
  | { result: Record<string, unknown>; error?: undefined }
  | { result?: undefined; error: { code: string; message: string } };

/** A grid as it is after the change. */
export interface ViewEvent {
  /** Such as `t1`. */
  table: string;
  /** The VTable instance. */
  instance: object;
  /** Whether the agent has replaced or removed the app's filter. It is false again once that is back. */
  filterReplaced: boolean;
  /** The SQL condition of the agent's filter, if the grid has one. */
  where?: string;
  /** How many records pass the filter. */
  shown: number;
  /** How many the grid holds. */
  total: number;
  /** From 1, in a grid that has pages of its own. */
  page?: number;
}

/** Pages count from 1. Each function but `page` may return a promise. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- only the page knows its records
export interface Source<Row = any> {
  /** Gets a page's rows, as the grid would be given them, without showing it. */
  fetchPage?(page: number): SourcePage<Row> | Promise<SourcePage<Row>>;
  /** Shows a page. */
  goTo?(page: number): unknown;
  /** The page that is shown. */
  page?(): number;
  /** Saves a new record. It throws to refuse it. */
  insert?(record: Row): unknown;
  remove?(record: Row): unknown;
}

export type SourcePage<Row> = readonly Row[] | { rows: readonly Row[]; total?: number };

export type ColumnType =
  | "text"
  | "number"
  | "number_comma"
  | "date"
  | "date_dmy"
  | "date_mdy"
  | "seconds"
  | "milliseconds"
  | "duration"
  | "code";

export interface Access {
  /** The strictest of all attachments', and `"read"` while the page is linked to a read-only hub. */
  mode: "read" | "ask" | "write";
  /** Whether the user has paused this tab, or all tabs. */
  paused: boolean;
}

export type Status = "connecting" | "primary" | "observer" | "disconnected";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- only the page knows what its schema lets through
export interface PageTool<Args = any> {
  /** 1 to 64 letters, digits, `_`, `-` or `.`. */
  name: string;
  /** For the agent, and for the user who is asked to approve it. */
  description: string;
  /** A JSON Schema of type `"object"`, which the arguments have passed when `execute` runs. Default: no arguments. */
  inputSchema?: object;
  /** It changes nothing, so it runs under every `mode`, without asking. */
  readOnly?: boolean;
  /** Returns JSON, or a promise of it. `signal` aborts when the call is cancelled or out of time. */
  execute(args: Args, context: { signal: AbortSignal }): unknown;
}

export interface Bridge {
  /** The id that results and `page_sessions` give this page. */
  readonly tab: string;
  /** Runs a tool in this page, with no hub involved. Rejects with a {@link BridgeError}. */
  call<Result extends object = Record<string, unknown>>(tool: string, args?: object): Promise<Result & { tab: string }>;
  /** Ends this attachment. The tab leaves with the last one. */
  detach(): void;
}

export interface BridgeError extends Error {
  /** Such as `bad_arguments`, `denied` or `page_error`. */
  code: string;
  /** With `rejected` and `partly_applied`: which changes the app kept, and which it did not. */
  details?: Record<string, unknown>;
}

export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: { type: "object"; properties: Record<string, object>; required?: string[] };
  annotations: { readOnlyHint: boolean; destructiveHint?: boolean; idempotentHint?: boolean; openWorldHint: boolean };
}

/** Lists of CSS selectors, by what they match. */
export type Profile = { [part in ProfilePart]?: readonly string[] };

export type ProfilePart =
  | "modal"
  | "drawer"
  | "dropdown"
  | "popover"
  | "tooltip"
  | "toast"
  | "notification"
  | "ignore"
  | "title"
  | "option"
  | "form_item"
  | "form_label"
  | "form_error"
  | "select"
  | "multi_select"
  | "chosen_option"
  | "placeholder"
  | "password"
  | "active_frame"
  | "pager"
  | "pager_item"
  | "pager_current"
  | "pager_previous"
  | "pager_next"
  | "pager_total";
