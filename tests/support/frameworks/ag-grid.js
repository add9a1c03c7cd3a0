// An app with one AG Grid at a time, plain or in React. It knows nothing of the bridge.

import * as community from "ag-grid-community";
import { AgGridReact } from "ag-grid-react";
import { createElement, useState } from "react";
import { createRoot } from "react-dom/client";

const frame = () => new Promise(requestAnimationFrame);

window.baseRecords = () => [["a", 30, "x"], ["b", 10, "y"], ["c", 40, "x"], ["d", 20, "y"], ["e", 50, "z"]].map(([id, n, g]) => ({ id, n, g }));
window.baseColumns = () => [{ field: "id" }, { field: "n", editable: true, filter: true }, { field: "g", editable: true, filter: true }];

/** A copy of `record` with a new value at a dotted path. */
function withValue(record, path, value) {
  const [key, ...rest] = path.split(".");
  return { ...record, [key]: rest.length > 0 ? withValue(record[key], rest.join("."), value) : value };
}

/** Keeps the rows in state. With `readOnlyEdit`, only it changes them. */
function Orders({ app, options, modules }) {
  const [rows, setRows] = useState(options.rowData);
  Object.assign(app, { records: rows, setRows });
  const onCellEditRequest = ({ data, colDef, newValue }) => setRows((all) => all.map((row) => (row.id === data.id ? withValue(row, colDef.field, newValue) : row)));
  return createElement(AgGridReact, { onCellEditRequest, ...options, modules, rowData: rows, ref: (grid) => grid?.api && (app.api = grid.api) });
}

/** Replaces the page's grid, unless it is to stand `beside` it. `modules` are names, such as "TextEditor". */
window.mountGrid = async (given = {}, { react = false, modules = ["AllCommunity"], beside = false } = {}) => {
  if (!beside) window.app?.remove();
  const container = document.body.appendChild(document.createElement("div"));
  container.style.cssText = "width: 700px; height: 330px";
  const options = { rowData: window.baseRecords(), columnDefs: window.baseColumns(), ...given };
  const app = { records: options.rowData, events: [], container, withValue };
  const note = (name) => (event) => {
    app.events.push([name, event.data.id, event.column.getColId(), event.newValue]);
    return given[`on${event.type[0].toUpperCase()}${event.type.slice(1)}`]?.(event);
  };
  options.onCellValueChanged = note("change");
  const ready = new Promise((resolve) => (options.onGridReady = resolve));
  const registered = modules.map((name) => community[`${name}Module`]);
  const root = react && createRoot(container);
  if (root) root.render(createElement(Orders, { app, options, modules: registered }));
  else community.createGrid(container, options, { modules: registered });
  app.api = (await ready).api;
  app.remove = () => {
    if (root) root.unmount();
    else app.api.destroy();
    container.remove();
  };
  await frame();
  window.app = app;
};

window.createElement = createElement;
