// Ant Design's tables. `show.NAME()` draws one, and `app` has its state; the same names are in element-plus-table.js.

import { Button, Calendar, DatePicker, Table } from "antd";
import { Fragment, createElement as h } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { money, orders } from "./table-data.js";

const root = createRoot(document.body.appendChild(Object.assign(document.createElement("div"), { id: "root", style: "width: 700px" })));
const app = (window.app = {});
const columns = [
  { title: "No", dataIndex: "no", width: 100, fixed: "left" },
  { title: "Customer", dataIndex: "customer", width: 400 },
  {
    title: "Order",
    children: [
      { title: "Amount", dataIndex: "amount", width: 300, render: money, sorter: (one, other) => one.amount - other.amount },
      { title: "City", dataIndex: "city", width: 300, render: (city, { id }) => h("a", { onClick: () => app.pressed.push(`city ${id}`) }, city) },
    ],
  },
  { title: "Action", width: 120, fixed: "right", render: (_, { id }) => h(Button, { size: "small", onClick: () => app.pressed.push(id) }, "Ship") },
];

let drawings = 0;
function draw(element) {
  flushSync(() => root.render(h(Fragment, { key: drawings++ }, element)));
}

function table(count, props) {
  Object.assign(app, { records: orders(count), pressed: [], selected: [], page: 1, sort: undefined });
  const onChange = ({ current }, _, { order }) => Object.assign(app, { page: current, sort: order });
  draw(h(Table, { columns, dataSource: app.records, rowKey: "id", pagination: false, scroll: { x: 1220, y: 240 }, onChange, ...props }));
}

const lines = () => h(Table, { columns: [{ title: "Part", dataIndex: "key" }], dataSource: [{ key: "Bolt" }, { key: "Nut" }], pagination: false });
const summary = () => h(Table.Summary, { fixed: true }, h(Table.Summary.Row, null, h(Table.Summary.Cell, { index: 0, colSpan: 3 }, "Total")));

window.show = {
  full: () =>
    table(12, { summary, rowSelection: { onChange: (keys) => (app.selected = keys) }, expandable: { expandedRowRender: lines, defaultExpandedRowKeys: [2] } }),
  empty: () => table(0),
  paged: (placement) => table(25, { pagination: { pageSize: 10, placement } }),
  virtual: () => table(90, { virtual: true }),
  pagedVirtual: () => table(50, { virtual: true, pagination: { pageSize: 30 } }),
  pickers: () => draw(["date", "month"].map((picker) => h(DatePicker, { key: picker, picker, open: true })).concat(h(Calendar, { key: "calendar" }))),
};
