// The loops over VTable's own rows and cells. adapters/vtable/src/loops.rs is their one caller.
/* global recordLoops */
/* exported vtableLoops */

/** Up to this many records, searching the index keys for each is quicker than following them all. */
const FEW_RECORDS = 16;

const vtableLoops = {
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
   * Which index key leads to each record, or -1.
   * @param {any[]} roots
   * @param {(number | number[])[]} indexKeys
   * @param {unknown[]} records
   */
  listed(roots, indexKeys, records) {
    const search = (/** @type {number} */ root) => (records.length <= FEW_RECORDS ? indexKeys.indexOf(root) : -1);
    const places = recordLoops.positions(roots, records).map((root) => (indexKeys[root] === root ? root : search(root)));
    return places.includes(-1) ? recordLoops.positions(vtableLoops.follow(roots, indexKeys), records) : places;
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
};
