// The options of the order forms. No value is like its label.

const optionsOf = (prefix, labels) => labels.map((label, n) => ({ value: `${prefix}${n}`, label, disabled: label === "Atlantis" }));

export const CITIES = optionsOf("c", ["Springfield", "Atlantis", ...Array.from({ length: 200 }, (_, n) => `City ${n + 2}`), "Zanzibar Town", "Springfield"]);
export const ITEMS = optionsOf("i", ["Bolt M8 zinc", "Bolt M8", ...Array.from({ length: 30 }, (_, n) => `Nut ${n}`), "Washer"]);
export const TAGS = optionsOf("t", ["Fragile", "Cold", "Bulky"]);

/** Answers late, as a server does. */
export const findSuppliers = (text) =>
  new Promise((resolve) => setTimeout(resolve, 300, optionsOf("s", ["Acme Ltd", "Acme", "Borg"]).filter(({ label }) => text && label.includes(text))));
