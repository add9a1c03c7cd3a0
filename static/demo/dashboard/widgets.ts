// The dashboard's state: its widgets, and the options that each kind has.

import { WAREHOUSES } from "../orders.ts";

export type Option = { type: "string"; enum?: string[]; minLength?: number; maxLength?: number } | { type: "integer"; minimum: number; maximum: number };

export const ALL_WAREHOUSES = "all";

/** As JSON Schemas, which agents already know how to read. */
export const OPTIONS = {
  title: { type: "string", minLength: 1, maxLength: 40 },
  measure: { type: "string", enum: ["value", "units", "lines"] },
  warehouse: { type: "string", enum: [ALL_WAREHOUSES, ...WAREHOUSES] },
  color: { type: "string", enum: ["blue", "teal", "violet", "amber", "rose"] },
  groupBy: { type: "string", enum: ["warehouse", "item", "status"] },
  top: { type: "integer", minimum: 1, maximum: 8 },
  style: { type: "string", enum: ["line", "columns"] },
} satisfies Record<string, Option>;

export type OptionName = keyof typeof OPTIONS;
export type Options = { [name in OptionName]?: name extends "top" ? number : string };

/** A widget has a value for each option that can be written, and no others. */
export interface Widget {
  id: string;
  kind: "figure" | "trend" | "ranking";
  options: Options;
}

const widget = (id: string, kind: Widget["kind"], options: Options): Widget => ({
  id,
  kind,
  options: { title: id, measure: "value", warehouse: ALL_WAREHOUSES, color: "blue", ...options },
});

export const startingWidgets = (): Widget[] => [
  widget("revenue", "figure", { title: "Order value" }),
  widget("units", "figure", { title: "Units ordered", measure: "units", color: "teal" }),
  widget("lines", "figure", { title: "Order lines", measure: "lines", color: "violet" }),
  widget("monthly", "trend", { title: "By month", style: "line" }),
  widget("sites", "ranking", { title: "Warehouses", groupBy: "warehouse", top: 5, color: "teal" }),
  widget("products", "ranking", { title: "Best sellers", groupBy: "item", top: 5, color: "violet" }),
];
