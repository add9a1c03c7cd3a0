// A scripted page: it speaks the wire protocol over a real WebSocket, and misbehaves on request.

import { once } from "node:events";
import WebSocket from "ws";
import { until } from "./programs.js";

const PROTOCOL = 1;
const LOCAL_ORIGIN = "http://localhost:5173";

/** Opens `/bridge` and says nothing. Rejects if the hub refuses the upgrade. */
export async function openSocket(hub, { path = "/bridge", ...options } = { origin: LOCAL_ORIGIN }) {
  const socket = new WebSocket(`ws://127.0.0.1:${hub.port}${path}`, options);
  const closed = new Promise((resolve) => {
    socket.on("close", (code, reason) => resolve({ code, reason: String(reason) }));
  });
  await once(socket, "open");
  // A hub that is stopped resets the connection; `closed` reports that.
  socket.on("error", () => {});
  return { socket, closed };
}

/**
 * Attaches a page and resolves once it has a role; rejects with the close `code` if it is refused. By default
 * it answers each call with what it received. With `manual`, the test answers through `reply`.
 */
export async function attach(hub, tab, { origin = LOCAL_ORIGIN, manual = false, info, hello, open = openSocket } = {}) {
  const { socket, closed } = await open(hub, { origin });
  let answered = 0;
  const page = {
    socket,
    closed,
    info: { title: `Page ${tab}`, url: `${origin}/`, runtimes: ["vtable"], ...info },
    /** Far from any clock of the hub's. */
    clock: () => 5e9 + performance.now(),
    roles: [],
    pings: [],
    calls: [],
    /** The values of files, which come ahead of their call. */
    inputs: [],
    /** While set, pings go unanswered, as in a blocked page. */
    isBlocked: false,
    send: (message) => socket.send(JSON.stringify(message)),
    pong: (serial) => page.send({ pong: { serial, clock: page.clock(), page: page.info } }),
    reply: ({ id }, outcome = { result: { tab } }) => page.send({ reply: { id, outcome } }),
    nextCall: () => until(() => page.calls.length > answered && page.calls[answered++]),
    unblock() {
      page.isBlocked = false;
      page.pong(page.pings.at(-1));
    },
    leave(departure = "unloaded") {
      page.send({ leaving: departure });
      return closed;
    },
  };
  socket.on("message", (data) => {
    const { role, ping, input, call } = JSON.parse(data);
    if (role) page.roles.push(role);
    if (ping) page.pings.push(ping.serial);
    if (input) page.inputs.push(input);
    if (call) page.calls.push(call);
    if (page.isBlocked) return;
    if (ping) page.pong(ping.serial);
    if (call && !manual) page.reply(call, { result: { tab, tool: call.tool, args: call.args } });
  });
  page.send({
    hello: { protocol: PROTOCOL, token: hub.pageToken, tab, page: page.info, clock: page.clock(), ...hello },
  });
  await Promise.race([
    once(socket, "message"),
    closed.then(({ code, reason }) => Promise.reject(Object.assign(new Error(reason), { code }))),
  ]);
  return page;
}

/** The arguments of a `vtable_edit` that would change the page. */
export function edit(tab, sql = "DELETE FROM t1") {
  return { tab, sql, expect_records: 1 };
}
