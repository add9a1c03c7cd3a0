// One page's link to the hub: its relay's port on one side, and a socket on the other.

import { NOT_PAIRED, connect } from "./hub.js";

/** Tells this browser's tabs from another's. No link outlives the worker, so it need not either. */
const WORKER = crypto.randomUUID();

/** The few of the bridge's messages that the extension itself reads or sends. tools/src/wire.rs defines them. */
const ROLES = new Map<string, LinkState>([
  ['{"role":"primary"}', "primary"],
  ['{"role":"observer"}', "observer"],
]);
const TAKE_OVER = '"take_over"';
const REVOKED = '{"leaving":"revoked"}';

/** The hub's refusals are from here on. */
const FIRST_OWN_CODE = 4000;

export class Link {
  readonly sender: chrome.runtime.MessageSender;
  #port: chrome.runtime.Port;
  #onState: (state: LinkState) => void;
  #access: Access | undefined;
  #socket: WebSocket | undefined;
  #isOpen = false;
  #hasJoined = false;
  #isOver = false;

  constructor(port: chrome.runtime.Port, onState: (state: LinkState) => void, onEnd: () => void) {
    this.sender = port.sender ?? {};
    this.#port = port;
    this.#onState = onState;
    port.onMessage.addListener((text: unknown) => typeof text === "string" && this.#send(text));
    port.onDisconnect.addListener(() => {
      // The browser gives an error for a page that has gone into its back/forward cache.
      void chrome.runtime.lastError;
      this.#end();
      onEnd();
    });
  }

  /** The hub learns the mode as the socket opens, so a change ends the link, and the bridge opens another. */
  async follow(access: Access | null): Promise<void> {
    const last = this.#access;
    if (this.#isOver || (last && JSON.stringify(last) === JSON.stringify(access))) return;
    if (!access) this.#send(REVOKED);
    this.#tell({ access });
    if (!access || last) return this.#close(1000);
    this.#access = access;
    const { origin = "", documentId = "", tab, frameId } = this.sender;
    const grant = { origin, mode: access.mode, document: documentId, browser_tab: `${WORKER} ${tab?.id}`, is_frame: frameId !== 0 };
    this.#socket = await connect(grant, (event) => this.#receive(event)).catch(() => void this.#receive({ type: "close", code: NOT_PAIRED }));
    if (this.#isOver) this.#socket?.close();
  }

  takeOver(): void {
    this.#send(TAKE_OVER);
  }

  /** Has a tab that the hub knows join it again. */
  rejoin(): void {
    if (this.#hasJoined) this.#close(1000);
  }

  #receive(event: SocketEvent): void {
    if (this.#isOver) return;
    if (event.type === "close") {
      this.#onState(event.code === NOT_PAIRED ? "not-paired" : event.code >= FIRST_OWN_CODE ? "refused" : "no-hub");
      return this.#close(event.code);
    }
    this.#isOpen = true;
    this.#tell({ event });
    const role = event.type === "message" && ROLES.get(event.data);
    if (!role) return;
    this.#hasJoined = true;
    this.#onState(role);
  }

  /** Before the handshake has ended, the page's words could pass for the extension's. */
  #send(text: string): void {
    if (this.#isOpen && !this.#isOver) this.#socket?.send(text);
  }

  #tell(message: ToRelay): void {
    if (!this.#isOver) this.#port.postMessage(message);
  }

  #close(code: number): void {
    this.#tell({ event: { type: "close", code } });
    this.#end();
  }

  #end(): void {
    this.#isOver = true;
    this.#socket?.close();
  }
}
