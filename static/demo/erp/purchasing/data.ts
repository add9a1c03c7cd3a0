// The module's made-up records, which are the same at each load.

import { seededRandom } from "../../sample-data.ts";
import { roundToCents } from "../grids.ts";

export const TODAY = "2025-06-15";

export const STATUSES = {
  P: { label: "Pending", color: "#b45309" },
  A: { label: "Approved", color: "#15803d" },
  R: { label: "Received", color: "#64748b" },
};

export interface Order {
  ticked: boolean;
  id: string;
  supplier: string;
  due: string;
  total: number;
  status: keyof typeof STATUSES;
}

export interface Item {
  item: string;
  unit: string;
  price: number;
}

export interface Line extends Item {
  line: number;
  qty: number;
  amount: number;
  delivery: string;
  /** The names of its files. */
  attachment: string;
}

const random = seededRandom(87_654);
const below = (limit: number) => Math.floor(random() * limit);
const pick = <T>(choices: readonly T[]) => choices[below(choices.length)] as T;
const daysFromToday = (days: number) => new Date(Date.parse(TODAY) + days * 86_400_000).toISOString().slice(0, 10);

const SUPPLIERS = ["Northern Fasteners", "Harbour Steel", "华东轴承", "Delta Hydraulics", "Summit Cables", "南方包装", "Orbit Motors"];
const OVERDUE_EVERY = 111;

export const orders = Array.from({ length: 4000 }, (_, index): Order => {
  const id = `SO-${String(85_001 + index).padStart(6, "0")}`;
  const isOverdue = index % OVERDUE_EVERY === 3;
  const status = pick(["P", "P", "A", "R"] as const);
  return {
    ticked: false,
    id,
    supplier: pick(SUPPLIERS),
    due: daysFromToday(isOverdue ? -1 - below(40) : below(120)),
    total: (5000 + below(2_000_000)) / 100,
    // The manual's examples approve this order.
    status: isOverdue || id === "SO-087654" ? "P" : status,
  };
});

/** The ids of the orders for which a reminder has been sent. */
export const reminded: string[] = [];

const PRODUCTS = [
  ["Ball valve", "pc", 18],
  ["Blind flange", "pc", 11.5],
  ["Check valve", "pc", 24],
  ["Elbow", "pc", 3.2],
  ["Gasket", "pack", 6.4],
  ["Hose clamp", "box", 9],
  ["Pipe", "m", 7.25],
  ["Pipe hanger", "set", 4.8],
  ["Reducer", "pc", 4.1],
  ["Strainer", "pc", 31],
  ["Tee", "pc", 5.6],
  ["Union", "pair", 8.3],
] as const;
const MATERIALS = ["brass", "bronze", "iron", "PVC", "steel"];
const SIZES = ["DN15", "DN20", "DN25", "DN32", "DN40", "DN50"];

export const items: Item[] = PRODUCTS.flatMap(([product, unit, price]) =>
  MATERIALS.flatMap((material, grade) =>
    SIZES.map((size, step) => ({
      item: `${product} ${material} ${size}`,
      unit,
      price: roundToCents(price * (1 + grade / 10 + step / 4)),
    })),
  ),
);

export const lines = Array.from({ length: 24 }, (_, index): Line => {
  const [item, qty] = [pick(items), 1 + below(200)];
  const amount = roundToCents(qty * item.price);
  return { line: index + 1, ...item, qty, amount, delivery: daysFromToday(7 + below(30)), attachment: "" };
});

/** The files that the app has taken. One without a `line` belongs to the whole order. */
export const attachments: { line?: number; file: File }[] = [];
