// What the extension's parts say to each other:
//
//   page.ts ⇄ DOM events ⇄ relay.ts ⇄ a port for each socket ⇄ worker.ts ⇄ WebSocket ⇄ hub

type Mode = "read" | "ask" | "write";

/** What the user has chosen for a site. */
interface Site {
  mode: Mode;
  allowsWasm: boolean;
}

/** What a page is told of that. */
interface Access extends Site {
  /** The hub's address, for the bridge's messages. */
  url: string;
}

/** A grid, as the bridge describes it to a person. */
interface Outline {
  titles: string[];
  records: number;
}

/**
 * What the bridge finds in a page. The page could make it up, so it is only ever shown, as text. One that `needsReload`
 * is in a stricter mode than the user has chosen.
 */
type Findings = { grids: Outline[]; needsReload: boolean } | { problem: "wasm" | "other"; message: string };

/** `socket` numbers the page's sockets, so that a late message of one can't reach the next. */
type ToPage =
  | { kind: "access"; access: Access | null }
  | { kind: "event"; socket: number; event: SocketEvent }
  | { kind: "survey" }
  | { kind: "no-compiler-frame" };

type FromPage =
  | { kind: "open" | "close"; socket: number }
  | { kind: "send"; socket: number; text: string }
  | { kind: "findings"; findings: Findings }
  | { kind: "compiler-frame" };

type SocketEvent = { type: "open" } | { type: "message"; data: string } | { type: "close"; code: number };

/** From the worker, on a port. The other way go only the texts for the hub. */
type ToRelay = { access: Access | null } | { event: SocketEvent };

/** How a tab stands with the hub. */
type LinkState = "connecting" | "primary" | "observer" | "no-hub" | "not-paired" | "refused";

type ToWorker = { ask: "access" } | { ask: "link"; tabId: number } | { ask: "take-over"; tabId: number };

/** The relay of a frame, for scripts that the extension runs there. */
// eslint-disable-next-line no-var
declare var relay:
  | {
      isLive(): boolean;
      /** Whether page.ts has answered. */
      hasBridge(): boolean;
      /** Tells the page what it may do now. */
      refresh(): Promise<void>;
      survey(): Promise<Findings>;
    }
  | undefined;
