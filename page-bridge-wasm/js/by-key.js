// Gives each key a copy of key-loops.js. An engine reads `record[key]` several times faster at a place in the code that
// has met only one key. Making such code at run time would break a page's Content Security Policy.
/* global KEY_LOOP_COPIES */
/* exported overKeys */

/** So many records stay in the processor's cache while one key after another is read from them. */
const CACHED_ROWS = 512;

/** @type {Map<string, KeyLoops>} */
const loopsByKey = new Map();

/**
 * Once the copies have run out, all further keys use the code of the last.
 * @param {string} key
 */
function loopsFor(key) {
  const loops = loopsByKey.get(key) ?? /** @type {() => typeof keyLoops} */ (KEY_LOOP_COPIES[loopsByKey.size])()(key);
  if (loopsByKey.size < KEY_LOOP_COPIES.length - 1) loopsByKey.set(key, loops);
  return loops;
}

/**
 * Calls `visit` for each key and each stretch of rows, always in the same order.
 * @param {number} rows
 * @param {string[]} keys
 * @param {(loops: KeyLoops, from: number, to: number, place: number) => void} visit `place` is the key's
 */
function overKeys(rows, keys, visit) {
  const all = keys.map(loopsFor);
  for (let from = 0; from < rows; from += CACHED_ROWS) {
    all.forEach((loops, place) => visit(loops, from, Math.min(from + CACHED_ROWS, rows), place));
  }
}
