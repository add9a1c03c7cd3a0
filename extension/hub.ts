// Opens sockets to the hub that this extension is paired with. hub/src/http/extension.rs is the other side.

/** `vtable-hub extension` writes it into the extension's folder. */
interface Pairing {
  port: number;
  token: string;
}

/** What the extension vouches for about a tab. */
export interface Grant {
  origin: string;
  mode: Mode;
  document: string;
  browser_tab: string;
  is_frame: boolean;
}

/** The hub's own close code for a wrong token. */
export const NOT_PAIRED = 4401;

/** From the folder, and not as it was when the extension loaded. */
async function readFile<Content>(name: string): Promise<Content> {
  return (await fetch(chrome.runtime.getURL(name), { cache: "no-store" })).json();
}

const readPairing = () => readFile<Pairing>(".pairing.json");

const addressOf = ({ port }: Pairing) => `ws://127.0.0.1:${port}/extension`;

export const hubAddress = async () => addressOf(await readPairing());

/** A hub of another version rewrites the folder as it starts. */
export async function reloadIfUpdated(): Promise<void> {
  const written = await readFile<chrome.runtime.Manifest>("manifest.json");
  if (written.version_name !== chrome.runtime.getManifest().version_name) chrome.runtime.reload();
}

async function proofOf({ port, token }: Pairing, challenge: string): Promise<string> {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(token), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = await crypto.subtle.sign("HMAC", key, bytes(`vtable-hub:${port}:${challenge}`));
  return Array.from(new Uint8Array(signature), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The browser lists each socket that fails as an error of the extension, and delays the next. A request is spared both. */
const isListening = ({ port }: Pairing) => fetch(`http://127.0.0.1:${port}/health`, { mode: "no-cors", cache: "no-store" }).then(Boolean, () => false);

/**
 * Any program can listen on the hub's port, so it is told nothing of a page, and nothing from it reaches `onEvent`, until it
 * has shown that it knows the token.
 */
export async function connect(grant: Grant, onEvent: (event: SocketEvent) => void): Promise<WebSocket | undefined> {
  const [pairing, challenge] = [await readPairing(), crypto.randomUUID()];
  if (!(await isListening(pairing))) return void onEvent({ type: "close", code: 1006 });
  const expected = JSON.stringify({ proof: await proofOf(pairing, challenge) });
  const socket = new WebSocket(addressOf(pairing));
  socket.onopen = () => socket.send(JSON.stringify({ challenge }));
  socket.onclose = ({ code }) => onEvent({ type: "close", code });
  socket.onmessage = ({ data }) => {
    if (data !== expected) {
      socket.onmessage = socket.onclose = null;
      socket.send('"not_paired"');
      socket.close();
      return onEvent({ type: "close", code: NOT_PAIRED });
    }
    socket.send(JSON.stringify({ token: pairing.token, grant }));
    socket.onmessage = () => {
      socket.onmessage = ({ data }) => onEvent({ type: "message", data });
      onEvent({ type: "open" });
    };
  };
  return socket;
}
