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
 * @param {ReturnType<typeof searchFor>} search
 */
function mayContain(value, search) {
  if (typeof value === "string") return value.length >= search.shortest && search.pattern.test(value);
  if (typeof value === "number") return search.isNumeric && (`${value}`.includes(search.needle) || `${value}`.includes("e"));
  return value != null;
}

/**
 * What some records hold under `keys`, record by record.
 * @param {any[]} records
 * @param {number} from
 * @param {number} to
 * @param {string[]} keys
 */
function noteRows(records, from, to, keys) {
  const values = new Array((to - from) * keys.length);
  for (let row = from, at = 0; row < to; row++, at += keys.length) {
    const record = records[row];
    let position = 0;
    for (const key in record) {
      if (position === keys.length || key !== keys[position]) break;
      values[at + position++] = record[key];
    }
    for (; position < keys.length; position++) values[at + position] = record?.[keys[position] ?? ""];
  }
  return values;
}

/**
 * Calls `onChange` for each of those values that is no longer the same.
 * @param {any[]} records
 * @param {number} from
 * @param {string[]} keys
 * @param {unknown[]} values
 * @param {(row: number, key: string, before: unknown) => void} onChange
 */
function compareRows(records, from, keys, values, onChange) {
  for (let row = from, at = 0; at < values.length; row++, at += keys.length) {
    const record = records[row];
    let position = 0;
    for (const key in record) {
      if (position === keys.length || key !== keys[position] || !Object.is(values[at + position], record[key])) break;
      position++;
    }
    for (; position < keys.length; position++) {
      const key = keys[position] ?? "";
      if (!Object.is(values[at + position], record?.[key])) onChange(row, key, values[at + position]);
    }
  }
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
    const starts = Array.from({ length: Math.ceil(records.length / perChunk) }, (_, chunk) => chunk * perChunk);
    const chunks = starts.map((from) => noteRows(records, from, Math.min(from + perChunk, records.length), keys));
    return () => {
      /** @type {[number, number, unknown][]} */
      const changes = [];
      /** @type {(row: number, key: string, before: unknown) => void} */
      const onChange = (row, key, before) => void changes.push([row, wanted.indexOf(key), before]);
      chunks.forEach((values, chunk) => compareRows(records, chunk * perChunk, keys, values, onChange));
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
    const [keys, search] = [inUsualOrder(records, wanted), searchFor(needle)];
    const rows = [];
    for (let row = 0; row < records.length; row++) {
      const record = records[row];
      let position = 0;
      for (const key in record) {
        if (position === keys.length || key !== keys[position] || mayContain(record[key], search)) break;
        position++;
      }
      while (position < keys.length && !mayContain(record?.[keys[position] ?? ""], search)) position++;
      if (position < keys.length) rows.push(row);
    }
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
