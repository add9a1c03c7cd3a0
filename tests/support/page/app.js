// A small app around one VTable, for tests to set up and then look into.

const { InputEditor, ListEditor } = VTable.editors;
const EVENTS = ["change_cell_value", "add_record", "delete_record", "checkbox_state_change", "switch_state_change", "radio_state_change", "tree_hierarchy_state_change"];

window.InputEditor = InputEditor;
window.ListEditor = ListEditor;

window.baseRecords = () =>
  [["a", 30, "x"], ["b", 10, "y"], ["c", 40, "x"], ["d", 20, "y"], ["e", 50, "z"]].map(([id, n, g]) => ({ id, n, g }));

/** `id` has no editor. `overrides` adds to a column's definition, by field. */
window.baseColumns = (overrides = {}) =>
  ["id", "n", "g"].map((field) => ({
    field,
    title: field.toUpperCase(),
    sort: true,
    editor: field === "id" ? undefined : new InputEditor(),
    ...overrides[field],
  }));

window.validating = (validateValue) => Object.assign(new InputEditor(), { validateValue });

/** Adds a table to the page, and logs its events as an app would see them. */
window.addTable = (options = {}, { Table = VTable.ListTable, parent = document.body, logged = EVENTS } = {}) => {
  const container = parent.appendChild(document.createElement("div"));
  container.className = "container";
  container.style.cssText = "width:700px;height:320px";
  const settings = { records: window.baseRecords(), columns: window.baseColumns(), ...options };
  const table = new Table(container, settings);
  const events = [];
  for (const type of logged) {
    table.on(type, ({ col, row, records, changedValue, checked }) => {
      if (type.endsWith("_record")) return void events.push([type, ...(records ?? []).map((record) => record.id)]);
      const record = [table.getCellOriginRecord(col, row)].flat(table.isPivotTable() ? 1 : 0)[0];
      const field = table.isPivotTable() ? table.getBodyColumnDefine(col, row)?.indicatorKey : table.getBodyField(col, row);
      events.push([type === "change_cell_value" ? "change" : type, record?.id ?? record?.[0], field, checked ?? changedValue]);
    });
  }
  return { table, container, events, records: settings.records };
};

/** Replaces the page's table. SQL knows it as `t`. */
window.mount = (options, placement) => {
  window.app?.table.release();
  window.app = undefined;
  document.querySelectorAll(".container").forEach((container) => container.remove());
  window.app = window.addTable(options, placement);
  return window.app.table;
};

/** A table with one of each thing that can be pressed. `app.pressed` logs the app's own handlers. */
window.mountControls = (options) => {
  const { Group, Text } = VTable.CustomLayout;
  const pressed = [];
  function customLayout({ table, col, row }) {
    const rootContainer = new Group({ width: 130, height: 40, display: "flex", alignItems: "center", flexWrap: "nowrap" });
    const { id } = table.getCellOriginRecord(col, row);
    for (const [text, cursor] of [["Approve", "pointer"], ["Delete", "pointer"], [`#${id}`]]) {
      const link = new Text({ text, cursor, fontSize: 12, fill: "blue", boundsPadding: [0, 2, 0, 4] });
      link.addEventListener("click", () => pressed.push(`${text} ${id}`));
      rootContainer.add(link);
    }
    return { rootContainer, renderDefault: false };
  }
  const menu = ["Pin", { text: "More", children: [{ text: "Deep", menuKey: "deep" }] }];
  const table = window.mount({
    records: window.baseRecords().map((record) => ({ ...record, url: `secret-${record.id}`, ok: { checked: false, disable: record.id === "e" } })),
    columns: [
      ...window.baseColumns({ n: { dropDownMenu: menu, width: 110 } }),
      { field: "ok", cellType: "checkbox", width: 50 },
      { field: "url", cellType: "link", linkJump: false },
      { title: "Actions", customLayout, width: 130 },
    ],
    menu: { contextMenuItems: ["Copy"] },
    ...options,
  });
  table.on("dropdown_menu_click", ({ menuKey }) => pressed.push(`menu ${menuKey}`));
  window.app.pressed = pressed;
  return table;
};

/** What the user sees: the grid's text, and its page. */
window.screenOf = (table) => ({
  page: table.pagination && [table.pagination.currentPage, table.pagination.perPageCount],
  rows: Array.from({ length: table.rowCount }, (_, row) =>
    Array.from({ length: table.colCount }, (_, col) => table.getCellValue(col, row) ?? table.getCellOriginRecord(col, row)?.vtableMergeName).join(" "),
  ),
});

/** The text that is really drawn in a cell. */
window.drawnText = (table, col, row) =>
  [table.scenegraph.getCell(col, row).find((mark) => mark.type === "text", true)?.attribute.text].flat().join("");

/** Records without the keys that VTable adds to them. */
window.plain = (records) =>
  JSON.parse(JSON.stringify(records, (key, value) => (/^(hierarchyState|filteredChildren|vtable)/.test(key) ? undefined : value)));
