// The pages that the benchmark works on. Each has `records`, and notes in `heard` what its grid tells it.

/**
 * @typedef {object} App
 * @property {string} table what the bridge calls its grid
 * @property {string[]} libraries paths under node_modules
 * @property {string} script makes `table`
 * @property {string} isDrawing an expression
 */

/**
 * @param {{ options?: string, column?: string }} [variant] expressions for more options, and more keys of `field`'s column
 * @returns {App}
 */
const vtableWith = ({ options = "{}", column = "{ width: 105 }" } = {}) => ({
  table: "t1",
  libraries: ["@visactor/vtable/dist/vtable.min.js", "@visactor/vtable-editors/dist/vtable-editors.min.js"],
  script: `const columns = Object.keys(records[0]).map((field) => ({ field, title: field, editor: new VTable.editors.InputEditor(), ...${column} }));
    const table = new VTable.ListTable(document.getElementById("grid"), { records, columns, ...${options} });
    table.on("change_cell_value", () => heard.changes++);
    table.on("click_cell", ({ col, row }) => (heard.clicked = [col, row]));`,
  isDrawing: "table.scenegraph.proxy.isProgressing",
});

export const PLAIN = vtableWith();
export const WITH_TOTAL_ROW = vtableWith({ column: `{ width: 105, aggregation: field === "qty" ? { aggregationType: "SUM" } : undefined }` });
export const AUTO_WIDTH = vtableWith({ options: `{ widthMode: "autoWidth" }`, column: "{}" });

/** @type {App} */
export const AG_GRID = {
  table: "g1",
  libraries: ["ag-grid-community/dist/ag-grid-community.min.js"],
  script: `const columnDefs = Object.keys(records[0]).map((field) => ({ field, width: 105, editable: true }));
    const table = agGrid.createGrid(document.getElementById("grid"), {
      rowData: records,
      columnDefs,
      onCellValueChanged: () => heard.changes++,
      onCellClicked: ({ colDef, rowIndex }) => (heard.clicked = [columnDefs.findIndex(({ field }) => field === colDef.field), rowIndex + 1]),
    });`,
  isDrawing: "!table.isAnimationFrameQueueEmpty()",
};
