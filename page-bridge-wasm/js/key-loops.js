// The loops that read one key out of many records. bridge.js has many copies of this file, for the reason in by-key.js.
// They test for a missing record with `===`, since `?.` would double their time.
/* global encodeInto, mayContain */
/* exported keyLoops */

/** @param {string} key */
const keyLoops = (key) => ({
  /** @type {(records: any[], from: number, to: number) => unknown[]} */
  read(records, from, to) {
    const values = new Array(to - from);
    for (let row = from; row < to; row++) {
      const record = records[row];
      if (record !== undefined && record !== null) values[row - from] = record[key];
    }
    return values;
  },

  /** @type {(records: any[], from: number, values: unknown[], onChange: (row: number, before: unknown) => void) => void} */
  compare(records, from, values, onChange) {
    for (let index = 0; index < values.length; index++) {
      const record = records[from + index];
      if (record !== undefined && record !== null && !Object.is(values[index], record[key])) onChange(from + index, values[index]);
    }
  },

  /** @type {(records: any[], from: number, to: number, search: Search, isLikely: Uint8Array) => void} */
  search(records, from, to, search, isLikely) {
    for (let row = from; row < to; row++) {
      const record = records[row];
      if (record !== undefined && record !== null && mayContain(record[key], search)) isLikely[row] = 1;
    }
  },

  /**
   * It has a short way for numbers and strings, which most values are.
   * @type {(records: any[], from: number, to: number, column: Encoded, maskedKeys: string[]) => void}
   */
  encode(records, from, to, column, maskedKeys) {
    let { tags, numbers, strings } = column;
    for (let row = from; row < to; row++) {
      const record = records[row];
      if (record === undefined || record === null) continue;
      const value = record[key];
      if (typeof value === "number" && numbers.length > 0 && !Number.isNaN(value)) {
        tags[row] = 2;
        numbers[row] = value;
      } else if (typeof value === "string" && strings.length > 0) {
        tags[row] = value.length === 0 ? 6 : 3;
        strings[row] = value;
      } else {
        encodeInto(column, row, value, maskedKeys);
        ({ numbers, strings } = column);
      }
    }
  },
});
