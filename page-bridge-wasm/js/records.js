// The loops that walk records and cells, and read columns out of them. They are JavaScript because a call from WASM
// for each cell is thirty times slower. They decide nothing; src/vtable/adapter/loops.rs is their one caller.
/* exported recordLoops */

/** @typedef {string | number | (string | number)[] | ((record: any, ...cell: unknown[]) => unknown)} Field */

/** Up to this many, the engine's own search for each beats one pass with a Map. */
const FEW_NEEDLES = 16;

/**
 * Whether a record has just these keys, in this order. Most repeat those of the one before.
 * @param {unknown} record
 * @param {string[]} keys
 */
function hasKeys(record, keys) {
  let position = 0;
  for (const key in /** @type {object} */ (record)) if (position === keys.length || keys[position++] !== key) return false;
  return position === keys.length;
}

/**
 * A field of one record, found as VTable finds it.
 * @param {any} record
 * @param {Exclude<Field, Function>} field
 */
function fieldOf(record, field) {
  const isPath = Array.isArray(field) || (typeof field === "string" && field.includes(".") && !(field in record));
  if (!isPath) return record[field];
  return (Array.isArray(field) ? field : field.split(".")).reduce((value, key) => value?.[key], record);
}

const recordLoops = {
  /**
   * A forest's nodes, depth first, with each one's parent (-1 for a root).
   * @param {any[]} roots
   * @param {string[]} childKeys where a node's children are: the first of these that it has
   */
  flatten(roots, childKeys) {
    /** @type {unknown[]} */
    const nodes = [];
    /** @type {number[]} */
    const parents = [];
    /** @type {(siblings: any[], parent: number) => void} */
    const visit = (siblings, parent) => {
      for (const node of siblings) {
        parents.push(parent);
        nodes.push(node);
        const children = childKeys.reduce((found, key) => found ?? node?.[key], undefined);
        if (Array.isArray(children)) visit(children, nodes.length - 1);
      }
    };
    visit(roots, -1);
    return { nodes, parents: Int32Array.from(parents) };
  },

  /**
   * The records that a lazy source has at hand, by index. A source that answers at once is read until the first
   * record that it would have to fetch.
   * @param {{ _recordCache?: any[], getOriginalRecord(index: number): any }} source
   * @param {number} length
   */
  loaded(source, length) {
    /** @type {(record: any) => boolean} */
    const isLoaded = (record) => record != null && typeof record.then !== "function" && Object.keys(record).length > 0;
    const cache = source._recordCache ?? [];
    const records = cache.map((record) => (isLoaded(record) ? record : undefined));
    for (let index = 0; index < length && !(index in cache); index++) {
      const record = source.getOriginalRecord(index);
      if (!isLoaded(record)) break;
      records[index] = record;
    }
    return records;
  },

  /**
   * Where an array has holes and nulls.
   * @param {any[]} records
   */
  gaps(records) {
    const rows = [];
    for (let row = 0; row < records.length; row++) if (records[row] == null) rows.push(row);
    return Int32Array.from(rows);
  },

  /**
   * The keys that records have, in the order first seen.
   * @param {any[]} records
   * @param {number} limit
   */
  keys(records, limit) {
    const found = new Set();
    /** @type {string[]} */
    let usual = [];
    for (let row = 0; row < records.length && found.size < limit; row++) {
      if (hasKeys(records[row], usual)) continue;
      usual = [];
      for (const key in records[row]) usual.push(key);
      for (const key of usual) found.add(key);
    }
    return [...found];
  },

  /**
   * Finds the nodes that VTable's index keys lead to: a number for a root, a path for a descendant.
   * @param {any[]} roots
   * @param {(number | number[])[]} indexKeys
   */
  follow(roots, indexKeys) {
    return indexKeys.map((key) =>
      typeof key === "number"
        ? roots[key]
        : key.slice(1).reduce((node, index) => (node?.filteredChildren ?? node?.children)?.[index], roots[key[0] ?? -1]),
    );
  },

  /**
   * Where each needle first stands in the haystack, or -1.
   * @param {unknown[]} haystack
   * @param {unknown[]} needles
   */
  positions(haystack, needles) {
    if (needles.length <= FEW_NEEDLES) return Int32Array.from(needles, (needle) => (needle == null ? -1 : haystack.indexOf(needle)));
    const found = new Map();
    for (const needle of needles) found.set(needle, -1);
    for (let index = 0, missing = found.size; index < haystack.length && missing > 0; index++) {
      if (haystack[index] == null || found.get(haystack[index]) !== -1) continue;
      found.set(haystack[index], index);
      missing--;
    }
    return Int32Array.from(needles, (needle) => found.get(needle));
  },

  /**
   * Which index key leads to each record, or -1.
   * @param {any[]} roots
   * @param {(number | number[])[]} indexKeys
   * @param {unknown[]} records
   */
  listed(roots, indexKeys, records) {
    const search = (/** @type {number} */ root) => (records.length <= FEW_NEEDLES ? indexKeys.indexOf(root) : -1);
    const places = recordLoops.positions(roots, records).map((root) => (indexKeys[root] === root ? root : search(root)));
    return places.includes(-1) ? recordLoops.positions(recordLoops.follow(roots, indexKeys), records) : places;
  },

  /**
   * @param {unknown[]} values
   * @param {(value: unknown) => boolean} test
   * @returns {{ rows: Int32Array, values: unknown[] }}
   */
  where(values, test) {
    const rows = [];
    for (let row = 0; row < values.length; row++) if (test(values[row])) rows.push(row);
    return { rows: Int32Array.from(rows), values: rows.map((row) => values[row]) };
  },

  /**
   * A grid's filter, which must go on working whatever becomes of the WASM.
   * @param {{ has(member: any): boolean }} members
   * @param {string} [key] the field by which a record is a member; by default it is one itself
   * @returns {(record: any) => boolean}
   */
  memberTest: (members, key) => (record) => members.has(key === undefined ? record : record?.[key]),

  /**
   * One field of each record, found as VTable finds it.
   * @param {any[]} records
   * @param {Field} field
   * @param {{ table: unknown, cols: Int32Array, rows: Int32Array }} [cells] for a function that asks for its cell
   */
  read(records, field, cells) {
    const values = new Array(records.length).fill(undefined);
    if (typeof field === "string" && !field.includes(".")) {
      for (let row = 0; row < records.length; row++) values[row] = records[row]?.[field];
      return values;
    }
    for (let row = 0; row < records.length; row++) {
      const record = records[row];
      if (record == null) continue;
      values[row] = typeof field === "function" ? field(record, cells?.cols[row], cells?.rows[row], cells?.table) : fieldOf(record, field);
    }
    return values;
  },

  /**
   * @param {any} record
   * @param {Field} field
   */
  readOne(record, field) {
    if (record == null) return undefined;
    return typeof field === "function" ? field(record, undefined, undefined, undefined) : fieldOf(record, field);
  },

  /**
   * What one of a table's methods says of each cell.
   * @param {any} table
   * @param {string} method
   * @param {Int32Array} cells each one's `col` and `row`
   */
  askCells: (table, method, cells) => Array.from({ length: cells.length / 2 }, (_, index) => table[method](cells[2 * index], cells[2 * index + 1])),

  /**
   * Those of VTable's cell ranges that span more than one cell, with their places.
   * @param {unknown[]} ranges
   * @returns {{ rows: Int32Array, values: unknown[] }}
   */
  spanning: (ranges) => recordLoops.where(ranges, (/** @type {any} */ range) => range?.start?.col !== range?.end?.col || range?.start?.row !== range?.end?.row),

  /**
   * The dotted paths that a function reads in any of the records.
   * @param {any[]} records
   * @param {(record: any) => unknown} compute
   */
  pathsRead(records, compute) {
    const paths = new Set();
    /** @type {(value: any, prefix: string) => unknown} */
    const watched = (value, prefix) => {
      const isArray = Array.isArray(value);
      if (!isArray && Object.prototype.toString.call(value) !== "[object Object]") return value;
      // A copy, because a proxy of a frozen object may not stand in for what that holds.
      const copy = isArray ? [...value] : Object.setPrototypeOf({ ...value }, Object.getPrototypeOf(value));
      return new Proxy(copy, {
        get(_, key, proxy) {
          const inner = Reflect.get(value, key, proxy);
          if (typeof key !== "string") return inner;
          paths.add(prefix + key);
          return typeof inner === "object" ? watched(inner, `${prefix}${key}.`) : inner;
        },
      });
    };
    for (const record of records) if (record != null) compute(watched(record, ""));
    return [...paths];
  },
};
