// The orders that the kits' tables show.

export const orders = (count) =>
  Array.from({ length: count }, (_, n) => ({
    id: n + 1,
    no: String(n + 91).padStart(3, "0"),
    customer: `Customer ${n + 1}`,
    amount: (n * 370) % 2000,
    city: ["Oslo", "Lima", "Pune"][n % 3],
  }));

export const money = (amount) => amount.toLocaleString("en-US", { style: "currency", currency: "USD" });
