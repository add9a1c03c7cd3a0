// The loops that copy columns out of records. They are JavaScript because a call from WASM for each cell is
// thirty times slower. They decide nothing; src/vtable/adapter/loops.rs is their one caller.
/* exported recordLoops */

/** @typedef {string | number | (string | number)[] | ((record: any, ...cell: unknown[]) => unknown)} Field */

/** Up to this many, the engine's own search for each beats one pass with a Map. */
const FEW_NEEDLES = 16;
/** After this many strings it is known whether a column repeats itself. */
const DICTIONARY_TRIAL = 8192;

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
   * Several keys of each record, as an array for each key. Engines read a key much faster inside `for…in`.
   * @param {any[]} records
   * @param {string[]} wanted
   */
  readKeys(records, wanted) {
    const usual = Object.keys(records.find((record) => record != null) ?? {});
    const keys = [...new Set([...usual, ...wanted])];
    const columns = keys.map((key) => (wanted.includes(key) ? new Array(records.length).fill(undefined) : undefined));
    for (let row = 0; row < records.length; row++) {
      const record = records[row];
      if (record == null) continue;
      let position = 0;
      for (const key in record) {
        if (key !== keys[position]) break;
        const column = columns[position++];
        if (column !== undefined) column[row] = record[key];
      }
      for (; position < keys.length; position++) {
        const column = columns[position];
        if (column !== undefined) column[row] = record[keys[position] ?? ""];
      }
    }
    return wanted.map((key) => columns[keys.indexOf(key)]);
  },

  /**
   * The values whose text may contain `needle`, with their rows. Only strings and numbers are ruled out here.
   * @param {unknown[]} values
   * @param {string} needle in lower case
   */
  sift(values, needle) {
    // Only a dotted capital I grows in lower case.
    const [shortest, isNumeric] = [needle.includes("\u0307") ? 0 : needle.length, /^[\d.-]+$/.test(needle)];
    const rows = [];
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (typeof value === "string") {
        if (value.length >= shortest && value.toLowerCase().includes(needle)) rows.push(row);
      } else if (typeof value === "number") {
        if (isNumeric && (`${value}`.includes(needle) || `${value}`.includes("e"))) rows.push(row);
      } else if (value != null) rows.push(row);
    }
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
    const path = Array.isArray(field) ? field : typeof field === "string" && field.includes(".") && field.split(".");
    const values = new Array(records.length).fill(undefined);
    if (typeof field === "string" && !path) {
      for (let row = 0; row < records.length; row++) values[row] = records[row]?.[field];
      return values;
    }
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
    for (let row = 0; row < before.length; row++) if (before[row] !== after[row] && !Object.is(before[row], after[row])) rows.push(row);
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
   * Values as typed arrays, with each distinct string sent once unless most differ.
   * @param {any[]} values
   * @param {string[]} maskedKeys
   */
  encode(values, maskedKeys) {
    const tags = recordLoops.tags(values);
    const numbers = new Float64Array(values.length);
    /** @type {Map<string, number>} */
    const codes = new Map();
    /** @type {string[]} */
    const texts = [];
    let repeats = 0;
    for (let row = 0; row < values.length; row++) {
      const tag = tags[row];
      if (tag === 1 || tag === 2) numbers[row] = Number(values[row]);
      if (tag === undefined || tag < 3 || tag > 5) continue;
      const value = values[row];
      const text = tag === 3 ? String(value) : tag === 4 ? value.toJSON() : recordLoops.json(value, maskedKeys);
      const isWorthLooking = texts.length < DICTIONARY_TRIAL || repeats > DICTIONARY_TRIAL / 8;
      const code = isWorthLooking ? codes.get(text) : undefined;
      if (code !== undefined) repeats++;
      else if (isWorthLooking) codes.set(text, texts.length);
      numbers[row] = code ?? texts.push(text) - 1;
    }
    const lengths = new Uint32Array(texts.length);
    for (let code = 0; code < texts.length; code++) lengths[code] = texts[code]?.length ?? 0;
    // The separator keeps half a surrogate pair at the end of one string from joining half at the next one's start.
    return { tags, numbers, text: new TextEncoder().encode(`${texts.join(",")},`), lengths };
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
