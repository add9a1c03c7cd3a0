// The loops that copy columns out of records. They are JavaScript because a call from WASM for each cell is
// thirty times slower. They decide nothing; src/vtable/adapter/loops.rs is their one caller.
/* exported recordLoops */

/** @typedef {string | number | (string | number)[] | ((record: any, ...cell: unknown[]) => unknown)} Field */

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
   * 1 where an array holds a record; 0 at holes and nulls.
   * @param {any[]} records
   */
  presence(records) {
    const present = new Uint8Array(records.length);
    for (let row = 0; row < records.length; row++) present[row] = records[row] == null ? 0 : 1;
    return present;
  },

  /**
   * The keys that records have, in the order first seen.
   * @param {any[]} records
   * @param {number} limit
   */
  keys(records, limit) {
    const found = new Set();
    /** @type {string[]} */
    const usual = [];
    for (let row = 0; row < records.length && found.size < limit; row++) {
      let position = 0;
      for (const key in records[row]) {
        // Most records repeat the keys of the one before, which is cheaper to notice than to look up.
        if (usual[position] !== key) found.add((usual[position] = key));
        position++;
      }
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
    const found = new Map();
    for (const needle of needles) found.set(needle, -1);
    for (let index = 0; index < haystack.length; index++) {
      if (haystack[index] != null && found.get(haystack[index]) === -1) found.set(haystack[index], index);
    }
    return Int32Array.from(needles, (needle) => found.get(needle));
  },

  /**
   * One field of each record, found as VTable finds it.
   * @param {any[]} records
   * @param {Field} field
   * @param {{ table: unknown, cols: Int32Array, rows: Int32Array }} [cells] for a function that asks for its cell
   */
  read(records, field, cells) {
    const path = Array.isArray(field) ? field : typeof field === "string" && field.includes(".") && field.split(".");
    const values = new Array(records.length);
    for (let row = 0; row < records.length; row++) {
      const record = records[row];
      if (record == null) continue;
      if (typeof field === "function") values[row] = field(record, cells?.cols[row], cells?.rows[row], cells?.table);
      else if (!Array.isArray(field) && (!path || field in record)) values[row] = record[field];
      else if (path) values[row] = path.reduce((value, key) => value?.[key], record);
    }
    return values;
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

  /**
   * Where two readings of a column differ.
   * @param {unknown[]} before
   * @param {unknown[]} after
   */
  differences(before, after) {
    const rows = [];
    for (let row = 0; row < before.length; row++) if (!Object.is(before[row], after[row])) rows.push(row);
    return Int32Array.from(rows);
  },

  /**
   * The type of each value, numbered as `Tag` in src/value.rs.
   * @param {any[]} values
   */
  tags(values) {
    const tags = new Uint8Array(values.length);
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (typeof value === "string") tags[row] = value === "" ? 6 : 3;
      else if (typeof value === "number") tags[row] = Number.isNaN(value) ? 0 : 2;
      else if (typeof value === "boolean") tags[row] = 1;
      else if (typeof value === "bigint") tags[row] = Number.isSafeInteger(Number(value)) ? 2 : 3;
      else if (typeof value === "function" || typeof value?.then === "function") tags[row] = 7;
      // Not instanceof, which fails for a Date from another frame.
      else if (typeof value?.getTime === "function") tags[row] = Number.isNaN(value.getTime()) ? 0 : 4;
      else if (typeof value === "object" && value !== null) tags[row] = 5;
    }
    return tags;
  },

  /**
   * Values as typed arrays, with each distinct string sent once.
   * @param {any[]} values
   * @param {string[]} maskedKeys
   */
  encode(values, maskedKeys) {
    const tags = recordLoops.tags(values);
    const numbers = new Float64Array(values.length);
    /** @type {Map<string, number>} */
    const codes = new Map();
    for (let row = 0; row < values.length; row++) {
      const tag = tags[row];
      if (tag === 1 || tag === 2) numbers[row] = Number(values[row]);
      if (tag === undefined || tag < 3 || tag > 5) continue;
      const value = values[row];
      const text = tag === 3 ? String(value) : tag === 4 ? value.toJSON() : recordLoops.json(value, maskedKeys);
      let code = codes.get(text);
      if (code === undefined) codes.set(text, (code = codes.size));
      numbers[row] = code;
    }
    const texts = [...codes.keys()];
    // The separator keeps half a surrogate pair at the end of one string from joining half at the next one's start.
    return { tags, numbers, text: `${texts.join(",")},`, lengths: Uint32Array.from(texts, (text) => text.length) };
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
