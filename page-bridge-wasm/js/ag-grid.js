// The loops over AG Grid's row nodes, and the callbacks that a grid keeps, which must go on working whatever becomes
// of the WASM. adapters/ag-grid/src/loops.rs is their one caller. `beans` is a grid's table of its own services.
/* global recordLoops */
/* exported agGridLoops */

/**
 * Where each record was last seen among a grid's nodes.
 * @type {WeakMap<object, number>}
 */
const lastRows = new WeakMap();

/**
 * What the app's functions are given for a record that has no node.
 * @param {unknown} data
 */
const standInNode = (data) => ({ data, isStandIn: true, group: false, level: 0, rowIndex: null, isRowPinned: () => false, isSelected: () => false });

/**
 * Calls a column's function, or evaluates the expression that it has in the place of one.
 * @param {any} beans
 * @param {Function | string} rule
 * @param {object} params
 */
const applyRule = (beans, rule, params) => (typeof rule === "function" ? rule(params) : beans.expressionSvc?.evaluate(rule, params));

/**
 * @param {any} beans
 * @param {any} column
 * @param {any} node
 * @param {unknown} api
 */
const cellParams = (beans, column, node, api) => ({
  api,
  context: beans.gos.get("context"),
  node,
  data: node.data,
  column,
  colDef: column.colDef,
  getValue: (/** @type {string} */ key) => {
    const other = beans.colModel.getCol(key);
    return other ? cellValue(beans, other, node, api) : null;
  },
});

/**
 * The grid's own method for this would answer from its cache, or with what the user is typing.
 * @param {any} beans
 * @param {any} column
 * @param {any} node
 * @param {unknown} api
 * @returns {unknown}
 */
function cellValue(beans, column, node, api) {
  const { valueGetter, field } = column.colDef;
  const keys = () => (column.isFieldContainsDots() ? field.split(".") : [field]);
  const held = () => (field ? keys().reduce((/** @type {any} */ holder, /** @type {string} */ key) => holder?.[key], node.data) : undefined);
  const value = valueGetter ? applyRule(beans, valueGetter, cellParams(beans, column, node, api)) : held();
  const isExpression = typeof value === "string" && value.startsWith("=") && beans.gos.get("enableCellExpressions");
  return isExpression ? applyRule(beans, value.slice(1), cellParams(beans, column, node, api)) : value;
}

