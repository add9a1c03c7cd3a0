// The client of examples/invoice-server.js.

export interface Invoice {
  id: number;
  number: string;
  customer: string;
  status: string;
  /** A decimal, such as "1945.16". */
  amount: string;
  qty: number;
  due: string;
  note: string;
}

export interface Query {
  page: number;
  sort?: string;
  order?: string;
  status?: string;
  search?: string;
}

export const PAGE_SIZE = 50;

export class Unreachable extends Error {}

async function request<Reply>(url: string, init: RequestInit): Promise<Reply> {
  const response = await fetch(url, init).catch(() => {
    throw new Unreachable("The invoice server can't be reached.");
  });
  const reply = await response.json().catch(() => undefined);
  // Some business rules refuse with a 200.
  if (response.ok && reply && reply.ok !== false) return reply;
  throw new Error(reply?.message ?? `The server answered ${response.status}.`);
}

export function listInvoices(api: string, query: Query, signal: AbortSignal) {
  const given = Object.entries({ ...query, pageSize: PAGE_SIZE }).filter(([, value]) => value);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return request<{ data: Invoice[]; total: number }>(`${api}/invoices?${search}`, { signal });
}

export function saveInvoice(api: string, id: number, patch: Partial<Invoice>) {
  return request<Invoice>(`${api}/invoices/${id}`, { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(patch) });
}
