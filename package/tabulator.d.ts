import type { GridAdapter } from "./adapter.js";

/** The adapter for every table of Tabulator 6. It takes the class, such as `TabulatorFull`. */
export function tabulatorAdapter(Tabulator: { findTable(query: never): unknown }): GridAdapter;
