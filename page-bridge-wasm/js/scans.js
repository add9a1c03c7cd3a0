// Goes over every cell of a table, for a search or to see what has changed.
// adapters/records/src/loops.rs is the one caller.
/* global overKeys, recordLoops */
/* exported scanLoops */

/** @typedef {ReturnType<typeof searchFor>} Search */

/** @param {string} needle in lower case */
function searchFor(needle) {
  const escaped = [...needle].slice(0, 200).join("").replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");
  return {
    needle,
    // A dotted capital I becomes an i and a dot in lower case, which a pattern does not know.
    shortest: needle.includes("\u0307") ? 0 : needle.length,
    pattern: new RegExp(escaped.replaceAll("i", "[i\u0130]").replaceAll("\u0307", "\u0307?"), "iu"),
    isNumeric: /^[\d.-]+$/.test(needle),
  };
}

/**
 * False if the value's text can't contain the needle. Only strings and numbers are ruled out.
 * @param {unknown} value
 * @param {Search} search
 */
function mayContain(value, search) {
  if (typeof value === "string") return value.length >= search.shortest && search.pattern.test(value);
  if (typeof value === "number") return search.isNumeric && (`${value}`.includes(search.needle) || `${value}`.includes("e"));
  return value != null;
}

const scanLoops = {
  /**
   * Notes what records hold under some keys, and returns what later finds the values that are no longer the same.
   * @param {any[]} records which may be given other objects for the same records meanwhile
   * @param {string[]} keys
   * @returns {() => [row: number, key: number, before: unknown][]}
   */
  snapshot(records, keys) {
    /** @type {unknown[][]} */
    const stretches = [];
    overKeys(records.length, keys, (loops, from, to) => stretches.push(loops.read(records, from, to)));
    return () => {
      /** @type {[number, number, unknown][]} */
      const changes = [];
      let next = 0;
      overKeys(records.length, keys, (loops, from, _, place) => {
        loops.compare(records, from, stretches[next++] ?? [], (row, before) => changes.push([row, place, before]));
      });
      return changes;
    };
  },

  /**
   * The rows of the records that may have `needle` under one of some keys.
   * @param {any[]} records
   * @param {string[]} keys
   * @param {string} needle in lower case
   */
  likelyRows(records, keys, needle) {
    const [search, isLikely] = [searchFor(needle), new Uint8Array(records.length)];
    overKeys(records.length, keys, (loops, from, to) => loops.search(records, from, to, search, isLikely));
    const rows = [];
    for (let row = isLikely.indexOf(1); row !== -1; row = isLikely.indexOf(1, row + 1)) rows.push(row);
    return Int32Array.from(rows);
  },

  /**
   * The values that may contain `needle`, with their rows.
   * @param {unknown[]} values
   * @param {string} needle in lower case
   * @returns {{ rows: Int32Array, values: unknown[] }}
   */
  likelyValues(values, needle) {
    const search = searchFor(needle);
    return recordLoops.where(values, (value) => mayContain(value, search));
  },

  /**
   * Where two readings of a column differ.
   * @param {unknown[]} before
   * @param {unknown[]} after
   */
  differences(before, after) {
    const rows = [];
    for (let row = 0; row < before.length; row++) if (!Object.is(before[row], after[row]) && before[row] !== after[row]) rows.push(row);
    return Int32Array.from(rows);
  },
};
