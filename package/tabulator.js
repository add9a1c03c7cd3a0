// The adapter for Tabulator 6. It imports nothing, so a page with bridge.js by script tag can load this file alone.

/**
 * Tabulator's own objects. Its public API can't validate a value or format a cell unseen, so this also uses its modules,
 * which have no types.
 * @typedef {any} Internal
 * @typedef {import("./adapter.js").GridColumn & { own: Internal }} Column
 */

/** Where each record last stood among its table's rows. @type {WeakMap<object, number>} */
const places = new WeakMap();

/** @type {(table: Internal, record: object) => Internal} */
function rowOf(table, record) {
  /** @type {Internal[]} */
  const rows = table.rowManager.rows;
  const known = () => [rows[places.get(record) ?? -1]].find((row) => row?.data === record);
  if (!known()) rows.forEach((row, place) => places.set(row.data, place));
  return known();
}

/** @type {(table: Internal, record: object, own: Internal) => Internal} */
const cellOf = (table, record, own) => rowOf(table, record).getCell(own).getComponent();

/** Leaves out the titles and totals of groups. @type {(rows: Internal[]) => object[]} */
const recordsOf = (rows) => rows.filter((row) => row.type === "row").map((row) => row.data);

/** @type {(group: Internal) => Internal[]} */
const rowsIn = (group) => (group.groupList.length > 0 ? group.groupList.flatMap(rowsIn) : group.rows);

/** Runs the formatter on a stand-in for the cell, as Tabulator's exports do. @type {(table: Internal, own: Internal, record: object) => string} */
function textOf(table, own, record) {
  const ofRow = (/** @type {PropertyKey} */ name) => (/** @type {unknown[]} */ ...args) => rowOf(table, record).getComponent()[name](...args);
  const row = new Proxy({}, { get: (_, name) => (name === "getData" ? () => record : ofRow(name)) });
  const cell = {
    getValue: () => own.getFieldValue(record),
    getData: () => record,
    getField: () => own.field,
    getType: () => "cell",
    getRow: () => row,
    getColumn: () => own.getComponent(),
    getTable: () => table,
    getElement: () => document.createElement("div"),
  };
  const { formatter, params } = own.modules.format;
  const drawn = formatter.call(table.modules.format, cell, typeof params === "function" ? params(cell) : params, () => {});
  // A template's content loads no image and runs no handler.
  const holder = document.createElement("template");
  if (typeof drawn !== "object") holder.innerHTML = drawn ?? "";
  return (drawn?.textContent ?? holder.content.textContent ?? "").trim();
}

/** The values of a list editor's items, in any of their forms. @type {(items: Internal) => unknown[]} */
const valuesOf = (items) =>
  Array.isArray(items) ? items.flatMap((item) => (item?.options ? valuesOf(item.options) : [item?.value === undefined ? item : item.value])) : Object.keys(items);

/** @type {(params: Internal, items: Internal) => unknown[]} */
const choicesOf = (params, items) => [...valuesOf(items), ...(params.clearable || params.allowEmpty ? [null] : [])];

/** @type {(table: Internal, own: Internal, record: object, value: unknown) => boolean | string | Promise<boolean | string>} */
function validate(table, own, record, value) {
  const cell = cellOf(table, record, own);
  // The module's own `validate` would mark the cell.
  const validators = (table.options.validationMode !== "manual" && own.modules.validate) || [];
  const failed = validators.find((/** @type {Internal} */ { func, params }) => !func.call(table.modules.validate, cell, value, params));
  if (failed) return failed.type !== "function" && `it fails "${[failed.type, failed.params].filter((part) => part != null).join(":")}"`;
  const params = typeof own.modules.edit.params === "function" ? own.modules.edit.params(cell) : own.modules.edit.params;
  if (own.definition.editor !== "list" || (params.autocomplete && params.freetext)) return true;
  if (!params.values && params.valuesURL) return "its list is on a server, so choose from it with vtable_cell_type";
  const inColumn = () => table.getData(params.valuesLookup).map((/** @type {object} */ other) => table.getColumn(params.valuesLookupField ?? own.field)._getSelf().getFieldValue(other));
  const items = params.values ?? (typeof params.valuesLookup === "function" ? params.valuesLookup(cell, "") : inColumn());
  const judge = (/** @type {Internal} */ list) => {
    const choices = new Set(choicesOf(params, list).map((choice) => String(choice ?? "")));
    const chosen = params.multiselect && Array.isArray(value) ? value : [value];
    return chosen.every((one) => choices.has(String(one ?? ""))) || `the list offers ${[...choices].join(", ")}`;
  };
  return items instanceof Promise ? items.then(judge) : judge(items);
}

