// The server of the tabs whose app has one. It keeps each page's records, and refuses any change to one of them.

import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { FIXED_IDS, LOCKED_ID } from "./calls.js";

const LONGEST_LATENCY_MS = 8;

/** Serves `?tab=`. `onStored(tab, id, mark)` hears of each change, with no mark for a deletion. */
export function recordServer(onStored) {
  const byTab = new Map();
  let requests = 0;
  return async (request, response) => {
    const answer = (status, body) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const tab = new URL(request.url, "http://site").searchParams.get("tab");
    if (!byTab.has(tab)) byTab.set(tab, new Map([...FIXED_IDS, LOCKED_ID].map((id) => [id, tab])));
    const marks = byTab.get(tab);
    if (request.method === "GET") return answer(200, [...marks].map(([id, mark]) => ({ id, mark })));
    // A tab that is closed may not get to the end of its request.
    const record = await json(request).catch(() => undefined);
    if (!record) return response.end();
    await pause(++requests % LONGEST_LATENCY_MS);
    if (record.id === LOCKED_ID) return answer(409, { message: "The record is locked." });
    if (request.method === "DELETE") marks.delete(record.id);
    else marks.set(record.id, record.mark);
    onStored(tab, record.id, marks.get(record.id));
    answer(200, record);
  };
}
