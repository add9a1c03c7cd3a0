// The same invoices by another team: Vue, Element Plus and XMLHttpRequest, with records that change in place, saves
// that wait for a pause, and a network that is never quiet.

import { InputEditor, ListEditor } from "@visactor/vtable-editors";
import { ListTable, register } from "@visactor/vue-vtable";
import { ElInput, ElMessage, ElOption, ElPagination, ElSelect, ElTag } from "element-plus";
import { createApp, h, reactive, ref, watch } from "vue";

const [PAGE_SIZE, SAVE_DELAY_MS, POLL_MS] = [50, 400, 250];
const STATUSES = { draft: "Draft", sent: "Awaiting payment", paid: "Paid", void: "Cancelled" };
const ORDERS = { "amount desc": "Largest first", "amount asc": "Smallest first", "due asc": "Due first" };

const root = document.getElementById("root");

/** Resolves to the reply, and rejects for a status or an envelope that tells of a failure. */
function http(method, path, body) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, root.dataset.api + path);
    request.setRequestHeader("Accept", "application/json, text/plain, */*");
    if (body) request.setRequestHeader("Content-Type", "application/json");
    request.onloadend = () => {
      const { status, responseText } = request;
      const reply = request.getResponseHeader("Content-Type")?.includes("json") ? JSON.parse(responseText) : undefined;
      if (status >= 200 && status < 300 && reply?.ok !== false) return resolve(reply);
      reject(new Error(reply?.message ?? (status ? `Request failed with status code ${status}` : "Network Error")));
    };
    request.send(body ? JSON.stringify(body) : null);
  });
}

function useInvoices() {
  const [rows, total, page] = [reactive([]), ref(0), ref(1)];
  const filter = reactive({ search: "", status: "", order: "" });
  /** The timers of the saves that are not sent yet, by id. */
  const waiting = new Map();
  let latestLoad = 0;

  async function load() {
    const thisLoad = ++latestLoad;
    const [sort, order] = filter.order?.split(" ") ?? [];
    const params = Object.entries({ page: page.value, pageSize: PAGE_SIZE, ...filter, sort, order }).filter(([, value]) => value);
    try {
      const reply = await http("GET", `/invoices?${new URLSearchParams(params)}`);
      if (thisLoad !== latestLoad) return;
      rows.splice(0, rows.length, ...reply.data);
      total.value = reply.total;
    } catch (error) {
      ElMessage.error(`Loading failed: ${error.message}`);
    }
  }

  async function save(record) {
    waiting.delete(record.id);
    try {
      const stored = await http("PUT", `/invoices/${record.id}`, record);
      // The page may have been loaded again since, and a newer edit must not be overwritten.
      const shown = rows.find(({ id }) => id === stored.id);
      if (shown && !waiting.has(stored.id)) Object.assign(shown, stored);
    } catch (error) {
      ElMessage.error(`Save failed: ${error.message}`);
      await load();
    }
  }

  function saveSoon(record) {
    clearTimeout(waiting.get(record.id));
    waiting.set(record.id, setTimeout(save, SAVE_DELAY_MS, record));
  }

  watch(filter, () => (page.value = 1));
  watch([page, filter], load, { immediate: true });
  return { rows, total, page, filter, saveSoon };
}

function useInbox() {
  const [unread, isLive] = [ref(0), ref(false)];
  setInterval(() => http("GET", "/unread").then((reply) => (unread.value = reply.unread), () => {}), POLL_MS);
  const stream = new EventSource(`${root.dataset.api}/events`);
  stream.onopen = stream.onerror = ({ type }) => (isLive.value = type === "open");
  return { unread, isLive };
}

const track = (event, field) => http("POST", "/analytics", { event, field }).catch(() => {});

// By name: on each change the wrapper has the columns cloned, which never ends for an editor that knows its table.
register.editor("text", new InputEditor());
register.editor("status", new ListEditor({ values: Object.keys(STATUSES) }));

const right = { style: { textAlign: "right" }, headerStyle: { textAlign: "right" } };
const cell = { fontSize: 13, borderColor: "#ebeef5", color: "#303133" };
const options = {
  theme: { headerStyle: { ...cell, bgColor: "#f5f7fa", fontWeight: 600 }, bodyStyle: cell, frameStyle: { borderColor: "#ebeef5", borderLineWidth: 1 } },
  defaultRowHeight: 34,
  autoFillWidth: true,
  columns: [
    { field: "number", title: "Invoice", width: 120 },
    { field: "customer", title: "Customer", width: 180 },
    { field: "status", title: "Status", width: 160, editor: "status", fieldFormat: ({ status }) => STATUSES[status] ?? status },
    { field: "amount", title: "Amount", width: 120, editor: "text", ...right },
    { field: "qty", title: "Quantity", width: 100, editor: "text", ...right },
    { field: "due", title: "Due", width: 120 },
    { field: "note", title: "Note", width: 200, editor: "text" },
  ],
};

function setup() {
  const { rows, total, page, filter, saveSoon } = useInvoices();
  const { unread, isLive } = useInbox();
  const typed = ref("");

  /** VTable has already written into the record. */
  function onChange({ col, row }) {
    saveSoon(rows[row - 1]);
    track("invoice_edited", options.columns[col].field);
  }

  const model = (holder, key) => ({ modelValue: holder[key], "onUpdate:modelValue": (value) => (holder[key] = value) });
  const select = (key, ariaLabel, placeholder, labels) =>
    h(ElSelect, { ...model(filter, key), ariaLabel, placeholder, clearable: true }, () => Object.entries(labels).map(([value, label]) => h(ElOption, { value, label })));

  return () => [
    h("header", [
      h("h1", "Receivables"),
      h(ElInput, { ...model(typed, "value"), ariaLabel: "Search", placeholder: "Invoice, customer or note", onChange: (text) => (filter.search = text) }),
      select("status", "Status", "Any status", STATUSES),
      select("order", "Order", "By number", ORDERS),
      h(ElTag, { type: "info" }, () => `${unread.value} unread`),
      h(ElTag, { type: isLive.value ? "success" : "danger" }, () => (isLive.value ? "Live" : "Offline")),
    ]),
    // The wrapper's events are named "onChangeCellValue" and so on, and Vue puts its own "on" before that.
    h("section", [h(ListTable, { options, records: rows, onOnChangeCellValue: onChange })]),
    h(ElPagination, {
      layout: "total, prev, pager, next",
      background: true,
      total: total.value,
      pageSize: PAGE_SIZE,
      currentPage: page.value,
      "onUpdate:currentPage": (value) => (page.value = value),
    }),
  ];
}

createApp({ setup }).mount(root);