const agGridLoops = {
  /**
   * The nodes in the app's order. The infinite row model has holes, and is not asked to fill them.
   * @param {any} rowModel
   * @returns {any[]}
   */
  nodes(rowModel) {
    if (rowModel.getType() === "clientSide") return rowModel.rootNode?._leafs ?? rowModel.rootNode?.allLeafChildren ?? [];
    /** @type {any[]} */
    const nodes = [];
    rowModel.forEachNode((/** @type {any} */ node) => node.data != null && (nodes[node.rowIndex] = node));
    return nodes;
  },

  /**
   * @param {any} rowModel
   * @param {any[]} records
   */
  nodesOf(rowModel, records) {
    const nodes = agGridLoops.nodes(rowModel);
    let isFresh = false;
    return Array.from(records, (record, place) => {
      if (record == null) return undefined;
      if (records.length === nodes.length && nodes[place]?.data === record) return nodes[place];
      const known = () => [nodes[lastRows.get(record) ?? -1]].find((node) => node?.data === record);
      if (!isFresh && !known() && (records.length > 1 || nodes.some((node) => node.data === record))) {
        nodes.forEach((node, row) => typeof node.data === "object" && node.data !== null && lastRows.set(node.data, row));
        isFresh = true;
      }
      return known() ?? (typeof record === "object" ? undefined : nodes.find((node) => node?.data === record)) ?? standInNode(record);
    });
  },

  /**
   * Each node's index among the displayed rows of all pages, or -1.
   * @param {any} rowModel
   * @param {any[]} nodes
   */
  rowIndexes(rowModel, nodes) {
    const isDisplayed = (/** @type {any} */ node) => node?.rowIndex != null && (rowModel.getType() !== "clientSide" || rowModel.getRow(node.rowIndex) === node);
    return Int32Array.from(nodes, (node) => (isDisplayed(node) ? node.rowIndex : -1));
  },

  cellParams: (/** @type {any} */ beans, /** @type {any} */ column, /** @type {any} */ node) => cellParams(beans, column, node, beans.gridApi),

  /**
   * @param {any} beans
   * @param {any} column
   * @param {any[]} nodes
   * @param {boolean} isFormatted
   */
  values: (beans, column, nodes, isFormatted) =>
    nodes.map((node) => {
      if (node?.data == null) return undefined;
      const value = cellValue(beans, column, node, beans.gridApi);
      return isFormatted ? (beans.valueSvc.formatValue(column, node, value) ?? value) : value;
    }),

  /**
   * The paths that a column's value, and `rules` that are given that value, read in the nodes' records. It throws if one
   * uses the grid's API, through which it could read anything.
   * @param {any} beans
   * @param {any} column
   * @param {any[]} nodes
   * @param {(Function | string)[]} rules
   */
  pathsRead(beans, column, nodes, rules) {
    const loaded = nodes.filter((node) => node?.data != null);
    let [next, isApiUsed] = [0, false];
    const api = new Proxy({}, { get: () => void (isApiUsed = true) });
    const paths = recordLoops.pathsRead(loaded.map((node) => node.data), (data) => {
      const node = Object.create(loaded[next++], { data: { value: data } });
      const value = cellValue(beans, column, node, api);
      for (const rule of rules) applyRule(beans, rule, { ...cellParams(beans, column, node, api), value });
    });
    if (isApiUsed) throw new Error("A column's function uses the grid's API");
    return paths;
  },

  /**
   * Gives an event the record and the index that its node has when the app comes to read it.
   * @param {any} event
   */
  followingNode: (event) => ({
    ...event,
    get data() {
      return event.node.data;
    },
    get rowIndex() {
      return event.node.rowIndex;
    },
  }),

  /**
   * Runs a timer until the grid is next given rows, or for `longest` milliseconds.
   * @param {any} beans
   * @param {number} longest
   */
  timerUntilRows(beans, longest) {
    const end = () => {
      clearTimeout(timer);
      for (const stop of stops) stop();
    };
    const timer = setTimeout(end, longest);
    /** @type {(() => void)[]} */
    const stops = beans.rowRenderer.addManagedEventListeners({ rowDataUpdated: end });
  },

  /**
   * Asks the app's datasource for a block as the grid would, with its sort and filter.
   * @param {any} beans
   * @param {any} cacheParams
   */
  blockFetcher: (beans, { datasource, blockSize, sortModel, filterModel }) => (/** @type {number} */ block) =>
    new Promise((resolve, reject) => {
      datasource.getRows({
        api: beans.gridApi,
        context: beans.gos.get("context"),
        startRow: (block - 1) * blockSize,
        endRow: block * blockSize,
        sortModel,
        filterModel,
        successCallback: (/** @type {unknown[]} */ rows, /** @type {number} */ total) => resolve({ rows, total }),
        failCallback: () => reject(new Error(`The app's datasource failed on block ${block}`)),
      });
    }),

  /**
   * Adds a test to the grid's filters, and returns what removes it.
   * @param {any} manager
   * @param {(record: unknown) => boolean} passes
   */
  addFilter(manager, passes) {
    const { doesRowPassFilter } = manager;
    manager.isChildFilterPresent = () => true;
    // Older versions pass the node in an object.
    manager.doesRowPassFilter = (/** @type {any} */ row, /** @type {unknown[]} */ ...rest) => passes((row.rowNode ?? row).data) && doesRowPassFilter.call(manager, row, ...rest);
    return () => delete manager.isChildFilterPresent && delete manager.doesRowPassFilter;
  },

  /**
   * Keeps a style rule on the drawn rows whose records pass, and returns what removes it.
   * @param {any} beans
   * @param {HTMLElement} surface
   * @param {(record: unknown) => boolean} passes
   * @param {string} ending what follows the rows' selector in the rule
   */
  styleRows(beans, surface, passes, ending) {
    const root = /** @type {Document} */ (surface.getRootNode());
    const sheet = new (surface.ownerDocument.defaultView ?? window).CSSStyleSheet();
    const mark = (surface.dataset.vtableBridgeStyled = String(Math.random()));
    const write = () => {
      const nodes = beans.rowRenderer.getAllRowCtrls().map((/** @type {any} */ row) => row.rowNode);
      const rows = nodes.filter((/** @type {any} */ node) => node.data != null && !node.rowPinned && passes(node.data));
      const selectors = rows.map((/** @type {any} */ node) => `[row-id="${CSS.escape(node.id)}"]`);
      sheet.replaceSync(`[data-vtable-bridge-styled="${mark}"] :is(${selectors}):not(.ag-row-pinned) ${ending}`);
    };
    const remove = () => {
      for (const stop of stops) stop();
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((own) => own !== sheet);
      delete surface.dataset.vtableBridgeStyled;
    };
    /** @type {(() => void)[]} */
    const stops = beans.rowRenderer.addManagedEventListeners({ displayedRowsChanged: write, modelUpdated: write, gridPreDestroyed: remove });
    root.adoptedStyleSheets.push(sheet);
    write();
    return remove;
  },
};
