// The back end of the demo's invoices, kept in memory. The tests run their apps against it too.
// Usage: node examples/invoice-server.js [PORT]

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";

/** Where invoices.html looks for it. */
export const INVOICE_PORT = 4398;

/**
 * @typedef {object} Invoice
 * @property {number} id
 * @property {string} number such as "INV-00001"
 * @property {string} customer
 * @property {string} status
 * @property {string} amount with two decimals, as a database's DECIMAL is sent
 * @property {number} qty
 * @property {string} due an ISO date
 * @property {string} note
 */

/**
 * A request as the log has it. `status` and `reply` are there once it is answered.
 * @typedef {{ method: string, path: string, query: Record<string, string>, body?: unknown, status?: number, reply?: unknown }} Entry
 */

/** @typedef {{ status: number, body?: unknown }} Answer */
/** @typedef {import("node:http").IncomingMessage} Request */
/** @typedef {import("node:http").ServerResponse} Response */

/**
 * Each is also a property of the server, and may be changed while it runs.
 * @typedef {object} Settings
 * @property {number} latency of a write, in ms
 * @property {number} listLatency
 * @property {number} analyticsLatency
 * @property {number} creditLimit the largest amount
 * @property {(invoice: Invoice) => boolean} locked whether it is in a closed period, which no reply tells
 * @property {(invoice: Invoice, patch: Partial<Invoice>) => string | Answer | false | undefined} refuse one more rule for a PUT; a text is the message of a 409
 * @property {(query: Record<string, string>) => unknown} onList awaited before a page is read
 */

/** @type {Settings} */
const DEFAULTS = {
  latency: 300,
  listLatency: 80,
  analyticsLatency: 2000,
  creditLimit: 50_000,
  locked: ({ id }) => id % 25 === 7,
  refuse: () => undefined,
  onList: () => {},
};

const MAX_PAGE_SIZE = 200;
const LOOPBACK_ORIGIN = /^http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
const STATUSES = ["draft", "sent", "paid", "void"];
const CUSTOMERS = ["Alder Freight", "Birch & Sons", "Cobalt Labs", "Delta Marine", "Ember Foods", "Fjord Textiles", "Granite Works", "Harbor Optics", "Iris Medical", "Juniper Retail", "Kestrel Air"];
const NOTES = ["", "", "", "", "Net 30", "Reminder sent", "PO to follow", "Partial delivery"];

/**
 * What is stored for each value that a client may write, or undefined for one that is not valid.
 * @type {Record<string, (value: unknown) => string | number | undefined>}
 */
const PARSERS = {
  customer: (value) => (typeof value === "string" && value.trim()) || undefined,
  status: (value) => STATUSES.find((status) => status === value),
  amount: (value) => (/^\d{1,12}(\.\d+)?$/.test(String(value).trim()) ? Number(value).toFixed(2) : undefined),
  qty: (value) => (/^\d{1,6}$/.test(String(value).trim()) ? Number(value) : undefined),
  due: (value) => (typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value) && Date.parse(value) >= 0 ? value : undefined),
  note: (value) => String(value ?? ""),
};

/** @type {(id: number) => Invoice} */
function sampleInvoice(id) {
  let seed = Math.imul(id, 0x9e3779b1);
  /** @type {(bound: number) => number} */
  const below = (bound) => {
    seed = Math.imul(seed ^ (seed >>> 15), 0x85ebca6b) + 1;
    return (seed >>> 8) % bound;
  };
  /** @type {(choices: string[]) => string} */
  const oneOf = (choices) => choices[below(choices.length)] ?? "";
  return {
    id,
    number: `INV-${String(id).padStart(5, "0")}`,
    customer: oneOf(CUSTOMERS),
    status: oneOf(["draft", "draft", "sent", "sent", "sent", "paid", "paid", "paid", "paid", "void"]),
    amount: ((2000 + below(900_000)) / 100).toFixed(2),
    qty: 1 + below(60),
    due: new Date(Date.UTC(2026, 0, 1 + below(365))).toISOString().slice(0, 10),
    note: oneOf(NOTES),
  };
}

/** @type {(status: number, message: string) => Answer} */
const failure = (status, message) => ({ status, body: { message } });

/** A slow answer must not keep a process alive whose server has stopped. */
const delay = (/** @type {number} */ ms) => pause(ms, undefined, { ref: false });

/**
 * The API alone, for a server that passes it the requests under /api/.
 * @param {Partial<Settings> & { count?: number }} [options]
 */
