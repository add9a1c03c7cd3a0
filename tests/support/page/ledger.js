// A hand-written app on the API of examples/invoice-server.js, in parts that a test puts together as it likes.

const PAGE_SIZE = 10;

window.request = async (method, path, body) => {
  const init = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${window.API}${path}`, { method, ...init });
  const reply = await response.json().catch(() => undefined);
  if (!response.ok || reply?.ok === false) throw new Error(reply?.message);
  return reply;
};

window.fetchInvoices = (page, query) => window.request("GET", `/invoices?${new URLSearchParams({ page, pageSize: PAGE_SIZE, ...query })}`);

window.invoiceColumns = () =>
  ["number", "customer", "status", "amount", "qty", "note"].map((field) => ({ field, title: field, width: 110, editor: field === "number" ? undefined : new InputEditor() }));

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made[name] = value;
    else if (value) made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

/** The markup of Arco Design's two libraries, which differ in two names and in the tag of an arrow. */
const arco = (arrowTag, previousName, totalName) => ({ numbers, page, last, total, to }) => {
  const item = (tag, names, target, ...children) =>
    element(tag, { class: ["arco-pagination-item", ...names.filter(Boolean).map((name) => `arco-pagination-item-${name}`)].join(" "), onclick: to(target) }, ...children);
  const arrow = (name, target, isOff) => item(arrowTag, [name, isOff && "disabled"], target, element("svg", { class: "arco-icon" }));
  const items = numbers.map((number) => item("li", [number === page && "active"], number, number));
  return element(
    "div",
    { class: "arco-pagination arco-pagination-size-default", style: "display:flex" },
    element("div", { class: `arco-pagination-${totalName}` }, `Total: ${total}`),
    element("ul", { class: "arco-pagination-list", style: "display:flex;gap:24px;margin:0" }, arrow(previousName, page - 1, page === 1), ...items, arrow("next", page + 1, page === last)),
  );
};

const PAGERS = {
  "Arco for React": arco("li", "prev", "total-text"),
  "Arco for Vue": arco("span", "previous", "total"),
  ARIA: ({ numbers, page, last, total, to }) =>
    element(
      "nav",
      { "aria-label": "Pagination" },
      element("span", {}, `${total} results`),
      element("button", { "aria-label": "Previous page", disabled: page === 1, onclick: to(page - 1) }, "←"),
      ...numbers.map((number) => element("button", { "aria-current": number === page && "page", onclick: to(number) }, number)),
      element("button", { "aria-label": "Next page", disabled: page === last, onclick: to(page + 1) }, "→"),
    ),
  homemade: ({ numbers, page, last, total, to }) =>
    element(
      "div",
      { class: "leaves" },
      element("em", {}, `${total} in all`),
      element("i", { class: page === 1 ? "back disabled" : "back", onclick: to(page - 1) }, "←"),
      ...numbers.map((number) => element("b", { class: number === page && "here", onclick: to(number) }, number)),
      element("i", { class: page === last ? "on disabled" : "on", onclick: to(page + 1) }, "→"),
    ),
};

/** Adds a pager to the page, and returns what draws it. It shows the first, the last and the neighbouring pages. */
window.addPager = (kind, goTo = () => {}) => {
  const bar = document.body.appendChild(element("div", {}));
  return (page, total, size = PAGE_SIZE) => {
    const last = Math.max(1, Math.ceil(total / size));
    const exists = (number) => number >= 1 && number <= last;
    const numbers = [...new Set([1, page - 1, page, page + 1, last])].filter(exists);
    bar.replaceChildren(PAGERS[kind]({ numbers, page, last, total, to: (number) => () => exists(number) && goTo(number) }));
  };
};

/** Saves each edit, and loads the page again if that fails. */
async function saveOrReload({ id }, patch, ledger) {
  await window.request("PUT", `/invoices/${id}`, patch).catch(ledger.reload);
}

/** Shows a page of invoices, as `window.ledger`. `pager` names one of PAGERS, or is null. */
window.showLedger = async ({ pager = "ARIA", query, load = (page) => window.fetchInvoices(page, query), save = saveOrReload } = {}) => {
  const table = mount({ records: [], columns: window.invoiceColumns() });
  const ledger = { table, page: 1, goTo, reload: () => goTo(ledger.page) };
  const drawPager = pager && window.addPager(pager, goTo);
  let latest = 0;
  async function goTo(page) {
    const turn = ++latest;
    const { data, total } = await load(page);
    if (turn !== latest) return;
    ledger.page = page;
    table.setRecords(data);
    drawPager?.(page, total);
  }
  table.on("change_cell_value", ({ col, row, changedValue }) => save(table.getCellOriginRecord(col, row), { [table.getBodyField(col, row)]: changedValue }, ledger));
  window.ledger = ledger;
  await goTo(1);
  return ledger;
};

/** The same with no pager: further rows are added whenever the user scrolls to the end. */
window.showEndlessLedger = async () => {
  let { data, total } = await window.fetchInvoices(1);
  const table = mount({ records: data, columns: window.invoiceColumns() });
  let [page, isLoading] = [1, false];
  table.on("scroll_vertical_end", async () => {
    if (isLoading || page * PAGE_SIZE >= total) return;
    isLoading = true;
    ({ data, total } = await window.fetchInvoices(++page));
    table.addRecords(data);
    isLoading = false;
  });
};
