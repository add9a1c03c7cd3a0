// A TCP relay between a page and its hub, so that a test can break the connection and count the attempts.

import { once } from "node:events";
import { connect, createServer } from "node:net";

export async function startRelay(hub) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: "127.0.0.1", port: hub.port, noDelay: true });
    for (const [socket, other] of [[near, far], [far, near]]) {
      sockets.add(socket);
      socket.on("error", () => other.destroy()).on("end", () => other.end()).on("close", () => sockets.delete(socket));
    }
    far.pipe(near);
    near.on("data", (bytes) => {
      if (bytes.toString("latin1", 0, 4) !== "GET ") return far.write(bytes);
      const head = bytes.toString("latin1");
      if (head.startsWith("GET /bridge ")) relay.attempts++;
      // The hub answers only to its own Host.
      far.write(head.replace(`Host: 127.0.0.1:${port}`, `Host: 127.0.0.1:${hub.port}`), "latin1");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const relay = {
    /** What the page is to attach to. */
    url: `ws://127.0.0.1:${port}/bridge`,
    /** How many WebSockets have been opened, or tried. */
    attempts: 0,
    /** Ends both sides, with no closing handshake. */
    cut: () => sockets.forEach((socket) => socket.destroy()),
    stop() {
      server.close();
      relay.cut();
    },
  };
  return relay;
}
