// The page's state. Nothing in it is ever changed in place.

import type { Invoice, Query } from "./api.ts";

const MAX_QTY = 100;

export interface State {
  query: Query;
  rows: readonly Invoice[];
  total: number;
  isLoading: boolean;
  failure?: Error;
}

export type Action =
  | { type: "asked"; query: Partial<Query> }
  | { type: "loaded"; rows: Invoice[]; total: number }
  | { type: "failed"; failure: Error }
  | { type: "edited" | "stored"; id: number; patch: Partial<Invoice> };

export const START: State = { query: { page: 1 }, rows: [], total: 0, isLoading: true };

export function withinLimits(patch: Partial<Invoice>): Partial<Invoice> {
  return Number(patch.qty) > MAX_QTY ? { ...patch, qty: MAX_QTY } : patch;
}

export function reduce(state: State, action: Action): State {
  switch (action.type) {
    case "asked":
      // Another filter or order starts from its first page.
      return { ...state, query: { ...state.query, page: 1, ...action.query }, isLoading: true };
    case "loaded":
      return { query: state.query, rows: action.rows, total: action.total, isLoading: false };
    case "failed":
      return { ...state, rows: [], failure: action.failure, isLoading: false };
    case "edited":
    case "stored": {
      const patch = action.type === "edited" ? withinLimits(action.patch) : action.patch;
      return { ...state, rows: state.rows.map((row) => (row.id === action.id ? { ...row, ...patch } : row)) };
    }
  }
}
