// Made-up order lines. The same count always gives the same lines, so that tests and the tour can rely on them.

import { amountOf, WAREHOUSES, type OrderLine } from "./orders.ts";

const PRODUCTS: [name: string, smallestPrice: number, sizes: string[]][] = [
  ["Hex bolts 六角螺栓", 4.2, ["M6", "M8", "M10", "M12"]],
  ["Lock nuts 防松螺母", 2.75, ["M6", "M8", "M10", "M12"]],
  ["Ball bearing 深沟球轴承", 6, ["6201", "6203", "6205"]],
  ["Ball valve 球阀", 18, ["DN15", "DN25", "DN50"]],
  ["Gear motor 减速电机", 240, ["0.4 kW", "0.75 kW", "1.5 kW"]],
  ["Timing belt 同步带", 10.5, ["5M", "8M"]],
  ["Circuit breaker 断路器", 12.8, ["16 A", "32 A", "63 A"]],
  ["Copper cable 铜芯电缆", 64, ["1.5 mm²", "2.5 mm²", "4 mm²"]],
  ["Proximity sensor 接近开关", 22.9, ["M12", "M18"]],
  ["Air cylinder 气缸", 46, ["32 mm", "50 mm", "63 mm"]],
  ["Hydraulic hose 液压软管", 15.35, ["1 m", "2 m", "5 m"]],
  ["Work gloves 劳保手套", 3, ["M", "L", "XL"]],
  ["Carton 瓦楞纸箱", 1.15, ["S", "M", "L"]],
  ["Stretch film 缠绕膜", 9.6, ["300 m", "500 m"]],
  ["Pallet truck 手动搬运车", 320, ["2 t", "3 t"]],
  ["LED high bay 工矿灯", 58, ["100 W", "150 W", "200 W"]],
];

export const CATALOG = PRODUCTS.flatMap(([name, smallestPrice, sizes], product) =>
  sizes.map((size, step) => ({
    sku: `P${101 + product}-${step + 1}`,
    item: `${name} ${size}`,
    price: Math.round(smallestPrice * (100 + 50 * step)) / 100,
  })),
);

const NOTES = ["Rush order", "加急", "Call before delivery", "客户自提", "Fragile", "分批发货", "Awaiting customs"];
const SHARE_WITH_NOTE = 0.08;
/** Each status as often as it should come up. */
const STATUS_MIX = [0, 0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 3, 3, 4];
const DAYS = Array.from({ length: 365 }, (_, day) =>
  new Date(Date.UTC(2025, 0, 1 + day)).toISOString().slice(0, 10),
);

export function sampleOrderLines(count: number): OrderLine[] {
  const random = seededRandom(2025);
  const pick = <T>(choices: T[]) => choices[Math.floor(random() * choices.length)] as T;
  return Array.from({ length: count }, (_, index) => {
    const { sku, item, price } = pick(CATALOG);
    // Most orders are small, and cheap things are bought by the hundred.
    const qty = 1 + Math.floor((random() ** 2 * 900) / Math.sqrt(price));
    return {
      id: `SO-${String(index + 1).padStart(6, "0")}`,
      date: pick(DAYS),
      warehouse: pick(WAREHOUSES),
      sku,
      item,
      qty,
      price,
      amount: amountOf({ qty, price }),
      status: pick(STATUS_MIX),
      note: random() < SHARE_WITH_NOTE ? pick(NOTES) : "",
    };
  });
}

/** Lehmer's generator, since `Math.random` takes no seed. Its products stay exact in a double. */
export function seededRandom(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}