/** @type {(table: Internal, own: Internal, place: number) => Column} */
function columnOf(table, own, place) {
  const { title, formatter = "plaintext", editor, editable = true } = own.definition;
  /** @type {Column} */
  const column = { own, field: own.field || undefined, title: title == null ? "" : String(title), hidden: !own.visible };
  if (own.modules.format && (own.field ? formatter !== "plaintext" : typeof formatter === "function")) column.text = (record) => textOf(table, own, record);
  // Such as a row's number, its handle or its checkbox.
  else if (!own.field) column.text = () => "";
  const cells = own.field ? `.tabulator-cell[tabulator-field="${CSS.escape(own.field)}"]` : `:nth-child(${place + 1} of .tabulator-cell)`;
  // A group's title may repeat any value.
  if (own.field || table.options.renderHorizontal !== "virtual") column.selector = `${cells}, .tabulator-group`;
  if (!own.modules.edit) return column;
  // Tabulator's own `allowEdit` skips the function for a row that it has not drawn.
  if (typeof editable === "function") column.editable = (record) => Boolean(editable(cellOf(table, record, own)));
  else column.editable = typeof editable === "string" ? (record) => Boolean(record[editable]) : editable !== false;
  const { params } = own.modules.edit;
  if (editor === "list" && params.values && !params.freetext && !params.multiselect) column.options = choicesOf(params, params.values);
  return { ...column, validate: (record, value) => validate(table, own, record, value) };
}

/** @type {(table: Internal) => boolean} */
const isOnServer = ({ options }) => Boolean(options.progressiveLoad || (options.pagination && options.paginationMode === "remote"));

/** @type {(table: Internal) => Promise<unknown>} */
const nextLoad = (table) =>
  new Promise((resolve) => {
    const events = ["dataProcessed", "dataLoadError"];
    const end = () => queueMicrotask(() => resolve(events.map((event) => table.off(event, end))));
    events.forEach((event) => table.on(event, end));
  });

/** @type {typeof import("./tabulator.js").tabulatorAdapter} */
export function tabulatorAdapter(Tabulator) {
  /** @type {import("./adapter.js").GridAdapter<Internal, object, Column>} */
  const adapter = {
    name: "Tabulator",
    grids: () => /** @type {Internal} */ (Tabulator).registry.tables,
    element: (table) => table.element,
    columns: (table) => table.columnManager.columnsByIndex.map((/** @type {Internal} */ own, /** @type {number} */ place) => columnOf(table, own, place)),
    records(table) {
      if (!table.initialized) throw new Error("The table is still being built");
      if (table.options.dataTree) throw new Error("It can't read a table that has `dataTree`");
      if (![".", false].includes(table.options.nestedFieldSeparator)) throw new Error("It can't read a table that has its own `nestedFieldSeparator`");
      return recordsOf(table.rowManager.rows);
    },
    shown: (table) => recordsOf(table.options.groupBy ? table.modules.groupRows.groupList.flatMap(rowsIn) : table.rowManager.activeRows),
    total(table) {
      if (!isOnServer(table)) return undefined;
      // Without the server's `last_row`, Tabulator takes the last page for a full one.
      const { remoteRowCountEstimate: count, page, max, size } = table.modules.page;
      return count != null && (page === max || Number(count) !== max * size) ? Number(count) : null;
    },

    write(table, record, { own }, value) {
      const cell = cellOf(table, record, own);
      // A cell has its own copy of the value, and tells the app nothing if that is the new one already.
      cell._getSelf().value = own.getFieldValue(record);
      cell.setEdited();
      cell.setValue(value);
    },

    view: (table) => ({
      sort: table.getSorters?.().flatMap((/** @type {Internal} */ { field, dir }) => (field && dir !== "none" ? [{ field, order: dir }] : [])).reverse(),
      filters: table.getFilters?.(true).map((/** @type {Internal} */ filter) => filter.field),
      paging: table.options.pagination ? { page: table.getPage(), pages: table.getPageMax(), size: table.getPageSize() === true ? table.getDataCount() : table.getPageSize() } : undefined,
    }),
    onPage: (table) => recordsOf(table.rowManager.getDisplayRows()),
    sort(table, keys) {
      if (!table.setSort) return false;
      // Tabulator's last key counts most.
      table.setSort(keys.map(({ field, order }) => ({ column: field, dir: order })).reverse());
      return table.options.sortMode === "remote" ? nextLoad(table) : true;
    },
    filter: (table, test, isOn) => Boolean(table.addFilter) && table.options.filterMode !== "remote" && table[isOn ? "addFilter" : "removeFilter"](test),
    turnTo: (table, page) => table.setPage(page),
    scrollTo(table, record, column) {
      if (record) table.rowManager.scrollToRow(rowOf(table, record), "center", false).catch(() => {});
      // Its test of whether a column is in sight already overlooks how far the table is scrolled.
      if (column && !column.own.modules.frozen) table.columnManager.scrollToColumn(column.own, "middle", true).catch(() => {});
    },

    cell(table, record, { own }) {
      if (!record) return own.getElement();
      const row = rowOf(table, record);
      return row?.element?.isConnected ? row.getCell(own)?.getElement() : null;
    },
    editing(table) {
      const cell = table.modules.edit?.getCurrentCell();
      return cell ? { record: cell.getData(), field: cell.getField() ?? "", cancel: () => cell.cancelEdit() } : null;
    },
    openEditor: (table, record, { own }) => cellOf(table, record, own).edit(),
    // Only its hidden caret tells a list editor's input from a text's.
    profile: { select: [".tabulator-editing > input[style*=caret-color]"], dropdown: [".tabulator-edit-list"], option: [".tabulator-edit-list-item"] },
  };
  return adapter;
}
