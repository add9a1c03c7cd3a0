// Turns a column's values into arrays for the WASM. adapters/records/src/encoding.rs is the one caller.
/* global overKeys */
/* exported columnLoops */

/** After this many strings it is known whether a column repeats itself. */
const DICTIONARY_TRIAL = 8192;
/** Up to so many values, looking for repeats takes longer than sending them. */
const FEW_VALUES = 2048;

/**
 * A value's type, numbered as `Tag` in engine/src/value.rs.
 * @param {any} value
 */
function tagOf(value) {
  if (typeof value === "string") return value.length === 0 ? 6 : 3;
  if (typeof value === "number") return Number.isNaN(value) ? 0 : 2;
  if (typeof value === "boolean") return 1;
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? 2 : 3;
  if (typeof value === "function" || typeof value?.then === "function") return 7;
  // Not instanceof, which fails for a Date from another frame.
  if (typeof value?.getTime === "function") return Number.isNaN(value.getTime()) ? 0 : 4;
  return typeof value === "object" && value !== null ? 5 : 0;
}

/**
 * Values as their types, their numbers, and their strings, among which are dates and objects. A list that no value has
 * needed stays empty.
 * @typedef {{ tags: Uint8Array, numbers: Float64Array, strings: string[] }} Encoded
 */

/** @type {(rows: number) => Encoded} */
const emptyColumn = (rows) => ({ tags: new Uint8Array(rows), numbers: new Float64Array(0), strings: [] });

/**
 * @param {Encoded} column
 * @param {number} row
 * @param {any} value
 * @param {string[]} maskedKeys
 */
function encodeInto(column, row, value, maskedKeys) {
  const tag = (column.tags[row] = tagOf(value));
  if (tag === 1 || tag === 2) {
    if (column.numbers.length === 0) column.numbers = new Float64Array(column.tags.length);
    column.numbers[row] = typeof value === "number" ? value : Number(value);
  } else if (tag >= 3 && tag <= 6) {
    if (column.strings.length === 0) column.strings = new Array(column.tags.length);
    column.strings[row] = typeof value === "string" ? value : String(tag === 3 ? value : tag === 4 ? value.toJSON() : columnLoops.json(value, maskedKeys));
  }
}

/**
 * Each distinct string once, and each row's place among them. Undefined if the rows are few or most differ.
 * @param {string[]} strings
 */
function withoutRepeats(strings) {
  if (strings.length <= FEW_VALUES) return undefined;
  const codes = new Uint32Array(strings.length);
  /** @type {Map<string, number>} */
  const known = new Map();
  let repeats = 0;
  for (let row = 0; row < strings.length; row++) {
    const text = strings[row];
    if (text === undefined) continue;
    const code = known.get(text);
    codes[row] = code ?? known.size;
    if (code !== undefined) repeats++;
    else if (known.set(text, known.size).size === DICTIONARY_TRIAL && repeats <= DICTIONARY_TRIAL / 8) return undefined;
  }
  return { codes, texts: [...known.keys()] };
}

const columnLoops = {
  /** @param {unknown[]} values */
  tags(values) {
    const tags = new Uint8Array(values.length);
    for (let row = 0; row < values.length; row++) tags[row] = tagOf(values[row]);
    return tags;
  },

  /**
   * @param {unknown[]} values
   * @param {string[]} maskedKeys
   */
  encode(values, maskedKeys) {
    const column = emptyColumn(values.length);
    for (let row = 0; row < values.length; row++) encodeInto(column, row, values[row], maskedKeys);
    return column;
  },

  /**
   * The same for what records hold under each of some keys.
   * @param {any[]} records
   * @param {string[]} keys
   * @param {string[]} maskedKeys
   */
  encodeKeys(records, keys, maskedKeys) {
    const columns = keys.map(() => emptyColumn(records.length));
    overKeys(records.length, keys, (loops, from, to, place) => loops.encode(records, from, to, /** @type {Encoded} */ (columns[place]), maskedKeys));
    return columns;
  },

  /**
   * @param {unknown[]} strings
   * @param {string} text
   */
  rowsWith(strings, text) {
    const rows = [];
    for (let row = strings.indexOf(text); row !== -1; row = strings.indexOf(text, row + 1)) rows.push(row);
    return Int32Array.from(rows);
  },

  /**
   * A column's strings in UTF-8. With no `codes`, each row has its own.
   * @param {string[]} strings
   */
  dictionary(strings) {
    const { codes, texts } = withoutRepeats(strings) ?? { codes: new Uint32Array(0), texts: strings };
    const lengths = new Uint32Array(texts.length);
    for (let code = 0; code < texts.length; code++) lengths[code] = texts[code]?.length ?? 0;
    // SQLite wants a NUL after each. It also keeps half a surrogate pair at one string's end from joining the next one.
    const text = texts.join("\0");
    // `encode` takes three times as long. The last NUL is there already.
    const bytes = new Uint8Array(3 * text.length + 1);
    return { codes, text: bytes.subarray(0, new TextEncoder().encodeInto(text, bytes).written + 1), lengths };
  },

  /**
   * @param {object} value
   * @param {string[]} maskedKeys in lower case; they are left out at any depth
   */
  json(value, maskedKeys) {
    /** @type {(key: string) => boolean} */
    const isMasked = (key) => key.split(".").some((part) => maskedKeys.includes(part.trim().toLowerCase()));
    /** @type {(key: string, inner: unknown) => unknown} */
    const unmasked = (key, inner) => (isMasked(key) ? undefined : inner);
    try {
      return JSON.stringify(value, maskedKeys.length > 0 ? unmasked : undefined) ?? "null";
    } catch {
      return "[an object that is not JSON]";
    }
  },
};
