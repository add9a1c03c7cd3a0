// The loops that walk records and read columns out of them. They are JavaScript because a call from WASM
// for each cell is thirty times slower. They decide nothing; adapters/records/src/loops.rs is their one caller.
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
 * A field of one record. A name with dots is a path, unless the record has that very key.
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
   * Where an array has holes and nulls.
   * @param {any[]} records
   */
  gaps(records) {
    // The engine's own search is several times quicker, and most arrays have none.
    if (!records.includes(undefined) && !records.includes(null)) return Int32Array.of();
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
   * The same where any of a needle's places will do. Needles in the haystack's own order are found without a Map.
   * @param {unknown[]} haystack
   * @param {unknown[]} needles
   */
  anyPositions(haystack, needles) {
    if (needles.length <= FEW_NEEDLES) return recordLoops.positions(haystack, needles);
    const places = new Int32Array(needles.length);
    for (let index = 0, place = 0; index < needles.length; index++) {
      const needle = needles[index];
      // Vue gives its arrays an `indexOf` that goes over all of them each time.
      place = Array.prototype.indexOf.call(haystack, needle, place);
      if (place === -1 || needle == null) return recordLoops.positions(haystack, needles);
      places[index] = place;
    }
    return places;
  },

  /**
   * The first two places of a needle that stands twice in the haystack, or nothing.
   * @param {unknown[]} haystack
   * @param {unknown[]} needles
   */
  firstRepeat(haystack, needles) {
    if (needles.length <= FEW_NEEDLES) {
      const pairs = needles.map((needle) => haystack.indexOf(needle)).map((first) => [first, haystack.indexOf(haystack[first], first + 1)]);
      return Int32Array.from(pairs.find((pair) => !pair.includes(-1)) ?? []);
    }
    const firsts = new Map(needles.map((needle) => [needle, -1]));
    for (let place = 0; place < haystack.length; place++) {
      const first = firsts.get(haystack[place]);
      if (first === -1) firsts.set(haystack[place], place);
      else if (first !== undefined) return Int32Array.of(first, place);
    }
    return Int32Array.of();
  },

  /**
   * Whether writing `key` would throw.
   * @param {object} holder
   * @param {string} key
   */
  isReadOnly(holder, key) {
    const own = Reflect.getOwnPropertyDescriptor(holder, key);
    return own ? !own.writable && !own.set : !(key in holder) && !Reflect.isExtensible(holder);
  },

  /**
   * @param {unknown[]} values
   * @param {Int32Array} rows
   */
  pick: (values, rows) => Array.from(rows, (row) => values[row]),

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
   * @param {string | undefined} key the field by which a record is a member; without it, it is one itself
   * @param {{ onMiss?: () => void, isDue?: boolean }} watcher is told once after each pass that left a record out
   * @returns {(record: any) => boolean}
   */
  memberTest: (members, key, watcher) => (record) => {
    if (members.has(key === undefined ? record : record?.[key])) return true;
    if (!watcher.isDue) {
      watcher.isDue = true;
      queueMicrotask(() => {
        watcher.isDue = false;
        watcher.onMiss?.();
      });
    }
    return false;
  },

  /**
   * One field of each record.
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
