// Made-up stock levels, offers and warehouses, which fit the sample order lines.

import { WAREHOUSES } from "../orders.ts";
import { CATALOG, seededRandom } from "../sample-data.ts";

export interface StockLevel {
  id: string;
  sku: string;
  item: string;
  warehouse: string;
  on_hand: number;
}

export interface Offer {
  id: string;
  supplier: string;
  cost: number;
  lead_days: number;
}

export const SUPPLIERS = ["华东五金 Huadong", "Nordic Parts", "Lakeside Supply"];

const random = seededRandom(2026);

export const stockLevels: StockLevel[] = CATALOG.flatMap(({ sku, item, price }) =>
  WAREHOUSES.map((warehouse, index) => ({ id: `${sku}/${index}`, sku, item, warehouse, on_hand: Math.floor((random() * 3000) / Math.sqrt(price)) })),
);

export const offers: Offer[] = CATALOG.map(({ sku, price }, index) => ({
  id: sku,
  supplier: SUPPLIERS[index % SUPPLIERS.length] ?? "",
  cost: Math.round(price * (55 + random() * 20)) / 100,
  lead_days: 3 + Math.floor(random() * 25),
}));

export const warehouses = WAREHOUSES.map((name, index) => ({
  name,
  freight: 40 + Math.floor(random() * 1400),
  counted: `2025-${String(7 + index).padStart(2, "0")}-1${index}`,
}));
