// What an order line is, and the rules that the warehouse has for one.

/** A line that an agent inserts may leave any field out, so nothing that reads one may count on a value. */
export interface OrderLine {
  id: string;
  /** YYYY-MM-DD */
  date: string;
  warehouse: string;
  sku: string;
  item: string;
  qty: number;
  price: number;
  /** Always `amountOf` the line. */
  amount: number;
  /** An index into `STATUSES`. */
  status: number;
  note: string;
}

export const WAREHOUSES = ["上海 Shanghai", "深圳 Shenzhen", "成都 Chengdu", "Rotterdam", "Chicago"];

export const STATUSES = [
  { label: "Pending", color: "#b45309" },
  { label: "Picking", color: "#1d4ed8" },
  { label: "Shipped", color: "#6d28d9" },
  { label: "Delivered", color: "#15803d" },
  { label: "Cancelled", color: "#64748b" },
];

export const PENDING = 0;

export interface NumberRule {
  allows(value: number): boolean;
  message: string;
}

export const QUANTITY_RULE: NumberRule = {
  allows: (qty) => Number.isInteger(qty) && qty >= 0 && qty <= 100_000,
  message: "Quantity must be a whole number from 0 to 100,000.",
};

export const PRICE_RULE: NumberRule = {
  allows: (price) => price > 0 && price <= 1_000_000,
  message: "Price must be above 0 and at most 1,000,000.",
};

/** Quantity times price, to the cent; 0 while either is missing. */
export function amountOf({ qty, price }: Pick<OrderLine, "qty" | "price">): number {
  return Math.round(qty * price * 100) / 100 || 0;
}
