// Element Plus's tables. `show.NAME()` draws one, and `app` has its state; the same names are in ant-design-table.js.

import { ElButton, ElCalendar, ElDatePickerPanel, ElPagination, ElTable, ElTableColumn, ElTableV2 } from "element-plus";
import styles from "element-plus/dist/index.css";
import { createApp, h, nextTick, reactive } from "vue";
import { money, orders } from "./table-data.js";

document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));
const root = document.body.appendChild(Object.assign(document.createElement("div"), { id: "root", style: "width: 700px" }));
const app = (window.app = reactive({}));
const ship = ({ id }) => h(ElButton, { size: "small", onClick: () => app.pressed.push(id) }, () => "Ship");
const city = ({ id, city }) => h("a", { onClick: () => app.pressed.push(`city ${id}`) }, city);
const column = (props, content) => h(ElTableColumn, props, content && { default: content });
const columns = () => [
  column({ label: "No", prop: "no", width: 100, fixed: "left" }),
  column({ label: "Customer", prop: "customer", width: 400 }),
  column({ label: "Order" }, () => [
    column({ label: "Amount", prop: "amount", width: 300, sortable: true, formatter: ({ amount }) => money(amount) }),
    column({ label: "City", width: 300 }, ({ row }) => city(row)),
  ]),
  column({ label: "Action", width: 120, fixed: "right" }, ({ row }) => ship(row)),
];
const virtualColumns = [
  { title: "No", dataKey: "no", width: 100, fixed: "left" },
  { title: "Customer", dataKey: "customer", width: 400 },
  { title: "Amount", width: 300, cellRenderer: ({ rowData }) => money(rowData.amount) },
  { title: "City", width: 300, cellRenderer: ({ rowData }) => city(rowData) },
  { title: "Action", width: 120, fixed: "right", cellRenderer: ({ rowData }) => ship(rowData) },
].map((own) => ({ ...own, key: own.title }));

let mounted;
async function draw(count, render) {
  mounted?.unmount();
  Object.assign(app, { records: orders(count), pressed: [], selected: [], page: 1, sort: undefined });
  (mounted = createApp({ render })).mount(root);
  await nextTick();
  await new Promise(requestAnimationFrame);
}

const table = (props, first = () => []) =>
  h(ElTable, { data: app.records, height: 400, onSortChange: ({ order }) => (app.sort = order), ...props }, () => [...first(), ...columns()]);
const lines = () => h(ElTable, { data: [{ part: "Bolt" }, { part: "Nut" }] }, () => column({ label: "Part", prop: "part" }));
const pager = (pageSize) => h(ElPagination, { total: app.records.length, pageSize, currentPage: app.page, "onUpdate:currentPage": (page) => (app.page = page) });
const pageOf = (size) => app.records.slice((app.page - 1) * size, app.page * size);
const virtual = (data) => h(ElTableV2, { data, columns: virtualColumns, width: 700, height: 400, fixed: true });
const expandRowKeys = ["2"];

window.show = {
  full: () =>
    draw(12, () =>
      table({ showSummary: true, rowKey: "id", expandRowKeys, onSelectionChange: (rows) => (app.selected = rows.map(({ id }) => id)) }, () => [
        column({ type: "expand", fixed: "left" }, lines),
        column({ type: "selection", fixed: "left" }),
      ]),
    ),
  empty: () => draw(0, () => table()),
  paged: () => draw(25, () => [table({ data: pageOf(10) }), pager(10)]),
  virtual: () => draw(90, () => virtual(app.records)),
  pagedVirtual: () => draw(50, () => [virtual(pageOf(30)), pager(30)]),
  pickers: () => draw(0, () => [h(ElDatePickerPanel), h(ElDatePickerPanel, { type: "month" }), h(ElCalendar)]),
};
