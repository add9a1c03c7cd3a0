// How stored values are shown. A missing value shows as nothing.

import { STATUSES } from "./orders.ts";

function formatter(options: Intl.NumberFormatOptions): (value: unknown) => string {
  const { format } = new Intl.NumberFormat("en-US", options);
  return (value) => (typeof value === "number" ? format(value) : "");
}

export const formatCount = formatter({});
export const formatMoney = formatter({ style: "currency", currency: "USD", maximumFractionDigits: 4 });
export const formatWholeMoney = formatter({ style: "currency", currency: "USD", maximumFractionDigits: 0 });

export function formatStatus(status: unknown): string {
  return (typeof status === "number" && STATUSES[status]?.label) || "";
}