export function createInvoiceApi({ count = 5000, ...settings } = {}) {
  let lastId = count;
  /** @type {Set<{ matches(entry: Entry): boolean, stored: boolean, keep(entry: Entry): Promise<unknown> }>} */
  const holds = new Set();
  /** @type {Set<Response>} */
  const streams = new Set();
  const data = Array.from({ length: count }, (_, index) => sampleInvoice(index + 1));
  /** @type {Entry[]} */
  const log = [];
  const api = { ...DEFAULTS, ...settings, data, log, handle, find, insert, remove, hold, writes };

  /** @param {number} id */
  function find(id) {
    return data.find((invoice) => invoice.id === id);
  }

  /**
   * Adds an invoice, as another user would.
   * @param {Partial<Invoice>} [fields]
   * @param {number} [index] its place in the unsorted list
   */
  function insert(fields, index = data.length) {
    const invoice = { ...sampleInvoice(++lastId), ...fields };
    data.splice(index, 0, invoice);
    return invoice;
  }

  /** @param {number} id */
  function remove(id) {
    const index = data.findIndex((invoice) => invoice.id === id);
    return index < 0 ? undefined : data.splice(index, 1)[0];
  }

  /** The log, less the reads and the analytics. */
  function writes() {
    return log.filter(({ method, path }) => method !== "GET" && path.startsWith("/api/invoices"));
  }

  /**
   * Keeps matching requests waiting until `release()`. They are carried out then, or with `stored` at once, so that
   * only the response is late.
   * @param {(entry: Entry) => boolean} [matches]
   */
  function hold(matches = ({ method }) => method === "PUT", { stored = false } = {}) {
    /** @type {Entry[]} */
    const held = [];
    const gate = new EventTarget();
    const released = once(gate, "release");
    const rule = { matches, stored, keep: (/** @type {Entry} */ entry) => (held.push(entry), released) };
    holds.add(rule);
    return {
      held,
      release() {
        holds.delete(rule);
        gate.dispatchEvent(new Event("release"));
      },
    };
  }

  /** @type {(entry: Entry, stored: boolean) => Promise<unknown>} */
  const whileHeld = (entry, stored) => Promise.all([...holds].filter((rule) => rule.stored === stored && rule.matches(entry)).map((rule) => rule.keep(entry)));

  /** @type {(query: Record<string, string>) => Promise<Answer>} */
  async function list(query) {
    await delay(api.listLatency);
    await api.onList(query);
    const { status, sort, order, search = "" } = query;
    const [page, pageSize] = [Number(query.page ?? 1), Math.min(Number(query.pageSize ?? 50), MAX_PAGE_SIZE)];
    if (![page, pageSize].every((n) => Number.isInteger(n) && n > 0)) return failure(400, "page and pageSize count from 1.");
    const words = search.trim().toLowerCase();
    const found = data.filter((one) => (!status || one.status === status) && [one.number, one.customer, one.note].some((value) => value.toLowerCase().includes(words)));
    if (sort) {
      if (!Object.hasOwn(sampleInvoice(1), sort)) return failure(400, `Invoices have no ${sort} to sort by.`);
      const keyOf = (/** @type {Invoice} */ invoice) => (sort === "amount" ? Number(invoice.amount) : invoice[/** @type {keyof Invoice} */ (sort)]);
      found.sort((a, b) => (Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b))) * (order === "desc" ? -1 : 1));
    }
    return { status: 200, body: { data: found.slice((page - 1) * pageSize, page * pageSize), total: found.length, page, pageSize } };
  }

  /**
   * Creates an invoice, or changes the given one. Fields that are not a client's to write are ignored.
   * @type {(body: unknown, invoice?: Invoice) => Answer}
   */
  function save(body, invoice) {
    if (typeof body !== "object" || !body) return failure(400, "The body must be a JSON object.");
    const name = invoice?.number ?? "The new invoice";
    /** @type {Partial<Invoice>} */
    const patch = {};
    for (const [field, value] of Object.entries(body).filter(([field]) => Object.hasOwn(PARSERS, field))) {
      const parsed = PARSERS[field]?.(value);
      if (parsed === undefined) return failure(422, `${name} can't have ${JSON.stringify(value)} as its ${field}.`);
      Object.assign(patch, { [field]: parsed });
    }
    if (Number(patch.amount) > api.creditLimit) {
      return { status: 200, body: { ok: false, message: `${name} would exceed the credit limit of ${api.creditLimit.toFixed(2)}.` } };
    }
    if (!invoice) {
      if (!patch.customer) return failure(422, `${name} needs a customer.`);
      return { status: 201, body: insert({ status: "draft", amount: "0.00", qty: 1, note: "", ...patch }) };
    }
    const refusal = api.refuse(invoice, patch);
    if (refusal) return typeof refusal === "string" ? failure(409, refusal) : refusal;
    return { status: 200, body: Object.assign(invoice, patch) };
  }

  /** @type {(method: string, id: number, body: unknown) => Promise<Answer>} */
  async function change(method, id, body) {
    await delay(api.latency);
    const invoice = find(id);
    if (!invoice) return failure(404, `Invoice ${id} does not exist.`);
    if (api.locked(invoice)) return failure(409, `${invoice.number} is in a closed period and can't be changed.`);
    const answer = method === "PUT" ? save(body, invoice) : (remove(id), { status: 204 });
    if (answer.body === invoice) for (const stream of streams) stream.write(`event: saved\ndata: ${JSON.stringify({ id })}\n\n`);
    return answer;
  }

  /** @type {(entry: Entry) => Promise<Answer>} */
  async function route({ method, path, query, body }) {
    const id = /^\/api\/invoices\/(\d+)$/.exec(path)?.[1];
    if (id && (method === "PUT" || method === "DELETE")) return change(method, Number(id), body);
    switch (`${method} ${path}`) {
      case "GET /api/invoices":
        return list(query);
      case "POST /api/invoices":
        return delay(api.latency).then(() => save(body));
      case "GET /api/unread":
        return { status: 200, body: { unread: 3 } };
      case "POST /api/analytics":
        return delay(api.analyticsLatency).then(() => ({ status: 204 }));
      default:
        return failure(404, `There is no ${method} ${path}.`);
    }
  }

  /** @type {(request: Request, response: Response) => Promise<void>} */
  async function respond(request, response) {
    const { pathname: path, searchParams } = new URL(request.url ?? "", "http://api");
    /** @type {Entry} */
    const entry = { method: request.method ?? "", path, query: Object.fromEntries(searchParams) };
    // What is not JSON counts as no body.
    entry.body = await text(request).then(JSON.parse).catch(() => undefined);
    log.push(entry);
    if (path === "/api/events") {
      streams.add(response.on("close", () => streams.delete(response)));
      response.writeHead((entry.status = 200), { "content-type": "text/event-stream" }).write(": open\n\n");
      return;
    }
    await whileHeld(entry, false);
    // A copy, so that neither a held response nor the log shows later changes.
    const { status, body } = structuredClone(await route(entry));
    await whileHeld(entry, true);
    Object.assign(entry, { status, reply: body });
    response.writeHead(status, body === undefined ? {} : { "content-type": "application/json" }).end(JSON.stringify(body));
  }

  /**
   * Pages on any port of this computer may call, since the hub serves the demo from another. No other site may.
   * @param {Request} request
   * @param {Response} response
   */
  function handle(request, response) {
    const { origin } = request.headers;
    if (origin && !LOOPBACK_ORIGIN.test(origin)) return void response.writeHead(403).end();
    response.setHeader("cache-control", "no-store");
    if (origin) response.setHeader("access-control-allow-origin", origin);
    if (request.method === "OPTIONS") {
      const allowed = { "access-control-allow-methods": "PUT, DELETE", "access-control-allow-headers": "content-type", "access-control-max-age": "600" };
      return void response.writeHead(204, allowed).end();
    }
    respond(request, response).catch((error) => {
      console.error(error);
      response.writeHead(500).end();
    });
  }

  return api;
}

/**
 * The API on a loopback port of its own. `site` answers what is not under /api/.
 * @param {Parameters<typeof createInvoiceApi>[0] & { port?: number, site?: import("node:http").RequestListener }} [options]
 */
export async function startInvoiceServer({ port = 0, site, ...options } = {}) {
  const api = createInvoiceApi(options);
  const server = createServer((request, response) => (site && !request.url?.startsWith("/api/") ? site : api.handle)(request, response));
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return Object.assign(api, { port: address.port, url: `http://127.0.0.1:${address.port}`, stop: () => server.close().closeAllConnections() });
}

if (process.argv[1] === import.meta.filename) {
  const { port, url } = await startInvoiceServer({ port: Number(process.argv[2] ?? INVOICE_PORT) });
  console.log(`The invoice API is at ${url}/api, for the demo's invoices.html${port === INVOICE_PORT ? "" : `?api=${port}`}`);
}
