// The loops over VTable's own rows and cells. adapters/vtable/src/loops.rs is their one caller.
/* global recordLoops */
/* exported vtableLoops */

/** Up to this many records, searching the index keys for each is quicker than following them all. */
const FEW_RECORDS = 16;

/** The source of a function that only says yes, minified or not. */
const ALWAYS_TRUE = /^[\w$ ]*\([\w$, ]*\)\s*\{\s*return ?(!0|true);?\s*\}$/;

/**
 * Has a pivot table's dataset file one record, in a stand-in that leaves the real one as it is.
 * @param {any} dataset
 * @param {unknown} record
 */
function filedAlone(dataset, record) {
  const own = { tree: {}, totalRecordsTree: {}, rowKeys: [], colKeys: [], rowFlatKeys: {}, colFlatKeys: {}, collectValuesBy: {}, mappingRules: undefined, derivedFieldRules: undefined };
  const standIn = Object.assign(Object.create(dataset), own, { rowsHasValue: [...dataset.rowsHasValue], columnsHasValue: [...dataset.columnsHasValue] });
  standIn.processRecord(record);
  return standIn;
}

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
    const places = recordLoops.anyPositions(roots, records).map((root) => (indexKeys[root] === root ? root : search(root)));
    return places.includes(-1) ? recordLoops.positions(vtableLoops.follow(roots, indexKeys), records) : places;
  },

  /**
   * What one of a table's methods says of each cell.
   * @param {any} table
   * @param {string} method
   * @param {Int32Array} cells each one's `col` and `row`
   */
  askCells(table, method, cells) {
    const answers = new Array(cells.length / 2);
    for (let index = 0; index < answers.length; index++) answers[index] = table[method](cells[2 * index], cells[2 * index + 1]);
    return answers;
  },

  /**
   * Why a cell does not show a record in a column, numbered as in loops.rs; 0 if it does.
   * @param {any} table
   * @param {number} col
   * @param {number} row
   * @param {unknown} record
   * @param {unknown} define
   */
  mismatch(table, col, row, record, define) {
    const layout = table.internalProps.layoutMap;
    if (layout.isAggregation(col, row)) return 1;
    if (table.isHeader(col, row) || table.getCellOriginRecord(col, row) !== record) return 2;
    return layout.getBody(col, row)?.define === define ? 0 : 3;
  },

  /**
   * `getEditor` closes the editors in a cache, which may hold the one that the user is typing in. So it gets another.
   * @param {any} table
   * @param {number} col
   * @param {number} row
   */
  editorAt(table, col, row) {
    const editing = table.editorManager ?? {};
    const cache = editing.cacheLastSelectedCellEditor;
    editing.cacheLastSelectedCellEditor = {};
    try {
      const editor = table.getEditor(col, row);
      return Object(editor) === editor && !editor.editorConfig?.readonly ? editor : undefined;
    } finally {
      editing.cacheLastSelectedCellEditor = cache;
    }
  },

  /** @param {any} editor */
  mayRefuse: ({ editorConfig, validateValue }) =>
    Array.isArray(editorConfig?.values) || (typeof validateValue === "function" && !ALWAYS_TRUE.test(Function.prototype.toString.call(validateValue))),

  /**
   * Stands in for a source's `getGroupSeriesNumber`, which knows only the rows of open groups.
   * @param {any} source
   * @returns {(position: number) => number}
   */
  numbersInGroups: (source) => (position) => [source._currentPagerIndexedData[position]].flat().at(-1) + 1,

  /**
   * @param {Map<string, object> | object[] | undefined} ticks
   * @param {string} field
   */
  hasTicks(ticks, field) {
    for (const state of ticks?.values() ?? []) if (state && Object.hasOwn(state, field)) return true;
    return false;
  },

  /**
   * What VTable's cascade does among drawn rows, for any node. A node with no state yet takes a tick from its parent.
   * @param {Map<string, Record<string, unknown>>} ticks by index key
   * @param {any[]} roots
   * @param {number[]} path
   * @param {{ field: string, on: boolean }} tick
   */
  cascade(ticks, roots, path, { field, on }) {
    /** @type {(key: string, state: unknown) => unknown} */
    const set = (key, state) => ticks.set(key, Object.assign(ticks.get(key) ?? {}, { [field]: state }));
    /** @type {(node: any, key: string) => [any, string][]} */
    const below = (node, key) => {
      const children = node?.filteredChildren ?? node?.children;
      return Array.isArray(children) ? children.map((child, index) => [child, `${key},${index}`]) : [];
    };
    /** @type {(node: any, key: string) => void} */
    const setAll = (node, key) => {
      set(key, on);
      for (const child of below(node, key)) setAll(...child);
    };
    const keys = path.map((_, depth) => path.slice(0, depth + 1));
    const nodes = vtableLoops.follow(roots, keys);
    const ancestors = keys.slice(0, -1).map((key, depth) => ({ key: key.join(), children: below(nodes[depth], key.join()) }));
    for (const { key, children } of ancestors) {
      if (ticks.get(key)?.[field] === true) for (const [, child] of children) if (!ticks.has(child)) set(child, true);
    }
    setAll(nodes.at(-1), path.join());
    for (const { key, children } of ancestors.reverse()) {
      const states = children.map(([node, child]) => ticks.get(child)?.[field] ?? (node?.[field]?.checked ?? node?.[field]) === true);
      set(key, states.every((state) => state === true) || (states.some(Boolean) && "indeterminate"));
    }
  },

  /**
   * @param {any} dataset
   * @param {any[]} given
   */
  withoutTotals(dataset, given) {
    const found = { records: given, totals: 0, incomplete: 0 };
    if (!dataset?.processRecord) return found;
    const dimensions = [...dataset.rows, ...dataset.columns].filter((key) => given.some((record) => record?.[key] !== undefined));
    // A total may also be known by its label.
    const hasTotals = Object.keys(dataset.totalRecordsTree ?? {}).length > 0;
    given.forEach((record, row) => {
      const isIncomplete = record != null && !dimensions.every((key) => key in record);
      if (record != null && (isIncomplete || hasTotals) && Object.keys(filedAlone(dataset, record).totalRecordsTree).length > 0) {
        if (found.totals++ === 0) found.records = given.slice();
        found.records[row] = undefined;
      } else if (isIncomplete) found.incomplete++;
    });
    return found;
  },

  /**
   * @param {any} dataset
   * @param {string} key
   * @returns {(record: unknown) => unknown}
   */
  indicatorOf: (dataset, key) => (record) => {
    /** @type {any[]} */
    const aggregators = Object.values(filedAlone(dataset, record).tree).flatMap(Object.values).flat();
    return aggregators.find((aggregator) => aggregator?.key === key)?.value();
  },

  /**
   * Those of VTable's cell ranges that span more than one cell, with their places.
   * @param {unknown[]} ranges
   * @returns {{ rows: Int32Array, values: unknown[] }}
   */
  spanning: (ranges) => recordLoops.where(ranges, (/** @type {any} */ range) => range?.start?.col !== range?.end?.col || range?.start?.row !== range?.end?.row),
};
