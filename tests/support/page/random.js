// Seeded choices, for tests in the page and in Node.

export function randomness(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return { below, chance: (percent) => below(100) < percent, pick: (items) => items[below(items.length)] };
}
