// The benchmark's table. The page makes the same records from this function's text.

/** @typedef {ReturnType<typeof makeRecords>[number]} Line */

/** @param {number} count */
export function makeRecords(count) {
  let state = 1;
  /** @param {number} below */
  const random = (below) => (state = (state * 48271) % 2147483647) % below;
  const statuses = ["Pending", "Picking", "Shipped", "Delivered", "Cancelled"];
  return Array.from({ length: count }, (_, index) => ({
    id: `SO-${String(index).padStart(7, "0")}`,
    date: `2025-${String(1 + random(12)).padStart(2, "0")}-${String(1 + random(28)).padStart(2, "0")}`,
    customer: `Customer ${random(500)}`,
    warehouse: `仓库 ${random(8)}`,
    item: `Hex bolt M${random(2000)}`,
    status: statuses[random(5)] ?? "",
    // A thousand records, spread over the table, share each bin.
    bin: index % (count / 1000),
    qty: 1 + random(500),
    price: (1 + random(20_000)) / 100,
    note: index % 997 === 0 ? `Call back about ticket T${index}.` : "",
  }));
}
