// The loops that go over every cell of a table, for a search or to see what has changed.
// adapters/records/src/loops.rs is their one caller.
/* global recordLoops */
/* exported scanLoops */

/** How many values of a snapshot share an array. Larger arrays are given fresh memory, which is slow to touch. */
const SNAPSHOT_CHUNK = 8192;

/**
 * Some keys in the order that the first record has them in. Engines read a key much faster inside `for…in`, so the
 * loops here stay in one for as long as a record's keys are the expected ones, and read the rest by name.
 * @param {any[]} records
 * @param {string[]} wanted
 */
function inUsualOrder(records, wanted) {
  const usual = Object.keys(records.find((record) => record != null) ?? {});
  return [...new Set([...usual.filter((key) => wanted.includes(key)), ...wanted])];
}

/**
 * Tells the values whose text may contain `needle` from those whose text can't. Only strings and numbers are ruled out.
 * @param {string} needle in lower case
 * @returns {(value: unknown) => boolean}
 */
function mayContain(needle) {
  // A dotted capital I becomes an i and a dot in lower case, which a pattern does not know.
  const [shortest, isNumeric] = [needle.includes("\u0307") ? 0 : needle.length, /^[\d.-]+$/.test(needle)];
  const escaped = [...needle].slice(0, 200).join("").replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");
  const pattern = new RegExp(escaped.replaceAll("i", "[i\u0130]").replaceAll("\u0307", "\u0307?"), "iu");
  return (value) => {
    if (typeof value === "string") return value.length >= shortest && pattern.test(value);
    if (typeof value === "number") return isNumeric && (`${value}`.includes(needle) || `${value}`.includes("e"));
    return value != null;
  };
}

const scanLoops = {
  /**
   * Notes what records hold under some keys, and returns what later finds the values that are no longer the same.
   * @param {any[]} records which may be given other objects for the same records meanwhile
   * @param {string[]} wanted
   * @returns {() => [row: number, key: number, before: unknown][]}
   */
  snapshot(records, wanted) {
    const keys = inUsualOrder(records, wanted);
    const perChunk = Math.ceil(SNAPSHOT_CHUNK / Math.max(keys.length, 1));
    /** @type {(record: any, values: unknown[], at: number) => void} */
    const note = (record, values, at) => {
      let position = 0;
      for (const key in record) {
        if (position === keys.length) break;
        values[at + position] = record[key];
        if (key !== keys[position]) break;
        position++;
      }
      for (; position < keys.length; position++) values[at + position] = record?.[keys[position] ?? ""];
    };
    /** @type {(record: any, values: unknown[], at: number) => boolean} */
    const isAsNoted = (record, values, at) => {
      let position = 0;
      for (const key in record) {
        if (position === keys.length || !Object.is(values[at + position], record[key]) || key !== keys[position]) break;
        position++;
      }
      while (position < keys.length && Object.is(values[at + position], record?.[keys[position] ?? ""])) position++;
      return position === keys.length;
    };
    const chunks = Array.from({ length: Math.ceil(records.length / perChunk) }, (_, chunk) => {
      const some = records.slice(chunk * perChunk, (chunk + 1) * perChunk);
      const values = new Array(some.length * keys.length);
      for (let row = 0; row < some.length; row++) note(some[row], values, row * keys.length);
      return values;
    });
    return () => {
      /** @type {[number, number, unknown][]} */
      const changes = [];
      for (let row = 0; row < records.length; row++) {
        const values = chunks[Math.floor(row / perChunk)] ?? [];
        const at = (row % perChunk) * keys.length;
        if (isAsNoted(records[row], values, at)) continue;
        keys.forEach((key, position) => {
          if (!Object.is(values[at + position], records[row]?.[key])) changes.push([row, wanted.indexOf(key), values[at + position]]);
        });
      }
      return changes;
    };
  },

  /**
   * The rows of the records that may have `needle` under one of some keys.
   * @param {any[]} records
   * @param {string[]} wanted
   * @param {string} needle in lower case
   */
  likelyRows(records, wanted, needle) {
    const [keys, isLikely] = [inUsualOrder(records, wanted), mayContain(needle)];
    /** @type {(record: any) => boolean} */
    const mayMatch = (record) => {
      let position = 0;
      for (const key in record) {
        if (position === keys.length || isLikely(record[key]) || key !== keys[position]) break;
        position++;
      }
      while (position < keys.length && !isLikely(record?.[keys[position] ?? ""])) position++;
      return position < keys.length;
    };
    return recordLoops.where(records, mayMatch).rows;
  },

  /**
   * The values that may contain `needle`, with their rows.
   * @param {unknown[]} values
   * @param {string} needle in lower case
   * @returns {{ rows: Int32Array, values: unknown[] }}
   */
  likelyValues: (values, needle) => recordLoops.where(values, mayContain(needle)),

  /**
   * Where two readings of a column differ.
   * @param {unknown[]} before
   * @param {unknown[]} after
   */
  differences(before, after) {
    const rows = [];
    for (let row = 0; row < before.length; row++) if (before[row] !== after[row] && !Object.is(before[row], after[row])) rows.push(row);
    return Int32Array.from(rows);
  },
};
